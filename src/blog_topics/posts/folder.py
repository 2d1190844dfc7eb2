"""A folder of posts as it is now: its posts, its drafts, and what was passed over."""

from collections import Counter
from contextlib import suppress
from datetime import date

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Link, Post
from blog_topics.posts.index import Index, Record
from blog_topics.sources.defaults import read_defaults
from blog_topics.sources.entries import Skipped
from blog_topics.sources.folder import walk
from blog_topics.sources.layout import Layout, Site
from blog_topics.sources.post_file import Facts, read_post_file
from blog_topics.text import limits
from blog_topics.text.decoding import decode, is_utf8
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line
from blog_topics.workspace import OUTPUTS, POSTS, Workspace, read_file, real_path

_FILES_IN_A_WRITE = 200
# Nobody takes these for posts, so it need not be said that they were not read.
_ASSETS = (
    ".png .jpg .jpeg .gif .webp .avif .svg .ico .mp3 .mp4 .woff .woff2 .ttf .eot .css .scss .js .mjs .ts "
    ".map .json .yml .yaml .toml .lock"
)


class Folder:
    def __init__(self, workspace: Workspace, link: Link, index: Index) -> None:
        self._workspace, self.link, self._index = workspace, link, index
        self.root = workspace.root / link.path
        self._has_named_a_guess = False
        # The workspace may be the blog's repository, or lie inside it.
        self._own = [workspace.root / name for name in ("", OUTPUTS, "data", "notes")]
        is_imported = link.path == POSTS
        self._listing = walk(self.root, link.ignore, self._own, is_imported=is_imported)
        self.unreadable = {} if is_imported and not self.root.exists() else self._listing.unreadable
        # An unplugged drive may leave an empty folder behind, and that is no empty blog either.
        self.is_gone = not (self._listing.stamps or self._listing.left_out or is_imported)

        site, saved = self._site(), index.files(link.path, Facts.from_json)
        known = {id.removeprefix(self._id("")): row for id, row in saved.items()}
        if self.is_gone:
            self._classify({name: facts for name, (_, facts) in known.items()}, site)
        else:
            self._refresh(known, site)
        self.posts, self.drafts = self._with_role("post"), self._with_role("draft")

    def skipped(self) -> list[Skipped]:
        """The files that are neither posts nor drafts, and those that could not be read."""
        roles = {name: verdict.role for name, verdict in self._verdicts.items()}
        reasons = {
            name: say(f"reason.{role}") for name, role in roles.items() if role not in ("post", "draft")
        }
        reasons |= sorted(self._listing.left_out.items())
        return [Skipped(one_line(name), reason) for name, reason in (self.unreadable | reasons).items()]

    def ignored(self) -> list[Post]:
        """Only the title and date of each file that the blogger leaves out, to know its line in the list."""
        note = self._id("(ignored)")
        known = (self.link.ignore and self._index.recall(note)) or {}
        if self.link.ignore and not self.is_gone:
            with suppress(Problem):  # a folder may be left out because it is past a limit
                stamps = walk(self.root, (), self._own).stamps
                found = {
                    name: known[name] if known.get(name, [""])[0] == stamp else [stamp, *self._head(name)]
                    for name, stamp in stamps.items()
                    if name not in self._listing.stamps and clean(name) == name
                }
                if found != known:
                    self._index.note(note, known := found, folder=self.link.path)
        return [Post(title, day, id=self._id(name)) for name, (_, title, day) in known.items() if title]

    def _head(self, name: str) -> tuple[str, str | None]:
        with suppress(Problem):
            text = decode(read_file(self.root / name, name) or b"", name, self.link.encoding)
            facts, _ = read_post_file(text, self.root, name, self._listing.dialect)
            return facts.title, facts.date
        return "", None

    def unread_kinds(self) -> dict[str, int]:
        """How many files of each ending were not read, the commonest first."""
        kinds = self._listing.other_kinds.most_common()
        return {one_line(ending): count for ending, count in kinds if ending not in ("", *_ASSETS.split())}

    def _with_role(self, role: str) -> list[Post]:
        return [self._post(name) for name, verdict in self._verdicts.items() if verdict.role == role]

    def _post(self, name: str) -> Post:
        facts, (role, mark, may_be_hidden) = self._facts[name], self._verdicts[name]
        return Post(
            facts.title,
            facts.date,
            tuple(facts.tags),
            summary=facts.summary,
            path=name,
            draft=role == "draft",
            url=facts.url,
            reads=facts.reads,
            id=self._id(name),
            mark=mark.sentence() if mark else "",
            may_be_hidden=may_be_hidden,
            fingerprint=facts.fingerprint,
            promises=tuple(facts.promises),
            read=self._prose,
        )

    def _id(self, name: str) -> str:
        return f"{self.link.path}/{name}"

    def _prose(self, name: str) -> str:
        return self._index.prose(self._id(name))

    def _site(self) -> Site:
        """It is kept in the index, so that what it hides stays hidden while the folder is gone."""
        listing, saved = self._listing, self._index.recall(self._id(""))
        earlier = Site.from_json(saved) if saved else None
        if self.is_gone and earlier:
            return earlier
        defaults = read_defaults(listing.settings)
        site = Site(real_path(self.root).as_posix(), listing.top_level, listing.dialect, defaults)
        if site != earlier:
            self._index.note(self._id(""), site, folder=self.link.path)
        return site

    def _refresh(self, known: dict[str, tuple[str, Facts]], site: Site) -> None:
        """Bring the index up to date. Files of plain text are read only where there are no other posts."""
        names = self._listing.stamps.keys()
        texts = {name for name in names if name.lower().endswith(".txt") and site.dialect != "imported"}
        self._classify(self._read_changed(names - texts, known), site)
        if texts and all(role in ("page", "template", "empty") for role, _, _ in self._verdicts.values()):
            self._classify(self._facts | self._read_changed(texts, known), site)
        else:
            self._listing.other_kinds += Counter({".txt": len(texts)})
        self._index.remove([self._id(name) for name in known.keys() - self._facts.keys()])
        for name, (_, mark, _) in self._verdicts.items():
            if mark and mark.place == "unreadable":
                self.unreadable[name] = mark.sentence()

    def _classify(self, files: dict[str, Facts], site: Site) -> None:
        self._facts = dict(sorted(files.items()))
        self._verdicts = Layout(self._facts, site).verdicts(date.today())

    def _read_changed(self, names: set[str], known: dict[str, tuple[str, Facts]]) -> dict[str, Facts]:
        way = f"{self._listing.dialect} {self.link.encoding}"
        stamps = {name: f"{self._listing.stamps[name]} {way}" for name in names}
        files = {name: facts for name, (stamp, facts) in known.items() if stamps.get(name) == stamp}
        batch: list[Record] = []
        changed = sorted(names - files.keys())
        for name in self._workspace.reporter.track(changed, say("progress.indexing_posts")):
            if found := self._read(name):
                files[name], prose = found
                batch.append(Record(self._id(name), stamps[name], files[name], files[name].title, prose))
            if batch and (len(batch) == _FILES_IN_A_WRITE or name == changed[-1]):
                self._index.update(self.link.path, batch)
                batch = []
        return files

    def _read(self, name: str) -> tuple[Facts, str] | None:
        if clean(name) != name:
            self.unreadable[name] = say("reason.odd_name")
            return None
        try:
            data = read_file(self.root / name, name) or b""
            reporter = None if self._has_named_a_guess else self._workspace.reporter
            text = decode(data, name, self.link.encoding, reporter)
            self._has_named_a_guess |= not is_utf8(data)  # once is enough for a folder of them
            facts, prose = read_post_file(text, self.root, name, self._listing.dialect)
        except UsageProblem:
            raise
        except Problem as problem:
            self.unreadable[name] = str(problem)
            return None
        if len(facts.title) > limits.TITLE_CHARS:
            self.unreadable[name] = say("reason.too_long", limit=limits.TITLE_CHARS)
            return None
        return facts, prose
