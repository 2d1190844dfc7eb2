"""HTML as exports have it, turned into Markdown or plain text. What a reader would not see stays out."""

import html
import re
import warnings
from html.entities import html5

from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag, UnusualUsageWarning
from bs4.element import PreformattedString
from bs4.formatter import Formatter
from markdownify import MarkdownConverter

from blog_topics.lists.markdown import as_entity
from blog_topics.sources.entries import Entry
from blog_topics.text import limits
from blog_topics.text.decoding import unix_lines
from blog_topics.text.plain import one_line

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|(\w{1,32}));")
_LONGEST_POST = 4 * limits.MEGABYTE  # characters, with all the markup
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_FENCED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_FORMATTING = re.compile(r"<(em|b|i|u|strong|code|span|sup|sub|small|mark|a)(?:\s[^<>]*)?>(.*?)</\1>", re.I)
_NOT_PROSE = {"script", "style", "template", "noscript", "title", "svg", "iframe", "form", "button"}
_HIDING_STYLE = r"(?i)display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*0(?![.\d])"
_HIDING = re.compile(rf"{_HIDING_STYLE}|\bhidden\b|^<(?:script|style|template)\b")


def to_markdown(post: Entry) -> str:
    """Its text. A table does not say whether its cells are HTML, so that is also told by their ends."""
    text = unix_lines(post.text[:_LONGEST_POST]).strip()
    first_line, _, rest = text.partition("\n")
    if one_line(first_line.removeprefix("# ")) == post.title:  # as some exports repeat it
        text = rest.strip()
    if post.is_html or (text.startswith("<") and text.endswith(">") and is_html(text)):
        return _converted(_visible(text))
    # Markdown may hold HTML, but what stands in code is none.
    text = re.sub(r"(?ms)^```.*?^```|`[^`\n]+`", lambda code: code[0].replace("<", "\x01"), text)
    if any(map(_HIDING.search, re.findall(r"<[a-zA-Z][^<>]*>", text))):
        text = _visible(text).decode_contents(formatter=Formatter())
    text = _COMMENT.sub("", text).replace("\x01", "<").strip()
    # Text that was copied from a page has a paragraph on each line.
    return text if "\n\n" in text else re.sub(r"\n\s*", "\n\n", text)


def is_html(text: str) -> bool:
    """For a field that may hold Markdown instead. That can have tags too, but HTML has no code fences."""
    prose, fences = _FENCED.subn("", text)
    if fences:
        return "<pre" in prose
    return re.search(r"</?[a-zA-Z][^<>]*>|&#?\w+;", re.sub(r"`[^`\n]+`", "", prose)) is not None


def plain_summary(html: str) -> str:
    """Without code, which could no longer be told from the prose."""
    if not html:
        return ""
    opening = _visible(_FENCED.sub("", html[: 20 * limits.SUMMARY_CHARS]))
    for code in opening.find_all("pre"):
        code.extract()
    for line_end in opening.find_all(("p", "br")):
        line_end.append(" ")
    return opening.get_text()


def plain_title(title: str) -> str:
    """Only paired formatting tags go: a post about <video> keeps it in its title."""
    title = title[: 10 * limits.TITLE_CHARS]
    while (stripped := _FORMATTING.sub(r"\2", title)) != title:
        title = stripped
    return _without_entities(title)


def parse(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):  # "this looks like a URL"
        try:
            return BeautifulSoup(html, "html.parser")
        except ParserRejectedMarkup:  # older Pythons refuse a broken `<![`
            return BeautifulSoup(html.replace("<![", "&lt;!["), "html.parser")


def text_at(page: Tag, selector: str) -> str:
    part = page.select_one(selector)
    return part.get_text().strip() if part else ""


def _visible(html: str) -> BeautifulSoup:
    page = parse(_COMMENT.sub("", html))  # the parser shows a comment left open
    for node in list(page.descendants):
        if isinstance(node, PreformattedString) or (isinstance(node, Tag) and _is_hidden(node)):
            node.extract()
    return page


def _is_hidden(tag: Tag) -> bool:
    return (
        tag.name in _NOT_PROSE
        or "hidden" in tag.attrs
        or "hidden" in tag.get_attribute_list("class")
        or tag.get("aria-hidden") == "true"
        or re.search(_HIDING_STYLE, str(tag.get("style", ""))) is not None
    )


def _converted(page: BeautifulSoup) -> str:
    has_real_tables = page.find("th") is not None
    for table in page.find_all("table"):
        # Newsletters are laid out in tables, as is Hexo's and Rouge's code. A cell cannot hold a fence.
        if table.name == "table" and (table.find("pre") or not has_real_tables):
            for part in [table, *table.find_all(("table", "tr", "th", "td"))]:
                part.name = "div"
    for tag in page.find_all():
        for link in ("href", "src"):
            if not re.match(r"(?i)https?:|[^:]*\Z", str(tag.get(link, ""))):
                del tag[link]  # a script, or a whole picture spelt out
    post = page.find(id="content-blocks") or page  # beehiiv's, without the frame of the email
    try:
        text = _Converter(heading_style="atx", bullets="-", escape_misc=True).convert_soup(post)
    except RecursionError:  # hundreds of tags that are never closed
        for code in post.find_all("pre"):
            code.extract()
        text = re.sub(r"\s*\n\s*", "\n\n", _as_text(post.get_text("\n")))
    return re.sub(r"(?:  )?\n\s*\n", "\n\n", text.replace("![]()", "")).strip()


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        escaped = super().escape(text, parent_tags)  # type: ignore[misc]  # its stubs leave this out
        return _as_text(escaped.replace("\\<", "<"))

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        fence = max(re.findall("`{3,}", text), default="``") + "`"  # longer than any in the code
        return f"\n\n{fence}\n{text.strip(chr(10))}\n{fence}\n\n"


def _as_text(text: str) -> str:
    """So that a post about `<script>` or `%%time` is not read back as holding one."""
    return re.sub(r"(?<=%)%|\{(?=[{%/])", as_entity, text.replace("<", "&lt;"))


def _without_entities(text: str) -> str:
    """Only whole entities: `html.unescape` alone would find ¬ in "Q&notes"."""
    return _ENTITY.sub(
        lambda found: found[0] if found[1] and f"{found[1]};" not in html5 else html.unescape(found[0]), text
    )
