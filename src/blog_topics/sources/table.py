"""Posts in a table: CSV, TSV, Excel workbooks and JSON. columns.toml has the names of their columns."""

import _csv
import csv
import io
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any

from blog_topics.errors import Problem
from blog_topics.sources import html_text
from blog_topics.sources.entries import Entry, File, Items, Skipped, UnclearColumns
from blog_topics.sources.fields import Columns, is_listed, split_tags
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line

_HEADER_WITHIN = 20  # rows; a report's own title often stands above the header
_MOST_ROWS_READ = limits.TABLE_ROWS + _HEADER_WITHIN + 1  # enough to know that there are too many
_ROWS_IN_EXCEL = 2**20
_DELIMITERS = ",\t;|，"
_ONE_COLUMN = "\x1f"  # no delimiter, so a comma belongs to the title

Rows = list[tuple[int, list[str]]]  # each with its number, for messages


def _find_header(rows: Sequence[list[str]], title_column: str | None) -> int | None:
    """Of the first rows that name a title column, the one with the most names."""
    widths = {
        position: sum(map(bool, row))
        for position, row in enumerate(rows[:_HEADER_WITHIN])
        if Columns(row, title_column).names_a_title and not any(map(looks_like_date, filter(None, row)))
    }
    return max(widths, key=widths.__getitem__, default=None)


def _read_sheet(rows: Rows, file: File, source: str) -> Items:
    """A sheet as it was saved, whose header has yet to be found."""
    rows = [(number, cells) for number, cells in rows if "".join(cells).strip(" `\t\n\xa0\u3000")]
    top = [cells for _, cells in rows[:_HEADER_WITHIN]]
    if (position := _find_header(top, file.title_column)) is not None:
        return _read_under(top[position], rows[position + 1 :], file, f"{source}:")
    widest = max((list(filter(None, map(str.strip, row))) for row in top), key=len, default=[])
    is_a_header = len(widest) > 1 and not any(map(looks_like_date, widest))
    if rows and (is_a_header or file.title_column is not None):
        raise UnclearColumns(file.name, widest)
    return _read_under([], rows, file, f"{source}:")


def _read_under(header: list[str], rows: Rows, file: File, source: str, *, is_html: bool = True) -> Items:
    """With `is_html`, a title may hold entities and tags, as most platforms leave them in."""
    if len(rows) > limits.TABLE_ROWS:
        raise Problem("too_many_rows", file=file.name, limit=limits.TABLE_ROWS)
    rows = [(number, cells) for number, cells in rows if cells != header]
    columns = Columns(header, file.title_column)
    table = columns.read([cells for _, cells in rows])
    marks = [columns.is_public(cells) for _, cells in rows]
    are_marked = any(marks) or any(columns.status(cells) for _, cells in rows)
    are_dated = any(row.date for row in table)
    for (number, cells), row, is_public in zip(rows, table, marks, strict=True):
        if header and any(map(str.strip, cells[len(header) :])):
            yield Skipped(f"{source}{number}", say("reason.extra_cells"))
        elif not row.date and cells is rows[-1][1] and is_listed(row.title, "cells", "totals"):
            yield Skipped(f"{source}{number}", say("reason.prose"))
        else:
            words = (row.title, _without_json(row.tags), row.summary)
            title, tags, summary = map(html_text.plain_title, words) if is_html else words
            html, text, slug, url = (columns.first(name, cells) for name in ("html", "text", "slug", "url"))
            # Beside rows that have them, one with no status, or else with no date, may well be a draft.
            is_doubtful = are_marked or (are_dated and not row.date)
            yield Entry(
                f"{source}{number}",
                title,
                row.date,
                split_tags(tags),
                html_text.plain_summary(row.summary) if is_html and "</" in row.summary else summary,
                text=html or text or file.texts.get(slug) or file.texts.get(one_line(row.title), ""),
                is_html=bool(html),
                url=url,
                is_public=False if is_public is None and is_doubtful else is_public,
                draft=row.withheld,
            )


