"""Where the blog is, and who may read it: a folder, an export, an address or a paste, and then consent."""

from dataclasses import asdict
from typing import Any

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import Json
from blog_topics.posts import sample
from blog_topics.posts.importing import Changes, Preview
from blog_topics.posts.linking import LinkStatus, describe_recipient
from blog_topics.sources.entries import UnclearColumns, describe_skipped
from blog_topics.store.link import WINDOW
from blog_topics.terminal import display
from blog_topics.terminal.console import BACK, Terminal, is_yes
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import plain_width, shorten
from blog_topics.workspace import MEMORY, POSTS, PUBLISHED, typed_path

_PREVIEWED = 8
_DOUBTS_SHOWN = 5
_LONGER_THAN_A_TITLE = 100
_LONGER_THAN_A_PATH = 260
_NO = (*BACK, "n", "no", "不", "否", "不同意")
_NONE_YET = ("n", "no", "none", "none yet", "i have none yet", "没有", "还没有", "我还没有", "还没有博客")


def ask_where_it_is(assistant: Assistant, terminal: Terminal) -> None:
    """The one question of the first start, and menu 10. A linked folder adds some keys."""
    link, last = assistant.memory.link(), assistant.memory.last_import()
    state = sample.state(assistant.workspace, assistant.memory)
    if link:
        try:
            show_link(assistant, terminal)
        except Problem as problem:  # a folder that has gone is replaced or unlinked from here
            terminal.warn(str(problem))
    terminal.print(say("where.more" if state == "own" else "where.question"), "bold")
    terminal.print(say("where.forms"))
    if link:
        display.keys(terminal, ["share", "leave_out", *(["read_all"] if link.ignore else []), "unlink"])
    elif state != "own":
        terminal.print(say("where.form_none"))
    question = say("where.ask_sample" if state == "sample" else "where.ask")
    while True:
        answer = terminal.ask(say("where.ask_again", path=last[0]) if last else question, expects_paste=True)
        key = plain_width(answer).lower()
        if link and key == "s":
            for recipient in assistant.folder.recipients():
                ask_consent(assistant, terminal, recipient, again=True)
        elif link and key == "x" and terminal.can_ask:
            _leave_out(assistant, terminal)
        elif link and key == "r" and terminal.can_ask:
            assistant.folder.link(None, ignore=[""])
            show_link(assistant, terminal)
        elif link and key == "u":
            assistant.folder.unlink()
            terminal.print(say("done.unlinked"))
        elif key in ("0", "1") or not (answer or last):
            pass  # someone who types 1 here is after the menu
        elif not answer or not terminal.can_ask:
            import_posts(assistant, terminal, preview(assistant, terminal, answer))
        elif not _bring_in(assistant, terminal, answer):
            continue
        return


def _bring_in(assistant: Assistant, terminal: Terminal, answer: str) -> bool:
    """Takes whatever was given. False if that came to nothing, so that the question is asked again."""
    try:
        if plain_width(answer).lower().rstrip("。.") in _NONE_YET:
            assistant.importer.drop_sample()
            terminal.print(say("where.none_yet"), "green")
            return True
        if all(word.startswith(("http://", "https://")) for word in answer.split()):
            import_posts(assistant, terminal, preview(assistant, terminal, answer.split()[0]))
        elif "\n" in answer or len(answer) > _LONGER_THAN_A_PATH:
            take_paste(assistant, terminal, answer)
        elif not _link_if_wanted(assistant, terminal, answer):
            import_posts(assistant, terminal, preview(assistant, terminal, answer))
    except Problem as problem:
        terminal.error(str(problem))
        if problem.code == "not_found":
            terminal.print(say("where.how_to_paste"), "cyan")
        return False
    return sample.state(assistant.workspace, assistant.memory) == "own"


# A folder


