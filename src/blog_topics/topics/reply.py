"""Topics, questions or a plan out of a model's reply: its JSON, or a chat window's list or table."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from blog_topics import resources
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.replies import LONGEST_REPLY, Reply, json_values, list_of, object_of
from blog_topics.models import Draft, Json, Plan, Topic
from blog_topics.text.decoding import unix_lines
from blog_topics.text.plain import clean, one_line, outgoing, plain_width, shorten

_TITLE_CHARS = 200
_FIELD_CHARS = 500
_MOST_POINTS = 12
_MOST_QUESTIONS = 3
_MOST_CANDIDATES = 40

# What a model may call each field.
_LABELS = {
    "title": "title|topic|标题|標題|题目|选题",
    "angle": "angle|角度|类型",
    "audience": "audience|for|readers?|读者|目标读者|受众|写给",
    "why": "why(?: now)?|reason|理由|推荐理由|为什么|原因",
    "outline": "outline|提纲|大纲|要点",
    "source": "source|来源|出处",
    "quote": "quote|引文|引用|原文|原句",
}
_LABEL = "|".join(f"(?P<{name}>{spellings})" for name, spellings in _LABELS.items())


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
    objects = list(_objects(_json_in(text)))
    topics = _topics(objects)
    questions = next(filter(None, (_texts(each.get("questions")) for each in objects)), [])
    if topics or questions or any(each.get("topics") == [] for each in objects):
        return Draft(topics, list(dict.fromkeys(questions))[:_MOST_QUESTIONS])
    return None


def read_plan(text: str) -> Plan | None:
    """None if the model has to be asked again."""
    for each in _objects(_json_in(text)):
        titles = list(filter(None, map(_title, _texts(each.get("titles")))))
        if titles and (outline := _texts(each.get("outline"))):
            return Plan(titles[:3], _text(each.get("claim")) or "", outline, _texts(each.get("to_find_out")))
    return None


def read_pasted(reply: str) -> Draft:
    text = _reply_in(reply)
    draft = read_draft(text) or _in_prose(text)
    if not (draft.topics or draft.questions):
        raise Problem("answer_unreadable")
    return draft


def read_pasted_plan(reply: str) -> Plan:
    if plan := read_plan(_reply_in(reply)):
        return plan
    raise Problem("plan_unreadable")


def _reply_in(pasted: str) -> str:
    """Selecting the whole page copies the request too, and forgetting to copy leaves only the request."""
    if len(pasted) > LONGEST_REPLY:
        raise UsageProblem("too_long", limit=LONGEST_REPLY)
    text = clean(unix_lines(pasted)).replace("\xa0", " ")
    *request, reply = re.split(r"(?:Propose \d+ topics|Plan this post) as JSON\b.*", text)
    if (request and len(reply.strip()) < 20) or resources.prompt("draft_system")[:40] in reply:
        raise UsageProblem("answer_is_the_prompt")
    if not (answer := Reply(reply).answer):
        raise UsageProblem("empty")
    return answer


# The fields. Only a title is required, and a field of the wrong kind counts as missing.

_WRAPPED = re.compile(r"《([^《》]+)》|\*\*([^*]+)\*\*|“([^“”]+)”|\"([^\"]+)\"")
# The request's own example, or a blank that was not filled in.
_PLACEHOLDER = re.compile(
    r"\W*(?:the post's title|title(?: here)?|n/a|标题|(?:title|topic|标题|选题) ?[\d一二三四五])?\W*",
    re.IGNORECASE,
)


def _text(value: Any) -> str | None:
    if not isinstance(value, str) or _CUT in value:
        return None
    return shorten(one_line(outgoing(value)), _FIELD_CHARS) or None  # masked first, as half a key is missed


def _texts(value: Any) -> list[str]:
    items = value.splitlines() if isinstance(value, str) else value if isinstance(value, list) else []
    return list(filter(None, map(_text, items)))[:_MOST_POINTS]


def _title(value: Any) -> str | None:
    title = re.sub(r"^(?:\d\d?[.)] |\d\d?、|#+ )", "", _text(value) or "")
    if wrapped := _WRAPPED.fullmatch(title):
        title = next(filter(None, wrapped.groups()))
    return None if len(title) > _TITLE_CHARS or _PLACEHOLDER.fullmatch(title) else title


def _topics(items: list[Json]) -> list[Topic]:
    topics = []
    for item in items:
        if title := _title(item.get("title")):
            angle, audience, why, source, quote = (
                _text(item.get(name)) for name in ("angle", "audience", "why", "source", "quote")
            )
            topics.append(
                Topic(title, angle, audience, why, _texts(item.get("outline")), source, quote=quote)
            )
    return topics[:_MOST_CANDIDATES]


def _field_named(label: str) -> str:
    found = re.fullmatch(_LABEL, label, re.IGNORECASE)
    return str(found.lastgroup) if found else label


# JSON

_CUT = "\ue000"  # put at the end of the text, so that a string which was never closed holds it
# Mending takes quadratic time, so it gets only what a real reply could hold.
_MENDED_CHARS = 50_000
_MENDED_BRACKETS = 300
_OPENING = re.compile(r"""(?:\[\s*)?\{\s*["'“]?\w+["'”]?\s*[:：]""")
_WIDE_SEPARATOR = re.compile(r"""(?<=[a-z]["”])：|，(?=\s*(?:\n|\{|["“][a-z]+["”][:：]))""")


def _json_in(text: str) -> list[Any]:
    """The JSON amid the chatter, mended where it is broken. What was cut off in the middle is marked."""
    opening = _OPENING.search(text)
    if not opening:
        return [{"topics": titles} for titles in json_values(text) if _is_a_list_of_titles(titles)]
    text = text[opening.start() :]
    with suppress(ValueError, RecursionError):
        json.JSONDecoder(strict=False).raw_decode(text)
        return list(json_values(text))
    text = _WIDE_SEPARATOR.sub(lambda found: plain_width(found[0]), text[:_MENDED_CHARS])
    if text.count("{") + text.count("[") <= _MENDED_BRACKETS:
        import json_repair  # slow to load, and seldom needed

        with suppress(ValueError, RecursionError):
            mended = json_repair.loads(text + _CUT)
            return mended if isinstance(mended, list) else [mended]
    return list(json_values(text))


def _is_a_list_of_titles(value: Any) -> bool:
    """A short one is more likely a title's own brackets, or the reasons for a refusal."""
    return isinstance(value, list) and len(value) >= 3 and all(isinstance(item, str) for item in value)


def _objects(values: list[Any], depth: int = 5) -> Iterator[Json]:
    """Every object, whatever the list that holds it is called. A topic may be only its title."""
    for value in values if depth else []:
        if isinstance(value, list):
            yield from _objects(value, depth - 1)
        elif isinstance(value, dict) and isinstance(topics := value.get("topics"), list):
            yield {"topics": topics, "questions": value.get("questions")}
            yield from _objects([t if isinstance(t, dict) else {"title": t} for t in topics], depth - 1)
        elif isinstance(value, dict) and not {"error", "detail"} & value.keys():  # a server's error page
            yield {_field_named(name): inner for name, inner in value.items()}
            yield from _objects([inner for inner in value.values() if isinstance(inner, list)], depth - 1)


# Tables and lists

_MOST_LINES = 2000
_LINE_CHARS = 1000
_LABELLED = re.compile(rf"[*_]*(?:{_LABEL})[*_]*\s*[:：][*_]*\s*(?P<value>.*)", re.IGNORECASE)
_NUMERAL = r"\d{1,2}|[一二三四五六七八九十①-⑳]"
_NUMBERED = re.compile(
    rf"(?:#+\s*)?[*_]*(?:(?:topic|选题|題目|题目)\s*(?:{_NUMERAL})\s*[.、:：)）]?"
    rf"|[(（]?(?:{_NUMERAL})(?:[、)）．]|\.(?!\d)|\ufe0f?\u20e3)|[①-⑳])\s*",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[-*+•·]\s+")
_WITH_A_REASON = re.compile(r"(.{4,}?)(?: [-–—] |——)(.{8,}[.。!！])")
_QUESTIONS_HEADING = re.compile(r"(?im)^(?![-*+] )[^\d\n]{0,24}(?:questions|问题)[^\d\n]{0,12}\n")


def _in_prose(text: str) -> Draft:
    """The questions that follow the topics are a list too, and must not be taken for more topics."""
    text = "\n".join(line[:_LINE_CHARS] for line in text.split("\n")[:_MOST_LINES])
    questions: list[str] = []
    if heading := max(_QUESTIONS_HEADING.finditer(text), key=re.Match.start, default=None):
        before, asked = text[: heading.start()], _topics(_as_a_list(text[heading.end() :]))
        is_asking = asked and all(topic.title.endswith(("?", "？")) for topic in asked)
        if is_asking and (_as_a_table(before) or _as_a_list(before)):
            text, questions = before, [topic.title for topic in asked[:_MOST_QUESTIONS]]
    return Draft(_topics(_as_a_table(text)) or _topics(_as_a_list(text)), questions)


def _as_a_table(text: str) -> list[Json]:
    """In Markdown, or with tabs as a browser copies one."""
    lines = (line.strip(" |") for line in text.split("\n") if re.search(r"[|\t]", line))
    header, *rows = [[cell.strip(" *") for cell in re.split(r"[|\t]", line)] for line in lines] or [[]]
    names = list(map(_field_named, header))
    return [dict(zip(names, row, strict=False)) for row in rows if "title" in names]


def _as_a_list(text: str) -> list[Json]:
    """Numbered topics, each perhaps with labelled lines and bullets under it."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    openings = _openings(lines)
    items: list[Json] = []
    for line in lines:
        content = _unlisted(line)
        labelled = _LABELLED.fullmatch(content)
        name = next((name for name in _LABELS if labelled and labelled[name]), None)
        value = labelled["value"] if labelled else content
        if line in openings or name == "title":
            items.append(_headline(value if name == "title" else content))
        elif items and name == "outline":
            items[-1]["outline"] += re.split(r"[;；]", value)
        elif items and name:
            items[-1][name] = value.strip("*_ \"'“”‘’「」")
        elif items and content != line.strip():
            items[-1]["outline"].append(content)
    return items


def _openings(lines: list[str]) -> set[str]:
    """The lines that open a topic: those numbered in the topmost style, or else the outermost bullets."""
    marks = {line: found[0] for line in lines if (found := _NUMBERED.match(line.lstrip()))}
    if not marks and any((found := _LABELLED.fullmatch(line)) and found["title"] for line in lines):
        return set()
    marks = marks or {line: "" for line in lines if _BULLET.match(line.lstrip())}
    forms = {line: re.sub(_NUMERAL, "", mark).strip(" *_") for line, mark in marks.items()}
    # Headings and bold stand above a plain list, such as the outlines under them.
    styles = ([line for line in marks if line.startswith(start)] for start in "#*")
    topmost = next((styled for styled in styles if len(styled) > 1), list(marks))
    alike = [line for line in topmost if forms[line] == forms[topmost[0]]]
    # The first line may have lost its indent when the reply was trimmed.
    margin = min((len(line) - len(line.lstrip()) for line in alike if line != lines[0]), default=0)
    return {line for line in alike if len(line) - len(line.lstrip()) <= margin}


def _unlisted(line: str) -> str:
    """Without its bullet or number. Bold that began before the number now begins at the text."""
    text = line.strip()
    if mark := _BULLET.match(text) or _NUMBERED.match(text):
        return ("**" * (mark[0].count("**") % 2) + text[mark.end() :]).removeprefix("****").strip()
    return text


def _headline(text: str) -> Json:
    """A title that stands out from its line, in bold or in marks, is followed by its reason."""
    marked = re.fullmatch(r"(?:\*\*(.+?)\*\*|《([^《》]+)》(?=\s*[-—–:：]|$))\s*[-—–:：]*\s*(.*)", text)
    plain = _WITH_A_REASON.fullmatch(text)  # a title may have a dash too, but then no full stop
    title, why = (marked[1] or marked[2], marked[3]) if marked else plain.groups() if plain else (text, "")
    return {"title": title.strip(" :："), "why": why, "outline": []}
