"""Topics, questions or a plan out of the JSON in a model's reply."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from blog_topics import resources
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.replies import LONGEST_REPLY, Reply, list_of, object_of
from blog_topics.models import Draft, Json, Plan, Topic
from blog_topics.text.decoding import unix_lines
from blog_topics.text.plain import clean, one_line, outgoing, plain_width, shorten

_TITLE_CHARS = 200
_FIELD_CHARS = 500
_MOST_POINTS = 12
_MOST_QUESTIONS = 3
_MOST_CANDIDATES = 40

_SHORT = {"type": "string", "maxLength": 120}  # a small model rambles unless it is stopped
_LONG = {"type": "string", "maxLength": 300}
PLAN_SCHEMA = object_of(
    {"titles": list_of(_SHORT, 3, 3), "claim": _LONG}
    | dict.fromkeys(("outline", "to_find_out"), list_of(_LONG, 1, 8))
)


def schema_for(count: int) -> Json:
    """A small model writes a list only when the schema demands one."""
    fields: Json = dict.fromkeys(("source", "quote"), _SHORT | {"type": ["string", "null"]})
    fields |= dict.fromkeys(("title", "angle", "audience", "why"), _SHORT)
    topic = object_of(fields | {"outline": list_of(_SHORT, 0, 4)}, ("source", "quote", "outline"))
    lists = {"topics": list_of(topic, count, count), "questions": list_of(_SHORT, 0, _MOST_QUESTIONS)}
    return object_of(lists, ("questions",))


def read_draft(text: str) -> Draft | None:
    """None if the model has to be asked again. It may say that it has no topics, and only ask."""
    text = _CITATION.sub("", text)
    objects = list(_objects_with("topics", text)) or _misshapen_drafts(text)
    # A single topic that follows a whole answer is an example or an afterthought.
    for found in sorted(objects, key=lambda found: len(_items(found.get("topics"))) == 1):
        topics = list(filter(None, map(_topic, _items(found.get("topics")))))
        questions = list(dict.fromkeys(_lines(found.get("questions"))))
        if topics or questions:
            return Draft(topics[:_MOST_CANDIDATES], questions[:_MOST_QUESTIONS])
    return Draft([]) if any(found.get("topics") == [] for found in objects) else None


def read_plan(text: str) -> Plan | None:
    """None if the model has to be asked again."""
    for found in _objects_with("titles", _CITATION.sub("", text)):
        titles, outline = (
            list(filter(None, map(_title, _items(found["titles"])))),
            _lines(found.get("outline")),
        )
        if titles and outline:
            return Plan(
                titles[:3], _text(found.get("claim")) or "", outline, _lines(found.get("to_find_out"))
            )
    return None


def read_pasted(reply: str) -> Draft:
    draft = read_draft(_reply_in(reply))
    if draft and (draft.topics or draft.questions):
        return draft
    raise Problem("answer_unreadable")


def read_pasted_plan(reply: str) -> Plan:
    if plan := read_plan(_reply_in(reply)):
        return plan
    raise Problem("plan_unreadable")


def _reply_in(pasted: str) -> str:
    """Selecting the whole page copies the request too, and forgetting to copy leaves only the request."""
    if len(pasted) > LONGEST_REPLY:
        raise UsageProblem("too_long", limit=LONGEST_REPLY)
    text = clean(unix_lines(pasted)).replace("\xa0", " ")
    *request, reply = _END_OF_REQUEST.split(text)
    if (request and not reply.strip()) or resources.prompt("draft_system")[:40] in reply:
        raise UsageProblem("answer_is_the_prompt")
    if not reply.strip():
        raise UsageProblem("empty")
    return Reply(reply).answer


# Finding the JSON

_END_OF_REQUEST = re.compile(r"(?:Propose \d+ topics|Plan this post) as JSON\b[^{\n]*")
# What a chat window leaves where it showed a footnote. A bare [1] may be the text's own, and stays.
_CITATION = re.compile(
    r"""\[cite_(?:start|end)\]
      | [ ]?(?: \[(?:cite|citation|reference):[\d,\ -]{1,80}\]     # Gemini, DeepSeek
              | \[\^\d+\^\] | \[[\d,]+\]\(@ref\)                   # Kimi, Yuanbao
              | :?contentReference\[oaicite:\d+\]\{index=\d+\}     # ChatGPT, as are the rest
              | 【[\d:]+†[^】\n]{0,80}】
              | \ue200[^\ue201\n]{0,200}\ue201 | (?:file)?cite(?:turn\d+[a-z]+\d+)+(?:L\d+-L\d+)? )""",
    re.VERBOSE,
)
_WIDE_SEPARATOR = re.compile(r"""(?<=[a-z]["”])：|，(?=\s*(?:\n|\{|["“][a-z]+["”][:：]))""")
_CUT = "\ue000"  # put at the end of the text, so that a string which was never closed holds it
# Mending takes quadratic time, so it gets only what a real reply could hold.
_MOST_ATTEMPTS = 5
_MENDED_CHARS = 50_000
_MENDED_BRACKETS = 300


def _objects_with(key: str, text: str) -> Iterator[Json]:
    """The last comes first, as the answer follows any drafts in the thinking, and any earlier answer."""
    keys = list(re.finditer(rf"""(?:[{{,\n] *|(?=["'“]))(["'“]?{key}["'”]?)\s*[:：]\s*\[""", text))
    for found in reversed(keys[-_MOST_ATTEMPTS:]):
        brace = text.rfind("{", 0, found.start(1))
        # The nearest brace is the object's own, unless a field before the key holds one.
        for source in (text[brace:], "{" + text[found.start(1) :]):
            if isinstance(value := _first_value(source), dict) and key in value:
                yield value
                break


def _misshapen_drafts(text: str) -> list[Json]:
    """With no "topics": a list of topics that is bare or has another name, or only questions."""
    drafts = list(_objects_with("questions", text)) or [{}]
    for start in list(re.finditer(r"\[\s*\{", text))[:_MOST_ATTEMPTS]:
        drafts.insert(0, drafts[0] | {"topics": _first_value(text[start.start() :]) or None})
    return drafts


def _first_value(text: str) -> Any:
    """The JSON that the text starts with, mended where it is broken or cut off."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text)[0]
    # What follows a code block is chatter.
    text = _WIDE_SEPARATOR.sub(lambda found: plain_width(found[0]), text[:_MENDED_CHARS].split("\n```")[0])
    if text.count("{") + text.count("[") <= _MENDED_BRACKETS:
        import json_repair  # slow to load, and seldom needed

        with suppress(ValueError, RecursionError):
            value = json_repair.loads(text + _CUT)
            # Where more brackets follow the JSON, all that was found comes as a list.
            has_more = isinstance(value, list) and value and (text[:1] == "{" or isinstance(value[0], list))
            return value[0] if isinstance(value, list) and has_more else value
    return None


# The fields. Only a title is required, and a field of the wrong kind counts as missing.

_WRAPPED = re.compile(r"《([^《》]+)》|\*\*([^*]+)\*\*|“([^“”]+)”|\"([^\"]+)\"")
# The request's own example, or a blank that was not filled in.
_PLACEHOLDER = re.compile(r"(?i)\W*(?:the post's title|(?:title|topic|标题|选题) ?\d?)?\W*")
# Told to write in Chinese, a model may translate the keys too.
_OTHER_NAMES = {
    "title": ("标题",),
    "angle": ("角度",),
    "audience": ("读者", "受众"),
    "why": ("reason", "理由"),
    "outline": ("提纲", "大纲"),
    "source": ("来源",),
    "quote": ("引文", "引用"),
}


def _topic(value: Any) -> Topic | None:
    given = value if isinstance(value, dict) else {"title": value}
    fields = {
        name: next((given[key] for key in (name, *others) if key in given), None)
        for name, others in _OTHER_NAMES.items()
    }
    title, outline = _title(fields.pop("title")), _lines(fields.pop("outline"))
    texts: Json = {name: _text(text) for name, text in fields.items()}
    return Topic(title, outline=outline, **texts) if title else None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _text(value: Any) -> str | None:
    if not isinstance(value, str) or _CUT in value:
        return None
    return shorten(one_line(outgoing(value)), _FIELD_CHARS) or None  # masked first, as half a key is missed


def _lines(value: Any) -> list[str]:
    items = value.splitlines() if isinstance(value, str) else _items(value)
    return list(filter(None, map(_text, items)))[:_MOST_POINTS]


def _title(value: Any) -> str | None:
    title = re.sub(r"^(?:\d\d?[.)] |\d\d?、|#+ )", "", _text(value) or "")
    if wrapped := _WRAPPED.fullmatch(title):
        title = next(filter(None, wrapped.groups()))
    return None if len(title) > _TITLE_CHARS or _PLACEHOLDER.fullmatch(title) else title
