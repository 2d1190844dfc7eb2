"""A file to start writing from. It gathers what is known and what a model planned, and writes no prose."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import quote

from blog_topics import resources, tools
from blog_topics.errors import Problem
from blog_topics.llm import budget
from blog_topics.memory import Memory
from blog_topics.models import Blog, Link, Plan, Post, Run, RunOptions, Topic, newest_first
from blog_topics.posts.library import is_imported
from blog_topics.posts.related import related_posts
from blog_topics.sources import front_matter
from blog_topics.sources.front_matter import DATE_FIELDS
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.messages import say
from blog_topics.text.plain import escape_markdown
from blog_topics.topics.cards import bullets, labelled, style_of
from blog_topics.topics.request import Request, about_the_blogger, budget_for, post_line, text_of_posts
from blog_topics.workspace import MEMORY, Workspace, read_file

_BRIEF_BUDGET = 12_000
_TITLES_FOR_STYLE = 25
_POSTS_FOR_A_BRIEF = 5
_POSTS_FOR_STYLE = 5
_TAG_FIELDS = ("tags", "categories")
_LEFT_BLANK = ("description", "summary", "subtitle", "slug")
_SWITCHES = ("draft", "published", "publish")
_SCALAR_LINE = re.compile(r"(?m)^([A-Za-z_][\w-]*)[ \t]*[:=][ \t]*(.*)$")


def request(blog: Blog, topic: Topic, options: RunOptions, most_tokens: int) -> Request:
    """What a model is asked in order to work a topic up. `blog` and `topic` have to be a `Gate`'s."""
    tokens = min(budget_for(options, most_tokens), _BRIEF_BUDGET)
    related = earlier_posts(blog, topic)
    titles = map(post_line, [*related, *newest_first(blog.posts)[:_TITLES_FOR_STYLE]])
    card = {name: getattr(topic, name) for name in ("title", "angle", "audience", "why", "source", "quote")}
    card["points"] = "; ".join(topic.outline)
    values = about_the_blogger(blog, options, tokens)
    values["published"] = budget.bullets(budget.take(titles, tokens / 6))
    values["card"] = budget.bullets(f"{name}: {value}" for name, value in card.items() if value)
    room = tokens - budget.estimate_tokens(resources.request("brief", **values, posts=""))
    text, read = text_of_posts(related, room)
    return Request(resources.request("brief", **values, posts=text), read)


def earlier_posts(blog: Blog, topic: Topic) -> list[Post]:
    """Those that a post on this topic would build on, the nearest first."""
    touching = [passage.title for passage in topic.passages]
    titles = [
        topic.source,
        topic.nearest,
        *touching,
        *(post.title for post in related_posts(blog, topic.title)),
    ]
    posts = {post.title: post for post in blog.posts}
    return [posts[title] for title in dict.fromkeys(titles) if title in posts][:_POSTS_FOR_A_BRIEF]


def write(
    workspace: Workspace, memory: Memory, blog: Blog, run: Run, card: Topic, plan: Plan | None, today: date
) -> str:
    """Starting a topic adopts it. Returns the file's name, which its card remembers."""
    name, taken = f"brief {card.title}", memory.files_named()
    text = _markdown(workspace, blog, memory.link(), card, plan, today)
    with workspace.announced(tools.output_name(workspace, today, name, taken), MEMORY):
        output = tools.write_output(workspace, today, name, text, taken)
        if card.title not in (*run.adopted, *run.published):
            memory.mark("adopted", [card.title], run.id)
        titles = list(dict.fromkeys(card.brief_titles + (plan.titles if plan else [])))
        memory.update_card(run.id, replace(card, brief=output, brief_titles=titles))
    return output


def read(workspace: Workspace, output: str | None) -> str:
    """A brief's Markdown as it is now, without its front matter. Empty if the file is gone."""
    data = tools.read_output(workspace, Path(output).name) if output else None
    return front_matter.split(unix_lines(decode(data or b"", output or "")))[1].strip()


def _latest_files(workspace: Workspace, blog: Blog, link: Link | None) -> list[str]:
    """The linked folder's latest posts as they are on disk, for the style of their front matter."""
    posts = [post for post in newest_first(blog.posts) if post.id and not (post.mark or is_imported(post))]
    texts = []
    for post in posts[:_POSTS_FOR_STYLE] if link else ():
        with suppress(Problem):
            if link and (data := read_file(workspace.root / post.id, post.title)):
                texts.append(decode(data, post.title, link.encoding))
    return texts


def _markdown(
    workspace: Workspace, blog: Blog, link: Link | None, topic: Topic, plan: Plan | None, today: date
) -> str:
    earlier, posts = earlier_posts(blog, topic), {post.title: post for post in blog.posts}
    quotes = {found.title: found.quote for found in (*blog.passages(topic.title), *topic.passages)}

    def linked(title: str) -> str:
        if title in posts and re.match("https?://", posts[title].url):
            address = quote(posts[title].url, safe=":/?#@!&=+,;%")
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
    head = front_matter_like(_latest_files(workspace, blog, link), topic.title, today)
    body = (f"## {say(f'brief.{name}')}\n\n{text}" for name, text in sections.items() if text)
    return "\n\n".join([head, *body]) + "\n"


def _origin(topic: Topic) -> str:
    words = topic.quote or topic.source
    place = topic.source if topic.source and topic.source != words else ""
    return "\n\n".join(filter(None, (f"> {escape_markdown(words)}" if words else "", escape_markdown(place))))


def front_matter_like(posts: list[str], title: str, today: date) -> str:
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
            dated = re.sub(r"(?<=[T ])\d\d?:\d\d", "00:00", dated)  # Hugo leaves out a post of a later hour
            lines[key] = dated if found else today.isoformat()
        elif name in _TAG_FIELDS:
            lines[key] = "[]"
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
