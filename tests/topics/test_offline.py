import json
import re

import pytest

from blog_topics.workspace import IDEAS, MEMORY


@pytest.mark.parametrize("direction", ["家常菜", "Rust 异步", "篆刻", "sourdough", "how to fix a bike", ""])
def test_three_runs_give_fifteen_topics(blog, direction):
    runs = [blog.json("generate", direction) for _ in range(3)]
    titles = {title for run in runs for title in run.titles}
    assert len(titles) == 15
    assert not any(re.search(r"\d|[{}]", title) for title in titles)


@pytest.mark.parametrize(
    ("direction", "label"),
    [
        ("家庭烘焙", "家庭烘焙："),
        ("给孩子做早饭", "给孩子做早饭："),
        ("how to fix a bike", "How to fix a bike: "),
        ("iPhone", "iPhone: "),
    ],
)
def test_the_direction_is_a_label_and_in_no_sentence(blog, direction, label):
    blog.publish("SQLite backups on a timer, with cron and a spare disk")
    titles = blog.json("generate", direction, "--count", 20, "--lang", "en").titles
    assert len(titles) == 20
    assert all(title.startswith(label) and title.count(label[:-2]) == 1 for title in titles)


def test_three_titles_and_no_notes_last_for_eight_runs(blog):
    blog.publish("第一次烤戚风", "吐司总是塌腰", "小烤箱够用吗")
    runs = [blog.json("generate").titles for _ in range(8)]
    assert len({title for titles in runs for title in titles}) == 40


def test_a_rejected_idea_is_not_offered_again_in_the_same_words(blog):
    blog.write(IDEAS, "- 铁锅生锈\n")
    blog.run("generate")
    blog.run("reject", 1)
    assert not any("铁锅生锈" in str(blog.json("generate").json) for _ in range(4))
    assert [lead["text"] for lead in blog.json("leads").json] == ["铁锅生锈"]


def test_a_direction_that_is_already_a_post_still_gets_five(blog):
    blog.publish("How to Crate Train a Puppy")
    topics = blog.json("generate", "crate training a puppy").json["topics"]
    assert len(topics) == 5


def test_a_direction_can_run_dry_and_is_never_padded(blog):
    statuses = [blog.run("generate", "篆刻").status for _ in range(5)]
    assert (statuses, len(blog.outputs), len(blog.memory["history"])) == ([0, 0, 0, 0, 3], 4, 4)


def test_ideas_come_first_in_the_bloggers_words_through_synonyms(blog):
    blog.write(IDEAS, "## 厨房\n- 铁锅生锈\n## 娃\n- 睡前总要再讲一个？\n  - 沙漏那招\n")
    first, second = blog.json("generate", "育儿").json["topics"][:2]
    assert (first["title"], first["outline"]) == ("睡前总要再讲一个？", ["沙漏那招"])
    assert first["source"] == first["quote"] == "睡前总要再讲一个？"
    assert (second["kind"], second["source"], second["outline"]) == ("prompt", None, [])


@pytest.mark.parametrize("typed", ["我想写点关于减肥的", "减肥方面的选题", "如何减肥"])
def test_the_subject_is_found_inside_a_wish(blog, typed):
    assert blog.json("generate", typed).titles[0] == "减肥：第一步该弄清什么？"


def test_a_shared_heading_does_not_mix_its_subjects(blog):
    blog.write(IDEAS, "## 旅行 / 摄影\n- 镜头起雾\n- 行李丢了\n")
    titles = blog.json("generate", "旅行").titles
    assert (titles[0], "镜头起雾" in titles) == ("行李丢了", False)


def test_it_says_when_nothing_matches_and_sets_the_questions_apart(blog):
    blog.use_sample()
    shown = blog.run("generate", "育儿").out
    assert shown.index("没有找到与「育儿」相关") < shown.index("下面只是思考题") < shown.index("1. ")


def test_an_unadopted_idea_returns_marked_after_three_runs(blog):
    blog.write(IDEAS, "## 跑步\n- 雨天的鞋\n- 第一次当兔子\n- 配速表\n")
    assert blog.json("generate", "跑步").titles[:3] == ["配速表", "雨天的鞋", "第一次当兔子"]
    blog.run("adopt", 1)
    blog.run("reject", 3)
    runs = [blog.json("generate", "跑步").json["topics"] for _ in range(4)]
    ideas = [[(topic["title"], topic["returning"]) for topic in run if topic["source"]] for run in runs]
    assert ideas == [[], [], [], [("雨天的鞋", True)]]


def test_preferences_show_and_hold(blog):
    blog.run("prefs", "set", "tone", "轻松")
    blog.run("prefs", "set", "avoid", "第一步")
    result = blog.json("generate", "书法").json
    assert result["topics"][0]["style"] == "轻松"
    assert [(item["reason"], item["match"]) for item in result["dropped"]] == [("avoid", "第一步")]


def test_a_blank_direction_gives_leads_then_asks_about_the_latest_post_and_interests(blog):
    blog.write(MEMORY, json.dumps({"preferences": {"interests": ["摄影"]}}))
    blog.write(IDEAS, "- 铁锅生锈\n- 镜头起雾\n")
    blog.publish("甲 | 2020-01-01 | 篆刻", "乙 | 2020-02-01 | 篆刻")
    titles = blog.json("generate").titles
    assert titles[:2] == ["镜头起雾", "铁锅生锈"]
    assert [title[:2] for title in titles[2:]] == ["摄影", "篆刻", "摄影"]


@pytest.mark.parametrize(
    ("direction", "preference", "chinese"),
    [("gardening", None, False), ("园艺", None, True), ("Python", None, True), ("gardening", "中文", True)],
)
def test_the_language_of_the_topics(blog, direction, preference, chinese):
    blog.publish("Python 的哲学")
    blog.write(MEMORY, json.dumps({"preferences": {"language": preference}}))
    assert bool(re.search("[一-鿿]", blog.json("generate", direction).titles[0])) == chinese


def test_the_samples_notes_do_not_make_an_english_blog_chinese(blog):
    blog.use_sample()
    blog.write("data/published-topics.md", "Brewing coffee cold\nA grinder for coffee\nMilk at home\n")
    assert all(title.isascii() for title in blog.json("generate", "coffee").titles)


def test_more_like_a_question_stays_on_its_subject(blog):
    blog.run("generate", "跑步")
    assert [
        (title.count("跑步"), title.count("：") <= 1) for title in blog.json("generate", "--like", 2).titles
    ] == [(1, True)] * 5


def test_the_sample_is_english_for_an_english_reader(blog):
    blog.use_sample()
    for command in ("generate", "published", "ideas", "leads"):
        assert not re.search("[一-鿿]", blog.json(command, "--lang", "en").out)
