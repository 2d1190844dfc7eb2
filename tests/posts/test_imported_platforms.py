"""Each platform's export leaves its public text in data/posts/, and no other."""

import json
from datetime import date
from pathlib import Path

import pytest

from imports import DAY, SECRET, TEXT, all_saved, bring, item, listed, posts, saved, wordpress

EXPORTS = Path(__file__).parent.parent / "samples" / "exports"
ID = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    ("name", "titles", "words"),
    [
        ("wordpress.xml", 2, "three weekends"),
        ("ghost.json", 2, "three weekends"),
        ("substack", 2, 'summary: "Three weekends"'),
        ("substack", 2, "celadon"),
        ("substack/posts.csv", 2, "celadon"),
        ("wechat.csv", 1, "青瓷釉"),
        ("wechat.csv", 1, 'summary: "三个周末"'),
        ("bear.csv", 1, "three weekends"),
        ("notion", 1, "---\n\nThe first batch"),
    ],
)
def test_an_export_gives_its_public_text_and_no_other(blog, name, titles, words):
    result = bring(blog, EXPORTS / name)
    assert (len(listed(blog)), result.texts, len(saved(blog))) == (titles, 1, 1)
    assert words in all_saved(blog)
    assert "UNSENT" not in all_saved(blog)
    assert bring(blog, EXPORTS / name).texts == 0


def records(*rows):
    return json.dumps(rows)


