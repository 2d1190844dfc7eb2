"""One model against odd servers: strange streams, gateways' refusals, thinking, and Cancel."""

import json
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from blog_topics.errors import Problem
from blog_topics.llm.failures import refusal
from blog_topics.llm.model import RETRY_PAUSES, Model
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import Settings
from blog_topics.models import Usage
from blog_topics.reporter import Cancelled, Reporter
from blog_topics.text.messages import say
from conftest import KEY
from scripted_server import Raw, Says, calls, events, refuses, stream

HELLO = [{"role": "user", "content": "你好"}]
TOOLS = [{"type": "function", "function": {"name": "look"}}]
CALL = {"id": "id0", "type": "function", "function": {"name": "look", "arguments": "{}"}}
USAGE = {"prompt_tokens": 12, "completion_tokens": 3}
RESULT = {"role": "tool", "tool_call_id": "id0", "content": "found"}
EARLIER = [
    *HELLO,
    {"role": "assistant", "content": "", "tool_calls": [CALL], "reasoning_content": "想"},
    RESULT,
    {"role": "assistant", "content": "好"},
    *HELLO,
]


@pytest.fixture
def connect(blog, server, monkeypatch):
    """A model on the scripted server, which is treated as the named provider would be."""

    def model(provider="Ollama", reporter=None):
        known = next(known for known in PROVIDERS if known.name == provider)
        monkeypatch.setattr("blog_topics.llm.model.provider_for", lambda _: known)
        return Model(Settings(blog.workspace).connection(), reporter or Reporter())

    return model


def chat(model, messages=HELLO):
    return model.chat(messages, TOOLS, lambda _: None)


def problem_of(model):
    with pytest.raises(Problem) as raised:
        chat(model)
    return raised.value


def thoughts_in(request):
    return [turn.get("reasoning_content") for turn in request["messages"] if turn["role"] == "assistant"]


@pytest.mark.parametrize("text", ["a\u2028b", "a\u2029b", "a\x85b"])
def test_only_cr_and_lf_end_a_line(connect, server, text):
    whole = json.dumps({"choices": [{"message": {"content": text}}]}, ensure_ascii=False)
    server.script = [events({"content": text}), Raw("\ufeff" + whole)]
    assert (chat(connect()).text, chat(connect()).text) == (text, text)


@pytest.mark.parametrize(
    "chunks",
    [
        [{"choices": [{"delta": {"content": "好"}, "finish_reason": "stop", "usage": USAGE}]}],
        [
            {"choices": []},
            {"choices": [{"delta": {"content": "好"}, "finish_reason": "stop"}]},
            {"usage": USAGE},
        ],
        [
            {"choices": [{"delta": {"content": "好"}}], "usage": USAGE},
            {"choices": [{"finish_reason": "stop"}]},
        ],
    ],
)
def test_usage_is_found_wherever_the_stream_has_it(connect, server, chunks):
    server.script = [stream(*chunks)]
    model = connect()
    assert (chat(model).text, model.usage) == ("好", Usage(1, 12, 3))


def test_the_answer_is_shown_as_it_comes_without_the_thinking(connect, server):
    pieces = ["<th", "ink>嗯</think>", "你", "好"]
    server.script = [events(*({"role": "assistant", "content": piece} for piece in pieces))]
    shown = []
    assert (connect().chat(HELLO, [], shown.append).answer, shown) == ("你好", ["你", "好"])


def test_a_broken_stream_is_a_reply_that_was_cut_off(connect, server):
    broken = stream({"choices": [{"delta": {"content": "说到一半"}}]})
    broken.headers["Content-Length"] = "9999"
    server.script = [broken]
    reply = chat(connect())
    assert (reply.text, reply.cut_off) == ("说到一半", True)


def test_a_huge_line_is_too_large(connect, server):
    server.script = [events({"content": "x" * 2_000_000})]
    assert (problem_of(connect()).code, len(server.requests)) == ("reply_too_large", 1)


def test_an_error_inside_a_stream_keeps_its_meaning(connect, server):
    event = 'data: {"error": {"code": 402, "message": "credits"}}\n\n'
    server.script = [Raw(event, headers={"Content-Type": "text/event-stream"})]
    assert problem_of(connect()).code == "no_balance"


