"""Chat with no model: the rules of resources/words/intents.toml tell which action a message asks for."""

import re
from itertools import product
from typing import NamedTuple

from blog_topics import resources, tools
from blog_topics.assistant import Assistant
from blog_topics.chat.actions import Actions
from blog_topics.chat.facts import facts_in
from blog_topics.models import TOPICS_PER_RUN, Jotted, Message, Preferences
from blog_topics.posts.related import FITS, Direction, related_posts
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.numbering import read_number
from blog_topics.topics.cards import describe_jotted, describe_preferences, describe_verdict

_MOST_LISTED = 10
_EXAMPLES = 3
_CLOSELY = 0.7
_AS_TYPED = ("jot", "lately")
_MAY_HOLD_A_COMMA = ("check", "reject", "finished", *_AS_TYPED)
_QUOTES = " \"'“”‘’《》「」"
_CLAUSE_BREAK = re.compile(r"[，。！]|^(?:hi|hello|hey),? ", re.IGNORECASE)
_COUNT = re.compile(
    r"([二两三四五六七八九十]|\d\d?) ?个"
    r"|\b(\d\d?|one|two|three|four|five|six|seven|eight|nine|ten) (?:\w+ )?(?:topic|idea)",
    re.IGNORECASE,
)
# What stands where a direction would in "这周我该写什么" or "topics for today".
_ONLY_WHEN = re.compile(
    r"(?:[这本下今明]一?个?(?:周末?|星期|天|晚|月|期|次|篇)|周末|最近|现在|接下来|不知道|[我还应要那])+"
    r"|(?:for )?(?:(?:this|next) (?:week|weekend|month|time)|today|tonight|tomorrow|now|next)",
    re.IGNORECASE,
)


class Intent(NamedTuple):
    kind: str  # a key of the rules, or "other"
    value: str = ""
    number: int = 0  # of the topic or the question that is meant


def intent_of(message: str) -> Intent:
    text = message.replace("’", "'").strip().rstrip("。.!！?？~ ")[: limits.TITLE_CHARS]
    # "你好，给我几个选题" is a request, though it opens with a greeting. A title, however, may hold a comma.
    last_clause = _CLAUSE_BREAK.split(text)[-1]
    for kind, patterns in resources.read_table("words/intents").items():
        parts = (text, last_clause) if kind in _MAY_HOLD_A_COMMA else (last_clause, text)
        for part, pattern in product(parts, patterns):
            if found := re.search(pattern, part, re.IGNORECASE):
                groups = found.groupdict("")
                value = groups.get("value", "").strip(_QUOTES)
                if kind in _AS_TYPED:  # whole, with its question mark
                    value = message.strip()[len(text) - len(part) + found.start("value") :]
                return Intent(kind, value, read_number(groups.get("number") or "0"))
    return Intent("other")


def act(assistant: Assistant, actions: Actions, text: str, earlier: list[Message]) -> str | None:
    """Carry out the action that is asked for, and say how it went. None if the message asks for none."""
    kind, value, number = intent_of(text)
    match kind:
        case "jot":
            return describe_jotted(Jotted(**actions.add_idea(value)))
        case "lately":
            asked = dict(enumerate(assistant.questions(), 1))
            added = actions.add_lately(value, asked.get(number, ""))["added"]
            return _lines(say("chat.noted" if added else "chat.noted_before"), _open_questions(assistant))
        case "notes":
            notes = [note.text for note in reversed(tools.read_lately(assistant.workspace))]
            listed = _listing("chat.lately", notes, _MOST_LISTED) or say("chat.nothing_lately")
            return _lines(listed, _open_questions(assistant))
        case "generate" | "more" | "like":
            if kind == "more":
                value = assistant.memory.run(None).direction or ""
            elif re.fullmatch(r"[这那]个?(?:方向)?|this|that|it", value):
                value = _last_subject(earlier, assistant.memory.preferences())
            direction = "" if _ONLY_WHEN.fullmatch(value) else value
            count = TOPICS_PER_RUN if kind == "like" else _count_in(text)
            run = actions.generate_topics(direction, count=count, like=number if kind == "like" else None)
            return say("chat.generated", count=len(run["topics"]))
        case "adopt":
            return say("done.adopted", title=actions.adopt_topics([number])["adopted"][0])
        case "reject":
            return say("done.rejected", title=actions.reject_topics([number], value)["rejected"][0])
        case "unmark":
            return say("done.unmarked", title=actions.unmark_topics([number])["unmarked"][0])
        case "brief":
            return say("done.brief", file=actions.write_brief(number)["output"])
        case "finished":
            title = value or assistant.memory.run(None).topic(number)
            added = actions.publish_post(title, number)["added"]
            return say("done.published" if added else "done.already_published", title=title)
        case "queue":
            titles = [topic.title for topic in assistant.queue()]
            return _listing("list.queue", titles, _MOST_LISTED) or say("list.queue_empty")
        case "leads":
            leads = [f"[{say('kind.' + lead.kind)}] {lead.text}" for lead in assistant.leads()]
            return _listing("list.leads", leads, _MOST_LISTED) or say("list.leads", count=0)
    return None


