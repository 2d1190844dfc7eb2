"""Read what a platform exports: one file, a folder or a zip. The source is only ever read.

To add a format, write a function that takes a `File` and yields an `Entry` for each post. Both are in
posts.py, and `feeds.parse_xml` reads XML safely. Then put its line first in `FORMATS`. For example:

    def read_titles(file: File) -> Items:
        for line in file.text.splitlines():
            yield Entry(file.name, title=line)

    Format(read_titles, (".titles",)),
"""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from blog_topics.errors import Problem, UsageProblem
from blog_topics.lists import published
from blog_topics.reporter import Reporter
from blog_topics.sources import feed as feeds
from blog_topics.sources import platforms
from blog_topics.sources import table as tables
from blog_topics.sources.entries import Entry, File, Item, Items, Skipped, UnclearColumns
from blog_topics.sources.platforms import Files, ending_in
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.workspace import read_file, real_path

_GZIP_MARK = b"\x1f\x8b"
_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")  # the second is an empty zip
# PDF, old Office, RAR, 7-Zip, and gzip inside gzip.
_NOT_TEXT = (b"%PDF", b"\xd0\xcf\x11\xe0", b"Rar!\x1a", b"7z\xbc\xaf", _GZIP_MARK)
_ABOUT_READERS = re.compile(r"(?i)subscriber|member|comment|email_list|follower|\.(?:opens|delivers)\.")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:---|\+\+\+)")


class Format(NamedTuple):
    read: Callable[[File], Items]
    endings: tuple[str, ...]
    looks_like: Callable[[File], bool] = lambda file: False  # for a file with another ending


# The first line that fits a file reads it. Any other text is a list of titles.
FORMATS = (
    Format(tables.read_workbook, (".xlsx",), lambda file: file.data.startswith(_ZIP_MARKS)),
    Format(platforms.read_medium, (), platforms.is_medium),
    Format(platforms.read_wechat_page, (), platforms.is_wechat_page),
    Format(platforms.read_wechat_markdown, (), platforms.is_wechat_markdown),
    Format(feeds.read, (".xml", ".rss", ".atom"), feeds.is_xml),
    Format(tables.read_json, (".json", ".jsonl"), tables.is_json),
    Format(tables.read_csv, (".csv", ".tsv"), tables.has_header),
)


def read(file: File) -> Items:
    """The posts in one file, of whatever format."""
    if file.data.startswith(_GZIP_MARK):
        file = replace(file, name=file.name.removesuffix(".gz"), data=_gunzip(file.data, file.name))
    is_tar = file.data[257:263] in (b"ustar\x00", b"ustar ")
    if file.data.startswith(_NOT_TEXT) or is_tar:
        raise Problem("unknown_format", file=file.name)
    if file.ending == ".xlsx" or file.data.startswith(_ZIP_MARKS):
        # A workbook is a zip of XML files, and openpyxl knows nothing of the limits for either.
        for part, read_part in _in_zip(io.BytesIO(file.data), file.name).items():
            if not part.startswith("xl/media/") and b"<!ENTITY" in read_part():
                raise Problem("xml_entities", file=file.name)
    for form in FORMATS:
        if file.ending in form.endings or form.looks_like(file):
            return form.read(file)
    if file.ending in (".html", ".htm"):
        raise Problem("unknown_format", file=file.name)
    return published.read_list(file)


def is_export(folder: Path) -> bool:
    return bool(platforms.files_of_posts(_in_folder(folder)))


@dataclass(frozen=True)
class Export:
    """Finds the files that hold posts, and reads them as the blogger asked."""

    reporter: Reporter
    encoding: str | None = None
    title_column: str | None = None

    def at(self, path: Path) -> list[Item] | None:
        """None for a folder that is no platform's export, such as a site's."""
        if path.is_dir():
            names = platforms.files_of_posts(files := _in_folder(path))
            return self._read_each(files, names) if names else None
        if path.name in platforms.TABLES and path.is_file() and path.with_suffix("").is_dir():
            return self._read_each(_in_folder(path.parent), [path.name])  # with the texts beside it
        with suppress(OSError, ValueError):  # which `read_file` explains
            if path.is_file() and path.stat().st_size <= limits.ZIP_BYTES:
                with path.open("rb") as stream:
                    if stream.read(4) in _ZIP_MARKS:
                        return self._read_zip(stream, path.name)
        limit = limits.ZIP_BYTES if path.suffix.lower() == ".zip" else limits.EXPORT_BYTES
        if (data := read_file(path, str(path), limit)) is None:
            raise Problem("not_found", file=path)
        return self.of(data, path.name)

    def of(self, data: bytes, name: str) -> list[Item]:
        if data.startswith(_ZIP_MARKS):
            return self._read_zip(io.BytesIO(data), name)
        return list(read(File(name, data, self.encoding, self.title_column, self.reporter)))

    def _read_zip(self, stream: io.BufferedIOBase, name: str) -> list[Item]:
        files = _in_zip(stream, name)
        if "xl/workbook.xml" in files:
            stream.seek(0)
            return list(read(File(name, stream.read(limits.EXPORT_BYTES), title_column=self.title_column)))
        if "[Content_Types].xml" in files or "mimetype" in files:
            raise Problem("unknown_format", file=name)  # Word, OpenDocument or EPUB
        return self._read_each(files, platforms.files_of_posts(files) or _other_files(files, name))

    def _read_each(self, files: Files, names: list[str]) -> list[Item]:
        """A file that cannot be read costs only itself, so long as another has posts."""
        items: list[Item] = []
        problems: dict[str, Problem] = {}
        for name in self.reporter.track(names, say("progress.reading_texts")):
            data, texts = files[name](), platforms.texts_beside(name, files)
            try:
                items += list(read(File(name, data, self.encoding, self.title_column, self.reporter, texts)))
            except UsageProblem:
                raise
            except Problem as problem:
                problems[name] = problem
        if problems and not any(isinstance(item, Entry) for item in items):
            raise max(problems.values(), key=lambda problem: isinstance(problem, UnclearColumns))
        return items + [Skipped(name, str(problem)) for name, problem in problems.items()]


