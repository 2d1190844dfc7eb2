"""The routes for how things stand, and for the settings: the model, preferences, and what may be sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from flask import Blueprint, abort

from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.settings import Settings
from blog_topics.models import Json
from blog_topics.posts import sample
from blog_topics.posts.linking import describe_recipient
from blog_topics.posts.reading import is_new_blog
from blog_topics.store.memory_file import as_text, empty
from blog_topics.store.preferences import (
    LIST_PREFERENCES,
    TEXT_PREFERENCES,
    chose_short,
    chosen_way,
    split_items,
)
from blog_topics.text.messages import say, section
from blog_topics.topics import cards
from blog_topics.web.api import assistant, body, field, jobs, report
from blog_topics.web.topics import describe_run
from blog_topics.workspace import ENV

routes = Blueprint("settings", __name__)


@routes.get("/api/state")
def state() -> Json:
    memory, link = assistant.memory, assistant.memory.link()
    # The jobs come first: a run that is over by then is in the history that is read next.
    found: Json = {"jobs": jobs.to_json(), "stage": "own", "sample": [], "queued": 0, "questions": []}
    found |= {"is_new_blog": False, "titles": "", "model": None}
    with _as_a_warning():
        found["sample"] = assistant.importer.sample_files()
        found["stage"] = sample.state(assistant.workspace, memory)
        # It changes with the titles, which tells the page that a verdict is out of date.
        found["titles"] = str(hash(tuple(post.title for post in assistant.published())))
        found["queued"] = len(assistant.queue())
        found["is_new_blog"] = is_new_blog(assistant.workspace, memory)
        found["questions"] = assistant.questions()
        assistant.ideas()  # for its complaints
    with _as_a_warning():
        if connection := Settings(assistant.workspace).connection():
            found["model"] = connection.model

    history, damage = memory.history(), memory.file.damage()
    warnings = report.get().to_json()["warnings"] + memory.complaints()
    return found | {
        "folder": link.path if link else None,
        "way": chosen_way(memory.file),
        "short": chose_short(memory.file),
        "run": describe_run(history[-1]) if history else None,
        "damage": str(Problem("memory_damaged", damage=damage)) if damage else None,
        "has_last_good": bool(damage) and memory.file.last_good() not in (None, empty()),
        "warnings": [warning for warning in warnings if not (damage and damage in warning)],
    }


@routes.post("/api/recover")
def recover() -> Json:
    if is_damaged := bool(assistant.memory.file.damage()):
        assistant.memory.file.recover()
    return {"recovered": is_damaged, "text": " ".join(report.get().warnings[-1:])}


@contextmanager
def _as_a_warning() -> Iterator[None]:
    """One unreadable file must not take away the page on which it can be put right."""
    try:
        yield
    except Problem as problem:
        report.get().warnings.append(str(problem))


@routes.get("/api/settings")
def settings() -> Json:
    saved, folder = assistant.memory.preferences(), assistant.folder
    return {
        "preferences": [
            {
                "key": key,
                "label": cards.preference_name(key),
                "value": as_text(saved.get(key, "")),
                "example": section("example").get(key, ""),
            }
            for key in dict.fromkeys([*TEXT_PREFERENCES, *LIST_PREFERENCES, *saved])
        ],
        "env": str(assistant.workspace.root / ENV),
        "sharing": [
            {"whom": describe_recipient(recipient), "text": bool(folder.sharing(recipient).folder)}
            for recipient in (folder.recipients() if assistant.memory.link() else [])
        ],
    }


@routes.post("/api/way")
def way() -> Json:
    """How topics are got with no model (`way`), and whether a chat window gets the `short` request."""
    if "way" in body():
        assistant.memory.file.put(
            "way", body()["way"] if body()["way"] in ("window", "offline") else abort(400)
        )
    if "short" in body():
        assistant.memory.file.put("short", field("short", bool))
    return {"way": chosen_way(assistant.memory.file), "short": chose_short(assistant.memory.file)}


@routes.post("/api/model")
def connect() -> tuple[Json, int]:
    """Try a model, then save it. With no `model`, it is the first that the server lists."""
    saved, untried = Settings(assistant.workspace, tolerant=True), field("untried", bool, False)
    url, model, key = (field(name, str, "").strip() for name in ("url", "model", "key"))
    typed = saved.as_typed(url, model or "-", key)

    def work() -> Json:
        if not (names := [typed.model] if model else assistant.models_on_server(typed)):
            raise UsageProblem("model_needed")
        connection = replace(typed, model=names[0])
        if not untried:
            assistant.try_connection(connection)
        assistant.reporter.checkpoint()
        saved.save(connection)
        return {"text": say("page.now_connected", model=connection.model)}

    return jobs.start("connect", work).to_json(), 202  # not `begin`, which would keep the key


@routes.post("/api/preferences")
def preferences() -> Json:
    """An empty value removes its key."""
    changes = field("changes", dict)
    if not all(isinstance(value, str) for value in changes.values()):
        abort(400)
    typed = {key: split_items(value) if key in LIST_PREFERENCES else value for key, value in changes.items()}
    return {"preferences": assistant.memory.update_preferences(typed), "text": say("page.saved")}


@routes.post("/api/share")
def share() -> Json:
    """`whom` is the recipient as the page named it, so a yes cannot land on a model that was set since."""
    folder, whom, text = assistant.folder, field("whom", str), field("text", bool)
    recipient = next((r for r in folder.recipients() if describe_recipient(r) == whom), None) or abort(400)
    folder.answer(recipient, text=text)
    return {"text": say("consent.is_text", whom=whom) if text else say("page.not_shared", whom=whom)}
