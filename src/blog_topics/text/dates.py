"""Dates as people and blog engines write them. A missing part is never made up, nor an order guessed."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache

from blog_topics.text.plain import plain_width

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DOT = "[-/.－／．]"
_TIME = r"(?:(?:T|,? )\d\d?[:：]\d\d[\d:：.]*(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[ECMP][SD]T|[+-]\d\d:?\d\d))?)?"
# A whole date, which is distinct enough to be looked for beside a title.
DATE = (
    rf"(?i:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?:\d{{4}}{_DOT}\d\d?{_DOT}\d\d?"
    rf"|\d{{4}} ?年 ?\d\d? ?月 ?\d\d? ?[日号]|\d\d?{_DOT}\d\d?{_DOT}\d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{4}}){_TIME})"
)
# These could be part of a title, so they count only as a whole field.
_SHORT_DATE = (
    rf"(?:19|20)\d\d(?:{_DOT}\d\d?| ?年 ?\d\d? ?月(?: ?\d\d?)?|[01]\d[0-3]\d)|{_MONTH},? \d{{4}}"
    rf"|\d\d?/\d\d?/\d\d{_TIME}|\d\d?-{_MONTH}-\d\d"
)
_YEAR = r"(?:19|[2-9]\d)\d\d"  # people hold a post back by dating it 2999
_ISO_DATE = re.compile(rf"{_YEAR}-\d\d-\d\d(?=$|[T ]\d\d:)", re.ASCII)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def looks_like_date(text: str) -> bool:
    """Whether a field that might be anything is meant as a date, even an impossible one."""
    return bool(_ISO_DATE.fullmatch(text) or re.fullmatch(f"(?i){DATE}|{_SHORT_DATE}", text.strip()))


def means_no_date(text: str) -> bool:
    """Blog engines write the year 0 or 1, or the number 0, where a post has no date."""
    return re.match(r"\s*(?:000[01]\D|0?\s*$)|.{1,20} 000[01](?!\d)", text) is not None


def parse_date(text: str, day_first: bool | None = None) -> str | None:
    """`YYYY-MM-DD`, or `YYYY-MM` where no day is given. None if impossible or ambiguous, as 01/02/2024 is."""
    if iso := _ISO_DATE.match(text):  # as nearly all are, so dateutil is seldom loaded
        try:
            return date.fromisoformat(iso[0]).isoformat()
        except ValueError:
            return None
    readings = {_read(text, order) for order in ((False, True) if day_first is None else (day_first,))}
    return readings.pop() if len(readings) == 1 else None


@lru_cache(maxsize=20_000)
def _read(text: str, day_first: bool) -> str | None:
    text = re.sub(r"[(→].*|[上下]午|(?:星期|周).", " ", plain_width(text[:100])).strip()
    text = re.sub(r"^(\d{4}) ?[年.] ?(\d\d?)(?: ?[月.] ?(\d\d?) ?[日号]?| ?月)?", r"\1-\2-\3 ", text)
    has_short_year = re.match(r"\d\d?[-/.]\w{1,3}[-/.]\d\d(?!\d)", text)
    if not has_short_year and not re.search(rf"(?<!\d){_YEAR}", text):
        return None
    from dateutil.parser import parse  # slow to load

    day_first = day_first and not text[:4].isdigit()
    try:
        # What the text leaves out is taken from the default, so two defaults show what is missing.
        one, other = (
            parse(text.rstrip("- "), default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 15))
        )
    except (ValueError, ArithmeticError):
        return None
    if (one.year, one.month) != (other.year, other.month) or not (has_short_year or str(one.year) in text):
        return None
    return str(one) if one == other else str(one)[:7]


def settle_dates(column: Sequence[str]) -> list[str]:
    """A column's dates in ISO form; what cannot be read stays as written.

    One 21/10/2025 shows that 08/03/2025 is in March, unless another row has it the other way round.
    """
    cells = {cell: _spelled_out(cell) for cell in set(column)}
    pairs = filter(None, (re.match(r"\D*(\d\d?)[-/.](\d\d?)[-/.].*", text) for text in cells.values()))
    orders = {int(pair[1]) > 12 for pair in pairs if int(pair[1]) != int(pair[2]) and parse_date(pair[0])}
    day_first = orders.pop() if len(orders) == 1 else None
    settled = {cell: text and (parse_date(text, day_first) or cell) for cell, text in cells.items()}
    return [settled[cell] for cell in column]


def _spelled_out(cell: str) -> str:
    """In a column of dates, a number counts a spreadsheet's days, or Unix seconds or milliseconds."""
    text = plain_width(cell[:100]).strip(" '@")
    if days := re.fullmatch(r"([2-7]\d{4})(?:[.,]\d+)?", text):
        return (_SPREADSHEET_EPOCH + timedelta(days=int(days[1]))).isoformat()
    if seconds := re.fullmatch(r"(1\d{9}|\d{9})(?:\d{3})?(?:\.\d+)?", text):
        return date.fromtimestamp(int(seconds[1])).isoformat()
    return "" if means_no_date(text) else text


def days_since(iso_date: str, today: date) -> int:
    return (today - date.fromisoformat(f"{iso_date}-01"[:10])).days
