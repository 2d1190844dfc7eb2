"""The blogger's folder. Nothing outside it is touched, and every write is atomic.

A write to a file of the blogger's is announced first. The program's own bookkeeping is not.
"""

import errno
import os
import re
import shlex
import stat
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from blog_topics.errors import Problem, check_size
from blog_topics.reporter import Reporter
from blog_topics.text import limits
from blog_topics.text.decoding import decode, is_utf8
from blog_topics.text.messages import say, with_commas

PUBLISHED = "data/published-topics.md"
IDEAS = "notes/ideas.md"
LATELY = "notes/lately.md"
MEMORY = "data/memory.json"
STATE = "data/state.json"
CARDS = "data/cards"
POSTS = "data/posts"
POSTS_IGNORED = f"{POSTS}/.ignore"  # what `link --ignore` leaves out of that folder
OUTPUTS = "outputs"
REQUEST = f"{OUTPUTS}/request.txt"
CACHE = "data/.cache"
ENV = ".env"
GITIGNORE = ".gitignore"

LOCK_SECONDS = 20
# On Windows an editor, a virus scanner or a sync client may hold a file for a moment.
REPLACE_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.6, 0.8)
_LONGEST_WRITE_SECONDS = 600
_FOR_THE_OWNER_ONLY = (ENV, MEMORY, STATE, CARDS, CACHE)  # a key, conversations, and the text of drafts
# The workspace may be the blog's own repository, where a key or private text must not be committed.
_GIT_HEADING = "# blog-topics: private files"
_GIT_PATTERNS = (
    ENV,
    f"{ENV}.*",
    f"{MEMORY}*",
    STATE,
    f"{CARDS}/",
    f"{POSTS}/",
    f"{CACHE}/",
    LATELY,
    f"{OUTPUTS}/*",
    "data/*.bak",
)
_INVALID_NAME_ON_WINDOWS = (123, 206)

# A context variable, so that one request to the web page does not silence another's writes.
_announced: ContextVar[tuple[str, ...]] = ContextVar("announced", default=())


