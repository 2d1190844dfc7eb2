"""What an import has found and what saving it would do, for the blogger to check and correct."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import NamedTuple

from blog_topics.errors import UsageProblem
from blog_topics.models import Json, Post
from blog_topics.posts import saved
from blog_topics.posts.library import dates_agree, is_imported
from blog_topics.posts.saved import PASTED, Saved
from blog_topics.reporter import Reporter
from blog_topics.sources import document, site
from blog_topics.sources.document import Document
from blog_topics.sources.entries import Entry, FoundPosts, Item, Items, Skipped
from blog_topics.sources.html_text import to_markdown
from blog_topics.text import limits
from blog_topics.text.dates import parse_date
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import one_line, outgoing, typed_line
from blog_topics.tools import listed_as
from blog_topics.workspace import POSTS, PUBLISHED

MOST_LINKS = 30
_TEASER_CHARS = 2 * limits.SUMMARY_CHARS


class Source(NamedTuple):
    """What was read from one file, address or paste."""

    origin: str  # as the saved files name it
    items: Sequence[Item]
    again: str = ""  # where it can be read again
    note: str = ""


@dataclass
class Found:
    """A post in a preview."""

    number: int  # from 1
    origin: str
    entry: Entry  # with its text as Markdown
    uncorrected: Entry | None = None
    ticked: bool = True
    is_new: bool = True  # the blog does not have it yet
    has_text: bool = False  # saving would store a new or changed text
    file: Saved | None = None  # that an earlier import saved
    update: Entry | None = None  # what that file, or a new one, is to hold

    @property
    def title(self) -> str:
        return self.entry.title

    @property
    def date(self) -> str | None:
        return self.entry.date or None

    @property
    def needs_title(self) -> bool:
        return document.is_untitled(self.entry)

    @property
    def named_after(self) -> Entry:
        """What names its file: the title and date that its source would bring next time."""
        return self.uncorrected if self.uncorrected and self.origin != PASTED else self.entry

    def correct(self, title: str, date: str) -> None:
        self.uncorrected = self.uncorrected or self.entry
        self.entry = replace(self.entry, title=title, date=date)

    def to_json(self) -> Json:
        names = ("number", "title", "date", "ticked", "is_new", "has_text", "needs_title")
        return {name: getattr(self, name) for name in names}


class Changes(NamedTuple):
    """What saving a preview does."""

    to_list: list[Post]  # lines that the published list is to have
    to_unlist: list[Post]  # former titles and dates
    to_write: dict[str, Entry]  # by the file's name
    to_back_up: list[
        str
    ]  # those that hold the blogger's edits, or another article, and that a paste replaces
    to_withdraw: list[Saved]  # of posts that are no longer public


class Preview:
    """What an import would do. Nothing is written until it is passed to `importing.save`.

    `correct`, `tick`, `switch`, `leave_out_texts` and `importing.fetch` change it.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        known: Sequence[Post],
        files: list[Saved],
        reporter: Reporter,
        titles_only: bool = False,
    ) -> None:
        """`known` is the blog's posts so far, and `files` is what data/posts/ holds."""
        self.again = [source.again for source in sources if source.again]
        self.encoding: str | None = None  # that the blogger named for those
        self._files, self._reporter, self._titles_only = files, reporter, titles_only
        self._known: dict[str, list[Post]] = defaultdict(list)
        for post in known:
            self._known[listed_as(post.title)].append(post)
        self._origin = sources[0].origin
        self._text_file = document.file_of(sources[0].items) if len(sources) == 1 else None
        self._start(sources)
        # "article" or "titles", where `switch` can read it the other way.
        self.read_as = self._text_file and ("article" if any(p.entry.text for p in self.posts) else "titles")
        if titles_only and self.read_as == "article":
            self.switch()

    def _start(self, sources: Sequence[Source]) -> None:
        self.posts: list[Found] = []
        self._drafts: list[Entry] = []
        self._pasted_links: dict[str, Entry] = {}
        self._skipped: list[Skipped] = []
        self._notes = [source.note for source in sources if source.note]
        for source in sources:
            self._add(source.origin, source.items)
        self._notes += [say("texts.links")] if self._pasted_links else []
        self._plan()

    @property
    def new(self) -> int:
        return sum(post.is_new and post.ticked for post in self.posts)

    @property
    def texts(self) -> int:
        return sum(post.has_text for post in self.posts)

    @property
    def withdrawn(self) -> int:
        """How many saved texts belong to posts that are no longer public."""
        return len(self._to_withdraw)

    @property
    def held_back(self) -> int:
        """How many posts give only their title, as they are not public."""
        return self._counts["held_back"]

    @property
    def notes(self) -> list[str]:
        """Sentences to show before asking."""
        return [*self._notes, *(say(f"texts.{key}", count=n) for key, n in self._counts.items() if n)]

    @property
    def skipped(self) -> list[Skipped]:
        idle = [post for post in self.posts if not (post.is_new or post.has_text)]
        return self._skipped + [Skipped(one_line(post.entry.source), say("reason.listed")) for post in idle]

    @property
    def links(self) -> list[Entry]:
        """What can be fetched: pasted links, and the latest posts with an address but no text."""
        lacking = [post.entry for post in self.posts if post.ticked and not (post.file or post.entry.text)]
        linked = [entry for entry in lacking if entry.url and entry.is_public is not False]
        linked.sort(key=lambda entry: entry.date, reverse=True)
        return [] if self._titles_only else [*self._pasted_links.values(), *linked][:MOST_LINKS]

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(saved.host, self.links)))

    @property
    def files(self) -> list[str]:
        """Those that saving would change, to announce."""
        lines, former = ([], []) if self.new else self._list_changes()
        names = [PUBLISHED] if self.new or former or any(line.reads is not None for line in lines) else []
        return [*names, f"{POSTS}/"] if self.withdrawn or any(post.update for post in self.posts) else names

    def to_json(self) -> Json:
        names = ("new", "texts", "withdrawn", "notes", "hosts", "read_as")
        return {name: getattr(self, name) for name in names} | {
            "posts": [post.to_json() for post in self.posts],
            "skipped": [asdict(item) for item in self.skipped],
            "links": len(self.links),
        }

    def correct(self, number: int, *, title: str | None = None, date: str | None = None) -> None:
        """None leaves a field as it is, and an empty date takes the date away."""
        post = self._numbered(number)
        post.correct(
            post.title if title is None else typed_title(title),
            post.entry.date if date is None else typed_date(date),
        )
        self._plan()

    def tick(self, number: int, ticked: bool) -> None:
        self._numbered(number).ticked = ticked
        self._plan()

    def _numbered(self, number: int) -> Found:
        if not 1 <= number <= len(self.posts):
            raise UsageProblem("no_such_found", number=number, count=len(self.posts))
        return self.posts[number - 1]

    def switch(self) -> None:
        """Read an article as a list of titles, or a list as an article."""
        if file := self._text_file:
            self._titles_only = self.read_as == "article"
            self.read_as = "titles" if self._titles_only else "article"
            items = list(document.read_list(file)) if self._titles_only else [document.read_article(file)]
            self._start([Source(self._origin, items)])

    def leave_out_texts(self) -> None:
        self._titles_only = True
        self._plan()

    def add_articles(self, items: Iterable[Item]) -> None:
        """Take in what was fetched from `links`. A table's post keeps the table's title and date."""
        origin, rows = with_commas(self.hosts), {post.entry.url: post for post in self.posts}
        self._notes = [note for note in self._notes if note != say("texts.links")]
        others: list[Item] = []
        for item in items:
            if isinstance(item, Skipped):
                others.append(item)
            elif row := rows.get(item.url):
                for article in FoundPosts([replace(item, title=row.title)]).posts:
                    row.entry = _merged(row.entry, _as_markdown(article))
            elif self._pasted_links.pop(item.url, None) and site.holds_login(item.url):
                others.append(site.title_only(item))
                self._notes.append(say("texts.login"))
            else:
                others.append(item)
        self._add(origin, others)
        self._plan()

    def _add(self, origin: str, items: Iterable[Item]) -> None:
        """Take in one source. A post that an earlier source had too is still one post."""
        found = FoundPosts(self._with_titles(items))
        self._drafts += found.drafts
        self._skipped += found.skipped
        self._notes += found.warnings[:10]
        # Some feeds give every post the home page's address.
        uses = Counter(url for url, _ in {(entry.url, entry.title) for entry in found.posts})
        earlier: dict[str, list[Found]] = defaultdict(list)
        for post in self.posts:
            for key in _keys(post.entry):
                earlier[key].append(post)
        for entry in self._reporter.track(found.posts, say("progress.reading_texts")):
            entry = _as_markdown(entry if uses[entry.url] == 1 else replace(entry, url=""))
            candidates = (post for key in _keys(entry) for post in earlier[key])
            if twin := next((post for post in candidates if _are_one(post.entry, entry)), None):
                twin.entry = _merged(twin.entry, entry)
                self._skipped.append(Skipped(one_line(entry.source), say("reason.twice")))
                continue
            self.posts.append(Found(len(self.posts) + 1, origin, entry))
            for key in _keys(entry):
                earlier[key].append(self.posts[-1])

    def _with_titles(self, items: Iterable[Item]) -> Items:
        """An entry with only an address is a saved post that a site did not fetch again, or a pasted link."""
        by_url = {file.entry.url: file.entry for file in self._files}
        for item in items:
            if isinstance(item, Skipped) or item.title or not item.url:
                yield item
            elif old := by_url.get(item.url):
                draft = item.draft or (say("reason.left_the_site") if item.is_public is False else "")
                yield replace(item, title=old.title, date=item.date or old.date, draft=draft)
            elif isinstance(item, Document):
                self._pasted_links[item.url] = item
            else:
                yield item

    def _plan(self) -> None:
        """Work out what saving would do to each post's file."""
        today = datetime.now().date().isoformat()
        entries = [post.entry for post in self.posts]
        entries = [replace(entry, is_public=False) if entry.date > today else entry for entry in entries]
        entries += self._drafts
        files = saved.match(self._files, entries, [post.named_after for post in self.posts] + self._drafts)
        pairs = list(zip(entries, files, strict=True))
        self._to_withdraw = [file for entry, file in pairs if file and entry.is_public is False]
        # How many posts each message of [texts] is about.
        self._counts = Counter("marked" if file.is_edited else "removed" for file in self._to_withdraw)
        for post, (entry, file) in zip(self.posts, pairs, strict=False):
            post.file, post.update, post.has_text = file, None, False
            if file and not (entry.url or entry.id or post.uncorrected or post.origin == PASTED):
                # No platform has renamed this post, so any difference is the blogger's earlier correction.
                post.correct(file.entry.title or entry.title, file.entry.date or entry.date)
            # A namesake that has another saved text is another post.
            post.is_new = not file and all(entry.text and is_imported(p) for p in self._known_as(entry))
            if entry.is_public is False:
                self._counts["held_back"] += 1
            elif post.ticked and (file or entry.text or entry.summary):
                self._plan_text(post)

    def _plan_text(self, post: Found) -> None:
        old = post.file.entry if post.file else Entry("", "")
        new = replace(post.entry, source=post.origin, text=document.without_title(post.entry))
        if self._titles_only:
            new = replace(new, text="", summary="", changed="")
        elif not new.text and new.summary:
            new = replace(new, text=outgoing(new.summary), may_be_cut=True)
        if post.file and post.file.is_edited and not (post.origin == PASTED and new.text):
            self._counts["edited"] += bool(new.text)
            return
        new = _merged(old, new)
        post.has_text = new.text != old.text
        self._counts["summary_only"] += post.has_text and new.may_be_cut and len(new.text) < _TEASER_CHARS
        if new.text and (post.has_text or saved.head_of(new) != saved.head_of(old)):
            post.update = new

    def changes(self, files: list[Saved]) -> Changes:
        """`files` is what data/posts/ holds now, as the blogger may have edited one since."""
        if files != self._files:
            self._files = files
            self._plan()
        to_write: dict[str, Entry] = {}
        taken = {file.name for file in files}
        for post in self.posts:
            if post.update:
                name = post.file.name if post.file else saved.new_name(post.named_after, taken)
                to_write[name] = post.update
                taken.add(name)
        to_back_up = [
            file.name
            for file in files
            if (new := to_write.get(file.name))
            if file.is_edited or (new.source == PASTED and not saved.are_alike(file.entry.text, new.text))
        ]
        return Changes(*self._list_changes(), to_write, to_back_up, self._to_withdraw)

    def _list_changes(self) -> tuple[list[Post], list[Post]]:
        lines, former = [], []
        for post in (post for post in self.posts if post.ticked):
            old = post.file.entry if post.file else post.entry
            line = replace(post.entry.as_post(), date=post.date or old.date or None)
            if post.file and post.file.is_edited and not post.update:  # the list follows the file
                line = replace(line, title=old.title or line.title, date=old.date or line.date)
            elif post.file and (old.title, old.date) != (outgoing(line.title), line.date or ""):
                former.append(old.as_post())
                line = replace(line, reads=line.reads or next((p.reads for p in self._known_as(old)), None))
            is_linked = any(known.id and not is_imported(known) for known in self._known_as(line))
            if not is_linked or line.reads is not None:
                lines.append(line)
        return lines, former

    def _known_as(self, entry: Entry | Post) -> list[Post]:
        namesakes = self._known.get(listed_as(entry.title), ())
        return [post for post in namesakes if dates_agree(post.date, entry.date)]


