"""What every route works with: a request's fields and token, the one assistant, and its slow steps."""

import hmac
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Literal, TypeVar, cast

from flask import abort, current_app, make_response, request
from werkzeug.local import LocalProxy

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, as_problem
from blog_topics.models import Json
from blog_topics.posts.linking import describe_recipient
from blog_topics.reporter import Cancelled, Item, Reporter
from blog_topics.store.link import WINDOW

# Like Flask's `request`, these stand for the objects of the app that is answering.
assistant = cast(Assistant, LocalProxy(lambda: current_app.extensions["assistant"]))
jobs = cast("Jobs", LocalProxy(lambda: current_app.extensions["jobs"]))
report: ContextVar["Report"] = ContextVar("report")

# "script" is a run or a check that an open route has asked for. "import" brings posts in, in any way.
Kind = Literal["run", "check", "brief", "connect", "script", "import"]
Value = TypeVar("Value")


def body() -> Json:
    try:
        sent = request.get_json()
    except RecursionError:
        abort(400)
    return sent if isinstance(sent, dict) else abort(400)


def field(name: str, kind: type[Value], default: Value | None = None) -> Value:
    """One with no default is required."""
    value = body().get(name, default)
    return value if type(value) is kind else abort(400)


def begin(kind: Kind, work: Callable[[], Json]) -> tuple[Json, int]:
    """Start a job for the page to follow. It keeps the request, which can be sent again after a reload."""
    return jobs.start(kind, work, body() | {"reply": None}).to_json(), 202


def has_token() -> bool:
    given = request.headers.get("X-Token") or request.args.get("token", "")
    return given.isascii() and hmac.compare_digest(given, current_app.config["TOKEN"])


def require_consent(*, of_window: bool = False) -> None:
    """The page puts the question, sends the answer to `/api/share`, and tries again."""
    jobs.wait_for_posts()
    if assistant.folder.can_take_texts() and not field("asks", bool, False):
        return  # a script from before imports saved text expects no question, and gets titles only
    for recipient in assistant.folder.recipients():
        if (recipient == WINDOW) == of_window and assistant.folder.is_unasked(recipient):
            question, whom = assistant.folder.question(recipient), describe_recipient(recipient)
            error = {"code": "consent_needed", "message": question, "whom": whom}
            abort(make_response({"error": error}, 409))


class Job(threading.Thread):
    """A slow step. It outlives its request, so that a reload loses nothing."""

    def __init__(self, kind: Kind, work: Callable[[], Json], asked: Json) -> None:
        # The copy carries the request's language, and its place for notices.
        super().__init__(target=copy_context().run, args=(self._do, work), daemon=True)
        self.kind, self.report, self._began = kind, report.get(), time.monotonic()
        self._about = {"id": self.name, "kind": kind, "asked": asked}
        self._result: Json = {}
        self._problem: Problem | None = None
        self.start()

    def _do(self, work: Callable[[], Json]) -> None:
        try:
            self._result = work() | self.report.to_json()
        except Exception as error:
            self._problem = as_problem(error)

    def result(self) -> Json:
        self.join()
        if self._problem:
            raise self._problem
        return self._result

    def to_json(self) -> Json:
        if self.is_alive():
            seconds = int(time.monotonic() - self._began)
            return self._about | {"state": "running", "step": self.report.step, "seconds": seconds}
        if self._problem:
            state = "cancelled" if self._problem.code == "cancelled" else "failed"
            return self._about | {"state": state} | self._problem.to_json()
        return self._about | {"state": "done", "result": self._result}


class Jobs:
    """One at a time, so that a double click is one run. Only posts may be brought in meanwhile."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._latest: dict[Kind, Job] = {}

    def start(self, kind: Kind, work: Callable[[], Json], asked: Json | None = None) -> Job:
        with self._starting:
            self.wait_for_posts()
            if kind != "import" and self.running():
                raise Problem("busy")
            job = Job(kind, work, asked or {})
            self._latest = self._latest | {kind: job}  # a new table, as other threads may be reading the old
        return job

    def wait_for_posts(self) -> None:
        """Whatever began before they are in would be checked against the wrong ones."""
        if job := self._latest.get("import"):
            job.join()

    def running(self) -> list[Job]:
        return [job for job in self._latest.values() if job.is_alive()]

    def to_json(self) -> Json:
        return {kind: job.to_json() for kind, job in self._latest.items()}


class Report(Reporter):
    """What one request, or the job that it started, has been told."""

    can_ask = True

    def __init__(self, echo: Reporter) -> None:
        self._echo, self.step, self.is_cancelled = echo, "", False
        self.notices: list[str] = []
        self.warnings: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)
        self._echo.notice(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)
        self._echo.warn(text)

    def checkpoint(self) -> None:
        if self.is_cancelled:
            raise Cancelled

    def track(self, items: Sequence[Item], text: str) -> Iterator[Item]:
        for number, item in enumerate(items, 1):
            self.step = f"{text} {number} / {len(items)}"
            self.checkpoint()
            yield item

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        self.step = text
        yield

    def to_json(self) -> Json:
        # A file that is read twice complains twice.
        return {"notices": list(dict.fromkeys(self.notices)), "warnings": list(dict.fromkeys(self.warnings))}
