"""What a site's settings hand down to its posts: that they are drafts, say, unless they say otherwise."""

import ast
import fnmatch
import glob
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from blog_topics.errors import Problem
from blog_topics.sources import front_matter, marks
from blog_topics.sources.front_matter import Fields
from blog_topics.sources.marks import Mark
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.workspace import read_file

# The key of a default that hides nothing: Hexo publishes posts that are dated in the future.
FUTURE = "(future)"

_NAMES = re.compile(
    r"(?:_config|_quarto|_metadata|\.meta|mkdocs)\.ya?ml|(?:hugo|config)\.(?:toml|ya?ml|json)"
    r"|pelicanconf\.py|publishconf\.py|_index\..*|.*\.11tydata\..*|\.eleventyignore"
)


class Default(NamedTuple):
    pattern: str  # a regular expression, which is searched for in a post's full path
    mark: Mark | None  # None where it lifts the mark of a wider default
    key: str = ""  # the field by which a post, or a nearer default, overrides it
    tag: str = ""  # it is only for posts with this tag
    is_certain: bool = True  # False where it may be meant for only some of these posts

    def reaches(self, path: str, tags: list[str]) -> bool:
        has_tag = not self.tag or self.tag in map(str.lower, tags)
        return has_tag and re.search(self.pattern, path, re.IGNORECASE) is not None


def is_settings(name: str, folder_name: str) -> bool:
    return name == f"{folder_name}.json" or _NAMES.fullmatch(name) is not None


def read_defaults(paths: Iterable[Path]) -> list[Default]:
    """The widest first, so that a nearer one overrides it."""
    ordered = sorted(paths, key=lambda path: (len(_folder_of(path).parts), path))
    found = [default for path in ordered for default in _read(path)]
    that_matter = {FUTURE, *(default.key for default in found if default.mark)}
    return [default for default in found if default.key in that_matter]


def _read(path: Path) -> list[Default]:
    try:
        text = unix_lines(decode(read_file(path, path.name) or b"", path.name))
    except Problem:
        return [Default(_below(path, "*"), Mark("private", "setting", path.name), is_certain=False)]
    try:
        return list(_READERS.get(path.name.partition(".")[0], _for_the_folder)(text, path))
    except (Problem, ValueError, SyntaxError, RecursionError, TypeError, AttributeError, KeyError):
        return list(_suspected(text, path))


def _jekyll_or_hexo(text: str, path: Path) -> Iterator[Default]:
    settings = _load(text, path)
    rules = [(rule.get("scope") or {}, rule.get("values")) for rule in _listed(settings.get("defaults"))]
    for scope, values in sorted(rules, key=lambda rule: (len(rule[0].get("path", "")), "type" in rule[0])):
        place, kind = scope.get("path", "").strip("./"), scope.get("type", "")
        if kind and "_" not in place:
            place += f"*_{kind}*"  # the type "posts" is the folder _posts
        yield from _handed_down(path, place or "*", values)

    left_out = _listed(settings.get("exclude")) + _listed(settings.get("skip_render"))
    yield from _left_out(path, [*left_out, *(f"source/{place}" for place in left_out)])
    encrypt = settings.get("encrypt")
    for tag in _listed(encrypt.get("tags")) if isinstance(encrypt, dict) else ():
        yield Default(_below(path, "*"), Mark("locked", "setting", path.name), tag=tag["name"].lower())
    if not marks.is_no(settings.get("future")):
        yield Default(_below(path, "source/_posts"), None, FUTURE)


def _hugo(text: str, path: Path) -> Iterator[Default]:
    """The settings of the site, or the `_index.md` of a section, which Zola has too."""
    is_section = path.name.startswith("_index.")
    if not (is_section or re.search(r"(?i)cascade|ignoreFiles", text)):
        return  # any program's settings may be called config
    settings = _load(text, path)
    for rule in reversed(_listed(settings.get("cascade"))):  # the first that matches wins
        target = rule.get("target") or rule.get("_target") or {}
        place = target.get("path", "")
        if not re.search(r"page|\*", target.get("kind", "page")):
            continue
        if target.keys() - {"path", "kind"} or "{" in place or (place and is_section):
            yield from _handed_down(path, "*", rule, is_certain=False)
        else:
            yield from _handed_down(path, f"content/{place.lstrip('/')}" if place else "*", rule)

    for pattern in _listed(settings.get("ignorefiles")):
        yield from _ignored_by_hugo(pattern, path)
    if is_section and marks.is_yes(settings.get("draft")):
        # Zola leaves out all of such a section. Whether Hugo does depends on its version.
        is_zola = any((up / name).exists() for up in path.parents[:6] for name in ("zola.toml", "templates"))
        yield Default(_below(path, "*"), Mark("draft", "setting", path.name), is_certain=is_zola)


