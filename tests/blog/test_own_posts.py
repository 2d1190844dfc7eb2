"""The text of imported and pasted posts, in data/posts/."""

import html
import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.posts.folder import Folder
from blog_topics.posts.importing import plan_texts
from blog_topics.reporter import Reporter
from blog_topics.sources import site as address
from blog_topics.sources.entries import Entry, FoundPosts
from blog_topics.sources.html_text import to_markdown
from blog_topics.sources.post_file import read_post_file
from blog_topics.store.link import Link
from blog_topics.text.plain import one_line, outgoing
from blog_topics.workspace import POSTS, PUBLISHED, Workspace

EXPORTS = Path(__file__).parent.parent / "samples" / "exports"
DAY = "2024-03-01"
ID = "0123456789abcdef" * 2
TEXT = "Leeks like deep holes and a long wait."
SECRET = "UNSENT words about my family."


def bring(blog, source, **options):
    preview = blog.assistant.importer.preview(source and str(source), **options)
    blog.assistant.importer.add(preview, drop_sample=False)
    return preview


def saved(root):
    return {path: path.read_text(encoding="utf-8") for path in sorted((root / POSTS).glob("*.md"))}


def all_saved(blog):
    return "".join(saved(blog.root).values())


def item(title, text=TEXT, more="", status="publish", day=DAY, slug=None):
    return (
        f"<item><title>{html.escape(title)}</title><link>https://example.com/{slug or title}</link>"
        f"<content:encoded>{html.escape(text)}</content:encoded><wp:post_date>{day}</wp:post_date>"
        f"<wp:post_type>post</wp:post_type><wp:status>{status}</wp:status>{more}</item>"
    )


def wordpress(*items):
    return f'<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>{"".join(items)}</channel></rss>'


def export(blog, *items):
    return blog.write("../export.xml", wordpress(*items))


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
    preview = bring(blog, EXPORTS / name)
    assert (len(preview.new), preview.texts, len(saved(blog.root))) == (titles, 1, 1)
    assert words in all_saved(blog)
    assert "UNSENT" not in all_saved(blog)
    assert bring(blog, None).texts == 0


def test_an_undeclared_prefix_costs_nothing(blog):
    assert [post.title for post in bring(blog, EXPORTS / "undeclared-prefix.xml").new] == ["Glazing a mug"]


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
            item("E", SECRET, day="2999-01-01"),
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
    bring(blog, folder if blog.assistant.importer.is_export(str(folder)) else paths[0])
    [post] = Folder(blog.workspace, Link(POSTS), cached=False).posts
    assert (post.title, post.date, post.text) == ("Leeks", DAY, TEXT)
    assert "UNSENT" not in all_saved(blog)


def test_a_zip_of_articles_is_not_taken_for_lists_of_titles(blog):
    for title in ("韭菜", "大蒜"):
        blog.write(f"../export/{title}.txt", f"{title}\n\n一句话。\n又一句。")
    with pytest.raises(Problem) as raised:
        bring(blog, shutil.make_archive(blog.root.parent / "a", "zip", blog.root.parent / "export"))
    assert raised.value.code == "zipped_posts"


def test_one_announcement_and_the_text_stays_out_of_git(blog):
    blog.publish("A")
    blog.write(".gitignore", "data/posts/\n")
    source = export(blog, item("A"), item("B"), item("C"))
    assert bring(blog, source).texts == 3
    assert len([line for line in blog.workspace.reporter.said if "data/" in line]) == 1
    assert 'url: "https://example.com/A"' in all_saved(blog)
    (blog.root / ".gitignore").unlink()
    bring(blog, export(blog, item("D")))
    assert "data/posts/" in blog.read(".gitignore")


