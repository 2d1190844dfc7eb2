"""A zip or a folder, seen alike: some files by name. Nothing is unpacked to disk, or past the limit."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from blog_topics.errors import Problem
from blog_topics.sources.entries import File
from blog_topics.text import limits
from blog_topics.workspace import read_file, real_path

Files = dict[str, Callable[[], bytes]]  # how to read each file, by its path inside

_DEPTH = 4  # folders; the deepest export is Takeout/Blogger/Blogs/NAME/feed.atom
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags
# Python cannot stop the rarer methods at the size that the zip declares.
_SAFE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_CLUTTER = ("__MACOSX", "node_modules", "themes")


def in_folder(root: Path) -> Files:
    def read(name: Path) -> bytes:
        if not real_path(root / name).is_relative_to(real_path(root)):
            return b""  # a link could bring in any file as a post's text
        return read_file(root / name, name.as_posix(), limits.EXPORT_BYTES) or b""

    files: Files = {}
    for folder, subfolders, names in os.walk(root):
        within = Path(folder).relative_to(root)
        goes_on = len(within.parts) < _DEPTH and len(files) <= limits.FOLDER_FILES
        subfolders[:] = filter(_is_wanted, subfolders) if goes_on else []
        for name in filter(_is_wanted, names):
            files[(within / name).as_posix()] = partial(read, within / name)
    return files


def in_zip(stream: IO[bytes], name: str) -> Files:
    """Only what is read counts towards the limit, as an export is mostly pictures."""
    counted: set[zipfile.ZipInfo] = set()
    total = 0

    def read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
        nonlocal total
        total += 0 if member in counted else member.file_size
        counted.add(member)
        _check_size(total, name)
        return _unpack(archive, member, name)

    def files_in(stream: IO[bytes]) -> Files:
        archive = _open(stream, name)
        members = {_path_of(member): member for member in archive.infolist() if not member.is_dir()}
        wanted = (path for path in members if all(map(_is_wanted, path.parts)))
        return {str(path): partial(read, archive, members[path]) for path in wanted}

    files = files_in(stream)
    if all(inner.lower().endswith(".zip") for inner in files):  # Notion wraps its export in a second zip
        for part in list(files):
            files |= files_in(io.BytesIO(files.pop(part)()))
    return files


def check_unpacked_size(file: File) -> None:
    """A .docx or .xlsx is a zip of XML, and the library that reads it knows nothing of our limits."""
    archive = _open(io.BytesIO(file.data), file.name)
    _check_size(sum(member.file_size for member in archive.infolist()), file.name)
    for member in archive.infolist():  # unpacking also proves that the declared sizes are true
        if b"<!ENTITY" in _unpack(archive, member, file.name) and member.filename.endswith(".xml"):
            raise Problem("xml_entities", file=file.name)


def gunzip(file: File) -> bytes:
    with _unpacking(file.name), gzip.open(io.BytesIO(file.data)) as stream:
        data = stream.read(limits.EXPORT_BYTES + 1)
    _check_size(len(data), file.name)
    return data


def _open(stream: IO[bytes], name: str) -> zipfile.ZipFile:
    with _unpacking(name):
        archive = zipfile.ZipFile(stream)
    if len(archive.infolist()) > limits.FOLDER_FILES:
        raise Problem("too_many_files", file=name, limit=limits.FOLDER_FILES)
    return archive


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    if member.flag_bits & _ENCRYPTED or member.compress_type not in _SAFE_METHODS:
        raise Problem("locked_zip", file=name)
    with _unpacking(name), archive.open(member) as stream:
        return stream.read(member.file_size + 1)


def _path_of(member: zipfile.ZipInfo) -> PurePosixPath:
    """macOS does not say that its names are UTF-8, and Chinese Windows writes them in GBK."""
    name = member.filename
    for encoding in () if member.flag_bits & _UTF8_NAME else ("gb18030", "utf-8"):
        with suppress(UnicodeError):
            name = member.filename.encode("cp437").decode(encoding)
    return PurePosixPath(name.replace("\\", "/"))


def _is_wanted(name: str) -> bool:
    """A browser keeps a saved page's pictures and frames in NAME_files."""
    return not (name.startswith((".", "~$")) or name.endswith(("_files", ".files")) or name in _CLUTTER)


def _check_size(size: int, name: str) -> None:
    if size > limits.EXPORT_BYTES:
        raise Problem("unpacks_too_large", file=name, limit=limits.EXPORT_BYTES // limits.MEGABYTE)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError):
        raise Problem("unknown_format", file=name) from None
