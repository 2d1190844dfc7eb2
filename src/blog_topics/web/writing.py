"""The routes that lead from a passing thought, through a brief, to a published post."""

from dataclasses import asdict

from flask import Blueprint
from markdown_it import MarkdownIt

from blog_topics.models import Json, Lead
from blog_topics.text.messages import say
from blog_topics.topics import cards
from blog_topics.web.api import assistant, field, jobs
from blog_topics.web.topics import named_topic

# A brief holds a model's words, so markup in it stays text, and it loads no picture.
_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")

routes = Blueprint("writing", __name__)


@routes.post("/lately")
def lately() -> Json:
    """What is new with the blogger, perhaps in answer to a `question`."""
    assistant.add_lately(field("text", str), field("question", str, "") or None)
    return {}


@routes.post("/ideas")
def add_idea() -> Json:
    return {"text": cards.describe_idea(assistant.add_idea(field("text", str)))}


@routes.get("/leads")
def leads() -> Json:
    def describe(lead: Lead) -> Json:
        origin = cards.origin(lead.text, lead.source, lead.quote)
        return {"id": lead.key, "title": lead.text, "badge": say(f"kind.{lead.kind}"), "origin": origin}

    return {
        "leads": list(map(describe, assistant.leads())),
        "dismissed": [describe(lead) | {"badge": ""} for lead in reversed(assistant.memory.dismissed())],
        "lately": [note.to_json() for note in reversed(assistant.lately())],
    }


@routes.post("/dismiss")
def dismiss() -> Json:
    if field("dismissed", bool):
        assistant.dismiss([field("id", str)])
    else:
        assistant.memory.undismiss(field("id", str))
    return {}


@routes.get("/queue")
def queue() -> Json:
    return {
        "queue": [asdict(topic) for topic in assistant.queue()],
        "takes_text": assistant.memory.link() is None,  # otherwise the text will be in that folder
        "look_alikes": [{"title": pair.topic.title, "post": pair.post} for pair in assistant.look_alikes()],
        "new_posts": [post.title for post in assistant.posts_since_last_run()],
        "published": [
            {"run": run.id, "title": title, "as": final}
            for run in reversed(assistant.memory.history())
            for title, final in run.published.items()
        ],
    }


@routes.post("/settle")
def settle() -> Json:
    for pair in assistant.look_alikes():
        if (pair.topic.title, pair.post) == (field("title", str), field("post", str)):
            assistant.settle(pair, is_the_same=field("same", bool))
    return {}


@routes.post("/brief")
def brief() -> tuple[Json, int]:
    """Opens a topic's brief. It is written if there is none, or anew from a `reply` or with `develop`."""
    (title, run), reply, develop = named_topic(), field("reply", str, ""), field("develop", bool, False)

    def work() -> Json:
        if reply:
            assistant.answer_brief(reply, title, run)
        elif develop or not assistant.read_brief(title, run):
            assistant.brief(title, run, develop=develop)
        html = _MARKDOWN.render(assistant.read_brief(title, run))
        output = assistant.memory.run(run).card(title).brief
        return {"run": run, "title": title, "output": output, "html": html}

    return jobs.start("brief", work)


@routes.post("/publish")
def publish() -> Json:
    assistant.publish(field("as", str), *named_topic(), field("text", str, "").strip() or None)
    return {}


@routes.post("/unpublish")
def unpublish() -> Json:
    assistant.unpublish(*named_topic())
    return {}
