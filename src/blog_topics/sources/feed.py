"""RSS and Atom feeds, and the exports of WordPress and Blogger, which are feeds with more in them."""

import io
import re
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from xml.sax import SAXParseException

import feedparser

from blog_topics.errors import Problem
from blog_topics.lists.columns import means
from blog_topics.sources import marks
from blog_topics.sources.entries import Entry, File, Items, ReadWarning
from blog_topics.sources.html_text import is_html, plain_summary, plain_title
from blog_topics.text.dates import means_no_date, parse_date
from blog_topics.text.decoding import is_utf8
from blog_topics.text.messages import say

Parsed = Any  # a feed or an entry, as feedparser gives it

_FORBIDDEN = bytes({*range(32)} - {*b"\t\n\r"})  # in XML, though pasted text brings them into exports

_ROOT = re.compile(rb"<(?:rss|feed|rdf:RDF)\b")
_WORDPRESS = re.compile(rb"<rss\s[^<>]*://wordpress\.org/export/")
# Membership plugins say who may read a post in a custom field with such a name.
_AUDIENCE_FIELD = re.compile(r"(?<![a-z])(?:access|restrict|membership|subscription|patreon.level)(?!ib)")

_BLOGGER = "http://schemas.google.com/blogger/2018"
_BLOGGER_KIND = "http://schemas.google.com/g/2005#kind"


def read(file: File) -> Items:
    xml = _as_utf8(file).translate(None, _FORBIDDEN)
    root = _ROOT.search(xml)
    if b"<!ENTITY" in (xml[: root.start()] if root else xml):
        raise Problem("xml_entities", file=file.name)
    if root and _WORDPRESS.match(xml, root.start()):
        yield from _wordpress_posts(_element_at(root.start(), xml, file.name), file.name)
        return
    feed, broken_at = _parse(xml)
    if not feed.entries and not feed.get("version"):
        raise Problem("unknown_format", file=file.name)
    schemes = {tag.scheme for entry in feed.entries for tag in entry.get("tags", [])}
    is_blogger = _BLOGGER in feed.namespaces.values() or _BLOGGER_KIND in schemes
    if broken_at and is_blogger:  # never read in part, as a draft could have lost its mark
        raise Problem("bad_xml", file=file.name, line=broken_at)
    home = feed.feed.get("link", "")
    for number, entry in enumerate(feed.entries, 1):
        source = f"{file.name} #{number}"
        yield _blogger_post(entry, source) if is_blogger else _feed_post(entry, source, home)
    if broken_at:
        yield ReadWarning(f"{file.name}:{broken_at}", say("reason.broken_xml"))


def _parse(xml: bytes) -> tuple[Parsed, int]:
    """As much as can be read, and the line where the XML breaks, or 0."""
    stream = io.BytesIO(xml)  # feedparser may take bytes for a path or address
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
        [tag.term or "" for tag in entry.get("tags", []) if tag.scheme != _BLOGGER_KIND],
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
    is_blank = " 0001 " in entry.get("published", "") and not post.text
    is_page = is_blank or (means(path, "pages") and "/" not in path)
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


def _element_at(start: int, xml: bytes, name: str) -> Element:
    """WordPress's export, whole or not at all, as a post could have lost its password.

    feedparser would keep only one of a post's custom fields, and take eight times the file's size in memory.
    """
    builder = TreeBuilder()
    parser = expat.ParserCreate()  # with no namespaces, as plugins use prefixes that they do not declare
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    end = xml.rfind(b"</rss>")  # PHP may print its warnings on either side
    try:
        parser.Parse(memoryview(xml)[start : end + len("</rss>") if end > start else None], True)
    except expat.ExpatError as error:
        raise Problem("bad_xml", file=name, line=xml.count(b"\n", 0, start) + error.lineno) from None
    return builder.close()


def _wordpress_posts(rss: Element, name: str) -> Items:
    home = rss.findtext("channel/link", "").strip().rstrip("/")
    for number, item in enumerate(rss.iterfind("channel/item"), 1):
        own = _texts_of(item)
        title, key = plain_title(own["title"]), own["wp:post_id"]
        tags = (tag.text or "" for tag in item.iter("category") if tag.get("domain") != "post_format")
        yield Entry(
            f"{name} #{number} {title}",
            title,
            own["wp:post_date"] or own["pubDate"],
            [plain_title(tag) for tag in tags if not means(tag, "no_category")],
            plain_summary(own["excerpt:encoded"]),
            text=_as_wordpress_shows(own["content:encoded"]),
            is_html=True,
            url=own["link"],
            id=f"{home}/?p={key}" if key else own["guid"],  # as its feed has it, so that the two agree
            is_public=not own["wp:post_password"] and not any(map(_restricts, item.iter("wp:postmeta"))),
            draft=_why_skipped(own["wp:post_type"], own["wp:status"] == "publish"),
        )


def _texts_of(element: Element) -> defaultdict[str, str]:
    return defaultdict(str, {child.tag: (child.text or "").strip() for child in element})


def _restricts(custom_field: Element) -> bool:
    texts = _texts_of(custom_field)
    key, value = texts["wp:meta_key"], texts["wp:meta_value"]
    is_off = marks.is_no(value) or value == "a:0:{}"  # PHP's empty list
    return not is_off and marks.in_field("access" if _AUDIENCE_FIELD.search(key) else key, value) is not None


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