def test_a_key_is_not_shown_in_part_where_the_reason_is_shortened(connect, server):
    server.script = [refuses(401, f"{'x' * 275} {KEY}")]
    assert KEY[:8] not in str(problem_of(connect()))


@pytest.mark.parametrize(
    ("error", "code"),
    [
        ({"message": "Not found the model k or Permission denied"}, "unknown_model"),
        ({"type": "resource_not_found_error"}, "unknown_model"),
        ({"message": "No endpoints found for a/b."}, "unknown_model"),
        ({"message": "No endpoints found that can handle the requested parameters."}, "bad_request"),
        ({"message": "Invalid URL (POST /model/chat/completions)"}, "not_chat_api"),
    ],
)
def test_a_404_is_not_always_the_address(error, code):
    assert refusal(404, {"error": error}, "https://a.example").code == code


@pytest.mark.parametrize(
    ("status", "raw", "code", "reason"),
    [
        (400, '{"error": {"message": "Content Exists Risk"}}', "content_filter", "Content Exists Risk"),
        (400, {"error": {"message": "太长", "code": "1261"}}, "prompt_too_long", "太长"),
        (200, "maximum context length is 8192", "prompt_too_long", "maximum context length is 8192"),
        (429, "a/b is rate-limited upstream", "rate_limited", "a/b is rate-limited upstream"),
    ],
)
def test_the_reason_behind_a_gateway_is_used(status, raw, code, reason):
    error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
    failure = refusal(status, {"error": error}, "https://openrouter.ai/api/v1")
    assert (failure.code, failure.detail.endswith(reason)) == (code, True)


def test_chat_goes_on_where_no_endpoint_takes_tools(connect, server):
    server.script = [refuses(404, "No endpoints found that support tool use."), Says("好")]
    model = connect("OpenRouter")
    assert (chat(model).text, model.takes_tools) == ("好", False)
    assert "tools" not in server.requests[1]


def test_empty_thinking_goes_back_and_absent_thinking_is_not_made_up(connect, server):
    server.script = [calls("look"), events({"content": "好"})]
    asked = {"role": "assistant", "content": "", "tool_calls": [CALL], "reasoning_content": ""}
    assert chat(connect()).as_message() == asked
    assert chat(connect()).as_message() == {"role": "assistant", "content": "好"}


def test_encrypted_thinking_goes_back_in_whole_blocks(connect, server):
    text = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "Zm9v-sk-" + "Ab1" * 12}
    pieces = [text | {"text": "先"}, text | {"text": "查"}, sealed, sealed]
    server.script = [events(*({"reasoning_details": [piece]} for piece in pieces), {"content": "好"})]
    model = connect("OpenRouter")
    chat(model, [*HELLO, chat(model).as_message(), *HELLO])
    assert server.requests[1]["messages"][1]["reasoning_details"] == [sealed, sealed]


def test_a_signed_call_goes_back_as_it_came(connect, server):
    signed = CALL | {"extra_content": {"google": {"thought_signature": "Zm9v-sk-" + "Ab1" * 12}}}
    server.script = [events({"tool_calls": [signed | {"index": 0}]}), Says("好")]
    model = connect()
    chat(model, [*HELLO, chat(model).as_message(), RESULT])
    assert server.requests[1]["messages"][1]["tool_calls"] == [signed]


def piece(index, arguments, name="look", id="a"):
    return {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}


WHOLE = '{"q": 1}'


@pytest.mark.parametrize(
    ("pieces", "numbers"),
    [
        ([piece(0, '{"q"'), piece(0, ": 1}")], [1]),
        ([piece(0, ""), piece(0, WHOLE, "", id="")], [1]),
        ([piece(0, WHOLE), piece(0, '{"q": 2}', id="b")], [1, 2]),
        ([piece(None, WHOLE, id=""), piece(None, '{"q": 2}', id="")], [1, 2]),
        ([piece(0, WHOLE), piece(1, '{"q": 2}')], [1, 2]),
        ([piece(0, ""), piece(0, WHOLE, None), piece(1, ""), piece(1, '{"q": 2}', None)], [1, 2]),
        ([piece(0, WHOLE, id=None), piece(0, '{"q": 2}', id=None)], [1, 2]),
        ([piece(0, ""), piece(1, "", id="b"), piece(1, '{"q": 2}', None), piece(0, WHOLE, None)], [1, 2]),
    ],
)
def test_each_streamed_call_counts_once_and_has_its_own_id(connect, server, pieces, numbers):
    server.script = [events(*({"tool_calls": [each]} for each in pieces))]
    asked = chat(connect()).tool_calls
    assert [call.parsed for call in asked] == [{"q": number} for number in numbers]
    assert len({call.id for call in asked} - {""}) == len(numbers)


