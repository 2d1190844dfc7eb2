"""What the columns and cells of a table mean, be it Markdown, CSV, Excel or JSON.

The words are in columns.toml and lists.toml.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import product

from blog_topics import resources
from blog_topics.text import limits
from blog_topics.text.dates import looks_like_date, settle_dates
from blog_topics.text.plain import one_line, plain_width

Cells = Sequence[str]

_NO_TITLE = re.compile(r"[\d\s.#]*|https?://\S+")  # a row's number or address
_ROUNDED_COUNT = re.compile(r"(\d+(?:[.,]\d+)?) ?([万萬wkm])")
_EXACT_COUNT = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+|\d+)(?:[.,]0{1,2})?")
_MULTIPLES = {"万": 10_000, "萬": 10_000, "w": 10_000, "k": 1_000, "m": 1_000_000}


class Columns:
    """Finds a field, such as "title" or "tags", in the rows below a header."""

    def __init__(self, header: Cells, title_column: str | None = None) -> None:
        self.header = header[: limits.TABLE_COLUMNS]
        names = [plain_name(name) for name in self.header]
        self.places = {  # of each field's columns, the best named first
            field: [names.index(name) for name in sorted(ranks.keys() & names, key=ranks.__getitem__)]
            for field, ranks in _ranked_names().items()
        }
        if title_column is not None:
            chosen, as_typed = one_line(title_column).casefold(), [one_line(n).casefold() for n in header]
            self.places["title"] = [as_typed.index(chosen)] if chosen in as_typed else []
        elif self.places["address"]:  # beside an email address, "name" is a reader's
            self.places["title"] = [at for at in self.places["title"] if names[at] != "name"]

    def place(self, field: str) -> int | None:
        return next(iter(self.places[field]), None)

    def values(self, cells: Cells, *fields: str) -> list[str]:
        """Those that are not empty."""
        return [cell for field in fields for at in self.places[field] if (cell := cell_at(cells, at))]

    def first(self, cells: Cells, *fields: str) -> str:
        return next(iter(self.values(cells, *fields)), "")

    def titles(self, cells: Cells) -> list[str]:
        """The cell in the title column or, with no such column, each cell that could be a title."""
        if (place := self.place("title")) is not None:
            return [cell_at(cells, place)]
        taken = self.values(cells, "tags", "status")
        words = [c for c in cells if not (c in taken or looks_like_date(c) or _NO_TITLE.fullmatch(c.strip()))]
        return words or [""]

    def dates(self, rows: Sequence[Cells]) -> list[str]:
        """From the best named column that has any, as "Published" may be a column of ticks."""
        for place in self.places["date"]:
            column = [cell_at(cells, place) for cells in rows]
            if any(re.search(r"\d.*\d", cell) for cell in column):
                return settle_dates(column)
        title = self.place("title")
        others = ([cell for at, cell in enumerate(cells) if at != title] for cells in rows)
        return settle_dates([next(filter(looks_like_date, cells), "") for cells in others])


def cell_at(cells: Cells, place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Without case, spaces, punctuation and (asides). A symbol that stands alone, such as ✅, stays."""
    name = plain_width(name[:100]).lower()
    return re.sub(r"\(.*\)|[\W_]", "", name) or name.strip(" \ufe0f")


@cache
def names_of(field: str) -> tuple[str, ...]:
    """What a field may be called, the best name first, each as `plain_name` gives it."""
    return tuple(map(plain_name, resources.read_table("words/columns")["columns"][field]))


def means(text: str, *meanings: str) -> bool:
    """Whether a cell or a heading is one of the words that are listed for these meanings."""
    return bool(text) and any(plain_name(text[:100]) in _words(meaning) for meaning in meanings)


@cache
def _words(meaning: str) -> tuple[str, ...]:
    words = resources.read_table("words/columns")["cells"] | resources.read_table("words/lists")
    return tuple(map(plain_name, words[meaning]))


@cache
def _ranked_names() -> dict[str, dict[str, int]]:
    """For each field, every name that its column may have, with that name's rank."""
    ranks = {}
    for field in resources.read_table("words/columns")["columns"]:
        names = product(names_of(field), _words("qualifiers"))
        ranks[field] = {qualifier + name: rank for rank, (name, qualifier) in enumerate(names)}
    return ranks


def parse_count(cell: str) -> int | None:
    """As platforms, spreadsheets and people write one: 1,234, 1.2k, 10万+, 88 次."""
    text = plain_width(cell[:30]).lower().rstrip(" +次人")
    if rounded := _ROUNDED_COUNT.fullmatch(text):
        return round(float(rounded[1].replace(",", ".")) * _MULTIPLES[rounded[2]])
    exact = _EXACT_COUNT.fullmatch(text)
    return int(re.sub(r"\D", "", exact[1])) if exact else None


@lru_cache(maxsize=1024)
def split_tags(text: str) -> tuple[str, ...]:
    return tidy_tags(re.split(r"[,，、;；|｜]|(?:^|\s)#(?=\w)", one_line(text)))


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Each once, and without the characters that separate tags in the published list."""
    tidied = (re.sub(r"[,，、;；|｜\\`<>\[\]*]|(?<!\w)#|%%", " ", tag) for tag in tags)
    return tuple(dict.fromkeys(filter(None, (one_line(tag)[:100].strip() for tag in tidied))))
