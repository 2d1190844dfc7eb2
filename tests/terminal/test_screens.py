"""The menu as a person meets it: from choice 1 to five topics, and on to a published post."""

import json
import re
from datetime import date

import pyperclip
import pytest
from rich.cells import cell_len

from blog_topics.llm.providers import PROVIDERS
from blog_topics.terminal.console import Keys
from blog_topics.text.messages import section, speaking
from blog_topics.workspace import IDEAS, LATELY, MEMORY, PUBLISHED
from conftest import post
from scripted_server import NEW_TITLES, Says, good_run, refuses

pytestmark = pytest.mark.usefixtures("clipboard")

QUESTION = "你最近修过什么？"
REPLY = json.dumps({"topics": [{"title": title} for title in NEW_TITLES], "questions": [QUESTION]})
PLAN = json.dumps(
    {"titles": ["盆要够深"], "claim": "根比叶要紧", "outline": ["量根"], "to_find_out": ["多深"]}
)
MORE = [{"title": title} for title in ("雨天的鞋怎么晾", "膝盖疼先停几天", "半马前一周吃什么")]


@pytest.fixture
def writer(blog):
    """Someone with a post of their own and fresh news, who uses a chat window unless a model is set."""
    blog.publish("会议纪要怎么写")
    blog.run("lately", "add", "在学游泳")
    blog.assistant.memory.update_settings(way="window")
    return blog


@pytest.fixture
def ran(writer):
    writer.run("answer", typed=REPLY)
    return writer


def published(blog):
    return [post["title"] for post in blog.json("published").json]


def topics_by_run(blog):
    return [run["topics"] for run in blog.memory["history"]]


def queue(blog):
    return [topic["title"] for topic in blog.json("queue").json]


# Before the request


def test_the_first_start_shows_the_menu_and_enter_goes_on_with_the_sample(blog):
    blog.use_sample()
    assert "你的博客在哪里" not in blog.use()
    shown = blog.use(1, "", "", "", 1, "", "")
    assert ([len(titles) for titles in topics_by_run(blog)], shown.count("你的博客在哪里")) == ([5, 5], 1)


def test_someone_with_no_posts_is_asked_three_questions_once(blog, clipboard):
    blog.use_sample()
    answers = ["写给刚退休的人", "", "怎么挑轮椅"]
    blog.use(1, "n", "", "", *answers, clipboard.replies(REPLY), "", 1, "", "0")
    assert (published(blog), [note["text"] for note in blog.json("lately").json]) == ([], answers[::2])
    assert all(answer in clipboard.requests[0] for answer in answers)


def test_the_way_is_asked_once_and_offline_asks_for_no_news(blog, clipboard):
    blog.publish("会议纪要怎么写")
    blog.use(1, "跑步", 3, "", 1, "做饭", "")
    assert (len(topics_by_run(blog)), clipboard.text) == (2, "")
    blog.use(9, 2, 1, 1, "", "修好了龙头", "0")
    assert "修好了龙头" in clipboard.text


def test_a_skipped_opening_question_is_not_asked_again_that_day(blog):
    blog.publish("会议纪要怎么写")
    assert blog.use(1, "", "", "", "0", 1, "", "0").count("最近试了什么") == 1


def test_a_key_can_be_connected_on_the_way_to_the_first_run(blog, server):
    blog.publish("会议纪要怎么写")
    (blog.root / ".env").unlink()
    server.script = [Says("hello"), *good_run()]
    assert blog.use(1, "", 2, "", "0").count("哪种方式") == 2
    blog.use(1, "生活", 2, len(PROVIDERS) + 1, server.url, "", "", "", "")
    assert topics_by_run(blog) == [NEW_TITLES[:5]]


@pytest.fixture
def garden(writer):
    days = {"甲": "2024-03-01", "乙": "2024-02-01"}
    writer.link({f"{name}.md": post(f"{name}篇", f"{name}的正文在这里。", day) for name, day in days.items()})
    return writer


