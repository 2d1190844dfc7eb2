"""The routes that scripts rely on. They need no token, and without one give nothing of the posts' text."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

from flask import Blueprint, Response, abort, request

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.models import Blog, Json, Run
from blog_topics.posts import sample
from blog_topics.posts.sharing import Sharing
from blog_topics.store.history import any_card_is_from_text
from blog_topics.text.plain import outgoing
from blog_topics.topics import cards
from blog_topics.web.api import assistant, body, field, has_token, jobs, report
from blog_topics.web.blog import SUBJECTS_SHOWN, describe_verdict
from blog_topics.workspace import OUTPUTS

_RUNS_SHOWN = 100
_ANYONE = Sharing(str(sample.POSTS))  # what someone without the token may see: the sample is nobody's secret

routes = Blueprint("open", __name__)


@routes.get("/api/blog")
def blog() -> Json:
    history = [_as_allowed(run) for run in assistant.memory.history()[-_RUNS_SHOWN:]]
    subjects = [subject.to_json() for subject in assistant.subjects(SUBJECTS_SHOWN)]
    warnings = report.get().to_json()["warnings"] + assistant.memory.complaints()
    # Memory warns of one damage only once, and that may have been to another request.
    if (damage := assistant.memory.file.damage()) and not any(damage in warning for warning in warnings):
        warnings.append(str(Problem("memory_damaged", damage=damage)))
    return {"history": history, "subjects": subjects, "warnings": warnings}


@routes.get("/api/progress")
def progress() -> Json:
    # What an import or a brief is working on is for the token's holder.
    steps = (job.report.step for job in jobs.running() if job.kind in ("run", "check", "script"))
    return {"step": next(steps, "")}


@routes.post("/api/generate")
def generate() -> Json:
    asker = None if has_token() else _ANYONE
    direction, share_notes = field("direction", str), not body().get("no_notes")
    assistant.memory.file.require_sound()

    def work() -> Json:
        outcome = assistant.generate(direction, share_notes=share_notes, asker=asker)
        if asker and _remembers_text():
            outcome = asker.outcome(outcome, assistant.read())
        report.get().warnings += outcome.save_errors
        return outcome.to_json() | {
            "cards": [{"badge": cards.badge(topic), "lines": cards.card(topic)} for topic in outcome.topics],
            "reasons": [cards.why_dropped(dropped) for dropped in outcome.dropped],
            "notes": outcome.notes,
        }

    return jobs.start("script", work).result()


@routes.post("/api/check")
def check() -> Json:
    asker, title = None if has_token() else _ANYONE, field("title", str)
    return jobs.start("script", lambda: describe_verdict(assistant.check([title], asker=asker)[0])).result()


@routes.post("/api/<any(adopt, reject):action>")
def mark(action: str) -> Json:
    memory, run_id = assistant.memory, field("run", int)
    memory.mark("adopted" if action == "adopt" else "rejected", [field("number", int)], run_id)
    return _as_allowed(memory.run(run_id))


@routes.get("/outputs/<name>")
def download(name: str) -> Response:
    data = tools.read_output(assistant.workspace, name)
    if data is None:
        abort(404)
    if not has_token():
        data = _without_text(f"{OUTPUTS}/{name}", data)
    return Response(data, mimetype="text/markdown", headers={"Content-Disposition": "attachment"})


# What is held back


def _as_allowed(run: Run) -> Json:
    return (run if has_token() else _ANYONE.run(run)).to_json()


def _remembers_text() -> bool:
    """Text stays in old runs after the folder is unlinked, and a new run may name their topics."""
    memory = assistant.memory
    return bool(memory.link()) or not all(_ANYONE.allows(run.from_text) for run in memory.history())


def _without_text(output: str, data: bytes) -> bytes:
    """A run's file is written anew. Any other is given only where no post's text was ever used."""
    history = assistant.memory.history()
    is_known = any(output in (run.output, *run.briefs.values()) for run in history)
    if not _remembers_text() and (is_known or not any_card_is_from_text(assistant.workspace)):
        return data
    run = next((run for run in history if run.output == output), None)
    if not run:
        raise Problem("no_token", url=request.host_url)
    shown = _ANYONE.outcome(assistant.memory.cards(run), assistant.read())
    shown, day = replace(shown, direction=_ANYONE.run(run).direction or "", dropped=[]), date.today()
    with suppress(ValueError):
        day = date.fromisoformat(run.date or "")
    return outgoing(cards.markdown(shown, Blog(), day)).encode("utf-8")
