"""The blogger's own notes: their ideas, of which only the open ones count, and what they did lately."""

import re
from itertools import pairwise

from blog_topics.errors import Problem, UsageProblem
from blog_topics.lists import markdown
from blog_topics.lists.columns import means
from blog_topics.lists.markdown import Complain, Line, ignore
from blog_topics.models import Idea, Note
from blog_topics.text import limits
from blog_topics.text.dates import DATE, parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import typed_line
from blog_topics.text.secrets import mask_secrets

_DONE = re.compile(
    r"^(?:~~.+~~|DONE\b|[Dd]one:|已[写发][完布]?[:： ]|[✅✔✓])|[✅✔✓](?:[^\w✅✔✓]*| \d{4}-\d\d-\d\d)$"
    r"|[(（](?:已[写发][完布了]?|[Dd]one)[)）]$"
)
_STRUCK_OR_KANBAN_DATE = re.compile(r"~~.+?~~|@@?\{[\d:/. -]+\}")
# The characters by which the patterns above would find a meaning in a new idea.
_MEANINGFUL = re.compile(r"^[Dd已]|[✅✔✓@]|[:：)）]$")
_LEAST_INDENT = 2  # one stray space does not make a line a note
_NEXT_NUMBER = dict([*pairwise("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"), *pairwise([*"一二三四五六七八九十", "十一"])])


def parse_ideas(text: str, complain: Complain) -> list[Idea]:
    ideas: list[Idea] = []
    for line, *below in _groups(text, complain):
        words = _open_words(line, complain)
        notes = list(filter(None, (_open_words(note, complain) for note in below)))
        if words.endswith((":", "：")) and not line.text.rstrip(" |").endswith(";"):
            # Under "- 吃的：", the indented lines are the ideas. A colon written as an entity is no label.
            ideas += [Idea(note, words[:-1]) for note in notes]
        elif words:
            ideas.append(Idea(words, line.heading, notes, bool(line.marker)))
    return ideas


def _groups(text: str, complain: Complain) -> list[list[Line]]:
    """Each entry with the lines that are indented below it, leaving out whole sections of finished ones."""
    groups: list[list[Line]] = []
    for line in markdown.unwrapped(markdown.entry_lines(text, complain), indented_only=False):
        if any(means(heading, "done") for heading in line.headings):
            continue
        top = groups[-1][0] if groups else line
        if line.indent >= top.indent + _LEAST_INDENT and line.heading == top.heading:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _open_words(line: Line, complain: Complain) -> str:
    """Empty if the idea is closed."""
    box, written = markdown.checkbox(line.subject)
    if box in ("ticked", "cancelled") or means(line.status, "done") or _DONE.search(written):
        return ""
    words = markdown.plain(_STRUCK_OR_KANBAN_DATE.sub("", written))
    if len(words) > limits.TITLE_CHARS:
        complain(line.number, say("reason.too_long", limit=limits.TITLE_CHARS))
        return ""
    return mask_secrets(words)


def append_idea(text: str, idea: str) -> str:
    """The file's text with one more open idea, in the file's own style. Every old line stays as it is."""
    idea = typed_line(idea)
    if not idea:
        raise UsageProblem("empty")
    lines = markdown.lines_with_ends(text)
    line_end = "\r\n" if "\r\n" in text else "\n"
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
    return [(idea.text, idea.notes) for idea in parse_ideas(text, ignore)]


def _places(text: str, lines: list[str]) -> list[tuple[int, str, str]]:
    """Below the last open idea or else at the end: after which line, and with what on each side."""
    # Obsidian's Kanban plugin reads its settings only at the very end of the file.
    end = next((n for n, raw in enumerate(lines) if raw.startswith("%% kanban:settings")), len(lines))
    bullet = "- [ ] " if "kanban-plugin:" in text else "- "
    heading = f"# {say('label.ideas_heading')}\n\n"
    if not text.strip():
        return [(0, heading + bullet, "")]
    at_the_end = [(end, f"\n{bullet}", ""), (end, f"\n{heading}{bullet}", "")]  # the second ends "Done"
    if not (groups := _groups("".join(lines[:end]), ignore)):
        return at_the_end
    # Among list items, a plain line may be only a remark.
    last = ([group for group in groups if group[0].marker or group[0].columns] or groups)[-1]
    return [(last[-1].last_number, *_style_of(last[0], lines[last[0].number - 1])), *at_the_end]


def _style_of(line: Line, raw: str) -> tuple[str, str]:
    """What stands before and after the text of the entry that follows this one."""
    margin = raw.removesuffix(raw.lstrip())
    if line.columns:
        place = line.columns.place("title") or 0
        width = len(line.columns.header or markdown.table_cells(line.text))
        return margin + "| " * (place + 1), " |" * (width - place)
    marker = re.sub(r"\d+", lambda digits: str(int(digits[0]) + 1).zfill(len(digits[0])), line.marker)
    marker = re.sub(r"\w(?!\w)", lambda last: _NEXT_NUMBER.get(last[0], last[0]), marker)
    marker += " " if marker in ("-", "*", "+") else ""
    return margin + marker + ("[ ] " if markdown.checkbox(line.text)[0] else ""), ""


def parse_notes(text: str, complain: Complain) -> list[Note]:
    """What the blogger did lately: a note on each line, with its date before it or in the heading above."""
    notes: list[Note] = []
    for line in markdown.unwrapped(markdown.entry_lines(text, complain)):
        words = markdown.plain(markdown.checkbox(line.text)[1])
        opening = re.match(rf"[\[(（【]?({DATE})[\])）】]?\s*[:：,，|｜]?\s*", words)
        if opening and (day := parse_date(opening[1])):
            words = words[opening.end() :]
        else:  # an indented line belongs to the note above it
            day = notes[-1].date if notes and line.indent else parse_date(line.heading)
            if opening:
                complain(line.number, say("reason.unclear_note_date", date=opening[1]))
        if words:
            notes.append(Note(day, mask_secrets(words)))
    return notes


def format_note(note: Note) -> str:
    line = f"- {note.date}: {note.text}"
    reads_back = parse_notes(line, ignore) == [note] and not re.search("<!--|%%", line)
    return line if reads_back else f"- {note.date}: {markdown.escaped(note.text)}"
