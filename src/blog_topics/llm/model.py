"""A chat model that gives a usable reply or one clear Problem, in bounded time and requests."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, TypeVar

from blog_topics.errors import Problem
from blog_topics.llm.budget import estimate_tokens
from blog_topics.llm.failures import Failure
from blog_topics.llm.providers import Thoughts, provider_for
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
            answer = Reply(text).answer
            if answer != self.shown and answer.startswith(self.shown):
                self.show(answer.removeprefix(self.shown))
                self.shown = answer


class Model:
    def __init__(self, connection: Connection, reporter: Reporter) -> None:
        self.connection = connection
        self.usage = Usage()
        self._reporter = reporter
        self._provider = provider_for(connection.base_url)
        # What this server turned down is remembered, so that it costs one request only once.
        self._json_modes = self._provider.json_modes
        self._thoughts = self._provider.thoughts
        self._refused: set[str] = set()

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
        reply = self._ask(_Question(messages, *self._limits(), tools=tools, show=show))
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
        suspects: set[str] = set()  # left out after a refusal that named no part
        while True:
            parts = self._optional_parts(question.schema, question.tools, question.left_out | suspects)
            try:
                reply = self._request(question, parts)
            except Failure as failure:
                if question.shown or self.usage.requests >= question.last_request:
                    goes_on = False
                elif failure.is_worth_a_wait:
                    goes_on = self._wait(next(pauses, inf), failure, question.deadline)
                else:
                    goes_on = self._adapt(failure, parts, suspects)
                if not goes_on:
                    raise failure.explain(self.connection) from None
            else:
                self._refused |= suspects
                return reply

    def _request(self, question: _Question, parts: dict[str, Json]) -> Reply:
        body: Json = {"messages": [_as_sent(message, self._thoughts) for message in question.messages]}
        for part in parts.values():
            body |= part
        retries = min(2, question.last_request - self.usage.requests - 1)
        reply = self._transport().complete(body, question.deadline, retries, question.on_text)
        self.usage.prompt_tokens += reply.prompt_tokens
        self.usage.completion_tokens += reply.completion_tokens
        sent = estimate_tokens([message.get("content") for message in question.messages])
        # The estimate runs up to twice too high, so only a larger gap means that the server cut the prompt.
        if sent > 1500 and 0 < reply.prompt_tokens < 0.4 * sent:
            self._reporter.warn(say("warning.prompt_cut", read=reply.prompt_tokens, sent=sent))
        if reply.finish_reason in ("content_filter", "sensitive"):
            raise Failure("content_filter", reply.finish_reason)
        return reply

    def _optional_parts(self, schema: Json | None, tools: list[Json] | None, left_out: set[str]) -> Json:
        """No temperature is among them, as several models refuse one."""
        parts = {"thinking": self._provider.thinking}
        # A small local model can ramble for ever, while a hosted one would spend a limit on thinking.
        if is_loopback(self._provider.base_url):
            parts["max_tokens"] = {"max_tokens": 2048}
        if tools:
            parts["tools"] = {"tools": tools}
        if schema and self._json_modes:
            mode = self._json_modes[0]
            details = {mode: {"name": "reply", "schema": schema}} if mode == "json_schema" else {}
            parts["response_format"] = {"response_format": {"type": mode, **details}}
        # Always streamed: some models answer in no other way, and gateways hang up on a silent request.
        parts["stream"] = {"stream": True, "stream_options": {"include_usage": True}}
        return {name: part for name, part in parts.items() if part and name not in self._refused | left_out}

    def _adapt(self, failure: Failure, parts: Json, suspects: set[str]) -> bool:
        """Leave out what the server turned down. False if the request was not to blame."""
        detail = failure.detail.lower()
        named = next((name for name in parts if re.search(_MENTIONS[name], detail)), None)
        # llama.cpp refuses tools with a 500.
        if failure.code != "bad_request" and (failure.code, named) != ("server_error", "tools"):
            return False
        if re.search(r"reasoning_(content|details)", detail):
            # Behind a gateway may stand a model that insists on its earlier thinking, or one that takes none.
            before = self._thoughts
            self._thoughts = "required" if re.search(r"missing|pass\w* back|require", detail) else "refused"
            return self._thoughts != before
        if named == "response_format":
            self._json_modes = self._json_modes[1:]
        elif named:
            self._refused.add(named)
        else:
            suspects.update(parts)
        return bool(parts)

    def _wait(self, pause: float, failure: Failure, deadline: float) -> bool:
        """False if the wait would pass the deadline."""
        seconds = max(pause, failure.retry_after)
        end = time.monotonic() + seconds
        if end >= deadline:
            return False
        with self._reporter.working(say("progress.provider_busy", seconds=round(seconds))):
            while (left := end - time.monotonic()) > 0:
                self._reporter.checkpoint()
                time.sleep(min(left, 0.1))
        return True

    def _transport(self) -> "Transport":
        from blog_topics.llm.transport import Transport  # the SDK takes a second to load

        return Transport(self.connection, self._reporter, self.usage)

    def _unusable(self, reply: Reply) -> Problem:
        code = "reply_cut_off" if reply.cut_off else "reply_unreadable" if reply.answer else "reply_empty"
        return Failure(code).explain(self.connection)


def _as_sent(message: Message, thoughts: Thoughts) -> Message:
    """A copy with no key in it, nothing that the server would refuse, and all that it insists on."""
    copy: Message = masked(
        {name: message[name] for name in ("role", "content", "tool_call_id") if name in message}
    )
    if calls := message.get("tool_calls"):
        # The rest of a call may be a signature, which masking could spoil.
        copy["tool_calls"] = [call | {"function": masked(call["function"])} for call in calls]
    if message["role"] == "assistant" and thoughts != "refused":
        # These are the server's own words, and may be signed, so they go back untouched.
        copy |= {name: value for name, value in message.items() if name.startswith("reasoning_")}
        if thoughts == "required":
            copy.setdefault("reasoning_content", "")
    return copy
