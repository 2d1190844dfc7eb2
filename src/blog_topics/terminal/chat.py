"""Chat, in the terminal."""

from functools import partial

from blog_topics.assistant import Assistant
from blog_topics.chat.session import Session, is_leaving
from blog_topics.errors import Problem
from blog_topics.terminal import display, my_blog, setup
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say


def converse(assistant: Assistant, terminal: Terminal) -> None:
    model = assistant.model()
    my_blog.ask_consent_for_the_model(assistant, terminal)
    session = Session(assistant, terminal.stream, terminal.confirm, partial(display.outcome, terminal))
    terminal.print(
        say("chat.intro_model", model=model.connection.model) if model else say("chat.intro_offline"), "cyan"
    )
    while True:
        terminal.print()
        try:
            message = terminal.ask(say("ask.chat"))
        except (EOFError, KeyboardInterrupt):
            terminal.print()
            return
        if is_leaving(message):
            return
        try:
            if message:
                setup.ask_to_mend_memory(assistant, terminal)
                session.respond(message)
        except Problem as problem:
            terminal.error(str(problem))
        except KeyboardInterrupt:
            terminal.warn(say("done.cancelled"))
        except EOFError:
            return
