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
    arguments: str = ""
    index: int | None = None  # by which the later pieces of a stream refer to it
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
    usage: Json = field(default_factory=dict)

    def add(self, chunk: Json) -> None:
        """Take in one chunk of a stream, or a whole completion."""
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        self.text += delta.get("content") or ""
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        self.usage = chunk.get("usage") or choice.get("usage") or self.usage  # Kimi puts it in the choice
        if (thought := delta.get("reasoning_content")) is not None:
            self.thinking["reasoning_content"] = self.thinking.get("reasoning_content", "") + thought
        for block in delta.get("reasoning_details") or []:
            if "data" in block:  # OpenRouter wants only its encrypted thinking back
                self.thinking.setdefault("reasoning_details", []).append(block)
        for piece in delta.get("tool_calls") or []:
            self._add_to_calls(piece)

    def _add_to_calls(self, piece: Json) -> None:
        """A name begins a call. The index alone cannot tell: Gemini has none, and Ollama's may stay at 0."""
        function, index, id = piece.get("function") or {}, piece.get("index"), piece.get("id")
        call = next((call for call in reversed(self.tool_calls) if call.index == index), None)
        if call is None or (function.get("name") and id != call.id):
            if not id or any(earlier.id == id for earlier in self.tool_calls):
                id = f"call_{len(self.tool_calls)}"
            call = ToolCall(id, function["name"], index=index, extra_content=piece.get("extra_content"))
            self.tool_calls.append(call)
        call.arguments += function.get("arguments") or ""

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
