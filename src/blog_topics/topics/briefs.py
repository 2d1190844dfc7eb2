"""A file to start writing from. It gathers what is known and what a model planned, and writes no prose."""

import json
import os
import re
from contextlib import suppress
from datetime import date
from pathlib import Path
from urllib.parse import quote

from blog_topics import resources, tools
from blog_topics.llm import budget
from blog_topics.llm.model import Model
from blog_topics.llm.settings import Settings
from blog_topics.memory import Memory
from blog_topics.models import Blog, Message, Order, Plan, Post, Run, Topic, newest_first
from blog_topics.posts.linking import FolderLink
from blog_topics.posts.reading import read_written
from blog_topics.posts.related import related_posts
from blog_topics.posts.sharing import Sharing
from blog_topics.reporter import Reporter
from blog_topics.sources import front_matter
from blog_topics.sources.front_matter import DATE_FIELDS
from blog_topics.store.preferences import chose_short
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import escape_markdown, slug
from blog_topics.topics.cards import bullets, labelled, style_of
from blog_topics.topics.reply import PLAN_SCHEMA, read_plan
from blog_topics.topics.request import about_the_blogger, budget_for, post_line, text_of_posts
from blog_topics.workspace import MEMORY, OUTPUTS, Workspace, free_name

_BRIEF_BUDGET = 12_000
_TITLES_FOR_STYLE = 25
_POSTS_FOR_A_BRIEF = 5
_TAG_FIELDS = ("tags", "categories")
_LEFT_BLANK = ("description", "summary", "subtitle", "slug")
_SWITCHES = ("draft", "published", "publish")
_SCALAR_LINE = re.compile(r"(?m)^([A-Za-z_][\w-]*)[ \t]*[:=][ \t]*(.*)$")


def request(
    memory: Memory, blog: Blog, run: Run, number: int, sharing: Sharing, today: date
) -> list[Message]:
    """What a model is asked in order to work a topic up, with no more than `sharing` lets it see."""
    sharing.require(run, number)
    shared = sharing.blog(blog)
    topic = sharing.topic(memory.cards(run).topics[number - 1], shared)
    order = Order(topic.title, today=today, short=chose_short(memory.file))
    tokens = min(budget_for(order, Settings(memory.file.workspace).prompt_budget()), _BRIEF_BUDGET)
    related = earlier_posts(shared, topic)
    titles = map(post_line, [*related, *newest_first(shared.posts)[:_TITLES_FOR_STYLE]])
    card = {name: getattr(topic, name) for name in ("title", "angle", "audience", "why", "source", "quote")}
    card["points"] = "; ".join(topic.outline)
    values = about_the_blogger(shared, order, tokens)
    values["published"] = budget.bullets(budget.take(titles, tokens / 6))
    values["card"] = budget.bullets(f"{name}: {value}" for name, value in card.items() if value)
    room = tokens - budget.estimate_tokens(resources.request("brief", **values, posts=""))
    return resources.request("brief", **values, posts=text_of_posts(related, room))


def earlier_posts(blog: Blog, topic: Topic) -> list[Post]:
    """Those that a post on this topic would build on, the nearest first."""
    subject = (topic.source if topic.kind in ("sequel", "revisit") else None) or topic.title
    touching = [passage.title for passage in (*topic.passages, *blog.passages(subject))]
    titles = [topic.source, topic.nearest, *touching, *(post.title for post in related_posts(blog, subject))]
    posts = {post.title: post for post in blog.posts}
    return [posts[title] for title in dict.fromkeys(titles) if title in posts][:_POSTS_FOR_A_BRIEF]


def awaited(memory: Memory) -> tuple[int, int] | None:
    """The run and the topic's number, if the last request for a chat window was for a brief."""
    match memory.file.table("last_prompt").get("brief"):
        case {"run": int(run_id), "number": int(number)}:
            return run_id, number
    return None


def await_reply(memory: Memory, run_id: int, number: int) -> None:
    with memory.file.change() as document:
        last_prompt = memory.file.table("last_prompt")
        document["last_prompt"] = last_prompt | {"brief": {"run": run_id, "number": number}}


def ask_for_plan(model: Model, request: list[Message], reporter: Reporter) -> Plan:
    with reporter.working(say("progress.planning", model=model.connection.model)):
        return model.ask_json(request, PLAN_SCHEMA, lambda reply: read_plan(reply.answer))


def write(memory: Memory, folder: FolderLink, run: Run, number: int, plan: Plan | None, today: date) -> str:
    """Returns the file's name, which the run remembers."""
    workspace, title = memory.file.workspace, run.topic(number)
    blog, topic = read_written(workspace, memory), memory.cards(run).topics[number - 1]
    text = _markdown(workspace, topic, plan, blog, folder.latest_heads(blog), today)
    name = f"brief {title}"
    file = free_name(workspace, f"{OUTPUTS}/{today}-{slug(name)}", ".md", blog.files_named)
    with workspace.announced(file, MEMORY):
        output = tools.write_output(workspace, today, name, text, blog.files_named)
        memory.annotate(run.id, "briefs", {title: output})
    return output


def to_read(workspace: Workspace, output: str | None) -> str:
    """A brief as a screen shows it, without its front matter, links or escapes. Empty if the file is gone."""
    data = tools.read_output(workspace, Path(output).name) if output else None
    body = front_matter.split(unix_lines(decode(data or b"", output or "")))[1]
    linked = re.sub(r"(?<!\\)\[(.+?)(?<!\\)\]\(\S+?\)", lambda link: say("label.title", text=link[1]), body)
    return re.sub(r"\\(.)", r"\1", linked).strip()


