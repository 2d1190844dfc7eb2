"""How each kind of result looks in the terminal."""

from collections.abc import Iterable, Mapping

from blog_topics import models
from blog_topics.models import Mark, Outcome, Run, Topic
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say
from blog_topics.topics import cards
from blog_topics.workspace import IDEAS, LATELY


def menu(terminal: Terminal, entries: Mapping[str, tuple[str, object]]) -> None:
    headings = {"5": say("menu.group_writing"), "10": say("menu.group_settings")}
    terminal.print(f"\n{say('menu.title')}\n", "bold")
    for number, (label, _) in entries.items():
        if number in headings:
            terminal.print(f"── {headings[number]}", "dim")
        terminal.print(f"{number}. {label}")
    terminal.print(f"0. {say('menu.quit')}\n")


def numbered(terminal: Terminal, lines: Iterable[str], first: int = 1, style: str = "") -> None:
    for number, line in enumerate(lines, first):
        terminal.print(f"{number}. {line}", style)


def keys(terminal: Terminal, names: list[str]) -> None:
    terminal.print(say("key.heading"), "bold")
    for name in names:
        terminal.print(say(f"key.{name}"), indent=2)


def outcome(terminal: Terminal, result: Outcome, marks: dict[str, str] | None = None) -> None:
    """`marks` says what has become of some of the titles since."""
    terminal.print()
    for note in result.notes:
        terminal.print(note, "cyan")
    for number, topic in enumerate(result.topics, 1):
        if topic is cards.first_prompt(result.topics):
            terminal.print(f"\n── {say('card.prompts_follow')}", "cyan")
        card(terminal, number, topic, (marks or {}).get(topic.title, ""))
    if result.dropped:
        terminal.print(f"\n{say('report.dropped')}", "bold")
    for number, dropped in enumerate(result.dropped, 1):
        terminal.print(f"({number}) {cards.labelled(dropped.title, cards.why_dropped(dropped))}", "dim")
    if result.questions:
        terminal.print(f"\n{say('list.questions')}", "bold")
        terminal.print("\n".join(f"- {question}" for question in result.questions))
    terminal.print()
    if result.output:
        terminal.print(say("done.saved", file=result.output), "green")
    for error in result.save_errors:
        terminal.error(error)


def card(terminal: Terminal, number: int, topic: Topic, mark: str = "") -> None:
    terminal.print(f"\n{number}. {topic.title}{mark}", "bold")
    if badge := cards.badge(topic):
        terminal.print(f"({badge})", "cyan", indent=3)
    for label, value in cards.card(topic):
        terminal.print(cards.labelled(label, value), indent=3)
    for point in topic.outline:
        terminal.print(f"- {point}", indent=3)


def run_heading(terminal: Terminal, run: Run) -> None:
    terminal.print(f"#{run.id}  {run.date or ''}  {run.direction or say('report.no_direction')}", "bold")


def runs(terminal: Terminal, history: list[Run], marks: dict[str, Mark]) -> None:
    if not history:
        terminal.print(say("list.no_runs"))
    for run in history:
        run_heading(terminal, run)
        # A hand edit may adopt a title that the run never suggested.
        for number, title in enumerate(run.topics + [t for t in run.adopted if t not in run.topics], 1):
            style = {"adopted": "green", "rejected": "dim"}.get(marks.get(title, ""), "")
            terminal.print(f"{number}. {title}{describe_mark(title, marks, run)}", style, indent=2)
        if run.output:
            terminal.print(run.output, "dim", indent=2)


def describe_mark(title: str, marks: dict[str, Mark], run: Run | None = None) -> str:
    if run and title in run.published:
        return f"  [{say('list.published_as', title=run.published[title])}]"
    if title not in marks:
        return ""
    label = say(f"label.{marks[title]}")
    return f"  [{cards.labelled(label, run.reasons[title]) if run and title in run.reasons else label}]"


def posts(terminal: Terminal, listed: list[models.Post]) -> None:
    lines = (
        (f"{post.date:<10}  " if post.date else "")
        + post.title
        + (f"  [{', '.join(post.tags)}]" if post.tags else "")
        for post in listed
    )
    if listed:
        terminal.print("\n".join(lines))


def ideas(terminal: Terminal, listed: list[models.Idea], history: list[Run], numbered: bool = False) -> None:
    heading = ""
    for number, idea in terminal.paged(list(enumerate(listed, 1)), lines_each=1):
        if idea.heading != heading:
            heading = idea.heading
            terminal.print(heading, "bold")
        terminal.print(f"{f'{number}.' if numbered else '-'} {idea.text}")
        for note in idea.notes:
            terminal.print(f"- {note}", "dim", indent=4)
    terminal.print(say("list.ideas", count=len(listed), file=IDEAS), "dim")


def leads(terminal: Terminal, listed: dict[str, models.Lead]) -> None:
    """Each after the number or id that dismisses it."""
    terminal.print(say("list.leads", count=len(listed)), "bold")
    for name, lead in terminal.paged(list(listed.items()), lines_each=3):
        terminal.print(f"{name}. [{say(f'kind.{lead.kind}')}] {lead.text}")
        if origin := cards.origin(lead.text, lead.source, lead.quote):
            terminal.print(origin, "dim", indent=4)


def lately(terminal: Terminal, notes: list[models.Note]) -> None:
    for note in notes:
        terminal.print(f"{note.date or '-'}  {note.text}")
    terminal.print(say("list.lately" if notes else "list.lately_empty", file=LATELY), "dim")
