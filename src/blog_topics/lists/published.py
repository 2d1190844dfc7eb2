"""The published list: read every usual form, and write `- Title | 2026-08-20 | tag, tag | reads 1234`."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from blog_topics.lists import markdown
from blog_topics.lists.columns import Columns, means, parse_count, split_tags
from blog_topics.lists.markdown import Complain, Line, has_link, ignore
from blog_topics.models import Post
from blog_topics.text import limits
from blog_topics.text.dates import DATE, looks_like_date, parse_date, settle_dates
from blog_topics.text.messages import say
from blog_topics.text.plain import shorten

# A line with none of these needs no closer look, which matters in a long list.
_MORE_THAN_A_TITLE = re.compile(r"[|｜\t\[【<*`\\&]|\d{4}|://|www\.")
_FIELD_BREAK = re.compile(r"\\.|([|｜\t])")
_COUNT = r"\d(?:[\d,，.' ]{0,20}\d)?(?: ?[万萬wWkK])?\+?"
_READS = re.compile(rf"[|｜\t]\s*(?:阅读量?|閱讀|[Rr]eads)[:：\s]+({_COUNT})(?=\s*\|?\s*(?:$|<!--|%%))")
_FIELD = re.compile(r"[^|｜\s](?:[^|｜\t]*[^|｜\s])?")
_EMPTY_DATE = re.compile(r"(?<![\\|])\|(?=\s+(?:\||<!--|%%)|$)")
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
    says_published = {row.columns for row in lines if row.columns and means(row.status, "published")}
    closer_look = [line for line in lines if line.headings in unwritten or not _is_bare_title(line.text)]
    fields_at = {line.number: fields for line, fields in _with_fields(closer_look)}
    for line in lines:
        if (fields := fields_at.get(line.number)) is None:
            yield line, [Post(" ".join(line.text.split()), heading=line.heading)]
            continue
        status = line.status if line.columns in says_published else ""
        is_planned = line.headings in unwritten and not fields.date
        if _is_draft(line) or is_planned:
            (skip or ignore)(line.number, say("reason.draft"))
        elif any(map(str.isalpha, status)) and not (means(status, "published", "yes") or parse_date(status)):
            (skip or complain)(line.number, say("reason.other_status", status=shorten(status, 40)))
        elif posts := _posts(line, fields, complain):
            yield line, posts


def titles_to_check(text: str, complain: Complain) -> list[str]:
    """The titles in a file of candidates, drafts included. A plain line is a title just as it stands."""
    lines = markdown.entry_lines(text, complain)
    if not any(line.marker or line.columns for line in lines) and not re.search(r"(?m)^#+ ", text):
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
    if line.columns:
        return means(line.status, "unwritten", "not_yet") or means(line.cell("is_draft"), "yes")
    return markdown.checkbox(line.text)[0] in ("open", "cancelled")


def ends_among_plans(text: str) -> bool:
    """Whether an undated line that is added at the end would stand under a heading such as Drafts."""
    last = markdown.entry_lines(f"{text}\n\n- Title", ignore)[-1:]
    return any(means(name, "unwritten") for line in last for name in line.headings)


def _is_prose(line: Line) -> bool:
    """In an index of links, the introduction, the author's details, the licence and chores are not posts."""
    is_chore = markdown.checkbox(line.text)[0] and not has_link(line.text)
    is_entry = line.marker or line.columns or re.match(r"\**(?:\[|<a\s[^<>]*>[^<])", line.text)
    return bool(is_chore or not is_entry or _ABOUT_THE_BLOG.fullmatch(line.heading))


def _with_fields(lines: list[Line]) -> Iterator[tuple[Line, _Fields]]:
    """A date is understood beside the others of its list or table."""
    for columns, group in groupby(lines, lambda line: line.columns):
        entries = list(group)
        fields = _fields_of_rows(entries, columns) if columns else _fields_of_items(entries)
        yield from zip(entries, fields, strict=True)


