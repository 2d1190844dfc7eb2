"""Importing, and importing again: the published list, data/posts/ and the preview."""

import html
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics import tools
from blog_topics.errors import Problem
from blog_topics.models import Post
from blog_topics.posts import importing
from blog_topics.reporter import Reporter
from blog_topics.sources import marks, site
from blog_topics.sources.entries import Entry, Skipped
from blog_topics.text.plain import one_line, outgoing
from blog_topics.workspace import POSTS, Workspace
from imports import (
    DAY,
    SECRET,
    TEXT,
    all_saved,
    bring,
    export,
    item,
    listed,
    look,
    paste,
    posts,
    saved,
    wordpress,
)

TESTS = Path(__file__).parent.parent
WEEK = "这一周把阳台的花盆都换了土，顺手修好了漏水的龙头，还读完了两本书。"


def edit(path):
    path.write_text(path.read_text("utf-8") + "Mine.\n", "utf-8")


def readable(blog):
    return " ".join(post.text for post in posts(blog) if not post.mark)


def ghost(blog, *rows):
    rows = [{"status": "published", "published_at": DAY, "html": f"<p>{TEXT}</p>"} | row for row in rows]
    return blog.write("../ghost.json", json.dumps({"db": [{"meta": {}, "data": {"posts": rows}}]}))


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("titles_only", [False, True])
@pytest.mark.parametrize(
    "case", ["edited-private", "titles-only", "ghost-paid-renamed", "ghost-unpublished", "medium-unpublished"]
)
def test_a_post_that_is_no_longer_public_is_withdrawn(blog, case, titles_only, edited):
    first, second = sorted(path for path in (TESTS / "samples/reimport" / case).rglob("*") if path.is_file())
    bring(blog, first)
    assert "SECRET" in readable(blog)
    for path in saved(blog) if edited else []:
        edit(path)
    for _ in range(2):
        bring(blog, second, titles_only=titles_only)
        assert ("SECRET" in readable(blog), "PUBLICOK" in readable(blog)) == (False, True)
        assert ("SECRET" in all_saved(blog), all_saved(blog).count("private: true")) == (edited, edited)
        assert len(listed(blog)) == 2


def test_a_teaser_does_not_replace_the_whole_text(blog):
    for name in ("1.xml", "2.xml"):
        result = bring(blog, TESTS / "samples/reimport/feed-teaser-over-export" / name)
    assert (result.texts, len(saved(blog)), "PUBLICREST" in readable(blog)) == (0, 1, True)


def test_a_later_import_updates_the_same_files_but_respects_the_blogger(blog):
    titles = ["Changed", "Edited", "Deleted", "Retitled"]
    bring(blog, export(blog, *(item(title, f"Old {title}.") for title in titles)))
    files = {title: path for path, text in saved(blog).items() for title in titles if title in text}
    edit(files["Edited"])
    files["Deleted"].unlink()
    later = [item(title, f"New {title}.") for title in titles[:3]]
    result = bring(blog, export(blog, *later, item("Another name", "New name.", slug="Retitled")))
    assert result.texts == 3
    assert {path: text.partition("---\n\n")[2] for path, text in saved(blog).items()} == {
        files["Changed"]: "New Changed.\n",
        files["Edited"]: "Old Edited.\nMine.\n",
        files["Deleted"]: "New Deleted.\n",
        files["Retitled"]: "New name.\n",
    }
    assert [title for title, _ in listed(blog)] == [*titles[:3], "Another name"]


def test_three_posts_with_one_title_are_three(blog):
    days = [DAY, DAY, "2024-03-08"]
    source = export(blog, *(item("Notes", f"Week {n}.", day=day, slug=f"n{n}") for n, day in enumerate(days)))
    assert (bring(blog, source).texts, bring(blog, source).texts, len(posts(blog))) == (3, 0, 3)


def test_two_blogs_may_use_the_same_id(blog):
    bring(blog, ghost(blog, {"id": "1", "title": "Leeks"}))
    bring(
        blog, ghost(blog, {"id": "1", "title": "Kilns", "published_at": "2025-01-01", "html": "<p>Hot.</p>"})
    )
    assert [post.title for post in posts(blog)] == ["Leeks", "Kilns"]


