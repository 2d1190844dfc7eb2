"""The published list: read every usual form, and write `- Title | 2026-08-20 | tag, tag | reads 1234`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from blog_topics.lists import markdown
from blog_topics.lists.markdown import Complain, Line, cell, has_link, ignore, means
from blog_topics.models import Post
from blog_topics.text import limits
from blog_topics.text.dates import DATE, looks_like_date, parse_date, settle_dates
from blog_topics.text.messages import say
from blog_topics.text.plain import plain_width, shorten

# A line with none of these needs no closer look, which matters in a long list.
_MORE_THAN_A_TITLE = re.compile(r"[|｜\t\[【<*`\\&]|\d{4}|://|www\.")
_FIELD_BREAK = re.compile(r"\\.|([|｜\t])")
_COUNT = r"(\d{1,12}(?:[,，' ]\d{3}){0,3}(?:\.\d{1,3})?) ?([万萬wWkK]?)\+?"
_READS = re.compile(
    rf"[|｜\t][ \u3000]*(?:阅读量?|閱讀|[Rr]eads)[:： \u3000]+{_COUNT}(?=\s*\|?\s*(?:$|<!--|%%))"
)
_ABOUT_THE_BLOG = re.compile(r"(?i)\W*(?:(?:关于|联系|版权).{0,2}|友情链接|about(?: me)?|contact|licen[sc]e)")
# Slow to compile, so left as text until a line has a year in it.
_WRAPPED_DATE = rf"[\[(（【`*_]{{1,2}}({DATE})[\])）】`*_]{{1,2}}"
_DATE_BEFORE = rf"(?:{_WRAPPED_DATE}(?!\()|({DATE})(?=[\s:：,，–—-]))[\s:：,，·»–—-]*(?=\S)"
_DATE_AFTER = rf"(?:{_WRAPPED_DATE}|(?:(?<=[\s,，–—)])|(?<=[-)]-))({DATE}))$"
_IN_A_SENTENCE = (" on", " of", " to", " for", " since", " until", " after", " before")


class _Fields(NamedTuple):
    title: str
    date: str = ""
    tags: str = ""
    reads: str = ""


def parse_posts(text: str, complain: Complain, skip: Complain | None = None) -> list[Post]:
    """The published posts. `complain` hears of each line that cannot be read as it stands.

    Give `skip` for an imported file. That may be an index page, so the prose around its links is left out
    too, and `skip` hears of each line that is left out.
    """
    found = list(posts_by_line(text, complain, skip))
    if skip and sum(len(posts) * (1 if has_link(line.text) else -1) for line, posts in found) > 0:
        for line, posts in found:
            if posts and not posts[0].date and _is_prose(line):
                skip(line.number, say("reason.prose"))
                posts.clear()
    return [post for _, posts in found for post in posts]


def posts_by_line(
    text: str, complain: Complain, skip: Complain | None = None
) -> Iterator[tuple[Line, list[Post]]]:
    lines = markdown.unwrapped(markdown.entry_lines(text, complain))
    sections = {line.headings for line in lines}
    unwritten = {section for section in sections if any(means(name, "unwritten") for name in section)}
    says_published = {row.header for row in lines if row.header and means(cell(row, "status"), "published")}
    closer_look = [line for line in lines if line.headings in unwritten or not _is_bare_title(line.text)]
    fields_at = {line.number: fields for line, fields in _with_fields(closer_look)}
    for line in lines:
        if (fields := fields_at.get(line.number)) is None:
            yield line, [Post(" ".join(line.text.split()), heading=line.heading)]
            continue
        status = cell(line, "status") if line.header in says_published else ""
        is_planned = line.headings in unwritten and not fields.date
        # New posts are added at the end of the list as plain bullets, and must not be lost there.
        may_be_added = (
            is_planned and not skip and line.headings == lines[-1].headings and _is_plain_bullet(line)
        )
        if _is_draft(line) or (is_planned and not may_be_added):
            (skip or ignore)(line.number, say("reason.draft"))
        elif any(map(str.isalpha, status)) and not (means(status, "published", "yes") or parse_date(status)):
            (skip or complain)(line.number, say("reason.other_status", status=shorten(status, 40)))
        else:
            if is_planned:
                complain(line.number, say("reason.last_section", heading=line.heading))
            if posts := _posts(line, fields, complain):
                yield line, posts


def titles_to_check(text: str, complain: Complain) -> list[str]:
    """The titles in a file of candidates, drafts included. A plain line is a title just as it stands."""
    lines = markdown.entry_lines(text, complain)
    if not any(line.marker or line.header is not None for line in lines) and not re.search(r"(?m)^#+ ", text):
        visible = enumerate(markdown.visible_lines(text, ignore), 1)
        lines = [Line(number, number, raw) for number, raw in visible if raw.strip()]
    titles = []
    for line, fields in _with_fields(markdown.unwrapped(lines)):
        has_fields = fields.title != line.text and _FIELD_BREAK.search(line.text)
        if line.marker or has_fields or has_link(line.text) or len(line.text) > limits.TITLE_CHARS:
            titles += [post.title for post in _posts(line, _Fields(fields.title), complain)]
        else:
            titles.append(line.text)
    return titles


def _is_bare_title(text: str) -> bool:
    return 0 < len(text) <= limits.TITLE_CHARS and not _MORE_THAN_A_TITLE.search(text)


def _is_draft(line: Line) -> bool:
    if line.header:
        return means(cell(line, "status"), "unwritten", "not_yet") or means(cell(line, "is_draft"), "yes")
    return markdown.checkbox(line.text)[0] in ("open", "cancelled")


def _is_plain_bullet(line: Line) -> bool:
    return line.marker == "- " and not markdown.checkbox(line.text)[0]


def _is_prose(line: Line) -> bool:
    """In an index of links, the introduction, the author's details, the licence and chores are not posts."""
    is_chore = markdown.checkbox(line.text)[0] and not has_link(line.text)
    is_entry = line.marker or line.header is not None or re.match(r"\**(?:\[|<a\s[^<>]*>[^<])", line.text)
    return bool(is_chore or not is_entry or _ABOUT_THE_BLOG.fullmatch(line.heading))


