"""What can be done with a topic, after a run and in the to-write list. A key means the same in both."""

from collections.abc import Callable
from typing import NamedTuple

from blog_topics.assistant import Assistant
from blog_topics.errors import UsageProblem
from blog_topics.models import TOPICS_PER_RUN, Mark, Outcome, Queued, Way, marks_in, newest_first
from blog_topics.terminal import consent, display, importing, notes, setup, window
from blog_topics.terminal.console import Keys, Terminal, is_back, key_in
from blog_topics.text.messages import say, with_commas
from blog_topics.workspace import MEMORY

_LATEST = 5

GetTopics = Callable[..., Outcome | None]  # given the way, the direction and `Assistant.generate`'s options


class Row(NamedTuple):
    """A topic on the screen. It keeps its number until the screen is left."""

    number: int
    title: str
    run: int


# After a run


def follow_up(assistant: Assistant, terminal: Terminal, outcome: Outcome, get: GetTopics) -> Outcome | None:
    """Show a run and take keys. Returns the next run if one is asked for, or None on going back."""
    run = assistant.memory.run(outcome.run) if outcome.run else None
    marks = display.marks_of(run, marks_in(assistant.memory.history())) if run else {}
    if not run or not terminal.can_ask:  # then no key will open a card
        display.outcome(terminal, outcome, marks)
    else:
        display.summary(terminal, outcome, marks)
    names = ["view", "adopt", "brief", "reject", "like"] if run and outcome.topics else []
    names += ["another", *["answer"] * bool(outcome.questions), *["window"] * (outcome.engine == "offline")]
    names += ["evidence"] if run and (outcome.dropped or outcome.read) else []
    display.keys(terminal, names)

    for keys in terminal.answers(say("ask.after_run")):
        with terminal.showing_problems():
            if keys.letter == "m" and keys.numbers and run:
                like = {"like": keys.numbers[0], "run": run.id, "wish": keys.after_first}
                following = get(_way_after(assistant, terminal, outcome), "", **like)
            elif keys.alone in ("n", "a", "c") or keys.picks("n"):
                following = _another_run(assistant, terminal, keys, outcome, get)
            else:
                following = None
                if not (run and _act_on_run(assistant, terminal, keys, outcome, run.id)):
                    terminal.warn(say("error.not_a_choice"))
                    display.keys(terminal, names)
            if following:
                return following
    return None


def _another_run(
    assistant: Assistant, terminal: Terminal, keys: Keys, outcome: Outcome, get: GetTopics
) -> Outcome | None:
    if keys.letter == "n":
        count = keys.numbers[0] if keys.numbers else TOPICS_PER_RUN
        spare = assistant.more(outcome.run, count) if outcome.run and outcome.engine == "pasted" else None
        return spare or get(_way_after(assistant, terminal, outcome), outcome.direction, count=count)
    if not terminal.can_ask:  # the others need a person
        return None
    if keys.letter == "c":
        return get("window", outcome.direction)
    # Only a model can use the answers, so with none connected the next run is in a chat window.
    way = "model" if assistant.model() and outcome.engine != "pasted" else "window"
    is_answered = notes.ask_questions(assistant, terminal, outcome.questions)
    is_wanted = is_answered and terminal.confirm(say(f"ask.again_by_{way}"), by_default=True)
    return get(way, outcome.direction) if is_wanted else None


def _way_after(assistant: Assistant, terminal: Terminal, outcome: Outcome) -> Way:
    return (
        "window" if outcome.engine == "pasted" and terminal.can_ask else setup.usual_way(assistant, terminal)
    )


def _act_on_run(assistant: Assistant, terminal: Terminal, keys: Keys, outcome: Outcome, run: int) -> bool:
    """False if the keys mean nothing."""
    rows = [Row(number, title, run) for number, title in enumerate(assistant.memory.run(run).topics, 1)]
    if keys.picks(""):
        mark(assistant, terminal, "adopted", [row.title for row in keys.among(rows)], run)
        terminal.notice(say("next.adopted", number=keys.numbers[0]))
    elif keys.alone == "d":
        display.evidence(terminal, outcome)
        display.keys(terminal, ["take_back"] if outcome.dropped else [])
    elif keys.picks("t"):
        for dropped in keys.among(outcome.dropped):
            cards = assistant.take_back(dropped.title, run).outcome.topics
            display.card(terminal, len(cards), cards[-1])
    else:
        way: Way | None = "window" if outcome.engine == "pasted" and terminal.can_ask else None
        return _act_on_rows(assistant, terminal, keys, rows, way)
    return True


# The to-write list


def to_write(assistant: Assistant, terminal: Terminal) -> None:
    """The adopted topics, and after them the latest that were published, so that a slip can be undone."""
    ask_about_look_alikes(assistant, terminal)
    waiting, history = assistant.queue(), assistant.memory.history()
    lines = {(topic.title, topic.run): describe_queued(topic) for topic in waiting}
    published = [(run, title) for run in history for title in run.published]
    for run, title in published[-_LATEST:]:
        lines[title, run.id] = f"{title}  [{say('list.published_as', title=run.published[title])}]"
    rows = [Row(number, *topic) for number, topic in enumerate(lines, 1)]
    terminal.print(say("list.queue" if waiting else "list.queue_empty", count=len(waiting)), "bold")
    pages = display.Pages(terminal, display.with_numbers(lines.values()), size=12)
    pages.show()
    names = ["view", "brief", "published", "reject", "unqueue"] if rows else []
    display.keys(terminal, names)

    for keys in terminal.answers(say("ask.to_write" if rows else "ask.publish")):
        with terminal.showing_problems():
            if keys.alone == "n":
                pages.show()
            elif "\n" in keys.typed or importing.is_source(keys.typed):
                importing.bring_in(assistant, terminal, keys.typed)
            elif _act_on_rows(assistant, terminal, keys, rows):
                pass
            elif not keys.words:
                terminal.warn(say("error.not_a_choice"))
                display.keys(terminal, names)
            elif not terminal.can_ask or terminal.confirm(say("ask.publish_this", title=keys.typed)):
                _publish(assistant, terminal, keys.typed)


