"""Find the header and the rows in CSV, TSV, an Excel workbook or JSON. rows.py makes posts of them."""

import csv
import io
import json
import re
from collections import defaultdict
from datetime import date
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, PasswordError, SheetVisibleEnum, load_workbook

from blog_topics.errors import Problem
from blog_topics.lists.columns import Columns, means
from blog_topics.sources import marks
from blog_topics.sources.archive import check_unpacked_size
from blog_topics.sources.entries import File, Items, Skipped, UnclearColumns
from blog_topics.sources.rows import Rows, check_row_count, read_rows
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date
from blog_topics.text.messages import say

Record = dict[str, Any]

_HEADER_WITHIN = 20  # rows; a report's own title often stands above the header
_ONE_COLUMN = "\x1f"  # no delimiter, so a comma belongs to the title
# The keys under which JSON holds its list of posts, the surest first.
_HOLDERS = ("posts", "items", "articles", "emails", "app_msg_list", "results", "db", "data", "list")


def read_csv(file: File) -> Items:
    csv.field_size_limit(limits.FILE_BYTES)  # exports carry whole posts
    text = re.sub(r'(?i)\A"?sep=."?\n', "\n", file.plain_text())  # a hint that is meant for Excel
    delimiter = max((_ONE_COLUMN, *",\t;|，"), key=lambda one: _fit(one, text[:100_000], file))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if "".join(cells).strip("` \t\n\xa0\u3000"):  # a chat model puts its table in a code fence
                rows.append((line, cells[: limits.TABLE_COLUMNS]))
                check_row_count(len(rows) - _HEADER_WITHIN, file)
            line = reader.line_num + 1
    except csv.Error:
        if delimiter not in ("\t", _ONE_COLUMN):
            raise Problem("bad_quotes", file=file.name, line=line) from None
        # These are often written with no quoting, so a title may simply start with a quote.
        rows = [(n, row.split(delimiter)) for n, row in enumerate(text.split("\n"), 1) if row.strip()]
    return _read_sheet(rows, file, file.name)


def has_header(file: File) -> bool:
    """Whether one of a text's first lines names a title column, and another that is known."""
    lines = file.text.lstrip()[:2000].split("\n")[:3]
    headers = (Columns(re.split(r"[,;\t]", line)).places for line in lines)
    return any(places["title"] and len(set(chain(*places.values()))) > 1 for places in headers)


def _fit(delimiter: str, text: str, file: File) -> tuple[bool, int]:
    """The best delimiter gives the widest header or, without a header, splits every row.

    `csv.Sniffer` is misled by a title above the header, and by a single column.
    """
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = list(enumerate(islice(filter(None, reader), _HEADER_WITHIN)))
    if header := _header(rows, file):
        return True, len(header)
    return False, min((len(cells) for _, cells in rows[3:] or rows), default=0)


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
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            for number, row in enumerate(sheet.iter_rows() if sheet.height else [], 1):
                if any(row) and "".join(cells := list(map(_text, row[: limits.TABLE_COLUMNS]))).strip():
                    sheets.setdefault(name, []).append((number, cells))
                    check_row_count(len(sheets[name]) - _HEADER_WITHIN, file)
    except PasswordError:
        raise Problem("locked_workbook", file=file.name) from None
    except CalamineError:
        raise Problem("bad_workbook", file=file.name) from None
    return sheets


def _likeness(name: str, rows: Rows, file: File) -> int:
    """2 with a title column and a date or the like, 1 with only the first, and less than 0 for drafts."""
    if marks.kind_of(name) or means(name, "unwritten", "not_yet"):
        return -1
    places = Columns(_header(rows, file), file.title_column).places
    return min(sum(map(bool, places.values())), 2)


def _header(rows: Rows, file: File) -> list[str]:
    """Of the first rows that name a title column, the one with the most names. Empty if there is none."""
    candidates = (
        cells
        for _, cells in rows[:_HEADER_WITHIN]
        if Columns(cells, file.title_column).places["title"] and not any(map(looks_like_date, cells))
    )
    return max(candidates, key=lambda cells: len(_filled(cells)), default=[])


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _read_sheet(rows: Rows, file: File, source: str) -> Items:
    if header := _header(rows, file):
        below = rows[[cells for _, cells in rows].index(header) :]
        start = _first_column(header, file)
        body = [(number, cells[start:]) for number, cells in below if cells != header and any(cells[start:])]
        return read_rows(header[start:], body, file, f"{source}:")
    widest = max((_filled(cells) for _, cells in rows[:_HEADER_WITHIN]), key=len, default=[])
    may_be_header = len(widest) > 1 and not any(map(looks_like_date, widest))
    if rows and (may_be_header or file.title_column is not None):
        raise UnclearColumns(file.name, widest)
    return read_rows([], rows, file, f"{source}:")


def _first_column(header: list[str], file: File) -> int:
    """WeChat's report has the account's daily reads to the left of the posts, under the same names."""
    before_title = header[: Columns(header, file.title_column).place("title")]
    gap = max((place for place, name in enumerate(before_title) if not name), default=0)
    return gap if any(name and name in header[gap:] for name in header[:gap]) else 0


def read_json(file: File) -> Items:
    """Ghost's or Halo's export, a JSON Feed, or any list of records, such as WeChat's."""
    try:
        if file.ending != ".jsonl":
            return _read_document(_load(file.text, file), file)
        lines = enumerate(file.text.split("\n"))
        return _read_document([_load(line, file, above) for above, line in lines if line.strip()], file)
    except RecursionError:
        raise Problem("too_deep", file=file.name, limit=limits.NESTING) from None


def _load(text: str, file: File, lines_above: int = 0) -> Any:
    """Numbers stay as they are written."""
    try:
        return json.loads(text, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        raise Problem("bad_json", file=file.name, line=lines_above + error.lineno) from None


def _read_document(document: Any, file: File) -> Items:
    if (records := _records(document)) is None:
        raise Problem("unknown_format", file=file.name)
    check_row_count(len(records), file)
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
    if records and not Columns(header, file.title_column).places["title"]:
        raise UnclearColumns(file.name, header)
    rows = [(n, [_text(record.get(key)) for key in header]) for n, record in enumerate(records, 1)]
    return read_rows(header, rows, file, f"{file.name} #", has_markup=not (is_feed or is_ghost))


def _records(value: Any) -> list[Record] | None:
    """The list of posts, however it is wrapped."""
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