def _without_json(tags: str) -> str:
    """Bear writes a JSON list, with Chinese spelt out in escapes."""
    with suppress(ValueError, TypeError, RecursionError):
        tags = ",".join(json.loads(tags)) if tags.startswith("[") else tags
    return tags.replace('"', "")


# CSV and TSV


def has_header(file: File) -> bool:
    """Whether a file with another ending is a table all the same, as Excel's "Unicode text" is."""
    first_line = file.text[:1000].partition("\n")[0]
    return (
        any(d in first_line and Columns(first_line.split(d), file.title_column).names_a_title for d in "\t,;")
        and first_line[0] not in "-*#"
    )


def read_csv(file: File) -> Items:
    csv.field_size_limit(limits.FILE_BYTES)  # exports carry whole posts
    text = re.sub(r'(?i)\A"?sep=."?\n', "\n", file.plain_text())
    return _read_sheet(_rows(text, _delimiter(text, file.title_column), file.name), file, file.name)


def _delimiter(text: str, title_column: str | None) -> str:
    """The one that gives the widest header, else rows with dates, else several cells in the rows."""
    tops = {
        delimiter: list(islice(filter(None, _reader(text[:100_000], delimiter)), _HEADER_WITHIN))
        for delimiter in _DELIMITERS
    }
    headers = {
        delimiter: rows[position]
        for delimiter, rows in tops.items()
        if (position := _find_header(rows, title_column)) is not None
    }
    if headers:
        widest = max(headers, key=lambda delimiter: sum(map(bool, headers[delimiter])))
        return widest if len(headers[widest]) > 1 else _ONE_COLUMN
    for delimiter, rows in tops.items():
        dated = [len(row) > 1 and any(map(looks_like_date, row)) for row in rows]
        if dated and (dated[0] or sum(dated) * 2 >= len(dated)):
            return delimiter
    in_every_row = (d for d in ",\t;" if len(tops[d]) > 1 and all(len(row) > 1 for row in tops[d]))
    return next(in_every_row, _ONE_COLUMN)


def _reader(text: str, delimiter: str, *, strict: bool = False) -> "_csv.Reader":
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(text: str, delimiter: str, name: str) -> Rows:
    """Each row with the line that it starts on."""
    reader = _reader(text, delimiter, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cells):
                rows.append((line, cells[: limits.TABLE_COLUMNS]))
            if len(rows) == _MOST_ROWS_READ:
                break
            line = reader.line_num + 1
    except csv.Error:
        if delimiter not in ("\t", _ONE_COLUMN):
            raise Problem("bad_quotes", file=name, line=line) from None
        # Tab-separated files are often written with no quoting, so a title may simply start with a quote.
        return [(number, row.split(delimiter)) for number, row in enumerate(text.split("\n"), 1)]
    return rows


# Excel


def read_workbook(file: File) -> Items:
    """The sheets that look most like a list of posts, as there may be one for each year."""
    sheets = _sheets(file)
    likeness = {title: _likeness(title, rows, file) for title, rows in sheets.items()}
    best = max(likeness.values(), default=0)
    chosen = [title for title in sheets if likeness[title] == best]
    if best <= 0:
        chosen = chosen[:1]  # none has a header, so they need not belong together
    for title, rows in sheets.items():
        source = file.name if len(sheets) == 1 else f"{file.name} [{title}]"
        if title in chosen:
            width = max(len(cells) for _, cells in rows)  # so that a remark beside the table is no fault
            yield from _read_sheet([(n, row + [""] * (width - len(row))) for n, row in rows], file, source)
        else:
            yield Skipped(source, say("reason.other_sheet"))


def _likeness(title: str, rows: Rows, file: File) -> int:
    """2 with a title column and a date or the like, 1 with only the first, and less than 0 for drafts."""
    if is_listed(title, "headings", "unwritten"):
        return -1
    position = _find_header([cells for _, cells in rows], file.title_column)
    return 0 if position is None else min(Columns(rows[position][1], file.title_column).fields_named, 2)


