"""Markdown as people keep it by hand: which lines of a list are entries, and the words inside each.

markdown-it finds the headings, code and links. Beyond Markdown, a plain line is an entry of its own,
and `1、` or `•` starts an item.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple
from unicodedata import east_asian_width

from blog_topics.lists.columns import Columns, names_of, plain_name
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, escape_markdown

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Told the number of a line that is not read as it stands, and why.
Complain = Callable[[int, str], None]

_MARKER = re.compile(
    r"[-*+－＊](?:\s+|$|(?=[^\x00-\x7f][^*]*$))|[•·●▪◦]\s*"
    r"|(?:(\d{1,6})[、)）.．]|[(（]\d{1,3}[)）]|[①-⑳]|[一二三四五六七八九十]{1,3}、)\s*"
)
_NOT_A_MARKER = re.compile(r"(?:19|20)\d\d\D|\d+[.．]\d")  # "2024. A year in review", "3.5 倍速"
_RULE = re.compile(r"(?:[-*_=] *){3,}")
_MAY_SHAPE_A_BLOCK = re.compile(r"\s|#|```|~~~|---|===")
# Headings to a person, though not to Markdown: "##八月" anywhere, and above a list "**八月**" or "garden:".
_LOOSE_HEADING = re.compile(r"[#＃]{2,6}\s*(.*)|[#＃](\s.*|[^\x00-\x7f]+)|(\d{4} ?年(?: ?\d\d? ?月)?)")
_LABEL = re.compile(r"\*\*([^*]+)\*\*[:：]?|(.{1,40})[:：]|((?:19|20)\d\d)")
_LABEL_LEVEL = 7  # below every real heading

FORMATTED = re.compile(  # a word processor's file, up to any list that was added after it
    r"(?is)\s*(?:(?:<!DOCTYPE html|<html[\s>]).*?</html>|\{\\rtf.*?(?:\}(?=\n- )|(?=\n\n- )|\Z))"
)
_FRONT_MATTER = r"\A\s*---[ \t]*\n(?=\n*[\w-]+:\s)(?:(?:[\w-]+:.*|[ \t-].*|)\n){1,100}?---[ \t]*(?=\n|\Z)"
# Obsidian's %% stands apart from words on its outer side, as Jupyter's %%time is no comment.
_COMMENT = r"(?sm)(?<![\\`])<!--(?:(?!<!--).)*?-->|(?<!\S)%%(?:(?!%%)[^\n])*+%%(?!\S)|^%%(?!\S).*?%%"


class Line(NamedTuple):
    number: int
    last_number: int  # differs where an editor wrapped the entry
    text: str  # without its bullet or number
    marker: str = ""  # its bullet or number, as typed
    indent: int = 0
    headings: tuple[str, ...] = ()  # all that it stands under, the nearest last
    columns: Columns | None = None  # for a table's row

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def cell(self, *fields: str) -> str:
        return self.columns.first(table_cells(self.text), *fields) if self.columns else ""

    @property
    def status(self) -> str:
        return self.cell("status", "is_published")

    @property
    def subject(self) -> str:
        """A row's title, which with no column of titles is its first link. Any other line's whole text."""
        titles = self.columns.titles(table_cells(self.text)) if self.columns else [self.text]
        return next(filter(has_link, titles), titles[0])


def ignore(line: int, reason: str) -> None:
    """The `Complain` for a list whose faults were reported when it was read."""


def lines_with_ends(text: str) -> list[str]:
    """The lines as `Line.number` counts them, each with its own line end, for changing a file in place."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to load

    # With no emphasis, code spans or HTML, titles such as `__init__`, `a*b*c` and `<video>` stay whole.
    blocks = ["code", "fence", "heading", "hr", "lheading", "list"]
    return MarkdownIt("zero").enable([*blocks, "entity", "escape", "image", "link"])


