"""The sample blog that a new checkout starts with. It counts until the blogger has a post of their own."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

from blog_topics import resources
from blog_topics.lists.notes import parse_ideas
from blog_topics.lists.published import parse_posts
from blog_topics.memory import Memory
from blog_topics.models import Blog, Idea, Post
from blog_topics.text.messages import say
from blog_topics.workspace import IDEAS, PUBLISHED, Workspace

POSTS = Path(resources.__file__).resolve().parent / "sample" / "posts"

_HEADINGS = {PUBLISHED: "label.published_heading", IDEAS: "label.ideas_heading"}


def text_of(name: str) -> str:
    return resources.read_text(f"sample/{Path(name).name}")


def state(workspace: Workspace, memory: Memory) -> Literal["sample", "empty", "own"]:
    """Whose posts the program has."""
    if memory.link():
        return "own"
    text = workspace.read_text(PUBLISHED) or ""
    first_lines = "".join(text.splitlines(keepends=True)[:100])  # a long list takes a while to read whole
    if own_posts(_parsed(first_lines)) or own_posts(listed := _parsed(text)):
        return "own"
    return "sample" if listed else "empty"


def is_in(blog: Blog) -> bool:
    return len(own_posts(blog.posts)) < len(blog.posts) or len(own_ideas(blog.ideas)) < len(blog.ideas)


def own_posts(posts: list[Post]) -> list[Post]:
    return [post for post in posts if (post.title, post.date) not in _posts()]


def own_ideas(ideas: list[Idea]) -> list[Idea]:
    """One of the sample's that was given a note is theirs."""
    return [idea for idea in ideas if _ideas().get(idea.text) != idea.notes]


def _parsed(text: str) -> list[Post]:
    return parse_posts(text, lambda *_: None)


@cache
def _posts() -> set[tuple[str, str | None]]:
    return {(post.title, post.date) for post in _parsed(text_of(PUBLISHED))}


@cache
def _ideas() -> dict[str, list[str]]:
    return {idea.text: idea.notes for idea in parse_ideas(text_of(IDEAS), lambda *_: None)}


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
