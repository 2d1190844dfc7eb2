"""Make sense of what a model sent back."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_THOUGHTS = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|\A.*?</think>", re.DOTALL)
_MOST_STARTS = 500  # places tried as the start of JSON, so that junk cannot take long


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Reply:
    text: str = ""
    finish_reason: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)
    reasoning: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"

    @property
    def answer(self) -> str:
        """The text without the thinking that some servers leave in it."""
        return _THOUGHTS.sub("", self.text).strip()

    def absorb(self, payload: dict[str, Any]) -> None:
        """Take in a whole completion, or one chunk of a stream."""
        choice = _object((payload.get("choices") or [None])[0])
        usage = _object(payload.get("usage") or choice.get("usage"))
        self.prompt_tokens = int(usage.get("prompt_tokens") or self.prompt_tokens)
        self.completion_tokens = int(usage.get("completion_tokens") or self.completion_tokens)
        unstated = "stop" if "message" in choice or payload.get("done") else None
        self.finish_reason = choice.get("finish_reason") or self.finish_reason or unstated

        message = _object(choice.get("delta") or choice.get("message"))
        content = message.get("content") or ""
        self.text += (
            "".join(_object(part).get("text", "") for part in content)
            if isinstance(content, list)
            else content
        )
        self.reasoning += message.get("reasoning_content") or ""
        for piece in map(_object, message.get("tool_calls") or []):
            self._absorb_call(piece)

    def _absorb_call(self, piece: dict[str, Any]) -> None:
        # In a stream, a call's first piece carries its name, and the others only more of its arguments.
        function = _object(piece.get("function"))
        if function.get("name") or not self.tool_calls:
            self.tool_calls.append(
                ToolCall(piece.get("id") or f"call_{len(self.tool_calls)}", function.get("name") or "")
            )
            call = self.tool_calls[-1]
        else:
            call = self.tool_calls[min(piece.get("index", -1), len(self.tool_calls) - 1)]
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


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
