"""Bring in an existing archive: look first, then add its titles to the list and its text to data/posts/."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.memory import Memory
from blog_topics.models import Post
from blog_topics.posts import sample
from blog_topics.posts.folder import Folder
from blog_topics.posts.reading import open_folder, read_posts
from blog_topics.sources import front_matter
from blog_topics.sources.entries import Entry, FoundPosts, Item, Items, Skipped
from blog_topics.sources.post_file import read_post_file
from blog_topics.store.link import Link
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line, outgoing, slug, typed_line
from blog_topics.workspace import GITIGNORE, MEMORY, POSTS, PUBLISHED, Workspace, keep_out_of_git, typed_path

_STAMP = re.compile(r'(?m)^imported_from: .*\nchecksum: "(\w+)"\n')


@dataclass
class Changes:
    """What an import would do to data/posts/."""

    write: dict[str, str] = field(default_factory=dict)  # the text, by the file's name
    remove: list[str] = field(default_factory=list)  # of posts that are no longer public
    notes: Counter[str] = field(default_factory=Counter)  # how many posts each `[texts]` message is about


@dataclass
class Preview:
    archive: FoundPosts
    new: list[Post]  # not listed yet
    sample_files: list[str]  # which can be offered for removal
    notes: list[str] = field(default_factory=list)  # to be shown before the confirmation
    changes: Changes = field(default_factory=Changes)
    again: tuple[str, str | None] | None = None  # the source and encoding, where it can be read again

    @property
    def texts(self) -> int:
        return len(self.changes.write)


class Importer:
    """The readers are imported when they are needed, as their libraries would slow the menu's start."""

    def __init__(self, workspace: Workspace, memory: Memory) -> None:
        self._workspace, self._memory, self._reporter = workspace, memory, workspace.reporter

    def preview(
        self,
        typed: str | None,
        encoding: str | None = None,
        title_column: str | None = None,
        *,
        titles_only: bool = False,
    ) -> Preview:
        """Read a path or an address, or with neither the one imported last. Writes nothing."""
        from blog_topics.sources import export as exports
        from blog_topics.sources import site as address

        if not typed:
            if not (remembered := self._memory.last_import()):
                raise UsageProblem("no_import_path")
            typed, encoding = remembered[0], encoding or remembered[1]
        export = exports.Export(self._reporter, encoding, title_column)
        if address.is_address(typed):
            is_secret = address.holds_login(typed)
            found = self._preview(address.shown(typed), export.from_address(typed), titles_only or is_secret)
            found.notes.insert(0, "")
            if is_secret:
                found.notes.append(say("texts.login"))
            else:
                found.again = (typed.strip(), encoding)
            return found
        path = typed_path(typed)
        with self._reporter.working(say("progress.importing", path=path)):
            items = export.at(path)
        if items is None:
            folder = Folder(self._workspace, Link(str(path), encoding), cached=False, titles_only=True)
            found = self._preview(str(path), _titles_in(folder))
            found.notes = [] if titles_only else [say("texts.folder")]
        else:
            found = self._preview(str(path), items, titles_only)
        found.again = (str(path), encoding)
        return found

    def preview_upload(
        self,
        data: bytes,
        name: str,
        encoding: str | None = None,
        title_column: str | None = None,
        *,
        titles_only: bool = True,
    ) -> Preview:
        from blog_topics.sources.export import Export

        return self._preview(name, Export(self._reporter, encoding, title_column).of(data, name), titles_only)

    def preview_titles(self, text: str) -> Preview:
        return self.preview_upload(clean(unix_lines(text)).encode("utf-8"), say("texts.pasted"))

    def add(self, found: Preview, *, drop_sample: bool) -> int:
        """Returns how many titles were added. They come first, so that a title outlives its file."""
        list_file = [PUBLISHED] if found.new else []
        text_files = self._files_for_texts() if found.changes.write or found.changes.remove else []
        with self._workspace.announced(*list_file, *text_files):
            replacing = sample.text_of(PUBLISHED) if drop_sample else None
            added = tools.add_published(self._workspace, found.new, replacing=replacing) if found.new else []
            if drop_sample:
                self.drop_sample()
            if text_files and self._link_own_posts():
                _save_texts(self._workspace, found.changes)
            if found.again and found.archive.posts:
                try:
                    self._memory.remember_import(*found.again)
                except Problem as problem:
                    self._reporter.warn(str(problem))  # the posts are in, which is what was asked for
        return len(added)

    def save_article(self, title: str, text: str, date: str | None = None) -> str | None:
        """Keep a pasted article's text. Returns its file, or None after saying why there is none."""
        from blog_topics.sources.html_text import to_markdown

        if not typed_line(title) or not text.strip():
            raise UsageProblem("empty_article")
        if len(text) > limits.FILE_BYTES:
            raise Problem("too_large", file=say("texts.pasted"), limit=limits.FILE_BYTES // limits.MEGABYTE)
        facts, _ = read_post_file(text, Path(), "pasted.md")
        day, body = date or facts.date or "", front_matter.split(text)[1]
        [post] = FoundPosts([Entry("", title, day, facts.tags, facts.summary, text=body)]).posts
        if facts.draft or facts.private or facts.unclear or post.is_public is False:
            self._reporter.warn(say("texts.private_article"))
            return None
        with self._workspace.announced(*([] if self._another_folder() else self._files_for_texts())):
            if not self._link_own_posts():
                return None
            # Named by its text too, so that it replaces nothing, and no import replaces it.
            name = _file_name(post, post.text)
            if not _saved_text(self._workspace, name):
                self._workspace.write_text(name, _file_text(post, to_markdown(post), "pasted"))
            return name

    def add_article(self, title: str, text: str) -> None:
        """A pasted article and its title, with no date in the list: it may have come out at any time."""
        self.save_article(title, text)
        tools.add_published(self._workspace, [Post(typed_line(title))])

    def is_export(self, typed: str) -> bool:
        """Whether this is a folder that a platform exported, which is imported rather than linked."""
        from blog_topics.sources import export as exports

        return exports.is_export(typed_path(typed))

    def sample_files(self) -> list[str]:
        """The lists that still hold lines of the sample."""
        return sample.untouched_files(self._workspace)

    def drop_sample(self) -> None:
        sample.drop(self._workspace)

    def create_lists(self) -> None:
        sample.create_empty_lists(self._workspace)

    def _preview(self, source: str, items: Iterable[Item], titles_only: bool = True) -> Preview:
        archive = FoundPosts(items)
        if not archive.posts and not archive.skipped:
            raise Problem("nothing_to_import", file=source)
        found = Preview(archive, self._new_among(archive), self.sample_files())
        if titles_only:
            return found
        if not (reason := self._another_folder()):
            # Where the link was removed, saving is what restores it.
            found.changes = plan_texts(self._workspace, archive, source, rewrite=not self._memory.link())
            found.notes = [say(f"texts.{key}", count=n) for key, n in found.changes.notes.items() if n]
        elif any(post.text or post.summary for post in archive.posts):
            found.notes = [reason]
        return found

    def _another_folder(self) -> str:
        """Why no text can be saved, if that is so: there is only one linked folder."""
        link = self._memory.link()
        return say("texts.folder", folder=link.path) if link and not link.is_own else ""

    def _files_for_texts(self) -> list[str]:
        files = [f"{POSTS}/", MEMORY]
        return files if (self._workspace.root / GITIGNORE).exists() else [*files, GITIGNORE]

    def _link_own_posts(self) -> bool:
        if reason := self._another_folder():
            self._reporter.warn(reason)
            return False
        keep_out_of_git(self._workspace, POSTS)
        if self._memory.link() is None:
            self._memory.set_link(Link(POSTS))
        return True

    def _new_among(self, found: FoundPosts) -> list[Post]:
        # A title that is only in data/posts/ is not listed, as it would go when its file is deleted.
        folder = open_folder(self._workspace, self._memory) if self._another_folder() else None
        listed = {tools.listed_as(post.title) for post in read_posts(self._workspace, self._memory, folder)}
        new: dict[str, Post] = {}
        for entry in found.posts:
            key = tools.listed_as(entry.title)
            if key in listed or key in new:
                found.skip(entry.source, say("reason.listed" if key in listed else "reason.twice"))
            else:
                new[key] = entry.as_post()
        return list(new.values())


def _titles_in(folder: Folder) -> Items:
    for post in folder.posts:
        yield Entry(str(post.path), post.title, folder.facts[str(post.path)].written_date, post.tags)
    for draft in folder.drafts:
        yield Skipped(str(draft.path), say("reason.draft"))
    yield from folder.skipped()


# data/posts/ has a Markdown file for each imported or pasted post. Its `checksum` shows whether
# the blogger has edited it. If they have, it is never replaced or removed.


def plan_texts(workspace: Workspace, found: FoundPosts, source: str, *, rewrite: bool = False) -> Changes:
    """Writes nothing. With `rewrite`, a file that is up to date is written all the same."""
    from blog_topics.sources.html_text import to_markdown  # its libraries would slow the menu's start

    changes, today = Changes(), date.today().isoformat()
    for name, post in workspace.reporter.track(_with_names(workspace, found), say("progress.reading_texts")):
        old, is_private = _saved_text(workspace, name), post.is_public is False or post.date > today
        changes.notes["held_back"] += is_private and not post.draft
        if _is_edited(old):
            changes.notes["marked" if is_private else "edited"] += 1
        elif is_private and old:
            changes.remove.append(name)
            changes.notes["removed"] += 1
        elif not is_private and (body := to_markdown(post) or post.summary):
            new, is_opening = _file_text(post, body, source), body == post.summary or post.may_be_cut
            # A feed's opening lines do not replace an export's whole text, nor one copy of it another.
            before, after = _STAMP.sub("", old), _STAMP.sub("", new)
            is_kept = before == after or (is_opening and len(before) > len(after))
            if rewrite or not is_kept:
                changes.write[name] = old if is_kept else new
                changes.notes["summary_only"] += is_opening and len(body) < 2 * limits.SUMMARY_CHARS
    return changes


def _save_texts(workspace: Workspace, changes: Changes) -> None:
    for name in workspace.reporter.track([*changes.remove, *changes.write], say("progress.saving_texts")):
        if _is_edited(_saved_text(workspace, name)):
            continue  # since the preview
        if name in changes.write:
            workspace.write_text(name, changes.write[name], durable=False)
            continue
        try:
            workspace.path(name).unlink(missing_ok=True)
        except OSError as error:
            raise Problem("cannot_write", file=name, detail=error.strerror) from error


def _with_names(workspace: Workspace, found: FoundPosts) -> list[tuple[str, Entry]]:
    """A post keeps its file while its address, or else its title and date, stay the same."""
    posts = [*found.posts, *found.drafts]
    uses = Counter(post.url for post in posts)
    by_url = {}
    for name in sorted(f"{POSTS}/{path.name}" for path in workspace.path(POSTS).glob("*.md")):
        url = re.search(r'(?m)^url: "(.+)"\nimported_from: ', _saved_text(workspace, name))
        if url and uses[url[1]] == 1:
            by_url[url[1]] = name
    taken, named = set(by_url.values()), []
    for post in posts:
        name = by_url.get(post.url) or _file_name(post, "")
        while name in taken and post.url not in by_url:
            name = _file_name(post, name)
        taken.add(name)
        named.append((name, post))
    return named


def _file_name(post: Entry, more: str) -> str:
    """Only a title's first letters and digits get into it, so that the blogger can find the file."""
    code = _hash(tools.listed_as(post.title) + more)
    return f"{POSTS}/{post.date or 'undated'}-{slug(post.title)}-{code}.md"


def _file_text(post: Entry, body: str, source: str) -> str:
    fields = {name: getattr(post, name) for name in ("title", "date", "tags", "summary", "url")}
    head, rest = _yaml_lines(fields), outgoing(f"---\n\n{body}\n")
    stamp = _yaml_lines({"imported_from": one_line(source), "checksum": _hash(f"---\n{head}{rest}")})
    return f"---\n{head}{stamp}{rest}"


def _yaml_lines(fields: dict[str, object]) -> str:
    """YAML reads JSON, whose quoting leaves no doubt."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    return outgoing("".join(lines))


def _is_edited(text: str) -> bool:
    stamp = _STAMP.search(text)
    return bool(text) and (stamp is None or stamp[1] != _hash(_STAMP.sub("", text, count=1)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def _saved_text(workspace: Workspace, name: str) -> str:
    """Empty for a missing file, and for one that a power cut caught before it reached the disk."""
    return unix_lines((workspace.read(name) or b"").decode("utf-8-sig", "replace")).strip("\0")