def _with_fields(lines: list[Line]) -> Iterator[tuple[Line, _Fields]]:
    """A date is understood beside the others of its list or table."""
    for header, group in groupby(lines, lambda line: line.header):
        entries = list(group)
        rows = [_fields_of_text(line.text) if header is None else _fields_of_row(line) for line in entries]
        for line, row, day in zip(entries, rows, settle_dates([row.date for row in rows]), strict=True):
            yield line, row if day == row.date else row._replace(date=day)


def _fields_of_row(row: Line) -> _Fields:
    reads = _READS.search(row.text)
    row = row._replace(text=_READS.sub("", row.text))
    title, date, tags, count = (cell(row, field) for field in _Fields._fields)
    if not re.search(r"\d.*\d", date):  # "Published" may be a column of ticks
        date = next((c for c in markdown.table_cells(row.text) if c != title and looks_like_date(c)), "")
    return _Fields(title, markdown.plain(date), tags, reads[0] if reads else count)


def _fields_of_text(text: str) -> _Fields:
    """A bar separates fields only beside a date or before the reads, so `读书 | 活着` is one title."""
    _, text = markdown.checkbox(text)
    if (reads := _READS.search(text)) and not text.endswith("\\", 0, reads.start()):
        fields = _fields_of_text(text[: reads.start()].rstrip())
        if fields.date or reads[0][0] != "｜":  # "年终总结｜阅读 2024" is a title
            return fields._replace(reads=reads[0])
    breaks = [found.start() for found in _FIELD_BREAK.finditer(text) if found[1]]
    for start, end in pairwise([*breaks, len(text)]):
        field = text[start + 1 : end].strip()
        is_left_empty = not field and text[start] == "|" and text[start : end + 1] != "||"
        if is_left_empty or looks_like_date(field):
            return _Fields(text[:start], field, text[end + 1 :])
    if breaks and looks_like_date(date := text[: breaks[0]].strip()):
        end = breaks[1] if breaks[1:] else len(text)
        return _Fields(text[breaks[0] + 1 : end], date, text[end + 1 :])

    if re.search(r"\d{4}", text[:40]) and (before := re.match(_DATE_BEFORE, text)):
        return _Fields(text[before.end() :], before[1] or before[2])
    if re.search(r"\d{4}", text[-50:]) and (
        after := re.compile(_DATE_AFTER).search(text, max(len(text) - 50, 1))
    ):
        title = text[: after.start()]
        if after[1] or not title.rstrip().lower().endswith(_IN_A_SENTENCE):
            return _Fields(title.rstrip(" \u3000,，:：·–—-"), after[1] or after[2])
    return _Fields(text)


