"""The head of a post: YAML, TOML or JSON between fences, or Hexo's YAML, which may lack the first fence."""

import json
import re
import tomllib
from collections.abc import Iterable
from typing import Any

from blog_topics.errors import Problem
from blog_topics.sources.marks import UNREADABLE
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines

Fields = dict[str, Any]

DATE_FIELDS = ("date", "pubdate", "publishdate", "pubdatetime", "published", "created")

_ABOVE_THE_HEAD = re.compile(r"(?:\s|<!--.*?-->)*+", re.DOTALL)
_YAML_FENCE = re.compile(r"^(?:-{3,}(?:yaml|toml|json|js)?|\.{3})[ \t]*$", re.MULTILINE)
_TOML_FENCE = re.compile(r"^\+{3,}[ \t]*$", re.MULTILINE)
_HEXO_HEAD = re.compile(r"(?=[a-z]\w*:)(?=(?:.+\n)*?title:)(?:.+\n)+?\n*-{3,}[ \t]*$", re.MULTILINE)
# Without a line like this, what stands between two lines of dashes is prose between two rules.
_FIELD = re.compile(r"^\s*(?:[\"']?[\w-]+[\"']? *[:=]|[a-z]+：)", re.MULTILINE)
_MOST_ALIASES = 20
_MOST_COLLECTIONS = 2000


def split(text: str, name: str = "") -> tuple[Fields, str]:
    """The fields, by lower-case name, and the body. A head that cannot be read gives only UNREADABLE."""
    text = unix_lines(text)
    top = _ABOVE_THE_HEAD.sub("", text, count=1)
    if re.match(r'\{\s*"', top):
        return _split_json(top)
    if _HEXO_HEAD.match(top[: limits.FRONT_MATTER_BYTES]):
        top = f"---\n{top}"
    fence = _TOML_FENCE if top.startswith("+") else _YAML_FENCE
    if not fence.match(top):
        return {}, text
    _, head, *body = fence.split(top, maxsplit=2)
    if not body:  # it is never closed
        return ({UNREADABLE: top.partition("\n")[0]} if _FIELD.match(head) else {}), text
    if len(head) > limits.FRONT_MATTER_BYTES:
        raise Problem("long_front_matter", file=name, limit=limits.FRONT_MATTER_BYTES // 1024)
    try:
        return (load_toml(head) if fence is _TOML_FENCE else load_yaml(head)), body[0]
    except (ValueError, RecursionError) as error:
        return ({UNREADABLE: str(error)}, body[0]) if _FIELD.search(head) else ({}, text)


def _split_json(text: str) -> tuple[Fields, str]:
    """Hugo's JSON head has no fence but its own braces."""
    try:
        fields, end = json.JSONDecoder(object_pairs_hook=collect).raw_decode(
            text[: limits.FRONT_MATTER_BYTES]
        )
    except (ValueError, RecursionError):
        return {UNREADABLE: text.partition("\n")[0]}, text
    return fields, text[end:]


def collect(pairs: Iterable[tuple[str, Any]]) -> Fields:
    """A field that is given twice with different values makes the head unreadable."""
    fields: Fields = {}
    for name, value in pairs:
        if fields.setdefault(name.lower(), value) != value:
            fields.setdefault(UNREADABLE, name)
    return fields


def load_toml(text: str) -> Fields:
    return collect(tomllib.loads(text).items())


def load_yaml(text: str) -> Fields:
    """Values stay as typed: 1.10 is not 1.1, and 31 February is no error. A ValueError names the line."""
    import yaml  # slow to load, and not needed while no file changes

    # Hexo allows tabs as indents.
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)
    # In "title: Weekly #12" the number is no comment.
    text = re.sub(r"(?m)^title: +([^\s\"'].* #\S.*?) *$", r"title: >-\n  \1", text)
    # Deep nesting crashes the parser, and aliases of aliases can stand for a billion values.
    aliases = len(re.findall(r"[\s\[,]\*\w+(?=\s*[,\]}\n])", text))
    if aliases > _MOST_ALIASES or sum(map(text.count, ("[", "{", "- -", "? "))) > _MOST_COLLECTIONS:
        raise ValueError(text.split()[0])
    try:
        node = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        place = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        lines = text.split("\n")[: place.line + 1 if place else None]
        raise ValueError("\n".join(lines).strip().rpartition("\n")[2]) from None
    fields = _as_typed(node) if node else {}
    if not isinstance(fields, dict):
        raise ValueError(text.split()[0])
    return fields


def _as_typed(node: Any) -> Any:
    """PyYAML's own loaders would let the last of two values for a field win."""
    if node.id == "mapping":
        return collect((str(_as_typed(key)), _as_typed(value)) for key, value in node.value)
    return [_as_typed(item) for item in node.value] if node.id == "sequence" else node.value
