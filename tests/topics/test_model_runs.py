"""Draft, check, review and refill, through the real SDK."""

import json
import tarfile
from pathlib import Path

import pytest

from blog_topics.llm.budget import estimate_tokens
from blog_topics.workspace import IDEAS, MEMORY
from conftest import KEY, needs
from scripted_server import NEW_TITLES, Says, good_run, refuses, repeats, topics

OLD = "年终述职PPT的万能结构"
DOUBTFUL = "照着这个结构做年终述职PPT"


def dropped(result):
    return [(item["title"], item["reason"], item["match"]) for item in result.json["dropped"]]


def test_a_normal_run_makes_two_calls_and_sends_what_is_known(blog, server):
    blog.publish(OLD)
    blog.write(IDEAS, "- 切片器做看板\n- [x] 写完的想法\n")
    run = {"topics": ["采纳的题", "拒绝的题", "看过的题"], "adopted": "采纳的题", "rejected": ["拒绝的题"]}
    run["angles"] = {"采纳的题": "踩坑复盘"}
    blog.write(MEMORY, json.dumps({"preferences": {"tone": "轻松", "城市": "杭州"}, "history": [run]}))
    server.script = good_run()
    result = blog.json("generate", "生活")
    assert (result.status, result.json["engine"], result.json["reviewed"]) == (0, "model", True)
    assert result.titles == NEW_TITLES[:5]
    assert result.json["usage"] == {"requests": 2, "prompt_tokens": 2468, "completion_tokens": 112}
    for expected in (
        "生活",
        "轻松",
        "杭州",
        OLD,
        "切片器做看板",
        "采纳的题 (踩坑复盘)",
        "拒绝的题",
        "看过的题",
    ):
        assert expected in server.prompt(0)
    assert "写完的想法" not in server.prompt(0)
    assert OLD in server.prompt(1)
    assert server.headers[0]["Authorization"] == f"Bearer {KEY}"


def test_sure_repeats_are_dropped_unseen_and_the_refill_is_told(blog, server):
    blog.publish(OLD)
    blog.run("prefs", "set", "avoid", "鸡汤")
    first = ["【干货】年終述職ppt的萬能結構", "一碗心灵鸡汤", NEW_TITLES[0], NEW_TITLES[0] + "？"]
    server.script = [topics(*first), repeats(), *good_run()]
    result = blog.json("generate", "生活")
    assert dropped(result)[:3] == [
        (first[0], "published", OLD),
        (first[1], "avoid", "鸡汤"),
        (first[3], "twin", first[2]),
    ]
    assert result.titles == NEW_TITLES[:5]
    assert (first[0] in server.prompt(1), first[0] in server.prompt(2)) == (False, True)


def test_the_review_must_name_something_that_it_was_shown(blog, server):
    blog.publish(OLD)
    blog.run("prefs", "set", "avoid", "标题党")
    a, b, c, d, *rest = titles = [*NEW_TITLES, "How to present your year"]
    review = repeats(
        (titles[-1], OLD), (a, "模型编造的旧文"), (a, a), (b, c), (d, "标题党"), ("没有这个", OLD)
    )
    server.script = [topics(*titles), review]
    result = blog.json("generate", "生活")
    assert dropped(result) == [(c, "twin", b), (d, "avoid", "标题党"), (titles[-1], "published", OLD)]
    assert result.titles == [a, b, *rest[:3]]


def test_the_review_may_clear_a_doubtful_title_which_then_shows_its_neighbour(blog, server):
    blog.publish(OLD)
    server.script = [topics(DOUBTFUL, *NEW_TITLES), repeats()]
    first = blog.json("generate", "职场").json["topics"][0]
    assert (first["title"], first["nearest"]) == (DOUBTFUL, OLD)


@pytest.mark.parametrize(
    "review",
    [
        Says('{"repeats": []}', "length"),
        Says('{"repeats": [{"candidate": "a", "match": "b"},'),
        Says("都不重复"),
        refuses(500),
    ],
)
def test_a_failed_review_is_a_warning_and_the_local_check_decides(blog, server, review):
    blog.publish(OLD)
    server.script = [topics(DOUBTFUL, *NEW_TITLES), review]
    result = blog.json("generate", "职场")
    assert (result.status, result.json["reviewed"], dropped(result)) == (
        0,
        False,
        [(DOUBTFUL, "published", OLD)],
    )
    assert "没能完成查重" in result.err


def test_two_refills_at_most_and_no_padding(blog, server):
    server.script = [topics(*NEW_TITLES[:2]), repeats(), topics(*NEW_TITLES[:2])]
    result = blog.json("generate", "生活")
    assert (result.status, result.titles, len(server.requests)) == (3, NEW_TITLES[:2], 4)
    again = blog.json("generate", "生活")
    assert (again.status, again.titles, again.json["output"], len(blog.outputs)) == (3, [], None, 1)
    assert {reason for _, reason, _ in dropped(again)} == {"suggested"}


