"""Bring a blog in: one question takes a folder, files, an address or a paste, and one preview follows."""

import os
import re
from typing import TYPE_CHECKING, Any

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import Json
from blog_topics.terminal import display
from blog_topics.terminal.console import Keys, Terminal, is_back, is_yes, key_in
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import shorten
from blog_topics.workspace import MEMORY, typed_path

if TYPE_CHECKING:  # the readers of files and sites load only when something is brought in
    from blog_topics.posts.preview import Found, Preview
    from blog_topics.sources.entries import Skipped

_LONGER_THAN_A_PATH = 260
_NONE_YET = ("n", "no", "none", "没有", "还没有")


def ask_at_first_need(assistant: Assistant, terminal: Terminal) -> None:
    if terminal.can_ask and not assistant.memory.history() and assistant.blog_state() != "own":
        ask_where_it_is(assistant, terminal)


def ask_where_it_is(assistant: Assistant, terminal: Terminal) -> None:
    """Until there are posts, or the blogger goes on without."""
    terminal.print(f"\n{say('where.question')}", "bold")
    terminal.print("\n".join([say("where.forms"), say("where.form_none")]))
    question = say("where.ask_sample" if assistant.blog_state() == "sample" else "where.ask")
    for keys in terminal.answers(question, expects_paste=True):
        if key_in(keys.typed) in _NONE_YET:
            assistant.drop_sample()
            terminal.print(say("where.none_yet"), "green")
            return
        with terminal.showing_problems():
            bring_in(assistant, terminal, keys.typed)
        if assistant.blog_state() == "own":
            break
    else:
        return
    # Pasted articles come one at a time.
    if not is_source(keys.typed) and assistant.link_status().path and terminal.can_ask:
        for keys in terminal.answers(say("where.ask_next"), expects_paste=True):
            with terminal.showing_problems():
                bring_in(assistant, terminal, keys.typed)


def bring_in(assistant: Assistant, terminal: Terminal, answer: str, title: str | None = None) -> None:
    """Whatever was dragged, typed or pasted. `title` is for a single article."""
    sources = _files_in(answer)
    is_paste = (
        "\n" in answer
        or answer.count("://") > 1
        or ("://" not in answer and len(answer) > _LONGER_THAN_A_PATH)
    )
    if len(sources) == 1 and assistant.is_linkable(sources[0]):
        _link(assistant, terminal, sources[0])
        return
    try:
        is_text = is_paste and not sources
        found = assistant.preview_paste(answer) if is_text else read(assistant, terminal, sources or [answer])
    except Problem as problem:
        if problem.code == "not_found":
            raise Problem("not_a_blog", problem=problem) from None
        raise
    if title and len(found.posts) == 1:
        found.correct(1, title=title)
    confirm_and_save(assistant, terminal, found)


def is_source(answer: str) -> bool:
    """Whether it names files or an address, rather than being a text."""
    return bool(_files_in(answer) or re.fullmatch(r"https?://\S+", answer))


def _files_in(answer: str) -> list[str]:
    """Empty unless all of them exist."""
    for names in (answer.splitlines(), split_dragged(answer)):
        if names and all(name.strip() and os.path.exists(typed_path(name)) for name in names):  # noqa: PTH110
            return names
    return []


def split_dragged(line: str) -> list[str]:
    """Each path keeps its shell's quoting, which `typed_path` reads."""
    # The old console of Windows puts no space between one dragged file and the next.
    windows = r'"[A-Z]:\\[^"]*"|[A-Z]:\\(?:(?![A-Z]:\\)[^\s"])*'
    others = r"""(?:"[^"]*"|'[^']*'|\\.|\S)+"""
    return [word for word in re.findall(f"{windows}|{others}", line) if word != "&"]


def _link(assistant: Assistant, terminal: Terminal, path: str) -> None:
    present = assistant.memory.link()
    folder = assistant.workspace.root / present.path if present else None
    is_other = folder and folder.is_dir() and not folder.samefile(typed_path(path))
    if is_other and terminal.can_ask and not terminal.confirm(say("ask.relink", path=folder)):
        return
    with assistant.workspace.announced(MEMORY, *assistant.sample_files()):
        assistant.link(path)
        assistant.drop_sample()
    status = assistant.link_status()
    terminal.print(say("list.link", path=status.path, posts=status.posts, drafts=status.drafts), "green")
    for line in [*status.lines(), say("next.see_posts")]:
        terminal.notice(line)


def read(assistant: Assistant, terminal: Terminal, sources: list[str], **how: Any) -> "Preview":
    from blog_topics.sources.entries import UnclearColumns

    try:
        return assistant.preview_import(sources, **how)
    except UnclearColumns as unclear:
        if not terminal.can_ask:
            raise
        display.numbered(terminal, [shorten(name, 60) for name in unclear.columns])
        if not (column := terminal.pick(say("ask.title_column"), unclear.columns)):
            raise
    return assistant.preview_import(sources, title_column=column, **how)


# The preview


