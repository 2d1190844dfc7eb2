"""Which files of a folder are published posts, and which of them the site keeps from its readers.

`walk` finds the files that may be posts, less those that the blogger or a `.gitignore` leaves out.
`Site` then says what each of them is.
"""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from blog_topics.errors import Problem
from blog_topics.sources.front_matter import UNCLEAR, at_any_depth, read_yaml
from blog_topics.sources.post_file import PRIVATE_NAMES, Facts, is_draft, is_no, private_sign
from blog_topics.sources.post_formats import READERS
from blog_topics.text import limits
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese
from blog_topics.workspace import read_file, real_path

_NEVER_POSTS = ("node_modules", "__MACOSX", "_site")
_SETTINGS = ("_config.yml", "_quarto.yml", "_quarto.yaml", "_metadata.yml", "_metadata.yaml")

# Given a path, with a slash after a folder's: True to leave it out, False to keep it, None for no opinion.
Rule = Callable[[str], bool | None]


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path; a stamp changes when its file does
    settings: dict[str, str] = field(default_factory=dict)  # the stamps of a generator's files, by full path
    top_level: list[str] = field(default_factory=list)  # these names tell which generator it is
    is_vault: bool = False  # Obsidian's
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason
    left_out: dict[str, str] = field(default_factory=dict)  # on purpose, with the reason
    other_kinds: Counter[str] = field(default_factory=Counter)  # how many files have each other ending


def walk(root: Path, ignore: Collection[str], own: Collection[Path], *, confined: bool) -> Listing:
    """`own` folders are the program's. `confined` keeps a link from leading out of the folder."""
    root = real_path(root)
    listing, seen = _from_above(root), 0
    own_rules = [_rule_from(ignore)] if ignore else []
    waiting: list[tuple[Path, str, list[Rule]]] = [(root, "", [])]
    drafts = root.with_name("_drafts") if root.name == "_posts" else None
    if confined and drafts and drafts.is_dir() and _is_real(drafts):
        waiting.append((drafts, "../_drafts/", []))  # where Jekyll and Hexo keep them

    while waiting:
        folder, prefix, git_rules = waiting.pop()
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            if (folder / ".gitignore").is_file():
                patterns = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
                git_rules = [_rule_from(patterns, prefix), *git_rules]
        except OSError as error:
            listing.unreadable[prefix or "."] = say("error.cannot_read", file=folder, detail=error.strerror)
            continue
        if prefix.count("/") > limits.NESTING:
            raise Problem("too_deep", file=root, limit=limits.NESTING)
        if (seen := seen + len(entries)) > limits.FOLDER_FILES:
            raise Problem("too_many_files", file=root, limit=limits.FOLDER_FILES)
        if folder.name == "logseq" and "config.edn" in entries:
            continue  # its backups
        if not prefix:
            listing.top_level = sorted(entries)
        listing.is_vault |= ".obsidian" in entries
        has_html_posts = {"_posts", "_drafts"} & {root.name, *prefix.split("/")}

        for entry in entries.values():
            if entry.name.startswith(".") or entry.name in _NEVER_POSTS:
                continue
            ending = os.path.splitext(entry.name)[1].lower()  # noqa: PTH122  (a Path for each file is slow)
            name = prefix + entry.name
            try:
                if is_folder := entry.is_dir():
                    name += "/"
                if entry.name in _SETTINGS:
                    listing.settings[entry.path] = _stamp(entry.stat())
                elif not is_folder and (ending not in READERS or (ending == ".html" and not has_html_posts)):
                    listing.other_kinds[ending] += 1
                elif is_folder and Path(entry) in own:
                    continue
                elif _is_ignored(name, [*own_rules, *git_rules]):
                    listing.left_out[name] = say("reason.ignored")
                elif is_folder and _is_real(Path(entry)):
                    waiting.append((Path(entry), name, git_rules))
                elif confined and (is_folder or entry.is_symlink()) and not _stays_inside(entry, root):
                    listing.unreadable[name.rstrip("/")] = say("reason.leads_out")
                elif _is_rendered(entry.name, entries):
                    listing.left_out[name] = say("reason.copy")
                elif not is_folder:
                    listing.stamps[name] = _stamp(entry.stat())
            except OSError as error:
                listing.unreadable[name] = say("error.cannot_read", file=name, detail=error.strerror)
    return listing


