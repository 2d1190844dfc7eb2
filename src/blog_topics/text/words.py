"""Titles as comparable words, in Chinese and English.

The segmenter and the stemmer are slow to load, so each is imported when a word first needs it.
"""

import hashlib
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from types import ModuleType

from blog_topics import resources
from blog_topics.text.plain import HAN, is_chinese, plain_width

_VOWEL_SIGNS = "\u0900-\u0963\u0966-\u0eff"  # in Indian scripts and Thai. `\w` leaves them out
_LETTERS = rf"[^\W_{HAN}]+(?:[{_VOWEL_SIGNS}]+|(?<=[a-z])(?:\+\+|#(?!\d)))?"
# A run of Chinese, or one other word. C++, C# and 3.11 keep their signs.
_PIECE = re.compile(rf"([{HAN}]+)|(\d+(?:\.\d+)+|{_LETTERS})")
_BETWEEN_NUMBERS = re.compile(r"[-/:](?<=\d.)(?=\d)")  # 1/2 is not 12
_TAG = r"(?:【[^】]{1,20}】|\[[^\]]{1,20}\]|〖[^〗]{1,20}〗)"
_LABELS = re.compile(
    rf"^(?:\W*?{_TAG}|\W*(?:\d{{1,3}}|[一二三四五六七八九十]{{1,3}}) ?[.、:)](?!\d)|\W*?#[^\s#]{{1,20}}#)+"
    rf"|(?:{_TAG}| #[^\s#\d]\S{{0,20}})+\W*$"
)
# Particles, pronouns, prepositions, conjunctions, adverbs, numerals and measure words, in jieba's tags.
_GRAMMAR_CLASSES = "uyrpcdmqeof"
_CLASS_WEIGHTS = {"n": 1.0, "j": 1.0, "v": 0.85}  # nouns, abbreviations, verbs
_TELLING = 0.35
_SPECIFIC = 0.52  # more than 世界, 东西 or 喜欢
_QUALIFIER = 0.8

# Latin and Greek only. Elsewhere a mark makes another letter: か and が, и and й.
_ACCENTED = (range(0xC0, 0x250), range(0x386, 0x3CF), range(0x1E00, 0x1F00))
_LOOSE_ACCENTS = range(0x300, 0x370)
_ZEROS = {"〇": "零", "○": "零"}
_UNDIVIDED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}  # Unicode gives them no parts


def fold(text: str) -> str:
    """One spelling for variants of case, width, accents and script."""
    text = plain_width(text).casefold()
    if text.isascii():
        return text
    pattern, phrases = _phrases()
    return pattern.sub(lambda found: phrases[found[0]], text).translate(_characters())


def letters(folded: str) -> str:
    """Without spaces, punctuation and emoji."""
    pieces = _PIECE.findall(_BETWEEN_NUMBERS.sub("x", folded))
    # Taiwan writes 活著 for 活着. Only here are the two made one, as 著名 must stay a word.
    return "".join([han or other for han, other in pieces]).replace("著", "着") or folded.strip()


def identity(title: str) -> str:
    """Equal for two titles that differ only in case, width, accents, script or punctuation."""
    return letters(fold(title))


def key_of(text: str) -> str:
    """The id of an idea or a lead. Stored marks hold these, so `identity` must not change."""
    return hashlib.sha256(identity(text).encode("utf-8")).hexdigest()[:8]


def without_labels(folded: str) -> str:
    """Without 【tags】, hashtags and a list number."""
    return _LABELS.sub("", folded) or folded


def split_words(folded: str) -> list[str]:
    """Chinese words and English stems, in order."""
    words: list[str] = []
    for han, other in _PIECE.findall(folded):
        words += chinese_words(han) if han else [_stem(other)]
    return words


def chinese_words(text: str) -> list[str]:
    """The text cut at its Chinese words, with nothing changed or left out."""
    return list(_segmenter().cut(text, False))


@cache
def _segmenter() -> ModuleType:
    import rjieba

    return rjieba


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    import snowballstemmer

    # A stemmer keeps its place in the word, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


@cache
def _listed(name: str) -> frozenset[str]:
    words = resources.read_table("words/common")[name].split()
    return frozenset(word if is_chinese(word) else _stem(word) for word in words)


def same_meaning(word: str) -> frozenset[str]:
    """The words that stand for this one, itself included."""
    return _listed("beginner") if word in _listed("beginner") else frozenset([word])


