"""What the assistant remembers: preferences, the history of runs, the linked folder and the conversation."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime

from blog_topics.errors import Problem
from blog_topics.models import TOPICS_PER_RUN, Mark, Message, Outcome, Preferences, Run
from blog_topics.store import history, preferences
from blog_topics.store.link import Link, link_in, put_link
from blog_topics.store.memory_file import MemoryFile, empty
from blog_topics.text.messages import say
from blog_topics.text.plain import clean, mentions, own_words
from blog_topics.text.secrets import mask_secrets
from blog_topics.workspace import MEMORY, Workspace

KEPT_MESSAGES = 50


class Memory:
    """Every call reads the file afresh, so a hand edit counts at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = MemoryFile(workspace)

    def create_if_missing(self) -> bool:
        """True if it was missing."""
        is_missing = self._workspace.read(MEMORY) is None
        if is_missing:
            with self.file.change():
                pass  # a change always leaves a file behind
        return is_missing

    def clear(self) -> None:
        with self.file.change() as document:
            document.clear()
            document.update(empty())

    def undo(self) -> list[str]:
        return self.file.undo()

    def preferences(self) -> Preferences:
        return preferences.preferences_in(self.file.read())

    def update_preferences(self, changes: Mapping[str, str | list[str] | None]) -> Preferences:
        """Set each key, or remove it where the value is None. Refuses keys and passwords."""
        checked = dict(preferences.checked(key, value) for key, value in changes.items())
        with self.file.change() as document:
            for key, value in checked.items():
                if value:
                    document["preferences"][key] = value
                else:
                    document["preferences"].pop(key, None)
        return preferences.preferences_in(document)

    def complaints(self) -> list[str]:
        """About preferences that will not do what was meant, each with its line."""
        found = list(preferences.complaints_about(self.file.read()))
        text = ""
        if found and not self.file.damage():
            text = self._workspace.read_text(MEMORY) or ""
        complaints = []
        for key, why in found:
            line = text.count("\n", 0, text.find(f'"{key}"')) + 1
            complaints.append(say("warning.at_line", file=MEMORY, line=line, reason=why))
        return complaints

    def history(self) -> list[Run]:
        """Oldest first."""
        return history.runs_in(self.file.read())

    def run(self, run_id: int | None) -> Run:
        """The run with this id, or the latest."""
        return history.find_run(self.file.read(), run_id)

    def cards(self, run: Run) -> Outcome:
        """A run as it was shown."""
        return history.load_cards(self._workspace, run)

    def add_run(self, day: date, outcome: Outcome, newest_post: str | None = None) -> int:
        """Remember a run's titles here, and its whole cards in a file of their own. Returns its id."""
        with self.file.change() as document:
            run_id: int = max((entry["id"] for entry in document["history"]), default=0) + 1
            cards = None
            with suppress(Problem):  # the titles alone are still worth remembering
                cards = history.save_cards(self._workspace, day, run_id, outcome, newest_post)
            document["history"].append(history.new_entry(run_id, day, outcome, cards))
            history.put_questions(document, outcome)
        return run_id

    def mark(
        self, mark: Mark | None, numbers: list[int], run_id: int | None = None, why: str = ""
    ) -> list[str]:
        """Adopt or reject topics of a run, counting from 1, or with None clear their marks. Returns them."""
        why = own_words(why)
        with self.file.change() as document:
            run = history.find_run(document, run_id)
            titles = list(dict.fromkeys(run.topic(number) for number in numbers))
            history.clear_marks(document, titles)
            if mark:
                entry = history.entry_of(document, run.id)
                history.add_to(entry, mark, titles)
                if why:
                    history.add_to(entry, "reasons", dict.fromkeys(titles, why))
                for topic in self.cards(run).topics:
                    if topic.lead and topic.title in titles:
                        history.add_to(entry, "leads", {topic.title: topic.lead})
        return titles

    def annotate(
        self, run_id: int, key: str, addition: list[str] | dict[str, str], *, joins_last_change: bool = False
    ) -> None:
        """Add to one of a run's lists or tables: `published`, `other_posts` or `briefs`."""
        with self.file.change(joins_last_change=joins_last_change) as document:
            history.add_to(history.entry_of(document, run_id), key, addition)

    def link(self) -> Link | None:
        return link_in(self.file.read())

    def set_link(self, link: Link | None) -> None:
        with self.file.change() as document:
            put_link(document, link)

    def last_prompt(self) -> tuple[str, int, str | None]:
        """The direction and count of the last `prompt`, and the folder whose text it carried."""
        saved = self.file.table("last_prompt")
        count = saved["count"] if isinstance(saved.get("count"), int) else TOPICS_PER_RUN
        return str(saved.get("direction") or ""), count, str(saved.get("from_text") or "") or None

    def remember_prompt(self, direction: str, count: int, from_text: str | None) -> None:
        self.file.put("last_prompt", {"direction": direction, "count": count, "from_text": from_text})

    def conversation(self) -> list[Message]:
        """A message that came from the text of posts names their folder under `from_text`."""
        messages = []
        for entry in self.file.read().get("conversation", []):
            if entry.get("role") in ("user", "assistant") and isinstance(entry.get("content"), str):
                message = {"role": entry["role"], "content": mask_secrets(clean(entry["content"]))}
                if entry.get("from_text"):
                    message["from_text"] = entry["from_text"]
                messages.append(message)
        return messages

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

    def last_import(self) -> tuple[str, str | None] | None:
        """The path and the encoding that `import` was last given."""
        saved = self.file.table("last_import")
        if not saved.get("path"):
            return None
        return str(saved["path"]), str(saved.get("encoding") or "") or None

    def remember_import(self, path: str, encoding: str | None) -> None:
        self.file.put("last_import", {"path": path, "encoding": encoding})
