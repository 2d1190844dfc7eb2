"""`memory.json` on disk: safe changes, one step of undo, and a way back when an edit breaks it."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from blog_topics.errors import Problem
from blog_topics.models import Json, Link
from blog_topics.text.decoding import decode, is_utf8
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import one_line
from blog_topics.text.secrets import mask_keys
from blog_topics.workspace import CACHE, MEMORY, Workspace

VERSION = 2
TEXT_PREFERENCES = ("blog_positioning", "preferred_length", "tone", "name", "language")
LIST_PREFERENCES = ("interests", "avoid")

_LAST_GOOD = "memory-last-good.json"
_UNDO = "memory-undo.json"


class Damaged(Exception):
    """The text is not a memory file. The message says where, and what the slip probably was."""


class MemoryFile:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._warned_about: bytes | None = None

    def read(self) -> Json:
        """A damaged file reads as its last good copy, and an older version is migrated first."""
        data = self._workspace.read(MEMORY)
        if data and not is_utf8(data):
            with suppress(Problem):
                self._workspace.read_text(MEMORY)  # names the encoding that it guesses, once
        document = self._open(data)
        return self._migrate(document) if version_of(document) < VERSION else document

    @contextmanager
    def change(self, *, joins_last_change: bool = False, over_damage: bool = False) -> Iterator[Json]:
        """Lock, reread, let the caller edit the document, and replace the file."""
        self.read()  # a migration takes the lock itself
        with self._workspace.lock(MEMORY):
            data, damage = self._workspace.read(MEMORY), self.damage()
            if damage and self._workspace.reporter.can_ask and not over_damage:
                raise Problem("memory_damaged", damage=damage)
            document = self._open(data)
            if version_of(document) > VERSION:
                raise Problem("memory_newer", version=document["version"])
            before = serialise(document)
            yield document
            if serialise(document) == before and data is not None and not over_damage:
                return
            if damage and data is not None:
                backup = self._workspace.back_up(MEMORY, data, "corrupt")
                self._workspace.reporter.warn(say("warning.memory_replaced", file=backup))
            before = (joins_last_change and self._before_last_change()) or before
            self._keep_for_undo(before, self._save(document))

    def undo(self) -> list[str]:
        """Returns the top-level keys that changed."""
        undone = self.read()
        if not self._workspace.read_cache(_UNDO):
            raise Problem("nothing_to_undo")
        with self._workspace.lock(MEMORY):
            if not (before := self._before_last_change()):
                raise Problem("edited_since")
            self._keep_for_undo(None, self._save(parse(before)))
        restored = self.read()
        return [key for key in undone | restored if undone.get(key) != restored.get(key)]

    def damage(self) -> str | None:
        """What is wrong with the file, if anything. Writes nothing."""
        try:
            if (data := self._workspace.read(MEMORY)) is not None:
                _parse_bytes(data)
        except Damaged as damage:
            return str(damage)
        return None

    def last_good(self) -> Json | None:
        with suppress(Damaged):
            return _parse_bytes(self._workspace.read_cache(_LAST_GOOD) or b"")
        return None

    def _open(self, data: bytes | None) -> Json:
        if data is None:
            # Whoever deleted the file meant it, so no copy may bring it back.
            for name in (_LAST_GOOD, _UNDO):
                with suppress(OSError):
                    self._workspace.path(f"{CACHE}/{name}").unlink()
            return blank()
        try:
            document = _parse_bytes(data)
        except Damaged as damage:
            self._warn_of(damage, data)
            return self.last_good() or blank()
        if version_of(document) == VERSION:
            self._keep_as_last_good(document)
        return document

    def _warn_of(self, damage: Damaged, data: bytes) -> None:
        if data == self._warned_about:
            return
        self._warned_about = data
        try:
            backup = say("warning.backed_up", file=self._workspace.back_up(MEMORY, data, "corrupt"))
        except Problem as problem:
            backup = str(problem)
        outcome = say("warning.from_last_good" if self.last_good() else "warning.from_empty")
        self._workspace.reporter.warn(
            say("warning.memory_damaged", damage=damage, backup=backup, outcome=outcome)
        )

    def _migrate(self, old: Json) -> Json:
        from blog_topics.store import migration  # which reads folders of posts, and is needed only once

        # Reading the posts may take longer than another process would wait for the lock.
        is_sound = not self.damage()
        state = migration.state_for(self._workspace, old, with_consent=is_sound)
        try:
            with self._workspace.lock(MEMORY):
                data = self._workspace.read(MEMORY)
                if version_of(current := self._open(data)) >= VERSION:
                    return current  # another process came first
                document = migration.migrate(self._workspace, current, state, data if is_sound else None)
                if is_sound:
                    before, saved = self._before_last_change(), self._save(document)
                    if before:
                        self._keep_for_undo(before, saved)
                self._keep_as_last_good(document)
                return document
        except Problem as problem:  # a workspace that cannot be written can still be read
            self._workspace.reporter.warn(str(problem))
            return old

    def _save(self, document: Json) -> bytes:
        text = serialise(document)
        self._workspace.write_text(MEMORY, text)
        self._keep_as_last_good(document)
        return text.encode("utf-8")

    def _keep_as_last_good(self, document: Json) -> None:
        data = serialise(document).encode("utf-8")
        if data != self._workspace.read_cache(_LAST_GOOD):
            self._workspace.write_cache(_LAST_GOOD, data)

    def _keep_for_undo(self, before: str | None, saved: bytes) -> None:
        undo = json.dumps({"before": before, "after": _digest(saved)})
        self._workspace.write_cache(_UNDO, undo.encode("ascii") if before else b"")

    def _before_last_change(self) -> str | None:
        """The memory before the program's last change, if the file is still exactly what that change left."""
        with suppress(ValueError, KeyError, TypeError):
            undo = json.loads(self._workspace.read_cache(_UNDO) or b"")
            if undo["after"] == _digest(self._workspace.read(MEMORY) or b""):
                return str(undo["before"])
        return None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


