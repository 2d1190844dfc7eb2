"""The routes for how things stand, and for the settings: the model, the way to get topics, preferences."""

from dataclasses import replace

from flask import Blueprint, abort

from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.settings import Settings
from blog_topics.models import Json
from blog_topics.store.memory_file import LIST_PREFERENCES, as_text
from blog_topics.store.preferences import PREFERENCES, split_items
from blog_topics.text.messages import section
from blog_topics.topics import cards
from blog_topics.web.api import assistant, field, jobs, report
from blog_topics.web.topics import describe

routes = Blueprint("settings", __name__)


@routes.get("/state")
def state() -> Json:
    """Asked for after every action, so it reads the posts only if a topic is waiting to be published."""
    memory, job = assistant.memory, jobs.running()
    found: Json = {"stage": "own", "queued": 0, "opening": [], "questions": [], "way": None}
    found |= {"model": None, "model_is_broken": False}
    problems: list[Json] = []
    # One unreadable file must not take away the page on which it can be put right.
    try:
        if model := assistant.model():
            found["model"] = {"name": model.connection.model, "url": model.connection.base_url}
    except Problem:
        found["model_is_broken"] = True
    try:
        found["stage"] = assistant.blog_state()
        found["way"] = None if found["model_is_broken"] else assistant.way()
        found |= {"opening": assistant.opening_questions(), "questions": assistant.questions()}
        found["queued"] = len(assistant.queue())
    except Problem as problem:
        problems.append(problem.to_json()["error"])

    # Once the sample has gone, its topics are only in the history.
    history = [run for run in memory.history() if found["stage"] == "sample" or not run.outcome.blog]
    damage, link = memory.damage(), memory.link()
    warnings = report.get().to_json()["warnings"] + memory.complaints()
    return found | {
        "job": job and job.to_json(),
        "folder": link and link.path,
        "short": memory.setting("short") is True,
        "run": describe(history[-1].outcome) if history else None,
        "damage": damage and str(Problem("memory_damaged", damage=damage)),
        "problems": problems + [{"message": text} for text in warnings if not (damage and damage in text)],
    }


@routes.post("/recover")
def recover() -> Json:
    assistant.memory.recover()
    return {}


@routes.post("/way")
def way() -> Json:
    """How topics are got with no model."""
    chosen = field("way", str)
    assistant.memory.update_settings(way=chosen if chosen in ("window", "offline") else abort(400))
    return {}


@routes.post("/short")
def short() -> Json:
    assistant.memory.update_settings(short=field("short", bool))
    return {}


@routes.post("/connect")
def connect() -> tuple[Json, int]:
    """Try a model, then save it. With no `model`, it is the first that the server lists."""
    settings, untried = Settings(assistant.workspace, tolerant=True), field("untried", bool, False)
    url, model, key = (field(name, str, "").strip() for name in ("url", "model", "key"))
    typed = settings.as_typed(url, model or "-", key)

    def work() -> Json:
        if not (names := [typed.model] if model else assistant.models_on_server(typed)):
            raise UsageProblem("model_needed")
        connection = replace(typed, model=names[0])
        if not untried:
            assistant.try_connection(connection)
        assistant.reporter.checkpoint()
        settings.save(connection)
        return {"name": connection.model}

    return jobs.start("connect", work)


@routes.post("/disconnect")
def disconnect() -> Json:
    Settings(assistant.workspace, tolerant=True).disconnect()
    if assistant.model():
        raise Problem("set_in_shell")
    return {}


@routes.get("/preferences")
def preferences() -> Json:
    saved, examples = assistant.memory.preferences(), section("example")
    rows = [
        {"key": key, "label": cards.preference_name(key), "value": as_text(saved.get(key, ""))}
        | {"example": examples.get(key, "")}
        for key in dict.fromkeys([*PREFERENCES, *saved])
    ]
    return {"preferences": rows}


@routes.post("/preferences")
def set_preference() -> Json:
    """An empty value clears it."""
    key, value = field("key", str), field("value", str)
    assistant.memory.update_preferences({key: split_items(value) if key in LIST_PREFERENCES else value})
    return {}
