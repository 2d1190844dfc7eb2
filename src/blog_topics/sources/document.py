"""A Word file, a text file or a paste: one article or, where it plainly is one, a list of titles.

Titles are sent without consent and an article's text is not, so in doubt it is an article.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Self

from blog_topics.errors import Problem
from blog_topics.lists import markdown, published
from blog_topics.sources import archive, front_matter, html_text, marks
from blog_topics.sources.entries import Entry, File, Item, Items, ReadWarning, Skipped
from blog_topics.sources.post_file import FIRST_SECTION, read_post_file
from blog_topics.text.dates import DATE, parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese

_LINKS = re.compile(r"\s*(?:https?://[!-~]++\s*+)++")
_SENTENCE = re.compile(r"。|[，、；…,;]$|.{12}[:：]$|(?<![A-Z])\.[\"'”’)]?$|[a-z]{3}\. [A-Z]")
_ITEM = re.compile(r"[-*+•·|] |\d+[.、)）]")
_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?^[ \t]*\1[`~]*|`[^`\n]+`")
_DATE_PREFIX = re.compile(r"\d{4}[-.]\d\d?[-.]\d\d?(?=[-_ ]+\S)")
_BYLINE_LINES = 4  # under the title, where WeChat has the author, the account and the date


@dataclass(frozen=True)
class Document(Entry):
    """An article's text is Markdown, and still opens with its title, in case that was a wrong guess."""

    file: File | None = None  # where it can be read the other way too

    def withheld(self, mark: marks.Mark | None) -> Self:
        return replace(super().withheld(mark), file=None) if mark else self


def file_of(items: Iterable[Item]) -> File | None:
    """The one text that all these posts were read from, if it can be read the other way too."""
    files = [item.file if isinstance(item, Document) else None for item in items if isinstance(item, Entry)]
    return files[0] if files and all(file is files[0] for file in files) else None


def is_untitled(entry: Entry) -> bool:
    return entry.title == say("texts.untitled")


def without_title(entry: Entry) -> str:
    """The text to save, once the title is settled."""
    first_line, _, rest = entry.text.partition("\n")
    is_title = isinstance(entry, Document) and _as_title(first_line) == entry.title
    return (rest if is_title else entry.text).strip()


def read(file: File) -> Items:
    if file.ending == ".docx":
        yield _from_text(file, _word_text(file))
    elif _LINKS.fullmatch(file.plain_text()):
        # Links may be run together, but one after "=" or "/" is part of the link before it.
        links = re.findall(r"https?://(?:(?!(?<![=/])https?://)\S)+", file.text)
        yield from (Document(file.name, "", url=link) for link in dict.fromkeys(links))
    elif file.text.strip():
        yield from read_list(file) if _is_list(file.text) else [read_article(file)]


def read_list(file: File) -> Items:
    notes: list[Skipped] = []

    def note(kind: type[Skipped], line: int, reason: str) -> None:
        notes.append(kind(f"{file.name}:{line}", reason))

    for post in published.parse_posts(file.plain_text(), partial(note, ReadWarning), partial(note, Skipped)):
        yield Document(file.name, post.title, post.date or "", post.tags, reads=post.reads, file=file)
    yield from notes


def read_article(file: File, title: str = "") -> Document:
    """`title` is the blogger's, which goes before any that the text shows."""
    fields, body = front_matter.split(file.text, file.name)
    if body.strip().startswith("<") and body.strip().endswith(">"):
        body = html_text.to_markdown(Entry(file.name, "", text=body))
    if not fields:
        entry = _from_text(file, body if file.ending == ".md" else as_markdown(body), title)
        return replace(entry, file=file) if entry.text else entry  # a marked text must not become titles
    facts, _ = read_post_file(file.text, Path(), f"{PurePosixPath(file.name).stem}.md")
    entry = _from_text(file, body.strip("\n"), title or (facts.title if facts.is_titled else ""))
    entry = replace(entry, date=facts.date or entry.date, tags=facts.tags, summary=facts.summary)
    entry = replace(entry, file=file if entry.text and _is_list(body) else None)  # such as an archive page
    return entry.withheld(facts.mark)


