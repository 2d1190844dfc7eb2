"""What the assistant remembers: preferences, the history of runs, the linked folder and the conversation.

data/memory.json holds what the blogger said or decided, and is theirs to edit. The rest of each run is in
data/cards/, and `records` has that and the other bookkeeping.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Json, Lead, Link, Mark, Message, Outcome, Preferences, Run, Topic
from blog_topics.store import preferences
from blog_topics.store.memory_file import MemoryFile, as_link, as_list, as_table, as_text, as_texts, blank
from blog_topics.store.records import Prompt, Records, State
from blog_topics.text.dates import parse_date
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, mentions, own_words
from blog_topics.text.secrets import mask_secrets
from blog_topics.workspace import CARDS, MEMORY, Workspace, free_name

KEPT_MESSAGES = 50


class Memory:
    """Every call reads the file afresh, so a hand edit counts at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = MemoryFile(workspace)
        self.records = Records(workspace, self.file.read)

    def create_if_missing(self) -> None:
        if self._workspace.read(MEMORY) is None:
            with self.file.change():
                pass  # a change always leaves a file behind

    def clear(self) -> None:
        """Forget everything, and end all consent. Undo brings back the first, and not the second."""
        link = self.link()
        with self.records.changing_state() as state:
            # Kept, as they stop things from being sent: refusals, patterns and an awaited reply's flag.
            ignored = state.ignored | ({link.path: list(link.ignore)} if link and link.ignore else {})
            awaited = Prompt() if state.last_prompt and state.last_prompt.consent_id else None
            vars(state).update(vars(State(declined=state.declined, ignored=ignored, last_prompt=awaited)))
        with self.file.change() as document:
            document.clear()
            document.update(blank())

    def damage(self) -> str | None:
        """What is wrong with the file, if anything."""
        return self.file.damage()

    def recover(self) -> None:
        """Put the last good copy in place of a damaged file, which is backed up first."""
        with self.file.change(over_damage=True):
            pass

    def undo(self) -> list[str]:
        return self.file.undo()

    # Preferences and settings

    def preferences(self) -> Preferences:
        """Those that are not blank."""
        return preferences.preferences_in(self.file.read())

    def update_preferences(self, changes: Mapping[str, str | list[str] | None]) -> Preferences:
        """Set each key, or clear it where the value is None. Refuses keys and passwords."""
        checked = dict(preferences.checked(key, value) for key, value in changes.items())
        with self.file.change() as document:
            saved = document["preferences"]
            for key, value in checked.items():
                for label in [name for name in saved if name != key and preferences.key_for(name) == key]:
                    del saved[label]
                saved[key] = value or blank()["preferences"].get(key)
                if saved[key] is None:
                    del saved[key]
        return preferences.preferences_in(document)

    def complaints(self) -> list[str]:
        """About keys that will not do what was meant, each with its line."""
        found = list(preferences.complaints_about(self.file.read()))
        text = (found and not self.file.damage() and self._workspace.read_text(MEMORY)) or ""
        lines = [text.count("\n", 0, text.find(f'"{key}"')) + 1 for key, _ in found]
        return [
            say("warning.at_line", file=MEMORY, line=line, reason=why)
            for line, (_, why) in zip(lines, found, strict=True)
        ]

    def setting(self, key: str) -> Any:
        return self.file.read().get(key)

    def update_settings(self, **settings: Any) -> None:
        """None removes a key."""
        with self.file.change() as document:
            document.update(settings)
            for key in [key for key, value in settings.items() if value is None]:
                del document[key]

    def link(self) -> Link | None:
        return as_link(self.setting("link"))

    def set_link(self, link: Link | None) -> None:
        fields = link and {"path": link.path, "encoding": link.encoding, "ignore": list(link.ignore)}
        self.update_settings(link=fields and as_table(self.setting("link")) | fields)

    # Runs

    def history(self) -> list[Run]:
        """Oldest first."""
        self._add_waiting_runs()
        return self._runs_in(self.file.read())

    def run(self, run_id: int | None) -> Run:
        """The run with this id, or the latest."""
        return _find(self.history(), run_id)

    def files_named(self) -> list[str]:
        """The outputs of earlier runs. A new one never takes such a name, even if that file was deleted."""
        runs = self.history()
        briefs = (card.brief for run in runs for card in (*run.outcome.topics, *run.outcome.unused))
        return [name for name in (*briefs, *(run.output for run in runs)) if name]

    def add_run(self, day: date, outcome: Outcome) -> int:
        """Returns its id."""
        run_id = max((run.id for run in self.history()), default=0) + 1
        cards = free_name(self._workspace, f"{CARDS}/{day}-run-{run_id}", ".json")
        with suppress(Problem):  # the titles alone are still worth remembering
            self.records.write(cards, outcome)
        entry: Json = {"id": run_id, "date": day.isoformat(), "direction": outcome.direction or None}
        entry |= {"output": outcome.output, "topics": [topic.title for topic in outcome.topics]}
        entry |= {"adopted": [], "rejected": [], "cards": cards}
        try:
            with self.file.change() as document:
                document["history"].append(entry)
        except Problem as problem:
            if problem.code != "memory_damaged":
                raise
            with self.records.changing_state() as state:
                state.waiting_runs.append(entry)
            raise Problem("run_waits", problem=problem) from None
        return run_id

    def mark(
        self, mark: Mark | None, topics: list[int] | list[str], run_id: int | None = None, why: str = ""
    ) -> list[str]:
        """Adopt or reject topics, given by number or title, or with None clear their marks. Returns them."""
        why = own_words(why)
        with self.file.change() as document:
            runs = self._runs_in(document, as_written=True)
            chosen = _find(runs, run_id)
            titles = list(dict.fromkeys(chosen.card(topic).title for topic in topics))
            # A title has one mark, in whichever run.
            for entry, run in zip(document["history"], runs, strict=True):
                adopted, rejected = (
                    [t for t in marked if t not in titles] for marked in (run.adopted, run.rejected)
                )
                reasons = {title: reason for title, reason in run.reasons.items() if title not in titles}
                if run is chosen and mark:
                    (adopted if mark == "adopted" else rejected).extend(titles)
                    reasons |= dict.fromkeys(titles if why else [], why)
                for key, value in {"adopted": adopted, "rejected": rejected, "reasons": reasons}.items():
                    if value != getattr(run, key):
                        entry[key] = value
        return titles

    def set_published(
        self, run_id: int, topic: str, post: str | None, *, joins_last_change: bool = False
    ) -> None:
        """Note what a topic was published as, or with None that it was not."""
        with self.file.change(joins_last_change=joins_last_change) as document:
            published = _find(self._runs_in(document), run_id).published | {topic: post}
            _entry(document, run_id)["published"] = {key: value for key, value in published.items() if value}

    def take_back(self, title: str, run_id: int | None = None) -> Run:
        """Make a dropped candidate the last topic of its run."""
        with self.file.change() as document:
            run = _find(self._runs_in(document), run_id)
            if title not in [dropped.title for dropped in run.outcome.dropped]:
                raise UsageProblem("not_dropped", title=title)
            _entry(document, run.id)["topics"] = [*run.topics, title]
        return self.run(run.id)

    def update_card(self, run_id: int, card: Topic) -> None:
        with self.changing_cards(run_id) as saved:
            saved.topics = [card if other.title == card.title else other for other in saved.topics]
            if card not in saved.topics:  # a title of the blogger's own
                saved.unused = [*(other for other in saved.unused if other.title != card.title), card]

    @contextmanager
    def changing_cards(self, run_id: int) -> Iterator[Outcome]:
        with self.file.change(joins_last_change=True) as document:
            run = _find(self._runs_in(document), run_id)
            outcome = deepcopy(run.outcome)
            yield outcome
            name = run.cards or free_name(self._workspace, f"{CARDS}/run-{run.id}", ".json")
            self.records.write(name, outcome)
            # The cards now have the titles as they were reworded, so the marks must have them too.
            marks = {key: getattr(run, key) for key in ("adopted", "rejected", "reasons", "published")}
            _entry(document, run.id).update({key: value for key, value in marks.items() if value}, cards=name)

    def _add_waiting_runs(self) -> None:
        if self.records.state().waiting_runs and not self.file.damage():
            with self.records.changing_state() as state, self.file.change() as document:
                known = [entry.get("cards") for entry in document["history"]]
                document["history"] += [entry for entry in state.waiting_runs if entry["cards"] not in known]
                state.waiting_runs = []

    def _runs_in(self, document: Json, *, as_written: bool = False) -> list[Run]:
        """Where two runs mark one title, the later run's mark counts."""
        runs = [_run_from(entry, self.records.cards) for entry in document["history"]]
        marked: set[str] = set()
        for run in [] if as_written else reversed(runs):
            run.adopted = [title for title in run.adopted if title not in marked]
            marked.update(run.adopted)
            run.rejected = [title for title in run.rejected if title not in marked]
            marked.update(run.rejected)
        return runs

    # Dismissed ideas and leads

    def dismissed(self) -> list[Lead]:
        leads = []
        for entry in map(as_table, as_list(self.setting("dismissed"))):
            key, source, quote, text = (
                as_text(entry.get(name)) for name in ("id", "source", "quote", "text")
            )
            leads.append(
                Lead("promise" if quote else "idea", text or quote or source, source, quote or source, key)
            )
        return [lead for lead in leads if lead.key]

    def dismiss(self, leads: list[Lead]) -> None:
        known = {lead.key for lead in self.dismissed()}
        with self.file.change() as document:
            document["dismissed"] = as_list(document.get("dismissed"))
            for lead in leads:
                # A promise keeps its sentence, by which it is known again after an edit.
                promise = {"quote": lead.quote, "text": lead.text} if lead.kind == "promise" else {}
                if lead.key not in known:
                    document["dismissed"].append({"id": lead.key, "source": lead.source} | promise)

    def undismiss(self, key: str) -> bool:
        """False if it was not dismissed."""
        if was_dismissed := key in {lead.key for lead in self.dismissed()}:
            with self.file.change() as document:
                entries = as_list(document["dismissed"])
                document["dismissed"] = [entry for entry in entries if as_table(entry).get("id") != key]
        return was_dismissed

    # Chat

    def conversation(self) -> list[Message]:
        """A message that was made from the text of posts also has a `consent_id`."""
        return [
            {"role": entry["role"], "content": mask_secrets(clean(entry["content"]))}
            | ({"consent_id": entry["consent_id"]} if entry.get("consent_id") else {})
            for entry in self.file.read()["conversation"]
            if entry.get("role") in ("user", "assistant") and isinstance(entry.get("content"), str)
        ]

    def add_messages(self, messages: list[Message], *, joins_last_change: bool = False) -> None:
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        new = [
            message | {"content": mask_secrets(clean(message["content"])), "time": now}
            for message in messages
        ]
        with self.file.change(joins_last_change=joins_last_change) as document:
            document["conversation"] = (document["conversation"] + new)[-KEPT_MESSAGES:]

    def forget_messages(self, words: list[str], *, joins_last_change: bool = False) -> None:
        """Remove every message that mentions one of these."""
        with self.file.change(joins_last_change=joins_last_change) as document:
            document["conversation"] = [
                entry
                for entry in document["conversation"]
                if not any(mentions(str(entry.get("content")), word) for word in words)
            ]