@pytest.mark.parametrize(("answer", "sent"), [("y", 2), ("a", 2), ("x 2", 1), ("n", 0)])
def test_consent_is_asked_once_and_enter_is_no_answer(garden, clipboard, answer, sent):
    shown = garden.use(1, "", "", "x 9", "x", answer, clipboard.replies(REPLY), "", 1, "", "0")
    assert (shown.count("已发布的标题总会发送"), shown.count("请输入 y")) == (1, 3)
    assert clipboard.requests[0].count("的正文在这里") == sent
    assert (f"读了 {sent} 篇正文" in shown) == bool(sent)


def test_going_back_from_the_consent_question_sends_nothing(garden, server):
    garden.use(1, "", "0")
    assert (server.requests, {post["text"] for post in garden.json("published").json}) == (
        [],
        {"unasked", "none"},
    )


def test_piped_input_is_asked_nothing_optional_and_approves_nothing(garden, server):
    garden.write(LATELY, "")
    server.script = good_run()
    garden.menu(1, "跑步", "2", "x 1", 0)
    (run,) = garden.memory["history"]
    assert (run["adopted"], run["rejected"]) == (NEW_TITLES[1:2], NEW_TITLES[:1])
    assert "的正文在这里" not in str(server.requests)


# The chat window


def test_an_early_enter_or_a_wrong_copy_is_no_dead_end(writer, clipboard):
    refusal = clipboard.replies("抱歉，你的输入太长了。你可以：1. 缩短内容后重新发送 2. 分段发送")
    shown = writer.use(1, "", "", refusal, "c", clipboard.replies(REPLY), "")
    assert all(words in shown for words in ("变成了附件", "提问本身", "输入 s 换成精简版"))
    assert (len(set(clipboard.requests)), topics_by_run(writer)) == (1, [NEW_TITLES[:5]])


def test_the_short_request_is_one_key_and_is_remembered(writer, clipboard):
    writer.link({f"{n}.md": post(f"第{n}篇", f"第{n}天的记录，" * 400) for n in range(40)}, "--share", "text")
    sizes = []

    def then(key):
        return lambda: sizes.append(len(clipboard.text)) or key

    writer.use(1, "", then("s"), then("0"))
    writer.use(1, "", then("s"), then("0"))
    full, short, short_again, full_again = sizes
    assert (short < full / 2, short_again, full_again) == (True, short, full)


def test_another_five_uses_the_rest_of_the_reply_before_a_new_round_trip(writer, clipboard):
    shown = writer.use(1, "", clipboard.replies(REPLY), "n", "n", "0", "")
    assert (topics_by_run(writer), shown.count("提问已经复制")) == ([NEW_TITLES[:5], NEW_TITLES[5:]], 2)


def test_with_no_clipboard_the_request_is_a_file_and_the_reply_a_paste(writer, monkeypatch):
    monkeypatch.setattr(pyperclip, "paste", lambda: "")
    shown = writer.use(1, "", "", REPLY, "")
    (request,) = writer.root.glob("outputs/*.txt")
    assert (request.name in shown, "会议纪要怎么写" in request.read_text("utf-8")) == (True, True)
    assert topics_by_run(writer) == [NEW_TITLES[:5]]


# A model that refuses


def test_the_count_holds_when_a_run_is_tried_without_notes(writer, server):
    server.script = [*good_run(), refuses(400, "Content Exists Risk"), Says(json.dumps({"topics": MORE}))]
    writer.use(1, "跑步", "n 2", "y", "")
    assert [len(titles) for titles in topics_by_run(writer)] == [5, 2]
    assert ["会议纪要" in server.prompt(place) for place in (-2, -1)] == [True, False]


def test_a_request_that_is_too_long_can_be_sent_short(writer, server):
    server.script = [refuses(400, "maximum context length exceeded"), *good_run()]
    writer.use(1, "跑步", "y", "")
    assert topics_by_run(writer) == [NEW_TITLES[:5]]


# After a run


