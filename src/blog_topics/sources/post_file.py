"""What one file says about itself. Whether it is a post also depends on its neighbours: see `layout`."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

from blog_topics.lists.columns import names_of, parse_count, plain_name, split_tags, tidy_tags
from blog_topics.models import Promise
from blog_topics.sources import marks
from blog_topics.sources.front_matter import DATE_FIELDS, Fields
from blog_topics.sources.marks import Mark
from blog_topics.sources.post_formats import READERS, split_pelican
from blog_topics.sources.promises import promises_in
from blog_topics.sources.prose import read_body
from blog_topics.text import limits
from blog_topics.text.dates import parse_date
from blog_topics.text.decoding import unix_lines
from blog_topics.text.plain import one_line, outgoing, shorten

# The kinds of folder whose files are read in a way of their own. "imported" is data/posts/.
Dialect = Literal["", "obsidian", "logseq", "pelican", "imported"]

_DATE_IN_PATH = re.compile(r"(?<!\d)\d{4}[-/]\d\d?[-/]\d\d?(?!\d)")
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d?-\d\d?[-_ ]+")
_LINE_OF_TAGS = re.compile(r"(?:#[^\s#]++ ?)++")  # as Obsidian has them
FIRST_SECTION = re.compile(
    r"(?i)(?:[01一][.、] ?(?!\d).*|0x0[01] .*|前言|引言|引子|序言?|背景|[简簡]介|概述|起因"
    r"|[写寫]在前面|目[录錄]|intro(?:duction)?|preface|background|overview|tl;dr)[:：]?"
)
_PAGE_LAYOUTS = {"page", "home", "about", "tags", "categories", "archives", "friends", "404"}


class Facts(NamedTuple):
    title: str
    is_titled: bool  # the title is not merely the file's name
    written_date: str
    date: str | None
    tags: list[str]
    summary: str
    url: str
    reads: int | None
    mark: Mark | None
    keys: str  # of its own fields, which override the defaults of its site, with spaces between
    opts_in: bool  # it says that it is published, as a note in a vault has to
    is_page: bool
    is_empty: bool
    goes_live: str | None
    expires: str | None
    fingerprint: str
    promises: tuple[Promise, ...]

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Facts":
        facts = cls._make(saved)
        if not (facts.mark or facts.promises):
            return facts
        promises = tuple(Promise._make([*promise[:-1], tuple(promise[-1])]) for promise in facts.promises)
        return facts._replace(mark=facts.mark and Mark(*facts.mark), promises=promises)


def read_post_file(text: str, root: Path, name: str, dialect: Dialect = "") -> tuple[Facts, str]:
    """The file's facts, and its prose with a paragraph on each line."""
    path = PurePosixPath(name)
    written, source = READERS[path.suffix.lower()](unix_lines(text), path.name)
    if not written:
        head, rest = split_pelican(source)
        # With both of these, it is Pelican's post even where the site's settings are not at hand.
        if dialect == "pelican" or {"title", "date"} <= head.keys():
            written, source = head, rest
    fields = {plain_name(key): value for key, value in reversed(written.items())}
    heading, paragraphs = read_body(source[: limits.MEGABYTE], in_vault=dialect == "obsidian")

    is_a_bundle = path.name.lower().startswith(("index.", "readme.")) and path.parent.name
    stem = path.parent.name if is_a_bundle else path.stem
    own_name = _DATE_PREFIX.sub("", stem) or stem
    # An import always quotes the title, so there "None" is a word.
    stated = _scalar(fields.get("title")) if dialect == "imported" else _first(fields, "title")
    stated = stated or ("" if FIRST_SECTION.fullmatch(heading) else heading)
    title = one_line(outgoing(stated or own_name))
    paragraphs = paragraphs[1:] if heading == title else paragraphs
    prose = "\n".join(paragraph.text for paragraph in paragraphs)

    tags = _tags(fields, _is_jekyll_post(root, path, fields))
    found = [marks.in_fields(written), marks.in_tags(tags)]
    if dialect != "imported":
        lines_of_tags = " ".join(filter(_LINE_OF_TAGS.fullmatch, map(str.strip, source.splitlines())))
        found += [marks.in_tags(lines_of_tags.split()), marks.in_title(title)]
        found += [marks.in_file_name(own_name, stated)]

    written_date = _date(path, fields)
    summary = _first(fields, "summary", "description", *names_of("summary"))
    publish_dates = (parse_date(_first(fields, key)) for key in ("publishdate", "pubdate", "published"))
    facts = Facts(
        title=title,
        is_titled=bool(stated),
        written_date=written_date,
        date=parse_date(written_date),
        tags=list(tidy_tags(tags)),
        summary=shorten(one_line(outgoing(summary)), limits.SUMMARY_CHARS),
        url=one_line(outgoing(_first(fields, "url"))),
        reads=parse_count(_first(fields, "reads", "views")),
        mark=marks.strongest(found),
        keys=" ".join(key for key, value in marks.flattened(written) if value not in marks.BLANK),
        opts_in=marks.says_published(written),
        is_page=_is_page(fields) or ("listing" in fields and not written_date),
        is_empty=not (source.strip() or stated or written_date or any(found)),
        goes_live=max(filter(None, publish_dates), default=None),
        expires=parse_date(_first(fields, "expirydate", "unpublishdate")),
        fingerprint=hashlib.sha256(prose.encode("utf-8")).hexdigest()[:16] if prose else "",
        promises=tuple(promises_in(paragraphs)),
    )
    return facts, prose


