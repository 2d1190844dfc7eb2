"""Posts in a table: CSV, TSV, Excel workbooks and JSON. columns.toml has the names of their columns."""

import csv
import io
import json
import re
from collections import defaultdict
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any

from python_calamine import CalamineError, PasswordError, SheetVisibleEnum, load_workbook

from blog_topics.errors import Problem
from blog_topics.sources import html_text, marks
from blog_topics.sources.archive import check_unpacked_size
from blog_topics.sources.entries import Entry, File, Items, Skipped, UnclearColumns
from blog_topics.sources.fields import Columns, is_listed, split_tags
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line

Rows = list[tuple[int, list[str]]]  # each with its number, for messages
Record = dict[str, Any]

_HEADER_WITHIN = 20  # rows; a report's own title often stands above the header
_ONE_COLUMN = "\x1f"  # no delimiter, so a comma belongs to the title
# The keys under which JSON holds its list of posts, the surest first.
_HOLDERS = ("posts", "items", "articles", "emails", "app_msg_list", "results", "db", "data", "list")


def read_csv(file: File) -> Items:
    csv.field_size_limit(limits.FILE_BYTES)  # exports carry whole posts
    text = re.sub(r'(?i)\A"?sep=."?\n', "\n", file.plain_text())
    delimiter = _delimiter(text[:100_000], file)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if "".join(cells).strip("` \t\n\xa0\u3000"):  # a chat model puts its table in a code fence
                rows.append((line, cells[: limits.TABLE_COLUMNS]))
                _check_rows(len(rows) - _HEADER_WITHIN, file)
            line = reader.line_num + 1
    except csv.Error:
        if delimiter not in ("\t", _ONE_COLUMN):
            raise Problem("bad_quotes", file=file.name, line=line) from None
        # These are often written with no quoting, so a title may simply start with a quote.
        rows = [(n, row.split(delimiter)) for n, row in enumerate(text.split("\n"), 1) if row.strip()]
    return _read_sheet(rows, file, file.name)


def _delimiter(text: str, file: File) -> str:
    """The one that gives the widest header or, without a header, splits every row."""

    def fit(delimiter: str) -> tuple[bool, int]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = list(enumerate(islice(filter(None, reader), _HEADER_WITHIN)))
        if (position := _find_header(rows, file)) is not None:
            return True, len(rows[position][1])
        return False, min((len(cells) for _, cells in rows[3:] or rows), default=0)

    return max((_ONE_COLUMN, *",\t;|，"), key=fit)


def read_workbook(file: File) -> Items:
    """The sheets that look most like a list of posts, as there may be one for each year."""
    sheets = _sheets(file)
    likeness = {name: _likeness(name, rows, file) for name, rows in sheets.items()}
    best = max(likeness.values(), default=0)
    chosen = [name for name in sheets if likeness[name] == best]
    for name, rows in sheets.items():
        source = file.name if len(sheets) == 1 else f"{file.name} [{name}]"
        if name in (chosen if best > 0 else chosen[:1]):  # without headers, they need not belong together
            yield from _read_sheet(rows, file, source)
        else:
            yield Skipped(source, say("reason.other_sheet"))


