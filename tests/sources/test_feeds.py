"""Feeds, and the exports of WordPress."""

import html
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.sources import export
from blog_topics.sources.entries import File, FoundPosts
from blog_topics.sources.html_text import to_markdown
from blog_topics.sources.prose import read_body

SAMPLES = Path(__file__).parent.parent / "samples" / "exports"
DAY = "2026-08-20"
HOME = "https://example.com"


def read(content, name="a.xml"):
    return FoundPosts(export.read(File(name, content if isinstance(content, bytes) else content.encode())))


def rss(*items, about=""):
    inside = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {about}><channel><link>{HOME}</link>{inside}</channel></rss>'


def wordpress(*items):
    return rss(*items, about='xmlns:wp="http://wordpress.org/export/1.2/"')


def item(title, text="Dig.", more="", kind="post", status="publish"):
    return (
        f"<title>{title}</title><content:encoded><![CDATA[{text}]]></content:encoded>"
        f"<wp:post_date>{DAY} 10:00:00</wp:post_date><wp:post_type>{kind}</wp:post_type>"
        f"<wp:status><![CDATA[{status}]]></wp:status>{more}"
    )


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{entry}</entry></feed>'


@pytest.mark.parametrize(
    ("declared", "saved"), [("gb2312", "gbk"), ("Big5", "big5"), ("gb2312", "utf-8"), ("utf-16", "utf-16")]
)
def test_rss_in_a_file_with_no_ending(declared, saved):
    post = "<title>中斷 &amp; &lt;video&gt;</title><pubDate>Thu, 20 Aug 2026 01:00:00 +0800</pubDate>"
    feed = rss(post + "<category>手札</category>", "<description>x</description>")
    found = read(f'<?xml version="1.0" encoding="{declared}"?>{feed}'.encode(saved), "feed")
    assert [(post.title, post.date, post.tags) for post in found.posts] == [
        ("中斷 & <video>", DAY, ("手札",))
    ]
    assert [(item.source, item.reason) for item in found.skipped] == [("feed #2", "没有标题")]


def test_atom():
    title = '<title type="html">A &lt;em>b&lt;/em> &amp;amp; c</title>'
    [post] = read(atom(f"{title}<id>tag:1</id><updated>{DAY}T01:00:00Z</updated>")).posts
    assert (post.title, post.date, post.id, post.changed) == ("A b & c", DAY, "tag:1", f"{DAY}T01:00:00Z")


def test_a_feed_that_is_cut_short_gives_a_warning():
    found = read(rss("<title>A</title>", "<title>B</title>")[:-30])
    assert (found.posts[0].title, len(found.warnings)) == ("A", 1)


def test_the_authors_name_is_no_part_of_a_title():
    [post] = read(atom("<title>韭菜 - 上 - 阿木</title><author><name>阿木</name></author>")).posts
    assert post.title == "韭菜 - 上"


def test_a_sites_pages_are_not_posts():
    found = read((SAMPLES / "hugo-feed.xml").read_bytes())
    assert [post.title for post in found.posts] == ["给书架打孔", "关于木蜡油的误会"]
    assert read(rss(f"<title>Search</title><link>{HOME}/posts/search/</link>")).posts


def test_code_in_a_feed_stays_code_and_out_of_the_summary():
    markdown, page = read((SAMPLES / "cnblogs.xml").read_bytes()).posts
    assert '```python\nfolder = "UNSENT_photos"\n```' in to_markdown(markdown)
    assert ("UNSENT" in markdown.summary, page.is_html) == (False, True)
    [post] = read(
        rss("<title>A</title><description><![CDATA[<p>B</p><pre>UNSENT</pre>]]></description>")
    ).posts
    assert post.summary == "B"


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        (f'<p>Dig <a href="{HOME}/a">Continue reading</a></p>', True),
        ("<p>Dig […]</p>", True),
        (f'<p>Dig. <a href="{HOME}/a#note-1">Back</a></p>', False),
    ],
)
def test_a_teaser(text, is_cut):
    assert read(rss(item("A", text, f"<link>{HOME}/a</link>"))).posts[0].may_be_cut is is_cut


