"""The numbers that make a title a different post: its place in a series, its year and its version."""

import re

from blog_topics.text.words import fold, identity

_DIGITS = "零一二三四五六七八九"
_ZEROS = "零〇○"
_UNITS = {"十": 10, "百": 100, "千": 1000}
_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_ENGLISH = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ROMAN_UNITS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_ROMAN = tuple("X" * tens + unit for tens in range(3) for unit in _ROMAN_UNITS)
_THIRDS = "上中下"
_STYLES = (_CIRCLED, _ROMAN, _THIRDS)

_CHINESE = f"[{_ZEROS}{_DIGITS}十百千]{{1,7}}"
_NUMBER = rf"\d{{1,3}}|{_CHINESE}"
_SPELLED = rf"(?:{'|'.join(_ENGLISH)}|(?-i:[IVX]{{1,6}}))\b"
# In order of confidence. Each has one group: the number as it is written.
_INSTALMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"[(（\[【] ?({_NUMBER}|[{_THIRDS}]|(?-i:[IVX]{{1,4}})) ?[篇集]?(?:/\d\d?)?[)）\]】]",
        rf"第 ?(\d{{1,4}}|{_CHINESE}) ?(?:[期篇章讲講课課集弹彈辑輯届屆季话話回节節]|部分)",
        rf"\b(?:part|pt|vol|volume|episode|ep|chapter|lesson)\.? ?(\d{{1,4}}|{_SPELLED})",
        # These also open ordinary sentences: "No one reads the manual", "The day I quit".
        rf"\b(?:book|issue|no|day|week|season)\.? ?(\d{{1,4}}|{_SPELLED}(?! (?!of )\w|['’]))",
        rf"(?<=.)([{_CIRCLED}])",
        r"(?<=..)[#＃](\d{1,4})",
        rf"(?<=..)(?:之|系列)({_CHINESE}|\d{{1,3}})(?=$|\W)",
        rf"(?<=..)([{_THIRDS}])[篇集](?=$|\W)",
        r"(?<=[^\x00-\x7f]) ?(\d{1,3})(?= ?(?:$|[:：|｜—]|- ))",
        r"(?<=[a-z]) (0\d|\d{1,2}(?= ?[:：|｜—]))(?!\d)",
        r"(?<=[^\x00-\x7f]) ?(0\d)(?![\d.])",
    )
]
_CHINESE_YEAR = f"(?:一九|二[{_ZEROS}])[{_ZEROS}{_DIGITS}]{{2}}"
_YEAR = re.compile(rf"(?<![\d.])((?:19|20)\d\d|{_CHINESE_YEAR})(?!\d| ?[个条元块字公米次份张人名位种篇本])")
_PERIOD = re.compile(
    rf"(?<!\d)(\d\d?|{_CHINESE}) ?(?:个?月(?!饼)|岁)|(?<=月) ?({_NUMBER}) ?[日号]"
    rf"|第({_NUMBER}) ?[周天年]|\bq([1-4])\b"
)
_MONTH = re.compile(
    r"\b(january|february|march|april|may|june|july|august|september|october|november|december)\b"
)
# A name and the number right after it, unless that number counts something: "Vue 3", not "PPT 5 个技巧".
_VERSION = re.compile(
    r"([a-z][a-z+#]*?)[ -]?v?(\d{1,3}(?:\.\d+)*)(?![\d.]| ?[个条种款招步天分小大件次张份岁年月%])"
)
_DOTTED = re.compile(r"(?<![\d.])\d+(?:\.\d+)+")
_NOT_A_PRODUCT = re.compile(
    "a|the|my|our|your|these|top|best|in|of|for|to|at|on|with|and|or|under|over|after|before|than|from|is|are"
)


class Numbering:
    def __init__(self, title: str) -> None:
        folded = fold(title)
        self.series, self.part = series_of(title)
        self.years = {read_number(year) for year in _YEAR.findall(folded)}
        # Months, days, weeks and ages.
        numbers = {read_number("".join(groups)) for groups in _PERIOD.findall(folded.replace("两", "二"))}
        self.periods = numbers.union(_MONTH.findall(folded))
        self.versions = {
            name: number for name, number in _VERSION.findall(folded) if not _NOT_A_PRODUCT.fullmatch(name)
        }
        if dotted := _DOTTED.search(folded):
            self.versions[""] = dotted[0]

    def sets_apart_from(self, old: "Numbering") -> bool:
        """Whether these numbers alone make a new post, however alike the words are."""
        return (
            (None not in (self.part, old.part) and self.part != old.part)
            or bool(self.years and old.years and not self.years <= old.years)
            or bool(self.periods and old.periods and self.periods != old.periods)
            or any(old.versions.get(name, number) != number for name, number in self.versions.items())
            # The first part of a series often carries no number.
            or (old.part is None and (self.part or 0) > 1)
        )


def series_of(title: str) -> tuple[str, int | None]:
    """The name of the series that a title is a numbered part of, and its number. Else "" and None."""
    for pattern in _INSTALMENTS:
        found = pattern.search(title)
        # A number that opens the title in brackets is a list's numbering.
        if found and not (found.start() == 0 and title[0] in "(（[【"):
            return identity(title[: found.start(1)]), read_number(found[1])
    return "", None


def read_number(written: str) -> int:
    """3 for "3", "三", "③", "III" or "three"."""
    if written.isdecimal():
        return int(written)
    for style in _STYLES:
        if written in style:
            return style.index(written) + 1
    if written.lower() in _ENGLISH:
        return _ENGLISH.index(written.lower()) + 1
    total = digit = 0
    for character in written:
        if character in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[character], 0
        else:
            digit = digit * 10 + max(_DIGITS.find(character), 0)
    return total + digit
