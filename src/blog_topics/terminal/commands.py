"""The subcommands. Each takes its options by name, shows its result, and returns what `--json` prints."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, NamedTuple, TypeVar

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem, check_size, install_command
from blog_topics.lists.published import titles_to_check
from blog_topics.models import TOPICS_PER_RUN, Json, Outcome, marks_in
from blog_topics.terminal import consent, display, importing, my_blog, notes, setup, topics
from blog_topics.terminal.console import Terminal
from blog_topics.text import limits
from blog_topics.text.decoding import decode
from blog_topics.text.messages import say, section, with_commas
from blog_topics.topics import cards
from blog_topics.workspace import IDEAS, LATELY, read_file, typed_path

FAILED, TOO_FEW_TOPICS = 1, 3


class Result(NamedTuple):
    json: Any = None
    status: int = 0


Body = TypeVar("Body", bound=Callable[..., Result])
Option = tuple[str, dict[str, Any]]

COMMANDS: dict[str, tuple[Callable[..., Result], tuple[Option, ...]]] = {}


def command(name: str, *options: Option) -> Callable[[Body], Body]:
    """Makes a function a subcommand. One such as "ideas add" has to come after "ideas"."""

    def register(body: Body) -> Body:
        COMMANDS[name] = body, options
        return body

    return register


def option(name: str, **settings: Any) -> Option:
    """As argparse's `add_argument`, but `help` names a message, as the language is not chosen yet."""
    return name, settings


def flag(name: str) -> Option:
    return option(f"--{name}", action="store_true", help=name)


def _misuse(name: str, detail: str) -> UsageProblem:
    return UsageProblem("usage", detail=detail, command=f"{name} ")


def _read(terminal: Terminal, typed: str, encoding: str | None = None) -> str:
    """A file's text. "-" is standard input, which at a terminal is a paste."""
    if typed == "-" and terminal.can_ask:
        return terminal.ask(say("ask.paste"), expects_paste=True)
    if typed == "-":
        data: bytes | None = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
    else:
        data = read_file(typed_path(typed), typed)
    if data is None:
        raise Problem("not_found", file=typed)
    check_size(len(data), "stdin")
    return decode(data, "stdin" if typed == "-" else typed, encoding)


# Getting topics

RUN = option("--run", type=int, metavar="ID", help="run")
RUN_OPTIONS = (
    option("words", nargs="*", metavar="DIRECTION"),
    option("--count", type=int, default=TOPICS_PER_RUN, metavar="K", help="count"),
    option("--like", type=int, metavar="N", help="like"),
    option("--wish", default="", metavar="TEXT", help="wish"),
    RUN,
    flag("short"),
    option("--no-notes", action="store_false", dest="share_notes", help="no-notes"),
)


@command("generate", *RUN_OPTIONS, flag("offline"))
def generate(
    assistant: Assistant,
    terminal: Terminal,
    words: list[str],
    share_notes: bool,
    offline: bool,
    **options: Any,
) -> Result:
    _check_like("generate", options)
    direction = " ".join(words)
    if share_notes and not offline:
        consent.ask_before_run(assistant, terminal, "model", direction, **options)
    return _show(terminal, assistant.generate(direction, offline=offline, share_notes=share_notes, **options))


@command("prompt", *RUN_OPTIONS, option("--brief", type=int, metavar="N", help="brief_prompt"))
def prompt(
    assistant: Assistant,
    terminal: Terminal,
    words: list[str],
    share_notes: bool,
    brief: int | None,
    **options: Any,
) -> Result:
    direction = " ".join(words)
    if brief is None:
        _check_like("prompt", options)
        if share_notes:
            consent.ask_before_run(assistant, terminal, "window", direction, **options)
        text = assistant.prompt(direction, share_notes=share_notes, **options)
    elif words or options["like"] is not None or options["wish"] or not share_notes:
        raise _misuse("prompt", say("help.brief_alone"))
    else:
        consent.ask_before_brief(assistant, terminal, "window", brief, options["run"])
        text = assistant.brief_prompt(brief, options["run"])
    if read := assistant.posts_in_prompt():
        terminal.notice(cards.describe_read(read))
    if not terminal.prints_json:
        print(text)
        terminal.notice(say("window.then_answer"))
    return Result({"prompt": text, "read": read})


