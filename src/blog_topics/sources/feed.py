"""RSS and Atom feeds, and the exports of WordPress and Blogger, which are feeds with more in them."""

import io
import re
import time
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import feedparser

from blog_topics.errors import Problem
from blog_topics.lists.markdown import without_entities
from blog_topics.sources.entries import ReadWarning, Entry, File, Items
from blog_topics.sources.html_text import plain_summary, plain_title
from blog_topics.text import limits
from blog_topics.text.dates import means_no_date, parse_date
from blog_topics.text.decoding import decode, is_utf8
from blog_topics.text.messages import say

_TAKEOUT = "http://schemas.google.com/blogger/2018"
_KIND = "http://schemas.google.com/g/2005#kind"
_START = re.compile(r"(?s)\s*(?:<!--.*?-->\s*)?<(?:\?xml|rss|feed|rdf:RDF|!DOCTYPE (?!html))")
# Files say they are in the narrow standard, but use the characters of its everyday superset.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252"}


def is_xml(file: File) -> bool:
    """Told before decoding, as XML names its own encoding. The zeros are those of UTF-16."""
    return _START.match(file.data[:5000].replace(b"\0", b"").decode("ascii", "ignore")) is not None


def read(file: File) -> Items:
    xml = _as_utf8(file)
    root, broken_at = parse_xml(xml, file.name)
    namespaces = " ".join(root.attrib.values())
    is_wordpress = root.tag == "rss" and "://wordpress.org/export/" in namespaces
    is_blogger = _TAKEOUT in namespaces or any(c.get("scheme") == _KIND for c in root.iter("category"))
    if is_wordpress or (is_blogger and root.tag == "feed"):
        if broken_at:  # never read in part, as a draft whose status was lost would count as published
            raise Problem("bad_xml", file=file.name, line=broken_at)
        yield from _wordpress(root, file.name) if is_wordpress else _blogger(root, file.name)
    else:
        yield from _feed(xml, file.name)
        if broken_at:
            yield ReadWarning(f"{file.name}:{broken_at}", say("reason.broken_xml"))


def _feed(xml: bytes, name: str) -> Items:
    # A stream, because feedparser would take anything else for an address to fetch.
    feed = feedparser.parse(io.BytesIO(xml.lstrip()), sanitize_html=False, resolve_relative_uris=False)
    if not feed.entries and not feed.get("version"):
        raise Problem("unknown_format", file=name)
    for number, entry in enumerate(feed.entries, 1):
        stamp = "published" if "published" in entry else "updated"
        # As written where possible: in feedparser's UTC, a morning in China is the day before.
        written, parsed = entry.get(stamp, ""), entry.get(f"{stamp}_parsed")
        date = parse_date(written) or ""
        if not date and parsed and not means_no_date(written):
            date = time.strftime("%Y-%m-%d", parsed)
        title = entry.get("title", "")
        if "html" in entry.get("title_detail", {}).get("type", ""):
            title = plain_title(title)
        tags = [tag.get("term") or "" for tag in entry.get("tags", [])]
        part = entry["content"][0] if "content" in entry else entry.get("summary_detail", {})
        yield Entry(
            f"{name} #{number}",
            title,
            date,
            tags,
            plain_summary(entry.get("summary", "")),
            text=part.get("value", ""),
            is_html="html" in part.get("type", ""),
            may_be_cut="content" not in entry,
            url=entry.get("link", ""),
            is_public=True,
        )


def _wordpress(root: Element, name: str) -> Items:
    for number, item in enumerate(root.iterfind("channel/item"), 1):
        title = plain_title(item.findtext("title", ""))
        tags = [
            without_entities(category.text or "")
            for category in item.iterfind("category")
            if category.get("domain") != "post_format" and category.get("nicename") != "uncategorized"
        ]
        audience = item.findtext("postmeta[meta_key='_jetpack_newsletter_access']/meta_value") or "everybody"
        yield Entry(
            f"{name} #{number} {title}",
            title,
            item.findtext("post_date") or item.findtext("pubDate", ""),
            tags,
            plain_summary(item.findtext("excerpt", "")),
            text=_as_wordpress_shows(item.findtext("content", "")),
            is_html=True,
            url=item.findtext("link", "").strip(),
            is_public=not item.findtext("post_password") and audience == "everybody",
            draft=_why_skipped(
                item.findtext("post_type", ""), item.findtext("status", "").strip() == "publish"
            ),
        )


