"""Bring posts in: look first, then add their titles to the published list and their text to data/posts/."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem, check_size
from blog_topics.models import Json, Link, Post
from blog_topics.posts import saved
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.posts.library import is_imported
from blog_topics.posts.preview import Preview as Preview
from blog_topics.posts.preview import Source, typed_date, typed_title
from blog_topics.posts.saved import PASTED
from blog_topics.sources import document, export, site
from blog_topics.sources.entries import Entry, File, Skipped
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean
from blog_topics.workspace import POSTS, PUBLISHED, Workspace, real_path, relative, typed_path


class Upload(NamedTuple):
    name: str
    data: bytes


class Imported(NamedTuple):
    added: int
    texts: int
    skipped: list[Skipped]

    def to_json(self) -> Json:
        return {"added": self.added, "texts": self.texts, "skipped": [asdict(item) for item in self.skipped]}


def preview(
    workspace: Workspace,
    sources: Sequence[str | Upload],
    known: Sequence[Post],
    *,
    encoding: str | None = None,
    title_column: str | None = None,
    titles_only: bool = False,
) -> Preview:
    """Read paths, addresses and uploads. `known` is the blog's posts so far."""
    if not sources:
        raise UsageProblem("no_import_path")
    files, reader = saved.read_all(workspace), export.Export(workspace.reporter, encoding, title_column)
    found, refused = [], []
    for source in sources:
        if isinstance(source, Upload):
            try:
                found.append(_checked(Source(source.name, reader.of(source.data, source.name))))
            except Problem as problem:  # whoever selects all that a folder holds gets the readable files
                if problem.code not in ("kind_not_read", "nothing_to_import"):
                    raise
                refused.append(problem)
        elif site.is_address(source):
            found.append(_checked(_read_site(workspace, source, files)))
        else:
            found.append(_checked(_read_path(workspace, source, reader, titles_only)))
    if not found:
        raise refused[-1]
    for refusal in refused:
        workspace.reporter.warn(str(refusal))
    result = Preview(found, known, files, workspace.reporter, titles_only)
    result.encoding = encoding
    return result


def preview_paste(
    workspace: Workspace, text: str, known: Sequence[Post], *, titles_only: bool = False
) -> Preview:
    """Pasted text: an article, titles, links, or the content of an export."""
    if not (items := list(export.read(_pasted(text)))):
        raise Problem("nothing_to_import", file=say("texts.pasted"))
    return Preview([Source(PASTED, items)], known, saved.read_all(workspace), workspace.reporter, titles_only)


def _checked(source: Source) -> Source:
    if not source.items:
        raise Problem("nothing_to_import", file=source.origin)
    return source


def _pasted(text: str) -> File:
    check_size(len(text), say("texts.pasted"))
    return File(say("texts.pasted"), clean(unix_lines(text)).encode("utf-8"))


def _read_site(workspace: Workspace, typed: str, files: list[saved.Saved]) -> Source:
    stamps = {file.entry.url: file.entry.changed for file in files if file.entry.url}
    items = site.read(typed, workspace.reporter, stamps)
    if site.holds_login(typed):
        return Source(site.shown(typed), list(map(site.title_only, items)), note=say("texts.login"))
    return Source(site.shown(typed), items, again=typed.strip())


def _read_path(workspace: Workspace, typed: str, reader: export.Export, titles_only: bool) -> Source:
    path = typed_path(typed)
    origin = relative(workspace, real_path(path))
    with workspace.reporter.working(say("progress.importing", path=path)):
        if (items := reader.at(path)) is not None:
            return Source(origin, items, again=origin)
    folder = Folder(workspace, Link(str(path), reader.encoding), Index(None))
    titles = [Entry(str(post.path), post.title, post.date or "", post.tags) for post in folder.posts]
    drafts = [Skipped(str(post.path), say("reason.draft")) for post in folder.drafts]
    note = "" if titles_only else say("texts.folder")
    return Source(origin, [*titles, *drafts, *folder.skipped()], again=origin, note=note)


def located(workspace: Workspace, source: str) -> str:
    """One of `Preview.again` as a source to read. A relative path is the workspace's, wherever we run."""
    path = workspace.root / source
    return source if site.is_address(source) and not os.path.exists(path) else str(path)  # noqa: PTH110