def talk(assistant: Assistant, intent: Intent, earlier: list[Message], acknowledged: bool) -> str:
    """The answer to any other message. `acknowledged`: it stated something, and that has its answer."""
    preferences = assistant.memory.preferences()
    name = preferences.get("name")
    match intent.kind:
        case "greet":
            return say("chat.hello_name", name=name) if name else say("chat.hello")
        case "ask_name":
            return say("chat.your_name", name=name) if name else say("chat.no_name")
        case "recall":
            saved = _listing("chat.remembered", describe_preferences(preferences), len(preferences))
            kept = say("chat.messages_kept", count=len(assistant.memory.conversation()))
            return f"{saved or say('chat.no_preferences')}\n{kept}"
        case "forget":
            return say("chat.nothing_to_forget", target=intent.value)
        case "thanks" | "yes" if not acknowledged:
            return say("chat.welcome")
        case "check" if intent.value:
            verdict = assistant.check([intent.value])[0]
            # "我写过红烧肉吗" asks about a subject, so related posts are a yes even where no title repeats.
            posts = [] if verdict.repeat else related_posts(assistant.read(), intent.value, _CLOSELY)
            return _listing("chat.related_only", [post.title for post in posts]) or describe_verdict(verdict)
        case "published":
            titles = [post.title for post in reversed(assistant.published())]
            return _listing("chat.published", titles) or say("notice.nothing_published")
        case "discuss" | "resume":
            if not (subject := intent.value or _last_subject(earlier, preferences)):
                return say("chat.no_subject")
            posts = related_posts(assistant.read(), subject)
            fit = Direction(subject).fit_of_lead
            ideas = [lead.source for lead in assistant.leads() if lead.kind == "idea" and fit(lead) >= FITS]
            return _lines(
                say("chat.discuss" if intent.value else "chat.resume", subject=subject),
                _listing("chat.related_posts", [post.title for post in posts]),
                _listing("chat.related_ideas", ideas),
                say("chat.offer", subject=subject),
            )
    return "" if acknowledged else say("chat.cannot")


def _count_in(message: str) -> int:
    """The three of "give me three topics"."""
    found = _COUNT.search(message)
    return (found and read_number((found[1] or found[2]).replace("两", "二"))) or TOPICS_PER_RUN


def _last_subject(earlier: list[Message], preferences: Preferences) -> str:
    """The latest one that the user named, and has not taken back."""
    unwanted = {""}
    for text in (message["content"] for message in reversed(earlier) if message["role"] == "user"):
        facts, intent = facts_in(text), intent_of(text)
        unwanted.update(fact.value for fact in facts if not fact.holds)
        subjects = [fact.value for fact in facts if fact.key == "interests"]
        if intent.kind in ("discuss", "generate", "check") and not _ONLY_WHEN.fullmatch(intent.value):
            subjects.append(intent.value)
        if wanted := [subject for subject in subjects if subject not in unwanted]:
            return wanted[-1]
    return str(next(reversed(preferences.get("interests", [])), ""))


def _open_questions(assistant: Assistant) -> str:
    numbered = [f"{number}. {question}" for number, question in enumerate(assistant.questions(), 1)]
    return _lines(*numbered, say("chat.how_to_answer")) if numbered else ""


def _listing(heading: str, texts: list[str], most: int = _EXAMPLES) -> str:
    """Empty if there is nothing to list."""
    return _lines(say(heading, count=len(texts)), *(f"- {text}" for text in texts[:most])) if texts else ""


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