def entry_lines(text: str, complain: Complain) -> list[Line]:
    """The items, plain lines and table rows, each with the headings above it."""
    lines = visible_lines(text, complain)
    hidden, found_headings = _blocks(lines, complain)
    entries: list[Line] = []
    by_level: dict[int, str] = {}
    headings: tuple[str, ...] = ()
    columns: Columns | None = None
    count = 0  # the last number of a numbered list
    for index, raw in enumerate(lines):
        content, number = raw.strip(), index + 1
        if index in hidden or _is_table_rule(content):
            continue
        indent = len(raw[: raw.find(content)].replace("\u3000", "  ").expandtabs(4))
        if not content or content[0] == ">" or _RULE.fullmatch(content):
            columns = None
        elif item := _marker(content, count):
            columns, count = None, int(item[1] or count)
            entries.append(Line(number, number, content[item.end() :], item[0], indent, headings))
        elif heading := found_headings.get(index) or _loose_heading(content, lines[index + 1 : index + 3]):
            by_level = {level: name for level, name in by_level.items() if level < heading[0]}
            by_level[heading[0]] = heading[1]
            headings, columns = tuple(by_level.values()), None
        elif "|" in content and _is_table_rule("".join(lines[index + 1 : index + 2])):
            columns = _columns(table_cells(content))
        else:
            if content[0] == content[-1] == "|":  # a row, even with no header above it
                columns = columns or _columns(())
            own_columns = columns if "|" in content else None
            entries.append(Line(number, number, content, "", indent, headings, own_columns))
    return entries


def _marker(content: str, count: int) -> re.Match[str] | None:
    """A line's bullet or number. A year or a decimal is one only where it goes on with the count."""
    marker = _MARKER.match(content)
    is_out_of_turn = marker and marker[1] and int(marker[1]) != count + 1
    return None if is_out_of_turn and _NOT_A_MARKER.match(content) else marker


