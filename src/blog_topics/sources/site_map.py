"""Which pages a blog has, which of them may be fetched, and which may be posts."""

import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from zlib import error as ZlibError

from httpx2 import URL
from protego import Protego

from blog_topics.errors import Problem
from blog_topics.sources import page
from blog_topics.sources.client import AGENT, MOST_PAGES, Client, Download, Stop, site_of, web_url
from blog_topics.text import limits
from blog_topics.text.messages import say

_MOST_SITEMAPS = 100
_LIST_OF_POSTS = re.compile(r"(?:^|/)(?:page/?\d+|archives?(?:\.html)?)$|^(?:posts?|blog)$")
_OTHER_LIST = re.compile(
    r"(?:^|/)(?:tags?|category|categories|authors?)(?:/|$)|^\d{4}(?:/\d\d){0,2}$|^archives/\d{4}/\d\d\b"
)
_STANDING_PAGE = re.compile(
    r"(?i)(?:about(?:-?me)?|links?|friends|search|contact|guestbook|404|关于)(?:\.html)?"
)
# WordPress, Yoast and Ghost list their standing pages apart from their posts.
_SITEMAP_OF_PAGES = re.compile(r"/(?:wp-sitemap-posts-page-\d+|page-sitemap\d*|sitemap-pages)\.xml$")
_NOT_A_PAGE = re.compile(r"(?i)\.(?:xml|json|txt|pdf|zip|gz|png|jpe?g|gif|webp|svg|mp[34])$")

Shape = tuple[str, int]


class Pages(NamedTuple):
    older: list[URL]  # what may be posts that the feed lacks, the likeliest and latest first
    standing: set[URL]  # such as About
    post_shapes: set[Shape]


def path_of(url: URL) -> str:
    """The same for the usual spellings of one page's address. Only a page's number counts in a query."""
    path = re.sub(r"/index\.html?$", "", url.path).strip("/")
    number = next((f"?{name}={url.params[name]}" for name in ("p", "post", "id") if name in url.params), "")
    return path + number


def shape_of(url: URL) -> Shape:
    """What the addresses of a blog's posts have in common: the first folder, and the depth."""
    *folders, _ = path_of(url).replace("?", "/").split("/")
    return re.sub(r"\d+", "0", folders[0]) if folders else "", len(folders)


