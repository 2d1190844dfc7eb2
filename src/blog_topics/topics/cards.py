"""Topics, verdicts and preferences in words, for every front end and for a run's Markdown file."""

from collections.abc import Iterable
from datetime import date

from blog_topics.models import Blog, Dropped, IdeaResult, Outcome, Passage, Preferences, Topic, Usage, Verdict
from blog_topics.store.memory_file import as_text
from blog_topics.text.messages import say, section, with_commas
from blog_topics.text.plain import escape_markdown
from blog_topics.workspace import IDEAS, LATELY

_STYLE_PREFERENCES = ("blog_positioning", "tone", "preferred_length")

_IDEAS_LISTED = 30
_RELATED_LISTED = 10


def preference_name(key: str) -> str:
    return section("preference").get(key, key)


def labelled(label: str, value: object) -> str:
    return say("label.pair", label=label, value=value)


def describe_preferences(preferences: Preferences) -> list[str]:
    return [labelled(preference_name(key), as_text(value)) for key, value in preferences.items()]


def style_of(preferences: Preferences) -> str | None:
    return " · ".join(as_text(preferences[key]) for key in _STYLE_PREFERENCES if key in preferences) or None


def card(topic: Topic, passages: int = 1) -> list[tuple[str, str]]:
    """The labelled lines under a topic's title, other than its outline. Nothing is said twice."""
    is_lead = topic.kind not in ("model", "prompt")
    close = [found for found in topic.passages if found.quote != topic.quote and found.title != topic.source]
    close = close[:passages]
    named = [topic.source, *(found.title for found in close)]
    lines = [
        ("angle", None if is_lead else topic.angle),
        ("audience", topic.audience),
        ("why", topic.why),
        ("source", origin(topic.title, topic.source, topic.quote)),
        ("reads", describe_reads(topic)),
        ("nearest", None if topic.nearest in named else topic.nearest),
        *(("passage", describe_passage(found)) for found in close),
    ]
    return [(say(f"card.{name}"), value) for name, value in lines if value]


def describe_reads(topic: Topic) -> str:
    return say("card.read_often", title=topic.source, reads=f"{topic.reads:,}") if topic.reads else ""


def origin(title: str, source: str | None, quote: str | None) -> str:
    """The sentence that something grew from, and where that stands."""
    place = "" if not source or source in title else source
    if not quote or quote in (source, title) or (place and quote in place):
        return place
    return say("card.quoted", quote=quote, where=place) if place else say("label.quoted", text=quote)


def describe_passage(passage: Passage) -> str:
    return origin("", passage.title, passage.quote)


def badge(topic: Topic) -> str:
    """What sets this topic apart from an ordinary new one, if anything."""
    kind = "" if topic.kind == "model" else section("kind").get(topic.kind, "")
    return " · ".join(filter(None, (kind, say("card.returning") if topic.returning else "")))


def first_prompt(topics: list[Topic]) -> Topic | None:
    """Where the questions begin, which are set apart from what the blogger's own material gave."""
    return next((topic for topic in topics if topic.kind == "prompt"), None)


def why_dropped(dropped: Dropped) -> str:
    return say(f"dropped.{dropped.reason}", match=dropped.match)


def describe_verdict(verdict: Verdict) -> str:
    if verdict.repeat:
        answer = say("verdict.repeat", match=verdict.match)
    elif verdict.nearest:
        answer = say("verdict.new_near" if verdict.reviewed else "verdict.possibly", nearest=verdict.nearest)
    else:
        answer = say("verdict.touched" if verdict.passages else "verdict.new")
    if verdict.seen < verdict.total:
        answer += say("verdict.partly_reviewed", seen=verdict.seen, total=verdict.total)
    else:
        answer += say("verdict.reviewed" if verdict.reviewed else "verdict.local")
    if not set(verdict.related) - {verdict.match, verdict.nearest}:
        return answer
    titles = [say("label.title", text=title) for title in verdict.related[:_RELATED_LISTED]]
    titles += ["…"] * (len(verdict.related) > _RELATED_LISTED)
    return say("verdict.related", verdict=answer, count=len(verdict.related), titles=with_commas(titles))


def describe_idea(result: IdeaResult) -> str:
    if result.added and result.written_as:
        return say("done.jotted_alike", match=result.written_as)
    if result.added:
        return say("done.jotted", text=result.text)
    if result.noted_as:
        return say("done.noted_already", match=result.noted_as)
    return say("done.written_already", match=result.written_as)


def describe_read(titles: list[str]) -> str:
    return say(
        "report.read", count=len(titles), titles=with_commas(say("label.title", text=t) for t in titles)
    )


def describe_usage(usage: Usage) -> str:
    return say("note.usage" if usage.prompt_tokens else "note.usage_unknown", **vars(usage))


def markdown(outcome: Outcome, used: Blog, day: date) -> str:
    """`used` is as much of the blog as the topics were drafted from."""
    direction = outcome.direction or say("report.no_direction")
    blocks = [f"# {escape_markdown(say('report.title', direction=direction))}", day.isoformat()]
    blocks += [f"> {escape_markdown(note)}" for note in outcome.notes]
    for number, topic in enumerate(outcome.topics, 1):
        if topic is first_prompt(outcome.topics):
            blocks += ["---", escape_markdown(say("card.prompts_follow"))]
        blocks.append(f"## {number}. {escape_markdown(topic.title)}")
        if badge(topic):
            blocks.append(f"*{badge(topic)}*")
        blocks.append(bullets(labelled(label, value) for label, value in card(topic, passages=3)))
        if topic.outline:
            blocks += [labelled(say("card.outline"), "").strip(), bullets(topic.outline)]
    if outcome.questions:
        blocks += [f"## {say('report.questions')}", bullets(outcome.questions)]
    if outcome.dropped:
        lines = [labelled(dropped.title, why_dropped(dropped)) for dropped in outcome.dropped]
        blocks += [f"## {say('report.dropped')}", bullets(lines)]
    blocks += [f"## {say('report.inputs')}", _inputs(direction, used, outcome.read)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _inputs(direction: str, used: Blog, read: list[str]) -> str:
    lines = [labelled(say("report.direction"), direction), *describe_preferences(used.preferences)]
    if used.history:
        lines.append(say("report.history", count=len(used.history)))
    if used.posts:
        lines.append(say("report.published", count=len(used.posts)))
    if read:
        lines.append(describe_read(read))
    if used.lately:
        lines.append(say("report.lately", count=len(used.lately), file=LATELY))
    if used.ideas:
        lines.append(say("report.ideas", count=len(used.ideas), file=IDEAS))
    ideas = [idea.text for idea in used.ideas[:_IDEAS_LISTED]]
    if len(used.ideas) > _IDEAS_LISTED:
        ideas.append("…")
    return f"{bullets(lines)}\n{bullets(ideas, '  ')}".rstrip()


def bullets(lines: Iterable[str], indent: str = "") -> str:
    return "\n".join(f"{indent}- {escape_markdown(line)}" for line in lines)
