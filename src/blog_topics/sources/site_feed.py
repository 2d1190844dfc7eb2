"""Find a blog's feed, and go through its pages."""

import io
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import feedparser
from httpx2 import URL

from blog_topics.errors import Problem
from blog_topics.sources import page, table
from blog_topics.sources.client import MOST_PAGES, Client, Download, Stop, follow, site_of, web_url
from blog_topics.sources.entries import Entry, File, Skipped
from blog_topics.sources.feed import read as read_xml
from blog_topics.text.messages import say

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_USUAL_PATHS = ("feed/", "atom.xml", "index.xml", "rss.xml", "feed.xml", "rss/", "feed.json")
_FEED_PATH = re.compile(r"(?i)/(?:rss2?|atom|feed)(?:/|\.\w+)?$|(?<!sitemap)\.(?:xml|rss|atom)$")


@dataclass
class Feed:
    url: URL
    items: list[Entry | Skipped]
    home_link: str  # the blog that it belongs to
    next_link: str
    is_wordpress: bool = False
    is_whole: bool = True

    @property
    def posts(self) -> list[Entry]:
        return [item for item in self.items if isinstance(item, Entry)]

    @property
    def links(self) -> list[URL]:
        return [url for post in self.posts if (url := web_url(post.url))]

    def blog_folder(self, typed: URL) -> URL:
        """The typed address or, if that is only one post or the feed, the home page that the feed names."""
        folder, named = folder_of(typed), self.home_link and web_url(self.home_link, self.url)
        holds_posts = all(url.path.startswith(folder.path) for url in self.links)
        if named and site_of(named) == site_of(folder) and not holds_posts:
            return folder_of(folder.copy_with(raw_path=named.raw_path))
        return folder


def folder_of(url: URL) -> URL:
    path = re.sub(r"[^/]*\.(?:html?|php|xml|json)$", "", url.path).rstrip("/")
    return url.copy_with(path=f"{path}/", query=None, fragment=None)


def find(client: Client, home: Download, problems: list[Problem]) -> Feed | None:
    """The feed of the posts at this address. What went wrong on the way is added to `problems`."""
    feed = _as_feed(home)
    if not feed:
        feed = next(filter(None, (_try(client, home, *link, problems) for link in _candidates(home))), None)
    if feed and _is_of_comments(feed):  # the address was one post's, so the blog is further up
        above = home.url.join("/")
        return find(client, client.get(above), problems) if above.path != home.url.path else None
    return feed


def _candidates(home: Download) -> list[tuple[str, bool]]:
    """Links that may be the feed, the likeliest first, each with whether the page calls it one."""
    tree, folder = page.parse(home.text), folder_of(home.url)
    heads = tree.xpath("//link[contains(@rel, 'alternate')][@href]")
    named = [link.get("href") for link in heads if link.get("type", "").lower() in _FEED_TYPES]
    named = [link for link in named if "comments" not in link.split("/")][:3]
    in_body = [url for link in tree.xpath("//a/@href") if (url := web_url(link, home.url))]
    linked = [str(url) for url in in_body if site_of(url) == site_of(folder) and _FEED_PATH.search(url.path)]
    # Only below the given address: at the top of a shared site, the feed is someone else's.
    usual = [str(folder.join(path)) for path in _USUAL_PATHS]

    def is_outside(link: str) -> bool:
        url = web_url(link, home.url) or folder
        return site_of(url) == site_of(folder) and not url.path.startswith(folder.path)

    links = [*named, *(link for link in linked[:3] if not is_outside(link)), *usual]
    return [(link, link in named) for link in sorted(dict.fromkeys(links), key=is_outside)]


def _try(client: Client, home: Download, link: str, is_named: bool, problems: list[Problem]) -> Feed | None:
    try:
        got = client.get(follow(link, home.url))
    except Stop:
        raise
    except Problem as problem:
        problems.append(problem)
        return None
    if is_named and got.status != 200:
        problems.append(got.refusal())
    return _as_feed(got)


def _is_of_comments(feed: Feed) -> bool:
    return all("comment" in post.url.partition("#")[2] for post in feed.posts)


def add_older_pages(client: Client, feed: Feed) -> None:
    """Trouble here is only a warning: what came is worth having."""
    seen = {(post.title, post.date, post.url) for post in feed.posts}
    last, number = feed, 1
    try:
        while following := _next_page(client, last, number + 1):
            # Pages overlap when a post is published meanwhile, and a site with no paging repeats the first.
            new = {(post.title, post.date, post.url): post for post in following.posts}
            if new.keys() <= seen:
                return
            if number == MOST_PAGES:
                raise Problem("too_many_pages", limit=MOST_PAGES)
            feed.items += [post for key, post in new.items() if key not in seen]
            seen |= new.keys()
            last, number = following, number + 1
    except Problem as problem:
        feed.is_whole = False
        client.reporter.warn(say("warning.feed_cut_short", number=number, reason=problem))


def _next_page(client: Client, feed: Feed, number: int) -> Feed | None:
    if feed.next_link:
        url = follow(feed.next_link, feed.url)
        if url.host == "www.blogger.com":  # it names its pages there, but the blog takes the same query
            url = feed.url.copy_with(query=url.query)
        if site_of(url) != site_of(feed.url):
            raise Problem("bad_link", site=feed.url.host)
    elif feed.is_wordpress:
        url = feed.url.copy_set_param("paged", number)
    else:
        return None
    with client.reporter.working(say("notice.reading_feed_page", number=number)):
        got = client.get(url)
    if got.status != 200 and (feed.next_link or got.status != 404):  # WordPress ends with a 404
        raise got.refusal()
    return _as_feed(got)


def _as_feed(got: Download) -> Feed | None:
    """None unless it is a feed with posts."""
    head = re.split(rb"<(?:item|entry)[\s>]", got.data, maxsplit=1)[0]
    if re.search(rb"<(?:rss|feed|rdf:RDF)[\s>]", head) and b"<html" not in head.lower():
        tail = re.split(rb"</(?:item|entry)>", got.data[len(head) :])[-1]
        about = feedparser.parse(io.BytesIO(head + tail)).feed
        links = {link.get("rel"): link.get("href", "") for link in about.get("links", [])}
        # Many sites hide the generator's name, but not the namespace that comes with it.
        is_wordpress = b"wordpress" in head.lower() or b"xmlns:wfw" in head
        feed = Feed(got.url, [], links.get("alternate", ""), links.get("next", ""), is_wordpress)
        read = read_xml
    elif (about := _json_feed(got.data)) is not None:
        feed = Feed(got.url, [], str(about.get("home_page_url") or ""), str(about.get("next_url") or ""))
        read = table.read_json
    else:
        return None
    for item in read(File(got.url.host, got.data)):
        url = isinstance(item, Entry) and item.url and web_url(item.url, got.url.copy_with(userinfo=b""))
        feed.items.append(replace(item, url=str(url)) if isinstance(item, Entry) and url else item)
    return feed if feed.posts else None


def _json_feed(data: bytes) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(feed := json.loads(data), dict) and feed.get("items"):
            return feed
    return None
