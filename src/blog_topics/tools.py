"""The assistant's hands: read the lists, add to them, and write under outputs/.

None takes a path, so none can be pointed outside the workspace.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date
from pathlib import Path
from typing import TypeVar

from blog_topics.errors import Problem, check_size
from blog_topics.lists.markdown import Complain, Line, ignore, lines_with_ends
from blog_topics.lists.notes import append_idea, format_note, parse_ideas, parse_notes
from blog_topics.lists.published import ends_among_plans, format_post, parse_posts, posts_by_line, updated
from blog_topics.models import Idea, Note, Post
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import outgoing, plain_width, slug
from blog_topics.workspace import IDEAS, LATELY, OUTPUTS, PUBLISHED, Workspace, free_name

_COMPLAINTS_SHOWN = 3

Entry = TypeVar("Entry")


def read_published_topics(workspace: Workspace) -> list[Post]:
    return _read_list(workspace, PUBLISHED, parse_posts)


def read_ideas(workspace: Workspace) -> list[Idea]:
    """The open ideas."""
    return _read_list(workspace, IDEAS, parse_ideas)


def read_lately(workspace: Workspace) -> list[Note]:
    return _read_list(workspace, LATELY, parse_notes)


def _read_list(workspace: Workspace, name: str, parse: Callable[[str, Complain], list[Entry]]) -> list[Entry]:
    """A line that cannot be understood is skipped, with a warning."""
    complaints: list[str] = []

    def complain(line: int, reason: str) -> None:
        complaints.append(say("warning.at_line", file=name, line=line, reason=reason))

    text = workspace.read_text(name)
    entries = parse(text, complain) if text else []
    for complaint in complaints[:_COMPLAINTS_SHOWN]:
        workspace.reporter.warn(complaint)
    others = len(complaints) - _COMPLAINTS_SHOWN
    if others > 0:
        workspace.reporter.warn(say("warning.more_lines", file=name, count=others))
    return entries


def listed_as(title: str) -> str:
    """Equal for two spellings of one entry. Stricter than the repeat check, as nothing may go missing."""
    return "".join(plain_width(title).casefold().split())


def add_published(workspace: Workspace, posts: list[Post], *, replacing: str | None = None) -> list[Post]:
    """Add the posts that are not listed yet, and update the lines of those that are. Returns those added.

    A list that is exactly the text `replacing` makes way for them, in the same write.
    """
    with workspace.lock(PUBLISHED):
        text = workspace.read_text(PUBLISHED) or ""
        if unix_lines(text) == replacing:
            text = ""
        changed, new = _update_listed(text, posts)
        if new:
            heading, lines = say("label.published_heading"), [format_post(post) for post in new]
            own_section = ["", f"# {heading}", ""] if ends_among_plans(changed) else []
            changed = _append(changed, own_section + lines, heading)
        check_size(len(changed.encode("utf-8")), PUBLISHED)
        if changed != text:
            workspace.write_text(PUBLISHED, changed)
    return new


def _update_listed(text: str, posts: list[Post]) -> tuple[str, list[Post]]:
    """The list with these posts' reads and dates on their lines, and the posts that have no line."""
    lines, new = lines_with_ends(text), []
    listed: dict[str, dict[str, Line | None]] = defaultdict(dict)  # by title, then by date
    for line, found in posts_by_line(text, ignore):
        for post in found:  # a line of several posts has no place for one's date or reads
            listed[listed_as(post.title)][post.date or ""] = line if len(found) == 1 else None
    for post in posts:
        namesakes, day = listed[listed_as(post.title)], post.date or ""
        agreeing = [date for date in namesakes if date.startswith(day) or day.startswith(date)]
        if not agreeing:
            namesakes[day] = None
            new.append(post)
        elif day or len(agreeing) == 1 or day in agreeing:
            date = day if day in agreeing else max(agreeing)
            # An undated line takes this post's date, so that the next of that title gets a line of its own.
            own = namesakes[max(day, date, key=len)] = namesakes.pop(date)
            if own:
                new_day = day if len(day) > len(date) else None
                lines[own.last_number - 1] = updated(lines[own.last_number - 1], own, new_day, post.reads)
    return "".join(lines), new


def remove_published(workspace: Workspace, posts: Collection[Post], *, label: str = "before-link") -> str:
    """Remove the entries that hold nothing but these posts. Returns the name of the list's backup."""
    unwanted = {(listed_as(post.title), post.date) for post in posts}
    with workspace.lock(PUBLISHED):
        text = workspace.read_text(PUBLISHED) or ""
        backup = workspace.back_up(PUBLISHED, workspace.read(PUBLISHED) or b"", label)
        lines = lines_with_ends(text)
        for line, found in reversed(list(posts_by_line(text, ignore))):
            if all((listed_as(post.title), post.date) in unwanted for post in found):
                del lines[line.number - 1 : line.last_number]
        workspace.write_text(PUBLISHED, "".join(lines))
    return backup


def add_idea(workspace: Workspace, idea: str) -> None:
    """Add a note, in the style of those that are there."""
    with workspace.lock(IDEAS):
        workspace.write_text(IDEAS, append_idea(workspace.read_text(IDEAS) or "", idea))


def add_lately(workspace: Workspace, note: Note) -> bool:
    """False if that very note, of that day, is there already."""
    with workspace.lock(LATELY):
        text = workspace.read_text(LATELY) or ""
        if note in parse_notes(text, ignore):
            return False
        workspace.write_text(LATELY, _append(text, [format_note(note)], say("label.lately_heading")))
    return True


def _append(text: str, lines: list[str], heading: str) -> str:
    line_end = "\r\n" if "\r\n" in text else "\n"
    if not text.strip():
        text = f"# {heading}{line_end}"
    if not text.endswith("\n"):
        text += line_end
    last_line = text.splitlines()[-1]
    gap = line_end if last_line.strip() and not last_line.startswith("- ") else ""
    return text + gap + "".join(line + line_end for line in lines)


def output_name(workspace: Workspace, day: date, direction: str, taken: Collection[str] = ()) -> str:
    """The name that `write_output` would take now, to announce it."""
    return free_name(workspace, _output_stem(day, direction), ".md", taken)


def _output_stem(day: date, direction: str) -> str:
    return f"{OUTPUTS}/{day}-{slug(direction)}"


def write_output(
    workspace: Workspace, day: date, direction: str, markdown: str, taken: Collection[str] = ()
) -> str:
    """Save under outputs/, never replacing a file nor using a `taken` name. Returns the new name."""
    _require_real_outputs_folder(workspace)
    stem = _output_stem(day, direction)
    return workspace.create(stem, ".md", outgoing(markdown).encode("utf-8"), taken=taken)


def read_output(workspace: Workspace, file_name: str) -> bytes | None:
    """A Markdown file that lies directly in outputs/, or None."""
    folder = _require_real_outputs_folder(workspace)
    if not re.fullmatch(r"\w[\w .-]{0,200}\.md", file_name) or os.path.islink(folder / file_name):  # noqa: PTH114
        return None
    return workspace.read(f"{OUTPUTS}/{file_name}")


def _require_real_outputs_folder(workspace: Workspace) -> Path:
    folder = workspace.path(OUTPUTS)
    if folder != workspace.root / OUTPUTS:
        raise Problem("outside_workspace", file=OUTPUTS)
    return folder