def _is_list(text: str) -> bool:
    """Whether it is an index of links or dates, or has a title on each line and no prose."""
    if front_matter.split(text)[0]:
        return False
    lines = re.sub(r"(?s)<!--.*?-->", "", text).split("\n")
    kinds = [_kind_of(line.strip()) for line in lines]
    count = Counter(kind for kind in kinds if kind in ("entry", "item", "plain", "prose"))
    if count["entry"] >= max(3, 0.75 * count.total()):
        return count["prose"] <= count["entry"] // 5  # an index has an introduction
    # Verse and jottings may lack full stops, but they have blank lines, or Markdown's line breaks.
    gaps = len(re.findall(r"plain (?:blank )+(?=plain)", " ".join(kinds)))
    breaks = [line.endswith("  ") for line, kind in zip(lines, kinds, strict=True) if kind == "plain"]
    gaps += 0 if all(breaks) else sum(breaks)
    # A long list may have a title that reads as a sentence.
    return "code" not in kinds and count["prose"] + gaps <= count.total() // 15


def _kind_of(line: str) -> str:
    """An entry is a table's row, or has a link or a date. An item has a bullet or a number."""
    if line.startswith(("```", "~~~")):
        return "code"
    if line.startswith("#") or not re.search(r"\w", re.sub(r"<[^<>]*>", "", line)):
        return "layout" if line else "blank"
    if line.startswith("|") or re.search(rf"[|\t] *{DATE}", line):
        return "entry"
    words = re.sub(rf"\[[^]]*+]\([^()]*\)|<a\s[^<]*</a>|https?://[!-~]+|{DATE}", "", line[:2000]).strip()
    item = _ITEM.match(line)
    if not _may_be_title(words[item.end() if item else 0 :]) or line.startswith((">", "![")):
        return "prose"
    return "entry" if words != line else "item" if item else "plain"


def _may_be_title(line: str) -> bool:
    return len(line) <= (60 if is_chinese(line) else 120) and not _SENTENCE.search(line.rstrip("*_ "))


def as_markdown(text: str) -> str:
    """Plain text may hold Markdown. But its indents are no code, and "a<b and c>d" is no HTML."""
    closed = set(re.findall(r"</(\w+)>", text)) | {"img", "br"}
    # Code is left as it is: two control characters stand in for its line breaks and its "<" meanwhile.
    text = _CODE.sub(lambda code: code[0].replace("\n", "\0").replace("<", "\1"), text)
    text = re.sub(r"<(?=([A-Za-z]\w*+)(?!://))", lambda tag: "<" if tag[1] in closed else "&lt;", text)
    text = "\n".join(line.strip() for line in text.strip().split("\n"))
    # Text that was copied from a page has a paragraph on each line.
    text = text if "\n\n" in text else text.replace("\n", "\n\n")
    return text.replace("\0", "\n").replace("\1", "<")


def _word_text(file: File) -> str:
    import mammoth  # slow to load

    archive.check_unpacked_size(file)
    try:
        pictures = mammoth.images.img_element(lambda _: {})
        html = mammoth.convert_to_html(io.BytesIO(file.data), convert_image=pictures).value
    except Exception as error:  # it has no kind of its own
        raise Problem("unknown_format", file=file.name) from error
    return html_text.to_markdown(Entry(file.name, "", text=html, is_html=True))


def _from_text(file: File, text: str, title: str = "") -> Document:
    lines = [line for line in text.split("\n") if line.strip()] or [""]
    stem = PurePosixPath(file.name).stem if file.ending else ""  # a paste has no name
    prefix = _DATE_PREFIX.match(stem)
    day, name = (prefix[0], stem[prefix.end() :].lstrip("-_ ")) if prefix else ("", stem)
    # A greeting or a byline may stand above the title.
    shown = name if name in map(_as_title, lines[:_BYLINE_LINES]) else _title_in(lines, has_name=bool(name))
    title = title or shown or name or say("texts.untitled")
    body = lines[1:] if _as_title(lines[0]) == title else lines
    dates = (_date_in(_as_title(line)) for line in (*body[:_BYLINE_LINES], lines[-1]))
    entry = Document(file.name, title, next(filter(None, dates), day), text=text.strip("\n"))
    return entry.withheld(marks.in_title(title) or marks.in_file_name(name, shown))


def _title_in(lines: list[str], has_name: bool) -> str:
    """The first line, unless it is all there is, a section's heading, a sentence or a date."""
    opening = _as_title(lines[0])
    if len(lines) == 1 or FIRST_SECTION.fullmatch(opening) or (has_name and lines[0].startswith("##")):
        return ""
    return opening if re.match(r"#+ ", lines[0]) or (_may_be_title(opening) and not _date_in(opening)) else ""


def _as_title(line: str) -> str:
    return markdown.plain(re.sub(r"^#+ ", "", line.strip()[:2000]))


def _date_in(line: str) -> str:
    """The date of a byline or a signature. One inside a sentence is part of the story."""
    found = re.search(rf"(?<!\d){DATE}(?![\w，])", line) if _may_be_title(line) else None
    return (parse_date(found[0]) or "") if found else ""
