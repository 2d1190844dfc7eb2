"""Each generator's ways of laying out a site and of writing a post."""

import pytest

from conftest import post
from folders import SAMPLES, open_folder, read_site, titles

DAY = "2024-01-05"
SITES = {
    "vault": {
        "冷萃.md": "---\npublish: true\n---\n先说结论。\n\n## 背景\n\n# 后来的一级标题",
        "手冲.md": "---\npublish: false\n---\n几句话。",
        "磨豆.md": "%% 批注 %%\n# 磨豆机\n\n正文。",
    },
    "hugo": {
        "hugo.toml": "",
        "archetypes/default.md": post('"{{ .Name }}"'),
        "themes/x/exampleSite/content/a.md": post("Theme", day=DAY),
        "content/posts/later.md": post("Future", day="2099-01-01"),
        "content/posts/old.md": post("Expired", day=DAY, expiryDate="2024-06-01"),
        "content/posts/more/_index.md": "---\ntitle: WIP\ncascade:\n  draft: true\n---",
        "content/posts/more/a.md": post("Inherits", day=DAY),
        "content/posts/more/b.md": post("Opts out", day=DAY, draft="false"),
        "content/posts/kiln/index.md": post("Kiln", day="0001-01-01"),
        "content/posts/kiln/more/appendix.md": post("Cone chart", day=DAY),
        "content/posts/wheel.org": "#+title: Wheel\n#+date: <2024-01-05 Fri>\n#+tags[]: clay craft\n\nText.",
    },
    "jekyll": {
        "_config.yml": "",
        "_wiki/a.md": post("Wiki", day=DAY),
        "_drafts/b.md": post("Crusts"),
        "_posts/2099-01-01-c.md": post("Future"),
        f"_posts/{DAY}-bread.md": post("Bread", tags="baking sourdough", category="Home cooking"),
    },
    "hexo": {
        "_config.yml": "",
        "scaffolds/post.md": post("{{ title }}"),
        "source/_posts/_aside.md": post("Set aside"),
        f"source/_posts/{DAY}-a.md": post("Hexo", tags="machine learning"),
    },
    "zola": {
        "zola.toml": "",
        "content/blog/a.md": f'+++\ntitle = "Zola"\ndate = {DAY}\n+++\nText.',
        "content/more/_index.md": "+++\ndraft = true\n+++",
        "content/more/b.md": '+++\ntitle = "Hidden"\n+++\nText.',
    },
    "astro": {
        "astro.config.ts": "",
        "README.md": "# My theme",
        "src/pages/uses.md": post("Uses"),
        "src/data/blog/tides.md": post("Tides", pubDatetime=f"{DAY}T09:00:00Z"),
    },
    "vuepress": {
        "README.md": "---\nhome: true\n---",
        "01.厨房/01.面.md": f"---\ntitle: 面\ndate: {DAY}\ntags:\n  - null\n  - \n---\n正文。",
        "00.目录/01.厨房.md": post("目录", day=DAY, article="false"),
        "_posts/随笔/搬家.md": post("搬家", day=DAY),
    },
    "subjects": {
        "it/setup.md": post("装系统", day=DAY),
        "es/setup.md": post("装集群", day="2024-02-01"),
        "es/alone.md": post("分片", day=DAY),
    },
}
EXPECTED = {
    "vault": [("冷萃", None, []), ("磨豆机", None, [])],
    "hugo": [("Kiln", None, []), ("Opts out", DAY, []), ("Wheel", DAY, ["clay", "craft"])],
    "jekyll": [("Bread", DAY, ["baking", "sourdough", "Home cooking"])],
    "hexo": [("Hexo", DAY, ["machine learning"])],
    "zola": [("Zola", DAY, [])],
    "astro": [("Tides", DAY, [])],
    "vuepress": [("搬家", DAY, []), ("面", DAY, [])],
    "subjects": [("分片", DAY, []), ("装系统", DAY, []), ("装集群", "2024-02-01", [])],
}


def published(folder):
    return sorted((entry.title, entry.date, list(entry.tags)) for entry in folder.posts)


@pytest.mark.parametrize("name", SITES)
def test_a_site(blog, name):
    folder = read_site(blog, SITES[name])
    assert (published(folder), folder.unreadable) == (EXPECTED[name], {})


def test_a_posts_folder_finds_the_drafts_beside_it(blog):
    (draft,) = read_site(blog, SITES["jekyll"], "_posts").drafts
    assert (draft.title, draft.path) == ("Crusts", "../_drafts/b.md")


@pytest.mark.parametrize("field", ["subtitle", "description", "summary"])
def test_a_post_has_its_summary_and_text(blog, field):
    (found,) = read_site(blog, {"a.md": post("Title", "The text.", **{field: "In short"})}).posts
    assert (found.summary, found.text) == ("In short", "The text.")


@pytest.mark.parametrize(
    ("line", "reads"),
    [
        ("reads: 1200", 1200),
        ("views: '1,200'", 1200),
        ("reads: 0", 0),
        ("reads: 1.2万", 12000),
        ("views: true", None),
        ("a: 1", None),
    ],
)
def test_reads(blog, line, reads):
    assert read_site(blog, {"a.md": f"---\n{line}\n---\nText."}).posts[0].reads == reads


