"""Leads: what the blogger has already half decided to write, each with its evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from difflib import get_close_matches
from functools import cache

from blog_topics.models import Blog, Closed, Idea, Lead, LeadKind, Post, newest_first
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Passages
from blog_topics.posts.related import share, weigh
from blog_topics.models import Promise
from blog_topics.store.history import key_of
from blog_topics.text.dates import days_since
from blog_topics.text.messages import say, with_commas
from blog_topics.text.numbering import Instalment, find_instalment, find_year
from blog_topics.text.sentences import clip, sentences, size_of
from blog_topics.text.words import fold, identity, split_words

_LATEST_POSTS = 5000
_HALF_AS_FRESH_DAYS = 3 * 365
_UNDATED = 0.7
# Each earlier lead of its kind, or from its post, makes a lead this much less welcome.
_SAME_KIND = 0.85
_SAME_POST = 0.3

_QUOTE_SIZE = 80
_OUTLINE_POINTS = 5
_WELL_BEGUN = 100
_UNTITLED = re.compile(r"(?:untitled|new post|draft|test|未命名|无标题|草稿|测试)?[\W\d]*", re.IGNORECASE)


def find_leads(blog: Blog, folder: Folder | None, today: date) -> list[Lead]:
    """The best first, without those that are closed. Worded in the current language."""
    posts = newest_first(blog.posts)[:_LATEST_POSTS]
    leads = [_idea(idea) for idea in blog.ideas]
    if folder:
        leads += [_draft(post) for post in folder.drafts if not _UNTITLED.fullmatch(post.title)]
        leads += [_stub(post, folder) for post in folder.posts if post.stub and post.path]
        leads += open_promises(folder, blog.closed)
    # A promise in a series' last part says more than the next number does.
    promising = {lead.path for lead in leads if lead.kind == "promise"}
    drafts = folder.drafts if folder else []
    leads += [lead for lead in sequels(posts, drafts, today) if lead.path not in promising]
    leads += _revisits(posts, today)
    closed = {entry.key for entry in blog.closed}
    return _best_first([lead for lead in leads if lead.key not in closed], posts[0].date if posts else None)


def _best_first(leads: list[Lead], latest_post: str | None) -> list[Lead]:
    """Age counts from the latest post, as a blog that has rested picks up where it stopped."""
    now = date.fromisoformat(f"{latest_post}-01"[:10]) if latest_post else date.today()

    def worth(lead: Lead) -> float:
        if lead.kind == "idea":
            return lead.strength
        age = max(days_since(lead.date, now), 0) if lead.date else None
        return lead.strength * (_UNDATED if age is None else 1 / (1 + (age / _HALF_AS_FRESH_DAYS) ** 1.5))

    earlier: Counter[str] = Counter()
    welcome = {}
    for lead in sorted(leads, key=worth, reverse=True):
        variety = _SAME_KIND ** min(earlier[lead.kind], 3) * _SAME_POST ** earlier[lead.source]
        welcome[lead] = worth(lead) * variety
        earlier.update((lead.kind, lead.source))
    return sorted(welcome, key=welcome.__getitem__, reverse=True)


def _idea(idea: Idea) -> Lead:
    return Lead(
        "idea",
        idea.text,
        source=idea.text,
        quote=idea.text,
        why=say("lead.idea_under", heading=idea.heading) if idea.heading else say("lead.idea"),
        key=key_of(idea.text),
        outline=tuple(idea.notes),
        context=idea.heading,
        strength=(1.1 if idea.notes else 1.0) if idea.is_item else 0.6,
    )


def _from_post(post: Post, kind: LeadKind, text: str, why: str, strength: float = 1.0) -> Lead:
    return Lead(
        kind,
        text,
        source=post.title,
        quote=post.title,
        why=why,
        key=key_of(post.title),
        path=post.path,
        date=post.date,
        context=" ".join([*post.tags, post.heading]),
        strength=strength,
    )


def _stub(post: Post, folder: Folder) -> Lead:
    sign = folder.facts[post.path or ""].stub
    lead = _from_post(post, "stub", post.title, say("lead.stub_marked" if sign else "lead.stub_empty"), 0.8)
    return replace(lead, quote=sign) if sign and not post.private else lead


def _draft(post: Post) -> Lead:
    lines = sentences(post.text)
    prose = [line for line in lines if not line.startswith("# ")]
    headings = [line[2:] for line in lines if line.startswith("# ")]
    is_begun = size_of("".join(prose)) >= _WELL_BEGUN
    return replace(
        _from_post(post, "draft", post.title, say("lead.draft_begun" if is_begun else "lead.draft")),
        quote=clip(next((line for line in prose if size_of(line) > 8), post.title), _QUOTE_SIZE),
        outline=tuple(headings[:_OUTLINE_POINTS]) if headings[1:] else (),
    )


# Promises to readers that no later post has kept

_REWORDED = 0.7  # how alike a sentence still is after a small edit
_LONGEST_NAME = 16
_NAMES_SOMETHING = 0.75
# Words that make sense only inside the post that they stand in: "作者的解法", "how they did it".
_POINTS_BACK = re.compile(
    r"[这那其].*|[他她它]们?|作者|后续|剩下|[今明去]年|this|that|these|those|it|they|them|their|he|she|his|her|author"
)

# What it takes for a later post to keep a promise.
_NAMED_IN_A_TITLE = 0.6
_IN_A_PASSAGE = 0.7
_PASSAGES_THAT_KEEP_IT = 3  # fewer are a mention
_POSTS_SOON_AFTER = 10
_TELLING = 0.5


def open_promises(folder: Folder, closed: Sequence[Closed] = ()) -> list[Lead]:
    made = [
        (post, promise)
        for post in folder.posts
        if post.path and not post.private
        for promise in folder.facts[post.path].promises
    ]
    # Looking through the later posts is slow, so the answer stands until one of them changes.
    note = f"kept promises among {len(folder.posts)} posts"
    kept = folder.index.recall(note) if made else []
    if kept is None:
        keeper = _Keeper(folder)
        kept = [promise.quote for post, promise in made if keeper.is_kept(post, promise)]
        folder.index.note(note, kept)
    gone = set(kept)
    for entry in closed:
        # A promise's key changes with any word of its sentence, so its post's likest sentence stands for it.
        in_its_post = [promise.quote for post, promise in made if post.title == entry.source]
        gone.update(get_close_matches(entry.quote or "", in_its_post, n=1, cutoff=_REWORDED))
    each_once = {promise.quote: (post, promise) for post, promise in made if promise.quote not in gone}
    return [_promise(post, promise) for post, promise in each_once.values()]


def _promise(post: Post, promise: Promise) -> Lead:
    subject, is_named = promise.subject, _is_a_name(promise.subject)
    if re.match(r"[a-z]+(?: |$)", subject):
        subject = subject[0].upper() + subject[1:]
    text, strength = (subject, 1.0) if is_named else (promise.quote, 0.6)
    lead = _from_post(post, "promise", text, say("lead.promise"), strength)
    return replace(lead, quote=promise.quote, key=key_of(promise.quote), is_named=is_named)


def _is_a_name(subject: str) -> bool:
    """Whether it could stand as a title. In doubt it cannot: "源码" and "the setup" do not say whose."""
    words = split_words(fold(subject))
    is_bare = len(subject) <= 2 or words[:-1] == ["the"]
    return (
        size_of(subject) <= _LONGEST_NAME
        and max(weigh(subject).values(), default=0) >= _NAMES_SOMETHING
        and not (is_bare or any(map(_POINTS_BACK.fullmatch, words)))
    )


class _Keeper:
    def __init__(self, folder: Folder) -> None:
        self._posts = [post for post in folder.posts if not post.stub]
        self._passages = Passages(folder.index, self._posts)
        self._words_of = cache(lambda text: frozenset(split_words(fold(text))))

    def is_kept(self, post: Post, promise: Promise) -> bool:
        # A post without a date may have come at any time.
        since = post.date or ""
        later = [other for other in self._posts if other is not post and (other.date or since) >= since]
        if any(_is_address_of(link, other) for link in promise.links for other in later):
            return True  # the author went back and linked to it
        weights = self._passages.weigh(promise.subject or promise.quote)
        if not weights:
            return False
        if any(share(weights, self._words_of(f"{p.title} {p.summary}")) >= _NAMED_IN_A_TITLE for p in later):
            return True
        soon = sorted(later, key=lambda other: other.date or "")[:_POSTS_SOON_AFTER]
        if any(self._announces(post, promise, other) for other in soon):
            return True
        if promise.is_next and any(_continues(other, post) for other in later):
            return True
        held = Counter(hit.path for hit in self._passages.hits(weights, _IN_A_PASSAGE))
        return any(
            held[other.path or ""] >= (1 if promise.is_next and other in soon[:1] else _PASSAGES_THAT_KEEP_IT)
            for other in later
        )

    def _announces(self, post: Post, promise: Promise, later: Post) -> bool:
        """Whether the later title is made of the promise's words, and not only of its post's title."""
        title = {word: weight for word, weight in weigh(later.title).items() if weight > _TELLING}
        said, titled = self._words_of(promise.quote), self._words_of(post.title)
        return share(title, said - titled) > 0 and share(title, said | titled) >= _NAMED_IN_A_TITLE


def _continues(later: Post, post: Post) -> bool:
    part = find_instalment(post.title)
    following = part and later.title.startswith(part.before) and find_instalment(later.title)
    return bool(part and following and following.number > part.number)


def _is_address_of(link: str, post: Post) -> bool:
    slug = re.sub(r"[#?].*|(?:/index)?\.\w+$", "", link).rstrip("/").rpartition("/")[2]
    name = re.sub(r"(?:/index)?\.\w+$", "", post.path or "")
    return len(slug) > 3 and name.endswith(slug)


# Sequels: the next part of a live series, and a yearly post whose season is near

Series = list[tuple[Instalment, Post]]

_LIVE_DAYS = 2 * 365
_LONGEST_SERIES = 30  # past this, the number only counts days or issues
_ENDING_CHARS = 600
_SEASON_DAYS = range(-45, 61)  # around the day on which the last one came out

# What belongs to a number that it follows: "期）", or " of 3)" with the total.
_CLOSING = re.compile(
    r"(?: ?(?:of|/) ?(\d+))? ?(?:[期篇章讲講课課集弹彈辑輯届屆季话話回节節]|部分)? ?[)）\]】]?"
)
_ENDED = re.compile(r"完结|终篇|终章|最终|大结局|[(（]完[)）]|\b(?:final|finale|conclusion|the end)\b", re.I)
_SAYS_IT_ENDED = re.compile(
    r"系列.{0,12}(?:最后一篇|完结|结束|收官|总结|告一段落)|(?:last|final) (?:post|part|article) (?:in|of)"
    r"|(?:concludes|wraps up|ends) (?:the|this|my|our) series",
    re.IGNORECASE,
)
_ANNUAL = re.compile(
    r"年[终終度末]|[总總][结結]|回[顾顧]|\b(?:in review|year[- ]end|wrapped|recap|resolutions)\b", re.I
)
_PERIODICAL = re.compile(
    r"[日周週月][刊报報]|打卡|\b(?:day|daily|week\w*|monthly|issue|newsletter|digest)\b", re.I
)


def sequels(posts: list[Post], drafts: list[Post], today: date) -> Iterator[Lead]:
    """Where the next one is a draft already, the draft is the lead."""
    numbered: dict[str, Series] = defaultdict(list)
    yearly: dict[str, Series] = defaultdict(list)
    for post in (*posts, *drafts):
        if part := find_instalment(post.title):
            name = part.before + ("" if _has_words(part.before) else _name_after(part))
            numbered[identity(name)].append((part, post))
        elif year := find_year(post.title):
            yearly[identity(re.sub("年度?", "", year.before + _name_after(year)))].append((year, post))

    for groups, continuation in ((numbered, _next_part), (yearly, _next_year)):
        for series in groups.values():
            series.sort(key=lambda entry: entry[0].number)
            last = series[-1][1]
            if not (last.draft or last.stub) and (lead := continuation(series, today)):
                yield lead


def _next_part(series: Series, today: date) -> Lead | None:
    (first, _), (part, last) = series[0], series[-1]
    closing = _CLOSING.match(part.after)
    tail = closing[0] if closing and _has_words(part.before) else _name_after(part)
    # "Windows 10" and "Windows 11" are products, while a series counts from near 1 or has many parts.
    is_a_product = first.number > 3 and len(series) < 3 and re.search(r"[^\W第] *$", part.before)
    name = part.before + tail
    is_a_bare_number = part.number > _LONGEST_SERIES or _PERIODICAL.search(name) or not _has_words(name)
    is_over = (
        _ENDED.search(last.title)
        or (closing and closing[1] and part.number >= int(closing[1]))
        or (last.date and days_since(last.date, today) > _LIVE_DAYS)
    )
    following = part.next_written()
    if first.number == part.number or not following or is_a_product or is_a_bare_number or is_over:
        return None
    if _SAYS_IT_ENDED.search(last.text[:_ENDING_CHARS] + last.text[-_ENDING_CHARS:]):
        return None
    subtitles = (_CLOSING.sub("", each.after, count=1).strip(" :：|｜—–-,，、.") for each, _ in series)
    covered = list(dict.fromkeys(filter(None, subtitles)))[-_OUTLINE_POINTS:]
    title = (part.before + following + tail).strip()
    lead = _from_post(last, "sequel", title, say("lead.sequel", count=len(series)), 0.9)
    outline = (say("lead.sequel_covered", covered=with_commas(covered)),) if len(covered) > 1 else ()
    return replace(lead, outline=outline)


def _next_year(series: Series, today: date) -> Lead | None:
    (first, _), (year, last) = series[0], series[-1]
    recurs = first.number < year.number or _ANNUAL.search(last.title)
    if not recurs or not _has_words(year.before + _name_after(year)) or re.search(r"\d ?月", last.title):
        return None
    # Without a date, it is taken for a look back on the last day of its year.
    age = days_since(last.date or f"{year.number}-12-31", today)
    years_on = round(age / 365.25)
    if years_on not in (1, 2) or round(age - years_on * 365.25) not in _SEASON_DAYS:
        return None
    title = f"{year.before}{year.number + years_on}{_name_after(year)}".strip()
    lead = _from_post(last, "sequel", title, say("lead.yearly"), 1.8)
    return replace(lead, outline=(say("lead.yearly_compare", source=last.title),))


def _has_words(text: str) -> bool:
    return len(re.sub(r"(?i)\W|[第期年]|part|vol|episode|chapter", "", text)) >= 2


def _name_after(part: Instalment) -> str:
    """What follows the number, up to the subtitle."""
    return re.split(r"[:：|｜—]| - ", part.after)[0].rstrip()


# Revisits: old posts on things that age

_WORTH_REVISITING_DAYS = range(365, 8 * 365)
# What makes a post age, by the words of its title.
_AGES = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "rules": r"新规|政策|签证|个税|社保|\b(?:visa|tax rules|regulations?)\b",
        "price": r"价格|多少钱|花费|费用|账单|省钱|房租|\d+ ?[元块]|[$£€¥]\d+|\b(?:prices?|pricing|costs?)\b",
        "version": r"(?<![a-z])[a-z][a-z+#.]{0,20} ?v?\d+\.\d+(?:\.\d+)?"
        r"|(?:windows|ios|android|ubuntu|java|vue|iphone) ?\d+",
        "experience": r"(?:用了?|使用|入坑|坚持|实践|住了)[半一两三\d]+(?:年|个月)"
        r"|[半一两三]年后|初体验|试用(?!期)"
        r"|\b(?:after (?:a|one|two|six|\d+) (?:year|month)s?|first (?:year|impressions))\b",
        "choice": r"横评|测评|评测|选购|怎么选|值得买"
        r"|(?:工具|软件|插件|app)推荐|\b(?:best(?! practi| wish| friend| regard)|vs)\b",
    }.items()
}
_ANNOUNCEMENT = re.compile(
    r"发布|通知|更新|\b(?:released?|announc\w+|news|upcoming)\b|^\S+ v?\d[\d.]+[:：]", re.IGNORECASE
)


def _revisits(posts: list[Post], today: date) -> Iterator[Lead]:
    for post in posts:
        if not post.date or post.stub or days_since(post.date, today) not in _WORTH_REVISITING_DAYS:
            continue
        signs = ((name, found[0]) for name, pattern in _AGES.items() if (found := pattern.search(post.title)))
        name, sign = next(signs, ("", ""))
        if sign and not (_ANNOUNCEMENT.search(post.title) or find_year(post.title)):
            title = say(f"lead.revisit_{name}", title=post.title, year=today.year)
            yield _from_post(post, "revisit", title, say("lead.revisit", date=post.date, sign=sign), 0.45)
