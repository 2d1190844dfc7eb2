import json

import pytest

from blog_topics.sources.promises import promises_in
from blog_topics.sources.prose import read_body
from blog_topics.text.words import key_of
from blog_topics.workspace import IDEAS
from conftest import post


def leads(blog, *options):
    return [(lead["kind"], lead["text"]) for lead in blog.json("leads", *options).json]


LONG = "A whole paragraph about the soil, long enough that nobody would take the post for a placeholder. " * 2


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
            "_drafts/d.md": post("Planting garlic, in autumn!", "An older attempt."),
            "_drafts/template.md": post("Title here"),
        }
    )


def test_each_lead_has_its_evidence(blog, garden):
    fields = ("kind", "text", "source", "path", "quote")
    assert {tuple(map(lead.get, fields)) for lead in blog.json("leads").json} == {
        ("idea", "Why leeks bolt", "Why leeks bolt", None, "Why leeks bolt"),
        ("idea", *["Planting garlic in autumn"] * 2, None, "Planting garlic in autumn"),
        ("draft", *["A cold frame from old windows"] * 2, "_drafts/c.md", "I found four sashes in a skip."),
        (
            "promise",
            "Winter pruning",
            "Planting garlic in autumn",
            "_posts/a.md",
            "I'll cover winter pruning in a later post.",
        ),
    }
    kinds = sorted(topic["kind"] for topic in blog.json("generate").json["topics"])
    assert kinds == ["draft", "idea", "promise", "prompt", "prompt"]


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


def test_the_sample_shows_a_promise_until_its_list_is_touched(blog):
    blog.use_sample()
    assert {"promise", "idea"} <= {topic["kind"] for topic in blog.json("generate").json["topics"]}
    assert blog.json("link").json["path"] is None
    blog.run("publish", "我自己的文章")
    assert not {"draft", "promise"} & {kind for kind, _ in leads(blog)}


def test_a_promise_that_opens_a_list_is_named_after_its_first_item():
    body = read_body("还有一些知识点，在后续的篇章中会依次解读：\n\n1. 堆肥的碳氮比\n\n2. 轮作\n")
    assert [promise.subject for promise in promises_in(body.paragraphs)] == ["堆肥的碳氮比"]


def test_a_promise_goes_cold_two_years_before_the_latest_post(blog, garden):
    blog.write("../site/_posts/e.md", post("Sheds", day="2025-12-01"))
    assert ("promise", "Winter pruning") in leads(blog)
    blog.write("../site/_posts/e.md", post("Sheds", day="2026-02-01"))
    assert ("promise", "Winter pruning") not in leads(blog)


def test_an_idea_that_resembles_a_post_is_still_listed(blog):
    blog.publish("为什么我开始用 Notion")
    blog.run("ideas", "add", "为什么我不再用 Notion")
    assert leads(blog) == [("idea", "为什么我不再用 Notion")]


@pytest.mark.parametrize(
    ("kind", "card"),
    [
        ("idea", {"title": "Why leeks bolt"}),
        ("idea", {"title": "Saving a crop that flowers early", "source": "Why leeks bolt"}),
        ("promise", {"title": "A saw in January", "quote": "I'll cover winter pruning in a later post."}),
    ],
)
def test_a_reply_that_offers_a_dismissed_lead_is_dropped(blog, garden, kind, card):
    lead = next(lead for lead in blog.assistant.leads() if lead.kind == kind)
    blog.assistant.dismiss([lead.key])
    outcome = blog.assistant.answer(json.dumps({"topics": [card, {"title": "Rye"}]}))
    assert ([topic.title for topic in outcome.topics], outcome.dropped[0].reason) == (["Rye"], "rejected")
    assert blog.assistant.memory.undismiss(lead.key)
    assert lead in blog.assistant.leads()
