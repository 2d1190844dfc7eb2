"""The numbered menu. Start reading here.

Every entry is a function that is given two things. The `assistant` does the work (see assistant.py), with the
help of `tools`, which read and write the blogger's lists, and of its `memory`. The `terminal` asks and shows.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, as_problem
from blog_topics.models import TOPICS_PER_RUN, Outcome, Way, marks_in, newest_first
from blog_topics.store.memory_file import LIST_PREFERENCES, TEXT_PREFERENCES, as_text
from blog_topics.store.preferences import split_items
from blog_topics.terminal import (
    commands,
    consent,
    display,
    explain,
    importing,
    my_blog,
    notes,
    setup,
    topics,
    window,
)
from blog_topics.terminal.console import Terminal, is_back, key_in
from blog_topics.text.messages import say, section
from blog_topics.topics.cards import labelled, preference_name

Action = Callable[[Assistant, Terminal], object]

RUNS_ON_A_PAGE = 4


def menu() -> dict[str, tuple[str, Action]]:
    """Each number, with its label and its function. To add an entry, write a function and add a line here.

    `say` looks a label up in resources/messages/zh/terminal.toml, or in en/. A plain string works too.
    """
    return {
        "1": (say("menu.generate"), generate_topics),
        "2": (say("menu.history"), show_history),
        "3": (say("menu.preferences"), edit_preferences),
        "4": (say("menu.published"), show_published),
        "5": (say("menu.check"), check_title),
        "6": (say("menu.blog"), my_blog.manage),
        "7": (say("menu.to_write"), topics.to_write),
        "8": (say("menu.notes"), notes.manage),
        "9": (say("menu.more"), show_more),
    }


def run_menu(assistant: Assistant, terminal: Terminal, *, ask_before_creating: bool, debug: bool) -> None:
    def attempt(action: Action) -> None:
        """Whatever goes wrong in one step, the menu comes back."""
        try:
            if action is not show_more:  # which has the check-up
                setup.ask_to_mend_memory(assistant, terminal)
            action(assistant, terminal)
        except KeyboardInterrupt:
            terminal.warn("\n" + say("done.cancelled"))
        except (EOFError, BrokenPipeError):
            raise
        except Exception as error:
            if debug and not isinstance(error, Problem):
                raise
            terminal.error(explain(as_problem(error)))

    with suppress(EOFError, KeyboardInterrupt):
        if ask_before_creating and assistant.workspace.is_new():
            if not terminal.confirm(say("ask.create_workspace", folder=assistant.workspace.root)):
                terminal.print(say("done.no_workspace"))
                return
            attempt(lambda assistant, _: assistant.create_lists())
        display.menu(terminal, menu())
        attempt(welcome)
        action = choose(terminal, say("menu.prompt"))
        while action:
            attempt(action)
            terminal.print()
            action = choose(terminal, say("menu.short_prompt"))
    terminal.print(say("menu.goodbye"))


def choose(terminal: Terminal, question: str) -> Action | None:
    """The function of the number that is typed, or None to quit."""
    entries = menu()
    while (answer := key_in(terminal.ask(question))) not in entries:
        if answer and is_back(answer):
            return None
        display.menu(terminal, entries)
        if answer not in ("", "?"):
            terminal.warn(say("menu.wrong_number"))
        question = say("menu.prompt")
    _, action = entries[answer]
    return action


# Choice 1


def generate_topics(assistant: Assistant, terminal: Terminal, way: Way | None = None) -> None:
    importing.ask_at_first_need(assistant, terminal)
    direction = terminal.ask(say("ask.direction"))
    if direction and is_back(direction):
        return
    way = way or setup.usual_way(assistant, terminal)
    if way != "offline":
        notes.ask_opening(assistant, terminal)
    if outcome := get_topics(assistant, terminal, way, direction):
        go_on_from(assistant, terminal, outcome)


def get_topics(
    assistant: Assistant, terminal: Terminal, way: Way, direction: str, **options: Any
) -> Outcome | None:
    """One run, drafted, checked and saved. None if the blogger turns back.

    That is `assistant.generate` or, through a chat window, `assistant.prompt` and then `assistant.answer`.
    """
    if way == "offline":
        return assistant.generate(direction, offline=True, **options)
    if way == "window":
        return window.get_topics(assistant, terminal, direction, **options)
    consent.ask_before_run(assistant, terminal, way, direction, **options)
    try:
        return assistant.generate(direction, **options)
    except Problem as problem:
        # A provider that refuses a request may well accept a smaller one.
        if problem.code == "prompt_too_long":
            question, options = say("ask.short"), options | {"short": True}
        elif problem.code == "content_filter" and "like" not in options:
            count = options.get("count", TOPICS_PER_RUN)
            question, options = say("ask.without_notes"), {"share_notes": False, "count": count}
        else:
            raise
        terminal.error(str(problem))
    is_agreed = terminal.can_ask and terminal.confirm(question)
    return assistant.generate(direction, **options) if is_agreed else None


def go_on_from(assistant: Assistant, terminal: Terminal, outcome: Outcome) -> None:
    """Show a run and take its keys. Some of those ask for another run, which is then shown in its place."""
    while following := topics.follow_up(
        assistant, terminal, outcome, partial(get_topics, assistant, terminal)
    ):
        outcome = following


# The other choices, in the menu's order


def show_history(assistant: Assistant, terminal: Terminal) -> None:
    runs = assistant.memory.history()
    display.runs(terminal, runs[-RUNS_ON_A_PAGE:], marks_in(runs))
    earlier, numbered = runs[:-RUNS_ON_A_PAGE], {str(run.id): run for run in runs}
    while runs:
        if earlier:
            terminal.notice(say("list.earlier_runs", count=len(earlier)))
        answer = key_in(terminal.ask(say("ask.which_run", latest=runs[-1].id))).lstrip("#")
        if is_back(answer):
            return
        if answer in numbered:
            go_on_from(assistant, terminal, numbered[answer].outcome)
            return
        if answer == "n" and earlier:
            display.runs(terminal, earlier[-RUNS_ON_A_PAGE:], marks_in(runs))
            earlier = earlier[:-RUNS_ON_A_PAGE]
        else:
            terminal.warn(say("menu.wrong_number"))


def edit_preferences(assistant: Assistant, terminal: Terminal) -> None:
    while True:
        saved = assistant.memory.preferences()
        keys = list(dict.fromkeys([*TEXT_PREFERENCES, *LIST_PREFERENCES, *saved]))
        shown = [
            labelled(preference_name(key), as_text(saved.get(key, say("label.not_set")))) for key in keys
        ]
        display.numbered(terminal, shown)
        for complaint in assistant.memory.complaints():
            terminal.warn(complaint)
        if (key := terminal.pick(say("ask.which_preference"), keys)) is None:
            return
        if example := section("example").get(key):
            terminal.notice(example)
        if not is_back(answer := terminal.ask(say("ask.preference_value", key=preference_name(key)))):
            value = split_items(answer) if key in LIST_PREFERENCES else answer
            with terminal.showing_problems():
                saved = assistant.memory.update_preferences({key: None if key_in(answer) == "-" else value})
                if key == "avoid":
                    display.avoided(terminal, saved)


def show_published(assistant: Assistant, terminal: Terminal) -> None:
    importing.ask_at_first_need(assistant, terminal)
    if not (posts := assistant.published()):
        return
    terminal.print(say("list.published", count=len(posts)), "bold")
    pages = display.Pages(terminal, map(display.post_line, newest_first(posts)))
    pages.show()
    for keys in terminal.answers(say("ask.search")):
        if keys.alone != "n":
            posts = newest_first(assistant.published(keys.typed, in_text=True))
            terminal.print(say("list.found", count=len(posts), search=keys.typed), "bold")
            pages = display.Pages(terminal, map(display.post_line, posts))
        pages.show()


def check_title(assistant: Assistant, terminal: Terminal) -> None:
    importing.ask_at_first_need(assistant, terminal)
    if not is_back(answer := terminal.ask(say("ask.check"))):
        commands.check(assistant, terminal, [line for line in answer.splitlines() if line.strip()])


def show_more(assistant: Assistant, terminal: Terminal) -> None:
    entries: dict[str, Action] = {
        say("menu.web"): commands.web,
        say("menu.way"): change_the_way,
        say("menu.chat"): commands.chat,
        say("menu.doctor"): commands.doctor,
        say("menu.clear"): commands.clear_memory,
        say("menu.undo"): commands.undo,
    }
    display.numbered(terminal, entries)
    if action := terminal.pick(say("ask.number"), list(entries.values())):
        if action is not commands.doctor:
            setup.ask_to_mend_memory(assistant, terminal)
        action(assistant, terminal)


def change_the_way(assistant: Assistant, terminal: Terminal) -> None:
    way = setup.choose_a_way(assistant, terminal)
    if way and way != assistant.way():  # a model that is connected stays the usual way
        terminal.notice(say("way.this_once"))
        generate_topics(assistant, terminal, way)


# Under the menu, when it opens


def welcome(assistant: Assistant, terminal: Terminal) -> None:
    assistant.memory.create_if_missing()
    topics.ask_about_look_alikes(assistant, terminal)
    if not assistant.memory.history():
        terminal.print(say("next.generate"), "cyan")
    elif assistant.blog_state() == "sample":
        terminal.print(say("welcome.sample"), "cyan")
    if waiting := assistant.queue():
        terminal.print(say("welcome.queue", count=len(waiting), title=waiting[0].title), "cyan")
    if terminal.can_ask and (posts := assistant.posts_since_last_run()):
        terminal.print(say("welcome.posts", count=len(posts), title=posts[0].title), "cyan")
