"""The two lists as other programs leave them, and adding to the ideas."""

from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from blog_topics.errors import UsageProblem
from blog_topics.lists.notes import append_idea, parse_ideas
from blog_topics.lists.published import format_post, parse_posts, titles_to_check
from blog_topics.models import Post
from blog_topics.text.plain import one_line
from blog_topics.text.secrets import mask_secrets
from blog_topics.workspace import PUBLISHED

CASES = Path(__file__).parent.parent / "samples"
KANBAN = (CASES / "kanban-ideas.md").read_text(encoding="utf-8")
RTF = "{\\rtf1\\ansi{\\fonttbl\\f0 Helvetica;}\n\\f0 Cold brew \\}\\\nLeeks}\n"
PIECES = [
    *"-*#|｜[]()（）<>`~_\\!&;:：,、.1 \t\n　【】x标✅%@{}",
    "<!--",
    "-->",
    "```",
    "%%",
    "~~",
    "[x] ",
    "[-]",
]
PIECES += ["http://a.b", "www.", "&amp;", "DONE", "已写", "done", "\n- ", "\n## Done\n", "\n  ", "@{1}", "\r"]
scruffy = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20)


def ideas(text):
    return [(idea.text, idea.notes) for idea in parse_ideas(text, lambda *_: None)]


def read(parse, text):
    """What was read, and the numbers of the lines that got a notice."""
    lines = []
    return parse(text, lambda number, _: lines.append(number)), lines


def titles(text):
    posts, lines = read(parse_posts, text)
    return [post.title for post in posts], lines


def test_a_kanban_board():
    assert [idea.text for idea in parse_ideas(KANBAN, pytest.fail)] == ["阳台堆肥会不会臭"]


def test_what_closes_an_idea_and_what_does_not():
    text = (
        "- [/] half written @{2024-05-01}\n- [\xa0] Cold brew %% cheap %%\n- %%time and %%timeit\n"
        "- sown ✅ 2024-05-01\n## ✅ Done (2)\n- moved here\n### 2024\n- long ago\n## Next\n"
        "| Topic | Status |\n|-|-|\n| Tents | published |\n| Stoves | draft |\n"
    )
    assert [text for text, _ in ideas(text)] == ["half written", "Cold brew", "%%time and %%timeit", "Stoves"]


def test_wrapped_ideas_are_whole():
    assert ideas((CASES / "wrapped-ideas.md").read_text(encoding="utf-8")) == [
        (
            "Why my rye starter died twice in one winter, and what the kitchen thermometer had to do with it",
            [],
        ),
        ("Baking for a neighbour who cannot eat wheat", []),
    ]
    assert ideas("- 阳台堆肥，\n  到底会不会臭\n  - 先试一个月\n") == [
        ("阳台堆肥，到底会不会臭", ["先试一个月"])
    ]


@pytest.mark.parametrize(
    ("idea", "remark"),
    [
        ("Baking for a neighbour who cannot eat wheat", "ask her first"),
        ("Why did my rye starter die twice in one and the same winter?", "needs photos"),
        ("Why my rye starter died twice in one and the same long winter", "Needs photos"),
        ("Why my rye starter died twice in one and the same long winter", "note: find the photos"),
        ("阳台堆肥会不会臭", "先试一个月"),
    ],
)
def test_an_indented_remark_is_a_note(idea, remark):
    assert ideas(f"- {idea}\n  {remark}\n") == [(idea, [remark])]


def test_a_wrapped_title_keeps_its_date():
    text = "- Leeks, onions and\n  other alliums | 2024-05-01\n"
    assert parse_posts(text, pytest.fail) == [Post("Leeks, onions and other alliums", "2024-05-01")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [\xa0]\xa0Leeks\n- [x]\xa0Cold brew", (["Cold brew"], [])),
        ((CASES / "draft-rows.md").read_text(encoding="utf-8"), (["第一次露营"], [])),
        ((CASES / "issue-index.md").read_text(encoding="utf-8"), (["雨天跑步的装备", "半马之后"], [])),
        ("|Title|Status|\n|-|-|\n|A|live|\n|B|with Sam|\n|C||", (["A", "C"], [4])),
        ("|标题|目前状态|\n|-|-|\n|A|已发布|\n|B|草稿|", (["A"], [])),
        ("## Drafts\n- A\n## 2024\n- B", (["B"], [])),
        ("## Drafts\n- [ ] A\n- B\n- C | 2024-05-01", (["C"], [])),
        ("A\n<<<<<<< HEAD\nB\n||||||| base\n=======\nC\n>>>>>>> main\n", (["A", "B", "C"], [2])),
        (RTF + "- Added later\n", (["Added later"], [1])),
        ("<!DOCTYPE html>\n<html><body>\n<p>A</p>\n</body></html>\n", ([], [1])),
        ("- A\n- " + "(www." * 19_000 + " x\n- B", (["A", "B"], [2])),
    ],
    ids=range(11),
)
def test_only_published_titles_are_read_and_a_malformed_line_is_named(text, expected):
    assert titles(text) == expected


