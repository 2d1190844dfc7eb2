"""The blogger's own notes: their ideas, of which only the open ones count, and what they did lately."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from blog_topics.errors import Problem, UsageProblem
from blog_topics.lists import markdown
from blog_topics.lists.markdown import Complain, Line
from blog_topics.models import Idea, Note
from blog_topics.sources.fields import Columns, is_listed
from blog_topics.text import limits
from blog_topics.text.dates import DATE, parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import typed_line
from blog_topics.text.secrets import mask_secrets

_STRUCK = re.compile(r"~~.+?~~")
_DONE = re.compile(
    r"^(?:DONE\b|[Dd]one:|已[写发][完布]?[:： ]|[✅✔✓])|[✅✔✓](?:[^\w✅✔✓]*| \d{4}-\d\d-\d\d)$"
    r"|[(（](?:已[写发][完布了]?|[Dd]one)[)）]$"
)
_KANBAN_DATE = re.compile(r"@@?\{[\d:/. -]+\}")
# The characters by which the patterns above would find a meaning in a new idea.
_MEANINGFUL = re.compile(r"^[Dd已]|[✅✔✓@]|[:：)）]$")
_LEAST_INDENT = 2  # one stray space does not make a line a child
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_UNITS = ("", *"一二三四五六七八九")
_CHINESE = [tens + unit for tens in ("", "十", *(f"{n}十" for n in _UNITS[2:])) for unit in _UNITS]
_NEXT_NUMBER = dict([*pairwise(_CIRCLED), *pairwise(_CHINESE)])


@dataclass
class _Entry:
    line: Line
    words: str  # empty if it is closed, and then its notes close with it
    last_line: int
    notes: list[str] = field(default_factory=list)


def parse_ideas(text: str, complain: Complain) -> list[Idea]:
    ideas: list[Idea] = []
    for entry in _entries(text, complain):
        if entry.words.endswith((":", "：")) and not entry.line.text.rstrip(" |").endswith(";"):
            # Under "- 吃的：", the indented lines are the ideas. A colon written as an entity is no label.
            ideas += [Idea(note, entry.words[:-1]) for note in entry.notes]
        elif entry.words:
            ideas.append(Idea(entry.words, entry.line.heading, entry.notes, entry.line.is_item))
    return ideas


def _entries(text: str, complain: Complain) -> list[_Entry]:
    """The entries at the top level, each with its notes, leaving out whole sections of finished ones."""
    entries: list[_Entry] = []
    for line, written in _written(text, complain):
        if any(is_listed(heading, "headings", "done") for heading in line.headings):
            continue
        words, last_line = _open_words(written), line.number + line.wrapped
        if len(words) > limits.TITLE_CHARS:
            complain(line.number, say("reason.too_long", limit=limits.TITLE_CHARS))
            words = ""
        words = mask_secrets(words)
        parent = entries[-1] if entries else None
        is_indented = parent and line.indent >= parent.line.indent + _LEAST_INDENT
        if parent and is_indented and line.heading == parent.line.heading:
            parent.last_line = last_line
            if words:
                parent.notes.append(words)
        else:
            entries.append(_Entry(line, words, last_line))
    return entries


def _written(text: str, complain: Complain) -> Iterator[tuple[Line, str]]:
    """Each line with its text: for a table's row, the title, unless its status says that it is done."""
    for header, lines in groupby(
        markdown.unwrapped(markdown.entry_lines(text, complain)), lambda line: line.header
    ):
        columns = None if header is None else Columns(header)
        for line in lines:
            if columns is None:
                yield line, line.text
            else:
                cells = markdown.table_cells(line.text)
                is_done = is_listed(columns.status(cells), "headings", "done")
                yield line, "" if is_done else columns.title(cells)


def _open_words(written: str) -> str:
    ticked, written = markdown.checkbox(written)
    if ticked or _STRUCK.match(written) or _DONE.search(written):
        return ""
    return markdown.plain(_KANBAN_DATE.sub("", _STRUCK.sub("", written)))


