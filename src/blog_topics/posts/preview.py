"""What an import has found and what saving it would do, for the blogger to check and correct."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from blog_topics import tools
from blog_topics.errors import UsageProblem
from blog_topics.models import Json, Post
from blog_topics.posts import saved
from blog_topics.posts.saved import PASTED, Saved
from blog_topics.sources import document
from blog_topics.sources.document import Document
from blog_topics.sources.entries import Entry, File, FoundPosts, Item, Skipped
from blog_topics.sources.html_text import to_markdown
from blog_topics.text import limits
from blog_topics.text.dates import parse_date
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import one_line, outgoing, typed_line
from blog_topics.workspace import POSTS, PUBLISHED, Workspace

MOST_LINKS = 30
_TEASER_CHARS = 2 * limits.SUMMARY_CHARS


@dataclass
class Found:
    """A post in a preview."""

    entry: Entry  # with its text as Markdown
    origin: str  # the file or address that it came from
    number: int = 0  # from 1
    ticked: bool = True
    is_corrected: bool = False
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
        """The article shows no title, so ask for one."""
        return isinstance(self.entry, Document) and self.entry.needs_title

    def to_json(self) -> Json:
        names = ("number", "title", "date", "ticked", "is_new", "has_text", "needs_title")
        return {name: getattr(self, name) for name in names}


class Preview:
    """What an import would do. Nothing is written until it is passed to `importing.save`.

    To show:
        posts        each `Found`, with its number, title, date, ticked, is_new, has_text and needs_title
        new, texts   how many ticked posts are new, and how many texts would be saved
        withdrawn    how many saved texts belong to posts that are no longer public
        notes        sentences to show before asking
        skipped      what was passed over, and why; `entries.describe_skipped` sums it up
        links, hosts the articles that `fetch` would get, and from where. Pasted links give only these
        read_as      "article" or "titles" where `switch` can read it the other way, else None
        to_json()    all of that, for the page

    To change: `correct`, `tick`, `switch`, `leave_out_texts` and `importing.fetch`. Each updates the above.
    `again` has the sources that can be read again, with a path inside the workspace relative to it.
    """

    def __init__(self, workspace: Workspace, known: Sequence[Post], titles_only: bool = False) -> None:
        self.titles_only = titles_only
        self.again: list[str] = []
        self.encoding: str | None = None  # that the blogger named for those
        self.posts: list[Found] = []
        self.workspace, self.saved_files = workspace, saved.read_all(workspace)
        self._known: dict[str, list[Post]] = defaultdict(list)
        for post in known:
            self._known[tools.listed_as(post.title)].append(post)
        self._drafts: list[Entry] = []
        self.to_withdraw: list[Saved] = []
        self.bare_links: list[Entry] = []
        self._skipped: list[Skipped] = []
        self.remarks: list[str] = []
        self.counts: Counter[str] = Counter()  # of posts, by the message that is about them
        self.switchable: tuple[File, str] | None = None

    @property
    def new(self) -> int:
        return sum(post.is_new and post.ticked for post in self.posts)

    @property
    def texts(self) -> int:
        return sum(post.has_text for post in self.posts)

    @property
    def withdrawn(self) -> int:
        return len(self.to_withdraw)

    @property
    def notes(self) -> list[str]:
        return [*self.remarks, *(say(f"texts.{key}", count=n) for key, n in self.counts.items() if n)]

    @property
    def skipped(self) -> list[Skipped]:
        idle = [post for post in self.posts if not (post.is_new or post.has_text)]
        return self._skipped + [Skipped(one_line(post.entry.source), say("reason.listed")) for post in idle]

    @property
    def links(self) -> list[Entry]:
        """The latest posts that have an address but no text."""
        lacking = [post.entry for post in self.posts if post.ticked and not (post.file or post.entry.text)]
        linked = [entry for entry in lacking if entry.url and entry.is_public is not False]
        linked.sort(key=lambda entry: entry.date, reverse=True)
        return [] if self.titles_only else [*self.bare_links, *linked][:MOST_LINKS]

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(saved.host, self.links)))

    @property
    def files(self) -> list[str]:
        """Those that saving would change, to announce."""
        lines, former = ([], []) if self.new else self.list_changes()
        changes_list = self.new or former or any(line.reads is not None for line in lines)
        changes_texts = self.to_withdraw or any(post.update for post in self.posts)
        return [
            name for name, changes in ((PUBLISHED, changes_list), (f"{POSTS}/", changes_texts)) if changes
        ]

    @property
    def read_as(self) -> str | None:
        return self.switchable[1] if self.switchable else None

    def to_json(self) -> Json:
        return {name: getattr(self, name) for name in ("new", "texts", "withdrawn", "notes", "hosts")} | {
            "posts": [post.to_json() for post in self.posts],
            "skipped": [asdict(item) for item in self.skipped],
            "links": len(self.links),
            "read_as": self.read_as,
        }

    def correct(self, number: int, *, title: str | None = None, date: str | None = None) -> None:
        """None leaves a field as it is, and an empty date takes the date away."""
        post = self._numbered(number)
        entry = post.entry if date is None else replace(post.entry, date=typed_date(date))
        if title is not None:
            entry = replace(entry, title=typed_title(title))
            entry = replace(entry, needs_title=False) if isinstance(entry, Document) else entry
        post.entry, post.is_corrected = entry, True
        self.plan()

    def tick(self, number: int, ticked: bool) -> None:
        self._numbered(number).ticked = ticked
        self.plan()

    def switch(self) -> None:
        """Read an article as a list of titles, or a list as an article."""
        if self.switchable:
            file, was = self.switchable
            origin = self.posts[0].origin if self.posts else file.name
            items = list(document.read_list(file)) if was == "article" else [document.read_article(file)]
            self.posts, self._drafts, self._skipped, self.remarks = [], [], [], []
            self.switchable = (file, "titles" if was == "article" else "article")
            self.titles_only = was == "article"
            self.add(origin, items)
            self.plan()

    def leave_out_texts(self) -> None:
        """Import the titles only."""
        self.titles_only = True
        self.plan()

    # The rest is for `importing`.

    def _numbered(self, number: int) -> Found:
        if not 1 <= number <= len(self.posts):
            raise UsageProblem("no_such_found", number=number, count=len(self.posts))
        return self.posts[number - 1]

    def add(self, origin: str, items: Iterable[Item]) -> None:
        """Take in one source. A post that an earlier source had too is still one post."""
        by_url = {file.entry.url: file for file in self.saved_files}
        found = FoundPosts(filter(None, (self._completed(item, by_url) for item in items)))
        self._drafts += found.drafts
        self._skipped += found.skipped
        self.remarks += found.warnings[:10]
        # Some feeds give every post the home page's address.
        uses = Counter(url for url, _ in {(entry.url, entry.title) for entry in found.posts})
        earlier: dict[str, list[Found]] = defaultdict(list)
        for post in self.posts:
            for key in _keys(post.entry):
                earlier[key].append(post)
        for entry in self.workspace.reporter.track(found.posts, say("progress.reading_texts")):
            entry = _as_markdown(entry if uses[entry.url] == 1 else replace(entry, url=""))
            candidates = (post for key in _keys(entry) for post in earlier[key])
            if twin := next((post for post in candidates if _are_one(post.entry, entry)), None):
                twin.entry = _merged(twin.entry, entry)
                self._skipped.append(Skipped(one_line(entry.source), say("reason.twice")))
                continue
            self.posts.append(Found(entry, origin, len(self.posts) + 1))
            for key in _keys(entry):
                earlier[key].append(self.posts[-1])

    def add_fetched(self, items: Iterable[Item]) -> None:
        """The articles behind `links`. A table's post keeps the table's title and date."""
        origin, rows = with_commas(self.hosts), {post.entry.url: post for post in self.posts}
        others: list[Item] = []
        for item in items:
            if isinstance(item, Entry) and item.url and (row := rows.get(item.url)):
                for entry in FoundPosts([replace(item, title=row.title)]).posts:
                    row.entry = _merged(row.entry, _as_markdown(entry))
            else:
                others.append(item)
        self.add(origin, others)
        self.plan()

    def _completed(self, item: Item, by_url: dict[str, Saved]) -> Item | None:
        """An entry with only an address is a link to fetch, or a site's word on a saved post."""
        if not isinstance(item, Entry) or item.title or not item.url:
            return item
        file = by_url.get(item.url)
        if file and item.is_public is False:
            return replace(item, title=file.entry.title, draft=item.draft or say("reason.left_the_site"))
        if file:
            return replace(item, title=file.entry.title, date=item.date or file.entry.date)
        if isinstance(item, Document):
            self.bare_links.append(item)
            return None
        return item

    def plan(self) -> None:
        """Work out what saving would do to each post's file."""
        today, self.counts = datetime.now().date().isoformat(), Counter()
        entries = [post.entry for post in self.posts]
        entries = [replace(entry, is_public=False) if entry.date > today else entry for entry in entries]
        entries += self._drafts
        files = saved.match(self.saved_files, entries)
        hidden = (file for file, entry in zip(files, entries, strict=True) if entry.is_public is False)
        self.to_withdraw = [file for file in hidden if file]
        self.counts.update("marked" if file.is_edited else "removed" for file in self.to_withdraw)
        for post, entry, file in zip(self.posts, entries, files, strict=False):
            post.file, post.update, post.has_text = file, None, False
            if file and isinstance(entry, Document) and entry.is_file and not post.is_corrected:
                # Its title and date are guesses, and the blogger has seen those that were saved.
                post.entry = replace(
                    entry, title=file.entry.title or entry.title, date=file.entry.date or entry.date
                )
            # A saved namesake that is not this text's file is another post.
            others = (f"{POSTS}/",) if entry.text else ()
            post.is_new = not file and all(known.id.startswith(others) for known in self._known_as(entry))
            if entry.is_public is False:
                self.counts["held_back"] += 1
            elif post.ticked and (file or entry.text or entry.summary):
                self._plan_text(post)

    def _plan_text(self, post: Found) -> None:
        old = post.file.entry if post.file else Entry("", "")
        new = replace(post.entry, source=post.origin, text=outgoing(_without_title(post.entry)))
        if self.titles_only:
            new = replace(new, text="", summary="", changed="")
        elif not new.text and new.summary:
            new = replace(new, text=outgoing(new.summary), may_be_cut=True)
        if post.file and post.file.is_edited and not (post.origin == PASTED and new.text):
            self.counts["edited"] += bool(new.text)
            return
        new = _merged(old, new)
        post.has_text = new.text != old.text
        self.counts["summary_only"] += post.has_text and new.may_be_cut and len(new.text) < _TEASER_CHARS
        if new.text and not (
            post.file and saved.render(replace(new, source=old.source)) == saved.render(old)
        ):
            post.update = new

    def list_changes(self) -> tuple[list[Post], list[Entry]]:
        """What the published list is to have, and the former titles and dates that are to leave it."""
        lines, former = [], []
        for post in (post for post in self.posts if post.ticked):
            old = post.file.entry if post.file else post.entry
            line = (post.entry if post.date or not old.date else replace(post.entry, date=old.date)).as_post()
            if post.file and post.file.is_edited and not post.update:  # the list follows the file
                line = replace(line, title=old.title or line.title, date=old.date or line.date)
            elif post.file and (old.title, old.date) != (outgoing(line.title), line.date or ""):
                former.append(old)
                line = replace(line, reads=line.reads or next((p.reads for p in self._known_as(old)), None))
            is_linked = any(p.id and not p.id.startswith(f"{POSTS}/") for p in self._known_as(line))
            if not is_linked or line.reads is not None:
                lines.append(line)
        return lines, former

    def _known_as(self, entry: Entry | Post) -> list[Post]:
        return [post for post in self._known.get(tools.listed_as(entry.title), []) if _agree(post, entry)]


