"""RSS and Atom feeds, and the exports of WordPress and Blogger, which are feeds with more in them."""

import io
import re
import time
from dataclasses import replace
from typing import Any
from xml.sax import SAXParseException

import feedparser

from blog_topics.errors import Problem
from blog_topics.sources import marks
from blog_topics.sources.entries import Entry, File, Items, ReadWarning
from blog_topics.sources.fields import is_listed
from blog_topics.sources.html_text import is_html, plain_summary, plain_title
from blog_topics.text import limits
from blog_topics.text.dates import means_no_date, parse_date
from blog_topics.text.decoding import is_utf8
from blog_topics.text.messages import say

Parsed = Any  # a feed or an entry, as feedparser gives it

_CDATA = rb"<!\[CDATA\[.*?(?:\]\]>|\Z)"
_TAG = re.compile(_CDATA + rb"|<!--.*?(?:-->|\Z)|<(!ENTITY|/|(?!br|hr|img)\w)[^<>]*", re.DOTALL)
_FORBIDDEN = bytes({*range(32)} - {*b"\t\n\r"})  # in XML, though pasted text brings them into exports

_WORDPRESS = re.compile(rb"<rss\s[^<>]*://wordpress\.org/export/")
_ITEM = re.compile(rb"<item>(?:[^<]++|" + _CDATA + rb"|<(?!/item>))*+(?:</item>)?", re.DOTALL)
_ONE_ITEM = (
    b'<rss version="2.0" xmlns:wp="wp" xmlns:content="content" xmlns:excerpt="excerpt" xmlns:dc="dc">%b</rss>'
)
_CUSTOM_FIELD = re.compile(
    r"<wp:meta_key>(?:<!\[CDATA\[)?([^<\]]*)[^<]*</wp:meta_key>\s*<wp:meta_value>(?:<!\[CDATA\[)?([^<\]]*)"
)
# Membership plugins say who may read a post in a custom field with such a name.
_AUDIENCE_FIELD = re.compile(r"(?<![a-z])(?:access|restrict|membership|subscription|patreon.level)(?!ib)")

_BLOGGER = "http://schemas.google.com/blogger/2018"
_BLOGGER_KIND = "http://schemas.google.com/g/2005#kind"


def read(file: File) -> Items:
    xml = _as_utf8(file)
    _check_limits(xml, file.name)
    if _WORDPRESS.search(xml, 0, 10_000):
        yield from _wordpress_posts(xml, file.name)
        return
    feed, broken_at = _parse(xml)
    if not feed.entries and not feed.get("version"):
        raise Problem("unknown_format", file=file.name)
    schemes = {tag.scheme for entry in feed.entries for tag in entry.get("tags", [])}
    is_blogger = _BLOGGER in feed.namespaces.values() or _BLOGGER_KIND in schemes
    if broken_at and is_blogger:  # never read in part, as a draft could have lost its mark
        raise Problem("bad_xml", file=file.name, line=broken_at)
    for number, entry in enumerate(feed.entries, 1):
        source = f"{file.name} #{number}"
        yield (
            _blogger_post(entry, source)
            if is_blogger
            else _feed_post(entry, source, feed.feed.get("link", ""))
        )
    if broken_at:
        yield ReadWarning(f"{file.name}:{broken_at}", say("reason.broken_xml"))


