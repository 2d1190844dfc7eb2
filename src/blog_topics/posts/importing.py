"""Bring posts in: look first, then add their titles to the published list and their text to data/posts/."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date as Date
from typing import NamedTuple

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json, Link, Post
from blog_topics.posts import saved
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.posts.saved import PASTED, Saved
from blog_topics.sources import document, export, site
from blog_topics.sources.document import Document
from blog_topics.sources.entries import Entry, File, FoundPosts, Item, Skipped
from blog_topics.sources.html_text import to_markdown
from blog_topics.text import limits
from blog_topics.text.dates import parse_date
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line, outgoing, typed_line
from blog_topics.workspace import POSTS, PUBLISHED, Workspace, real_path, typed_path

MOST_LINKS = 30


class Upload(NamedTuple):
    name: str
    data: bytes


class Imported(NamedTuple):
    added: int
    texts: int
    skipped: list[Skipped]

    def to_json(self) -> Json:
        return {"added": self.added, "texts": self.texts, "skipped": [asdict(item) for item in self.skipped]}


@dataclass
class Found:
    """A post in a preview."""

    entry: Entry  # with its text as Markdown
    origin: str  # the file or address that it came from
    number: int = 0  # from 1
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
        """The article shows no title, so ask for one."""
        return isinstance(self.entry, Document) and self.entry.needs_title

    def to_json(self) -> Json:
        names = ("number", "title", "date", "ticked", "is_new", "has_text", "needs_title")
        return {name: getattr(self, name) for name in names}


class Preview:
    """What an import would do. Nothing is written until it is passed to `save`.

    To show:
        posts        each `Found`, with its number, title, date, ticked, is_new, has_text and needs_title
        new, texts   how many ticked posts are new, and how many texts would be saved
        withdrawn    how many saved texts belong to posts that are no longer public
        notes        sentences to show before asking
        skipped      what was passed over, and why; `entries.describe_skipped` sums it up
        links, hosts the articles that `fetch` would get, and from where. Pasted links give only these
        read_as      "article" or "titles" where `switch` can read it the other way, else None
        to_json()    all of that, for the page

    To change: `correct`, `tick`, `switch`, `leave_out_texts` and `fetch`. Each brings the above up to date.
    `again` has the sources that can be read again, with a path inside the workspace relative to it.
    """

    def __init__(self, workspace: Workspace, known: Sequence[Post], titles_only: bool = False) -> None:
        self.titles_only = titles_only
        self.again: list[str] = []
        self.posts: list[Found] = []
        self._workspace, self._files = workspace, saved.read_all(workspace)
        self._known: dict[str, list[Post]] = defaultdict(list)
        for post in known:
            self._known[tools.listed_as(post.title)].append(post)
        self._drafts: list[Entry] = []
        self._withdrawn: list[Saved] = []
        self._bare_links: list[Entry] = []
        self._skipped: list[Skipped] = []
        self._remarks: list[str] = []
        self._counts: Counter[str] = Counter()  # of posts, by the message that is about them
        self._switchable: tuple[File, str] | None = None

    @property
    def new(self) -> int:
        return sum(post.is_new and post.ticked for post in self.posts)

    @property
    def texts(self) -> int:
        return sum(post.has_text for post in self.posts)

    @property
    def withdrawn(self) -> int:
        return len(self._withdrawn)

    @property
    def notes(self) -> list[str]:
        return [*self._remarks, *(say(f"texts.{key}", count=n) for key, n in self._counts.items() if n)]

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
        return [] if self.titles_only else [*self._bare_links, *linked][:MOST_LINKS]

    @property
    def hosts(self) -> list[str]:
        return list(dict.fromkeys(map(saved.host, self.links)))

    @property
    def read_as(self) -> str | None:
        return self._switchable[1] if self._switchable else None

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
        entry = post.entry if date is None else replace(post.entry, date=_typed_date(date))
        if title is not None:
            entry = replace(entry, title=_typed_title(title))
            entry = replace(entry, needs_title=False) if isinstance(entry, Document) else entry
        post.entry = entry
        self._plan()

    def tick(self, number: int, ticked: bool) -> None:
        self._numbered(number).ticked = ticked
        self._plan()

    def switch(self) -> None:
        """Read an article as a list of titles, or a list as an article."""
        if self._switchable:
            file, was = self._switchable
            origin = self.posts[0].origin if self.posts else file.name
            items = list(document.read_list(file)) if was == "article" else [document.read_article(file)]
            self.posts, self._drafts, self._skipped, self._remarks = [], [], [], []
            self._switchable = (file, "titles" if was == "article" else "article")
            self.titles_only = was == "article"
            self._add(origin, items)
            self._plan()

    def leave_out_texts(self) -> None:
        """Import the titles only."""
        self.titles_only = True
        self._plan()

    def _numbered(self, number: int) -> Found:
        if not 1 <= number <= len(self.posts):
            raise UsageProblem("no_such_found", number=number, count=len(self.posts))
        return self.posts[number - 1]

    def _add(self, origin: str, items: Iterable[Item]) -> None:
        """Take in one source. A post that an earlier source had too is still one post."""
        found = FoundPosts(filter(None, map(self._completed, items)))
        self._drafts += found.drafts
        self._skipped += found.skipped
        self._remarks += found.warnings[:10]
        # Some feeds give every post the home page's address.
        uses = Counter(url for url, _ in {(entry.url, entry.title) for entry in found.posts})
        earlier: dict[str, list[Found]] = defaultdict(list)
        for post in self.posts:
            for key in _keys(post.entry):
                earlier[key].append(post)
        for entry in self._workspace.reporter.track(found.posts, say("progress.reading_texts")):
            entry = _as_markdown(entry if uses[entry.url] == 1 else replace(entry, url=""))
            candidates = (post for key in _keys(entry) for post in earlier[key])
            if twin := next((post for post in candidates if _are_one(post.entry, entry)), None):
                twin.entry = _merged(twin.entry, entry)
                self._skipped.append(Skipped(one_line(entry.source), say("reason.twice")))
                continue
            self.posts.append(Found(entry, origin, len(self.posts) + 1))
            for key in _keys(entry):
                earlier[key].append(self.posts[-1])

    def _completed(self, item: Item) -> Item | None:
        """An entry with only an address is a link to fetch, or a site's word on a saved post."""
        if not isinstance(item, Entry) or item.title or not item.url:
            return item
        file = next((file for file in self._files if file.entry.url == item.url), None)
        if file and item.is_public is False:
            return replace(item, title=file.entry.title, draft=item.draft or say("reason.left_the_site"))
        if file:
            return replace(item, title=file.entry.title, date=item.date or file.entry.date)
        if isinstance(item, Document):
            self._bare_links.append(item)
            return None
        return item

    def _plan(self) -> None:
        """Work out what saving would do to each post's file."""
        today, self._counts = Date.today().isoformat(), Counter()
        entries = [post.entry for post in self.posts]
        entries = [replace(entry, is_public=False) if entry.date > today else entry for entry in entries]
        entries += self._drafts
        files = saved.match(self._files, entries)
        hidden = (file for file, entry in zip(files, entries, strict=True) if entry.is_public is False)
        self._withdrawn = [file for file in hidden if file]
        self._counts.update("marked" if file.is_edited else "removed" for file in self._withdrawn)
        for post, entry, file in zip(self.posts, entries, files, strict=False):
            post.file, post.update, post.has_text = file, None, False
            post.is_new = not file and not self._listed_as(entry)
            if entry.is_public is False:
                self._counts["held_back"] += 1
            elif post.ticked:
                self._plan_text(post)

    def _plan_text(self, post: Found) -> None:
        old = post.file.entry if post.file else Entry("", "")
        new = replace(post.entry, source=post.origin, text=outgoing(_without_title(post.entry)))
        if self.titles_only:
            new = replace(new, text="", summary="", changed="")
        elif not new.text and new.summary:
            new = replace(new, text=outgoing(new.summary), may_be_cut=True)
        if post.file and post.file.is_edited and not (post.origin == PASTED and new.text):
            self._counts["edited"] += bool(new.text)
            return
        new = _merged(old, new)
        post.has_text = new.text != old.text
        self._counts["summary_only"] += post.has_text and new.may_be_cut and len(new.text) < _TEASER_CHARS
        if new.text and not (
            post.file and saved.render(replace(new, source=old.source)) == saved.render(old)
        ):
            post.update = new

    def _listed_as(self, entry: Entry) -> list[Post]:
        return [post for post in self._known.get(tools.listed_as(entry.title), []) if _agree(post, entry)]