PAID = "本文为付费文章，完整内容需购买后查看"
WECHAT = "https://mp.weixin.qq.com/s/a_b"
SOURCES = {
    "beehiiv": {
        "posts.csv": "web_title,status,audience,content_html,created_at\n"
        f"Leeks,confirmed,free,<table><tr><td>{SECRET}"
        f"<tr id='content-blocks'><td><p>{TEXT}</p></td></tr>,{DAY}\n"
        f"B,confirmed,premium,<p>{SECRET}</p>,{DAY}\nC,archived,free,<p>{SECRET}</p>,{DAY}\n"
    },
    "buttondown": {
        "emails.csv": "id,subject,publish_date,slug,email_type\n"
        f"1,Leeks,{DAY},a,public\n2,B,{DAY},b,premium\n3,C,,c,public\n4,D,{DAY},d,public\n",
        "emails/a.md": f"<!-- buttondown-editor-mode: fancy --><p>{TEXT}</p>",
        "emails/b.md": SECRET,
        "emails/c.md": SECRET,
        "emails/d.md": f"Free.\n\n<div role='paywall'></div>\n\n{SECRET}",
    },
    "notion": {
        f"Blog {ID}_all.csv": f"Name,Status,Date\nLeeks,Done,{DAY}\nB,,{DAY}\nC,Done,{DAY}\nC,Draft,\n",
        f"Blog/Leeks {ID}.md": f"# Leeks\n\nStatus: Done\nRemark: {SECRET}\n\n{TEXT}",
        f"Blog/Leeks/Notes {ID}.md": f"# Leeks\n\n{SECRET}",
        f"Blog/B {ID}.md": f"# B\n\n{SECRET}",
        f"Blog/C {ID}.md": "# C\n\nStatus: Done\n\nOut.",
        f"Blog/C {ID[::-1]}.md": f"# C\n\nStatus: Draft\n\n{SECRET}",
    },
    "medium": {
        f"posts/{name}_Leeks-1a.html": '<article class="h-entry"><h1 class="p-name">Leeks</h1>'
        f'<section data-field="body"><h3 class="graf graf--title">Leeks</h3>'
        f'<p class="graf">{text}</p></section>'
        for name, text in {DAY: TEXT, "draft": SECRET}.items()
    },
    "blogger": {
        "feed.atom": "<feed xmlns:b='http://schemas.google.com/blogger/2018'>"
        + "".join(
            f"<entry><b:status>{status}</b:status><title>Leeks</title><published>{DAY}</published>"
            f"<content type='html'>&lt;p>{text}</content></entry>"
            for status, text in {"DRAFT": SECRET, "LIVE": TEXT}.items()
        )
        + f"<entry><b:trashed>{DAY}</b:trashed><title>B</title><content>{SECRET}</content></entry></feed>"
    },
    "wordpress": {
        "a.xml": wordpress(
            item("Leeks"),
            item("B", f"[members_only]{SECRET}[/members_only]"),
            item("C", f"<!-- wp:jetpack/paywall /-->{SECRET}"),
            item("H", f'<form class="post-password-form"></form>{SECRET}'),
            item("D", SECRET, status="private"),
            item("E", SECRET, day=f"{date.today().year + 1}-06-01"),
            item(
                "F", "", f"<wp:post_password>0</wp:post_password><excerpt:encoded>{SECRET}</excerpt:encoded>"
            ),
            item(
                "G",
                SECRET,
                "<wp:postmeta><wp:meta_key>_jetpack_newsletter_access</wp:meta_key>"
                "<wp:meta_value>subscribers</wp:meta_value></wp:postmeta>",
            ),
        )
    },
    "ghost": {
        "a.json": '{"meta": {}, "data": {"posts": %s}}'  # noqa: UP031
        % records(
            {"title": "Leeks", "status": "published", "published_at": DAY, "html": None, "plaintext": TEXT},
            {"title": "D", "status": "published", "html": f"<!--kg-gated-block:begin -->{SECRET}"},
            {"title": "B", "status": "sent", "visibility": "public", "html": SECRET},
            {"title": "C", "status": "published", "visibility": "members", "custom_excerpt": SECRET},
        )
    },
    "rss": {
        "a.xml": "<rss version='2.0'><channel>"
        f"{item('Leeks', more=f'<pubDate>{DAY}</pubDate>')}</channel></rss>"
    },
    "json feed": {
        "a.json": json.dumps(
            {
                "version": "https://jsonfeed.org/version/1.1",
                "items": [{"title": "Leeks", "date_published": DAY, "content_html": f"<p>{TEXT}</p>"}],
            }
        )
    },
    "wechat json": {
        "a.json": records(
            {
                "aid": 1,
                "title": "Leeks",
                "update_time": 1709294400,
                "content": f"Leeks\n\n{TEXT}",
                "comments": [SECRET],
            },
            {"aid": 2, "title": "B", "is_pay_subscribe": 1, "content": SECRET},
        )
    },
    "wechat pages": {
        "Leeks/index.html": '<title>Leeks</title><div id="js_article">'
        '<em id="publish_time">2024年03月01日 12:00</em>'
        f'<div id="js_content" style="visibility: hidden"><section>{TEXT}</section></div></div>'
        f"<p>{SECRET}</p>"
    },
    "wechat markdown": {
        f"{title}.md": f"# {title}\n\n原创 我 小号 {DAY} 12:00 浙江\n\n"
        f"> 原文地址: [{WECHAT}]({WECHAT}{title})\n\n{text}"
        for title, text in {"Leeks": TEXT, "B": f"{SECRET}\n\n{PAID}"}.items()
    },
    "bear": {
        "a.csv": "title,published date,all tags,publish,is page,content,first published at\n"
        f'Leeks,{DAY},"[""veg""]",True,False,{TEXT},\nB,{DAY},[],False,False,{SECRET},\n'
    },
    "a table": {
        "a.csv": f"标题,日期,正文,密码,私密\nLeeks,{DAY},{TEXT},,否\n"
        f"B,{DAY},{SECRET},no,\nC,{DAY},{SECRET},,x\n"
    },
}


@pytest.mark.parametrize("platform", SOURCES)
def test_each_platform(blog, platform):
    paths = [blog.write(f"../export/{name}", text) for name, text in SOURCES[platform].items()]
    folder = blog.root.parent / "export"
    bring(blog, folder if len(paths) > 1 else paths[0])
    [post] = posts(blog)
    assert (post.title, post.date, post.text) == ("Leeks", DAY, TEXT)
    assert "UNSENT" not in all_saved(blog)
