"""What a site's settings hand down to its posts: that they are drafts, say, unless they say otherwise."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from blog_topics.errors import Problem
from blog_topics.sources import front_matter, marks
from blog_topics.sources.front_matter import Fields
from blog_topics.sources.marks import Mark
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.workspace import read_file


class Default(NamedTuple):
    folder: str  # a full path, with a slash at its end
    pattern: str | None  # for paths below it. None where it cannot be told which posts are meant
    key: str  # the field by which a post, or a nearer default, overrides it
    mark: Mark | None  # None where it lifts the mark of a wider default
    tag: str = ""  # it is only for posts with this tag

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Default":
        default = cls._make(saved)
        return default._replace(mark=default.mark and Mark(*default.mark))

    def reaches(self, path: str, tags: list[str]) -> bool:
        if not path.startswith(self.folder) or (self.tag and self.tag not in map(str.lower, tags)):
            return False
        name, pattern = path.removeprefix(self.folder).lower(), (self.pattern or "*").lower().strip("/")
        return any(fnmatchcase(name, pattern + ending) for ending in ("", "/*", ".*"))


# The key of a default that hides nothing: Hexo publishes posts that are dated in the future.
FUTURE = "(future)"

# A pattern, and the fields that it gives to the posts that match it.
Rule = tuple[str | None, Any]


def read_defaults(path: Path) -> list[Default]:
    """The widest first. What cannot be read or run is searched for marks, whose scope is then unknown."""
    site = path.parent.parent.parent if path.parent.name == "_default" else path.parent
    folder = site.as_posix().rstrip("/") + "/"
    reader = _READERS.get(path.name.partition(".")[0], _for_the_folder)
    try:
        text = unix_lines(decode(read_file(path, path.name) or b"", path.name))
    except Problem:
        return [Default(folder, None, "", Mark("private", "setting", path.name))]
    if path.stem == "config" and "cascade" not in text:
        return []  # any program's settings may have that name
    try:
        if path.suffix == ".py":  # Pelican's, which is read and never run
            lines = (ast.unparse(node) for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Assign))
            text = "\n".join(line for line in lines if "METADATA" in line.partition("=")[0])
        settings = _load(text, path)
        rules, fixed = list(reader(settings, path)), list(_fixed(settings, path, folder))
    except (Problem, ValueError, SyntaxError, RecursionError, TypeError, AttributeError, KeyError):
        pairs = re.findall(r"\b(\w++)[\"']?\s*[:=]\W*+(\w+)", text)
        rules, fixed = [(None, {key: value}) for key, value in pairs], []
    found = []
    for pattern, fields in rules:
        for key, value in marks.flattened(fields):
            is_tags = key in ("tags", "categories")
            mark = marks.in_tags(map(str, _listed(value))) if is_tags else marks.in_field(key, value)
            mark = mark and Mark(mark.kind, "setting" if is_tags else "default", path.name)
            if mark or (pattern is not None and not is_tags):
                found.append(Default(folder, pattern, "" if is_tags else key, mark))
    return found + fixed


def is_settings(name: str, folder_name: str) -> bool:
    return (
        name in _NAMES or name.startswith("_index.") or ".11tydata." in name or name == f"{folder_name}.json"
    )


def _load(text: str, path: Path) -> Any:
    if path.suffix == ".py":
        assignments = (line.partition(" = ") for line in text.splitlines())
        return {name: ast.literal_eval(value) for name, _, value in assignments}
    if path.name.startswith("_index."):
        fields = front_matter.split(text, path.name)[0]
        if marks.UNREADABLE not in fields:
            return fields
    elif path.suffix in (".yml", ".yaml"):
        return front_matter.load_yaml(text) or {}
    elif path.suffix in (".toml", ".json"):
        return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    raise ValueError(path.name)


def _for_the_folder(settings: Fields, path: Path) -> Iterator[Rule]:
    """MkDocs' .meta.yml, Quarto's _metadata.yml, and Eleventy's data for a folder or for one post."""
    stem = path.name.partition(".11tydata.")[0]
    if stem.endswith(".json") and isinstance(settings, dict):  # it may be other data, such as a list of posts
        settings = {
            key: value for key, value in settings.items() if isinstance(value, str | bool) or key == "tags"
        }
    yield ("*" if stem in (path.name, path.parent.name) else stem), settings


