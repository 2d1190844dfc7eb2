"""Ask which posts a request may read, and show what has been answered."""

from collections.abc import Iterable

from blog_topics.assistant import Assistant
from blog_topics.models import Post
from blog_topics.privacy import ConsentQuestion
from blog_topics.terminal import display
from blog_topics.terminal.console import Terminal, is_yes
from blog_topics.terminal.topics import read_keys
from blog_topics.text.messages import say


def ask(assistant: Assistant, terminal: Terminal, question: ConsentQuestion | None) -> None:
    if not question:
        return
    ids = [post.id for post in question.posts]
    terminal.print(say("consent.question", whom=question.whom), "cyan")
    display.numbered(terminal, titles(question.posts))
    while True:
        answer = terminal.ask(say("consent.keys"))
        letter, numbers, rest = read_keys(answer)
        if is_yes(answer) or (letter, numbers, rest) == ("a", [], ""):
            assistant.give_consent(question.recipient, ids, everything=letter == "a")
        elif letter == "x" and numbers and not rest and all(1 <= number <= len(ids) for number in numbers):
            assistant.give_consent(question.recipient, ids, [ids[number - 1] for number in numbers])
        elif (letter, numbers, rest) == ("n", [], ""):
            assistant.refuse_consent(question.recipient)
        else:
            continue
        return


def titles(posts: Iterable[Post]) -> list[str]:
    return [say("consent.draft_title", title=post.title) if post.draft else post.title for post in posts]
