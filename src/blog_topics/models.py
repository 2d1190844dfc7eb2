"""The nouns of the program. Each step of a run takes these and returns new ones.

Those that hold lists are not frozen: it would not keep a list from changing, and it slows the menu's start.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from itertools import chain, zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from blog_topics.errors import UsageProblem

TOPICS_PER_RUN = 5
MOST_TOPICS = 20
RECENT_RUNS = 20  # whose suggestions are not made again

LeadKind = Literal["idea", "draft", "stub", "promise", "sequel", "revisit"]
Kind = LeadKind | Literal["model", "prompt"]
Mark = Literal["adopted", "rejected"]
Reason = Mark | Literal["published", "covered", "suggested", "twin", "avoid"]
Json = dict[str, Any]
Preferences = dict[str, Any]
Message = dict[str, Any]  # one turn of a conversation, as the chat API takes it

LEADS_FROM_TEXT = ("draft", "stub", "promise")

Item = TypeVar("Item")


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
    path: str | None = None  # within the linked folder
    draft: bool = False
    stub: bool = False  # published, but not really written
    private: bool = False  # its text is never sent
    url: str = ""
    reads: int | None = None
    id: str = ""  # its folder's path, a slash and `path`. Empty for a line of the list
    mark: str = ""  # why its text is withheld, and the edit that lifts that
    needs_name: bool = False  # it may be hidden, so approving all posts passes over it
    fingerprint: str = ""  # of its prose, by which a moved file is known. Empty if it has none
    promises: tuple[Promise, ...] = ()
    read: Callable[[str], str] | None = field(default=None, compare=False, repr=False)

    @property
    def text(self) -> str:
        """The prose, without code or comments. Empty where only the title is known."""
        return self.read(self.path) if self.read and self.path else ""

    def to_json(self) -> Json:
        return {"title": self.title, "date": self.date, "tags": list(self.tags), "path": self.path}


def newest_first(posts: list[Post]) -> list[Post]:
    """Without dates, the end of the list is taken to be the newest."""
    return sorted(posts, key=lambda post: post.date or "")[::-1]


@dataclass(frozen=True)
class Passage:
    """A place where a post touches a subject."""

    title: str
    path: str
    quote: str
    text: str = ""  # the quotation with what surrounds it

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
class Note:
    """Something that the blogger has done or thought about lately."""

    date: str | None
    text: str

    def to_json(self) -> Json:
        return asdict(self)


@dataclass(frozen=True)
class Lead:
    """Something that the blogger has already half decided to write."""

    kind: LeadKind
    text: str  # a working title
    source: str  # the note, or the title of the post, that it comes from
    quote: str
    why: str
    key: str  # the same in any language or year, so that a rejection holds
    path: str | None = None
    date: str | None = None
    outline: tuple[str, ...] = ()
    context: str = ""  # the heading or tags that it stands under
    strength: float = 1.0  # how likely such a lead is to be wanted, were it fresh
    is_named: bool = True  # whether `text` could be published as a title

    def to_json(self) -> Json:
        shown = ("kind", "text", "source", "path", "quote")
        return {"id": self.key} | {name: getattr(self, name) for name in shown}


@dataclass(frozen=True)
class Closed:
    """A lead that is settled. Its source and sentence find it again after a small edit."""

    key: str
    source: str | None = None
    quote: str | None = None


@dataclass
class Topic:
    title: str
    angle: str | None = None
    audience: str | None = None
    why: str | None = None
    outline: list[str] = field(default_factory=list)
    source: str | None = None
    nearest: str | None = None
    kind: Kind = "model"
    returning: bool = False  # suggested some runs ago, and neither adopted nor rejected
    style: str | None = None  # the blogger's positioning, tone and length
    quote: str | None = None  # the blogger's own sentence that it grew from
    path: str | None = None  # of the post that holds the sentence
    passages: list[Passage] = field(default_factory=list)
    lead: str | None = None  # the key of the lead or question behind it

    def to_json(self) -> Json:
        return asdict(self) | {"passages": [passage.to_json() for passage in self.passages]}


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

    def to_json(self) -> Json:
        return asdict(self) | {"passages": [passage.to_json() for passage in self.passages]}


@dataclass
class Run:
    """A run as memory has it. The tables are keyed by a topic's title."""

    id: int
    date: str | None
    direction: str | None
    topics: list[str]
    adopted: list[str]
    rejected: list[str]
    output: str | None
    angles: dict[str, str]
    sources: dict[str, str]
    reasons: dict[str, str] = field(default_factory=dict)  # for rejecting
    leads: dict[str, str] = field(default_factory=dict)
    briefs: dict[str, str] = field(default_factory=dict)
    published: dict[str, str] = field(default_factory=dict)  # what each title became
    listed: list[str] = field(default_factory=list)  # what publishing them added to the published list
    other_posts: list[str] = field(default_factory=list)  # that only looked like one of these topics
    offline: bool = False
    cards: str | None = None  # the file with its whole cards
    from_text: str | None = None  # the folder whose text its topics came from
    not_from_text: list[str] = field(default_factory=list)

    def topic(self, number: int) -> str:
        """Counting from 1, as the user does."""
        if not 1 <= number <= len(self.topics):
            raise UsageProblem("no_such_topic", number=number, id=self.id, count=len(self.topics))
        return self.topics[number - 1]

    def for_a_model(self) -> "Run":
        """An offline run only listed the blogger's notes, so it used up none but those that were marked."""
        marked = {*self.adopted, *self.rejected, *self.published}
        topics = [title for title in self.topics if title in marked]
        sources = {title: source for title, source in self.sources.items() if title in marked}
        return replace(self, topics=topics, sources=sources) if self.offline else self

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