def visible_lines(text: str, complain: Complain) -> list[str]:
    """The file's lines, with comments and front matter blanked so that line numbers hold."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    text = clean(unix_lines(text)).replace("\xa0", " ")
    if formatted := FORMATTED.match(text):
        complain(1, say("reason.not_plain_text"))
    if head := formatted or re.match(_FRONT_MATTER, text):
        text = blank(head) + text[head.end() :]
    if "<!--" in text or "%%" in text:
        text = re.sub(_COMMENT, blank, text)
    if "<<<<<<< " in text:  # both sides are read, as a title on either one was published
        complain(text.count("\n", 0, text.index("<<<<<<< ")) + 1, say("reason.conflict"))
        text = re.sub(r"(?m)^([<|=>])\1{6}(?: .*)?$", "", text)
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if len(line) > limits.LINE_CHARS:
            complain(index + 1, say("reason.too_long", limit=limits.LINE_CHARS))
            lines[index] = ""
        elif "<!--" in line and (opening := re.search(r"(?<![\\`])<!--", line)):
            complain(index + 1, say("reason.unclosed", mark="<!--"))
            lines[index] = line[: opening.start()]
    return lines


def _blocks(lines: list[str], complain: Complain) -> tuple[set[int], dict[int, tuple[int, str]]]:
    """By index: the lines of code, and the headings with their levels."""
    # The middle of a run of entries shapes nothing, and markdown-it takes seconds over 100,000 of them.
    filled = [index for index, line in enumerate(lines) if line.strip()]
    shaping = [place for place, index in enumerate(filled) if _MAY_SHAPE_A_BLOCK.match(lines[index])]
    near = {index for place in shaping for index in filled[max(place - 1, 0) : place + 2]}
    shown = sorted(near | {index - 1 for index in near if index})
    tokens = _parser().parse("".join(_as_markdown(lines[index]) + "\n" for index in shown))
    hidden: set[int] = set()
    headings = {}
    for position, token in enumerate(tokens):
        if not token.map:
            continue
        first, last = shown[token.map[0]], shown[token.map[1] - 1]
        if token.type == "fence" and (first == last or not lines[last].strip().startswith(token.markup)):
            # Hiding the rest of the file would also hide every title that is added later.
            complain(first + 1, say("reason.unclosed", mark=token.markup))
            lines[first:] = ["" if line.lstrip()[:3] in ("```", "~~~") else line for line in lines[first:]]
            return _blocks(lines, ignore)
        if token.type == "fence":
            hidden.update(range(first, last + 1))
        elif token.type == "code_block" and first:  # an indented list is still a list
            hidden.update(n for n in range(first, last + 1) if not _MARKER.match(lines[n].strip()))
        elif token.type == "heading_open" and last <= first + 1:  # a rule after several lines is only a rule
            headings[first] = int(token.tag[1]), tokens[position + 1].content
    return hidden, headings


def _as_markdown(line: str) -> str:
    """Any item as a plain bullet, since only its place matters to the blocks around it."""
    content = line.lstrip()
    is_item = _MARKER.match(content) and not _RULE.fullmatch(content)
    return line.removesuffix(content) + "- item" if is_item else line


def _loose_heading(content: str, next_lines: list[str]) -> tuple[int, str] | None:
    if found := _LOOSE_HEADING.fullmatch(content):
        level = len(content) - len(content.lstrip("#＃"))
        return level or _LABEL_LEVEL, (found[1] or found[2] or found[3] or "").strip()
    if (found := _LABEL.fullmatch(content)) and _MARKER.match("".join(next_lines).strip()):
        return _LABEL_LEVEL, found[1] or found[2] or found[3]
    return None


# Entries that run over several lines

_FULL_LINE = 55  # columns; editors wrap at 60 or more, and the last word may not have fitted
_UNFINISHED = re.compile(r"(?:[,，、]| (?:an?|the|and|or|but|my|your|our|their|than))$")
_FINISHED = re.compile(r"(?:[.?!。？！…:：>✅]|~~|://\S+|\d[-/.月]\d\d?日?[)）]?)$|\|")
_REMARK = re.compile(r"[(（\[【→]|--|//|[^\s:：]{1,8}[:：]")


def unwrapped(lines: list[Line], *, indented_only: bool = True) -> list[Line]:
    """The entries, with an item that an editor wrapped joined again. Any other line below it is a remark."""
    entries = lines[:1]
    for above, line in pairwise(lines):
        item = entries[-1]
        may_join = not line.marker and item.marker and (line.indent or not indented_only)
        if may_join and len(item.text) <= limits.TITLE_CHARS and _continues(above, line):
            gap = "" if _is_wide(above.text[-1]) and _is_wide(line.text[0]) else " "
            entries[-1] = item._replace(text=item.text + gap + line.text, last_number=line.number)
        else:
            entries.append(line)
    return entries


def _continues(above: Line, line: Line) -> bool:
    is_next = above.text and line.number == above.number + 1 and not line.columns
    if not is_next or _FINISHED.search(above.text) or _REMARK.match(line.text):
        return False
    width = sum(1 + _is_wide(character) for character in above.text)
    if line.text[0].islower():  # a remark is indented, so at the margin half a line is enough
        is_cut = width >= (_FULL_LINE if line.indent else _FULL_LINE // 2)
    else:
        is_cut = width >= _FULL_LINE and _is_wide(above.text[-1]) and _is_wide(line.text[0])
    return is_cut or _UNFINISHED.search(above.text) is not None


def _is_wide(character: str) -> bool:
    return east_asian_width(character) in "WF"


# Tables


@lru_cache(maxsize=1)  # a row is asked for each of its fields in turn
def table_cells(row: str) -> tuple[str, ...]:
    inside = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return tuple(cell.strip() for cell in re.split(r"(?<!\\)\|", inside))


@lru_cache(maxsize=256)
def _columns(header: tuple[str, ...]) -> Columns:
    """The same object for tables with the same header, such as one for each year."""
    columns = Columns(header)
    # People name a status freely. An export has many, such as `comment_status`, that are about other things.
    statuses = [at for at, name in enumerate(header) if plain_name(name).endswith(names_of("status"))]
    columns.places["status"] = columns.places["status"] or statuses
    return columns


def _is_table_rule(line: str) -> bool:
    """markdown-it would see no table where the blogger has added a column to the header but not here."""
    return "|" in line and "-" in line and not line.strip("-|: \t")


# Inside one entry

_LINK = re.compile(r"(?<!\\)\]\((?:[^()]|\([^()]*+\))*+\)")
_OTHER_LINK = re.compile(
    r"<a\s[^<>]*>(?:<img[^<>]*>)?([^<>]*)</a>|(?<!\\)\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]"
)
_LAYOUT = re.compile(r"(?:</?(?:img|p|div|table|tr|td|th|br|hr|details)\b[^<>]*>\s*|<summary>.*)+")
_ADDRESS = re.compile(r"(?<![^\s：:(（])<?(?:https?://|www\.)\S+")
_EMPHASISED = re.compile(r"(\*{1,3})([^*]+)\1|`([^`]+)`")
_CHECKBOX = re.compile(r"[\[【]([xX✓✔√\s/>?!-]?)[\]】](?!\()\s*")


def checkbox(text: str) -> tuple[Literal["open", "ticked", "cancelled"] | None, str]:
    """The state of the entry's box, if it has one, and its text without the box."""
    if not (box := _CHECKBOX.match(text)):
        return None, text
    rest = text[box.end() :]
    if box[1] == "-":
        return "cancelled", rest
    return "open" if box[1].strip() in "/>?!" else "ticked", rest


