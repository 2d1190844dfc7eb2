import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blog_topics.lists.notes import parse_ideas
from blog_topics.lists.published import format_post, parse_posts
from blog_topics.models import Post
from blog_topics.text import limits
from blog_topics.text.plain import one_line
from blog_topics.workspace import IDEAS, PUBLISHED

DAY = "2026-08-20"
PIECES = [*"-*#|｜[]()<>`~_\\!&;:,、。.1 \t\n　【】x标"]
PIECES += ["<!--", "-->", "```", DAY, "http://a.b", "www.", "&amp;", "<br>", "---", "[x]", "1. "]
scruffy = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


def posts(text):
    return [(post.title, post.date, post.tags) for post in parse_posts(text, lambda *_: None)]


@pytest.mark.parametrize(
    "line",
    [
        "标题",
        "- 标题",
        "* 标题",
        "-标题",
        "• 标题",
        "1. 标题",
        "1、标题",
        "１．标题",
        "（1）标题",
        "① 标题",
        "一、标题",
        "　-　标题　",
        "- [x] 标题",
        "- **标题**",
        "- [标题](https://a.b/c_(d))",
        "- [标题](a.md) - 一句介绍",
        "- [[标题]]",
        "- [标题](我的 文章.md)",
        "- [**标题**](a.md)",
        '<a href="https://a.b">标题</a>',
        "> 引言\n标题",
        "# 列表\n\n    - 标题",
        "- 标题 https://a.b/c",
        "- 标题 <!-- 备注 -->",
        "| 标题 |",
    ],
)
def test_forms_of_an_entry(line):
    assert posts(line) == [("标题", None, ())]


@pytest.mark.parametrize(
    "line",
    [
        "- 标题 | 2026-08-20",
        "- 标题｜2026/8/20",
        "标题\t2026.08.20",
        "- 2026年8月20日 标题",
        "2026-08-20：标题",
        "- 标题（2026-08-20）",
        "- 标题 - Aug 20, 2026",
        "- [20 August 2026] 标题",
        "`2026-08-20` [标题](a)",
        "- 2026-08-20 | 标题",
        "- 标题 | 20260820",
        "- 标题 | 20/08/2026",
        "- [标题](a) 2026-08-20 09:30",
        "2026.8.20 标题",
    ],
)
def test_forms_of_a_date(line):
    assert posts(line) == [("标题", DAY, ())]


@pytest.mark.parametrize(
    "title",
    [
        "2024 年终总结",
        "2024. A year in review",
        "2024年1月1日的日记",
        "3.5 倍速看课",
        "C# 与 F#",
        "#7: Sleeves",
        "读书 | 活着",
        "[译] 闭包",
        "a[0] 与 a(0)",
        "__init__ 和 *args",
        "以 <keygen> 为例",
        "a || b",
        "`this` 是什么",
        "C:\\Users 太大",
        "1092",
        "What I Learned on September 11, 2001",
    ],
)
def test_titles_come_through_whole(title):
    assert posts(f"- {title}") == posts(title) == [(title, None, ())]
    assert posts(f"- {title} | {DAY} | 甲，乙") == [(title, DAY, ("甲", "乙"))]


def test_what_is_not_an_entry():
    text = (
        "---\ntags: x\n---\n# 一级\n<!-- 注释\n- 藏起来 -->\n```\n- 代码\n```\n\n    缩进代码\n\n"
        "小节\n====\n> 引言\n***\n**八月**\n\n- 留下\n![图](a.png)\n"
    )
    assert parse_posts(text, pytest.fail) == [Post("留下", heading="八月")]


def test_tables():
    text = (
        "| # | 日期 | 标题 | 标签 |\n|--|:-:|--|--|\n| 1 | 2026/8/20 | A \\| B | x, y |\n\n"
        "Project | Article\n--|--\nGo | [甲](a)<br>[[RFC] 乙](b)\n"
    )
    assert posts(text) == [("A | B", DAY, ("x", "y")), ("甲", None, ()), ("[RFC] 乙", None, ())]


