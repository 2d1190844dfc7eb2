"""The runs in memory: their entries and marks, their cards, and the questions and leads that they leave."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Closed, Dropped, Lead, Mark, Outcome, Passage, Run, Topic
from blog_topics.store.memory_file import Document, MemoryFile, as_list, text_in, texts_in
from blog_topics.text.dates import parse_date
from blog_topics.text.plain import outgoing
from blog_topics.text.words import identity
from blog_topics.workspace import Workspace

_MARKS: tuple[Mark, ...] = ("adopted", "rejected")

CARDS = "data/cards"


def runs_in(document: Document) -> list[Run]:
    """Where two runs mark one title, or name one file, it is the later run's."""
    runs: list[Run] = []
    marked: set[str] = set()
    files: set[str | None] = set()
    for run in map(_run_from, reversed(document.get("history", []))):
        adopted = [title for title in run.adopted if title not in marked]
        rejected = [title for title in run.rejected if title not in marked and title not in adopted]
        output = None if run.output in files else run.output
        runs.append(replace(run, adopted=adopted, rejected=rejected, output=output))
        marked.update(adopted, rejected)
        files.add(run.output)
    return runs[::-1]


def find_run(document: Document, run_id: int | None) -> Run:
    """The run with this id, or the latest."""
    runs = runs_in(document)
    if not runs:
        raise Problem("no_runs")
    if not (found := [run for run in runs if run_id in (None, run.id)]):
        raise UsageProblem("no_such_run", id=run_id)
    return found[-1]


def entry_of(document: Document, run_id: int) -> Document:
    run = find_run(document, run_id)
    entries: list[Document] = document["history"]
    return next(entry for entry in entries if entry["id"] == run.id)


def new_entry(run_id: int, day: date, outcome: Outcome, cards: str | None) -> Document:
    topics = outcome.topics
    entry = {
        "id": run_id,
        "date": day.isoformat(),
        "direction": outcome.direction or None,
        "topics": [topic.title for topic in topics],
        "adopted": [],
        "rejected": [],
        "output": outcome.output,
        "angles": {topic.title: topic.angle for topic in topics if topic.angle},
        "sources": {topic.title: topic.source for topic in topics if topic.source},
    }
    # The exceptions are what is listed, so that a title reworded by hand is still held back.
    optional: Document = {
        "cards": cards,
        "from_text": outcome.from_text,
        "not_from_text": outcome.not_from_text,
        "offline": outcome.engine == "offline",
    }
    return entry | {key: value for key, value in optional.items() if value}


def clear_marks(document: Document, titles: list[str]) -> None:
    """In every run, as a title has one mark."""
    for entry in document["history"]:
        run = _run_from(entry)
        for mark in _MARKS:
            if not set(titles).isdisjoint(getattr(run, mark)):
                entry[mark] = [title for title in getattr(run, mark) if title not in titles]
        for title in set(titles) & run.reasons.keys():
            entry["reasons"].pop(title, None)


def add_to(entry: Document, key: str, addition: list[str] | dict[str, str]) -> None:
    run = _run_from(entry)
    if addition and isinstance(addition, list):
        entry[key] = list(dict.fromkeys([*getattr(run, key), *addition]))
    elif addition and isinstance(addition, dict):
        entry[key] = getattr(run, key) | addition


def _run_from(entry: Document) -> Run:
    topics = texts_in(entry.get("topics"))
    written_date = text_in(entry.get("date"))

    def marked(key: str) -> list[str]:
        # People also write the number of the topic that they chose.
        by_number = dict(enumerate(topics, 1))
        return texts_in([by_number.get(i, i) if type(i) is int else i for i in as_list(entry.get(key))])

    def by_title(key: str) -> dict[str, str]:
        table = entry.get(key)
        return {text_in(k): text_in(v) for k, v in table.items()} if isinstance(table, dict) else {}

    return Run(
        id=entry["id"],
        date=parse_date(written_date) or written_date or None,
        direction=text_in(entry.get("direction")) or None,
        topics=topics,
        adopted=marked("adopted"),
        rejected=marked("rejected"),
        output=text_in(entry.get("output")) or None,
        angles=by_title("angles"),
        sources=by_title("sources"),
        reasons=by_title("reasons"),
        leads=by_title("leads"),
        briefs=by_title("briefs"),
        published=by_title("published"),
        listed=texts_in(entry.get("listed")),
        offline=entry.get("offline") is True,
        other_posts=texts_in(entry.get("other_posts")),
        cards=text_in(entry.get("cards")) or None,
        from_text=str(entry.get("from_text") or "") or None,
        not_from_text=texts_in(entry.get("not_from_text")),
    )


# The cards


def cards_stem(day: date, run_id: int) -> str:
    return f"{CARDS}/{day}-run-{run_id}"


def save_cards(
    workspace: Workspace, day: date, run_id: int, outcome: Outcome, newest_post: str | None
) -> str:
    """Returns the file's name. `newest_post` is a date, which later tells the posts that came after."""
    saved = {
        "model": outcome.model,
        "pasted": outcome.pasted,
        "reviewed": outcome.reviewed,
        "notes": outcome.notes,
        "newest_post": newest_post,
        "from_text": outcome.from_text,
        "topics": [topic.to_json() for topic in outcome.topics],
        "dropped": [asdict(dropped) for dropped in outcome.dropped],
        "questions": outcome.questions,
        "unused": [topic.to_json() for topic in outcome.unused],
    }
    text = outgoing(json.dumps(saved, ensure_ascii=False, indent=1))
    return workspace.create(cards_stem(day, run_id), ".json", text.encode("utf-8"))


