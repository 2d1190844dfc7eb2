"""My blog: what the program has of it, what may be sent, and how to change either."""

import os
from collections import Counter
from typing import TYPE_CHECKING

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Post, newest_first
from blog_topics.posts.library import is_imported
from blog_topics.privacy import describe
from blog_topics.terminal import consent, display, importing
from blog_topics.terminal.console import Keys, Terminal, key_in
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import mentions
from blog_topics.workspace import real_path, typed_path

if TYPE_CHECKING:
    from blog_topics.posts.linking import LinkStatus


def manage(assistant: Assistant, terminal: Terminal) -> None:
    if assistant.blog_state() != "own":
        importing.ask_where_it_is(assistant, terminal)
        terminal.print(say("next.generate"), "cyan")
        return
    _show_overview(assistant, terminal)
    terminal.print(f"{say('where.more')}\n{say('where.forms')}")
    _show_keys(assistant, terminal)
    for keys in terminal.answers(say("ask.my_blog"), expects_paste=True):
        with terminal.showing_problems():
            if keys.alone:
                _act(assistant, terminal, keys.alone)
                _show_overview(assistant, terminal)
            else:
                importing.bring_in(assistant, terminal, keys.typed)
        _show_keys(assistant, terminal)


def _show_overview(assistant: Assistant, terminal: Terminal) -> None:
    with terminal.showing_problems():  # a folder that has gone is replaced or unlinked from here
        posts, status = assistant.published(), assistant.link_status()
        counts = Counter[str](post.text_status for post in posts)
        numbers = {name: counts[name] for name in ("approved", "unasked", "withheld", "none")}
        terminal.print(f"\n{say('list.overview', count=len(posts), **numbers)}", "bold")
        if status.is_linked:
            terminal.print(say("list.link", path=status.path, posts=status.posts, drafts=status.drafts))
        for line in status.lines():
            terminal.print(line)


def _show_keys(assistant: Assistant, terminal: Terminal) -> None:
    link = assistant.memory.link()
    names = ["posts", "withheld", "approve_all", "no_text", *["reimport"] * bool(assistant.last_import())]
    display.keys(
        terminal, names + (["leave_out", *["read_all"] * bool(link.ignore), "unlink"] if link else [])
    )


def _act(assistant: Assistant, terminal: Terminal, key: str) -> None:
    link = assistant.memory.link()
    if key == "l":
        _browse(assistant, terminal, only_withheld=False)
    elif key == "w":
        _browse(assistant, terminal, only_withheld=True)
    elif key == "a":
        whom = with_commas(map(describe, assistant.recipients()))
        if terminal.confirm(say("ask.approve_all", whom=whom)):
            consent.approve_all(assistant, terminal)
    elif key == "t":
        assistant.share(text=False)
        terminal.print(say("consent.is_titles"), "green")
    elif key == "i":
        importing.confirm_and_save(assistant, terminal, importing.read(assistant, terminal, []))
    elif key == "f" and link:
        _leave_out(assistant, terminal)
    elif key == "r" and link:
        assistant.link(None, ignore=[""])
    elif key == "u" and link:
        assistant.unlink()
        terminal.print(say("done.unlinked"), "green")
    else:
        raise UsageProblem("not_a_choice")


def _leave_out(assistant: Assistant, terminal: Terminal) -> None:
    status = assistant.link_status()
    counts = {name: count for name, count in status.by_folder.items() if name != "."}
    display.numbered(terminal, [say("list.folder", name=name, count=count) for name, count in counts.items()])
    if not (answer := terminal.ask_optional(say("ask.leave_out"))):
        return
    root = assistant.workspace.root / str(status.path)
    name = {str(number): name for number, name in enumerate(counts, 1)}.get(key_in(answer), answer)
    path = real_path(root / name if os.path.exists(root / name) else typed_path(name))  # noqa: PTH110
    if not os.path.exists(path) or real_path(root) not in path.parents:  # noqa: PTH110
        raise Problem("not_in_folder", file=answer)  # or a slip would pass for privacy
    assistant.leave_out(path.relative_to(real_path(root)).as_posix())


# Post by post


def _browse(assistant: Assistant, terminal: Terminal, *, only_withheld: bool) -> None:
    def find(search: str = "") -> list[Post]:
        drafts = [post for post in assistant.drafts() if not search or mentions(post.title, search)]
        posts = newest_first(assistant.published(search)) + drafts
        return [post for post in posts if not only_withheld or post.draft or post.text_status == "withheld"]

    def rows() -> list[str]:
        return display.with_numbers(map(_describe, posts))

    search, posts, size = "", find(), 8 if only_withheld else 15
    pages = display.Pages(terminal, rows(), size)
    again = False
    while True:
        terminal.print(say("list.found" if search else "list.posts", count=len(posts), search=search), "bold")
        pages.show(again=again)
        display.keys(terminal, ["approve", "decline", "correct", "remove"] if posts else [])
        if not (keys := next(terminal.answers(say("ask.posts")), None)):
            return
        if again := keys.picks("y", "x", "e", "d"):
            with terminal.showing_problems():
                for post in keys.among(posts):
                    _change(assistant, terminal, keys, post)
            posts = find(search)
            pages.rows = rows()
        elif keys.alone != "n":
            search, posts = keys.typed, find(keys.typed)
            pages = display.Pages(terminal, rows(), size)


def _change(assistant: Assistant, terminal: Terminal, keys: Keys, post: Post) -> None:
    if keys.letter in ("y", "x"):
        if not post.can_be_approved:
            raise UsageProblem(
                "nothing_to_approve", title=post.title, reason=post.mark or say("list.text_none")
            )
        assistant.set_approval(post.id, keys.letter == "y")
    elif post.id and not is_imported(post):  # said before anything is typed in vain
        raise UsageProblem("linked_post", file=post.path)
    elif keys.letter == "e":
        title = terminal.ask_optional(say("ask.new_title", title=post.title))
        date = importing.ask_date(terminal, post.date)
        text = terminal.ask_optional(say("ask.new_text"), expects_paste=True)
        if importing.is_source(text):
            raise UsageProblem("text_not_file")
        assistant.correct_post(post, title=title or None, date=date, text=text or None)
    elif terminal.confirm(say("ask.remove_post", title=post.title)):
        assistant.remove_post(post)


def _describe(post: Post) -> str:
    status = ("draft_approved" if post.approved else "draft") if post.draft else post.text_status
    title = post.title if post.draft else consent.title_of(post)
    line = " ".join(filter(None, (f"[{say(f'list.text_{status}')}]", post.date, title)))
    return f"{line}\n{post.mark}" if post.mark else line


def show_link(assistant: Assistant, terminal: Terminal) -> "LinkStatus":
    """In full, for the `link` command."""
    from blog_topics.posts.linking import why_withheld
    from blog_topics.sources.entries import describe_skipped

    status = assistant.link_status()
    if not status.path:
        terminal.print(say("list.no_link"))
        return status
    summary = "list.link" if status.is_linked else "list.own_posts"
    terminal.print(say(summary, path=status.path, posts=status.posts, drafts=status.drafts), "green")
    for line in status.lines() + describe_skipped(status.skipped):
        terminal.print(line)
    if status.withheld:
        terminal.print(say("consent.withheld", count=len(status.withheld)))
    for post in status.withheld:
        reason = why_withheld(post)
        terminal.print(say("link.post_withheld", title=post.title, path=post.path, reason=reason), indent=2)
    whom = describe(assistant.recipients()[0])
    terminal.print(say("list.text_for", whom=whom) if status.shares_text else say("consent.is_titles"))
    return status
