"""A web page, saved from a browser or fetched, as one article."""

import html
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Any

import lxml.html

from blog_topics.errors import check_size
from blog_topics.sources.entries import Entry, File, Skipped
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, one_line, shorten

Element = Any  # lxml has no type stubs

_CHINA = timezone(timedelta(hours=8))
_WECHAT = re.compile(rb"""<div\s[^<>]*\bid=["']?js_article\b""")
_VERIFICATION = re.compile("js_verify|secitptpage/verify|完成验证后即可继续访问".encode())
_PUBLISHED = re.compile(rb"""<meta\s[^<>]*(?:article:published_time|datePublished)|"datePublished"\s*:""")
_WRAP_IN_CHINESE = re.compile(r"(?<=[\u3001-\u9fff，：；！？）])\n *(?=[\u3001-\u9fff（])")
# The classes and ids that platforms and plugins give to a password prompt or a paywall.
_LOCKS = {
    *("hexo-blog-encrypt", "hugo-encryptor-container", "fixit-decryptor-container", "post-password-form"),
    *("paywall", "gh-post-upgrade-cta", "wp-block-jetpack-subscriber-paywall"),
    *("rich_media_title_paid", "pay__tag", "js_pay_preview_filter"),
}
_HIGHLIGHTER = re.compile("highlight|lntable|rouge")
_PROMPT_CHARS = 200  # a page that only asks for a password or a check has less text than this


def read(file: File) -> Iterator[Entry | Skipped]:
    check_size(len(file.data), file.name)
    if is_verification(file):
        yield Skipped(file.name, say("reason.verification_page"))
        return
    tree = parse(file.text)
    locked, is_notice = _is_locked(tree, "//article"), tree.find_class("weui-msg") and not is_wechat(file)
    entry = _wechat_article(file, tree) if is_wechat(file) else _article(file, tree)
    if is_notice or not entry.title:  # such as WeChat's notice of a deleted article
        yield Skipped(file.name, say("reason.no_article"))
    else:
        yield replace(entry, text="", is_public=False) if locked else entry


def tidy(post: Entry) -> Entry:
    """A feed's post, whose HTML may be a password prompt too, or hold code that is laid out as a table."""
    tree = parse(post.text if post.is_html else "")
    if _is_locked(tree, ""):
        return replace(post, text="", summary="", is_public=False)
    blocks = _set_code_aside(tree)
    return replace(post, text=_with_code(tree, blocks)) if blocks else post


def is_wechat(file: File) -> bool:
    return _WECHAT.search(file.data) is not None


def is_verification(file: File) -> bool:
    """Whether it is WeChat's check for a human, and not an article that tells of it."""
    if is_wechat(file) or not _VERIFICATION.search(file.data):
        return False
    return length(file.data.decode("utf-8", "replace")) < _PROMPT_CHARS


def is_dated(file: File) -> bool:
    """Whether it tells search engines when it was published, as a post does and a list of posts does not."""
    return _PUBLISHED.search(file.data) is not None


def parse(markup: str) -> Element:
    """Never fails: an empty or broken page gives what there is."""
    # Input methods leave control characters in a post, and lxml refuses to write one back into the tree.
    markup = re.sub(
        r"&#\w{1,8};", lambda code: code[0] if clean(html.unescape(code[0])) else "", clean(markup)
    )
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    tree = lxml.etree.fromstring(markup.encode("utf-8") or b" ", parser)
    return lxml.html.Element("html") if tree is None else tree


def length(markup: str) -> int:
    """How much text a reader sees."""
    texts = parse(markup).xpath("//text()[not(parent::script or parent::style)]")
    return len("".join("".join(texts).split()))


def _is_locked(tree: Element, post_path: str) -> bool:
    """Whether readers need a password or a subscription. Outside the post, a theme may have a login form."""
    names = set(" ".join(tree.xpath("//@class | //div/@id")).split())
    about = "".join(tree.xpath("//script[@type='application/ld+json']/text()"))
    return bool(
        names & _LOCKS
        or tree.xpath(f"{post_path}//input[@type='password']")
        or re.search(r'(?i)"isAccessibleForFree"\s*:\s*"?false', about)
    )


def _article(file: File, tree: Element) -> Entry:
    with warnings.catch_warnings(action="ignore"):  # about proxies for its own downloads, which are not used
        import trafilatura  # slow to load

    about = trafilatura.extract_metadata(tree, date_config={"original_date": True, "extensive_search": False})
    tags = tree.xpath("//meta[@property='article:tag']/@content")
    url = _first(tree, "//link[@rel='canonical']/@href", "//meta[@property='og:url']/@content")
    post = Entry(file.name, _title(tree) or about.title or "", about.date or "", tags, is_html=True, url=url)
    # For a short post, trafilatura would take the copy meant for search engines, in which code is not marked.
    lxml.etree.strip_elements(tree, "script", with_tail=False)
    blocks = _set_code_aside(tree)
    for node in tree.iter():  # trafilatura would leave a space there, in the middle of a word
        node.text, node.tail = (part and _WRAP_IN_CHINESE.sub("", part) for part in (node.text, node.tail))
    lxml.etree.strip_tags(tree, "code")  # or each word of code in a sentence would become a block
    text = trafilatura.extract(tree, output_format="html", include_comments=False, include_formatting=True)
    body = parse(text or "")
    if tree.xpath("//input[@type='password']") and len(body.text_content()) < _PROMPT_CHARS:
        return replace(post, is_public=False)
    for heading in body.xpath("//h1 | //h2")[:1]:
        if one_line(heading.text_content()) == post.title:
            heading.drop_tree()
    return replace(post, text=_with_code(body, blocks))


