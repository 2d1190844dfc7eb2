"""The questions that are put to the blogger, since most posts grow from what no reading can see."""

from contextlib import suppress
from datetime import date

from blog_topics import tools
from blog_topics.errors import Problem, UsageProblem
from blog_topics.models import Note, Outcome
from blog_topics.store.records import Questions, Records
from blog_topics.text import limits
from blog_topics.text.dates import days_since
from blog_topics.text.messages import say, section
from blog_topics.text.plain import own_words
from blog_topics.workspace import Workspace

_QUIET_DAYS = 14  # with no note, after which a run opens with a question


def fixed() -> list[str]:
    """For when there is no model to ask better ones, or nothing to ask about."""
    return list(section("fixed_question").values())


def keep(records: Records, outcome: Outcome) -> None:
    """An offline run's fixed questions never take the place of a model's."""
    if outcome.questions and outcome.engine != "offline":
        with suppress(Problem), records.changing_state() as state:
            state.questions = Questions(outcome.questions, outcome.consent_id, outcome.blog)


def before_a_run(workspace: Workspace, records: Records, still_open: list[str], today: date) -> list[str]:
    notes = tools.read_lately(workspace)
    has_news = any(note.date and days_since(note.date, today) < _QUIET_DAYS for note in notes)
    if has_news or records.state().asked_on == today.isoformat():
        return []
    return still_open if still_open == fixed() else still_open[:1] or [say("question.opening")]


def skip_for(records: Records, today: date) -> None:
    with suppress(Problem), records.changing_state() as state:
        state.asked_on = today.isoformat()


def answer(workspace: Workspace, records: Records, question: str | None, text: str, today: date) -> bool:
    """Only the answer is saved, as the question may have been made from the text of posts."""
    note = Note(today.isoformat(), own_words(text, limits.NOTE_CHARS))
    if not note.text:
        raise UsageProblem("empty")
    added = tools.add_lately(workspace, note)
    with records.changing_state() as state:
        state.questions.open = [other for other in state.questions.open if other != question]
    return added
