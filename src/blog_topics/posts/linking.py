"""Link a folder of posts, let it go, and say who may be sent its text."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.budget import estimate_tokens
from blog_topics.llm.settings import Settings, is_loopback
from blog_topics.memory import Memory
from blog_topics.models import Blog, Json, Post, newest_first
from blog_topics.posts.folder import Folder
from blog_topics.posts.queue import waiting
from blog_topics.posts.reading import open_folder, superseded_by
from blog_topics.posts.sharing import Sharing, with_text
from blog_topics.sources.entries import Skipped
from blog_topics.sources.folder import is_pattern
from blog_topics.store.link import ALWAYS_COVERED, WINDOW, Link, takes_texts
from blog_topics.text.decoding import decode
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import typed_line
from blog_topics.workspace import POSTS, Workspace, read_file, real_path, typed_path

_POSTS_FOR_STYLE = 5
_WITHHELD_NAMED = 5
_KINDS_NAMED = 8


@dataclass(frozen=True)
class LinkStatus:
    path: str | None = None
    shares_text: bool = False  # with the model that is set, or else with a chat window
    posts: int = 0
    drafts: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    also_listed: set[Post] = field(default_factory=set)  # entries of the list that the folder has too
    is_gone: bool = False
    is_own: bool = False
    ignore: list[str] = field(default_factory=list)
    withheld: dict[str, str] = field(default_factory=dict)  # why each one's text stays at home, by path
    by_folder: dict[str, int] = field(default_factory=dict)
    unread: dict[str, int] = field(default_factory=dict)  # by ending

    def lines(self) -> list[str]:
        """What helps a blogger to see whether the right files were read."""
        lines = (
            [say("link.by_folder", folders=_with_counts(self.by_folder))] if len(self.by_folder) > 1 else []
        )
        for reason, count in Counter(self.withheld.values()).most_common(_WITHHELD_NAMED):
            example = next(path for path, why in self.withheld.items() if why == reason)
            lines.append(say("link.withheld", count=count, reason=reason, example=example))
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
            "withheld": [{"path": path, "reason": reason} for path, reason in self.withheld.items()],
            "by_folder": self.by_folder,
            "unread": self.unread,
        }


class FolderLink:
    """A `recipient` is a model's base URL, or WINDOW."""

    def __init__(self, workspace: Workspace, memory: Memory) -> None:
        self._workspace, self._memory = workspace, memory

    def link(
        self, typed: str | None, encoding: str | None = None, ignore: Sequence[str] | None = None
    ) -> None:
        """With no path, the present folder. It is read first, so that a wrong path changes nothing.

        `ignore` adds patterns, so that a new one never lets out what was left out. An empty one clears them.
        """
        from blog_topics.posts.leads import open_promises  # slow to load, and the menu opens without it

        old = self._memory.link()
        root = real_path(typed_path(typed) if typed else self._workspace.root / self._saved().path)
        path = POSTS if root == real_path(self._workspace.root / POSTS) else str(root)
        link = old if old and old.path == path else Link(path)
        if not (root.is_dir() or link.is_own):
            raise Problem("link_needs_folder" if root.exists() else "not_found", file=root)
        link = replace(link, encoding=encoding or link.encoding, ignore=_added(link.ignore, ignore or ()))

        folder = Folder(self._workspace, link)
        if folder.is_gone or not (folder.origins or link.is_own or link.ignore):
            details = [f"{item.source}: {item.reason}" for item in folder.skipped()[:1]]
            details += LinkStatus(unread=folder.unread_kinds()).lines()
            raise Problem("nothing_to_link", folder=root, detail=" ".join(["", *details]))
        self._memory.set_link(link)
        open_promises(folder)  # slow the first time, and this is where the blogger expects to wait
        forget_indexes(self._workspace, keeping=link)

    def leave_out(self, path: str) -> None:
        """Add one file or subfolder of the linked folder to what is ignored."""
        exact = re.sub(r"[\[*\s]", "?", path)  # not a backslash before it, which on Windows parts folders
        self.link(None, ignore=["/*.*" if path == "." else f"/{exact}"])

    def can_take_texts(self) -> bool:
        return takes_texts(self._memory.link())

    def unlink(self) -> bool:
        with suppress(Problem):
            waiting(self._workspace, self._memory)  # which notes the topics that its posts have finished
        if was_linked := self._memory.link() is not None:
            self._memory.set_link(None)
        forget_indexes(self._workspace)
        return was_linked

    def status(self) -> LinkStatus:
        link = self._memory.link()
        if not link or not (folder := open_folder(self._workspace, self._memory)):
            return LinkStatus()
        listed = superseded_by(folder, tools.read_published_topics(self._workspace), self._memory)
        waiting_for_a_yes = dict.fromkeys(sorted(folder.needs_new_yes), say("reason.needs_new_yes"))
        return LinkStatus(
            path=link.path,
            shares_text=bool(self.sharing(self.recipients()[0]).folder),
            posts=len(folder.posts),
            drafts=len(folder.drafts),
            skipped=folder.skipped(),
            also_listed=set() if link.is_own else listed,
            is_gone=folder.is_gone,
            is_own=link.is_own,
            ignore=list(link.ignore),
            withheld=waiting_for_a_yes | folder.withheld,
            by_folder=_by_folder(folder.posts),
            unread=folder.unread_kinds(),
        )

    def remove_from_list(self, posts: set[Post]) -> str:
        """Returns the name of the list's backup."""
        return tools.remove_published(self._workspace, posts)

    def titles(self) -> set[str]:
        """Of the linked folder's posts, as `tools.listed_as` spells them. Imported posts are in the list."""
        folder = None if self.can_take_texts() else open_folder(self._workspace, self._memory)
        return {tools.listed_as(post.title) for post in folder.posts} if folder else set()

    def latest_heads(self, blog: Blog) -> list[str]:
        """The latest posts as they are on disk, to learn the style of their front matter from."""
        link, heads = self._memory.link(), []
        if link and link.is_own:  # their front matter is ours, and not the blog's
            return []
        posts = [post for post in newest_first(blog.posts) if post.path and not post.private]
        for post in posts[:_POSTS_FOR_STYLE]:
            with suppress(Problem):
                if data := read_file(Path(blog.folder or "", post.path or ""), post.title):
                    heads.append(decode(data, post.title, link.encoding if link else None))
        return heads

    # Consent

    def recipients(self) -> list[str]:
        """The model that is set, if there is one, and the chat window."""
        with suppress(Problem):  # a broken .env is reported when the model is needed
            if connection := Settings(self._workspace).connection():
                return [connection.base_url, WINDOW]
        return [WINDOW]

    def sharing(self, recipient: str) -> Sharing:
        link = self._memory.link()
        if link and link.answers.get(_name_of(recipient)):
            return with_text(str(self._workspace.root / link.path), self._workspace, self._memory)
        return Sharing()

    def is_unasked(self, recipient: str) -> bool:
        """Also where its yes was given before there were posts of some kind of file, or from some source."""
        link = self._memory.link()
        answer = link.answers.get(_name_of(recipient)) if link else False
        if not link or answer is False:
            return False
        if answer:
            return bool(Folder(self._workspace, link).needs_new_yes)
        return not link.is_own or bool(Folder(self._workspace, link).origins)

    def question(self, recipient: str) -> str:
        """What would be sent, to whom, about how much, and why anyone would agree."""
        folder = Folder(self._workspace, self._saved())
        read, budget, tokens = _to_be_read(folder), Settings(self._workspace).prompt_budget(), 0
        for post in newest_first(read):
            if (tokens := tokens + estimate_tokens(f"{post.title} {post.text}")) >= budget:
                break
        about, whom = f"{max(round(min(tokens, budget), -2), 100):,}", describe_recipient(recipient)
        question = say("consent.question", whom=whom, tokens=about, read=len(read), held=len(folder.withheld))
        if folder.needs_new_yes:
            return say("consent.new_posts", count=len(folder.needs_new_yes)) + "\n" + question
        return question

    def lists(self) -> tuple[list[str], list[str]]:
        """A line for each post whose text a yes would let out, and for each that would still be held back."""
        folder = Folder(self._workspace, self._saved())
        read = [say("link.post", title=post.title, path=post.path) for post in _to_be_read(folder)]
        held = [
            say("link.post_withheld", title=folder.facts[path].title, path=path, reason=reason)
            for path, reason in folder.withheld.items()
        ]
        return read, held

    def answer(self, recipient: str, *, text: bool) -> None:
        link = self._covering_all_posts() if text else self._saved()
        self._memory.set_link(replace(link, answers=link.answers | {_name_of(recipient): text}))

    def share(self, *, text: bool) -> None:
        """A yes covers the model that is set and the chat window. A no covers everyone."""
        link = self._covering_all_posts() if text else self._saved()
        others = link.answers if text else dict.fromkeys(link.answers, False)
        self._memory.set_link(replace(link, answers=others | {_name_of(r): text for r in self.recipients()}))

    def _covering_all_posts(self) -> Link:
        """The link for a new yes. Whoever had a yes that covered less is asked again."""
        link = self._saved()
        new = set(Folder(self._workspace, link).origins.values()) - ALWAYS_COVERED - set(link.covers)
        answers = {recipient: yes for recipient, yes in link.answers.items() if not (yes and new)}
        return replace(link, answers=answers, covers=(*link.covers, *sorted(new)))

    def _saved(self) -> Link:
        if link := self._memory.link():
            return link
        raise UsageProblem("no_link")


