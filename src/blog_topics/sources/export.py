"""Read what the blogger brings: one file, a folder or a zip. The source is only ever read.

To add a format, write a function that takes a `File` and yields an `Entry` for each post (both are in
entries.py), and give it a line in `READERS`. For example:

    def read_titles(file: File) -> Items:
        for line in file.text.splitlines():
            yield Entry(file.name, title=line)

    ".titles": read_titles,
"""

import io
import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO

from blog_topics.errors import Problem, UsageProblem
from blog_topics.reporter import Reporter
from blog_topics.sources import archive, document, feed, marks, page, platforms, table
from blog_topics.sources.archive import Files
from blog_topics.sources.entries import Entry, File, Item, Items, Skipped, UnclearColumns
from blog_topics.sources.platforms import ending_in
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.workspace import read_file

# The formats that hold many posts. A web page or any other text is an article, or a list of titles.
READERS: dict[str, Callable[[File], Items]] = {
    ".xml": feed.read,
    ".rss": feed.read,
    ".atom": feed.read,
    ".json": table.read_json,
    ".jsonl": table.read_json,
    ".csv": table.read_csv,
    ".tsv": table.read_csv,
    ".xlsx": table.read_workbook,
    ".xls": table.read_workbook,
}
_WEB_PAGES = (".html", ".htm")
# What people bring that is not read, by the message that says what to do instead.
_NOT_READ = {
    "pdf": (".pdf",),
    "document": (".doc", ".wps", ".rtf", ".odt", ".pages", ".epub", ".pptx"),
    "spreadsheet": (".et", ".ods", ".numbers"),
    "web_archive": (".mht", ".mhtml", ".webarchive"),
    "archive": (".rar", ".7z", ".tar", ".tgz", ".bz2", ".xz"),
    "database": (".sql", ".db", ".sqlite", ".wpress"),
}
_NOT_POSTS = re.compile(r"(?i)(?:^|/)(?:readme|license|robots|requirements)\.\w+$")
_ABOUT_READERS = re.compile(r"(?i)(?:subscriber|member|comment|email_list|follower|\.opens|\.delivers)[^/]*$")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:---|\+\+\+)")


def read(file: File) -> Items:
    """The posts in one file, of whatever format. Its folders mark them, as those of a linked blog do."""
    mark = marks.strongest(map(marks.in_folder_name, PurePosixPath(file.name).parent.parts))
    return (item.withheld(mark) if isinstance(item, Entry) else item for item in _read_format(file))


def _read_format(file: File) -> Items:
    if file.ending == ".gz":
        file = replace(file, name=file.name[:-3], data=archive.gunzip(file))
    if kind := _kind_not_read(file):
        raise Problem("kind_not_read", file=file.name, advice=say(f"not_read.{kind}", ending=file.ending))
    if file.ending in READERS:
        return READERS[file.ending](file)
    if file.ending in _WEB_PAGES:
        return platforms.read_medium(file) if platforms.is_medium(file) else page.read(file)
    if platforms.is_wechat_markdown(file):
        return platforms.read_wechat_markdown(file)
    if file.ending in (".docx", ".md"):
        return document.read(file)
    # What is piped or pasted has no ending, nor has a feed that a browser saved.
    content = file.data.replace(b"\0", b"").decode("ascii", "ignore").strip()
    if content.startswith(("<?xml", "<rss", "<feed")):
        return feed.read(file)
    if re.match(r'(?:\[\s*)?\{\s*"', content) and content.endswith(("}", "]")):
        return table.read_json(file)
    return table.read_csv(file) if table.has_header(file) else document.read(file)


def _kind_not_read(file: File) -> str | None:
    if file.data.startswith(b"%TYPECHO_BACKUP"):
        return "typecho"
    if file.ending == ".docx":  # a zip, unless it is a renamed .doc or has a password
        return "old_word" if file.data.startswith(b"\xd0\xcf\x11\xe0") else None
    is_binary = b"\0" in file.data[:1000] and not file.data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    other = "other" if is_binary and file.ending not in (*READERS, *_WEB_PAGES, ".txt", ".md") else None
    return next((kind for kind, endings in _NOT_READ.items() if file.ending in endings), other)