def marks_of_sources(history: list[Run]) -> dict[str, Mark]:
    """By the note or post that each marked topic grew from."""
    marks = marks_in(history)
    return {
        source: marks[title] for run in history for title, source in run.sources.items() if title in marks
    }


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
    """A new post that may be a queued topic under another title. Only the blogger can say."""

    topic: Queued
    post: str


@dataclass(frozen=True)
class Jotted:
    """What became of an idea that was to be noted."""

    text: str
    added: bool
    noted_as: str | None = None
    written_as: str | None = None


def no_passages(subject: str, loosely: bool) -> list[Passage]:
    return []


@dataclass
class Blog:
    """All that is known about the blogger at one moment."""

    preferences: Preferences = field(default_factory=dict)
    history: list[Run] = field(default_factory=list)
    posts: list[Post] = field(default_factory=list)  # published, the stubs included
    ideas: list[Idea] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)  # the best first
    folder: str | None = None  # where the posts' text comes from
    search: Callable[[str, bool], list[Passage]] = no_passages
    lately: list[Note] = field(default_factory=list)
    closed: list[Closed] = field(default_factory=list)

    @property
    def written(self) -> list[Post]:
        return [post for post in self.posts if not post.stub]

    @property
    def files_named(self) -> list[str]:
        """By earlier runs. A new file never takes such a name, even where the old one was deleted."""
        return [name for run in self.history for name in (run.output, *run.briefs.values()) if name]

    def passages(self, subject: str, *, loosely: bool = False) -> list[Passage]:
        """Up to three, from different posts, the best first. `loosely` lets in those that are not close."""
        return self.search(subject, loosely)


@dataclass(frozen=True)
class Order:
    """What a run is asked for."""

    direction: str = ""
    count: int = TOPICS_PER_RUN
    like: Topic | None = None
    today: date = field(default_factory=date.today)
    short: bool = False

    @property
    def focus(self) -> str:
        return self.direction or (self.like.title if self.like else "")


@dataclass(frozen=True)
class Picks:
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
    """What one run gave."""

    direction: str
    model: str | None  # None where no API was called
    topics: list[Topic]
    dropped: list[Dropped]
    reviewed: bool = False
    usage: Usage | None = None
    notes: list[str] = field(default_factory=list)  # what the reader should know about these topics
    run: int | None = None
    output: str | None = None
    save_errors: list[str] = field(default_factory=list)
    pasted: bool = False
    wanted: int = TOPICS_PER_RUN
    from_text: str | None = None  # the folder whose text some of the topics came from
    not_from_text: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    unused: list[Topic] = field(default_factory=list)  # the cards of the dropped, and a pasted reply's spare

    @property
    def engine(self) -> str:
        return "pasted" if self.pasted else "model" if self.model else "offline"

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
        }
        if self.save_errors:
            result["error"] = {"code": "not_saved", "message": " ".join(self.save_errors)}
        return result


def in_turns(*lists: Iterable[Item]) -> list[Item]:
    """The first of each list, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]