def _link_if_wanted(assistant: Assistant, terminal: Terminal, path: str) -> bool:
    """A folder of posts is read where it is. An export, which may be a folder too, is imported."""
    if not typed_path(path).is_dir() or assistant.importer.is_export(path):
        return False
    if assistant.memory.link() and plain_width(terminal.ask(say("ask.link_or_import"))) == "2":
        return False
    try:
        assistant.folder.link(path)
    except Problem as problem:
        if problem.code == "nothing_to_link":
            return False
        raise
    tidy_lists(assistant, terminal)
    if len(show_link(assistant, terminal).by_folder) > 1:
        terminal.notice(say("next.leave_out"))
    return True


def tidy_lists(assistant: Assistant, terminal: Terminal, *, yes: bool = False) -> None:
    """The sample, and the titles that a linked folder has too, may leave the lists."""
    if files := with_commas(assistant.importer.sample_files()):
        question = say("ask.drop_sample", files=files)
        if yes or (terminal.can_ask and terminal.confirm(question, by_default=True)):
            assistant.importer.drop_sample()
        else:
            terminal.notice(say("list.sample_kept", files=files))
    listed = assistant.folder.status().also_listed if terminal.can_ask and not yes else None
    if listed and terminal.confirm(say("ask.remove_listed", count=len(listed))):
        terminal.print(say("done.removed_listed", file=assistant.folder.remove_from_list(listed)))


def show_link(assistant: Assistant, terminal: Terminal) -> LinkStatus:
    status = assistant.folder.status()
    if not status.path:
        terminal.print(say("list.no_link"))
        return status
    summary = "list.own_posts" if status.is_own else "list.link"
    terminal.print(say(summary, path=status.path, posts=status.posts, drafts=status.drafts), "green")
    for line in status.lines() + describe_skipped(status.skipped):
        terminal.print(line)
    whom = describe_recipient(assistant.folder.recipients()[0])
    terminal.print(say("consent.is_text", whom=whom) if status.shares_text else say("consent.is_titles"))
    if status.also_listed:
        terminal.notice(say("list.also_listed", count=len(status.also_listed)))
    return status


def _leave_out(assistant: Assistant, terminal: Terminal) -> None:
    status = assistant.folder.status()
    counts = {name: count for name, count in status.by_folder.items() if name != "."}
    display.numbered(terminal, [say("list.folder", name=name, count=count) for name, count in counts.items()])
    answer = terminal.ask(say("ask.leave_out"))
    path = {str(number): name for number, name in enumerate(counts, 1)}.get(plain_width(answer), answer)
    if answer in BACK:
        return
    if not (assistant.workspace.root / str(status.path) / path).exists():
        terminal.warn(str(Problem("not_found", file=path)))  # or a slip would pass for privacy
        return
    assistant.folder.leave_out(path)
    show_link(assistant, terminal)


# An export, an address or a list of titles


def preview(assistant: Assistant, terminal: Terminal, path: str | None, **how: Any) -> Preview:
    try:
        return assistant.importer.preview(path, **how)
    except UnclearColumns as unclear:
        if not terminal.can_ask:
            raise
        display.numbered(terminal, [shorten(name, 60) for name in unclear.columns])
        if not (column := terminal.pick(say("ask.title_column"), unclear.columns)):
            raise
    return assistant.importer.preview(path, title_column=column, **how)


def import_posts(assistant: Assistant, terminal: Terminal, found: Preview, *, yes: bool = False) -> Json:
    _show_preview(terminal, found)
    agreed = yes or not (found.new or found.texts)
    if not agreed and (found.new or terminal.can_ask):
        key = "ask.import_texts" if found.texts else "ask.import"
        question = say(key, count=len(found.new), texts=found.texts)
        agreed = terminal.confirm(question, by_default=terminal.can_ask)
    elif not agreed:  # a script that imports nothing new expects no question
        terminal.notice(say("list.texts_wait", count=found.texts))
    if not agreed and found.new and found.texts and terminal.can_ask:
        agreed, found.changes = terminal.confirm(say("ask.titles_only")), Changes()
    added, texts = 0, found.texts if agreed else 0
    if agreed:
        question = say("ask.drop_sample", files=with_commas(found.sample_files))
        can_drop = bool(found.new and found.sample_files)
        drop_sample = can_drop and (yes or terminal.confirm(question, by_default=terminal.can_ask))
        added = assistant.importer.add(found, drop_sample=drop_sample)
    terminal.print(say("done.imported", count=added), "green")
    if texts:
        terminal.print(say("done.texts", count=texts, folder=POSTS), "green")
    return {"added": added, "texts": texts, "skipped": [asdict(item) for item in found.archive.skipped]}


