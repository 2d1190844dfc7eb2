"""The routes for topics: getting them, marking them, and following them until they are published."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from flask import Blueprint, abort, request

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.models import TOPICS_PER_RUN, Json, Lead, Outcome, Run, Topic, marks_in
from blog_topics.posts import queue
from blog_topics.store.history import take_back
from blog_topics.text.messages import say
from blog_topics.text.plain import outgoing
from blog_topics.topics import briefs, cards
from blog_topics.web.api import assistant, begin, body, field, jobs, report, require_consent

_RUNS_ON_A_PAGE = 20

routes = Blueprint("topics", __name__)


@routes.post("/api/run")
def run() -> tuple[Json, int]:
    order, offline = _order(), field("offline", bool, False)
    if order["share_notes"] and not offline:
        require_consent()
    return _start(lambda: assistant.generate(**order, offline=offline))


@routes.post("/api/prompt")
def prompt() -> Json:
    """The request for a chat window: for topics, or with `brief` for working up the topic that is named."""
    order, is_brief = _order(), field("brief", bool, False)
    if order["share_notes"] or is_brief:
        require_consent(of_window=True)
    if is_brief:
        return {"prompt": assistant.brief_prompt(order.get("like") or abort(400), order["run"])}
    return {"prompt": assistant.prompt(**order)}


@routes.post("/api/answer")
def answer() -> tuple[Json, int]:
    reply = field("reply", str)
    if field("brief", bool, False):
        return begin("brief", lambda: _brief_in(assistant.answer_brief(reply)))
    return _start(lambda: assistant.answer(reply))


@routes.post("/api/more")
def more() -> tuple[Json, int]:
    """A run from the candidates that an earlier one did not need."""
    run_id, count = field("run", int), field("count", int, TOPICS_PER_RUN)
    return _start(lambda: assistant.more(run_id, count))


@routes.post("/api/take-back")
def keep_after_all() -> Json:
    return _describe_outcome(take_back(assistant.memory.file, field("title", str), field("run", int)))


def _order() -> dict[str, Any]:
    order = {
        "direction": field("direction", str, ""),
        "count": field("count", int, TOPICS_PER_RUN),
        "share_notes": not field("no_notes", bool, False),
        "short": field("short", bool, False),
    }
    if "title" not in body():
        return order
    found, number = _named_topic()
    return order | {"like": number, "run": found.id}


def _start(get_topics: Callable[[], Outcome | None]) -> tuple[Json, int]:
    def work() -> Json:
        if not (outcome := get_topics()):
            raise Problem("none_left")
        report.get().warnings += outcome.save_errors
        return _describe_outcome(outcome)

    return begin("run", work)


@routes.get("/api/jobs")
def latest_jobs() -> Json:
    return jobs.to_json()


@routes.post("/api/cancel")
def cancel() -> Json:
    for job in (running := jobs.running()):
        job.report.is_cancelled = True
    return {"cancelled": bool(running)}


@routes.get("/api/runs")
def runs() -> Json:
    """The newest first."""
    history = assistant.memory.history()[::-1]
    most = max(request.args.get("pages", 1, int), 1) * _RUNS_ON_A_PAGE
    return {"runs": [found.to_json() for found in history[:most]], "more": len(history[most:])}


@routes.get("/api/runs/<int:run_id>")
def one_run(run_id: int) -> Json:
    return describe_run(assistant.memory.run(run_id))


@routes.post("/api/mark")
def mark() -> Json:
    """A `mark` of null clears it."""
    how = body().get("mark", "")
    if how not in ("adopted", "rejected", None):
        abort(400)
    found, number = _named_topic()
    assistant.memory.mark(how, [number], found.id, field("why", str, ""))
    return {"mark": how}


def _named_topic() -> tuple[Run, int]:
    """The run and the present number of `{run, title}`. A number alone would go stale with a hand edit."""
    run, title = assistant.memory.run(field("run", int)), field("title", str)
    if title not in run.topics:
        raise Problem("adopted_by_hand") if title in run.adopted else Problem("topic_gone")
    return run, run.topics.index(title) + 1


# From a passing thought to a published post


@routes.post("/api/lately")
def lately() -> Json:
    """What the blogger has done of late, perhaps in answer to a `question`."""
    return {"added": assistant.add_lately(field("text", str), field("question", str, "") or None)}


@routes.get("/api/queue")
def to_write() -> Json:
    waiting, new_posts = assistant.queue(), queue.published_since(assistant.workspace, assistant.memory)
    pairs = [{"title": alike.topic.title, "post": alike.post} for alike in assistant.look_alikes()]
    return {
        "queue": [asdict(topic) for topic in waiting],
        "published_since": [post.title for post in new_posts],
        "look_alikes": [pair | {"question": say("page.look_alike", **pair)} for pair in pairs],
    }


@routes.post("/api/settle")
def settle() -> Json:
    asked, is_the_same = (field("title", str), field("post", str)), field("same", bool)
    found = [alike for alike in assistant.look_alikes() if (alike.topic.title, alike.post) == asked]
    if found:
        assistant.settle(found[0], is_the_same=is_the_same)
    return {"settled": bool(found)}


@routes.get("/api/leads")
def leads() -> Json:
    notes = [note.to_json() for note in reversed(tools.read_lately(assistant.workspace))]
    return {"leads": [_describe_lead(lead) for lead in assistant.leads()], "lately": notes}


def _describe_lead(lead: Lead) -> Json:
    origin = cards.origin(lead.text, lead.source, lead.quote, lead.path)
    return lead.to_json() | {"badge": say(f"kind.{lead.kind}"), "origin": origin}


@routes.post("/api/dismiss")
def dismiss() -> Json:
    return {"dismissed": assistant.dismiss([field("id", str)])}


@routes.post("/api/ideas")
def jot() -> Json:
    jotted = assistant.add_idea(field("text", str))
    return {"added": jotted.added, "text": cards.describe_jotted(jotted)}


@routes.post("/api/brief")
def brief() -> Json | tuple[Json, int]:
    """With `develop`, the model works it up. A plain one is written once, however often it is downloaded."""
    run, number = _named_topic()
    if field("develop", bool, False):
        require_consent()
        return begin("brief", lambda: _brief_in(assistant.brief(number, run.id, develop=True)))
    output = run.briefs.get(run.topic(number))
    if not output or not briefs.to_read(assistant.workspace, output):
        output = assistant.brief(number, run.id)
    return _brief_in(output)


def _brief_in(output: str) -> Json:
    to_read = outgoing(briefs.to_read(assistant.workspace, output))
    return {"output": output, "text": say("done.brief", file=output), "to_read": to_read}


@routes.post("/api/publish")
def publish() -> Json:
    title = field("title", str)
    run, final = assistant.memory.run(field("run", int)), field("published_as", str, title)
    # A title that was adopted by a hand edit has no number, and leaves the queue by its name.
    added = assistant.publish(final, run.topics.index(title) + 1 if title in run.topics else None, run.id)
    return {"added": added, "text": say("done.published" if added else "done.already_published", title=final)}


@routes.post("/api/unpublish")
def unpublish() -> Json:
    queue.unpublish(assistant.workspace, assistant.memory, field("title", str), field("run", int))
    return to_write()


# Runs as the page shows them. The words are those of every other front end.


def describe_run(found: Run) -> Json:
    """As it was, with the marks that its titles have now."""
    return _describe_outcome(assistant.memory.cards(found)) | {"date": found.date}


def _describe_outcome(result: Outcome) -> Json:
    history = assistant.memory.history()
    marks, first_prompt = marks_in(history), cards.first_prompt(result.topics)
    reasons = {title: why for run in history for title, why in run.reasons.items()}
    published = {title: {"run": r.id, "as": final} for r in history for title, final in r.published.items()}

    def card(topic: Topic) -> Json:
        lines, source, passage = cards.card(topic, passages=3), say("card.source"), say("card.passage")
        return {
            "title": topic.title,
            "badge": cards.badge(topic),
            "lines": [line for line in lines if line[0] not in (source, passage)],
            "origin": dict(lines).get(source),
            "passages": [text for label, text in lines if label == passage],
            "outline": topic.outline,
            "mark": marks.get(topic.title),
            "why": reasons.get(topic.title, ""),
            "published": published.get(topic.title),
            "divider": say("card.prompts_follow") if topic is first_prompt else None,
        }

    return {
        "run": result.run,
        "direction": result.direction,
        "output": result.output,
        "is_offline": result.engine == "offline",
        "notes": result.notes,
        "unused": len(result.unused),
        "cards": [card(topic) for topic in result.topics],
        "dropped": [{"title": item.title, "why": cards.why_dropped(item)} for item in result.dropped],
    }
