import json
from datetime import date

import pytest
from blog_topics.store.history import key_of

from blog_topics.models import Post
from blog_topics.posts import leads as finding
from blog_topics.sources.promises import promises_in, stub_sign
from blog_topics.sources.prose import read_body
from blog_topics.workspace import IDEAS, MEMORY
from conftest import post

TODAY = date(2026, 12, 1)


def sequels(*titles, written=None, today=TODAY, drafts=()):
    posts = [Post(title, written) for title in titles]
    return [lead.text for lead in finding.sequels(posts, [Post(t, draft=True) for t in drafts], today)]


def leads(blog, *options):
    return [(lead["kind"], lead["text"]) for lead in blog.json("leads", *options).json]


@pytest.mark.parametrize(
    ("titles", "following"),
    [
        (["游记①：出发", "游记②：到达"], "游记③"),
        (["季读（十二）：甲", "季读（十九）：乙"], "季读（二十）"),
        (["Bread, Part 3: Proofing", "Bread, Part 4: Shaping"], "Bread, Part 5"),
        (["Bread Part II", "Bread Part III"], "Bread Part IV"),
        (["真题01｜甲", "真题02｜乙"], "真题03"),
        (["2024年总结：甲", "2025年总结"], "2026年总结"),
        (["Beds (Part 1 of 3)", "Beds (Part 2 of 3)"], "Beds (Part 3 of 3)"),
        (["日记（1/3）", "日记（2/3）"], "日记（3/3）"),
        (["周刊第 9 期：甲", "周刊第 10 期：乙"], None),
        (["第 9 期：甲", "第 10 期：乙"], None),
        (["Day 2349", "Day 2350"], None),
        (["Weekly #2", "Weekly #3"], None),
        (["Beds (Part 1 of 2)", "Beds (Part 2 of 2)"], None),
        (["游记（一）"], None),
        (["游记（上）", "游记（下）"], None),
        (["游记（一）", "游记（二）：完结"], None),
        (["2025 in review"], "2026 in review"),
        (["Budapest 2025"], None),
        (["2015年总结", "2016年总结"], None),
        (["Windows 10: tips", "Windows 11: tips"], None),
        (["No one reads the manual", "No two ovens are alike"], None),
        (["Book one flight at a time", "Book two seats for a cello"], None),
        (["Dune, Book One: Sand", "Dune, Book Two"], "Dune, Book Three"),
        (["Sketch No. 1", "Sketch No. 2"], "Sketch No. 3"),
    ],
)
def test_sequels(titles, following):
    assert sequels(*titles) == ([following] if following else [])


@pytest.mark.parametrize(
    ("ending", "following"), [("本系列到此结束。", []), ("明天接着走。", ["游记（三）"])]
)
def test_a_series_may_say_that_it_has_ended(ending, following):
    posts = [Post("游记（一）"), Post("游记（二）", path="2.md", read=lambda _: ending)]
    assert [lead.text for lead in finding.sequels(posts, [], TODAY)] == following


def test_a_series_that_stopped_long_ago_or_is_being_drafted_has_no_sequel():
    assert sequels("游记（一）", "游记（二）", written="2015-01-01") == []
    assert sequels("游记（一）", "游记（二）", drafts=["游记（三）：回家"]) == []


@pytest.mark.parametrize(
    ("today", "due"), [(date(2026, 3, 20), True), (date(2026, 5, 15), True), (date(2026, 10, 1), False)]
)
def test_a_yearly_post_is_due_only_in_its_season(today, due):
    found = sequels("Seed order 2024", "Seed order 2025", written="2025-04-10", today=today)
    assert found == ["Seed order 2026"] * due


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("下一篇讲堆肥箱怎么搭。", "堆肥箱怎么搭"),
        ("下一篇文章我们会聊聊冬季修剪，敬请期待。", "冬季修剪"),
        ("嫁接的部分将在后续文章中介绍。", "嫁接"),
        ("关于种子的保存，以后再细说。", "种子的保存"),
        ("以后有机会再单独写一篇讲滴灌。", "滴灌"),
        ("下一篇會介紹堆肥的溫度。", "堆肥的溫度"),
        ("I'll cover winter pruning in a later post.", "winter pruning"),
        ("In the next post, we will look at drip\nirrigation.", "drip irrigation"),
        ("Someday I’ll write about **grafting pears**.", "grafting pears"),
        ("Stay tuned for a write-up on cold frames.", "cold frames"),
        ("Coming up next: early potatoes", "early potatoes"),
        ("I owe you a post about hedge laying.", "hedge laying"),
        ("> 下一篇讲堆肥箱怎么搭。", "堆肥箱怎么搭"),
        ("More on slug traps in a future post.", "slug traps"),
        ("The soil here is heavy clay. I'll save that for another post.", ""),
    ],
)
def test_promises(text, subject):
    (promise,) = promises_in(read_body(text).paragraphs)
    assert promise.subject == subject
    assert subject or promise.quote == text


