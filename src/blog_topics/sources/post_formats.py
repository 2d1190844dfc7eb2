"""The kinds of file that a post may be. To add one, write a function like these, and put it in READERS.

A reader is given a file's text and name. It returns the fields (title, date, tags…) and the body as Markdown.
"""

import re
from collections.abc import Callable

from blog_topics.errors import Problem
from blog_topics.sources import front_matter
from blog_topics.sources.front_matter import Fields, collect
from blog_topics.text import limits
from blog_topics.text.plain import HAN, escape_markdown

_LOGSEQ_HEAD = re.compile(r"\s*+(?:[ -]*[\w-]+:: .*\n?)+")
_NOTION_HEAD = re.compile(r"(# .*\n\n)((?:.+: .*\n?)+)")
_PELICAN_HEAD = re.compile(r"\s*+(?:[A-Za-z][\w-]*:.*\n?(?: {4}.*\n?)*)+")
_ORG_HEAD = re.compile(r"(?is)(?:\s|:PROPERTIES:.*?:END:|# [^\n]*|#\+(?!begin_)[\w\[\]]+:[^\n]*)*+")


def read_markdown(text: str, name: str) -> tuple[Fields, str]:
    if logseq := _LOGSEQ_HEAD.match(text):
        return collect(re.findall(r"([\w-]+):: (.*)", logseq[0])), text[logseq.end() :]
    # Notion ends a page's name with its id, and lists its properties under its title.
    if re.search(r"[0-9a-f]{32}\.md$", name) and (notion := _NOTION_HEAD.match(text)):
        return collect(re.findall(r"(?m)^(.+?): (.*)", notion[2])), notion[1] + text[notion.end() :]
    return front_matter.split(text, name)


def split_pelican(text: str) -> tuple[Fields, str]:
    """Pelican's head is the first lines, with no fence. Elsewhere, such lines are usually prose."""
    head = _PELICAN_HEAD.match(text)
    pairs = re.findall(r"(?m)^([\w-]+):[ \t]*(.*)", head[0]) if head else []
    return collect(pairs), text[head.end() if head else 0 :]


def read_djot(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    # What Markdown lacks: {% comments %} and {.attributes}.
    return fields, re.sub(r"\{(?:[.#][\w-]+ *)*%[^}]*\}?|\{(?:[.#][\w-]+ *)+\}", "", body)


def read_org(text: str, name: str) -> tuple[Fields, str]:
    fields, body = front_matter.split(text, name)
    head = _ORG_HEAD.findall(body)[0]
    # Org repeats a keyword such as OPTIONS to go on with it.
    own = {key.lower(): value.strip() for key, value in re.findall(r"#\+(\w+)(?:\[\])?:(.*)", head)}
    own["tags"] = re.findall(r"[^\s:,]+", f"{own.get('tags', '')} {own.get('filetags', '')}")
    own["date"] = re.sub(r"[<\[](\S+).*", r"\1", own.get("date", ""))  # out of <2024-03-01 Fri>
    body = re.sub(r"(?m)^[ \t]*[#:] .*", "", body.removeprefix(head))  # comments and lines of code
    # A section that is not exported reaches to the next heading of its level.
    body = re.sub(r"(?ms)^(\*+) (?:COMMENT\b|[^\n]*:noexport:).*?(?=^(?!\1\*)\*+ |\Z)", "", body)
    return own | fields, re.sub(r"(?m)^\*+(?= )", "##", body)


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
    if not fields:
        fields, body = split_pelican(body)  # rstblog has such a head, above the title
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # above the gravest, so it neither prints nor stops
    settings.syntax_highlight, settings.line_length_limit = "none", limits.FILE_BYTES
    document = utils.new_document(name, settings)
    try:
        Parser().parse(body[: limits.MEGABYTE], document)
    except RecursionError:
        raise Problem("too_deep", file=name, limit=limits.NESTING) from None

    pairs, waiting = list(fields.items()), [(node, "") for node in document.children[::-1]]
    blocks: list[str] = []
    while waiting:
        node, sign = waiting.pop()
        is_head = all(block.startswith("# ") for block in blocks[:10])
        if isinstance(node, nodes.field) and is_head:
            pairs.append((node[0].astext(), node[1].astext()))
        elif isinstance(node, nodes.comment) and is_head:  # where Nikola keeps its fields
            pairs += re.findall(r"^(\w+): (.*)", node.astext())
        elif isinstance(node, nodes.title | nodes.paragraph | nodes.line | nodes.term):
            blocks.append(("# " if isinstance(node, nodes.title) else sign) + escape_markdown(node.astext()))
        elif not isinstance(node, nodes.FixedTextElement | nodes.system_message):
            sign = "> " if isinstance(node, nodes.block_quote) else sign
            waiting += [(child, sign) for child in node.children[::-1]]
    return collect(pairs), "\n\n".join(blocks)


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