def _sheets(file: File) -> dict[str, Rows]:
    """The visible ones that are not empty."""
    from openpyxl import load_workbook  # slow to load, and few need it

    sheets: dict[str, Rows] = {}
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which play no part here
            for sheet in load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some exporters declare a sheet of one cell
                rows = enumerate(islice(sheet.iter_rows(values_only=True), _ROWS_IN_EXCEL), 1)
                filled = ((n, list(map(_cell, row[: limits.TABLE_COLUMNS]))) for n, row in rows if any(row))
                if sheet.sheet_state == "visible":
                    sheets[sheet.title] = list(islice(filled, _MOST_ROWS_READ))
    except Exception as error:  # a damaged workbook raises whatever its first bad value happens to
        raise Problem("unknown_format", file=file.name) from error
    return {title: rows for title, rows in sheets.items() if rows}


def _cell(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _text(value).replace("_x000D_", "")  # how Excel writes a carriage return


# JSON: Ghost's export, a JSON Feed, or any list of records, such as WeChat's.

Record = dict[str, Any]

_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]{1,100}"\s*:')
_NOT_SPACE = re.compile(r"\S")
# The keys under which the list of posts stands, the surest first.
_HOLDERS = ("posts", "items", "articles", "emails", "app_msg_list", "results", "db", "data", "list")
# Numbers stay as typed, and a line break typed inside a string is let through.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def read_json(file: File) -> Items:
    document = _load_json(file.text, file.name)
    if (records := _records(document)) is None:
        raise Problem("unknown_format", file=file.name)
    is_feed = isinstance(document, dict) and "jsonfeed.org" in _text(document.get("version"))
    is_ghost = isinstance(document, dict) and ("db" in document or {"meta", "data"} <= document.keys())
    for record in records:
        if is_feed:
            record |= {"title": record.get("title"), "public": True}  # a microblog's posts have no title
        elif is_ghost:
            record["private"] = record.get("status") == "sent"  # by email only
        elif "aid" in record:  # WeChat lists only published articles, under their `update_time`
            record |= {"published_at": record.get("update_time") or record.get("create_time"), "public": True}
    header = list(dict.fromkeys(key for record in records for key in record))[: limits.TABLE_COLUMNS]
    if records and not Columns(header, file.title_column).names_a_title:
        raise UnclearColumns(file.name, header)
    rows = [[_text(record.get(key)) for key in header] for record in records[: limits.TABLE_ROWS + 1]]
    is_html = not (is_feed or is_ghost)
    return _read_under(header, list(enumerate(rows, 1)), file, f"{file.name} #", is_html=is_html)


def is_json(file: File) -> bool:
    return _JSON_START.match(file.text) is not None


def _load_json(text: str, name: str) -> Any:
    """One value, or one a line as in JSON Lines."""
    values, position = [], 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise Problem("bad_json", file=name, line=error.lineno) from None
    except RecursionError:
        raise Problem("too_deep", file=name, limit=limits.NESTING) from None
    level = [value for value in values if isinstance(value, list | dict)]
    for _ in range(limits.NESTING):
        insides = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for inside in insides for inner in inside if isinstance(inner, list | dict)]
    if level:
        raise Problem("too_deep", file=name, limit=limits.NESTING)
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
    return _with_ghost_tags(records, value) if records and "posts_tags" in value else records


def _with_ghost_tags(posts: list[Record], data: Record) -> list[Record]:
    """Ghost keeps tags in a table of their own. One that starts with # is not shown to readers."""
    names = {_text(tag.get("id")): _text(tag.get("name")) for tag in _records(data.get("tags")) or []}
    tags = defaultdict(list)
    for link in _records(data["posts_tags"]) or []:
        name = names.get(_text(link.get("tag_id")), "")
        if not name.startswith("#"):
            tags[_text(link.get("post_id"))].append(name)
    return [post | {"tags": tags[_text(post.get("id"))]} for post in posts]


def _text(value: object) -> str:
    """A value as a spreadsheet's cell would hold it."""
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, dict):
        return _text(value.get("name") or value.get("title") or value.get("rendered"))
    return "" if value is None else str(value)