def load_cards(workspace: Workspace, run: Run) -> Outcome:
    """In the order and with the titles that memory has now. A card that is lost is its title alone."""
    saved, cards, dropped, unused = _read_cards(workspace, run), {}, [], []
    with suppress(TypeError, KeyError):
        for card in (*saved.get("unused", []), *saved["topics"]):
            cards[card["title"]] = Topic(**card | {"passages": [Passage(**p) for p in card["passages"]]})
        # A candidate that was taken back is among the run's topics.
        dropped = [Dropped(**item) for item in saved["dropped"] if item["title"] not in run.topics]
        unused = [cards[card["title"]] for card in saved["unused"] if card["title"] not in run.topics]
    topics = [
        cards.get(title) or Topic(title, run.angles.get(title), source=run.sources.get(title))
        for title in run.topics
    ]
    return Outcome(
        run.direction or "",
        saved.get("model"),
        topics,
        dropped,
        reviewed=bool(saved.get("reviewed")),
        notes=saved.get("notes") or [],
        run=run.id,
        output=run.output,
        pasted=bool(saved.get("pasted")),
        from_text=run.from_text,
        not_from_text=run.not_from_text,
        questions=texts_in(saved.get("questions")),
        unused=unused,
    )


def card_of(workspace: Workspace, run: Run, title: str) -> Topic:
    return next((card for card in load_cards(workspace, run).topics if card.title == title), Topic(title))


def spare_topics(earlier: Outcome, history: list[Run]) -> list[Topic]:
    """The candidates that a run did not need, and that no run has shown since."""
    used = {dropped.title for dropped in earlier.dropped}
    for run in history:
        if run.id >= (earlier.run or 0):
            used.update(run.topics)
    return [topic for topic in earlier.unused if topic.title not in used]


def take_back(file: MemoryFile, title: str, run_id: int | None = None) -> Outcome:
    """Make a dropped candidate the last topic of its run. Returns that run."""
    run = find_run(file.read(), run_id)
    shown = load_cards(file.workspace, run)
    if title not in [dropped.title for dropped in shown.dropped]:
        raise UsageProblem("not_dropped", title=title)
    with file.change() as document:
        entry = entry_of(document, run.id)
        add_to(entry, "topics", [title])
        add_to(entry, "sources", {c.title: c.source for c in shown.unused if c.title == title and c.source})
    return load_cards(file.workspace, find_run(document, run.id))


def any_card_is_from_text(workspace: Workspace) -> bool:
    """The cards outlive `memory clear`, and so still show that a file in outputs/ may quote a post."""
    files = workspace.path(CARDS).glob("*.json")
    return any(re.search(rb'"(path|from_text)": "', file.read_bytes()) for file in files)


def newest_post_at(workspace: Workspace, run: Run) -> str | None:
    return str(_read_cards(workspace, run).get("newest_post") or "") or None


def _read_cards(workspace: Workspace, run: Run) -> dict[str, Any]:
    with suppress(Problem, ValueError, RecursionError):
        if run.cards and re.fullmatch(rf"{CARDS}/[\w-]+\.json", run.cards):
            saved = json.loads(workspace.read_text(run.cards) or "{}")
            return saved if isinstance(saved, dict) else {}
    return {}


# The editor's questions


def open_questions(file: MemoryFile) -> list[str]:
    return texts_in(file.table("questions").get("open"))


def put_questions(document: Document, outcome: Outcome) -> None:
    """An offline run's fixed questions do not take the place of a model's."""
    if outcome.questions and outcome.engine != "offline":
        document["questions"] = {"open": outcome.questions, "from_text": outcome.from_text}


def close_question(file: MemoryFile, question: str | None) -> None:
    with file.change() as document:
        document["questions"]["open"] = [other for other in open_questions(file) if other != question]


# Leads that are settled


def key_of(evidence: str) -> str:
    return hashlib.sha256(identity(evidence).encode("utf-8")).hexdigest()[:8]


def key_in(run: Run, title: str) -> str:
    """A mark made by hand, or by the first release, has no key, and is known by its source."""
    return run.leads.get(title) or key_of(run.sources.get(title, title))


def settled_keys(history: list[Run]) -> set[str]:
    return {key_in(run, title) for run in history for title in (*run.adopted, *run.rejected, *run.published)}


def dismissed(file: MemoryFile) -> list[Closed]:
    return [
        Closed(text_in(entry.get("id")), text_in(entry.get("source")), text_in(entry.get("quote")))
        for entry in as_list(file.read().get("dismissed"))
        if isinstance(entry, dict)
    ]


def dismiss(file: MemoryFile, leads: list[Lead]) -> None:
    known = {closed.key for closed in dismissed(file)}
    with file.change() as document:
        document["dismissed"] = as_list(document.get("dismissed"))
        for lead in leads:
            # A promise keeps its sentence, by which it is known again after an edit.
            sentence = {"quote": lead.quote} if lead.kind == "promise" else {}
            if lead.key not in known:
                document["dismissed"].append({"id": lead.key, "source": lead.source} | sentence)


def undismiss(file: MemoryFile, key: str) -> bool:
    """False if it was not dismissed."""
    if key not in {closed.key for closed in dismissed(file)}:
        return False
    with file.change() as document:
        entries = as_list(document["dismissed"])
        document["dismissed"] = [e for e in entries if not (isinstance(e, dict) and e.get("id") == key)]
    return True
