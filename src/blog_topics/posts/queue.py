"""Adopted topics, from the moment they are chosen until they are published."""

from contextlib import suppress

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.memory import Memory
from blog_topics.models import Blog, Idea, LookAlike, Post, Queued, Run, newest_first
from blog_topics.posts import sample
from blog_topics.posts.importing import Importer
from blog_topics.posts.reading import search_posts
from blog_topics.posts.related import Direction
from blog_topics.store.history import (
    add_to,
    card_of,
    dismissed,
    entry_of,
    find_run,
    key_in,
    key_of,
    newest_post_at,
)
from blog_topics.store.link import takes_texts
from blog_topics.text.words import identity
from blog_topics.workspace import MEMORY, POSTS, PUBLISHED, Workspace

_NEW_POSTS_COMPARED = 100
_OPENING_CHARS = 600
_ALIKE = 0.33


def waiting(workspace: Workspace, memory: Memory, posts: list[Post] | None = None) -> list[Queued]:
    """Oldest first. A topic that is found published is noted as that, so it stays done whatever follows.

    `posts` spares reading them again, for a caller that has them already.
    """
    history = memory.history()
    done = {identity(title) for run in history for title in run.published}
    adopted = [(run, title) for run in history for title in run.adopted if identity(title) not in done]
    if not adopted:
        return []  # without reading the posts, which the menu's start would wait for
    if posts is None:
        posts = search_posts(workspace, memory)
    written = [post for post in posts if not post.stub]
    by_title = {identity(post.title): post for post in written}
    by_path = {post.path: post for post in written if post.path}
    queue = []
    for run, title in adopted:
        card = card_of(workspace, run, title)
        # A draft that was finished is that post, whatever its title became.
        finished = by_path.get(card.path or "") if card.kind in ("draft", "stub") else None
        post = by_title.get(identity(title)) or finished
        if post and differing(title, post.title) not in run.other_posts:
            with suppress(Problem):  # a memory that cannot be written can still be read
                memory.annotate(run.id, "published", {title: post.title}, joins_last_change=True)
        else:
            number = run.topics.index(title) + 1 if title in run.topics else None
            queue.append(Queued(title, run.id, number, run.date, run.briefs.get(title)))
    return queue


def differing(topic: str, post: str) -> str:
    """How memory records the blogger's word that a post is not this topic."""
    return f"{topic} ≠ {post}"


def look_alikes(workspace: Workspace, blog: Blog, queue: list[Queued]) -> list[LookAlike]:
    """The likest pair first, so that a post is put beside the topic that it most resembles."""
    runs = {run.id: run for run in blog.history}
    taken = {title for run in blog.history for pair in run.published.items() for title in pair}
    likeness: dict[LookAlike, float] = {}
    for queued in queue:
        run, topic = runs[queued.run], Direction(queued.title)
        card, newest = card_of(workspace, run, queued.title), newest_post_at(workspace, run)
        known = taken | {card.source, card.nearest, *run.other_posts}
        known.update(found.title for found in card.passages)
        new = [
            post
            for post in blog.written
            if _came_after(post, run, newest)
            and known.isdisjoint((post.title, differing(queued.title, post.title)))
        ]
        touching = {found.title for found in blog.passages(queued.title)} if new else set()
        for post in new[-_NEW_POSTS_COMPARED:]:
            fit = topic.fit(post.title) + topic.fit(f"{post.title} {post.text[:_OPENING_CHARS]}")
            if post.title in touching or fit / 2 >= _ALIKE:
                likeness[LookAlike(queued, post.title)] = fit
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def settle(memory: Memory, look_alike: LookAlike, is_the_same: bool) -> None:
    topic, post = look_alike.topic, look_alike.post
    if is_the_same:
        memory.annotate(topic.run, "published", {topic.title: post})
    else:
        memory.annotate(topic.run, "other_posts", [differing(topic.title, post)])


def _came_after(post: Post, run: Run, newest_then: str | None) -> bool:
    """A post may be dated by when it was begun, so any date past the blog's newest at the time counts."""
    return not post.date or post.date >= (run.date or "") or post.date > (newest_then or run.date or "")


def published_since(workspace: Workspace, memory: Memory) -> list[Post]:
    """The posts that are newer than the last run, and than all that it knew. The newest first."""
    if not (history := memory.history()) or not (day := history[-1].date):
        return []
    newest = newest_post_at(workspace, history[-1]) or ""
    posts = search_posts(workspace, memory)
    return newest_first([post for post in posts if post.date and post.date >= day and post.date > newest])


def publish(
    memory: Memory, importer: Importer, post: Post, text: str | None, number: int | None, run_id: int | None
) -> bool:
    """List the post, save its `text`, and close the topic of that `number`. False if it was listed."""
    if not post.title:
        raise UsageProblem("empty")
    workspace = memory.file.workspace
    run = None if number is None else memory.run(run_id)
    topic = run.topic(number or 0) if run else ""
    spelling = tools.listed_as(post.title)
    same = [other for other in search_posts(workspace, memory) if tools.listed_as(other.title) == spelling]
    saves_text = text and takes_texts(memory.link())
    files = {PUBLISHED: not same, f"{POSTS}/": saves_text, MEMORY: run or saves_text}
    with workspace.announced(*(name for name, changes in files.items() if changes)):
        if text is not None:
            importer.save_article(post.title, text, same[0].date if same else post.date)
        if not same:
            tools.add_published(workspace, [post])
        if run:
            with memory.file.change() as document:
                entry = entry_of(document, run.id)
                add_to(entry, "published", {topic: post.title})
                add_to(entry, "listed", [] if same else [post.title])
    return not same


def unpublish(workspace: Workspace, memory: Memory, title: str, run_id: int | None = None) -> None:
    """The published list loses the post's line only if marking this topic put it there."""
    runs = [run for run in memory.history() if title in run.published and run_id in (None, run.id)]
    if not runs:
        raise UsageProblem("not_published", title=title)
    run, post = runs[-1], runs[-1].published[title]
    if post in run.listed:
        lines = [listed for listed in tools.read_published_topics(workspace) if listed.title == post]
        tools.remove_published(workspace, lines, label="before-undo")
    remains = any(other.title == post for other in search_posts(workspace, memory))
    with memory.file.change() as document:
        run, entry = find_run(document, run.id), entry_of(document, run.id)
        entry["published"] = {topic: final for topic, final in run.published.items() if topic != title}
        entry["listed"] = [other for other in run.listed if other != post]
        add_to(entry, "other_posts", [differing(title, post)] if remains else [])


def open_ideas(workspace: Workspace, memory: Memory) -> list[Idea]:
    unwritten = {topic.title for topic in waiting(workspace, memory)}
    gone = {closed.key for closed in dismissed(memory.file)}
    for run in memory.history():
        gone.update(key_in(run, title) for title in (*run.adopted, *run.published) if title not in unwritten)
    ideas = tools.read_ideas(workspace)
    ideas = sample.own_ideas(ideas) if memory.link() else ideas
    return [idea for idea in ideas if not gone or key_of(idea.text) not in gone]
