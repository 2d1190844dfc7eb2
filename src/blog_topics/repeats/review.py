"""Have I written this? The local check, and the model's review where there is one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from blog_topics import resources
from blog_topics.errors import Problem
from blog_topics.llm.budget import bullets, estimate_tokens, line_tokens, take
from blog_topics.llm.model import Model
from blog_topics.llm.replies import Reply, json_values, list_of, object_of
from blog_topics.models import Blog, Message, Passage, Topic, Verdict, in_turns
from blog_topics.posts.related import posts_on
from blog_topics.privacy import Gate
from blog_topics.repeats import scoring
from blog_topics.repeats.archive import Archive
from blog_topics.repeats.sieve import Review
from blog_topics.reporter import Reporter
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line
from blog_topics.text.sentences import clip, clip_start
from blog_topics.text.words import identity

_MOST_IN_ONE_REVIEW = 50
_MOST_WITH_PASSAGES = 15
_NEAREST_EACH = 40
_PASSAGE_SHARE = 0.55  # of the budget
_SHORTEST_PASSAGE = 35
_BEFORE_A_QUOTE, _AFTER_A_QUOTE = 150, 300
_TITLE = {"type": "string", "maxLength": 200}
_REPEAT = object_of({"candidate": _TITLE, "match": _TITLE})


def local_verdict(title: str, published: Archive, blog: Blog) -> Verdict:
    match = published.closest(title)
    return Verdict(
        title=title,
        repeat=bool(match and match.repeat),
        match=match.title if match and match.repeat else None,
        score=round(match.score, 4) if match else 0.0,
        nearest=match.title if match and match.near else None,
        reviewed=False,
        passages=blog.passages(title),
        related=[post.title for post in posts_on(blog, title)],
    )


def reviewed(
    local: list[Verdict], published: Archive, gate: Gate, model: Model, reporter: Reporter
) -> list[Verdict]:
    budget = model.connection.prompt_tokens
    verdicts = {verdict.title: verdict for verdict in local}
    waiting = [title for title, verdict in verdicts.items() if verdict.score < scoring.SAME]
    most = _MOST_WITH_PASSAGES if any(post.id for post in gate.blog.posts) else _MOST_IN_ONE_REVIEW
    while waiting and published.titles:
        # A long file goes in several batches, each leaving most of the budget to the old titles.
        batch = take(waiting[:most], budget / 6) or waiting[:1]
        waiting = waiting[len(batch) :]
        topics = [Topic(title) for title in batch]
        said = review(model, reporter, topics, gate, [published], budget, twins=False)
        if said.unread == set(batch):
            break
        seen = len(said.shown.intersection(published.titles))
        for title in set(batch) - said.unread:
            before, match = verdicts[title], said.matches.get(title)
            verdicts[title] = replace(
                before,
                repeat=bool(match),
                match=match,
                # The score only orders, so every repeat stands above every new title.
                score=max(before.score, 0.9) if match else min(before.score, scoring.REPEAT - 0.01),
                nearest=match or before.nearest,
                reviewed=True,
                seen=seen,
                total=len(published.titles),
            )
    return [verdicts[verdict.title] for verdict in local]


def review(
    model: Model,
    reporter: Reporter,
    topics: list[Topic],
    gate: Gate,
    archives: Sequence[Archive],
    budget: int,
    avoid: Sequence[str] = (),
    *,
    twins: bool,
) -> Review:
    """`archives` are the old titles, the published first. With `twins`, a candidate may match another."""
    candidates = [topic.title for topic in topics]
    passages = {topic.title: _passages_for(topic, gate.blog) for topic in topics}
    excerpts = _excerpts(passages, budget * _PASSAGE_SHARE)

    def request(old_titles: list[str]) -> list[Message]:
        lists = {"old": bullets(old_titles), "avoid": bullets(avoid), "candidates": bullets(candidates)}
        aside = "" if twins else resources.prompt("review_apart")
        return resources.request("review", **lists, passages=excerpts, aside=aside)

    old = _old_titles(candidates, archives, budget - estimate_tokens(request([])))
    schema = object_of({"repeats": list_of(_REPEAT, 0, len(candidates))})
    try:
        with reporter.working(say("progress.reviewing")):
            items = model.ask_json(gate.release(request(old)), schema, _items, tries=1)
    except Problem as problem:
        reporter.warn(say("warning.review_failed", problem=problem))
        return Review(unread=set(candidates))

    quoted = [passage.title for found in passages.values() for passage in found]
    known = [*avoid, *old, *quoted]
    matches, unread = _read(items, candidates, known, twins)
    if unread:
        reporter.warn(say("warning.review_unclear"))
    covered = {title for title, match in matches.items() if match in quoted and not archives[0].has(title)}
    return Review(matches, covered, unread, set(known))


def _passages_for(topic: Topic, shared: Blog) -> list[Passage]:
    """The place that a topic grew from comes first, as that is the likeliest to have said it all."""
    found = shared.passages(topic.title, loosely=True)
    text = next(
        (
            post.text
            for post in shared.posts
            if topic.quote and (post.title, post.path) == (topic.source, topic.path)
        ),
        "",
    )
    if not (topic.quote and topic.source and topic.path) or (start := text.find(topic.quote[:20])) < 0:
        return found
    around = clip_start(text[:start], _BEFORE_A_QUOTE) + clip(text[start:], _AFTER_A_QUOTE)
    return [Passage(topic.source, topic.path, topic.quote, one_line(around)), *found]


def _excerpts(passages: dict[str, list[Passage]], tokens: float) -> str:
    """With a small budget, fewer and shorter."""
    for most in (4, 2, 1):
        size = int(tokens / (sum(len(found[:most]) for found in passages.values()) or 1)) - 35
        if size >= _SHORTEST_PASSAGE:
            break
    blocks = [
        f"For “{title}”:\n"
        + bullets(f"In “{p.title}”: {clip(_around_quote(p, size), size)}" for p in found[:most])
        for title, found in passages.items()
        if found
    ]
    chosen = take(blocks, tokens)
    return "\n" + resources.prompt("review_passages", passages="\n\n".join(chosen)) + "\n" if chosen else ""


def _around_quote(passage: Passage, size: int) -> str:
    fits = clip(passage.text, size) == passage.text
    return passage.text if fits else passage.text[max(passage.text.find(passage.quote[:20]), 0) :]


def _old_titles(candidates: list[str], archives: Sequence[Archive], tokens: int) -> list[str]:
    """All of them while they fit, otherwise each candidate's nearest and then the latest."""
    everything = list(dict.fromkeys(title for archive in archives for title in archive.titles))
    if len(everything) <= tokens and line_tokens(everything) <= tokens:
        return everything
    nearest = [archive.related(candidate, _NEAREST_EACH) for archive in archives for candidate in candidates]
    # A paraphrase shares no word with its original, so the rest of the room goes to titles that are not near.
    return take([*in_turns(*nearest), *reversed(everything)], tokens)


