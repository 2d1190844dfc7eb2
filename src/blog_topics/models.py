"""The nouns of the program. Each step of a run takes these and returns new ones."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from itertools import chain, zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from blog_topics.errors import UsageProblem

TOPICS_PER_RUN = 5
MOST_TOPICS = 20
RECENT_RUNS = 20  # whose suggestions are not made again

Mark = Literal["adopted", "rejected"]
Reason = Mark | Literal["published", "covered", "suggested", "twin", "avoid"]
Way = Literal["model", "window", "offline"]  # of getting topics
Json = dict[str, Any]
Preferences = dict[str, Any]
Message = dict[str, Any]  # one turn of a conversation, as the chat API takes it

# Whatever was made from the text of posts carries the id of the consent that it was made under, and is sent
# only while that id is current (see privacy.py). This id is never current. What needs no consent has None.
NEVER_SEND = "none"

Item = TypeVar("Item")


# The blog


class Promise(NamedTuple):
    """A sentence in which a post says that something will be written later."""

    quote: str
    subject: str  # empty where it cannot be told
    is_next: bool  # it speaks of the very next post
    links: tuple[str, ...]


@dataclass(frozen=True)
class Link:
    """A folder of posts. Its path is relative if it lies inside the workspace."""

    path: str
    encoding: str | None = None
    ignore: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Post:
    title: str
    date: str | None = None
    tags: tuple[str, ...] = ()
    heading: str = ""  # that it stands under in the published list
    summary: str = ""
    path: str | None = None  # within its folder
    draft: bool = False
    url: str = ""
    reads: int | None = None
    id: str = ""  # its folder's path, a slash and `path`. Empty for a line of the list
    mark: str = ""  # why its text is withheld, and the edit that lifts that
    may_be_hidden: bool = False  # by its site, so approving all posts passes over it
    fingerprint: str = ""  # of its prose, by which a moved file is known. Empty if it has none
    promises: tuple[Promise, ...] = ()
    saved_on: str = ""  # stands in for the date of an article that was brought in with none
    approved: bool | None = None  # whether its text, or a draft's title, may be sent. None if never asked
    read: Callable[[str], str] | None = field(default=None, compare=False, repr=False)

    @property
    def text(self) -> str:
        """The prose, without code or comments. Empty where only the title is known."""
        return self.read(self.path) if self.read and self.path else ""

    @property
    def can_be_approved(self) -> bool:
        return self.draft or bool(self.fingerprint and not self.mark)

    @property
    def text_status(self) -> Literal["approved", "unasked", "withheld", "none"]:
        if not self.can_be_approved:
            return "withheld" if self.mark else "none"
        return "unasked" if self.approved is None else "approved" if self.approved else "withheld"

    def to_json(self) -> Json:
        return {
            "title": self.title,
            "date": self.date,
            "tags": list(self.tags),
            "path": self.path,
            "text": self.text_status,
            "reads": self.reads,
        }


def newest_first(posts: Iterable[Post]) -> list[Post]:
    """Without dates, the end of the list is taken to be the newest."""
    return sorted(posts, key=lambda post: post.date or post.saved_on)[::-1]


@dataclass(frozen=True)
class Passage:
    """A place where a post touches a subject."""

    title: str
    path: str
    quote: str
    text: str = ""  # the quotation with what surrounds it
    post_id: str = ""

    def to_json(self) -> Json:
        return {"title": self.title, "path": self.path, "quote": self.quote}


@dataclass
class Idea:
    text: str
    heading: str = ""
    notes: list[str] = field(default_factory=list)
    is_item: bool = True  # not a plain line, which may be only a remark

    def to_json(self) -> Json:
        return {"text": self.text, "notes": self.notes}


@dataclass(frozen=True)
class IdeaResult:
    """What became of an idea that was to be noted."""

    text: str
    added: bool
    noted_as: str | None = None
    written_as: str | None = None


@dataclass(frozen=True)
class Note:
    """Something that the blogger has done or thought about lately."""

    date: str | None
    text: str

    def to_json(self) -> Json:
        return asdict(self)


@dataclass(frozen=True)
class Lead:
    """Something that the blogger has already half decided to write."""

    kind: Literal["idea", "draft", "promise"]
    text: str  # a working title
    source: str  # the note, or the title of the post, that it comes from
    quote: str
    key: str  # the same in any language, so that a mark holds
    why: str = ""
    post: Post | None = None  # the draft, or the post that makes the promise
    outline: tuple[str, ...] = ()
    context: str = ""  # the heading or tags that it stands under
    is_named: bool = True  # whether `text` could be published as a title

    @property
    def path(self) -> str | None:
        return self.post.path if self.post else None

    def to_json(self) -> Json:
        shown = ("kind", "text", "source", "path", "quote")
        return {"id": self.key} | {name: getattr(self, name) for name in shown}


# A run


@dataclass
class Topic:
    """A title with its reasons and evidence. Once it is saved with a run, it is also called a card."""

    title: str
    angle: str | None = None
    audience: str | None = None
    why: str | None = None
    outline: list[str] = field(default_factory=list)
    source: str | None = None
    nearest: str | None = None  # a published post that it is close to
    kind: str = "model"  # or "prompt" for an offline question, or its lead's kind
    returning: bool = False  # suggested some runs ago, and neither adopted nor rejected
    style: str | None = None  # the blogger's positioning, tone and length
    quote: str | None = None  # the blogger's own sentence that it grew from
    path: str | None = None  # of the post that holds the sentence
    passages: list[Passage] = field(default_factory=list)
    lead: str | None = None  # the key of the lead behind it
    reads: int | None = None  # of its source, where that did far better than its neighbours
    brief: str | None = None  # its file in outputs/
    brief_titles: list[str] = field(default_factory=list)  # that the brief offers to publish it under

    def to_json(self) -> Json:
        return asdict(self) | {"passages": [passage.to_json() for passage in self.passages]}


@dataclass(frozen=True)
class RunOptions:
    """What a run is asked for."""

    direction: str = ""
    count: int = TOPICS_PER_RUN
    like: Topic | None = None
    wish: str = ""  # how the topics should differ from `like`, in the blogger's words
    short: bool = False
    today: date = field(default_factory=date.today)

    @property
    def focus(self) -> str:
        return self.direction or (self.like.title if self.like else "")


@dataclass
class Draft:
    """What a model replies when it is asked for topics."""

    topics: list[Topic]
    questions: list[str] = field(default_factory=list)


@dataclass
class Plan:
    """A topic as a model has worked it up for a brief."""

    titles: list[str]
    claim: str
    outline: list[str]
    to_find_out: list[str]


@dataclass(frozen=True)
class Dropped:
    title: str
    reason: Reason
    match: str


@dataclass(frozen=True)
class Selection:
    """The candidates of a run so far."""

    kept: tuple[Topic, ...] = ()
    spare: tuple[Topic, ...] = ()  # not needed, as enough were kept
    dropped: tuple[Dropped, ...] = ()
    reviews: tuple[bool, ...] = ()  # whether each one could be read


@dataclass
class Usage:
    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass
class Outcome:
    """What one run gave. This is also what its file in data/cards/ holds."""

    direction: str = ""
    engine: Literal["model", "pasted", "offline"] = "model"
    model: str | None = None
    topics: list[Topic] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    unused: list[Topic] = field(default_factory=list)  # the cards of the dropped, and a pasted reply's spare
    questions: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # the titles of the posts whose text the request held
    notes: list[str] = field(default_factory=list)  # what the reader should know about these topics
    reviewed: bool = False
    usage: Usage | None = None
    wanted: int = TOPICS_PER_RUN
    consent_id: str | None = NEVER_SEND  # None if it was made from no post's text
    blog: str = ""  # see `Blog.name`
    newest_post: str | None = None  # a date, which later tells the posts that came after
    listed: list[str] = field(default_factory=list)  # what publishing its topics added to the published list
    other_posts: list[str] = field(default_factory=list)  # that only looked like one of its topics
    run: int | None = None
    output: str | None = None
    save_errors: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        result = {
            "run": self.run,
            "engine": self.engine,
            "reviewed": self.reviewed,
            "output": self.output,
            "topics": [topic.to_json() for topic in self.topics],
            "dropped": [asdict(dropped) for dropped in self.dropped],
            "usage": asdict(self.usage) if self.usage else None,
            "questions": self.questions,
            "read": self.read,
        }
        if self.save_errors:
            result["error"] = {"code": "not_saved", "message": " ".join(self.save_errors)}
        return result


@dataclass
class Run:
    """A run as memory.json has it now, with its cards under those titles and in that order."""

    id: int
    date: str | None
    direction: str | None
    topics: list[str]
    adopted: list[str]  # may hold a title of the blogger's own
    rejected: list[str]
    output: str | None
    reasons: dict[str, str]  # for rejecting, by title
    published: dict[str, str]  # what each title was published as
    cards: str | None  # the file that `outcome` is from
    outcome: Outcome

    def card(self, topic: int | str) -> Topic:
        """By its number, counting from 1 as the user does, or by its title."""
        if isinstance(topic, int):
            if not 1 <= topic <= len(self.topics):
                raise UsageProblem("no_such_topic", number=topic, id=self.id, count=len(self.topics))
            return self.outcome.topics[topic - 1]
        if topic not in (*self.topics, *self.adopted, *self.rejected, *self.published):
            raise UsageProblem("topic_gone")
        cards = (*self.outcome.topics, *self.outcome.unused)
        return next((card for card in cards if card.title == topic), Topic(topic))

    def for_a_model(self) -> "Run":
        """An offline run only listed the blogger's notes, so it used up none but those that were marked."""
        if self.outcome.engine != "offline":
            return self
        cards = [
            card
            for card in self.outcome.topics
            if card.title in (*self.adopted, *self.rejected, *self.published)
        ]
        return replace(
            self, topics=[card.title for card in cards], outcome=replace(self.outcome, topics=cards)
        )

    @property
    def angles(self) -> dict[str, str]:
        return {card.title: card.angle for card in self.outcome.topics if card.angle}

    @property
    def sources(self) -> dict[str, str]:
        return {card.title: card.source for card in self.outcome.topics if card.source}

    def to_json(self) -> Json:
        always = ("id", "date", "direction", "topics", "adopted", "rejected", "output", "angles", "sources")
        where_used = [name for name in ("reasons", "published") if getattr(self, name)]
        return {name: getattr(self, name) for name in (*always, *where_used)}


