"""The published list: read every usual form, write `- Title | 2026-08-20 | tag, tag`."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from blog_topics.lists import markdown
from blog_topics.lists.markdown import Complain, Line
from blog_topics.models import Post
from blog_topics.sources.entries import ReadWarning, Entry, File, Items, Skipped
from blog_topics.sources.fields import Columns, Row, is_listed, split_tags
from blog_topics.text import limits
from blog_topics.text.dates import DATE, looks_like_date, parse_date, settle_dates
from blog_topics.text.messages import say

# A line with none of these needs no closer look, which matters in a long list.
_MORE_THAN_A_TITLE = re.compile(r"[|｜\t\[【<*`\\&]|\d{4}|://|www\.")
_FIELD_BREAK = re.compile(r"\\.|([|｜\t])")
_MARKDOWN_HEADING = re.compile(r"#{1,6} |(?:===+|---+)\s*$")
_BREAK_TAG = re.compile(r"<br\s*/?>", re.IGNORECASE)
_ABOUT_THE_BLOG = re.compile(r"(?i)\W*(?:(?:关于|联系|版权).{0,2}|友情链接|about(?: me)?|contact|licen[sc]e)")
# Slow to compile, so left as text until a line has a year in it.
_WRAPPED_DATE = rf"[\[(（【`*_]{{1,2}}({DATE})[\])）】`*_]{{1,2}}"
_DATE_BEFORE = rf"(?:{_WRAPPED_DATE}(?!\()|({DATE})(?=[\s:：,，–—-]))[\s:：,，·»–—-]*(?=\S)"
_NOT_IN_A_SENTENCE = (
    r"(?i:(?<! on )(?<! of )(?<! to )(?<! for )(?<! since )(?<! until )(?<! after )(?<! before ))"
)
_DATE_AFTER = rf"(?:{_WRAPPED_DATE}|(?:(?<=[\s,，–—)])|(?<=[-)]-)){_NOT_IN_A_SENTENCE}({DATE}))$"


def parse_posts(text: str, complain: Complain) -> list[Post]:
    lines = list(markdown.entry_lines(text, complain))
    unwritten = {headings for headings in {line.headings for line in lines} if _are_unwritten(headings)}
    posts: list[Post] = []
    for line, row in rows_on(lines):
        if row.withheld:
            if row.is_doubtful:
                complain(line.number, row.withheld)
            continue
        if line.headings in unwritten and not row.date:
            # New posts are added at the end of the file as plain bullets, and must never be lost there.
            if line.headings != lines[-1].headings or line.marker != "- " or markdown.has_checkbox(line.text):
                continue
            complain(line.number, say("reason.last_section", heading=line.heading))
        posts += posts_on(line, row, complain)
    return posts


def titles_to_check(text: str, complain: Complain) -> list[str]:
    """The titles in a file of candidates, drafts included. A plain line is a title just as it stands."""
    visible = markdown.visible_lines(text, complain)
    lines = list(markdown.entries_among(visible))
    is_list = any(line.is_item or line.header is not None for line in lines)
    if not is_list and not any(map(_MARKDOWN_HEADING.match, visible)):
        lines = [Line(number, raw, 0, ()) for number, raw in enumerate(visible, 1) if raw.strip()]
    titles = []
    for line, row in rows_on(lines):
        has_fields = row.title != line.text and _FIELD_BREAK.search(line.text)
        is_marked_up = line.is_item or has_fields or markdown.opens_with_link(line.text)
        if is_marked_up or len(line.text) > limits.TITLE_CHARS:
            titles += [post.title for post in posts_on(line, row._replace(date=""), complain)]
        else:
            titles.append(line.text)
    return titles


def _are_unwritten(headings: tuple[str, ...]) -> bool:
    return any(is_listed(heading, "headings", "unwritten") for heading in headings)


def rows_on(lines: list[Line]) -> Iterator[tuple[Line, Row]]:
    """Each entry with its fields. A date is understood beside the others of its list or table."""
    for header, group in groupby(markdown.unwrapped(lines, indented_only=True), lambda line: line.header):
        entries = list(group)
        if header is None:
            rows = [_row_of(line.text) for line in entries]
            dates = settle_dates([row.date for row in rows])
            rows = [row._replace(date=day) if row.date else row for row, day in zip(rows, dates, strict=True)]
        else:
            rows = Columns(header).read([markdown.table_cells(line.text) for line in entries])
        yield from zip(entries, rows, strict=True)


def posts_on(line: Line, row: Row, complain: Complain) -> list[Post]:
    if _is_only_a_title(line.text):
        return [Post(" ".join(line.text.split()), heading=line.heading)]
    date = (parse_date(row.date) or parse_date(markdown.plain(row.date))) if row.date else None
    if date is None and any(map(str.isdigit, row.date)):
        complain(line.number, say("reason.unclear_date", date=row.date))
    written_tags = markdown.plain(row.tags) if markdown.has_link(row.tags) else row.tags
    tags = split_tags(written_tags) if written_tags else ()
    is_several = line.header is not None or markdown.has_link(row.title)
    parts = _BREAK_TAG.split(row.title) if is_several else [row.title]
    titles = [title for part in parts for title in markdown.titles_in(part) if title]
    if any(len(title) > limits.TITLE_CHARS for title in titles):
        complain(line.number, say("reason.too_long", limit=limits.TITLE_CHARS))
    return [Post(title, date, tags, line.heading) for title in titles if len(title) <= limits.TITLE_CHARS]


def _is_only_a_title(text: str) -> bool:
    return 0 < len(text) <= limits.TITLE_CHARS and not _MORE_THAN_A_TITLE.search(text)


def _row_of(text: str) -> Row:
    """The title, date and tags. A bar separates fields only beside a date, so `读书 | 活着` is one title."""
    if _is_only_a_title(text):
        return Row(text)
    _, text = markdown.checkbox(text)
    breaks = [found.start() for found in _FIELD_BREAK.finditer(text) if found[1]]
    for start, end in pairwise([*breaks, len(text)]):
        field = text[start + 1 : end].strip()
        is_left_empty = not field and text[start] == "|" and text[start : end + 1] != "||"
        if is_left_empty or looks_like_date(field):
            return Row(text[:start], field, text[end + 1 :])
    if breaks and looks_like_date(text[: breaks[0]]):
        ends = [*breaks[1:], len(text)]
        return Row(text[breaks[0] + 1 : ends[0]], text[: breaks[0]].strip(), text[ends[0] + 1 :])

    if re.search(r"\d{4}", text[:40]) and (before := re.match(_DATE_BEFORE, text)):
        return Row(text[before.end() :], before[1] or before[2])
    near_the_end = max(len(text) - 50, 1)
    if re.search(r"\d{4}", text[-50:]) and (after := re.compile(_DATE_AFTER).search(text, near_the_end)):
        return Row(text[: after.start()].rstrip(" \u3000,，:：·–—-"), after[1] or after[2])
    return Row(text)


def read_list(file: File) -> Items:
    """A list that is imported, which may be an index page with prose around its links."""
    doubts = []

    def complain(line_number: int, reason: str) -> None:
        doubts.append(ReadWarning(f"{file.name}:{line_number}", reason))

    lines = []
    for line, row in rows_on(list(markdown.entry_lines(file.plain_text(), complain))):
        if row.withheld:
            yield Skipped(f"{file.name}:{line.number}", row.withheld)
        elif not row.date and _are_unwritten(line.headings):
            yield Skipped(f"{file.name}:{line.number}", say("reason.draft"))
        else:
            lines.append((line, row.summary, posts_on(line, row, complain)))
    yield from doubts

    posts_in_links = sum(len(posts) for line, _, posts in lines if markdown.has_link(line.text))
    is_index = posts_in_links > sum(len(posts) for *_, posts in lines) / 2
    for line, summary, posts in lines:
        source = f"{file.name}:{line.number}"
        for post in posts:
            if is_index and not post.date and _is_prose(line):
                yield Skipped(source, say("reason.prose"))
            else:
                yield Entry(source, post.title, post.date or "", post.tags, markdown.plain(summary))


def _is_prose(line: Line) -> bool:
    """In an index of links, the introduction, the author's details, the licence and chores are not posts."""
    is_chore = markdown.has_checkbox(line.text) and not markdown.has_link(line.text)
    is_entry = line.is_item or line.header is not None or markdown.opens_with_link(line.text)
    return is_chore or not is_entry or _ABOUT_THE_BLOG.fullmatch(line.heading) is not None


def format_post(post: Post) -> str:
    """The most readable line that reads back as this post."""
    fields = f" | {post.date or ''}".rstrip() if post.date or post.tags else ""
    if post.tags:
        fields += f" | {', '.join(post.tags)}"
    line = "- " + post.title.replace("|", "\\|") + fields
    is_markup = re.search(r"<[a-zA-Z/!?]|\]\(|%%", post.title)
    if not is_markup and parse_posts(line, lambda *_: None) == [Post(post.title, post.date, post.tags)]:
        return line
    # An empty date field says that a date inside the title is part of it.
    return f"- {markdown.escaped(post.title)}{fields or ' |'}"
