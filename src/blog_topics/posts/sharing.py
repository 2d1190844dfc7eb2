"""What may leave the machine. Models, chat windows and MCP clients see the blog as it is given out here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache

from blog_topics.errors import UsageProblem
from blog_topics.memory import Memory
from blog_topics.models import (
    LEADS_FROM_TEXT,
    Blog,
    Closed,
    Dropped,
    Json,
    Lead,
    Message,
    Outcome,
    Passage,
    Post,
    Run,
    Topic,
)
from blog_topics.posts.reading import open_folder
from blog_topics.store.history import key_of
from blog_topics.workspace import Workspace

HELD_BACK = "(held back)"  # stands in for a title, so that the others keep their numbers


@dataclass(frozen=True)
class Sharing:
    """What one recipient may have."""

    folder: str | None = None  # whose text; None for titles only
    notes: bool = True  # without them it has nothing but the direction
    # The earlier topics that grew from a post whose text is no longer to be sent.
    withdrawn: Callable[[], Collection[str]] = field(default=frozenset, compare=False)

    def allows(self, from_text: str | None) -> bool:
        """`from_text` is the folder that something came from, or None if it came from no text."""
        return from_text in (None, self.folder)

    def within(self, asker: "Sharing | None") -> "Sharing":
        """Text is used only if both the model that works and the one that asks may have it."""
        return self if asker in (None, self) else Sharing()

    def require(self, run: Run, number: int) -> None:
        """Refuses unless this topic may be sent."""
        if not self.notes or self.run(run).topic(number) != run.topic(number):
            raise UsageProblem("like_held_back")

    def blog(self, blog: Blog) -> Blog:
        if not self.notes:
            return Blog()
        has_text = bool(blog.folder) and self.allows(blog.folder)
        readable = {post.path for post in blog.posts if has_text and post.path and not post.private}

        def search(subject: str, loosely: bool) -> list[Passage]:
            passages = blog.search(subject, loosely) if has_text else []
            return [found for found in passages if found.path in readable]

        leads = [lead for lead in blog.leads if has_text or lead.kind not in LEADS_FROM_TEXT]
        return Blog(
            preferences=blog.preferences,
            history=[self.run(run) for run in blog.history],
            posts=[p if p.path in readable else Post(p.title, p.date, p.tags, p.heading) for p in blog.posts],
            ideas=blog.ideas,
            leads=[_lead(lead, has_text) for lead in leads],
            folder=blog.folder if has_text else None,
            search=search,
            lately=blog.lately,
            closed=[Closed(closed.key) for closed in blog.closed],
        )

    def run(self, run: Run) -> Run:
        if not run.from_text:
            return run
        shown = set(run.not_from_text)
        if self.allows(run.from_text):
            titles = {*run.topics, *run.adopted, *run.rejected, *run.published}
            shown = titles.difference(self.withdrawn())
            if shown == titles:
                return run
        names = ("angles", "sources", "reasons", "leads", "briefs", "published")
        tables: Json = {name: {t: v for t, v in getattr(run, name).items() if t in shown} for name in names}
        return Run(
            id=run.id,
            date=run.date,
            # A model that had the text may have chosen the direction, which the file is named after.
            direction=run.direction if shown else None,
            output=run.output if shown else None,
            topics=[title if title in shown else HELD_BACK for title in run.topics],
            adopted=[title for title in run.adopted if title in shown],
            rejected=[title for title in run.rejected if title in shown],
            **tables,
        )

    def topic(self, topic: Topic, shared: Blog) -> Topic:
        """A card whose title may be sent, with only the sentences that may."""
        readable = {post.path for post in shared.posts}
        if topic.path not in readable and topic.path:
            topic = replace(topic, quote=None, outline=[] if topic.kind == "draft" else topic.outline)
        return replace(
            topic,
            path=topic.path if shared.folder else None,
            passages=[passage for passage in topic.passages if passage.path in readable],
        )

    def outcome(self, outcome: Outcome, blog: Blog) -> Outcome:
        """A new run, for a model that asked for it. `blog` is the whole blog, not a shared one."""
        shared, is_open = self.blog(blog), self.allows(outcome.from_text)
        topics = [
            self.topic(topic, shared) if is_open or topic.title in outcome.not_from_text else Topic(HELD_BACK)
            for topic in outcome.topics
        ]
        dropped = with_known_matches(outcome.dropped, shared)
        questions = outcome.questions if is_open else []
        return replace(outcome, topics=topics, dropped=dropped, questions=questions, unused=[])

    def messages(self, messages: list[Message]) -> list[Message]:
        return [
            {key: value for key, value in message.items() if key != "from_text"}
            for message in messages
            if self.allows(message.get("from_text"))
        ]


NOTHING = Sharing(notes=False)


def with_text(folder: str, workspace: Workspace, memory: Memory) -> Sharing:
    """For a recipient that has the blogger's yes."""

    @cache
    def withdrawn() -> set[str]:
        opened = open_folder(workspace, memory)
        posts = [*opened.posts, *opened.drafts] if opened else []
        public = [post for post in posts if not (post.private or post.draft)]
        readable = {name for post in public for name in (post.path, post.title)}
        withheld = {post.title for post in posts if post.private and not post.draft} - readable
        return {
            card.title
            for run in memory.history()
            if run.from_text
            for card in memory.cards(run).topics
            # A lead that is known by its source's title, as a draft is, was made from that title alone.
            if card.title not in run.not_from_text and card.lead != key_of(card.source or "")
            if (readable.isdisjoint((card.path, card.source)) if card.path else card.source in withheld)
        }

    return Sharing(folder, withdrawn=withdrawn)


def with_known_matches(dropped: Collection[Dropped], shared: Blog) -> list[Dropped]:
    """A dropped candidate names its match, which may be something that this recipient is not to see."""
    known = {post.title for post in shared.posts}
    known |= {title for run in shared.history for title in (*run.topics, *run.adopted)}
    return [
        item if item.match in known or item.reason in ("avoid", "twin") else replace(item, match=HELD_BACK)
        for item in dropped
    ]


def _lead(lead: Lead, has_text: bool) -> Lead:
    if lead.kind == "draft":
        return replace(lead, quote=lead.source, outline=(), why="")  # its prose is never sent
    return lead if has_text else replace(lead, path=None)
