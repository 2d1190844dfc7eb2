"""Where a run's candidates come from: the planner, a chat window or a model. What follows is the same."""

import re
from collections.abc import Iterator
from dataclasses import replace

from blog_topics.errors import Problem
from blog_topics.llm.model import Model
from blog_topics.models import (
    LEADS_FROM_TEXT,
    Blog,
    Draft,
    Lead,
    Note,
    Order,
    Outcome,
    Picks,
    Post,
    Topic,
    Usage,
)
from blog_topics.posts.sharing import HELD_BACK, Sharing, with_known_matches
from blog_topics.repeats.archive import Archive
from blog_topics.repeats.review import review
from blog_topics.repeats.sieve import Review, Reviewer, Sieve
from blog_topics.reporter import Reporter
from blog_topics.store.history import key_of
from blog_topics.text.messages import say, section
from blog_topics.text.sentences import size_of
from blog_topics.text.words import identity
from blog_topics.topics.cards import describe_usage, style_of
from blog_topics.topics.offline import plan
from blog_topics.topics.reply import read_draft, schema_for
from blog_topics.topics.request import budget_for, candidates_for, drafting_request

REFILLS = 2

_SHORTEST_QUOTE = 4
_SHORTEST_SOURCE = 4

Place = Post | Lead | Note  # that a topic may have grown from


def fixed_questions() -> list[str]:
    return list(section("fixed_question").values())


class Source:
    """What the three have in common. Each adds its own way to draft, and its own notes to the outcome."""

    reviewer: Reviewer | None = None

    def __init__(self, blog: Blog, order: Order) -> None:
        self.blog, self.order = blog, order  # the blog as far as this source gets to see it
        self._drafts: list[Draft] = []

    def draft(self, sieve: Sieve, picks: Picks) -> list[Topic] | None:
        """Candidates, the best first. None if there is no use in asking again."""
        raise NotImplementedError

    def outcome(self, picks: Picks, blog: Blog) -> Outcome:
        """The cards of a finished run. `blog` is the whole blog."""
        order, style = self.order, style_of(blog.preferences)
        topics = [replace(t, style=style, passages=blog.passages(_subject(t, order))) for t in picks.kept]
        dropped = {item.title: item for item in picks.dropped[::-1]}  # a refill may bring a title again
        unused = [topic for draft in self._drafts for topic in draft.topics if topic.title in dropped]
        asked = next((draft.questions for draft in self._drafts if draft.questions), [])
        notes = []
        if len(topics) < order.count:
            why = "note.used_up" if asked else "note.too_few" if topics else "note.none_new"
            notes.append(say(why, count=len(topics), wanted=order.count))
        outcome = Outcome(order.direction, None, topics, list(dropped.values())[::-1], wanted=order.count)
        questions = asked or ([] if blog.posts or blog.lately else fixed_questions())
        return replace(outcome, notes=notes, questions=questions, unused=unused)


class Planner(Source):
    def draft(self, sieve: Sieve, picks: Picks) -> list[Topic] | None:
        if self._drafts:
            return None
        self._drafts.append(Draft(plan(self.blog, self.order, sieve.published)))
        return self._drafts[0].topics

    def outcome(self, picks: Picks, blog: Blog) -> Outcome:
        outcome = super().outcome(picks, blog)
        notes = [say("note.offline")]
        if self.order.focus and all(topic.kind == "prompt" for topic in outcome.topics):
            notes.append(say("note.nothing_fits", direction=self.order.focus))
        plain = [topic.title for topic in outcome.topics if topic.kind not in LEADS_FROM_TEXT]
        if any(topic.kind in LEADS_FROM_TEXT for topic in (*outcome.topics, *outcome.unused)):
            outcome = replace(outcome, from_text=self.blog.folder, not_from_text=plain)
        # A revisit is only the planner's own guess, so there is no news in its being dropped.
        guesses = {lead.text for lead in self.blog.leads if lead.kind == "revisit"}
        dropped = [item for item in outcome.dropped if item.title not in guesses]
        is_answered = any(note.date == self.order.today.isoformat() for note in self.blog.lately)
        questions = [] if is_answered else fixed_questions()
        return replace(outcome, notes=notes + outcome.notes, dropped=dropped, questions=questions)


class Pasted(Source):
    def __init__(self, blog: Blog, order: Order, reply: Draft, from_text: str | None) -> None:
        super().__init__(blog, order)
        self._reply = replace(reply, topics=[verified(topic, blog) for topic in reply.topics])
        # A quotation from a post shows that the window had text, however it came by it.
        titles = {post.title for post in blog.posts}
        had_text = any(t.path and (t.quote or t.source not in titles) for t in self._reply.topics)
        self._from_text = from_text or (blog.folder if had_text else None)

    def draft(self, sieve: Sieve, picks: Picks) -> list[Topic] | None:
        if self._drafts:
            return None
        self._drafts.append(self._reply)
        return self._reply.topics

    def outcome(self, picks: Picks, blog: Blog) -> Outcome:
        outcome = super().outcome(picks, blog)
        unused, notes = [*picks.spare, *outcome.unused], [say("note.pasted"), *outcome.notes]
        return replace(outcome, pasted=True, notes=notes, from_text=self._from_text, unused=unused)


