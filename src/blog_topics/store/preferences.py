"""Preferences, as they are typed and as they are found in a file that was edited by hand."""

import re
from collections.abc import Iterator
from typing import Any

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Preferences
from blog_topics.store.memory_file import Document, MemoryFile, as_text, texts_in
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line, typed_line
from blog_topics.text.secrets import holds_secret, mask_secrets, names_secret

TEXT_PREFERENCES = ("blog_positioning", "preferred_length", "tone", "name", "language")
LIST_PREFERENCES = ("interests", "avoid")

_MISSPELT = 0.75


def preferences_in(document: Document) -> Preferences:
    """The preferences as they may be shown and sent: a secret typed in by hand is left out."""
    preferences = {}
    for key, value in document.get("preferences", {}).items():
        if value not in (None, "", []) and not names_secret(key) and not _is_too_long(key, value):
            preferences[one_line(key)] = _presentable(texts_in(value) if key in LIST_PREFERENCES else value)
    return preferences


def complaints_about(document: Document) -> Iterator[tuple[str, str]]:
    """Each key that will not do what was meant, and why."""
    known = (*TEXT_PREFERENCES, *LIST_PREFERENCES)
    for key in known:
        if key in document:
            yield key, say("slip.outside_preferences", key=key)
    for key, value in document.get("preferences", {}).items():
        items = value if isinstance(value, list) else [value]
        if _is_too_long(key, value):
            yield key, say("slip.long_preference", key=key[:40], limit=limits.TITLE_CHARS)
        elif key in LIST_PREFERENCES and any(isinstance(item, dict | list | bool) for item in items):
            yield key, say("slip.needs_words", key=key)
        elif key not in known:
            from difflib import get_close_matches

            for meant in get_close_matches(key.lower(), known, 1, _MISSPELT):
                yield key, say("slip.misspelt", key=key, meant=meant)


def chosen_way(file: MemoryFile) -> str | None:
    """How the blogger chose to get topics while no model is connected."""
    way = file.read().get("way")
    return way if way in ("window", "offline") else None


def chose_short(file: MemoryFile) -> bool:
    """Whether a chat window gets the short request."""
    return file.read().get("short") is True


def checked(key: str, value: str | list[str] | None) -> tuple[str, str | list[str] | None]:
    """A preference as it will be saved. Refuses keys and passwords."""
    if value is None:
        return key, None
    items = [value] if isinstance(value, str) else value
    if names_secret(key) or any(holds_secret(text) for text in (key, *items, " ".join(items))):
        raise Problem("secret_refused")
    key = typed_line(key)
    if not key:
        raise UsageProblem("empty")
    lines = list(filter(None, map(typed_line, items)))
    return key, list(dict.fromkeys(lines)) if key in LIST_PREFERENCES else typed_line(" ".join(lines))


def split_items(text: str) -> list[str]:
    return [item for part in re.split(r"[,，、;；]", text) if (item := part.strip())]


def avoided(preferences: Preferences) -> list[str]:
    """One item may hold several, as in "crypto, slugs"."""
    return [item for entry in preferences.get("avoid", []) for item in split_items(entry)]


def preference_lines(preferences: Preferences) -> list[str]:
    return [f"{key}: {as_text(value)}" for key, value in preferences.items()]


def _is_too_long(key: str, value: Any) -> bool:
    items = value if isinstance(value, list) else list(value.values()) if isinstance(value, dict) else [value]
    return any(len(as_text(item)) > limits.TITLE_CHARS for item in (key, *items))


def _presentable(value: Any) -> Any:
    if isinstance(value, dict):
        return {one_line(key): _presentable(item) for key, item in value.items() if not names_secret(key)}
    if isinstance(value, list):
        return [_presentable(item) for item in value]
    return mask_secrets(one_line(value)) if isinstance(value, str) else value
