"""A post's body as its readers see it: paragraphs of plain text, with no code, markup or comments."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from blog_topics.sources.marks import hides_block
from blog_topics.text.plain import outgoing

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# What opens a comment or a block, in the languages that generators add to Markdown.
_OPENER = re.compile(
    r"""(?=[`<%{\#:\[]) (?:  # for speed: what each of these starts with
        `[^`\n]{1,200}`      # inline code opens nothing
      | <!--(?:\ *(?P<divider>[\w-]+)\ *-->)? | %% | \{\{?/\* | \{\#[ ]
      | <(?P<tag>pre|script|style|svg|div|section|details|span|p)\b(?P<attributes>[^<>]{0,1000})
      | \{%-?\ *(?!end)(?P<liquid>[\w-]+) | \{\{[<%]\ *(?P<hugo>[\w-]+) | \#\+begin_(?P<org>\w+)
      | :::+\ *\{?\.?(?P<division>[\w-]+) | \[(?P<bbcode>[a-z]+)\](?![(\[]))""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT_ENDS = {"<!--": "-->", "%%": "%%", "{# ": r"\#\}", "{/*": r"\*/\}", "{{/*": r"\*/\}\}"}
_BLOCK_ENDS = {
    "tag": r"</NAME>|(?P<nested><NAME\b)",
    "liquid": r"\{%-? *endNAME *-?%\}",
    "hugo": r"/NAME *[>%]\}\}",
    "org": r"#\+end_NAME",
    "division": r":::+ *$|(?P<nested>:::+)",
    "bbcode": r"\[/NAME\]",
}
_NOT_PROSE = {"pre", "script", "style", "svg", "comment", "highlight", "code", "codeblock", "mermaid"}
_QUOTATION = re.compile(
    r"(?:<|\{% *|\{\{[<%] *|#\+begin_)(?:block)?quote\b(?:[^\n>}]*[>}]+)?(.*?)"
    r"(?:(?:</|\{% *end|\{\{[<%] */|#\+end_)(?:block)?quote[ %>}]*|(?P<unclosed>\Z))",
    re.DOTALL | re.IGNORECASE,
)
_HTML_BLOCK_END = re.compile(r"(?<=</p>)|(?<=</li>|</h\d>|</tr>)|(?<=</div>)", re.IGNORECASE)
# Wiki links, template tags, footnotes, anchors and MDX's imports, of which the parser knows nothing.
_EXTENSIONS = re.compile(
    r"""(?=[`!\[{\]:\#]|^) (?:
        (?P<code>`[^`]{1,200}`) | !\[\[[^\[\]]{1,200}\]\]
      | \[\[(?:[^\[\]|]{1,200}\|)?(?P<page>[^\[\]|]{1,200})\]\]
      | \]\((?P<address>\{[{%][^()\n]{0,300})\) | \{[{%][^{}]{0,1000}[%}]\} | \[[\^!][^\[\]]{1,30}\](?!\():?
      | \{\#[\w-]+\} | ^:::.* | \#\+(?i:begin|end)_\w+ | ^(?:import|export)\ .{0,200}\ from\ .*)""",
    re.VERBOSE | re.MULTILINE,
)
# Beside Chinese punctuation, the parser does not take ** for emphasis.
_LEFT_OVER = re.compile(r"\*\*+|https?://[!-~]+|\|[-:| ]{4,}")
# Not compiled here, as so wide a range of characters would hold up the menu.
_WRAPPED_CHINESE = r"(?<=[\u2e80-\uffef])[ \t]*\n\s*(?=[\u2e80-\uffef])"


class Paragraph(NamedTuple):
    text: str  # a heading starts with "# ", and a quotation with "> "
    links: list[tuple[str, str]]  # the words and the address of each


class Body(NamedTuple):
    heading: str  # the level-1 heading that opens it, if one does
    paragraphs: list[Paragraph]


def read_body(source: str, *, in_vault: bool = False) -> Body:
    references: dict[str, Any] = {}
    visible = _without_hidden("\n\n".join(_blocks(source, references)), in_vault)
    heading, paragraphs = "", list[Paragraph]()
    for block in _QUOTATION.sub(_as_quoted, visible).split("\n\n"):
        sign, words = re.findall(r"(?s)\s*(> |##? |)(?:(?<=> )(?:> |##? )*)?(.*)", block)[0]
        text, links = _inline(words, references)
        if re.search(r"\w", text):
            heading = text if sign == "# " and not paragraphs else heading
            paragraphs.append(Paragraph(sign[-2:] + text, links))
    return Body(heading, paragraphs)


def _blocks(source: str, references: dict[str, Any]) -> list[str]:
    """The source of each paragraph and heading. Code is left out."""
    # Right under a line of HTML, a fence would be taken for more of it.
    source = re.sub(r"(?m)^([ \t>]*+)(?=`{3,}+[^`\n]*+$|~~~)", r"\1\n\1", source)
    blocks, sign, depth, hidden_from = [], "", 0, 0
    for token in _parser("inline").parse(source, references):
        if token.type.startswith("blockquote"):
            depth += token.nesting  # 1 where it opens, and -1 where it closes
            hidden_from = hidden_from if depth >= hidden_from else 0
        elif token.type.startswith("heading"):
            sign = "" if token.nesting < 0 else "# " if token.tag == "h1" else "## "
        elif token.type in ("fence", "code_block"):
            # A comment may end inside what the parser took for code.
            blocks += re.findall(r"-->|^%%$", token.content, re.MULTILINE)[-1:]
        elif token.content and not hidden_from:
            callout = re.match(r"\[!([\w-]+)\]", token.content)
            if depth and callout and hides_block(callout[1]):
                hidden_from = depth
                continue
            text = _HTML_BLOCK_END.sub("\n\n", token.content) if token.type == "html_block" else token.content
            blocks += [("> " if depth else sign) + part for part in text.split("\n\n")]
    return blocks


def _without_hidden(text: str, in_vault: bool) -> str:
    """What is never closed hides the rest, as it is safer to miss prose than to send a remark."""
    kept, start, position = [], 0, 0
    while opener := _OPENER.search(text, position):
        position = opener.end()
        if ending := _ending(opener):
            end = _end_of(ending, text, position)
            # Such as "[draft]", {{< code file="a" >}} and, outside Obsidian, %%time.
            may_stand_alone = (
                opener["bbcode"] or opener["hugo"] == "code" or (ending == "%%" and not in_vault)
            )
            if end or not may_stand_alone:
                kept.append(text[start : opener.start()])
                start = position = end or len(text)
    return "".join([*kept, text[start:]]).replace("\n\n-->", "")


def _ending(opener: re.Match[str]) -> str | None:
    """The pattern that ends a comment or a hidden block. None for anything else."""
    if opener["divider"]:  # such as <!--members-only-->, after which the free part ends
        return r"\Z" if hides_block(opener["divider"]) else "(?:)"
    for syntax, ending in _BLOCK_ENDS.items():
        if name := opener[syntax]:
            is_code = name.lower() in _NOT_PROSE or (syntax == "org" and name.lower() in ("src", "example"))
            is_hidden = is_code or hides_block(name) or _hides(opener["attributes"] or "")
            return ending.replace("NAME", name) if is_hidden else None
    return _COMMENT_ENDS.get(opener[0])


def _hides(attributes: str) -> bool:
    classes = " ".join(re.findall(r"class=[\"']([^\"']*)", attributes)).split()
    return any(map(hides_block, classes)) or bool(
        re.search(r"\shidden(?:[\s=]|$)|display: *none", attributes)
    )


def _end_of(ending: str, text: str, start: int) -> int | None:
    depth = 1
    for found in re.compile(ending, re.IGNORECASE | re.MULTILINE).finditer(text, start):
        depth += 1 if found.lastgroup == "nested" else -1
        if not depth:
            return found.end()
    return None


def _as_quoted(quotation: re.Match[str]) -> str:
    if quotation["unclosed"] is not None:
        return quotation[0]
    return "".join(f"\n\n> {part.strip()}" for part in quotation[1].split("\n\n")) + "\n\n"


def _inline(source: str, references: dict[str, Any]) -> tuple[str, list[tuple[str, str]]]:
    """The words, and the links among them."""
    parts: list[str] = []
    links, link_start, address = [], 0, ""
    (line,) = _parser().parseInline(_EXTENSIONS.sub(_as_markdown, source), references)
    for token in line.children or ():
        if token.type == "link_open":
            link_start, address = len(parts), str(token.attrs["href"])
        elif token.type == "link_close":
            links.append((_tidy(parts[link_start:]), address))
        elif token.type in ("text", "code_inline"):
            parts.append(_LEFT_OVER.sub("", token.content) if token.type == "text" else token.content)
        elif token.type.endswith("break") or token.content.startswith(("<br", "</td")):
            parts.append("\n")
    return _tidy(parts), links


def _as_markdown(found: re.Match[str]) -> str:
    if found["address"]:
        return "]({})".format(re.sub(r"[\s<>\"{}%]", "", found["address"]))
    return found["code"] or found["page"] or ""


def _tidy(parts: list[str]) -> str:
    text = "".join(parts)
    return " ".join(outgoing(re.sub(_WRAPPED_CHINESE, "", text) if "\n" in text else text).split())


@cache
def _parser(*disabled: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to load, and not needed while no file changes

    parser = MarkdownIt().enable("strikethrough").disable(disabled)
    # Addresses are never shown as links, so they stay as typed, and a picture's data is no text.
    parser.normalizeLink, parser.validateLink = str, lambda url: True  # type: ignore[method-assign, assignment]
    return parser
