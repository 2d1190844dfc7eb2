"""What every reader of an export takes, a `File`, and what it gives: posts, and what it passed over."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from blog_topics.errors import Problem, check_size
from blog_topics.lists.columns import tidy_tags
from blog_topics.lists.markdown import FORMATTED
from blog_topics.models import Post
from blog_topics.reporter import Reporter
from blog_topics.sources import marks
from blog_topics.text import limits
from blog_topics.text.dates import means_no_date, parse_date
from blog_topics.text.decoding import decode, unix_lines
from blog_topics.text.messages import say, with_commas
from blog_topics.text.plain import one_line, shorten

# What each platform leaves in the text of a post that not everyone may read in full.
_PAYWALL = re.compile(
    r"""<!--(?:members-only|kg-gated-block:begin(?!\ nonMember:true))            # Ghost
      | <!--\ wp:(?:jetpack/paywall|premium-content) | class=.post-password-form # WordPress
      | \[/[\w-]{0,20}(?:hid[de]|private|member|restrict|pay|paid|vip|reply|login|logged|pass|ppwp|secret
                       |protect|erphpdown|mepr)[\w-]{0,20}\](?!\()               # WordPress's plugins
      | <div\ class=.paywall-jump                                                # Substack
      | <div\ role=.[a-z-]{0,20}wall | \{%\ if\ subscriber\.                     # Buttondown
      | <mp-pay-preview-filter | \n\[付费文章\]\n | 本文为付费文章，完整内容需购买后查看   # WeChat
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class PostFile:
    """What an export keeps of a post outside its table."""

    text: str = ""
    id: str = ""


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    encoding: str | None = None  # where the blogger named one
    title_column: str | None = None  # likewise
    reporter: Reporter | None = None  # is told if the encoding had to be guessed
    post_files: Mapping[str, PostFile] = field(default_factory=dict)  # beside it, by slug or title

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        return unix_lines(decode(self.data, self.name, self.encoding, self.reporter))

    def plain_text(self) -> str:
        """The text of a list or a table, which people save by hand and sometimes in the wrong form."""
        if FORMATTED.match(self.text):
            raise Problem("not_plain_text", file=self.name)
        check_size(len(self.data), self.name)
        return self.text


@dataclass(frozen=True)
class Entry:
    """A post. A reader gives each field as it is written, and `FoundPosts` tidies them."""

    source: str  # where it stands, for messages
    title: str
    date: str = ""
    tags: Iterable[str] = ()
    summary: str = ""
    text: str = ""  # Markdown or plain text, unless `is_html`
    is_html: bool = False
    may_be_cut: bool = False  # the text may be only the post's opening
    url: str = ""
    id: str = ""  # the platform's own, which outlives a new title or address. Given for drafts too
    reads: int | None = None
    changed: str = ""  # when a site says that it last changed, to compare with the next import
    is_public: bool | None = None  # None where the source cannot show it. False keeps only the title.
    draft: str = ""  # why it is not published, if it is not

    def withheld(self, mark: marks.Mark | None) -> Self:
        """Without the text, if there is a mark."""
        if not mark:
            return self
        draft = say("reason.draft") if mark.is_draft else self.draft
        return replace(self, is_public=False, text="", draft=draft)

    def as_post(self) -> Post:
        return Post(self.title, self.date or None, tuple(self.tags), summary=self.summary, reads=self.reads)


@dataclass(frozen=True)
class Skipped:
    source: str
    reason: str


def describe_skipped(skipped: list[Skipped]) -> list[str]:
    """A line for each of the commonest reasons, with its first example."""
    examples = {item.reason: shorten(item.source, 60) for item in reversed(skipped)}
    counts = Counter(item.reason for item in skipped).most_common(8)
    return [say("list.import_skipped", count=n, reason=why, example=examples[why]) for why, n in counts]


class ReadWarning(Skipped):
    """Something that the blogger may want to mend, though it cost no post."""


Item = Entry | Skipped
Items = Iterator[Item]


class FoundPosts:
    """What a source holds. No text of a draft, or of a private, locked or paid post, gets past here."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.posts: list[Entry] = []
        self.drafts: list[Entry] = []  # skipped too, but an earlier import may have saved one
        self.skipped: list[Skipped] = []
        self.warnings: list[str] = []
        for item in items:
            if isinstance(item, Entry):
                self._add_post(item)
            elif isinstance(item, ReadWarning):
                self._warn(item.source, item.reason)
            else:
                self.skip(item.source, item.reason)

    def skip(self, source: str, reason: str) -> None:
        self.skipped.append(Skipped(one_line(source), reason))

    def _warn(self, source: str, reason: str) -> None:
        self.warnings.append(one_line(say("label.pair", label=source, value=reason)))

    def _add_post(self, entry: Entry) -> None:
        mark = marks.strongest([marks.in_tags(entry.tags), marks.in_title(entry.title)])
        if mark and mark.is_draft and not entry.is_public:  # where it is public, so is its title
            entry = replace(entry, draft=entry.draft or say("reason.draft"))
        if mark or entry.draft or entry.is_public is False or _PAYWALL.search(entry.text):
            entry = replace(entry, is_public=False, text="", summary="")
        post = replace(
            entry,
            title=one_line(entry.title),
            date=parse_date(entry.date) or "",
            tags=tidy_tags(entry.tags),
            summary=shorten(one_line(entry.summary), limits.SUMMARY_CHARS),
            url=one_line(entry.url) if re.fullmatch(r"https?://[^\s/@]+(?:/\S*)?", entry.url) else "",
        )
        if post.draft:
            self.skip(post.source, post.draft)
            self.drafts.append(post)
        elif not post.title:
            self.skip(post.source, say("reason.no_title"))
        elif len(post.title) > limits.TITLE_CHARS:
            self.skip(post.source, say("reason.too_long", limit=limits.TITLE_CHARS))
        else:
            if not post.date and not means_no_date(entry.date):
                self._warn(post.source, say("reason.unclear_date", date=shorten(entry.date, 40)))
            self.posts.append(post)


class UnclearColumns(Problem):
    """No column is named like a title. Any of `columns` can be given back as `title_column`."""

    def __init__(self, file: str, columns: list[str]) -> None:
        shown = with_commas(shorten(one_line(name), 30) for name in columns[:20])
        super().__init__("no_title_column", file=file, columns=shown)
        self.columns = columns
