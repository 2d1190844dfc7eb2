"""A whole blog from its address, and articles from their links, on small sites served on loopback."""

import gzip
from pathlib import Path

import pytest

from blog_topics.errors import Problem
from blog_topics.reporter import Cancelled
from blog_topics.sources import client, site
from blog_topics.sources.entries import Entry, Skipped
from conftest import Recorder
from loopback import moved, serving

SAMPLES = Path(__file__).parent.parent / "samples" / "pages"
HOME = '<html><link rel="alternate" type="application/rss+xml" href="/index.xml"></html>'
VERIFICATION = "<html><h2>环境异常</h2><p>当前环境异常，完成验证后即可继续访问。</p><a>去验证</a></html>"


def article(name, date="2026-03-04"):
    meta = f'<meta property="article:published_time" content="{date}">' if date else ""
    text = f"<p>All about {name}: the dough rests overnight, and the crust is the better for it.</p>" * 5
    return f"<head><title>{name} | Bakery</title>{meta}</head><body><article><h1>{name}</h1>{text}</article>"


def wechat(title):
    return f'<div id="js_article"><h1 id="activity-name">{title}</h1><div id="js_content">{title}的正文'


def feed(*names, folder="/posts"):
    item = "<item><title>{0}</title><link>{1}/{0}/</link><description>Teaser</description></item>"
    items = "".join(item.format(name, folder) for name in names)
    return f'<rss version="2.0"><channel><link>/</link>{items}</channel></rss>'


def sitemap(*paths, changed=()):
    stamps = {path: "2026-05-05" if path in changed else "2026-03-04" for path in paths}
    urls = (f"<url><loc>{path}</loc><lastmod>{stamp}</lastmod></url>" for path, stamp in stamps.items())
    return f"<urlset>{''.join(urls)}</urlset>"


def index(*paths):
    return (
        f"<sitemapindex>{''.join(f'<sitemap><loc>{path}</loc></sitemap>' for path in paths)}</sitemapindex>"
    )


POSTS = {f"/posts/{name}/": article(name) for name in ("rye", "spelt", "oat", "corn")}
OTHERS = {
    path: article("Other") for path in ("/about/", "/now/", "/tags/rye/", "/posts/", "/archives/2026/03/")
}
OTHERS["/series/loaves/"] = article("Other", date="")


