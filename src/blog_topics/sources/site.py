"""A whole blog from its address, and articles from their links."""

import os
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from httpx2 import URL

from blog_topics.errors import Problem, UsageProblem
from blog_topics.reporter import Cancelled, Reporter
from blog_topics.sources import page, site_feed
from blog_topics.sources.client import MOST_PAGES, Client, Download, Stop, follow, is_local, site_of, web_url
from blog_topics.sources.entries import Entry, File, Item, ReadWarning, Skipped
from blog_topics.sources.site_feed import Feed, folder_of
from blog_topics.sources.site_map import SiteMap, path_of, shape_of
from blog_topics.text.messages import say
from blog_topics.text.plain import plain_width

PAUSE_SECONDS = 2.0  # between linked articles
_WECHAT = "mp.weixin.qq.com"
_NO_STAMP = "-"  # a post is saved whole, but its site does not say when it changes

_SCHEME = r"^[A-Za-z]{2,}://"
_HOST = r"(?i)(?:[\w-]+\.)+[a-z]{2,}|\d+\.\d+\.\d+\.\d+|localhost"
_FILE_NAME = r"(?i).*\.(?:[ct]sv|txt|md|markdown|rst|xml|rss|atom|jsonl?|xlsx?|docx?|pdf|html?|zip|gz|bak)"
_FEED_PARAMETER = r"feed|format|alt|type|paged?|p|cat|tag|lang|max-results|start-index"
_SHARING_PARAMETER = r"m|r|s|source|ref|from|spm|\w*share\w*|fbclid|isappinstalled|triedRedirect|utm_\w+"
# Sixteen or more letters and digits, mixed; or a UUID.
_TOKEN = r"(?<![A-Za-z\d])(?=[A-Za-z\d]{16})[A-Za-z]*\d+[A-Za-z]|[\da-f]{8}(?:-[\da-f]{4}){3}"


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
    if "__biz" in url.params or re.fullmatch(r"/s/[\w-]{22}", url.path):
        # A WeChat article's link only looks like a token. A draft's preview has one.
        return bool(url.userinfo) or "tempkey" in url.params
    in_query = not all(re.fullmatch(f"{_FEED_PARAMETER}|{_SHARING_PARAMETER}", name) for name in url.params)
    return bool(url.userinfo or in_query or re.search(_TOKEN, url.path))


def shown(typed: str) -> str:
    """The address as a message may name it."""
    return f"{_typed_url(typed).host}/…" if holds_login(typed) else re.sub(_SCHEME, "", _tidy(typed))


def title_only(item: Item) -> Item:
    """All that is kept of a post that a login opened. Its address may hold the token."""
    return replace(item, text="", summary="", url="") if isinstance(item, Entry) else item


def _typed_url(typed: str) -> URL:
    text = _tidy(typed)
    if not (url := web_url(text if re.match(_SCHEME, text) else f"https://{text}")):
        raise UsageProblem("bad_address")
    return url


def _tidy(typed: str) -> str:
    """Without quotes around it, and with a Chinese keyboard's "https：//my。blog" put right."""
    text = typed.strip().strip("\"'“”‘’<>\u200b\ufeff")
    up_to_the_path = r"^(?:\w+[:：][/／]{2})?[^/]*"
    return re.sub(up_to_the_path, lambda start: plain_width(start[0]).replace("。", "."), text)


def read(typed: str, reporter: Reporter, saved: Mapping[str, str]) -> list[Item]:
    """Every post at an address. `saved` has each saved post's address, and its `Entry.changed`.

    An unchanged post comes with no text, and one that has left the site with `is_public=False`.
    Either has only its address, and no title, unless the feed lists it.
    """
    url = _typed_url(typed)
    if f".{url.host}".endswith(".zhihu.com"):  # its one feed is other people's articles
        raise Problem("no_feed", site=url.host)
    with closing(Client(url, reporter)) as client:
        with reporter.working(say("notice.looking_for_posts", site=url.host)):
            home = _home_page(client, typed)
            if page.is_wechat(_as_file(home)):
                return [_typed_article(home, typed)]
            if url.host == _WECHAT:
                raise Problem("wechat_address")
            problems = [] if home.status == 200 else [home.refusal()]
            feed = site_feed.find(client, home, problems)
        items = _posts(client, home, feed, saved, has_login=holds_login(typed))
    if any(isinstance(item, Entry) for item in items):
        return items
    if page.is_dated(_as_file(home)) and home.url.path != "/":
        reporter.notice(say("notice.one_article"))
        return [_typed_article(home, typed)]
    raise problems[0] if problems else Problem("no_feed", site=url.host)