def _added(patterns: tuple[str, ...], typed: Sequence[str]) -> tuple[str, ...]:
    for line in typed:
        pattern = typed_line(line).replace(os.sep, "/").removeprefix("./")
        if line and not is_pattern(pattern):
            raise UsageProblem("bad_pattern", pattern=typed_line(line))
        patterns = (*(other for other in patterns if other != pattern), pattern) if line else ()
    return patterns


def _to_be_read(folder: Folder) -> list[Post]:
    """After a yes given now. Those of them that are private are only waiting for it."""
    return [post for post in folder.posts if post.path not in folder.withheld]


def _by_folder(posts: list[Post]) -> dict[str, int]:
    """Counted at the first level where they part. A post's own folder is not one."""
    folders = [posixpath.dirname(re.sub(r"/index\.[^/]+$", "", post.path or "")) for post in posts]
    shared = posixpath.commonpath(folders) if folders else ""
    depth = shared.count("/") + 2 if shared else 1
    return dict(Counter("/".join(folder.split("/")[:depth]) or "." for folder in folders).most_common())


def _with_counts(counts: dict[str, int]) -> str:
    named = [say("link.counted", name=name, count=count) for name, count in counts.items()]
    return with_commas([*named[:_KINDS_NAMED], "…"] if len(named) > _KINDS_NAMED else named)


def describe_recipient(recipient: str) -> str:
    if recipient == WINDOW:
        return say("consent.window")
    host = urlsplit(recipient).netloc.rpartition("@")[2]
    return say("consent.local" if is_loopback(recipient) else "consent.hosted", host=host)


def _name_of(recipient: str) -> str:
    """Without any password in the address. The path stays, as a gateway tells providers apart by it."""
    url = urlsplit(recipient)
    return url.netloc.rpartition("@")[2].lower() + url.path.removesuffix("/v1")