class SiteMap:
    """The pages below `root`. On a site that many people share, the others are not the blogger's."""

    def __init__(self, client: Client, root: URL) -> None:
        self.client, self.root = client, root
        self.pages: dict[str, tuple[URL, str]] = {}  # by path: the address, and when it last changed
        self.is_whole = False  # whether a page that is not among them has left the site
        self._robots = Protego()

    def holds(self, url: URL) -> bool:
        return site_of(url) == site_of(self.root) and f"{url.path}/".startswith(self.root.path)

    def allows(self, url: URL) -> bool:
        is_on_site = site_of(url) == site_of(self.root) and not url.userinfo
        return is_on_site and self._robots.can_fetch(str(url), AGENT)

    def changed(self, url: URL) -> str:
        return self.pages.get(path_of(url), (url, ""))[1]

    def sort_pages(self, in_feed: list[URL]) -> Pages:
        """Tell posts from other pages, by what the addresses of the feed's posts look like."""
        known = set(map(path_of, in_feed))
        others = [
            url for path, (url, _) in self.pages.items() if path not in known and not self._is_list(url)
        ]
        standing = self._standing_pages([*in_feed, *others])
        older = [url for url in others if url not in standing]
        shapes = {shape_of(url) for url in in_feed if url not in standing}
        shapes = shapes or {shape for shape, _ in Counter(map(shape_of, older)).most_common(1)}
        older.sort(key=lambda url: (shape_of(url) in shapes, self.changed(url), url.path), reverse=True)
        return Pages(older, standing, shapes)

    def dropped(self, urls: Iterable[URL]) -> list[URL]:
        """Those that have left the site. Another site may share the host, so only its own shapes count."""
        shapes = {shape_of(url) for url, _ in self.pages.values()} if self.is_whole else set()
        return [
            url
            for url in urls
            if path_of(url) not in self.pages and shape_of(url) in shapes and self.holds(url)
        ]

    def _is_list(self, url: URL) -> bool:
        """Whether it is the home page, an archive or a tag's page."""
        path = self._below_root(url)
        return not path or bool(_LIST_OF_POSTS.search(path) or _OTHER_LIST.search(path))

    def _standing_pages(self, urls: list[URL]) -> set[URL]:
        """Known by their name, or by a short address at the top of a site whose posts are deeper down."""
        at_top = {url: path for url in urls if not re.search("[/?]", path := self._below_root(url))}
        are_few = len(at_top) < len(urls) / 3
        return {
            url
            for url, name in at_top.items()
            if _STANDING_PAGE.fullmatch(name) or (are_few and name.count("-") < 2)
        }

    def _below_root(self, url: URL) -> str:
        return path_of(url).removeprefix(self.root.path.strip("/")).strip("/")

    def load(self) -> None:
        """From the first sitemap that has pages or, with none, from the archives."""
        named, own = self._read_robots(), (self.root.join("sitemap.xml"),)
        # What robots.txt names is the whole host's, which for a blog in a folder may be far more.
        choices = [named, own] if self.root.path == "/" else [own, named or (self.root.join("/sitemap.xml"),)]
        for sitemaps in dict.fromkeys(choices):
            is_whole = self._read_sitemaps(list(sitemaps))
            if self.pages:
                self.is_whole = is_whole
                if not is_whole:
                    self.client.reporter.warn(say("warning.sitemap_cut_short"))
                return
        self._read_archives()

    def _read_robots(self) -> tuple[URL, ...]:
        """Returns the sitemaps that it names on this site."""
        got = self.client.get(self.root.join("/robots.txt"))
        if got.status >= 500 or got.status == 429:  # its rules are unknown, so nothing may be fetched
            raise got.refusal()
        self._robots = Protego.parse(got.text)  # urllib's parser has no wildcards or longest match
        named = (web_url(link, got.url) for link in self._robots.sitemaps)
        return tuple(url for url in named if url and site_of(url) == site_of(self.root))

    def _read_sitemaps(self, queue: list[URL]) -> bool:
        """Returns whether all of them were read to the end."""
        is_whole = True
        for url in queue:  # which grows, where one is an index of others
            text = _unpacked(self._get(url)).decode("utf-8", "replace")
            is_whole &= bool(re.search(r"</(?:urlset|sitemapindex)>", text))
            tree = page.parse(re.sub(r"<!\[CDATA\[|\]\]>", "", text))
            for element in tree.xpath("//urlset/url | //sitemap"):
                listed = web_url(element.findtext("loc", ""), url)
                if listed and element.tag == "url":
                    self._add(listed, element.findtext("lastmod", "").strip())
                elif not listed or listed in queue or len(queue) >= _MOST_SITEMAPS:
                    is_whole = False
                elif not _SITEMAP_OF_PAGES.search(listed.path):
                    queue.append(listed)
        return is_whole

    def _read_archives(self) -> None:
        """With no sitemap, the posts are what the home page, its older pages and the archives link to."""
        queue = {path_of(self.root): self.root}
        for number in range(MOST_PAGES):
            if number == len(queue):
                return
            got = self._get(list(queue.values())[number])
            for link in page.parse(got.text).xpath("//a/@href"):
                if (url := web_url(link, got.url)) and self.holds(url):
                    self._add(url, "")
                    if _LIST_OF_POSTS.search(path := self._below_root(url)) and not _OTHER_LIST.search(path):
                        queue.setdefault(path_of(url), url)

    def _add(self, url: URL, changed: str) -> None:
        if self.holds(url) and not _NOT_A_PAGE.search(url.path):
            self.pages.setdefault(path_of(url), (url.copy_with(fragment=None), changed))

    def _get(self, url: URL) -> Download:
        """Empty if it may not be fetched, or cannot be."""
        try:
            return self.client.get(url, self.allows) if self.allows(url) else Download(url, 0)
        except Stop:
            raise
        except Problem:
            return Download(url, 0)


def _unpacked(got: Download) -> bytes:
    with suppress(OSError, EOFError, ZlibError), gzip.open(io.BytesIO(got.data)) as packed:
        return packed.read(limits.FILE_BYTES)
    return got.data
