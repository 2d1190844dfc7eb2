"""Markdown as people keep it by hand: which lines of a list are entries, and the words inside each.

This is looser than a Markdown parser on purpose: `1、标题` is a list item here, and every line stands alone.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, escape_markdown

# Told the number of a line that cannot be read as it stands, and why.
Complain = Callable[[int, str], None]

_HEADING = re.compile(r"[#＃]{1,6}(?:\s+(.*)|$)|#{2,6}(.*)|#([^\x00-\x7f]+)$")
_RULE = re.compile(r"(?:[-*_=] *){3,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-|:\s]+")
# Above a list, these are headings too: **八月**, "garden stuff:", 2024.
_LABEL = re.compile(r"\*\*([^*]+)\*\*[:：]?|(.{1,40})[:：]|((?:19|20)\d\d)")
_YEAR_LINE = re.compile(r"(?:19|20)\d\d ?年(?: ?\d\d? ?月)?")
_BULLET = re.compile(r"[-*+－＊](?:\s+|$|(?=[^\x00-\x7f][^*]*$))|[•·●▪◦]\s*")
_NUMBER = re.compile(
    r"(?:(\d{1,6})(?:[、)）]|[.．](?!\d))|[(（]\d{1,3}[)）]|[①-⑳]|[一二三四五六七八九十]{1,3}、)\s*"
)
_LABEL_LEVEL = 7  # below every real heading
_BAR = re.compile(r"\\.|(\|)")


class Line(NamedTuple):
    number: int
    text: str  # without its bullet or number
    indent: int
    headings: tuple[str, ...]  # all that it stands under, the nearest last
    marker: str = ""  # its bullet or number, as typed
    header: list[str] | None = None  # the column names, for a table's row
    wrapped: int = 0  # how many more lines of the file it runs over

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def is_item(self) -> bool:
        return bool(self.marker)


def entry_lines(text: str, complain: Complain) -> Iterator[Line]:
    return entries_among(visible_lines(text, complain))


def entries_among(lines: list[str]) -> Iterator[Line]:
    by_level: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    header: list[str] | None = None
    last_number: int | None = None
    in_list = in_paragraph = False

    for index, raw in enumerate(lines):
        content = raw.strip()
        if not content or _RULE.fullmatch(content) or content.startswith(">"):
            header, in_paragraph = None, False
            continue
        if "|" in content and _TABLE_RULE.fullmatch(content):
            continue
        indent = len(raw[: len(raw) - len(raw.lstrip())].replace("\u3000", "  ").expandtabs(4))
        marker, last_number = _marker(content, last_number)

        if marker:
            header, in_list = None, True
            yield Line(index + 1, content[marker:], indent, headings, content[:marker])
        elif raw.startswith(("    ", "\t")) and index and not (in_list or in_paragraph):
            continue  # an indented code block
        elif found := _heading(content, lines[index + 1 : index + 3], in_paragraph):
            level, name = found
            by_level = {outer: by_level[outer] for outer in by_level if outer < level} | {level: name}
            headings, header, in_list, in_paragraph = tuple(by_level.values()), None, False, False
        elif "|" in content and _TABLE_RULE.fullmatch("".join(lines[index + 1 : index + 2]).strip()):
            header = table_cells(content)
        else:
            in_list, in_paragraph = in_list and indent > 0, True
            is_row = "|" in content and (header is not None or content[0] == content[-1] == "|")
            yield Line(index + 1, content, indent, headings, "", (header or []) if is_row else None)


def table_cells(row: str) -> list[str]:
    bars = [found.start() for found in _BAR.finditer(row) if found[1]]
    edges = [-1, *bars, len(row)]
    cells = [row[start + 1 : end].strip() for start, end in pairwise(edges)]
    return cells[row.startswith("|") : -1 if bars and bars[-1] == len(row) - 1 else None]


def _marker(content: str, last_number: int | None) -> tuple[int, int | None]:
    """The length of the line's bullet or number, and the latest number of the list."""
    if bullet := _BULLET.match(content):
        return bullet.end(), last_number
    # "2024. A year in review" and "3.5 倍速" are numbered only if the list has counted up to them.
    if last_number and (expected := re.match(rf"{last_number + 1}[.．、)）]\s*", content)):
        return expected.end(), last_number + 1
    numbered = _NUMBER.match(content)
    if not numbered or 1900 <= int(numbered[1] or 0) <= 2100:
        return 0, last_number
    return numbered.end(), int(numbered[1] or 0)


def _heading(content: str, next_lines: list[str], in_paragraph: bool) -> tuple[int, str] | None:
    """Its level and its text, if the line is a heading."""
    if found := _HEADING.match(content):
        level = len(content) - len(content.lstrip("#＃"))
        return level, re.sub(r" #+$", "", found[1] or found[2] or found[3] or "")
    underline = next_lines[0].strip() if next_lines else ""
    if len(underline) >= 3 and set(underline) in ({"="}, {"-"}) and not in_paragraph:
        return (1 if "=" in underline else 2), content
    if (label := _LABEL.fullmatch(content)) and _marker("".join(next_lines).strip(), None)[0]:
        return _LABEL_LEVEL, label[1] or label[2] or label[3]
    return (_LABEL_LEVEL, content) if _YEAR_LINE.fullmatch(content) else None


