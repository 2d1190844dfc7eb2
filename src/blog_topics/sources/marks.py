"""The words that mark a post as a draft, private, locked or paid, and the places where they count.

A word is a mark where it stands alone, as a label does. In "Private methods in Go" it is only a word.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese, one_line, outgoing, plain_width, shorten

Kind = Literal["draft", "private", "locked", "paid"]

UNREADABLE = "?"  # the field that stands for a head that cannot be read. Its value says where
BLANK = ("", "null", "~", "none", "nil")

_WORDS: dict[Kind, str] = {
    "draft": "draft drafts unpublished unfinished wip trash trashed deleted headless workinprogress "
    "notpublished donotpublish 草稿 初稿 未发布 未發布 未發佈 未发表 待发布 待发表 "
    "写作中 未完成 已删除 回收站",
    "private": "private hidden hide secret confidential unlisted "
    "私密 私人 隐藏 隱藏 保密 未公开 不公开 不公開 仅自己可见",
    "locked": "locked protected password passwd pwd encrypt encrypted encryption encryptor "
    "加密 密码 密碼 密码保护",
    "paid": "paid premium paywall paywalled members subscriber subscribers paidsubscribers "
    "付费 付費 会员 會員 会员专享 付费专享",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# People also write about these, so they are no mark as a tag, a label or a name.
_SUBJECTS = "headless hide password passwd pwd encrypt encryption subscriber 加密 密码 密碼 会员 會員"
# These also count as part of a key. The others do not: `hiddenFromHomePage` and `draftDate` hide nothing.
_IN_KEYS = "private secret confidential unlisted protected password passwd encrypt premium paywall 密码 密碼"
# These add nothing to a label: "01 My Drafts", "is_draft", "members only", 私密日记.
_FILLER = re.compile(
    r"\b(?:my|is|old|only|first|rough|post|article|note|blog|content|diary|journal|stuff)s?\b"
    r"|我的|是否|文章|日[记記]|[笔筆][记記]|[内內]容|可见$(?<!自己可见)|箱|[\d ]"
)

_YES = "true yes y on 1 是 wahr vrai ✓ ✔ ✅"
_NO = "false no n off never 0 否 falsch faux ✗ ❌"
_PUBLISHED = (
    "published publish public posted live released online sent done complete completed finished final "
    "updated evergreen featured 已发布 已发表 已发 发布 已完成 完成 "
    "完结 已完结 连载中 已更新 已上线 公开 正常 已發布 已發佈 已發表 公開 所有人 everyone everybody all free"
)
_STATUS_KEYS = "status poststatus 状态 狀態 发布状态"
_VISIBILITY_KEYS = "visibility access 可见性 可见范围 权限"
# The keys that hide a post by saying no, as in `published: false`.
_HIDDEN_BY_NO: dict[Kind, str] = {
    "draft": "published publish ispublished dgpublish render permalink 已发布 是否发布 发布",
    "private": "public ispublic listed visible 公开 是否公开",
}
_LABEL = re.compile(r"[\[【〔]([^\[\]【】〔〕]{1,20})[\]】〕]")
_WORDPRESS = ("Private", "Protected")
_ASIDE = re.compile(r"(?<=\()[^()]{1,20}(?=\))|^[^:]{1,20}?(?=:| - )|(?<= - )DRAFT$")


class Mark(NamedTuple):
    kind: Kind
    place: str  # where it stands, which is also the name of its message
    name: str = ""  # as the blogger wrote it

    @property
    def is_draft(self) -> bool:
        """Nothing shows that it is published, as with a note in 私密日记/, so even its title is withheld."""
        return self.kind == "draft" or (self.place in ("folder", "file") and self.kind != "paid")

    def sentence(self) -> str:
        """Names the mark, and the edit that lifts it."""
        name = shorten(one_line(outgoing(self.name)), 80)
        return say(f"mark.{self.place}", name=name, kind=say(f"mark_kind.{self.kind}"))


def strongest(marks: Iterable[Mark | None]) -> Mark | None:
    """The first that makes a draft, or else the first."""
    return min(filter(None, marks), key=lambda mark: not mark.is_draft, default=None)


def kind_of(label: str) -> Kind | None:
    """What a tag, label or name says, if it says nothing else."""
    word = _bare(label)
    return None if word in _SUBJECTS.split() else _KINDS.get(word)


def in_fields(fields: Mapping[str, Any]) -> Mark | None:
    """In front matter or an export's metadata, at any depth."""
    return strongest(in_field(key, value) for key, value in flattened(fields))


