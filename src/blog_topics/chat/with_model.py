"""One turn with a model: stream its reply, run the tools it calls, and check the titles it offers."""

import json
import re
from collections.abc import Callable
from functools import cache

from pydantic import TypeAdapter, ValidationError, validate_call

from blog_topics import resources
from blog_topics.assistant import Assistant
from blog_topics.chat.actions import ACTIONS, Actions
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.budget import bullets, estimate_tokens, take
from blog_topics.llm.model import Model
from blog_topics.llm.replies import ToolCall
from blog_topics.models import Json, Message
from blog_topics.reporter import Reporter
from blog_topics.store.preferences import preference_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line, outgoing, shorten

MOST_ROUNDS = 4
MOST_CALLS_IN_A_ROUND = 4


def converse(
    assistant: Assistant,
    model: Model,
    actions: Actions,
    earlier: list[Message],
    text: str,
    show: Callable[[str], None],
) -> Message:
    """Returns what is to be remembered of the reply, with the thinking that some models must get back."""
    preferences = assistant.memory.preferences()
    persona = resources.prompt(
        "chat_system",
        preferences=bullets(preference_lines(preferences)),
        language=preferences.get("language") or "the language of the blogger's message",
    )
    system: Message = {"role": "system", "content": persona}
    turn: list[Message] = [{"role": "user", "content": text}]
    calls, said = _Calls(actions, assistant.reporter), []

    def room() -> int:
        tools = schemas() if model.takes_tools else ""
        return model.connection.prompt_tokens - estimate_tokens([system, *turn, tools])

    if estimate_tokens(text) > model.connection.prompt_tokens / 2:
        raise UsageProblem("message_over_budget")
    for rounds_left in reversed(range(MOST_ROUNDS)):
        # The last round offers no tools, so that the model has to answer.
        tools = schemas() if rounds_left else []
        with assistant.reporter.working(say("progress.thinking")):
            reply = model.chat([system, *_latest(earlier, room()), *turn], tools, show)
        if reply.answer:
            said.append(clean(reply.answer))
        if not reply.tool_calls or not rounds_left:
            break
        asked = reply.tool_calls = reply.tool_calls[:MOST_CALLS_IN_A_ROUND]
        turn.append(reply.as_message())
        share = max(room(), 0) / (len(asked) + 1)
        for call in asked:
            turn.append({"role": "tool", "tool_call_id": call.id, "content": calls.run(call, share)})

    if reply.tool_calls or reply.cut_off:
        assistant.reporter.warn(say("chat.too_many_rounds" if reply.tool_calls else "chat.cut_off"))
    warnings = _repeats_among(assistant, "\n".join(said), "\n".join(calls.results))
    for warning in warnings:
        assistant.reporter.warn(warning)
    thinking = {key: value for key, value in reply.as_message().items() if key.startswith("reasoning")}
    return {"role": "assistant", "content": "\n".join([*(calls.topics or ()), *said, *warnings]), **thinking}


def _latest(messages: list[Message], tokens: int) -> list[Message]:
    """As many of the latest turns as fit, starting with the user's side of one."""
    start = len(messages)
    while start and (tokens := tokens - estimate_tokens(messages[start - 1]) - 1) >= 0:
        start -= 1
    while start < len(messages) and messages[start]["role"] != "user":
        start += 1
    return messages[start:]


@cache
def schemas() -> list[Json]:
    """The table of actions as the chat API takes it."""
    tools = []
    for name in ACTIONS:
        function = getattr(Actions.__new__(Actions), name)  # a bound method, so that `self` is no parameter
        schema = TypeAdapter(function).json_schema()
        # Every word is paid for in each request, and some providers refuse `anyOf`.
        del schema["additionalProperties"]
        for key, field in schema["properties"].items():
            plain = field.get("anyOf", [field])[0]
            schema["properties"][key] = {k: v for k, v in plain.items() if k not in ("title", "default")}
        definition = {"name": name, "description": function.__doc__, "parameters": schema}
        tools.append({"type": "function", "function": definition})
    return tools


class _Calls:
    """The actions that a model asks for in one turn."""

    def __init__(self, actions: Actions, reporter: Reporter) -> None:
        self._actions, self._reporter = actions, reporter
        self.results: list[str] = []
        self.topics: list[str] | None = None  # once they were generated, which a turn does only once

    def run(self, call: ToolCall, tokens: float) -> str:
        """A mistake is reported to the model, which may then correct it."""
        shown = shorten(outgoing(one_line(f"{call.name} {call.arguments}")), 120).removesuffix(" {}")
        self._reporter.notice(say("chat.tool_call", call=shown))
        if call.name not in ACTIONS:
            return "Error: there is no such tool."
        if call.name == "generate_topics" and self.topics is not None:
            return "Error: topics were already generated in this turn."
        arguments = call.parsed if call.arguments else {}
        if not isinstance(arguments, dict):
            return "Error: the arguments must be a JSON object."
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            result = validate_call(getattr(self._actions, call.name))(**given)
        except ValidationError as error:
            return "Error: " + "; ".join(f"{wrong['loc'][0]}: {wrong['msg']}" for wrong in error.errors())
        except Problem as problem:
            self._reporter.warn(str(problem))
            return f"Error: {problem}"

        lines = _lines(result)
        if call.name == "generate_topics":  # the blogger has the cards on screen already
            titles = [f"{n}. {topic['title']}" for n, topic in enumerate(result["topics"], 1)]
            lines = self.topics = titles + [f"Asked: {question}" for question in result["questions"]]
        taken = take(lines, tokens)
        self.results += taken
        if left_out := len(set(lines)) - len(taken):
            taken.append(f"({left_out} more)")
        return "\n".join(taken) or "(none)"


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


_LISTED = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.、)）])\s*(.+)$", re.MULTILINE)
_MARKED = re.compile(r'《([^《》]+)》|「([^「」]+)」|“([^“”]+)”|"([^"\n]+)"|\*\*([^*\n]+)\*\*')
_ABOUT_AN_OLD_POST = re.compile(r"(?<!没)(?<!没有)[写发]过|已经?发[布表]|already|you wrote", re.IGNORECASE)


def _repeats_among(assistant: Assistant, answer: str, from_tools: str) -> list[str]:
    """A model may offer titles without calling a tool, so whatever it lists or quotes is checked here."""
    answer = "\n".join(line for line in answer.splitlines() if not _ABOUT_AN_OLD_POST.search(line))
    marked = ["".join(groups) for groups in _MARKED.findall(answer)]
    listed = [item for item in _LISTED.findall(answer) if not _MARKED.match(item)]
    titles = [it for it in map(one_line, marked + listed) if 4 <= len(it) < 150 and it not in from_tools]
    verdicts = assistant.check(list(dict.fromkeys(titles)), offline=True) if titles else []
    return [say("chat.offered_repeat", title=v.title, match=v.match) for v in verdicts if v.repeat]
