"""Sentences that promise a later post. The wording is in resources/words/promises.toml."""

import re
from functools import cache
from itertools import zip_longest

from blog_topics import resources
from blog_topics.models import Promise
from blog_topics.sources.prose import Paragraph
from blog_topics.text.sentences import clip_start, ends_in_a_quotation, sentences, size_of

_LONGEST_SENTENCE = 200
_SUBJECT_SIZES = range(1, 36)
_QUOTE_SIZE = 130
_SHORTEST_QUOTE = 9
_MOST_IN_A_POST = 10
_CLAUSE_END = re.compile(r"[，。；！？）]|[,;)](?= )|$")


def promises_in(paragraphs: list[Paragraph]) -> list[Promise]:
    found: list[Promise] = []
    for paragraph, following in zip_longest(paragraphs, paragraphs[1:]):
        # A quotation holds someone else's words.
        if paragraph.text.startswith(("# ", "> ")) or not _hints().search(paragraph.text.lower()):
            continue
        lines = sentences(paragraph.text)
        for before, sentence in zip(["", *lines], lines, strict=False):
            if size_of(sentence) > _LONGEST_SENTENCE or not (cue := _find("promises", sentence)):
                continue
            up_to_it = paragraph.text[: paragraph.text.find(sentence) + cue.start()]
            if _find("look_alikes", sentence[: cue.end() + 12]) or ends_in_a_quotation(up_to_it):
                continue
            subject = _subject(sentence, cue.start()) or _first_listed(sentence, following)
            links = tuple(address for words, address in paragraph.links if words and words in sentence)
            said = sentence if subject else _with_lead_in(paragraph.text, before, sentence)
            # Of a long sentence, the part that leads up to the promise.
            end = len(said) - len(sentence) + (_CLAUSE_END.search(sentence, cue.end()) or cue).end()
            quote = said if size_of(said) <= _QUOTE_SIZE else clip_start(said[:end], _QUOTE_SIZE)
            if size_of(quote) >= _SHORTEST_QUOTE:
                found.append(Promise(quote, subject, bool(_find("next_post", sentence)), links))
    return found[:_MOST_IN_A_POST]


def _subject(sentence: str, cue: int) -> str:
    for pattern in _patterns("subjects"):
        for match in pattern.finditer(sentence):
            subject = match["subject"].strip(' ，,、：:—-"“”')
            is_whole = sum(map(subject.count, "(（")) == sum(map(subject.count, ")）"))
            if (
                is_whole
                and match.end() > cue
                and size_of(subject) in _SUBJECT_SIZES
                and not _find("vague", subject)
            ):
                return subject
    return ""


def _first_listed(sentence: str, following: Paragraph | None) -> str:
    """After "Later posts will cover:", the subject is the first item of the list."""
    if not (following and sentence.endswith((":", "："))) or following.text.startswith(("# ", "> ")):
        return ""
    return following.text.rstrip(".。;；") if size_of(following.text) in _SUBJECT_SIZES else ""


def _with_lead_in(paragraph: str, before: str, sentence: str) -> str:
    """In "I'll save this for another post", the subject is in the sentence before."""
    start = paragraph.find(before) if before else -1
    both = paragraph[start : paragraph.find(sentence, start) + len(sentence)]
    return both if start >= 0 and size_of(both) <= _QUOTE_SIZE else sentence


@cache
def _hints() -> re.Pattern[str]:
    """Every paragraph is searched for these, which is much quicker if case need not be ignored."""
    return re.compile("|".join(pattern.pattern for pattern in _patterns("hints")))


@cache
def _patterns(name: str) -> list[re.Pattern[str]]:
    table = resources.read_table("words/promises")
    return [re.compile(resources.expanded(pattern, table["parts"]), re.IGNORECASE) for pattern in table[name]]


def _find(name: str, text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(text) for pattern in _patterns(name))), None)
