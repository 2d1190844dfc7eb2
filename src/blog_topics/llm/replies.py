"""What a model sent back."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from blog_topics.models import Json, Message
from blog_topics.text import limits
from blog_topics.text.plain import clean

LONGEST_REPLY = limits.MEGABYTE

_THOUGHTS = re.compile(
    r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)"
    # Some servers leave out the opening tag. The closing one then stands apart, unlike one in a title.
    r"|\A.*?(?:^</think>$|</think>(?=\s*(?:\{|```)))",
    re.DOTALL | re.MULTILINE,
)
_MOST_STARTS = 500  # places tried as the start of JSON, so that junk cannot take long


@dataclass
class ToolCall:
    id: str
    name: str
    arguments: str
    extra_content: Json | None = None  # Gemini's signature, which it wants back

    @property
    def parsed(self) -> Any:
        """None unless the arguments are whole JSON."""
        try:
            return json.loads(clean(self.arguments))
        except (ValueError, RecursionError):
            return None

    def as_json(self) -> Json:
        # Some servers refuse a conversation that holds their own broken JSON.
        function = {"name": clean(self.name), "arguments": clean(self.arguments) if self.parsed else "{}"}
        signature = {"extra_content": self.extra_content} if self.extra_content else {}
        return {"id": self.id, "type": "function", "function": function, **signature}


@dataclass
class Reply:
    text: str = ""
    finish_reason: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    thinking: Json = field(default_factory=dict)  # the message's reasoning fields, as they came
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @classmethod
    def of(cls, message: Json, finish_reason: str | None, usage: Json | None) -> "Reply":
        calls: list[ToolCall] = []
        for number, call in enumerate(message.get("tool_calls") or []):
            function = call["function"]
            is_own = call.get("id") and all(earlier.id != call["id"] for earlier in calls)
            call_id, arguments = call["id"] if is_own else f"call_{number}", function.get("arguments") or ""
            calls.append(ToolCall(call_id, function["name"], arguments, call.get("extra_content")))
        names = ("reasoning_content", "reasoning_details")
        thinking = {name: message[name] for name in names if message.get(name) not in (None, [])}
        tokens = (int((usage or {}).get(name) or 0) for name in ("prompt_tokens", "completion_tokens"))
        return cls(message.get("content") or "", finish_reason, calls, thinking, *tokens)

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def answer(self) -> str:
        """The text without the thinking that some servers leave in it."""
        return _THOUGHTS.sub("", self.text).strip()

    def as_message(self) -> Message:
        """The turn to send back. A thinking model may refuse to go on unless its thinking is in it."""
        calls = {"tool_calls": [call.as_json() for call in self.tool_calls]} if self.tool_calls else {}
        return {"role": "assistant", "content": clean(self.answer), **calls, **self.thinking}


def json_values(text: str) -> Iterator[Any]:
    """Each whole JSON object or array in the text, whatever prose or fences surround it.

    Where the outer one is cut off or broken, the whole ones inside it are still found.
    """
    decoder = json.JSONDecoder(strict=False)
    opening = re.compile(r"[{\[]")
    position = 0
    for _ in range(_MOST_STARTS):
        start = opening.search(text, position)
        if not start:
            return
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            yield value


def list_of(item: Json, least: int, most: int) -> Json:
    """This and `object_of` make the schema that a reply must fit."""
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def object_of(fields: Json, optional: tuple[str, ...] = ()) -> Json:
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": fields, "required": required}