def append_idea(text: str, idea: str) -> str:
    """The file's text with one more open idea, in the file's own style. Every old line stays as it is."""
    idea = typed_line(idea)
    if not idea:
        raise UsageProblem("empty")
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    first_break = re.search(r"\r\n?|\n", text)
    line_end = first_break[0] if first_break else "\n"
    expected = sorted([*_open_ideas(text), (mask_secrets(idea), [])])

    for position, before, after in _places(text, lines):
        head, tail = "".join(lines[:position]), "".join(lines[position:])
        if head and not head.endswith(("\r", "\n")):
            head += line_end
        for spelling in (idea, _MEANINGFUL.sub(markdown.as_entity, markdown.escaped(idea))):
            attempt = head + f"{before}{spelling}{after}\n".replace("\n", line_end) + tail
            # Reading it back is the one sure test that no comment, heading or markup has swallowed it.
            if sorted(_open_ideas(attempt)) == expected:
                return attempt
    raise Problem("no_place_for_idea")


def _open_ideas(text: str) -> list[tuple[str, list[str]]]:
    return [(idea.text, idea.notes) for idea in parse_ideas(text, lambda *_: None)]


def _places(text: str, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Where an idea could go, the most natural place first: after which line, and with what on each side."""
    # Obsidian's Kanban plugin reads its settings only at the very end of the file.
    end = next((n for n, raw in enumerate(lines) if raw.startswith("%% kanban:settings")), len(lines))
    while end and not lines[end - 1].strip():
        end -= 1
    entries = _entries(text, lambda *_: None)
    # Among list items, a plain line may be only a remark.
    entries = [entry for entry in entries if entry.line.is_item or entry.line.header is not None] or entries
    if entries and (last := entries[-1]).last_line <= end:
        yield last.last_line, *_style_of(last.line, lines[last.line.number - 1])

    bullet = "- [ ] " if re.search(r"(?m)^(?:[-*+] \[.\] |kanban-plugin:)", text) else "- "
    heading = say("label.ideas_heading")
    if end:
        headings = [n for n, raw in enumerate(lines[:end], 1) if re.match(r"#{2,6} ", raw)]
        for position in (end, *headings[:10]):
            yield position, f"\n{bullet}", ""
        for level in ("##", "#"):
            yield end, f"\n{level} {heading}\n\n{bullet}", ""
    yield 0, f"# {heading}\n\n{bullet}", "\n" if end else ""


def _style_of(line: Line, raw: str) -> tuple[str, str]:
    """What stands before and after the text of the entry that follows this one."""
    margin = raw[: len(raw) - len(raw.lstrip())]
    if line.header is None:
        return margin + _next_marker(line.marker) + ("[ ] " if markdown.has_checkbox(line.text) else ""), ""
    position = Columns(line.header).title_position or 0
    width = len(line.header or markdown.table_cells(line.text))
    return margin + "| " * (position + 1), " |" * (width - position)


def _next_marker(marker: str) -> str:
    if re.fullmatch(r"[-*+]", marker):
        return marker + " "
    marker = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1).zfill(len(digits[0])), marker)
    return re.sub(r"\w+", lambda number: _NEXT_NUMBER.get(number[0], number[0]), marker)


# What the blogger has done lately: a note on each line, with its date before it or in the heading above.


def parse_notes(text: str, complain: Complain) -> list[Note]:
    notes: list[Note] = []
    for line in markdown.unwrapped(markdown.entry_lines(text, complain), indented_only=True):
        words = markdown.plain(markdown.checkbox(line.text)[1])
        opening = re.match(rf"[\[(（【]?({DATE})[\])）】]?\s*[:：,，|｜]?\s*", words)
        if opening and (day := parse_date(opening[1])):
            words = words[opening.end() :]
        else:  # an indented line belongs to the note above it
            day = notes[-1].date if notes and line.indent else parse_date(line.heading)
        if words:
            notes.append(Note(day, mask_secrets(words)))
    return notes


def format_note(note: Note) -> str:
    line = f"- {note.date}: {note.text}"
    reads_back = parse_notes(line, lambda *_: None) == [note] and not re.search("<!--|%%", line)
    return line if reads_back else f"- {note.date}: {markdown.escaped(note.text)}"