@pytest.mark.parametrize("language", ["zh", "en"])
@pytest.mark.parametrize(
    "padding", ["", "：一份写给自己也写给后来人的不太体面的复盘和记录" * 2], ids=["short", "long"]
)
def test_a_result_fits_32_lines_by_80_columns(garden, monkeypatch, language, padding):
    monkeypatch.setenv("COLUMNS", "80")
    garden.run("link", "--share", "text")
    garden.run("prompt", "很长的方向" * 9)
    cards = [{"title": "会议纪要怎么写"}, *({"title": t, "why": "理由很长，" * 60} for t in NEW_TITLES)]
    garden.run("answer", typed=json.dumps({"topics": cards, "questions": [QUESTION * 9]}))
    with garden.assistant.memory.changing_cards(1) as saved:
        for card in saved.topics:
            card.nearest = "一篇标题很长的旧文" * 9
    document = garden.memory
    document["history"][0]["topics"] = [title + padding for title in NEW_TITLES[:5]]
    garden.write(MEMORY, json.dumps(document))

    shown = garden.at_a_terminal("--lang", language, typed=[2, 1, "", 0]).out
    screen = shown[shown.rindex(f"1. {NEW_TITLES[0]}") :].rpartition("\n\n")[0].splitlines()
    assert sum(-(-cell_len(line) // 80) for line in screen) <= 32
    assert sum(line.startswith("   理由很长") for line in screen) >= 5
    assert all(words in "".join(screen) for words in (*NEW_TITLES[:5], "v 1", "甲篇", "标题很长的旧文"))


@pytest.mark.parametrize("language", ["zh", "en"])
def test_each_key_fits_its_column(language):
    with speaking(language):
        assert max(map(cell_len, section("key").values())) < 26


def test_one_key_opens_a_card(writer):
    writer.run("answer", typed=json.dumps({"topics": [{"title": "雨中跑", "outline": ["先说鞋"]}]}))
    assert ["先说鞋" in writer.use(2, 1, *keys, "") for keys in ([], ["v 1"])] == [False, True]


@pytest.mark.parametrize("wish", ["换个角度，写给新手", "3个常见的坑", "5 minutes or less"])
def test_m_passes_the_wish(ran, clipboard, wish):
    ran.use(2, 1, f"m 2 {wish}", "0", "")
    assert wish in clipboard.text


def test_an_answer_is_saved_and_one_key_runs_again_with_it(ran, clipboard):
    ran.use(2, 1, "a", "修好了漏水的龙头", "", "0", "")
    assert f"{date.today()}" in ran.read(LATELY) and QUESTION not in ran.read(LATELY)
    assert "漏水的龙头" in clipboard.text


def test_b_develops_a_brief_in_the_window_or_gives_the_plain_one(ran, clipboard):
    shown = ran.use(2, 1, "b 9", "b 1", clipboard.replies(PLAN), "b2", "0", "")
    briefs = [ran.read(topic["brief"]) for topic in ran.json("queue").json]
    assert (["根比叶要紧" in brief for brief in briefs], "根比叶要紧" in shown) == ([True, False], True)


def test_b_shows_a_brief_again_rather_than_replace_it(ran, clipboard):
    shown = ran.use(2, 1, "b 1", clipboard.replies(PLAN), "b 1", "", "b 1", "y", "0", "")
    assert (shown.count("根比叶要紧"), len(list(ran.root.glob("outputs/*brief*")))) == (3, 1)


def test_a_dropped_candidate_is_taken_back(writer, clipboard):
    writer.publish(NEW_TITLES[0])
    assert "筛掉了 1 个" in writer.use(1, "", clipboard.replies(REPLY), "d", "t 1", 6, "")
    assert writer.memory["history"][0]["adopted"] == NEW_TITLES[:1]


@pytest.mark.parametrize(("answer", "rejected"), [("y", 2), ("", 0)])
def test_a_reason_that_starts_with_a_number_is_asked_about(ran, answer, rejected):
    assert "「posts on this already」" in ran.use(2, 1, "x 2 3 posts on this already", answer, "")
    assert len(ran.memory["history"][0]["rejected"]) == rejected


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("1，3", ("", [1, 3], "")),
        ("Ｘ ２ 写过，不想再写…", ("x", [2], "写过，不想再写…")),
        ("x2太浅", ("x", [2], "太浅")),
        ("x 2 ℃ 的事", ("x", [2], "℃ 的事")),
        ("x 光片怎么看", ("x", [], "光片怎么看")),
        ("b 1st", ("b", [], "1st")),
    ],
)
def test_keys_keep_their_words_as_typed(typed, parts):
    keys = Keys(typed)
    assert (keys.letter, keys.numbers, keys.words) == parts


# The to-write list, and ideas


