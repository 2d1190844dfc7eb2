"""The blog as it is at this moment: the published list and the linked folder together, and their leads."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.memory import Memory
from blog_topics.models import Blog, Closed, Post
from blog_topics.posts import sample
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Passages
from blog_topics.store.history import dismissed, key_in, key_of, open_questions
from blog_topics.store.link import Link
from blog_topics.text import messages
from blog_topics.text.dates import days_since
from blog_topics.text.messages import say, speaking
from blog_topics.text.plain import is_chinese, mentions
from blog_topics.text.words import fold
from blog_topics.workspace import Workspace

_LATELY_DAYS = 90

_NAMES = {
    "zh": r"^(zh|cn)\b|中文|汉语|漢語|[简簡繁][体體]|chinese|mandarin",
    "en": r"^en\b|英[文语語]|english",
}


def with_leads(
    listed: Blog, workspace: Workspace, memory: Memory, today: date, direction: str, with_closed: bool
) -> Blog:
    """`listed` is what the lists say. It gains the folder and the leads, and loses what no longer counts."""
    from blog_topics.posts.leads import find_leads  # slow to load, and the menu opens without it

    folder = open_folder(workspace, memory)
    blog = _with_folder(listed, folder, memory)
    closed = [] if with_closed else dismissed(memory.file)
    gone = {lead.key for lead in closed}
    ideas = sample.own_ideas(blog.ideas) if memory.link() or sample.own_posts(listed.posts) else blog.ideas
    ideas = [idea for idea in ideas if not gone or key_of(idea.text) not in gone]
    lately = [note for note in blog.lately if not note.date or days_since(note.date, today) <= _LATELY_DAYS]
    if not with_closed:
        closed += _marked(blog, memory)
    blog = replace(blog, ideas=ideas, lately=lately, closed=closed)
    with speaking(topic_language(blog, direction)):
        return replace(blog, leads=find_leads(blog, folder, today))


def _marked(blog: Blog, memory: Memory) -> Iterator[Closed]:
    """The leads behind marked topics. An idea outlives the rejection of one wording of it."""
    ideas = {key_of(idea.text) for idea in blog.ideas} if any(run.rejected for run in blog.history) else set()
    for run in blog.history:
        rejected = [title for title in run.rejected if key_in(run, title) not in ideas]
        if marked := [*run.adopted, *run.published, *rejected]:
            quotes = {card.title: card.quote for card in memory.cards(run).topics}
            yield from (Closed(key_in(run, t), run.sources.get(t), quotes.get(t)) for t in marked)


def is_new_blog(workspace: Workspace, memory: Memory) -> bool:
    """Whether nothing is known yet, so that the questions should come before the run."""
    if open_questions(memory.file) or tools.read_lately(workspace):
        return False
    return sample.state(workspace, memory) == "empty"


def read_written(workspace: Workspace, memory: Memory) -> Blog:
    """The blog without its ideas and leads, which take longer and are not always needed."""
    listed = Blog(memory.preferences(), memory.history(), tools.read_published_topics(workspace))
    return _with_folder(listed, open_folder(workspace, memory), memory)


def _with_folder(listed: Blog, folder: Folder | None, memory: Memory) -> Blog:
    blog = replace(listed, posts=_merged(sample.own_posts(listed.posts) or listed.posts, folder, memory))
    if not folder:
        return blog
    return replace(blog, folder=str(folder.root), search=Passages(folder.index, folder.posts))


def open_folder(workspace: Workspace, memory: Memory) -> Folder | None:
    """The linked folder, else the sample's posts for as long as the blogger has none."""
    link = memory.link()
    if not link:
        is_sample = sample.state(workspace, memory) == "sample"
        return Folder(workspace, Link(str(sample.POSTS)), cached=False) if is_sample else None
    folder = Folder(workspace, link)
    if folder.is_gone and not folder.facts:
        raise Problem("folder_gone", folder=link.path)
    if folder.is_gone:
        workspace.reporter.warn(say("warning.folder_gone", folder=link.path, count=len(folder.posts)))
    elif folder.unreadable:
        name, reason = next(iter(folder.unreadable.items()))
        workspace.reporter.warn(
            say("warning.unreadable", count=len(folder.unreadable), file=name, reason=reason)
        )
    return folder