def _sheets(file: File) -> dict[str, Rows]:
    """The visible ones that are not empty."""
    if file.data.startswith(b"PK"):  # whatever its ending, as calamine goes by the content
        check_unpacked_size(file)
    sheets: dict[str, Rows] = {}
    try:
        book = load_workbook(io.BytesIO(file.data))
        for name in (
            sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            for number, row in enumerate(sheet.iter_rows() if sheet.height else [], 1):
                if any(row) and "".join(cells := list(map(_text, row[: limits.TABLE_COLUMNS]))).strip():
                    sheets.setdefault(name, []).append((number, cells))
                    _check_rows(len(sheets[name]) - _HEADER_WITHIN, file)
    except PasswordError:
        raise Problem("locked_workbook", file=file.name) from None
    except CalamineError:
        raise Problem("bad_workbook", file=file.name) from None
    return sheets


def _likeness(name: str, rows: Rows, file: File) -> int:
    """2 with a title column and a date or the like, 1 with only the first, and less than 0 for drafts."""
    if marks.kind_of(name) or is_listed(name, "cells", "unpublished"):
        return -1
    position = _find_header(rows, file)
    return 0 if position is None else min(Columns(rows[position][1], file.title_column).fields_named, 2)


def _find_header(rows: Rows, file: File) -> int | None:
    """Of the first rows that name a title column, the one with the most names."""
    widths = {
        position: sum(map(bool, row))
        for position, (_, row) in enumerate(rows[:_HEADER_WITHIN])
        if Columns(row, file.title_column).names_a_title and not any(map(looks_like_date, filter(None, row)))
    }
    return max(widths, key=widths.__getitem__, default=None)


def _read_sheet(rows: Rows, file: File, source: str) -> Items:
    if (position := _find_header(rows, file)) is not None:
        return _read_rows(*_own_table(rows[position:], file), file, f"{source}:")
    names = max(
        ([c.strip() for c in cells if c.strip()] for _, cells in rows[:_HEADER_WITHIN]), key=len, default=[]
    )
    if rows and (file.title_column is not None or (len(names) > 1 and not any(map(looks_like_date, names)))):
        raise UnclearColumns(file.name, names)
    return _read_rows([], rows, file, f"{source}:")


def _own_table(rows: Rows, file: File) -> tuple[list[str], Rows]:
    """The header and the rows. WeChat's report has the account's daily reads in tables to their left."""
    header = rows[0][1]
    before = header[: Columns(header, file.title_column).title_position]
    start = max((position for position, name in enumerate(before) if not name), default=0)
    if not any(name and name in header[start:] for name in header[:start]):
        start = 0
    body = [(number, cells[start:]) for number, cells in rows if cells != header and any(cells[start:])]
    return header[start:], body


def _read_rows(header: list[str], rows: Rows, file: File, source: str, *, has_markup: bool = True) -> Items:
    """With `has_markup`, a title may hold entities and tags, as most platforms leave them in."""
    _check_rows(len(rows), file)
    columns = Columns(header, file.title_column)
    table = columns.read([cells for _, cells in rows])
    verdicts = [columns.is_public(cells) for _, cells in rows]
    are_marked = any(verdicts) or any(columns.status(cells) for _, cells in rows)
    are_dated = any(row.date for row in table)
    # A report may have a row for each source of readers, and then the largest is the total.
    reads = {(row.title, row.date): row.reads for row in sorted(table, key=lambda row: row.reads or 0)}
    for (number, cells), row, is_public in zip(rows, table, verdicts, strict=True):
        if header and any(map(str.strip, cells[len(header) :])):
            yield Skipped(f"{source}{number}", say("reason.extra_cells"))
            continue
        if not row.date and cells is rows[-1][1] and is_listed(row.title, "cells", "totals"):
            yield Skipped(f"{source}{number}", say("reason.prose"))
            continue
        words = (row.title, _without_json(row.tags), row.summary)
        title, tags, summary = map(html_text.plain_title, words) if has_markup else words
        html, text, slug, url, key = (
            columns.first(name, cells) for name in ("html", "text", "slug", "url", "id")
        )
        # Beside rows that have them, one with no status, or else with no date, may well be a draft.
        may_be_draft = are_marked or (are_dated and not row.date)
        yield Entry(
            f"{source}{number}",
            title,
            row.date,
            split_tags(tags),
            html_text.plain_summary(row.summary) if has_markup and "</" in row.summary else summary,
            text=html or text or file.texts.get(slug) or file.texts.get(one_line(row.title), ""),
            is_html=bool(html),
            url=url,
            id=re.sub(r"^(\d+)\..*", r"\1", key),  # Substack adds the slug, which may change
            reads=reads[row.title, row.date],
            is_public=False if is_public is None and may_be_draft else is_public,
            draft=row.withheld,
        )


def _check_rows(count: int, file: File) -> None:
    if count > limits.TABLE_ROWS:
        raise Problem("too_many_rows", file=file.name, limit=limits.TABLE_ROWS)


def _without_json(tags: str) -> str:
    """Bear writes a JSON list, with Chinese spelt out in escapes."""
    with suppress(ValueError, TypeError, RecursionError):
        tags = ",".join(json.loads(tags)) if tags.startswith("[") else tags
    return tags.replace('"', "")


def read_json(file: File) -> Items:
    """Ghost's or Halo's export, a JSON Feed, or any list of records, such as WeChat's."""
    document = _load_json(file)
    if (records := _records(document)) is None:
        raise Problem("unknown_format", file=file.name)
    _check_rows(len(records), file)
    top = document if isinstance(document, dict) else {}
    is_feed = "jsonfeed.org" in _text(top.get("version"))
    is_ghost = "db" in top or {"meta", "data"} <= top.keys()
    for record in records:
        if is_feed:
            record |= {"title": record.get("title"), "public": True}  # a microblog's posts have no title
        elif is_ghost:  # one that is "sent" went by email only
            record["private"] = record.get("status") == "sent"
        elif "aid" in record:  # WeChat lists only published articles, under their `update_time`
            record["paid"] = record.get("is_pay_subscribe")
            record |= {"published_at": record.get("update_time") or record.get("create_time"), "public": True}
    header = list(dict.fromkeys(key for record in records for key in record))[: limits.TABLE_COLUMNS]
    if records and not Columns(header, file.title_column).names_a_title:
        raise UnclearColumns(file.name, header)
    rows = [(n, [_text(record.get(key)) for key in header]) for n, record in enumerate(records, 1)]
    return _read_rows(header, rows, file, f"{file.name} #", has_markup=not (is_feed or is_ghost))


def _load_json(file: File) -> Any:
    """One value, or one a line as in JSON Lines. Numbers stay as they are written."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    values, position, not_space = [], 0, re.compile(r"\S")
    try:
        while start := not_space.search(file.text, position):
            value, position = decoder.raw_decode(file.text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise Problem("bad_json", file=file.name, line=error.lineno) from None
    except RecursionError:
        raise Problem("too_deep", file=file.name, limit=limits.NESTING) from None
    level: list[Any] = [values]
    for _ in range(limits.NESTING + 1):
        insides = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for inside in insides for inner in inside if isinstance(inner, list | dict)]
    if level:
        raise Problem("too_deep", file=file.name, limit=limits.NESTING)
    return values[0] if len(values) == 1 else values


def _records(value: Any) -> list[Record] | None:
    if isinstance(value, list):
        if len(value) == 1 and isinstance(value[0], dict) and "data" in value[0] and "title" not in value[0]:
            return _records(value[0])  # Ghost's "db"
        return [item if isinstance(item, dict) else {"title": item} for item in value]
    if not isinstance(value, dict):
        return None
    holder = next((key for key in _HOLDERS if isinstance(value.get(key), list | dict)), None)
    if holder is None:
        lists = [one for one in value.values() if isinstance(one, list) and one and isinstance(one[0], dict)]
        return _records(lists[0]) if len(lists) == 1 else [value] if "title" in value else None
    records = _records(value[holder])
    return records and (_joined(records, value) if holder == "posts" else records)


def _joined(posts: list[Record], database: Record) -> list[Record]:
    """Ghost and Halo dump their databases, in which tags and Halo's texts are tables of their own."""

    def table(name: str) -> list[Record]:
        return _records(database.get(name)) or []

    names = {_text(tag.get("id")): _text(tag.get("name")) for tag in table("tags")}
    texts = {_text(row.get("id")): row.get("content") for row in table("contents")}
    tags = defaultdict(list)
    for link in table("posts_tags") + table("post_tags"):
        name = names.get(_text(link.get("tag_id") or link.get("tagId")), "")
        if not name.startswith("#") or marks.kind_of(name):  # Ghost shows readers no such tag
            tags[_text(link.get("post_id") or link.get("postId"))].append(name)
    for post in posts:
        key = _text(post.get("id"))
        post["tags"] = tags.get(key) or post.get("tags")
        post["html"] = post.get("html") or texts.get(key) or post.get("formatContent")
    return posts


def _text(value: object) -> str:
    """A value as a spreadsheet shows it."""
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("title") or value.get("rendered"))
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