def test_a_draft_leaves_its_pasted_namesake_alone(blog):
    importing.save_article(blog.workspace, "Notes", TEXT, DAY)
    bring(blog, ghost(blog, {"id": "1", "title": "Notes", "status": "draft", "published_at": None}))
    assert readable(blog) == TEXT


def test_files_of_version_1_are_updated_and_not_duplicated(blog):
    files = json.loads((TESTS / "released/e6f88c8.json").read_text("utf-8"))["files"]
    paths = [blog.write(name, text) for name, text in files.items() if name.startswith(POSTS)]
    tomato = item("阳台番茄第一年", "新的正文。", day="2026-04-05").replace(
        "example.com/阳台番茄第一年", "blog.example/1/"
    )
    bring(blog, export(blog, tomato, item("邻居家的漏水纠纷", status="draft", day="2026-08-09", slug="?p=4")))
    pasted = next(path for path in paths if "滴灌" in path.name)
    importing.save_article(blog.workspace, "自动滴灌装好了", "改过的正文。", pasted.name[:10])
    assert list(saved(blog)) == [path for path in sorted(paths) if "漏水" not in path.name]
    assert ("新的正文" in all_saved(blog), "改过的正文" in saved(blog)[pasted]) == (True, True)


def test_a_file_with_no_id_is_withdrawn_though_its_post_was_renamed(blog):
    bring(blog, ghost(blog, {"title": "Leeks"}))
    bring(blog, ghost(blog, {"id": "7", "title": "Leeks, for members", "visibility": "paid"}))
    assert (saved(blog), listed(blog)) == ({}, [("Leeks, for members", DAY)])


def test_a_file_edited_after_the_preview_is_kept(blog):
    bring(blog, export(blog, item("A")))
    preview = look(blog, export(blog, item("A", "New.")))
    next(iter(saved(blog))).write_text("Mine.", "utf-8")
    importing.save(blog.workspace, preview)
    assert all_saved(blog) == "Mine."


def test_a_file_whose_head_was_broken_by_an_edit_is_still_withdrawn(blog):
    bring(blog, export(blog, item("A")))
    [(path, text)] = saved(blog).items()
    path.write_text(text.replace('"A"', '"A'), "utf-8")
    bring(blog, export(blog, item("A", status="private")))
    assert (list(saved(blog)), "private: true" in all_saved(blog)) == ([path], True)


def test_one_announcement_and_relative_paths(blog):
    source = blog.write("exports/blog.xml", wordpress(item("A"), item("B")))
    preview = look(blog, source)
    blog.workspace.reporter.said.clear()
    importing.save(blog.workspace, preview)
    assert len(blog.workspace.reporter.said) == 1
    assert (preview.again, str(blog.root) in all_saved(blog)) == (["exports/blog.xml"], False)
    assert importing.located(blog.workspace, *preview.again) == str(source)


@pytest.mark.parametrize("writes", range(4))
def test_an_import_that_was_killed_can_be_run_again(blog, monkeypatch, writes):
    bring(blog, export(blog, item("A")))
    source, write, left = export(blog, item("Z", slug="A"), item("B")), Workspace.write_text, [*range(writes)]

    def dying(*words, **options):
        if not left:
            raise KeyboardInterrupt
        left.pop()
        write(*words, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Workspace, "write_text", dying)
        bring(blog, source)
    bring(blog, source)
    assert [title for title, _ in listed(blog)] == [post.title for post in posts(blog)] == ["Z", "B"]


def test_bad_input_changes_nothing(blog):
    broken = blog.write("../broken.docx", b"PK\x03\x04")
    for attempt in (
        lambda: bring(blog, export(blog, item("A")), broken),
        lambda: bring(blog, "../" + "x" * 300),
        lambda: paste(blog, " \n"),
        lambda: importing.save_article(blog.workspace, "A", " \n", None),
        lambda: importing.save_article(blog.workspace, " ", TEXT, None),
        lambda: importing.save_article(blog.workspace, "A", TEXT, "2024-02-31"),
    ):
        with pytest.raises(Problem):
            attempt()
    assert not (blog.root / "data").exists()


