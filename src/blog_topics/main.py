"""The numbered menu. Start reading here.

Every entry is a function that is given two things. The `assistant` does the work, with the help of `tools`
(the blogger's lists) and its `memory` (preferences and history). The `terminal` asks and shows.
"""

from collections.abc import Callable
from contextlib import suppress

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, as_problem
from blog_topics.models import TOPICS_PER_RUN, Outcome, marks_in, newest_first
from blog_topics.store.memory_file import LIST_PREFERENCES, TEXT_PREFERENCES, as_text
from blog_topics.store.preferences import split_items
from blog_topics.terminal import commands, display, explain, my_blog, setup, topics, window
from blog_topics.terminal.console import BACK, Terminal
from blog_topics.terminal.topics import Wish
from blog_topics.text.messages import say, section
from blog_topics.text.plain import plain_width
from blog_topics.text.words import key_of
from blog_topics.topics.cards import labelled, preference_name

Action = Callable[[Assistant, Terminal], object]

POSTS_ON_A_PAGE = 20
RUNS_ON_A_PAGE = 5
NOTES_SHOWN = 5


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
        "6": (say("menu.mark"), show_history),
        "7": (say("menu.publish"), topics.to_write),
        "8": (say("menu.ideas"), show_ideas),
        "9": (say("menu.chat"), commands.chat),
        "10": (say("menu.import"), my_blog.show_link),
        "11": (say("menu.setup"), change_the_way),
        "12": (say("menu.doctor"), commands.doctor),
        "13": (say("menu.web"), commands.web),
        "14": (say("menu.clear"), commands.clear_memory),
        "15": (say("menu.undo"), commands.undo),
        "16": (say("menu.lately"), tell_what_is_new),
    }


def run_menu(assistant: Assistant, terminal: Terminal, *, ask_before_creating: bool, debug: bool) -> None:
    def attempt(action: Action) -> None:
        """Whatever goes wrong in one step, the menu comes back."""
        try:
            if action is not commands.doctor:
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
        attempt(start)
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
    while True:
        answer = plain_width(terminal.ask(question)).rstrip(".。")
        if answer in entries:
            _, action = entries[answer]
            return action
        if answer.lower() in ("0", "q", "exit", "quit", "退出"):
            return None
        if answer not in ("", "?"):
            terminal.warn(say("menu.wrong_number"))
        if answer:
            display.menu(terminal, entries)
            question = say("menu.prompt")


# Choice 1


def generate_topics(assistant: Assistant, terminal: Terminal, way: str | None = None) -> None:
    direction = terminal.ask(say("ask.direction"))
    outcome = get_topics(assistant, terminal, Wish(direction, way))
    if outcome:
        display.outcome(terminal, outcome)
        go_on_from(assistant, terminal, outcome)


def get_topics(assistant: Assistant, terminal: Terminal, wish: Wish) -> Outcome | None:
    """One run, which goes on in assistant.py. None if the blogger turns back."""
    way = wish.way or setup.usual_way(assistant, terminal)
    if way is None:
        return None
    is_first_run = terminal.can_ask and not assistant.memory.history()
    if is_first_run and assistant.blog_state() == "empty":
        terminal.print(say("ask.new_blog"), "bold")
        topics.ask_questions(assistant, terminal, assistant.questions())
    if way == "window":
        return window.get_topics(assistant, terminal, wish.direction, **wish.options)
    if way == "offline":
        return assistant.generate(wish.direction, offline=True, **wish.options)
    return get_topics_from_the_model(assistant, terminal, wish)


def get_topics_from_the_model(assistant: Assistant, terminal: Terminal, wish: Wish) -> Outcome | None:
    try:
        return assistant.generate(wish.direction, **wish.options)
    except Problem as problem:
        # A provider that refuses a request may well accept a smaller one.
        if problem.code == "content_filter":
            terminal.error(str(problem))
            if terminal.confirm(say("ask.without_notes")):
                count = wish.options.get("count", TOPICS_PER_RUN)
                return assistant.generate(wish.direction, share_notes=False, count=count)
        elif problem.code == "prompt_too_long" and terminal.can_ask:
            terminal.error(str(problem))
            if terminal.confirm(say("ask.short")):
                return assistant.generate(wish.direction, short=True, **wish.options)
        else:
            raise
    return None


def go_on_from(assistant: Assistant, terminal: Terminal, outcome: Outcome) -> None:
    """Adopt, reject, answer, or ask for other topics, until the blogger presses Enter."""
    wish = topics.follow_up(assistant, terminal, outcome)
    while wish:
        try:
            unused = assistant.more(outcome.run, wish.options["count"]) if wish.unused_first else None
            following = unused or get_topics(assistant, terminal, wish)
            if following:
                outcome = following
                display.outcome(terminal, outcome)
        except Problem as problem:
            terminal.error(explain(problem))
        wish = topics.follow_up(assistant, terminal, outcome)


# The other choices, in the menu's order


