"""The routes for getting topics and marking them."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from flask import Blueprint, Response, abort, request

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.models import TOPICS_PER_RUN, Json, Outcome, Topic, Way, marks_in
from blog_topics.text.messages import say
from blog_topics.topics import cards
from blog_topics.web.api import assistant, field, jobs, report
from blog_topics.web.posts import sendable

routes = Blueprint("topics", __name__)


def named_topic() -> tuple[str, int]:
    """A title and its run. A number would go stale with a hand edit."""
    return field("title", str), field("run", int)


def _options() -> dict[str, Any]:
    options: dict[str, Any] = {"direction": field("direction", str, ""), "short": field("short", bool, False)}
    options["count"] = field("count", int, TOPICS_PER_RUN)
    if field("title", str, ""):
        title, run_id = named_topic()
        if title not in (titles := assistant.memory.run(run_id).topics):
            raise Problem("topic_gone")
        options |= {"like": titles.index(title) + 1, "run": run_id, "wish": field("wish", str, "")}
    return options


@routes.post("/consent-question")
def consent_question() -> Json:
    """What to ask before a run or, with `brief`, before a topic is worked up. Empty if nothing."""
    way: Way = "model" if field("way", str) == "model" else "window"
    if field("brief", bool, False):
        question = assistant.brief_consent_question(way, *named_topic())
    else:
        question = assistant.consent_question(way, **_options())
    if not question:
        return {}
    shown = ("id", "title", "date", "draft", "may_be_hidden")
    posts = [{name: getattr(post, name) for name in shown} for post in question.posts]
    return {"recipient": question.recipient, "whom": question.whom, "posts": posts}


@routes.post("/consent")
def consent() -> Json:
    """The recipient is the one that the question named, so consent cannot land on a model set since."""
    recipient, answer = field("recipient", str), field("answer", str)
    if recipient not in assistant.recipients():
        raise Problem("consent_changed")
    if answer in ("these", "all"):
        approve, decline = (list(map(str, field(name, list))) for name in ("approve", "decline"))
        assistant.give_consent(recipient, approve, decline, everything=answer == "all")
    else:
        assistant.refuse_consent(recipient)
    return {}


@routes.post("/run")
def run() -> tuple[Json, int]:
    options, offline, no_notes = _options(), field("way", str) != "model", field("no_notes", bool, False)
    return _start(lambda: assistant.generate(**options, offline=offline, share_notes=not no_notes))


@routes.post("/prompt")
def prompt() -> Json:
    """The request for a chat window: for topics, or with `brief` for working one up."""
    is_brief = field("brief", bool, False)
    text = assistant.brief_prompt(*named_topic()) if is_brief else assistant.prompt(**_options())
    return {"prompt": text, "sendable": sendable()}


@routes.post("/answer")
def answer() -> tuple[Json, int]:
    reply = field("reply", str)
    return _start(lambda: assistant.answer(reply))


@routes.post("/more")
def more() -> tuple[Json, int]:
    """A run from the candidates that an earlier one did not need."""
    run_id, count = field("run", int), field("count", int, TOPICS_PER_RUN)
    return _start(lambda: assistant.more(run_id, count))


def _start(get_topics: Callable[[], Outcome | None]) -> tuple[Json, int]:
    def work() -> Json:
        if not (outcome := get_topics()):
            raise Problem("none_left")
        if assistant.blog_state() != "sample":
            assistant.skip_opening_today()  # it was there to be answered, so not again today
        report.get().warnings += outcome.save_errors
        return describe(outcome)

    return jobs.start("run", work)


@routes.get("/jobs/<job_id>")
def job(job_id: str) -> Json:
    (found := jobs.find(job_id)).join(timeout=0.3)  # so that its end is told at once
    return found.to_json()


@routes.post("/cancel")
def cancel() -> Json:
    if running := jobs.running():
        running.report.is_cancelled = True
    return {}


@routes.post("/mark")
def mark() -> Json:
    """An empty `mark` clears it."""
    (title, run_id), name = named_topic(), field("mark", str)
    if name not in ("adopted", "rejected", ""):
        abort(400)
    how: Any = name or None
    assistant.mark(how, [title], run_id, field("why", str, ""))
    return {}


@routes.post("/take-back")
def take_back() -> Json:
    assistant.take_back(*named_topic())
    return {}


@routes.get("/runs")
def runs() -> Json:
    """The newest first, with the cards of those that are `open`."""
    history, most = assistant.memory.history()[::-1], request.args.get("most", 20, int)
    opened = request.args.get("open", "").split(",")
    shown = [
        found.to_json() | {"whole": describe(found.outcome) if str(found.id) in opened else None}
        for found in history[:most]
    ]
    return {"runs": shown, "more": len(history[most:])}


@routes.get("/download")
def download() -> Response:
    data = tools.read_output(assistant.workspace, PurePosixPath(request.args["output"]).name)
    if data is None:
        raise Problem("output_gone")
    return Response(data, mimetype="text/markdown")


def describe(outcome: Outcome) -> Json:
    """A run with the marks that its titles have now, in the words of every other front end."""
    history = assistant.memory.history()
    marks, first_prompt = marks_in(history), cards.first_prompt(outcome.topics)
    reasons = {title: why for run in history for title, why in run.reasons.items()}
    published = {title: {"run": r.id, "as": final} for r in history for title, final in r.published.items()}
    usage = outcome.usage and cards.describe_usage(outcome.usage)

    def card(topic: Topic) -> Json:
        return {
            "title": topic.title,
            "badge": cards.badge(topic),
            "lines": cards.card(topic, passages=0),
            "passages": [cards.describe_passage(found) for found in topic.passages],
            "outline": topic.outline,
            "mark": marks.get(topic.title),
            "why": reasons.get(topic.title, ""),
            "brief": topic.brief,
            "published": published.get(topic.title),
            "divider": say("card.prompts_follow") if topic is first_prompt else None,
        }

    return {
        "run": outcome.run,
        "date": next((run.date for run in history if run.id == outcome.run), None),
        "direction": outcome.direction,
        "output": outcome.output,
        "notes": [note for note in outcome.notes if note != usage],
        "usage": usage,
        "read": outcome.read,
        "spare": len(assistant.spare(outcome)),
        "cards": [card(topic) for topic in outcome.topics],
        "dropped": [{"title": item.title, "why": cards.why_dropped(item)} for item in outcome.dropped],
    }
