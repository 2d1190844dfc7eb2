"""What providers really send, and the way to them."""

import socket

import pytest

from blog_topics.errors import Problem
from blog_topics.llm.failures import refusal
from blog_topics.llm.model import MOST_REQUESTS, Model
from blog_topics.llm.providers import PROVIDERS, provider_for
from blog_topics.llm.settings import Settings
from blog_topics.topics.reply import read_draft, schema_for
from conftest import KEY
from scripted_server import NEW_TITLES, Raw, Says, ScriptedServer, good_run, refuses, stream, topics

GOOD = topics(*NEW_TITLES).content
URLS = {provider.name: provider.base_url for provider in PROVIDERS}


def connect(blog):
    return Model(Settings(blog.workspace).connection(), blog.workspace.reporter)


def ask(model, text="Propose topics as JSON."):
    draft = model.ask_json([{"role": "user", "content": text}], schema_for(5), lambda r: read_draft(r.answer))
    return [topic.title for topic in draft.topics]


def problem_of(blog):
    with pytest.raises(Problem) as raised:
        ask(connect(blog))
    return raised.value


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        (refuses(401, f"Incorrect key {KEY}, or sk-te****cdef"), "wrong_key", 1),
        (refuses(402, "Insufficient Balance"), "no_balance", 1),
        (
            refuses(429, "no credit", type="insufficient_quota", code="credit_balance_exhausted"),
            "no_balance",
            1,
        ),
        (refuses(429, "see error-code#token-limit", code="insufficient_quota"), "rate_limited", 4),
        (Raw({"error": "slow down"}, 429, {"Retry-After": "3600"}), "rate_limited", 1),
        (refuses(400, "Content Exists Risk"), "content_filter", 1),
        (refuses(400, "The supported API model names are other-model"), "unknown_model", 1),
        (refuses(400, "too many", type="exceed_context_size_error"), "prompt_too_long", 1),
        (refuses(413, "Limit 6000 tokens per minute", code="rate_limit_exceeded"), "prompt_too_long", 1),
        (refuses(429, "Request too large for m on tokens per min"), "prompt_too_long", 1),
        (refuses(400, "no reason given"), "bad_request", 2),
        (refuses(503), "server_error", 3),
        (Raw({"error": {"code": 402, "message": "credits"}}), "no_balance", 1),
        (Raw({"error": "Unexpected endpoint"}), "not_chat_api", 1),
        (Raw("<html>Log in</html>", headers={"Content-Type": "text/html"}), "not_chat_api", 1),
        (Raw("<html>Not found</html>", 404), "not_chat_api", 1),
        (Raw({"choices": 5}), "not_chat_api", 1),
        (Raw([1]), "not_chat_api", 1),
        (stream(), "server_error", 4),
        (stream({"error": {"code": 502, "message": "model is down"}}), "server_error", 4),
        (Says("", "length", reasoning="想" * 99), "reply_cut_off", 2),
        (Says("   "), "reply_empty", 2),
        (Says(None), "reply_empty", 2),
        (Says("我不会写 JSON"), "reply_unreadable", 2),
        (Says("", "content_filter"), "content_filter", 1),
    ],
)
def test_each_failure_is_one_message_after_few_requests(blog, server, reply, code, requests):
    server.script = [reply]
    problem = problem_of(blog)
    assert (problem.code, len(server.requests)) == (code, requests)
    assert not any(word in str(problem) for word in ("sk-te", "Error", "`", " --", "\n", ".env", "OPENAI"))


def test_a_failed_run_saves_nothing_and_a_good_one_counts_its_requests(blog, server):
    server.script = [refuses(402), refuses(503), *good_run()]
    result = blog.json("generate", "生活")
    assert (result.status, result.code, blog.outputs) == (1, "no_balance", [])
    result = blog.json("generate", "生活")
    assert (result.titles, result.json["usage"]["requests"]) == (NEW_TITLES[:5], len(server.requests) - 1)


@pytest.mark.parametrize(
    ("provider", "status", "body", "code"),
    [
        ("Qwen", 400, {"code": "Arrearage"}, "no_balance"),
        ("Qwen", 403, {"code": "AllocationQuota.FreeTierOnly"}, "no_balance"),
        ("Qwen", 429, {"code": "insufficient_quota"}, "rate_limited"),
        ("Qwen", 400, {"code": "data_inspection_failed"}, "content_filter"),
        ("OpenAI", 429, {"type": "insufficient_quota"}, "no_balance"),
        ("OpenAI", 403, {"message": "Country not supported"}, "forbidden"),
        ("Kimi", 429, {"message": "suspended due to insufficient balance"}, "no_balance"),
        ("Kimi", 429, {"type": "engine_overloaded_error"}, "rate_limited"),
        ("GLM", 429, {"code": "1113"}, "no_balance"),
        ("GLM", 429, {"code": "1302"}, "rate_limited"),
        ("GLM", 400, {"code": "1211"}, "unknown_model"),
        ("SiliconFlow", 400, {"code": 20012, "message": "x"}, "unknown_model"),
        ("SiliconFlow", 403, {"code": 30001, "message": "account balance is insufficient"}, "no_balance"),
        ("Ollama", 404, {"message": "model 'x' not found"}, "unknown_model"),
    ],
)
def test_one_status_means_different_things(provider, status, body, code):
    assert refusal(status, body, URLS[provider]).code == code


