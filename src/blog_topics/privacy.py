"""What may leave this machine. `Consent` records what the blogger has agreed to, and `Gate` applies it.

Titles, notes and preferences may always be sent. A draft's text never is, nor that of a post that is marked
private, locked or paid; sources/marks.py finds those. The text of any other post needs two things: the
blogger has approved that post by name, and has agreed to the recipient.

Whatever a model made from such text counts as text too, so a run, a question or a chat message carries the
consent id of its request. That id is replaced when a post that has been sent loses its approval. From then
on, all that carries the old one stays at home.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar
from urllib.parse import urlsplit

from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.settings import is_loopback
from blog_topics.models import NEVER_SEND, Blog, Dropped, Lead, Message, Outcome, Passage, Post, Run, Topic
from blog_topics.reporter import Reporter
from blog_topics.store.records import Records, State
from blog_topics.text.messages import say
from blog_topics.text.secrets import masked

# A recipient is a model's base URL, or this, which stands for any chat window and any MCP client.
WINDOW = "chat window"

Payload = TypeVar("Payload")


class Gate:
    """The only way from the blog to a request: build it from `blog`, and send what `release` returns."""

    def __init__(self, records: Records, recipients: Sequence[str], blog: Blog) -> None:
        """With several `recipients`, as when one model asks another, text needs the consent of each."""
        self._records, self.recipients, self._state = records, recipients, records.state()
        self.has_consent = _allows(self._state, recipients)
        self._titles = {post.title for post in blog.posts}
        self._approved = {
            post.id: post for post in (*blog.posts, *blog.drafts) if self.has_consent and post.approved
        }
        self._used: set[str] = set()  # the ids of the posts whose text has been handed out
        self._inherits = False  # whether anything that was made from text has been
        self.consent_id: str | None = None  # for what is made from the released requests

        def search(subject: str, posts: list[Post], loosely: bool) -> list[Passage]:
            found = blog.search(subject, [post for post in posts if post.id in self._approved], loosely)
            self._used.update(passage.post_id for passage in found)
            return found

        self.blog = Blog(
            preferences=blog.preferences,
            history=[self._run(run) for run in blog.history if self.allows(run, run.outcome.topics)],
            posts=list(map(self._post, blog.posts)),
            ideas=blog.ideas,
            lately=blog.lately,
            leads=[
                self._lead(lead) for lead in blog.leads if not lead.post or lead.post.id in self._approved
            ],
            search=search,
            relevance=blog.relevance,
        )

    def release(self, payload: Payload) -> Payload:
        """A request or a tool's result as it may be sent, with no key in it. Notes whose text it may hold."""
        if self._used or self._inherits:
            with self._records.changing_state() as state:
                keys = {_key(self._approved[id]) for id in self._used}
                is_current = not self._inherits or state.consent_id == self._state.consent_id
                if not (is_current and _allows(state, self.recipients) and keys <= state.approved.keys()):
                    raise Problem("consent_changed")
                state.consent_id = self.consent_id = state.consent_id or os.urandom(4).hex()
                state.sent = sorted(keys.union(state.sent))
        result: Payload = masked(payload)
        return result

    def inherit(self, consent_id: str | None) -> bool:
        """Whether an item with this id may be sent. If so, what is made from the request inherits the id."""
        if consent_id is None:
            return True
        is_allowed = self.has_consent and consent_id == self._state.consent_id
        self._inherits |= is_allowed
        return is_allowed

    def allows(self, run: Run, cards: Iterable[Topic]) -> bool:
        """Whether these topics of a run may be sent."""
        if run.outcome.consent_id is not None:
            return self.inherit(run.outcome.consent_id)
        # No request held text, but a card may itself be a draft or a promise, or quote a post.
        needed = {
            card.path
            for card in cards
            if card.path and (card.source not in self._titles or card.quote not in (None, card.source))
        }
        posts = [post for post in self._approved.values() if post.path in needed] if needed else []
        if is_allowed := needed <= {post.path for post in posts}:
            self._used.update(post.id for post in posts)
        return is_allowed

    def topic(self, run: Run, card: Topic) -> Topic:
        """One card, with only what may be sent of it. Refuses if its title may not."""
        if not self.allows(run, [card]):
            raise UsageProblem("like_held_back")
        return self._card(card)

    def outcome(self, outcome: Outcome) -> Outcome:
        """A run that was just made through a gate for this recipient."""
        if not self.inherit(outcome.consent_id):
            raise Problem("consent_changed")
        cards, dropped = list(map(self._card, outcome.topics)), self.dropped(outcome.dropped)
        return replace(outcome, topics=cards, dropped=dropped, unused=[])

    def dropped(self, dropped: Iterable[Dropped]) -> list[Dropped]:
        """A dropped candidate names its match, which may be a topic that is staying at home."""
        known = self._titles.union(*([*run.topics, *run.adopted] for run in self.blog.history))
        return [
            item if item.match in known or item.reason in ("avoid", "twin") else replace(item, match="")
            for item in dropped
        ]

    def messages(self, messages: Iterable[Message]) -> list[Message]:
        return [
            {key: value for key, value in message.items() if key != "consent_id"}
            for message in messages
            if self.inherit(message.get("consent_id"))
        ]

    def _post(self, post: Post) -> Post:
        if not post.id:
            return post  # a line of the published list
        if post.id not in self._approved:
            return Post(
                post.title, post.date, post.tags, post.heading, reads=post.reads, saved_on=post.saved_on
            )

        def read(path: str) -> str:
            self._used.add(post.id)
            return post.text

        return replace(post, read=read, promises=())

    def _lead(self, lead: Lead) -> Lead:
        if not lead.post:
            return lead
        self._used.add(lead.post.id)
        if lead.post.draft:  # of which only the title is ever approved
            return Lead(
                "draft", lead.text, lead.source, lead.source, lead.key, post=Post(lead.source, path=lead.path)
            )
        return replace(lead, post=self._post(lead.post))

    def _run(self, run: Run) -> Run:
        cards = [
            Topic(card.title, card.angle, source=card.source, kind=card.kind, lead=card.lead)
            for card in run.outcome.topics
        ]
        return replace(run, outcome=Outcome(engine=run.outcome.engine, topics=cards))

    def _card(self, card: Topic) -> Topic:
        """On this machine a card quotes any post. In a request it quotes only approved ones."""
        wanted = {(card.source, card.path), *((found.title, found.path) for found in card.passages)}
        posts = [
            post for post in self._approved.values() if (post.title, post.path) in wanted and not post.draft
        ]
        self._used.update(post.id for post in posts)
        readable = {(post.title, post.path) for post in posts}
        if card.path and (card.source, card.path) not in readable:
            card = replace(card, quote=None, path=None, outline=[] if card.kind == "draft" else card.outline)
        return replace(
            card, passages=[found for found in card.passages if (found.title, found.path) in readable]
        )


