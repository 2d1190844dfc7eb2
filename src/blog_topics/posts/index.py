"""What was read from the folders of posts, in SQLite, so that a file is parsed again only when it changes.

It is a cache: whatever is wrong with it, it is thrown away, and made again when the folders are next read.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from blog_topics.errors import Problem
from blog_topics.text.sentences import spans
from blog_topics.text.words import fold, split_words
from blog_topics.workspace import CACHE, Workspace

# Raise the number when parsing or splitting into words changes, so that old indexes are made again.
_FILE = "index-7.sqlite"

_PASSAGE_SIZE = 220
_PASSAGES_IN_A_FILE = 10_000  # a passage's rowid is its file's number times this, plus its own
_WAIT_SECONDS = 30
_TABLES = """
CREATE TABLE IF NOT EXISTS files
    (number INTEGER PRIMARY KEY, id TEXT UNIQUE, folder TEXT, stamp TEXT, facts TEXT);
CREATE TABLE IF NOT EXISTS prose (number INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT, folder TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS passages
    USING fts5(words, title, start UNINDEXED, end UNINDEXED, tokenize = "ascii tokenchars '+#.'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(passages, row);
"""

Result = TypeVar("Result")


class Record(NamedTuple):
    id: str
    stamp: str  # changes when the file does
    facts: Any  # whatever JSON can hold
    title: str
    prose: str


class Hit(NamedTuple):
    id: str
    words: list[str]
    title_words: list[str]
    start: int
    end: int
    rank: float  # BM25; higher is better


class Index:
    def __init__(self, workspace: Workspace | None) -> None:
        """With no workspace, or one that cannot be written, it lives in memory."""
        self._file = workspace.path(f"{CACHE}/{_FILE}") if workspace else None
        self._memory: sqlite3.Connection | None = None
        # A damaged file is deleted by the first attempt, so the second makes a new one.
        if not (self._file and (self._prepare() or self._prepare())):
            self._file, self._memory = None, sqlite3.connect(":memory:", check_same_thread=False)
            self._memory.executescript(_TABLES)

    def files(self, folder: str, parse: Callable[[Any], Result]) -> dict[str, tuple[str, Result]]:
        """The stamp and the facts of each id in this folder."""
        rows = self._rows("SELECT id, stamp, facts FROM files WHERE folder = ?", folder)
        return {id: (stamp, parse(json.loads(facts))) for id, stamp, facts in rows}

    def update(self, folder: str, records: list[Record]) -> None:
        # Words are split before the write begins, so that another process never waits long.
        passages = [_passages(record) for record in records]
        with self._transaction() as database:
            _delete(database, (record.id for record in records))
            for record, rows in zip(records, passages, strict=True):
                _insert(database, folder, record, rows)

    def remove(self, ids: Collection[str]) -> None:
        """Leaves no trace of them in the file."""
        if ids:
            with self._transaction() as database:
                _delete(database, ids)
                database.execute("INSERT INTO passages (passages) VALUES ('optimize')")  # drops their words

    def keep_only(self, folder_paths: Iterable[str]) -> None:
        """Forget every other folder, and the indexes of earlier releases."""
        is_other, kept = "folder NOT IN (SELECT value FROM json_each(?))", json.dumps(list(folder_paths))
        self.remove([id for (id,) in self._rows(f"SELECT id FROM files WHERE {is_other}", kept)])
        self._rows(f"DELETE FROM notes WHERE folder NOTNULL AND {is_other}", kept)
        for file in self._file.parent.glob("index-*.sqlite*") if self._file else ():
            if not file.name.startswith(_FILE):
                with suppress(OSError):
                    file.unlink()

    def prose(self, id: str) -> str:
        rows = self._rows("SELECT text FROM prose JOIN files USING (number) WHERE id = ?", id)
        return str(rows[0][0]) if rows else ""

    def ids_holding(self, word: str) -> set[str]:
        """In any case of letters, which SQLite knows only for English."""
        rows = self._rows("SELECT id, text FROM prose JOIN files USING (number)")
        return {id for id, text in rows if word.casefold() in text.casefold()}

    def search(self, words: Iterable[str], most: int, ids: Collection[str] | None = None) -> list[Hit]:
        """The passages with any of the words, the best first, from these files or from all."""
        rows = self._rows(
            "SELECT id, words, title, start, end, -score FROM (SELECT rowid, *, rank AS score FROM passages"
            " WHERE passages MATCH ?1 AND (?4 ISNULL OR rowid / ?3 IN"
            " (SELECT number FROM files WHERE id IN (SELECT value FROM json_each(?4))))"
            " ORDER BY rank LIMIT ?2) AS hits JOIN files ON number = hits.rowid / ?3 ORDER BY score",
            _any_of(words),
            most,
            _PASSAGES_IN_A_FILE,
            None if ids is None else json.dumps(list(ids)),
        )
        return [Hit(id, body.split(), title.split(), *rest) for id, body, title, *rest in rows]

    def uses(self, word: str) -> list[tuple[str, int, int]]:
        """For each file with the word: its id, how many of its passages hold it, and how many it has."""
        return self._rows(
            "SELECT files.id, holding, (SELECT count(*) FROM passages_docsize AS sizes"
            " WHERE sizes.id BETWEEN number * ?2 AND (number + 1) * ?2 - 1)"
            " FROM (SELECT rowid / ?2 AS number, count(*) AS holding FROM passages"
            " WHERE passages MATCH ?1 GROUP BY 1) JOIN files USING (number)",
            _any_of([word]),
            _PASSAGES_IN_A_FILE,
        )

    def passage_counts(self, words: list[str]) -> tuple[int, dict[str, int]]:
        """How many passages there are, and how many hold each word."""
        total = self._rows("SELECT count(*) FROM passages_docsize")[0][0]
        query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return total, dict(self._rows(query, json.dumps(words)))

    def recall(self, name: str) -> Any:
        """What `note` kept, or None."""
        rows = self._rows("SELECT value FROM notes WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else None

    def note(self, name: str, value: Any, *, folder: str | None = None) -> None:
        """Keep something that was worked out: until any file changes, or for as long as `folder` is kept."""
        self._rows("REPLACE INTO notes VALUES (?, ?, ?)", name, json.dumps(value), folder)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._transaction() as database:
            return database.execute(query, values).fetchall()

    def _prepare(self) -> bool:
        """Make the tables, and see that they can be searched and written."""
        with suppress(Problem), self._transaction() as database:
            database.executescript(_TABLES)
            database.execute("SELECT rowid FROM passages WHERE passages MATCH 'a' LIMIT 1")
            database.execute("DELETE FROM notes WHERE FALSE")
            return True
        return False

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if self._memory:
            yield self._memory
            return
        assert self._file
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            # Closed each time, because Windows cannot delete a file that is open.
            with (
                closing(
                    sqlite3.connect(self._file, timeout=_WAIT_SECONDS, isolation_level="IMMEDIATE")
                ) as database,
                database,
            ):
                database.execute("PRAGMA secure_delete = ON")
                yield database
        except (sqlite3.Error, OSError) as error:
            with suppress(OSError):
                self._file.unlink()
            raise Problem("index_failed", detail=error) from None

    def __del__(self) -> None:
        if self._memory:
            self._memory.close()


def _any_of(words: Iterable[str]) -> str:
    """Each word is quoted, so none is an operator."""
    return " OR ".join('"{}"'.format(word.replace('"', '""')) for word in words) or '""'


def _passages(record: Record) -> list[tuple[str, str, int, int]]:
    title = " ".join(split_words(fold(record.title)))
    return [
        (" ".join(split_words(fold(record.prose[start:end]))), title, start, end)
        for start, end in spans(record.prose, _PASSAGE_SIZE)
    ][:_PASSAGES_IN_A_FILE]


def _delete(database: sqlite3.Connection, ids: Iterable[str]) -> None:
    database.execute("DELETE FROM notes WHERE folder ISNULL")
    for id in ids:
        for (number,) in database.execute("SELECT number FROM files WHERE id = ?", [id]).fetchall():
            first, last = number * _PASSAGES_IN_A_FILE, (number + 1) * _PASSAGES_IN_A_FILE - 1
            database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", [first, last])
            database.execute("DELETE FROM prose WHERE number = ?", [number])
            database.execute("DELETE FROM files WHERE number = ?", [number])


def _insert(
    database: sqlite3.Connection, folder: str, record: Record, passages: list[tuple[str, str, int, int]]
) -> None:
    row = [record.id, folder, record.stamp, json.dumps(record.facts, ensure_ascii=False)]
    number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid or 0
    database.execute("INSERT INTO prose VALUES (?, ?)", [number, record.prose])
    database.executemany(
        "INSERT INTO passages (rowid, words, title, start, end) VALUES (?, ?, ?, ?, ?)",
        [(rowid, *passage) for rowid, passage in enumerate(passages, number * _PASSAGES_IN_A_FILE)],
    )