def test_providers_are_known_by_host():
    assert [provider_for(provider.base_url) for provider in PROVIDERS] == list(PROVIDERS)
    assert provider_for("https://dashscope-intl.aliyuncs.com/compatible-mode/v1").name == "Qwen"
    assert provider_for("https://api.z.ai/api/paas/v4").name == "GLM"
    assert provider_for("https://xyz.ai/v1").name == ""
    assert provider_for("https://notapi.deepseek.com.example/v1").name == ""


def test_deepseek_gets_its_own_switches_through_a_proxy(blog, server, monkeypatch):
    """The scripted server stands in as the proxy, so nothing leaves this machine."""
    monkeypatch.setenv("http_proxy", server.origin)
    blog.write(".env", f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL=http://provider.invalid\nOPENAI_MODEL=m")
    monkeypatch.setattr("blog_topics.llm.model.provider_for", lambda _: provider_for(URLS["DeepSeek"]))
    server.script = [Says(GOOD)]
    assert ask(connect(blog)) == NEW_TITLES
    del server.requests[0]["messages"]
    assert server.requests[0] == {
        "model": "m",
        "thinking": {"type": "disabled"},
        "response_format": {"type": "json_object"},
        "stream": True,
        "stream_options": {"include_usage": True},
    }


@pytest.mark.parametrize(
    ("parameter", "complaint", "refusals"),
    [
        ("response_format", "'response_format.type' must be 'text'", 1),
        ("reasoning_effort", "Unsupported parameter: reasoning_effort", 1),
        ("max_tokens", "Use max_completion_tokens, not max_tokens", 1),
        ("reasoning_effort", "Invalid request", 2),
        ("stream", "Your organization must be verified to stream this model", 1),
    ],
)
def test_a_refused_parameter_is_left_out_and_remembered(blog, server, parameter, complaint, refusals):
    server.script = [lambda request: Raw({"error": complaint}, 400) if parameter in request else Says(GOOD)]
    model = connect(blog)
    assert ask(model) == ask(model) == NEW_TITLES
    assert len(server.requests) == 2 + refusals


def test_requests_are_bounded_whatever_the_mix(blog, server):
    server.script = [
        refuses(500),
        refuses(400, "json"),
        Says(" "),
        refuses(400, "thinking"),
        refuses(500),
        refuses(400, "max_tokens"),
    ]
    assert (problem_of(blog).code, len(server.requests)) == ("bad_request", MOST_REQUESTS)


def test_keep_alive_lines_do_not_defeat_the_deadline(blog, server, monkeypatch):
    monkeypatch.setenv("BLOG_TOPICS_TIMEOUT", "0.5")
    server.script = [Raw({"choices": [{"message": {"content": GOOD}}]}, drip_seconds=20)]
    assert problem_of(blog).code == "timeout"
    assert server.was_hung_up_on.wait(60)


def test_a_server_that_is_down_is_an_error_not_an_offline_run(blog):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        blog.write(".env", f"OPENAI_BASE_URL=127.0.0.1:{reserved.getsockname()[1]}/v1\nOPENAI_MODEL=m")
        assert problem_of(blog).code == "unreachable"
        assert blog.run("generate", "生活", "--offline").status == 0


def test_a_silently_cut_prompt_is_noticed(blog, server):
    server.script = [Says(GOOD, prompt_tokens=2050)]
    ask(connect(blog), "杂事" * 4000)
    assert "只读了 2050" in blog.workspace.reporter.said[-1]


def test_loopback_bypasses_every_proxy(blog, server, monkeypatch):
    with ScriptedServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.origin)
        monkeypatch.setenv("ALL_PROXY", proxy.origin.replace("http", "socks"))
        server.script = [Says(GOOD)]
        assert (ask(connect(blog)), proxy.requests) == (NEW_TITLES, [])


@pytest.mark.parametrize(("scheme", "code"), [("socks", "unreachable"), ("ftp", "bad_proxy")])
def test_odd_proxies(blog, monkeypatch, scheme, code):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{reserved.getsockname()[1]}")
        blog.write(".env", f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL=https://provider.invalid\nOPENAI_MODEL=m")
        assert problem_of(blog).code == code
