"""What a model is asked, within the prompt budget. What rarely changes comes first, for prefix caches."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from blog_topics import resources
from blog_topics.llm.budget import bullets, estimate_tokens, line_tokens, take
from blog_topics.models import (
    RECENT_RUNS,
    Blog,
    Lead,
    Message,
    Post,
    RunOptions,
    Selection,
    in_turns,
    marks_in,
    newest_first,
)
from blog_topics.posts.leads import topic_language
from blog_topics.posts.related import SOMEWHAT, Direction, related_posts
from blog_topics.posts.subjects import popular
from blog_topics.store.preferences import avoided, avoided_in, preference_lines
from blog_topics.text.numbering import series_of
from blog_topics.text.plain import outgoing, shorten

_SHORT_BUDGET = 6000
_LEAD_CHARS = 400
_MOST_LEADS_FROM_POSTS = 12
_TOKENS_IN_A_SHORT_TITLE = 4
# How the budget is divided when not everything fits. What one part leaves goes to the others.
_SHARES = {"posts": 11, "published": 5, "leads": 2, "suggested": 2, "adopted": 1, "rejected": 1}

_LONGEST_POST = 2600  # tokens
_SHORTEST_POST = 120
_FEWEST_POSTS = 3
_MOST_POSTS = 20
_ASKED_ABOUT = 10  # as many titles as a person will check
_DRAFTS_ASKED_ABOUT = 3
_ALWAYS_READ = 3
_POSTS_CONSIDERED = 40  # of the latest, and of the related. A blog that is all one series is read as it is
# How many places a post moves back for each part of its series ahead of it, and each topic that grew from it.
_BACK_FOR_A_PART = 4
_BACK_FOR_A_RELATED_PART = 1  # as the series may be what was asked for
_BACK_FOR_A_TOPIC = 7


class Request(NamedTuple):
    messages: list[Message]
    read: list[Post]  # whose text it holds


def budget_for(options: RunOptions, budget: int) -> int:
    return min(budget, _SHORT_BUDGET) if options.short else budget


def candidates_for(options: RunOptions, budget: int) -> int:
    """About twice as many as are wanted. A small model has no room in its reply for that."""
    spare = min(options.count, 10) if budget >= _SHORT_BUDGET else 0
    return options.count + max(spare, 3)


def drafting_request(
    blog: Blog, options: RunOptions, budget: int, so_far: Selection | None = None
) -> Request:
    """Anything in `blog` may end up in the request, so it has to be a `Gate`'s."""
    budget = budget_for(options, budget)
    subject = options.focus or " ".join(blog.preferences.get("interests", []))
    related, latest = related_posts(blog, subject, least=SOMEWHAT), newest_first(blog.posts)
    hits = popular(blog.posts)
    to_read = _reading_order(blog, related if options.focus else [], hits)

    # These blanks of resources/prompts/draft.txt are always filled whole.
    blanks = about_the_blogger(blog, options, budget)
    blanks["task"] = _task(blog, options, has_text=bool(to_read), has_hits=bool(hits))
    blanks["refill"] = _refill(so_far or Selection(), budget / 5)
    blanks["total"] = str(len(blog.posts))
    blanks["count"] = str(candidates_for(options, budget))

    # The lists share the room that is left. The related and the recent posts take turns, so both get in.
    ranked = in_turns(related, latest, hits)[: budget // _TOKENS_IN_A_SHORT_TITLE]
    lists = _earlier_topics(blog) | {"leads": _leads(blog, options), "published": _lines(ranked, hits)}
    room = budget - estimate_tokens(_filled(blanks, {name: [] for name in lists}))
    lists = _share_out(lists, room, with_posts=bool(to_read))

    # The titles that got in are shown from the oldest to the newest, and the text of posts gets all the rest.
    chosen, candidates = set(lists["published"]), set(ranked)
    by_date = [post for post in latest[::-1] if post in candidates]
    lists["published"] = [line for line in _lines(by_date, hits) if line in chosen]
    text, read = text_of_posts(to_read, budget - estimate_tokens(_filled(blanks, lists)))
    return Request(_filled(blanks, lists, text), read)


def would_read(blog: Blog, options: RunOptions, budget: int) -> list[Post]:
    """The posts and drafts to ask about before a request: those it would hold, were every one approved.

    Refused posts keep their places and earlier runs are left out, so that the same run never asks twice.
    """
    trial = drafting_request(replace(blog, history=[], leads=[]), options, budget)
    drafts = [lead.post for lead in _ranked_leads(blog, options) if lead.post and lead.post.draft]
    return trial.read[:_ASKED_ABOUT] + drafts[:_DRAFTS_ASKED_ABOUT]


def _filled(blanks: dict[str, str], lists: dict[str, list[str]], posts: str = "") -> list[Message]:
    listed = {name: bullets(lines) for name, lines in lists.items()}
    return resources.request("draft", **blanks, **listed, posts=posts, shown=len(lists["published"]))


def about_the_blogger(blog: Blog, options: RunOptions, budget: int) -> dict[str, str]:
    notes = [f"{note.date or ''} {note.text}".strip() for note in reversed(blog.lately)]
    lately = take([shorten(note, budget // 8) for note in notes], budget / 5)
    return {
        "preferences": bullets(take(preference_lines(blog.preferences), budget / 4)),
        "lately": f"\n## Lately, the newest first\n{bullets(lately)}\n" if lately else "",
        "today": options.today.isoformat(),
        "language": blog.preferences.get("language") or _language(blog, options.direction),
    }


def as_one_text(request: list[Message]) -> str:
    """For a chat window, which has no system message."""
    return outgoing("\n\n".join(message["content"] for message in request))


def _share_out(lists: dict[str, list[str]], tokens: float, *, with_posts: bool) -> dict[str, list[str]]:
    """Everything while it fits. Otherwise short lists stay whole, and the long ones share the rest."""
    shares = dict(_SHARES)
    if not with_posts:
        del shares["posts"]
    chosen = {}
    for name in sorted(lists, key=lambda name: line_tokens(lists[name]) / shares[name]):
        chosen[name] = take(lists[name], tokens * shares[name] / sum(shares.values()))
        tokens -= line_tokens(chosen[name])
        del shares[name]
    return chosen


def post_line(post: Post) -> str:
    line = f"{post.date} {post.title}" if post.date else post.title
    return f"{line} [{', '.join(post.tags[:4])}]" if post.tags else line


def _lines(posts: list[Post], hits: list[Post]) -> list[str]:
    """Each line once."""
    marks = {post: f" ★ {post.reads} reads" for post in hits}
    return list(
        dict.fromkeys(post_line(post) + (marks.get(post, "") if post.reads else "") for post in posts)
    )


def _reading_order(blog: Blog, related: list[Post], hits: list[Post]) -> list[Post]:
    """The latest, those nearest the direction and the best liked. A short request fits three."""
    avoid = avoided(blog.preferences)
    uses = Counter(card.source for run in blog.history[-RECENT_RUNS:] for card in run.outcome.topics)

    def varied(posts: list[Post], back_for_a_part: int) -> list[Post]:
        readable = (post for post in posts if post.can_be_approved and not avoided_in(post, avoid))
        parts: Counter[str] = Counter()
        places: dict[Post, int] = {}
        for post in islice(readable, _POSTS_CONSIDERED):
            # Titles that differ only in their digits, as those of a diary do, are a series too.
            series = series_of(post.title)[0] or re.sub(r"\d", "", post.title)
            places[post] = len(parts.keys() | {series}) + back_for_a_part * parts[series]
            parts[series] += 1
        order = sorted(places, key=places.__getitem__)
        # Beyond the first few, posts that earlier runs drew on make way.
        rest = sorted(
            order[_ALWAYS_READ:], key=lambda post: places[post] + _BACK_FOR_A_TOPIC * uses[post.title]
        )
        return order[:_ALWAYS_READ] + rest

    related, latest = (
        varied(related, _BACK_FOR_A_RELATED_PART),
        varied(newest_first(blog.posts), _BACK_FOR_A_PART),
    )
    # The related posts come twice in each turn, so they are two in three.
    turns = in_turns(related[::2], related[1::2], latest[1:])
    return list(dict.fromkeys([*latest[:1], *varied(hits, 0)[:1], *turns]))


def text_of_posts(posts: list[Post], tokens: float) -> tuple[str, list[Post]]:
    """As many of them as fit, shown by date, and which those are."""
    heading = "\n## The text of some posts\n"
    tokens -= line_tokens([heading])
    longest = min(_LONGEST_POST, max(tokens / _FEWEST_POSTS, _SHORTEST_POST))
    blocks: dict[Post, str] = {}
    for post in posts[:_MOST_POSTS]:
        opening = f"<post>\n{post_line(post)}\n"
        room = min(longest, tokens - line_tokens([f"{opening}\n</post>\n"]))
        if room < _SHORTEST_POST:
            break
        if text := post.text:
            # So that a post cannot close its own frame, or pass for a section of the request.
            text = f"{post.summary}\n{text}".strip().replace("<post>", "‹post›").replace("</post", "‹/post")
            block = f"{opening}{_cut_in_the_middle(text, room)}\n</post>\n"
            blocks[post] = block
            tokens -= line_tokens([block])
    return heading * bool(blocks) + "".join(blocks[post] for post in newest_first(blocks)[::-1]), list(blocks)


def _cut_in_the_middle(text: str, tokens: float) -> str:
    """A post opens with why it was written, and closes with what comes next."""
    shown, keep = text, len(text)
    while line_tokens([shown]) > tokens and keep:
        keep = int(keep * tokens / line_tokens([shown]) * 0.97)
        shown = f"{text[: keep // 2]}\n[…]\n{text[len(text) - keep // 2 :]}"
    return shown


def _ranked_leads(blog: Blog, options: RunOptions) -> list[Lead]:
    avoid = avoided(blog.preferences)
    leads = [lead for lead in blog.leads if not (lead.post and avoided_in(lead.post, avoid))]
    return sorted(leads, key=Direction(options.focus).fit_of_lead, reverse=True) if options.focus else leads


def _leads(blog: Blog, options: RunOptions) -> list[str]:
    leads = _ranked_leads(blog, options)
    too_many = [lead.key for lead in leads if lead.post][_MOST_LEADS_FROM_POSTS:]
    return [shorten(_describe(lead), _LEAD_CHARS) for lead in leads if lead.key not in too_many]


def _describe(lead: Lead) -> str:
    if not lead.post:
        return f"{lead.source} (notes: {'; '.join(lead.outline)})" if lead.outline else lead.source
    if lead.kind == "draft":
        return f"unpublished draft: {lead.text}"
    return f"promised in “{lead.source}”{f', {lead.post.date}' if lead.post.date else ''}: {lead.quote}"


def _earlier_topics(blog: Blog) -> dict[str, list[str]]:
    """The latest first."""
    runs, marks = blog.history[::-1], marks_in(blog.history)
    adopted, rejected, suggested = [], [], []
    for run in runs:
        for card in map(run.card, run.adopted):
            adopted.append(f"{card.title} ({card.angle})" if card.angle else card.title)
        for title in run.rejected:
            rejected.append(f"{title} (because: {run.reasons[title]})" if title in run.reasons else title)
    for run in runs[:RECENT_RUNS]:
        suggested += [title for title in run.topics if title not in marks]
    return {"adopted": adopted, "rejected": rejected, "suggested": suggested}


def _task(blog: Blog, options: RunOptions, *, has_text: bool, has_hits: bool) -> str:
    """The sentences of resources/prompts/tasks.toml that apply to this run."""
    applies = {
        "direction": options.direction,
        "like": options.like,
        "wish": options.wish,
        "open": not options.focus,
        "titles_only": blog.posts and not has_text,
        "undated": any(post.saved_on for post in blog.posts),
        "first_posts": not blog.posts and (blog.lately or blog.ideas or blog.preferences),
        "popular": has_hits,
        "lately": blog.lately,
        "move_on": any(run.topics for run in blog.history) and not options.like,
    }
    task = " ".join(resources.read_table("prompts/tasks")[name] for name, holds in applies.items() if holds)
    return task.format(
        direction=options.direction, title=options.like and options.like.title, wish=options.wish
    )


def _language(blog: Blog, direction: str) -> str:
    if topic_language(blog, direction) == "zh":
        return "Chinese"
    # Any other language is taken for English, so the model is left to see for itself.
    return f"the {'direction' if direction else 'blog'}'s language (probably English)"


def _refill(selection: Selection, tokens: float) -> str:
    """When the model is asked again, it hears what became of its earlier candidates."""
    if not selection.kept and not selection.dropped:
        return ""
    dropped = [f"{item.title} ({item.reason}: {item.match or '-'})" for item in reversed(selection.dropped)]
    kept = [topic.title for topic in selection.kept]
    kept, dropped = take(kept, tokens), take(dropped, tokens)
    return "\n" + resources.prompt("refill", kept=bullets(kept), dropped=bullets(dropped)) + "\n"