class Workspace:
    def __init__(self, root: Path, reporter: Reporter) -> None:
        self.root = real_path(root)
        self.reporter = reporter
        self._last_read: dict[str, int] = {}
        self._has_checked_git = False

    def is_new(self) -> bool:
        return not any(map(os.path.exists, (self.root / name for name in (PUBLISHED, IDEAS, MEMORY))))

    def sweep(self) -> None:
        """Remove the temporary files that a killed run left behind."""
        for folder in (".", "data", CARDS, "notes", POSTS, OUTPUTS, CACHE):
            with suppress(Problem, OSError):
                for path in self.path(folder).glob(".blog-topics-*.tmp"):
                    if time.time() - path.lstat().st_mtime > _LONGEST_WRITE_SECONDS:
                        path.unlink()

    def path(self, name: str) -> Path:
        """Where `name` really is. Refuses what leads outside the workspace, or to `.env` by another name."""
        try:
            path = real_path(self.root / name)
            is_env = self._is_env(path)
        except (ValueError, OSError):
            raise Problem("not_a_file", file=name) from None
        if not path.is_relative_to(self.root) or (is_env and name != ENV):
            raise Problem("outside_workspace", file=name)
        return path

    def _is_env(self, path: Path) -> bool:
        with suppress(OSError):
            if path.samefile(self.root / ENV):
                return True
        return path.name.lower() == ENV

    def read(self, name: str) -> bytes | None:
        return read_file(self.path(name), name)

    def read_text(self, name: str) -> str | None:
        data = self.read(name)
        # A run reads a list several times, but its encoding is worth one mention.
        reporter = None if self._last_read.get(name) == hash(data) else self.reporter
        self._last_read[name] = hash(data)
        return None if data is None else decode(data, name, reporter=reporter)

    def write_text(self, name: str, text: str, *, durable: bool = True) -> None:
        """Replace a file with UTF-8 text. One in another encoding is backed up first.

        With `durable` off it does not wait for the disk, which would take minutes for thousands of files.
        """
        old = self.read(name)
        if old is not None and not is_utf8(old):
            self.back_up(name, old, "original")
        self._announce(name)
        with _saving(name):
            self._replace(name, text.encode("utf-8"), durable)

    def write_cache(self, name: str, data: bytes) -> None:
        """Keep something that the program can do without, so a failure is no error."""
        with suppress(OSError):
            self._replace(f"{CACHE}/{name}", data)

    def read_cache(self, name: str) -> bytes | None:
        try:
            return self.path(f"{CACHE}/{name}").read_bytes()
        except OSError:
            return None

    def back_up(self, name: str, data: bytes, label: str) -> str:
        """Keep these bytes beside the file, once. Returns the backup's name."""
        for path in sorted(self.root.glob(f"{name}.{label}-*.bak")):
            earlier = path.relative_to(self.root).as_posix()
            if self.read(earlier) == data:
                return earlier
        return self.create(f"{name}.{label}-{datetime.now():%Y%m%d-%H%M%S}", ".bak", data)

    def create(self, stem: str, suffix: str, data: bytes, *, taken: Collection[str] = ()) -> str:
        """Write a new file, adding -2, -3 to the name rather than replacing one. Returns the name.

        Names in `taken` are passed over as if they existed.
        """
        while True:
            name = free_name(self, stem, suffix, taken)
            path = self.path(name)
            self._announce(name)
            with _saving(name), _staged(path.parent, data, _mode_for(name)) as temporary:
                if _claim(temporary, path):  # else another run took the name in this very moment
                    return name

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Keep other runs from changing `name`. Never hold this across a prompt or a model call."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path(f"{CACHE}/{Path(name).name}.lock"), timeout=LOCK_SECONDS)
        try:
            self.path(CACHE).mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise Problem("locked", file=name) from None
        except OSError as error:
            detail = say("reason.cache_not_writable", folder=CACHE, detail=error.strerror or error)
            raise Problem("cannot_write", file=name, detail=detail) from error
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def announced(self, *names: str) -> Iterator[None]:
        """One notice for all the files of a step. A name that ends in "/" covers what is in that folder."""
        self._announce(*names)
        token = _announced.set((*_announced.get(), *names))
        try:
            yield
        finally:
            _announced.reset(token)

    def _announce(self, *names: str) -> None:
        known = _announced.get()
        # A folder covers what is in it, and a file its backups.
        covered = (STATE, f"{CARDS}/", *(name if name.endswith("/") else f"{name}." for name in known))
        new = [name for name in dict.fromkeys(names) if name not in known and not name.startswith(covered)]
        gitignore = self._gitignore_to_write()
        if new := new + ([GITIGNORE] if gitignore else []):
            self.reporter.notice(say("notice.about_to_write", file=with_commas(new)))
        if gitignore:
            try:
                self._replace(GITIGNORE, gitignore)
            except (Problem, OSError):
                self.reporter.warn(say("warning.git_not_told"))

    def _gitignore_to_write(self) -> bytes | None:
        """Its own lines and ours, unless ours were added before. The blogger may then take some out."""
        if self._has_checked_git:
            return None
        self._has_checked_git = True
        try:
            old = self.read(GITIGNORE) or b""
        except Problem:
            self.reporter.warn(say("warning.git_not_told"))
            return None
        if _GIT_HEADING.encode("ascii") in old:
            return None
        return old + (b"\n" if old else b"") + "\n".join([_GIT_HEADING, *_GIT_PATTERNS, ""]).encode("ascii")

    def _replace(self, name: str, data: bytes, durable: bool = True) -> None:
        path = self.path(name)
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(0, "Read-only file")
        keeps_mode = path.exists() and name != ENV
        mode = stat.S_IMODE(path.stat().st_mode) if keeps_mode else _mode_for(name)
        with _staged(path.parent, data, mode, durable) as temporary:
            if keeps_mode:
                temporary.chmod(mode)  # the umask may have narrowed it
            _replace_patiently(temporary, path)


