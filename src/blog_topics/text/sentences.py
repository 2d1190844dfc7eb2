"""Prose in pieces: sentences, and passages of a few of them."""

import re
from collections.abc import Iterator

_SENTENCE = re.compile(r"\S[^\n]*?(?:[。！？]+[”」’）)]*|[.!?]+[\"”’)]*(?= +[^a-z\s])|$)", re.MULTILINE)
_CLAUSE_START = re.compile(r"[，。；！？]|[,.;!?] ")


def size_of(text: str) -> int:
    """How much a text says, in Chinese characters: one is worth about three letters."""
    return len(text.encode("utf-8", "replace")) // 3


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def ends_in_a_quotation(paragraph: str) -> bool:
    """Whether what follows these words stands in quotation marks, and so may be someone else's."""
    opened, closed = (sum(map(paragraph.count, marks)) for marks in ("“「", "”」"))
    return opened > closed or paragraph.count('"') % 2 == 1


def spans(text: str, size: int) -> Iterator[tuple[int, int]]:
    """Where each passage starts and ends. A heading opens a new one, and no sentence is cut."""
    start = end = filled = 0
    for sentence in _SENTENCE.finditer(text):
        if filled >= size or (sentence[0].startswith("# ") and filled >= size / 3):
            yield start, end
            start, filled = sentence.start(), 0
        end, filled = sentence.end(), filled + size_of(sentence[0])
    if end > start:
        yield start, end


def clip_start(text: str, size: int) -> str:
    """The end of a text, from the start of a clause where one is near."""
    if size_of(text) <= size:
        return text
    end = text.encode("utf-8")[-size * 3 :].decode("utf-8", "ignore")
    start = _CLAUSE_START.search(end, 0, len(end) // 2) or re.match(r"[!-~]* ", end)
    return "…" + end[start.end() if start else 0 :]


def clip(text: str, size: int) -> str:
    """The start of a text, as much as that many Chinese characters would say."""
    if size_of(text) <= size:
        return text
    return text.encode("utf-8")[: size * 3].decode("utf-8", "ignore").rstrip() + "…"