@dataclass(frozen=True)
class ConsentQuestion:
    """What the blogger is asked before a request."""

    recipient: str
    posts: list[Post]  # whose text it would hold. Of a draft it would hold only the title

    @property
    def whom(self) -> str:
        return describe(self.recipient)


class Consent:
    def __init__(self, records: Records, reporter: Reporter) -> None:
        self._records, self._reporter = records, reporter

    def of(self, recipient: str) -> bool | None:
        """Whether the recipient may have text. None if the blogger was never asked."""
        return self._records.state().recipients.get(_name_of(recipient))

    def inherited(self, asker: Gate | None, run: Run | None = None, like: Topic | None = None) -> str | None:
        """The consent id that a new run takes on, so that withdrawing consent keeps it at home too.

        A model that asks for the run chose its direction, perhaps from text. And an offline run that is
        `like` a topic of another `run` repeats that title, which may be a draft's or a promise's.
        """
        if run and like and like.kind in ("draft", "promise"):
            if asker:
                asker.release(asker.topic(run, like))
            return (asker and asker.consent_id) or NEVER_SEND
        if run and run.outcome.consent_id:
            return run.outcome.consent_id
        return (asker and self.of(asker.recipients[0]) and self._records.state().consent_id) or None

    def question(self, recipient: str, would_read: Iterable[Post]) -> ConsentQuestion | None:
        """None if there is nothing to ask. For a new recipient, the approved posts are shown too."""
        answer = self.of(recipient)
        shown = (None, True) if answer is None else (None,) if answer else ()
        posts = [post for post in would_read if post.can_be_approved and post.approved in shown]
        return ConsentQuestion(recipient, posts) if posts else None

    def has_unasked(self, recipient: str, posts: list[Post]) -> bool:
        unanswered = (None, True) if self.of(recipient) is None else (None,)
        return any(post.can_be_approved and post.approved in unanswered for post in posts)

    def report_unasked(self, recipient: str, would_read: Iterable[Post]) -> None:
        """For when there was nobody to ask: say how many posts gave only their title."""
        question = self.question(recipient, (post for post in would_read if not post.draft))
        if question:
            self._reporter.notice(say("consent.unapproved", count=len(question.posts)))

    def agree(self, recipients: Iterable[str], to_text: bool) -> None:
        with self._records.changing_state() as state:
            state.recipients |= {_name_of(recipient): to_text for recipient in recipients}

    def ask_again(self) -> None:
        """About each recipient that was to get titles only."""
        with self._records.changing_state() as state:
            state.recipients = {name: True for name, answer in state.recipients.items() if answer}

    def answer(self, approve: Iterable[Post] = (), decline: Iterable[Post] = ()) -> None:
        with self._records.changing_state() as state:
            for post in approve:
                if post.can_be_approved:
                    state.approved[_key(post)], state.titles[_key(post)] = _fingerprint(post), post.title
                    state.declined.pop(_key(post), None)
            declined = {_key(post): _fingerprint(post) for post in decline}
            state.declined |= declined
            self._withdraw(state, declined)

    def end(self, recipients: Iterable[str]) -> None:
        """Titles only, for these and for everyone who was ever asked about."""
        with self._records.changing_state() as state:
            state.recipients = dict.fromkeys([*state.recipients, *map(_name_of, recipients)], False)
            self._withdraw(state, [*state.approved, *state.sent])

    def answers(self, files: list[Post]) -> dict[str, bool]:
        """By post id. `files` are all posts and drafts now. One that is gone or marked loses its approval."""
        state = self._records.state()
        if not (state.approved or state.declined or state.sent):
            return {}
        offered = {_key(post): post for post in files if post.can_be_approved}
        followed = _following(state, offered, files)
        if followed != state or not {*followed.approved, *followed.sent} <= offered.keys():
            try:
                with self._records.changing_state() as state:
                    followed = _following(state, offered, files)
                    vars(state).update(vars(followed))
                    self._withdraw(state, {*state.approved, *state.sent} - offered.keys())
            except Problem as problem:  # the posts can still be read, and `Gate.release` would fail alike
                self._reporter.warn(str(problem))
        answers = dict.fromkeys(followed.approved, True) | dict.fromkeys(followed.declined, False)
        return {offered[key].id: answer for key, answer in answers.items() if key in offered}

    def _withdraw(self, state: State, keys: Iterable[str]) -> None:
        lost = set(keys)
        state.approved = {key: fingerprint for key, fingerprint in state.approved.items() if key not in lost}
        if not lost.isdisjoint(state.sent):
            state.consent_id, state.sent = "", []
            self._reporter.warn(say("consent.withdrawn"))


