"""What the user says about their name, language and interests.

A pattern must match a whole clause, so a keyword inside a question, an idiom or someone else's words
saves nothing. When unsure, nothing is saved.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from blog_topics.chat.names import SURNAMES, is_name
from blog_topics.drafting.language import language_code
from blog_topics.privacy import MASK
from blog_topics.records import Preferences
from blog_topics.repeats.words import chinese_words, identity

_LANGUAGE_NAMES = {"zh": "中文", "en": "English"}
_LONGEST_INTEREST = (10, 4)  # Chinese characters, English words


class Fact(NamedTuple):
    key: Literal["name", "language", "interests"]
    value: str
    holds: bool = True  # False for "别叫我老王"


def _whole(pattern: str) -> re.Pattern[str]:
    opening = (
        r"(?:你好|您好|嗨|对了|另外|还有|其实|不过|但是?|而且|那么?|嗯|好的?|请?记住|以后|今后|最近|平时|现在|请|麻烦"
        r"|(?:hi|hello|hey|oh|ok|okay|well|and|but|also|actually|please|just|btw"
        r"|from now on|remember that) )*"
    )
    closing = (
        r"(?:就好了?|就行了?|就可以了?|即可|好了|[吧啊呀哦啦哈了~]"
        r"| please| too| now| from now on| any ?more| a lot| instead)*"
    )
    return re.compile(f"{opening}(?:{pattern}){closing}", re.IGNORECASE)


_VALUE = r" ?(.+?) ?"
_HOW = r"(?:也|还|很|挺|超|最|更|比较|特别|非常|最近|平时|一直|现在|真的|其实|主要|已经|都|就)*"
_TONGUE = r"(中文|汉语|英文|英语|chinese|mandarin|english)"
_VERY = r"(?:(?:really|also|just|mostly|very|quite) )*"
_TALK = r"(?:(?:to )?(?:talk|writ|blog|chat|read)\w* about )?"

# Denials come first, as "我对摄影不感兴趣" also has the shape of a statement.
_PATTERNS: list[tuple[str, bool, re.Pattern[str]]] = [
    (key, holds, _whole(pattern))
    for key, holds, pattern in (
        ("nickname", False, f"你?(?:别|不要|不用)再?(?:叫|喊|称呼)我{_VALUE}|我不叫{_VALUE}"),
        (
            "nickname",
            False,
            f"(?:don't|do not|stop) call(?:ing)? me {_VALUE}|my name (?:is not|isn't) {_VALUE}",
        ),
        (
            "nickname",
            True,
            f"你?(?:可以|就|还是|直接)*(?:叫|喊|称呼)我(?:为|做)?{_VALUE}|我的?(?:名字|昵称|网名)[是叫]做?{_VALUE}",
        ),
        ("nickname", True, f"(?:you can )?call me {_VALUE}|my name(?: is|'s) {_VALUE}|i go by {_VALUE}"),
        ("name", True, f"我叫{_VALUE}|我是([小老][{SURNAMES}明])"),
        ("language", False, f"(?:别|不要)再?[说讲用]{_TONGUE}|(?:don't|do not) (?:speak|use) {_TONGUE}"),
        (
            "language",
            True,
            f"你?(?:都|就|还是|[跟和对]我|我们|我想)*(?:[说讲用]|使用|改用|改说|改成|换成|切换[到成]){_TONGUE}"
            "(?:[跟和]我)?(?:回答|回复|交流|对话|聊天?|说话?)?我?",
        ),
        (
            "language",
            True,
            "(?:let's )?(?:speak|use|switch to|i prefer"
            "|(?:reply|answer|respond|talk|speak|write)(?: to me)? in|in) "
            f"{_TONGUE}(?: (?:to|with) me)?|{_TONGUE} please",
        ),
        ("interests", False, f"我{_HOW}对{_VALUE}{_HOW}(?:不再?|没有?)(?:太|怎么|什么)?感?兴趣"),
        ("interests", False, f"我{_HOW}(?:不再?(?:太|怎么)?(?:喜欢|关注|爱|想(?=聊))|讨厌){_VALUE}"),
        (
            "interests",
            False,
            f"i(?: {_VERY}(?:don't|do not|no longer) {_VERY}(?:like|enjoy|follow|care about)"
            f"|(?:'m| am) (?:not|no longer) {_VERY}(?:interested in|into)| hate) {_TALK}{_VALUE}",
        ),
        ("interests", True, f"我{_HOW}对{_VALUE}{_HOW}[感有]兴趣|我的(?:兴趣|爱好|兴趣爱好)[是有]{_VALUE}"),
        ("interests", True, f"我{_HOW}(?:喜欢|热爱|爱好|爱(?=聊)|在?关注){_VALUE}"),
        (
            "interests",
            True,
            f"(?:i {_VERY}(?:like|love|enjoy)|i(?:'m| am) {_VERY}(?:interested in|into)"
            f"|my (?:interests|hobbies) are|my hobby is) {_TALK}{_VALUE}",
        ),
    )
]

_SENTENCE = re.compile(r"(?:[^。！!？?；;\n.]|\.(?! |$))+[？?]?")
_CLAUSE_BREAK = re.compile(
    r"，|(?<=[^\x00-\x7f]), ?|(?<=[^\x00-\x7f]) +(?=[我叫请别说用也])"
    r"|(?:,| and| but) (?=(?:and |but )?(?:i|i'm|my|call|please|speak|don't|you|how|what|can|nice|thanks)\b)",
    re.IGNORECASE,
)
_NOT_THEIR_OWN = re.compile(
    r"如果|假如|假设|要是|比如|例如|翻译|以前|曾经|开玩笑|才怪|[他她人友妈爸师]们?(?:说|问)|标题|题目"
    r"|\b(?:if|suppose|imagine|said|says|translate|used to|for example|kidding|title)\b",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[？?]$|[吗么呢]$|什么(?!兴趣)|啥|哪|谁|是不是|怎么(?![感关喜])")
_NOT_A_SUBJECT = re.compile(
    r"[你您他她它这那我的得]|^[上过着了是在]|一下|[不没]|就好|^(?:聊天?|说话)$|"
    r"^(?:to|how|what|when|the|a|an|so|being|where)\b"
    r"|\b(?:it|that|this|these|those|you|your|them|him|her|me"
    r"|not|but|because|is|are|one|number|both|all)\b|^#?\d+$",
    re.IGNORECASE,
)


def facts_in(message: str) -> list[Fact]:
    facts: list[Fact] = []
    for sentence in _SENTENCE.findall(message.replace("’", "'")):
        if _NOT_THEIR_OWN.search(sentence):
            continue
        about_me = False
        for clause in map(str.strip, _CLAUSE_BREAK.split(sentence)):
            # "我叫小王，喜欢摄影": the second clause borrows the first one's subject.
            found = list(_facts_in_clause(clause)) or (
                list(_facts_in_clause(f"我{clause}")) if about_me else []
            )
            about_me = bool(found)
            facts += found
    return facts


def _facts_in_clause(clause: str) -> Iterator[Fact]:
    if _QUESTION.search(clause) or MASK in clause or len(clause) > 200:
        return
    for kind, holds, pattern in _PATTERNS:
        if found := pattern.fullmatch(clause):
            value = next(filter(None, found.groups())).strip(" \"'“”「」")
            if kind == "language":
                yield Fact("language", _LANGUAGE_NAMES[language_code(value) or "zh"], holds)
            elif kind == "interests":
                yield from (Fact("interests", subject, holds) for subject in _subjects(value))
            elif value and is_name(value, may_be_a_noun=kind == "nickname"):
                yield Fact("name", value, holds)
            return


def _subjects(listed: str) -> list[str]:
    # By words, so that 写作 keeps its 写 and 和平 its 和.
    words = chinese_words(listed)
    if words[:1] and words[0] in ("聊", "聊聊", "写", "谈", "谈论", "讨论", "研究"):
        words = words[1:]
    text = "".join("、" if word in ("和", "与", "跟", "以及", "还有") else word for word in words)
    parts = [
        re.sub(r"(?:方面|相关|类)?(?:的?(?:话题|内容|文章))?$", "", part.strip())
        for part in re.split(r"、|,? and |,", text)
    ]
    characters, english_words = _LONGEST_INTEREST
    too_long = any(
        len(p.split()) > english_words if p.isascii() else len(re.sub("[ -~]", "", p)) > characters
        for p in parts
    )
    return [] if too_long or any(map(_NOT_A_SUBJECT.search, parts)) else list(filter(None, parts))


def changes_for(facts: list[Fact], preferences: Preferences) -> dict[str, str | list[str] | None]:
    """What to save. A denial removes only the very value that it names."""
    after = dict(preferences)
    for key, value, holds in facts:
        if key == "interests":
            others = [item for item in after.get(key, []) if identity(item) != identity(value)]
            if not holds or others == after.get(key, []):
                after[key] = [*others, value] if holds else others
        elif holds:
            after[key] = value
        elif _is_same(key, value, str(after.get(key))):
            after[key] = None
    return {
        key: value or None
        for key, value in after.items()
        if (value or None) != (preferences.get(key) or None)
    }


def _is_same(key: str, said: str, saved: str) -> bool:
    return (
        language_code(said) == language_code(saved)
        if key == "language"
        else identity(said) == identity(saved)
    )
