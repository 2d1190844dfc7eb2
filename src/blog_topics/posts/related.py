"""What has to do with a subject.

There is one measure. `weigh` gives each word of the subject a weight, and a text is related by the `share`
of that weight which it holds. A `Direction` adds synonyms to this, and the index adds how rare a word is.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from operator import itemgetter

from blog_topics import resources
from blog_topics.models import Blog, Lead, Post, in_turns, newest_first
from blog_topics.text.plain import is_chinese
from blog_topics.text.words import fold, split_words, substance

FITS = 0.45
SOMEWHAT = 0.25  # enough to be worth a look

_SAYS_NOTHING = 0.15
_WORDS_IN_A_SUBJECT = 2
_SYNONYM = 0.8
_INDIRECTLY = 0.7  # in a heading or a passage, rather than in the title or the note itself
_HEADING_BREAK = re.compile(r"[/+&、]| and ")
# The words around the subject in "我想写点关于减肥的" and "something about sourdough".
_WISH = re.compile(
    r"^(?:请|帮我|给我|我)*(?:想要?|打算|准备)?(?:写写|聊聊|谈谈|写(?:一?[点些篇]|几篇)|(?<=想)写(?!作))(?:关于|有关)?"
    r"|^(?:关于|有关|如何|怎么|怎样)"
    r"|(?:方面|相关)?的(?:文章|选题|内容|话题|博客)$|(?:方面|相关)的?$|(?<![目真])的$|该?怎么办[？?]?$"
    r"|^(?:i(?: want|'d like| would like) to write |write )?"
    r"(?:something |a post |posts |topics |ideas )?(?:about|on) ",
    re.IGNORECASE,
)

Weights = dict[str, float]


def weigh(subject: str) -> Weights:
    """The subject's words, each with how much it tells."""
    return {word: substance(word) for word in split_words(fold(subject)) if substance(word) > _SAYS_NOTHING}


def share(weights: Weights, words: Collection[str]) -> float:
    """How much of the weight these words hold, from 0 to 1."""
    held = weights.keys() & words
    return math.fsum(weights[word] for word in held) / math.fsum(weights.values()) if held else 0.0


def related_posts(blog: Blog, subject: str, least: float = FITS) -> list[Post]:
    """The nearest first, and of equals the newest. Without a subject, none."""
    if not subject.strip():
        return []
    direction = Direction(subject)
    touching = blog.relevance(direction.subject, blog.posts)
    fits = [(post, direction.fit_of_post(post)) for post in newest_first(blog.posts)]
    found = [
        (fit / 2 + touching.get(post.id, 0), fit, post)
        for post, fit in fits
        if max(fit, _INDIRECTLY * touching.get(post.id, 0)) >= least
    ]
    found.sort(key=itemgetter(0), reverse=True)
    # Where titles name only a part of "Docker networking", the parts take turns, or one wins every place.
    whole: list[Post] = []
    by_part: dict[float, list[Post]] = defaultdict(list)
    for nearness, fit, post in found:
        if nearness >= found[0][0] / 2:
            (whole if fit >= _SYNONYM else by_part[fit]).append(post)
    return list(dict.fromkeys([*whole, *in_turns(*by_part.values()), *(post for _, _, post in found)]))


def posts_on(blog: Blog, typed: str) -> list[Post]:
    """Those that a subject of a word or two covers, by title or tag. None for anything as long as a title."""
    return (
        related_posts(blog, typed, _SYNONYM)
        if len(weigh(Direction(typed).subject)) <= _WORDS_IN_A_SUBJECT
        else []
    )


class Direction:
    """A subject as someone typed it."""

    def __init__(self, typed: str) -> None:
        self.subject = _WISH.sub("", typed).strip(" 。.?？!！") or typed
        self._own = _Text(self.subject)
        self._weights = weigh(self.subject) or dict.fromkeys(self._own.words, 1.0)
        self._synonyms: dict[str, list[str]] = {word: [] for word in self._weights}
        for names, parts in _groups():
            for name in filter(self._own.has, names):
                for word in self._weights:
                    if word in name or name in word:
                        self._synonyms[word] += names + parts

    def fit(self, text: str) -> float:
        """The share of the direction that the text holds, in the same words or in others."""
        has = _Text(text).has
        said = [word for word in self._weights if has(word)]
        meant = [word for word in self._weights if word not in said and any(map(has, self._synonyms[word]))]
        return share(self._weights, said) + _SYNONYM * share(self._weights, meant)

    def fit_of_post(self, post: Post) -> float:
        return self._fit_under(post.heading, " ".join([post.title, *post.tags]))

    def fit_of_lead(self, lead: Lead) -> float:
        if lead.kind == "idea":
            return self._fit_under(lead.context, " ".join([lead.source, *lead.outline]))
        post = self.fit(f"{lead.source} {lead.context}")
        # A promise may be about anything, wherever it was made.
        return max(self.fit(lead.quote), _INDIRECTLY * post) if lead.kind == "promise" else post

    def _fit_under(self, heading: str, text: str) -> float:
        own = self.fit(text)
        with_heading = _INDIRECTLY * self.fit(f"{text} {heading}") if heading else 0
        if with_heading <= own:
            return own
        # Under "travel / photos", a note on lenses is not about travel.
        others = [part for part in _HEADING_BREAK.split(heading) if not self.fit(part)]
        return own if any(Direction(other).fit(text) >= FITS for other in others) else with_heading


class _Text:
    def __init__(self, text: str) -> None:
        self._folded = fold(text)

    @cached_property
    def words(self) -> list[str]:
        return split_words(self._folded)

    def has(self, phrase: str) -> bool:
        if phrase[:2] not in self._folded:
            return False  # as for most texts, which then need not be split into words
        if len(phrase) > 1 and is_chinese(phrase):
            return phrase in self._folded
        # One Chinese character must be a word by itself, like an English word: 菜 is not in 菜单.
        return f" {phrase} " in f" {' '.join(self.words)} "


@cache
def _groups() -> list[tuple[list[str], list[str]]]:
    """The names and the parts of each subject in resources/words/subjects.toml."""

    def phrases(listed: str) -> list[str]:
        entries = [entry.replace("_", " ") for entry in listed.split()]
        return [entry if is_chinese(entry) else " ".join(split_words(entry)) for entry in entries]

    entries = resources.read_table("words/subjects")["subject"]
    return [(phrases(entry["names"]), phrases(entry.get("parts", ""))) for entry in entries]