def _check_like(name: str, options: Json) -> None:
    if options["like"] is None and (options["run"] is not None or options["wish"]):
        raise _misuse(
            name, say("help.goes_with", flag="--wish" if options["wish"] else "--run", other="--like")
        )


@command("answer", option("--file", default="-", metavar="F", help="answer_file"))
def answer(assistant: Assistant, terminal: Terminal, file: str) -> Result:
    reply = _read(terminal, file)
    if not assistant.awaits_brief():
        return _show(terminal, assistant.answer(reply))
    output = assistant.answer_brief(reply)
    terminal.print(say("done.brief", file=output), "green")
    return Result({"output": output})


def _show(terminal: Terminal, outcome: Outcome) -> Result:
    display.outcome(terminal, outcome)
    if outcome.questions:
        terminal.print(say("next.lately_add"), "dim")
    if terminal.prints_json:
        for note in outcome.notes:
            terminal.notice(note)
    too_few = len(outcome.topics) < outcome.wanted
    return Result(outcome.to_json(), FAILED if outcome.save_errors else TOO_FEW_TOPICS if too_few else 0)


TITLES = option("titles", nargs="*", metavar="TITLE")


@command("check", TITLES, option("--file", metavar="F", help="file"), flag("offline"))
def check(
    assistant: Assistant, terminal: Terminal, titles: list[str], file: str = "", offline: bool = False
) -> Result:
    def complain(line: int, reason: str) -> None:
        terminal.warn(say("warning.at_line", file=file, line=line, reason=reason))

    if not titles and not file:
        raise _misuse("check", say("help.check_needs"))
    in_the_file = titles_to_check(_read(terminal, file), complain) if file else []
    verdicts = assistant.check(titles + in_the_file, offline=offline)
    for verdict in verdicts:
        display.verdict(terminal, verdict)
    return Result([verdict.to_json() for verdict in verdicts])


# From a topic to a post

NUMBERS = option("numbers", nargs="+", type=int, metavar="N")


@command("adopt", NUMBERS, RUN)
def adopt(assistant: Assistant, terminal: Terminal, numbers: list[int], run: int | None) -> Result:
    return Result({"adopted": topics.mark(assistant, terminal, "adopted", numbers, run)})


@command("reject", NUMBERS, RUN, option("--why", default="", metavar="TEXT", help="why"))
def reject(assistant: Assistant, terminal: Terminal, numbers: list[int], run: int | None, why: str) -> Result:
    return Result({"rejected": topics.mark(assistant, terminal, "rejected", numbers, run, why)})


@command("unmark", NUMBERS, RUN)
def unmark(assistant: Assistant, terminal: Terminal, numbers: list[int], run: int | None) -> Result:
    return Result({"unmarked": topics.mark(assistant, terminal, None, numbers, run)})


@command("queue")
def queue(assistant: Assistant, terminal: Terminal) -> Result:
    topics.ask_about_look_alikes(assistant, terminal)
    waiting = assistant.queue()
    terminal.print(say("list.queue" if waiting else "list.queue_empty", count=len(waiting)), "bold")
    display.rows(terminal, display.with_numbers(map(topics.describe_queued, waiting)))
    return Result([asdict(topic) for topic in waiting])


@command("brief", option("number", type=int, metavar="N"), RUN, flag("develop"))
def brief(assistant: Assistant, terminal: Terminal, number: int, run: int | None, develop: bool) -> Result:
    if develop:
        consent.ask_before_brief(assistant, terminal, "model", number, run)
    output = assistant.brief(number, run, develop=develop)
    terminal.print(say("done.brief", file=output), "green")
    return Result({"output": output})