def test_a_folder_of_markdown_gives_titles_only(blog):
    folder = blog.write("../site/a.md", f"---\ntitle: A\ndate: {DAY}\n---\n{TEXT}").parent
    blog.write("../site/b.md", "---\ntitle: B\ndraft: true\n---\n")
    result = bring(blog, folder)
    assert (listed(blog), saved(blog), len(result.skipped)) == ([("A", DAY)], {}, 1)
    assert (importing.is_linkable(str(folder)), importing.is_linkable(str(folder / "a.md"))) == (True, False)


def test_a_post_of_the_linked_folder_is_not_listed_again(blog):
    known = [Post("A", DAY, id="../site/a.md")]
    preview = importing.preview(blog.workspace, [str(export(blog, item("A"), item("B")))], known)
    assert (preview.new, importing.save(blog.workspace, preview).added, listed(blog)) == (1, 1, [("B", DAY)])


def test_through_the_commands_a_withdrawn_text_is_not_sent(blog):
    source = blog.write("blog.xml", wordpress(item("Open"), item("Later", SECRET)))
    assert blog.json("import", source, "--yes").json["texts"] == 2
    blog.json("link", "--share", "text")
    assert "UNSENT" in blog.json("prompt").out
    for path in saved(blog):
        edit(path)
    blog.write("blog.xml", wordpress(item("Open"), item("Later", SECRET, status="private")))
    assert blog.json("import").json["added"] == 0
    request = blog.json("prompt").out
    assert (TEXT in request, "UNSENT" in request) == (True, False)


# Pasted articles


def test_a_correction_replaces_a_pasted_post_and_next_weeks_does_not(blog):
    for text, day in ("第一版。", DAY), ("第二版。", DAY), ("下一周。", "2024-03-08"):
        importing.save_article(blog.workspace, "周记", text, day)
    assert [post.text for post in posts(blog)] == ["第二版。", "下一周。"]
    assert listed(blog) == [("周记", DAY), ("周记", "2024-03-08")]


def test_with_no_date_the_text_tells_a_correction_from_another_post(blog):
    for text in (WEEK, WEEK.replace("两本", "三本"), "出差去了一趟成都，回来就感冒了。"):
        importing.save(blog.workspace, paste(blog, f"周记\n{text}"))
    assert sorted(post.text[:2] for post in posts(blog)) == ["出差", "这一"]
    assert ("三本" in all_saved(blog), "date:" in all_saved(blog)) == (True, False)


def test_a_paste_replaces_an_edited_file_after_a_backup(blog):
    importing.save_article(blog.workspace, "A", TEXT, DAY)
    edit(*saved(blog))
    importing.save_article(blog.workspace, "A", "New.", DAY)
    [backup] = (blog.root / POSTS).glob("*.bak")
    assert (readable(blog), "Mine." in backup.read_text("utf-8")) == ("New.", True)


@pytest.mark.parametrize("mark", ["draft: true", "password: a", "private: true", "tags: [私密]", "title: [a"])
def test_a_marked_article_gives_its_title_only(blog, mark):
    importing.save_article(blog.workspace, "B", f"---\n{mark}\n---\n{SECRET}", DAY)
    assert (saved(blog), listed(blog)) == ({}, [("B", DAY)])
    assert "只记下了标题" in blog.workspace.reporter.said[-1]


def test_correcting_and_removing_a_post(blog):
    source = export(blog, item("A"), item("B"))
    bring(blog, source)
    names = list(saved(blog))
    importing.correct_post(blog.workspace, posts(blog)[0], title="Better", date="2024/3/2", text="New.")
    bring(blog, source)
    assert (list(saved(blog)), listed(blog)) == (names, [("B", DAY), ("Better", "2024-03-02")])
    assert (posts(blog)[0].title, posts(blog)[0].text) == ("Better", "New.")
    importing.remove_post(blog.workspace, posts(blog)[0])
    assert (list(saved(blog)), listed(blog)) == (names[1:], [("B", DAY)])
    with pytest.raises(Problem, match="关联"):
        importing.remove_post(blog.workspace, Post("B", DAY, id="../site/b.md"))


