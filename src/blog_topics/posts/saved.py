"""The files in data/posts/, one for each imported or pasted post, and which post each one holds.

A file keeps its name for good, because consent is recorded by file. Its `checksum` shows whether the
blogger has edited it since, and an import never replaces or removes an edited file.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from blog_topics.errors import Problem
from blog_topics.sources import front_matter
from blog_topics.sources.document import Document, is_untitled
from blog_topics.sources.entries import Entry
from blog_topics.store.memory_file import as_text, as_texts
from blog_topics.text.dates import parse_date
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.plain import one_line, outgoing, slug
from blog_topics.tools import listed_as
from blog_topics.workspace import POSTS, Workspace

PASTED = "pasted"  # stands in `imported_from`

_FIELDS = ("title", "date", "tags", "summary", "url", "id", "changed")
_STAMP = re.compile(r'(?m)^imported_from: .*\nchecksum: "(\w+)"\n')
_LEAST_LIKENESS = 0.6  # of a corrected article to its earlier text


class Saved(NamedTuple):
    name: str
    entry: Entry  # its `source` is where it was imported from
    is_edited: bool


def read_all(workspace: Workspace) -> list[Saved]:
    names = sorted(f"{POSTS}/{path.name}" for path in workspace.path(POSTS).glob("*.md"))
    return [file for name in names if (file := _read(workspace, name))]


def _read(workspace: Workspace, name: str) -> Saved | None:
    """None for a file that a power cut caught before it reached the disk."""
    try:
        text = _text_of(workspace, name)
        head, body = front_matter.split(text, name)
    except Problem:  # which the list of posts reports
        return Saved(name, Entry("", ""), is_edited=True)
    fields: dict[str, Any] = {key: as_text(head.get(key)) for key in _FIELDS}
    fields |= {"date": parse_date(fields["date"]) or "", "tags": tuple(as_texts(head.get("tags")))}
    entry = Entry(as_text(head.get("imported_from")), text=body.strip(), **fields)
    stamp = _STAMP.search(text)
    is_edited = not stamp or stamp[1] != _hash(text.replace(stamp[0], "", 1))
    return Saved(name, entry, is_edited) if text else None


def _text_of(workspace: Workspace, name: str) -> str:
    return unix_lines(decode((workspace.read(name) or b"").lstrip(b"\0"), name))


def render(entry: Entry) -> str:
    head, rest = f"---\n{head_of(entry)}", outgoing(f"---\n\n{entry.text}\n")
    return head + _lines({"imported_from": one_line(entry.source), "checksum": _hash(head + rest)}) + rest


def head_of(entry: Entry) -> str:
    return _lines({name: getattr(entry, name) for name in _FIELDS})


def _lines(fields: dict[str, Any]) -> str:
    """YAML reads JSON, whose quoting leaves no doubt."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    return outgoing("".join(lines))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def stem_of(entry: Entry) -> str:
    """How its file's name starts, so that the blogger can find it."""
    return f"{POSTS}/{entry.date or 'undated'}-{slug(entry.title)}"


def new_name(entry: Entry, taken: Collection[str]) -> str:
    name = ""
    while not name or name in taken:
        name = f"{stem_of(entry)}-{_hash(listed_as(entry.title) + name)}.md"
    return name


def edit(workspace: Workspace, name: str, fields: dict[str, Any], text: str | None = None) -> None:
    """Change some fields, or the text, as the blogger would in an editor. The rest stays as it is."""
    old = _text_of(workspace, name)
    head = re.match(r"(?s)---\n(.*?\n)---\n", old)
    kept = re.sub(rf"(?m)^(?:{'|'.join(fields)}):.*\n(?:[ \t].*\n)*", "", head[1] if head else "")
    body = old[head.end() if head else 0 :] if text is None else outgoing(f"\n{text}\n")
    if (new := f"---\n{_lines(fields)}{kept}---\n{body}") != old:
        workspace.write_text(name, new)


def remove(workspace: Workspace, name: str) -> None:
    try:
        workspace.path(name).unlink(missing_ok=True)
    except OSError as error:
        raise Problem("cannot_write", file=name, detail=error.strerror) from error


def match(files: Sequence[Saved], entries: Sequence[Entry], originals: Sequence[Entry]) -> list[Saved | None]:
    """Each entry's file: by its address, else its export's id, else its title and date. Each is used once.

    `originals` are the entries before any correction. A file's name keeps the title and date that its
    post came with, so the name finds a post that the blogger has since retitled.
    """
    unused = {file.name: file for file in files}
    found: list[Saved | None] = [None] * len(entries)

    def pair(old_keys: Iterable[str], new_keys: Iterable[str], agree: Callable[[Entry, Entry], bool]) -> None:
        names = defaultdict(list)
        for file, key in zip(files, old_keys, strict=True):
            names[key].append(file.name)
        for number, key in enumerate(new_keys if unused else ()):
            for name in names[key] if key else ():
                if not found[number] and name in unused and agree(unused[name].entry, entries[number]):
                    found[number] = unused.pop(name)

    def pair_by(key: Callable[[Entry], str], agree: Callable[[Entry, Entry], bool]) -> None:
        pair((key(file.entry) for file in files), map(key, entries), agree)

    pair_by(address, lambda old, new: True)
    pair_by(lambda entry: entry.id, _id_agrees)
    pair_by(lambda entry: listed_as(entry.title), _title_agrees)
    pair((file.name.rpartition("-")[0] for file in files), map(stem_of, originals), _name_agrees)
    pair_by(lambda entry: entry.date, _is_renamed_since_version_1)
    return found


def address(entry: Entry) -> str:
    """The same whether or not a site has moved to HTTPS."""
    return entry.url.partition("://")[2].removeprefix("www.").removesuffix("/")


def host(entry: Entry) -> str:
    return re.split(r"[/?#]", address(entry))[0]


def _id_agrees(old: Entry, new: Entry) -> bool:
    """Two blogs may both have a post 7, so something else has to agree too."""
    if old.url and new.url and host(old) != host(new):
        return False
    is_undated_draft = new.is_public is False and not new.date
    return is_undated_draft or listed_as(old.title) == listed_as(new.title) or old.date == new.date != ""


def _title_agrees(old: Entry, new: Entry) -> bool:
    if old.id and new.id and old.id != new.id and host(old) == host(new):
        return False
    if old.date and new.date and not is_untitled(new):
        return old.date == new.date
    if new.is_public is False:  # a post that is made a draft loses its date
        return old.source != PASTED
    # With no date to tell them apart, only the text shows a correction from next week's "Weekly notes".
    is_same_row = not (old.date or new.date or isinstance(new, Document) or old.source == PASTED)
    return is_same_row or are_alike(old.text, new.text)


def _name_agrees(old: Entry, new: Entry) -> bool:
    if new.is_public is False:  # so it has no text to compare
        return listed_as(old.title) != listed_as(new.title)
    return not old.title or are_alike(old.text, new.text)


def _is_renamed_since_version_1(old: Entry, new: Entry) -> bool:
    """That version saved no ids, so only the date is left to find such a post of Ghost's or Medium's."""
    is_nameless = not (old.id or old.url) and old.source.endswith((".json", ".zip"))
    return is_nameless and bool(new.id) and (new.is_public is False or are_alike(old.text, new.text))


def are_alike(first: str, second: str) -> bool:
    """Whether most runs of four letters are in both."""
    letters = (re.sub(r"\W", "", text[:20_000]) for text in (first, second))
    one, other = ({text[start : start + 4] for start in range(len(text))} for text in letters)
    return len(one & other) > _LEAST_LIKENESS * max(len(one), len(other))
