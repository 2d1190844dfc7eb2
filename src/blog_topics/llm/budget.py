"""Keep a prompt within a number of tokens, with no tokenizer to ask."""

import json
from collections.abc import Iterable
from typing import Any


def estimate_tokens(content: Any) -> int:
    """A little high for most models: a token for each Chinese character, and for every three others."""
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    narrow = len(text.encode("ascii", "ignore"))
    return len(text) - narrow + (narrow + 2) // 3


def line_tokens(lines: Iterable[str]) -> int:
    # In a list of its own, a line gains as many characters as a bullet and a line break cost.
    return sum(estimate_tokens([line]) for line in lines)


def take(lines: Iterable[str], tokens: float) -> list[str]:
    """The first lines that fit, each once."""
    taken: dict[str, None] = {}
    for line in lines:
        if line not in taken:
            tokens -= line_tokens([line])
            if tokens < 0:
                break
            taken[line] = None
    return list(taken)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines) or "(none)"