# The preview


def test_correct_and_untick(blog):
    files = [blog.write(f"../{name}.txt", f"{name}的开头\n{name}的正文。") for name in "甲乙"]
    preview = look(blog, *files)
    assert ([post.number for post in preview.posts], preview.new, preview.texts) == ([1, 2], 2, 2)
    preview.correct(1, title="真正的标题", date="2024年3月1日")
    preview.tick(2, False)
    assert json.loads(json.dumps(preview.to_json()))["new"] == 1
    with pytest.raises(Problem):
        preview.tick(3, False)
    importing.save(blog.workspace, preview)
    assert (listed(blog), readable(blog)) == ([("真正的标题", DAY)], "甲的开头\n甲的正文。")
    assert (bring(blog, files[0])[:2], listed(blog)) == ((0, 0), [("真正的标题", DAY)])
    preview = look(blog, files[0])
    preview.correct(1, title="再改一次")
    importing.save(blog.workspace, preview)
    assert ([post.title for post in posts(blog)], listed(blog)) == (["再改一次"], [("再改一次", DAY)])


def test_a_post_retitled_in_the_preview_is_still_withdrawn(blog):
    preview = look(blog, blog.write("../a.md", f"---\ntitle: A\n---\n{SECRET}"))
    preview.correct(1, title="Better", date=DAY)
    importing.save(blog.workspace, preview)
    bring(blog, blog.write("../a.md", f"---\ntitle: A\nprivate: true\n---\n{SECRET}"))
    assert (saved(blog), listed(blog)) == ({}, [("Better", DAY)])


def test_the_switch_between_an_article_and_titles(blog):
    preview = paste(blog, "韭菜\n就这样吧。")
    assert (preview.read_as, preview.new, preview.texts) == ("article", 1, 1)
    preview.switch()
    assert (preview.read_as, preview.new, preview.texts) == ("titles", 2, 0)
    preview.switch()
    assert (preview.read_as, preview.new, preview.texts) == ("article", 1, 1)
    preview.leave_out_texts()
    assert (preview.new, preview.texts) == (1, 0)
    assert paste(blog, "韭菜\n就这样吧。", titles_only=True).new == 2
    assert paste(blog, f"---\ntitle: 韭菜\n---\n{WEEK}\n\n{WEEK}", titles_only=True).new == 1


def table(blog, name, *rows):
    lines = [f"{title},{day},{reads},https://example.com/{title}" for title, day, reads in rows]
    return blog.write(f"../{name}.csv", "\n".join(["标题,日期,阅读量,链接", *lines]))


def test_tables_add_up_and_a_later_one_updates_the_reads(blog):
    first = table(blog, "a", ("甲", DAY, 10), ("乙", DAY, 25))
    second = table(blog, "b", ("乙", DAY, 20), ("丙", DAY, 30))
    assert bring(blog, first, second).added == 3
    assert bring(blog, table(blog, "c", ("甲", DAY, 99))).added == 0
    assert [post.reads for post in tools.read_published_topics(blog.workspace)] == [99, 25, 30]


@pytest.fixture
def fetched(monkeypatch):
    """Every link but one to "gone" gives an article, with a title and a date of its own."""

    def fetch_articles(entries, _):
        page = {"text": f"<p>{TEXT}</p>", "is_html": True}
        return [
            Skipped(entry.title, "404")
            if entry.url.endswith("gone")
            else replace(entry, title="Page", date=entry.date or "2020-01-01", **page)
            for entry in entries
        ]

    monkeypatch.setattr(site, "fetch_articles", fetch_articles)