def show_history(assistant: Assistant, terminal: Terminal) -> None:
    runs = assistant.memory.history()
    display.runs(terminal, runs[-RUNS_ON_A_PAGE:], marks_in(runs))
    earlier = runs[:-RUNS_ON_A_PAGE]
    numbered = {str(run.id): run for run in runs}
    while runs:
        if earlier:
            terminal.notice(say("list.earlier_runs", count=len(earlier)))
        answer = plain_width(terminal.ask(say("ask.which_run", latest=runs[-1].id))).lstrip("#")
        if answer in BACK:
            return
        if answer in numbered:
            go_on_from(assistant, terminal, topics.show_run(assistant, terminal, numbered[answer]))
            if not terminal.can_ask:
                topics.ask_to_mark(assistant, terminal, "rejected", numbered[answer].id)
            return
        if answer.lower() == "n":
            display.runs(terminal, earlier[-RUNS_ON_A_PAGE:] or runs[:1], marks_in(runs))
            earlier = earlier[:-RUNS_ON_A_PAGE]
        else:
            terminal.warn(say("menu.wrong_number"))


def edit_preferences(assistant: Assistant, terminal: Terminal) -> None:
    memory = assistant.memory
    while True:
        saved = memory.preferences()
        keys = list(dict.fromkeys([*TEXT_PREFERENCES, *LIST_PREFERENCES, *saved]))
        for number, name in enumerate(keys, 1):
            shown = as_text(saved.get(name, say("label.not_set")))
            terminal.print(f"{number}. {labelled(preference_name(name), shown)}")
        for complaint in memory.complaints():
            terminal.warn(complaint)
        key = terminal.pick(say("ask.which_preference"), keys)
        if key is None:
            return
        if example := section("example").get(key):
            terminal.notice(example)
        if answer := terminal.ask(say("ask.preference_value", key=preference_name(key))):
            value = split_items(answer) if key in LIST_PREFERENCES else answer
            try:
                memory.update_preferences({key: None if answer == "-" else value})
            except Problem as problem:
                terminal.error(str(problem))


def show_published(assistant: Assistant, terminal: Terminal) -> None:
    # With a linked folder, the assistant joins its posts to those of the list.
    is_linked = assistant.memory.link() is not None
    posts = assistant.published() if is_linked else tools.read_published_topics(assistant.workspace)
    if not posts:
        terminal.notice(say("notice.nothing_published"))
        return
    terminal.print(say("list.published", count=len(posts)), "bold")
    waiting = newest_first(posts)
    while True:
        display.posts(terminal, waiting[:POSTS_ON_A_PAGE])
        waiting = waiting[POSTS_ON_A_PAGE:]
        answer = terminal.ask(say("ask.next_page", count=len(waiting)) if waiting else say("ask.search"))
        if answer in BACK:
            return
        if answer.lower() != "n" or not waiting:
            waiting = newest_first(assistant.published(answer, in_text=True))
            terminal.print(say("list.found", count=len(waiting), search=answer), "bold")


def check_title(assistant: Assistant, terminal: Terminal) -> None:
    if answer := terminal.ask(say("ask.check")):
        commands.check(assistant, terminal, [line for line in answer.splitlines() if line.strip()])


def show_ideas(assistant: Assistant, terminal: Terminal) -> None:
    ideas = assistant.ideas()
    leads = [lead for lead in assistant.leads() if lead.kind != "idea"]
    display.ideas(terminal, ideas, assistant.memory.history(), numbered=True)
    if leads:
        display.leads(terminal, {str(number): lead for number, lead in enumerate(leads, len(ideas) + 1)})
    ids = dict(enumerate([key_of(idea.text) for idea in ideas] + [lead.key for lead in leads], 1))
    while terminal.can_ask and (answer := terminal.ask(say("ask.jot"))) not in BACK:
        letter, numbers, rest = topics.read_keys(answer)
        if rest or not numbers:
            for line in filter(str.strip, answer.splitlines()):
                commands.add_idea(assistant, terminal, [line])
        elif letter == "x" and all(number in ids for number in numbers):
            commands.dismiss(assistant, terminal, [ids[number] for number in numbers])
        else:
            terminal.warn(say("next.dismiss"))


def change_the_way(assistant: Assistant, terminal: Terminal) -> None:
    if not terminal.can_ask:
        setup.connect_a_model(assistant, terminal)
    elif (way := setup.choose_a_way(assistant, terminal)) in ("window", "offline"):
        generate_topics(assistant, terminal, way)


def tell_what_is_new(assistant: Assistant, terminal: Terminal) -> None:
    display.lately(terminal, tools.read_lately(assistant.workspace)[-NOTES_SHOWN:])
    if topics.ask_questions(assistant, terminal, [*assistant.questions(), None]):
        terminal.print(say("next.generate"), "cyan")


# Before the first choice


def start(assistant: Assistant, terminal: Terminal) -> None:
    is_first_start = assistant.memory.create_if_missing()
    if is_first_start and terminal.can_ask and assistant.blog_state() != "own":
        my_blog.ask_where_it_is(assistant, terminal)
    topics.ask_about_look_alikes(assistant, terminal)


def welcome(assistant: Assistant, terminal: Terminal) -> None:
    if assistant.blog_state() == "sample":
        terminal.print(say("welcome.sample"), "cyan")
    elif terminal.can_ask and not assistant.memory.history():
        terminal.print(say("next.generate"), "cyan")
    if waiting := assistant.queue():
        terminal.print(say("welcome.queue", count=len(waiting), title=waiting[0].title), "cyan")
    if terminal.can_ask and assistant.memory.history():
        if posts := assistant.posts_since_last_run():
            terminal.print(say("welcome.posts", count=len(posts), title=posts[0].title), "cyan")
        if questions := assistant.questions():
            terminal.print(say("welcome.question", question=questions[0]), "cyan")