# What a reader of the file would not see

_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=\n*[\w-]+:(?: |\n))(?:(?:[\w-]+:.*|[ \t-].*|)\n){1,100}?---[ \t]*(?=\n|\Z)"
)
_FENCE = re.compile(r"(`{3,})[^`]*|(~{3,})[^~]*")
# A line with none of these hides nothing, which matters in a long list.
_MAY_HIDE = re.compile(r"```|~~~|<!--|%%")
# Obsidian's %% must stand apart from words on its outer side, as Jupyter's %%time is no comment.
_CLOSED_COMMENT = re.compile(r"(?<![\\`])<!--(?:(?!<!--).)*?-->|(?<!\S)%%(?:(?!%%).)*+%%(?!\S)")
_OPEN_COMMENT = re.compile(r"(?<![\\`])<!--|^\s*%%(?!\S)")
_CONFLICT_MARK = re.compile(r"([<|=>])\1{6}(?: .*)?")
# A word processor's document. RTF counts only up to a list after it, where new entries are added.
FORMATTED = re.compile(
    r"(?is)\s*(?:(?:<!DOCTYPE html|<html[\s>]).*?</html>|\{\\rtf.*?(?:\}(?=\n- )|(?=\n\n- )|\Z))"
)


def visible_lines(text: str, complain: Complain) -> list[str]:
    """The file's lines, with whatever is hidden blanked so that line numbers hold."""
    text = clean(unix_lines(text))
    if skipped := FORMATTED.match(text):
        complain(1, say("reason.not_plain_text"))
    skipped = skipped or _FRONT_MATTER.match(text)
    end = skipped.end() if skipped else 0
    lines = ("\n" * text.count("\n", 0, end) + text[end:]).split("\n")
    _hide_code_and_comments(lines, complain)
    if "<<<<<<<" in text or ">>>>>>>" in text:
        _hide_conflict_marks(lines, complain)
    return lines


def _hide_conflict_marks(lines: list[str], complain: Complain) -> None:
    """Both sides of a Git conflict are still read, as a title on either one was published."""
    in_conflict = False
    for index, line in enumerate(lines):
        mark = _CONFLICT_MARK.fullmatch(line.rstrip())
        if mark and (in_conflict or mark[1] in "<>"):
            if not in_conflict:
                complain(index + 1, say("reason.conflict"))
            lines[index], in_conflict = "", mark[1] != ">"


def _hide_code_and_comments(lines: list[str], complain: Complain) -> None:
    never_closed: set[str] = set()

    def closing_line(start: int, mark: str, closing: str) -> int | None:
        later = () if mark in never_closed else range(start + 1, len(lines))
        end = next((index for index in later if re.search(closing, lines[index])), None)
        if end is None:
            # Hiding the rest of the file would also hide every title added later.
            never_closed.add(mark)
            complain(start + 1, say("reason.unclosed", mark=mark))
        return end

    for index, line in enumerate(lines):
        if len(line) > limits.LINE_CHARS:
            complain(index + 1, say("reason.too_long", limit=limits.LINE_CHARS))
            lines[index] = ""
        elif not _MAY_HIDE.search(line):
            continue
        elif fence := _FENCE.fullmatch(line.strip()):
            mark = fence[1] or fence[2]
            end = closing_line(index, mark[:3], rf"^\s*{mark}+\s*$") or index
            lines[index : end + 1] = [""] * (end + 1 - index)
        else:
            lines[index] = line = _CLOSED_COMMENT.sub("", line)
            if opening := _OPEN_COMMENT.search(line):
                lines[index], mark = line[: opening.start()], opening[0].strip()
                closing = "-->" if mark == "<!--" else mark
                if end_line := closing_line(index, mark, closing):
                    rest = lines[end_line].partition(closing)[2]
                    lines[index + 1 : end_line + 1] = [""] * (end_line - index - 1) + [rest]


# Entries that run over several lines

_FULL_LINE = 55  # columns; editors wrap at 60 or more, and the last word may not have fitted
_HALF_LINE = 30
_UNFINISHED = re.compile(r"(?:[,，、]| (?:an?|the|and|or|but|my|your|our|their|than))$")
_FINISHED = re.compile(r"(?:[.?!。？！…:：>✅]|~~|://\S+|\d[-/.月]\d\d?日?[)）]?)$")
_REMARK = re.compile(r"[(（→]|--|//|https?:|[^\s:：]{1,8}[:：]")


