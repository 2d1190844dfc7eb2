"""Addresses, their feeds and the guards. Only the test's own server is reached: other sites are mocked."""

import gzip
import json
import socket
from contextlib import suppress
from ipaddress import ip_address

import httpx2
import pytest

from blog_topics.errors import Problem
from blog_topics.reporter import Cancelled
from blog_topics.sources import client, site_feed
from blog_topics.sources import site as address
from blog_topics.sources.entries import Entry, Skipped
from conftest import Recorder
from loopback import as_answer, moved, serving

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "93.184.216.35"


def rss(*titles, head=""):
    items = "".join(f"<item><title>{title}</title></item>" for title in titles)
    return f'<rss version="2.0"><channel>{head}{items}</channel></rss>'


def naming(link):
    return f'<!doctype html><html><link rel="alternate" type="application/rss+xml" href="{link}"></html>'


def next_is(link):
    return f'<atom:link xmlns:atom="http://www.w3.org/2005/Atom" rel="next" href="{link}"/>'


def read(typed, reporter=None):
    return [item.title for item in address.read(typed, reporter or Recorder(), {})]


def refusal(typed):
    with pytest.raises(Problem) as caught:
        read(typed)
    return caught.value.code


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(client, "getproxies", dict)


@pytest.fixture
def site():
    with serving() as server:
        yield server


class Internet:
    """Stands in for both the resolver and the transport, so that no socket is opened."""

    def __init__(self):
        self.names, self.pages = {"my.example": [PUBLIC], "feeds.example": [OTHER_PUBLIC]}, {}
        self.requests, self.proxies = [], []

    def look_up(self, name, *_, **__):
        with suppress(ValueError):
            self.names[name] = [str(ip_address(name))]
        if name not in self.names:
            raise socket.gaierror
        return [(0, 0, 0, "", (found, 0)) for found in self.names[name]]

    def transport(self, proxy):
        self.proxies.append(proxy)
        return httpx2.MockTransport(self.answer)

    def answer(self, request):
        self.requests.append(request)
        page = self.pages.get(
            f"{request.url.scheme}://{request.headers['host']}{request.url.raw_path.decode()}"
        )
        status, headers, body = as_answer(page() if callable(page) else page)
        return httpx2.Response(status, headers=headers, content=body)

    @property
    def reached(self):
        return {request.url.host for request in self.requests}


@pytest.fixture
def internet(monkeypatch):
    mock = Internet()
    monkeypatch.setattr(socket, "getaddrinfo", mock.look_up)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a real connection"))
    monkeypatch.setattr(client, "HTTPTransport", mock.transport)
    return mock


@pytest.mark.parametrize(
    "typed",
    [
        "https://my.blog",
        "my.blog",
        "my.blog/文章",
        "localhost:4000",
        "https：//my。blog",
        "“a.cn”",
        "ftp://a",
    ],
)
def test_what_is_an_address(typed):
    assert address.is_address(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "posts.csv",
        "C:\\blog",
        "C:/my.blog",
        "./my.blog",
        "/a/b",
        "file:///a",
        "我的博客",
        "Node.js tips",
        "-",
        "",
    ],
)
def test_what_is_a_path(typed):
    assert not address.is_address(typed)


def test_a_folder_named_like_a_site_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "me.github.io").mkdir()
    assert not address.is_address("me.github.io/_posts")


@pytest.mark.parametrize(
    "typed",
    [
        "https://me:hunter22@a.cn/feed",
        "a.cn/feed?key=hunter22",
        "https://a.cn/hunter22f0a9c1d2e3b4/rss/",
        "a.cn/s?__biz=Mz==&tempkey=hunter22",
    ],
)
def test_a_login_is_recognised_and_not_shown(typed):
    assert (address.holds_login(typed), address.shown(typed)) == (True, "a.cn/…")


@pytest.mark.parametrize(
    "typed",
    [
        "medium.com/feed/@me",
        "a.cn/?feed=rss2",
        "a.cn/blogs/weixin_12345678",
        "a.cn/博客",
        "a.cn/?m=1",
        "a.cn/?r=2b7x",
        "a.cn/@me?source=rss-0f3a",
        "a.cn/s/Ab3dEf6hIj9lMn2pQr5tUv",
        "a.cn/s?__biz=Mz==&mid=1&sn=0f",
    ],
)
def test_an_ordinary_address_holds_no_login(typed):
    assert (address.holds_login(typed), address.shown(typed)) == (False, typed)


def test_the_feed_that_the_home_page_names(site):
    home = naming("/comments/feed/") + naming("all.xml?a=1&amp;b=2")
    site.pages = {"/": moved("/blog/"), "/blog/": home, "/blog/all.xml?a=1&b=2": rss("酸种")}
    assert read(site.url.removeprefix("http://")) == ["酸种"]
    assert site.asked[:3] == list(site.pages)