def word_class(word: str) -> str:
    return str(_segmenter().tag(word, False)[0][1])


def guessed_classes(text: str) -> list[str]:
    """The class of each word, with a guess at those in no dictionary, such as people's names."""
    return [kind for _, kind in _segmenter().tag(text)]


@lru_cache(maxsize=200_000)
def substance(word: str) -> float:
    """How much a word tells about a title's subject in the language at large, from 0 to 1."""
    if _frames(word) or (len(word) == 4 and is_chinese(word) and _frames(word[:2]) and _frames(word[2:])):
        return 0.0
    if word in _listed("beginner"):
        return 0.5
    if word[0].isdigit():
        return 0.3
    if not is_chinese(word):
        return 1.0
    # Full weight up to about 300 uses in the segmenter's corpus, falling to the floor at about 100,000.
    rarity = min(1.0, max(0.3, (6 - math.log10(max(_segmenter().suggest_freq(word), 1))) / 3.5))
    kind = word_class(word)[0]
    # The segmenter files some nouns and verbs as adverbs or measure words: 相机, 徒步, 分页.
    if kind in _GRAMMAR_CLASSES and not (kind in "dq" and len(word) > 1 and rarity > 0.75):
        return 0.2 * rarity
    return rarity * _CLASS_WEIGHTS.get(kind, 0.7) * (0.8 if len(word) == 1 else 1.0)


def _frames(word: str) -> bool:
    return word in _listed("framing") or word in _listed("qualifiers")


def is_telling(word: str, amount: float) -> bool:
    """Whether a word with this much substance can change a title's subject."""
    return amount >= _TELLING and word not in _listed("beginner")


def substances(clause: list[str]) -> Iterator[tuple[str, float]]:
    """Each word with its substance in this clause. 快速 only frames 快速入门, but is half of 快速排序."""
    for position, word in enumerate(clause):
        is_term = word in _listed("qualifiers") and _is_a_thing(clause[position + 1 : position + 3])
        yield word, _QUALIFIER if is_term else substance(word)


def _is_a_thing(words: list[str]) -> bool:
    """Whether the words open with a subject, and not with framing or with a verb and its object."""
    first, second, *_ = [is_telling(word, substance(word)) for word in words] + [False, False]
    return first and (not second or (is_chinese(words[0]) and word_class(words[0]).startswith("n")))


def key_words(title: str) -> list[str]:
    """The words of a title that could name a subject, spelled as they are in it."""
    words: list[str] = []
    for han, other in _PIECE.findall(plain_width(title)):
        if han:
            words += _key_words(han)
        elif (len(other) > 1 or other.isupper()) and substance(_stem(other.lower())) == 1:
            words.append(other)
    return words


@lru_cache(maxsize=10_000)
def _key_words(chinese: str) -> tuple[str, ...]:
    """Verbs too, as 理财 and 减肥 are. One that is also a noun, like 旅游, may be common."""
    return tuple(
        word
        for word, kind in _segmenter().tag(chinese)
        if kind[0] in "nv"
        and len(word) > 1
        and substance(fold(word)) >= (_TELLING if kind == "vn" else _SPECIFIC)
    )


@cache
def _characters() -> dict[int, str]:
    table = {code: unicodedata.normalize("NFD", chr(code))[0] for code in chain(*_ACCENTED)}
    table |= dict.fromkeys(_LOOSE_ACCENTS, "")
    return table | {ord(old): new for old, new in (_UNDIVIDED | _ZEROS | _dictionary("TSCharacters")).items()}


@cache
def _phrases() -> tuple[re.Pattern[str], dict[str, str]]:
    """The few phrases that come out wrong character by character, such as 瞭解 and 回覆."""
    table = _characters()
    phrases = {
        old: new
        for old, new in _dictionary("TSPhrases").items()
        if old.translate(table) != new.translate(table)
    }
    return re.compile("|".join(sorted(phrases, key=len, reverse=True))), phrases


def _dictionary(name: str) -> dict[str, str]:
    """Each line holds a Traditional spelling, then its Simplified ones with the usual one first."""
    package = find_spec("opencc")  # only its files are needed, so it is not imported
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'opencc'", name="opencc")
    text = (Path(package.origin).parent / "dictionary" / f"{name}.txt").read_text(encoding="utf-8")
    return {old: new for old, new, *_ in map(str.split, text.splitlines())}