def describe_queued(topic: Queued) -> str:
    place = (
        say("list.queued_from", run=topic.run, number=topic.number) if topic.number else say("list.own_title")
    )
    return f"{topic.title}\n{'  '.join(filter(None, (topic.date, place, topic.brief)))}"


def ask_about_look_alikes(assistant: Assistant, terminal: Terminal) -> None:
    while terminal.can_ask and (found := assistant.look_alikes()):
        is_the_same = terminal.confirm(say("ask.look_alike", post=found[0].post, topic=found[0].topic.title))
        assistant.settle(found[0], is_the_same=is_the_same)


# The keys that both screens have


def _act_on_rows(
    assistant: Assistant, terminal: Terminal, keys: Keys, rows: list[Row], way: Way | None = None
) -> bool:
    """False if the keys are not among these."""
    if keys.letter == "x" and keys.numbers:
        _reject(assistant, terminal, keys, rows)
        return True
    if not keys.picks("v", "b", "p", "u"):
        return False
    for row in keys.among(rows):
        run = assistant.memory.run(row.run)
        if keys.letter == "v":
            display.card(terminal, row.number, run.card(row.title))
        elif keys.letter == "b":
            _start_writing(assistant, terminal, row, way)
        elif keys.letter == "p":
            if title := _ask_final_title(assistant, terminal, row.title):
                _publish(assistant, terminal, title, row.title, row.run)
                terminal.notice(say("next.undo", number=row.number))
        elif row.title in run.published:
            assistant.unpublish(row.title, row.run)
            terminal.print(say("done.unpublished", title=row.title), "green")
        else:
            mark(assistant, terminal, None, [row.title], row.run)
    return True


def mark(
    assistant: Assistant,
    terminal: Terminal,
    how: Mark | None,
    topics: list[int] | list[str],
    run: int | None,
    why: str = "",
) -> list[str]:
    titles = assistant.mark(how, topics, run, why)
    for title in titles:
        terminal.print(say(f"done.{how or 'unmarked'}", title=title), "green")
    return titles


def _reject(assistant: Assistant, terminal: Terminal, keys: Keys, rows: list[Row]) -> None:
    why = keys.words
    # In "x 2 3 posts on this already", the 3 may be a topic or the reason's first word.
    question = say("ask.reject_these", numbers=with_commas(map(str, keys.numbers)), why=why)
    if why and len(keys.numbers) > 1 and terminal.can_ask and not terminal.confirm(question):
        raise UsageProblem("reason_apart", number=keys.numbers[0])
    chosen = keys.among(rows)
    why = why or terminal.ask_optional(say("ask.why"))
    with assistant.workspace.announced(MEMORY):
        for row in chosen:
            mark(assistant, terminal, "rejected", [row.title], row.run, why)
    terminal.notice(say("next.undo", number=chosen[0].number))


def _start_writing(assistant: Assistant, terminal: Terminal, row: Row, way: Way | None) -> None:
    """A brief, worked up by the model or in a chat window. Without either, the plain one."""

    def show_brief() -> None:
        terminal.print(f"\n{assistant.read_brief(row.title, row.run).strip()}\n")
        terminal.print(say("done.brief", file=assistant.memory.run(row.run).card(row.title).brief), "green")

    if has_one := bool(assistant.read_brief(row.title, row.run)):
        show_brief()
        if not (terminal.can_ask and terminal.confirm(say("ask.brief_again"))):
            return
    way = way or setup.usual_way(assistant, terminal)
    if way == "model":
        consent.ask_before_brief(assistant, terminal, way, row.title, row.run)
    if way != "window" or not window.develop(assistant, terminal, row.title, row.run):
        if has_one and way == "window":  # turning back must not replace it with a plain one
            return
        assistant.brief(row.title, row.run, develop=way == "model")
    show_brief()
    terminal.notice(say("next.started"))


def _ask_final_title(assistant: Assistant, terminal: Terminal, title: str) -> str:
    """Empty on going back. In the blogger's own folder, the post is most likely one of the latest."""
    if not terminal.can_ask:
        return title
    posts = newest_first(assistant.published())[:_LATEST] if assistant.memory.link() else []
    display.numbered(terminal, [post.title for post in posts])
    answer = terminal.ask(say("ask.which_post" if posts else "ask.final_title", title=title))
    choices = {str(number): post.title for number, post in enumerate(posts, 1)} | {"": title}
    return choices.get(key_in(answer), "" if is_back(answer) else answer)


def _publish(
    assistant: Assistant, terminal: Terminal, title: str, topic: str | None = None, run: int | None = None
) -> None:
    is_linked = assistant.memory.link() is not None  # then the text is in that folder, or soon will be
    text = "" if is_linked else terminal.ask_optional(say("ask.article_text"), expects_paste=True)
    if importing.is_source(text):
        with terminal.showing_problems():
            importing.bring_in(assistant, terminal, text, title=title)
        text = ""
    assistant.publish(title, topic, run, text or None)
    terminal.print(say("done.marked_published", title=title), "green")