def in_field(key: str, value: Any) -> Mark | None:
    name, text = "".join(_split(key)), str(value).strip().lower()
    if key == UNREADABLE:
        return Mark("draft", "unreadable", str(value))
    if text in BLANK or value in ([], {}):
        return None
    if name in _STATUS_KEYS.split():
        status = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        mark = Mark(_KINDS.get(_bare(status), "draft"), "status", f"{key}: {status}")
        return None if is_published(status) else mark
    if kind := _kind_of_key(key):
        # A password of 0 or "no" is still a password. MkDocs' `hide` lists parts of the page.
        is_off = text == "false" if re.search("passw|密[码碼]", name) else is_no(text)
        return None if is_off or (isinstance(value, list) and kind != "locked") else Mark(kind, "field", key)
    kind = None if isinstance(value, dict | list) else _kind_of_value(name, text)
    return Mark(kind, "value", f"{key}: {text}") if kind else None


def _kind_of_value(key: str, value: str) -> Kind | None:
    if key in _VISIBILITY_KEYS.split():
        return None if is_published(value) else kind_of(value) or "private"
    if key in ("audience", "state", "stage", "type", "tier"):
        return kind_of(value)  # any other value is about something else, such as "beginners"
    if (key, value) == ("list", "never"):  # Hugo's
        return "private"
    return next((kind for kind, keys in _HIDDEN_BY_NO.items() if key in keys.split() and is_no(value)), None)


def in_tags(tags: Iterable[str]) -> Mark | None:
    """Obsidian nests its tags, as in #status/draft."""
    kinds = ((kind_of(part), tag) for tag in tags for part in tag.split("/"))
    return strongest(Mark(kind, "tag", tag) for kind, tag in kinds if kind)


def in_title(title: str) -> Mark | None:
    """A label in brackets, or set apart: "[Draft] Moving house", 草稿：搬家."""
    title = plain_width(title)
    # "Editors (paid)" and "Secret: a review" are ordinary titles. "Private:" is WordPress's own label.
    asides = (aside for aside in _ASIDE.findall(title) if _is_never_a_subject(aside) or aside in _WORDPRESS)
    labels = [*_LABEL.findall(title), *asides]
    return strongest(Mark(kind, "label", label) for label in labels if (kind := kind_of(label)))


def in_folder_name(name: str) -> Mark | None:
    kind = kind_of(name)
    return Mark(kind, "folder", name) if kind else None


def in_file_name(stem: str, title: str = "") -> Mark | None:
    """`title` is the one that the post states. A word that is in it too is part of the subject."""
    words, title_words = ([word for word in _split(text) if not word.isdigit()] for text in (stem, title))
    labels = [*stem.split(".")[1:], *_LABEL.findall(plain_width(stem))]
    for word in words[:1] + words[-1:]:
        rest = [other for other in words if other != word]
        # An English slug may well start with "private" or "hidden", under a title in any language.
        is_label = _is_never_a_subject(word) or rest == title_words or words == ["private"]
        if is_label and word not in title.lower():
            labels.append(word)
    return strongest(Mark(kind, "file", label) for label in labels if (kind := kind_of(label)))


def hides_block(name: str) -> bool:
    """Whether a shortcode, callout or CSS class, such as `hugo-encryptor`, keeps its text from readers."""
    return _kind_of_key(name) is not None


def is_published(status: str) -> bool:
    return is_yes(status) or "".join(_split(status)) in _PUBLISHED.split()


def is_yes(value: Any) -> bool:
    return str(value).strip(" \ufe0f").lower() in _YES.split()


def is_no(value: Any) -> bool:
    return str(value).strip(" \ufe0f").lower() in _NO.split()


def says_published(fields: Mapping[str, Any]) -> bool:
    """Whether a note opts in, as those of a vault have to."""
    keys = ("publish", "dgpublish", "public")
    return any("".join(_split(key)) in keys and is_yes(value) for key, value in fields.items())


def flattened(fields: Any, *, is_own: bool = True) -> Iterator[tuple[str, Any]]:
    """Each field at any depth, less those that are about something else, such as a book or a picture."""
    for key, value in fields.items() if isinstance(fields, Mapping) else ():
        name = str(key)
        if name != "cover" and (is_own or name != "status" or kind_of(str(value))):
            yield name, value
            for item in value if isinstance(value, list) else [value]:
                yield from flattened(item, is_own=name in ("params", "extra", "meta", "metadata"))


@lru_cache(maxsize=1024)
def _kind_of_key(key: str) -> Kind | None:
    """A key may have lost its capitals, as in `isdraft`."""
    name = re.sub(r"^is|only$", "", _bare(key))
    return _KINDS.get(name) or next((_KINDS[word] for word in _IN_KEYS.split() if word in name), None)


def _is_never_a_subject(label: str) -> bool:
    """Chinese has no spaces, so a word of it that is set apart was meant as a label."""
    return _bare(label) in ("draft", "wip", "unpublished") or is_chinese(label)


@lru_cache(maxsize=4096)
def _bare(label: str) -> str:
    return _FILLER.sub("", " ".join(_split(label)))


@lru_cache(maxsize=4096)
def _split(name: str) -> tuple[str, ...]:
    """The words of `isDraft`, `is_draft` or "Is draft", in lower case."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain_width(name[:200])).lower()))
