"""What one file says about itself. Whether it is a post also depends on its neighbours: see `site`."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from blog_topics.lists import markdown
from blog_topics.sources.fields import is_listed, names_of, plain_name, split_tags, tidy_tags
from blog_topics.sources.front_matter import DATE_FIELDS, UNCLEAR, Fields, at_any_depth
from blog_topics.sources.post_formats import READERS
from blog_topics.sources.promises import Promise, promises_in, stub_sign
from blog_topics.sources.prose import read_body
from blog_topics.text import limits
from blog_topics.text.dates import parse_date
from blog_topics.text.decoding import unix_lines
from blog_topics.text.plain import one_line, outgoing, shorten

_DATE_IN_PATH = re.compile(r"(?<!\d)\d{4}[-/]\d\d?[-/]\d\d?(?!\d)")
_DATE_PREFIX = re.compile(r"\d{4}-\d\d?-\d\d?[-_ ]+")
_LINE_OF_TAGS = re.compile(r"(?m)^(?:#[^\s#]++[ \t]*+)++$")  # as Obsidian has them
_NOTHING = ("", "null", "~", "none", "nil")


class Facts(NamedTuple):
    title: str
    is_titled: bool  # the title is not merely the file's name
    written_date: str
    date: str | None
    tags: list[str]
    summary: str
    url: str
    imported_from: str  # for a post that an import saved
    draft: bool | None  # None where the file does not say, so that its section may
    unclear: str  # the part of its front matter that cannot be read or is given twice
    private: str  # the field or tag that keeps its text at home
    opts_in: bool  # it says that it is published, as a note in a vault has to
    page: bool
    empty: bool
    drafts_below: bool
    private_below: bool
    goes_live: str | None
    expires: str | None
    stub: str | None  # the words that show it to be one; empty where it has none at all
    promises: list[Promise]
    fingerprint: str


def read_post_file(text: str, root: Path, name: str, *, in_vault: bool = False) -> tuple[Facts, str]:
    """The file's facts, and its prose with a paragraph on each line."""
    path = PurePosixPath(name)
    written, source = READERS[path.suffix.lower()](unix_lines(text), path.name)
    fields = {plain_name(key): value for key, value in reversed(written.items())}
    body = read_body(source[: limits.MEGABYTE], in_vault=in_vault)
    stated = _scalar(fields.get("title")) or markdown.plain(re.sub(r" \{#[\w-]+\}$", "", body.heading))
    title = one_line(outgoing(stated or _title_from(path)))
    if body.heading and body.paragraphs[:1] == [(f"# {title}", [], False)]:
        body = body._replace(paragraphs=body.paragraphs[1:])
    written_date, cascade = _date(path, fields), _cascade(fields)
    tags = _all_tags(fields, _is_jekyll_post(root, path, fields))
    summary = _first(fields, "summary", "description", *names_of("summary"))
    publish_dates = (parse_date(_first(fields, key)) for key in ("publishdate", "pubdate", "published"))
    prose = "\n".join(paragraph.text for paragraph in body.paragraphs)
    facts = Facts(
        title=title,
        is_titled=bool(stated),
        written_date=written_date,
        date=parse_date(written_date),
        tags=list(tidy_tags(tags)),
        summary=shorten(one_line(outgoing(summary)), limits.SUMMARY_CHARS),
        url=one_line(outgoing(_first(fields, "url"))),
        imported_from=one_line(_first(fields, "importedfrom")),
        draft=is_draft(written),
        unclear=one_line(_first(fields, UNCLEAR)),
        private=one_line(private_sign(written, tags + " ".join(_LINE_OF_TAGS.findall(source)).split())),
        opts_in=is_listed(_first(fields, "publish", "dgpublish", "public"), "cells", "yes"),
        page=_is_page(fields) or ("listing" in fields and not written_date),
        empty=not (source.strip() or stated or written_date),
        drafts_below=bool(is_draft(cascade)),
        private_below=bool(private_sign(cascade, [])),
        goes_live=max(filter(None, publish_dates), default=None),
        expires=parse_date(_first(fields, "expirydate", "unpublishdate")),
        stub=None if _first(fields, "link", "externalurl") else stub_sign(title, body),
        promises=promises_in(body.paragraphs),
        fingerprint=hashlib.sha256(prose.encode("utf-8")).hexdigest()[:16] if prose else "",
    )
    return facts, prose


def _title_from(path: PurePosixPath) -> str:
    is_a_bundle = path.name.lower().startswith(("index.", "readme.")) and path.parent.name
    stem = path.parent.name if is_a_bundle else path.stem
    prefix = _DATE_PREFIX.match(stem)
    return (stem[prefix.end() :] if prefix else "") or stem


