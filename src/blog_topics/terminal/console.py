"""Reading from and writing to the terminal. Whatever passes through is shown as text, never as markup."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from rich.cells import chop_cells
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from blog_topics.reporter import Reporter
from blog_topics.terminal.keyboard import read_answer
from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese, outgoing, plain_width

if TYPE_CHECKING:
    from rich.progress import Progress

BACK = ("", "0")

_FEWEST_ON_A_PAGE = 5
_WORTH_A_BAR = 50
_YES = ("y", "yes", "是", "是的", "好", "好的", "确定", "确认", "同意", "要")

Item = TypeVar("Item")


class Terminal(Reporter):
    prints_json = False  # --json
    chosen_language: str | None = None  # --lang

    def __init__(self, *, for_program: bool = False, warn_on_stdout: bool = False) -> None:
        """`for_program` leaves stdout to JSON or a protocol: only notices show, and nothing is asked."""
        self._for_program = for_program
        self._out = Console(stderr=for_program)
        self._warnings = self._out if warn_on_stdout else Console(stderr=True)
        self._has_input = not for_program and sys.stdin is not None
        self.can_ask = self._has_input and sys.stdin.isatty() and sys.stdout.isatty()
        self._spinner: Progress | None = None
        self._line_is_open = False
        self._typed_ahead = ""

    def print(self, text: str = "", style: str = "", indent: int = 0) -> None:
        if not self._for_program:
            self._print(self._out, text, style, indent)

    def notice(self, text: str) -> None:
        self._print(self._out, text, "dim")

    def warn(self, text: str) -> None:
        self._print(self._warnings, text, "yellow")

    def error(self, text: str) -> None:
        self._print(self._warnings, text, "red")

    def stream(self, text: str) -> None:
        """Part of a reply, with no line break after it."""
        self._stop_spinner()
        self._out.print(Text(outgoing(text)), end="", soft_wrap=True)
        self._line_is_open = True

    @contextmanager
    def working(self, text: str) -> Iterator[None]:
        if not self._out.is_terminal or self._spinner:
            self.notice(text)
            yield
            return
        from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        self._end_line()
        columns = (SpinnerColumn("line"), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
        self._spinner = Progress(*columns, console=self._out, transient=True, redirect_stdout=False)
        self._spinner.add_task(say("progress.cancel", step=outgoing(text)), total=None)
        self._spinner.start()
        try:
            yield
        finally:
            self._stop_spinner()

    def track(self, items: Sequence[Item], text: str) -> Iterator[Item]:
        if not self._out.is_terminal or len(items) < _WORTH_A_BAR:
            yield from super().track(items, text)
            return
        from rich.progress import track

        self._stop_spinner()
        yield from track(items, text, console=self._out, transient=True)

    def paged(self, items: Sequence[Item], lines_each: int) -> Iterator[Item]:
        """At a terminal, a screenful at a time."""
        on_a_page = max((self._out.height - 4) // lines_each, _FEWEST_ON_A_PAGE)
        for place, item in enumerate(items):
            if self.can_ask and place and place % on_a_page == 0:
                answer = self.ask(say("ask.more", count=len(items) - place))
                if answer.lower() != "n":
                    self._typed_ahead = answer  # it was meant for the question that follows the list
                    return
            yield item

    def ask(self, question: str, *, hidden: bool = False, expects_paste: bool = False) -> str:
        """One line, or at a terminal one paste of many. Raises EOFError at the end of input."""
        self._end_line()
        if self._typed_ahead:
            answer, self._typed_ahead = self._typed_ahead, ""
            return answer
        if not self._has_input:
            raise EOFError
        if sys.stdin.isatty():
            answer = read_answer(outgoing(question), hidden=hidden, expects_paste=expects_paste)
            if "\n" in answer:
                self.print(question + say("done.pasted", size=f"{len(answer):,}"))
            return _tidy(answer)
        self.stream(question)
        line = sys.stdin.buffer.readline()
        self._end_line()
        if not line:
            raise EOFError
        return _tidy(_decode_line(line))

    def pick(self, question: str, choices: Sequence[Item], default: int = 0) -> Item | None:
        """The choice whose number is typed, counting from 1. Enter is the `default`, and 0 is None."""
        numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
        while (answer := plain_width(self.ask(question)) or str(default)) != "0":
            if answer in numbered:
                return numbered[answer]
            self.warn(say("menu.wrong_number"))
        return None

    def confirm(self, question: str, *, by_default: bool = False) -> bool:
        answer = self.ask(say("ask.yes_by_default" if by_default else "ask.yes_no", question=question))
        return is_yes(answer) or (by_default and not answer)

    def _print(self, console: Console, text: str, style: str, indent: int = 0) -> None:
        self._end_line()
        if self._spinner:
            console = self._out  # only this one knows how to print above the spinner
        if indent and console.is_terminal and is_chinese(text):
            # Chinese breaks anywhere. Breaking it at its few spaces would leave the lines ragged.
            for line in chop_cells(outgoing(text), max(console.width - indent, 10)):
                console.print(Text(" " * indent + line, style), soft_wrap=True)
        elif indent and console.is_terminal:
            console.print(Padding(Text(outgoing(text), style), (0, 0, 0, indent), expand=False))
        else:
            console.print(Text(" " * indent + outgoing(text), style), soft_wrap=True)

    def _end_line(self) -> None:
        if self._line_is_open:
            self._line_is_open = False
            self._out.print()

    def _stop_spinner(self) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None


def is_yes(answer: str) -> bool:
    return plain_width(answer).lower() in _YES


def _tidy(line: str) -> str:
    return line.replace("\ufffd", "").replace("\ufeff", "").strip()


def _decode_line(line: bytes) -> str:
    """Piped input is UTF-8, perhaps with half a character that Backspace left, or GBK from cmd.exe."""
    text = line.decode("utf-8", "ignore")
    kept = len(text.encode("utf-8"))
    if kept == len(line) or (is_chinese(text) and len(line) - kept <= 2 and kept > len(line) * 0.7):
        return text
    try:
        return line.decode("gb18030")
    except UnicodeDecodeError:
        return text
