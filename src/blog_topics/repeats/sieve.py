"""Keep the candidates that are new, and record what each of the others matched."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from blog_topics.models import RECENT_RUNS, Blog, Dropped, Post, Reason, Run, Selection, Topic, marks_in
from blog_topics.repeats import scoring
from blog_topics.repeats.archive import Archive, Match
from blog_topics.store.preferences import avoided, avoided_in

ArchiveMaker = Callable[[Iterable[str]], Archive]

# How much of a model's title the old one must hold. A model that names a post as its source knew of it,
# so that title need only add a little.
_SAID_BEFORE = 0.6
_SAID_BY_ITS_SOURCE = 0.8


@dataclass(frozen=True)
class Review:
    """What a model said of some candidates, by title."""

    matches: dict[str, str] = field(default_factory=dict)
    covered: set[str] = field(default_factory=set)  # matched by a post's text, not by its title
    unread: set[str] = field(default_factory=set)  # nothing can be told of these from the reply
    shown: set[str] = field(default_factory=set)  # the old titles that it was given


Reviewer = Callable[[list[Topic], "Sieve", Selection], Review]


class Sieve:
    """What a candidate must not repeat. It holds nothing of the run itself."""

    def __init__(self, blog: Blog, make_archive: ArchiveMaker = Archive) -> None:
        self.published = make_archive(post.title for post in blog.posts)
        self.avoid = avoided(blog.preferences)
        recent = [title for run in blog.history[-RECENT_RUNS:] for title in run.topics]
        self._reasons: dict[str, Reason] = dict.fromkeys(recent, "suggested")
        self._reasons |= {title: "published" for run in blog.history for title in run.published}
        self._reasons |= {lead.text: "rejected" for lead in blog.dismissed}
        self._reasons |= marks_in(blog.history)
        self._dismissed = {lead.key: lead.text for lead in blog.dismissed}
        self._posts = {post.title: post for post in blog.posts}
        self._earlier = make_archive(self._reasons)

    def sift(
        self, candidates: Sequence[Topic], selection: Selection, wanted: int, reviewer: Reviewer | None = None
    ) -> Selection:
        """With a reviewer, only the very same title is dropped unseen. The doubtful are its to judge."""
        kept, spare, dropped = list(selection.kept), list(selection.spare), list(selection.dropped)
        review, reviews = None, selection.reviews
        if reviewer:
            doubtful: list[Topic] = []
            for topic in candidates:
                if objection := self._objection(topic, kept + doubtful, scoring.SAME):
                    dropped.append(objection)
                else:
                    doubtful.append(topic)
            candidates = doubtful
            if doubtful:
                review = reviewer(doubtful, self, selection)
                reviews += (not review.unread,)

        for topic in candidates:
            is_needed = len(kept) < wanted
            # A note that just missed the list is still checked: it helps to hear that it is written.
            is_checked = is_needed or (topic.kind == "idea" and len(spare) < wanted)
            if review and (match := review.matches.get(topic.title)):
                reason = "covered" if topic.title in review.covered else self._reason_for(match)
                dropped.append(Dropped(topic.title, reason, match))
            elif is_checked and (objection := self._local_objection(topic, kept, review)):
                dropped.append(objection)
            elif is_needed:
                kept.append(self._with_nearest(topic))
            else:
                spare.append(topic)
        return Selection(tuple(kept), tuple(spare), tuple(dropped), reviews)

    def sift_again(self, selection: Selection, wanted: int, late: list[Run]) -> Selection:
        """Against runs that came late. What they have just shown cannot even return."""
        shown = {title for run in late for title in run.topics}
        others = [topic for topic in (*selection.kept, *selection.spare) if topic.title not in shown]
        return self.sift(others, replace(selection, kept=(), spare=()), wanted)

    def _local_objection(self, topic: Topic, kept: list[Topic], review: Review | None) -> Dropped | None:
        if not review or topic.title in review.unread:
            return self._objection(topic, kept, scoring.REPEAT)
        # The review cannot clear a likeness to a title that was held back from it.
        match = self._earlier.closest(topic.title)
        if match and match.repeat and match.title not in review.shown:
            return Dropped(topic.title, self._reasons[match.title], match.title)
        return None

    def _objection(self, topic: Topic, batch: list[Topic], threshold: float) -> Dropped | None:
        title = topic.title
        for post in (Post(title), self._posts.get(topic.source or "")):
            if post and (entry := avoided_in(post, self.avoid)):
                return Dropped(title, "avoid", entry)
        # A question repeats its direction, and a promise was compared with the later posts when it was found.
        threshold = scoring.SAME if _is_templated(topic) else threshold
        for match in self.published.matches(title):
            if match.score >= threshold and not self._goes_further(topic, match):
                return Dropped(title, "published", match.title)
        if topic.lead in self._dismissed:
            return Dropped(title, "rejected", self._dismissed[topic.lead])
        earlier = self._earlier.closest(title, ignoring=title if topic.returning else None)
        if earlier and earlier.score >= threshold:
            return Dropped(title, self._reasons[earlier.title], earlier.title)
        for other in batch:
            # Weighed by the published list, as the batch is too short to tell which words are rare.
            if self.published.likeness(title, other.title) >= threshold:
                return Dropped(title, "twin", other.title)
        return None

    def _goes_further(self, topic: Topic, match: Match) -> bool:
        """Whether a model's title, though like an old one, is a next step."""
        if topic.kind != "model" or match.score == scoring.SAME:
            return False
        new, old = self.published.parse(topic.title), self.published.parse(match.title)
        if topic.source == match.title and new.denied != old.denied:  # such as "Why I no longer use it"
            return True
        most = _SAID_BY_ITS_SOURCE if topic.source == match.title else _SAID_BEFORE
        # A paraphrase that the embedding found is in other words too, but says nothing else.
        return new.share_in(old, new.words) < most and scoring.score(new, old) >= scoring.REPEAT

    def knows(self, title: str) -> bool:
        """Whether an earlier suggestion still counts: it is recent, or it has a mark."""
        return title in self._reasons

    def _with_nearest(self, topic: Topic) -> Topic:
        # A template's own words make a likeness meaningless.
        match = None if _is_templated(topic) else self.published.closest(topic.title)
        return replace(topic, nearest=match.title) if match and match.near else topic

    def _reason_for(self, match: str) -> Reason:
        if match in self.published.titles:
            return "published"
        return "avoid" if match in self.avoid else self._reasons.get(match, "twin")


def _is_templated(topic: Topic) -> bool:
    """Offline questions repeat the direction and a template, so they look alike."""
    return topic.kind in ("prompt", "promise")
