"""Preferences, as they are typed and as they are found in a file that was edited by hand."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from blog_topics import resources
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json, Post, Preferences
from blog_topics.store.memory_file import LIST_PREFERENCES, TEXT_PREFERENCES, as_list, as_text, as_texts
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.plain import mentions, one_line, typed_line
from blog_topics.text.secrets import holds_secret, mask_secrets, names_secret
from blog_topics.text.words import fold

PREFERENCES = (*TEXT_PREFERENCES, *LIST_PREFERENCES)

_FILE_KEYS = ("version", "preferences", "history", "conversation", "link", "dismissed", "way", "short")
_RUN_KEYS = (
    "id",
    "date",
    "direction",
    "output",
    "topics",
    "adopted",
    "rejected",
    "reasons",
    "published",
    "cards",
)
_MISSPELT = 0.75


def key_for(name: str) -> str:
    """The key of a preference that was written under its label in the menu, as 语气 is for `tone`."""
    if name in PREFERENCES:
        return name
    chinese = resources.read_messages("zh")["preference"]
    return next((key for key in PREFERENCES if name.lower() in (key, chinese[key])), name)


def preferences_in(document: Json) -> Preferences:
    """The preferences as they may be shown and sent: a secret typed in by hand is left out."""
    preferences: Preferences = {}
    for name, value in document["preferences"].items():
        key = key_for(one_line(name))
        if value not in (None, "", []) and not names_secret(key) and not _is_too_long(key, value):
            preferences[key] = _presentable(as_texts(value) if key in LIST_PREFERENCES else value)
    return preferences


def complaints_about(document: Json) -> Iterator[tuple[str, str]]:
    """Each key that will not do what was meant, and why."""
    for key in document:
        if key_for(key) in PREFERENCES:
            yield key, say("slip.outside_preferences", key=key)
    yield from _near_misses(document, _FILE_KEYS)
    yield from _near_misses({key: None for run in document["history"] for key in run}, _RUN_KEYS)
    yield from _near_misses(document["preferences"], PREFERENCES)
    for key, value in document["preferences"].items():
        if key_for(key) != key:
            yield key, say("slip.label_as_key", key=key, meant=key_for(key))
        if _is_too_long(key, value):
            yield key, say("slip.long_preference", key=key[:40], limit=limits.TITLE_CHARS)
        elif key in LIST_PREFERENCES and any(isinstance(item, dict | list) for item in as_list(value)):
            yield key, say("slip.needs_words", key=key)


def checked(key: str, value: str | list[str] | None) -> tuple[str, str | list[str] | None]:
    """A preference as it will be saved. Refuses keys and passwords."""
    if value is None:
        return key_for(key), None
    items = [value] if isinstance(value, str) else value
    if names_secret(key) or any(holds_secret(text) for text in (key, *items, " ".join(items))):
        raise Problem("secret_refused")
    if not (key := key_for(typed_line(key))):
        raise UsageProblem("empty")
    lines = list(filter(None, map(typed_line, items)))
    return key, list(dict.fromkeys(lines)) if key in LIST_PREFERENCES else typed_line(" ".join(lines))


def split_items(text: str) -> list[str]:
    return [item for part in re.split(r"[,，、;；]", text) if (item := part.strip())]


def avoided(preferences: Preferences) -> list[str]:
    """One item may hold several, as in "crypto, slugs"."""
    return [item for entry in preferences.get("avoid", []) for item in split_items(entry)]


def avoided_in(post: Post, avoid: list[str]) -> str | None:
    """The entry of `avoid` that is one of the post's tags, or that its title mentions."""
    tags = list(map(fold, post.tags)) if avoid else []
    return next(
        (entry for entry in avoid if fold(entry) in tags or mentions(fold(post.title), fold(entry))), None
    )


def preference_lines(preferences: Preferences) -> list[str]:
    return [f"{key}: {as_text(value)}" for key, value in preferences.items()]


def _near_misses(keys: Iterable[str], known: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for key in keys:
        if key_for(key) not in known:
            for meant in get_close_matches(key.lower(), known, 1, _MISSPELT):
                yield key, say("slip.misspelt", key=key, meant=meant)


def _is_too_long(key: str, value: Any) -> bool:
    items = list(value.values()) if isinstance(value, dict) else as_list(value)
    return any(len(as_text(item)) > limits.TITLE_CHARS for item in (key, *items))


def _presentable(value: Any) -> Any:
    if isinstance(value, dict):
        return {one_line(key): _presentable(item) for key, item in value.items() if not names_secret(key)}
    if isinstance(value, list):
        return [_presentable(item) for item in value]
    return mask_secrets(one_line(value)) if isinstance(value, str) else value