def _parse(xml: bytes) -> tuple[Parsed, int]:
    """As much as can be read, and the line where the XML breaks, or 0."""
    stream = io.BytesIO(xml.translate(None, _FORBIDDEN))  # feedparser may take bytes for a path or address
    headers = {"content-type": "application/xml; charset=utf-8"}
    feed = feedparser.parse(
        stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    error = feed.get("bozo_exception")
    # Plugins use prefixes that they do not declare, which does no harm.
    if not isinstance(error, SAXParseException) or error.getMessage() == "unbound prefix":
        return feed, 0
    added = 0 if xml.startswith(b"<?xml") else 1  # feedparser adds a line with a declaration
    return feed, max((error.getLineNumber() or 0) - added, 1)


def _post(entry: Parsed, source: str) -> Entry:
    """What every kind of feed has."""
    stamp = "published" if "published" in entry else "updated"
    # As written where possible: in feedparser's UTC, a morning in China is the day before.
    written, parsed = entry.get(stamp, ""), entry.get(f"{stamp}_parsed")
    date = parse_date(written) or ""
    if not date and parsed and not means_no_date(written):
        date = time.strftime("%Y-%m-%d", parsed)
    title = entry.get("title", "")
    return Entry(
        source,
        plain_title(title) if "html" in entry.get("title_detail", {}).get("type", "") else title,
        date,
        [tag.term or "" for tag in entry.get("tags", []) if tag.scheme not in (_BLOGGER_KIND, "post_format")],
        text=entry.content[0].value if "content" in entry else entry.get("summary") or "",
        is_html=True,
        url=entry.get("link", ""),
        id=entry.get("id", ""),
        is_public=True,
    )


def _feed_post(entry: Parsed, source: str, home: str) -> Entry:
    post = _post(entry, source)
    path = post.url.removeprefix(home).removesuffix(".html").strip("/")
    # Hugo's feed lists the site's pages too, most of them with no date and no text.
    is_page = (is_listed(path, "cells", "pages") and "/" not in path) or (
        " 0001 " in entry.get("published", "") and not post.text
    )
    read_more = rf"""href=["']{re.escape(post.url)}(?:#more[^"']*)?["'][^<]*</a>"""
    is_teaser = re.search(rf"(?:{read_more}|…\]?|\[&#8230;\])(?:\s|</\w+>)*$", post.text[-1000:])
    return replace(
        post,
        title=post.title.removesuffix(f" - {entry.get('author')}"),  # as 博客园 adds
        summary=plain_summary(entry.get("summary") or ""),
        is_html=is_html(post.text),  # 博客园's backup holds Markdown
        may_be_cut="content" not in entry or is_teaser is not None,
        changed=entry.updated if "updated" in entry.keys() else "",  # noqa: SIM118 (`in` falls back on the date)
        draft=say("reason.page") if is_page else "",
    )


def _wordpress_posts(xml: bytes, name: str) -> Items:
    """One item at a time: for a whole export, feedparser needs eight times its size in memory."""
    if b"</rss>" not in xml[-10_000:]:
        raise Problem("bad_xml", file=name, line=xml.count(b"\n") + 1)
    home = re.search(rb"<link>([^<]*)", xml[:10_000].partition(b"<item>")[0])
    address = home[1].decode("utf-8", "replace").strip(" /") if home else ""
    for number, item in enumerate(_ITEM.finditer(xml), 1):
        feed, broken_at = _parse(_ONE_ITEM % item[0])
        if broken_at:  # never read in part, as a post could have lost its password
            raise Problem("bad_xml", file=name, line=xml.count(b"\n", 0, item.start()) + broken_at)
        entry = feed.entries[0]
        post = _post(entry, "")
        yield replace(
            post,
            source=f"{name} #{number} {post.title}",
            title=plain_title(entry.get("title", "")),
            date=entry.get("wp_post_date") or post.date,
            tags=[plain_title(tag) for tag in post.tags if not is_listed(tag, "cells", "no_category")],
            summary=plain_summary(entry.get("excerpt_encoded", "")),
            text=_as_wordpress_shows(post.text),
            # In the form of its feed's guid, so that the two agree.
            id=f"{address}/?p={entry.wp_post_id}" if "wp_post_id" in entry else post.id,
            is_public=not entry.get("wp_post_password") and not _is_for_members(item[0]),
            draft=_why_skipped(entry.get("wp_post_type", ""), entry.get("wp_status") == "publish"),
        )


def _is_for_members(item: bytes) -> bool:
    """Read from the XML, as feedparser keeps only the last of a post's custom fields."""
    fields = _CUSTOM_FIELD.findall(item.partition(b"<wp:comment>")[0].decode("utf-8"))
    return any(
        marks.in_field("access" if _AUDIENCE_FIELD.search(key) else key, value)
        for key, value in fields
        if value != "a:0:{}" and not marks.is_no(value)  # the first is PHP's empty list
    )


def _as_wordpress_shows(html: str) -> str:
    """It expands its own shortcodes, and outside the block editor a blank line ends a paragraph."""
    html = re.sub(r"\[(/?)(?:code|sourcecode)\b[^\[\]]*\]", r"<\1pre>", html)
    html = re.sub(r"\[/?(?:caption|gallery|embed|audio|video|playlist)\b[^\[\]]*\]", "", html)
    return html if "<!-- wp:" in html else re.sub(r"\n[ \t]*\n", "<br><br>", html)


def _blogger_post(entry: Parsed, source: str) -> Entry:
    """The older backup gives an entry's kind as a category; Google Takeout has elements for it."""
    post = _post(entry, source)
    own = {key.partition("_")[2]: value for key, value in entry.items() if isinstance(value, str)}
    kinds = (str(tag.term).rpartition("#")[2] for tag in entry.get("tags", []) if tag.scheme == _BLOGGER_KIND)
    is_published = all(own.get(key, "") in ("LIVE", "no", "") for key in ("status", "draft", "trashed"))
    return replace(
        post,
        source=f"{source} {post.title}",
        summary=own.get("metadescription", ""),
        draft=_why_skipped(own.get("type") or next(kinds, "post"), is_published),
    )


def _why_skipped(kind: str, is_published: bool) -> str:
    if kind.lower() != "post":
        return say("reason.not_a_post", kind=kind.lower())
    return "" if is_published else say("reason.draft")


def _as_utf8(file: File) -> bytes:
    """An editor that saves a feed as UTF-8 leaves the old declaration in place, so that is tried first."""
    if not file.encoding and is_utf8(file.data):
        return file.data.lstrip()
    if not file.encoding and file.data.startswith(b"<?xml"):
        result: dict[str, Any] = {}
        xml: bytes = feedparser.encodings.convert_to_utf8({}, file.data, result)
        if not result.get("bozo"):  # the declaration is right
            return xml
    return file.text.encode("utf-8")


def _check_limits(xml: bytes, name: str) -> None:
    depth = 0
    for tag in _TAG.finditer(xml):
        if tag[1] == b"!ENTITY":
            raise Problem("xml_entities", file=name)
        if tag[1] == b"/":
            depth = 0 if tag[0] in (b"</item", b"</entry") else depth - 1  # a post may leave its HTML open
        elif tag[1] and not tag[0].endswith(b"/"):
            depth += 1
        if depth > limits.NESTING:
            raise Problem("too_deep", file=name, limit=limits.NESTING)
