"""The round trip through a free chat window: a request goes out by the clipboard, and a reply comes back."""

from collections.abc import Callable
from typing import Any, TypeVar

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.models import Outcome
from blog_topics.terminal import keyboard
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say
from blog_topics.text.plain import plain_width

Made = TypeVar("Made")


def get_topics(assistant: Assistant, terminal: Terminal, direction: str, **options: Any) -> Outcome | None:
    """None if the blogger turns back."""
    my_blog.ask_consent(assistant, terminal, WINDOW)
    while True:
        short = chose_short(assistant.memory.file)
        request = assistant.prompt(direction, short=short, **options)
        keys = {"s": say("window.key_full" if short else "window.key_short"), "0": say("window.key_back")}
        result = _round_trip(assistant, terminal, request, assistant.answer, keys)
        if isinstance(result, Outcome):
            return result
        if result == "0":
            terminal.notice(say("window.later"))
            return None
        assistant.memory.file.put("short", not short)


def develop(assistant: Assistant, terminal: Terminal, number: int, run_id: int) -> str | None:
    """The name of the brief's file, or None if the blogger will do without the window."""
    my_blog.ask_consent(assistant, terminal, WINDOW)
    request = assistant.brief_prompt(number, run_id)
    result = _round_trip(assistant, terminal, request, assistant.answer_brief, {"0": say("window.key_plain")})
    return None if result == "0" else result


def _round_trip(
    assistant: Assistant, terminal: Terminal, request: str, take: Callable[[str], Made], keys: dict[str, str]
) -> Made | str:
    """What `take` makes of the reply, or the one of `keys` that is typed instead."""
    size = f"{len(request):,}"
    if has_clipboard := keyboard.copy(request):
        terminal.print(say("window.copied", size=size), "cyan")
        terminal.notice(" · ".join([say("window.key_copy"), *keys.values()]))
    else:
        terminal.print(say("window.saved", size=size, file=assistant.save_prompt(request)), "cyan")
        terminal.notice(" · ".join(keys.values()))
    question = say("window.ask_clipboard" if has_clipboard else "window.ask_paste")
    while True:
        reply = terminal.ask(question, expects_paste=True)
        key = plain_width(reply).lower()
        if key in keys:
            return key
        if key == "c" and keyboard.copy(request):
            terminal.print(say("window.copied_again"), "cyan")
            continue
        try:
            return take(reply or keyboard.paste())
        except Problem as problem:
            terminal.warn(say("window.no_reply") if problem.code == "empty" else str(problem))