def _rule_from(patterns: Iterable[str], prefix: str = "") -> Rule:
    """Patterns as in `.gitignore`, in any case of letters, as on Windows and macOS."""
    from pathspec import GitIgnoreSpec  # slow to load

    spec = GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns if is_pattern(pattern))
    return lambda name: spec.check_file(name.removeprefix(prefix).lower()).include


def is_pattern(line: str) -> bool:
    """Git passes over a line that is not."""
    from pathspec import GitIgnoreSpec

    with suppress(ValueError, re.error):
        patterns = GitIgnoreSpec.from_lines([line.lower()]).patterns
        return any(pattern.include is not None for pattern in patterns)
    return False


def _is_ignored(name: str, rules: list[Rule]) -> bool:
    return next((verdict for rule in rules if (verdict := rule(name)) is not None), False)


def _is_rendered(name: str, beside: Collection[str]) -> bool:
    """R Markdown and Quarto leave a copy beside its source, and only the source says if it is a draft."""
    stem = re.sub(r"(?:\.knit|\.html)?\.(?:html|md|markdown)$", "", name)
    sources = (stem + ending for ending in (".Rmd", ".rmd", ".Rmarkdown", ".qmd"))
    return stem != name and any(source in beside for source in sources)


def _from_above(root: Path) -> Listing:
    """Where only the posts' own folder is given, the site's settings still say what is hidden."""
    listing = Listing(is_vault=any(os.path.exists(folder / ".obsidian") for folder in root.parents))  # noqa: PTH110
    for path in (folder / name for folder in root.parents[:3] for name in _SETTINGS):
        with suppress(OSError):
            listing.settings[str(path)] = _stamp(path.stat())
    return listing


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _is_real(folder: Path) -> bool:
    """Not a link, nor one of Windows' junctions."""
    return real_path(folder) == folder


def _stays_inside(entry: os.DirEntry[str], root: Path) -> bool:
    """A hidden file such as `.env` counts as outside."""
    target = real_path(Path(entry))
    return target.is_relative_to(root) and not any(p.startswith(".") for p in target.relative_to(root).parts)


# What each file is


# All but the first are also the names of the reasons for skipping a file.
Role = Literal[
    "post", "draft", "scheduled", "expired", "page", "resource", "template", "translation", "empty"
]

_PAGES = {"about", "404", "license", "changelog", "contributing", "archives", "tags", "categories", "friends"}
_FOR_CODING_TOOLS = ("AGENTS.", "CLAUDE.", "GEMINI.", "SKILL.", "CODE_OF_CONDUCT.", "SECURITY.")
_TEMPLATES = {"archetypes", "scaffolds", "templates", "_templates", "template", "_template", "模板", "模版"}
_BLANK = re.compile(r"(?:\{\{|<%).*(?:\}\}|%>)")  # which a template leaves to be filled in
_DRAFT_FOLDERS = {"draft", "drafts", "unpublished", "草稿", "草稿箱", "未发布"}
_REGION = r"(?:[-_](?:cn|tw|hk|us|gb|br|hans|hant))?"
# `en/post.md`, `post.en.md` or `post-en.md`. After a dash, "it" and "de" are more likely words.
_LANGUAGE = re.compile(
    rf"(?:(?<![^/])|\.)((?:en|zh|cn|tw|ja|jp|ko|fr|de|es|it|pt|ru){_REGION})(?:/|$)|[-_]((?:en|zh|cn|ja|ko){_REGION})$"
)
_ALSO_SUBJECTS = re.compile(r"(?:^|/)(?:it|es|de|pt)/")  # information technology, Elasticsearch…


class Setting(NamedTuple):
    """What a generator's settings say of the posts whose full path has this start."""

    start: str
    says: Literal["draft", "draft by default", "private", "private tag", "future is published"]
    mark: str = ""  # the tag, or the file that says so


