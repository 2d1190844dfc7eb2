"""What the assistant does for a blogger, one method for each thing.

Front ends call these, and use `memory` for preferences, settings and history.
A run is `generate`: `_read` the blog, let an engine draft and the sieve check in `_run`, and `_save`.
What a model gets to see of the blog is decided in privacy.py, by the `Gate` that its request is built from.
Wherever a method takes a `topic`, that is its number in the run, counting from 1, or its title.
"""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.model import Model
from blog_topics.llm.settings import Connection, Settings
from blog_topics.memory import Memory
from blog_topics.models import (
    MOST_TOPICS,
    TOPICS_PER_RUN,
    Blog,
    Draft,
    Idea,
    IdeaResult,
    Lead,
    LookAlike,
    Mark,
    Note,
    Outcome,
    Plan,
    Post,
    Queued,
    Run,
    RunOptions,
    Selection,
    Topic,
    Verdict,
    Way,
)
from blog_topics.posts import leads, queue, sample
from blog_topics.posts.library import is_imported, is_same
from blog_topics.posts.reading import Reader
from blog_topics.posts.subjects import Subject, subjects_of
from blog_topics.privacy import WINDOW, Consent, ConsentQuestion, Gate
from blog_topics.repeats import review, semantic
from blog_topics.repeats.sieve import ArchiveMaker, Sieve
from blog_topics.store.records import Prompt
from blog_topics.text.dates import parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, outgoing, own_words, typed_line
from blog_topics.text.words import identity, key_of
from blog_topics.topics import cards, questions, request
from blog_topics.topics.engines import Api, Engine, Offline, Pasted
from blog_topics.workspace import MEMORY, OUTPUTS, POSTS, PUBLISHED, REQUEST, Workspace


