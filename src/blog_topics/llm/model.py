"""A chat model that gives a usable reply or one clear Problem, in bounded time and requests."""

import re
import string
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, TypeVar

from blog_topics.errors import Problem
from blog_topics.llm.budget import estimate_tokens
from blog_topics.llm.failures import Failure
from blog_topics.llm.providers import provider_for
from blog_topics.llm.replies import LONGEST_REPLY, Reply
from blog_topics.llm.settings import Connection, is_loopback
from blog_topics.models import Json, Message, Usage
from blog_topics.reporter import Reporter
from blog_topics.text.messages import say
from blog_topics.text.secrets import masked

if TYPE_CHECKING:
    from blog_topics.llm.transport import Transport

MOST_REQUESTS = 6  # for one question, whatever goes wrong
RETRY_PAUSES = (3.0, 20.0, 40.0)  # together they outlast a rate limit that counts by the minute

# How a refusal speaks of each optional part of a request.
_MENTIONS = {
    "thinking": r"think|reasoning|思考",
    "max_tokens": r"max_tokens",
    "tools": r"tool|function",
    "response_format": r"response_format|json|schema",
    "stream": r"\bstream|include_usage",
}
_IN_A_KEY = string.ascii_letters + string.digits + "-_."

Result = TypeVar("Result")


@dataclass
class _Question:
    """What is asked, and how it has gone so far."""

    messages: list[Message]
    deadline: float
    last_request: int  # the count in `Model.usage` at which it is given up
    schema: Json | None = None
    tools: list[Json] | None = None
    show: Callable[[str], None] | None = None
    shown: str = ""
    left_out: set[str] = field(default_factory=set)  # optional parts of the request

    def on_text(self, text: str) -> None:
        if len(text) > LONGEST_REPLY:
            raise Failure("reply_too_large")
        # Nothing is shown while it may yet turn out to be thinking.
        if self.show and not "<thinking>".startswith(text.strip()):
            # The last word waits until it is whole, as a key cannot be masked in pieces.
            self.show_up_to(Reply(text).answer.rstrip(_IN_A_KEY))

    def show_up_to(self, answer: str) -> None:
        if self.show and answer != self.shown and answer.startswith(self.shown):
            self.show(answer.removeprefix(self.shown))
            self.shown = answer


