"""The head of a post: YAML, TOML or JSON between fences, or Hexo's YAML, which may lack the first fence."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from blog_topics.errors import Problem
from blog_topics.sources.marks import UNREADABLE
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines

if TYPE_CHECKING:
    from frontmatter.default_handlers import BaseHandler

Fields = dict[str, Any]

DATE_FIELDS = ("date", "pubdate", "publishdate", "pubdatetime", "published", "created")

_ABOVE_THE_HEAD = re.compile(r"(?:\s|<!--.*?-->)*+", re.DOTALL)
_HEXO_HEAD = re.compile(r"(?=[a-z]\w*:)(?=(?:.+\n)*?title:)(?:.+\n)+?\n*-{3,}[ \t]*$", re.MULTILINE)
# Without a line like this, what stands between two lines of dashes is prose between two rules.
_FIELD = re.compile(r"^\s*(?:[\"']?[\w-]+[\"']? *[:=]|[a-z]+：)", re.MULTILINE)
_MOST_ALIASES = 20
_MOST_COLLECTIONS = 2000


def split(text: str, name: str = "") -> tuple[Fields, str]:
    """The fields, by lower-case name, and the body. A head that cannot be read gives only UNREADABLE."""
    import frontmatter  # slow to load, and not needed while no file changes

    text = unix_lines(text)
    top = _ABOVE_THE_HEAD.sub("", text, count=1)
    top = f"---\n{top}" if _HEXO_HEAD.match(top[: limits.FRONT_MATTER_BYTES]) else top
    handler = frontmatter.detect_format(top, _handlers())
    if handler is None:
        return {}, text
    try:
        head, body = handler.split(top)
    except (ValueError, RecursionError):  # it is never closed
        first, _, rest = top.partition("\n")
        return ({UNREADABLE: first} if first.startswith("{") or _FIELD.match(rest) else {}), text
    if len(head) > limits.FRONT_MATTER_BYTES:
        raise Problem("long_front_matter", file=name, limit=limits.FRONT_MATTER_BYTES // 1024)
    try:
        fields = handler.load(head) or {}
    except (ValueError, RecursionError) as error:
        return ({UNREADABLE: str(error)}, body) if _FIELD.search(head) else ({}, text)
    if isinstance(fields, dict):
        return collect(fields.items()), body
    return ({UNREADABLE: head.split()[0]}, body) if _FIELD.search(head) else ({}, text)


def collect(pairs: Iterable[tuple[str, Any]]) -> Fields:
    """A field that is given twice with different values makes the head unreadable."""
    fields: Fields = {}
    for name, value in pairs:
        if fields.setdefault(name.lower(), value) != value:
            fields.setdefault(UNREADABLE, name)
    return fields


def load_yaml(text: str) -> Any:
    """Values stay as typed: 1.10 is not 1.1, and 31 February is no error. A ValueError names the line."""
    import yaml

    # Hexo allows tabs as indents.
    text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)
    # Deep nesting crashes the parser, and aliases of aliases can stand for a billion values.
    aliases = len(re.findall(r"[\s\[,]\*\w+(?=\s*[,\]}\n])", text))
    if aliases > _MOST_ALIASES or sum(map(text.count, ("[", "{", "- -", "? "))) > _MOST_COLLECTIONS:
        raise ValueError(text.split()[0])
    try:
        return yaml.load(text, _yaml_loader())
    except yaml.YAMLError as error:
        place = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        lines = text.split("\n")[: place.line + 1 if place else None]
        raise ValueError("\n".join(lines).strip().rpartition("\n")[2]) from None


@cache
def _yaml_loader() -> Any:
    import yaml

    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        def construct_mapping(self, node: Any, deep: bool = False) -> Fields:
            return collect((str(key), value) for key, value in self.construct_pairs(node, deep))

    return Loader


@cache
def _handlers() -> list["BaseHandler"]:
    from frontmatter.default_handlers import BaseHandler

    class Yaml(BaseHandler):
        FM_BOUNDARY = re.compile(r"^(?:-{3,}(?:yaml|toml|json|js)?|\.{3})[ \t]*$", re.MULTILINE)

        def load(self, fm: str) -> Any:
            return load_yaml(fm)

    class Toml(BaseHandler):  # the library's own needs a package that Python has since replaced
        FM_BOUNDARY = re.compile(r"^\+{3,}[ \t]*$", re.MULTILINE)

        def load(self, fm: str) -> Any:
            return tomllib.loads(fm)

    class Json(BaseHandler):  # the library's own misses a head on one line
        FM_BOUNDARY = re.compile(r'\{\s*"')

        def split(self, text: str) -> tuple[str, str]:
            end = json.JSONDecoder().raw_decode(text)[1]
            return text[:end], text[end:]

        def load(self, fm: str) -> Any:
            return json.loads(fm, object_pairs_hook=collect)

    return [Yaml(), Toml(), Json()]
