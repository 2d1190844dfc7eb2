"""Ask which posts a request may read. With nobody at a terminal, nothing is asked or approved."""

from typing import Any

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import Post, Way
from blog_topics.privacy import ConsentQuestion, describe
from blog_topics.terminal import display
from blog_topics.terminal.console import Keys, Terminal, is_back, is_yes, key_in
from blog_topics.text.messages import say, with_commas

_NO = ("n", "no", "不", "否", "不同意")


def ask_before_run(
    assistant: Assistant, terminal: Terminal, way: Way, direction: str, **options: Any
) -> None:
    if terminal.can_ask:
        ask(assistant, terminal, assistant.consent_question(way, direction, **options))


def ask_before_brief(
    assistant: Assistant, terminal: Terminal, way: Way, topic: int | str, run: int | None
) -> None:
    if terminal.can_ask:
        ask(assistant, terminal, assistant.brief_consent_question(way, topic, run))


def ask(assistant: Assistant, terminal: Terminal, question: ConsentQuestion | None) -> None:
    if not question:
        return
    ids = [post.id for post in question.posts]
    terminal.print(f"\n{say('consent.question', whom=question.whom)}", "bold")
    display.numbered(terminal, map(title_of, question.posts))
    while True:
        keys = Keys(terminal.ask(say("consent.keys")))
        if is_yes(keys.typed):
            assistant.give_consent(question.recipient, ids)
        elif keys.picks("x") and all(1 <= number <= len(ids) for number in keys.numbers):
            assistant.give_consent(question.recipient, ids, keys.among(ids))
        elif keys.alone == "a":
            assistant.give_consent(question.recipient, ids, everything=True)
            say_what_is_left(assistant, terminal)
        elif key_in(keys.typed) in _NO:
            assistant.refuse_consent(question.recipient)
        elif keys.typed and is_back(keys.typed):
            raise Problem("cancelled")
        else:  # which a mere Enter is too
            terminal.warn(say("next.choose_consent"))
            continue
        terminal.notice(say("next.change_consent"))
        return


def approve_all(assistant: Assistant, terminal: Terminal) -> None:
    approved, whom = assistant.share(text=True), with_commas(map(describe, assistant.recipients()))
    heading = say("consent.approved", whom=whom, count=len(approved))
    terminal.notice("\n  ".join([heading, *map(title_of, approved)]))
    say_what_is_left(assistant, terminal)


def say_what_is_left(assistant: Assistant, terminal: Terminal) -> None:
    """Approving all posts passes over those that their site may hide."""
    if count := sum(post.may_be_hidden and post.text_status == "unasked" for post in assistant.published()):
        terminal.warn(f"{say('consent.by_name', count=count)} {say('next.approve_by_name')}")


def title_of(post: Post) -> str:
    if post.draft:
        return say("consent.draft_title", title=post.title)
    return say("list.may_be_hidden", title=post.title) if post.may_be_hidden else post.title
