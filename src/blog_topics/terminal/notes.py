"""The blogger's ideas and news: list them, add one, and put the assistant's questions."""

from collections.abc import Sequence

from blog_topics.assistant import Assistant
from blog_topics.errors import UsageProblem
from blog_topics.models import Idea, IdeaResult, Lead, Note
from blog_topics.terminal import display
from blog_topics.terminal.console import Terminal
from blog_topics.text.messages import say
from blog_topics.text.words import key_of
from blog_topics.topics import cards

_NEWS_SHOWN = 3


def manage(assistant: Assistant, terminal: Terminal) -> None:
    """Dismissed ones come last, to be brought back. Numbers hold until the screen is left."""
    rows = {key_of(idea.text): describe_idea(idea) for idea in assistant.ideas()}
    rows |= {lead.key: describe_lead(lead) for lead in assistant.leads() if lead.kind != "idea"}
    terminal.print(say("list.notes", count=len(rows)), "bold")
    rows |= {lead.key: say("list.dismissed", text=lead.text) for lead in assistant.memory.dismissed()}
    pages = display.Pages(terminal, display.with_numbers(rows.values()), size=10)
    pages.show()
    if news := assistant.lately()[-_NEWS_SHOWN:]:
        terminal.print(say("label.lately_heading"), "bold")
    for note in news:
        terminal.print(describe_note(note), most_lines=1)
    names = ["news", *(["dismiss", "undismiss"] if rows else [])]
    display.keys(terminal, names)

    for keys in terminal.answers(say("ask.jot")):
        with terminal.showing_problems():
            if keys.alone == "n":
                pages.show()
            elif keys.alone == "a":
                ask_questions(assistant, terminal, [*assistant.questions(), say("ask.any_news")])
            elif keys.picks("x"):
                dismiss(assistant, terminal, keys.among(list(rows)))
                terminal.notice(say("next.undo", number=keys.numbers[0]))
            elif keys.picks("u"):
                for key in keys.among(list(rows)):
                    terminal.print(
                        say("done.undismissed" if assistant.memory.undismiss(key) else "done.unchanged")
                    )
            elif keys.words.strip("?？"):
                for line in filter(str.strip, keys.typed.splitlines()):
                    add_idea(assistant, terminal, line)
            else:
                terminal.warn(say("error.not_a_choice"))
                display.keys(terminal, names)


def add_idea(assistant: Assistant, terminal: Terminal, text: str) -> IdeaResult:
    result = assistant.add_idea(text)
    terminal.print(cards.describe_idea(result), "yellow" if result.written_as or result.noted_as else "green")
    return result


def dismiss(assistant: Assistant, terminal: Terminal, ids: list[str]) -> list[str]:
    texts = assistant.dismiss(ids)
    for text in texts:
        terminal.print(say("done.dismissed", text=text), "green")
    return texts


def ask_opening(assistant: Assistant, terminal: Terminal) -> None:
    """Most posts come from something new, which no reading of the old ones can see."""
    if terminal.can_ask and (questions := assistant.opening_questions()):
        ask_questions(assistant, terminal, questions)
        assistant.skip_opening_today()


def ask_questions(assistant: Assistant, terminal: Terminal, questions: Sequence[str]) -> bool:
    """True if any was answered."""
    is_answered = False
    for question in questions:
        terminal.print(f"\n{question}", "bold")
        if question == questions[0]:
            terminal.notice(say("ask.questions"))
        for keys in terminal.answers(say("ask.question")):
            try:
                assistant.add_lately(keys.typed, question)
            except UsageProblem as problem:
                terminal.warn(str(problem))
            else:
                terminal.print(say("done.lately"), "green")
                is_answered = True
                break
    return is_answered


def describe_idea(idea: Idea) -> str:
    return "\n".join([idea.text, *([" / ".join(idea.notes)] if idea.notes else [])])


def describe_lead(lead: Lead) -> str:
    origin = cards.origin(lead.text, lead.source, lead.quote)
    return f"[{say(f'kind.{lead.kind}')}] {lead.text}\n{origin}".strip()


def describe_note(note: Note) -> str:
    return f"{note.date or '-'}  {note.text}"