def _keys(entry: Entry) -> list[str]:
    return [key for key in (saved.address(entry), listed_as(entry.title)) if key]


def _are_one(first: Entry, second: Entry) -> bool:
    """For two that share an address or a title. Within an import, another text is no correction."""
    if first.url and second.url:
        return saved.address(first) == saved.address(second)
    if not dates_agree(first.date, second.date) or (first.id and second.id and first.id != second.id):
        return False
    return not (first.text and second.text) or saved.are_alike(first.text, second.text)


def _merged(old: Entry, new: Entry) -> Entry:
    """The new entry, with what only the old one has. A teaser does not replace a longer text."""
    if old.is_public is False or new.is_public is False:
        return replace(new, text="", summary="", is_public=False)
    names = ("date", "tags", "summary", "url", "id", "changed")
    merged = {name: getattr(new, name) or getattr(old, name) for name in names}
    if old.text and (not new.text or (new.may_be_cut and len(new.text) < len(old.text))):
        merged |= {"text": old.text, "may_be_cut": old.may_be_cut, "summary": old.summary}
    reads = [count for count in (old.reads, new.reads) if count is not None]
    return replace(new, **merged, reads=max(reads, default=None))  # reads only grow


def _as_markdown(entry: Entry) -> Entry:
    if not entry.text:
        return entry
    is_markdown = isinstance(entry, Document) and not entry.is_html
    return replace(entry, text=outgoing(entry.text if is_markdown else to_markdown(entry)), is_html=False)


def typed_title(title: str) -> str:
    if not typed_line(title):
        raise UsageProblem("empty_article")
    return typed_line(title)


def typed_date(date: str | None) -> str:
    if date and date.strip() and not parse_date(date):
        raise UsageProblem("unclear_post_date", date=typed_line(date))
    return parse_date(date or "") or ""
