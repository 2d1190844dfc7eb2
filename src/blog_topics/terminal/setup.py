"""Getting the program to work: choose a way to get topics, connect a model, and examine what is wrong."""

import os
from collections.abc import Callable

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import Settings, describe_source, is_loopback, tidy_url, trim
from blog_topics.models import Json
from blog_topics.repeats import semantic
from blog_topics.repeats.archive import Archive
from blog_topics.store.memory_file import VERSION, version_of
from blog_topics.terminal import display
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import plain_width
from blog_topics.text.secrets import holds_secret
from blog_topics.workspace import IDEAS, MEMORY, OUTPUTS, PUBLISHED, Workspace

_MODELS_LISTED = 15
_WAYS = ("window", "model", "offline")


def usual_way(assistant: Assistant, terminal: Terminal) -> str | None:
    """With no model the blogger is asked, once. A script, or a look at the sample blog, gets no question."""
    if not terminal.can_ask:
        return "model" if assistant.model() else "offline"
    return assistant.way() or choose_a_way(assistant, terminal)


def choose_a_way(assistant: Assistant, terminal: Terminal) -> str | None:
    """None if the blogger turns back."""
    terminal.print(f"\n{say('way.question')}", "bold")
    display.numbered(terminal, [say(f"way.{way}") for way in _WAYS])
    way = terminal.pick(say("way.ask"), _WAYS, default=1)
    if way == "model":
        connect_a_model(assistant, terminal)
        return way if assistant.model() else choose_a_way(assistant, terminal)
    if way:
        assistant.memory.update_settings(way=way)
        terminal.notice(say("way.this_once" if len(assistant.recipients()) > 1 else "way.remembered"))
    return way


def connect_a_model(assistant: Assistant, terminal: Terminal) -> bool:
    """Choose a provider, give a key, try it, and save it. False if the trial failed and nothing was saved."""
    settings = Settings(assistant.workspace, tolerant=True)
    names = [each.name + (say("label.local") if is_loopback(each.base_url) else "") for each in PROVIDERS]
    other = say("label.other_provider")
    display.numbered(terminal, [*names, other])
    choice = terminal.pick(say("ask.provider"), [*names, other])
    if choice is None:
        terminal.print(say("done.unchanged"))
        return True

    provider = dict(zip(names, PROVIDERS, strict=True)).get(choice)
    url, model = (provider.base_url, provider.model) if provider else ("", "")
    if not url or is_loopback(url):
        url = tidy_url(_ask_openly(terminal, "ask.url", url))
    key = terminal.ask(say("ask.key"), hidden=True) if choice == other or not is_loopback(url) else ""
    server = settings.as_typed(url, "-", key)
    if not model and (names := assistant.models_on_server(server)[:_MODELS_LISTED]):
        terminal.print(say("list.models", names=with_commas(names)))
        model = names[0]
    connection = settings.as_typed(url, _ask_openly(terminal, "ask.model", model), key)

    try:
        assistant.try_connection(connection)
    except Problem as problem:
        terminal.error(str(problem))
        if not terminal.confirm(say("ask.save_anyway")):
            terminal.print(say("done.unchanged"))
            return False
    settings.save(connection)
    terminal.print(say("done.setup", model=connection.model), "green")
    return True


def _ask_openly(terminal: Terminal, question: str, default: str) -> str:
    hint = say("ask.default", default=default) if default else ""
    answer = trim(terminal.ask(say(question, hint=hint)))
    if holds_secret(answer):
        raise UsageProblem("key_misplaced")
    return answer or default


def examine(assistant: Assistant, terminal: Terminal) -> list[Json]:
    """Each check on its own, so that one fault does not hide the next."""
    workspace = assistant.workspace
    checks: dict[str, Callable[[], str]] = {
        "model": lambda: _model(assistant),
        "published": lambda: say(
            "doctor.entries", file=PUBLISHED, count=len(tools.read_published_topics(workspace))
        ),
        "ideas": lambda: say("doctor.entries", file=IDEAS, count=len(tools.read_ideas(workspace))),
        "memory": lambda: _memory(assistant),
        "folders": lambda: _folders(workspace),
        "semantic": lambda: _semantic(workspace),
        "link": lambda: _link(assistant),
    }
    findings = []
    for name, check in checks.items():
        try:
            ok, message = True, check()
        except Problem as problem:
            ok, message = False, str(problem)
        terminal.print(f"{say('doctor.ok' if ok else 'doctor.failed')} {message}", "green" if ok else "red")
        findings.append({"name": name, "ok": ok, "message": message})
    return findings


def _model(assistant: Assistant) -> str:
    settings = Settings(assistant.workspace)
    connection = settings.connection()
    if connection is None:
        if names := settings.look_alikes():
            raise Problem("misnamed_setting", name=names[0])
        return say("doctor.offline")
    assistant.try_connection(connection)
    return say("doctor.connected", model=connection.model, source=describe_source(connection.source))


def _memory(assistant: Assistant) -> str:
    if damage := assistant.memory.file.damage():
        raise Problem("memory_damaged", damage=damage)
    if version_of(document := assistant.memory.file.read()) > VERSION:
        raise Problem("memory_newer", version=document["version"])
    for complaint in assistant.memory.complaints():
        assistant.reporter.warn(complaint)
    return say("doctor.runs", file=MEMORY, count=len(assistant.memory.history()))


def _link(assistant: Assistant) -> str:
    status = assistant.link_status()
    if not status.path:
        return say("list.no_link")
    if status.is_gone:
        raise Problem("folder_gone", folder=status.path)
    return say("list.link", path=status.path, posts=status.posts, drafts=status.drafts)


def _folders(workspace: Workspace) -> str:
    for name in (OUTPUTS, "data", MEMORY, PUBLISHED):
        path = workspace.path(name)
        existing = next(place for place in (path, *path.parents) if place.exists())
        if not os.access(existing, os.W_OK) or (name in (OUTPUTS, "data") and not existing.is_dir()):
            raise Problem("cannot_write", file=name, detail=say("doctor.read_only"))
    return say("doctor.writable", folder=workspace.root)


def _semantic(workspace: Workspace) -> str:
    settings = Settings(workspace)
    if not settings.get(semantic.SETTING):
        return say("doctor.semantic_off")
    if semantic.archive_maker(settings) is Archive:
        raise Problem("embedding_failed")
    return say("doctor.semantic_on", name=settings.get(semantic.SETTING))


def ask_to_mend_memory(assistant: Assistant, terminal: Terminal) -> None:
    while terminal.can_ask and (damage := assistant.memory.file.damage()):
        terminal.error(str(Problem("memory_damaged", damage=damage)))
        answer = plain_width(terminal.ask(say("ask.mend_memory")))
        if answer == "2":
            assistant.memory.recover()
        elif answer == "0":
            raise Problem("cancelled")