def read_settings(path: Path) -> list[Setting]:
    """Hexo's `_config.yml`, or Quarto's `_quarto.yml` or `_metadata.yml`."""
    here = path.parent.as_posix() + "/"
    all_private = Setting(here, "private", path.name)
    try:
        text = unix_lines(decode(read_file(path, path.name) or b"", path.name))
    except Problem:
        return [all_private]
    fields = read_yaml(text)
    if UNCLEAR in fields and re.search(r"(?m)^\s*(?:encrypt|drafts?) *:", text):
        return [all_private]

    if path.stem == "_config":
        locked = [str(tag) for key, tag in at_any_depth(fields.get("encrypt")) if key == "name"]
        found = [Setting(here, "private tag", tag) for tag in locked]
        if not is_no(fields.get("future")):
            found.append(Setting(f"{here}source/_posts/", "future is published"))
        return found
    listed = (value for key, value in at_any_depth(fields) if key == "drafts" and value)
    drafts = (str(name) for value in listed for name in (value if isinstance(value, list) else [value]))
    found = [Setting(posixpath.normpath(here + name.partition("*")[0]), "draft") for name in drafts]
    if path.stem == "_metadata" and is_draft(fields):
        found.append(Setting(here, "draft by default"))
    if path.stem == "_metadata" and private_sign(fields, []):
        found.append(all_private)
    return found