def is_export(folder: Path) -> bool:
    """Whether a folder is read by importing it. One of Markdown posts is linked instead."""
    return bool(_to_import(archive.in_folder(folder)))


@dataclass(frozen=True)
class Export:
    """Finds the files that hold posts, and reads them as the blogger asked."""

    reporter: Reporter
    encoding: str | None = None
    title_column: str | None = None

    def at(self, path: Path) -> list[Item] | None:
        """None for a folder that is no export, such as a site's."""
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it takes any name that was typed)
            names = _to_import(files := archive.in_folder(path))
            return self._read_each(files, names) if names else None
        if path.name in platforms.TABLES and path.is_file() and path.with_suffix("").is_dir():
            return self._read_each(archive.in_folder(path.parent), [path.name])  # with the texts beside it
        is_zip = path.suffix.lower() == ".zip"
        with suppress(OSError, ValueError):  # which `read_file` explains
            if is_zip and path.is_file() and path.stat().st_size <= limits.ZIP_BYTES:
                with path.open("rb") as stream:
                    return self._read_zip(stream, path.name)
        data = read_file(path, str(path), limits.ZIP_BYTES if is_zip else limits.EXPORT_BYTES)
        if data is None:
            raise Problem("not_found", file=path)
        return self.of(data, path.name)

    def of(self, data: bytes, name: str) -> list[Item]:
        if name.lower().endswith(".zip"):
            return self._read_zip(io.BytesIO(data), name)
        return list(read(File(name, data, self.encoding, self.title_column, self.reporter)))

    def _read_zip(self, stream: IO[bytes], name: str) -> list[Item]:
        files = archive.in_zip(stream, name)
        if names := platforms.files_of_posts(files):
            return self._read_each(files, names)
        data, posts = _data_files(files, *READERS), platforms.posts_in(files)
        if not (articles := _articles(files)) and (len(posts) > 1 or _has_front_matter(files, posts)):
            raise Problem("zipped_posts", file=name)
        return self._read_each(files, data + articles or posts)

    def _read_each(self, files: Files, names: list[str]) -> list[Item]:
        """A file that cannot be read costs only itself, so long as another has posts."""
        items: list[Item] = []
        problems: dict[str, Problem] = {}
        for name in self.reporter.track(names, say("progress.reading_texts")):
            data, beside = files[name](), platforms.post_files(name, files)
            try:
                items += list(read(File(name, data, self.encoding, self.title_column, self.reporter, beside)))
            except UsageProblem:
                raise
            except Problem as problem:
                problems[name] = problem
        if problems and not any(isinstance(item, Entry) for item in items):
            raise max(problems.values(), key=lambda problem: isinstance(problem, UnclearColumns))
        return items + [Skipped(name, str(problem)) for name, problem in problems.items()]


def _to_import(files: Files) -> list[str]:
    """In a folder: a platform's export, or else articles and tables, unless it is a site."""
    if names := platforms.files_of_posts(files):
        return names
    articles = _articles(files)
    is_site = not articles and (platforms.posts_in(files) or ending_in(files, ".txt", *_WEB_PAGES))
    return [] if is_site else _data_files(files, ".csv", ".xlsx", ".xls") + articles


def _articles(files: Files) -> list[str]:
    """None among a site's posts. The kinds that are not read are included, so that they are reported."""
    posts, word_files = platforms.posts_in(files), ending_in(files, ".docx")
    texts = [name for name in ending_in(files, ".txt", *_WEB_PAGES) if not _NOT_POSTS.search(name)]
    if (posts and len(posts) >= len(word_files)) or _has_front_matter(files, texts):
        return []
    unread = ending_in(files, *_NOT_READ["pdf"], *_NOT_READ["document"], *_NOT_READ["web_archive"])
    return sorted(word_files + texts + posts + unread)


def _data_files(files: Files, *endings: str) -> list[str]:
    """Not those about readers, which an export has beside its posts."""
    names = ending_in(files, *endings)
    return [name for name in names if len(names) == 1 or not _ABOUT_READERS.search(name)]


def _has_front_matter(files: Files, names: list[str]) -> bool:
    return any(_FRONT_MATTER.match(files[name]()) for name in names[:10])
