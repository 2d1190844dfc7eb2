"""What a message says of the user's name, language and interests, and what it asks of chat's memory.

A pattern of resources/words/facts.toml must match a whole clause, so a keyword inside a longer one saves
nothing. What is saved is said, and one sentence takes it back. Any other phrasing is left to a model.
"""

import re
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from blog_topics import resources
from blog_topics.models import Preferences
from blog_topics.posts.leads import language_code
from blog_topics.text.plain import is_chinese, mentions
from blog_topics.text.secrets import MASK
from blog_topics.text.sentences import size_of
from blog_topics.text.words import chinese_words, guessed_classes, identity

_LONGEST_CLAUSE = 200
_LONGEST_INTEREST = 10


class Fact(NamedTuple):
    key: str  # of a preference
    value: str
    holds: bool = True  # False for "别叫我老王"


def facts_in(message: str) -> list[Fact]:
    facts: list[Fact] = []
    found: list[Fact] = []
    for clause in _clauses(message):
        # In "我叫小王，喜欢摄影" the second clause borrows the first one's subject.
        found = _facts_in_clause(clause) or (_facts_in_clause(f"我{clause}") if found else [])
        facts += found
    return facts


def request_in(message: str) -> tuple[str, str]:
    """Which of the [requests] it is, if any, and what it names."""
    return _match("requests", message.replace("’", "'").rstrip("。.!！?？ "))


def possible_name(message: str) -> str:
    """The name in "I'm Sarah". It is only to be offered, as "I'm Canadian" has the same shape."""
    return next(filter(_is_name, (_match("introductions", clause)[1] for clause in _clauses(message))), "")


def to_forget(target: str, preferences: Preferences) -> list[Fact]:
    """Denials of what is saved, for a `target` such as "my name" or "that I like chess"."""
    saved = [Fact(key, str(preferences[key]), False) for key in ("name", "language") if key in preferences]
    saved += [Fact("interests", interest, False) for interest in preferences.get("interests", [])]
    named = [fact for fact in saved if mentions(target, fact.value)]
    return named or [fact for fact in saved if _pattern(f"<my_{fact.key}>").search(target)]


def changes_for(facts: list[Fact], preferences: Preferences) -> dict[str, str | list[str] | None]:
    """What to save. A denial removes only the very value that it names."""
    after = dict(preferences)
    for key, value, holds in facts:
        if key == "interests":
            interests = {identity(interest): interest for interest in after.get(key) or []}
            interests.setdefault(identity(value), value)
            after[key] = [
                item for same, item in interests.items() if holds or same != identity(value)
            ] or None
        elif holds or identity(value) == identity(str(after.get(key))):
            after[key] = value if holds else None
    return {key: value for key, value in after.items() if value != preferences.get(key)}


def _clauses(message: str) -> list[str]:
    """Up to where the words may stop being the user's own."""
    clauses = map(str.strip, _pattern("<clause_break>").split(message.replace("’", "'")))
    return list(takewhile(lambda clause: not _pattern("<not_their_own>").search(clause), clauses))


def _facts_in_clause(clause: str) -> list[Fact]:
    if MASK in clause or _pattern("<question>").search(clause):
        return []
    kind, value = _match("denials", clause)  # first, as "我对股票不感兴趣" also has a statement's shape
    if holds := not kind:
        kind, value = _match("statements", clause)
    if kind == "language":
        return [Fact(kind, "English" if language_code(value) == "en" else "中文", holds)]
    if kind == "interests":
        return [Fact(kind, subject, holds) for subject in _subjects(value)]
    return [Fact("name", value, holds)] if kind and _is_name(value, may_be_a_noun=kind == "nickname") else []


def _subjects(listed: str) -> list[str]:
    words = [
        "、" if word in ("和", "与", "跟", "还有") else word for word in chinese_words(listed)
    ]  # not in 和平
    if words and words[0] in ("聊", "聊聊", "写", "讨论", "研究"):  # not in 写作
        del words[0]
    subjects = [part.strip() for part in re.split(r"、|,? and |,", "".join(words)) if part.strip()]
    is_doubtful = any(size_of(s) > _LONGEST_INTEREST or _pattern("<no_subject>").search(s) for s in subjects)
    return [] if is_doubtful else subjects


def _is_name(text: str, *, may_be_a_noun: bool = False) -> bool:
    """After 叫我, a noun such as 土豆 is a nickname. After 我叫, one such as 外卖 is not."""
    if not text or _pattern("<no_name>").search(text):
        return False
    if not is_chinese(text):
        return text[0].isalpha() and (" " not in text or all(word[0].isupper() for word in text.split()))
    kinds = guessed_classes(text)
    fits = any(kind.startswith("nr") for kind in kinds) or (
        may_be_a_noun and all(kind[0] in "na" for kind in kinds)
    )
    return bool(_pattern("<nickname>").fullmatch(text)) or (fits and len(text) <= 4)


def _match(section: str, clause: str) -> tuple[str, str]:
    """The first kind in the section with a pattern for the whole clause, and the value that it catches."""
    kinds = resources.read_table("words/facts")[section] if len(clause) <= _LONGEST_CLAUSE else {}
    for kind, patterns in kinds.items():
        for pattern in patterns:
            if found := _pattern(f"<opening>(?:{pattern})<closing>").fullmatch(clause):
                return kind, "".join(found.groups("")).strip(" \"'“”「」")
    return "", ""


@cache
def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(resources.expanded(text, resources.read_table("words/facts")["parts"]), re.IGNORECASE)