def marks_in(history: list[Run]) -> dict[str, Mark]:
    marks: dict[str, Mark] = {}
    for run in history:
        marks |= dict.fromkeys(run.rejected, "rejected")
        marks |= dict.fromkeys(run.adopted, "adopted")
    return marks


@dataclass(frozen=True)
class Queued:
    """An adopted topic that is not published yet."""

    title: str
    run: int
    number: int | None  # None for a title that was adopted by a hand edit
    date: str | None
    brief: str | None


@dataclass(frozen=True)
class LookAlike:
    """A new post that may be a queued topic. Only the blogger can say."""

    topic: Queued
    post: str


@dataclass
class Verdict:
    """The answer to "have I written this?"."""

    title: str
    repeat: bool
    match: str | None
    score: float
    nearest: str | None
    reviewed: bool
    passages: list[Passage] = field(default_factory=list)
    seen: int = 0  # how many of the `total` published titles the review was shown
    total: int = 0
    related: list[str] = field(default_factory=list)  # the posts on it, where it is a subject and not a title

    def to_json(self) -> Json:
        return asdict(self) | {"passages": [passage.to_json() for passage in self.passages]}


@dataclass
class Blog:
    """All that is known about the blogger at one moment."""

    preferences: Preferences = field(default_factory=dict)
    history: list[Run] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)  # published
    drafts: list[Post] = field(default_factory=list)
    ideas: list[Idea] = field(default_factory=list)
    lately: list[Note] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)  # the best first
    dismissed: list[Lead] = field(default_factory=list)
    name: str = ""  # empty for the blogger's own. Runs that were made under another name do not count
    # Both search the text of the given posts. `relevance` gives no text, only a score for each post's id.
    search: Callable[[str, list[Post], bool], list[Passage]] = lambda subject, posts, loosely: []
    relevance: Callable[[str, list[Post]], dict[str, float]] = lambda subject, posts: {}

    def passages(self, subject: str, *, loosely: bool = False) -> list[Passage]:
        """Up to three, from different posts, the best first. `loosely` lets in those that are not close."""
        return self.search(subject, self.posts, loosely)


def in_turns(*lists: Iterable[Item]) -> list[Item]:
    """The first of each list, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]
