"""From a passing thought to a published post."""

import json
import tomllib
from datetime import date

import pytest
import yaml

from blog_topics.workspace import IDEAS, MEMORY
from conftest import post
from scripted_server import NEW_TITLES, Says, good_run, repeats

TODAY = date.today().isoformat()


def queue(blog):
    return [topic["title"] for topic in blog.json("queue").json]


@pytest.fixture
def adopted(blog):
    """A linked blog, with an idea that is adopted and waits to be written."""
    site = blog.link(
        {"a.md": post("Leeks in March", "Copper tape stops no slugs.", "2020-03-01", tags="[leeks]")}
    )
    blog.write(IDEAS, "- Stopping slugs without copper tape\n  - beer traps\n")
    blog.run("generate")
    blog.run("adopt", 1)
    return site


def test_jotting(blog):
    blog.publish("会议纪要怎么写")
    results = [blog.json("ideas", "add", text) for text in ("雨天的鞋", "雨天的鞋！", "會議紀要怎麼寫")]
    assert [result.json for result in results] == [{"added": True}, {"added": False}, {"added": False}]
    assert "已经写过" in blog.run("ideas", "add", "会议纪要怎么写").out
    blog.use(8, "叫我小王，这个标题怎么样？\nLeeks, again", "配速表", "")
    noted = ["雨天的鞋", "叫我小王，这个标题怎么样？", "Leeks, again", "配速表"]
    assert [idea["text"] for idea in blog.json("ideas").json] == noted


def test_the_queue_is_mentioned_and_a_new_post_of_that_title_ends_it(blog, adopted):
    title = "Stopping slugs without copper tape"
    assert blog.json("queue").json == [{"title": title, "run": 1, "number": 1, "date": TODAY, "brief": None}]
    assert blog.menu(0).out.count(title) == 1
    blog.write("../site/b.md", post(title.upper(), day=TODAY, draft="true"))
    assert queue(blog) == [title]
    blog.write("../site/b.md", post(title.upper(), day=TODAY))
    assert (queue(blog), blog.json("leads").json) == ([], [])


def test_publishing_closes_the_topic_and_its_idea_whatever_the_title(blog, adopted):
    assert blog.json("publish", "Beer", "--topic", 9).code == "no_such_topic"
    assert blog.json("publish", "Beer", "--topic", 1, "--run", 1).json == {"added": 1}
    assert (queue(blog), blog.json("leads").json) == ([], [])
    assert blog.json("ideas").json == []
    assert "slugs" not in blog.json("prompt").json["prompt"].partition("## Adopted")[0]


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_post_that_only_looks_like_a_queued_topic_is_asked_about_once(blog, adopted, answer):
    assert "就是待写清单里的" not in blog.at_a_terminal(typed=["0"]).out
    blog.write("../site/b.md", post("Beer at dusk", "I stopped the slugs with no copper tape.", "2020-04-01"))
    assert len(queue(blog)) == 1
    assert "「Beer at dusk」就是待写清单里的" in blog.at_a_terminal(typed=[answer, "0"]).out
    assert "就是待写清单里的" not in blog.at_a_terminal(typed=["0"]).out
    assert len(queue(blog)) == (answer == "n")


def test_a_new_post_is_put_beside_the_topic_that_it_most_resembles(blog, adopted):
    blog.run("ideas", "add", "Beer traps for slugs")
    blog.run("generate")
    blog.run("adopt", 1)
    blog.write("../site/b.md", post("My beer traps", "They are stopping slugs without copper.", "2020-04-01"))
    blog.at_a_terminal(typed=["y", "0"])
    assert queue(blog) == ["Stopping slugs without copper tape"]


def test_menu_7_offers_the_latest_posts_and_takes_no_stray_title(blog, adopted):
    blog.write("../site/b.md", post("Dusk", day="2020-04-01"))
    blog.at_a_terminal(typed=["7", "y", "stray", "", "p 1", "1", "", "0"])
    assert (queue(blog), len(blog.json("published").json)) == ([], 2)


@pytest.mark.parametrize("finished", [post("Something else", day=TODAY), "# Something else\n\nIt is done."])
def test_a_finished_draft_leaves_the_queue_under_any_title(blog, finished):
    blog.link({"a.md": post("Working title", draft="true")})
    blog.run("generate")
    blog.run("adopt", 1)
    blog.write("../site/a.md", finished)
    assert queue(blog) == []


def test_a_brief_gathers_what_is_known_and_replaces_nothing(blog, adopted):
    first, second = (blog.json("brief", 1).json["output"] for _ in range(2))
    _, head, body = blog.read(first).split("---\n")
    assert yaml.safe_load(head) == {
        "title": "Stopping slugs without copper tape",
        "date": date.today(),
        "tags": [],
        "draft": True,
    }
    for text in ("- beer traps", "Leeks in March", "> Copper tape stops no slugs."):
        assert text in body
    assert (first != second, blog.json("queue").json[0]["brief"]) == (True, second)


def test_a_brief_follows_the_style_of_their_front_matter(blog):
    head = (
        '+++\ntitle = "{0}"\ndate = 2020-01-0{0}T09:00:00+08:00\nauthor = "Jo"\nimage = "{0}.png"\n+++\nText.'
    )
    blog.link({f"{n}.md": head.format(n) for n in (1, 2)})
    blog.run("ideas", "add", 'A "quoted": title\\')
    blog.run("generate")
    fields = tomllib.loads(blog.read(blog.json("brief", 1).json["output"]).split("+++")[1])
    assert str(fields.pop("date")) == f"{TODAY} 00:00:00+08:00"
    assert fields == {"title": 'A "quoted": title\\', "author": "Jo", "draft": True}