class Model:
    def __init__(self, connection: Connection, reporter: Reporter) -> None:
        self.connection = connection
        self.usage = Usage()
        self._reporter = reporter
        self._provider = provider_for(connection.base_url)
        self._refused: set[str] = set()  # the optional parts that this server has turned down

    @property
    def takes_tools(self) -> bool:
        return "tools" not in self._refused

    def ask_json(
        self, messages: list[Message], schema: Json, read: Callable[[Reply], Result | None], tries: int = 2
    ) -> Result:
        """Ask until `read` makes something of the reply, `tries` times at most."""
        question = _Question(messages, *self._limits(), schema)
        for _ in range(tries):
            reply = self._ask(question)
            if (result := read(reply)) is not None:
                return result
            if not reply.answer:
                # Thinking ate the whole limit, or JSON mode turned a prose answer into spaces.
                question.left_out.add("max_tokens" if reply.cut_off else "response_format")
            if self.usage.requests >= question.last_request:
                break
        raise self._unusable(reply)

    def chat(self, messages: list[Message], tools: list[Json], show: Callable[[str], None]) -> Reply:
        """A reply that is shown piece by piece as it arrives."""
        question = _Question(messages, *self._limits(), tools=tools, show=show)
        reply = self._ask(question)
        question.show_up_to(reply.answer)
        if not reply.answer and not reply.tool_calls:
            raise self._unusable(reply)
        return reply

    def greet(self) -> None:
        """The smallest request that proves the address, the key, the balance and the model's name."""
        self._ask(_Question([{"role": "user", "content": "Say OK."}], *self._limits()))

    def names_on_server(self) -> list[str]:
        """Empty where the server keeps no list. A wrong key or address is a Problem."""
        try:
            return self._transport().model_names(time.monotonic() + self.connection.timeout)
        except Failure as failure:
            if failure.status in (404, 405):
                return []
            raise failure.explain(self.connection) from None

    def _limits(self) -> tuple[float, int]:
        self._transport()  # so that loading the SDK does not count against the deadline
        return time.monotonic() + self.connection.timeout, self.usage.requests + MOST_REQUESTS

    def _ask(self, question: _Question) -> Reply:
        pauses = iter(RETRY_PAUSES)
        while True:
            parts = self._optional_parts(question)
            try:
                return self._request(question, parts)
            except Failure as failure:
                may_retry = not question.shown and self.usage.requests < question.last_request
                pause = max(next(pauses, inf), failure.retry_after) if failure.is_worth_a_wait else inf
                if may_retry and time.monotonic() + pause < question.deadline:
                    self._wait(pause)
                elif may_retry and failure.code == "bad_request" and parts:
                    # Leave out the part that the refusal names, for good. If it names none, all, this once.
                    named = [name for name in parts if re.search(_MENTIONS[name], failure.detail.lower())]
                    self._refused.update(named[:1])
                    question.left_out.update(named[:1] or parts)
                else:
                    raise failure.explain(self.connection) from None

    def _request(self, question: _Question, parts: dict[str, Json]) -> Reply:
        body: Json = {"messages": [self._as_sent(message) for message in question.messages]}
        for part in parts.values():
            body |= part
        retries = min(2, question.last_request - self.usage.requests - 1)
        reply = self._transport().complete(body, question.deadline, retries, question.on_text)
        read = reply.usage.get("prompt_tokens") or 0
        self.usage.prompt_tokens += read
        self.usage.completion_tokens += reply.usage.get("completion_tokens") or 0
        sent = estimate_tokens([message.get("content") for message in question.messages])
        # The estimate runs up to twice too high, so only a larger gap means that the server cut the prompt.
        if sent > 1500 and 0 < read < 0.4 * sent:
            self._reporter.warn(say("warning.prompt_cut", read=read, sent=sent))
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
        if question.schema:
            mode = self._provider.json_mode
            details = {mode: {"name": "reply", "schema": question.schema}} if mode == "json_schema" else {}
            parts["response_format"] = {"response_format": {"type": mode, **details}}
        # Always streamed: some models answer in no other way, and gateways hang up on a silent request.
        parts["stream"] = {"stream": True, "stream_options": {"include_usage": True}}
        left_out = self._refused | question.left_out
        return {name: part for name, part in parts.items() if part and name not in left_out}

    def _as_sent(self, message: Message) -> Message:
        """A copy with no key in it, and none of our own fields."""
        copy: Message = masked(
            {name: message[name] for name in ("role", "content", "tool_call_id") if name in message}
        )
        if message["role"] == "assistant" and self._provider.requires_reasoning:
            copy["reasoning_content"] = ""
        # The server's thinking, and the rest of a call, may be signed. Masking could spoil that.
        if calls := message.get("tool_calls"):
            copy["tool_calls"] = [call | {"function": masked(call["function"])} for call in calls]
        return copy | {name: value for name, value in message.items() if name.startswith("reasoning_")}

    def _wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        with self._reporter.working(say("progress.provider_busy", seconds=round(seconds))):
            while (left := end - time.monotonic()) > 0:
                self._reporter.checkpoint()
                time.sleep(min(left, 0.1))

    def _transport(self) -> "Transport":
        from blog_topics.llm.transport import Transport  # the SDK takes a second to load

        return Transport(self.connection, self._reporter, self.usage)

    def _unusable(self, reply: Reply) -> Problem:
        code = "reply_cut_off" if reply.cut_off else "reply_unreadable" if reply.answer else "reply_empty"
        return Failure(code).explain(self.connection)
