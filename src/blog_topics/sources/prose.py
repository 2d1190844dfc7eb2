"""A post's body as its readers see it: paragraphs of plain text, with no code, markup or comments."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from blog_topics.text.plain import outgoing

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_QUOTED = "\x02"  # marks a block quotation until the text is cleaned

# A comment that is never closed hides the rest, as it is safer to miss prose than to send a remark.
_HIDDEN = re.compile(
    r"""(?=[`<%{\#]) (?:  # for speed: what each of these starts with
        (?P<code>`[^`\n]{1,200}`)
      | <!--.*?(?:-->|\Z) | %%.*?%% | \{/\*.*?(?:\*/\}|\Z) | \{\{/\*.*?(?:\*/\}\}|\Z)
      | <(?P<tag>pre|script|style|svg)\b.*?(?:</(?P=tag)>|\Z)
      | \{%-?\ *(?P<liquid>comment|highlight|codeblock)\b.*?(?:\{%-?\ *end(?P=liquid)\ *-?%\}|\Z)
      | \{\{[<%]\ *(?P<hugo>comment|highlight|mermaid|hugo-encryptor)\b.*?(?:/(?P=hugo)\ *[>%]\}\}|\Z)
      | \#\+begin_(?P<org>src|example|comment)\b.*?(?:\#\+end_(?P=org)|\Z))""",
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_LINK = re.compile(r"(!?)\[((?:[^\[\]]|\[[^\[\]]*\]){0,300})\]\(((?:[^()]|\([^()]*\)){0,1000})\)")
_MARKUP = re.compile(
    r"""(?=[`\\\[<{*~_h|]|^) (?:
        `+([^`]{1,200})`+ | \\([!-/:-@\[-`{-~]) | \[\[(?:[^\[\]|]{1,200}\|)?([^\[\]|]{1,200})\]\]
      | </?[a-zA-Z][^<>]{0,1000}> | \{[{%][^{}]{0,1000}[%}]\} | \[\^[^\[\]]{1,30}\]:? | \{\#[\w-]+\}
      | \*\*+ | ~~ | (?<![\w*])[*_](?=\w) | (?<=[\w.!?])[*_](?![\w*]) | https?://[!-~]+ | \|[-:|\ ]{4,}
      | ^(?:import|export)\ .{0,200}\ from\ .*)""",
    re.VERBOSE,
)
# Not compiled here, as so wide a range of characters would hold up the menu.
_WRAPPED_CHINESE = r"(?<=[\u2e80-\uffef])[ \t]*\n\s*(?=[\u2e80-\uffef])"
_HTML_BLOCK_END = re.compile(r"</(?:p|div|li|h\d|tr|blockquote)>", re.IGNORECASE)
_MEDIA = re.compile(r"!\[|<(?:img|video|audio|iframe|embed|pre|script|svg|[A-Z]\w+)\b|\{\{[<%]|\{%|https?://")


class Paragraph(NamedTuple):
    text: str  # a heading starts with "# "
    links: list[tuple[str, str]]  # the words and the address of each
    is_quoted: bool = False


class Body(NamedTuple):
    heading: str  # the level-1 heading that opens it, if one does, as it was typed
    paragraphs: list[Paragraph]
    has_more: bool  # than prose: code, pictures or something embedded


def read_body(source: str, *, in_vault: bool = False) -> Body:
    blocks: list[str] = []
    heading, has_code, quotations = None, False, 0
    # The parser knows nothing of %% comments, so it would take the title from inside one.
    source = re.sub(r"(?s)\A\s*%%.*?%%", "", source)
    # Right under a line of HTML, a fence would be taken for more of it.
    source = re.sub(r"(?m)^([ \t>]*+)(?=`{3,}+[^`\n]*+$|~~~)", r"\1\n\1", source)
    tokens = _parser().parse(source)
    for position, token in enumerate(tokens):
        if token.type.startswith("blockquote"):
            quotations += token.nesting  # 1 where it opens, and -1 where it closes
        elif token.type == "html_block":
            blocks.append(_HTML_BLOCK_END.sub("\n\n", token.content))
        elif token.type == "inline":
            before = tokens[position - 1]
            mark = "# " if before.type == "heading_open" else _QUOTED * quotations
            blocks.append(mark + token.content)
            if heading is None and _plain(token.content):
                heading = token.content if before.tag == "h1" and before.level == 0 else ""
        elif token.type in ("fence", "code_block"):
            has_code = True
            # A comment may end inside what the parser took for code.
            blocks += re.findall(r"-->|^%%$", token.content, re.MULTILINE)[-1:]

    if in_vault:
        blocks.append("%%")  # only in Obsidian does an unclosed one hide the rest
    visible = _HIDDEN.sub(lambda found: found["code"] or "", "\n\n".join(blocks)).replace("\n\n-->", "")
    paragraphs = []
    for block in visible.split("\n\n"):
        if re.search(r"\w", text := _plain(block)):
            links = [(_plain(link[2]), link[3]) for link in _LINK.finditer(block) if not link[1]]
            paragraphs.append(Paragraph(text, links, block.startswith(_QUOTED)))
    return Body(heading or "", paragraphs, has_code or _MEDIA.search(source) is not None)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to load, and not needed while no file changes

    return MarkdownIt().disable("inline")


def _plain(block: str) -> str:
    text = _LINK.sub(lambda link: "" if link[1] else link[2], block)
    text = _MARKUP.sub(lambda found: found[1] or found[2] or found[3] or "", text)
    text = re.sub(_WRAPPED_CHINESE, "", text) if "\n" in text else text
    return " ".join(outgoing(html.unescape(text)).split())