def _other_files(files: Files, zip_name: str) -> list[str]:
    """In any other zip: its feeds and tables, but for those about readers, or else its one list."""
    data = ending_in(files, *(ending for form in FORMATS for ending in form.endings))
    data = [name for name in data if len(data) == 1 or not _ABOUT_READERS.search(PurePosixPath(name).name)]
    pages = platforms.pages_in(files) or ([] if data else ending_in(files, ".txt"))
    if len(pages) > 1 or (pages and _FRONT_MATTER.match(files[pages[0]]())):
        raise Problem("zipped_posts", file=zip_name)
    return data or pages or ending_in(files, ".md")


# A folder and a zip, seen alike: some files by name. Nothing is unpacked to disk.

_EXPORT_DEPTH = 4  # folders; the deepest is Takeout/Blogger/Blogs/NAME/feed.atom
_ENCRYPTED = 0x1
# Python cannot stop the rarer methods at the size that the zip declares.
_SAFE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _in_folder(root: Path) -> Files:
    """As deep as an export goes. The reader of a site's posts reports what cannot be opened."""

    def read_one(name: Path) -> bytes:
        if not real_path(root / name).is_relative_to(real_path(root)):
            return b""  # a link could bring in any file as a post's text
        return read_file(root / name, name.as_posix(), limits.EXPORT_BYTES) or b""

    files: Files = {}
    for folder, subfolders, names in os.walk(root):
        within = Path(folder).relative_to(root)
        goes_on = len(within.parts) < _EXPORT_DEPTH and len(files) <= limits.FOLDER_FILES
        subfolders[:] = filter(_is_wanted, subfolders) if goes_on else []
        for name in filter(_is_wanted, names):
            files[(within / name).as_posix()] = partial(read_one, within / name)
    return files


def _in_zip(stream: io.BufferedIOBase, name: str) -> Files:
    """Reading stops before all that was read would together pass the limit."""
    files: Files = {}
    counted: set[zipfile.ZipInfo] = set()
    total = 0

    def read_one(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
        nonlocal total
        if member not in counted:
            counted.add(member)
            total += member.file_size
        _check_size(total, name)
        if member.flag_bits & _ENCRYPTED or member.compress_type not in _SAFE_METHODS:
            raise Problem("locked_zip", file=name)
        with _unpacking(name), archive.open(member) as file:
            return file.read(member.file_size + 1)

    def add_files(stream: io.BufferedIOBase) -> None:
        with _unpacking(name):
            archive = zipfile.ZipFile(stream)
        if len(files) + len(archive.infolist()) > limits.FOLDER_FILES:
            raise Problem("too_many_files", file=name, limit=limits.FOLDER_FILES)
        for member in archive.infolist():
            path = member.filename.replace("\\", "/")  # as older Windows tools write it
            if not path.endswith("/") and all(map(_is_wanted, PurePosixPath(path).parts)):
                files[PurePosixPath(path).as_posix()] = partial(read_one, archive, member)

    add_files(stream)
    if all(inner.lower().endswith(".zip") for inner in files):
        # Notion wraps its export in a second zip, in one or more parts.
        for part in list(files):
            add_files(io.BytesIO(files.pop(part)()))
    return files


def _gunzip(data: bytes, name: str) -> bytes:
    with _unpacking(name), gzip.open(io.BytesIO(data)) as file:
        unpacked = file.read(limits.EXPORT_BYTES + 1)
    _check_size(len(unpacked), name)
    return unpacked


def _is_wanted(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in ("__MACOSX", "node_modules", "themes")


def _check_size(size: int, name: str) -> None:
    if size > limits.EXPORT_BYTES:
        raise Problem("unpacks_too_large", file=name, limit=limits.EXPORT_BYTES // limits.MEGABYTE)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError):
        raise Problem("unknown_format", file=name) from None
