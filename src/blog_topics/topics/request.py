"""What a model is asked, within the prompt budget. What rarely changes comes first, for prefix caches."""

from collections import Counter
from datetime import date

from blog_topics import resources
from blog_topics.errors import UsageProblem
from blog_topics.llm.budget import bullets, estimate_tokens, line_tokens, take
from blog_topics.memory import Memory
from blog_topics.models import (
    MOST_TOPICS,
    RECENT_RUNS,
    Blog,
    Lead,
    Message,
    Order,
    Picks,
    Post,
    in_turns,
    marks_in,
    newest_first,
)
from blog_topics.posts.reading import topic_language
from blog_topics.posts.related import SOMEWHAT, Direction, related_posts
from blog_topics.posts.sharing import HELD_BACK, Sharing
from blog_topics.store.preferences import preference_lines
from blog_topics.text.plain import outgoing, own_words, shorten

_SHORT_BUDGET = 6000
_LEAD_CHARS = 400
_MOST_LEADS_FROM_POSTS = 12
_TOKENS_IN_A_SHORT_TITLE = 4
# How the budget is divided when not everything fits. What one part leaves goes to the others.
_SHARES = {"posts": 11, "published": 5, "leads": 2, "suggested": 2, "adopted": 1, "rejected": 1}

_LONGEST_POST = 2600  # tokens
_SHORTEST_POST = 120
_FEWEST_POSTS = 3
_PLACES_BACK = 7  # that a post moves for each earlier topic which grew from it


def order_for(
    memory: Memory,
    today: date,
    direction: str,
    count: int,
    like: int | None = None,
    run_id: int | None = None,
    sharing: Sharing | None = None,
    short: bool = False,
) -> Order:
    """What is asked for, checked before anything is read. `sharing` is for whoever will be shown it."""
    if not 1 <= count <= MOST_TOPICS:
        raise UsageProblem("bad_count", most=MOST_TOPICS)
    direction, liked = own_words(direction), None
    if like is not None:
        run = memory.run(run_id)
        run.topic(like)  # refuses a number that the run does not have
        if sharing:
            sharing.require(run, like)
        liked = memory.cards(run).topics[like - 1]
        if liked.kind == "prompt" and not liked.source:  # only a question about its run's direction
            direction = direction or run.direction or ""
    return Order(direction, count, liked, today, short)


def budget_for(order: Order, budget: int) -> int:
    return min(budget, _SHORT_BUDGET) if order.short else budget


def candidates_for(order: Order, budget: int) -> int:
    """About twice as many as are wanted. A small model has no room in its reply for that."""
    spare = min(order.count, 10) if budget >= _SHORT_BUDGET else 0
    return order.count + max(spare, 3)


