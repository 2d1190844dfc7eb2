"""Where the blog is, and who may read it: a folder, an export, an address or a paste, and then consent."""

from typing import TYPE_CHECKING, Any

from blog_topics.assistant import Assistant
from blog_topics.models import Json
from blog_topics.privacy import describe
from blog_topics.terminal import display
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import shorten
from blog_topics.workspace import POSTS

if TYPE_CHECKING:
    from blog_topics.posts.preview import Preview
    from blog_topics.posts.linking import LinkStatus

_PREVIEWED = 8


def offer_to_drop_sample(assistant: Assistant, terminal: Terminal, *, yes: bool = False) -> None:
    if files := with_commas(assistant.sample_files()):
        if yes or (
            terminal.can_ask and terminal.confirm(say("ask.drop_sample", files=files), by_default=True)
        ):
            assistant.drop_sample()
        else:
            terminal.notice(say("list.sample_kept", files=files))


def show_link(assistant: Assistant, terminal: Terminal) -> "LinkStatus":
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
        terminal.print(
            say("link.post_withheld", title=post.title, path=post.path, reason=why_withheld(post)), indent=2
        )
    whom = describe(assistant.recipients()[0])
    terminal.print(say("consent.is_text", whom=whom) if status.shares_text else say("consent.is_titles"))
    return status


def preview(assistant: Assistant, terminal: Terminal, sources: list[str], **how: Any) -> "Preview":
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


def import_posts(assistant: Assistant, terminal: Terminal, found: "Preview", *, yes: bool = False) -> Json:
    from blog_topics.sources.entries import describe_skipped

    terminal.print(say("list.import_found", new=found.new, skipped=len(found.skipped)), "bold")
    display.numbered(terminal, [post.title for post in found.posts[:_PREVIEWED]])
    for line in describe_skipped(found.skipped):
        terminal.notice(line)
    for note in found.notes:
        terminal.warn(note)
    agreed = yes or not (found.new or found.texts)
    if not agreed and (found.new or terminal.can_ask):
        question = say(
            "ask.import_texts" if found.texts else "ask.import", count=found.new, texts=found.texts
        )
        agreed = terminal.confirm(question, by_default=terminal.can_ask)
    elif not agreed:  # a script that imports nothing new expects no question
        terminal.notice(say("list.texts_wait", count=found.texts))
        found.leave_out_texts()
        agreed = True
    if not agreed:
        return {"added": 0, "texts": 0, "skipped": found.to_json()["skipped"]}
    question = say("ask.drop_sample", files=with_commas(files := assistant.sample_files()))
    drop_sample = bool(found.new and files) and (
        yes or terminal.confirm(question, by_default=terminal.can_ask)
    )
    imported = assistant.import_posts(found, drop_sample=drop_sample)
    terminal.print(say("done.imported", count=imported.added), "green")
    if imported.texts:
        terminal.print(say("done.texts", count=imported.texts, folder=POSTS), "green")
    return imported.to_json()