def _posts(
    client: Client, home: Download, feed: Feed | None, saved: Mapping[str, str], has_login: bool
) -> list[Item]:
    if not feed:
        if has_login or home.status != 200:
            return []
        return _Blog(client, folder_of(home.url), Feed(home.url, [], "", ""), saved).read()
    site_feed.add_older_pages(client, feed)
    if has_login:
        return list(map(title_only, feed.posts))
    if feed.url == home.url and site_of(home.url) not in map(site_of, feed.links):  # as at a feed service
        return [page.tidy(item) if isinstance(item, Entry) else item for item in feed.items]
    return _Blog(client, feed.blog_folder(home.url), feed, saved).read()


def _home_page(client: Client, typed: str) -> Download:
    """With no scheme typed, HTTPS comes first. A password never falls back to what others can read."""
    url, home = client.start, None
    if not re.match(_SCHEME, _tidy(typed)) and not holds_login(typed):
        with suppress(Problem):
            home = None if is_local(url.host) else client.get(url)
        url = url.copy_with(scheme="http")
    home = home or client.get(url)
    refresh = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]/@content"
    moved = re.search(r"(?i)url\s*=\s*['\"]?([^'\"]+)", page.parse(home.text).xpath(f"string({refresh})"))
    return client.get(follow(moved[1], home.url)) if moved else home


def _typed_article(got: Download, typed: str) -> Item:
    article = _article(got)
    if isinstance(article, Skipped):
        return article
    if holds_login(typed):
        return replace(article, text="", url="")
    # The rest of a shared link says who shared it, and WeChat's may hold their session.
    kept = [pair for pair in got.url.query.split(b"&") if re.match(rb"(?:p|__biz|mid|idx|sn)=", pair)]
    return replace(article, url=str(got.url.copy_with(query=b"&".join(kept) or None, fragment=None)))


def _as_file(got: Download) -> File:
    """Raises `Stop` if the site wants no more requests."""
    file = File(f"{got.url.host}{got.url.path}", got.data)
    if page.is_verification(file) or "appmsgcaptcha" in got.url.path:
        raise Stop("verification", site=got.url.host)
    if got.status == 429:
        raise Stop("site_busy", site=got.url.host)
    return file


def _article(got: Download) -> Item:
    file = _as_file(got)
    if got.is_challenge:
        raise Stop("verification", site=got.url.host)
    if got.status != 200:
        raise got.refusal()
    return next(page.read(file))


def _with_text(post: Entry, article: Entry) -> Entry:
    """A feed or a table knows a post's title and date better than its page does."""
    return replace(
        post,
        title=post.title or article.title,
        date=post.date or article.date,
        tags=post.tags or article.tags,
        text=article.text,
        is_html=True,
        may_be_cut=False,
        is_public=article.is_public is not False,
    )


