"""A folder of posts as it is now: its posts, its drafts, and what was passed over."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Link, Post
from blog_topics.posts.index import Index, Record
from blog_topics.sources.defaults import Default, read_defaults
from blog_topics.sources.entries import Skipped
from blog_topics.sources.folder import walk
from blog_topics.sources.layout import Layout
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
        index.refills[link.path] = self._refresh
        self._refresh()
        self.posts = [self._post(name) for name, verdict in self._verdicts.items() if verdict.role == "post"]
        self.drafts = [
            self._post(name) for name, verdict in self._verdicts.items() if verdict.role == "draft"
        ]

    def skipped(self) -> list[Skipped]:
        """The files that are neither posts nor drafts, and those that could not be read."""
        roles = {name: verdict.role for name, verdict in self._verdicts.items()}
        reasons = {
            name: say(f"reason.{role}") for name, role in roles.items() if role not in ("post", "draft")
        }
        reasons |= sorted(self._listing.left_out.items())
        return [Skipped(one_line(name), reason) for name, reason in (self.unreadable | reasons).items()]

    def unread_kinds(self) -> dict[str, int]:
        """How many files of each ending were not read, the commonest first."""
        kinds = self._listing.other_kinds.most_common()
        return {one_line(ending): count for ending, count in kinds if ending not in ("", *_ASSETS.split())}

    def _post(self, name: str) -> Post:
        facts, (role, mark, needs_name) = self._facts[name], self._verdicts[name]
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
            needs_name=needs_name,
            fingerprint=facts.fingerprint,
            promises=tuple(facts.promises),
            read=self._prose,
        )

    def _id(self, name: str) -> str:
        return f"{self.link.path}/{name}"

    def _prose(self, name: str) -> str:
        return self._index.prose(self._id(name))

    def _refresh(self) -> None:
        """Bring the index up to date, and work out what each file is."""
        workspace = self._workspace.root  # which may be the blog's repository, or lie inside it
        own = [workspace, *(workspace / name for name in (OUTPUTS, "data", "notes"))]
        is_imported = self.link.path == POSTS
        listing = self._listing = walk(self.root, self.link.ignore, own, is_imported=is_imported)
        self.unreadable = {} if is_imported and not self.root.exists() else listing.unreadable
        # An unplugged drive may leave an empty folder behind, and that is no empty blog either.
        self.is_gone = not (listing.stamps or listing.left_out or is_imported)
        saved = self._index.files(self.link.path, Facts.from_json)
        known = {id.removeprefix(self._id("")): row for id, row in saved.items()}
        if self.is_gone:
            self._sort({name: facts for name, (_, facts) in known.items()})
            return

        texts = {name for name in listing.stamps if name.lower().endswith(".txt") and not is_imported}
        self._sort(self._read_changed(listing.stamps.keys() - texts, known))
        if texts and all(role in ("page", "template", "empty") for role, _, _ in self._verdicts.values()):
            self._sort(self._facts | self._read_changed(texts, known))
        else:
            listing.other_kinds += Counter({".txt": len(texts)})
        self._index.remove([self._id(name) for name in known.keys() - self._facts.keys()])
        for name, (_, mark, _) in self._verdicts.items():
            if mark and mark.place == "unreadable":
                self.unreadable[name] = mark.sentence()

    def _sort(self, files: dict[str, Facts]) -> None:
        """The site's settings are kept like its posts: until they change, and while the folder is gone."""
        now: list[Any] = [real_path(self.root).as_posix(), self._listing.top_level, self._listing.dialect]
        site, stamps, saved = self._index.recall(self._id("")) or (now, None, [])
        if not self.is_gone and (site, stamps) != (now, self._listing.settings):
            site, stamps = now, self._listing.settings
            saved = [default for path in sorted(stamps) for default in read_defaults(Path(path))]
            self._index.note(self._id(""), [site, stamps, saved], folder=self.link.path)
        defaults = [Default.from_json(default) for default in saved]
        self._facts = dict(sorted(files.items()))
        root, top_level, dialect = site
        self._verdicts = Layout(self._facts, root, top_level, dialect, defaults).verdicts(date.today())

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
