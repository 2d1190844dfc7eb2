"""A linked folder is read in place, followed, and searched."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.posts import folder
from blog_topics.sources.prose import read_body
from blog_topics.text.sentences import spans
from blog_topics.workspace import PUBLISHED
from conftest import KEY, link, post

CLAY = "Leeks sulk in heavy clay. Dig in sharp grit and leaf mould before planting, and they drain well."
GARDEN = {
    "2024/notes.md": post("Notes from March", f"It rained all month.\n\n{CLAY}", "2024-03-01"),
    "2024/汤.md": post("随笔", "炖排骨要冷水下锅，撇掉浮沫之后再转小火。", "2024-04-01"),
}


def titles(blog):
    return sorted(entry["title"] for entry in blog.json("published").json)


def passages(blog, subject):
    return [tuple(found.values()) for found in blog.json("check", subject).json[0]["passages"]]


def test_link_shows_follows_and_never_writes(blog):
    site = blog.link(GARDEN | {"_drafts/a.md": post("A draft"), "broken.md": bytes(range(256))})
    shown = blog.json("link").json
    assert [item["source"] for item in shown.pop("skipped")] == ["broken.md"]
    assert shown.items() >= {"path": str(site.resolve()), "share": "titles", "posts": 2, "drafts": 1}.items()
    assert [entry["path"] for entry in blog.json("published").json] == list(GARDEN)

    blog.write("../site/2024/notes.md", post("March, retitled", "Only slugs now.", "2024-03-01"))
    blog.write("../site/new.md", post("New"))
    (site / "2024/汤.md").unlink()
    before = {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}
    assert (titles(blog), passages(blog, "leeks in clay")) == (["March, retitled", "New"], [])
    blog.run("generate")
    assert before == {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}

    assert [blog.json("unlink").json["unlinked"] for _ in range(2)] == [True, False]
    assert (titles(blog), list(blog.root.glob("data/.cache/index*"))) == ([], [])


@pytest.mark.slow
def test_the_menu_loads_no_parser_while_no_file_changes(blog):
    blog.link(GARDEN)
    blog.run("generate")
    blog.run("adopt", "1")
    _, loaded = blog.spawn(env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).communicate("0\n")
    assert ("sqlite3" in loaded, re.findall(r"(?m) (yaml|markdown_it|docutils)$", loaded)) == (True, [])


def test_a_file_is_parsed_once_and_again_only_when_it_changes(blog, monkeypatch):
    read, parsed = folder.read_post_file, []
    monkeypatch.setattr(
        folder, "read_post_file", lambda *a, **named: parsed.append(a[2]) or read(*a, **named)
    )
    blog.link(GARDEN)
    blog.run("generate")
    blog.write("../site/2024/notes.md", post("Edited"))
    blog.run("generate")
    assert parsed == [*GARDEN, "2024/notes.md"]


@pytest.mark.parametrize("leaves_an_empty_folder", [False, True])
def test_a_folder_that_has_gone_is_no_empty_blog(blog, leaves_an_empty_folder):
    site = blog.link(GARDEN)
    shutil.rmtree(site)
    if leaves_an_empty_folder:
        site.mkdir()
    result = blog.json("check", "Notes from March")
    assert (result.json[0]["repeat"], "不见了" in result.err) == (True, True)
    assert passages(blog, "leeks in clay")
    shutil.rmtree(blog.root / "data/.cache")
    assert blog.json("generate").code == "folder_gone"
    assert blog.json("unlink").json == {"unlinked": True}


@pytest.mark.parametrize(
    "damage", ["deleted", "garbage", "cut short", "a table dropped", "a folder in its place"]
)
def test_a_damaged_index_is_rebuilt(blog, damage):
    blog.link(GARDEN)
    (index,) = blog.root.glob("data/.cache/index-*")
    if damage == "a table dropped":
        with closing(sqlite3.connect(index)) as database:
            database.execute("DROP TABLE passages_data")
    else:
        data = index.read_bytes()
        index.unlink()
        if damage == "a folder in its place":
            index.mkdir()
        elif damage != "deleted":
            index.write_bytes(b"x" * 9999 if damage == "garbage" else data[: len(data) // 2])
    assert passages(blog, "leeks in clay")[0][:2] == ("Notes from March", "2024/notes.md")


def test_processes_build_one_index_together(blog):
    blog.link({f"{number}.md": post(f"Post {number}", f"{CLAY} Plot{number}.") for number in range(450)})
    shutil.rmtree(blog.root / "data/.cache")
    processes = [blog.spawn("check", "plot7", "--json") for _ in range(3)]
    found = [json.loads(process.communicate()[0])[0]["passages"] for process in processes]
    assert [[passage["path"] for passage in each] for each in found] == [["7.md"]] * 3


def test_passages_quote_the_post_or_are_absent(blog):
    blog.link(GARDEN | {"_drafts/x.md": post("Draft", "Knitting a sweater takes wool.")})
    assert passages(blog, "排骨冷水下锅还是热水") == [
        ("随笔", "2024/汤.md", "炖排骨要冷水下锅，撇掉浮沫之后再转小火。")
    ]
    assert passages(blog, "Growing leeks in clay")[0][2].startswith("Leeks sulk in heavy clay.")
    assert passages(blog, "Knitting a sweater") == []
    assert not blog.json("check", "Growing leeks in clay").json[0]["repeat"]
    assert "Notes from March" in blog.menu(4, "GRIT", "", 0).out.partition("GRIT")[2]


@pytest.mark.parametrize(
    "query", ['"leeks', "leeks AND OR NOT", "clay* NEAR(", "title:leeks", "'; DROP TABLE x", "^-"]
)
def test_a_query_stays_text(blog, query):
    blog.link(GARDEN)
    assert blog.json("check", query).status == 0


def test_a_link_that_leads_out_is_not_followed(blog, tmp_path):
    site = blog.link(GARDEN)
    outside = blog.write("../elsewhere/secret.md", post("Outside"))
    link(site / "file.md", outside)
    link(site / "folder", outside.parent)
    link(site / "loop", site)
    link(site / "key.md", blog.write("../site/.env", post("Hidden")))
    assert titles(blog) == ["Notes from March", "随笔"]
    assert {item["source"] for item in blog.json("link").json["skipped"]} == {"file.md", "folder", "key.md"}


def test_the_workspace_may_be_the_blog(blog):
    blog.write("posts/a.md", post("Only this"))
    blog.run("ideas", "add", "A note")
    blog.run("link", blog.root)
    blog.run("generate")
    assert titles(blog) == ["Only this"]


@pytest.mark.parametrize(
    ("name", "code"), [("none", "not_found"), ("a.pdf", "link_needs_folder"), ("", "nothing_to_link")]
)
def test_a_wrong_path_keeps_the_link(blog, name, code):
    site = blog.link(GARDEN)
    other = blog.write("../other/a.pdf", "x").parent
    assert (blog.json("link", other / name).code, blog.json("link").json["path"]) == (
        code,
        str(site.resolve()),
    )


def test_after_an_import_the_folders_word_wins(blog):
    for name, text in GARDEN.items():
        site = blog.write(f"../site/{name}", text).parent.parent
    blog.run("publish", "From elsewhere")
    blog.run("import", site, "--yes")
    listed = blog.read(PUBLISHED)
    blog.link({"2024/notes.md": post("Retitled before", CLAY, "2024-03-01")}, "--yes")
    blog.write("../site/2024/汤.md", post("Retitled after", day="2024-05-05"))
    assert (titles(blog), blog.read(PUBLISHED)) == (
        ["From elsewhere", "Retitled after", "Retitled before"],
        listed,
    )
    assert blog.json("import", "--yes").json["added"] == 0

    blog.at_a_terminal("link", site, typed=["y"])
    assert [line.split(" |")[0] for line in blog.read(PUBLISHED).splitlines()[2:]] == ["- From elsewhere"]
    assert [path.read_bytes().decode() for path in blog.root.glob("data/*.bak")] == [listed]


def test_a_first_start_asks_where_the_blog_is_and_menu_10_unlinks(blog):
    blog.use_sample()
    site = blog.write("../site/a.md", post("Mine")).parent
    blog.at_a_terminal(typed=["no such place", site, "y", "0"])
    assert (titles(blog), blog.json("ideas").json) == (["Mine"], [])
    blog.at_a_terminal(typed=["10", "u", "10", site, "0"])
    assert titles(blog) == ["Mine"]


def test_prose_has_no_code_markup_comments_or_keys():
    source = (
        f"# 标题\n\n**粗**的[链接](http://a.b)和`x_y`，\n换行。<!-- 备注\n\n```\n还是备注 -->"
        "\n```\n\n%% 批注 %%"
        f"<b>尾</b> {KEY}\n\n```\ncode\n```\n\n"
        "{% highlight c %}\nmore code\n{% endhighlight %}\n\n<!-- 没关\n\n藏着"
    )
    assert [paragraph.text for paragraph in read_body(source).paragraphs] == [
        "# 标题",
        "粗的链接和x_y，换行。",
        "尾 ***",
    ]


PIECES = [
    "<!--",
    "-->",
    "%%",
    "```",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "> ",
    "- ",
    "`",
    "[",
    "](",
    ")",
    "句子。",
    "Word. ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_body_gives_passages_that_lose_no_word(source):
    text = "\n".join(paragraph.text for paragraph in read_body(source).paragraphs)
    assert "".join("".join(text[start:end] for start, end in spans(text, 3)).split()) == "".join(text.split())


def test_a_sample_that_is_kept_is_said_and_can_be_dropped_later(blog):
    blog.use_sample()
    site = blog.write("../site/a.md", post("Mine")).parent
    assert "link --yes" in blog.run("link", site).text
    blog.run("link", "--yes")
    assert titles(blog) == ["Mine"]
