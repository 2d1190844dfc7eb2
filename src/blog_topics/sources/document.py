"""A Word file, a text file or a paste: one article or, where it plainly is one, a list of titles.

Titles are sent without consent and an article's text is not, so in doubt it is an article.
"""

import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from blog_topics.errors import Problem
from blog_topics.lists import markdown, published
from blog_topics.sources import archive, front_matter, html_text, marks
from blog_topics.sources.entries import Entry, File, Items, ReadWarning, Skipped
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
    is_file: bool = False  # not a paste
    needs_title: bool = False  # it shows none, so `title` is a placeholder


def read(file: File) -> Items:
    if file.ending == ".docx":
        yield _from_text(file, _word_text(file))
    elif _LINKS.fullmatch(file.plain_text()):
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
    return _withheld(entry, facts.mark)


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
    name, opening = stem[prefix.end() :].lstrip("-_ ") if prefix else stem, as_title(lines[0])
    is_heading = re.match(r"#+ ", lines[0])
    is_section = FIRST_SECTION.fullmatch(opening) or (name and lines[0].startswith("##"))
    is_title = (
        lines[1:] and not is_section and (is_heading or (_may_be_title(opening) and not _date_in(opening)))
    )
    title = title or (opening if is_title else "") or name
    byline = [*lines[as_title(lines[0]) == title :][:_BYLINE_LINES], *lines[-1:]]
    day = next(filter(None, map(_date_in, map(as_title, byline))), prefix[0] if prefix else "")
    entry = Document(
        file.name,
        title or say("texts.untitled"),
        day,
        text=text.strip("\n"),
        is_file=bool(stem),
        needs_title=not title,
    )
    return _withheld(entry, marks.in_title(title) or marks.in_file_name(name, opening if is_title else ""))


def as_title(line: str) -> str:
    return markdown.plain(re.sub(r"^#+ ", "", line.strip()[:2000]))


def _date_in(line: str) -> str:
    """The date of a byline or a signature. One inside a sentence is part of the story."""
    found = re.search(rf"(?<!\d){DATE}(?![\w，])", line) if _may_be_title(line) else None
    return (parse_date(found[0]) or "") if found else ""


def _withheld(entry: Document, mark: marks.Mark | None) -> Document:
    if not mark:
        return entry
    draft = say("reason.draft") if mark.is_draft else entry.draft
    return replace(entry, is_public=False, text="", file=None, draft=draft)