def test_the_latest_thirty_links_without_text_are_fetched(blog, fetched):
    source = table(
        blog, "a", ("gone", "2025-01-01", 1), *((f"T{n}", f"{1980 + n}-01-01", n) for n in range(40))
    )
    preview = look(blog, source)
    assert (len(preview.links), preview.hosts, preview.texts) == (30, ["example.com"], 0)
    importing.fetch(blog.workspace, preview)
    result = importing.save(blog.workspace, preview)
    assert (result.added, result.texts, result.skipped) == (41, 29, [Skipped("gone", "404")])
    assert (posts(blog)[-1].title, posts(blog)[-1].date, posts(blog)[-1].text) == ("T39", "2019-01-01", TEXT)
    assert [link.title for link in look(blog, source).links] == [
        "gone",
        *(f"T{n}" for n in range(10, -1, -1)),
    ]
    assert look(blog, source, titles_only=True).links == []


def test_pasted_links(blog, fetched):
    preview = paste(blog, "https://example.com/a\n\nhttps://example.com/b?token=hunter22\n")
    assert (preview.posts, len(preview.links)) == ([], 2)
    assert "--fetch" in preview.notes[0]
    importing.fetch(blog.workspace, preview)
    importing.save(blog.workspace, preview)
    assert (preview.links, readable(blog), "hunter22" in all_saved(blog)) == ([], TEXT, False)
    assert "--fetch" not in "".join(preview.notes)


def test_an_address(blog, monkeypatch):
    asked = []
    items = [
        Entry("", t, DAY, text=f"{t}. {TEXT}", url=f"https://example.com/{t}", changed="1") for t in "AB"
    ]
    monkeypatch.setattr(site, "read", lambda typed, reporter, stamps: asked.append(stamps) or items)
    secret = look(blog, "https://me:hunter22@example.com/feed")
    assert (secret.new, secret.texts, secret.again, secret.links) == (2, 0, [], [])
    assert (look(blog, "example.com").again, bring(blog, "example.com").texts) == (["example.com"], 2)
    items[:] = [
        Entry("", "", url=items[0].url, changed="1"),
        Entry("", "", url=items[1].url, is_public=False),
    ]
    assert bring(blog, "example.com")[:2] == (0, 0)
    assert asked[-1] == {entry.url: "1" for entry in items}
    assert ([post.title for post in posts(blog)], len(listed(blog))) == (["A"], 2)


# Whatever a post says, it reads back

AWKWARD = [
    "../",
    "---\n",
    "draft: true\n",
    "{{ x }}",
    "%%",
    "About",
    "private",
    "Private methods in Go",
    "{{x}}",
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


@pytest.mark.parametrize(
    "title", ["Private methods in Go", "About", "{{x}}", "index", "README", "草稿纸的用法"]
)
def test_an_odd_title_reads_back_as_an_ordinary_post(blog, title):
    importing.save_article(blog.workspace, title, TEXT, None)
    assert [(post.title, post.mark, post.may_be_hidden, post.text) for post in posts(blog)] == [
        (title, "", False, TEXT)
    ]


@given(any_words.map(one_line).filter(lambda title: title and not marks.in_title(title)), any_html)
def test_any_post_gives_one_file_that_says_what_it_said(title, body):
    post = {"id": "1", "title": title, "status": "published", "published_at": DAY}
    rows = [post | {"html": f"<p>{TEXT}</p>{body}"}, post | {"id": "2", "visibility": "paid", "html": SECRET}]
    upload = importing.Upload("a.json", json.dumps({"meta": {}, "data": {"posts": rows}}).encode())
    with tempfile.TemporaryDirectory() as root:
        blog = SimpleNamespace(root=Path(root), workspace=Workspace(Path(root), Reporter()))
        for texts in (1, 0):
            preview = importing.preview(blog.workspace, [upload], [])
            assert importing.save(blog.workspace, preview).texts == texts
        [post] = posts(blog)
        assert re.fullmatch(rf"{DAY}-[\w-]{{1,60}}\.md", post.path)
        assert (post.title, post.date, post.text[: len(TEXT)]) == (outgoing(title), DAY, TEXT)
        assert "UNSENT" not in all_saved(blog)
