"""The kinds of file that a post may be. To add one, write a function like these, and put it in READERS.

A reader is given a file's text and name. It returns the fields (title, date, tags…) and the body as Markdown.
"""

import html
import re
from collections.abc import Callable

from blog_topics.errors import Problem
from blog_topics.sources import front_matter
from blog_topics.sources.fields import is_listed, names_of, plain_name
from blog_topics.sources.front_matter import Fields
from blog_topics.text import limits
from blog_topics.text.plain import HAN


def read_markdown(text: str, name: str) -> tuple[Fields, str]:
    # Notion ends a page's name with its id, and lists its properties under its title.
    if re.search(r"[0-9a-f]{32}\.md$", name) and (page := re.match(r"(# .*\n\n)((?:.+: .*\n?)+)", text)):
        properties = re.findall(r"(?m)^(.+?): (.*)", page[2])
        statuses = [value for key, value in properties if plain_name(key) in names_of("status")]
        properties += [("draft", "true") for value in statuses if not is_listed(value, "cells", "published")]
        return front_matter.collect(properties), page[1] + text[page.end() :]
    return front_matter.split(text, name)


def read_djot(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    # What Markdown lacks: {% comments %}, {.attributes}, and the ::: around a division.
    return fields, re.sub(r"(?m)\{(?:[.#][\w-]+ *)*%[^}]*\}?|\{(?:[.#][\w-]+ *)+\}|^:::.*", "", body)


def read_org(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    body = re.sub(r"(?m)^[ \t]*# .*", "", body)
    # A section that is not exported reaches to the next heading of its level.
    body = re.sub(r"(?ms)^(\*+) (?:COMMENT\b|[^\n]*:noexport:).*?(?=^(?!\1\*)\*+ |\Z)", "", body)
    return fields, re.sub(r"(?m)^\*+(?= )", "##", body)


def read_html(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    if not fields and "<html" in body[:1000].lower():
        fields = {"layout": "page"}  # built from some other file
    return fields, re.sub(r"(?m)^[ \t]+", "", body)  # or its indented lines would be code


def read_plain_text(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    # An indent starts a paragraph, and so does a new line of Chinese.
    return fields, re.sub(rf"(?m)^(?:[ \t\u3000]+|(?=[{HAN}]))", "\n", body)


def read_rst(text: str, name: str) -> tuple[Fields, str]:
    from docutils import frontend, nodes, utils  # slow to load, and few blogs need it
    from docutils.parsers.rst import Parser

    has_overline = re.match(r"\s*[-+]{4}", text)
    fields, body = ({}, text) if has_overline else front_matter.split(text, name)
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # above the gravest, so it neither prints nor stops
    settings.syntax_highlight, settings.line_length_limit = "none", limits.FILE_BYTES
    document = utils.new_document(name, settings)
    try:
        Parser().parse(body[: limits.MEGABYTE], document)
    except RecursionError:
        raise Problem("too_deep", file=name, limit=limits.NESTING) from None

    pairs, waiting = list(fields.items()), document.children[::-1]
    blocks: list[str] = []
    while waiting:
        node = waiting.pop()
        is_head = all(block.startswith(("# ", "```")) for block in blocks[:10])
        if isinstance(node, nodes.field) and is_head:
            pairs.append((node[0].astext(), node[1].astext()))
        elif isinstance(node, nodes.comment) and is_head:  # where Nikola keeps its fields
            pairs += re.findall(r"^(\w+): (.*)", node.astext())
        elif isinstance(node, nodes.FixedTextElement | nodes.image | nodes.system_message):
            blocks.append("```\n```")  # not prose, but it shows that the post is not empty
        elif isinstance(node, nodes.title | nodes.paragraph | nodes.line | nodes.term):
            words = html.escape(" ".join(node.astext().split()), quote=False)
            blocks.append(f"# {words}" if isinstance(node, nodes.title) else words)
        else:
            waiting += node.children[::-1]
    return front_matter.collect(pairs), "\n\n".join(blocks)


READERS: dict[str, Callable[[str, str], tuple[Fields, str]]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".mdx": read_markdown,
    ".mdown": read_markdown,
    ".mkd": read_markdown,
    ".rmd": read_markdown,
    ".rmarkdown": read_markdown,
    ".qmd": read_markdown,
    ".dj": read_djot,
    ".djot": read_djot,
    ".org": read_org,
    ".rst": read_rst,
    ".html": read_html,  # only in _posts or _drafts: anywhere else it is a layout or a built page
    ".txt": read_plain_text,  # only in a folder with no other posts
}
