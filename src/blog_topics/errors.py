"""Failures that a user can act on."""

import errno
import sys

from blog_topics.reporter import Cancelled
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.secrets import mask_keys


class Problem(Exception):
    """A failure with a stable code for scripts, and a message that gives the cause and the next step."""

    exit_status = 1

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(mask_keys(say(f"error.{code}", **values)))
        self.code = code

    def to_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": str(self)}}


class UsageProblem(Problem):
    """The request itself was wrong, so trying it again cannot help."""

    exit_status = 2


def check_size(size: int, file: str, limit: int = limits.FILE_BYTES) -> None:
    if size > limit:
        raise Problem("too_large", file=file, limit=limit // limits.MEGABYTE)


def as_problem(error: Exception) -> Problem:
    """What to tell the user about any exception, in place of a traceback."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, Cancelled):
        return Problem("cancelled")
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return Problem("disk_full")
    if isinstance(error, ModuleNotFoundError):
        return Problem("missing_library", name=error.name)
    return Problem("unexpected", detail=f"{type(error).__name__}: {error}")


def install_command(package: str) -> str:
    """The command that installs into the Python that is running, which may be the one in .venv."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f'{python} -m pip install "{package}"'