def _items(reply: Reply) -> list[Any] | None:
    """None unless the reply is whole: half a review would read as "no repeats" for the other half."""
    for value in [] if reply.cut_off else json_values(reply.answer):
        if isinstance(value, dict) and isinstance(repeats := value.get("repeats"), list):
            return repeats
    return None


def _read(
    items: list[Any], candidates: list[str], known: list[str], twins: bool
) -> tuple[dict[str, str], set[str]]:
    """The matches that can be made out, and the candidates that the reply leaves in doubt."""
    matches: dict[str, str] = {}
    unread: set[str] = set()
    for item in items:
        fields = item if isinstance(item, dict) else {"candidate": item}
        values = [*fields.values(), None, None]  # a model may give the two fields names of its own
        candidate = _among(fields.get("candidate", values[0]), candidates)
        if not candidate:
            unread.update(candidates)  # any of them may have been meant
            continue
        rivals = [title for title in candidates if twins and title != candidate]
        match = _among(fields.get("match", values[1]), known + rivals)
        if not match:
            unread.add(candidate)
        elif match in known:
            matches[candidate] = match
        else:  # whichever way round it was reported, the first of a pair stays
            first, second = sorted((candidate, match), key=candidates.index)
            matches.setdefault(second, first)
    return matches, unread - matches.keys()


def _among(named: object, titles: list[str]) -> str | None:
    """The title that was meant, though it may be respelt, numbered or followed by a remark."""
    if not isinstance(named, str):
        return None
    if (named := one_line(named)) in titles:
        return named
    wanted = identity(named)
    spelled = {identity(title): title for title in titles}
    if wanted in spelled:
        return spelled[wanted]
    # A short title could be any part of a longer text, so it has to stand apart there.
    inside = [
        title
        for letters, title in spelled.items()
        if letters in wanted
        and (len(letters) >= 8 or re.search(rf"(?<!\w){re.escape(title)}(?!\w| \w)", named))
    ]
    return max(inside, key=len, default=None)
