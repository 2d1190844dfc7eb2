"""Chat, in the terminal."""

from functools import partial

from blog_topics.assistant import Assistant
from blog_topics.chat.session import Session
from blog_topics.errors import Problem
from blog_topics.terminal import consent, display, setup
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say


def converse(assistant: Assistant, terminal: Terminal) -> None:
    model = assistant.model()
    if model and terminal.can_ask:
        consent.ask(assistant, terminal, assistant.consent_question("model"))
    session = Session(assistant, terminal.stream, terminal.confirm, partial(display.outcome, terminal))
    terminal.print(
        say("chat.intro_model", model=model.connection.model) if model else say("chat.intro_offline"), "cyan"
    )
    while True:
        terminal.print()
        try:
            message = terminal.ask(say("chat.prompt"))
        except (EOFError, KeyboardInterrupt):
            terminal.print()
            return
        if message.strip(" 。.!！/").lower() in ("退出", "exit", "quit"):
            return
        try:
            if message:
                setup.ask_to_mend_memory(assistant, terminal)
                session.respond(message)
        except Problem as problem:
            terminal.error(str(problem))
        except KeyboardInterrupt:
            terminal.warn(say("chat.cancelled"))
        except EOFError:
            return