def _date(path: PurePosixPath, fields: Fields) -> str:
    """The first date that can be read, else the first as it was written, so that it can be reported."""
    if isinstance(dates := fields.get("date"), dict):
        fields = fields | {"date": dates.get("created")}  # MkDocs
    written = [text for key in DATE_FIELDS if re.search(r"\d", text := _scalar(fields.get(key)))]
    in_paths = (_DATE_IN_PATH.search(text) for text in (str(path), _scalar(fields.get("path"))))
    written += [found[0] for found in in_paths if found]
    by_other_names = (_scalar(fields[key]) for key in names_of("date") if key in fields)
    return next(filter(parse_date, [*written, *by_other_names]), written[0] if written else "")


def _tags(fields: Fields, is_jekyll: bool) -> list[str]:
    if isinstance(taxonomies := fields.get("taxonomies"), dict):
        fields = taxonomies | fields  # Zola
    tags: list[str] = []
    for key in ("tags", "tag", "标签", "categories", "category", "分类"):
        value = fields.get(key)
        if isinstance(value, list):  # Hexo nests a category's path one level deep
            for item in value[:100]:
                tags += map(_scalar, item[:100] if isinstance(item, list) else [item])
        elif value:
            listed = list(split_tags(_scalar(value)))
            tags += listed[0].split() if is_jekyll and key.endswith("s") and len(listed) == 1 else listed
    return [tag for tag in tags if tag.lower() not in marks.BLANK]


def _is_jekyll_post(root: Path, path: PurePosixPath, fields: Fields) -> bool:
    """Only Jekyll separates tags with spaces."""
    folders = (*root.parts[-2:], *path.parts[:-1])
    is_in_place = "source" not in folders and ("_posts" in folders or fields.get("layout") == "post")
    return is_in_place and _DATE_PREFIX.match(path.name) is not None


def _is_page(fields: Fields) -> bool:
    kinds = {_first(fields, key).lower() for key in ("layout", "type")}
    says_so = marks.is_yes(_first(fields, "home", "ispage")) or marks.is_no(_first(fields, "article"))
    return says_so or bool(kinds & _PAGE_LAYOUTS)


def _first(fields: Fields, *names: str) -> str:
    texts = (_scalar(fields[name]) for name in names if name in fields)
    return next((text for text in texts if text.lower() not in marks.BLANK), "")


def _scalar(value: Any) -> str:
    return "" if value is None or isinstance(value, list | dict) else str(value).strip()
