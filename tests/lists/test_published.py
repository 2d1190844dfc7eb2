"""Changing the published list: which entries are one post, and their reads."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics import tools
from blog_topics.lists.markdown import ignore
from blog_topics.lists.published import format_post, parse_posts
from blog_topics.models import Post
from blog_topics.reporter import Reporter
from blog_topics.text.messages import speaking
from blog_topics.workspace import PUBLISHED, Workspace

DAY = "2026-08-20"
WEEKS = [Post("周记", day) for day in ("2026-08-06", "2026-08-13", DAY)]


@pytest.fixture
def listing(tmp_path):
    def with_text(text):
        workspace = Workspace(tmp_path, Reporter())
        workspace.write_text(PUBLISHED, text)
        return workspace

    return with_text


@pytest.mark.parametrize(
    ("text", "post"),
    [
        (f"- 甲 | {DAY} | x, y | 阅读 1234", Post("甲", DAY, ("x", "y"), reads=1234)),
        (f"- 甲｜{DAY}｜阅读：1.2万", Post("甲", DAY, reads=12_000)),
        ("- A\xa0|\xa0Aug\xa020,\xa02026\xa0|\xa0reads\xa012", Post("A", DAY, reads=12)),
        ("- A | reads 1,234", Post("A", reads=1234)),
        ("1. [A](a.md) | Reads: 0", Post("A", reads=0)),
        ("- 读书 | 活着 | 阅读 10万+", Post("读书 | 活着", reads=100_000)),
        ("- 年终总结｜阅读 2024", Post("年终总结｜阅读 2024")),
        ("- 读书 | 阅读 100 本书之后", Post("读书 | 阅读 100 本书之后")),
        ("| 文章标题 | 阅读量 |\n|-|-|\n| 甲 | 1,234 |", Post("甲", reads=1234)),
        ("| Title | Views |\n|-|\n| A | 12 |", Post("A", reads=12)),
        ("| Views | Title |\n|-|-|\n| n/a | A |", Post("A")),
    ],
)
def test_reads(text, post):
    assert parse_posts(text, pytest.fail) == [post]


@pytest.mark.parametrize(("language", "field"), [("zh", "阅读 12"), ("en", "reads 12")])
def test_reads_are_written_in_the_blogger_s_language(language, field):
    with speaking(language):
        assert format_post(Post("A", DAY, ("x",), reads=12)) == f"- A | {DAY} | x | {field}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1、甲\r\n2、乙\r\n", "1、甲 | 阅读 99\r\n2、乙\r\n"),
        (
            f"* [甲](a.md) | {DAY} | x | 阅读 5 <!-- 置顶 -->",
            f"* [甲](a.md) | {DAY} | x | 阅读 99 <!-- 置顶 -->",
        ),
        (f"- {DAY} 甲\n", f"- {DAY} 甲 | 阅读 99\n"),
        ("| 阅读量 | 标题 |\n|-|-|\n| 5 | 甲 |\n", "| 阅读量 | 标题 |\n|-|-|\n| 99 | 甲 |\n"),
        ("标题 | 阅读量\n-|-\n甲 |\n", "标题 | 阅读量\n-|-\n| 甲 | 99 |\n"),
        ("| 标题 |\n|-|\n| 甲 |\n", "| 标题 |\n|-|\n| 甲 | 阅读 99 |\n"),
    ],
    ids=range(6),
)
def test_reads_are_updated_in_place(listing, before, after):
    workspace = listing(before)
    for reads in (7, 99, None):
        assert tools.add_published(workspace, [Post("甲", reads=reads)]) == []
    assert workspace.read_text(PUBLISHED) == after
    assert tools.read_published_topics(workspace)[0].reads == 99


@pytest.mark.parametrize(
    ("before", "added"), [("", WEEKS), ("- 周记\n", WEEKS[1:]), (f"- 周记 | {DAY}", WEEKS[:2])]
)
def test_one_title_on_three_dates_is_three_lines(listing, before, added):
    workspace = listing(before)
    assert tools.add_published(workspace, WEEKS + WEEKS) == added
    assert tools.add_published(workspace, [*WEEKS, Post("周记", reads=5)]) == []
    assert [post.reads for post in tools.read_published_topics(workspace)] == [None] * 3


@pytest.mark.parametrize(
    "before",
    [
        "- 周记",
        "1、[周记](a.md) <!-- 置顶 -->\r\n",
        "- 周记 | 阅读 5\n",
        "- 周记 | <!-- 哪天？ -->\n",
        "- 周记 | | 生活 | 阅读 5\n",
        "- 周记｜2026年8月｜生活\n",
        "| 日期 | 标题 |\n|-|-|\n| | 周记 |\n",
        "| 标题 | 阅读量 | 标签 |\n|-|-|-|\n| 周记 | 5 |\n",
        "| 周记 | 阅读 5 |\n",
    ],
    ids=range(9),
)
def test_an_undated_line_is_joined_with_the_first_dated_post_only(listing, before):
    workspace = listing(before)
    [old] = tools.read_published_topics(workspace)
    assert [tools.add_published(workspace, [week]) for week in WEEKS] == [[], WEEKS[1:2], WEEKS[2:]]
    found = tools.read_published_topics(workspace)
    assert (found, found[0].reads) == (
        [Post("周记", WEEKS[0].date, old.tags, reads=old.reads), *WEEKS[1:]],
        old.reads,
    )


@pytest.mark.parametrize("command", ["publish", "import"])
def test_each_week_that_is_added_alone_gets_a_line(blog, command):
    blog.write(PUBLISHED, "- 周记\n")
    for week in WEEKS:
        table = blog.write("../week.csv", f"标题,日期\n周记,{week.date}\n")
        blog.run(command, *(["周记", "--date", week.date] if command == "publish" else [table, "--yes"]))
    assert tools.read_published_topics(blog.workspace) == WEEKS


def test_removing_a_post_leaves_its_namesakes(listing):
    workspace = listing("- 露营，\n  以及帐篷 | 阅读 3\n")
    tools.add_published(workspace, WEEKS)
    tools.remove_published(workspace, [WEEKS[1], Post("露营，以及帐篷")])
    assert tools.read_published_topics(workspace) == [WEEKS[0], WEEKS[2]]


def test_plans_at_the_end_are_not_published_and_new_posts_do_not_join_them(listing):
    workspace = listing("# Published\n- A\n\n## Next up\n- B\n")
    tools.add_published(workspace, [Post("C")])
    assert [post.title for post in tools.read_published_topics(workspace)] == ["A", "C"]


def test_only_a_ticked_box_is_published():
    text = f"- [ ] A\n- [x] B\n- [ ] C | {DAY}\n- [-] D\n- [/] E\n- [译] F\n"
    assert [post.title for post in parse_posts(text, pytest.fail)] == ["B", "[译] F"]


def test_an_imported_index_reports_what_it_leaves_out():
    text = "Welcome to my blog.\n\n- [A](a.md)\n- [B](b.md)\n- [ ] C\n\n## Drafts\n- D\n"
    skipped = []
    posts = parse_posts(text, pytest.fail, lambda number, _: skipped.append(number))
    assert ([post.title for post in posts], sorted(skipped)) == (["A", "B"], [1, 5, 8])


@given(st.lists(st.sampled_from(["- {}", "{}", "1、{}", "# 组\n{}", "\n{}", "```\n- x\n- y\n- z\n```\n{}"])))
def test_every_entry_of_a_mixed_list_is_read(forms):
    titles = [f"标题{number}" for number in range(len(forms))]
    text = "\n".join(map(str.format, forms, titles))
    assert [post.title for post in parse_posts(text, ignore)] == titles


def test_the_lists_need_nothing_from_sources():
    code = "import sys, blog_topics.tools; print([name for name in sys.modules if '.sources' in name])"
    folder = Path(tools.__file__).parent.parent
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder).strip() == b"[]"