@command(
    "publish",
    option("words", nargs="+", metavar="TITLE"),
    option("--topic", type=int, metavar="N", help="topic"),
    RUN,
    option("--text", metavar="FILE", help="article"),
    option("--date", metavar="D", help="date"),
)
def publish(assistant: Assistant, terminal: Terminal, words: list[str], text: str, **which: Any) -> Result:
    if which["run"] is not None and which["topic"] is None:
        raise _misuse("publish", say("help.goes_with", flag="--run", other="--topic"))
    title = " ".join(words)
    added = assistant.publish(title, text=_read(terminal, text) if text else None, **which)
    terminal.print(say("done.published" if added else "done.already_published", title=title), "green")
    return Result({"added": int(added)})


# Lists

TEXT = option("words", nargs="+", metavar="TEXT")


@command("history", option("--run", type=int, metavar="ID", help="whole_run"))
def history(assistant: Assistant, terminal: Terminal, run: int | None) -> Result:
    runs = assistant.memory.history()
    marks = marks_in(runs)
    if run is None:
        display.runs(terminal, runs, marks)
    else:
        runs = [assistant.memory.run(run)]
        display.run_heading(terminal, runs[0])
        display.outcome(terminal, runs[0].outcome, display.marks_of(runs[0], marks))
    whole = [each for each in runs if each.cards and terminal.prints_json]
    more = {each.id: {"cards": [topic.to_json() for topic in each.outcome.topics]} for each in whole}
    return Result([each.to_json() | more.get(each.id, {}) for each in runs])


@command("published", option("words", nargs="*", metavar="WORD"), flag("text"))
def published(assistant: Assistant, terminal: Terminal, words: list[str], text: bool) -> Result:
    search = " ".join(words)
    posts = assistant.published(search, in_text=text)
    terminal.print("\n".join(map(display.post_line, posts)))
    terminal.print(say("list.found" if search else "list.published", count=len(posts), search=search), "dim")
    return Result([post.to_json() for post in posts])


@command("ideas")
def ideas(assistant: Assistant, terminal: Terminal) -> Result:
    listed = assistant.ideas()
    display.rows(terminal, (f"- {notes.describe_idea(idea)}" for idea in listed))
    terminal.print(say("list.ideas", count=len(listed), file=IDEAS), "dim")
    return Result([idea.to_json() for idea in listed])


@command("ideas add", TEXT)
def add_idea(assistant: Assistant, terminal: Terminal, words: list[str]) -> Result:
    return Result({"added": notes.add_idea(assistant, terminal, " ".join(words)).added})


@command("leads")
def leads(assistant: Assistant, terminal: Terminal) -> Result:
    listed = assistant.leads()
    terminal.print(say("list.leads", count=len(listed)), "bold")
    display.rows(terminal, (f"{lead.key}. {notes.describe_lead(lead)}" for lead in listed))
    return Result([lead.to_json() for lead in listed])


@command("leads dismiss", option("ids", nargs="+", metavar="ID"))
def dismiss(assistant: Assistant, terminal: Terminal, ids: list[str]) -> Result:
    return Result({"dismissed": notes.dismiss(assistant, terminal, ids)})


@command("lately")
def lately(assistant: Assistant, terminal: Terminal) -> Result:
    news = assistant.lately()
    display.rows(terminal, map(notes.describe_note, news))
    terminal.print(say("list.lately" if news else "list.lately_empty", file=LATELY), "dim")
    return Result([note.to_json() for note in news])


@command("lately add", TEXT)
def add_lately(assistant: Assistant, terminal: Terminal, words: list[str]) -> Result:
    added = assistant.add_lately(" ".join(words))
    terminal.print(say("done.lately" if added else "done.lately_already"), "green")
    return Result({"added": added})


# Memory


@command("prefs")
def prefs(assistant: Assistant, terminal: Terminal) -> Result:
    saved = assistant.memory.preferences()
    terminal.print("\n".join(cards.describe_preferences(saved)) or say("list.no_preferences"))
    display.avoided(terminal, saved)
    for complaint in assistant.memory.complaints():
        terminal.warn(complaint)
    return Result(saved)


@command("prefs set", option("key", metavar="KEY"), option("values", nargs="+", metavar="VALUE"))
@command("prefs unset", option("key", metavar="KEY"))
def set_preference(
    assistant: Assistant, terminal: Terminal, key: str, values: list[str] | None = None
) -> Result:
    assistant.memory.update_preferences({key: values})
    return prefs(assistant, terminal)