def test_a_later_import_updates_but_respects_the_blogger(blog):
    titles = ["Changed", "Edited", "Deleted", "Locked", "Withdrawn", "Retitled"]
    bring(blog, export(blog, *(item(title, f"Old {title}.") for title in titles)))
    files = {title: path for path, text in saved(blog.root).items() for title in titles if title in text}
    files["Edited"].write_text(files["Edited"].read_text("utf-8") + "Mine.\n", "utf-8")
    files["Deleted"].unlink()
    assert "Deleted" in [post["title"] for post in blog.json("published").json]
    later = [item(title, f"New {title}.") for title in titles[:3]]
    later += [
        item("Locked", more="<wp:post_password>a</wp:post_password>"),
        item("Withdrawn", status="draft", slug="?p=1"),
    ]
    preview = bring(blog, export(blog, *later, item("Another name", "New name.", slug="Retitled")))
    bodies = {path: text.partition("---\n\n")[2] for path, text in saved(blog.root).items()}
    assert preview.texts == 3
    assert bodies == {
        files["Changed"]: "New Changed.\n",
        files["Edited"]: "Old Edited.\nMine.\n",
        files["Deleted"]: "New Deleted.\n",
        files["Retitled"]: "New name.\n",
    }


def test_a_file_edited_after_the_preview_is_kept(blog):
    bring(blog, export(blog, item("A")))
    preview = blog.assistant.importer.preview(str(export(blog, item("A", "New."))))
    [path] = saved(blog.root)
    path.write_text("Mine.", "utf-8")
    blog.assistant.importer.add(preview, drop_sample=False)
    assert all_saved(blog) == "Mine."


def feed(*titles):
    items = "".join(
        f"<item><title>{title}</title><link>https://example.com/{title}</link><pubDate>{DAY}</pubDate>"
        "<description>Leeks…</description></item>"
        for title in titles
    )
    return f"<rss version='2.0'><channel>{items}</channel></rss>"


def test_a_feed_of_summaries_does_not_replace_the_whole_text(blog):
    bring(blog, export(blog, item("A")))
    preview = bring(blog, blog.write("../feed.xml", feed("A", "B")))
    assert (preview.texts, TEXT in all_saved(blog)) == (1, True)
    assert "只有摘要" in "".join(preview.notes)


def test_an_import_that_was_killed_can_be_run_again(blog, monkeypatch):
    source, write = export(blog, *map(item, "ABCD")), Workspace.write_text

    def dying(workspace, name, *rest, **options):
        if len(saved(blog.root)) == 2:
            raise KeyboardInterrupt
        write(workspace, name, *rest, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Workspace, "write_text", dying)
        bring(blog, source)
    assert (bring(blog, source).texts, len(saved(blog.root)), blog.read(PUBLISHED).count("- ")) == (2, 4, 4)


def test_bad_input_changes_nothing(blog):
    with pytest.raises(Problem):
        bring(blog, blog.write("../export.xml", wordpress(item("A"), item("B"))[:-40]))
    with pytest.raises(Problem):
        blog.assistant.importer.save_article("A", " \n")
    assert not (blog.root / "data").exists()


def test_titles_only_with_the_reason(blog):
    source = export(blog, item("A"))
    assert bring(blog, source, titles_only=True).notes == []
    site = blog.link({"b.md": "# B\n\nText."})
    assert "另一个文件夹" in bring(blog, source).notes[0]
    assert "文章文件夹" in bring(blog, site).notes[0]
    assert blog.assistant.importer.save_article("C", TEXT) is None
    assert not (blog.root / POSTS).exists()


def test_a_source_that_cannot_show_what_is_public_says_so(blog):
    table = f"title,content,status\nA,{TEXT},"
    assert "看不出" in bring(blog, blog.write("../a.csv", table)).notes[0]
    assert bring(blog, blog.write("../b.csv", table.replace("A", "B") + "published")).notes == []


def test_an_address(blog, monkeypatch):
    pages = [
        ("example.com/feed", feed("A", "B").encode()),
        ("example.com/feed?paged=2", feed("B", "C").encode()),
    ]
    monkeypatch.setattr(address, "feed_pages", lambda *_: iter(pages))
    secret = bring(blog, "https://me:hunter22@example.com/feed")
    assert (len(secret.new), secret.texts, blog.assistant.memory.last_import()) == (3, 0, None)
    assert "令牌" in secret.notes[1]
    preview = bring(blog, "https://example.com")
    assert (preview.texts, " 3 篇" in preview.notes[0]) == (3, True)
    pages[:] = [("example.com/feed", feed("D").encode())]
    assert [post.title for post in bring(blog, None).new] == ["D"]