class Site:
    def __init__(
        self, root: Path, files: dict[str, Facts], top_level: list[str], settings: list[Setting]
    ) -> None:
        def has(*starts: str) -> bool:
            return any(name.startswith(starts) for name in top_level)

        self._root, self._files, self._settings = real_path(root).as_posix(), files, list(settings)
        is_zola = has("zola.toml") or (has("config.toml") and "templates" in top_level)
        is_logseq = "logseq" in top_level
        self._is_hugo = has("hugo.", "archetypes") or (
            has("config") and "content" in top_level and not is_zola
        )
        self._has_one_home = has("_config.", "config", "hugo.", "zola.", "pelican") or is_logseq
        # Where the generator keeps its posts, for when the whole site's folder is given.
        homes = ["source/_posts/", "_posts/"]
        if has("astro."):
            homes += ["src/"]
        if is_logseq:
            homes += ["pages/"]
        if self._has_one_home or has("package.json", "astro."):
            homes += ["src/content/", "content/"]
        self._home = next((home for home in homes if any(name.startswith(home) for name in files)), "")

        # In a vault, a note is published only if it says so. Where none does, nothing can be told.
        self._needs_opt_in = has(".obsidian", "logseq") and any(facts.opts_in for facts in files.values())

        self._bundles: set[str] = set()
        for name, facts in files.items():
            folder, _, file = name.rpartition("/")
            # Other generators use index.md for a section, which has no date.
            is_a_bundle = file.startswith("index.") and (self._is_hugo or facts.date)
            if is_a_bundle and f"{folder}/" not in ("/", self._home):
                self._bundles.add(folder)
            section = f"{self._root}/{name.removesuffix(file)}"
            if file.startswith("_index.") and (facts.drafts_below or (is_zola and facts.draft)):
                self._settings.append(Setting(section, "draft by default"))
            if file.startswith("_index.") and facts.private_below:
                self._settings.append(Setting(section, "private", name))

    def roles(self, today: date) -> dict[str, Role]:
        roles = {name: self._role_of(name, facts, today.isoformat()) for name, facts in self._files.items()}
        candidates = {name: self._files[name] for name, role in roles.items() if role in ("post", "draft")}
        return roles | dict.fromkeys(_translations(candidates, roles), "translation")

    def why_private(self, name: str) -> str:
        """Names the field, tag, folder or file that makes this post private. Empty if nothing does."""
        facts = self._files[name]
        tags = [tag.lower() for tag in facts.tags]
        locked = [tag for tag in self._said(name, "private tag") if tag.lower() in tags]
        folders = [f"{part}/" for part in name.split("/")[:-1] if part.lower() in PRIVATE_NAMES]
        if mark := facts.private or next(iter(locked + folders + self._said(name, "private")), ""):
            return say("reason.marked_private", mark=mark)
        return say("reason.no_opt_in") if self._needs_opt_in and not facts.opts_in else ""

    def _said(self, name: str, says: str) -> list[str]:
        """The mark of each setting that says this of the post."""
        path = f"{self._root}/{name}"
        return [one.mark for one in self._settings if one.says == says and path.startswith(one.start)]

    def _role_of(self, name: str, facts: Facts, today: str) -> Role:
        *folders, stem = _without_language(name).split("/")
        has_blank = _BLANK.fullmatch(facts.title) or _BLANK.fullmatch(facts.written_date)
        is_among_templates = not facts.date and _TEMPLATES.intersection([*folders, stem])
        if (has_blank or is_among_templates) and not facts.imported_from:
            return "template"
        if self._is_page(name, folders, stem, facts):
            return "page"
        if self._is_in_a_bundle(name, stem):
            return "resource"
        if facts.draft or facts.unclear or self._said(name, "draft"):
            return "draft"
        if facts.draft is None and self._said(name, "draft by default"):
            return "draft"
        is_set_aside = any(part.startswith("_") and part != "_posts" for part in (*folders, stem))
        if is_set_aside or _DRAFT_FOLDERS.intersection(folders):
            return "draft"
        if facts.empty:
            return "empty"
        is_in_the_future = max(facts.date or "", facts.goes_live or "") > today
        if is_in_the_future and not self._said(name, "future is published"):
            return "scheduled"
        return "expired" if facts.expires and facts.expires <= today else "post"

    def _is_page(self, name: str, folders: list[str], stem: str, facts: Facts) -> bool:
        own_name = folders[-1] if stem == "index" and folders else stem
        is_elsewhere = not name.startswith(self._home) and not {"_posts", "_drafts"} & set(folders)
        is_among_pages = self._home and folders in (["content"], ["content", "pages"], ["src", "pages"])
        is_for_tools = posixpath.basename(name).startswith(_FOR_CODING_TOOLS)
        return (
            facts.page
            or stem == "_index"
            or (stem in ("index", "readme") and not folders)
            or (own_name in _PAGES and len(folders) <= 1)
            or (bool(own_name in _PAGES or is_among_pages or is_for_tools) and not facts.written_date)
            # VuePress and Astro may keep dated posts anywhere.
            or (is_elsewhere and (self._has_one_home or not (facts.date and facts.is_titled)))
        )

    def _is_in_a_bundle(self, name: str, stem: str) -> bool:
        parts = name.split("/")[: -2 if stem == "index" else -1]
        inside = any("/".join(parts[:end]) in self._bundles for end in range(1, len(parts) + 1))
        # Without Hugo's configuration to go by, a dated folder of its own makes a post.
        return inside and (self._is_hugo or stem != "index")


def _without_suffix(name: str) -> str:
    return name.rpartition(".")[0].lower()


def _without_language(name: str) -> str:
    return _LANGUAGE.sub("", _without_suffix(name))


def _translations(files: dict[str, Facts], roles: dict[str, Role]) -> Iterable[str]:
    """Of a post's versions, the original is the unmarked one, else the one in the blog's main language."""
    languages, versions = {}, defaultdict(list)
    for name in files:
        mark = _LANGUAGE.search(_without_suffix(name))
        languages[name] = (mark[1] or mark[2]) if mark else ""
        versions[_without_language(name)].append(name)
    uses = Counter(languages.values())

    def originality(name: str) -> tuple[bool, bool, int, bool]:
        language = languages[name]
        return roles[name] == "post", not language, uses[language], is_chinese(files[name].title)

    for group in (group for group in versions.values() if len(group) > 1):
        original = max(group, key=originality)
        for name in group:
            may_be_a_subject = _ALSO_SUBJECTS.search(name) or _ALSO_SUBJECTS.search(original)
            is_another_post = may_be_a_subject and files[name].date != files[original].date
            if languages[name] != languages[original] and not is_another_post:
                yield name
