"""Candidates without a model: the leads that fit, and then questions to think about."""

from dataclasses import replace

from blog_topics import resources
from blog_topics.models import RECENT_RUNS, Blog, Lead, RunOptions, Topic, marks_in, newest_first
from blog_topics.posts.leads import key_behind, topic_language
from blog_topics.posts.related import FITS, SOMEWHAT, Direction
from blog_topics.text.messages import say, speaking
from blog_topics.text.words import key_words

_RESTING_RUNS = 3  # before a lead that was shown, but not adopted, may return
_LATEST_POSTS = 5  # whose tags or key words stand in for a direction


def candidates(blog: Blog, options: RunOptions) -> list[Topic]:
    """The best first."""
    language = topic_language(blog, options.direction)
    shown = {title for run in blog.history[-RECENT_RUNS:] for title in run.topics}
    marked = marks_in(blog.history).keys()
    # Shown is not written: a lead rests for a few runs, and then comes back marked.
    resting = [card for run in blog.history[-_RESTING_RUNS:] for card in run.outcome.topics]
    away = {*marked, *(card.title for card in resting), *map(key_behind, resting)}
    with speaking(language):
        leads = [
            replace(topic_from(lead), returning=lead.text in shown)
            for lead in _fitting(blog, options)
            if lead.is_named and away.isdisjoint((lead.text, lead.key))
        ]
    questions = [topic for topic in _questions(blog, options, language) if topic.title not in shown | marked]
    return sorted(leads, key=lambda topic: topic.returning) + questions


def topic_from(lead: Lead) -> Topic:
    return Topic(
        lead.text,
        angle=say(f"kind.{lead.kind}"),
        why=lead.why,
        outline=list(lead.outline),
        source=lead.source,
        kind=lead.kind,
        quote=lead.quote,
        path=lead.path,
        lead=lead.key,
    )


def _fitting(blog: Blog, options: RunOptions) -> list[Lead]:
    """With no direction, all leads, those that suit an interest first."""
    if not options.focus:
        interests = list(map(Direction, blog.preferences.get("interests", [])))
        return sorted(
            blog.leads, key=lambda lead: not any(each.fit_of_lead(lead) >= FITS for each in interests)
        )
    # A whole title has more words than a direction, so a smaller share of them is a fit.
    least, direction = FITS if options.direction else SOMEWHAT, Direction(options.focus)
    fitting = [lead for lead in blog.leads if direction.fit_of_lead(lead) >= least]
    return sorted(fitting, key=direction.fit_of_lead, reverse=True)


def _questions(blog: Blog, options: RunOptions, language: str) -> list[Topic]:
    book = resources.read_table("words/questions")[language]
    tags = [
        word
        for post in newest_first(blog.posts)[:_LATEST_POSTS]
        for word in (post.tags or key_words(post.title))[:1]
    ]
    usual = dict.fromkeys([*blog.preferences.get("interests", []), *tags]) or [book["subject"]]
    subjects = [Direction(options.focus).subject] if options.focus else list(usual)
    rows = book["questions"]
    with speaking(language):
        # The subjects take turns, each with another question.
        return [
            Topic(
                book["title"].format(subject=_capitalised(subject), question=question),
                angle,
                reader,
                say("lead.prompt"),
                kind="prompt",
            )
            for turn in range(len(subjects))
            for place, (angle, reader, question) in enumerate(rows)
            for subject in [subjects[(turn + place) % len(subjects)]]
        ]


def _capitalised(subject: str) -> str:
    """`Sourdough` for `sourdough`, but `iPhone` as it is."""
    return subject[0].upper() + subject[1:] if subject.split()[0].islower() else subject