@pytest.mark.parametrize(
    ("text", "reason"),
    [("---\ntitle: Long\nnote: " + "x" * 300_000 + "\n---\n", "256 KB"), (post("长" * 501), "500")],
    ids=range(2),
)
def test_front_matter_past_a_limit_is_reported(blog, text, reason):
    (skipped,) = read_site(blog, {"good.md": post("Good"), "bad.md": text}).skipped()
    assert (skipped.source, reason in skipped.reason) == ("bad.md", True)


MUG = ("Glazing a mug", "2026-03-01", [])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("pelican-rst", [("Firing the kiln", "2026-04-02", ["clay"]), (*MUG[:2], ["clay", "glaze"])]),
        ("articles-txt", [("压岁钱我是这样存的", None, []), ("周末带娃逛菜场", None, [])]),
        *(
            (name, [MUG])
            for name in ("djot", "astro-root", "quarto-listing", "agent-files", "mkdocs", "logseq")
        ),
    ],
)
def test_a_sample_site(blog, name, expected):
    assert published(open_folder(blog, SAMPLES / "sites" / name)) == expected


def test_files_of_a_kind_that_is_not_read_are_counted(blog):
    files = {"a.adoc": "= A", "b.adoc": "= B", "c.png": "", "notes.txt": "Not a post beside the others."}
    assert read_site(blog, files | {"a.md": post("A")}).unread_kinds() == {".adoc": 2, ".txt": 1}


def test_articles_saved_by_notepad_have_their_text_and_promises(blog):
    text = (
        "　　今年孩子收了三千块压岁钱，我们带他去银行开了一个户头。\r\n    下一篇讲怎么给零花钱定规矩。\r\n"
    )
    (found,) = read_site(blog, {"压岁钱.txt": text.encode("gbk"), "README.md": "# 说明"}).posts
    assert (found.text.splitlines(), len(found.promises)) == (text.split(), 1)


@pytest.mark.parametrize("linked", ["", "source/_posts"])
@pytest.mark.parametrize(("settings", "posts"), [("title: A", 2), ("future: true", 2), ("future: false", 1)])
def test_hexo_publishes_a_post_dated_in_the_future(blog, linked, settings, posts):
    files = {
        "source/_posts/a.md": post("Now", day=DAY),
        "source/_posts/b.md": post("Later", day="2099-01-01"),
    }
    assert len(read_site(blog, files | {"_config.yml": settings}, linked).posts) == posts


def test_outside_a_vault_an_unclosed_double_percent_is_text(blog):
    files = {"a.md": post("Timing", "Start a cell with\n\n%%time\n\nand it is timed.")}
    assert "it is timed" in read_site(blog, files).posts[0].text
    assert "it is timed" not in read_site(blog, {"../.obsidian/app.json": "{}"}).posts[0].text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", "public: yes\n\nRye: a vision\n=============\n\nNote: two\nlines."),
        ("a.rst", "-------------\nRye: a vision\n-------------\n\nNote: two\nlines.\n\n:x: 1\n:x: 2"),
        ("a.md", "Title: Rye: a vision\nDate: 2024-01-05\n\nNote: two\nlines."),
    ],
)
def test_a_colon_below_an_unfenced_head_makes_no_field(blog, name, text):
    (found,) = read_site(blog, {name: text}).posts
    assert (found.title, found.text.splitlines()[0]) == ("Rye: a vision", "Note: two lines.")


@pytest.mark.parametrize(
    "opening",
    [
        "原文链接：/p/1.html\n先看一个例子：\n```\nclass Lamp {\nprivate:\n    int watts;\n};\n```",
        "Title: Dune\nStatus: half read",
        "Note: this is old\n---",
        "---\n\nBetween two rules.\n\n---",
    ],
)
def test_prose_that_looks_like_a_head_is_prose(blog, opening):
    (found,) = read_site(blog, {"封装.md": f"{opening}\n\n正文。"}).posts
    assert (found.title, found.mark, len(found.text.splitlines())) == ("封装", "", 2)


def test_posts_with_one_title_stay_apart(blog):
    files = {f"{day}.md": post("Weekly notes", f"Week {day}.") for day in (1, 2, 3)}
    posts = read_site(blog, files).posts
    assert [entry.text for entry in posts] == ["Week 1.", "Week 2.", "Week 3."]
    assert len({entry.id for entry in posts}) == len({entry.fingerprint for entry in posts}) == 3


@pytest.mark.parametrize(
    ("heading", "title"),
    [("前言", "刷机记"), ("一、准备", "刷机记"), ("Introduction", "刷机记"), ("1.0 发布了", "1.0 发布了")],
)
def test_the_heading_of_a_first_section_is_no_title(blog, heading, title):
    assert titles(read_site(blog, {"刷机记.md": f"# {heading}\n正文。"}).posts) == [title]