# The format


def blank() -> Json:
    """Every preference is there, so that a person sees what can be filled in."""
    preferences: Json = dict.fromkeys(TEXT_PREFERENCES, "") | {key: [] for key in LIST_PREFERENCES}
    return {"version": VERSION, "preferences": preferences, "history": [], "conversation": []}


def serialise(document: Json) -> str:
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    return mask_keys(text.encode("utf-8", "ignore").decode("utf-8"))  # JSON can spell half an emoji


def version_of(document: Json) -> float:
    try:
        return float(document.get("version") or 1)
    except (TypeError, ValueError):
        return VERSION + 1  # a version that cannot be compared is not ours to overwrite


def parse(text: str) -> Json:
    """Never guesses a repair: a wrong guess would be saved as if it were the user's own."""
    try:
        found = json.loads(text, object_pairs_hook=lambda pairs: _without_repeats(pairs, text))
    except json.JSONDecodeError as error:
        raise _damage_at(text, error.pos, _likely_slip(text, error.pos)) from None
    except (ValueError, RecursionError):
        raise _damage_at(text, 0, say("slip.other")) from None
    if not isinstance(found, dict):
        raise _damage_at(text, 0, say("slip.not_object"))

    document: Json = {"version": 1, "preferences": {}, "history": [], "conversation": []}
    document |= {key: value for key, value in found.items() if value is not None or key not in document}
    if version_of(document) < VERSION:
        _gather_runs(document)
    for key, kind in (("preferences", dict), ("history", list), ("conversation", list)):
        entries = document[key] if kind is list else []
        if isinstance(document[key], kind) and all(isinstance(entry, dict) for entry in entries):
            continue
        if version_of(document) > VERSION:  # not damaged, only beyond this release
            return blank() | {"version": document["version"]}
        slip = say("slip.needs_list" if kind is list else "slip.needs_object", key=key)
        raise _damage_at(text, max(text.find(f'"{key}"'), 0), slip)
    _number(document["history"])
    return document


