"""What the user says about their name, language and interests, and what of it they want forgotten.

A rule of resources/words/facts.toml must match a whole clause, so a keyword inside a question, an idiom or
someone else's words saves nothing. What is saved is said, and one sentence takes it back.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Literal, NamedTuple

from blog_topics import resources
from blog_topics.models import Preferences
from blog_topics.posts.reading import language_code
from blog_topics.posts.related import weigh
from blog_topics.text.plain import is_chinese, mentions
from blog_topics.text.secrets import MASK
from blog_topics.text.sentences import size_of
from blog_topics.text.words import chinese_words, guessed_classes, identity

_LANGUAGE_NAMES = {"zh": "中文", "en": "English"}
_LONGEST_CLAUSE = 200
_LONGEST_INTEREST = 10

_SENTENCE = re.compile(r"(?:[^。！!？?；;\n.]|\.(?! |$))+[？?]?")
_CLAUSE_BREAK = re.compile(
    r"，|(?<=[^\x00-\x7f])(?:, ?| +(?=[我叫请别说用也]))|(?<=^(?:我叫|叫我)..)(?=我)"
    r"|(?:,| and| but) (?=(?:and |but )?(?:i|i'm|my|call|please|speak|don't|you|how|what|can|nice|thanks)\b)",
    re.IGNORECASE,
)
# From here on the words may be supposed, or someone else's, as in a pasted chat: "小李：叫我老李".
_NOT_THEIR_OWN = re.compile(
    r"[:：]|如果|假[如设]|要是|[比例]如|翻译|以前|开玩笑|才怪|[他她人友妈爸师]们?[说问]"
    r"|\b(?:if|suppose|imagine|said|says|translate|kidding)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[？?]$|[吗么呢]$|什么(?!兴趣)|啥|哪|谁|是不是|怎么(?![感关喜])")
_INTRODUCTION = re.compile(
    r"(?:(?:你好|您好|嗨|(?i:hi|hello|hey))\W*)?"
    r"(?:我是 ?(\w{2,4})|(?i:i'm|i am|this is) ([A-Z][\w'-]+(?: [A-Z][\w'-]+)?))(?:[,，。.!！]|$)"
)
_NICKNAME = re.compile(r"[小老阿大](?:.{1,2}|[A-Za-z]+)|(.)\1|.{1,2}[哥姐叔]")
_NOT_A_NAME = re.compile(
    r"[了的你他她我个去来别不没]|何以|小心|大家|老[实板公婆]"
    r"|\b(?:crazy|silly|paranoid|lazy|stupid|old-fashioned|anytime|tomorrow|tonight|later|back|maybe|please|\w+day)\b",
    re.IGNORECASE,
)
_NOT_A_SUBJECT = re.compile(
    r"[你您他她它这那我的得不没]|^[上过着了是在]|一下|^(?:聊天?|说话)$|回[答复]|[一二两三四五几\d][个条]"
    r"|^(?:to|how|what|when|the|a|an|being)\b|^#?\d+$"
    r"|\b(?:it|that|this|these|those|you|your|them|him|her|not|but|is|are|one|number|both|answers|replies)\b",
    re.IGNORECASE,
)

Changes = dict[str, str | list[str] | None]


class Fact(NamedTuple):
    key: Literal["name", "language", "interests"]
    value: str
    holds: bool = True  # False for "别叫我老王"


def facts_in(message: str) -> list[Fact]:
    facts: list[Fact] = []
    sentences = _SENTENCE.findall(message.replace("’", "'"))
    for sentence in takewhile(lambda sentence: not _NOT_THEIR_OWN.search(sentence), sentences):
        found: list[Fact] = []
        for clause in map(str.strip, _CLAUSE_BREAK.split(sentence)):
            # "我叫小王，喜欢摄影": the second clause borrows the first one's subject.
            found = list(_facts_in_clause(clause)) or list(_facts_in_clause(f"我{clause}") if found else ())
            facts += found
    return facts


def possible_name(message: str) -> str | None:
    """The name in "I'm Sarah". It is only offered, as "I'm Canadian" has the same shape."""
    found = _INTRODUCTION.match(message.replace("’", "'"))
    name = found and (found[1] or found[2])
    return name if name and _is_name(name, may_be_a_noun=False) and not _QUESTION.search(message) else None


def changes_for(facts: list[Fact], preferences: Preferences) -> Changes:
    """What to save. A denial removes only the very value that it names."""
    after = dict(preferences)
    for key, value, holds in facts:
        spelling = language_code if key == "language" else identity
        if key == "interests":
            others = [item for item in after.get(key) or [] if identity(item) != identity(value)]
            if not holds or others == (after.get(key) or []):
                after[key] = [*others, value] if holds else others
        elif holds or spelling(value) == spelling(str(after.get(key))):
            after[key] = value if holds else None
    return {key: new or None for key, new in after.items() if (new or None) != (preferences.get(key) or None)}


@cache
def _rules() -> list[tuple[str, bool, str]]:
    """Each rule's kind, whether it is a statement, and its pattern."""
    table = resources.read_table("words/facts")
    return [
        (kind, group == "statements", resources.expanded(f"<opening>(?:{pattern})<closing>", table["parts"]))
        for group, rules in table["rules"].items()
        for kind, _, pattern in rules
    ]