_TEASER_CHARS = 2 * limits.SUMMARY_CHARS


def _keys(entry: Entry) -> list[str]:
    return [key for key in (saved.address(entry), tools.listed_as(entry.title)) if key]


def _agree(one: Post | Entry, other: Post | Entry) -> bool:
    return not one.date or not other.date or one.date == other.date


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


def _typed_title(title: str) -> str:
    if not typed_line(title):
        raise UsageProblem("empty_article")
    return typed_line(title)


def _typed_date(date: str | None) -> str:
    if date and date.strip() and not parse_date(date):
        raise UsageProblem("unclear_post_date", date=typed_line(date))
    return parse_date(date or "") or ""


def preview(
    workspace: Workspace,
    sources: Sequence[str | Upload],
    known: Sequence[Post],
    *,
    encoding: str | None = None,
    title_column: str | None = None,
    titles_only: bool = False,
) -> Preview:
    """Read paths, addresses and uploads. `known` is the blog's posts so far."""
    if not sources:
        raise UsageProblem("no_import_path")
    result, items = Preview(workspace, known, titles_only), []
    reader = export.Export(workspace.reporter, encoding, title_column)
    for source in sources:
        if isinstance(source, Upload):
            origin, items = source.name, reader.of(source.data, source.name)
        elif site.is_address(source) and not (workspace.root / source).is_file():
            origin, items = site.shown(source), _read_site(result, source)
        else:
            origin, items = _read_path(result, source, reader)
        if not items:
            raise Problem("nothing_to_import", file=origin)
        result._add(origin, items)
    return _finished(result, items if len(sources) == 1 else [])


