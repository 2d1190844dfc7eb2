"""From the address that a blogger types to the pages of their feed.

Downloads have limits, and a public site never leads to this computer or its network.
"""

import json
import os
import re
import socket
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from ipaddress import ip_address, ip_network
from threading import Thread
from typing import NamedTuple
from urllib.parse import parse_qsl
from urllib.request import getproxies, proxy_bypass

from bs4 import BeautifulSoup
from httpx2 import URL, Client, HTTPError, HTTPTransport, InvalidURL, Response, Timeout

from blog_topics.errors import Problem, UsageProblem
from blog_topics.reporter import Reporter
from blog_topics.text import limits
from blog_topics.text.messages import say
from blog_topics.text.plain import plain_width

TOTAL_SECONDS = 600
TOTAL_BYTES = limits.EXPORT_BYTES
MOST_PAGES = 500
MOST_REDIRECTS = 8
_SILENCE = Timeout(30, connect=10)
_USER_AGENT = "Mozilla/5.0 (compatible; blog-topic-agent)"

_SCHEME = r"^[A-Za-z]{2,}://"
_HOST = r"(?i)(?:[\w-]+\.)+[a-z]{2,}|\d+\.\d+\.\d+\.\d+|localhost"
_FILE_NAME = r"(?i).*\.(?:[ct]sv|txt|md|markdown|rst|xml|rss|atom|jsonl?|xlsx?|docx?|pdf|html?|zip|gz|bak)"
_HARMLESS_PARAMETER = r"feed|format|alt|type|paged?|p|cat|tag|lang|max-results|start-index|from|spm|utm_\w+"
# Sixteen or more letters and digits, mixed; or a UUID.
_TOKEN = r"(?<![A-Za-z\d])(?=[A-Za-z\d]{16})[A-Za-z]*\d+[A-Za-z]|[\da-f]{8}(?:-[\da-f]{4}){3}"

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_USUAL_PATHS = ("feed/", "atom.xml", "index.xml", "rss.xml", "feed.xml", "rss/", "feed.json")
_LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".home.arpa", ".internal", ".test")
# Proxy software, such as Clash, answers every name from this range and then carries the connection itself.
_PROXY_STAND_INS = ip_network("198.18.0.0/15")


class _Page(NamedTuple):
    url: URL  # after any redirects
    status: int
    data: bytes = b""
    moved_to: str = ""


class _Feed(NamedTuple):
    """One page of a feed."""

    page: _Page
    posts: set[str]  # just enough of them to know a page that comes again
    next_link: str
    is_wordpress: bool = False


# What was typed


def is_address(typed: str) -> bool:
    """Whether it is meant as a site's address. "posts.csv" is a file, even if it is missing."""
    text = _tidy(typed)
    if re.match(_SCHEME, text):
        return not text.lower().startswith("file:")
    host = re.sub(r"^[^/\\]*:[^/\\]*@|(?::\d+)?(?:[/?#]\S*)?$", "", text)
    return bool(re.fullmatch(_HOST, host)) and not re.fullmatch(_FILE_NAME, host) and not os.path.exists(host)  # noqa: PTH110


def holds_login(typed: str) -> bool:
    """Whether it may hold a password or a token, and so may give posts that are not public."""
    url = _typed_url(typed)
    names = [name for name, _ in parse_qsl(url.query.decode("ascii"), keep_blank_values=True)]
    in_query = not all(re.fullmatch(_HARMLESS_PARAMETER, name) for name in names)
    return bool(url.userinfo or in_query or re.search(_TOKEN, url.path))


def shown(typed: str) -> str:
    """The address as a message may name it."""
    return f"{_typed_url(typed).host}/…" if holds_login(typed) else re.sub(_SCHEME, "", _tidy(typed))


def _typed_url(typed: str) -> URL:
    text = _tidy(typed)
    with suppress(InvalidURL, ValueError):
        url = URL(text if re.match(_SCHEME, text) else f"https://{text}")
        if _is_web(url):
            return url
    raise UsageProblem("bad_address")


def _is_web(url: URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.host) and 0 <= (url.port or 0) < 2**16


def _tidy(typed: str) -> str:
    """Without quotes around it, and with a Chinese keyboard's "https：//my。blog" put right."""
    text = typed.strip().strip("\"'“”‘’<>\u200b\ufeff")
    up_to_the_path = r"^(?:\w+[:：][/／]{2})?[^/]*"
    return re.sub(up_to_the_path, lambda start: plain_width(start[0]).replace("。", "."), text)


# Requests