def test_a_failed_refill_keeps_what_was_paid_for(blog, server):
    server.script = [topics(*NEW_TITLES[:3]), repeats(), refuses(402)]
    assert blog.run("generate", "生活").status == 3
    assert blog.memory["history"][0]["topics"] == NEW_TITLES[:3]


def test_odd_fields_are_tidied_and_an_invented_source_is_left_out(blog, server):
    blog.write(IDEAS, "- 阳台种菜的念头\n")
    odd = [
        {
            "title": NEW_TITLES[0],
            "outline": "甲\n乙",
            "why": 7,
            "source": "阳台种菜的念头。",
            "nearest": "编的",
        },
        {"title": NEW_TITLES[1], "source": "不存在的笔记"},
        *({"title": None}, {"title": "..."}, {"title": "长" * 999}, 5),
    ]
    server.script = [Says(json.dumps({"topics": odd + NEW_TITLES[2:]})), repeats()]
    first, second, third = blog.json("generate", "生活").json["topics"][:3]
    assert [first[key] for key in ("outline", "why", "source", "nearest")] == [
        ["甲", "乙"],
        None,
        "阳台种菜的念头",
        None,
    ]
    assert (second["source"], third["title"]) == (None, NEW_TITLES[2])


def test_a_large_archive_stays_in_budget_with_the_related_and_the_recent(blog, server):
    blog.publish("番茄的育苗方法", "半马配速表", *(f"随手记下的杂事之{number}号" for number in range(3000)))
    blog.write(IDEAS, "".join(f"- 一个无关的念头{number}\n" for number in range(500)) + "- 跑步岔气\n")
    server.script = good_run()
    blog.run("generate", "跑步")
    assert all(estimate_tokens(server.prompt(number)) <= 2500 for number in (0, 1))
    assert all(text in server.prompt(0) for text in ("半马配速表", "杂事之2999号", "跑步岔气"))
    assert "番茄的育苗方法" in server.prompt(1)


def test_check_is_reviewed_in_one_call_unless_offline(blog, server):
    blog.publish(OLD)
    server.script = [repeats(("How to present your year", OLD))]
    titles = ("How to present your year", DOUBTFUL, OLD)
    verdicts = [(v["repeat"], v["match"], v["reviewed"]) for v in blog.json("check", *titles).json]
    assert verdicts == [(True, OLD, True), (False, None, True), (True, OLD, False)]
    assert [verdict["repeat"] for verdict in blog.json("check", *titles, "--offline").json] == [
        False,
        True,
        True,
    ]
    assert len(server.requests) == 1


@pytest.fixture
def ollama(blog):
    url, name = needs("TEST_OLLAMA_URL"), needs("TEST_OLLAMA_MODEL")
    blog.write(".env", f"OPENAI_BASE_URL={url}\nOPENAI_MODEL={name}\nBLOG_TOPICS_TIMEOUT=600\n")
    blog.publish("Why Your Cookies Spread", "Bagels at Home")


@pytest.mark.slow
def test_a_real_server_gives_topics(blog, ollama):
    """The model is tiny and writes poorly, so this proves the plumbing, not the quality."""
    result = blog.json("generate", "baking bread")
    assert result.status in (0, 3), result.text
    assert (result.json["engine"], result.json["usage"]["prompt_tokens"] > 0) == ("model", True)
    assert len(set(result.titles)) == len(result.titles) > 0
    assert blog.memory["history"][0]["topics"] == result.titles


@pytest.mark.slow
def test_a_real_blog_goes_through_a_real_server(blog, ollama, tmp_path):
    with tarfile.open(Path(needs("TEST_BLOGS"), "thiscute.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    assert blog.json("import", tmp_path / "thiscute", "--yes").json["added"] > 100
    blog.run("link", tmp_path / "thiscute", "--share", "text")
    assert len(blog.json("generate", "Kubernetes", "--offline").titles) == 5
    # In English and only one, as this model takes minutes over Chinese. Its review may drop anything.
    blog.run("prefs", "set", "language", "English")
    result = blog.json("generate", "Kubernetes networking", "--count", 1)
    assert result.status in (0, 3), result.text
    assert (result.json["engine"], "截断" in result.err) == ("model", False)
    assert result.titles or result.json["dropped"]


@pytest.mark.slow
def test_a_real_server_chats(blog, ollama):
    result = blog.chat("Hello, my name is Sam.", "What is my name?", "exit")
    assert [message["role"] for message in blog.memory["conversation"]] == ["user", "assistant"] * 2, (
        result.text
    )
    assert blog.memory["preferences"]["name"] == "Sam"
