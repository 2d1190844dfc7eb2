"""What the assistant does for a blogger. A run is `generate`, `_read`, `_run` and `_save`."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.model import Model
from blog_topics.llm.settings import Connection, Settings
from blog_topics.memory import Memory
from blog_topics.models import (
    TOPICS_PER_RUN,
    Blog,
    Draft,
    Idea,
    Jotted,
    Lead,
    LookAlike,
    Note,
    Order,
    Outcome,
    Picks,
    Post,
    Queued,
    Verdict,
    newest_first,
)
from blog_topics.posts import queue, reading, sample
from blog_topics.posts.importing import Importer
from blog_topics.posts.linking import FolderLink
from blog_topics.posts.related import SOMEWHAT, related_posts
from blog_topics.posts.sharing import NOTHING, Sharing
from blog_topics.posts.subjects import Subject, subjects_of
from blog_topics.repeats import review, semantic
from blog_topics.repeats.sieve import ArchiveMaker, Sieve
from blog_topics.store import history
from blog_topics.store.link import WINDOW
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, outgoing, own_words, slug, typed_line
from blog_topics.text.words import identity
from blog_topics.topics import briefs, cards
from blog_topics.topics.offline import topic_from
from blog_topics.topics.reply import read_pasted, read_pasted_plan
from blog_topics.topics.request import as_one_text, drafting_request, order_for
from blog_topics.topics.sources import Api, Pasted, Planner, Source, fixed_questions
from blog_topics.workspace import LATELY, MEMORY, OUTPUTS, Workspace, free_name


class Assistant:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.reporter = workspace.reporter
        self.memory = Memory(workspace)
        self.folder = FolderLink(workspace, self.memory)
        self.importer = Importer(workspace, self.memory)
        self._today = date.today  # the backtest turns this back
        self._model: Model | None = None
        self._archive_makers: dict[str, ArchiveMaker] = {}

    # A run

    def generate(
        self,
        direction: str,
        *,
        offline: bool = False,
        share_notes: bool = True,
        count: int = TOPICS_PER_RUN,
        like: int | None = None,
        run: int | None = None,
        asker: Sharing | None = None,
        short: bool = False,
    ) -> Outcome:
        """New topics, perhaps `like` one of a `run`. `asker` is what a model that asks for them may see."""
        model = None if offline else self.model()
        if model:
            sharing = self._sharing(model).within(asker) if share_notes else NOTHING
            order = order_for(self.memory, self._today(), direction, count, like, run, sharing, short)
            blog = self._read(order)
            return self._run(blog, Api(blog, order, model, sharing, self.reporter))
        order = order_for(self.memory, self._today(), direction, count, like, run, asker)
        blog = self._read(order, offline=True)
        return self._run(blog, Planner(asker.blog(blog) if asker else blog, order))

    def _read(self, order: Order, *, offline: bool = False) -> Blog:
        """Step 1: read, and say what was found."""
        blog = self._blog(order.direction)
        queue.waiting(self.workspace, self.memory, blog.posts)  # which notes the topics published since
        for complaint in self.memory.complaints():
            self.reporter.warn(complaint)
        self._say_if_empty(blog.posts)
        counts = {name: len(getattr(blog, name)) for name in ("preferences", "history", "posts", "ideas")}
        lately = say("notice.loaded_lately", count=len(blog.lately)) if blog.lately else ""
        self.reporter.notice(say("notice.loaded", **counts) + lately)
        if sample.is_in(blog):
            self.reporter.notice(say("notice.sample"))
        if offline:
            return blog
        return replace(blog, history=[run.for_a_model() for run in blog.history])

    def _blog(self, direction: str = "", *, with_closed: bool = False) -> Blog:
        """The blogger's lists and memory as they are at this moment, with their posts and leads."""
        blog = Blog(
            preferences=self.memory.preferences(),
            history=self.memory.history(),
            posts=tools.read_published_topics(self.workspace),
            ideas=tools.read_ideas(self.workspace),
            lately=tools.read_lately(self.workspace),
        )
        return reading.with_leads(blog, self.workspace, self.memory, self._today(), direction, with_closed)

    def _run(self, blog: Blog, source: Source) -> Outcome:
        """Steps 2 and 3: draft candidates, and keep those that are new, until there are enough."""
        wanted = source.order.count
        sieve = self._sieve(blog)
        picks = Picks()
        while len(picks.kept) < wanted:
            candidates = source.draft(sieve, picks)
            if candidates is None:
                break
            picks = sieve.sift(candidates, picks, wanted, source.reviewer)
        self.reporter.checkpoint()

        with ExitStack() as turn:  # runs save one at a time, so that two never give the same topic
            with suppress(Problem):  # where nothing can be locked, saving will say why
                turn.enter_context(self.workspace.lock(OUTPUTS))
            late = self.memory.history()[len(blog.history) :]  # runs that were saved meanwhile
            if late:
                blog = replace(blog, history=blog.history + late)
                picks = self._sieve(blog).sift_again(picks, wanted, late)
            return self._save(source.outcome(picks, blog), source, blog)

    def _save(self, outcome: Outcome, source: Source, blog: Blog) -> Outcome:
        """Step 4. A failure is recorded, not raised: the topics may have been paid for, and are shown."""
        if not outcome.topics:
            if outcome.questions and outcome.engine != "offline":
                with suppress(Problem), self.memory.file.change() as document:
                    history.put_questions(document, outcome)
            return outcome
        today, taken = source.order.today, blog.files_named
        errors = []
        report = free_name(self.workspace, f"{OUTPUTS}/{today}-{slug(outcome.direction)}", ".md", taken)
        next_id = max((run.id for run in blog.history), default=0) + 1
        cards_file = free_name(self.workspace, history.cards_stem(today, next_id), ".json")
        with self.workspace.announced(report, cards_file, MEMORY):
            try:
                text = cards.markdown(outcome, source.blog, today)
                output = tools.write_output(self.workspace, today, outcome.direction, text, taken)
                outcome = replace(outcome, output=output)
            except Problem as problem:
                errors.append(str(problem))
            try:
                newest = max((post.date for post in blog.posts if post.date), default=None)
                outcome = replace(outcome, run=self.memory.add_run(today, outcome, newest))
            except Problem as problem:
                errors.append(str(problem))
        return replace(outcome, save_errors=errors)

    # The same run through a chat window

    def prompt(
        self,
        direction: str,
        *,
        count: int = TOPICS_PER_RUN,
        like: int | None = None,
        run: int | None = None,
        share_notes: bool = True,
        short: bool = False,
    ) -> str:
        """The drafting request as one text, for any chat window. `answer` takes the reply."""
        sharing = self.folder.sharing(WINDOW) if share_notes else NOTHING
        order = order_for(self.memory, self._today(), direction, count, like, run, sharing, short)
        shared = sharing.blog(self._read(order))
        request = drafting_request(shared, order, Settings(self.workspace).prompt_budget())
        self.memory.remember_prompt(order.direction, count, shared.folder)
        return as_one_text(request)

    def save_prompt(self, text: str) -> Path:
        """For when there is no clipboard."""
        name = self.workspace.create(f"{OUTPUTS}/{self._today()}-prompt", ".txt", text.encode("utf-8"))
        return self.workspace.root / name

    def answer(self, reply: str) -> Outcome:
        draft = read_pasted(reply)
        direction, count, from_text = self.memory.last_prompt()
        order = order_for(self.memory, self._today(), direction, count)
        blog = self._read(order)
        return self._run(blog, Pasted(blog, order, draft, from_text))

    def more(self, run_id: int | None = None, count: int = TOPICS_PER_RUN) -> Outcome | None:
        """A new run from what a chat window's reply had to spare. None if nothing new is left."""
        earlier = self.memory.cards(self.memory.run(run_id))
        spare = history.spare_topics(earlier, self.memory.history())
        if not spare:
            return None
        order = order_for(self.memory, self._today(), earlier.direction, min(count, len(spare)))
        blog = self._read(order)
        still_open = self.questions()
        draft = Draft(spare, [question for question in earlier.questions if question in still_open])
        outcome = self._run(blog, Pasted(blog, order, draft, earlier.from_text))
        return outcome if outcome.topics else None

    # What is new with the blogger

    def questions(self, asker: Sharing | None = None) -> list[str]:
        """Those that are still open."""
        from_text = self.memory.file.table("questions").get("from_text") or None
        if asker and not asker.allows(from_text):
            return []
        if reading.is_new_blog(self.workspace, self.memory):
            return fixed_questions()
        return history.open_questions(self.memory.file)

    def add_lately(self, text: str, question: str | None = None) -> bool:
        """Note it under today's date, and close the `question` that it answers. False if it is there."""
        note = Note(self._today().isoformat(), own_words(text, limits.NOTE_CHARS))
        if not note.text:
            raise UsageProblem("empty")
        if question not in history.open_questions(self.memory.file):
            return tools.add_lately(self.workspace, note)
        with self.workspace.announced(LATELY, MEMORY):
            added = tools.add_lately(self.workspace, note)
            history.close_question(self.memory.file, question)
        return added

    # What is written, and what is not

    def read(self) -> Blog:
        """The posts, preferences and history as they are now."""
        return reading.read_written(self.workspace, self.memory)

    def check(
        self, titles: list[str], *, offline: bool = False, asker: Sharing | None = None
    ) -> list[Verdict]:
        """Which of these are already published?"""
        lines = [typed_line(title) for title in titles]
        if not all(lines):
            raise UsageProblem("empty")
        model = None if offline else self.model()
        blog = self.read()
        self._say_if_empty(blog.posts)
        published = self._archive_maker()(post.title for post in blog.written)
        visible = asker.blog(blog) if asker else blog
        verdicts = [review.local_verdict(title, published, visible) for title in lines]
        if model:
            shared = self._sharing(model).within(asker).blog(blog)
            verdicts = review.reviewed(verdicts, published, shared, model, self.reporter)
        # Each title goes back as it came, so that a script can pair it with its question.
        return [replace(v, title=clean(title).strip()) for v, title in zip(verdicts, titles, strict=True)]

    def published(self, search: str = "", *, in_text: bool = False) -> list[Post]:
        """The posts whose title, date or tags (with `in_text`, or text) hold every word of the search."""
        posts = reading.search_posts(self.workspace, self.memory, typed_line(search), in_text)
        if not search.strip():
            self._say_if_empty(posts)
        return posts

    def related(self, subject: str, most: int, asker: Sharing | None = None) -> list[Post]:
        """The posts nearest to a subject. With no subject, the newest."""
        blog = asker.blog(self.read()) if asker else self.read()
        subject = typed_line(subject)
        return (related_posts(blog, subject, SOMEWHAT) if subject else newest_first(blog.posts))[:most]

    def subjects(self, most: int) -> list[Subject]:
        return subjects_of(reading.search_posts(self.workspace, self.memory), self._today(), most)

    def ideas(self) -> list[Idea]:
        """The open notes, less those that are dismissed or whose topic has been published."""
        return queue.open_ideas(self.workspace, self.memory)

    def leads(self, asker: Sharing | None = None) -> list[Lead]:
        """The best first, less those that turn out to be written or are to be avoided."""
        blog = self._blog()
        sieve, leads = self._sieve(blog), (asker.blog(blog) if asker else blog).leads
        return [lead for lead in leads if not sieve.written_or_avoided(topic_from(lead))]

    def add_idea(self, text: str) -> Jotted:
        text = own_words(text)
        if not text:
            raise UsageProblem("empty")
        was_dismissed = history.undismiss(self.memory.file, history.key_of(text))
        if noted := [idea.text for idea in self.ideas() if identity(idea.text) == identity(text)]:
            return Jotted(text, added=was_dismissed, noted_as=noted[0])
        verdict = self.check([text], offline=True)[0]
        # A likeness may be mistaken, and a thought must not be lost to that.
        added = verdict.score < 1
        if added:
            tools.add_idea(self.workspace, text)
        return Jotted(text, added, written_as=verdict.match)

    def dismiss(self, ids: Sequence[str]) -> list[str]:
        """Never list or offer these ideas and leads again. Returns their texts."""
        leads = {lead.key: lead for lead in self._blog(with_closed=True).leads}
        if unknown := [key for key in ids if key not in leads]:
            raise UsageProblem("no_such_lead", id=typed_line(unknown[0]))
        chosen = [leads[key] for key in dict.fromkeys(ids)]
        history.dismiss(self.memory.file, chosen)
        return [lead.text for lead in chosen]

    # From an adopted topic to a published post

    def queue(self) -> list[Queued]:
        """Adopted and not yet published, oldest first."""
        return queue.waiting(self.workspace, self.memory)

    def look_alikes(self) -> list[LookAlike]:
        """New posts that may be queued topics. Each is to be put to the blogger, and then to `settle`."""
        waiting = self.queue()
        return queue.look_alikes(self.workspace, self.read(), waiting) if waiting else []

    def settle(self, look_alike: LookAlike, *, is_the_same: bool) -> None:
        queue.settle(self.memory, look_alike, is_the_same)

    def brief(self, number: int, run: int | None = None, *, develop: bool = False) -> str:
        """Write a file to start writing from. Returns its name. With `develop`, the model plans the post."""
        found, plan = self.memory.run(run), None
        found.topic(number)
        if develop:
            try:
                if not (model := self.model()):
                    raise Problem("no_model_for_brief")
                sharing = self._sharing(model)
                request = briefs.request(self.memory, self._blog(), found, number, sharing, self._today())
                plan = briefs.ask_for_plan(model, request, self.reporter)
            except Problem as problem:
                self.reporter.warn(say("warning.plain_brief", problem=problem))
        return briefs.write(self.memory, self.folder, found, number, plan, self._today())

    def brief_prompt(self, number: int, run: int | None = None) -> str:
        """The request for a brief as one text, for any chat window. `answer_brief` takes the reply."""
        found, sharing = self.memory.run(run), self.folder.sharing(WINDOW)
        request = briefs.request(self.memory, self._blog(), found, number, sharing, self._today())
        briefs.await_reply(self.memory, found.id, number)
        return as_one_text(request)

    def answer_brief(self, reply: str) -> str:
        if not (awaited := briefs.awaited(self.memory)):
            raise UsageProblem("no_brief_awaited")
        run_id, number = awaited
        run, plan = self.memory.run(run_id), read_pasted_plan(reply)
        return briefs.write(self.memory, self.folder, run, number, plan, self._today())

    def publish(
        self, title: str, topic: int | None = None, run: int | None = None, text: str | None = None
    ) -> bool:
        """Add a title to the list, dated today, and close its `topic`. False if it is there already."""
        post = Post(outgoing(typed_line(title)), self._today().isoformat())
        return queue.publish(self.memory, self.importer, post, text, topic, run)

    # The model

    def model(self) -> Model | None:
        """The configured model, or None when offline. `.env` is read each time, so an edit counts at once."""
        connection = Settings(self.workspace).connection()
        if connection is None:
            return None
        if self._model is None or self._model.connection != connection:
            self._model = Model(connection, self.reporter)
        return self._model

    def try_connection(self, connection: Connection) -> None:
        with self.reporter.working(say("progress.connecting", model=connection.model)):
            Model(connection, self.reporter).greet()

    def models_on_server(self, connection: Connection) -> list[str]:
        return Model(connection, self.reporter).names_on_server()

    def _sharing(self, model: Model) -> Sharing:
        return self.folder.sharing(model.connection.base_url)

    def _sieve(self, blog: Blog) -> Sieve:
        return Sieve(blog, self._archive_maker())

    def _archive_maker(self) -> ArchiveMaker:
        settings = Settings(self.workspace)
        name = settings.get(semantic.SETTING)
        if name not in self._archive_makers:
            self._archive_makers[name] = semantic.archive_maker(settings)
        return self._archive_makers[name]

    def _say_if_empty(self, posts: Sequence[Post]) -> None:
        if not posts:
            self.reporter.notice(say("notice.nothing_published"))
