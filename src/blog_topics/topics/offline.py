"""Candidates without a model: the leads that fit, and then questions from resources/planner/."""

import re
from collections import Counter
from dataclasses import replace

from blog_topics import resources
from blog_topics.models import RECENT_RUNS, Blog, Lead, Order, Post, Topic, in_turns, marks_in, newest_first
from blog_topics.posts.reading import topic_language
from blog_topics.posts.related import FITS, SOMEWHAT, Direction, related_posts
from blog_topics.repeats.archive import Archive
from blog_topics.store.history import key_in, key_of, settled_keys
from blog_topics.text.messages import say, speaking

_RESTING_RUNS = 3  # before a lead that was shown, but not adopted, may return
_POSTS_ASKED_ABOUT = 6
_POSTS_OF_AN_EXPERT = 10
_FOR_BEGINNERS = ("start", "prepare")


def plan(blog: Blog, order: Order, published: Archive) -> list[Topic]:
    """The best first."""
    language = topic_language(blog, order.direction)
    with speaking(language):
        planner = _Planner(blog, language)
        return planner.leads(order) + planner.questions(order, published)


def topic_from(lead: Lead) -> Topic:
    return Topic(
        lead.text,
        angle=say(f"kind.{lead.kind}"),
        why=lead.why,
        outline=list(lead.outline),
        source=lead.source,
        nearest=lead.source if lead.kind in ("sequel", "revisit") else None,
        kind=lead.kind,
        quote=lead.quote,
        path=lead.path,
        lead=lead.key,
    )


class _Planner:
    def __init__(self, blog: Blog, language: str) -> None:
        self._blog = blog
        self._book = resources.read_table(f"planner/{language}")
        self._interests: list[str] = blog.preferences.get("interests", [])
        self._shown = {title for run in blog.history[-RECENT_RUNS:] for title in run.topics}
        self._settled = settled_keys(blog.history)
        self._liking: Counter[str | None] = Counter()  # of each angle
        for run in blog.history:
            self._liking.update(run.angles[title] for title in run.adopted if title in run.angles)
            self._liking.subtract(run.angles[title] for title in run.rejected if title in run.angles)

    def leads(self, order: Order) -> list[Topic]:
        """Shown is not written: a lead rests for a few runs, and then comes back marked."""
        recent = self._blog.history[-_RESTING_RUNS:]
        resting = {name for run in recent for title in run.topics for name in (title, key_in(run, title))}
        # A rejected idea is still a lead, but only a model could word it anew.
        away = resting | marks_in(self._blog.history).keys()
        topics = [
            replace(topic_from(lead), returning=lead.text in self._shown)
            for lead in self._fitting(order)
            if lead.is_named and away.isdisjoint((lead.text, lead.key))
        ]
        return sorted(topics, key=lambda topic: (topic.returning, self._liking[topic.angle] < -1))

    def _fitting(self, order: Order) -> list[Lead]:
        """With no direction, all leads, those that suit an interest first."""
        leads = self._blog.leads
        if not order.focus:
            interests = list(map(Direction, self._interests))
            return sorted(leads, key=lambda lead: not any(i.fit_of_lead(lead) >= FITS for i in interests))
        # A whole title has more words than a direction, so a smaller share of them is a fit.
        least = FITS if order.direction else SOMEWHAT
        fits = zip(leads, map(Direction(order.focus).fit_of_lead, leads), strict=True)
        # A good fit counts for about as much as a few places in the order of freshness.
        ranks = {lead: fit / (1 + place / 20) for place, (lead, fit) in enumerate(fits) if fit >= least}
        return sorted(ranks, key=ranks.__getitem__, reverse=True)

    def questions(self, order: Order, published: Archive) -> list[Topic]:
        if order.direction:
            # Where the direction is itself a published post, its questions are follow-ups to that post.
            written = published.closest(Direction(order.direction).subject)
            nearest = written.title if written and written.repeat else None
            return [replace(topic, nearest=nearest) for topic in self._on_subject(order.direction)]
        if order.like:
            subject = order.like.source or order.like.title
            return self._on_posts(related_posts(self._blog, subject)) + self._on_subject(subject)
        on_interests = _staggered(list(map(self._on_subject, self._interests)))
        on_latest = self._on_posts(newest_first(self._blog.written))
        return in_turns(on_latest, *on_interests) + self._on_subject(self._book["text"]["fallback_subject"])

    def _on_subject(self, typed: str) -> list[Topic]:
        """Two of its field's questions for each general one. An expert is spared the beginner's."""
        direction, posts = Direction(typed), related_posts(self._blog, typed)
        is_expert = len(posts) >= _POSTS_OF_AN_EXPERT
        own = self._rows("" if is_expert else direction.field)
        label = _label(direction.subject, posts)
        # A question that has a mark under "sourdough baking" keeps it under "home sourdough baking".
        marked = {run.direction for run in self._blog.history if run.direction and marks_in([run])}
        wordings = {other.essence for other in map(Direction, marked) if direction.is_like(other)}
        questions = [
            self._question(label, row, key_of(f"{name} {direction.essence}"))
            for name, row in in_turns(own[::2], own[1::2], self._rows("general"))
            if not (is_expert and row[0] in _FOR_BEGINNERS)
            and self._settled.isdisjoint(key_of(f"{name} {wording}") for wording in wordings)
        ]
        # Every angle has its turn before any has a second, and adopted angles go first.
        turns: Counter[str | None] = Counter()
        ranks = {}
        for topic in filter(self._is_new, questions):
            liking = self._liking[topic.angle]
            ranks[topic.title] = (turns[topic.angle] + (liking < 0), -liking)
            turns[topic.angle] += 1
        return sorted(filter(self._is_new, questions), key=lambda topic: ranks[topic.title])

    def _on_posts(self, posts: list[Post]) -> list[Topic]:
        strands = []
        for post in posts[:_POSTS_ASKED_ABOUT]:
            label = self._book["text"]["post_label"].format(title=post.title)
            asked = [self._question(label, row, key_of(f"{n} {post.title}")) for n, row in self._rows("post")]
            strands.append([replace(t, source=post.title, nearest=post.title, path=post.path) for t in asked])
        return list(filter(self._is_new, in_turns(*_staggered(strands))))

    def _rows(self, kind: str) -> list[tuple[str, list[str]]]:
        """Each with a name, which is the same in both languages."""
        return [(f"{kind} {n}", row) for n, row in enumerate(self._book["questions"].get(kind, []))]

    def _question(self, label: str, row: list[str], key: str) -> Topic:
        angle, reader, question = row
        return Topic(
            self._book["text"]["title"].format(label=label, question=question),
            angle=self._book["angles"][angle],
            audience=reader,
            why=self._book["text"]["why"].format(advice=self._book["advice"][angle]),
            kind="prompt",
            lead=key,
        )

    def _is_new(self, topic: Topic) -> bool:
        return topic.title not in self._shown and topic.lead not in self._settled


def _staggered(strands: list[list[Topic]]) -> list[list[Topic]]:
    """Each starts further on, or they would all open with the same question."""
    return [strand[place:] + strand[:place] for place, strand in enumerate(strands)]


def _label(subject: str, posts: list[Post]) -> str:
    """`Sourdough` for `sourdough`, but `SQLite` for `sqlite` if that is how the blog writes it."""
    first, space, rest = subject.partition(" ")
    if not (first.isascii() and first.islower()):
        return subject
    written = (word for post in posts for word in re.findall(r"[A-Za-z\d]+", post.title))
    spelling = next((word for word in written if word.lower() == first and not word.islower()), None)
    return f"{spelling or first.capitalize()}{space}{rest}"
