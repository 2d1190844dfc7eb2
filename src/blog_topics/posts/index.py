"""What was read from the folders of posts, in SQLite, so that a file is parsed again only when it changes.

It is a cache: whatever is wrong with it, it is thrown away and made again.
"""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from blog_topics.models import Passage, Post
from blog_topics.posts.related import share
from blog_topics.text.sentences import clip, sentences, size_of, spans
from blog_topics.text.words import fold, split_words, substance
from blog_topics.workspace import CACHE, Workspace

# Raise the number when parsing or splitting into words changes, so that old indexes are made again.
_FILE = "index-5.sqlite"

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
        self._is_ready = self._is_rebuilt = False
        self.refills: dict[str, Callable[[], object]] = {}  # each reads its folder into a new index

    def files(self, folder: str, parse: Callable[[Any], Result]) -> dict[str, tuple[str, Result]]:
        """The stamp and the facts of each id in this folder."""

        def read(database: sqlite3.Connection) -> dict[str, tuple[str, Result]]:
            rows = database.execute("SELECT id, stamp, facts FROM files WHERE folder = ?", [folder])
            return {id: (stamp, parse(json.loads(facts))) for id, stamp, facts in rows}

        return self._use(read)

    def update(self, folder: str, records: list[Record]) -> None:
        # Words are split before the write begins, so that another process never waits long.
        passages = [_passages(record) for record in records]

        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")
            _delete(database, (record.id for record in records))
            for record, rows in zip(records, passages, strict=True):
                _insert(database, folder, record, rows)
            database.commit()

        self._use(write)

    def remove(self, ids: Collection[str]) -> None:
        """Leaves no trace of them in the file."""

        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")
            _delete(database, ids)
            database.execute("INSERT INTO passages (passages) VALUES ('optimize')")  # drops their words
            database.commit()

        if ids:
            self._use(write)

    def keep_only(self, folder_paths: Iterable[str]) -> None:
        """Forget every other folder, and the indexes of earlier releases."""
        kept = set(folder_paths)
        self.refills = {folder: refill for folder, refill in self.refills.items() if folder in kept}
        others = "folder NOT IN (SELECT value FROM json_each(?))", json.dumps(list(kept))
        self.remove([id for (id,) in self._rows(f"SELECT id FROM files WHERE {others[0]}", others[1])])
        self._rows(f"DELETE FROM notes WHERE folder NOTNULL AND {others[0]}", others[1])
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

    def search(self, words: Iterable[str], most: int) -> list[Hit]:
        """The passages with any of the words, the best first. Each word is quoted, so none is an operator."""
        rows = self._rows(
            "SELECT id, words, title, start, end, -score FROM (SELECT rowid, *, rank AS score FROM passages"
            " WHERE passages MATCH ? ORDER BY rank LIMIT ?) AS hits"
            " JOIN files ON number = hits.rowid / ? ORDER BY score",
            " OR ".join('"{}"'.format(word.replace('"', '""')) for word in words) or '""',
            most,
            _PASSAGES_IN_A_FILE,
        )
        return [Hit(id, body.split(), title.split(), *rest) for id, body, title, *rest in rows]

    def passage_counts(self, words: list[str]) -> tuple[int, dict[str, int]]:
        """How many passages there are, and how many hold each word."""
        total = self._rows("SELECT count(*) FROM passages_docsize")[0][0]
        query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return total, dict(self._rows(query, json.dumps(words)))

    def recall(self, name: str) -> Any:
        """What `note` kept, or None."""
        query = "SELECT value FROM notes WHERE name = ?"
        return self._use(
            lambda database: json.loads((database.execute(query, [name]).fetchone() or ["null"])[0])
        )

    def note(self, name: str, value: Any, *, folder: str | None = None) -> None:
        """Keep something that was worked out: until any file changes, or for as long as `folder` is kept."""
        self._rows("REPLACE INTO notes VALUES (?, ?, ?)", name, json.dumps(value), folder)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._use(lambda database: database.execute(query, values).fetchall())

    def _use(self, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """On any failure, start again with a new file, and if that fails too, with none."""
        while True:
            try:
                with self._connect() as database:
                    return action(database)
            except (sqlite3.Error, OSError, ValueError, TypeError):
                if self._file is None:
                    raise
                with suppress(OSError):
                    self._file.unlink()
                self._file = None if self._is_rebuilt else self._file
                self._is_ready, self._is_rebuilt = False, True
                for refill in self.refills.values():
                    refill()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        database = self._memory or sqlite3.connect(
            self._file or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            database.execute("PRAGMA secure_delete = ON")
            if not self._is_ready:
                database.executescript(_TABLES)
                self._is_ready = True
            yield database
        finally:
            if self._file:
                database.close()  # each time, because Windows cannot delete a file that is open
            else:
                self._memory = database

    def __del__(self) -> None:
        if self._memory:
            self._memory.close()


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


# The share of a subject's weight that a passage must hold.
_CLOSE = 0.45
_CLOSE_WITH_SEVERAL = 0.3
_SEVERAL = 3
_LOOSE = 0.08
_AGAIN = 0.2

_POSTS_SHOWN = 3
_HITS_WEIGHED = 150
_MOST_WORDS = 40
_WORTH_LOOKING_UP = 0.2
_IMAGINED_PASSAGES = 50  # a small blog is a poor guide to rarity
_QUOTE_SIZE = 110
_TEXT_SIZE = 320


class Passages:
    """Finds the places where the blog already touches a subject."""

    def __init__(self, index: Index, posts: Collection[Post]) -> None:
        """Only `posts` are searched, though the index has drafts and pages too."""
        self._index = index
        self._titles = {post.id: post.title for post in posts}

    def __call__(self, subject: str, loosely: bool) -> list[Passage]:
        weights = self.weigh(subject)
        by_post: dict[str, list[Hit]] = defaultdict(list)
        for hit in self.hits(weights, _LOOSE):
            by_post[hit.id].append(hit)
        # A post that keeps coming back to the subject stands above one that names it once.
        posts = [hits[:_SEVERAL] for hits in by_post.values()]
        posts.sort(key=lambda hits: hits[0].rank + _AGAIN * sum(hit.rank for hit in hits[1:]), reverse=True)
        close = [hits[0] for hits in posts if loosely or _is_close(weights, hits)]
        return [self._passage(hit, weights) for hit in close[:_POSTS_SHOWN]]

    def weigh(self, subject: str) -> dict[str, float]:
        """Each telling word's share of the subject. One that the blog never uses counts the most."""
        words = [w for w in dict.fromkeys(split_words(fold(subject))) if substance(w) >= _WORTH_LOOKING_UP]
        total, uses = self._index.passage_counts(words[:_MOST_WORDS])
        size = total + _IMAGINED_PASSAGES
        weights = {word: substance(word) * math.log(size / uses.get(word, 1)) for word in words[:_MOST_WORDS]}
        return {word: weight / sum(weights.values()) for word, weight in weights.items()}

    def hits(self, weights: dict[str, float], least: float) -> Iterator[Hit]:
        for hit in self._index.search(weights, _HITS_WEIGHED) if weights else ():
            if hit.id in self._titles and share(weights, [*hit.words, *hit.title_words]) >= least:
                yield hit

    def _passage(self, hit: Hit, weights: dict[str, float]) -> Passage:
        text = self._index.prose(hit.id)[hit.start : hit.end]
        lines = sentences(text) or [text]
        # A heading says less than the sentence under it.
        scores = [share(weights, split_words(fold(line))) / (1 + line.startswith("# ")) for line in lines]
        first = scores.index(max(scores))
        quote = lines[first].removeprefix("# ")
        if size_of(quote) < _QUOTE_SIZE / 4 and lines[first + 1 :]:
            start = text.find(quote)
            quote = text[start : text.find(lines[first + 1], start) + len(lines[first + 1])]
        return Passage(self._titles[hit.id], hit.id, _tidy(quote, _QUOTE_SIZE), _tidy(text, _TEXT_SIZE))


def _is_close(weights: dict[str, float], hits: list[Hit]) -> bool:
    """Several words, or a pair in several places, are less of a coincidence, and so need less weight."""
    held = [weights.keys() & {*hit.words, *hit.title_words} for hit in hits]
    together = set().union(*held)
    closeness = (max(share(weights, words) for words in held) + share(weights, together)) / 2
    most = max(map(len, held))
    is_no_accident = most >= _SEVERAL or (most > 1 and len(hits) >= _SEVERAL)
    return closeness >= (_CLOSE_WITH_SEVERAL if is_no_accident else _CLOSE)


def _tidy(text: str, size: int) -> str:
    return clip(" ".join(line.removeprefix("# ") for line in text.splitlines()), size)
