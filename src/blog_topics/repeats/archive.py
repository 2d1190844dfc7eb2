"""A list of old titles that can be searched, and asked "is this one a repeat?"."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from blog_topics.repeats import scoring
from blog_topics.text.words import fold, letters, split_words

COMPARED_IN_FULL = 12

_IMAGINED_TITLES = 100  # added to the archive's size, as a short archive is a poor guide to rarity
_WORTH_LOOKING_UP = 0.03


@dataclass(frozen=True)
class Match:
    title: str
    score: float

    @property
    def repeat(self) -> bool:
        return self.score >= scoring.REPEAT

    @property
    def near(self) -> bool:
        """Close enough to show: a repeat, its opposite, another part, or one word changed."""
        return self.score >= scoring.RELATED


class Archive:
    """Goes by words alone. `semantic` has the one that also goes by meaning."""

    def __init__(self, titles: Iterable[str]) -> None:
        self.titles = list(dict.fromkeys(titles))
        self._by_letters: dict[str, int] = {}
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._lengths: list[int] = []
        for position, title in enumerate(self.titles):
            folded = fold(title)
            words = set(split_words(folded))
            self._by_letters.setdefault(letters(folded), position)
            self._lengths.append(len(words))
            for word in words:
                self._by_word[word].append(position)
        self.parse = lru_cache(maxsize=4096)(lambda text: scoring.Title(text, self._rarity))

    def has(self, title: str) -> bool:
        match = self.closest(title)
        return match is not None and match.repeat

    def closest(self, title: str, ignoring: str | None = None) -> Match | None:
        """The old title most likely to be the same post, or None if none is at all alike."""
        return next(iter(self.matches(title, ignoring)), None)

    def matches(self, title: str, ignoring: str | None = None) -> list[Match]:
        """The old titles that are at all alike, the likeliest first."""
        alike = (match for match in self._matches(title, ignoring) if match.score)
        return sorted(alike, key=lambda match: match.score, reverse=True)

    def related(self, text: str, count: int) -> list[str]:
        """Up to `count` titles, the nearest first."""
        ranks = self._ranks(text, count)
        return [self.titles[position] for position in heapq.nlargest(count, ranks, key=ranks.__getitem__)]

    def likeness(self, new: str, old: str) -> float:
        """The score of any two titles. This archive only tells which of their words are rare."""
        return scoring.score(self.parse(new), self.parse(old))

    def _matches(self, title: str, ignoring: str | None) -> list[Match]:
        rivals = [old for old in self.related(title, COMPARED_IN_FULL + 1) if old != ignoring]
        return [Match(old, self.likeness(title, old)) for old in rivals[:COMPARED_IN_FULL]]

    def _ranks(self, text: str, count: int) -> dict[int, float]:
        """By position, about what share of the text each old title contains. Shorter titles win a tie."""
        new = self.parse(text)
        shared: dict[int, float] = defaultdict(float)
        for word, weight in new.weights.items():
            if weight > _WORTH_LOOKING_UP:
                for position in self._by_word.get(word, ()):
                    shared[position] += weight
        total = sum(new.weights.values())
        ranks = {
            position: weight / total / (1 + self._lengths[position] / 50)
            for position, weight in shared.items()
        }
        for spelling in (new.letters, new.unlabelled):
            if spelling in self._by_letters:
                ranks[self._by_letters[spelling]] = math.inf
        return ranks

    def _rarity(self, word: str) -> float:
        """A word counts for less when this blog uses it all the time."""
        size = len(self.titles) + _IMAGINED_TITLES
        uses = len(self._by_word.get(word, ())) or 1
        return math.log(size / uses) / math.log(size)