def _ignored_by_hugo(pattern: str, path: Path) -> Iterator[Default]:
    """`pattern` is a regular expression for the full path of a file, or of a folder in the site."""
    draft, site = Mark("draft", "setting", path.name), re.escape(_folder_of(path).as_posix())
    try:
        ignored = re.compile(f"{pattern}|^{site}.*(?:{pattern.replace('$', '/')})", re.IGNORECASE)
    except re.error:  # it is in Go's dialect
        yield Default(_below(path, "*"), draft, is_certain=False)
        return
    # blogdown hides its sources from Hugo in this way, and they are the posts.
    if not any(map(ignored.search, ("a.Rmd", "a.Rmarkdown", "a.qmd"))):
        yield Default(ignored.pattern, draft)


def _pelican(text: str, path: Path) -> Iterator[Default]:
    """Its settings are Python, which is read and never run."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Assign) and "METADATA" in (name := ast.unparse(node.targets[0])):
            try:
                value = ast.literal_eval(node.value)
                for place, fields in (value if name == "EXTRA_PATH_METADATA" else {"": value}).items():
                    yield from _handed_down(path, f"*{place}", dict(fields))
            except (ValueError, TypeError):
                yield from _suspected(ast.unparse(node), path)


def _quarto(text: str, path: Path) -> Iterator[Default]:
    for key, names in marks.flattened(_load(text, path)):
        if key == "drafts":
            yield from _left_out(path, _listed(names))


def _mkdocs(text: str, path: Path) -> Iterator[Default]:
    settings = _load(text, path)
    lines = _lines(f"{settings.get('draft_docs', '')}\n{settings.get('exclude_docs', '')}")
    return _left_out(path, [f"*/{line}" for line in lines])


def _for_the_folder(text: str, path: Path) -> Iterator[Default]:
    """MkDocs' .meta.yml, Quarto's _metadata.yml, and Eleventy's files for a folder or for one post."""
    if path.name == ".eleventyignore":
        return _left_out(path, _lines(text))
    fields, stem = _load(text, path), path.name.partition(".11tydata.")[0]
    if stem.endswith(".json"):  # it may be other data, such as a list of posts
        fields = {
            key: value for key, value in fields.items() if isinstance(value, str | bool) or key == "tags"
        }
    return _handed_down(path, "*" if stem in (path.name, path.parent.name) else stem, fields)


def _handed_down(path: Path, place: str, fields: Any, *, is_certain: bool = True) -> Iterator[Default]:
    pattern = _below(path, place)
    for key, value in marks.flattened(fields):
        if key in ("tags", "categories"):  # a post adds to these, and cannot override them
            if mark := marks.in_tags(map(str, _listed(value))):
                yield Default(pattern, Mark(mark.kind, "setting", path.name), is_certain=is_certain)
        elif mark := marks.in_field(key, value):
            yield Default(pattern, Mark(mark.kind, "default", path.name), key, is_certain=is_certain)
        elif is_certain:
            yield Default(pattern, None, key)


def _suspected(text: str, path: Path) -> Iterator[Default]:
    """What cannot be read is searched for marks. Which posts they are meant for is then unknown."""
    for key, value in re.findall(r"\b(\w++)[\"'\]]*\s*[:=]\W*+(?=(\w+))", text):
        yield from _handed_down(path, "*", {key: value}, is_certain=False)


def _left_out(path: Path, places: list[str]) -> Iterator[Default]:
    return (Default(_below(path, place), Mark("draft", "setting", path.name)) for place in places if place)


def _below(path: Path, place: str) -> str:
    """The pattern for `place`, a file or folder with wildcards, as the settings at `path` name it."""
    folder = glob.escape(_folder_of(path).as_posix().rstrip("/"))
    place = place.removeprefix("./").strip("/").replace("**/", "*")
    return "|".join("^" + fnmatch.translate(f"{folder}/{place}{ending}") for ending in ("", "/*", ".*"))


def _folder_of(path: Path) -> Path:
    """Hugo's settings may be in config/_default."""
    return path.parent.parent.parent if path.parent.name == "_default" else path.parent


def _load(text: str, path: Path) -> Fields:
    if path.suffix in (".yml", ".yaml"):
        return front_matter.load_yaml(text)
    if path.suffix == ".toml":
        return front_matter.load_toml(text)
    if path.suffix == ".json":
        settings = json.loads(text)
        return front_matter.collect(settings.items()) if isinstance(settings, dict) else {}
    fields, _ = front_matter.split(text, path.name)
    if marks.UNREADABLE in fields or not path.name.startswith("_index."):  # JavaScript is never run
        raise ValueError(path.name)
    return fields


def _lines(text: str) -> list[str]:
    """Patterns as in .gitignore, less the comments."""
    return [pattern for line in text.splitlines() if (pattern := line.partition("#")[0].strip(" /"))]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None or value in marks.BLANK else [value]


_READERS: dict[str, Callable[[str, Path], Iterator[Default]]] = {
    "_config": _jekyll_or_hexo,
    "_index": _hugo,
    "hugo": _hugo,
    "config": _hugo,
    "pelicanconf": _pelican,
    "publishconf": _pelican,
    "_quarto": _quarto,
    "mkdocs": _mkdocs,
}
