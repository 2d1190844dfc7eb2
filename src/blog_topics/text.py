"""Turn bytes and outside strings into text that is safe to show, send and save."""

import codecs
import re
import unicodedata

from blog_topics import limits
from blog_topics.errors import Problem, UsageProblem
from blog_topics.privacy import mask_keys

HAN = "\u3400-\u9fff"

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Controls, lone surrogates, zero-width characters and direction overrides. Emoji keep their joiner.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_HAN_WORD = f"[{HAN}]{{2}}"  # compiled when needed, as so wide a range takes milliseconds


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    """Decode by the BOM, else as UTF-8, else as GB18030. Line ends are left as they are."""
    try:
        text = data.decode(encoding) if encoding else _decode_unlabelled(data)
    except LookupError:
        raise UsageProblem("unknown_encoding", encoding=encoding) from None
    except UnicodeError:
        raise Problem("undecodable", file=source) from None
    if "\x00" in text:
        raise Problem("undecodable", file=source)
    return text.lstrip("\ufeff")


def _decode_unlabelled(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    data = data.removeprefix(codecs.BOM_UTF8)
    if _looks_like_utf16(data):
        return _decode_unmarked_utf16(data)
    data = data.replace(b"\x00", b"")  # padding that some exports leave
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_legacy(data)


def _looks_like_utf16(data: bytes) -> bool:
    """There, a zero byte stands beside every line break, and between ASCII characters."""
    if b"\x00" not in data:
        return False
    at_line_breaks = max(data.count(b"\n\x00"), data.count(b"\x00\n"))
    return re.search(rb"\x00[^\x00]\x00", data) is not None or 1 < at_line_breaks == data.count(b"\n")


def _decode_unmarked_utf16(data: bytes) -> str:
    """UTF-16 with no BOM: a whole file, or the lines that PowerShell's `>>` added to a UTF-8 one."""
    if data.count(b"\x00\n") > data.count(b"\n\x00") or data.startswith(b"\x00"):
        return data.decode("utf-16-be")
    head_end = data.rfind(b"\n", 0, max(data.index(b"\x00") - 1, 0)) + 1
    if (len(data) - head_end) % 2 or not is_utf8(data[:head_end]):
        head_end = 0
    return data[:head_end].decode("utf-8") + data[head_end:].decode("utf-16-le")


def _decode_legacy(data: bytes) -> str:
    lines = data.splitlines(keepends=True)
    # cmd.exe's `>>` adds GBK lines to a UTF-8 file.
    if any(is_utf8(line) and re.search(_HAN_WORD, line.decode("utf-8")) for line in lines):
        return "".join(line.decode("utf-8" if is_utf8(line) else "gb18030") for line in lines)
    text = data.decode("gb18030")
    # Western "it’s" also decodes, as "it抯". Real Chinese has at least one everyday character.
    if not re.search(_HAN_WORD, text) and text.encode("gb2312", "ignore").isascii():
        raise UnicodeError
    return text


def is_utf8(data: bytes) -> bool:
    try:
        return "\x00" not in data.decode("utf-8")
    except UnicodeDecodeError:
        return False


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def clean(text: str) -> str:
    """Remove keys, and what could steer a terminal or break an encoder. Line breaks stay."""
    return mask_keys(_UNSAFE.sub("", _ESCAPE_SEQUENCE.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(clean(text.replace("\r", " ")).split())


def typed_line(text: str) -> str:
    """A title or a direction as the user gave it, refused when it is past the limit."""
    if len(text) > limits.TITLE_CHARS:
        raise UsageProblem("too_long", limit=limits.TITLE_CHARS)
    return one_line(text)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plain_width(text: str) -> str:
    """Full-width letters, digits and punctuation as their ordinary forms."""
    return unicodedata.normalize("NFKC", text)


def is_chinese(text: str) -> bool:
    return _HAN_CHARACTER.search(text) is not None


def mentions(text: str, phrase: str) -> bool:
    """Whether the phrase is in the text, in any case. "AI" is in "学AI" but not in "email"."""
    pattern = r"\s*".join(map(re.escape, phrase.split()))
    start = "(?<![a-z])" if phrase[:1].isascii() else ""
    end = "(?:e?s)?(?![a-z])" if phrase[-1:].isascii() else ""
    return bool(pattern) and re.search(start + pattern + end, text, re.IGNORECASE) is not None


def escape_markdown(text: str) -> str:
    """Text that a Markdown viewer shows as typed: no HTML, link, image, heading or emphasis."""
    text = re.sub(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|#$", r"\\\g<0>", one_line(text))
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", text)