def read_posts(workspace: Workspace, memory: Memory, folder: Folder | None) -> list[Post]:
    return _merged(tools.read_published_topics(workspace), folder, memory)


def _merged(listed: list[Post], folder: Folder | None, memory: Memory) -> list[Post]:
    """The list and the folder together, each title once."""
    if not folder:
        return listed
    listed = sample.own_posts(listed) if memory.link() else listed
    superseded = superseded_by(folder, listed, memory)
    # Of two posts with one title, a whole one stands for both, and then the later.
    ranked = sorted(folder.posts, key=lambda post: (not post.stub, post.date or ""))
    once = {tools.listed_as(post.title): post for post in ranked}
    in_the_folder = sorted(once.values(), key=lambda post: post.date or "")
    return [post for post in listed if post not in superseded] + in_the_folder


def superseded_by(folder: Folder, listed: list[Post], memory: Memory) -> set[Post]:
    """The entries of the list that stand for a file of the folder, whose word is the newer."""
    if not listed:
        return set()
    imported = memory.last_import()
    path = Path(os.path.realpath(imported[0])) if imported else None
    was_imported = path and (path.is_relative_to(folder.root) or folder.root.is_relative_to(path))
    # A line with a draft's title says that it was published elsewhere, unless the line came from this folder.
    drafts = set() if was_imported else {post.title for post in folder.drafts}
    former = {(title, day) for title, day in folder.index.titles_ever_seen() if title not in drafts}
    titles = {tools.listed_as(post.title) for post in folder.posts}
    superseded = {
        p for p in listed if tools.listed_as(p.title) in titles or (p.title, p.date or "") in former
    }
    if was_imported:
        # A post that was retitled after the import still has its date and tags.
        in_list = {tools.listed_as(post.title) for post in listed}
        retitled = {
            (p.date, p.tags) for p in folder.posts if p.date and tools.listed_as(p.title) not in in_list
        }
        superseded |= {post for post in listed if (post.date, post.tags) in retitled}
    return superseded


def search_posts(workspace: Workspace, memory: Memory, search: str = "", in_text: bool = False) -> list[Post]:
    folder = open_folder(workspace, memory)
    posts = read_posts(workspace, memory, folder)
    for word in search.split():
        folded, paths = fold(word), set()
        if folder and in_text:
            paths = folder.index.paths_holding(word) | folder.index.paths_holding(folded)
        posts = [post for post in posts if post.path in paths or folded in _searchable(post)]
    return posts


def _searchable(post: Post) -> str:
    return fold(" ".join([post.title, post.date or "", *post.tags]))


def language_code(preference: object) -> str | None:
    """`zh` or `en`, if the `language` preference names one of them."""
    named = (code for code, names in _NAMES.items() if re.search(names, str(preference or ""), re.IGNORECASE))
    return next(named, None)


def topic_language(blog: Blog, direction: str) -> str:
    if preferred := language_code(blog.preferences.get("language")):
        return preferred
    if is_chinese(direction):
        return "zh"
    titles, ideas = [post.title for post in blog.posts[-200:]], [idea.text for idea in blog.ideas]
    telling = titles or ideas or [note.text for note in blog.lately]  # notes may be in another language
    if not telling:
        return "en" if direction else messages.language.get()
    blog_language = "zh" if sum(map(is_chinese, telling)) * 2 >= len(telling) else "en"
    # "Excel" or "Python" is a name in any language: a Chinese blog that uses it wants Chinese topics.
    labels = {label for post in blog.posts for label in (*post.tags, post.heading)}
    is_a_name = any(mentions(text, direction) for text in (*titles, *ideas, *labels)) or (
        len(direction.split()) == 1 and not direction.islower() and messages.language.get() == "zh"
    )
    return blog_language if not direction or is_a_name else "en"
