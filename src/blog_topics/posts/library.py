"""The blog's posts: the published list, data/posts/ and the linked folder, always together."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.models import Blog, Link, Post
from blog_topics.text.messages import say
from blog_topics.text.words import fold
from blog_topics.workspace import POSTS, POSTS_IGNORED, Workspace

if TYPE_CHECKING:
    from blog_topics.posts.folder import Folder
    from blog_topics.posts.index import Index

# Given every post and draft that has a file: the blogger's answer for each, by id. See `privacy.Consent`.
Answers = Callable[[list[Post]], Mapping[str, bool]]


def folders_of(workspace: Workspace, link: Link | None) -> list[Link]:
    own = [Link(POSTS)] if any(workspace.path(POSTS).glob("[!.]*")) else []
    return [link, *own] if link and link.path != POSTS else own


def own_patterns(workspace: Workspace) -> tuple[str, ...]:
    """What is left out of data/posts/."""
    return tuple(filter(None, (workspace.read_text(POSTS_IGNORED) or "").splitlines()))


class Library:
    def __init__(
        self, workspace: Workspace, listed: list[Post], links: list[Link], answers: Answers, name: str = ""
    ) -> None:
        """`listed` is the published list. Only the blogger's own, with no `name`, keeps an index on disk."""
        self._workspace, self.name = workspace, name
        self.folders: list[Folder] = []
        self.index: Index | None = None
        if links:
            self._open(links)
        files = [post for folder in self.folders for post in (*folder.posts, *folder.drafts)]
        self.ignored = self._ignored_among(files)
        ignored_ids = {post.id for post in self.ignored}
        files = [post for post in files if post.id not in ignored_ids]
        copies = _copies(files)
        marks = {post.id: one.mark or other.mark for one, other in copies for post in (one, other)}
        files = [replace(post, mark=marks[post.id]) if post.id in marks else post for post in files]
        given = answers(files)
        files = [replace(post, approved=given[post.id]) if post.id in given else post for post in files]

        self.drafts = [post for post in files if post.draft]
        # Of two copies, one that was refused stands for both, and then one that was approved.
        weights = {None: 0, True: 1, False: 2}
        spare = {
            min(pair, key=lambda post: (weights[given.get(post.id)], bool(post.fingerprint))).id
            for pair in copies
            if not pair[1].draft
        }
        files = [self._dated(post) for post in files if not post.draft and post.id not in spare]
        alone, files = _joined(listed, files)
        # A post that is left out may have a line in the list too, which must stay out with it.
        left_out = [post for folder in self.folders if alone for post in folder.ignored()] + self.ignored
        lines, _ = _joined(alone, left_out)
        self._ignored_lines = sorted(set(alone) - set(lines), key=alone.index) if left_out else []
        self.posts = lines + sorted(files, key=lambda post: post.date or post.saved_on)

    @property
    def files(self) -> list[Post]:
        """The posts and drafts that have a file."""
        return [post for post in self.posts if post.id] + self.drafts

    def as_blog(self) -> Blog:
        blog = Blog(posts=self.posts, drafts=self.drafts, name=self.name)
        if self.index:
            from blog_topics.posts.search import Search

            search = Search(self.index)
            blog.search, blog.relevance = search.passages, search.relevance
        return blog

    def find(self, words: str, *, in_text: bool = False) -> list[Post]:
        """The posts whose title, date or tags (with `in_text`, or text) hold every word."""
        posts = [replace(line, mark=say("reason.ignored")) for line in self._ignored_lines] + self.posts
        for word in words.split():
            folded, ids = fold(word), set()
            if self.index and in_text:
                ids = self.index.ids_holding(word) | self.index.ids_holding(folded)
            posts = [
                post
                for post in posts
                if post.id in ids or folded in fold(" ".join([post.title, post.date or "", *post.tags]))
            ]
        return posts

    def _open(self, links: list[Link]) -> None:
        # Slow to load, and a blog that is only a list needs neither.
        from blog_topics.posts.folder import Folder
        from blog_topics.posts.index import Index

        self.index, warn = Index(None if self.name else self._workspace), self._workspace.reporter.warn
        for link in links:
            self.folders.append(folder := Folder(self._workspace, link, self.index))
            if folder.is_gone and not (folder.posts or folder.drafts):
                raise Problem("folder_gone", folder=link.path)
            if folder.is_gone:
                warn(say("warning.folder_gone", folder=link.path, count=len(folder.posts)))
            elif folder.unreadable:
                name, reason = next(iter(folder.unreadable.items()))
                warn(say("warning.unreadable", count=len(folder.unreadable), file=name, reason=reason))

    def _ignored_among(self, files: list[Post]) -> list[Post]:
        """Those of data/posts/, which are read all the same, so that their lines in the list are known."""
        if not files or not (patterns := own_patterns(self._workspace)):
            return []
        from blog_topics.sources.folder import rule_from  # which the two lists alone do not need

        is_ignored = rule_from(patterns)
        return [post for post in files if is_imported(post) and is_ignored(str(post.path))]

    def _dated(self, post: Post) -> Post:
        """An article that came with no date counts as recent."""
        with suppress(OSError):
            if not post.date and is_imported(post):
                saved = (self._workspace.root / post.id).stat().st_mtime
                return replace(post, saved_on=date.fromtimestamp(saved).isoformat())
        return post


def is_imported(post: Post) -> bool:
    return post.id.startswith(f"{POSTS}/")


def is_same(one: Post, other: Post) -> bool:
    """Two entries are one post when the title and, where both have one, the date agree."""
    return dates_agree(one.date, other.date) and tools.listed_as(one.title) == tools.listed_as(other.title)


def dates_agree(one: str | None, other: str | None) -> bool:
    """Either may be missing, or only a month."""
    return not (one and other) or one.startswith(other) or other.startswith(one)


def _by_title(posts: list[Post]) -> dict[str, list[Post]]:
    found = defaultdict(list)
    for post in posts:
        found[tools.listed_as(post.title)].append(post)
    return found


def _copies(files: list[Post]) -> list[tuple[Post, Post]]:
    """Each imported post that the linked folder has too, with that file. A mark on either holds for both.

    An undated draft may be what is left of a post that was then published elsewhere, so it is no copy.
    """
    imported = _by_title([post for post in files if is_imported(post) and not post.draft])
    linked = [post for post in files if not is_imported(post)] if imported else []
    return [
        (copy, post)
        for post in linked
        for copy in imported.get(tools.listed_as(post.title), ())
        if is_same(post, copy) and (not post.draft or post.date == copy.date)
    ]


def _joined(listed: list[Post], files: list[Post]) -> tuple[list[Post], list[Post]]:
    """The lines that have no file, and the files, each with whatever only its line knows."""
    if not files:
        return listed, files
    by_title, joined, alone = _by_title(files), {post.id: post for post in files}, []
    for line in listed:
        same = [post for post in by_title.get(tools.listed_as(line.title), ()) if is_same(line, post)]
        if not same:
            alone.append(line)
            continue
        post = joined[max(same, key=lambda post: post.date == line.date).id]
        joined[post.id] = replace(
            post,
            date=post.date or line.date,
            tags=post.tags or line.tags,
            heading=line.heading,
            reads=post.reads if line.reads is None else line.reads,
        )
    return alone, list(joined.values())