def _as_wordpress_shows(html: str) -> str:
    """It expands its own shortcodes, and outside the block editor a blank line ends a paragraph."""
    html = re.sub(r"\[(/?)(?:code|sourcecode)\b[^\[\]]*\]", r"<\1pre>", html)
    html = re.sub(r"\[/?(?:caption|gallery|embed|audio|video|playlist)\b[^\[\]]*\]", "", html)
    return html if "<!-- wp:" in html else re.sub(r"\n[ \t]*\n", "<br><br>", html)


def _blogger(root: Element, name: str) -> Items:
    """The older backup gives an entry's kind as a category; Google Takeout has elements for it."""
    for number, entry in enumerate(root.iterfind("entry"), 1):
        title = plain_title(entry.findtext("title", ""))
        terms = [(tag.get("scheme"), tag.get("term", "")) for tag in entry.iterfind("category")]
        old_kind = next((term.rpartition("#")[2] for scheme, term in terms if scheme == _KIND), "post")
        marks = (entry.findtext(tag, "").strip() for tag in ("status", "control/draft", "trashed"))
        link = entry.find("link[@rel='alternate']")
        yield Entry(
            f"{name} #{number} {title}",
            title,
            entry.findtext("published", ""),
            [term for scheme, term in terms if scheme != _KIND],
            entry.findtext("metaDescription", ""),
            text=entry.findtext("content", ""),
            is_html=True,
            url="" if link is None else link.get("href", ""),
            is_public=True,
            draft=_why_skipped(entry.findtext("type", old_kind), set(marks) <= {"LIVE", "no", ""}),
        )


def _why_skipped(kind: str, is_published: bool) -> str:
    if (kind := kind.strip().lower()) != "post":
        return say("reason.not_a_post", kind=kind)
    return "" if is_published else say("reason.draft")


def _as_utf8(file: File) -> bytes:
    """Without its declaration, and the control characters that XML forbids. Text would take more memory."""
    xml = file.data
    # An editor that resaves a feed as UTF-8 leaves the old declaration in place.
    if file.encoding or not is_utf8(xml):
        declared = re.search(r"<\?xml[^>]*encoding\s*=\s*[\"']([\w-]+)", xml[:200].decode("latin-1").lower())
        try:
            encoding = file.encoding or (_SUPERSETS.get(declared[1], declared[1]) if declared else None)
            xml = decode(xml, file.name, encoding, file.reporter).encode("utf-8")
        except Problem:
            xml = file.text.encode("utf-8")  # by a guess, as the declaration is wrong
    xml = re.sub(rb"\A(?:\xef\xbb\xbf)*(\s*)<\?xml[^>]*>", rb"\1", xml)
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]", b"", xml)


def parse_xml(xml: bytes, name: str) -> tuple[Element, int | None]:
    """As much of the tree as is whole, and the line where it breaks.

    Tags lose their prefixes, which WordPress does not always declare. Its `excerpt:encoded` and
    `content:encoded` become `excerpt` and `content`.
    """
    _check_limits(xml, name)
    builder = TreeBuilder()
    document = builder.start("document", {})

    def start(tag: str, attributes: dict[str, str]) -> None:
        prefix, _, tag = tag.rpartition(":")
        if tag == "encoded" and len(document):
            tag = "excerpt" if "excerpt" in document[0].get(f"xmlns:{prefix}", prefix) else "content"
        builder.start(tag, attributes)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.buffer_text = True
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        return next(iter(document), document), error.lineno
    return document[0], None


def _check_limits(xml: bytes, name: str) -> None:
    """On the text itself, since feedparser goes on past the error at which a strict parser stops."""
    tags = re.sub(rb"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", b"", xml).decode("latin-1")
    if "<!ENTITY" in tags:
        raise Problem("xml_entities", file=name)
    open_tags: list[str] = []
    for tag in re.finditer(r"<(/?)([^\W\d][\w:.-]*+)[^<>]*+>?", tags):
        element = tag[2].lower()
        if tag[1]:
            while element in open_tags and open_tags.pop() != element:
                pass
        elif not tag[0].endswith("/>") and element not in ("br", "hr", "img"):  # which HTML leaves open
            open_tags.append(element)
            if len(open_tags) > limits.NESTING:
                raise Problem("too_deep", file=name, limit=limits.NESTING)
