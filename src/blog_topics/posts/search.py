"""The places where the blog already touches a subject."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator

from blog_topics.models import Passage, Post
from blog_topics.posts.index import Hit, Index
from blog_topics.posts.related import share
from blog_topics.text.sentences import clip, sentences, size_of
from blog_topics.text.words import fold, split_words, substance

# The share of a subject's weight that a passage must hold.
_CLOSE = 0.45
_CLOSE_WITH_SEVERAL = 0.3
_MAIN_WORD = 0.5
_SEVERAL = 3
_LOOSE = 0.08
_AGAIN = 0.2
_IN_THE_TITLE = 2

_POSTS_SHOWN = 3
_HITS_WEIGHED = 150
_MOST_WORDS = 40
_WORTH_LOOKING_UP = 0.2
_IMAGINED_PASSAGES = 50  # a small blog is a poor guide to rarity
_QUOTE_SIZE = 110
_TEXT_SIZE = 320


class Search:
    """Each method looks only at the posts that it is given, though the index has drafts and pages too."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def passages(self, subject: str, posts: list[Post], loosely: bool) -> list[Passage]:
        weights, by_id = self.weigh(subject), {post.id: post for post in posts}
        best = self._best_hits(weights, by_id, loosely)[:_POSTS_SHOWN]
        return [self._passage(by_id[hit.id], hit, weights) for hit in best]

    def relevance(self, subject: str, posts: list[Post]) -> dict[str, float]:
        """From 0 to 1, by id: how much of the subject a post holds, times how much of the post is on it."""
        held: dict[str, float] = defaultdict(float)
        spread: dict[str, float] = defaultdict(float)
        for word, weight in self.weigh(subject).items():
            for id, holding, passages in self._index.uses(word):
                held[id] += weight
                spread[id] += weight * math.sqrt(holding / (passages + 1))
        return {post.id: held[post.id] * spread[post.id] for post in posts if post.id in held}

    def _best_hits(self, weights: dict[str, float], ids: Collection[str], loosely: bool) -> list[Hit]:
        by_post: dict[str, list[Hit]] = defaultdict(list)
        for hit in self.hits(weights, ids, _LOOSE):
            by_post[hit.id].append(hit)
        posts = [hits[:_SEVERAL] for hits in by_post.values()]
        posts.sort(key=lambda hits: _rank(weights, hits), reverse=True)
        return [hits[0] for hits in posts if loosely or _is_close(weights, hits)]

    def weigh(self, subject: str) -> dict[str, float]:
        """Each telling word's share of the subject. One that the blog never uses counts the most."""
        words = [w for w in dict.fromkeys(split_words(fold(subject))) if substance(w) >= _WORTH_LOOKING_UP]
        total, uses = self._index.passage_counts(words[:_MOST_WORDS])
        size = total + _IMAGINED_PASSAGES
        weights = {word: substance(word) * math.log(size / uses.get(word, 1)) for word in words[:_MOST_WORDS]}
        return {word: weight / sum(weights.values()) for word, weight in weights.items()}

    def hits(self, weights: dict[str, float], ids: Collection[str], least: float) -> Iterator[Hit]:
        found = self._index.search(weights, _HITS_WEIGHED) if weights else []
        # Naming thousands of posts is slow, so they are named only when others have taken their places.
        if sum(hit.id not in ids for hit in found) > _HITS_WEIGHED / 2:
            found = self._index.search(weights, _HITS_WEIGHED, ids)
        for hit in found:
            if hit.id in ids and share(weights, [*hit.words, *hit.title_words]) >= least:
                yield hit

    def _passage(self, post: Post, hit: Hit, weights: dict[str, float]) -> Passage:
        text = self._index.prose(hit.id)[hit.start : hit.end]
        lines = sentences(text) or [text]
        # A heading says less than the sentence under it.
        scores = [share(weights, split_words(fold(line))) / (1 + line.startswith("# ")) for line in lines]
        first = scores.index(max(scores))
        quote = lines[first].removeprefix("# ")
        if size_of(quote) < _QUOTE_SIZE / 4 and lines[first + 1 :]:
            start = text.find(quote)
            quote = text[start : text.find(lines[first + 1], start) + len(lines[first + 1])]
        return Passage(
            post.title, str(post.path), _tidy(quote, _QUOTE_SIZE), _tidy(text, _TEXT_SIZE), post.id
        )


def _rank(weights: dict[str, float], hits: list[Hit]) -> float:
    """A post titled for the subject, or that keeps coming back to it, is above one that names it once."""
    in_text = hits[0].rank + _AGAIN * sum(hit.rank for hit in hits[1:])
    return in_text * (1 + _IN_THE_TITLE * share(weights, hits[0].title_words))


def _is_close(weights: dict[str, float], hits: list[Hit]) -> bool:
    """Several words, or a pair in several places, are less of a coincidence, and so need less weight."""
    if share(weights, hits[0].title_words) >= _CLOSE_WITH_SEVERAL:
        return True  # the post is titled for a good part of the subject
    held = [weights.keys() & {*hit.words, *hit.title_words} for hit in hits]
    together = set().union(*held)
    if any(weight > _MAIN_WORD and word not in together for word, weight in weights.items()):
        return False
    if len(together) == 1 and len(hits) == 1 and together.isdisjoint(hits[0].title_words):
        return False  # one word in passing, which is all that it takes to match a very short title
    closeness = (max(share(weights, words) for words in held) + share(weights, together)) / 2
    most = max(map(len, held))
    is_no_accident = most >= _SEVERAL or (most > 1 and len(hits) >= _SEVERAL)
    return closeness >= (_CLOSE_WITH_SEVERAL if is_no_accident else _CLOSE)


def _tidy(text: str, size: int) -> str:
    return clip(" ".join(line.removeprefix("# ") for line in text.splitlines()), size)
