"""Adopted topics, from the moment they are chosen until they are published."""

from collections.abc import Callable
from contextlib import suppress

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.memory import Memory
from blog_topics.models import Blog, LookAlike, Post, Queued, Run, newest_first
from blog_topics.posts.library import is_imported
from blog_topics.posts.related import Direction
from blog_topics.text.words import identity
from blog_topics.workspace import MEMORY, PUBLISHED, Workspace

_NEW_POSTS_COMPARED = 100
_OPENING_CHARS = 600
_ALIKE = 0.33


def waiting(memory: Memory, read_posts: Callable[[], list[Post]]) -> list[Queued]:
    """Oldest first. A topic that is found published is noted as that, so it stays done whatever follows."""
    history = memory.history()
    done = {identity(title) for run in history for title in run.published}
    adopted = [(run, title) for run in history for title in run.adopted if identity(title) not in done]
    if not adopted:
        return []  # without reading the posts, which the menu's start would wait for
    posts = read_posts()
    by_path = {post.path: post for post in posts}
    # A file with no date may be only a note on the topic, so the blogger is asked about that one.
    by_title = {identity(post.title): post for post in posts if post.date or not post.id or is_imported(post)}
    queue = []
    for run, title in adopted:
        card = run.card(title)
        found = [by_title.get(identity(title))]
        offered = (by_title.get(identity(other)) for other in card.brief_titles)
        found += [post for post in offered if post and _came_after(post, run)]
        # A draft that was finished is that post, whatever its title became.
        found += [by_path.get(card.path)] if card.kind == "draft" and card.path else []
        if post := next(
            (p for p in found if p and _differing(title, p.title) not in run.outcome.other_posts), None
        ):
            with suppress(Problem):  # a memory that cannot be written can still be read
                memory.set_published(run.id, title, post.title, joins_last_change=True)
        else:
            number = run.topics.index(title) + 1 if title in run.topics else None
            queue.append(Queued(title, run.id, number, run.date, card.brief))
    return queue


def look_alikes(blog: Blog, queue: list[Queued]) -> list[LookAlike]:
    """The likest pair first, so that a post is put beside the topic that it most resembles."""
    runs = {run.id: run for run in blog.history}
    taken = {title for run in blog.history for title in run.published.values()}
    likeness: dict[LookAlike, float] = {}
    for queued in (queued for queued in queue if queued.run in runs):
        run, topic = runs[queued.run], Direction(queued.title)
        card = run.card(queued.title)
        known = taken | {card.source, card.nearest, *run.outcome.other_posts}
        known.update(found.title for found in card.passages)
        new = [
            post
            for post in blog.posts
            if _came_after(post, run) and known.isdisjoint((post.title, _differing(queued.title, post.title)))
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
        memory.set_published(topic.run, topic.title, post)
    else:
        with memory.changing_cards(topic.run) as cards:
            cards.other_posts.append(_differing(topic.title, post))


def published_since(run: Run, posts: list[Post]) -> list[Post]:
    """The posts that are newer than the run, and than all that it knew. The newest first."""
    day, newest = run.date, run.outcome.newest_post or ""
    return newest_first(
        post for post in posts if day and post.date and post.date >= day and post.date > newest
    )


def close(memory: Memory, run: Run, topic: str, post: str, *, was_listed: bool) -> None:
    """`was_listed`: the post's line was added for this topic, and so goes again if that is undone."""
    memory.set_published(run.id, topic, post)
    if was_listed:
        with memory.changing_cards(run.id) as cards:
            cards.listed.append(post)


def unpublish(workspace: Workspace, memory: Memory, title: str, run_id: int | None) -> list[Post]:
    """The list loses the post's line only if publishing this topic put it there. Returns that line."""
    runs = [run for run in memory.history() if title in run.published and run_id in (None, run.id)]
    if not runs:
        raise UsageProblem("not_published", title=title)
    run, post = runs[-1], runs[-1].published[title]
    with workspace.announced(*[PUBLISHED] * (post in run.outcome.listed), MEMORY):
        listed = tools.read_published_topics(workspace) if post in run.outcome.listed else []
        if removed := [line for line in listed if line.title == post][-1:]:
            tools.remove_published(workspace, removed, label="before-undo")
        memory.set_published(run.id, title, None)
        with memory.changing_cards(run.id) as cards:
            cards.listed = [other for other in cards.listed if other != post]
            cards.other_posts.append(_differing(title, post))  # or a file of that title would close it again
    return removed


def _differing(topic: str, post: str) -> str:
    """How a run records the blogger's word that a post is not this topic."""
    return f"{topic} ≠ {post}"


def _came_after(post: Post, run: Run) -> bool:
    """A post may be dated by when it was begun, so any date past the blog's newest at the time counts."""
    day = run.date or ""
    return not post.date or post.date >= day or post.date > (run.outcome.newest_post or day)