def _title(tree: Element) -> str:
    """The heading that the window's title repeats, as that often adds the blog's name at one end."""
    named = _first(tree, "//meta[@property='og:title']/@content", "//title")
    blog = _first(tree, "//meta[@property='og:site_name']/@content")
    elements = tree.xpath("(//h1 | //h2)[not(.//a/@href = '/')]")
    shown = (one_line("".join(h.xpath(".//text()[not(parent::a/@hidden)]"))) for h in elements)
    headings = [heading for heading in shown if heading not in ("", blog)]
    if blog and named == blog:  # a post with no title in its front matter
        return next(iter(headings), "")
    at_an_end = [
        h for h in headings if re.search(rf"^{re.escape(h)}(?: ?[^\w ]|$)|[^\w ] ?{re.escape(h)}$", named)
    ]
    if (opening := list(filter(named.startswith, at_an_end))) and at_an_end[0] not in opening:
        at_an_end = opening  # in "Post | Blog", the blog's name heads the page and may be the longer one
    return max(at_an_end, key=len, default="")


def _set_code_aside(tree: Element) -> dict[str, str]:
    """Put a mark in place of each code block, as trafilatura may run code together with the prose."""
    blocks = {}
    for number, block in enumerate(tree.xpath("//pre[not(ancestor::pre)]")):
        # Highlighters lay out a block as a table, with the line numbers in a cell of their own.
        around = block.iterancestors("figure", "table")
        frame = [block, *(outer for outer in around if _HIGHLIGHTER.search(outer.get("class", "")))][-1]
        code = (frame.xpath(".//pre") or [block])[-1]
        for line_break in code.iter("br"):
            line_break.tail = f"\n{line_break.tail or ''}"
        mark = f"CODEBLOCK{number}END"
        blocks[mark] = f"<pre>{html.escape(code.text_content())}</pre>"
        frame.clear(keep_tail=True)
        frame.tag, frame.text = "p", mark
    return blocks


def _with_code(tree: Element, blocks: dict[str, str]) -> str:
    return re.sub(r"CODEBLOCK\d+END", lambda mark: blocks.get(mark[0], ""), _inner_html(tree))


def _wechat_article(file: File, tree: Element) -> Entry:
    """A page saved by a browser shows everything. In its source, much is still inside the scripts."""
    scripts = "\n".join(tree.xpath("//script/text()"))
    # An article, a note or a picture's caption. Only what is inside, as the page hides it while it loads.
    parts = (tree.get_element_by_id(name, None) for name in ("js_content", "js_text_desc", "js_image_desc"))
    text = next((_inner_html(part) for part in parts if part is not None and part.text_content().strip()), "")
    text = text or _script_value(scripts, "content_noencode").replace("\n", "<br>")
    title = _first(tree, "//*[@class='js_title_inner']", "//*[@id='activity-name']")
    if not title:  # a note has none, and the page gives all of its text instead
        named = tree.xpath("//meta[@property='og:title']/@content | //title/text()")
        opening = "\n".join([*named, *parse(text).itertext()]).replace("\\n", "\n")
        title = shorten(opening.strip().partition("\n")[0], 60)
    day = re.search(
        r"\d{4}[-年]\d\d?[-月]\d\d?日?",
        _first(tree, "//*[@id='publish_time']") + _script_value(scripts, "create_time"),
    )
    seconds = re.search(r"""\bct\s*=\s*["'](\d{10})["']""", scripts)
    date = day[0] if day else str(datetime.fromtimestamp(int(seconds[1]), _CHINA).date()) if seconds else ""
    if tree.xpath("//mp-pay-preview-filter") or _script_value(scripts, "is_pay_subscribe") == "1":
        return Entry(file.name, title, date, is_public=False)
    return Entry(file.name, title, date, text=text, is_html=True)


def _script_value(scripts: str, name: str) -> str:
    found = re.search(rf"\b{name}\s*:\s*(?:JsDecode\()?'([^']*)'", scripts)
    return re.sub(r"\\x([0-9a-f]{2})", lambda code: chr(int(code[1], 16)), found[1]) if found else ""


def _first(tree: Element, *paths: str) -> str:
    """The text at the first of these XPaths that has any."""
    return next(filter(None, (one_line(tree.xpath(f"string({path})")) for path in paths)), "")


def _inner_html(element: Element) -> str:
    children = (lxml.html.tostring(child, encoding="unicode") for child in element)
    return html.escape(element.text or "") + "".join(children)
