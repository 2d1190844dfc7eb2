"""From the bytes of a file, however it was saved, to text."""

import re

from blog_topics.errors import Problem, UsageProblem
from blog_topics.reporter import Reporter
from blog_topics.text.messages import say
from blog_topics.text.plain import HAN

_LEAST_CONFIDENCE = 0.002  # damaged text scores less, and one short title 0.005 or more
_KOREAN = ("cp949", "euc_kr")  # a short Chinese title fits these better than its own encoding
_SURELY_UTF8 = f"[{HAN}]{{2}}|[a-z]{{2}}[ß-ü’]"  # what no other encoding gives by chance


def decode(data: bytes, source: str, encoding: str | None = None, reporter: Reporter | None = None) -> str:
    """The text, with its line ends as they are. `reporter` is told of any guess but UTF-8."""
    chosen = encoding or ("utf-8" if is_utf8(data) else _guess(data, source))
    try:
        text = data.decode(chosen)
    except LookupError:
        raise UsageProblem("unknown_encoding", encoding=encoding) from None
    except UnicodeError:
        raise Problem("undecodable", file=source) from None
    if "\0" in text:
        raise Problem("undecodable", file=source)
    if reporter and not encoding and chosen != "utf-8":
        reporter.warn(say("warning.encoding_guessed", file=source, encoding=chosen.upper()))
    return text.lstrip("\ufeff")


def _guess(data: bytes, source: str) -> str:
    import chardet  # slow to load, and UTF-8 does not need it

    guess = chardet.detect(
        # Long runs of ASCII drown out a few Chinese titles. Cutting them by pairs keeps UTF-16 in step.
        re.sub(rb"(?<=[\t-~]{8})(?:[\t-~]{2})++", b"", data),
        max_bytes=len(data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_KOREAN,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    # A Windows shell's `>>` adds GBK or UTF-16 to a UTF-8 file, and any one encoding would garble a part.
    lines = data.splitlines()
    is_utf16_later = guess["encoding"] == "utf-16-le" and len(lines[0]) > 3 and is_utf8(lines[0])
    if is_utf16_later or any(
        is_utf8(line) and re.search(_SURELY_UTF8, line.decode("utf-8")) for line in lines
    ):
        raise Problem("two_encodings", file=source, line=list(map(is_utf8, lines)).index(False) + 1)
    if not guess["encoding"] or guess["confidence"] < _LEAST_CONFIDENCE:
        raise Problem("undecodable", file=source)
    return guess["encoding"]


def is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode("utf-8")
    except UnicodeDecodeError:
        return False


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