@pytest.mark.parametrize("text", [RTF, RTF[:-3], "## 草稿\n- 甲\n", KANBAN], ids=range(4))
def test_a_post_added_at_the_end_is_never_lost(blog, text):
    blog.write(PUBLISHED, text)
    blog.run("import", blog.write("../new.txt", "新文\n"), "--yes")
    assert blog.json("published").json[-1]["title"] == "新文"


def test_a_list_decides_the_order_of_day_and_month_once():
    posts = parse_posts("- A | 08/03/2025\n## Autumn\n- B | 21/10/2025\n", pytest.fail)
    assert [post.date for post in posts] == ["2025-03-08", "2025-10-21"]


@given(scruffy.map(one_line).filter(bool))
def test_a_title_with_any_marks_reads_back(title):
    assert titles(f"- An older post,\n{format_post(Post(title))}\n") == (["An older post,", title], [])


def test_a_file_to_check_is_read_as_a_list_is():
    text = f"# Next\n\n- [ ] **A**\n1. [B](b.md) | 2024-05-01\n- {'x' * 501}\nC\n\n"
    text += "|Title|Status|\n|-|-|\n|D|draft|"
    assert read(titles_to_check, text) == (["A", "B", "C", "D"], [5])


def test_plain_lines_to_check_come_back_unchanged():
    lines = [
        "2024年",
        "Leeks 2024-05-01",
        "a  b",
        "#标签",
        "> quoted",
        "R &amp; D",
        "读书 | 活着",
        "see www.a.b",
    ]
    assert read(titles_to_check, "\r\n".join([*lines, "", "x" * 501, "    Last:"])) == (
        [*lines, "    Last:"],
        [10],
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "# 灵感\n\n- New\n"),
        ("# Mine", "# Mine\n\n- New\n"),
        ("* A\r\n  - note", "* A\r\n  - note\r\n* New\r\n"),
        ("- [x] A\n\nA remark\n", "- [x] A\n- [ ] New\n\nA remark\n"),
        ("9. A\n", "9. A\n10. New\n"),
        ("（1）甲\n", "（1）甲\n（2）New\n"),
        ("十、甲\n", "十、甲\n十一、New\n"),
        ("① 甲\n", "① 甲\n② New\n"),
        ("A\nB\n", "A\nB\nNew\n"),
        ("| # | Topic |\n|-|-|\n| 1 | A |\n", "| # | Topic |\n|-|-|\n| 1 | A |\n| | New |\n"),
        ("- A\n\n## Done\n- B\n", "- A\n- New\n\n## Done\n- B\n"),
        ("## Done\n- B\n", "## Done\n- B\n\n# 灵感\n\n- New\n"),
        ("- A <!-- why\nnot -->\n", "- A <!-- why\nnot -->\n\n- New\n"),
        (KANBAN, KANBAN.replace("发芽率\n", "发芽率\n- [ ] New\n")),
        ("## A\n%% kanban:settings\n%%\n- B", "## A\n\n- New\n%% kanban:settings\n%%\n- B"),
    ],
    ids=range(15),
)
def test_an_idea_is_added_in_the_style_of_the_file(before, after):
    assert append_idea(before, "New") == after


@pytest.mark.parametrize("idea", [" \n", "x" * 501], ids=["empty", "long"])
def test_an_idea_that_cannot_be_one_is_refused(idea):
    with pytest.raises(UsageProblem):
        append_idea("", idea)


@example("", "Moving to https:")
@settings(max_examples=600)
@given(
    scruffy | st.sampled_from([KANBAN, RTF, "A,\n", "1. A\n", "|Topic|\n|-|\n|A|"]), scruffy.filter(one_line)
)
def test_any_idea_reads_back_from_any_file_and_costs_no_other(text, idea):
    added = append_idea(text, idea)
    assert sorted(ideas(added)) == sorted([*ideas(text), (mask_secrets(one_line(idea)), [])])
    rest = iter(added)
    assert all(character in rest for character in text)