def _date(path: PurePosixPath, fields: Fields) -> str:
    """The first date that can be read, else the first as it was written, so that it can be reported."""
    if isinstance(dates := fields.get("date"), dict):
        fields = fields | {"date": dates.get("created")}  # MkDocs
    written = [text for key in DATE_FIELDS if re.search(r"\d", text := _scalar(fields.get(key)))]
    in_paths = (_DATE_IN_PATH.search(text) for text in (str(path), _scalar(fields.get("path"))))
    written += [found[0] for found in in_paths if found]
    by_other_names = (_scalar(fields[key]) for key in names_of("date") if key in fields)
    return next(filter(parse_date, [*written, *by_other_names]), written[0] if written else "")


def _all_tags(fields: Fields, is_jekyll: bool) -> list[str]:
    tags: list[str] = []
    for key in ("tags", "tag", "标签", "categories", "category", "分类"):
        value = fields.get(key)
        if isinstance(value, list):  # Hexo nests a category's path one level deep
            for item in value[:100]:
                tags += map(_scalar, item[:100] if isinstance(item, list) else [item])
        else:
            listed = [tag.strip("\"'") for tag in split_tags(_scalar(value).strip("[]"))]
            tags += listed[0].split() if is_jekyll and key.endswith("s") and len(listed) == 1 else listed
    return [tag for tag in tags if tag.lower() not in _NOTHING]


def _is_jekyll_post(root: Path, path: PurePosixPath, fields: Fields) -> bool:
    folders = (*root.parts[-2:], *path.parts[:-1])
    is_in_place = "source" not in folders and ("_posts" in folders or fields.get("layout") == "post")
    return is_in_place and _DATE_PREFIX.match(path.name) is not None


def _is_page(fields: Fields) -> bool:
    kinds = {_scalar(fields.get(key)).lower() for key in ("layout", "type")}
    return (
        bool(kinds & {"page", "home", "about", "tags", "categories", "archives", "friends", "404"})
        or is_listed(_first(fields, "home", "ispage"), "cells", "yes")
        or is_no(fields.get("article"))
    )


def _cascade(fields: Fields) -> Fields:
    """What a Hugo section hands down to all its posts. A rule with a target is for only some of them."""
    cascade = fields.get("cascade")
    rules = [rule for rule in (cascade if isinstance(cascade, list) else [cascade]) if isinstance(rule, dict)]
    return {k: v for rule in rules if not {"target", "_target"} & rule.keys() for k, v in rule.items()}


# What keeps a post's text at home. In doubt, it stays.

_PRIVATE_FIELD = re.compile(
    r"passw|private|hidden|^hide$|secret|confidential|encrypt|protect|unlisted|paywall|密码|密碼"
)
_PRIVATE_VALUES = ("private", "hidden", "unlisted", "protected", "members", "paid", "私密", "私人", "不公开")
PRIVATE_NAMES = (*_PRIVATE_VALUES, "secret", "draft", "草稿")  # of a tag or a folder


def is_draft(fields: Fields) -> bool | None:
    says: bool | None = None
    for key, value in at_any_depth(fields):
        text = _scalar(value).lower()
        is_flag = key in names_of("is_draft") and text not in _NOTHING
        is_unpublished = is_listed(text, "cells", "unpublished") and text not in _PRIVATE_VALUES
        if (
            (is_flag and not is_no(text))
            or (key in (*names_of("is_published"), "dgpublish") and is_no(text))
            or (key in names_of("status") and is_unpublished)
        ):
            return True
        says = False if is_flag else says
    return says


def private_sign(fields: Fields, tags: list[str]) -> str:
    for key, value in at_any_depth(fields | {"cover": None}):  # a `hidden` there is about the picture
        text = str(value).strip().lower()
        # A theme's `hiddenFromHomePage` and `hideToc` are about layout.
        sounds_private = _PRIVATE_FIELD.search(key) and not key.startswith("hiddenfrom")
        # A password of 0 or "no" is still a password.
        is_off = text in (*_NOTHING, "false") or (is_no(text) and not re.search("passw|密[码碼]", key))
        # A blog's `audience` may be only whom a post is meant for, such as beginners.
        limits_readers = key in names_of("audience") and not key.startswith("audience") and _scalar(value)
        is_for_everyone = text in _NOTHING or is_listed(text, "cells", "everyone", "yes", "published")
        if (
            ((sounds_private or key in names_of("is_private")) and not is_off)
            or (key in names_of("is_public") and is_no(text))
            or (
                key in (*names_of("audience"), *names_of("status")) and text in (*_PRIVATE_VALUES, "password")
            )
            or (limits_readers and not is_for_everyone)
        ):
            return key
    return next((tag for tag in tags if tag.lower().strip("#").partition("/")[0] in PRIVATE_NAMES), "")


def is_no(value: Any) -> bool:
    return _scalar(value).lower() == "off" or is_listed(_scalar(value), "cells", "no")


def _first(fields: Fields, *names: str) -> str:
    return next((text for name in names if (text := _scalar(fields.get(name))).lower() not in _NOTHING), "")


def _scalar(value: Any) -> str:
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()
