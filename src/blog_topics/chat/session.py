"""A conversation: learn from what the user says, answer it, and remember both."""

from collections.abc import Callable

from blog_topics.assistant import Assistant
from blog_topics.chat import rules
from blog_topics.chat.actions import Actions
from blog_topics.chat.facts import Fact, changes_for, facts_in, means_everything, possible_name, to_forget
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.model import Model
from blog_topics.models import Message, Outcome
from blog_topics.posts.reading import language_code
from blog_topics.text import messages
from blog_topics.text.limits import MESSAGE_CHARS
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import is_chinese, mentions, one_line
from blog_topics.text.secrets import holds_secret, mask_secrets
from blog_topics.topics.cards import preference_name

# An action's answer to the blogger may name a draft. No yes covers this "folder", so no model gets it.
_AT_HOME = "(no model)"


def is_leaving(message: str) -> bool:
    return message.strip(" 。.!！/\u3000").lower() in ("退出", "exit", "quit")


class Session:
    def __init__(
        self,
        assistant: Assistant,
        stream: Callable[[str], None],
        confirm: Callable[[str], bool],
        show_outcome: Callable[[Outcome], None],
    ) -> None:
        self._stream, self._confirm, self._show_outcome = stream, confirm, show_outcome
        self._assistant = assistant
        self._memory, self._reporter = assistant.memory, assistant.reporter
        # Memory keeps only the last messages, while this holds all of today's.
        self._messages: list[Message] = self._memory.conversation()
        self._offered_name: str | None = None

    def respond(self, typed: str) -> None:
        """One turn. If it fails, it leaves no trace in the conversation."""
        if len(typed) > MESSAGE_CHARS:
            raise UsageProblem("too_long", limit=MESSAGE_CHARS)
        if holds_secret(typed):
            self._reporter.warn(say("chat.secret_masked"))
        text = mask_secrets(one_line(typed))
        intent = rules.intent_of(text)
        if intent.kind == "forget":
            with messages.speaking(self._language(text)):
                answer = self._forget(intent.value)
            if answer:
                self._stream(answer)
                return  # without keeping the request, which names what is to be forgotten

        # A name is offered rather than taken from "I'm Sarah", and a yes in the next message saves it.
        offered, self._offered_name = self._offered_name, possible_name(text)
        facts = [] if intent.kind in ("jot", "lately") else facts_in(text)
        if offered and intent.kind == "yes":
            facts = [Fact("name", offered)]
        if changes := changes_for(facts, self._memory.preferences()):
            self._memory.update_preferences(changes)

        with messages.speaking(self._language(text)):
            opening = _acknowledge(facts)
            if self._offered_name and not facts:
                opening = say("chat.offer_name", name=self._offered_name)
            model = self._assistant.model()
            if model and intent.kind not in ("recall", "jot", "lately", "notes"):
                if opening and (changes or not facts):  # what was known already is no news
                    self._reporter.notice(opening)
                reply, from_text = self._by_model(text, model)
            else:
                answer, from_text = self._by_rules(text, intent, bool(opening))
                reply = {"role": "assistant", "content": "\n".join(filter(None, (opening, answer)))}
                self._stream(reply["content"])
        self._remember(text, reply, from_text, joins_last_change=bool(changes))

    def _by_model(self, text: str, model: Model) -> tuple[Message, str | None]:
        """The reply, and the folder whose text it may hold."""
        from blog_topics.chat.with_model import converse  # which loads pydantic

        recipient = model.connection.base_url
        sharing = self._assistant.folder.sharing(recipient)
        actions = Actions(self._assistant, recipient, self._confirm, self._show)
        earlier = sharing.messages(self._messages)
        return converse(self._assistant, model, actions, earlier, text, self._stream), sharing.folder

    def _by_rules(self, text: str, intent: rules.Intent, acknowledged: bool) -> tuple[str, str | None]:
        # The message is the blogger's own order, so there is nothing to confirm.
        actions = Actions(self._assistant, None, show=self._show)
        if answer := rules.act(self._assistant, actions, text, self._messages):
            return answer, None if intent.kind in ("jot", "generate") else _AT_HOME
        return rules.talk(self._assistant, intent, self._messages, acknowledged), None

    def _show(self, outcome: Outcome) -> None:
        self._show_outcome(outcome)
        if outcome.questions:
            self._reporter.notice(say("chat.how_to_answer"))

    def _language(self, text: str) -> str:
        if preferred := language_code(self._memory.preferences().get("language")):
            return preferred
        if is_chinese(text):
            return "zh"
        return "en" if " " in text or text.isalpha() else messages.language.get()

    def _remember(self, text: str, reply: Message, from_text: str | None, *, joins_last_change: bool) -> None:
        mark = {"from_text": from_text} if from_text else {}
        turn = [{"role": "user", "content": text} | mark, reply | {"content": reply["content"] or "…"} | mark]
        self._messages += turn
        try:
            kept = [{"role": message["role"], "content": message["content"]} | mark for message in turn]
            self._memory.add_messages(kept, joins_last_change=joins_last_change)
        except Problem as problem:
            self._reporter.warn(str(problem))

    def _forget(self, target: str) -> str | None:
        """None if nothing fits, as "forget about SEO" may be only a figure of speech."""
        if means_everything(target):
            if not self._confirm(say("ask.clear_memory")):
                return say("done.unchanged")
            self._memory.clear()
            self._messages = []
            return say("done.cleared")

        changes, words = to_forget(target, self._memory.preferences())
        kept = [each for each in self._messages if not any(mentions(each["content"], word) for word in words)]
        if not changes and kept == self._messages:
            return None
        if changes:
            self._memory.update_preferences(changes)
        self._memory.forget_messages(words, joins_last_change=bool(changes))
        self._messages = kept
        return say("chat.forgotten", what=with_commas(words))


def _acknowledge(facts: list[Fact]) -> str:
    return "\n".join(
        say("chat.learned" if holds else "chat.unlearned", key=preference_name(key), value=value)
        for key, value, holds in facts
    )
