"""A chat model that gives a usable reply or one clear Problem, in bounded time and requests."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from blog_topics.errors import Problem
from blog_topics.llm.budget import estimate_tokens
from blog_topics.llm.providers import Failure, Thoughts, provider_for
from blog_topics.llm.replies import LONGEST_REPLY, Reply
from blog_topics.llm.settings import Connection, is_loopback
from blog_topics.models import Json, Message, Usage
from blog_topics.reporter import Reporter
from blog_topics.text.messages import say
from blog_topics.text.secrets import masked

MOST_REQUESTS = 6  # for one question, whatever goes wrong
# The SDK's own retries are off: they repeat a request that an empty account refused, and miss the
# failure that a gateway reports inside a success.
RETRY_PAUSES = (0.5, 2.0)

# How a refusal speaks of each optional part of a request.
_MENTIONS = {
    "response_format": r"response_format|json|schema",
    "tools": r"tool|function",
    "thinking": r"think|reasoning|思考",
    "max_tokens": r"max_tokens",
    "stream_options": r"stream_options|include_usage",
}
_TURN_FIELDS = ("role", "content", "tool_call_id")

Result = TypeVar("Result")


@dataclass
class _Question:
    """What is asked, and how it has gone over the requests so far."""

    messages: list[Message]
    schema: Json | None = None
    tools: list[Json] = field(default_factory=list)
    show: Callable[[str], None] | None = None  # takes the answer piece by piece
    shown: str = ""
    requests: int = 0
    retries: int = 0
    deadline: float = 0.0
    left_out: set[str] = field(default_factory=set)  # optional parts of the request
    suspects: set[str] = field(default_factory=set)  # those left out after a refusal that named none


class Model:
    def __init__(self, connection: Connection, reporter: Reporter) -> None:
        self.connection = connection
        self.usage = Usage()
        self._reporter = reporter
        self._provider = provider_for(connection.base_url)
        # What this server turned down is remembered, so that it costs one request only once.
        self._json_modes = list(self._provider.json_modes)
        self._refused: set[str] = set()
        self._must_stream = False
        self._thoughts: Thoughts = self._provider.thoughts

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refused

    def ask_json(
        self, messages: list[Message], schema: Json, read: Callable[[Reply], Result | None], tries: int = 2
    ) -> Result:
        """Ask until `read` makes something of the reply, `tries` times at most."""
        question = _Question(messages, schema)
        for _ in range(tries):
            reply = self._ask(question)
            if (result := read(reply)) is not None:
                return result
            if not reply.answer:
                # Thinking ate the whole limit, or JSON mode turned a prose answer into spaces.
                question.left_out.add("max_tokens" if reply.cut_off else "response_format")
            if question.requests >= MOST_REQUESTS:
                break
        raise self._unusable(reply)

    def chat(self, messages: list[Message], tools: list[Json], show: Callable[[str], None]) -> Reply:
        """A reply that is shown piece by piece as it arrives."""
        reply = self._ask(_Question(messages, tools=tools, show=show))
        if not reply.answer and not reply.tool_calls:
            raise self._unusable(reply)
        return reply

    def greet(self) -> None:
        """The smallest request that proves the address, the key, the balance and the model's name."""
        self._ask(_Question([{"role": "user", "content": "Say OK."}]))

    def names_on_server(self) -> list[str]:
        from blog_topics.llm import transport

        deadline = time.monotonic() + min(self.connection.timeout, 10)
        try:
            return transport.model_names(self.connection, deadline, self._reporter.checkpoint)
        except Failure:
            return []

    def _ask(self, question: _Question) -> Reply:
        while True:
            parts = self._optional_parts(question)
            try:
                reply = self._request(question, parts)
            except Failure as failure:
                is_final = question.requests >= MOST_REQUESTS or question.shown
                if is_final or not (self._adapt(failure, parts, question) or self._wait(failure, question)):
                    raise failure.explain(self.connection) from None
            else:
                self._refused |= question.suspects
                return reply

    def _request(self, question: _Question, parts: dict[str, Json]) -> Reply:
        from blog_topics.llm import transport

        # The clock starts here, not while the SDK is still being imported.
        question.deadline = question.deadline or time.monotonic() + self.connection.timeout
        question.requests += 1
        self.usage.requests += 1
        messages = _as_sent(question.messages, self._thoughts)
        body: Json = {"messages": messages}
        for part in parts.values():
            body |= part
        if question.show or self._must_stream:
            body["stream"] = True
        reply = Reply()

        def receive(payload: Json) -> None:
            reply.absorb(payload)
            if len(reply.text) > LONGEST_REPLY:
                raise Failure("reply_too_large")
            if question.show and (news := reply.after(question.shown)):
                question.show(news)
                question.shown += news

        transport.send(self.connection, body, question.deadline, receive, self._reporter.checkpoint)
        self._count(reply, messages)
        reply.finish()
        if reply.finish_reason in ("content_filter", "sensitive"):
            raise Failure("content_filter", reply.finish_reason)
        return reply

    def _optional_parts(self, question: _Question) -> dict[str, Json]:
        """No temperature is among them, as several models refuse one."""
        parts = {"thinking": self._provider.thinking}
        # A small local model can ramble for ever, while a hosted one would spend a limit on thinking.
        if is_loopback(self._provider.base_url):
            parts["max_tokens"] = {"max_tokens": 2048}
        if question.tools:
            parts["tools"] = {"tools": question.tools}
        if question.show or self._must_stream:
            parts["stream_options"] = {"stream_options": {"include_usage": True}}
        if question.schema and self._json_modes:
            mode = self._json_modes[0]
            details = {mode: {"name": "reply", "schema": question.schema}} if mode == "json_schema" else {}
            parts["response_format"] = {"response_format": {"type": mode, **details}}
        unwanted = self._refused | question.left_out
        return {name: part for name, part in parts.items() if part and name not in unwanted}

    def _adapt(self, failure: Failure, parts: Json, question: _Question) -> bool:
        """Leave out what the server turned down. False if the request was not to blame."""
        if failure.code not in ("bad_request", "server_error"):
            return False
        detail = failure.detail.lower()
        if re.search(r"reasoning_(content|details)", detail):
            # Behind a gateway may stand a model that insists on its earlier thinking, or one that takes none.
            before = self._thoughts
            self._thoughts = "required" if re.search(r"missing|pass\w* back|require", detail) else "refused"
            return self._thoughts != before
        named = [name for name in parts if re.search(_MENTIONS[name], detail)]
        if failure.code == "server_error":
            named = [name for name in named if name == "tools"]  # llama.cpp refuses these with a 500
        elif re.search(r"only.{0,20}stream|stream.{0,20}only", detail) and not self._must_stream:
            self._must_stream = True
            return True
        elif not named and parts:
            # Remembered only if the bare request then works.
            question.suspects |= parts.keys()
            question.left_out |= parts.keys()
            return True
        if named[:1] == ["response_format"]:
            self._json_modes = self._json_modes[1:]
        else:
            self._refused.update(named[:1])
        return bool(named)

    def _wait(self, failure: Failure, question: _Question) -> bool:
        """Pause for a failure that may pass. False if it will not, or not in time."""
        may_pass = failure.code in ("rate_limited", "server_error", "unreachable")
        if not may_pass or question.retries == len(RETRY_PAUSES):
            return False
        end = time.monotonic() + (failure.retry_after or RETRY_PAUSES[question.retries])
        if end >= question.deadline:
            return False
        question.retries += 1
        while (left := end - time.monotonic()) > 0:
            self._reporter.checkpoint()
            time.sleep(min(left, 0.2))
        return True

    def _count(self, reply: Reply, messages: list[Message]) -> None:
        self.usage.prompt_tokens += reply.prompt_tokens
        self.usage.completion_tokens += reply.completion_tokens
        # Earlier thinking is left out, as many servers pass over it.
        sent = estimate_tokens([message.get("content") for message in messages])
        # The estimate runs up to twice too high, so only a larger gap means that the server cut the prompt.
        if sent > 1500 and 0 < reply.prompt_tokens < 0.4 * sent:
            self._reporter.warn(say("warning.prompt_cut", read=reply.prompt_tokens, sent=sent))

    def _unusable(self, reply: Reply) -> Problem:
        code = "reply_cut_off" if reply.cut_off else "reply_unreadable" if reply.answer else "reply_empty"
        return Failure(code).explain(self.connection)


def _as_sent(messages: list[Message], thoughts: Thoughts) -> list[Message]:
    """Copies with no key in them, nothing that the server would refuse, and all that it insists on."""
    sent = []
    for message in messages:
        copy: Message = masked({name: message[name] for name in _TURN_FIELDS if name in message})
        if calls := message.get("tool_calls"):
            # The rest of a call may be a signature, which masking could spoil.
            copy["tool_calls"] = [call | {"function": masked(call["function"])} for call in calls]
        if message["role"] == "assistant" and thoughts != "refused":
            # These are the server's own words, and may be signed, so they go back untouched.
            copy |= {name: value for name, value in message.items() if name.startswith("reasoning_")}
            if thoughts == "required":
                copy.setdefault("reasoning_content", "")
        sent.append(copy)
    return sent