@pytest.mark.parametrize("screen", [(2, 1), (7,)], ids=["after a run", "to write"])
def test_a_key_means_the_same_on_both_screens(ran, screen):
    ran.run("adopt", 1, 2, 3)
    ran.use(*screen, "1", "x 2 太浅", "u 3", "p 1", "退出", "")
    assert (queue(ran), ran.memory["history"][0]["rejected"]) == (NEW_TITLES[:1], NEW_TITLES[1:2])
    ran.use(*screen, "p 1", "雨中跑", "", "")
    assert (queue(ran), published(ran)) == ([], ["会议纪要怎么写", "雨中跑"])
    assert "已发布为「雨中跑」" in ran.use(*screen, "u 1", "")
    assert (queue(ran), published(ran)) == (NEW_TITLES[:1], ["会议纪要怎么写"])


def test_an_own_title_is_started_published_and_removed(writer, clipboard):
    writer.write(
        MEMORY, json.dumps({"way": "window", "history": [{"topics": ["甲"], "adopted": ["雨中跑", "夜跑"]}]})
    )
    assert "根比叶要紧" in writer.use(7, "b 1", clipboard.replies(PLAN), "v 1", "u 2", "")
    assert [bool(topic["brief"]) for topic in writer.json("queue").json] == [True]
    writer.use(7, "p 1", "", "鞋里全是水。\n袜子也是。", "")
    assert (queue(writer), writer.json("published", "全是水", "--text").json[0]["title"]) == ([], "雨中跑")


def test_a_file_dragged_in_place_of_the_text_is_that_post(ran):
    ran.run("adopt", 1)
    ran.use(7, "p 1", "", ran.write("../终稿.txt", "鞋里全是水，只好走回家。\n\n袜子也是。"), "", "")
    assert [post["title"] for post in ran.json("published", "全是水", "--text").json] == NEW_TITLES[:1]
    assert (queue(ran), len(published(ran))) == ([], 2)


def test_ideas_and_leads_are_dismissed_and_brought_back(blog):
    def leads():
        return {lead["text"] for lead in blog.json("leads").json}

    blog.link({"a.md": post("Leeks"), "b.md": post("Unfinished slugs", draft="true")})
    blog.write(IDEAS, "- 交电费\n- 雨天的鞋\n")
    blog.use(8, "x 9", "2", "x1 3", "x 光片怎么看", "退出")
    assert leads() == {"雨天的鞋", "x 光片怎么看"}
    assert "3. [已去掉] 交电费" in blog.use(8, "u 3 4", "")
    assert leads() == {"雨天的鞋", "x 光片怎么看", "交电费", "Unfinished slugs"}


def test_coming_back_shows_the_topic_and_the_new_post_and_news_answers_the_question(ran):
    ran.run("adopt", 2)
    ran.run("publish", "雨中跑")
    assert all(words in ran.use() for words in (NEW_TITLES[1], "雨中跑"))
    assert QUESTION in ran.use(8, "a", "修好了龙头", "还在学游泳", "")
    assert (ran.assistant.questions(), len(ran.json("lately").json)) == ([], 3)


def test_menu_4_shows_reads(blog):
    blog.write(PUBLISHED, "- 雨中跑 | 2024-05-01 | 阅读 12345\n")
    assert "雨中跑  阅读 12,345" in blog.use(4, "")


def test_what_to_avoid_is_shown_back_as_it_was_understood(blog):
    shown = blog.use(3, 7, "Kindle 键盘，运维", "")
    assert all(words in shown for words in ("- 「Kindle 键盘」\n", "- 「运维」\n", "逗号分开"))


def test_each_step_announces_the_bloggers_files_once(blog, clipboard):
    blog.use_sample()
    run = [1, "甲的故事\n乙的做法", "", "", "", "修好了龙头", clipboard.replies(REPLY)]
    keys = ["1 2", "x 3 4", "", "b 1", clipboard.replies(PLAN), "p 1", "雨中跑", "", "u 1", "n", ""]
    shown = blog.use(*run, *keys, 8, "雨天的鞋", "", 9, 5, "y", 9, 6)
    steps = re.split(r"(?m)[：）]$", shown)
    assert [step for step in steps if step.count("准备写入") > 1] == []
    assert not re.search(r"准备写入.*(state\.json|cards/|\.cache)", shown)