def unwrapped(lines: Iterable[Line], *, indented_only: bool = False) -> Iterator[Line]:
    """The entries, with one that an editor wrapped over several lines joined again."""
    entry: Line | None = None
    last_part = ""
    for line in lines:
        may_join = not line.marker and line.header is None and (line.indent or not indented_only)
        if entry and may_join and _continues(entry, last_part, line):
            gap = "" if _is_wide(entry.text[-1]) and _is_wide(line.text[0]) else " "
            entry = entry._replace(text=entry.text + gap + line.text, wrapped=entry.wrapped + 1)
        else:
            if entry:
                yield entry
            entry = line
        last_part = line.text
    if entry:
        yield entry


def _continues(entry: Line, last_part: str, line: Line) -> bool:
    is_next = entry.is_item and line.number == entry.number + entry.wrapped + 1
    if not is_next or not 0 < len(entry.text) <= limits.TITLE_CHARS or "|" in last_part:
        return False
    if _FINISHED.search(last_part) or _REMARK.match(line.text) or has_checkbox(line.text):
        return False
    if _UNFINISHED.search(last_part):
        return True
    width = sum(1 + _is_wide(character) for character in last_part)
    if line.text[0].islower():
        # A remark is indented, so at the margin a sentence that goes on needs less to show for it.
        return width >= (_FULL_LINE if line.indent > entry.indent else _HALF_LINE)
    return width >= _FULL_LINE and _is_wide(last_part[-1]) and _is_wide(line.text[0])


def _is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


# Inside one entry. Only what is surely markup is removed: `a*b` and `<video>` are titles.


_TEXT = r"(?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*+"
_TARGET = r"\((?:[^()]|\([^()]*+\))*+\)"
_LINK = re.compile(
    rf"(?<!\\)\[({_TEXT})\]{_TARGET}|<a\s[^<>]*>([^<>]*)</a>|(?<!\\)\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]"
)
_IMAGE = re.compile(
    rf"(?<!\\)!\[{_TEXT}\]{_TARGET}|^(?:</?(?:img|p|div|table|tr|td|th|br|hr|details)\b[^<>]*>\s*|<summary>.*)+$"
)
_URL = re.compile(r"(?<![^\s：:(（])<?(?:https?://|www\.)\S+")
_EMPHASISED = re.compile(r"(\*{1,3})([^*]+)\1|`([^`]+)`")
_ESCAPE_OR_ENTITY = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w{1,10};")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w{1,32}));")
_ASIDE = re.compile(r"\W*$|\s*[-–—:：|｜(（]")
_CHECKBOX = re.compile(r"[\[【](?:([xX✓✔√-])|[\s/>?!]?)[\]】](?!\()\s*")


def checkbox(text: str) -> tuple[bool, str]:
    """Whether the entry is ticked or cancelled, and its text without the box."""
    box = _CHECKBOX.match(text)
    return (bool(box[1]), text[box.end() :]) if box else (False, text)


def has_checkbox(text: str) -> bool:
    return _CHECKBOX.match(text) is not None


def has_link(text: str) -> bool:
    return _LINK.search(text) is not None


def opens_with_link(text: str) -> bool:
    return _LINK.match(text.lstrip("*")) is not None


def titles_in(text: str) -> list[str]:
    """The titles on a line: its links if it is made of links, otherwise the line as plain text."""
    if not re.search(r"[\[<*`\\&:.]", text):  # as most are, which matters in a long list
        return [" ".join(text.split())]
    text = _unwrap(_IMAGE.sub("", text).strip())
    links = list(_LINK.finditer(text))
    only_links = not re.search(r"\w", _LINK.sub("", text))
    link_with_aside = len(links) == 1 and links[0].start() == 0 and _ASIDE.match(text, links[0].end())
    if links and (only_links or link_with_aside):
        return [plain(link[0]) for link in links]
    return [plain(text)]


def plain(text: str) -> str:
    """What a reader sees: links as their text, with no address, escapes or emphasis around the whole."""
    text = _LINK.sub(lambda link: link[1] or link[2] or link[3] or "", _IMAGE.sub("", text)).strip()
    last_word = text.rsplit(maxsplit=1)[-1] if text else ""
    if address := _URL.search(text, len(text) - len(last_word)):
        text = text[: address.start()].rstrip(" \t\u3000：:(（-–—|")
    text = _ESCAPE_OR_ENTITY.sub(lambda found: found[1] or without_entities(found[0]), _unwrap(text))
    return " ".join(text.split())


def without_entities(text: str) -> str:
    """Only whole entities: `html.unescape` alone would find ¬ in "Q&notes"."""
    return _ENTITY.sub(
        lambda found: found[0] if found[1] and f"{found[1]};" not in html5 else html.unescape(found[0]), text
    )


def escaped(text: str) -> str:
    """What `plain` reads back as this text, with nothing in it taken for markup, an address or a comment."""
    text = re.sub(r":(?=//)|(?<=www)\.|(?<=%)%", r"\\\g<0>", escape_markdown(text))
    return re.sub("^【|｜", as_entity, text)


def as_entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def _unwrap(text: str) -> str:
    wrapped = _EMPHASISED.fullmatch(text)
    return (wrapped[2] or wrapped[3]).strip() if wrapped else text
