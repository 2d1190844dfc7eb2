"""How each kind of result looks in the terminal."""

from collections.abc import Iterable, Mapping
from itertools import cycle

from rich.cells import set_cell_size

from blog_topics.models import Mark, Outcome, Post, Preferences, Run, Topic, Verdict
from blog_topics.store import preferences
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say
from blog_topics.topics import cards

# These keep each screen within a window of 32 lines by 80 columns.
_LINES_OF_A_TOPIC = 4
_ROWS_ON_A_PAGE = 20
_TAGS_SHOWN = 3
_KEYS_IN_A_LINE, _KEY_CELLS = 3, 26


class Pages:
    """A long list. Each `show` prints its next page, and the first again after the last."""

    def __init__(self, terminal: Terminal, listed: Iterable[str], size: int = _ROWS_ON_A_PAGE) -> None:
        self._terminal, self.rows, self._size = terminal, list(listed), size
        self._starts, self._start = cycle(range(0, len(self.rows) or 1, size)), 0

    def show(self, *, again: bool = False) -> None:
        self._start = self._start if again else next(self._starts)
        end, count = min(self._start + self._size, len(self.rows)), len(self.rows)
        rows(self._terminal, self.rows[self._start : end])
        if count > self._size:
            self._terminal.print(say("list.page", first=self._start + 1, last=end, count=count), "cyan")


def menu(terminal: Terminal, entries: Mapping[str, tuple[str, object]]) -> None:
    terminal.print(f"\n{say('menu.title')}\n", "bold")
    for number, (label, _) in entries.items():
        terminal.print(f"{number}. {label}")
    terminal.print(f"0. {say('menu.quit')}\n")


def rows(terminal: Terminal, listed: Iterable[str]) -> None:
    """The further lines of a row are its details."""
    for first, *details in (row.split("\n") for row in listed):
        terminal.print(first)
        for line in details:
            terminal.print(line, "dim", indent=4)