def _show_preview(terminal: Terminal, found: Preview) -> None:
    skipped, doubts = found.archive.skipped, found.archive.warnings
    terminal.print(say("list.import_found", new=len(found.new), skipped=len(skipped)), "bold")
    display.posts(terminal, found.new[:_PREVIEWED])
    if len(found.new) > _PREVIEWED:
        terminal.print(say("list.more", count=len(found.new) - _PREVIEWED), "dim")
    for line in describe_skipped(skipped):
        terminal.notice(line)
    for doubt in doubts[:_DOUBTS_SHOWN]:
        terminal.warn(doubt)
    if len(doubts) > _DOUBTS_SHOWN:
        terminal.warn(say("list.more", count=len(doubts) - _DOUBTS_SHOWN))
    for note in found.notes:
        terminal.warn(note)


# A paste


def take_paste(assistant: Assistant, terminal: Terminal, text: str) -> None:
    """An article, or a list of titles. The blogger says which, and the guess is only what Enter means."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    is_prose = any(line.endswith(("。", ".")) or len(line) > _LONGER_THAN_A_TITLE for line in lines)
    default = 1 if is_prose else 2
    display.numbered(terminal, [say("where.is_article"), say("where.is_titles", count=len(lines))])
    kind = terminal.pick(say("where.ask_kind", default=default), ["article", "titles"], default)
    if kind == "titles":
        import_posts(assistant, terminal, assistant.importer.preview_titles(text))
    elif kind == "article":
        _take_articles(assistant, terminal, text)


def _take_articles(assistant: Assistant, terminal: Terminal, text: str) -> None:
    while text not in BACK:
        first_line, _, rest = text.partition("\n")
        # Front matter gives no guess, and so stays whole with whatever marks the text private.
        guess = first_line.strip("#-+ ") if rest and len(first_line) <= _LONGER_THAN_A_TITLE else ""
        question = say("where.ask_title", title=guess) if guess else say("where.ask_no_title")
        while "\n" in (title := terminal.ask(question) or guess):
            terminal.warn(say("where.title_first"))  # the next article, pasted one question early
        if title not in BACK:
            try:
                with assistant.workspace.announced(f"{POSTS}/", PUBLISHED, MEMORY):
                    assistant.importer.add_article(title, rest if title == guess else text)
                terminal.print(say("done.published", title=title), "green")
            except Problem as problem:
                terminal.error(str(problem))
        text = terminal.ask(say("where.ask_next"), expects_paste=True)
    if sample.state(assistant.workspace, assistant.memory) == "own":
        tidy_lists(assistant, terminal)


# Consent


def ask_consent_for_the_model(assistant: Assistant, terminal: Terminal) -> None:
    if terminal.can_ask and (recipient := assistant.folder.recipients()[0]) != WINDOW:
        ask_consent(assistant, terminal, recipient)


def ask_consent(assistant: Assistant, terminal: Terminal, recipient: str, *, again: bool = False) -> None:
    """With nobody to ask, nothing is saved, and so the answer is titles."""
    folder = assistant.folder
    if not (terminal.can_ask and (again or folder.is_unasked(recipient))):
        return
    terminal.print(f"\n{folder.question(recipient)}", "cyan")
    while not is_yes(answer := plain_width(terminal.ask(say("ask.consent"))).lower()) and answer not in _NO:
        if answer == "x":
            _leave_out(assistant, terminal)
        elif answer == "l":
            for heading, lines in zip(("read", "held"), folder.lists(), strict=True):
                terminal.print(say(f"consent.{heading}_heading"), "bold")
                terminal.print("\n".join(lines) or "-")
    folder.answer(recipient, text=is_yes(answer))
    terminal.notice(say("next.shared" if is_yes(answer) else "next.not_shared"))
