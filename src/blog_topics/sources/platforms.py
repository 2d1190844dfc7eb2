"""Exports with a file for each post: Medium's, WeChat's Markdown, and the texts beside a platform's table."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath

from blog_topics.errors import Problem
from blog_topics.lists import markdown
from blog_topics.sources import html_text
from blog_topics.sources.archive import Files
from blog_topics.sources.entries import Entry, File, Items, PostFile, Skipped
from blog_topics.text.dates import parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line

# Substack's and Buttondown's, each with a column that a blogger's own table would not have.
TABLES = {"posts.csv": b"is_published", "emails.csv": b"subject", "emails.json": b"subject"}
_NOTION_NAME = re.compile(r"(.*?) ?[0-9a-f]{32}(?:_all)?\.(?:md|csv)")
_NOTION_PROPERTIES = re.compile(r"\A\s*[^:\n]{1,100}: .*(?:\n\S.*)*")  # between a page's title and its text
_BLOGGER_FEED = re.compile(r"(?:.*/)?Blogs/[^/]+/feed\.atom|feed\.atom")
_WECHAT_SOURCE = r"(?m)^> 原文地址: \[[^\]\n]*\]\((https?://mp\.weixin\.qq\.com/\S*)\)"
_POST_ENDINGS = ".md .markdown .mdx .mdoc .qmd .rmd .org .rst .adoc .asciidoc .dj .textile .ipynb"
_DAY = re.compile(r"\d{4}[-年]\d\d?[-月]\d\d?日?")


def is_wechat_markdown(file: File) -> bool:
    """A site's post that quotes such an article has front matter first."""
    text = file.data[:30_000].decode("utf-8-sig", "replace")
    return file.ending == ".md" and text[:3] not in ("---", "+++") and bool(re.search(_WECHAT_SOURCE, text))


def read_wechat_markdown(file: File) -> Items:
    """The title, a line with the author and the time, the article's address, and then its text."""
    head, url, text = re.split(_WECHAT_SOURCE, file.data.decode("utf-8-sig", "replace"), maxsplit=1)
    heading = re.search(r"(?m)^# (.+)|^(.+)\n=+\r?$", head)
    title = markdown.plain(heading[1] or heading[2]) if heading else ""
    days = _DAY.findall(head[heading.end() :]) if heading else []
    yield Entry(file.name, title, days[-1] if days else "", text=text, url=url.replace("\\", ""))


def is_medium(file: File) -> bool:
    marks = (b"Exported from", b"data-field=", b"p-canonical")
    return file.ending == ".html" and b"h-entry" in file.data and any(mark in file.data for mark in marks)


def read_medium(file: File) -> Items:
    page = html_text.parse(file.text)
    title, summary = html_text.text_at(page, ".p-name"), html_text.text_at(page, ".p-summary")
    stem = PurePosixPath(file.name).stem  # DATE_Title-ID, or draft_Title-ID
    prefix, key = stem.partition("_")[0], f"medium:{stem.rpartition('-')[2]}"
    time, link = page.select_one(".dt-published[datetime]"), page.select_one(".p-canonical[href]")
    date = str(time["datetime"]) if time else parse_date(prefix)
    # Replies to other people are exported as posts, unmarked, with their first words for a title.
    is_one_block = len(page.select(".graf", limit=2)) == 1 and not page.select_one(".graf--title")
    if prefix == "draft" or not date:
        yield Entry(file.name, title, id=key, draft=say("reason.draft"))
    elif is_one_block and html_text.text_at(page, ".graf").startswith(title.rstrip("…")):
        yield Skipped(file.name, say("reason.reply"))
    else:
        tags = [tag.get_text() for tag in page.select(".p-tag")]
        for repeated in page.select(".graf--title, .graf--subtitle, .section-divider"):
            repeated.extract()
        html, url = str(page.select_one("[data-field=body]") or ""), str(link["href"]) if link else ""
        yield Entry(file.name, title, date, tags, summary, text=html, is_html=True, url=url, id=key)


def files_of_posts(files: Files) -> list[str]:
    """Empty unless these are a known platform's export. A site's folder is not."""

    def opened(name: str) -> File:
        with suppress(Problem):
            return File(name, files[name]())
        return File(name, b"")

    for name in ending_in(files, *TABLES):
        folder, _, table = name.rpartition("/")
        # Unpacking and zipping again often adds a folder round the whole.
        is_at_top = all(other.startswith(folder) for other in files)
        if table in TABLES and is_at_top and TABLES[table] in opened(name).data[:10_000]:
            return [name]
    pages = posts_in(files)
    # Notion's NAME.csv holds a database's current view, and NAME_all.csv all of it.
    databases = [name for name in ending_in(files, ".csv") if _NOTION_NAME.fullmatch(name)]
    if databases and all(map(_NOTION_NAME.fullmatch, pages)):
        return [name for name in databases if f"{name.removesuffix('.csv')}_all.csv" not in files]
    if pages:
        return pages if all(is_wechat_markdown(opened(page)) for page in pages) else []
    html = ending_in(files, ".html")
    html = [name for name in html if PurePosixPath(name).parent.name == "posts"] or html  # Medium's folder
    if html and is_medium(opened(html[0])):
        return html
    return sorted(filter(_BLOGGER_FEED.fullmatch, files))


def ending_in(files: Files, *endings: str) -> list[str]:
    return sorted(name for name in files if name.lower().endswith(endings))


def posts_in(files: Files) -> list[str]:
    """Those in Markdown or the like, as a site keeps them."""
    posts = ending_in(files, *_POST_ENDINGS.split())
    return [name for name in posts if PurePosixPath(name).stem.lower() != "readme"]


def post_files(table: str, files: Files) -> dict[str, PostFile]:
    """The texts of a table's posts, by the slug that their rows give, or for Notion by their titles."""
    if PurePosixPath(table).name in TABLES:
        texts = _texts_in(re.escape(table.rpartition(".")[0]), files)
        return {slug: PostFile(text) for slug, text in texts.items()}
    if not (database := _NOTION_NAME.fullmatch(table)):
        return {}
    pages = defaultdict(list)
    for stem, page in _texts_in(rf"{re.escape(database[1])}(?: [0-9a-f-]+)?", files).items():
        heading, _, rest = page.partition("\n")
        post = PostFile(_NOTION_PROPERTIES.sub("", rest), id=f"notion:{stem[-32:]}")
        pages[one_line(heading.removeprefix("# "))].append(post)
    # Of two pages with one title, either may be the draft.
    return {title: posts[0] for title, posts in pages.items() if len(posts) == 1}


def _texts_in(folder_pattern: str, files: Files) -> dict[str, str]:
    names = filter(re.compile(rf"{folder_pattern}/[^/]+\.(?:md|html)").fullmatch, files)
    return {PurePosixPath(name).stem: files[name]().decode("utf-8-sig", "replace") for name in names}
