"""Reading from and writing to the terminal. Whatever passes through is shown as text, never as markup."""

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

from blog_topics.errors import Problem, UsageProblem
from blog_topics.reporter import Reporter
from blog_topics.terminal import explain
from blog_topics.terminal.keyboard import read_answer
from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese, outgoing, plain_width

if TYPE_CHECKING:
    from rich.progress import Progress

_YES = ("y", "yes", "是", "是的", "好", "好的", "确定", "确认", "同意", "要")
_BACK = ("", "0", "q", "exit", "quit", "退出", "返回")
_SEPARATORS = " \u3000,，、.。;；:："
_KEYS = re.compile(rf"(?is)([a-zａ-ｚ]?)\s*((?:\d{{1,6}}(?:[{_SEPARATORS}和]+|$|(?=[^\x00-\x7f])))*)(.*)")

Item = TypeVar("Item")


class Keys:
    """An answer such as "n", "1 3" or "x 2 too basic", as its letter, its numbers and its words."""

    def __init__(self, typed: str) -> None:
        parts = _KEYS.fullmatch(typed)
        assert parts  # each part may be empty
        self.typed, self.letter, self.words = typed, key_in(parts[1]), parts[3].strip()
        self.numbers = [int(digits) for digits in re.findall(r"\d+", parts[2])]
        self.alone = "" if self.numbers or self.words else self.letter
        # For a key that takes one number, as its words may begin with another.
        self.after_first = re.sub(r"^\d+", "", parts[2] + parts[3]).strip().lstrip(_SEPARATORS)

    def picks(self, *letters: str) -> bool:
        """Whether it is one of these letters with numbers, and nothing else."""
        return self.letter in letters and bool(self.numbers) and not self.words

    def among(self, items: Sequence[Item]) -> list[Item]:
        """The items that the numbers name, counting from 1."""
        if wrong := [number for number in self.numbers if not 1 <= number <= len(items)]:
            raise UsageProblem("no_such_number", number=wrong[0])
        return [items[number - 1] for number in dict.fromkeys(self.numbers)]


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
        self._last_shown = ""

    # Showing

    def print(self, text: str = "", style: str = "", indent: int = 0, most_lines: int | None = None) -> int:
        """At a terminal, text past `most_lines` is cut, so that a screen fits. Returns the lines printed."""
        lines = [outgoing(text)]
        if self.can_ask and (indent or most_lines):
            lines = _wrapped(lines[0], max(self._out.width - indent - 2, 20))
            if most_lines and len(lines) > most_lines:
                lines[most_lines - 1 :] = [lines[most_lines - 1] + "…"]
        if not self._for_program:
            self._print(self._out, "\n".join(" " * indent + line for line in lines), style)
        return len(lines)

    def notice(self, text: str) -> None:
        self._print(self._out, text, "dim")

    def warn(self, text: str) -> None:
        if text != self._last_shown:  # one screen may read the blog twice
            self._print(self._warnings, text, "yellow")

    def error(self, text: str) -> None:
        self._print(self._warnings, text, "red")

    def stream(self, text: str) -> None:
        """Part of a reply, with no line break after it."""
        self._stop_spinner()
        self._out.print(Text(outgoing(text)), end="", soft_wrap=True)
        self._line_is_open = True

    @contextmanager
    def showing_problems(self) -> Iterator[None]:
        """For one answer on a screen that takes many: a slip, or Ctrl+C, ends only that answer."""
        try:
            yield
        except Problem as problem:
            self.warn(explain(problem))
        except KeyboardInterrupt:
            self.warn(say("done.cancelled"))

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
        if not self._out.is_terminal or len(items) < 2:
            yield from super().track(items, text)
            return
        from rich.markup import escape
        from rich.progress import track

        self._stop_spinner()
        yield from track(items, escape(outgoing(text)), console=self._out, transient=True)

    # Asking

    def ask(self, question: str, *, hidden: bool = False, expects_paste: bool = False) -> str:
        """One line, or at a terminal one paste of many. Raises EOFError at the end of input."""
        self._end_line()
        self._last_shown = question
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

    def ask_optional(self, question: str, *, expects_paste: bool = False) -> str:
        """Empty if it is skipped. With nobody at a terminal, it is not asked."""
        answer = self.ask(question, expects_paste=expects_paste) if self.can_ask else ""
        return "" if is_back(answer) else answer

    def answers(self, question: str, *, expects_paste: bool = False) -> Iterator[Keys]:
        """Asks again and again, until the blogger goes back."""
        while not is_back(answer := self.ask(question, expects_paste=expects_paste)):
            yield Keys(answer)

    def pick(self, question: str, choices: Sequence[Item], default: int = 0) -> Item | None:
        """The choice whose number is typed, counting from 1. Enter is the `default`, and 0 is None."""
        numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
        while not is_back(answer := key_in(self.ask(question)) or str(default)):
            if answer in numbered:
                return numbered[answer]
            self.warn(say("menu.wrong_number"))
        return None

    def confirm(self, question: str, *, by_default: bool = False) -> bool:
        answer = self.ask(say("ask.yes_by_default" if by_default else "ask.yes_no", question=question))
        return is_yes(answer) or (by_default and not answer)

    def _print(self, console: Console, text: str, style: str) -> None:
        self._end_line()
        self._last_shown = text
        if self._spinner:
            console = self._out  # only this one knows how to print above the spinner
        lines = outgoing(text).split("\n")
        if self.can_ask and console.is_terminal:  # or the window would break English in mid-word
            fill = textwrap.TextWrapper(
                console.width - 1, break_long_words=False, break_on_hyphens=False
            ).fill
            lines = [line if is_chinese(line) else fill(line) for line in lines]
        console.print(Text("\n".join(lines), style), soft_wrap=True)

    def _end_line(self) -> None:
        if self._line_is_open:
            self._line_is_open = False
            self._out.print()

    def _stop_spinner(self) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None


def key_in(answer: str) -> str:
    """A short answer as it is compared, whichever keyboard typed it."""
    return plain_width(answer).lower().rstrip(".。") or answer


def is_yes(answer: str) -> bool:
    return key_in(answer) in _YES


def is_back(answer: str) -> bool:
    return key_in(answer) in _BACK


def _wrapped(text: str, width: int) -> list[str]:
    """Chinese breaks anywhere. Breaking it at its few spaces would leave the lines ragged."""
    return chop_cells(text.replace("\n", " "), width) if is_chinese(text) else textwrap.wrap(text, width)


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