@pytest.mark.parametrize(
    "second_line", ["- 乙 | 01/02/2024", "- 乙 | 2018-02-31", "<!-- 没关", "```", "长" * 501]
)
def test_a_doubtful_line_is_named_and_costs_no_other(blog, second_line):
    blog.write(PUBLISHED, f"- 甲\n{second_line}\n- 丙\n")
    result = blog.json("published")
    assert f"{PUBLISHED} 第 2 行" in result.err
    assert {"甲", "丙"} <= {post["title"] for post in result.json}
    assert not any(post["date"] for post in result.json)


def test_labels_are_headings_and_done_marks_close_an_idea():
    text = (
        "garden stuff:\n- slugs\n- DONE: seeds\n- 吃的：\n  - 酸菜\n- 断夜奶 ✅\n- 睡前故事（已写）\n2024年\n"
    )
    found = [(idea.text, idea.heading) for idea in parse_ideas(text, pytest.fail)]
    assert found == [("slugs", "garden stuff"), ("酸菜", "吃的")]


def test_ideas():
    text = "## 娃\n- [ ] 哄睡\n    - 白噪音\n\t- [x] 查过了\n"
    text += "- [x] 写完\n  - 跟着关\n- ~~算了~~ 不写\nhttps://a.b\n 辅食\n"
    found = [(idea.text, idea.heading, idea.notes) for idea in parse_ideas(text, pytest.fail)]
    assert found == [("哄睡", "娃", ["白噪音"]), ("辅食", "娃", [])]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_read_the_same_however_they_were_saved(blog, encoding, line_end):
    for name in (PUBLISHED, IDEAS):
        blog.write(name, f"- 第一个想法{line_end}- 第二个{line_end}".encode(encoding))
    assert [post["title"] for post in blog.json("published").json] == ["第一个想法", "第二个"]
    assert [idea["text"] for idea in blog.json("ideas").json] == ["第一个想法", "第二个"]


def test_another_encoding_is_backed_up_then_rewritten(blog):
    original = "# 我的\r\n1、旧文".encode("gbk")
    blog.write(PUBLISHED, original)
    blog.run("publish", "新文")
    assert blog.read(PUBLISHED).startswith("# 我的\r\n1、旧文\r\n\r\n- 新文 | ")
    assert [path.read_bytes() for path in blog.root.glob("data/*.bak")] == [original]


@pytest.mark.parametrize(
    "data", [b"\x80\x81\xff\x00\x01", "- 旧文".encode()[:-1], codecs.BOM_UTF16_LE + b"a"]
)
def test_an_unknown_encoding_is_refused_and_kept(blog, data):
    path = blog.write(PUBLISHED, data)
    assert (blog.json("publish", "新文").code, path.read_bytes()) == ("undecodable", data)


def test_a_huge_file_is_refused(blog):
    with blog.write(PUBLISHED, "").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert blog.json("published").code == "too_large"


@settings(max_examples=400)
@given(
    scruffy.map(one_line).filter(bool)
    | st.sampled_from(["读书 | 阅读 12", "总结｜阅读 2024", "[ ] x", "- x"]),
    st.sampled_from([None, DAY, "2026-08"]),
    st.lists(st.sampled_from(["C#", "读书 笔记", "阅读 2024", "a_b", "R&D"]), max_size=2, unique=True).map(
        tuple
    ),
    st.none() | st.integers(0, 10**9),
)
def test_whatever_is_written_reads_back(title, date, tags, reads):
    post = Post(title, date, tags, reads=reads)
    assert parse_posts(format_post(post), pytest.fail) == [post]


@given(st.lists(scruffy, max_size=8).map("\n".join))
def test_any_text_gives_clean_entries_in_either_line_ending(text):
    text = text.replace("\r", "")
    assert posts(text) == posts(text.replace("\n", "\r\n"))
    entries = [title for title, *_ in posts(text)] + [
        idea.text for idea in parse_ideas(text, lambda *_: None)
    ]
    assert all(entry and entry == " ".join(entry.split()) for entry in entries)
