"""The round trip through a free chat window: a request goes out by the clipboard, and a reply comes back."""

from collections.abc import Callable
from typing import Any, TypeVar

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import Outcome
from blog_topics.terminal import consent, display, keyboard
from blog_topics.terminal.console import Terminal, is_back, key_in
from blog_topics.text.messages import say

Made = TypeVar("Made")


def get_topics(assistant: Assistant, terminal: Terminal, direction: str, **options: Any) -> Outcome | None:
    """None if the blogger turns back."""

    def request() -> str:
        consent.ask_before_run(
            assistant, terminal, "window", direction, short=_is_short(assistant), **options
        )
        return assistant.prompt(direction, short=_is_short(assistant), **options)

    return _round_trip(assistant, terminal, request, assistant.answer, "back")


def develop(assistant: Assistant, terminal: Terminal, title: str, run: int) -> str | None:
    """The name of the brief's file, or None if the blogger will do without the window."""
    consent.ask_before_brief(assistant, terminal, "window", title, run)
    return _round_trip(
        assistant,
        terminal,
        lambda: assistant.brief_prompt(title, run),
        lambda reply: assistant.answer_brief(reply, title, run),
        "plain_brief",
    )


def _round_trip(
    assistant: Assistant,
    terminal: Terminal,
    make: Callable[[], str],
    take: Callable[[str], Made],
    way_out: str,
) -> Made | None:
    """What `take` makes of the reply to the request that `make` gives."""
    question = _hand_over(assistant, terminal, make(), way_out)
    while not (is_back(reply := terminal.ask(question, expects_paste=True)) and reply):
        if key_in(reply) == "s":
            assistant.memory.update_settings(short=not _is_short(assistant) or None)
        if key_in(reply) in ("s", "c"):
            question = _hand_over(assistant, terminal, make(), way_out)
            continue
        try:
            return take(reply or keyboard.paste())
        except Problem as problem:
            terminal.warn(say("window.no_reply") if problem.code == "empty" else str(problem))
            if problem.code in ("answer_unreadable", "plan_unreadable") and not _is_short(assistant):
                terminal.print(say("window.offer_short"), "cyan")
    return None


def _hand_over(assistant: Assistant, terminal: Terminal, request: str, way_out: str) -> str:
    """Copy or save the request, and give the steps. Returns the question that takes the reply."""
    size = f"{len(request):,}"
    if has_clipboard := keyboard.copy(request):
        terminal.print(say("window.copied", size=size))
    else:
        terminal.print(say("window.saved", size=size, file=assistant.save_prompt(request)))
    display.keys(terminal, ["full" if _is_short(assistant) else "short", *["copy"] * has_clipboard, way_out])
    return say("window.ask_clipboard" if has_clipboard else "window.ask_paste")


def _is_short(assistant: Assistant) -> bool:
    return assistant.memory.setting("short") is True
