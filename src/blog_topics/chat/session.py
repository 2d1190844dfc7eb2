"""A conversation: save what the user says of themselves, answer them, and remember both."""

from collections.abc import Callable

from blog_topics.assistant import Assistant
from blog_topics.chat.facts import Fact, changes_for, facts_in, possible_name, request_in, to_forget
from blog_topics.errors import Problem
from blog_topics.models import Message, Outcome
from blog_topics.posts.leads import language_code
from blog_topics.text import messages
from blog_topics.text.limits import MESSAGE_CHARS
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import is_chinese, own_words
from blog_topics.text.secrets import holds_secret
from blog_topics.topics.cards import describe_preferences, preference_name


class Session:
    def __init__(
        self,
        assistant: Assistant,
        stream: Callable[[str], None],
        confirm: Callable[[str], bool],
        show: Callable[[Outcome], None],
    ) -> None:
        self._assistant, self._memory, self._reporter = assistant, assistant.memory, assistant.reporter
        self._stream, self._confirm, self._show = stream, confirm, show
        self._offered_name = ""

    def respond(self, typed: str) -> None:
        """One turn. If it fails, it leaves no trace in the conversation."""
        text = own_words(typed, MESSAGE_CHARS)
        if holds_secret(typed):
            self._reporter.warn(say("chat.secret_masked"))
        (request, target), facts = request_in(text), facts_in(text)
        offered, self._offered_name = self._offered_name, ""
        if offered and request == "yes":
            facts = [Fact("name", offered)]
        with messages.speaking(self._language(text)):
            forgotten = self._forget(request, target)
        if changes := changes_for(facts, self._memory.preferences()):
            self._memory.update_preferences(changes)

        with messages.speaking(self._language(text)):  # which may just have changed
            if forgotten:
                self._stream(f"{forgotten}\n{_acknowledge(facts)}".strip())
                return  # without keeping the message, which names what is to be forgotten
            if model := self._assistant.model():
                from blog_topics.chat.with_model import Turn  # which loads pydantic

                if changes:
                    self._reporter.notice(_acknowledge(facts))
                turn = Turn(self._assistant, model, self._confirm, self._show)
                answer, consent_id = turn.answer(text, self._stream), turn.consent_id
            else:
                answer, consent_id = (_acknowledge(facts), None) if facts else self._answer(request, target)
                if (name := possible_name(text)) and name != self._memory.preferences().get("name"):
                    self._offered_name = name
                    answer = f"{_acknowledge(facts)}\n{say('chat.offer_name', name=name)}".strip()
                self._stream(answer)
        flag = {"consent_id": consent_id} if consent_id else {}
        said = [{"role": "user", "content": text}, {"role": "assistant", "content": answer or "…"}]
        try:
            self._memory.add_messages([message | flag for message in said], joins_last_change=bool(changes))
        except Problem as problem:
            self._reporter.warn(str(problem))

    def _answer(self, request: str, target: str) -> tuple[str, str | None]:
        """With no model. Also returns the consent id of a message that the answer quotes."""
        preferences = self._memory.preferences()
        if request == "last_said" and (last := self._last_said()):
            return say("chat.last_said", text=last["content"]), last.get("consent_id")
        if request == "remembered" and preferences:
            return "\n- ".join([say("chat.remembered"), *describe_preferences(preferences)]), None
        if request in ("greeting", "own_name") and "name" in preferences:
            return say(f"chat.{request}", name=preferences["name"]), None
        return say(f"plain_answer.{request or 'other'}", target=target), None

    def _last_said(self) -> Message | None:
        """Passing over greetings and questions like this one."""
        said = [m for m in self._memory.conversation() if m["role"] == "user"]
        return next((m for m in reversed(said) if not request_in(m["content"])[0]), None)

    def _forget(self, request: str, target: str) -> str:
        """Empty if there is nothing to forget, as "forget about SEO" may be only a figure of speech."""
        if request == "forget_everything":
            if not self._confirm(say("chat.ask_clear")):
                return say("chat.not_cleared")
            self._memory.clear()
            return say("chat.cleared")
        facts = to_forget(target, self._memory.preferences()) if request == "forget" else []
        if not facts:
            return ""
        values = [fact.value for fact in facts]
        self._memory.update_preferences(changes_for(facts, self._memory.preferences()))
        self._memory.forget_messages(values, joins_last_change=True)  # or a model would read it there
        return say("chat.forgotten", what=with_commas(values))

    def _language(self, text: str) -> str:
        if preferred := language_code(self._memory.preferences().get("language")):
            return preferred
        return "zh" if is_chinese(text) else "en" if text[:1].isalpha() else messages.language.get()


def _acknowledge(facts: list[Fact]) -> str:
    return "\n".join(
        say("chat.learned" if holds else "chat.unlearned", key=preference_name(key), value=value)
        for key, value, holds in facts
    )
