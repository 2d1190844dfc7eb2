"""A folder of posts as it is now: its posts, its drafts, what is held back, and what was passed over."""

import hashlib
from collections import Counter
from contextlib import suppress
from datetime import date
from pathlib import Path

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Post
from blog_topics.posts.index import VERSION, Entry, Index
from blog_topics.sources.entries import Skipped
from blog_topics.sources.folder import Setting, Site, read_settings, walk
from blog_topics.sources.post_file import Facts, read_post_file
from blog_topics.store.link import Link
from blog_topics.text import limits
from blog_topics.text.decoding import decode, is_utf8
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line
from blog_topics.workspace import CACHE, OUTPUTS, Workspace, read_file

_FILES_IN_A_WRITE = 200
# Nobody takes these for posts, so it need not be said that they were not read.
_ASSETS = (
    ".png .jpg .jpeg .gif .webp .avif .svg .ico .mp3 .mp4 .woff .woff2 .ttf .eot .css .scss .js .mjs .ts "
    ".map .json .yml .yaml .toml .lock"
)


class Folder:
    def __init__(
        self, workspace: Workspace, link: Link, *, cached: bool = True, titles_only: bool = False
    ) -> None:
        """With `titles_only` no text is kept, and so a link to a file may lead out of the folder."""
        self._workspace, self._link, self._titles_only = workspace, link, titles_only
        self.root = workspace.root / link.path
        self._has_named_a_guess = False
        self.index = Index(_index_file(workspace, link) if cached else None, self._refresh)
        self._refresh()
        names = [name for name, role in self._roles.items() if role in ("post", "draft")]
        # With the reason, the files whose text stays at home after any yes.
        self.withheld = {name: reason for name in names if (reason := self._why_withheld(name))}
        # What a yes has to cover for each: the source that it was imported from, else its ending.
        self.origins = {n: self.facts[n].imported_from or n[n.rfind(".") :].lower() for n in names}
        self.needs_new_yes = {name for name in names if link.needs_new_yes(self.origins[name])}
        found = [self._post(name) for name in names]
        self.posts = [post for post in found if not post.draft]
        # Even the title of a draft goes only with a yes that covers it.
        self.drafts = [post for post in found if post.draft and post.path not in self.needs_new_yes]

    def skipped(self) -> list[Skipped]:
        others = {name: role for name, role in self._roles.items() if role not in ("post", "draft")}
        reasons = {name: say(f"reason.{role}") for name, role in others.items()}
        reasons |= sorted(self._listing.left_out.items())
        return [Skipped(one_line(name), reason) for name, reason in (self.unreadable | reasons).items()]

    def unread_kinds(self) -> dict[str, int]:
        """How many files of each ending were not read, the commonest first."""
        kinds = self._listing.other_kinds.most_common()
        return {one_line(ending): count for ending, count in kinds if ending not in ("", *_ASSETS.split())}

    def _why_withheld(self, name: str) -> str:
        if unclear := self.facts[name].unclear:
            return say("reason.unclear_head", part=unclear)
        if self._roles[name] == "draft":
            return say("reason.draft")
        return self._site.why_private(name)

    def _post(self, name: str) -> Post:
        facts = self.facts[name]
        return Post(
            facts.title,
            facts.date,
            tuple(facts.tags),
            summary=facts.summary,
            path=name,
            url=facts.url,
            draft=self._roles[name] == "draft",
            stub=facts.stub is not None,
            private=name in self.withheld or name in self.needs_new_yes,
            read=self.index.prose,
        )

    def _refresh(self) -> None:
        """Bring the index up to date, and work out what each file is."""
        workspace = self._workspace.root  # which may be the blog's repository, or lie inside it
        own = [workspace, *(workspace / name for name in (OUTPUTS, "data", "notes"))]
        listing = self._listing = walk(self.root, self._link.ignore, own, confined=not self._titles_only)
        self.unreadable = {} if self._link.is_own and not self.root.exists() else listing.unreadable
        # An unplugged drive may leave an empty folder behind, and that is no empty blog either.
        self.is_gone = not (listing.stamps or listing.left_out or self._link.is_own)
        known = self.index.files()
        if self.is_gone:
            self._settle({name: facts for name, (_, facts) in known.items()})
            return

        texts = {name for name in listing.stamps if name.lower().endswith(".txt")}
        self._settle(self._read_changed(listing.stamps.keys() - texts, known))
        if texts and set(self._roles.values()) <= {"page", "template", "empty"}:
            self._settle(self.facts | self._read_changed(texts, known))
        else:
            listing.other_kinds += Counter({".txt": len(texts)})
        if gone := known.keys() - self.facts.keys():
            self.index.update([], gone, leaving_no_trace=self._link.is_own)

    def _settle(self, files: dict[str, Facts]) -> None:
        """The site's settings are kept like its posts: until they change, and while the folder is gone."""
        top_level, stamps, settings = self.index.recall("site") or ([], {}, [])
        if not self.is_gone and (top_level, stamps) != (self._listing.top_level, self._listing.settings):
            top_level, stamps = self._listing.top_level, self._listing.settings
            settings = [setting for path in stamps for setting in read_settings(Path(path))]
            self.index.note("site", [top_level, stamps, settings], lasts=True)
        self.facts = dict(sorted(files.items()))
        self._site = Site(self.root, self.facts, top_level, [Setting(*saved) for saved in settings])
        self._roles = self._site.roles(date.today())

    def _read_changed(self, names: set[str], known: dict[str, tuple[str, Facts]]) -> dict[str, Facts]:
        stamps = {name: f"{self._listing.stamps[name]} {self._listing.is_vault}" for name in names}
        files = {name: facts for name, (stamp, facts) in known.items() if stamps.get(name) == stamp}
        batch: list[Entry] = []
        changed = sorted(names - files.keys())
        for name in self._workspace.reporter.track(changed, say("progress.indexing_posts")):
            if found := self._read(name):
                files[name] = found[0]
                if not self._titles_only:
                    batch.append(Entry(name, stamps[name], *found))
            if batch and (len(batch) == _FILES_IN_A_WRITE or name == changed[-1]):
                self.index.update(batch)
                batch = []
        return files

    def _read(self, name: str) -> tuple[Facts, str] | None:
        if clean(name) != name and not self._titles_only:
            self.unreadable[name] = say("reason.odd_name")
            return None
        try:
            data = read_file(self.root / name, name) or b""
            reporter = None if self._has_named_a_guess else self._workspace.reporter
            text = decode(data, name, self._link.encoding, reporter)
            self._has_named_a_guess |= not is_utf8(data)  # once is enough for a folder of them
            facts, prose = read_post_file(text, self.root, name, in_vault=self._listing.is_vault)
        except UsageProblem:
            raise
        except Problem as problem:
            self.unreadable[name] = str(problem)
            return None
        if len(facts.title) > limits.TITLE_CHARS:
            self.unreadable[name] = say("reason.too_long", limit=limits.TITLE_CHARS)
            return None
        return facts, prose


def _index_file(workspace: Workspace, link: Link) -> Path:
    digest = hashlib.sha256(ascii((VERSION, link.path, link.encoding)).encode("ascii")).hexdigest()
    return workspace.path(f"{CACHE}/index-{digest[:12]}.sqlite")


def forget_indexes(workspace: Workspace, keeping: Link | None = None) -> None:
    kept = _index_file(workspace, keeping) if keeping else None
    for file in workspace.path(CACHE).glob("index-*.sqlite*"):
        if not (kept and file.name.startswith(kept.name)):
            with suppress(OSError):
                file.unlink()
