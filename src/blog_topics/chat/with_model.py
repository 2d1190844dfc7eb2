"""One turn with a model: stream its reply, and run the tools that it calls."""

import json
from collections.abc import Callable
from functools import cache

from pydantic import TypeAdapter, ValidationError

from blog_topics import resources
from blog_topics.assistant import Assistant
from blog_topics.chat.actions import ACTIONS, Confirm, Show, perform
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.budget import bullets, estimate_tokens, take
from blog_topics.llm.model import Model
from blog_topics.llm.replies import ToolCall
from blog_topics.models import Json, Message
from blog_topics.store.preferences import preference_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line, outgoing, shorten

MOST_ROUNDS = 4
MOST_CALLS_IN_A_ROUND = 4


class Turn:
    def __init__(self, assistant: Assistant, model: Model, confirm: Confirm, show: Show) -> None:
        self._assistant, self._reporter, self._model = assistant, assistant.reporter, model
        self._recipient, self._confirm, self._show = model.connection.base_url, confirm, show
        self._messages: list[Message] = []  # of this turn, with its tool calls and their results
        self._topics: list[str] | None = None  # once they were generated, which a turn does only once
        self.consent_id: str | None = None  # the first that the turn came under

    def answer(self, text: str, stream: Callable[[str], None]) -> str:
        """Returns what is to be remembered of the reply."""
        if estimate_tokens(text) > self._model.connection.prompt_tokens / 2:
            raise UsageProblem("message_over_budget")
        self._messages.append({"role": "user", "content": text})
        said = []
        for rounds_left in reversed(range(MOST_ROUNDS)):
            request, room = self._request()
            with self._reporter.working(say("progress.thinking")):
                # The last round offers no tools, so that the model has to answer.
                reply = self._model.chat(request, schemas() if rounds_left else [], stream)
            if reply.answer:
                said.append(clean(reply.answer))
            if not (reply.tool_calls and rounds_left):
                break
            reply.tool_calls = reply.tool_calls[:MOST_CALLS_IN_A_ROUND]
            self._messages.append(reply.as_message())
            share = (room - estimate_tokens(self._messages[-1])) / (len(reply.tool_calls) + 1)
            for call in reply.tool_calls:
                result = self._call(call, share)
                self._messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if reply.tool_calls or reply.cut_off:
            self._reporter.warn(say("chat.too_many_rounds" if reply.tool_calls else "chat.cut_off"))
        return "\n".join([*(self._topics or ()), *said])

    def _request(self) -> tuple[list[Message], int]:
        """The messages to send, and the tokens that are left for tools' results."""
        gate = self._assistant.gate(self._recipient)  # afresh, as a post may have been made private meanwhile
        if not gate.inherit(self.consent_id):
            raise Problem("consent_changed")
        persona = resources.prompt(
            "chat_system",
            preferences=bullets(preference_lines(gate.blog.preferences)),
            language=gate.blog.preferences.get("language") or "the language of the blogger's message",
        )
        system, tools = {"role": "system", "content": persona}, schemas() if self._model.takes_tools else []
        room = self._model.connection.prompt_tokens - estimate_tokens([system, *self._messages, tools])
        earlier = _latest(gate.messages(self._assistant.memory.conversation()), room)
        request = gate.release([system, *earlier, *self._messages])
        self.consent_id = self.consent_id or gate.consent_id
        return request, room

    def _call(self, call: ToolCall, tokens: float) -> str:
        """A mistake is reported to the model, which may then correct it."""
        shown = shorten(outgoing(one_line(f"{call.name} {call.arguments}")), 120).removesuffix(" {}")
        self._reporter.notice(say("chat.tool_call", call=shown))
        if call.name not in ACTIONS:
            return "Error: there is no such tool."
        if call.name == "generate_topics" and self._topics is not None:
            return "Error: topics were already generated in this turn."
        if not isinstance(arguments := call.parsed if call.arguments else {}, dict):
            return "Error: the arguments must be a JSON object."
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            result, consent_id = perform(
                self._assistant, self._recipient, call.name, given, self._confirm, self._show
            )
        except ValidationError as error:
            return "Error: " + "; ".join(f"{wrong['loc'][0]}: {wrong['msg']}" for wrong in error.errors())
        except Problem as problem:
            self._reporter.warn(str(problem))
            return f"Error: {problem}"
        self.consent_id = self.consent_id or consent_id

        lines = _lines(result)
        if call.name == "generate_topics":  # the blogger has the cards on screen already
            titles = [f"{n}. {topic['title']}" for n, topic in enumerate(result["topics"], 1)]
            lines = self._topics = titles + [f"Asked: {question}" for question in result["questions"]]
        taken = take(lines, tokens)
        left_out = len(set(lines)) - len(taken)
        return "\n".join([*taken, f"({left_out} more)"] if left_out else taken) or "(none)"


@cache
def schemas() -> list[Json]:
    """The table of actions as the chat API takes it."""
    tools = []
    for name, function in ACTIONS.items():
        schema = TypeAdapter(function).json_schema()
        # Every word is paid for in each request, and some providers refuse `anyOf`.
        del schema["additionalProperties"]
        for key, field in schema["properties"].items():
            plain = field.get("anyOf", [field])[0]
            schema["properties"][key] = {k: v for k, v in plain.items() if k not in ("title", "default")}
        definition = {"name": name, "description": function.__doc__, "parameters": schema}
        tools.append({"type": "function", "function": definition})
    return tools


def _latest(messages: list[Message], tokens: int) -> list[Message]:
    """As many of the latest turns as fit, starting with the user's side of one."""
    while messages and (messages[0]["role"] != "user" or estimate_tokens(messages) > tokens):
        messages = messages[1:]
    return messages


def _lines(result: Json) -> list[str]:
    """A line for each item, the most useful first, so that the rest can be cut to the budget."""
    if not all(isinstance(items, list) for items in result.values()):
        return [json.dumps(result, ensure_ascii=False)]
    lines = []
    for name, items in result.items():
        for item in items[::-1] if name == "history" else items:
            fields = item if isinstance(item, dict) else {name: item}
            filled = {key: value for key, value in fields.items() if value not in (None, [], {})}
            lines.append(json.dumps(filled, ensure_ascii=False))
    return lines