class _Blog:
    """The feed's posts, then those that only the sitemap lists, with the text from their pages."""

    def __init__(self, client: Client, root: URL, feed: Feed, saved: Mapping[str, str]) -> None:
        self.client, self.feed, self.map = client, feed, SiteMap(client, root)
        self.in_feed = Counter(map(path_of, feed.links))
        self.saved = {
            path_of(url): Entry(address, "", url=address, changed=stamp)
            for address, stamp in saved.items()
            if (url := web_url(address)) and site_of(url) == site_of(root)
        }
        self.stopped: Problem | None = None  # why no more pages are fetched
        self.fetched = 0
        try:
            with client.reporter.working(say("notice.looking_for_older")):
                self.map.load()
        except Problem as problem:
            self.stopped = problem
        self.pages = self.map.sort_pages(feed.links)

    def read(self) -> list[Item]:
        items: list[Item] = [item for item in self.feed.items if isinstance(item, Skipped)]
        items += [
            Skipped(url.path, say("reason.not_post_page")) for url in sorted(self.pages.standing, key=str)
        ]
        posts = [post for post in self.feed.posts if web_url(post.url) not in self.pages.standing]
        posts += [Entry(url.path, "", url=str(url), may_be_cut=True) for url in self.pages.older]
        for post in self.client.reporter.track(posts, say("notice.fetching_posts")):
            items += self._completed(page.tidy(post))
        if self.stopped:
            if not any(isinstance(item, Entry) for item in items):
                raise self.stopped
            self.client.reporter.warn(say("warning.site_cut_short", reason=self.stopped))
        return items + self._gone()

    def _completed(self, post: Entry) -> list[Item]:
        """The post with its whole text, unless that is saved already."""
        url = web_url(post.url)
        if not url or site_of(url) != site_of(self.map.root) or self.in_feed[path_of(url)] > 1:
            return [post]  # it has no page of its own here
        old = self.saved.get(path_of(url))
        # Hexo's feed has its times in UTC, where an early morning in China is the day before.
        day = re.search(r"/(\d{4})/(\d\d)/(\d\d)/", url.path)
        post = replace(
            post,
            date="-".join(day.groups()) if day else post.date,
            url=old.url if old else post.url,
            changed=self.map.changed(url) or post.changed or _NO_STAMP,
        )
        if post.draft or post.is_public is False or (post.text and not post.may_be_cut):
            return [post]
        if old and old.changed and post.changed in (old.changed, _NO_STAMP):
            return [replace(post, text="", changed=old.changed)]
        # If its page fails, the feed's post stands. It gets no stamp, so the next import tries again.
        teaser: list[Item] = [replace(post, changed="")] if post.title else []
        if self.stopped:
            return teaser
        try:
            fetched = self._from_page(post, url)
        except Stop as stop:
            self.stopped = stop
            return teaser
        except Problem as problem:
            fetched = Skipped(url.path, str(problem))
        if teaser and isinstance(fetched, Skipped):
            return [*teaser, ReadWarning(post.title, fetched.reason)]
        return [fetched]

    def _from_page(self, post: Entry, url: URL) -> Item:
        if self.fetched == MOST_PAGES:
            raise Stop("too_many_pages", limit=MOST_PAGES)
        if not self.map.allows(url):
            return Skipped(url.path, say("reason.robots"))
        self.fetched += 1
        got = self.client.get(url, self.map.allows)
        if isinstance(article := _article(got), Skipped):
            return article
        # A redirect to another page leads to a login, to the home page, or to a post that is listed itself.
        is_moved = path_of(got.url) != path_of(url) and not url.query
        if is_moved or not (post.title or self._is_like_post(url, article) or page.is_dated(_as_file(got))):
            return Skipped(url.path, say("reason.not_post_page"))
        # Many feeds have the whole text as the summary, while a page may be drawn by its scripts.
        if article.is_public is not False and page.length(article.text) < page.length(post.text) * 0.9:
            return replace(post, title=post.title or article.title)
        return _with_text(post, article)

    def _is_like_post(self, url: URL, article: Entry) -> bool:
        """At the top of a site, or with no feed to go by, the address alone does not show it."""
        is_telling = self.feed.posts and "/" in path_of(url)
        return shape_of(url) in self.pages.post_shapes and bool(article.date or is_telling)

    def _gone(self) -> list[Entry]:
        if not self.feed.is_whole:
            return []
        missing = {URL(old.url): old for path, old in self.saved.items() if path not in self.in_feed}
        return [replace(missing[url], changed="", is_public=False) for url in self.map.dropped(missing)]


def fetch_articles(entries: Sequence[Entry], reporter: Reporter) -> list[Item]:
    """The entries whose links could be read, with their text. A `Skipped` says why another could not.

    robots.txt is not consulted, WeChat's included. It speaks to crawlers, while here the blogger has named
    each of their own articles, and no link on those is followed.
    """
    links = [(entry, url) for entry in entries if (url := web_url(entry.url)) and not url.userinfo]
    if not links:
        return []
    # Anyone may have made the table. Its links may lead to this computer only if all go to the one
    # server that the blogger was shown, and never to another on their network.
    start = links[0][1]
    is_own_server = site_of(start)[0] in ("127.0.0.1", "::1") and all(
        site_of(url) == site_of(start) for _, url in links
    )

    def is_allowed(url: URL) -> bool:
        return not is_local(url.host) or (is_own_server and site_of(url) == site_of(start))

    items: list[Item] = []
    # Cancelling keeps what came, as each article costs a pause.
    with suppress(Cancelled, KeyboardInterrupt), closing(Client(start, reporter)) as client:
        for number, (entry, url) in enumerate(reporter.track(links, say("notice.fetching_posts"))):
            if not is_allowed(url):
                items.append(Skipped(entry.title or entry.url, say("reason.local_link")))
                continue
            try:
                _pause(reporter, PAUSE_SECONDS if number else 0)
                article = _article(client.get(url, is_allowed))
            except Stop as stop:
                reporter.warn(say("warning.articles_cut_short", count=number, total=len(links), reason=stop))
                break
            except Problem as problem:
                article = Skipped("", str(problem))
            items.append(
                _with_text(entry, article)
                if isinstance(article, Entry)
                else Skipped(entry.title or entry.url, article.reason)
            )
    return items


def _pause(reporter: Reporter, seconds: float) -> None:
    for _ in range(round(seconds * 10)):
        reporter.checkpoint()
        time.sleep(0.1)
