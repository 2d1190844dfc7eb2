"""Link a folder of posts, let it go, and tell what was read from the folders."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from blog_topics.errors import Problem, UsageProblem
from blog_topics.memory import Memory
from blog_topics.models import Json, Link, Post
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.posts.library import Library, own_patterns
from blog_topics.sources.entries import Skipped
from blog_topics.sources.folder import is_pattern
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import typed_line
from blog_topics.workspace import POSTS, POSTS_IGNORED, Workspace, real_path, relative, typed_path

_MOST_NAMED = 8


def link(
    workspace: Workspace, memory: Memory, typed: str | None, encoding: str | None, ignore: Sequence[str]
) -> None:
    """With no path, the present folder. It is read first, so that a wrong path changes nothing."""
    old = memory.link()
    path = relative(workspace, real_path(typed_path(typed))) if typed else old.path if old else POSTS
    root = workspace.root / path
    if path == POSTS:  # which counts without a link, so only its patterns can change
        if not root.is_dir():
            raise UsageProblem("no_link")
        if ignore:
            patterns = _added(own_patterns(workspace), ignore)
            workspace.write_text(POSTS_IGNORED, "".join(f"{pattern}\n" for pattern in patterns))
        return
    if not root.is_dir():
        raise Problem("link_needs_folder" if root.exists() else "not_found", file=root)

    earlier = Link(path, ignore=tuple(memory.records.state().ignored.get(path, ())))
    # A folder that has gone was most likely moved here, and what was left out of it must stay out.
    is_same = old and (old.path == path or not (workspace.root / old.path).exists())
    new = replace(old, path=path) if old and is_same else earlier
    new = replace(new, encoding=encoding or new.encoding, ignore=_added(new.ignore, ignore))
    index = Index(workspace)
    try:
        folder = Folder(workspace, new, index)
        if folder.is_gone or not (folder.posts or folder.drafts or new.ignore):
            details = [f"{item.source}: {item.reason}" for item in folder.skipped()[:1]]
            details += LinkStatus(unread=folder.unread_kinds()).lines()
            raise Problem("nothing_to_link", folder=root, detail=" ".join(["", *details]))
        _replace_link(memory, new)
    finally:
        linked = memory.link()
        index.keep_only([POSTS, linked.path] if linked else [POSTS])


def unlink(workspace: Workspace, memory: Memory) -> bool:
    """False if no folder was linked."""
    if was_linked := memory.link() is not None:
        _replace_link(memory, None)
        Index(workspace).keep_only([POSTS])
    return was_linked


def _replace_link(memory: Memory, new: Link | None) -> None:
    if (old := memory.link()) and not (new and new.path == old.path):
        with memory.records.changing_state() as state:
            state.ignored[old.path] = list(old.ignore)
    memory.set_link(new)


def pattern_for(path: str) -> str:
    """The pattern that leaves out exactly this file or subfolder."""
    return (
        "/*.*" if path == "." else "/" + re.sub(r"[\[*\s]", "?", path)
    )  # on Windows a backslash parts folders


def _added(patterns: tuple[str, ...], typed: Sequence[str]) -> tuple[str, ...]:
    """A new pattern never lets out what was left out. An empty one clears them all."""
    for line in typed:
        pattern = typed_line(line).replace(os.sep, "/").removeprefix("./")
        if line and not is_pattern(pattern):
            raise UsageProblem("bad_pattern", pattern=typed_line(line))
        patterns = (*(other for other in patterns if other != pattern), pattern) if line else ()
    return patterns


@dataclass(frozen=True)
class LinkStatus:
    """`path`, the counts and `ignore` are the linked folder's or, with none, those of data/posts/."""

    path: str | None = None
    is_linked: bool = False
    is_gone: bool = False
    shares_text: bool = False  # with the model that is set, or else with a chat window
    posts: int = 0
    drafts: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    withheld: list[Post] = field(default_factory=list)  # by a mark or by the blogger, drafts included
    by_folder: dict[str, int] = field(default_factory=dict)
    unread: dict[str, int] = field(default_factory=dict)  # files that are no posts, by ending

    def lines(self) -> list[str]:
        """What helps a blogger to see whether the right files were read."""
        lines = []
        if len(self.by_folder) > 1:
            lines.append(say("link.by_folder", folders=_with_counts(self.by_folder)))
        if self.ignore:
            lines.append(say("link.ignore", patterns=with_commas(self.ignore)))
        if self.unread:
            lines.append(say("link.unread", kinds=_with_counts(self.unread)))
        return lines

    def to_json(self) -> Json:
        return {
            "path": self.path,
            "share": "text" if self.shares_text else "titles",
            "posts": self.posts,
            "drafts": self.drafts,
            "skipped": [asdict(skipped) for skipped in self.skipped],
            "ignore": self.ignore,
            "withheld": [{"path": post.path, "reason": why_withheld(post)} for post in self.withheld],
            "by_folder": self.by_folder,
            "unread": self.unread,
        }


def why_withheld(post: Post) -> str:
    return post.mark or say("consent.left_out")


def status(workspace: Workspace, library: Library, *, has_consent: bool) -> LinkStatus:
    if library.name or not library.folders:
        return LinkStatus()
    folder = library.folders[0]
    is_linked, ignored = folder.link.path != POSTS, {post.id for post in library.ignored}
    posts = [post for post in folder.posts if post.id not in ignored]
    return LinkStatus(
        path=folder.link.path,
        is_linked=is_linked,
        is_gone=folder.is_gone,
        shares_text=has_consent,
        posts=len(posts),
        drafts=len(folder.drafts),
        skipped=folder.skipped()
        + [Skipped(str(post.path), say("reason.ignored")) for post in library.ignored],
        ignore=list(folder.link.ignore if is_linked else own_patterns(workspace)),
        withheld=[post for post in library.posts if post.text_status == "withheld"] + library.drafts,
        by_folder=_by_folder(posts),
        unread=folder.unread_kinds(),
    )


def _by_folder(posts: list[Post]) -> dict[str, int]:
    """Counted at the first level where they part. A post's own folder is not one."""
    folders = [posixpath.dirname(re.sub(r"/index\.[^/]+$", "", post.path or "")) for post in posts]
    shared = posixpath.commonpath(folders) if folders else ""
    depth = shared.count("/") + 2 if shared else 1
    return dict(Counter("/".join(folder.split("/")[:depth]) or "." for folder in folders).most_common())


def _with_counts(counts: dict[str, int]) -> str:
    named = [say("link.counted", name=name, count=count) for name, count in counts.items()]
    return with_commas([*named[:_MOST_NAMED], "…"] if len(named) > _MOST_NAMED else named)
