"""From the rows of a table to posts: which are published, and whose text anyone may read."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from blog_topics.errors import Problem
from blog_topics.lists.columns import Cells, Columns, cell_at, means, parse_count, split_tags
from blog_topics.sources import html_text, marks
from blog_topics.sources.entries import Entry, File, Items, PostFile, Skipped
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line, shorten

Rows = list[tuple[int, list[str]]]  # each with its number, for messages

_mark_in = lru_cache(maxsize=4096)(marks.in_field)


class _Standing(NamedTuple):
    is_public: bool | None  # None where the row does not say
    draft: str = ""  # why it is not a published post, if it is not


def read_rows(header: list[str], rows: Rows, file: File, source: str, *, has_markup: bool = True) -> Items:
    """With `has_markup`, a title may hold entities and tags, as most platforms leave them in."""
    check_row_count(len(rows), file)
    columns, table = Columns(header, file.title_column), [cells for _, cells in rows]
    dates, standings = columns.dates(table), _standings(columns, table)
    has_dates = any(dates)
    has_statuses = any(s.is_public for s in standings) or any(columns.first(c, "status") for c in table)
    for (number, cells), date, (is_public, draft) in zip(rows, dates, standings, strict=True):
        title = columns.titles(cells)[0]
        if header and any(map(str.strip, cells[len(header) :])):
            yield Skipped(f"{source}{number}", say("reason.extra_cells"))
            continue
        if not date and cells is table[-1] and means(title, "totals"):
            yield Skipped(f"{source}{number}", say("reason.prose"))
            continue
        html, text, summary, slug, url, key, reads = (
            columns.first(cells, field) for field in ("html", "text", "summary", "slug", "url", "id", "reads")
        )
        beside = file.post_files.get(slug) or file.post_files.get(one_line(title), PostFile())
        text = html or text or beside.text
        # Beside rows that have them, one with no status, or else with no date, may well be a draft.
        if is_public is None and (text or summary or url) and (has_statuses or (has_dates and not date)):
            is_public = False
        tags = _without_json(",".join(columns.values(cells, "tags")))
        if has_markup:
            title, tags = html_text.plain_title(title), html_text.plain_title(tags)
            summary = html_text.plain_summary(summary) if "</" in summary else html_text.plain_title(summary)
        yield Entry(
            f"{source}{number}",
            title,
            date,
            split_tags(tags),
            summary,
            text=text,
            is_html=bool(html),
            url=url,
            id=beside.id or re.sub(r"^(\d+)\..*", r"\1", key),  # Substack adds the slug, which may change
            reads=parse_count(reads),
            is_public=is_public,
            draft=draft,
        )


def check_row_count(count: int, file: File) -> None:
    if count > limits.TABLE_ROWS:
        raise Problem("too_many_rows", file=file.name, limit=limits.TABLE_ROWS)


def _standings(columns: Columns, table: list[list[str]]) -> list[_Standing]:
    """All rows at once, since a status can only be understood beside the rest of its column."""
    statuses = {columns.first(cells, "status") for cells in table}
    some_say_published = any(_says_published(status) and not marks.is_yes(status) for status in statuses)
    # Any other column may hold a mark, as "Password" and "Members only" do.
    known = {columns.place("title"), *columns.places["status"], *columns.places["audience"]}
    marked = {
        at: name
        for at, name in enumerate(columns.header)
        if at not in known and (_mark_in(name, "no") or _mark_in(name, "private"))
    }
    standings = []
    for cells in table:
        mark = marks.strongest(_mark_in(name, cell_at(cells, at)[:100]) for at, name in marked.items())
        standings.append(_standing(columns, cells, mark, some_say_published))
    return standings


def _standing(columns: Columns, cells: Cells, mark: marks.Mark | None, some_say_published: bool) -> _Standing:
    """In doubt, as with an unknown status or audience, a post is not public."""
    status, kind, is_page = (columns.first(cells, field) for field in ("status", "kind", "is_page"))
    if means(kind, "not_posts"):
        return _Standing(False, say("reason.not_a_post", kind=one_line(kind)))
    if marks.is_yes(is_page) and not is_page.isdigit():
        return _Standing(False, say("reason.page"))
    is_unticked = any(map(marks.is_no, columns.values(cells, "is_published")))
    if is_unticked or _says_draft(status) or (mark and mark.is_draft):
        return _Standing(False, say("reason.draft"))
    # Where some rows say "published", one that says "with the editor" is not.
    if status and some_say_published and not _says_published(status):
        return _Standing(False, say("reason.other_status", status=shorten(one_line(status), 40)))

    statuses = columns.values(cells, "status", "is_published", "is_public")
    is_online = all(_says_published(cell) and not means(cell, "taken_down") for cell in statuses)
    is_for_everyone = all(map(_says_everyone, columns.values(cells, "audience")))
    # A status of 1 is a draft on some platforms, and published on others.
    if mark or status.isdigit() or not is_online or not is_for_everyone:
        return _Standing(False)
    return _Standing(True if statuses else None)


def _says_draft(status: str) -> bool:
    is_no = marks.is_no(status) and not status.isdigit()
    return is_no or marks.kind_of(status) in ("draft", "private") or means(status, "unwritten", "not_yet")


def _says_published(status: str) -> bool:
    """A date says when it was."""
    return marks.is_published(status) or means(status, "published") or looks_like_date(status)


def _says_everyone(audiences: str) -> bool:
    return any(means(audience, "everyone") for audience in re.split("[,;]", audiences))


def _without_json(tags: str) -> str:
    """Bear writes a JSON list, with Chinese spelt out in escapes."""
    with suppress(ValueError, TypeError, RecursionError):
        tags = ",".join(json.loads(tags)) if tags.startswith("[") else tags
    return tags.replace('"', "")
