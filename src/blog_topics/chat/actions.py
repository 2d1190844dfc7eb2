"""The one table of what a model can do, in chat and over MCP.

Each public method of `Actions` is a tool: its signature is the schema, and its docstring the description.
None takes a path, imports or gives consent. `perform` calls one, and passes its result through the gate.
"""

from collections.abc import Callable
from dataclasses import asdict
from typing import Literal

from pydantic import validate_call

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, as_problem
from blog_topics.models import TOPICS_PER_RUN, Json, Mark, Outcome, newest_first
from blog_topics.posts.related import related_posts
from blog_topics.privacy import Gate
from blog_topics.store.memory_file import LIST_PREFERENCES
from blog_topics.text.messages import say, with_commas
from blog_topics.text.secrets import holds_secret
from blog_topics.topics.cards import preference_name

_MOST_LISTED = 50

Confirm = Callable[[str], bool]
Show = Callable[[Outcome], None]
PreferenceKey = Literal[
    "blog_positioning", "tone", "preferred_length", "name", "language", "interests", "avoid"
]


class Actions:
    def __init__(self, assistant: Assistant, gate: Gate, confirm: Confirm, show: Show) -> None:
        self._assistant, self._memory, self.gate = assistant, assistant.memory, gate
        self._confirm, self._show = confirm, show

    def search_published(self, query: str = "") -> Json:
        """Published posts nearest to a subject. An empty query gives the newest."""
        posts = related_posts(self.gate.blog, query) if query.strip() else newest_first(self.gate.blog.posts)
        shown = ("title", "date", "tags", "path", "reads")
        return {"posts": [{name: getattr(post, name) for name in shown} for post in posts[:_MOST_LISTED]]}

    def read_ideas(self) -> Json:
        """The blogger's open ideas."""
        return {"ideas": [idea.to_json() for idea in self.gate.blog.ideas]}

    def read_lately(self) -> Json:
        """What the blogger has done lately, and the questions still open."""
        notes = self._assistant.lately()[::-1][:_MOST_LISTED]  # older ones too
        return {"questions": self._assistant.questions(self.gate), "lately": [n.to_json() for n in notes]}

    def read_leads(self) -> Json:
        """Ideas, drafts and promises left open."""
        return {"leads": [lead.to_json() for lead in self.gate.blog.leads[:_MOST_LISTED]]}

    def read_preferences(self) -> Json:
        """The blog's positioning, tone and interests."""
        return {"preferences": self.gate.blog.preferences}

    def read_history(self) -> Json:
        """Recent runs and their marks, oldest first."""
        return {"history": [run.to_json() for run in self.gate.blog.history[-_MOST_LISTED:]]}

    def read_queue(self) -> Json:
        """Adopted topics that are not published yet."""
        return {"queue": [asdict(topic) for topic in self._assistant.queue() if self._may_send(topic.run)]}

    def check_titles(self, titles: list[str], offline: bool = False) -> Json:
        """Whether each title repeats a post, and which."""
        verdicts = self._assistant.check(titles, offline=offline, asker=self.gate)
        return {"verdicts": [verdict.to_json() for verdict in verdicts]}

    def generate_topics(
        self,
        direction: str = "",
        offline: bool = False,
        count: int = TOPICS_PER_RUN,
        like: int | None = None,
        run: int | None = None,
        wish: str = "",
    ) -> Json:
        """New topics, checked and saved as a run. `like` is a topic's number, `wish` how to differ."""
        outcome = self._assistant.generate(
            direction, offline=offline, count=count, like=like, run=run, wish=wish, asker=self.gate
        )
        self._show(outcome)
        self.gate = self._assistant.gate(self.gate.recipients[0])  # one that knows the run's consent id
        return self.gate.outcome(outcome).to_json() | {"notes": outcome.notes}

    def adopt_topics(self, numbers: list[int], run: int | None = None) -> Json:
        """Adopt topics, counting from 1, of the latest run by default."""
        return self._mark("adopted", numbers, run)

    def reject_topics(self, numbers: list[int], why: str = "", run: int | None = None) -> Json:
        """Reject topics, with the blogger's reason."""
        return self._mark("rejected", numbers, run, why)

    def unmark_topics(self, numbers: list[int], run: int | None = None) -> Json:
        """Clear the marks of topics."""
        return self._mark(None, numbers, run)

    def add_idea(self, text: str) -> Json:
        """Note an idea in the blogger's words."""
        self._ask(say("chat.ask_idea", text=text))
        return asdict(self._assistant.add_idea(text))

    def add_lately(self, text: str, question: str = "") -> Json:
        """Note the blogger's news in their words, and the question that it answers."""
        self._ask(say("chat.ask_lately", text=text))
        return {"added": self._assistant.add_lately(text, question or None)}

    def write_brief(self, number: int, run: int | None = None) -> Json:
        """Adopt a topic, and save a file to start writing it from."""
        found = self._memory.run(run)
        self._ask(say("chat.ask_brief", title=found.card(number).title))
        try:
            output = self._assistant.brief(number, found.id)
        except Exception as error:
            if self._may_send(found.id):
                raise
            self._assistant.reporter.warn(str(as_problem(error)))  # which may name the file, and so the topic
            raise Problem("brief_not_saved") from None
        return {"saved": True, "output": output if self._may_send(found.id) else None}

    def publish_post(self, title: str, topic: int | None = None, run: int | None = None) -> Json:
        """Record a published post, and the number of the topic that it was."""
        self._ask(say("chat.ask_published", title=title))
        return {"added": self._assistant.publish(title, topic, run)}

    def set_preference(self, key: PreferenceKey, value: str) -> Json:
        """Save a preference that the blogger stated."""
        if holds_secret(value):
            raise Problem("secret_refused")
        saved = self._memory.preferences().get(key, [])
        if value.strip() and value not in (saved if key in LIST_PREFERENCES else [saved]):
            self._ask(say("chat.ask_preference", key=preference_name(key), value=value))
            self._memory.update_preferences({key: [*saved, value] if key in LIST_PREFERENCES else value})
        return {"preferences": self._memory.preferences()}

    def _mark(self, mark: Mark | None, numbers: list[int], run_id: int | None, why: str = "") -> Json:
        """The numbers show that it was done, even where the titles may not be sent."""
        run, done = self._memory.run(run_id), mark or "unmarked"
        self._ask(say(f"chat.ask_{done}", titles=with_commas(run.card(number).title for number in numbers)))
        titles = self._assistant.mark(mark, numbers, run.id, why)
        return {done: titles if self._may_send(run.id) else [], "numbers": numbers}

    def _may_send(self, run_id: int) -> bool:
        return any(run.id == run_id for run in self.gate.blog.history)

    def _ask(self, question: str) -> None:
        if not self._confirm(question):
            raise Problem("declined")


# By name, for their signatures and docstrings. They are bound, so that `self` is no parameter.
ACTIONS = {
    name: getattr(Actions.__new__(Actions), name) for name in vars(Actions) if not name.startswith("_")
}


def perform(
    assistant: Assistant,
    recipient: str,
    name: str,
    arguments: Json,
    confirm: Confirm = lambda question: True,
    show: Show = lambda outcome: None,
) -> tuple[Json, str | None]:
    """An action's result as the recipient may have it, and the consent id of whatever is made from that."""
    actions = Actions(assistant, assistant.gate(recipient, with_leads=name == "read_leads"), confirm, show)
    result = validate_call(getattr(actions, name))(**arguments)
    return actions.gate.release(result), actions.gate.consent_id
