"""What every route works with: a request's fields, the one assistant, and its slow steps."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar, cast

from flask import abort, current_app, request
from werkzeug.local import LocalProxy

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, as_problem
from blog_topics.models import Json
from blog_topics.reporter import Cancelled, Item, Reporter

# Like Flask's `request`, these stand for the objects of the app that is answering.
assistant = cast(Assistant, LocalProxy(lambda: current_app.extensions["assistant"]))
jobs = cast("Jobs", LocalProxy(lambda: current_app.extensions["jobs"]))
report: ContextVar["Report"] = ContextVar("report")

Value = TypeVar("Value")


def field(name: str, kind: type[Value], default: Value | None = None, *, within: object = None) -> Value:
    """A field of the request's JSON, or of an object `within` it. One with no default is required."""
    fields = request.get_json() if within is None else within
    value = fields.get(name, default) if isinstance(fields, dict) else None
    return value if type(value) is kind else abort(400)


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
            self.is_cancelled = False  # like Ctrl+C it strikes once, so a step can tidy up
            raise Cancelled

    def track(self, items: Sequence[Item], text: str) -> Iterator[Item]:
        for number, item in enumerate(items, 1):
            self.step = f"{text} {number} / {len(items)}"
            self.checkpoint()
            yield item

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        outer, self.step = self.step, text
        yield
        self.step = outer

    def to_json(self) -> Json:
        # A file that is read twice complains twice.
        return {"notices": list(dict.fromkeys(self.notices)), "warnings": list(dict.fromkeys(self.warnings))}


class Job(threading.Thread):
    """A slow step. It outlives its request, so that a reload loses nothing."""

    def __init__(self, kind: str, work: Callable[[], Json]) -> None:
        # The copy carries the request's language, and its place for notices.
        super().__init__(target=copy_context().run, args=(self._do, work), daemon=True)
        self.id, self.kind, self.report = secrets.token_hex(4), kind, report.get()
        self._began = time.monotonic()
        self.end: Json = {}  # its `result` or its `error`, once it is over

    def _do(self, work: Callable[[], Json]) -> None:
        try:
            self.end = {"result": work() | self.report.to_json()}
        except Exception as error:
            self.end = as_problem(error).to_json()

    def to_json(self) -> Json:
        seconds = int(time.monotonic() - self._began)
        return {"id": self.id, "kind": self.kind, "step": self.report.step, "seconds": seconds} | self.end


class Jobs:
    """One at a time, so that a double click is one run, and no run starts before the posts are in."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._recent: deque[Job] = deque(maxlen=8)

    def start(self, kind: str, work: Callable[[], Json]) -> tuple[Json, int]:
        with self._starting:
            if self.running():
                raise Problem("busy")
            job = Job(kind, work)
            job.start()
            self._recent.append(job)
        return job.to_json(), 202

    def running(self) -> Job | None:
        return self._recent[-1] if self._recent and not self._recent[-1].end else None

    def find(self, job_id: str) -> Job:
        return next((job for job in list(self._recent) if job.id == job_id), None) or abort(404)