def _keys(entry: Entry) -> list[str]:
    return [key for key in (saved.address(entry), tools.listed_as(entry.title)) if key]


def _agree(one: Post | Entry, other: Post | Entry) -> bool:
    first, second = one.date or "", other.date or ""  # either may be a month
    return first.startswith(second) or second.startswith(first)


def _are_one(first: Entry, second: Entry) -> bool:
    """For two entries that share an address or a title."""
    if first.url and second.url:
        return saved.address(first) == saved.address(second)
    if not _agree(first, second) or (first.id and second.id and first.id != second.id):
        return False
    if first.text and second.text:
        return saved.are_alike(first.text, second.text)
    return first.date == second.date or not (first.text or second.text)


def _merged(old: Entry, new: Entry) -> Entry:
    """The new entry, with what only the old one has. A teaser does not replace a longer text."""
    if old.is_public is False or new.is_public is False:
        return replace(new, text="", summary="", is_public=False)
    kept = {name: getattr(old, name) for name in ("date", "tags", "summary", "url", "id", "changed")}
    new = replace(new, **{name: value for name, value in kept.items() if not getattr(new, name)})
    if old.text and (not new.text or (new.may_be_cut and len(new.text) < len(old.text))):
        new = replace(new, text=old.text, may_be_cut=old.may_be_cut, summary=old.summary)
    reads = [count for count in (old.reads, new.reads) if count is not None]
    return replace(new, reads=max(reads, default=None))  # reads only grow, so the most are the latest


def _as_markdown(entry: Entry) -> Entry:
    if not entry.text or (isinstance(entry, Document) and not entry.is_html):
        return entry
    return replace(entry, text=to_markdown(entry), is_html=False)


def _without_title(entry: Entry) -> str:
    first_line, _, rest = entry.text.partition("\n")
    is_title = isinstance(entry, Document) and document.as_title(first_line) == entry.title
    return (rest if is_title else entry.text).strip()


def typed_title(title: str) -> str:
    if not typed_line(title):
        raise UsageProblem("empty_article")
    return typed_line(title)


def typed_date(date: str | None) -> str:
    if date and date.strip() and not parse_date(date):
        raise UsageProblem("unclear_post_date", date=typed_line(date))
    return parse_date(date or "") or ""