def with_numbers(lines: Iterable[str]) -> list[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def numbered(terminal: Terminal, lines: Iterable[str]) -> None:
    for line in with_numbers(lines):
        terminal.print(line)


def keys(terminal: Terminal, names: Iterable[str]) -> None:
    """What can be typed next, in columns."""
    cells = [set_cell_size(say(f"key.{name}"), _KEY_CELLS) for name in names]
    for start in range(0, len(cells), _KEYS_IN_A_LINE):
        terminal.print("".join(cells[start : start + _KEYS_IN_A_LINE]).rstrip(), "cyan")


# A run


def summary(terminal: Terminal, result: Outcome, marks: Mapping[str, str]) -> None:
    """On one screen, for the menu, where a key opens each card. `marks` are those of `marks_of`."""
    terminal.print("\n" + "\n".join(result.notes), "dim")
    for number, topic in enumerate(result.topics, 1):
        if topic is cards.first_prompt(result.topics):
            terminal.print(say("card.prompts_follow"), "cyan", most_lines=2)
        title = f"{number}. {topic.title}{marks.get(topic.title, '')}"
        room = _LINES_OF_A_TOPIC - terminal.print(title, "bold", most_lines=2)
        nearest = cards.labelled(say("card.nearest"), topic.nearest) if topic.nearest else ""
        facts = " · ".join(filter(None, (nearest, cards.describe_reads(topic))))
        if topic.kind != "prompt" and (reason := topic.why or topic.angle):
            terminal.print(reason, indent=3, most_lines=room - bool(facts))
        if facts:
            terminal.print(facts, "dim", indent=3, most_lines=1)
    if result.read:
        terminal.print(cards.describe_read(result.read), "dim", most_lines=2)
    if result.dropped:
        terminal.print(say("list.dropped", count=len(result.dropped)), "dim")
    if result.questions:
        terminal.print(cards.labelled(say("list.questions"), result.questions[0]), most_lines=1)
    _saved(terminal, result)


def outcome(terminal: Terminal, result: Outcome, marks: Mapping[str, str] | None = None) -> None:
    """With whole cards."""
    terminal.print("\n" + "\n".join(result.notes), "cyan")
    for number, topic in enumerate(result.topics, 1):
        if topic is cards.first_prompt(result.topics):
            terminal.print(f"\n── {say('card.prompts_follow')}", "cyan")
        card(terminal, number, topic, (marks or {}).get(topic.title, ""))
    evidence(terminal, result)
    if result.questions:
        terminal.print(f"\n{say('list.questions')}", "bold")
        terminal.print("\n".join(f"- {question}" for question in result.questions))
    terminal.print()
    _saved(terminal, result)


def card(terminal: Terminal, number: int, topic: Topic, mark: str = "") -> None:
    terminal.print(f"\n{number}. {topic.title}{mark}", "bold")
    if badge := cards.badge(topic):
        terminal.print(f"({badge})", "cyan", indent=3)
    for label, value in cards.card(topic):
        terminal.print(cards.labelled(label, value), indent=3)
    for point in topic.outline:
        terminal.print(f"- {point}", indent=3)


def evidence(terminal: Terminal, result: Outcome) -> None:
    """The posts that were read, and the candidates that were dropped."""
    if result.read:
        terminal.print(f"\n{cards.describe_read(result.read)}", "dim")
    if result.dropped:
        terminal.print(f"\n{say('report.dropped')}", "bold")
    for number, dropped in enumerate(result.dropped, 1):
        terminal.print(f"({number}) {cards.labelled(dropped.title, cards.why_dropped(dropped))}", "dim")


def _saved(terminal: Terminal, result: Outcome) -> None:
    if result.output:
        terminal.print(say("done.saved", file=result.output), "green")
    for error in result.save_errors:
        terminal.error(error)


def run_heading(terminal: Terminal, run: Run) -> None:
    terminal.print(f"#{run.id}  {run.date or ''}  {run.direction or say('report.no_direction')}", "bold")


def runs(terminal: Terminal, history: list[Run], marks: dict[str, Mark]) -> None:
    if not history:
        terminal.print(say("list.no_runs"))
    for run in history:
        run_heading(terminal, run)
        for number, (title, mark) in enumerate(marks_of(run, marks).items(), 1):
            style = {"adopted": "green", "rejected": "dim"}.get(marks.get(title, ""), "")
            terminal.print(f"{number}. {title}{mark}", style, indent=2)
        if run.output:
            terminal.print(run.output, "dim", indent=2)


def marks_of(run: Run, marks: dict[str, Mark]) -> dict[str, str]:
    """What has become of each topic of a run, and of each title of the blogger's own that it has adopted."""

    def describe(title: str) -> str:
        if title in run.published:
            return f"  [{say('list.published_as', title=run.published[title])}]"
        if title not in marks:
            return ""
        label = say(f"label.{marks[title]}")
        reason = run.reasons.get(title) if marks[title] == "rejected" else None
        return f"  [{cards.labelled(label, reason) if reason else label}]"

    return {title: describe(title) for title in (*run.topics, *run.adopted)}


# The blog


def post_line(post: Post) -> str:
    tags = f"[{', '.join(post.tags[:_TAGS_SHOWN])}]" if post.tags else ""
    reads = "" if post.reads is None else say("list.reads", reads=f"{post.reads:,}")
    return "  ".join(filter(None, (post.date and f"{post.date:<10}", post.title, reads, tags)))


def verdict(terminal: Terminal, found: Verdict) -> None:
    is_in_doubt = found.repeat or (found.nearest and not found.reviewed)
    terminal.print(found.title, "bold")
    terminal.print(cards.describe_verdict(found), "yellow" if is_in_doubt else "green", indent=2)
    for passage in found.passages:
        terminal.print(f"- {cards.describe_passage(passage)}", indent=2)


def avoided(terminal: Terminal, saved: Preferences) -> None:
    """As it was understood, since "Kindle 键盘" is one entry where two may have been meant."""
    if entries := preferences.avoided(saved):
        terminal.print(say("list.avoided", count=len(entries)), "cyan")
        for entry in entries:
            terminal.print(f"- {say('label.quoted', text=entry)}", indent=2)
        terminal.print(say("next.separate"), "cyan")
