"""The program's own bookkeeping: data/state.json, and a file in data/cards/ for each run.

Nobody is meant to edit these. One that is lost or damaged reads as blank, which allows no text to be sent.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from blog_topics.errors import Problem
from blog_topics.models import NEVER_SEND, TOPICS_PER_RUN, Json, Outcome
from blog_topics.text.plain import outgoing
from blog_topics.workspace import CARDS, STATE, Workspace

Record = TypeVar("Record")

_adapters: dict[type, Any] = {}


@dataclass
class Questions:
    """What the last run asked the blogger, and has no answer yet."""

    open: list[str] = field(default_factory=list)
    consent_id: str | None = NEVER_SEND
    blog: str = ""


@dataclass
class Prompt:
    """A request for a chat window, which its reply goes on from."""

    direction: str = ""
    count: int = TOPICS_PER_RUN
    consent_id: str | None = NEVER_SEND
    read: list[str] = field(default_factory=list)
    share_notes: bool = True
    brief: tuple[int, str] | None = None  # the run and the topic, if it asked for a brief


@dataclass
class State:
    consent_id: str = ""
    recipients: dict[str, bool] = field(default_factory=dict)  # may it have text? Missing if never asked
    # The blogger's answers for single posts. Each maps a post's key to its fingerprint.
    approved: dict[str, str] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)  # of the approved posts, when last seen
    sent: list[str] = field(default_factory=list)  # the keys of the posts that were sent under `consent_id`
    ignored: dict[str, list[str]] = field(default_factory=dict)  # the patterns of folders linked earlier
    questions: Questions = field(default_factory=Questions)
    asked_on: str = ""  # the day on which a run last opened with a question
    last_import: list[str] = field(default_factory=list)
    import_encoding: str | None = None
    last_prompt: Prompt | None = None
    last_brief_prompt: Prompt | None = None  # if it came later. The other's reply may still be pasted
    waiting_runs: list[Json] = field(default_factory=list)  # that a broken memory.json could not take


class Records:
    def __init__(self, workspace: Workspace, migrate: Callable[[], object] | None = None) -> None:
        """`migrate` is called before the state is first used, as an older memory.json holds part of it."""
        self._workspace, self._migrate = workspace, migrate
        self._parsed: dict[str, tuple[bytes, Any]] = {}

    def state(self) -> State:
        """For reading only. `changing_state` saves."""
        if migrate := self._migrate:
            self._migrate = None
            migrate()
        return self._read(STATE, State)

    @contextmanager
    def changing_state(self) -> Iterator[State]:
        self.state()
        with self._workspace.lock(STATE):
            state = _parse(self._workspace.read(STATE) or b"", State)
            yield state
            if state != self.state():
                self.write(STATE, state)

    def cards(self, name: str) -> Outcome:
        """`name` comes from memory.json, so it may be anything."""
        is_ours = re.fullmatch(rf"{CARDS}/[\w-]+\.json", name)
        return self._read(name, Outcome) if is_ours else Outcome()

    def write(self, name: str, record: State | Outcome) -> None:
        fields = asdict(record)
        if isinstance(record, Outcome):  # without what memory.json has, or only the request needed
            fields |= {"run": None, "output": None, "save_errors": []}
            fields["topics"] = [topic.to_json() for topic in record.topics]
            fields["unused"] = [topic.to_json() for topic in record.unused]
        text = json.dumps(fields, ensure_ascii=False, indent=1)
        self._workspace.write_text(name, outgoing(text) if isinstance(record, Outcome) else text)

    def _read(self, name: str, kind: type[Record]) -> Record:
        """Each command reads every run several times, so a file is parsed again only if it has changed."""
        data = b""
        with suppress(Problem):
            data = self._workspace.read(name) or b""
        if name not in self._parsed or self._parsed[name][0] != data:
            self._parsed[name] = data, _parse(data, kind)
        record: Record = self._parsed[name][1]
        return record


def _parse(data: bytes, kind: type[Record]) -> Record:
    with suppress(ValueError):
        if data:
            record: Record = _adapter(kind).validate_json(data.decode("utf-8-sig"))
            return record
    return kind()


def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter  # slow to load, and a first run needs none

    if kind not in _adapters:
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind]