def test_count_and_like(blog, server):
    assert [blog.json("generate", "--count", count).code for count in (0, 21)] == ["bad_count"] * 2
    server.script = good_run()
    assert blog.json("generate", "--count", 2).titles == NEW_TITLES[:2]
    server.script = good_run()
    assert blog.json("generate", "--like", 2, "--run", 1).titles == NEW_TITLES[2:7]
    assert f"different post: {NEW_TITLES[1]}" in server.prompt(2)


def test_more_like_this_with_no_model(blog):
    blog.write(IDEAS, "- Slug traps\n- Rye bread\n- Why slugs love leeks\n")
    blog.run("generate", "--count", 1)
    assert blog.json("generate", "--like", 1, "--count", 1).titles == ["Why slugs love leeks"]


def test_a_title_has_one_mark_across_runs(blog):
    blog.write(MEMORY, json.dumps({"history": [{"topics": ["甲"]}, {"topics": ["乙", "甲"]}]}))

    def marks():
        return [(run["adopted"], run["rejected"], run.get("reasons")) for run in blog.json("history").json]

    blog.run("adopt", 2)
    blog.run("reject", 1, "--run", 1, "--why", "太浅")
    assert marks() == [([], ["甲"], {"甲": "太浅"}), ([], [], None)]
    assert blog.json("unmark", 2).json == {"unmarked": ["甲"]}
    assert marks() == [([], [], None)] * 2


def test_history_keeps_whole_cards_outside_memory(blog, server):
    cards = [{"title": title, "outline": ["第一点"], "why": "因为如此"} for title in NEW_TITLES]
    server.script = [Says(json.dumps({"topics": cards})), repeats()]
    topics = blog.json("generate", "生活").json["topics"]
    assert (blog.json("history").json[0]["cards"], "第一点" in blog.read(MEMORY)) == (topics, False)
    assert "- 第一点" in blog.menu(2, 1, "", "", 0).out
    blog.write(blog.memory["history"][0]["cards"], "{")
    assert NEW_TITLES[0] in blog.run("history", "--run", 1).out


def test_an_old_run_never_names_a_later_runs_file(blog):
    first = blog.json("generate", "跑步").json["output"]
    (blog.root / first).unlink()
    assert blog.json("generate", "跑步").json["output"] != first


def test_the_one_prompt_after_a_run(blog):
    keys = ["1 3", "x2 太浅，写过类似的", "x 4", "没兴趣", "u 3", "b 1", "what", "n 2", "m 1", ""]
    blog.publish("会议纪要怎么写")
    shown = blog.at_a_terminal(typed=["1", "跑步", "3", *keys, "0"]).out
    first, second, third = blog.memory["history"]
    assert (first["adopted"], list(first["reasons"].values())) == (
        first["topics"][:1],
        ["太浅，写过类似的", "没兴趣"],
    )
    assert (bool(blog.json("queue").json[0]["brief"]), "没有这个选项" in shown) == (True, True)
    assert (second["direction"], len(second["topics"]), len(third["topics"])) == ("跑步", 2, 5)


def test_a_typo_in_memory_is_mended_or_replaced_only_by_choice(blog):
    blog.run("prefs", "set", "tone", "轻松")
    typo = '{"preferences": {"name": "小王",}}'
    blog.write(MEMORY, typo)
    result = blog.at_a_terminal("prefs", "set", "city", "杭州", typed=["", "0"])
    assert (result.text.count("第 1 行第"), blog.read(MEMORY)) == (2, typo)
    blog.at_a_terminal(
        "prefs", "set", "city", "杭州", typed=[lambda: blog.write(MEMORY, typo.replace(",", "")) and ""]
    )
    assert blog.json("prefs").json == {"name": "小王", "city": "杭州"}
    blog.write(MEMORY, typo)
    assert ".bak" in blog.at_a_terminal(typed=["2", "0"]).out
    assert blog.json("prefs").json == {"name": "小王", "city": "杭州"}


def test_with_nobody_to_ask_the_replacement_is_said(blog):
    blog.write(MEMORY, "{,}")
    said = blog.json("generate").err
    (backup,) = blog.root.glob(f"{MEMORY}.corrupt-*")
    assert f"已被替换。你改过的那份保存在 data/{backup.name}" in said


@pytest.mark.parametrize(
    ("preferences", "hint"),
    [
        ({"aviod": ["x"]}, "是不是想写“avoid”"),
        ({"avoid": {"a": 1}}, "词语的列表"),
        ({"tone": "长" * 2_000_000}, "500"),
    ],
    ids=range(3),
)
def test_a_preference_that_will_not_work_is_named_with_its_line(blog, preferences, hint):
    blog.write(MEMORY, json.dumps({"preferences": preferences, "version": 2}, indent=1))
    result = blog.json("prompt")
    assert (f"{MEMORY} 第 3 行" in result.err, hint in result.err, len(result.out) < 9000) == (
        True,
        True,
        True,
    )


def test_the_menu_is_printed_once_and_long_lists_page(blog):
    blog.write(IDEAS, "".join(f"- 念头{number}号\n" for number in range(200)))
    assert [blog.menu(*keys, 0).out.count("1. 生成新选题") for keys in ([2, 2], ["?"], [99])] == [1, 2, 2]
    shown = blog.use(8, "n", "")
    assert shown.count("念头") == 20