def drafting_request(shared: Blog, order: Order, budget: int, picks: Picks | None = None) -> list[Message]:
    """`shared` has come through the exit, so all of it may be sent."""
    budget = budget_for(order, budget)
    subject = order.focus or " ".join(shared.preferences.get("interests", []))
    related = related_posts(shared, subject, least=SOMEWHAT)
    latest = newest_first(shared.posts)

    # These blanks of resources/prompts/draft.txt are always filled whole.
    blanks = about_the_blogger(shared, order, budget)
    blanks["task"] = _task(shared, order)
    blanks["refill"] = _refill(picks or Picks(), budget / 5)
    blanks["total"] = str(len(shared.posts))
    blanks["count"] = str(candidates_for(order, budget))

    # The lists share the room that is left. The related and the recent posts take turns, so both get in.
    ranked = in_turns(related, latest)[: budget // _TOKENS_IN_A_SHORT_TITLE]
    lists = _earlier_topics(shared)
    lists["leads"] = _leads(shared, order)
    lists["published"] = _lines(ranked)
    room = budget - estimate_tokens(_filled(blanks, {name: [] for name in lists}))
    lists = _share_out(lists, room, with_posts=bool(shared.folder))

    # The titles that got in are shown from the oldest to the newest.
    chosen = set(lists["published"])
    lists["published"] = [line for line in _lines(latest[::-1]) if line in chosen]
    request = _filled(blanks, lists)
    if not shared.folder:
        return request

    # The text of posts gets all the rest.
    to_read = _reading_order(shared, related if order.focus else [])
    return _filled(blanks, lists, text_of_posts(to_read, budget - estimate_tokens(request)))


def _filled(blanks: dict[str, str], lists: dict[str, list[str]], posts: str = "") -> list[Message]:
    listed = {name: bullets(lines) for name, lines in lists.items()}
    return resources.request("draft", **blanks, **listed, posts=posts, shown=len(lists["published"]))


def about_the_blogger(shared: Blog, order: Order, budget: int) -> dict[str, str]:
    notes = [f"{note.date or ''} {note.text}".strip() for note in reversed(shared.lately)]
    lately = take([shorten(note, budget // 8) for note in notes], budget / 5)
    return {
        "preferences": bullets(take(preference_lines(shared.preferences), budget / 4)),
        "lately": f"\n## Lately, the newest first\n{bullets(lately)}\n" if lately else "",
        "today": order.today.isoformat(),
        "language": shared.preferences.get("language") or _language(shared, order.direction),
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


def _lines(posts: list[Post]) -> list[str]:
    """Each line once, as a dict keeps one of each key, in order."""
    return list(dict.fromkeys(post_line(post) for post in posts))


def _reading_order(shared: Blog, related: list[Post]) -> list[Post]:
    """The latest, and those nearest the direction. Posts that earlier runs drew on make way for others."""
    uses: Counter[str] = Counter()
    for run in shared.history[-RECENT_RUNS:]:
        uses.update(run.sources.values())
    # The related posts come twice in each turn, so they are two in three.
    places: dict[Post, int] = {}
    for post in in_turns(related[::2], newest_first(shared.posts), related[1::2]):
        if post.path and post not in places:
            places[post] = len(places) + _PLACES_BACK * uses[post.title]
    return sorted(places, key=lambda post: places[post])


def text_of_posts(posts: list[Post], tokens: float) -> str:
    """As many of them as fit, shown by date."""
    heading = "\n## The text of some posts\n"
    tokens -= line_tokens([heading])
    longest = min(_LONGEST_POST, max(tokens / _FEWEST_POSTS, _SHORTEST_POST))
    blocks: list[tuple[str, str]] = []
    for post in posts:
        opening = f"<post>\n{post_line(post)}\n"
        room = min(longest, tokens - line_tokens([f"{opening}\n</post>\n"]))
        if room < _SHORTEST_POST:
            break
        if text := post.text:
            # So that a post cannot close its own frame, or pass for a section of the request.
            text = f"{post.summary}\n{text}".strip().replace("<post>", "‹post›").replace("</post", "‹/post")
            block = f"{opening}{_cut_in_the_middle(text, room)}\n</post>\n"
            blocks.append((post.date or "", block))
            tokens -= line_tokens([block])
    return heading + "".join(block for _, block in sorted(blocks)) if blocks else ""


def _cut_in_the_middle(text: str, tokens: float) -> str:
    """A post opens with why it was written, and closes with what comes next."""
    shown, keep = text, len(text)
    while line_tokens([shown]) > tokens and keep:
        keep = int(keep * tokens / line_tokens([shown]) * 0.97)
        shown = f"{text[: keep // 2]}\n[…]\n{text[len(text) - keep // 2 :]}"
    return shown


def _leads(shared: Blog, order: Order) -> list[str]:
    """Revisits are left out: they are a guess from a title, which the model can make for itself."""
    leads = [lead for lead in shared.leads if lead.kind != "revisit"]
    if order.focus:
        leads.sort(key=Direction(order.focus).fit_of_lead, reverse=True)
    from_posts = [lead.key for lead in leads if lead.kind != "idea"]
    too_many = set(from_posts[_MOST_LEADS_FROM_POSTS:])
    return [shorten(_describe(lead), _LEAD_CHARS) for lead in leads if lead.key not in too_many]


def _describe(lead: Lead) -> str:
    when = f", {lead.date}" if lead.date else ""
    if lead.kind == "idea":
        return f"{lead.source} (notes: {'; '.join(lead.outline)})" if lead.outline else lead.source
    if lead.kind == "promise":
        return f"promised in “{lead.source}”{when}: {lead.quote}"
    if lead.kind == "sequel":
        return f"due after “{lead.source}”{when}: {lead.text}"
    if lead.kind == "draft":
        return f"unpublished draft{when}: {lead.text}"
    return f"published but unfinished{when}: {lead.text}"


def _earlier_topics(shared: Blog) -> dict[str, list[str]]:
    """The latest first."""
    runs, marks = shared.history[::-1], marks_in(shared.history)
    adopted, rejected, suggested = [], [], []
    for run in runs:
        for title in run.adopted:
            adopted.append(f"{title} ({run.angles[title]})" if title in run.angles else title)
        for title in run.rejected:
            rejected.append(f"{title} (because: {run.reasons[title]})" if title in run.reasons else title)
    for run in runs[:RECENT_RUNS]:
        suggested += [title for title in run.topics if title not in marks and title != HELD_BACK]
    return {"adopted": adopted, "rejected": rejected, "suggested": suggested}


def _task(shared: Blog, order: Order) -> str:
    """The sentences of resources/prompts/tasks.toml that apply to this run."""
    applies = {
        "direction": order.direction,
        "like": order.like,
        "open": not order.focus,
        "titles_only": shared.posts and not shared.folder,
        "first_posts": not shared.posts and (shared.lately or shared.ideas or shared.preferences),
        "lately": shared.lately,
        "move_on": shared.history and not order.like,
    }
    sentences = [resources.read_table("prompts/tasks")[name] for name, holds in applies.items() if holds]
    return " ".join(sentences).format(direction=order.direction, title=order.like.title if order.like else "")


def _language(shared: Blog, direction: str) -> str:
    if topic_language(shared, direction) == "zh":
        return "Chinese"
    # Any other language is taken for English, so the model is left to see for itself.
    return f"the {'direction' if direction else 'blog'}'s language (probably English)"


def _refill(picks: Picks, tokens: float) -> str:
    """When the model is asked again, it hears what became of its earlier candidates."""
    if not picks.kept and not picks.dropped:
        return ""
    dropped = [f"{item.title} ({item.reason}: {item.match})" for item in reversed(picks.dropped)]
    kept = [topic.title for topic in picks.kept]
    kept, dropped = take(kept, tokens), take(dropped, tokens)
    return "\n" + resources.prompt("refill", kept=bullets(kept), dropped=bullets(dropped)) + "\n"