@pytest.mark.parametrize(
    "text",
    [
        "下一节会介绍安装方法。",
        "后面会详细介绍，这里先略过。",
        "他说下一篇会讲堆肥。",
        "找到如下一篇介绍堆肥的文章。",
        "我本来打算写一篇堆肥的文章。",
        "我打算以后写个脚本来浇水。",
        "今天先写到这儿，下次再聊。",
        "I'll explain the reasons later.",
        "I won't be covering pesticides in a future post.",
        "I'll cover the beds with fleece next week.",
        "I will dig the next post hole tomorrow.",
        "Bob wrote:\n\n> I'll cover hydroponics in a later post.",
        "In her next post she will cover grafting.",
        "I promised that I'd write a follow-up post.",
        "Next time you prune, try a sharper saw.",
        "```\n# I'll cover pruning in a later post.\n```",
        "<!-- I'll cover pruning in a later post. -->",
    ],
)
def test_look_alikes_are_no_promises(text):
    assert promises_in(read_body(text).paragraphs) == []


LONG = "A whole paragraph about the soil, long enough that nobody would take the post for a placeholder. " * 2


@pytest.mark.parametrize(
    ("title", "body", "is_stub"),
    [
        ("Soil", "", True),
        ("Soil", "TODO", True),
        ("Soil", "## Clay\n\n## Sand", True),
        ("Soil", "先占个坑，回头再补。", True),
        ("Soil", f"{LONG}\n\n（未完待续）", True),
        ("[WIP] Soil", LONG, True),
        ("Soil", "It rained.", False),
        ("Soil", "![the bed](bed.jpg)", False),
        ("Soil", "```\ndig()\n```", False),
        ("My TODO list app", "I made a todo app.", False),
        ("Soil", f"{LONG}\n\nTODO\n\n{LONG}", False),
    ],
)
def test_stubs(title, body, is_stub):
    assert (stub_sign(title, read_body(body)) is not None) == is_stub


def test_every_open_note_is_an_idea_as_typed(blog):
    notes = [
        "Return types in Rust",
        "Call stacks for beginners",
        "预约挂号系统设计",
        "What breaks when I upgrade React",
        "buy more garlic sets",
        "写一下 iPhone 的备份（给爸妈看的）",
    ]
    blog.write(IDEAS, "".join(f"- {note}\n" for note in notes))
    assert leads(blog) == [("idea", note) for note in notes]


@pytest.fixture
def garden(blog):
    blog.write(IDEAS, "- Why leeks bolt\n- Planting garlic in autumn\n")
    return blog.link(
        {
            "_posts/a.md": post(
                "Planting garlic in autumn", "I'll cover winter pruning in a later post.", "2024-01-01"
            ),
            "_posts/b.md": post("Rain barrels", "TODO", "2024-02-01"),
            "_drafts/c.md": post("A cold frame from old windows", "I found four sashes in a skip."),
            "_drafts/d.md": post("Rain: planting garlic in autumn!", "An older attempt."),
            "_drafts/template.md": post("Title here"),
        }
    )


def test_each_lead_has_its_evidence(blog, garden):
    fields = ("kind", "text", "source", "path", "quote")
    assert {tuple(map(lead.get, fields)) for lead in blog.json("leads").json} == {
        ("idea", "Why leeks bolt", "Why leeks bolt", None, "Why leeks bolt"),
        ("draft", *["A cold frame from old windows"] * 2, "_drafts/c.md", "I found four sashes in a skip."),
        ("stub", "Rain barrels", "Rain barrels", "_posts/b.md", "TODO"),
        (
            "promise",
            "Winter pruning",
            "Planting garlic in autumn",
            "_posts/a.md",
            "I'll cover winter pruning in a later post.",
        ),
    }
    assert "Winter pruning" in blog.menu(8, 0).out
    assert not blog.json("check", "Rain barrels").json[0]["repeat"]
    assert sorted(t["kind"] for t in blog.json("generate").json["topics"]) == [
        "draft",
        "idea",
        "promise",
        "prompt",
        "stub",
    ]