def _facts_in_clause(clause: str) -> Iterator[Fact]:
    if _QUESTION.search(clause) or MASK in clause or len(clause) > _LONGEST_CLAUSE:
        return
    for kind, holds, pattern in _rules():
        if found := re.fullmatch(pattern, clause, re.IGNORECASE):
            value = found[1].strip(" \"'“”「」")
            if kind == "language":
                yield Fact("language", _LANGUAGE_NAMES[language_code(value) or "zh"], holds)
            elif kind == "interests":
                yield from (Fact("interests", subject, holds) for subject in _subjects(value))
            elif _is_name(value, may_be_a_noun=kind == "nickname"):
                yield Fact("name", value, holds)
            return


def _subjects(listed: str) -> list[str]:
    words = chinese_words(listed)  # so that 写作 keeps its 写, and 和平 its 和
    if words[:1] and words[0] in ("聊", "聊聊", "写", "谈", "谈论", "讨论", "研究"):
        words = words[1:]
    if len(words) == 1 and guessed_classes(words[0]) == ["a"]:
        return []  # "我喜欢简洁" is a taste, not a subject
    text = "".join("、" if word in ("和", "与", "跟", "以及", "还有") else word for word in words)
    parts = re.split(
        r"、|,? and |,", re.sub(r"(?:(?:方面|相关|类)?的?(?:话题|内容|文章)|方面|相关)(?=、|$)", "", text)
    )
    if any(size_of(part) > _LONGEST_INTEREST or _NOT_A_SUBJECT.search(part.strip()) for part in parts):
        return []
    return [part.strip() for part in parts if part.strip()]


def _is_name(text: str, *, may_be_a_noun: bool) -> bool:
    """With `may_be_a_noun`, 土豆 is a nickname. Without, it is what follows "我叫" in "我叫出租车"."""
    if _NOT_A_NAME.search(text):
        return False
    if not is_chinese(text):
        words = re.fullmatch(r"[^\W\d][\w.' -]{0,30}", text) and text.split()
        return bool(words and (len(words) == 1 or all(word[0].isupper() for word in words)))
    kinds = guessed_classes(text)
    is_one = kinds[0].startswith("nr") or (may_be_a_noun and all(kind[0] in "na" for kind in kinds))
    return bool(_NICKNAME.fullmatch(text)) or (is_one and len(text) <= 4)


# What "忘掉我的名字" or "forget that I like chess" refers to

_KEYS = {
    "name": r"名字|称呼|我叫什么|\bname\b",
    "language": r"^(?:我的)?语言|^(?:my |the )?language",
    "interests": r"^(?:我的)?(?:所有)?(?:兴趣|爱好)|^(?:all )?(?:my )?(?:interests|hobbies)$",
}
_EVERYTHING = re.compile(
    r"(?:关于)?我?的?(?:一切|所有|全部)的?(?:事情?|东西|记忆|内容|信息|对话)?|我|me"
    r"|(?:everything|it all|all)(?: (?:about me|you \w+(?: about me)?|I\b.* (?:said|told you)))?",
    re.IGNORECASE,
)
_AROUND_THE_SUBJECT = re.compile(r"^that |^.*(?:\babout |关于|有关)|这件事$|的(?:一切|所有|事情?|内容)*$")


def means_everything(target: str) -> bool:
    return _EVERYTHING.fullmatch(target) is not None


def to_forget(target: str, preferences: Preferences) -> tuple[Changes, list[str]]:
    """The preferences to change, and the words whose messages must go too, lest a model read them."""
    denials = [fact._replace(holds=False) for fact in facts_in(target.removeprefix("that "))]
    if denials:
        return changes_for(denials, preferences), [fact.value for fact in denials]

    target = _AROUND_THE_SUBJECT.sub("", target)
    changes: Changes = {}
    words: list[str] = []
    for key, pattern in _KEYS.items():
        saved = preferences.get(key) or []
        values = list(map(str, saved if isinstance(saved, list) else [saved]))
        if named := [v for v in values if re.search(pattern, target, re.IGNORECASE) or mentions(target, v)]:
            changes[key] = [value for value in values if value not in named] or None
            words += named
    # A single character, or a word such as "you", would take half of the conversation with it.
    return changes, words or ([target] if len(target) > 1 and weigh(target) else [])
