"""Each generator's ways, which `import` and `link` must read alike."""

from pathlib import Path

import pytest

from conftest import post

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
        "content/posts/wip/_index.md": "---\ntitle: WIP\ncascade:\n  draft: true\n---",
        "content/posts/wip/a.md": post("Inherits", day=DAY),
        "content/posts/wip/b.md": post("Opts out", day=DAY, draft="false"),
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
        "content/wip/_index.md": "+++\ndraft = true\n+++",
        "content/wip/b.md": '+++\ntitle = "Hidden"\n+++\nText.',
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


def published(blog):
    return sorted((entry["title"], entry["date"], entry["tags"]) for entry in blog.json("published").json)


@pytest.mark.parametrize("command", ["import", "link"])
@pytest.mark.parametrize("name", SITES)
def test_a_site(blog, tmp_path, name, command):
    for path, text in SITES[name].items():
        blog.write(f"../site/{path}", text)
    blog.run(command, tmp_path / "site", "--yes")
    assert published(blog) == EXPECTED[name]


def test_a_posts_folder_finds_the_drafts_beside_it(blog, tmp_path):
    for path, text in SITES["jekyll"].items():
        blog.write(f"../site/{path}", text)
    blog.run("link", tmp_path / "site" / "_posts")
    assert [(lead["text"], lead["path"]) for lead in blog.json("leads").json] == [
        ("Crusts", "../_drafts/b.md")
    ]


@pytest.mark.parametrize("field", ["subtitle", "description", "summary"])
def test_a_post_has_its_summary_and_text(blog, field):
    blog.link({"a.md": post("Title", "The text.", **{field: "In short"})})
    (found,) = blog.assistant.published()
    assert (found.summary, found.text, found.draft) == ("In short", "The text.", False)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("+++\n" + "a." * 50_000 + "b = 1\n+++\n", "嵌套"),
        ("+++\n[" + "a." * 50_000 + "b]\n+++\n", "嵌套"),
        ("---\ntitle: Long\nnote: " + "x" * 300_000 + "\n---\n", "256 KB"),
        (post("长" * 501), "500"),
    ],
    ids=range(4),
)
def test_front_matter_past_a_limit_is_reported(blog, text, reason):
    blog.link({"good.md": post("Good"), "bad.md": text})
    (skipped,) = blog.json("link").json["skipped"]
    assert (skipped["source"], reason in skipped["reason"]) == ("bad.md", True)


MUG = ("Glazing a mug", "2026-03-01", [])


@pytest.mark.parametrize("command", ["import", "link"])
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
def test_a_sample_site(blog, name, expected, command):
    blog.run(command, Path(__file__).parent.parent / "samples" / "sites" / name, "--yes")
    assert published(blog) == expected


def test_files_of_a_kind_that_is_not_read_are_counted_and_named(blog):
    files = {"a.adoc": "= A", "b.adoc": "= B", "c.png": "", "notes.txt": "Not a post beside the others."}
    blog.link(files | {"a.md": post("A")})
    assert blog.json("link").json["unread"] == {".adoc": 2, ".txt": 1}
    assert ".adoc" in blog.assistant.folder.status().lines()[-1]
    assert ".docx" in blog.run("link", blog.write("../other/a.docx", "x").parent).err


def test_articles_saved_by_notepad_have_their_text_and_promises(blog):
    text = (
        "　　今年孩子收了三千块压岁钱，我们带他去银行开了一个户头。\r\n    下一篇讲怎么给零花钱定规矩。\r\n"
    )
    blog.link({"压岁钱.txt": text.encode("gbk"), "README.md": "# 说明"})
    assert blog.assistant.published()[0].text.splitlines() == text.split()
    assert [lead["kind"] for lead in blog.json("leads").json] == ["promise"]


@pytest.mark.parametrize("linked", ["", "source/_posts"])
@pytest.mark.parametrize(("settings", "posts"), [("title: A", 2), ("future: true", 2), ("future: false", 1)])
def test_hexo_publishes_a_post_dated_in_the_future(blog, linked, settings, posts):
    blog.write("../site/source/_posts/a.md", post("Now", day=DAY))
    blog.write("../site/source/_posts/b.md", post("Later", day="2099-01-01"))
    site = blog.write("../site/_config.yml", settings).parent
    assert blog.json("link", site / linked).json["posts"] == posts


def test_outside_a_vault_an_unclosed_double_percent_is_text(blog):
    blog.link({"a.md": post("Timing", "Start a cell with\n\n%%time\n\nand it is timed.")})
    assert "it is timed" in blog.assistant.published()[0].text
    blog.write("../.obsidian/app.json", "{}")
    assert "it is timed" not in blog.assistant.published()[0].text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", "public: yes\n\nRye: a vision\n=============\n\nNote: two\nlines."),
        ("a.rst", "-------------\nRye: a vision\n-------------\n\nNote: two\nlines.\n\n:x: 1\n:x: 2"),
        ("a.md", "Title: Rye: a vision\nDate: 2024-01-05\n\nNote: two\nlines."),
    ],
)
def test_a_colon_below_an_unfenced_head_makes_no_field(blog, name, text):
    blog.link({name: text})
    (found,) = blog.assistant.published()
    assert (found.title, found.text.splitlines()[0]) == ("Rye: a vision", "Note: two lines.")


def test_a_search_of_the_text_ignores_case_in_any_alphabet(blog):
    blog.link({"a.md": post("Herbst", "Die Äpfel sind reif."), "b.md": post("Winter")})
    assert [entry["title"] for entry in blog.json("published", "äpfel", "--text").json] == ["Herbst"]