def preview_paste(
    workspace: Workspace, text: str, known: Sequence[Post], *, titles_only: bool = False
) -> Preview:
    """Pasted text: an article, titles or links."""
    file, result = _pasted(text), Preview(workspace, known, titles_only)
    if not (items := list(export.read(file))):
        raise Problem("nothing_to_import", file=file.name)
    result._add(PASTED, items)
    return _finished(result, items)


def _pasted(text: str) -> File:
    if len(text) > limits.FILE_BYTES:
        raise Problem("too_large", file=say("texts.pasted"), limit=limits.FILE_BYTES // limits.MEGABYTE)
    return File(say("texts.pasted"), clean(unix_lines(text)).encode("utf-8"))


def _read_site(result: Preview, typed: str) -> list[Item]:
    stamps = {file.entry.url: file.entry.changed for file in result._files if file.entry.url}
    items = site.read(typed, result._workspace.reporter, stamps)
    if not site.holds_login(typed):
        result.again.append(typed.strip())
        return items
    result._remarks.append(say("texts.login"))
    # Its posts' addresses may hold the token too.
    return [replace(i, text="", summary="", url="") if isinstance(i, Entry) else i for i in items]


def _read_path(result: Preview, typed: str, reader: export.Export) -> tuple[str, list[Item]]:
    workspace, path = result._workspace, typed_path(typed)
    if not path.exists() and (workspace.root / typed).exists():  # as `again` has it
        path = workspace.path(typed)
    is_inside = real_path(path).is_relative_to(workspace.root)
    origin = real_path(path).relative_to(workspace.root).as_posix() if is_inside else str(path)
    with workspace.reporter.working(say("progress.importing", path=path)):
        items = reader.at(path)
    if items is None:
        folder = Folder(workspace, Link(str(path), reader.encoding), Index(None))
        items = [Entry(str(post.path), post.title, post.date or "", post.tags) for post in folder.posts]
        items += [
            *(Skipped(str(post.path), say("reason.draft")) for post in folder.drafts),
            *folder.skipped(),
        ]
        result._remarks += [] if result.titles_only else [say("texts.folder")]
    result.again.append(origin)
    return origin, items


def _finished(result: Preview, items: list[Item]) -> Preview:
    """`items` are those of the only source, which may be a text that can be read in two ways."""
    entries = [item for item in items if isinstance(item, Entry)]
    first = entries[0] if entries else None
    if (
        isinstance(first, Document)
        and first.file
        and all(getattr(e, "file", 0) is first.file for e in entries)
    ):
        result._switchable = (first.file, "article" if first.text else "titles")
    if result.read_as == "article" and result.titles_only:
        result.switch()
    result._plan()
    return result


def is_linkable(typed: str) -> bool:
    """Whether it is a folder of Markdown posts, which is read where it is rather than imported."""
    return not site.is_address(typed) and (path := typed_path(typed)).is_dir() and not export.is_export(path)


def fetch(workspace: Workspace, preview: Preview) -> None:
    """Get the articles behind `preview.links`. A table's post keeps the table's title and date."""
    links = preview.links
    rows = {post.entry.url: post for post in preview.posts}
    articles: list[Item] = []
    for item in site.fetch_articles(links, workspace.reporter):
        if isinstance(item, Entry) and (row := rows.get(item.url)):
            item = replace(item, title=row.title, date=row.entry.date or item.date)
            for entry in FoundPosts([item]).posts:
                row.entry = _merged(row.entry, _as_markdown(entry))
        else:
            articles.append(item)
    fetched = {item.url for item in articles if isinstance(item, Entry)}
    preview._bare_links = [link for link in preview._bare_links if link.url not in fetched]
    preview._add(", ".join(dict.fromkeys(map(saved.host, links))), articles)
    preview._plan()


def save(workspace: Workspace, preview: Preview) -> Imported:
    """Withdrawals come first and texts last, so that a killed import is safe and can be run again."""
    preview._files = saved.read_all(workspace)  # the blogger may have edited one since
    preview._plan()
    posts = [post for post in preview.posts if post.ticked]
    updates = [(post.file, post.update) for post in posts if post.update]
    lines, old_lines = _lines_for(preview, posts)
    changes_list = old_lines or preview.new or any(line.reads is not None for line in lines)
    names = [PUBLISHED] * bool(changes_list) + [f"{POSTS}/"] * bool(updates or preview.withdrawn)
    with workspace.announced(*names):
        for withdrawn in preview._withdrawn:
            if withdrawn.is_edited:
                saved.edit(workspace, withdrawn.name, {"private": True})
        _unlist(workspace, old_lines)
        added = tools.add_published(workspace, lines) if lines else []
        for withdrawn in preview._withdrawn:
            if not withdrawn.is_edited:
                saved.remove(workspace, withdrawn.name)
        taken = {file.name for file in preview._files}
        for file, entry in workspace.reporter.track(updates, say("progress.saving_texts")):
            name = file.name if file else saved.new_name(entry, taken)
            taken.add(name)
            if file and file.is_edited:  # only a paste replaces one
                workspace.back_up(name, workspace.read(name) or b"", "edited")
            workspace.write_text(name, saved.render(entry), durable=entry.source == PASTED)
    return Imported(len(added), preview.texts, preview.skipped)


def _lines_for(preview: Preview, posts: list[Found]) -> tuple[list[Post], list[Entry]]:
    """What the published list is to have, and the former titles and dates that are to leave it."""
    lines, former = [], []
    for post in posts:
        entry, old = post.entry, post.file.entry if post.file else None
        if old and post.file and post.file.is_edited and not post.update:
            entry = replace(entry, title=old.title or entry.title, date=old.date or entry.date)
        elif old:
            entry = replace(entry, date=entry.date or old.date)
            if (tools.listed_as(old.title), old.date) != (tools.listed_as(entry.title), entry.date):
                former.append(old)
                reads = (known.reads for known in preview._listed_as(old))
                entry = replace(entry, reads=entry.reads or next(reads, None))
        is_linked = any(
            known.id and not known.id.startswith(f"{POSTS}/") for known in preview._listed_as(entry)
        )
        if not is_linked or entry.reads is not None:
            lines.append(entry.as_post())
    return lines, former


def _unlist(workspace: Workspace, posts: Sequence[Post | Entry]) -> None:
    gone = {(tools.listed_as(post.title), day) for post in posts for day in (post.date, None)}
    listed = tools.read_published_topics(workspace) if posts else []
    if lines := [line for line in listed if (tools.listed_as(line.title), line.date) in gone]:
        tools.remove_published(workspace, lines, label="before-change")


def save_article(workspace: Workspace, title: str, text: str, date: str | None) -> None:
    """List a post and keep its text, in place of any earlier text with this title and date."""
    if not text.strip():
        raise UsageProblem("empty_article")
    result = Preview(workspace, [])
    article = document.read_article(_pasted(text), _typed_title(title))
    result._add(PASTED, [replace(article, date=_typed_date(date) or article.date, draft="")])
    save(workspace, result)
    if result._counts["held_back"]:
        workspace.reporter.warn(say("texts.private_article"))


def correct_post(
    workspace: Workspace,
    post: Post,
    *,
    title: str | None = None,
    date: str | None = None,
    text: str | None = None,
) -> None:
    """Change a listed or saved post. None leaves a field as it is. A later import keeps the correction."""
    name = _saved_name(post)
    new = replace(post, title=post.title if title is None else _typed_title(title))
    new = new if date is None else replace(new, date=_typed_date(date) or None)
    if text is not None and not text.strip():
        raise UsageProblem("empty_article")
    with workspace.announced(PUBLISHED, *[f"{POSTS}/"] * bool(name or text)):
        if (new.title, new.date) != (post.title, post.date):
            _unlist(workspace, [post])
            tools.add_published(workspace, [Post(new.title, new.date, new.tags, reads=new.reads)])
        if name:
            body = text and document.as_markdown(_pasted(text).text)
            saved.edit(workspace, name, {"title": new.title, "date": new.date}, body)
        elif text:
            save_article(workspace, new.title, text, new.date)


def remove_post(workspace: Workspace, post: Post) -> None:
    """Take a listed or saved post out of the blog: its line, and its text."""
    name = _saved_name(post)
    with workspace.announced(PUBLISHED, *[f"{POSTS}/"] * bool(name)):
        _unlist(workspace, [post])
        if name:
            saved.remove(workspace, name)


def _saved_name(post: Post) -> str:
    if post.id and not post.id.startswith(f"{POSTS}/"):
        raise UsageProblem("linked_post", file=post.id)
    return post.id


from blog_topics.posts.old_importer import Changes, Importer  # noqa: E402, F401  (until its callers go)