class _OnFirstUse:
    """A module that is imported when it is first needed, which for most commands is never."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(f"blog_topics.{self._name}"), attribute)


# These load the readers of files and sites, or pydantic's models, and would hold up the menu.
if TYPE_CHECKING:
    from blog_topics.posts import importing, linking
    from blog_topics.topics import briefs
    from blog_topics.topics import reply as replies
else:
    importing, linking = _OnFirstUse("posts.importing"), _OnFirstUse("posts.linking")
    briefs, replies = _OnFirstUse("topics.briefs"), _OnFirstUse("topics.reply")


class Assistant:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.reporter = workspace, workspace.reporter
        self.memory = Memory(workspace)
        self._records = self.memory.records
        self._consent = Consent(self._records, self.reporter)
        self._reader = Reader(workspace, self.memory, self._consent.answers)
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
        wish: str = "",
        short: bool = False,
        asker: Gate | None = None,
    ) -> Outcome:
        """New topics, perhaps `like` one of a `run`. `asker` is the gate of a model that asks for them."""
        model = None if offline else self.model()
        options, liked_run = self._options(direction, count, like, run, wish, short)
        blog = self._read(options, for_a_model=model is not None)
        if model:
            recipients = [model.connection.base_url, *(asker.recipients if asker else ())]
            gate = self._gate_for_a_run(recipients, blog, options, liked_run, share_notes)
            engine = Api(blog, options, model, gate, self.reporter, reviews=share_notes)
            return self._run(engine, self._consent.inherited(asker))
        visible = self._gate_for_a_run(asker.recipients, blog, options, liked_run).blog if asker else blog
        inherited = self._consent.inherited(asker, liked_run, options.like)
        return self._run(Offline(blog, options, visible), inherited)

    def _read(self, options: RunOptions, *, for_a_model: bool) -> Blog:
        """Step 1: read the lists, the posts and the memory, and say what was found."""
        blog = self._blog(with_leads=True, direction=options.direction)
        self._reader.report(blog, options.direction)
        return replace(blog, history=[run.for_a_model() for run in blog.history]) if for_a_model else blog

    def _run(self, engine: Engine, inherited: str | None = None) -> Outcome:
        """Steps 2 and 3: draft candidates, and keep those that are new, until there are enough."""
        blog, wanted = engine.blog, engine.options.count
        sieve, selection = self._sieve(blog), Selection()
        while len(selection.kept) < wanted and (candidates := engine.candidates(selection)) is not None:
            selection = sieve.sift(candidates, selection, wanted, engine.reviewer)
        self.reporter.checkpoint()

        with ExitStack() as turn:  # runs save one at a time, so that two never give the same topic
            with suppress(Problem):  # where nothing can be locked, saving will say why
                turn.enter_context(self.workspace.lock(OUTPUTS))
            known = {run.id for run in blog.history}
            if late := [run for run in self._reader.history(blog.name) if run.id not in known]:
                sieve = self._sieve(replace(blog, history=blog.history + late))
                selection = sieve.sift_again(selection, wanted, late)
            outcome = engine.outcome(selection)
            return self._save(replace(outcome, consent_id=outcome.consent_id or inherited), engine.used)

    def _save(self, outcome: Outcome, used: Blog) -> Outcome:
        """Step 4. A failure is recorded, not raised: the topics may have been paid for, and are shown."""
        questions.keep(self._records, outcome)
        if not outcome.topics:
            return outcome
        today, name = self._today(), outcome.direction or outcome.topics[0].title
        taken = self.memory.files_named()
        with self.workspace.announced(tools.output_name(self.workspace, today, name, taken), MEMORY):
            try:
                text = cards.markdown(outcome, used, today)
                outcome.output = tools.write_output(self.workspace, today, name, text, taken)
            except Problem as problem:
                outcome.save_errors.append(str(problem))
            try:
                outcome.run = self.memory.add_run(today, outcome)
            except Problem as problem:
                outcome.save_errors.append(str(problem))
        return outcome

    # The same run through a chat window

    def prompt(self, direction: str, *, share_notes: bool = True, **wanted: Any) -> str:
        """The request as one text, for any chat window. Takes `generate`'s options."""
        options, liked_run = self._options(direction, **wanted)
        gate = self._gate_for_a_run(
            [WINDOW], self._read(options, for_a_model=True), options, liked_run, share_notes
        )
        made = request.drafting_request(gate.blog, options, self._budget())
        return self._await_reply(
            gate, made, Prompt(options.direction, options.count, share_notes=share_notes)
        )

    def posts_in_prompt(self) -> list[str]:
        """The titles of those whose text is in the last `prompt` or `brief_prompt`."""
        state = self._records.state()
        return (state.last_brief_prompt or state.last_prompt or Prompt()).read

    def save_prompt(self, text: str) -> Path:
        """For when there is no clipboard. There is one such file, which the next request replaces."""
        self.workspace.write_text(REQUEST, text)
        return self.workspace.root / REQUEST

    def answer(self, reply: str) -> Outcome:
        """A run from a chat window's reply to the last `prompt`."""
        draft = replies.read_pasted(reply)
        prompt = self._records.state().last_prompt or Prompt(consent_id=None)
        options, _ = self._options(prompt.direction, prompt.count)
        return self._run(Pasted(self._read(options, for_a_model=True), options, draft, prompt))

    def more(self, run_id: int | None = None, count: int = TOPICS_PER_RUN) -> Outcome | None:
        """A new run from what a chat window's reply had to spare. None if nothing new is left."""
        run = self.memory.run(run_id)
        if not (spare := self.spare(run.outcome)):
            return None
        options, _ = self._options(run.direction or "", min(count, len(spare)))
        draft = Draft(spare, [question for question in self.questions() if question in run.outcome.questions])
        prompt = Prompt(consent_id=run.outcome.consent_id, read=run.outcome.read)
        outcome = self._run(Pasted(self._read(options, for_a_model=True), options, draft, prompt))
        return outcome if outcome.topics else None

    def spare(self, outcome: Outcome) -> list[Topic]:
        """The candidates that a run did not need, and that no run has shown since."""
        used = {title for run in self.memory.history() for title in run.topics}
        used.update(dropped.title for dropped in outcome.dropped)
        return [topic for topic in outcome.unused if topic.title not in used]

    # Consent

    def consent_question(self, way: Way, direction: str = "", **wanted: Any) -> ConsentQuestion | None:
        """What to ask before a run with `generate`'s options, if anything. Then call `give_consent`."""
        if not (recipient := self._recipient(way)) or self._consent.of(recipient) is False:
            return None
        options, _ = self._options(direction, **wanted)
        blog = self._blog(with_leads=True, direction=options.direction)
        return self._consent.question(recipient, request.would_read(blog, options, self._budget()))

    def brief_consent_question(
        self, way: Way, topic: int | str, run: int | None = None
    ) -> ConsentQuestion | None:
        if not (recipient := self._recipient(way)):
            return None
        blog, card = self._blog(), self.memory.run(run).card(topic)
        drafts = [post for post in blog.drafts if card.kind == "draft" and post.path == card.path]
        return self._consent.question(recipient, briefs.earlier_posts(blog, card) + drafts)

    def give_consent(
        self,
        recipient: str,
        approve: Sequence[str] = (),
        decline: Sequence[str] = (),
        *,
        everything: bool = False,
    ) -> list[Post]:
        """Agree to a recipient, and answer for posts by their ids. Returns the posts that it approved.

        `everything` approves all that are there now, except those that were left out or may be hidden.
        """
        files, wanted = self._reader.library().files, set(approve)
        if everything:
            wanted.update(
                post.id
                for post in files
                if post.approved or (post.approved is None and not post.may_be_hidden)
            )
        wanted.difference_update(decline)
        approved = [post for post in files if post.can_be_approved and post.id in wanted]
        self._consent.answer(approved, [post for post in files if post.id in decline])
        self._consent.agree([recipient], to_text=True)
        return approved

    def refuse_consent(self, recipient: str) -> None:
        """This recipient gets titles only, and is not asked about again."""
        self._consent.agree([recipient], to_text=False)

    def share(self, *, text: bool) -> list[Post]:
        """Approve every post for the model that is set and the chat window, or withdraw all consent."""
        if not self._reader.folders():
            raise UsageProblem("no_link")
        if not text:
            self._consent.end(self.recipients())
            return []
        approved = self.give_consent(WINDOW, everything=True)
        self._consent.agree(self.recipients(), to_text=True)
        return approved

    def set_approval(self, post_id: str, approved: bool) -> None:
        """Change the answer for one post or draft. Approving one reopens the question of titles only."""
        post = self.post(post_id)
        if approved:
            self._consent.answer(approve=[post])
            self._consent.ask_again()
        else:
            self._consent.answer(decline=[post])

    def recipients(self) -> list[str]:
        """The model that is set, if there is one, and the chat window."""
        with suppress(Problem):  # a broken .env is reported when the model is needed
            if model := self.model():
                return [model.connection.base_url, WINDOW]
        return [WINDOW]

    def gate(self, recipient: str, *, with_leads: bool = False) -> Gate:
        """The blog as a model in chat, or an MCP client, may see it."""
        return Gate(self._records, [recipient], self._blog(with_leads=with_leads))

    # What is new with the blogger

    def questions(self, asker: Gate | None = None) -> list[str]:
        """Those of the last run that are still open. For a blog with nothing in it yet, the fixed ones."""
        saved, state = self._records.state().questions, self.blog_state()
        if saved.open and not (saved.blog and state != "sample"):
            return saved.open if not asker or asker.inherit(saved.consent_id) else []
        return questions.fixed() if state == "empty" and not self.lately() else []

    def opening_questions(self) -> list[str]:
        """What to ask before a run: one question after two weeks with no note, and not twice in a day.

        A blog with nothing in it yet gets the three fixed ones. Pass the answers to `add_lately`.
        """
        return questions.before_a_run(self.workspace, self._records, self.questions(), self._today())

    def skip_opening_today(self) -> None:
        questions.skip_for(self._records, self._today())

    def lately(self) -> list[Note]:
        return tools.read_lately(self.workspace)

    def add_lately(self, text: str, question: str | None = None) -> bool:
        """Note it under today's date, and close the `question` that it answers. False if it is there."""
        return questions.answer(self.workspace, self._records, question, text, self._today())

    # What is written, and what is not

    def check(self, titles: list[str], *, offline: bool = False, asker: Gate | None = None) -> list[Verdict]:
        """Which of these are already published?"""
        lines = [typed_line(title) for title in titles]
        if not all(lines):
            raise UsageProblem("empty")
        model, blog = None if offline else self.model(), self._reader.posts_only()
        if not blog.posts:
            self.reporter.notice(say("notice.nothing_published"))
        published = self._archive_maker()(post.title for post in blog.posts)
        verdicts = [review.local_verdict(title, published, asker.blog if asker else blog) for title in lines]
        if model:
            gate = Gate(
                self._records, [model.connection.base_url, *(asker.recipients if asker else ())], blog
            )
            verdicts = review.reviewed(verdicts, published, gate, model, self.reporter)
        # Each title goes back as it came, so that a script can pair it with its question.
        return [replace(v, title=clean(title).strip()) for v, title in zip(verdicts, titles, strict=True)]

    def published(self, search: str = "", *, in_text: bool = False) -> list[Post]:
        """The posts whose title, date or tags (with `in_text`, or text) hold every word of the search."""
        posts = self._reader.library().find(typed_line(search), in_text=in_text)
        if not (posts or search.strip()):
            self.reporter.notice(say("notice.nothing_published"))
        return posts

    def drafts(self) -> list[Post]:
        return self._reader.library().drafts

    def post(self, post_id: str) -> Post:
        """A post or a draft that has a file."""
        if found := [post for post in self._reader.library().files if post.id == post_id]:
            return found[0]
        raise UsageProblem("no_such_post")

    def subjects(self, most: int) -> list[Subject]:
        return subjects_of(self._reader.posts_only().posts, self._today(), most)

    def ideas(self) -> list[Idea]:
        """The open notes, less those that are dismissed or whose topic has been published."""
        self._close_published_topics()
        return self._reader.ideas()

    def leads(self) -> list[Lead]:
        """Every open idea, and the drafts and promises."""
        return self._blog(with_leads=True).leads

    def add_idea(self, text: str) -> IdeaResult:
        if not (text := own_words(text)):
            raise UsageProblem("empty")
        was_dismissed = self.memory.undismiss(key_of(text))
        if noted := [idea.text for idea in self.ideas() if identity(idea.text) == identity(text)]:
            return IdeaResult(text, added=was_dismissed, noted_as=noted[0])
        verdict = self.check([text], offline=True)[0]
        added = verdict.score < 1  # a mere likeness may be mistaken, and a thought must not be lost to it
        if added:
            tools.add_idea(self.workspace, text)
        return IdeaResult(text, added, written_as=verdict.match)

    def dismiss(self, ids: Sequence[str]) -> list[str]:
        """Never list or offer these ideas and leads again. Returns their texts."""
        blog = replace(self._blog(), ideas=tools.read_ideas(self.workspace))
        known = [*leads.find_leads(blog, self._reader.library(), with_closed=True), *self.leads()]
        by_id = {lead.key: lead for lead in known}
        if unknown := [key for key in ids if key not in by_id]:
            raise UsageProblem("no_such_lead", id=typed_line(unknown[0]))
        self.memory.dismiss(chosen := [by_id[key] for key in dict.fromkeys(ids)])
        return [lead.text for lead in chosen]

    # From a topic to a published post

    def mark(
        self, mark: Mark | None, topics: list[int] | list[str], run: int | None = None, why: str = ""
    ) -> list[str]:
        """Adopt or reject topics, or with None clear their marks. Returns their titles."""
        return self.memory.mark(mark, topics, run, why)

    def take_back(self, title: str, run: int | None = None) -> Run:
        """Make a dropped candidate the last topic of its run."""
        return self.memory.take_back(title, run)

    def queue(self) -> list[Queued]:
        """Adopted and not yet published, oldest first."""
        return queue.waiting(self.memory, lambda: self._reader.library().posts)

    def look_alikes(self) -> list[LookAlike]:
        """New posts that may be queued topics. Each is to be put to the blogger, and then to `settle`."""
        return queue.look_alikes(self._blog(), waiting) if (waiting := self.queue()) else []

    def settle(self, look_alike: LookAlike, *, is_the_same: bool) -> None:
        queue.settle(self.memory, look_alike, is_the_same)

    def posts_since_last_run(self) -> list[Post]:
        """The newest first."""
        history = self.memory.history()
        return queue.published_since(history[-1], self._reader.library().posts) if history else []

    def brief(self, topic: int | str, run: int | None = None, *, develop: bool = False) -> str:
        """Adopt a topic, and return the name of a file to start it from. With `develop`, a model plans it."""
        found, plan = self.memory.run(run), None
        card = found.card(topic)
        if not develop and card.brief and card.brief_titles and self.read_brief(topic, found.id):
            self.mark("adopted", [card.title], found.id)
            return card.brief  # a plain one must not take the place of one that was worked up
        try:
            if develop:
                if not (model := self.model()):
                    raise Problem("no_model_for_brief")
                gate, made = self._brief_request(model.connection.base_url, found, card)
                with self.reporter.working(say("progress.planning", model=model.connection.model)):
                    plan = model.ask_json(
                        gate.release(made.messages),
                        replies.PLAN_SCHEMA,
                        lambda r: replies.read_plan(r.answer),
                    )
        except Problem as problem:
            if card.brief and self.read_brief(topic, found.id):
                self.reporter.warn(say("warning.brief_kept", problem=problem))
                return card.brief
            self.reporter.warn(say("warning.plain_brief", problem=problem))
        return self._write_brief(found, card, plan)

    def brief_prompt(self, topic: int | str, run: int | None = None) -> str:
        """As `prompt`, for a brief. `answer_brief` takes the reply."""
        found = self.memory.run(run)
        gate, made = self._brief_request(WINDOW, found, found.card(topic))
        return self._await_reply(gate, made, Prompt(brief=(found.id, found.card(topic).title)))

    def awaits_brief(self) -> bool:
        """Whether the last request for a chat window was for a brief."""
        return self._records.state().last_brief_prompt is not None

    def answer_brief(self, reply: str, topic: int | str | None = None, run: int | None = None) -> str:
        """By default for the topic of the last `brief_prompt`."""
        if topic is None:
            if not ((prompt := self._records.state().last_brief_prompt) and prompt.brief):
                raise UsageProblem("no_brief_awaited")
            run, topic = prompt.brief
        found = self.memory.run(run)
        return self._write_brief(found, found.card(topic), replies.read_pasted_plan(reply))

    def read_brief(self, topic: int | str, run: int | None = None) -> str:
        """Its Markdown, without the front matter. Empty if it has none."""
        return briefs.read(self.workspace, self.memory.run(run).card(topic).brief)

    def publish(
        self,
        title: str,
        topic: int | str | None = None,
        run: int | None = None,
        text: str | None = None,
        date: str | None = None,
    ) -> bool:
        """List a post, dated today by default. Keep its `text`, close its `topic`. False if it was listed."""
        if not (title := outgoing(typed_line(title))):
            raise UsageProblem("empty")
        if not (day := parse_date(date) if date else self._today().isoformat()):
            raise UsageProblem("unclear_post_date", date=typed_line(date or ""))
        closes = None if topic is None else (found := self.memory.run(run), found.card(topic).title)
        # A title alone is not listed twice. With a text or a date it may be the next post of that title.
        post = Post(title, day if text or date else None)
        known = [other for other in self._reader.library().posts if is_same(post, other)]
        is_new = not known
        changes_list = is_new or (date and all(other.date != day for other in known))
        files = {PUBLISHED: changes_list, f"{POSTS}/": text, MEMORY: closes}
        with self.workspace.announced(*(name for name, changes in files.items() if changes)):
            if text is not None:
                importing.save_article(self.workspace, title, text, day)
            elif changes_list:
                tools.add_published(self.workspace, [Post(title, day)])
            if closes:
                queue.close(self.memory, *closes, title, was_listed=is_new)
        return is_new

    def unpublish(self, title: str, run: int | None = None) -> None:
        """Put a topic that was taken for published back on the to-write list. Its text becomes a draft."""
        for line in queue.unpublish(self.workspace, self.memory, title, run):
            for post in self._reader.library().posts:
                if is_imported(post) and is_same(line, post):
                    importing.make_draft(self.workspace, post)
        self._end_stale_approvals()

    # Where the blog is

    def blog_state(self) -> Literal["sample", "empty", "own"]:
        return self._reader.state()

    def sample_files(self) -> list[str]:
        """The lists that still hold lines of the sample."""
        return sample.untouched_files(self.workspace)

    def drop_sample(self) -> None:
        sample.drop(self.workspace)

    def create_lists(self) -> None:
        sample.create_empty_lists(self.workspace)

    def link(self, path: str | None, encoding: str | None = None, ignore: Sequence[str] = ()) -> None:
        """With no path, change the present link. `ignore` adds patterns, and an empty one clears them."""
        linking.link(self.workspace, self.memory, path, encoding, ignore)
        self.leads()  # slow the first time, and this is where the blogger expects to wait

    def leave_out(self, path: str) -> None:
        """Ignore one file or subfolder of the linked folder."""
        self.link(None, ignore=[linking.pattern_for(path)])

    def unlink(self) -> bool:
        """False if no folder was linked. Imported and pasted posts stay."""
        with suppress(Problem):
            self._close_published_topics()
        was_linked = linking.unlink(self.workspace, self.memory)
        self._end_stale_approvals()
        return was_linked

    def link_status(self) -> "linking.LinkStatus":
        has_consent = bool(self._consent.of(self.recipients()[0]))
        return linking.status(self.workspace, self._reader.library(), has_consent=has_consent)

    def is_linkable(self, typed: str) -> bool:
        """Whether it is a folder of posts, which is better linked than imported."""
        return importing.is_linkable(typed)

    def last_import(self) -> list[str]:
        return self._records.state().last_import

    def preview_import(
        self, sources: "Sequence[str | importing.Upload]", encoding: str | None = None, **how: Any
    ) -> "importing.Preview":
        """Read paths, addresses and uploads, or with none the last import's. Writes nothing."""
        if not sources:
            sources = [importing.located(self.workspace, source) for source in self.last_import()]
            encoding = encoding or self._records.state().import_encoding
        return importing.preview(self.workspace, sources, self._known_posts(), encoding=encoding, **how)

    def preview_paste(self, text: str, *, titles_only: bool = False) -> "importing.Preview":
        """An article, a list of titles or links."""
        return importing.preview_paste(self.workspace, text, self._known_posts(), titles_only=titles_only)

    def fetch_articles(self, preview: "importing.Preview") -> None:
        importing.fetch(self.workspace, preview)

    def import_posts(
        self, preview: "importing.Preview", *, drop_sample: bool = False
    ) -> "importing.Imported":
        with self.workspace.announced(*preview.files, *(self.sample_files() if drop_sample else ())):
            if drop_sample:
                self.drop_sample()
            imported = importing.save(self.workspace, preview)
        if preview.again and preview.posts:
            with suppress(Problem), self._records.changing_state() as state:
                state.last_import, state.import_encoding = preview.again, preview.encoding
        if preview.withdrawn:
            self._end_stale_approvals()  # before another import could lift the mark
        return imported

    def correct_post(self, post: Post, **changes: str | None) -> None:
        """Change the `title`, `date` or `text` of a post that is not in the linked folder."""
        importing.correct_post(self.workspace, post, **changes)

    def remove_post(self, post: Post) -> None:
        importing.remove_post(self.workspace, post)
        self._end_stale_approvals()

    # The way to get topics

    def way(self) -> Way | None:
        """None if the blogger has yet to choose. A look at the sample blog needs no choice."""
        if self.model():
            return "model"
        if (chosen := self.memory.setting("way")) in ("window", "offline"):
            return "window" if chosen == "window" else "offline"
        return "offline" if self.blog_state() == "sample" else None

    def model(self) -> Model | None:
        """The configured model, if any. `.env` is read each time, so an edit counts at once."""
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

    # The steps that several of these share

    def _end_stale_approvals(self) -> None:
        """Reading the library ends the approval of each post that has gone, or has gained a mark."""
        self._reader.library()

    def _close_published_topics(self) -> None:
        """Reading the queue marks each topic whose post has appeared as published."""
        self.queue()

    def _known_posts(self) -> list[Post]:
        """For an import to compare with. A linked folder that has gone must not stop it."""
        with suppress(Problem):
            return self._reader.library().posts
        return tools.read_published_topics(self.workspace)

    def _blog(self, *, with_leads: bool = False, direction: str = "") -> Blog:
        return self._reader.blog(self._today(), with_leads=with_leads, direction=direction)

    def _options(
        self,
        direction: str,
        count: int = TOPICS_PER_RUN,
        like: int | None = None,
        run: int | None = None,
        wish: str = "",
        short: bool = False,
    ) -> tuple[RunOptions, Run | None]:
        """What is asked for, checked before anything is read, and the run that its `like` is from."""
        if not 1 <= count <= MOST_TOPICS:
            raise UsageProblem("bad_count", most=MOST_TOPICS)
        options = RunOptions(own_words(direction), count, None, own_words(wish), short, self._today())
        if like is None:
            return options, None
        liked_run = self.memory.run(run)
        options = replace(options, like=(card := liked_run.card(like)))
        if card.kind == "prompt" and not options.direction:  # only a question about its run's direction
            options = replace(options, direction=liked_run.direction or "")
        return options, liked_run

    def _gate_for_a_run(
        self,
        recipients: Sequence[str],
        blog: Blog,
        options: RunOptions,
        liked_run: Run | None,
        share_notes: bool = True,
    ) -> Gate:
        """Without `share_notes`, nothing but the direction passes."""
        gate = Gate(self._records, recipients, blog if share_notes else Blog())
        if liked_run and options.like:
            if not share_notes:
                raise UsageProblem("like_held_back")
            gate.topic(liked_run, options.like)  # refuses one that may not be sent
        if share_notes and self._consent.has_unasked(recipients[0], blog.posts):
            self._consent.report_unasked(recipients[0], request.would_read(blog, options, self._budget()))
        return gate

    def _await_reply(self, gate: Gate, made: request.Request, prompt: Prompt) -> str:
        text, read = request.as_one_text(gate.release(made.messages)), [post.title for post in made.read]
        prompt = replace(prompt, consent_id=gate.consent_id, read=read)
        with self._records.changing_state() as state:
            if prompt.brief:
                state.last_brief_prompt = prompt
            else:
                state.last_prompt, state.last_brief_prompt = prompt, None
        return text

    def _brief_request(self, recipient: str, run: Run, card: Topic) -> tuple[Gate, request.Request]:
        gate = Gate(self._records, [recipient], replace(self._blog(), history=[]))
        options = RunOptions(card.title, short=self.memory.setting("short") is True, today=self._today())
        return gate, briefs.request(gate.blog, gate.topic(run, card), options, self._budget())

    def _write_brief(self, run: Run, card: Topic, plan: Plan | None) -> str:
        return briefs.write(self.workspace, self.memory, self._blog(), run, card, plan, self._today())

    def _recipient(self, way: Way) -> str | None:
        model = self.model() if way == "model" else None
        return model.connection.base_url if model else WINDOW if way == "window" else None

    def _budget(self) -> int:
        return Settings(self.workspace).prompt_budget()

    def _sieve(self, blog: Blog) -> Sieve:
        return Sieve(blog, self._archive_maker())

    def _archive_maker(self) -> ArchiveMaker:
        settings = Settings(self.workspace)
        name = settings.get(semantic.SETTING)
        if name not in self._archive_makers:
            self._archive_makers[name] = semantic.archive_maker(settings)
        return self._archive_makers[name]
