"""The linked folder, and who may be sent its text, as `memory.json` records them."""

from dataclasses import dataclass, field, replace
from typing import Any

from blog_topics.models import Json
from blog_topics.workspace import POSTS

# Stands for any chat window or AI app that the blogger pastes into or connects themselves.
WINDOW = "chat window"
# Every yes covers these kinds of file, as they have always been read.
ALWAYS_COVERED = {".md", ".markdown", ".mdx", ".mdown", ".mkd", ".rmd", ".rmarkdown", ".qmd", ".org", ".html"}


@dataclass(frozen=True)
class Link:
    path: str
    encoding: str | None = None
    # By recipient: may it have the text? One that is missing was never asked.
    answers: dict[str, bool] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()  # the other kinds of file, and the imported sources, that the yeses are for

    @property
    def is_own(self) -> bool:
        """Whether this is the folder that imports are saved in."""
        return self.path == POSTS

    def needs_new_yes(self, origin: str) -> bool:
        return any(self.answers.values()) and origin not in ALWAYS_COVERED and origin not in self.covers


def takes_texts(link: Link | None) -> bool:
    """There is one linked folder, so an import saves text only where no other is linked."""
    return link is None or link.is_own


def link_in(document: Json) -> Link | None:
    saved, share = _table(document.get("link")), _table(document.get("share"))
    if not isinstance(saved.get("path"), str) or not saved["path"]:
        return None
    # The answers name their folder, so that editing the path by hand carries no yes along.
    given = _table(share.get("with")) if share.get("folder") == saved["path"] else {}
    answers = {recipient: answer == "text" for recipient, answer in given.items()}
    encoding = str(saved.get("encoding") or "") or None
    return Link(saved["path"], encoding, answers, _texts(saved.get("ignore")), _texts(share.get("covers")))


def put_link(document: Json, link: Link | None) -> None:
    saved = _table(document.pop("link", None))
    document.pop("share", None)
    if link:
        document["link"] = saved | {"path": link.path, "encoding": link.encoding, "ignore": list(link.ignore)}
    if link and link.answers:
        answers = {recipient: "text" if yes else "titles" for recipient, yes in link.answers.items()}
        document["share"] = {"folder": link.path, "with": answers, "covers": list(link.covers)}


def without_old_yeses(restored: Json, present: Json) -> Json:
    """An older memory, keeping only the yeses that still stand. A yes is given, never brought back."""
    old, now, result = link_in(restored), link_in(present), dict(restored)
    if old:
        standing = now if now and now.path == old.path else Link(old.path)
        answers = {whom: yes for whom, yes in old.answers.items() if not yes or standing.answers.get(whom)}
        covers = tuple(origin for origin in old.covers if origin in standing.covers)
        old = replace(old, answers=answers, covers=covers)
    put_link(result, old)
    return result


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(str(item) for item in (value if isinstance(value, list) else [value]) if item)
