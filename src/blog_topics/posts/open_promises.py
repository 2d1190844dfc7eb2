"""Promises to readers that no later post has kept."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from difflib import get_close_matches
from functools import cache

from blog_topics.models import Lead, Post, Promise, newest_first
from blog_topics.posts.index import Index
from blog_topics.posts.related import share, weigh
from blog_topics.posts.search import Search
from blog_topics.text.dates import days_since
from blog_topics.text.messages import say
from blog_topics.text.numbering import series_of
from blog_topics.text.sentences import size_of
from blog_topics.text.words import fold, key_of, split_words

_COLD_DAYS = 2 * 365  # before the latest post, as a blog that has rested picks up where it stopped
_REWORDED = 0.7  # how alike a sentence still is after a small edit
_LONGEST_NAME = 16
_NAMES_SOMETHING = 0.75
# Words that make sense only inside the post that they stand in: "作者的解法", "how they did it".
_POINTS_BACK = re.compile(
    r"[这那其].*|[他她它]们?|作者|后续|剩下|[今明去]年|this|that|these|those|it|they|them|their|he|she|his|her|author"
)

# What it takes for a later post to keep a promise.
_NAMED_IN_A_TITLE = 0.6
_IN_A_PASSAGE = 0.7
_PASSAGES_THAT_KEEP_IT = 3  # fewer are a mention
_POSTS_SOON_AFTER = 10
_TELLING = 0.5


def open_promises(posts: list[Post], index: Index, closed: Sequence[Lead] = ()) -> list[Lead]:
    """The newest first."""
    latest = max((post.date for post in posts if post.date), default=None)
    end = date.fromisoformat(f"{latest}-01"[:10]) if latest else date.today()
    made = [
        (post, promise)
        for post in newest_first(post for post in posts if post.promises and not post.mark)
        if not post.date or days_since(post.date, end) <= _COLD_DAYS
        for promise in post.promises
    ]
    # Looking through the later posts is slow, so the answer stands until one of them changes.
    note = f"kept promises among {len(posts)} posts"
    kept = index.recall(note) if made else []
    if kept is None:
        keeper = _Keeper(posts, index)
        kept = [promise.quote for post, promise in made if keeper.is_kept(post, promise)]
        index.note(note, kept)
    gone = set(kept)
    for lead in closed:
        # A promise's key changes with any word of its sentence, so its post's likest sentence stands for it.
        in_its_post = [promise.quote for post, promise in made if post.title == lead.source]
        gone.update(get_close_matches(lead.quote, in_its_post, n=1, cutoff=_REWORDED))
    each_once = {promise.quote: (post, promise) for post, promise in made if promise.quote not in gone}
    return [_lead(post, promise) for post, promise in each_once.values()]


def _lead(post: Post, promise: Promise) -> Lead:
    subject, is_named = promise.subject, _is_a_name(promise.subject)
    if re.match(r"[a-z]+(?: |$)", subject):
        subject = subject[0].upper() + subject[1:]
    text, why = subject if is_named else promise.quote, say("lead.promise")
    context = " ".join([*post.tags, post.heading])
    return Lead(
        "promise", text, post.title, promise.quote, key_of(promise.quote), why, post, (), context, is_named
    )


def _is_a_name(subject: str) -> bool:
    """Whether it could stand as a title. In doubt it cannot: "源码" and "the setup" do not say whose."""
    words = split_words(fold(subject))
    is_bare = len(subject) <= 2 or words[:-1] == ["the"]
    return (
        size_of(subject) <= _LONGEST_NAME
        and max(weigh(subject).values(), default=0) >= _NAMES_SOMETHING
        and not (is_bare or any(map(_POINTS_BACK.fullmatch, words)))
    )


class _Keeper:
    """Tells whether a later post has kept a promise."""

    def __init__(self, posts: list[Post], index: Index) -> None:
        self._posts, self._search = posts, Search(index)
        self._words_of = cache(lambda text: frozenset(split_words(fold(text))))

    def is_kept(self, post: Post, promise: Promise) -> bool:
        # A post without a date may have come at any time.
        since = post.date or ""
        later = [other for other in self._posts if other is not post and (other.date or since) >= since]
        if any(_is_address_of(link, other) for link in promise.links for other in later):
            return True  # the author went back and linked to it
        weights = self._search.weigh(promise.subject or promise.quote)
        if not weights:
            return False
        if any(share(weights, self._words_of(f"{p.title} {p.summary}")) >= _NAMED_IN_A_TITLE for p in later):
            return True
        soon = sorted(later, key=lambda other: other.date or "")[:_POSTS_SOON_AFTER]
        if any(self._announces(post, promise, other) for other in soon):
            return True
        if promise.is_next and any(_continues(other, post) for other in later):
            return True
        held = Counter(
            hit.id for hit in self._search.hits(weights, {other.id for other in later}, _IN_A_PASSAGE)
        )
        return any(
            held[other.id] >= (1 if promise.is_next and other in soon[:1] else _PASSAGES_THAT_KEEP_IT)
            for other in later
        )

    def _announces(self, post: Post, promise: Promise, later: Post) -> bool:
        """Whether the later title is made of the promise's words, and not only of its post's title."""
        title = {word: weight for word, weight in weigh(later.title).items() if weight > _TELLING}
        said, titled = self._words_of(promise.quote), self._words_of(post.title)
        return share(title, said - titled) > 0 and share(title, said | titled) >= _NAMED_IN_A_TITLE


def _continues(later: Post, post: Post) -> bool:
    (series, part), (later_series, later_part) = series_of(post.title), series_of(later.title)
    return part is not None and later_series == series and (later_part or 0) > part


def _is_address_of(link: str, post: Post) -> bool:
    slug = re.sub(r"[#?].*|(?:/index)?\.\w+$", "", link).rstrip("/").rpartition("/")[2]
    name = re.sub(r"(?:/index)?\.\w+$", "", post.path or "")
    return len(slug) > 3 and name.endswith(slug)