def _fields_of_items(items: list[Line]) -> list[_Fields]:
    written = [_fields_of_text(item.text) for item in items]
    dates = settle_dates([fields.date for fields in written])
    return [fields._replace(date=date) for fields, date in zip(written, dates, strict=True)]


def _fields_of_rows(rows: list[Line], columns: Columns) -> Iterable[_Fields]:
    """A table with no column of reads has them in a last cell, as an item does."""
    dates = columns.dates([[cell.strip("*`") for cell in markdown.table_cells(row.text)] for row in rows])
    for row, date in zip(rows, dates, strict=True):
        reads = _READS.search(row.text)
        rest = row._replace(text=_READS.sub("", row.text))
        count = reads[1] if reads else row.cell("reads").strip("*`")
        yield _Fields(rest.subject, markdown.plain(date), rest.cell("tags"), count)


def _fields_of_text(text: str) -> _Fields:
    """A bar separates fields only beside a date or before the reads, so `读书 | 活着` is one title."""
    _, text = markdown.checkbox(text)
    if (reads := _READS.search(text)) and not text.endswith("\\", 0, reads.start()):
        fields = _fields_of_text(text[: reads.start()].rstrip())
        if fields.date or reads[0][0] != "｜":  # "年终总结｜阅读 2024" is a title
            return fields._replace(reads=reads[1])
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
    is_several = line.columns or has_link(fields.title)
    parts = re.split(r"(?i)<br\s*/?>", fields.title) if is_several else [fields.title]
    titles = [title for part in parts for title in markdown.titles_in(part)]
    if any(len(title) > limits.TITLE_CHARS for title in titles):
        complain(line.number, say("reason.too_long", limit=limits.TITLE_CHARS))
    tags = split_tags(markdown.plain(fields.tags) if has_link(fields.tags) else fields.tags)
    reads = parse_count(fields.reads) if fields.reads else None
    return [Post(t, date, tags, line.heading, reads=reads) for t in titles if len(t) <= limits.TITLE_CHARS]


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


def updated(raw: str, line: Line, date: str | None, reads: int | None) -> str:
    """An entry's last line as it stands in the file, with a date that it lacked and its new reads."""
    text = raw.rstrip()
    line_end = raw[len(text) :]
    if date:
        text = _with_date(text, line, date)
    if reads is not None:
        text = _with_reads(text, line, reads)
    return text + line_end


def _with_date(text: str, line: Line, date: str) -> str:
    [(_, fields)] = _with_fields([line])
    if fields.date:  # only its month, or else one that cannot be read, which stays
        return _FIELD.sub(lambda field: date if parse_date(field[0]) == date[:7] else field[0], text)
    if line.columns and line.columns.places["date"] and not line.cell("date"):
        return _with_field(text, line, date, line.columns.place("date"))
    if not line.columns and _EMPTY_DATE.search(text):
        return _EMPTY_DATE.sub(f"| {date}", text, count=1)
    if fields.reads and _READS.search(text):
        return _READS.sub(rf"| {date} \g<0>", text)
    return _with_field(text, line, date)


def _with_reads(text: str, line: Line, reads: int) -> str:
    if line.columns and line.columns.places["reads"]:
        return _with_field(text, line, str(reads), line.columns.place("reads"))
    field = say("label.reads_field", count=reads)
    if _READS.search(text) and (line.columns or _fields_of_text(line.text).reads):
        return _READS.sub(f"| {field}", text)
    return _with_field(text, line, field)


def _with_field(text: str, line: Line, value: str, place: int | None = None) -> str:
    """In that column of a row, or else after all the other fields."""
    if not line.columns:
        return f"{text} | {value}"
    cells = list(markdown.table_cells(text))
    place = max(len(cells), len(line.columns.header)) if place is None else place
    cells += [""] * (place + 1 - len(cells))
    cells[place] = value
    return text.removesuffix(text.lstrip()) + f"| {' | '.join(cells)} |"
