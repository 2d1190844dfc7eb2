"""Make sense of what a model sent back."""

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
_CALL_FIELDS = ("index", "id", "type", "function")
_PROSE_FIELD = {"reasoning.text": "text", "reasoning.summary": "summary"}
_MOST_STARTS = 500  # places tried as the start of JSON, so that junk cannot take long


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    index: Any = None  # by which a stream's later pieces name it
    extra: Json = field(default_factory=dict)  # such as Gemini's signature, which it wants back

    @property
    def parsed(self) -> Any:
        """None while the arguments are not whole JSON."""
        try:
            return json.loads(clean(self.arguments))
        except (ValueError, RecursionError):
            return None

    def as_json(self) -> Json:
        # Some servers refuse a conversation that holds their own broken JSON.
        function = {"name": clean(self.name), "arguments": clean(self.arguments) if self.parsed else "{}"}
        return {"id": self.id, "type": "function", "function": function} | self.extra


@dataclass
class Reply:
    text: str = ""
    finish_reason: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    reasoning: str | None = None  # None where the server sent no such field, which differs from an empty one
    reasoning_details: list[Json] = field(default_factory=list)  # OpenRouter's form of it
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def answer(self) -> str:
        """The text without the thinking that some servers leave in it."""
        return _THOUGHTS.sub("", self.text).strip()

    def after(self, shown: str) -> str:
        """What has come of the answer since `shown`. Nothing, while it may yet turn out to be thinking."""
        if "<thinking>".startswith(self.text.strip()) or not self.answer.startswith(shown):
            return ""
        return self.answer[len(shown) :]

    def as_message(self) -> Message:
        """The turn to send back. A thinking model may refuse to go on unless its thinking is in it."""
        message: Message = {"role": "assistant", "content": clean(self.answer)}
        if self.tool_calls:
            message["tool_calls"] = [call.as_json() for call in self.tool_calls]
        if self.reasoning is not None:
            message["reasoning_content"] = _encodable(self.reasoning)
        if self.reasoning_details:
            message["reasoning_details"] = [
                {name: _encodable(value) for name, value in block.items()} for block in self.reasoning_details
            ]
        return message

    def absorb(self, payload: Json) -> None:
        """Take in a whole completion, or one chunk of a stream."""
        choice = _object((payload.get("choices") or [None])[0])
        usage = _object(payload.get("usage") or choice.get("usage"))
        self.prompt_tokens = _count(usage.get("prompt_tokens")) or self.prompt_tokens
        self.completion_tokens = _count(usage.get("completion_tokens")) or self.completion_tokens
        unstated = "stop" if "message" in choice else None
        self.finish_reason = choice.get("finish_reason") or self.finish_reason or unstated

        message = _object(choice.get("delta") or choice.get("message"))
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(_object(part).get("text") or "" for part in content)
        self.text += content
        if isinstance(thought := message.get("reasoning_content"), str):
            self.reasoning = (self.reasoning or "") + thought
        if isinstance(blocks := message.get("reasoning_details"), list):
            for block in filter(None, map(_object, blocks)):
                self._absorb_detail(block, is_piece="delta" in choice)
        for piece in map(_object, message.get("tool_calls") or []):
            self._absorb_call(piece)

    def _absorb_detail(self, block: Json, is_piece: bool) -> None:
        # A stream sends a block's text in pieces and its signature last. Encrypted blocks come whole.
        last = self.reasoning_details[-1] if self.reasoning_details else {}
        prose = _PROSE_FIELD.get(str(block.get("type")))
        continues = all(block.get(name) == last.get(name) for name in ("type", "index"))
        if is_piece and prose and continues and not last.get("signature"):
            whole = f"{last.get(prose) or ''}{block.get(prose) or ''}"
            last |= {name: value for name, value in block.items() if value} | {prose: whole}
        else:
            self.reasoning_details.append(dict(block))

    def _absorb_call(self, piece: Json) -> None:
        function = _object(piece.get("function"))
        name, arguments = function.get("name"), function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        # A call's first piece carries its name. Some servers repeat the name and the id on every piece.
        if name:
            same = (call for call in self.tool_calls if (call.id, call.name) == (piece.get("id"), name))
            begun = [call for call in same if call.parsed is None]
        else:
            begun = [call for call in self.tool_calls if call.index == piece.get("index")] or self.tool_calls
        if not begun:
            begun = [ToolCall(piece.get("id") or "", name or "")]
            self.tool_calls += begun
        call = begun[-1]
        if name and arguments.startswith(call.arguments):
            call.arguments = ""  # they are sent again from the start
        call.index, call.arguments = piece.get("index"), call.arguments + arguments
        call.extra |= {key: value for key, value in piece.items() if value and key not in _CALL_FIELDS}

    def finish(self) -> None:
        """Once all has come: a call that was sent twice counts once, and each has an id of its own."""
        self.finish_reason = self.finish_reason or "length"  # the stream just stopped
        distinct: dict[tuple[str, str], ToolCall] = {}
        for number, call in enumerate(self.tool_calls):
            namesakes = [earlier.name for earlier in distinct.values() if earlier.id == call.id]
            if call.name in namesakes and not call.arguments:
                continue
            if namesakes or not call.id:
                call.id = f"call_{number}"
            distinct.setdefault((call.name, str(call.parsed or {})), call)
        self.tool_calls = list(distinct.values())


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int:
    """A number of tokens, or 0: odd bookkeeping is no reason to throw a good reply away."""
    found = re.fullmatch(r"(\d{1,12})(?:\.\d*)?", str(value))
    return int(found[1]) if found else 0


def _encodable(value: Any) -> Any:
    """Rejoins an emoji that a stream sent in halves, as half of one cannot be sent."""
    if not isinstance(value, str):
        return value
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
