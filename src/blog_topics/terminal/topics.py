"""What follows a run: the keys under its cards, its questions, and the way from adopted to published."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import TOPICS_PER_RUN, Json, Mark, Outcome, Queued, Run, marks_in, newest_first
from blog_topics.terminal import display, explain, setup, window
from blog_topics.terminal.console import BACK, Terminal
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import plain_width

_LATEST = 5
_KEYS = re.compile(
    r"([a-z]?)\s*((?:\d{1,3}(?:[\s,、.;:和]+|$|(?=[^\x00-\x7f])))*)(.*)", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True)
class Wish:
    """The run that the blogger asks for."""

    direction: str
    way: str | None = None  # "model", "window" or "offline", if not the usual one
    options: Json = field(default_factory=dict)  # of `Assistant.generate`
    unused_first: bool = False  # whether the last reply's other candidates will do


def follow_up(assistant: Assistant, terminal: Terminal, outcome: Outcome) -> Wish | None:
    """One prompt for all that can follow a run, until Enter leaves it or another run is asked for."""
    if not terminal.can_ask:
        if outcome.run is not None:
            ask_to_mark(assistant, terminal, "adopted", outcome.run)
        return None
    keys = ["adopt", "brief", "reject", "like"] if outcome.run and outcome.topics else []
    keys += ["another"]
    keys += ["take_back"] if outcome.run and outcome.dropped else []
    keys += ["answer"] if outcome.questions else []
    keys += ["window"] if outcome.engine == "offline" else []
    if any(topic.why for topic in outcome.topics):  # such cards have scrolled the first titles away
        display.numbered(terminal, [topic.title for topic in outcome.topics], style="bold")
        terminal.print()
    display.keys(terminal, keys)
    while (answer := terminal.ask(say("ask.after_run"))) not in BACK:
        try:
            if wish := _act(assistant, terminal, answer, outcome):
                return wish
        except Problem as problem:
            terminal.warn(explain(problem))
            if problem.code == "after_run":
                display.keys(terminal, keys)
    return None


def _act(assistant: Assistant, terminal: Terminal, answer: str, outcome: Outcome) -> Wish | None:
    run, way = outcome.run, "window" if outcome.engine == "pasted" else None
    match read_keys(answer):
        case ("", [_, *_] as numbers, "") if run:
            mark(assistant, terminal, "adopted", numbers, run)
            terminal.notice(say("next.adopted", number=numbers[0]))
        case ("b", [number], "") if run:
            start_writing(assistant, terminal, number, run, way)
        case ("x", [_, *_] as numbers, why) if run:
            _reject(assistant, terminal, numbers, why, run)
        case ("u", [_, *_] as numbers, "") if run:
            mark(assistant, terminal, None, numbers, run)
        case ("t", [number], "") if run and 1 <= number <= len(outcome.dropped):
            topics = assistant.take_back(outcome.dropped[number - 1].title, run).outcome.topics
            display.card(terminal, len(topics), topics[-1])
        case ("m", [number], "") if run:
            return Wish("", way, {"like": number, "run": run})
        case ("n", [] | [_] as counts, ""):
            count = counts[0] if counts else TOPICS_PER_RUN
            return Wish(
                outcome.direction,
                way,
                {"count": count},
                unused_first=outcome.engine == "pasted" and bool(run),
            )
        case ("a", [], "") if outcome.questions:
            # Only a model can use the answers, so with none connected the next run is in a chat window.
            way = way or ("model" if assistant.model() else "window")
            answered = ask_questions(assistant, terminal, outcome.questions)
            if answered and terminal.confirm(say(f"ask.again_by_{way}"), by_default=True):
                return Wish(outcome.direction, way)
        case ("c", [], ""):
            return Wish(outcome.direction, "window")
        case _:
            raise UsageProblem("after_run")
    return None


def read_keys(answer: str) -> tuple[str, list[int], str]:
    """The letter, the numbers and the rest of an answer such as "1 3" or "x 2 too basic"."""
    found = _KEYS.fullmatch(plain_width(answer))
    assert found
    rest = answer  # which is to stay as typed, with its own punctuation
    while len(plain_width(rest)) > len(found[3]):
        rest = rest[1:]
    return found[1].lower(), [int(digits) for digits in re.findall(r"\d+", found[2])], rest.strip()


def _reject(assistant: Assistant, terminal: Terminal, numbers: list[int], why: str, run_id: int) -> None:
    # In "x 2 3 posts on this already", the 3 may be a topic or the reason's first word.
    question = say("ask.reject_these", numbers=with_commas(map(str, numbers)), why=why)
    if why and len(numbers) > 1 and not terminal.confirm(question):
        terminal.print(say("next.reject_alone", number=numbers[0]))
        return
    mark(assistant, terminal, "rejected", numbers, run_id, why or terminal.ask(say("ask.why")))
    terminal.notice(say("next.rejected", number=numbers[0]))


def ask_questions(assistant: Assistant, terminal: Terminal, questions: Sequence[str | None]) -> bool:
    """None asks for any other news. True if anything was answered."""
    terminal.notice(say("ask.questions"))
    answered = False
    for question in questions:
        terminal.print(f"\n{question or say('ask.any_news')}", "cyan")
        while (answer := terminal.ask(say("ask.question"))) not in BACK:
            try:
                assistant.add_lately(answer, question)
                answered = True
                break
            except UsageProblem as problem:
                terminal.warn(str(problem))
    return answered


def ask_to_mark(assistant: Assistant, terminal: Terminal, how: Mark, run_id: int) -> None:
    """All that piped input is asked after a run."""
    while (answer := plain_width(terminal.ask(say(f"ask.{how}")))) not in BACK:
        letter, numbers, rest = read_keys(answer)
        if letter or rest:
            terminal.warn(say("menu.wrong_number"))
            continue
        try:
            mark(assistant, terminal, how, numbers, run_id)
            return
        except UsageProblem as problem:
            terminal.warn(str(problem))


def mark(
    assistant: Assistant,
    terminal: Terminal,
    how: Mark | None,
    numbers: list[int],
    run_id: int | None,
    why: str = "",
) -> list[str]:
    titles = assistant.mark(how, numbers, run_id, why)
    for title in titles:
        terminal.print(say(f"done.{how or 'unmarked'}", title=title), "green")
    return titles


def show_run(assistant: Assistant, terminal: Terminal, run: Run) -> Outcome:
    outcome, marks = run.outcome, marks_in(assistant.memory.history())
    display.run_heading(terminal, run)
    display.outcome(terminal, outcome, {t: display.describe_mark(t, marks, run) for t in run.topics})
    return outcome


def start_writing(
    assistant: Assistant, terminal: Terminal, number: int, run_id: int, way: str | None = None
) -> None:
    """A brief, worked up by the model or in a chat window. Without either, the plain one."""
    run = assistant.memory.run(run_id)
    earlier = run.briefs.get(run.topic(number))
    if terminal.can_ask and (text := briefs.to_read(assistant.workspace, earlier)):
        terminal.print(f"\n{text}")
        terminal.print(say("done.brief", file=earlier), "green")
        if not terminal.confirm(say("ask.brief_again")):
            return
    way = (way or setup.usual_way(assistant, terminal)) if terminal.can_ask else "offline"
    if way == "model":
        my_blog.ask_consent_for_the_model(assistant, terminal)
    output = window.develop(assistant, terminal, number, run_id) if way == "window" else None
    output = output or assistant.brief(number, run_id, develop=way == "model")
    if terminal.can_ask and way != "offline":
        terminal.print(f"\n{briefs.to_read(assistant.workspace, output)}")
    terminal.print(say("done.brief", file=output), "green")


def show_queue(assistant: Assistant, terminal: Terminal) -> list[Queued]:
    ask_about_look_alikes(assistant, terminal)
    waiting = assistant.queue()
    terminal.print(say("list.queue" if waiting else "list.queue_empty", count=len(waiting)), "bold")
    for place, topic in terminal.paged(list(enumerate(waiting, 1)), lines_each=2):
        where = say("list.queued_from", run=topic.run, number=topic.number or "-", date=topic.date or "-")
        terminal.print(f"{place}. {topic.title}")
        terminal.print(f"{where}  {topic.brief or ''}".rstrip(), "dim", indent=3)
    return waiting


def to_write(assistant: Assistant, terminal: Terminal) -> None:
    """The adopted topics: start one, take it off the list, or say that it is published, or is not."""
    waiting = show_queue(assistant, terminal)
    done = [(run, title) for run in assistant.memory.history() for title in run.published][-_LATEST:]
    if done:
        terminal.print(say("list.done", number=len(waiting) + 1), "bold")
        lines = [title + display.describe_mark(title, {}, run) for run, title in done]
        display.numbered(terminal, lines, first=len(waiting) + 1, style="dim")
    if waiting:
        display.keys(terminal, ["brief", "published", "unqueue"])
    question = say("ask.publish_adopted" if waiting else "ask.publish")
    while (answer := terminal.ask(question)) not in BACK:
        letter, numbers, rest = read_keys(answer)
        place = numbers[0] - 1 if len(numbers) == 1 and numbers[0] < 100 else None
        if "\n" in answer:
            my_blog.take_paste(assistant, terminal, answer)
        elif place is None or rest or letter not in ("", "b", "u"):
            if not terminal.can_ask or terminal.confirm(say("ask.publish_this", title=answer)):
                publish(assistant, terminal, answer, _ask_for_text(assistant, terminal))
        elif 0 <= place < len(waiting):
            _act_on_queued(assistant, terminal, letter, waiting[place])
        elif letter == "u" and 0 <= place - len(waiting) < len(done):
            run, title = done[place - len(waiting)]
            assistant.unpublish(title, run.id)
            terminal.print(say("done.unpublished", title=title), "green")
        else:
            terminal.warn(say("menu.wrong_number"))
            continue
        return


def _act_on_queued(assistant: Assistant, terminal: Terminal, letter: str, topic: Queued) -> None:
    if not letter:
        title = _ask_final_title(assistant, terminal, topic.title) if terminal.can_ask else topic.title
        if title != "0":
            text = _ask_for_text(assistant, terminal)
            publish(assistant, terminal, title, text, topic=topic.number, run=topic.run)
    elif topic.number is None:
        raise Problem("adopted_by_hand")
    elif letter == "b":
        start_writing(assistant, terminal, topic.number, topic.run)
    else:
        mark(assistant, terminal, None, [topic.number], topic.run)


def _ask_final_title(assistant: Assistant, terminal: Terminal, title: str) -> str:
    """In the blogger's own folder, the post is most likely one of the latest."""
    posts = [] if assistant.folder.can_take_texts() else newest_first(assistant.published())[:_LATEST]
    display.numbered(terminal, [post.title for post in posts])
    answer = terminal.ask(say("ask.which_post" if posts else "ask.final_title", title=title))
    latest = {str(number): post.title for number, post in enumerate(posts, 1)}
    return latest.get(plain_width(answer), answer or title)


def publish(
    assistant: Assistant, terminal: Terminal, title: str, text: str | None = None, **which: Any
) -> bool:
    added = assistant.publish(title, text=text, **which)
    terminal.print(say("done.published" if added else "done.already_published", title=title), "green")
    return added


def _ask_for_text(assistant: Assistant, terminal: Terminal) -> str | None:
    is_asked = terminal.can_ask and assistant.folder.can_take_texts()
    text = terminal.ask(say("ask.article_text"), expects_paste=True) if is_asked else ""
    return None if text in BACK else text


def ask_about_look_alikes(assistant: Assistant, terminal: Terminal) -> None:
    while terminal.can_ask and (found := assistant.look_alikes()):
        is_the_same = terminal.confirm(say("ask.look_alike", post=found[0].post, topic=found[0].topic.title))
        assistant.settle(found[0], is_the_same=is_the_same)