def free_name(workspace: Workspace, stem: str, suffix: str, taken: Collection[str] = ()) -> str:
    """The name that `create` would take now."""
    names = (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
    return next(name for name in names if name not in taken and not os.path.lexists(workspace.root / name))


def relative(workspace: Workspace, path: str | Path) -> str:
    """A path as it is stored: relative if it lies in the workspace, so that the workspace can be moved."""
    if Path(path).is_relative_to(workspace.root):
        return Path(path).relative_to(workspace.root).as_posix()
    return str(path)


def _mode_for(name: str) -> int:
    return 0o600 if name.startswith(_FOR_THE_OWNER_ONLY) else 0o666


@contextmanager
def _staged(folder: Path, data: bytes, mode: int, durable: bool = True) -> Iterator[Path]:
    """A temporary file in the folder, with all the data in it."""
    folder.mkdir(parents=True, exist_ok=True)
    # Not `tempfile`: it cannot give ordinary permissions, and on Windows it hangs in a read-only folder.
    temporary = folder / f".blog-topics-{os.urandom(8).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


def _claim(source: Path, target: Path) -> bool:
    """Give a finished file its name in one step, unless that name is in use."""
    try:
        os.link(source, target)
    except OSError:
        if os.path.lexists(target):
            return False
        _replace_patiently(source, target)  # USB sticks and some shared folders have no hard links
    return True


def _replace_patiently(source: Path, target: Path) -> None:
    for pause in REPLACE_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


@contextmanager
def _saving(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Problem("cannot_write", file=name, detail=error.strerror or error) from error


def read_file(path: Path, shown_as: str, limit: int = limits.FILE_BYTES) -> bytes | None:
    """A file's bytes, or None if it does not exist."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Problem("not_a_file", file=shown_as)
        check_size(status.st_size, shown_as, limit)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    except OSError as error:
        if error.errno == errno.ENAMETOOLONG or getattr(error, "winerror", None) in _INVALID_NAME_ON_WINDOWS:
            return None
        raise Problem("cannot_read", file=shown_as, detail=error.strerror) from error


def real_path(path: Path) -> Path:
    """With every link followed, and always in the same spelling."""
    # While Windows replaces a file, it may give that file's real path as one in its store of deleted files.
    if os.path.isfile(path) and not os.path.islink(path):  # noqa: PTH113, PTH114  (these never raise)
        return real_path(path.parent) / path.name
    # It may also keep the prefix of a long path, which makes the path seem to lie elsewhere.
    return Path(os.path.realpath(path).replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\"))


def typed_path(typed: str) -> Path:
    """A path as people paste it, or as dragging a file into a terminal types it."""
    spellings = _spellings(typed.replace("\0", ""))
    places = [Path(os.path.expanduser(spelling)).absolute() for spelling in spellings]  # noqa: PTH111
    path = next(filter(os.path.exists, places), places[1])
    if real_path(path).name.lower() == ENV:
        raise Problem("outside_workspace", file=ENV)
    return path


def _spellings(typed: str) -> list[str]:
    """What a pasted or dragged path may mean: first as typed, then unquoted, then as each shell reads it."""
    text = typed.strip().strip("\u202a\u202c")  # Windows' Properties window adds these marks
    powershell = text.removeprefix("& ")
    meanings = [
        powershell.strip("\"'“”‘’"),
        re.sub(r"\\(.)", r"\1", text),  # macOS: My\ Blog\ \(old\)
        re.sub(r"^'(.*)'$", r"\1", powershell).replace("''", "'"),  # PowerShell: & 'Ann''s blog'
        re.sub(r"`(.)", r"\1", powershell.strip('"')),  # PowerShell: My` Blog
        unquote(re.sub(r"^file://(?:localhost)?(?:/(?=[A-Za-z]:))?", "", text)),
    ]
    with suppress(ValueError):
        meanings.append(" ".join(shlex.split(text)))  # Linux: 'Ann'\''s blog'
    return [typed, *(meaning or typed for meaning in meanings)]