def test_usual_places_are_tried_only_below_the_address(site):
    site.pages = {"/ann": "<html>", "/feed/": rss("Everyone's"), "/ann/index.xml": rss("Ann's")}
    assert read(f"{site.url}/ann") == ["Ann's"]


def test_wordpress_is_paged_until_its_404_with_progress(site):
    pages = [rss(title, head="<generator>https://wordpress.org/</generator>") for title in "AB"]
    site.pages = {"/feed/": pages[0], "/feed/?paged=2": pages[1]}
    reporter = Recorder()
    assert read(f"{site.url}/feed/", reporter) == ["A", "B"]
    assert len(reporter.said) == 3 and "第 2 页" in reporter.said[1]


def test_next_links_are_followed_until_a_page_comes_again(site):
    last = json.dumps(
        {"items": [{"id": "C", "title": "C"}], "version": "https://jsonfeed.org/version/1.1", "next_url": "/"}
    )
    site.pages = {"/": rss("A", head=next_is("2")), "/2": rss("B", head=next_is("3")), "/3": last}
    assert read(site.url) == ["A", "B", "C"]


def test_a_failing_later_page_keeps_the_earlier_ones(site):
    site.pages = {"/": rss("A", head=next_is("2")), "/2": (500, {}, b"")}
    reporter = Recorder()
    assert len(read(site.url, reporter)) == 1
    assert "HTTP 500" in reporter.said[-1]


@pytest.mark.parametrize(("pages", "is_warned"), [(3, False), (9, True)])
def test_the_limit_on_pages(site, monkeypatch, pages, is_warned):
    monkeypatch.setattr(site_feed, "MOST_PAGES", 3)
    site.pages = {f"/{n}": rss(n, head=next_is(n + 1) if n + 1 < pages else "") for n in range(pages)}
    reporter = Recorder()
    assert len(read(f"{site.url}/0", reporter)) == 3
    assert ("第 3 页，" in reporter.said[-1]) == is_warned


@pytest.mark.parametrize(
    ("home", "code"),
    [
        ("<html><item>No feed</item></html>", "no_feed"),
        (rss(), "no_feed"),
        ((403, {}, b""), "site_refused"),
        (naming("/gone.xml"), "site_refused"),
        (moved("/"), "too_many_redirects"),
        (naming("file:///feed.xml"), "bad_link"),
        (lambda out: out.write(b"not HTTP\r\n\r\n"), "site_unreachable"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 5_000_000)), "site_too_large"),
    ],
    ids=range(8),
)
def test_a_site_that_gives_no_feed(site, monkeypatch, home, code):
    monkeypatch.setattr(client, "TOTAL_BYTES", 1_000_000)
    site.pages = {"/": home}
    assert refusal(site.url) == code


def test_a_silent_site_meets_the_deadline_and_cancel(site, monkeypatch):
    site.pages = {"/": lambda _: site.ended.wait()}
    reporter = Recorder()

    def cancel_once_asked():
        if site.asked:
            raise Cancelled

    reporter.checkpoint = cancel_once_asked
    with pytest.raises(Cancelled):
        read(site.url, reporter)
    monkeypatch.setattr(client, "TOTAL_SECONDS", 0.2)
    assert refusal(site.url) == "site_too_slow"


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("https://www.zhihu.com/people/ann", "no_feed"),
        ("ftp://my.example/feed", "bad_address"),
        ("https://", "bad_address"),
        ("https://my.example:99999", "bad_address"),
        ("https://unknown.example", "site_unreachable"),
    ],
)
def test_refused_with_no_request(internet, typed, code):
    assert (refusal(typed), internet.requests) == (code, [])


@pytest.mark.parametrize("lead", [moved, naming])
@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "localhost", "10.0.0.5", "[::1]", "[::ffff:10.0.0.5]", "169.254.0.9", "nas", "in.example"],
)
def test_a_public_site_never_leads_to_a_private_address(internet, lead, host):
    internet.names |= {
        "in.example": ["192.168.1.5", "::ffff:127.0.0.1"],
        "nas": ["10.0.0.5"],
        "localhost": ["::1"],
    }
    internet.pages = {
        "https://my.example/": lead(f"http://{host}/feed"),
        f"http://{host}/feed": rss("Inside"),
    }
    assert (refusal("https://my.example"), internet.reached) == ("private_address", {PUBLIC})


def test_the_address_that_was_checked_is_the_one_connected_to(internet):
    def change_the_name():
        internet.names["my.example"] = ["127.0.0.1"]
        return moved("/feed")

    internet.names["my.example"] = ["10.0.0.5", PUBLIC]
    internet.pages = {"https://my.example/": change_the_name, "https://my.example/feed": rss("Inside")}
    assert (refusal("https://my.example"), internet.reached) == ("private_address", {PUBLIC})
    assert internet.requests[0].extensions["sni_hostname"] == "my.example"


