"""The program's entry: find the workspace and the language, then open the menu or run one command."""

import argparse
import io
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem, as_problem
from blog_topics.llm.settings import Settings, interface_language
from blog_topics.reporter import Reporter
from blog_topics.terminal import explain
from blog_topics.text import messages
from blog_topics.text.messages import LANGUAGES, say
from blog_topics.text.plain import clean, outgoing
from blog_topics.text.secrets import masked
from blog_topics.workspace import Workspace

PROGRAM = "blog-topics"


def main(argv: list[str] | None = None, *, checkout: Path | None = None) -> int:
    """`checkout` is the workspace when none is named; without either, it is the current folder."""
    words = sys.argv[1:] if argv is None else argv
    _use_utf8()
    messages.language.set(interface_language(os.environ.get("BLOG_TOPICS_LANG", "")))
    try:
        try:
            return _run(words, checkout)
        finally:
            print(end="", flush=True)  # so that a full disk shows here, even after `--help`
    except BrokenPipeError:
        return 0  # `| head` has seen enough
    except KeyboardInterrupt:
        return _report(Problem("cancelled"), words)
    except EOFError:
        return _report(UsageProblem("no_answer"), words)
    except Exception as error:
        if "--debug" in words:
            raise
        return _report(as_problem(error), words)
    finally:
        _drop_unwritten_output()


def _run(words: list[str], checkout: Path | None) -> int:
    # Imported here, so that a missing library gets a message too.
    from blog_topics.terminal.console import Terminal
    from blog_topics.terminal.setup import ask_to_mend_memory

    # The common options come first, as they choose the language that the others are explained in.
    given = argparse.Namespace(workspace=None, lang=None, json=False, debug=False, command=None)
    given, others = _Parser(prog=PROGRAM, add_help=False).parse_known_args(words, given)
    root = Path(given.workspace).expanduser() if given.workspace else checkout or Path.cwd()
    messages.language.set(given.lang or _configured_language(root))
    if others or given.json:
        parser = _Parser(prog=PROGRAM, description=say("help.program"))
        _add_commands(parser)
        given = parser.parse_args(words, given)
        if given.json and given.command in (None, "setup", "chat", "web", "mcp"):
            parser.error(say("help.no_json"))
    if os.path.exists(root) and not root.is_dir():  # noqa: PTH110  (pathlib raises on a very long name)
        raise UsageProblem("not_a_folder", folder=root)

    # What `prompt` prints may be piped to the clipboard, so its notices keep out of the way too.
    is_piped_on = given.command == "mcp" or (given.command == "prompt" and not sys.stdout.isatty())
    terminal = Terminal(for_program=given.json or is_piped_on, warn_on_stdout=given.command is None)
    terminal.prints_json, terminal.chosen_language = given.json, given.lang
    workspace = Workspace(root, terminal)
    workspace.sweep()
    assistant = Assistant(workspace)
    if given.command is None:
        from blog_topics.main import run_menu

        run_menu(
            assistant, terminal, ask_before_creating=not (given.workspace or checkout), debug=given.debug
        )
        return 0
    if given.command not in ("doctor", "setup", "web", "mcp"):
        ask_to_mend_memory(assistant, terminal)
    result = given.body(assistant, terminal, **{name: getattr(given, name) for name in given.names})
    if given.json:
        _print_json(result.json)
    return int(result.status)


class _Parser(argparse.ArgumentParser):
    """Takes the common options at every level, and raises rather than exits, so that errors can be JSON."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        unset = argparse.SUPPRESS  # or a subcommand's default would undo an option given before it
        self.add_argument("--workspace", metavar="DIR", default=unset, help=say("help.workspace"))
        self.add_argument("--lang", choices=LANGUAGES, default=unset, help=say("help.lang"))
        self.add_argument("--json", action="store_true", default=unset, help=say("help.json"))
        self.add_argument("--debug", action="store_true", default=unset, help=say("help.debug"))

    def error(self, message: str) -> NoReturn:
        command = self.prog.removeprefix(PROGRAM).strip()
        raise UsageProblem("usage", detail=message, command=f"{command} " if command else "")


def _add_commands(program: _Parser) -> None:
    from blog_topics.terminal.commands import COMMANDS

    parsers = {"": program}
    groups = {"": program.add_subparsers(dest="command", metavar="COMMAND")}
    for name, (body, options) in COMMANDS.items():
        parent, _, word = name.rpartition(" ")
        if parent not in groups:
            groups[parent] = parsers[parent].add_subparsers()
        purpose = say(f"help.{name.replace(' ', '_')}")
        parser = parsers[name] = groups[parent].add_parser(word, help=purpose, description=purpose)
        names = []
        for spelling, settings in options:
            explained: dict[str, Any] = (
                {"help": say(f"help.{settings['help']}")} if "help" in settings else {}
            )
            names.append(parser.add_argument(spelling, **settings | explained).dest)
        parser.set_defaults(body=body, names=names)


def _report(problem: Problem, words: list[str]) -> int:
    """On whichever stream still works. Returns the exit status."""
    if "--json" in words:
        with suppress(OSError):
            _print_json(problem.to_json())
            return problem.exit_status
    with suppress(OSError):
        print(outgoing(explain(problem)), file=sys.stderr)
    return problem.exit_status


def _drop_unwritten_output() -> None:
    """Python would try it again at exit, and complain at length."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _use_utf8() -> None:
    """A pipe on Windows, or a C locale, would otherwise fail on the first Chinese character."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.isatty():
        sys.stdin.reconfigure(errors="replace")


def _configured_language(root: Path) -> str:
    configured = os.environ.get("BLOG_TOPICS_LANG", "")
    # A broken .env is reported by the commands that need it.
    with suppress(Problem):
        configured = Settings(Workspace(root, Reporter()), tolerant=True).get("BLOG_TOPICS_LANG")
    return interface_language(configured)


def _print_json(value: Any) -> None:
    print(clean(json.dumps(masked(value), ensure_ascii=False, indent=2)), flush=True)