def confirm_and_save(
    assistant: Assistant, terminal: Terminal, found: "Preview", *, yes: bool = False, fetch: bool = False
) -> Json:
    """Returns what `import --json` prints."""
    is_attended = terminal.can_ask and not yes
    if is_attended and found.links and not found.posts:  # bare links, of which there is nothing to show yet
        fetch = fetch or terminal.confirm(_offer("ask.fetch", found), by_default=True)
    if fetch and found.links:
        assistant.fetch_articles(found)
    may_fetch = bool(found.posts) and not fetch

    if is_attended and (found.new or found.texts or (may_fetch and found.links)):
        is_agreed = _review(assistant, terminal, found, may_fetch)
    else:
        _show(terminal, found, display.Pages(terminal, []))
        if found.links and not fetch and not is_attended:
            terminal.notice(_offer("next.fetch", found))
        if found.texts and not (yes or found.new):  # a script that imports nothing new expects no question
            terminal.notice(say("list.texts_wait", count=found.texts))
            found.leave_out_texts()
        is_agreed = yes or not found.new or terminal.confirm(say("ask.import", count=found.new))
    if not is_agreed:
        terminal.print(say("done.unchanged"))
        return {"added": 0, "texts": 0, "skipped": found.to_json()["skipped"]}
    imported = assistant.import_posts(found, drop_sample=bool(found.new))
    terminal.print(say("done.imported", count=imported.added, texts=imported.texts), "green")
    return imported.to_json()


def _review(assistant: Assistant, terminal: Terminal, found: "Preview", may_fetch: bool) -> bool:
    """Take corrections, and fetch the linked articles if the blogger agrees. False if they turn back."""
    if len(found.posts) == 1 and found.posts[0].needs_title:
        found.correct(1, title=terminal.ask_optional(say("ask.missing_title")) or None)
    pages = display.Pages(terminal, _rows(found), size=12)
    _show(terminal, found, pages)
    if found.new and assistant.sample_files():
        terminal.notice(say("list.replaces_sample"))
    while True:
        links = found.links if may_fetch else []
        names = ["untick", "correct", *(["titles_only"] if found.texts or links else [])]
        display.keys(terminal, [*names, *([f"not_{found.read_as}"] if found.read_as else []), "cancel"])
        if links:
            terminal.print(_offer("list.will_fetch", found))
        keys = Keys(terminal.ask(say("ask.import_and_fetch" if links else "ask.import_these")))
        if keys.alone == "t":
            found.leave_out_texts()
            return True
        if not keys.typed or is_yes(keys.typed):
            if links:
                _fetch(assistant, terminal, found)
            return True
        if is_back(keys.typed):
            return False
        with terminal.showing_problems():
            if keys.alone == "s" and found.read_as:
                found.switch()
                pages = display.Pages(terminal, _rows(found), size=12)
            elif keys.picks("x", "e"):
                for post in keys.among(_in_order(found)):
                    _change(terminal, found, post, keys.letter)
                pages.rows = _rows(found)
            elif keys.alone != "n":
                raise Problem("not_a_choice")
            _show(terminal, found, pages, again=bool(keys.numbers))


def _change(terminal: Terminal, found: "Preview", post: "Found", letter: str) -> None:
    if letter == "x":
        found.tick(post.number, not post.ticked)
    else:
        found.correct(
            post.number, title=terminal.ask_optional(say("ask.new_title", title=post.title)) or None
        )
        found.correct(post.number, date=ask_date(terminal, post.date))


def ask_date(terminal: Terminal, date: str | None) -> str | None:
    """None keeps it, and an empty one takes it away."""
    answer = terminal.ask_optional(say("ask.new_date", date=date or say("list.no_date")))
    return "" if key_in(answer) == "-" else answer or None


def _fetch(assistant: Assistant, terminal: Terminal, found: "Preview") -> None:
    """Whatever goes wrong here, the titles are still worth importing."""
    notes, skipped = found.notes, found.skipped
    with terminal.showing_problems():
        assistant.fetch_articles(found)
    _remarks(
        terminal, [n for n in found.notes if n not in notes], [s for s in found.skipped if s not in skipped]
    )


def _show(terminal: Terminal, found: "Preview", pages: display.Pages, *, again: bool = False) -> None:
    terminal.print(say("list.import_found", new=found.new, texts=found.texts), "bold")
    pages.show(again=again)
    _remarks(terminal, found.notes, found.skipped)


def _remarks(terminal: Terminal, notes: list[str], skipped: "list[Skipped]") -> None:
    from blog_topics.sources.entries import describe_skipped

    for line in describe_skipped(skipped):
        terminal.notice(line)
    for note in notes:
        terminal.warn(note)


def _in_order(found: "Preview") -> "list[Found]":
    """What is new comes first, as a second import may hold hundreds that are not."""
    return sorted(found.posts, key=lambda post: not post.is_new)


def _rows(found: "Preview") -> list[str]:
    def row(post: "Found") -> str:
        state = say("list.unticked") if not post.ticked else "" if post.is_new else say("list.known")
        return f"{state}{post.title}  ({post.date or say('list.no_date')})"

    return display.with_numbers(map(row, _in_order(found)))


def _offer(key: str, found: "Preview") -> str:
    return say(key, count=len(found.links), hosts=with_commas(found.hosts))
