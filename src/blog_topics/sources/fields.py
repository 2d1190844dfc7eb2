"""Which cell of a row is the title, which the date and so on. The names are in columns.toml."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from blog_topics import resources
from blog_topics.sources import marks
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date, settle_dates
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line, plain_width, shorten

_NO_TITLE = re.compile(r"[\d\s.#]*|https?://\S+")  # a row's number or address
_READS = re.compile(r"(\d+(?:[.,]\d+)?) ?([万萬wkm])\+?|(\d{1,3}(?:[,. ']\d{3})+|\d+)(?:[.,]0{1,2})?\+?")
_MULTIPLES = {"万": 10_000, "萬": 10_000, "w": 10_000, "k": 1_000, "m": 1_000_000}


class Row(NamedTuple):
    title: str
    date: str = ""
    tags: str = ""
    summary: str = ""
    withheld: str = ""  # why it is not a published post, if it is not
    reads: int | None = None


class Columns:
    def __init__(self, header: Sequence[str], title_column: str | None = None) -> None:
        header = header[: limits.TABLE_COLUMNS]
        names = [plain_name(name) for name in header]
        self._positions = {
            field: [names.index(name) for name in sorted(spellings.keys() & names, key=spellings.__getitem__)]
            for field, spellings in _spellings().items()
        }
        if title_column is not None:
            chosen, as_typed = one_line(title_column).casefold(), [one_line(n).casefold() for n in header]
            self._positions["title"] = [as_typed.index(chosen)] if chosen in as_typed else []
        elif self._positions["address"]:
            self._positions["title"] = [n for n in self._positions["title"] if names[n] != "name"]

        self.title_position = next(iter(self._positions["title"]), None)
        self.names_a_title = self.title_position is not None
        self.fields_named = sum(map(bool, self._positions.values()))
        # Any other column may hold a mark, as "Password" and "Members only" do.
        known = {self.title_position, *self._positions["status"], *self._positions["audience"]}
        self._marked = {at: name for at, name in enumerate(header) if at not in known and _may_mark(name)}

    def read(self, rows: Sequence[list[str]]) -> list[Row]:
        """All rows at once, since a cell can only be understood beside the rest of its column."""
        titles = [self.title(cells) for cells in rows]
        statuses = [self.status(cells) for cells in rows]
        marks_published = any(
            _says_published(status) and not marks.is_yes(status) for status in set(statuses)
        )
        table = []
        for cells, title, date, status in zip(rows, titles, self._dates(rows, titles), statuses, strict=True):
            withheld = self._withheld(cells, status)
            # Where some rows say "published", one that says "with the editor" is not.
            if not withheld and marks_published and status and not _says_published(status):
                withheld = say("reason.other_status", status=shorten(one_line(status), 40))
            tags = ",".join(self._cells(cells, "tags"))
            summary, reads = self.first("summary", cells), parse_count(self.first("reads", cells))
            table.append(Row(title, date, tags, summary, withheld, reads))
        return table

    def title(self, cells: list[str]) -> str:
        if self.title_position is not None:
            return _cell(cells, self.title_position)
        tags = self._cells(cells, "tags")
        words = [c for c in cells if not (c in tags or looks_like_date(c) or _NO_TITLE.fullmatch(c.strip()))]
        return words[0] if words else ""

    def status(self, cells: list[str]) -> str:
        return self.first("status", cells)

    def is_public(self, cells: list[str]) -> bool | None:
        """None where the row does not say. In doubt, as with an unknown status or audience, it is not."""
        statuses = self._cells(cells, "status", "is_published", "is_public")
        audiences = (re.split("[,;]", cell) for cell in self._cells(cells, "audience"))
        if (
            self._mark(cells)
            or any(not _says_published(cell) or is_listed(cell, "cells", "taken_down") for cell in statuses)
            or self.status(cells).isdigit()  # 1 is a draft on some platforms, and published on others
            or not all(any(is_listed(part, "cells", "everyone") for part in parts) for parts in audiences)
        ):
            return False
        return True if statuses else None

    def _mark(self, cells: list[str]) -> marks.Mark | None:
        return marks.strongest(_mark_in(name, _cell(cells, at)[:100]) for at, name in self._marked.items())

    def _dates(self, rows: Sequence[list[str]], titles: list[str]) -> list[str]:
        """From the best named column that has any: "Published" may be a column of ticks."""
        for position in self._positions["date"]:
            column = [_cell(cells, position) for cells in rows]
            if any(re.search(r"\d.*\d", cell) for cell in column):
                return settle_dates(column)
        others = ((c for c in cells if c != title) for cells, title in zip(rows, titles, strict=True))
        return settle_dates([next(filter(looks_like_date, cells), "") for cells in others])

    def _withheld(self, cells: list[str], status: str) -> str:
        kind, page = self.first("kind", cells), self.first("is_page", cells)
        if is_listed(kind, "cells", "not_posts"):
            return say("reason.not_a_post", kind=one_line(kind))
        if marks.is_yes(page) and not page.isdigit():
            return say("reason.page")
        mark = self._mark(cells)
        is_draft = (
            (mark and mark.is_draft)
            or marks.kind_of(status) in ("draft", "private")
            or is_listed(status, "cells", "unpublished")
            or (marks.is_no(status) and status != "0")
            or any(map(marks.is_no, self._cells(cells, "is_published")))
        )
        return say("reason.draft") if is_draft else ""

    def _cells(self, cells: list[str], *fields: str) -> list[str]:
        return [cell for field in fields for at in self._positions[field] if (cell := _cell(cells, at))]

    def first(self, field: str, cells: list[str]) -> str:
        return next(iter(self._cells(cells, field)), "")


def is_listed(text: str, section: str, *names: str) -> bool:
    """Whether the text is one of the words that columns.toml lists there."""
    return bool(text) and any(plain_name(text[:100]) in _words(section, name) for name in names)


def names_of(field: str) -> tuple[str, ...]:
    """What a field may be called, the best name first, each as `plain_name` gives it."""
    return _words("columns", field)


@cache
def _words(section: str, name: str) -> tuple[str, ...]:
    return tuple(map(plain_name, resources.read_table("words/columns")[section][name]))


@cache
def _spellings() -> dict[str, dict[str, int]]:
    """For each field, every name that its column may have, with that name's rank."""
    ranks: dict[str, dict[str, int]] = {}
    for field in resources.read_table("words/columns")["columns"]:
        names = product(names_of(field), _words("cells", "qualifiers"))
        ranks[field] = {qualifier + name: rank for rank, (name, qualifier) in enumerate(names)}
    return ranks


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    name = plain_width(name[:100]).lower()
    return re.sub(r"\(.*\)|[\W_]", "", name) or name.strip(" \ufe0f")


