"""What each file of a site is: a post, a draft, a page, a template or a translation."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, Literal, NamedTuple

from blog_topics.sources import marks
from blog_topics.sources.defaults import FUTURE, Default
from blog_topics.sources.marks import Mark
from blog_topics.sources.post_file import Dialect, Facts
from blog_topics.text.plain import is_chinese

# All but the first two are also the names of the reasons for skipping a file.
Role = Literal[
    "post", "draft", "scheduled", "expired", "page", "resource", "template", "translation", "empty"
]

_PAGES = {"about", "404", "license", "changelog", "contributing", "archives", "tags", "categories", "friends"}
_FOR_CODING_TOOLS = ("AGENTS.", "CLAUDE.", "GEMINI.", "SKILL.", "CODE_OF_CONDUCT.", "SECURITY.")
_TEMPLATES = {"archetypes", "scaffolds", "templates", "_templates", "template", "_template", "模板", "模版"}
_BLANK = re.compile(r"(?:\{\{|<%).*(?:\}\}|%>)")  # which a template leaves to be filled in
_REGION = r"(?:[-_](?:cn|tw|hk|us|gb|br|hans|hant))?"
# `en/post.md`, `post.en.md` or `post-en.md`. After a dash, "it" and "de" are more likely words.
_LANGUAGE = re.compile(
    rf"(?:(?<![^/])|\.)((?:en|zh|cn|tw|ja|jp|ko|fr|de|es|it|pt|ru){_REGION})(?:/|$)|[-_]((?:en|zh|cn|ja|ko){_REGION})$"
)
_ALSO_SUBJECTS = re.compile(r"(?:^|/)(?:it|es|de|pt)/")  # information technology, Elasticsearch…


class Verdict(NamedTuple):
    role: Role
    mark: Mark | None = None
    may_be_hidden: bool = False


class Site(NamedTuple):
    root: str  # the folder's real path
    top_level: list[str]  # the names in it, which tell the generator
    dialect: Dialect
    defaults: list[Default]

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Site":
        root, top_level, dialect, rows = saved
        defaults = [Default(pattern, mark and Mark(*mark), *rest) for pattern, mark, *rest in rows]
        return cls(root, top_level, dialect, defaults)


class Layout:
    def __init__(self, files: dict[str, Facts], site: Site) -> None:
        root, top_level, dialect, defaults = site

        def has(*starts: str) -> bool:
            return any(name.startswith(starts) for name in top_level)

        self._root, self._files, self._is_imported = root.rstrip("/"), files, dialect == "imported"
        self._defaults = [default for default in defaults if default.key != FUTURE]
        self._future = [default for default in defaults if default.key == FUTURE]
        is_zola = has("zola.toml") or (has("config.toml") and "templates" in top_level)
        is_logseq = "logseq" in top_level
        self._is_hugo = has("hugo.", "archetypes") or (
            has("config") and "content" in top_level and not is_zola
        )
        # These generators publish no post from outside their own folder for posts.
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
        self._needs_opt_in = dialect in ("obsidian", "logseq") and any(
            facts.opts_in for facts in files.values()
        )

        # A bundle is a folder that holds one post, index.md, and the files that belong to it.
        self._bundles: set[str] = set()
        for name, facts in files.items():
            folder, _, file = name.rpartition("/")
            # Other generators use index.md for a section, which has no date.
            is_a_bundle = file.startswith("index.") and (self._is_hugo or facts.date)
            if is_a_bundle and f"{folder}/" not in ("/", self._home):
                self._bundles.add(folder)

    def verdicts(self, today: date) -> dict[str, Verdict]:
        day = today.isoformat()
        verdicts = {name: self._verdict(name, facts, day) for name, facts in self._files.items()}
        if not self._is_imported:
            roles = {name: role for name, (role, _, _) in verdicts.items() if role in ("post", "draft")}
            verdicts |= dict.fromkeys(_translations(self._files, roles), Verdict("translation"))
        return verdicts

    def _verdict(self, name: str, facts: Facts, today: str) -> Verdict:
        if self._is_imported:
            return Verdict("draft" if facts.mark and facts.mark.is_draft else "post", facts.mark)
        *folders, stem = _without_language(name).split("/")
        has_blank = _BLANK.fullmatch(facts.title) or _BLANK.fullmatch(facts.written_date)
        if has_blank or (not facts.date and _TEMPLATES.intersection([*folders, stem])):
            return Verdict("template")
        if self._is_page(name, folders, stem, facts):
            return Verdict("page")
        if self._is_in_a_bundle(name, stem):
            return Verdict("resource")

        path = f"{self._root}/{name}"
        inherited, is_in_doubt = self._inherited(path, facts)
        mark = marks.strongest([facts.mark, *_in_path(name), *inherited])
        if mark and mark.is_draft:
            return Verdict("draft", mark)
        if facts.is_empty:
            return Verdict("empty")
        if self._needs_opt_in and not facts.opts_in:
            return Verdict("draft", Mark("draft", "opt_in"))
        is_in_the_future = max(facts.date or "", facts.goes_live or "") > today
        if is_in_the_future and not any(default.reaches(path, []) for default in self._future):
            return Verdict("scheduled")
        return Verdict("expired" if facts.expires and facts.expires <= today else "post", mark, is_in_doubt)

    def _inherited(self, path: str, facts: Facts) -> tuple[list[Mark | None], bool]:
        """The marks that its site hands down to it, and whether there is one that may be meant for it."""
        by_key: dict[str, Mark | None] = {}
        is_in_doubt = False
        for number, default in enumerate(self._defaults):
            if default.reaches(path, facts.tags) and default.key not in facts.keys.split():
                if not default.is_certain:
                    is_in_doubt = True
                else:
                    by_key[default.key or str(number)] = default.mark  # with no key, nothing overrides it
        return list(by_key.values()), is_in_doubt

    def _is_page(self, name: str, folders: list[str], stem: str, facts: Facts) -> bool:
        own_name = folders[-1] if stem == "index" and folders else stem
        is_elsewhere = not name.startswith(self._home) and not {"_posts", "_drafts"} & set(folders)
        is_among_pages = self._home and folders in (["content"], ["content", "pages"], ["src", "pages"])
        is_for_tools = posixpath.basename(name).startswith(_FOR_CODING_TOOLS)
        return (
            facts.is_page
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


def _in_path(name: str) -> Iterator[Mark | None]:
    """Generators leave out what starts with an underscore."""
    *folders, file = name.split("/")
    for folder in folders:
        is_set_aside = folder.startswith("_") and folder != "_posts"
        yield Mark("draft", "folder", folder) if is_set_aside else marks.in_folder_name(folder)
    if file.startswith("_"):
        yield Mark("draft", "file", "_")


def _without_suffix(name: str) -> str:
    return name.rpartition(".")[0].lower()


def _without_language(name: str) -> str:
    return _LANGUAGE.sub("", _without_suffix(name))


def _translations(files: dict[str, Facts], roles: Mapping[str, Role]) -> Iterable[str]:
    """Of a post's versions, the original has no language in its path, or else the blog's main one."""
    languages, versions = {}, defaultdict(list)
    for name in roles:
        code = _LANGUAGE.search(_without_suffix(name))
        languages[name] = (code[1] or code[2]) if code else ""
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
