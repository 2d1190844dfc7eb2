"""The check-up: try the model, the files and the folders, and say what is wrong with each."""

import os
from collections.abc import Callable

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.llm.settings import Settings, describe_source
from blog_topics.models import Json
from blog_topics.repeats import semantic
from blog_topics.repeats.archive import Archive
from blog_topics.store.memory_file import VERSION, version_of
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say
from blog_topics.workspace import IDEAS, MEMORY, OUTPUTS, PUBLISHED, Workspace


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
    if damage := assistant.memory.damage():
        raise Problem("memory_damaged", damage=damage)
    if version_of({"version": (version := assistant.memory.setting("version"))}) > VERSION:
        raise Problem("memory_newer", version=version)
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