def is_linkable(typed: str) -> bool:
    """Whether it is a folder of Markdown posts, which is read where it is rather than imported."""
    path = None if site.is_address(typed) else typed_path(typed)
    return path is not None and os.path.isdir(path) and not export.is_export(path)  # noqa: PTH112


def fetch(workspace: Workspace, preview: Preview) -> None:
    """Get the articles behind `preview.links`, and add them to the preview."""
    preview.add_articles(site.fetch_articles(preview.links, workspace.reporter))


def save(workspace: Workspace, preview: Preview) -> Imported:
    """Texts are written and removed last, so that a killed import can be run again."""
    changes = preview.changes(saved.read_all(workspace))
    with workspace.announced(*preview.files):
        for file in changes.to_withdraw:
            if file.is_edited:
                saved.edit(workspace, file.name, {"private": True})
        _unlist(workspace, changes.to_unlist)
        added = tools.add_published(workspace, changes.to_list) if changes.to_list else []
        for file in changes.to_withdraw:
            if not file.is_edited:
                saved.remove(workspace, file.name)
        for name in changes.to_back_up:
            workspace.back_up(name, workspace.read(name) or b"", "replaced")
        for name in workspace.reporter.track(list(changes.to_write), say("progress.saving_texts")):
            entry = changes.to_write[name]
            workspace.write_text(name, saved.render(entry), durable=entry.source == PASTED)
    return Imported(max(len(added), preview.new), preview.texts, preview.skipped)


def _unlist(workspace: Workspace, posts: Sequence[Post]) -> None:
    gone = {(tools.listed_as(post.title), day) for post in posts for day in (post.date, None)}
    listed = tools.read_published_topics(workspace) if posts else []
    if lines := [line for line in listed if (tools.listed_as(line.title), line.date) in gone]:
        tools.remove_published(workspace, lines, label="before-change")


def save_article(workspace: Workspace, title: str, text: str, date: str | None) -> None:
    """List a post and keep its text, in place of any earlier text with this title and date."""
    if not text.strip():
        raise UsageProblem("empty_article")
    article = document.read_article(_pasted(text), typed_title(title))
    article = replace(article, date=typed_date(date) or article.date, draft="")
    result = Preview([Source(PASTED, [article])], [], saved.read_all(workspace), workspace.reporter)
    with workspace.announced(*result.files):
        tools.add_published(workspace, [article.as_post()])
        save(workspace, result)
    if result.held_back or not result.posts:
        workspace.reporter.warn(say("texts.private_article"))


def correct_post(
    workspace: Workspace,
    post: Post,
    *,
    title: str | None = None,
    date: str | None = None,
    text: str | None = None,
) -> None:
    """Change a listed or saved post. None leaves a field as it is. A later import keeps the correction."""
    name = _saved_name(post)
    new = replace(post, title=post.title if title is None else typed_title(title))
    new = new if date is None else replace(new, date=typed_date(date) or None)
    if text is not None and not text.strip():
        raise UsageProblem("empty_article")
    with workspace.announced(PUBLISHED, *[f"{POSTS}/"] * bool(name or text)):
        if (new.title, new.date) != (post.title, post.date):
            _unlist(workspace, [post])
            tools.add_published(workspace, [Post(new.title, new.date, new.tags, reads=new.reads)])
        if name:
            body = text and document.as_markdown(_pasted(text).text)
            saved.edit(workspace, name, {"title": new.title, "date": new.date}, body)
        elif text:
            save_article(workspace, new.title, text, new.date)


def remove_post(workspace: Workspace, post: Post) -> None:
    """Take a listed or saved post out of the blog: its line, and its text."""
    name = _saved_name(post)
    with workspace.announced(PUBLISHED, *[f"{POSTS}/"] * bool(name)):
        _unlist(workspace, [post])
        if name:
            saved.remove(workspace, name)


def make_draft(workspace: Workspace, post: Post) -> None:
    """Keep a saved post's text, as a draft's."""
    saved.edit(workspace, _saved_name(post), {"draft": True})


def _saved_name(post: Post) -> str:
    if post.id and not is_imported(post):
        raise UsageProblem("linked_post", file=post.id)
    return post.id