@pytest.mark.parametrize(
    ("provider", "thoughts"),
    [("DeepSeek", ["想", ""]), ("Kimi", ["想", ""]), ("OpenRouter", ["想", None])],
)
def test_each_provider_gets_earlier_thinking_in_its_own_way(connect, server, provider, thoughts):
    server.script = [Says("好")]
    chat(connect(provider), EARLIER)
    assert thoughts_in(server.requests[0]) == thoughts
    assert "reasoning_content" not in EARLIER[3]


def test_a_call_may_have_no_arguments(connect, server):
    server.script = [Says(None, "tool_calls", (("look", ""), ("find", "")))]
    assert [(call.name, call.arguments) for call in chat(connect()).tool_calls] == [
        ("look", ""),
        ("find", ""),
    ]


def test_what_no_server_takes_is_left_out(connect, server):
    server.script = [Says("好")]
    chat(connect(), [{"role": "user", "content": f"a\n{KEY}", "time": "noon"}])
    assert server.requests[0]["messages"] == [{"role": "user", "content": "a\n***"}]


class CancelsOnceAsked(Reporter):
    def __init__(self, server):
        self.server, self.cancelled, self.checks = server, Cancelled(), 0

    def checkpoint(self):
        self.checks += self.server.was_asked.is_set()
        if self.checks == 4:
            raise self.cancelled


@pytest.mark.parametrize("step", [Raw("", drip_seconds=600), Raw("", 429, {"Retry-After": "100"})])
def test_cancel_stops_a_request_and_a_pause(connect, server, step):
    server.script = [step]
    reporter = CancelsOnceAsked(server)
    with pytest.raises(Cancelled) as raised:
        chat(connect(reporter=reporter))
    assert (raised.value, len(server.requests)) == (reporter.cancelled, 1)
    assert not step.drip_seconds or server.was_hung_up_on.wait(60)


class Clock(Reporter):
    """Stands in for the model's `time`, so that a wait passes at once, and records the progress shown."""

    def __init__(self):
        self.now, self.steps = time.monotonic(), []

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += max(seconds, 0.001)

    @contextmanager
    def working(self, text):
        self.steps.append(text)
        yield


@pytest.mark.parametrize(
    ("headers", "waits"),
    [({}, [3, 20, 40]), ({"Retry-After": "1"}, [3, 20, 40]), ({"Retry-After": "60"}, [60])],
)
def test_three_requests_a_minute_are_waited_for_with_progress(connect, server, monkeypatch, headers, waits):
    clock, served = Clock(), []
    monkeypatch.setattr("blog_topics.llm.model.time", clock)
    monkeypatch.setattr("blog_topics.llm.model.RETRY_PAUSES", RETRY_PAUSES)

    def three_a_minute(_):
        if sum(clock.now - then < 59.9 for then in served) >= 3:
            return Raw({"error": {"message": "max RPM: 3"}}, 429, headers)
        served.append(clock.now)
        return Says("好")

    server.script = [three_a_minute]
    model = connect("Kimi", clock)
    assert [chat(model).text for _ in range(4)] == ["好"] * 4
    assert clock.steps == [say("progress.provider_busy", seconds=seconds) for seconds in waits]


def test_the_names_on_a_server(connect, server):
    assert connect().names_on_server() == ["first-model", "second-model"]
    server.models = Raw("<html>Not found</html>", 404)
    assert connect().names_on_server() == []


@pytest.mark.parametrize(("answer", "code"), [(refuses(401), "wrong_key"), (Raw("<html>"), "not_chat_api")])
def test_a_refused_list_of_names_says_why(connect, server, answer, code):
    server.models = answer
    with pytest.raises(Problem) as raised:
        connect().names_on_server()
    assert raised.value.code == code


def test_a_wrong_key_from_the_shell_is_said_to_be_there(connect, server):
    server.script = [refuses(401)]
    model = connect()
    assert "OPENAI_API_KEY" not in str(problem_of(model))
    assert "OPENAI_API_KEY" in str(problem_of(Model(replace(model.connection, source="shell"), Reporter())))