def _find(runs: list[Run], run_id: int | None) -> Run:
    if not runs:
        raise Problem("no_runs")
    if not (found := [run for run in runs if run_id in (None, run.id)]):
        raise UsageProblem("no_such_run", id=run_id)
    return found[-1]


def _entry(document: Json, run_id: int) -> Json:
    entries: list[Json] = document["history"]
    return next(entry for entry in entries if entry["id"] == run_id)


def _run_from(entry: Json, read_cards: Callable[[str], Outcome]) -> Run:
    titles, day = as_texts(entry.get("topics")), as_text(entry.get("date"))
    direction, output, cards_file = (
        as_text(entry.get(key)) or None for key in ("direction", "output", "cards")
    )
    # A run that names no cards was written by hand, and so from no post's text.
    saved = read_cards(cards_file) if cards_file else Outcome(consent_id=None)
    cards = _cards_for(titles, saved)
    # A mark may be a topic's number, or the title that it had before it was reworded.
    known_as = {str(number): title for number, title in enumerate(titles, 1)}
    known_as |= {card.title: title for card, title in zip(cards, titles, strict=True)}
    known_as |= {title: title for title in titles}

    def title_of(mark: Any) -> str:
        return known_as.get(as_text(mark), as_text(mark))

    adopted, rejected = (
        as_texts(list(map(title_of, as_list(entry.get(key))))) for key in ("adopted", "rejected")
    )
    reasons, published = (
        {title_of(title): as_text(value) for title, value in as_table(entry.get(key)).items()}
        for key in ("reasons", "published")
    )
    outcome = replace(
        saved,
        direction=direction or "",
        topics=[replace(card, title=title) for card, title in zip(cards, titles, strict=True)],
        dropped=[dropped for dropped in saved.dropped if dropped.title not in titles],
        unused=[card for card in saved.unused if card.title not in titles],
        run=entry["id"],
        output=output,
    )
    day = parse_date(day) or day
    return Run(
        entry["id"],
        day or None,
        direction,
        titles,
        adopted,
        rejected,
        output,
        reasons,
        published,
        cards_file,
        outcome,
    )


def _cards_for(titles: list[str], saved: Outcome) -> list[Topic]:
    """A card is found by its title, then by its place, so that rewording a topic keeps its card."""
    by_title = {card.title: card for card in (*saved.unused, *saved.topics)}
    by_place = {place: card for place, card in enumerate(saved.topics) if card.title not in titles}
    return [by_title.get(title) or by_place.get(place) or Topic(title) for place, title in enumerate(titles)]