def has_link(text: str) -> bool:
    return bool(_LINK.search(text) or _OTHER_LINK.search(text))


def plain(text: str) -> str:
    """What a reader sees: links as their text, with no address, escapes or emphasis around the whole."""
    return " ".join("".join(_pieces(text)).split())


def titles_in(text: str) -> list[str]:
    """The links of a line that is made of links, or of one link and an aside. Otherwise the line is one."""
    pieces = _pieces(text)
    links, around = pieces[1::2], pieces[::2]
    has_aside = len(links) == 1 and not around[0] and re.match(r"\s*[-–—:：|｜(（]", around[1])
    is_links = links and (has_aside or not re.search(r"\w", "".join(around)))
    return [" ".join(title.split()) for title in (links if is_links else ["".join(pieces)]) if title.strip()]


def _pieces(text: str) -> list[str]:
    """The words around the links and those inside them, by turns."""
    text = "" if _LAYOUT.fullmatch(text.strip()) else _without_emphasis(text.strip())
    # Addresses are not needed, and one with a space in it would be no link to markdown-it.
    text = _LINK.sub("]()", _OTHER_LINK.sub(r"[\1\2]()", text))
    if text and (address := _ADDRESS.search(text, len(text) - len(text.split()[-1]))) and text[-3:] != "]()":
        text = text[: address.start()].rstrip(" \t\u3000：:(（-–—|")
    if not re.search(r"\]\(|[\\&]", text):  # as in most, which matters in a long list
        return [_without_emphasis(text)]
    text = re.sub(r"\[(\*+|`)([^*`\]]+)\1\]\(", r"[\2](", text)  # emphasis around a link's whole text
    pieces = [""]
    for token in _parser().parseInline(text)[0].children or ():
        if token.type in ("link_open", "link_close"):
            pieces.append("")
        elif token.type == "text":
            pieces[-1] += token.content
    return pieces


def _without_emphasis(text: str) -> str:
    wrapped = _EMPHASISED.fullmatch(text)
    return (wrapped[2] or wrapped[3]).strip() if wrapped else text


def escaped(text: str) -> str:
    """What `plain` reads back as this text, with nothing in it taken for markup, an address or a comment."""
    text = re.sub(r":(?=//)|(?<=www)\.|(?<=%)%", r"\\\g<0>", escape_markdown(text))
    return re.sub("^【|｜", as_entity, text)


def as_entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
