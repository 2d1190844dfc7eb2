"""Bring posts in: look first, then add their titles to the published list and their text to data/posts/."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json, Link, Post
from blog_topics.posts import saved
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.posts.preview import Preview as Preview
from blog_topics.posts.preview import typed_date, typed_title
from blog_topics.posts.saved import PASTED
from blog_topics.sources import document, export, site
from blog_topics.sources.document import Document
from blog_topics.sources.entries import Entry, File, Item, Skipped
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean
from blog_topics.workspace import POSTS, PUBLISHED, Workspace, real_path, typed_path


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
    result, items = Preview(workspace, known, titles_only), []
    reader = export.Export(workspace.reporter, encoding, title_column)
    result.encoding = encoding
    for source in sources:
        if isinstance(source, Upload):
            origin, items = source.name, reader.of(source.data, source.name)
        elif site.is_address(source):
            origin, items = site.shown(source), _read_site(result, source)
        else:
            origin, items = _read_path(result, source, reader)
        if not items:
            raise Problem("nothing_to_import", file=origin)
        result.add(origin, items)
    return _finished(result, items if len(sources) == 1 else [])


def preview_paste(
    workspace: Workspace, text: str, known: Sequence[Post], *, titles_only: bool = False
) -> Preview:
    """Pasted text: an article, titles or links."""
    file, result = _pasted(text), Preview(workspace, known, titles_only)
    if not (items := list(document.read(file))):
        raise Problem("nothing_to_import", file=file.name)
    result.add(PASTED, items)
    return _finished(result, items)


def _pasted(text: str) -> File:
    if len(text) > limits.FILE_BYTES:
        raise Problem("too_large", file=say("texts.pasted"), limit=limits.FILE_BYTES // limits.MEGABYTE)
    return File(say("texts.pasted"), clean(unix_lines(text)).encode("utf-8"))


def _read_site(result: Preview, typed: str) -> list[Item]:
    stamps = {file.entry.url: file.entry.changed for file in result.saved_files if file.entry.url}
    items = site.read(typed, result.workspace.reporter, stamps)
    if not site.holds_login(typed):
        result.again.append(typed.strip())
        return items
    result.remarks.append(say("texts.login"))
    return list(map(_title_of, items))


def _title_of(item: Item) -> Item:
    """Without its address too, which may hold a token."""
    return replace(item, text="", summary="", url="") if isinstance(item, Entry) else item


def _read_path(result: Preview, typed: str, reader: export.Export) -> tuple[str, list[Item]]:
    workspace, path = result.workspace, typed_path(typed)
    is_inside = real_path(path).is_relative_to(workspace.root)
    origin = real_path(path).relative_to(workspace.root).as_posix() if is_inside else str(path)
    with workspace.reporter.working(say("progress.importing", path=path)):
        items = reader.at(path)
    if items is None:
        folder = Folder(workspace, Link(str(path), reader.encoding), Index(None))
        items = [Entry(str(post.path), post.title, post.date or "", post.tags) for post in folder.posts]
        items += [
            *(Skipped(str(post.path), say("reason.draft")) for post in folder.drafts),
            *folder.skipped(),
        ]
        result.remarks += [] if result.titles_only else [say("texts.folder")]
    result.again.append(origin)
    return origin, items


def _finished(result: Preview, items: list[Item]) -> Preview:
    """`items` are those of the only source, which may be a text that can be read in two ways."""
    entries = [item for item in items if isinstance(item, Entry)]
    files = [entry.file if isinstance(entry, Document) else None for entry in entries]
    if files and files[0] and all(file is files[0] for file in files):
        result.switchable = (files[0], "article" if entries[0].text else "titles")
    if result.read_as == "article" and result.titles_only:
        result.switch()
    result.plan()
    return result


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
    items = site.fetch_articles(preview.links, workspace.reporter)
    pasted = {link.url for link in preview.bare_links}
    fetched = pasted & {item.url for item in items if isinstance(item, Entry)}
    if with_login := set(filter(site.holds_login, fetched)):
        preview.remarks.append(say("texts.login"))
    preview.add_fetched(_title_of(item) if getattr(item, "url", "") in with_login else item for item in items)
    preview.bare_links = [link for link in preview.bare_links if link.url not in fetched]


def save(workspace: Workspace, preview: Preview) -> Imported:
    """Texts come last, so that a killed import can be run again."""
    preview.saved_files = saved.read_all(workspace)  # the blogger may have edited one since
    preview.plan()
    updates = [(post.file, post.update) for post in preview.posts if post.update]
    lines, old_lines = preview.list_changes()
    with workspace.announced(*preview.files):
        for withdrawn in preview.to_withdraw:
            if withdrawn.is_edited:
                saved.edit(workspace, withdrawn.name, {"private": True})
        _unlist(workspace, old_lines)
        added = tools.add_published(workspace, lines) if lines else []
        for withdrawn in preview.to_withdraw:
            if not withdrawn.is_edited:
                saved.remove(workspace, withdrawn.name)
        taken = {file.name for file in preview.saved_files}
        for file, entry in workspace.reporter.track(updates, say("progress.saving_texts")):
            name = file.name if file else saved.new_name(entry, taken)
            taken.add(name)
            if file and file.is_edited:  # only a paste replaces one
                workspace.back_up(name, workspace.read(name) or b"", "edited")
            workspace.write_text(name, saved.render(entry), durable=entry.source == PASTED)
    return Imported(len(added), preview.texts, preview.skipped)


def _unlist(workspace: Workspace, posts: Sequence[Post | Entry]) -> None:
    gone = {(tools.listed_as(post.title), day) for post in posts for day in (post.date, None)}
    listed = tools.read_published_topics(workspace) if posts else []
    if lines := [line for line in listed if (tools.listed_as(line.title), line.date) in gone]:
        tools.remove_published(workspace, lines, label="before-change")


def save_article(workspace: Workspace, title: str, text: str, date: str | None) -> None:
    """List a post and keep its text, in place of any earlier text with this title and date."""
    if not text.strip():
        raise UsageProblem("empty_article")
    result = Preview(workspace, [])
    article = document.read_article(_pasted(text), typed_title(title))
    article = replace(article, date=typed_date(date) or article.date, draft="")
    result.add(PASTED, [article])
    result.plan()
    with workspace.announced(*result.files):
        tools.add_published(workspace, [article.as_post()])
        save(workspace, result)
    if result.counts["held_back"] or not result.posts:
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


def _saved_name(post: Post) -> str:
    if post.id and not post.id.startswith(f"{POSTS}/"):
        raise UsageProblem("linked_post", file=post.id)
    return post.id