def _markdown(
    workspace: Workspace, topic: Topic, plan: Plan | None, blog: Blog, latest: list[str], today: date
) -> str:
    """`latest` are the blogger's own latest posts, as they are on disk."""
    earlier, posts = earlier_posts(blog, topic), {post.title: post for post in blog.posts}
    quotes = {found.title: found.quote for found in (*blog.passages(topic.title), *topic.passages)}

    def linked(title: str) -> str:
        address = _address(workspace, blog, posts[title]) if title in posts else ""
        if address:
            return f"[{escape_markdown(title)}]({address})"
        return escape_markdown(say("label.title", text=title))

    def with_links(lines: list[str]) -> str:
        """The model names an earlier post as [[its title]]. It never writes a link itself."""
        named = r"\\\[\\\[(.+?)\\\]\\\](?!\\\])"
        return re.sub(named, lambda found: linked(re.sub(r"\\(.)", r"\1", found[1])), bullets(lines))

    def to_link(post: Post) -> str:
        line = " · ".join(filter(None, (f"- {linked(post.title)}", post.date)))
        return f"{line}\n  > {escape_markdown(quotes[post.title])}" if post.title in quotes else line

    plan = plan or Plan([], "", [], [])
    about = {
        "audience": topic.audience,
        "angle": topic.angle,
        "why": topic.why,
        "style": style_of(blog.preferences),
    }
    sections = {
        "titles": bullets(plan.titles),
        "claim": with_links([plan.claim]).removeprefix("- "),
        "about": bullets(labelled(say(f"card.{name}"), value) for name, value in about.items() if value),
        "origin": _origin(topic),
        "outline": with_links(plan.outline or topic.outline) or "-",
        "to_find_out": with_links(plan.to_find_out),
        "earlier": "\n".join(map(to_link, earlier)),
    }
    head = front_matter_like(latest, topic.title, today, earlier[0].tags if earlier else ())
    body = (f"## {say(f'brief.{name}')}\n\n{text}" for name, text in sections.items() if text)
    return "\n\n".join([head, *body]) + "\n"


def _origin(topic: Topic) -> str:
    words = topic.quote or topic.source
    place = " · ".join(filter(None, (topic.source if topic.source != words else None, topic.path)))
    return "\n\n".join(filter(None, (f"> {escape_markdown(words)}" if words else "", escape_markdown(place))))


def _address(workspace: Workspace, blog: Blog, post: Post) -> str:
    """Where the post is published if that is known, or else its file."""
    if re.match("https?://", post.url):
        return quote(post.url, safe=":/?#@!&=+,;%")
    if not (post.path and blog.folder):
        return ""
    file = workspace.root / blog.folder / post.path
    with suppress(ValueError):  # Windows has no relative path to another drive
        return quote(Path(os.path.relpath(file, workspace.root / OUTPUTS)).as_posix())
    return file.as_uri()


def front_matter_like(posts: list[str], title: str, today: date, tags: tuple[str, ...]) -> str:
    """The latest post gives the keys and their order. A value stays only if the other posts have it too."""
    is_toml = bool(posts) and posts[0].lstrip().startswith("+++")
    heads = [_lines_of(post) for post in posts]
    latest = heads[0] if heads else {}
    has = {key.lower() for key in latest}

    lines = {} if "title" in has else {"title": _quoted(title)}
    lines |= {} if latest else {"date": today.isoformat()}
    for key, value in latest.items():
        name = key.lower()
        if name == "title":
            lines[key] = _quoted(title)
        elif name in DATE_FIELDS and re.search(r"\d{4}", value):
            dated, found = re.subn(
                r"\d{4}([-/])\d\d?\1\d\d?", lambda old: f"{today:%Y-%m-%d}".replace("-", old[1]), value
            )
            lines[key] = dated if found else today.isoformat()
        elif name in _TAG_FIELDS:
            fitting = tags if name == "tags" or "tags" not in has else ()
            lines[key] = f"[{', '.join(map(_quoted, fitting))}]"
        elif name in _LEFT_BLANK:
            lines[key] = '""'
        elif name not in _SWITCHES and _is_the_custom(key, value, heads):
            lines[key] = value

    # Jekyll, Hexo and Obsidian know nothing of `draft`.
    lines |= {key: "false" for key in ("published", "publish") if latest.get(key) == "true"}
    if "draft" not in has and has & {"layout", "abbrlink", "categories"} and not is_toml:
        lines["published"] = "false"
    lines["draft"] = "true"
    fence, sign = ("+++", " = ") if is_toml else ("---", ": ")
    return "\n".join([fence, *(f"{key}{sign}{value}" for key, value in lines.items()), fence])


def _lines_of(post: str) -> dict[str, str]:
    """Each top-level key with its value as typed."""
    text = post.replace("\r\n", "\n")
    head = text[: len(text) - len(front_matter.split(text)[1])]
    top_level = re.split(r"(?m)^\[", head)[0]  # what follows a TOML table's name belongs to that table
    return {key: value.strip() for key, value in _SCALAR_LINE.findall(top_level)}


def _is_the_custom(key: str, value: str, heads: list[dict[str, str]]) -> bool:
    is_whole = bool(re.fullmatch(r"""[\w./ -]+|"[^"]*"|'[^']*'|\[[^\[\]]*\]""", value))
    is_shared = all(head.get(key) == value for head in heads)
    return is_whole and is_shared and (len(heads) > 1 or key in ("layout", "author"))


def _quoted(text: str) -> str:
    """A JSON string is one in YAML and TOML too."""
    return json.dumps(text, ensure_ascii=False)