def _parse_bytes(data: bytes) -> Json:
    try:
        return parse(decode(data, MEMORY))
    except Problem as problem:
        raise Damaged(str(problem)) from None


def _gather_runs(document: Json) -> None:
    """Version 1 also took its runs under "generated", and messages among them."""
    history = document["history"]
    if isinstance(history, dict) and (not history or "generated" in history):
        document["history"] = history.pop("generated", None) or []
        document |= {f"history_{key}" if key in document else key: value for key, value in history.items()}
    if isinstance(document["history"], list) and isinstance(document["conversation"], list):
        entries = document["history"] + as_list(document.pop("generated", None))
        messages = [
            entry for entry in entries if isinstance(entry, dict) and {"role", "content"} <= entry.keys()
        ]
        document["history"] = [entry for entry in entries if entry not in messages]
        document["conversation"] = messages + document["conversation"]


def _number(entries: list[Json]) -> None:
    """Give an id to each run that has none, or that shares one after a copy and paste."""
    ids = [int(text) if re.fullmatch(r"\d{1,9}", text := str(entry.get("id"))) else None for entry in entries]
    spare = count(max(filter(None, ids), default=0) + 1)
    used: set[int] = set()
    for entry, number in zip(entries, ids, strict=True):
        if number is None and entry.get("id") is not None:
            entry.setdefault("original_id", entry["id"])
        entry["id"] = next(spare) if number is None or number in used else number
        used.add(entry["id"])


def _without_repeats(pairs: list[tuple[str, Any]], text: str) -> Json:
    """JSON would silently keep the last of two values, and the next save would lose the first."""
    result: Json = {}
    for key, value in pairs:
        if key in result and result[key] != value:
            raise _damage_at(text, max(text.rfind(f'"{key}"'), 0), say("slip.repeated_key", key=key))
        result[key] = value
    return result


def _likely_slip(text: str, position: int) -> str:
    before, here = text[:position].rstrip(), text[position:].lstrip(" \t\r\n")
    slips = {
        "empty": not text.strip(),
        "trailing_comma": re.match(r",\s*[]}]", before[-1:] + here) or re.match(r",\s*[]}]", here),
        "full_width": here.startswith(tuple("，：、｛｝【】［］\u3000\xa0")),
        "quotes": here.startswith(tuple("“”‘’'")) or re.search('"[^"]*”[^"]*"?$', before[-200:]),
        "comment": here.startswith(("//", "/*", "#")),
        "backslash": here.startswith("\\"),
        "unfinished": not here.strip(),
        "missing_comma": here.startswith(('"', "{")) and before.endswith(('"', "}", "]", *"0123456789")),
    }
    slip = next((name for name, fits in slips.items() if fits), "other")
    return say(f"slip.{slip}")


def _damage_at(text: str, position: int, slip: str) -> Damaged:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return Damaged(say("slip.at", line=line, column=column, slip=slip))


# Values as people type them: one title where a list is expected, a number where text is.


def as_text(value: Any) -> str:
    """On one line."""
    if isinstance(value, list):
        return with_commas(map(as_text, value))
    if isinstance(value, dict):
        return as_text(value["title"]) if "title" in value else json.dumps(value, ensure_ascii=False)
    return "" if value is None else one_line(str(value))


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or isinstance(value, bool) else [value]


def as_texts(value: Any) -> list[str]:
    return [text for item in as_list(value) if (text := as_text(item))]


def as_table(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_link(value: Any) -> Link | None:
    saved = {"path": value} if isinstance(value, str) else as_table(value)
    if not saved.get("path") or not isinstance(saved["path"], str):
        return None
    return Link(saved["path"], as_text(saved.get("encoding")) or None, tuple(as_texts(saved.get("ignore"))))