def _says_published(status: str) -> bool:
    """A date says when it was."""
    return marks.is_published(status) or is_listed(status, "cells", "published") or looks_like_date(status)


_mark_in = lru_cache(maxsize=4096)(marks.in_field)


def _may_mark(column: str) -> bool:
    return any(_mark_in(column, value) for value in ("no", "private"))


def parse_count(cell: str) -> int | None:
    """As platforms and spreadsheets show one: 1,234, 1.2k, 10万+."""
    if not (number := _READS.fullmatch(plain_width(cell[:20]).lower())):
        return None
    if number[2]:
        return round(float(number[1].replace(",", ".")) * _MULTIPLES[number[2]])
    return int(re.sub(r"\D", "", number[3]))


def _cell(cells: list[str], position: int) -> str:
    return cells[position].strip() if position < len(cells) else ""


def split_tags(text: str) -> tuple[str, ...]:
    return tidy_tags(re.split(r"[,，、;；|]|(?:^|\s)#(?=\w)", one_line(text)))


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each once, and without the characters that separate tags in the published list."""
    tidied = (
        one_line(re.sub(r"[,，、;；|｜\\`<>\[\]*]|(?<!\w)#|%%", " ", tag))[:100].strip() for tag in tags
    )
    return tuple(dict.fromkeys(filter(None, tidied)))