def _jekyll(settings: Fields, path: Path) -> Iterator[Rule]:
    rules = [(rule.get("scope") or {}, rule.get("values")) for rule in _listed(settings.get("defaults"))]
    for scope, values in sorted(rules, key=lambda rule: (len(rule[0].get("path", "")), "type" in rule[0])):
        place, kind = scope.get("path", "").strip("./"), scope.get("type", "").removesuffix("s")
        if not place or (kind and "_" not in place):
            yield (f"{place}*_{kind}*" if kind else "*"), values
        elif kind != "page":
            yield place, values


def _hugo(settings: Fields, path: Path) -> Iterator[Rule]:
    """The cascade of the site, or of a section. A target's path starts at the folder `content`."""
    above = re.search(r".*/content(/.*)", path.parent.as_posix() + "/")
    for rule in reversed(_listed(settings.get("cascade"))):  # the first that matches wins
        target = rule.get("target") or rule.get("_target") or {}
        glob, kind = target.get("path", "*"), target.get("kind", "page")
        if "page" not in kind and "*" not in kind:
            continue
        if target.keys() - {"path", "kind"} or "{" in glob:
            yield None, rule
        elif glob == "*" or not path.name.startswith("_index."):
            yield (glob if glob == "*" else f"content/{glob.lstrip('/')}"), rule
        else:
            is_below = above and glob.startswith(above[1])
            yield (glob.removeprefix(above[1]) if above and is_below else None), rule


def _pelican(settings: Fields, path: Path) -> Iterator[Rule]:
    for name, value in settings.items():
        if name.startswith("DEFAULT_METADATA"):
            yield "*", {name.partition("'")[2].rstrip("']"): value} if "[" in name else dict(value)
    for place, fields in settings.get("EXTRA_PATH_METADATA", {}).items():
        yield f"*{place}", fields


def _fixed(settings: Any, path: Path, folder: str) -> Iterator[Default]:
    """Settings that no post can override."""
    draft, left_out = Mark("draft", "setting", path.name), list[str]()
    if path.stem == "_config":  # Jekyll's or Hexo's
        left_out = _listed(settings.get("exclude")) + _listed(settings.get("skip_render"))
        left_out += [f"source/{pattern}" for pattern in left_out]
        encrypt = settings.get("encrypt")
        for tag in _listed(encrypt.get("tags")) if isinstance(encrypt, dict) else ():
            yield Default(folder, "*", "", draft._replace(kind="locked"), tag["name"].lower())
        if not marks.is_no(settings.get("future")):
            yield Default(folder, "source/_posts", FUTURE, None)
    elif path.stem == "_quarto":
        left_out = [
            name for key, names in marks.flattened(settings) if key == "drafts" for name in _listed(names)
        ]
    elif path.stem == "mkdocs":  # patterns as in .gitignore
        lines = f"{settings.get('draft_docs', '')}\n{settings.get('exclude_docs', '')}".splitlines()
        left_out = [f"*/{pattern}" for line in lines if (pattern := line.partition("#")[0].strip(" /"))]
    elif path.stem == "_index" and marks.is_yes(settings.get("draft")):
        # Zola leaves out all of such a section. Whether Hugo does depends on its version.
        is_zola = any((up / name).exists() for up in path.parents[:6] for name in ("zola.toml", "templates"))
        yield Default(folder, "*" if is_zola else None, "", draft)
    yield from (Default(folder, pattern.removeprefix("./"), "", draft) for pattern in left_out if pattern)


def _nothing(settings: Fields, path: Path) -> Iterator[Rule]:
    return iter(())


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or value in marks.BLANK else [value]


_READERS: dict[str, Callable[[Fields, Path], Iterator[Rule]]] = {
    "_config": _jekyll,
    "_index": _hugo,
    "hugo": _hugo,
    "config": _hugo,
    "pelicanconf": _pelican,
    "publishconf": _pelican,
    "_quarto": _nothing,
    "mkdocs": _nothing,
}
_NAMES = {
    *(
        f"{stem}.{end}"
        for stem in ("_config", "_quarto", "_metadata", ".meta", "mkdocs")
        for end in ("yml", "yaml")
    ),
    *(f"{stem}.{end}" for stem in ("hugo", "config") for end in ("toml", "yaml", "yml", "json")),
    "pelicanconf.py",
    "publishconf.py",
}
