"""The one table of what can be done in chat, with a model or without, and over MCP.

Each public method of `Actions` is one: its signature is the schema, and its docstring the description. None
takes a path, deletes or overwrites, imports, develops a brief, or sets the link or the yes. What they give a
model has been through `Sharing`.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Literal

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import TOPICS_PER_RUN, Json, Mark, Outcome, Run
from blog_topics.posts.sharing import HELD_BACK, Sharing
from blog_topics.store.preferences import LIST_PREFERENCES
from blog_topics.text.messages import say, with_commas
from blog_topics.text.secrets import holds_secret
from blog_topics.topics.cards import preference_name

_MOST_LISTED = 50

PreferenceKey = Literal[
    "blog_positioning", "tone", "preferred_length", "name", "language", "interests", "avoid"
]


class Actions:
    def __init__(
        self,
        assistant: Assistant,
        recipient: str | None,
        confirm: Callable[[str], bool] = lambda question: True,
        show: Callable[[Outcome], None] = lambda outcome: None,
    ) -> None:
        """With no `recipient`, results go to the blogger alone. An MCP client asks and shows by itself."""
        self._assistant, self._memory, self._recipient = assistant, assistant.memory, recipient
        self._confirm, self._show = confirm, show

    @property
    def _sharing(self) -> Sharing | None:
        return self._assistant.folder.sharing(self._recipient) if self._recipient else None

    def search_published(self, query: str = "") -> Json:
        """Published posts nearest to a subject. An empty query gives the newest."""
        posts = self._assistant.related(query, _MOST_LISTED, self._sharing)
        return {"posts": [post.to_json() for post in posts]}

    def read_ideas(self) -> Json:
        """The blogger's open ideas."""
        return {"ideas": [idea.to_json() for idea in self._assistant.ideas()]}

    def read_lately(self) -> Json:
        """What the blogger has done lately, and the questions still open."""
        notes = [note.to_json() for note in tools.read_lately(self._assistant.workspace)[::-1][:_MOST_LISTED]]
        return {"questions": self._assistant.questions(self._sharing), "lately": notes}

    def read_leads(self) -> Json:
        """Drafts, promises and series left open."""
        leads = self._assistant.leads(self._sharing)[:_MOST_LISTED]
        return {"leads": [lead.to_json() for lead in leads]}

    def read_preferences(self) -> Json:
        """The blog's positioning, tone and interests."""
        return {"preferences": self._memory.preferences()}

    def read_history(self) -> Json:
        """Recent runs and their marks, oldest first."""
        return {"history": [run.to_json() for run in self._shared(self._memory.history()[-_MOST_LISTED:])]}

    def read_queue(self) -> Json:
        """Adopted topics that are not published yet."""
        shown = {title for run in self._shared(self._memory.history()) for title in run.adopted}
        return {"queue": [asdict(queued) for queued in self._assistant.queue() if queued.title in shown]}

    def check_titles(self, titles: list[str], offline: bool = False) -> Json:
        """Whether each title repeats a post, and which."""
        verdicts = self._assistant.check(titles, offline=offline, asker=self._sharing)
        return {"verdicts": [verdict.to_json() for verdict in verdicts]}

    def generate_topics(
        self,
        direction: str = "",
        offline: bool = False,
        count: int = TOPICS_PER_RUN,
        like: int | None = None,
        run: int | None = None,
    ) -> Json:
        """New topics, checked and saved as a run. `like` is a topic's number."""
        sharing = self._sharing
        outcome = self._assistant.generate(
            direction, offline=offline, count=count, like=like, run=run, asker=sharing
        )
        self._show(outcome)
        shared = sharing.outcome(outcome, self._assistant.read()) if sharing else outcome
        return shared.to_json() | {"notes": outcome.notes}

    def adopt_topics(self, numbers: list[int], run: int | None = None) -> Json:
        """Adopt topics, counting from 1, of the latest run by default."""
        return {"adopted": self._mark("adopted", numbers, run)}

    def reject_topics(self, numbers: list[int], why: str = "", run: int | None = None) -> Json:
        """Reject topics, with the blogger's reason."""
        return {"rejected": self._mark("rejected", numbers, run, why)}

    def unmark_topics(self, numbers: list[int], run: int | None = None) -> Json:
        """Clear the marks of topics."""
        return {"unmarked": self._mark(None, numbers, run)}

    def add_idea(self, text: str) -> Json:
        """Note an idea in the blogger's words."""
        self._ask(say("ask.jot_this", text=text))
        return asdict(self._assistant.add_idea(text))

    def add_lately(self, text: str, question: str = "") -> Json:
        """Note the blogger's news in their words, and the question that it answers."""
        self._ask(say("chat.note_this", text=text))
        return {"added": self._assistant.add_lately(text, question or None)}

    def write_brief(self, number: int, run: int | None = None) -> Json:
        """Save a file to start writing a topic from."""
        found = self._memory.run(run)
        output = self._assistant.brief(number, found.id)
        return {"output": HELD_BACK if self._shown(found, [number]) == [HELD_BACK] else output}

    def publish_post(self, title: str, topic: int | None = None, run: int | None = None) -> Json:
        """Record a published post, and the number of the topic that it was."""
        self._ask(say("ask.publish_this", title=title))
        return {"added": self._assistant.publish(title, topic, run)}

    def set_preference(self, key: PreferenceKey, value: str) -> Json:
        """Save a preference that the blogger stated."""
        if holds_secret(value):
            raise Problem("secret_refused")
        saved = self._memory.preferences().get(key, [])
        if value.strip() and value != saved and not (key in LIST_PREFERENCES and value in saved):
            self._ask(say("ask.save_preference", key=preference_name(key), value=value))
            self._memory.update_preferences({key: [*saved, value] if key in LIST_PREFERENCES else value})
        return self.read_preferences()

    def _mark(self, mark: Mark | None, numbers: list[int], run_id: int | None, why: str = "") -> list[str]:
        run = self._memory.run(run_id)
        self._ask(say(f"ask.{mark or 'unmarked'}_these", titles=with_commas(map(run.topic, numbers))))
        self._memory.mark(mark, numbers, run.id, why)
        return self._shown(run, numbers)

    def _shown(self, run: Run, numbers: list[int]) -> list[str]:
        return list(map(self._shared([run])[0].topic, dict.fromkeys(numbers)))

    def _shared(self, runs: list[Run]) -> list[Run]:
        sharing = self._sharing
        return list(map(sharing.run, runs)) if sharing else runs

    def _ask(self, question: str) -> None:
        if not self._confirm(question):
            raise Problem("declined")


ACTIONS = [name for name in vars(Actions) if not name.startswith("_")]