def _following(state: State, offered: dict[str, Post], files: list[Post]) -> State:
    """The answers after each edit and move. One whose post is no longer offered keeps its old key."""
    answered = state.approved | state.declined
    unanswered = {_fingerprint(post): key for key, post in offered.items() if key not in answered}
    moved = {
        key: unanswered[fingerprint]
        for key, fingerprint in answered.items()
        if fingerprint in unanswered and not (key in offered and _fingerprint(offered[key]) == fingerprint)
        # A move to where a post may be hidden is no approval by name.
        if key in state.declined or not offered[unanswered[fingerprint]].may_be_hidden
    }
    # A draft that is published has nothing left to withdraw, as published titles are always sent.
    drafts = {
        key: title for key, title in state.approved.items() if key.startswith("draft:") and key not in offered
    }
    public = (
        {name for post in files if not post.draft for name in (f"draft:{post.id}", post.title)}
        if drafts
        else set()
    )
    done = {key for key, title in drafts.items() if key in public or title in public}

    def follow(answers: dict[str, str]) -> dict[str, str]:
        now = {moved.get(key, key): fingerprint for key, fingerprint in answers.items() if key not in done}
        return {key: _fingerprint(offered[key]) if key in offered else old for key, old in now.items()}

    sent = [moved.get(key, key) for key in state.sent if key not in done]
    # With a new title and new text, the file may hold another post, which the blogger has not seen.
    replaced = {
        key
        for key, old in state.approved.items()
        if (post := offered.get(key)) and key not in moved and key not in moved.values()
        if _fingerprint(post) != old and state.titles.get(key, post.title) != post.title
    }
    approved = {key: value for key, value in follow(state.approved).items() if key not in replaced}
    titles = {key: offered[key].title for key in approved if key in offered}
    return replace(state, approved=approved, declined=follow(state.declined), titles=titles, sent=sent)


def _key(post: Post) -> str:
    """An answer is for the post as it was shown: approving a draft's title never approves its text."""
    return ("draft:" if post.draft else "unsure:" if post.may_be_hidden else "") + post.id


def _fingerprint(post: Post) -> str:
    return post.title if post.draft else post.fingerprint


def _allows(state: State, recipients: Sequence[str]) -> bool:
    return all(state.recipients.get(_name_of(recipient)) for recipient in recipients)


def _name_of(recipient: str) -> str:
    """Without any password in the address. The path stays, as a gateway tells providers apart by it."""
    url = urlsplit(recipient)
    return url.netloc.rpartition("@")[2].lower() + url.path.removesuffix("/v1")


def describe(recipient: str) -> str:
    if recipient == WINDOW:
        return say("consent.window")
    host = urlsplit(recipient).netloc.rpartition("@")[2]
    return say("consent.local", host=host) if is_loopback(recipient) else host