class Api(Source):
    def __init__(self, blog: Blog, order: Order, model: Model, sharing: Sharing, reporter: Reporter) -> None:
        super().__init__(sharing.blog(blog), order)
        self._model, self._reporter = model, reporter
        self._budget = budget_for(order, model.connection.prompt_tokens)
        self.reviewer = self._review if sharing.notes else None  # which would send the titles
        model.usage = Usage()

    def draft(self, sieve: Sieve, picks: Picks) -> list[Topic] | None:
        # A model that asks, and gives few topics, is saying that it has no more good ones.
        has_no_more = any(d.questions and len(d.topics) < self.order.count for d in self._drafts)
        if has_no_more or len(self._drafts) > REFILLS:
            return None
        dropped = with_known_matches(picks.dropped, self.blog) if self.reviewer else []
        picks = replace(picks, dropped=tuple(dropped))
        request = drafting_request(self.blog, self.order, self._budget, picks)
        schema = schema_for(candidates_for(self.order, self._budget))
        step = "progress.refilling" if self._drafts else "progress.drafting"
        try:
            with self._reporter.working(say(step, model=self._model.connection.model)):
                draft = self._model.ask_json(request, schema, lambda reply: read_draft(reply.answer))
        except Problem as problem:
            if not picks.kept:
                raise
            self._reporter.warn(say("warning.refill_failed", problem=problem))
            return None
        topics = [verified(topic, self.blog) for topic in draft.topics]
        self._drafts.append(Draft(topics, draft.questions))
        return topics

    def outcome(self, picks: Picks, blog: Blog) -> Outcome:
        outcome = super().outcome(picks, blog)
        name, usage = self._model.connection.model, self._model.usage
        reviewed = bool(picks.reviews) and all(picks.reviews)
        notes = [say("note.reviewed" if reviewed else "note.not_reviewed", model=name), describe_usage(usage)]
        outcome = replace(outcome, model=name, reviewed=reviewed, usage=usage)
        return replace(outcome, notes=notes + outcome.notes, from_text=self.blog.folder)

    def _review(self, topics: list[Topic], sieve: Sieve, picks: Picks) -> Review:
        earlier = (t for run in self.blog.history for t in (*run.topics, *run.adopted) if t != HELD_BACK)
        archives = [
            sieve.published,
            Archive(filter(sieve.knows, earlier)),
            Archive(topic.title for topic in picks.kept),
        ]
        return review(
            self._model, self._reporter, topics, self.blog, archives, self._budget, sieve.avoid, twins=True
        )


def _subject(topic: Topic, order: Order) -> str:
    """The words of a template say nothing of what a topic is about."""
    if topic.kind == "prompt":
        return topic.source or order.direction
    return (topic.source or "") if topic.kind == "revisit" else topic.title


def verified(topic: Topic, blog: Blog) -> Topic:
    """In the blogger's own wording, and credited to the place that it is found in."""
    named = _named(topic.source or "", blog)
    bare = replace(topic, source=None, quote=None, lead=key_of(topic.title))
    for place in _places(named, topic.quote, blog):
        text = " ".join([place.quote, *place.outline]) if isinstance(place, Lead) else place.text
        if quote := _found_in(text, topic.quote or ""):
            return replace(_from(place, bare), quote=quote)
    return _from(named, bare) if named else bare


def _from(place: Place, topic: Topic) -> Topic:
    if isinstance(place, Note):
        return replace(topic, source=place.text, quote=place.text)
    if isinstance(place, Post):
        return replace(topic, source=place.title, path=place.path)
    return replace(topic, source=place.source, path=place.path, lead=place.key)


def _places(named: Place | None, quote: str | None, blog: Blog) -> Iterator[Place]:
    if not quote:
        return
    yield from blog.lately
    yield from (lead for lead in blog.leads if lead.kind in ("promise", "idea"))
    if named:
        yield named
    paths = [passage.path for passage in blog.passages(quote)]
    yield from (post for post in blog.posts if post.path in paths)


def _named(claimed: str, blog: Blog) -> Place | None:
    """A model may copy a line whole, with its date, tags or notes, or only a part of it."""
    places: dict[str, Place] = {note.text: note for note in blog.lately}
    places |= {post.title: post for post in blog.posts}
    places |= {lead.source: lead for lead in blog.leads if lead.kind in ("idea", "draft", "stub")}
    if not claimed or claimed in places:
        return places.get(claimed)
    wanted = identity(claimed.partition(" (notes: ")[0])
    held = [
        name for name in places if len(name) >= 2 and name in claimed and size_of(name) * 4 > size_of(claimed)
    ]
    # The first letters are a cheap sieve for a very long archive.
    alike = (name for name in places if claimed[:2].lower() in name.lower())
    holding = (name for name in alike if len(wanted) >= _SHORTEST_SOURCE and wanted in identity(name))
    return places.get(next(holding, None) or max(held, key=len, default=""))


def _found_in(text: str, quote: str) -> str | None:
    """Punctuation, spacing and case may differ, and an ellipsis may leave words out."""
    parts = [re.findall(r"[^\W_]", part) for part in re.split(r"…+|\.{3,}", quote)]
    if size_of("".join(letter for part in parts for letter in part)) < _SHORTEST_QUOTE:
        return None
    pattern = r"(?s:.{0,200}?)".join(r"[\W_]{0,6}".join(map(re.escape, part)) for part in parts if part)
    found = re.search(pattern + r"[)）”」]?[。！？.!?]?", text, re.IGNORECASE)
    return " ".join(found[0].split()) if found else None
