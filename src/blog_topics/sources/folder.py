"""Finds the files of a folder that may be posts, less those that the blogger or a `.gitignore` leaves out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from blog_topics.errors import Problem
from blog_topics.sources.defaults import is_settings
from blog_topics.sources.post_file import Dialect
from blog_topics.sources.post_formats import READERS
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.workspace import real_path

_NEVER_POSTS = ("node_modules", "__MACOSX", "_site")
_LEVELS_ABOVE = 5  # how far above a folder of posts its site may begin

# Given a path, with a slash after a folder's: True to leave it out, False to keep it, None for no opinion.
Rule = Callable[[str], bool | None]


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path; a stamp changes when its file does
    settings: set[Path] = field(default_factory=set)  # a generator's files, which may hide posts
    top_level: list[str] = field(default_factory=list)  # these names tell which generator it is
    dialect: Dialect = ""
    unreadable: dict[str, str] = field(default_factory=dict)  # with the reason
    left_out: dict[str, str] = field(default_factory=dict)  # on purpose, with the reason
    other_kinds: Counter[str] = field(default_factory=Counter)  # how many files have each other ending


def walk(root: Path, ignore: Collection[str], own: Collection[Path], *, is_imported: bool = False) -> Listing:
    """`own` folders are the program's. A folder of imported posts belongs to no site."""
    root = real_path(root)
    listing = Listing(dialect="imported") if is_imported else _from_above(root)
    walker = _Walker(root, listing, rule_from(ignore) if ignore else None, own)
    walker.enter(root, "", [])
    drafts = root.parent / "_drafts"  # where Jekyll and Hexo keep them
    if root.name == "_posts" and drafts.is_dir() and _is_real(drafts):
        walker.enter(drafts, "../_drafts/", [])
    return listing


@dataclass
class _Walker:
    root: Path
    listing: Listing
    own_rule: Rule | None  # the blogger's, which comes before any .gitignore
    own_folders: Collection[Path]
    seen: int = 0

    def enter(self, folder: Path, prefix: str, git_rules: list[Rule]) -> None:
        """`prefix` is the folder's path from the root. `git_rules` has the nearest first."""
        is_a_site = self.listing.dialect != "imported"
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            if is_a_site and (folder / ".gitignore").is_file():
                patterns = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
                git_rules = [rule_from(patterns, prefix), *git_rules]
        except OSError as error:
            self.listing.unreadable[prefix or "."] = say(
                "error.cannot_read", file=folder, detail=error.strerror
            )
            return
        self.seen += len(entries)
        if self.seen > limits.FOLDER_FILES:
            raise Problem("too_many_files", file=self.root, limit=limits.FOLDER_FILES)
        if prefix.count("/") > limits.NESTING:
            raise Problem("too_deep", file=self.root, limit=limits.NESTING)
        if folder.name == "logseq" and "config.edn" in entries:
            return  # its backups
        if not prefix:
            self.listing.top_level = sorted(entries)
        if is_a_site:
            _note_settings(self.listing, folder, entries)
        for name, entry in entries.items():
            try:
                if not name.startswith(".") and name not in _NEVER_POSTS:
                    self._add(entry, prefix + name, git_rules, entries)
            except OSError as error:
                self.listing.unreadable[prefix + name] = say(
                    "error.cannot_read", file=name, detail=error.strerror
                )

    def _add(
        self, entry: os.DirEntry[str], name: str, git_rules: list[Rule], beside: Collection[str]
    ) -> None:
        ending = os.path.splitext(name)[1].lower()  # noqa: PTH122  (a Path for each file is slow)
        is_a_layout = ending == ".html" and not {"_posts", "_drafts"} & {self.root.name, *name.split("/")}
        if is_folder := entry.is_dir():
            name += "/"
        if not is_folder and (ending not in READERS or is_a_layout):
            self.listing.other_kinds[ending] += 1
        elif is_folder and Path(entry) in self.own_folders:
            return
        elif _is_ignored(name, filter(None, [self.own_rule, *git_rules])):
            self.listing.left_out[name] = say("reason.ignored")
        elif is_folder and _is_real(Path(entry)):
            self.enter(Path(entry), name, git_rules)
        elif (is_folder or entry.is_symlink()) and not _stays_inside(entry, self.root):
            self.listing.unreadable[name.rstrip("/")] = say("reason.leads_out")
        elif _is_rendered(entry.name, beside):
            self.listing.left_out[name] = say("reason.copy")
        elif not is_folder:
            status = entry.stat()
            self.listing.stamps[name] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def rule_from(patterns: Iterable[str], prefix: str = "") -> Rule:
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


def _is_ignored(name: str, rules: Iterable[Rule]) -> bool:
    return next((verdict for rule in rules if (verdict := rule(name)) is not None), False)


def _is_rendered(name: str, beside: Collection[str]) -> bool:
    """R Markdown and Quarto leave a copy beside its source, and only the source says if it is a draft."""
    stem = re.sub(r"(?:\.knit|\.html)?\.(?:html|md|markdown)$", "", name)
    sources = (stem + ending for ending in (".Rmd", ".rmd", ".Rmarkdown", ".qmd"))
    return stem != name and any(source in beside for source in sources)


def _from_above(root: Path) -> Listing:
    """Where only the posts' own folder is given, the site's settings still say what is hidden."""
    listing = Listing()
    if any(os.path.exists(folder / ".obsidian") for folder in root.parents):  # noqa: PTH110  (never raises)
        listing.dialect = "obsidian"
    for folder in root.parents[:_LEVELS_ABOVE]:
        for place in (folder, folder / "config" / "_default"):  # Hugo's settings may be in either
            with suppress(OSError):
                _note_settings(listing, place, os.listdir(place))  # noqa: PTH208
    return listing


def _note_settings(listing: Listing, folder: Path, names: Collection[str]) -> None:
    settings = (folder / name for name in names if is_settings(name, folder.name))
    listing.settings.update(filter(os.path.isfile, settings))
    if ".obsidian" in names:
        listing.dialect = "obsidian"
    elif "logseq" in names and (folder / "logseq" / "config.edn").is_file():
        listing.dialect = "logseq"
    elif "pelicanconf.py" in names:
        listing.dialect = listing.dialect or "pelican"


def _is_real(folder: Path) -> bool:
    """Not a link, nor one of Windows' junctions."""
    return real_path(folder) == folder


def _stays_inside(entry: os.DirEntry[str], root: Path) -> bool:
    """A hidden file such as `.env` counts as outside."""
    target = real_path(Path(entry))
    return target.is_relative_to(root) and not any(p.startswith(".") for p in target.relative_to(root).parts)
