"""What a blog is about: its subjects, how often each was written on, and how long ago."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Literal

from blog_topics.models import Json, Post, newest_first
from blog_topics.text.dates import days_since
from blog_topics.text.plain import is_chinese
from blog_topics.text.words import fold, key_words, split_words

_ENOUGH_LABELLED = 0.3
_SAYS_NOTHING = re.compile(
    r"blog|posts?|uncategorized|others?|misc|vol|未分类|其他|默认分类|杂", re.IGNORECASE
)
TITLES_SPLIT = 5000  # splitting into words is slow, so only the latest titles are
_WORDS_RECOUNTED = 50

_NEIGHBOURS = 5  # on each side
_FEWEST_NEIGHBOURS = 3
_FAR_BETTER = 2.5  # times their median

Basis = Literal["tags", "headings", "words"]
Groups = dict[str, list[Post]]


@dataclass(frozen=True)
class Subject:
    name: str
    basis: Basis
    posts: list[Post]  # the newest first
    last: str | None
    days: int | None  # since the last post

    @property
    def reads(self) -> int | None:
        """Of a typical post on it."""
        counts = [post.reads for post in self.posts if post.reads is not None]
        return round(median(counts)) if counts else None

    def to_json(self) -> Json:
        return {name: getattr(self, name) for name in ("name", "last", "days", "reads")} | {
            "posts": len(self.posts)
        }


def subjects_of(posts: list[Post], today: date, most: int) -> list[Subject]:
    """The largest first."""
    basis, groups = _most_telling(posts)
    subjects = []
    for name, group in sorted(groups.items(), key=lambda item: -len(item[1]))[:most]:
        last = max((post.date for post in group if post.date), default=None)
        days = max(days_since(last, today), 0) if last else None
        subjects.append(Subject(name, basis, newest_first(group), last, days))
    return subjects


def popular(posts: list[Post]) -> list[Post]:
    """Those that did far better than their neighbours in time, as an audience grows. The best first."""
    counted = newest_first(post for post in posts if post.reads)
    ratios = {}
    for place, post in enumerate(counted):
        neighbours = (
            counted[max(place - _NEIGHBOURS, 0) : place] + counted[place + 1 : place + 1 + _NEIGHBOURS]
        )
        if len(neighbours) >= _FEWEST_NEIGHBOURS:
            ratios[post] = (post.reads or 0) / median(other.reads or 0 for other in neighbours)
    return sorted(
        (post for post in ratios if ratios[post] >= _FAR_BETTER), key=ratios.__getitem__, reverse=True
    )


def _most_telling(posts: list[Post]) -> tuple[Basis, Groups]:
    """By tags, else by the list's headings, else by the words of the titles."""
    # A label is the blogger's own choice, so it is not stemmed: "trains" and "training" stay apart.
    by_tag = _grouped(posts, lambda post: post.tags, fold)
    if _covers(by_tag, posts):
        return "tags", by_tag
    by_heading = _grouped(posts, _heading, fold)
    if len(by_heading) > 1 and _covers(by_heading, posts):
        return "headings", by_heading
    latest = posts[-TITLES_SPLIT:]
    by_word = _grouped(latest, lambda post: key_words(post.title), _stem)
    largest = sorted(by_word, key=lambda word: -len(by_word[word]))[:_WORDS_RECOUNTED]
    for word in filter(is_chinese, largest):  # the segmenter takes 出国旅游 for one word
        holding = [post for post in latest if word in post.title]
        by_word[word] = list(dict.fromkeys(by_word[word] + holding))
    return "words", {word: group for word, group in by_word.items() if len(group) > 1}


def _grouped(posts: list[Post], labels: Callable[[Post], Iterable[str]], key: Callable[[str], str]) -> Groups:
    """Labels with one key are one subject, under the spelling that came first."""
    spellings: dict[str, str] = {}
    groups: Groups = defaultdict(list)
    for post in posts:
        telling = (label for label in labels(post) if not _SAYS_NOTHING.fullmatch(label))
        for name in dict.fromkeys(spellings.setdefault(key(label), label) for label in telling):
            groups[name].append(post)
    return groups


def _covers(groups: Groups, posts: list[Post]) -> bool:
    labelled = {post for group in groups.values() for post in group}
    return bool(groups) and len(labelled) >= _ENOUGH_LABELLED * len(posts)


def _heading(post: Post) -> list[str]:
    is_a_date = any(map(str.isdigit, post.heading)) or post.heading.endswith("月")
    return [post.heading] if post.heading and not is_a_date else []


def _stem(word: str) -> str:
    return "".join(split_words(fold(word)))