@command("memory")
def memory(assistant: Assistant, terminal: Terminal) -> Result:
    raise _misuse("memory", say("help.memory_needs"))


@command("memory clear", flag("yes"))
def clear_memory(assistant: Assistant, terminal: Terminal, yes: bool = False) -> Result:
    agreed = yes or terminal.confirm(say("ask.clear_memory"))
    if agreed:
        assistant.memory.clear()
    terminal.print(say("done.cleared" if agreed else "done.unchanged"))
    return Result({"cleared": agreed})


@command("memory undo")
def undo(assistant: Assistant, terminal: Terminal) -> Result:
    parts = [section("memory").get(key, key) for key in assistant.memory.undo()]
    terminal.print(say("done.undone", parts=with_commas(parts) or "-"), "green")
    return Result({"undone": True})


# Where the blog is

ENCODING = option("--encoding", metavar="E", help="encoding")


@command(
    "link",
    option("path", nargs="?", metavar="PATH", help="folder"),
    option("--share", choices=("titles", "text"), help="share"),
    option("--ignore", action="append", metavar="PATTERN", help="ignore"),
    ENCODING,
    flag("yes"),
)
def link(assistant: Assistant, terminal: Terminal, path: str, share: str, yes: bool, **how: Any) -> Result:
    if path or yes or any(how.values()):
        assistant.link(path, how["encoding"], how["ignore"] or ())
        if yes or terminal.can_ask:
            assistant.drop_sample()
        elif files := assistant.sample_files():
            terminal.notice(say("list.sample_kept", files=with_commas(files)))
    if share == "text":
        consent.approve_all(assistant, terminal)
    elif share:
        assistant.share(text=False)
    return Result(my_blog.show_link(assistant, terminal).to_json())


@command("unlink")
def unlink(assistant: Assistant, terminal: Terminal) -> Result:
    unlinked = assistant.unlink()
    terminal.print(say("done.unlinked" if unlinked else "list.no_link"))
    return Result({"unlinked": unlinked})


@command(
    "import",
    option("sources", nargs="*", metavar="SOURCE", help="path"),
    flag("fetch"),
    ENCODING,
    flag("titles-only"),
    flag("yes"),
)
def import_posts(
    assistant: Assistant, terminal: Terminal, sources: list[str], yes: bool, fetch: bool, **how: Any
) -> Result:
    if sources == ["-"]:
        found = assistant.preview_paste(_read(terminal, "-", how["encoding"]), titles_only=how["titles_only"])
    else:
        found = importing.read(assistant, terminal, sources, **how)
    return Result(importing.confirm_and_save(assistant, terminal, found, yes=yes, fetch=fetch))


# Settings, and the other front ends. Each of those is loaded when it is chosen, so that the menu opens fast.


@command("setup")
def set_up(assistant: Assistant, terminal: Terminal) -> Result:
    return Result(status=0 if setup.connect_a_model(assistant, terminal) else FAILED)


@command("doctor")
def doctor(assistant: Assistant, terminal: Terminal) -> Result:
    from blog_topics.terminal.doctor import examine

    checks = examine(assistant, terminal)
    result: Json = {"ok": True, "checks": checks}
    if faults := [check["message"] for check in checks if not check["ok"]]:
        result |= {"ok": False, "error": {"code": "doctor", "message": " ".join(faults)}}
    return Result(result, FAILED if faults else 0)


@command("chat")
def chat(assistant: Assistant, terminal: Terminal) -> Result:
    from blog_topics.terminal.chat import converse

    converse(assistant, terminal)
    return Result()


@command("web", option("--port", type=int, metavar="N", help="port"))
def web(assistant: Assistant, terminal: Terminal, port: int | None = None) -> Result:
    from blog_topics.web.app import serve

    serve(assistant.workspace.root, port, terminal, terminal.chosen_language)
    return Result()


@command("mcp")
def mcp(assistant: Assistant, terminal: Terminal) -> Result:
    try:
        from blog_topics.chat.mcp import serve
    except ImportError:
        raise Problem("no_mcp", command=install_command("mcp>=2.4,<3")) from None
    serve(assistant)
    return Result()
