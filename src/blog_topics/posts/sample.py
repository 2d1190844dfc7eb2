"""The sample blog that a new checkout starts with. It counts until the blogger has a post of their own.

No other module knows which posts or ideas are the sample's.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from blog_topics import resources
from blog_topics.lists.markdown import ignore
from blog_topics.lists.notes import parse_ideas
from blog_topics.lists.published import parse_posts
from blog_topics.models import Blog, Idea, Link, Post
from blog_topics.posts.library import Answers, Library
from blog_topics.text import messages
from blog_topics.text.messages import say
from blog_topics.workspace import IDEAS, PUBLISHED, Workspace

_NAME = "sample"
_HEADINGS = {PUBLISHED: "label.published_heading", IDEAS: "label.ideas_heading"}


def text_of(name: str) -> str:
    """One of the two lists, as a checkout has it."""
    return resources.read_text(f"sample/{Path(name).name}")


def state(workspace: Workspace, links: list[Link]) -> Literal["sample", "empty", "own"]:
    """Whose posts the program has."""
    text = "" if links else workspace.read_text(PUBLISHED) or ""
    first_lines = "".join(text.splitlines(keepends=True)[:100])  # a long list takes a while to read whole
    if links or _own_posts(_parsed(first_lines)) or _own_posts(listed := _parsed(text)):
        return "own"
    return "sample" if listed else "empty"


def library(workspace: Workspace, listed: list[Post], links: list[Link], answers: Answers) -> Library:
    """The blogger's library or, while the list has only the sample's titles, the sample's posts."""
    if links or not listed or _own_posts(listed):
        return Library(workspace, _own_posts(listed) if links else listed, links, answers)
    folder = Path(resources.__file__).resolve().parent / "sample" / messages.language.get()
    sample = Library(workspace, [], [Link(str(folder))], answers, _NAME)
    # With no fingerprint they are never offered for sending, so nobody is asked about them.
    sample.posts = [replace(post, fingerprint="") for post in sample.posts]
    return sample


def counted(blog: Blog) -> Blog:
    """The blog as a run sees it. Beside the blogger's own lines, those of the sample do not count."""
    if blog.name == _NAME or not blog.posts:
        return replace(blog, ideas=_translated(blog.ideas))
    return replace(blog, posts=_own_posts(blog.posts), ideas=_own_ideas(blog.ideas))


def shown_ideas(workspace: Workspace, ideas: list[Idea], links: list[Link]) -> list[Idea]:
    """As the list of ideas shows them."""
    return _own_ideas(ideas) if links else _translated(ideas) if state(workspace, links) != "own" else ideas


def notice_for(blog: Blog) -> str:
    return say("notice.sample") if blog.name == _NAME else ""


def _own_posts(posts: list[Post]) -> list[Post]:
    return [post for post in posts if (post.title, post.date) not in _posts()]


def _own_ideas(ideas: list[Idea]) -> list[Idea]:
    return [idea for idea in ideas if _ideas().get(idea.text) != idea.notes]


def _translated(ideas: list[Idea]) -> list[Idea]:
    """A checkout's lists are in Chinese, so an English reader gets the English sample in their place."""
    own = _own_ideas(ideas)
    is_translated = messages.language.get() == "en" and len(own) < len(ideas)
    return _parsed_ideas(resources.read_text("sample/ideas.en.md")) + own if is_translated else ideas


def _parsed(text: str) -> list[Post]:
    return parse_posts(text, ignore)


def _parsed_ideas(text: str) -> list[Idea]:
    return parse_ideas(text, ignore)


@cache
def _posts() -> set[tuple[str, str | None]]:
    return {(post.title, post.date) for post in _parsed(text_of(PUBLISHED))}


@cache
def _ideas() -> dict[str, list[str]]:
    """With their notes, as one that the blogger has added a note to is theirs."""
    return {idea.text: idea.notes for idea in _parsed_ideas(text_of(IDEAS))}


# Taking the sample out of the lists


def untouched_files(workspace: Workspace) -> list[str]:
    """The lists that still hold entries of the sample."""
    return [name for name in _HEADINGS if _entries(workspace.read_text(name) or "") & _entries(text_of(name))]


def drop(workspace: Workspace) -> None:
    """Take the sample out of the lists. A list with lines of the blogger's own is backed up first."""
    names = untouched_files(workspace)
    with workspace.announced(*names):
        for name in names:
            with workspace.lock(name):
                text, ours = workspace.read_text(name) or "", _entries(text_of(name))
                kept = "".join(block for block in _blocks(text) if _plain(block) not in ours)
                for heading in re.findall(r"(?m)^## .+", text_of(name)):
                    kept = re.sub(rf"(?m)^{re.escape(heading)}\s*(?=^#|\Z)", "", kept)
                if _entries(kept):
                    workspace.back_up(name, workspace.read(name) or b"", "with-sample")
                workspace.write_text(name, kept if _entries(kept) else _empty(name))


def _blocks(text: str) -> list[str]:
    """Each line at the margin, with the indented and blank lines that follow it."""
    return re.split(r"(?m)^(?=\S)", text)


def _plain(block: str) -> str:
    return " ".join(block.split())


def _entries(text: str) -> set[str]:
    return {_plain(block) for block in _blocks(text) if block.strip() and not block.startswith("#")}


def create_empty_lists(workspace: Workspace) -> None:
    missing = [name for name in _HEADINGS if workspace.read(name) is None]
    with workspace.announced(*missing):
        for name in missing:
            workspace.write_text(name, _empty(name))


def _empty(name: str) -> str:
    return f"# {say(_HEADINGS[name])}\n\n"