@pytest.mark.parametrize(("day", "kept"), [("2024-03-01", True), ("2023-03-01", False)])
def test_only_a_later_post_keeps_a_promise(blog, garden, day, kept):
    assert ("promise", "Winter pruning") in leads(blog)
    (garden / "_posts/e.md").write_text(
        post("Pruning pears in winter", "Cut in the cold.", day), encoding="utf-8"
    )
    assert (("promise", "Winter pruning") not in leads(blog)) == kept


@pytest.mark.parametrize(
    ("sentence", "title"),
    [
        ("好了，下一篇我们来讲堆肥箱怎么搭。", "堆肥箱怎么搭"),
        ("下一篇文章会介绍吉他的保养。", "吉他的保养"),
        ("I'll cover composting in a later post.", "Composting"),
        ("下一篇文章我们会聊聊作者的解法。", None),
        ("下一篇文章我们再来分析源码。", None),
        ("下一篇文章会介绍实现原理。", None),
        ("有空可以翻一翻源码看看，继续待续……", None),
        ("I'll explain the setup in a later post.", None),
        ("I'll explain how they built it in a later post.", None),
        ("The soil here is heavy clay. I'll save that for another post.", None),
    ],
)
def test_a_promise_is_a_card_only_if_its_subject_can_be_named(blog, sentence, title):
    blog.link({"a.md": post("Leeks", f"{LONG}\n\n{sentence}", "2024-01-01")})
    blog.run("link", "--share", "text")
    assert leads(blog) == [("promise", title or sentence)]
    assert f"“Leeks”, 2024-01-01: {sentence}" in blog.json("prompt").json["prompt"]
    topics = blog.json("generate").json["topics"]
    assert [topic["title"] for topic in topics if topic["kind"] != "prompt"] == ([title] if title else [])
    assert len(topics) == 5


@pytest.mark.parametrize("is_dismissed", [True, False])
def test_a_closed_promise_stays_away_when_its_sentence_is_edited(blog, is_dismissed):
    pruning, grafting = (f"I'll cover winter {work} in a later post." for work in ("pruning", "grafting"))
    site = blog.link({"a.md": post("Leeks", f"{pruning}\n\n{grafting}", "2024-01-01")})
    if is_dismissed:
        blog.assistant.dismiss([key_of(pruning)])
    else:
        blog.run("reject", blog.json("generate").titles.index("Winter pruning") + 1)
    assert leads(blog) == [("promise", "Winter grafting")]
    edited = pruning.replace("later", "future")
    (site / "a.md").write_text(post("Leeks", f"{edited}\n\n{grafting}", "2024-01-01"), encoding="utf-8")
    assert leads(blog) == [("promise", "Winter grafting")]


def test_a_rejected_lead_stays_rejected_in_any_language_or_year(blog):
    old = f"Best seed trays | {date.today().year - 2}-01-01"
    blog.publish(old)
    assert blog.json("generate").json["topics"][0]["kind"] == "revisit"
    blog.run("reject", 1)
    blog.run("prefs", "set", "language", "中文")
    assert leads(blog) == []
    # As the first release saved it, in another year.
    title = "Revisiting “Best seed trays”: the same choice in 2019?"
    run = {"topics": [title], "rejected": [title], "sources": {title: "Best seed trays"}}
    blog.write(MEMORY, json.dumps({"history": [run]}))
    assert leads(blog) == []
    blog.run("unmark", 1)
    assert len(leads(blog)) == 1


def test_the_sample_shows_a_draft_and_a_promise_until_its_list_is_touched(blog):
    blog.use_sample()
    assert {"draft", "promise", "idea"} <= {topic["kind"] for topic in blog.json("generate").json["topics"]}
    assert blog.json("link").json["path"] is None
    blog.run("publish", "我自己的文章")
    assert not {"draft", "promise"} & {kind for kind, _ in leads(blog)}


def test_a_promise_that_opens_a_list_is_named_after_its_first_item():
    body = read_body("还有一些知识点，在后续的篇章中会依次解读：\n\n1. 堆肥的碳氮比\n\n2. 轮作\n")
    assert [promise.subject for promise in promises_in(body.paragraphs)] == ["堆肥的碳氮比"]
