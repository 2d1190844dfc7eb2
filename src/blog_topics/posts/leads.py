"""Leads: what the blogger has already half decided to write, each with its evidence."""

import re
from collections.abc import Iterator

from blog_topics.models import Blog, Idea, Lead, Post, Run, Topic, in_turns, newest_first
from blog_topics.posts.library import Library
from blog_topics.text import messages
from blog_topics.text.messages import say
from blog_topics.text.plain import is_chinese, mentions
from blog_topics.text.sentences import clip, sentences, size_of
from blog_topics.text.words import identity, key_of

_QUOTE_SIZE = 80
_OUTLINE_POINTS = 5
_UNTITLED = re.compile(r"(?:untitled|new post|draft|test|未命名|无标题|草稿|测试)?[\W\d]*", re.IGNORECASE)
_LANGUAGE_NAMES = {
    "zh": r"^(zh|cn)\b|中文|汉语|漢語|[简簡繁][体體]|chinese|mandarin",
    "en": r"^en\b|英[文语語]|english",
}


def find_leads(blog: Blog, library: Library, *, with_closed: bool = False) -> list[Lead]:
    """Ideas, drafts and promises take turns, each with its best first. Worded in the current language."""
    closed = [] if with_closed else [*blog.dismissed, *_marked(blog)]
    ideas = [_idea(idea) for idea in sorted(blog.ideas, key=lambda idea: (not idea.is_item, not idea.notes))]
    published = {identity(post.title) for post in blog.posts} if blog.drafts else set()
    drafts = [
        _draft(post)
        for post in newest_first(blog.drafts)
        if not _UNTITLED.fullmatch(post.title) and identity(post.title) not in published
    ]
    promises = []
    if library.index:
        from blog_topics.posts.open_promises import open_promises  # as the index, only for posts with text

        promises = open_promises(blog.posts, library.index, closed)
    keys = {lead.key for lead in closed}
    return in_turns(*([lead for lead in kind if lead.key not in keys] for kind in (ideas, drafts, promises)))


def key_behind(card: Topic) -> str:
    """A card that was written by hand, or by the first release, has no key, and is known by its source."""
    return card.lead or key_of(card.source or card.title)


def _marked(blog: Blog) -> Iterator[Lead]:
    """The leads behind marked topics. An idea outlives the rejection of one wording of it."""
    ideas = {key_of(idea.text) for idea in blog.ideas} if any(run.rejected for run in blog.history) else set()
    for run in blog.history:
        for card in map(run.card, (*run.adopted, *run.published, *run.rejected)):
            if card.title not in run.rejected or key_behind(card) not in ideas:
                yield Lead("idea", card.title, card.source or "", card.quote or "", key_behind(card))


def open_ideas(ideas: list[Idea], history: list[Run], dismissed: list[Lead]) -> list[Idea]:
    """Less those that are dismissed, or whose topic has been published."""
    gone = {lead.key for lead in dismissed}
    gone.update(key_behind(run.card(title)) for run in history for title in run.published)
    return [idea for idea in ideas if not gone or key_of(idea.text) not in gone]


def _idea(idea: Idea) -> Lead:
    why = say("lead.idea_under", heading=idea.heading) if idea.heading else say("lead.idea")
    text = idea.text
    return Lead("idea", text, text, text, key_of(text), why, outline=tuple(idea.notes), context=idea.heading)


def _draft(post: Post) -> Lead:
    lines = sentences(post.text)
    headings = [line[2:] for line in lines if line.startswith("# ")]
    opening = next((line for line in lines if not line.startswith("# ") and size_of(line) > 8), post.title)
    outline = tuple(headings[:_OUTLINE_POINTS]) if headings[1:] else ()
    quote, key = clip(opening, _QUOTE_SIZE), key_of(post.title)
    return Lead(
        "draft", post.title, post.title, quote, key, say("lead.draft"), post, outline, " ".join(post.tags)
    )


# The language that leads and topics are worded in


def language_code(preference: object) -> str | None:
    """`zh` or `en`, if the `language` preference names one of them."""
    named = (code for code, names in _LANGUAGE_NAMES.items() if re.search(names, str(preference or ""), re.I))
    return next(named, None)


def topic_language(blog: Blog, direction: str) -> str:
    if preferred := language_code(blog.preferences.get("language")):
        return preferred
    if is_chinese(direction):
        return "zh"
    titles, ideas = [post.title for post in blog.posts[-200:]], [idea.text for idea in blog.ideas]
    telling = titles or ideas or [note.text for note in blog.lately]  # notes may be in another language
    if not telling:
        return "en" if direction else messages.language.get()
    blog_language = "zh" if sum(map(is_chinese, telling)) * 2 >= len(telling) else "en"
    # "Excel" or "Python" is a name in any language: a Chinese blog that uses it wants Chinese topics.
    labels = {label for post in blog.posts for label in (*post.tags, post.heading)}
    is_a_name = any(mentions(text, direction) for text in (*titles, *ideas, *labels)) or (
        len(direction.split()) == 1 and not direction.islower() and messages.language.get() == "zh"
    )
    return blog_language if not direction or is_a_name else "en"