@pytest.fixture
def web(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setattr(site, "PAUSE_SECONDS", 0)
    with serving() as server:
        server.pages = {"/": HOME, "/index.xml": feed("rye"), "/sitemap.xml": sitemap("/", *POSTS, *OTHERS)}
        server.pages |= POSTS | OTHERS
        server.reporter = Recorder()
        yield server


def read(web, saved=(), path="/"):
    web.asked.clear()
    items = site.read(web.url + path, web.reporter, {post.url: post.changed for post in saved})
    return [item for item in items if isinstance(item, Entry)]


def whole(posts):
    return {post.title for post in posts if f"All about {post.title}" in post.text and not post.may_be_cut}


def fetched(web):
    return {path for path in web.asked if path in POSTS}


def withdrawn(web, posts):
    return [post.url.removeprefix(web.url) for post in posts if post.is_public is False]


def test_every_post_comes_with_its_text_and_no_other_page(web):
    posts = read(web)
    assert (whole(posts), len(posts)) == ({"rye", "spelt", "oat", "corn"}, 4)
    assert {post.date for post in posts} == {"2026-03-04"}


def test_posts_that_share_a_page_do_not_get_its_text(web):
    web.pages["/index.xml"] = feed("a", "b", folder="/posts/rye/#")
    assert [post.text for post in read(web) if post.title in "ab"] == ["Teaser", "Teaser"]


def test_a_post_that_its_feed_has_whole_but_untitled_gets_the_title_of_its_page(web):
    web.pages["/index.xml"] = feed("rye").replace(">rye<", "><").replace("Teaser", "All about rye. " * 60)
    assert [post.text.count("All about rye") for post in read(web) if post.title == "rye"] == [60]


def test_a_site_with_no_feed(web):
    del web.pages["/index.xml"]
    assert {post.title for post in read(web)} == {"rye", "spelt", "oat", "corn"}


def test_with_no_sitemap_the_archives_give_the_older_posts(web):
    del web.pages["/sitemap.xml"]
    web.pages["/"] += '<a href="/posts/rye/#more">rye</a><a href="/archives/">All</a><a href="/about/">Me</a>'
    web.pages["/archives/"] = '<a href="/posts/spelt/">spelt</a><a href="page/2/">2</a>'
    web.pages["/archives/page/2/"] = '<a href="/posts/oat/">oat</a>'
    posts = read(web, [Entry("", "", url=f"{web.url}/posts/corn/")])
    assert (whole(posts), len(posts)) == ({"rye", "spelt", "oat"}, 3)


def test_robots_may_name_an_index_of_packed_sitemaps(web):
    web.pages |= {
        "/robots.txt": f"Sitemap: {web.url}/all.xml",
        "/all.xml": index("/a.xml.gz", "/page-sitemap.xml"),
        "/a.xml.gz": (200, {}, gzip.compress(sitemap("/posts/oat/").encode())),
        "/page-sitemap.xml": sitemap("/posts/corn/"),
    }
    assert whole(read(web)) == {"rye", "oat"}


@pytest.mark.parametrize(
    ("rules", "allowed"),
    [
        ("User-agent: *\nDisallow: /", ""),
        ("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /", "rye spelt oat corn"),
        ("\ufeffUser-agent: *\r\nAllow: /\r\nDisallow: /*/oat/$ # mine\r\nDisallow: /?", "rye spelt corn"),
        (
            "User-agent: *\nDisallow: /\n\nUser-agent: Blog-Topic-Agent\nUser-agent: x\nDisallow: /posts/s",
            "rye oat corn",
        ),
        ((503, {}, b""), ""),
    ],
)
def test_robots_is_obeyed(web, rules, allowed):
    web.pages["/robots.txt"] = rules
    assert "rye" in [post.title for post in read(web)]
    assert fetched(web) == {f"/posts/{name}/" for name in allowed.split()}


def test_a_redirect_obeys_robots_and_brings_no_other_page(web):
    web.pages["/robots.txt"] = "User-agent: *\nDisallow: /inside"
    web.pages |= {"/posts/oat/": moved("/inside/"), "/posts/corn/": moved("/about/")}
    assert {post.title for post in read(web)} == {"rye", "spelt"}
    assert "/inside/" not in web.asked


def test_importing_again_fetches_only_what_is_missing_or_changed(web):
    saved = [post for post in read(web) if post.title != "corn"]
    web.pages["/sitemap.xml"] = sitemap(*POSTS, changed=["/posts/oat/"])
    posts = read(web, saved)
    assert fetched(web) == {"/posts/corn/", "/posts/oat/"}
    assert (len(posts), {post.title for post in posts if post.text}) == (4, {"corn", "oat"})


def test_a_teaser_whose_page_failed_is_fetched_the_next_time(web):
    web.pages["/posts/rye/"] = (500, {}, b"")
    saved = read(web)
    assert (saved[0].text, saved[0].may_be_cut) == ("Teaser", True)
    web.pages |= POSTS
    assert whole(read(web, saved)) == {"rye"}


def test_a_post_that_has_left_the_sitemap_is_withdrawn_and_no_other(web):
    elsewhere = [Entry("", "", url=url) for url in ("https://my.example/posts/a/", f"{web.url}/shop/a/")]
    saved = read(web) + elsewhere
    web.pages["/sitemap.xml"] = sitemap("/posts/spelt/", "/posts/corn/")
    web.pages["/posts/corn/"] = (500, {}, b"")
    assert withdrawn(web, read(web, saved)) == ["/posts/oat/"]


@pytest.mark.parametrize(
    "broken",
    [
        (500, {}, b""),
        "<html>Oops</html>",
        sitemap(),
        sitemap("/about/"),
        sitemap(*POSTS)[:120],
        index("/a.xml", "/gone.xml"),
    ],
    ids=range(6),
)
def test_a_failed_or_partial_sitemap_withdraws_nothing(web, broken):
    saved = read(web)
    web.pages |= {"/sitemap.xml": broken, "/a.xml": sitemap("/posts/rye/")}
    assert withdrawn(web, read(web, saved)) == []


def test_a_post_that_is_now_locked_is_withdrawn(web):
    saved = read(web)
    web.pages["/sitemap.xml"] = sitemap(*POSTS, changed=POSTS)
    web.pages["/posts/oat/"] = '<title>oat</title><article><input type="password"></article>'
    assert withdrawn(web, read(web, saved)) == ["/posts/oat/"]


def test_at_the_limit_of_pages_what_came_is_kept_and_the_next_import_goes_on(web, monkeypatch):
    monkeypatch.setattr(site, "MOST_PAGES", 3)
    first = read(web)
    assert len(whole(first)) == 3 and "再导入一次" in web.reporter.said[-1]
    second = read(web, first)
    assert (len(whole(second)), len(whole(first + second)), withdrawn(web, second)) == (1, 4, [])


@pytest.mark.parametrize(
    "answer", ["x" * 200_000, (429, {}, b""), (403, {"cf-mitigated": "challenge"}, b"")], ids=range(3)
)
def test_a_site_that_is_too_large_or_objects_is_asked_no_more(web, monkeypatch, answer):
    monkeypatch.setattr(client, "TOTAL_BYTES", 100_000)
    web.pages["/posts/oat/"] = answer
    assert whole(read(web)) == {"rye", "spelt"}
    assert web.asked[-1] == "/posts/oat/" and "再导入一次" in web.reporter.said[-1]


def test_cancel_stops_between_pages(web):
    def cancel_after_one():
        if fetched(web):
            raise Cancelled

    web.reporter.checkpoint = cancel_after_one
    with pytest.raises(Cancelled):
        read(web)
    assert len(fetched(web)) == 1


def test_on_a_shared_site_only_the_bloggers_folder_is_read(web):
    mine = {f"/ann/{name}/": article(name) for name in ("bun", "roll")}
    web.pages |= mine | {"/ann/": "<html>", "/ann/index.xml": feed("bun", folder="/ann")}
    web.pages["/sitemap.xml"] = sitemap(*POSTS, *mine)
    posts = read(web, [Entry("", "", url=f"{web.url}/posts/gone/")], "/ann/")
    assert [post.title for post in posts] == ["bun", "roll"]


def test_a_home_page_that_is_a_refresh_and_a_shared_link(web):
    web.pages["/?m=1"] = '<meta http-equiv="Refresh" content="0; URL=\'/zh/\'">'
    web.pages["/zh/"] = HOME
    assert len(whole(read(web, path="/?m=1"))) == 4


def test_a_post_that_names_no_feed_is_one_article(web):
    web.pages["/posts/oat/?source=share"] = POSTS["/posts/oat/"]
    [post] = read(web, path="/posts/oat/?source=share")
    assert (post.title, post.url) == ("oat", f"{web.url}/posts/oat/")


@pytest.mark.parametrize(
    ("case", "path", "titles"),
    [
        ("feed-not-in-head", "/", ["给书架打孔", "关于木蜡油的误会"]),
        ("feed-pages-as-posts", "/", ["给书架打孔", "关于木蜡油的误会"]),
        ("post-address-comments", "/archives/7/", ["给书架打孔", "关于木蜡油的误会"]),
        ("wrong-feed-of-site", "/blog/", ["Baking with rye", "About that burnt loaf"]),
    ],
)
def test_the_feed_of_the_blogs_own_posts(web, case, path, titles):
    folder = SAMPLES / case / "site"
    files = {f"/{file.relative_to(folder).as_posix()}": file for file in folder.rglob("*.*ml")}
    web.pages = {
        name.removesuffix("index.html"): (200, {}, file.read_bytes()) for name, file in files.items()
    }
    assert [post.title for post in read(web, path=path) if not post.draft] == titles


def test_a_wechat_link_gives_that_one_article_and_keeps_no_session(web):
    path = "/s?__biz=Mz==&mid=1&idx=1&sn=0f&pass_ticket=hunter22"
    web.pages[path] = wechat("夜宵")
    [post] = read(web, path=path)
    assert (post.title, post.text, web.asked) == ("夜宵", "夜宵的正文", [path])
    assert post.url == f"{web.url}/s?__biz=Mz==&mid=1&idx=1&sn=0f"


def test_a_wechat_link_that_asks_for_verification(web):
    web.pages["/s/a"] = VERIFICATION
    with pytest.raises(Problem, match=r"Ctrl\+S"):
        read(web, path="/s/a")
    assert web.asked == ["/s/a"]


def test_importing_saves_the_texts_and_later_withdraws_one(web, blog):
    first = blog.json("import", web.url, "--yes").json
    assert (first["added"], first["texts"]) == (4, 4)
    web.pages["/sitemap.xml"] = sitemap("/posts/rye/", "/posts/spelt/", "/posts/corn/")
    web.asked.clear()
    assert blog.json("import", web.url, "--yes").json["texts"] == 0
    texts = "".join(file.read_text(encoding="utf-8") for file in blog.root.glob("data/posts/*.md"))
    assert ("All about corn" in texts, "All about oat" in texts) == (True, False)
    assert fetched(web) == set()


def test_importing_a_table_fetches_its_articles_only_when_asked(web, blog):
    web.pages["/s/a"] = wechat("夜宵")
    table = blog.write("表.csv", f"标题,日期,链接\n夜宵,2026-01-02,{web.url}/s/a\n")
    assert (blog.json("import", table, "--yes").json["texts"], web.asked) == (0, [])
    assert blog.json("import", table, "--yes", "--fetch").json["texts"] == 1


def test_a_date_in_the_address_is_the_bloggers_own_day(web):
    late = "</title><pubDate>Tue, 03 Mar 2026 17:00:00 GMT</pubDate>"
    web.pages["/index.xml"] = feed("bun", folder="/2026/03/04").replace("</title>", late)
    assert read(web)[0].date == "2026-03-04"


def rows(web, *names):
    return [
        Entry("table", f"表里的{name}", "2026-01-02", url=f"{web.url}/s/{name}", reads=7) for name in names
    ]


def test_linked_articles_come_one_at_a_time_with_a_pause(web, monkeypatch):
    web.pages |= {f"/s/{name}": wechat(name) for name in "ac"}
    monkeypatch.setattr(site, "_pause", lambda _, seconds: web.asked.append(seconds))
    monkeypatch.setattr(site, "PAUSE_SECONDS", 2)
    first, missing, last = site.fetch_articles(rows(web, *"abc"), web.reporter)
    assert (first.title, first.date, first.reads, first.text) == ("表里的a", "2026-01-02", 7, "a的正文")
    assert isinstance(missing, Skipped) and last.text == "c的正文"
    assert web.asked == [0, "/s/a", 2, "/s/b", 2, "/s/c"]


@pytest.mark.parametrize("answer", [VERIFICATION, moved("/mp/wappoc_appmsgcaptcha")], ids=range(2))
def test_a_verification_page_ends_the_fetching(web, answer):
    web.pages |= {"/s/a": wechat("a"), "/s/b": answer, "/s/c": wechat("c")}
    assert [post.text for post in site.fetch_articles(rows(web, *"abc"), web.reporter)] == ["a的正文"]
    assert "/s/c" not in web.asked and "Ctrl+S" in web.reporter.said[-1]