class _Site:
    """The requests of one import, which share its time and its size."""

    def __init__(self, url: URL, reporter: Reporter) -> None:
        self.url, self.name, self.reporter = url, url.host, reporter
        self._deadline = time.monotonic() + TOTAL_SECONDS
        self._bytes_left = TOTAL_BYTES

    def get(self, url: URL) -> _Page:
        for _ in range(MOST_REDIRECTS + 1):
            page = self._wait_for(url)
            if not page.moved_to:
                return page
            url = _followed(page.moved_to, page)
        raise Problem("too_many_redirects", site=self.name)

    def _wait_for(self, url: URL) -> _Page:
        """A request has its own thread, as a lookup or a dripping answer heeds no deadline and no Cancel."""
        result: Future[_Page] = Future()

        def request() -> None:
            try:
                result.set_result(self._request(url))
            except Exception as error:
                result.set_exception(error)

        self._check_limits()
        Thread(target=copy_context().run, args=(request,), daemon=True).start()
        while not wait([result], timeout=0.1).done:
            self._check_limits()
        return result.result()

    def _check_limits(self) -> None:
        self.reporter.checkpoint()
        if time.monotonic() > self._deadline:
            raise Problem("site_too_slow", site=self.name, minutes=TOTAL_SECONDS // 60)
        if self._bytes_left < 0:
            raise Problem("site_too_large", site=self.name, limit=TOTAL_BYTES // limits.MEGABYTE)

    def _request(self, url: URL) -> _Page:
        proxy = _proxy_for(url)
        # The typed password goes to that site alone, and never over a weaker connection.
        is_typed_site = url.netloc == self.url.netloc and url.scheme in (self.url.scheme, "https")
        login = (self.url.username, self.url.password) if self.url.userinfo and is_typed_site else None
        headers = {"Host": url.netloc.decode("ascii"), "User-Agent": _USER_AGENT}
        for_certificate = {"sni_hostname": url.raw_host.decode("ascii")}
        for host in self._hosts_for(url, through_proxy=bool(proxy)):
            with (
                suppress(HTTPError, InvalidURL, OSError, ValueError),
                Client(transport=HTTPTransport(proxy=proxy), headers=headers, timeout=_SILENCE) as client,
                client.stream("GET", url.copy_with(host=host), auth=login, extensions=for_certificate) as got,
            ):
                return self._read(url, got)
        raise Problem("site_unreachable", site=url.host)

    def _hosts_for(self, url: URL, through_proxy: bool) -> list[str]:
        """What to connect to: the very addresses that were checked, as a second lookup may differ."""
        name = url.raw_host.decode("ascii")
        if through_proxy and url.scheme == "https" and url.host == self.name:
            return [name]  # its certificate vouches for it, while a blocked name's lookup here may be false
        try:
            found = [str(answer[4][0]) for answer in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError):
            return []
        allowed = [address for address in found if _may_connect(url.host, address)]
        if not allowed or (through_proxy and allowed != found):
            raise Problem("private_address", site=self.name)
        return [name] if through_proxy else allowed

    def _read(self, url: URL, response: Response) -> _Page:
        if response.status_code != 200:
            moved_to = response.headers["location"] if response.has_redirect_location else ""
            return _Page(url, response.status_code, moved_to=moved_to)
        pieces = []
        for piece in response.iter_bytes():  # already unpacked, a megabyte at most at a time
            self._bytes_left -= len(piece)
            self._check_limits()
            pieces.append(piece)
        return _Page(url, 200, b"".join(pieces))


def _followed(link: str, named_by: _Page) -> URL:
    """Where a page's link or redirect leads, if it may be followed."""
    with suppress(InvalidURL, ValueError):
        url = named_by.url.join(link)
        if _is_web(url):
            if _is_local(url.host) and not _is_local(named_by.url.host):
                raise Problem("private_address", site=named_by.url.host)
            return url
    raise Problem("bad_link", site=named_by.url.host)


def _is_local(host: str) -> bool:
    """Whether the name itself says that it is this computer or its network. A lookup has no say in that."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.rstrip(".").endswith(_LOCAL_ENDINGS)


def _may_connect(host: str, looked_up: str) -> bool:
    address = ip_address(looked_up)
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_link_local or address.is_multicast:  # no blog is there, but a cloud server's secrets are
        return False
    return _is_local(host) or address.is_global or address in _PROXY_STAND_INS


def _proxy_for(url: URL) -> str | None:
    """The system's or the environment's. Proxy software writes `socks://` for `socks5://`."""
    proxy = getproxies().get(url.scheme) or getproxies().get("all")
    if not proxy or _is_local(url.host) or proxy_bypass(url.host):
        return None
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"


# Finding the feed, and going through its pages


def feed_pages(typed: str, reporter: Reporter) -> Iterator[tuple[str, bytes]]:
    """Each page's name and bytes. Trouble after the first is only a warning: what came is worth having."""
    site = _Site(_typed_url(typed), reporter)
    if site.name == "mp.weixin.qq.com":
        raise Problem("wechat_address")
    if f".{site.name}".endswith(".zhihu.com"):  # its one feed is other people's articles
        raise Problem("no_feed", site=site.name)
    with reporter.working(say("notice.looking_for_feed", site=site.name)):
        feed = _find_feed(site, _home_page(site, typed))

    seen: set[str] = set()
    for number in range(1, MOST_PAGES + 1):
        yield shown(str(feed.page.url)), feed.page.data
        seen |= feed.posts
        try:
            following = _next_page(site, feed, number + 1)
        except Problem as problem:
            reporter.warn(say("warning.feed_cut_short", number=number, reason=problem))
            return
        # A site that knows nothing of pages gives the first one again.
        if following is None or following.posts <= seen:
            return
        feed = following
    reporter.warn(say("warning.too_many_pages", limit=MOST_PAGES))


def _home_page(site: _Site, typed: str) -> _Page:
    """With no scheme typed, HTTPS comes first. A password never falls back to what others can read."""
    if re.match(_SCHEME, _tidy(typed)) or holds_login(typed):
        return site.get(site.url)
    if not _is_local(site.name):
        with suppress(Problem):
            return site.get(site.url)
    return site.get(site.url.copy_with(scheme="http"))


def _find_feed(site: _Site, home: _Page) -> _Feed:
    if feed := _as_feed(home):
        return feed
    links = _links(home.data[: limits.MEGABYTE].decode("utf-8", "replace"), "alternate")
    # WordPress also names a feed of its readers' comments.
    named = [href for href, kind in links if kind in _FEED_TYPES and "comments" not in href.split("/")][:3]
    # Only below the given address: at the top of a shared site, the feed is someone else's.
    folder = re.sub(r"[^/]*\.(?:html?|php|xml|json)$", "", home.url.path).strip("/")
    usual = [f"/{folder}/{path}" if folder else f"/{path}" for path in _USUAL_PATHS]
    problems = [] if home.status == 200 else [_refusal(home)]
    for link in named + usual:
        try:
            page = site.get(_followed(link, home))
        except Problem as problem:
            problems.append(problem)
            continue
        if feed := _as_feed(page):
            return feed
        if link in named and page.status != 200:
            problems.append(_refusal(page))
    raise problems[0] if problems else Problem("no_feed", site=site.name)


def _next_page(site: _Site, feed: _Feed, number: int) -> _Feed | None:
    here = feed.page.url
    if feed.next_link:
        url = _followed(feed.next_link, feed.page)
        if url.host == "www.blogger.com":  # it names its pages there, but the blog takes the same query
            url = here.copy_with(query=url.query)
        if url.netloc.removeprefix(b"www.") != here.netloc.removeprefix(b"www."):
            raise Problem("bad_link", site=here.host)
    elif feed.is_wordpress:
        url = here.copy_set_param("paged", number)
    else:
        return None
    with site.reporter.working(say("notice.reading_feed_page", number=number)):
        page = site.get(url)
    if page.status != 200 and (feed.next_link or page.status != 404):  # WordPress ends with a 404
        raise _refusal(page)
    return _as_feed(page)


def _refusal(page: _Page) -> Problem:
    return Problem("site_refused", site=page.url.host, status=page.status)


def _as_feed(page: _Page) -> _Feed | None:
    """None unless it is a feed with posts. Reading those is the importer's job."""
    text = page.data.decode("utf-8-sig", "replace")
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        feed = json.loads(text)
        posts = {str(item.get("id") or item) for item in feed["items"]}
        return _Feed(page, posts, str(feed.get("next_url") or "")) if posts else None

    first_post = re.search(r"<(item|entry)[\s>]", text)
    head = text[: first_post.start()] if first_post else ""
    if not first_post or not re.search(r"<(?:rss|feed|rdf:RDF)[\s>]", head) or "<html" in head.lower():
        return None
    body, _, tail = text[len(head) :].rpartition(f"</{first_post[1]}>")
    posts = set(re.findall(r"<(?:guid|id|link)\b[^<]*", body) or [body])
    next_link = next((href for href, _ in _links(head + tail, "next")), "")
    # Many sites hide the generator's name, but not the namespace that comes with it.
    return _Feed(page, posts, next_link, "wordpress" in head.lower() or "xmlns:wfw" in head)


def _links(markup: str, relation: str) -> list[tuple[str, str]]:
    """The address and type of each <link> or <atom:link> with this relation."""
    tags = "".join(re.findall(r"(?i)<(?:\w{1,10}:)?link\s[^<>]*>", markup)[:1000])
    found = BeautifulSoup(tags, "html.parser").select(f"[rel~={relation} i][href]")
    return [(str(tag["href"]).strip(), str(tag.get("type", "")).lower()) for tag in found]
