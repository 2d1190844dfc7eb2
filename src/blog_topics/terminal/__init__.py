"""The terminal: the commands, and the screens behind the menu's entries."""

from blog_topics.errors import Problem
from blog_topics.text.messages import section


def explain(problem: Problem) -> str:
    """The page shows the same messages, so a menu number or a flag that helps is added only here."""
    return "\n".join(filter(None, (str(problem), section("hint").get(problem.code))))