def test_pasted_titles_and_articles(blog):
    importer = blog.assistant.importer
    assert [post.title for post in importer.preview_titles("1、韭菜\r\n2、大蒜").new] == ["韭菜", "大蒜"]
    name = importer.save_article("../韭菜", "../韭菜\r\n第一段。\r\n    第二段。", DAY)
    assert blog.read(name).endswith("---\n\n第一段。\n\n第二段。\n")
    assert importer.save_article("../韭菜", "另一篇。", DAY) != name
    assert "date:" not in blog.read(importer.save_article("大蒜", "哪天发的，不知道。"))
    for mark in ("draft: true", "password: a", "private: true", "extra:\n  password: a"):
        assert importer.save_article("B", f"---\n{mark}\n---\n{SECRET}") is None
    assert len(saved(blog.root)) == 3


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("<h2>A</h2><p>b <a href='javascript:x()'>c</a> <img src='data:,x' alt=''></p>", "## A\n\nb c"),
        ("<pre>a\n```\nb</pre>", "````\na\n```\nb\n````"),
        ("<p>a" * 2000 + "<pre>code</pre>", "\n\n".join("a" * 2000)),
        (f"*A*\n\n<span hidden>{SECRET}</span>b<!-- {SECRET} --> `<!--`", "*A*\n\nb `<!--`"),
        ("a\n\n```\n<script>List<T>\n<!--\n```\n\nb", "a\n\n```\n<script>List<T>\n<!--\n```\n\nb"),
    ],
    ids=range(5),
)
def test_markdown(text, markdown):
    assert to_markdown(Entry("", "Leeks", text=text)) == markdown


AWKWARD = [
    "../",
    "---\n",
    "draft: true\n",
    "{{ x }}",
    "%%",
    "About",
    "private",
    "none",
    "CON",
    " # ",
    *"\"'\\:_<&",
]
any_words = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=5).map("".join)
HIDDEN = [
    f"<!-- {SECRET} -->",
    f"<p hidden>{SECRET}</p>",
    f"<div style='DISPLAY : none'><div>a</div>{SECRET}</div>",
    f"<script>{SECRET}</script>",
    f"<template>{SECRET}</template>",
]
TAGS = [
    "<p>",
    "</p>",
    "<pre>",
    "</pre>",
    "<li>",
    "<h1>",
    "<br>",
    "<table><td>",
    "&lt;!--",
    "&lt;script>",
    "```",
]
any_html = st.lists(st.sampled_from(HIDDEN + TAGS) | any_words.map(html.escape), max_size=10).map("".join)


@given(any_words.map(one_line).filter(bool), any_html)
def test_any_post_gives_one_file_that_says_what_it_said(title, body):
    found = FoundPosts([Entry("", title, DAY, text=f"<p>{TEXT}</p>{body}", is_html=True)])
    [(name, text)] = plan_texts(Workspace(EXPORTS, Reporter()), found, title).write.items()
    assert re.fullmatch(rf"{POSTS}/{DAY}-[\w-]{{1,60}}\.md", name)
    facts, prose = read_post_file(text, EXPORTS, name)
    assert (facts.title, facts.date, prose[: len(TEXT)]) == (outgoing(title), DAY, TEXT)
    assert not (facts.draft or facts.private or facts.unclear or "UNSENT" in text)


@pytest.mark.slow
@given(any_words.map(one_line).filter(bool), st.lists(any_words, max_size=2), any_html)
def test_any_post_reads_back_and_nothing_private_is_saved_or_sent(title, tags, body):
    post = {"title": title, "status": "published", "published_at": DAY, "tags": [f"on {tag}" for tag in tags]}
    posts = [post | {"html": f"<p>{TEXT}</p>{body}"}, post | {"visibility": "paid", "html": SECRET + body}]
    data = json.dumps({"meta": {}, "data": {"posts": posts}}).encode()
    with tempfile.TemporaryDirectory() as root:
        assistant = Assistant(workspace := Workspace(Path(root), Reporter()))
        preview = assistant.importer.preview_upload(data, "a.json", titles_only=False)
        assistant.importer.add(preview, drop_sample=False)
        [text] = saved(workspace.root).values()
        [read] = Folder(workspace, Link(POSTS), cached=False).posts
        assert (read.title, read.date, read.private) == (outgoing(title), DAY, False)
        assert read.tags == preview.new[0].tags
        assert read.text.startswith(TEXT)
        assistant.folder.share(text=True)
        prompt = assistant.prompt("")
        assert TEXT in prompt
        assert "UNSENT" not in text + prompt
