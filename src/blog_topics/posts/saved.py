"""The files in data/posts/, one for each imported or pasted post.

A file keeps its name for good, because consent is recorded by file. Its `checksum` shows whether the
blogger has edited it since, and an import never replaces or removes an edited file.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from blog_topics.errors import Problem
from blog_topics.sources.document import Document
from blog_topics.sources.entries import Entry
from blog_topics.text.dates import parse_date
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.plain import one_line, outgoing, slug
from blog_topics.tools import listed_as
from blog_topics.workspace import POSTS, Workspace

PASTED = "pasted"  # stands in `imported_from`

_FIELDS = ("title", "date", "tags", "summary", "url", "id", "changed")
_HEAD = re.compile(r"(?s)---\n(.*?\n)---\n")
_STAMP = re.compile(r'(?m)^imported_from: .*\nchecksum: "(\w+)"\n')
_LEAST_LIKENESS = 0.6  # of a corrected article to its earlier text


class Saved(NamedTuple):
    name: str
    entry: Entry  # its `source` is where it was imported from
    is_edited: bool


def read_all(workspace: Workspace) -> list[Saved]:
    names = sorted(f"{POSTS}/{path.name}" for path in workspace.path(POSTS).glob("*.md"))
    return [saved for name in names if (saved := read(workspace, name))]


def read(workspace: Workspace, name: str) -> Saved | None:
    """None for a missing file, and for one that a power cut caught before it reached the disk."""
    try:
        text = _text_of(workspace, name)
    except Problem:  # which the list of posts reports
        return Saved(name, Entry("", ""), is_edited=True)
    if not text:
        return None
    head, stamp = _HEAD.match(text), _STAMP.search(text)
    # Line by line, so that a slip in one field cannot hide the address of a post that is to be withdrawn.
    written = re.findall(r"(?m)^(\w+): +(.*\S)", head[1] if head else "")
    fields: dict[str, Any] = {key: _value(key, value) for key, value in written}
    fields["date"] = parse_date(fields.get("date", "")) or ""
    entry = Entry(fields.get("imported_from", ""), "", text=text[head.end() if head else 0 :].strip())
    entry = replace(entry, **{key: fields[key] for key in _FIELDS if key in fields})
    return Saved(name, entry, not stamp or stamp[1] != _hash(_STAMP.sub("", text, count=1)))


def _text_of(workspace: Workspace, name: str) -> str:
    return unix_lines(decode((workspace.read(name) or b"").lstrip(b"\0"), name))


def _value(key: str, written: str) -> Any:
    with suppress(ValueError):
        if isinstance(value := json.loads(written), list if key == "tags" else str):
            return tuple(map(str, value)) if key == "tags" else value
    return () if key == "tags" else written.strip("'\"")


def render(entry: Entry) -> str:
    head = _lines({name: getattr(entry, name) for name in _FIELDS})
    rest = outgoing(f"---\n\n{entry.text}\n")
    stamp = _lines({"imported_from": one_line(entry.source), "checksum": _hash(f"---\n{head}{rest}")})
    return f"---\n{head}{stamp}{rest}"


def _lines(fields: dict[str, Any]) -> str:
    """YAML reads JSON, whose quoting leaves no doubt."""
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    return outgoing("".join(lines))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def new_name(entry: Entry, taken: Collection[str] = ()) -> str:
    """Only a title's first letters and digits get into it, so that the blogger can find the file."""
    stem, name = f"{POSTS}/{entry.date or 'undated'}-{slug(entry.title)}", ""
    while not name or name in taken:
        name = f"{stem}-{_hash(listed_as(entry.title) + name)}.md"
    return name


def edit(workspace: Workspace, name: str, fields: dict[str, Any], text: str | None = None) -> None:
    """Change some fields, or the text, as the blogger would in an editor. The rest stays as it is."""
    old = _text_of(workspace, name)
    head = _HEAD.match(old)
    kept = re.sub(rf"(?m)^(?:{'|'.join(fields)}):.*\n(?:[ \t].*\n)*", "", head[1] if head else "")
    body = old[head.end() if head else 0 :] if text is None else outgoing(f"\n{text}\n")
    if (new := f"---\n{_lines(fields)}{kept}---\n{body}") != old:
        workspace.write_text(name, new)


def remove(workspace: Workspace, name: str) -> None:
    try:
        workspace.path(name).unlink(missing_ok=True)
    except OSError as error:
        raise Problem("cannot_write", file=name, detail=error.strerror) from error


def match(files: Sequence[Saved], entries: Sequence[Entry]) -> list[Saved | None]:
    """Each entry's file: by its address, else its export's id, else its title and date. Each is used once."""
    index: dict[tuple[str, str], list[Saved]] = defaultdict(list)
    for file in files:
        for key in (*_keys(file.entry), ("name", file.name)):
            index[key].append(file)
    found: list[Saved | None] = [None] * len(entries)
    taken: set[str] = set()
    keys = [dict(_keys(entry), name=new_name(entry)) for entry in entries] if files else []
    for kind, agrees in _WAYS_TO_MATCH.items():
        for number, by_kind in enumerate(keys):
            for file in index.get((kind, by_kind[kind]), []) if by_kind[kind] else []:
                if not found[number] and file.name not in taken and agrees(file.entry, entries[number]):
                    found[number] = file
                    taken.add(file.name)
    return found


def _keys(entry: Entry) -> list[tuple[str, str]]:
    return [
        ("address", address(entry)),
        ("id", entry.id),
        ("title", listed_as(entry.title)),
        ("date", entry.date),
        ("ending", entry.text.rstrip().rpartition("\n")[2]),
    ]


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
    if isinstance(new, Document) and new.needs_title:
        return are_alike(old.text, new.text)
    if old.date and new.date:
        return old.date == new.date
    if new.is_public is False:  # a post that is made a draft loses its date
        return old.source != PASTED
    # With no date to tell them apart, only the text shows a correction from next week's "Weekly notes".
    is_same_row = not (old.date or new.date or isinstance(new, Document) or old.source == PASTED)
    return is_same_row or are_alike(old.text, new.text)


def _name_agrees(old: Entry, new: Entry) -> bool:
    """For a file whose title the blogger has changed or taken out."""
    is_retitled = listed_as(old.title) != listed_as(new.title)
    return is_retitled and (new.is_public is False or not old.title or are_alike(old.text, new.text))


def _date_agrees(old: Entry, new: Entry) -> bool:
    """For a renamed post whose file is from version 1, which kept no ids."""
    is_nameless = not (old.id or old.url) and old.source.endswith((".json", ".zip"))
    return is_nameless and bool(new.id) and (new.is_public is False or are_alike(old.text, new.text))


def _text_agrees(old: Entry, new: Entry) -> bool:
    """For a document whose title or date was corrected in a preview."""
    is_from_a_file = isinstance(new, Document) and new.is_file and old.source != PASTED
    return is_from_a_file and new.text.rstrip().endswith(old.text)


_WAYS_TO_MATCH = {
    "address": lambda old, new: True,
    "id": _id_agrees,
    "title": _title_agrees,
    "name": _name_agrees,
    "date": _date_agrees,
    "ending": _text_agrees,
}


def are_alike(first: str, second: str) -> bool:
    letters = (re.sub(r"\W", "", text[:20_000]) for text in (first, second))
    one, other = ({text[start : start + 4] for start in range(len(text))} for text in letters)
    return len(one & other) > _LEAST_LIKENESS * max(len(one), len(other))