def _posts(line: Line, fields: _Fields, complain: Complain) -> list[Post]:
    """Several where the line holds several links, or a cell several lines."""
    date = parse_date(fields.date) if fields.date else None
    if fields.date and not date:
        complain(line.number, say("reason.unclear_date", date=fields.date))
    is_several = line.header is not None or has_link(fields.title)
    parts = re.split(r"(?i)<br\s*/?>", fields.title) if is_several else [fields.title]
    titles = [title for part in parts for title in markdown.titles_in(part)]
    if any(len(title) > limits.TITLE_CHARS for title in titles):
        complain(line.number, say("reason.too_long", limit=limits.TITLE_CHARS))
    tags, reads = _tags(fields.tags), _count(fields.reads) if fields.reads else None
    return [Post(t, date, tags, line.heading, reads=reads) for t in titles if len(t) <= limits.TITLE_CHARS]


@lru_cache(maxsize=1024)
def _tags(written: str) -> tuple[str, ...]:
    words = markdown.plain(written) if has_link(written) else written
    tags = re.split(r"[,，、;；|｜]|(?:^|\s)#(?=\w)", re.sub(r"[\\`*\[\]]", " ", words))
    return tuple(dict.fromkeys(filter(None, (" ".join(tag.split()) for tag in tags))))


def _count(written: str) -> int | None:
    """The number in "1,234", "1.2万" or "10万+". With no unit, "1.234" has a separator and no fraction."""
    if not (found := re.search(_COUNT, plain_width(written))):
        return None
    digits = re.sub(r"[,' ]", "", found[1])
    if found[2]:
        return round(float(digits) * (1000 if found[2] in "kK" else 10_000))
    return int(float(re.sub(r"\.(?=\d{3})", "", digits)))


def format_post(post: Post) -> str:
    """The most readable line that reads back as this post."""
    fields = f" | {post.date or ''}".rstrip() if post.date or post.tags else ""
    if post.tags:
        fields += f" | {', '.join(post.tags)}"
        fields += "," if _READS.search(fields) else ""  # a tag such as "阅读 2024"
    title = post.title.replace("|", "\\|")
    line = Line(1, 1, title + fields, "- ")
    is_markup = re.search(r"<[a-zA-Z/!?]|\]\(|%%|<{7}|^[-*_= ]+$", title) or _is_draft(line)
    reads_back = _posts(line, _fields_of_text(line.text), ignore) == [Post(post.title, post.date, post.tags)]
    # An empty date field says that a date inside the title is part of it.
    text = line.text if reads_back and not is_markup else markdown.escaped(post.title) + (fields or " |")
    return f"- {text}" if post.reads is None else f"- {text} | {say('label.reads_field', count=post.reads)}"


def with_reads(raw: str, line: Line, reads: int) -> str:
    """An entry's last line as it stands in the file, with only its reads changed or added."""
    text = raw.rstrip()
    field = f"| {say('label.reads_field', count=reads)}"
    place = markdown.column(line.header or (), "reads")
    if place is not None:
        cells = re.split(r"(?<!\\)\|", text)
        place += text.lstrip().startswith("|")
        cells += [" "] * (place + 1 - len(cells))
        changed = "|".join([*cells[:place], f" {reads} ", *cells[place + 1 :]])
    elif (_fields_of_text(line.text) if line.header is None else _fields_of_row(line)).reads:
        changed = _READS.sub(lambda old: field + old[0][len(old[0].rstrip()) :], text)
    elif line.header is not None and text.endswith("|"):
        changed = f"{text[:-1]}{field} |"
    else:
        changed = f"{text} {field}"
    return changed.rstrip() + raw[len(text) :]
