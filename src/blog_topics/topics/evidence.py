"""Check what a model says a topic grew from. A card quotes only whole sentences of the blogger's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from blog_topics.models import Blog, Draft, Lead, Note, Post, Topic, newest_first
from blog_topics.text.sentences import clip, ends_in_a_quotation, sentences, size_of
from blog_topics.text.words import identity, key_of

_SHORTEST = 4  # Chinese characters, or as much in letters. Less than this is found anywhere
_LONGEST_QUOTE = 200

Place = Post | Lead | Note  # that a topic may have grown from


def verified(draft: Draft, blog: Blog) -> Draft:
    return replace(draft, topics=[_verified(topic, blog) for topic in draft.topics])


def _verified(topic: Topic, blog: Blog) -> Topic:
    named = _named(topic.source or "", blog)
    bare = replace(topic, source=None, quote=None, lead=key_of(topic.title))
    for place in _places(named, topic.quote, blog) if topic.quote else ():
        text = "\n".join([place.quote, *place.outline]) if isinstance(place, Lead) else place.text
        if quote := _sentences_with(topic.quote or "", text):
            return replace(_from(place, bare), quote=quote)
    return _from(named, bare) if named else bare


def _from(place: Place, topic: Topic) -> Topic:
    if isinstance(place, Note):
        return replace(topic, source=place.text, quote=place.text)
    if isinstance(place, Post):
        return replace(topic, source=place.title, path=place.path)
    return replace(topic, source=place.source, path=place.path, lead=place.key)


def _places(named: Place | None, quote: str, blog: Blog) -> Iterator[Place]:
    """Where to look for a quotation, the likeliest first."""
    yield from blog.lately
    yield from (lead for lead in (*blog.leads, *blog.dismissed) if lead.kind != "draft")
    if isinstance(named, Post):
        yield from (post for post in newest_first(blog.posts) if post.title == named.title)
    ids = {passage.post_id for passage in blog.passages(quote)}
    yield from (post for post in blog.posts if post.id in ids and not post.mark)


def _named(claimed: str, blog: Blog) -> Place | None:
    """A model may copy a line whole, with its date, tags or notes, or only a part of it."""
    if not claimed:
        return None
    places: dict[str, Place] = {note.text: note for note in blog.lately}
    places |= {lead.source: lead for lead in (*blog.dismissed, *blog.leads) if lead.kind != "promise"}
    places |= {post.title: post for post in blog.posts}
    if claimed in places:
        return places[claimed]
    held = [
        name for name in places if len(name) >= 2 and name in claimed and size_of(name) * 4 > size_of(claimed)
    ]
    # The first letters are a cheap filter for a very long archive. A part never stands for a draft, as the
    # card would then show more of its title than the model had.
    wanted, drafts = identity(claimed.partition(" (notes: ")[0]), {post.title for post in blog.drafts}
    alike = (name for name in places if claimed[:2].lower() in name.lower() and name not in drafts)
    holding = (name for name in alike if len(wanted) >= _SHORTEST and wanted in identity(name))
    return places.get(next(holding, None) or max(held, key=len, default=""))


def _sentences_with(quote: str, text: str) -> str | None:
    """The whole sentences that hold these words. Punctuation and case may differ, and "…" may skip some."""
    parts = [letters for part in re.split(r"…+|\.{3,}", quote) if (letters := re.findall(r"[^\W_]", part))]
    if size_of("".join(letter for part in parts for letter in part)) < _SHORTEST:
        return None
    pattern = r"(?s:.{0,200}?)".join(r"[\W_]{0,6}".join(map(re.escape, part)) for part in parts)
    own = "\n".join(line.removeprefix("# ") for line in text.splitlines() if not line.startswith("> "))
    if not (found := re.search(pattern, own, re.IGNORECASE)):
        return None
    touched, end = [], own.rfind("\n", 0, found.start()) + 1
    if ends_in_a_quotation(own[end : found.start()]) and ends_in_a_quotation(own[end : found.end()]):
        return None
    for sentence in sentences(own[end : found.end() + 3 * _LONGEST_QUOTE]):
        start = own.index(sentence, end)
        end = start + len(sentence)
        if start < found.end() and end > found.start():
            touched.append((start, end))
    return clip(" ".join(own[touched[0][0] : touched[-1][1]].split()), _LONGEST_QUOTE) if touched else None
