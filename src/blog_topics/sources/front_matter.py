"""The head of one post: YAML, TOML, JSON, Org or Logseq front matter, however loosely it was written."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from blog_topics.errors import Problem
from blog_topics.sources.fields import plain_name
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines

Fields = dict[str, Any]

# A field that is added where a part cannot be read or is given twice. Its value names that part.
UNCLEAR = "?"
DATE_FIELDS = ("date", "pubdate", "publishdate", "pubdatetime", "published", "created")

_FENCED = re.compile(r"\s*(---|\+\+\+)-*(?:yaml|toml)?[ \t]*\n(.*?)^(?:\1-*|\.\.\.)[ \t]*$", re.S | re.M)
_COMMENTS = re.compile(
    r"(?:\s*(?:<!--.*?-->|%%.*?%%|\{/\*.*?\*/\}|:PROPERTIES:.*?:END:|#(?!\+)[^\n]*+(?=\s*[-+#a-z])))*+", re.S
)
_ORG_HEAD = re.compile(r"\s*(?:#\+(?!begin_)[\w\[\]]+:.*(?:\n\s*|\Z)|# .*\n\s*(?=#\+))+", re.I)
_LOGSEQ_HEAD = re.compile(r"\s*+(?:[ -]*[\w-]+:: .*\n?)+")
_YAML_KEY = re.compile(r"^[\"']?([^\W\d][\w .-]{0,60}?)[\"']?[ \t]*[:：]", re.M)
_AFTER_A_TAB = re.compile(r"^\t+([\w-]+):", re.M)
_TOML_LINE = re.compile(r"^[ \t]*([\w.-]+)[ \t]*=[ \t]*(.*)$", re.M)
# Without fences around it, the head ends at a heading, or at a blank line that no more of it follows.
_END_OF_HEAD = re.compile(r"(?m)^-{3,}[ \t]*$|^(?=# )|^\n(?![\w-]+:|[ \t\n-])")
_END_WITH_NO_CLOSER = re.compile(r"(?m)^(?=# )|^\n(?![a-z_]+: )")
_SIMPLE_YAML = re.compile(r"""[ \t]*(?:(\w[^\n#:]*)|"([^"\\\n]*)"|'([^'\n]*)')\s*""")
_CLOSERS = {"[": "]", "{": "}", '"': '"', "'": "'"}
# Lines that are not fenced, or not at the very top, are front matter only if they have one of these.
_TELLING = {"title", "date", "draft", "published", "publish", "public", "private", "hidden", "password"}
_MOST_FIELDS = 200


def split(text: str, name: str = "") -> tuple[Fields, str]:
    """The fields, by lower-case name, and the body."""
    text = unix_lines(text)
    fields, body = _split_at_the_top(text, name)
    if not fields and (below_comments := _COMMENTS.sub("", text, count=1)) != text:
        below, rest = _split_at_the_top(below_comments, name)
        if _TELLING & below.keys() or (below and not text.lstrip().startswith("#")):
            # A heading may be followed by a line such as "date: 1 May", and is still the title.
            return below, text if text.lstrip().startswith("# ") and "title" not in below else rest
    return fields, body


def collect(pairs: Iterable[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    for name, value in pairs:
        if fields.setdefault(name.lower(), value) != value:
            fields.setdefault(UNCLEAR, name)
    return fields


def at_any_depth(fields: Any) -> Iterator[tuple[str, Any]]:
    """Each field's plain name, and its value."""
    waiting = [fields]
    while waiting:
        inner = waiting.pop()
        if isinstance(inner, dict):
            yield from ((plain_name(key), value) for key, value in inner.items())
            waiting += inner.values()
        elif isinstance(inner, list):
            waiting += inner


def _split_at_the_top(text: str, name: str) -> tuple[Fields, str]:
    start = text[: limits.FRONT_MATTER_BYTES]
    if fenced := _FENCED.match(start):
        fields = _toml(fenced[2], name) if fenced[1] == "+++" else read_yaml(textwrap.dedent(fenced[2]))
        if fields or not fenced[2].strip() or fenced[1] == "+++":
            return fields, text[fenced.end() :]
    elif _FENCED.match(text):
        raise Problem("long_front_matter", file=name, limit=limits.FRONT_MATTER_BYTES // 1024)
    elif org := _ORG_HEAD.match(start):
        return _org(org[0]), text[org.end() :]
    elif logseq := _LOGSEQ_HEAD.match(start):
        return collect(re.findall(r"([\w-]+):: (.*)", logseq[0])), text[logseq.end() :]
    elif re.match(r'\s*\{\s*"', start):
        with suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder(object_pairs_hook=collect).raw_decode(start.lstrip())
            return fields, text.lstrip()[end:]
        return {UNCLEAR: "{"}, text
    elif unclosed := re.match(r"\s*(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)*[\w-]+ *[:：=])", start):
        head, *body = _END_OF_HEAD.split(text[unclosed.end() :], maxsplit=1)
        return read_yaml(head[: len(start)]) | {UNCLEAR: unclosed[1]}, "".join(body)
    elif _YAML_KEY.match(start.lstrip()):
        # Hexo lets the opening --- be left out, and Pelican has neither.
        closer = _END_OF_HEAD.search(text.lstrip())
        ending = _END_OF_HEAD if closer and closer[0].startswith("-") else _END_WITH_NO_CLOSER
        head, *body = ending.split(text.lstrip(), maxsplit=1)
        if _TELLING & (fields := read_yaml(head[: len(start)])).keys():
            return fields, "".join(body)
    return {}, text


def _org(head: str) -> Fields:
    pairs = re.findall(r"#\+(\w+)(?:\[\])?:[ \t]*(.*)", head)
    # Org repeats a keyword such as OPTIONS to go on with it.
    fields = {name.lower(): value.strip() for name, value in pairs}
    once = collect((name, value.strip()) for name, value in pairs if name.lower() in _TELLING - {"title"})
    if day := re.search(r"\d{4}-\d\d-\d\d", fields.get("date", "")):
        once["date"] = day[0]  # out of <2024-03-01 Fri>
    tags = " ".join(value for name, value in pairs if name.lower() in ("tags", "filetags"))
    return fields | once | {"tags": re.findall(r"[^\s:,]+", tags)}


def read_yaml(text: str) -> Fields:
    """Key by key, so that a slip in one line costs only that line."""
    keys = list(_YAML_KEY.finditer(text))
    starts = [*(key.start() for key in keys), len(text)]
    pairs: list[tuple[str, Any]] = []
    for key, end in zip(keys[:_MOST_FIELDS], starts[1:], strict=False):
        name, written = key[1].lower(), text[key.end() : end]
        value = _yaml_value(written)
        if value is None and not _is_one_whole_line(written):
            pairs.append((UNCLEAR, name))
        if name == "title":
            value = _title(written, value)
        pairs.append((name, written.strip().partition("\n")[0] if value is None else value))
    # A key that is indented by a tab, or stands before the first, belongs nowhere.
    stray = re.search(r"(?m)^[^#\n]*?\b(\w++)\W?:", text[: starts[0]]) or _AFTER_A_TAB.search(text)
    if stray or keys[_MOST_FIELDS:]:
        pairs.append((UNCLEAR, (stray or keys[_MOST_FIELDS])[1]))
    return collect(pairs)


def _yaml_value(written: str) -> Any:
    """None if it is not YAML."""
    if simple := _SIMPLE_YAML.fullmatch(written):
        return "".join(filter(None, simple.groups())).strip()  # as most are, and the parser is slow
    import yaml  # slow to load, and not needed while no file changes

    class Loader(yaml.BaseLoader):  # keeps values as typed: 1.10 stays 1.10, and 31 February is no error
        def compose_node(self, parent: Any, index: Any) -> Any:
            if self.check_event(yaml.AliasEvent):  # followed, it could repeat a list many times over
                return yaml.ScalarNode("", "*" + self.get_event().anchor)  # type: ignore[no-untyped-call]
            return super().compose_node(parent, index)

    if written.count("[") + written.count("{") + written.count("- -") <= limits.NESTING:
        with suppress(yaml.YAMLError, RecursionError, TypeError, KeyError, ValueError):
            return yaml.load("value: " + written.replace("\t", "  "), Loader)["value"]
    return None


def _is_one_whole_line(written: str) -> bool:
    """Such as `Notes: part 2`, which the format forbids, but which can hide no other field."""
    line = re.sub(r"(?m)^[ \t]*#.*", "", written).strip()
    return "\n" not in line and _CLOSERS.get(line[:1], "") in line[1:]


def _title(written: str, value: Any) -> str:
    """Exactly as typed, where YAML would cut `Issue #12` short or take `[译] 标题` for a list."""
    typed = re.sub(r"(?m)^[ \t]*#.*|\s#\s.*", "", written).strip()
    if typed.startswith(('"', "'", ">", "|")):
        return value if isinstance(value, str) else _unquoted(typed.partition("\n")[0])
    first, *rest = typed.split("\n")
    wrapped = takewhile(lambda line: line.startswith((" ", "\t")) and ": " not in line, rest)
    return " ".join([first, *wrapped])


def _toml(text: str, name: str) -> Fields:
    # The parser's time grows with the square of a key's dotted parts.
    keys = re.findall(r"(?m)(?:^|(?<=[{,]))[^=\n{,]*+(?==|\][ \t]*$)|^\s*\[.*", text)
    if any(key.count(".") > limits.NESTING for key in keys):
        raise Problem("too_deep", file=name, limit=limits.NESTING)
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError):
        # Only an impossible date is forgiven: the rest must be sound without it.
        dates = r"(?m)^(\w+ *= *)(\d{4}-[\d :.+TZ-]+)$"
        if re.search(dates, text):
            return _toml(re.sub(dates, r'\1"\2"', text), name)
        lines = collect((key, _unquoted(value.strip())) for key, value in _TOML_LINE.findall(text))
        return {UNCLEAR: "+++"} | lines
    taxonomies = fields.get("taxonomies")
    return (taxonomies if isinstance(taxonomies, dict) else {}) | collect(fields.items())


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
