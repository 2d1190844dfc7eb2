"""Where a run's candidates come from: the blogger's own leads, a chat window or a model."""

from dataclasses import replace

from blog_topics.errors import Problem
from blog_topics.llm.model import Model
from blog_topics.models import Blog, Draft, Outcome, RunOptions, Selection, Topic, Usage
from blog_topics.posts.subjects import popular
from blog_topics.privacy import Gate
from blog_topics.repeats.archive import Archive
from blog_topics.repeats.review import review
from blog_topics.repeats.sieve import Review, Reviewer, Sieve
from blog_topics.reporter import Reporter
from blog_topics.store.records import Prompt
from blog_topics.text.messages import say
from blog_topics.topics import offline, questions
from blog_topics.topics.cards import describe_usage, style_of
from blog_topics.topics.evidence import verified
from blog_topics.topics.request import budget_for, candidates_for, drafting_request

REFILLS = 2


class Engine:
    """What the three have in common. Each adds its own way to draft, and its own notes to the outcome."""

    reviewer: Reviewer | None = None

    def __init__(self, blog: Blog, options: RunOptions) -> None:
        self.blog, self.options = blog, options
        self.used = blog  # as much of it as the topics are drafted from
        self._drafts: list[Draft] = []

    def candidates(self, selection: Selection) -> list[Topic] | None:
        """The best first. None if there is no use in asking again."""
        if not (draft := self._draft(selection)):
            return None
        self._drafts.append(draft)
        return draft.topics

    def _draft(self, selection: Selection) -> Draft | None:
        raise NotImplementedError

    def outcome(self, selection: Selection) -> Outcome:
        blog, options = self.blog, self.options
        reads = {post.title: post.reads for post in popular(blog.posts)}
        topics = [
            replace(
                topic,
                style=style_of(blog.preferences),
                passages=[] if topic.kind == "prompt" else blog.passages(topic.title),
                reads=reads.get(topic.source or ""),
            )
            for topic in selection.kept
        ]
        dropped = {item.title: item for item in selection.dropped}  # a refill may bring a title again
        asked = next((draft.questions for draft in self._drafts if draft.questions), [])
        why = "note.used_up" if asked else "note.too_few" if topics else "note.none_new"
        return Outcome(
            options.direction,
            topics=topics,
            dropped=list(dropped.values()),
            unused=[topic for draft in self._drafts for topic in draft.topics if topic.title in dropped],
            questions=asked or ([] if blog.posts or blog.lately else questions.fixed()),
            notes=[say(why, count=len(topics), wanted=options.count)] if len(topics) < options.count else [],
            wanted=options.count,
            blog=blog.name,
            newest_post=max((post.date for post in blog.posts if post.date), default=None),
        )


class Offline(Engine):
    def __init__(self, blog: Blog, options: RunOptions, visible: Blog) -> None:
        """It draws only on `visible`, which is less than the blog where a model has asked for the run."""
        super().__init__(blog, options)
        self.used = visible

    def _draft(self, selection: Selection) -> Draft | None:
        return None if self._drafts else Draft(offline.candidates(self.used, self.options))

    def outcome(self, selection: Selection) -> Outcome:
        outcome, options = super().outcome(selection), self.options
        notes = [say("note.offline")]
        if options.focus and all(topic.kind == "prompt" for topic in outcome.topics):
            notes.append(say("note.nothing_fits", direction=options.focus))
        is_answered = any(note.date == options.today.isoformat() for note in self.blog.lately)
        asked = [] if is_answered else questions.fixed()
        return replace(
            outcome, engine="offline", consent_id=None, notes=notes + outcome.notes, questions=asked
        )


class Pasted(Engine):
    def __init__(self, blog: Blog, options: RunOptions, reply: Draft, prompt: Prompt) -> None:
        super().__init__(blog, options)
        self._reply, self._prompt = reply, prompt
        self.used = blog if prompt.share_notes else Blog()

    def _draft(self, selection: Selection) -> Draft | None:
        return None if self._drafts else verified(self._reply, self.blog)

    def outcome(self, selection: Selection) -> Outcome:
        outcome = replace(super().outcome(selection), engine="pasted", read=self._prompt.read)
        unused, notes = [*selection.spare, *outcome.unused], [say("note.pasted"), *outcome.notes]
        return replace(outcome, notes=notes, unused=unused, consent_id=self._prompt.consent_id)


class Api(Engine):
    def __init__(
        self, blog: Blog, options: RunOptions, model: Model, gate: Gate, reporter: Reporter, *, reviews: bool
    ) -> None:
        super().__init__(blog, options)
        self._model, self._gate, self._reporter = model, gate, reporter
        self.used = gate.blog
        self._budget = budget_for(options, model.connection.prompt_tokens)
        self._read: list[str] = []
        self.reviewer = self._review if reviews else None
        model.usage = Usage()

    def _draft(self, selection: Selection) -> Draft | None:
        from blog_topics.topics.reply import read_draft, schema_for  # slow to load, and offline needs neither

        # A model that asks, and gives few topics, is saying that it has no more good ones.
        has_no_more = any(
            draft.questions and len(draft.topics) < self.options.count for draft in self._drafts
        )
        if has_no_more or len(self._drafts) > REFILLS:
            return None
        so_far = replace(selection, dropped=tuple(self._gate.dropped(selection.dropped)))
        request = drafting_request(self._gate.blog, self.options, self._budget, so_far)
        schema = schema_for(candidates_for(self.options, self._budget))
        step = "progress.refilling" if self._drafts else "progress.drafting"
        try:
            with self._reporter.working(say(step, model=self._model.connection.model)):
                messages = self._gate.release(request.messages)
                draft = self._model.ask_json(messages, schema, lambda reply: read_draft(reply.answer))
        except Problem as problem:
            if not selection.kept:
                raise
            self._reporter.warn(say("warning.refill_failed", problem=problem))
            return None
        self._read = self._read or [post.title for post in request.read]
        return verified(draft, self.blog)

    def outcome(self, selection: Selection) -> Outcome:
        outcome = replace(super().outcome(selection), read=self._read, consent_id=self._gate.consent_id)
        name, usage = self._model.connection.model, self._model.usage
        reviewed = bool(selection.reviews) and all(selection.reviews)
        notes = [say("note.reviewed" if reviewed else "note.not_reviewed", model=name), describe_usage(usage)]
        return replace(outcome, model=name, reviewed=reviewed, usage=usage, notes=notes + outcome.notes)

    def _review(self, topics: list[Topic], sieve: Sieve, selection: Selection) -> Review:
        earlier = (title for run in self._gate.blog.history for title in (*run.topics, *run.adopted))
        kept = (topic.title for topic in selection.kept)
        archives = [sieve.published, Archive(filter(sieve.knows, earlier)), Archive(kept)]
        return review(
            self._model, self._reporter, topics, self._gate, archives, self._budget, sieve.avoid, twins=True
        )