def test_a_named_feed_may_be_elsewhere_but_gets_no_password_and_keeps_its_pages(internet):
    feed = rss("A", head=next_is("https://my.example/2"))
    internet.pages = {
        "https://my.example/": naming("https://feeds.example/me"),
        "https://feeds.example/me": feed,
    }
    assert read("https://me:hunter22@my.example") == ["A"]
    assert ["authorization" in request.headers for request in internet.requests] == [True, False]


def test_blogger_is_paged_on_the_blog_itself(internet):
    first = rss("A", head=next_is("https://www.blogger.com/feeds/1/posts/default?start-index=26"))
    internet.pages = {"https://my.example/f": first, "https://my.example/f?start-index=26": rss("B")}
    assert read("my.example/f") == ["A", "B"]


def test_plain_http_is_a_fallback_only_with_no_password(internet):
    def no_https():
        raise httpx2.ConnectError("refused")

    internet.pages = {"https://my.example/": no_https, "http://my.example/": rss("A")}
    assert read("my.example") == ["A"]
    assert refusal("me:hunter22@my.example") == refusal("https://my.example") == "site_unreachable"


def test_a_proxy_is_used_and_guarded_too(internet, monkeypatch):
    monkeypatch.setattr(client, "getproxies", lambda: {"all": "socks://proxy.example:7890"})
    internet.names |= {"my.example": ["127.0.0.1"], "in.example": [PUBLIC, "10.0.0.5"]}
    internet.pages = {"https://my.example/": moved("http://in.example/")}
    assert refusal("https://my.example") == "private_address"
    assert (internet.reached, internet.proxies) == ({"my.example"}, ["socks5://proxy.example:7890"])


@pytest.mark.parametrize("proxies", [{}, {"all": "http://proxy.example:7890"}])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_may_answer_with_fake_addresses(internet, monkeypatch, proxies, scheme):
    monkeypatch.setattr(client, "getproxies", lambda: proxies)
    internet.names = dict.fromkeys(("my.example", "www.my.example"), ("fdfe:dcba:9876::b4", "198.18.0.182"))
    www = f"{scheme}://www.my.example/"
    internet.pages = {f"{scheme}://my.example/": moved(www), www: rss("A")}
    assert read(f"{scheme}://my.example") == ["A"]


def test_a_refresh_never_leads_to_a_private_address(internet):
    internet.pages = {"https://my.example/": '<meta http-equiv="refresh" content="0;url=http://10.0.0.5/">'}
    assert (refusal("https://my.example"), internet.reached) == ("private_address", {PUBLIC})


def test_a_sitemap_leads_to_no_other_host(internet):
    links = "<url><loc>http://10.0.0.5/p/a/</loc></url><url><loc>https://feeds.example/p/b/</loc></url>"
    internet.pages = {
        "https://my.example/": naming("/feed"),
        "https://my.example/feed": rss("A"),
        "https://my.example/robots.txt": "Sitemap: http://10.0.0.5/sitemap.xml",
        "https://my.example/sitemap.xml": f"<urlset>{links}</urlset>",
    }
    assert (read("my.example"), internet.reached) == (["A"], {PUBLIC})


def test_a_wechat_link_that_is_no_article(internet):
    internet.names["mp.weixin.qq.com"] = [PUBLIC]
    internet.pages = {"https://mp.weixin.qq.com/": "<html>登录</html>"}
    assert (refusal("mp.weixin.qq.com"), len(internet.requests)) == ("wechat_address", 1)


@pytest.mark.parametrize(
    "links",
    [
        ["https://my.example/a", "http://127.0.0.1:81/b"],
        ["http://127.0.0.1:81/b", "https://my.example/a"],
        ["http://127.0.0.1:81/a", "http://127.0.0.1:82/b"],
        ["http://192.168.1.1/a", "http://192.168.1.1/b"],
        ["https://in.example/a"],
        ["https://my.example/inward"],
    ],
)
def test_a_table_never_leads_to_a_private_address(internet, monkeypatch, links):
    monkeypatch.setattr(address, "PAUSE_SECONDS", 0)
    internet.names["in.example"] = ["10.0.0.5"]
    internet.pages = {"https://my.example/inward": moved("http://127.0.0.1:81/b")}
    items = address.fetch_articles([Entry("row", "A", url=link) for link in links], Recorder())
    assert [type(item) for item in items] == [Skipped] * len(links)
    assert internet.reached <= {PUBLIC}


def test_a_table_of_one_loopback_server_leads_to_no_other(internet):
    internet.pages = {"http://127.0.0.1:81/a": moved("http://192.168.1.1/")}
    address.fetch_articles([Entry("row", "A", url="http://127.0.0.1:81/a")], Recorder())
    assert internet.reached == {"127.0.0.1"}