@pytest.mark.parametrize(
    "code",
    [
        "<figure><table><tr><td><pre>1<br></pre></td><td><pre>UNSENT<br></pre></td></tr></table></figure>",
        "<table><tbody><tr><td><pre>1</pre></td><td><pre>UNSENT</pre></td></tr></tbody></table>",
        "<pre><code><table><tr><td><pre>1</pre></td><td><pre>UNSENT</pre></td></tr></table></code></pre>",
        "<table><tr><th>Example</th></tr><tr><td><pre>UNSENT</pre></td></tr></table>",
    ],
    ids=range(4),
)
def test_code_in_a_table_stays_code_beside_a_real_table(code):
    text = f"<table><tr><th>Crop</th></tr><tr><td>Leeks</td></tr></table>{code}<p>Dig.</p>"
    markdown = to_markdown(read(rss(item("A", text))).posts[0])
    prose = " ".join(paragraph.text for paragraph in read_body(markdown)[1])
    assert ("| Leeks |" in markdown, "UNSENT" in markdown) == (True, True)
    assert ("Dig." in prose, "UNSENT" in prose) == (True, False)


def test_warnings_of_php_around_an_export_cost_nothing():
    assert read(f"Notice: <b>old</b>\n{wordpress(item('A'))}\nNotice: old").posts[0].text == "Dig."


def test_wordpress():
    more = "<wp:post_id>7</wp:post_id><category>Uncategorized</category><category>t</category>"
    more += "<excerpt:encoded>Why</excerpt:encoded>"
    items = item("甲\x08", "<pre></item></pre>B", more), item("乙", status="draft"), item("丙", kind="page")
    found = read(wordpress(*items, item("")))
    [post] = found.posts
    assert (post.title, post.date, post.tags, post.summary) == ("甲", DAY, ("t",), "Why")
    assert (post.id, post.text, len(found.skipped)) == (f"{HOME}/?p=7", "<pre></item></pre>B", 3)


def test_a_broken_export_is_refused_at_its_line():
    with pytest.raises(Problem, match="第 3 行"):
        read(wordpress(item("A", "One.\nTwo."), item("B", more="\n<wp:post_password>a</wp:password>")))


def test_a_published_post_in_a_category_for_drafts_keeps_only_its_title():
    [post] = read(wordpress(item("A", more="<category>Unpublished</category>"))).posts
    assert (post.title, post.text) == ("A", "")


def test_an_undeclared_prefix_costs_nothing():
    assert read((SAMPLES / "undeclared-prefix.xml").read_bytes()).posts[0].title == "Glazing a mug"


@pytest.mark.parametrize(
    ("key", "value", "is_public"),
    [
        ("_jetpack_newsletter_access", "everybody", True),
        ("patreon-level", "0", True),
        ("accessibility_notes", "Checked", True),
        ("_jetpack_newsletter_access", "subscribers", False),
        ("_is_paid", "1", False),
    ],
)
def test_any_of_a_posts_custom_fields_may_withhold_it(key, value, is_public):
    fields = "".join(
        f"<wp:postmeta><wp:meta_key><![CDATA[{name}]]></wp:meta_key>"
        f"<wp:meta_value><![CDATA[{text}]]></wp:meta_value></wp:postmeta>"
        for name, text in [(key, value), ("_edit_last", "1")]
    )
    assert bool(read(wordpress(item("A", more=fields))).posts[0].text) is is_public


@given(st.text(max_size=20), st.integers(0, 600))
def test_no_part_of_an_export_gives_a_locked_posts_text(title, length):
    locked = item(html.escape(title), "UNSENT", "<wp:post_password>0</wp:post_password>")
    try:
        found = read(wordpress(locked, item("B"))[:length])
    except Problem as problem:
        assert "a.xml" in str(problem)
    else:
        assert "UNSENT" not in repr(found.posts)
