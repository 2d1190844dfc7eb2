import json

import pytest

from blog_topics.chat.with_model import MOST_ROUNDS, schemas
from blog_topics.llm.budget import estimate_tokens
from blog_topics.tools import read_lately
from blog_topics.workspace import MEMORY
from conftest import KEY
from scripted_server import NEW_TITLES, Raw, Says, calls, good_run, refuses, repeats


def saved(blog):
    return blog.assistant.memory.preferences()


def last_reply(blog):
    return blog.memory["conversation"][-1]["content"]


def test_the_dialogue_with_no_model(blog):
    assert (
        "记住了，称呼：小王"
        in blog.chat("你好，叫我小王", "我喜欢聊科技", "你好，在吗", "退出", "没读到").out
    )
    assert saved(blog) == {"name": "小王", "interests": ["科技"]}
    assert "小王" in last_reply(blog)
    blog.chat("你好，在吗", "exit")
    assert "小王" in last_reply(blog)
    blog.chat("刚才说的那个话题，继续聊聊", "quit")
    assert "「我喜欢聊科技」" in last_reply(blog)


def test_with_no_model_anything_else_points_to_the_menu(blog):
    blog.use_sample()
    blog.chat("给我几个跑步的选题")
    assert ("菜单" in last_reply(blog), blog.memory["history"]) == (True, [])


@pytest.mark.parametrize(
    ("said", "yes", "name"), [("我是张伟", "好", "张伟"), ("Hi, I'm Sarah. Nice to meet you", "yes", "Sarah")]
)
def test_a_name_that_may_be_one_is_offered(blog, said, yes, name):
    blog.chat(said, "谢谢", yes, "I'm tired", yes)
    assert saved(blog) == {}
    blog.chat(said, yes)
    assert saved(blog) == {"name": name}


def test_forgetting_takes_only_what_is_named(blog):
    blog.chat("I like chess and tea", "thank you", "forget you")
    assert len(blog.memory["conversation"]) == 6
    blog.chat("forget all about chess, please")
    assert saved(blog) == {"interests": ["tea"]}


def test_recall_forget_and_undo(blog):
    blog.chat("叫我小王，我喜欢科技和摄影")
    assert "科技、摄影" in blog.chat("你记得什么").out
    blog.chat("忘掉我的名字", "忘掉我喜欢科技")
    assert saved(blog) == {"interests": ["摄影"]}
    assert not any(word in blog.read(MEMORY) for word in ("小王", "科技"))
    blog.chat("说英文")
    blog.run("memory", "undo")
    assert saved(blog) == {"interests": ["摄影"]}
    blog.chat("forget everything", "n")
    assert saved(blog) == {"interests": ["摄影"]}
    blog.chat("forget everything", "y")
    assert saved(blog) == {}


def test_a_name_is_forgotten_and_given_in_one_message(blog):
    blog.chat("叫我小王", "忘掉我的名字，叫我老李")
    assert (saved(blog), "小王" in blog.read(MEMORY)) == ({"name": "老李"}, False)


def test_with_a_model_what_is_forgotten_is_not_sent_again(blog, server):
    server.script = [Says("小王，聊科技吧"), Says("好")]
    blog.chat("叫我小王", "我喜欢摄影", "忘掉我的名字", "在吗", "忘掉一切", "y", "还在吗")
    assert (len(server.requests), "摄影" in server.prompt(2), "小王" in server.prompt(2)) == (4, True, False)
    assert ("摄影" in server.prompt(3), saved(blog)) == (False, {})


QUESTIONS = ["新烤箱用得怎么样？", "最近谁问过你什么？"]
ASKS = Says(json.dumps({"topics": [{"title": title} for title in NEW_TITLES], "questions": QUESTIONS}))


@pytest.mark.parametrize("yes", ["y", "n"])
def test_a_model_notes_an_answer_only_after_a_yes(blog, server, yes):
    blog.publish("吐司总是塌腰")
    noting = calls("add_lately", text="温度偏高", question=QUESTIONS[0])
    server.script = [calls("generate_topics"), ASKS, repeats(), Says("看看"), noting, Says("好")]
    shown = blog.chat("来点主意", "温度偏高", yes).text
    assert (QUESTIONS[0] in shown, QUESTIONS[0] in server.prompt(4)) == (True, True)
    noted = ([note.text for note in read_lately(blog.workspace)], blog.assistant.questions())
    assert noted == ((["温度偏高"], QUESTIONS[1:]) if yes == "y" else ([], QUESTIONS))


def test_a_model_sees_the_conversation_but_its_guesses_are_not_saved(blog, server):
    server.script = [Says("<think>嗯</think>你好！我喜欢聊股票。叫我老师。"), Says("你叫小明。")]
    shown = blog.chat("我叫小明，今年大二", "我叫什么名字？").out
    assert ("你好！我喜欢聊股票。叫我老师。\n" in shown, "嗯" in shown) == (True, False)
    system, *turns = server.requests[1]["messages"]
    assert ("name: 小明" in system["content"], server.requests[1]["stream"]) == (True, True)
    assert [turn["role"] for turn in turns] == ["user", "assistant", "user"]
    assert (turns[0]["content"], saved(blog)) == ("我叫小明，今年大二", {"name": "小明"})


@pytest.mark.slow
def test_a_long_conversation_drops_old_turns_never_preferences(blog, server):
    server.script = [Says("好" * 60)]
    blog.chat("叫我小王", *(f"第{number}句" + "话" * 60 for number in range(30)))
    request = server.requests[-1]
    assert estimate_tokens([request["messages"], request["tools"]]) <= 2500
    assert ("小王" in request["messages"][0]["content"], request["messages"][1]["role"]) == (True, "user")
    assert ("第0句" in server.prompt(-1), "第28句" in server.prompt(-1)) == (False, True)
    assert len(blog.memory["conversation"]) == 50


@pytest.mark.parametrize(
    "failure",
    [refuses(401), Says(""), Raw("<html>"), Raw('data: {"error": {"message": "x"}}\n\n'), Raw("data: {\n\n")],
)
def test_a_failed_turn_does_not_spoil_the_next(blog, server, failure):
    server.script = [failure, Says("在的")]
    assert "在的" in blog.chat("第一句", "第二句").out
    assert [message["content"] for message in server.requests[1]["messages"][1:]] == ["第二句"]


def test_streams_that_stop_early_or_never_start(blog, server):
    server.script = [Says("说到一半", finish=None), Raw({"choices": [{"message": {"content": "整段回复"}}]})]
    result = blog.chat("第一句", "第二句")
    assert (result.err.count("中断"), "整段回复" in result.out) == (1, True)


def test_secrets_are_neither_sent_nor_kept(blog, server):
    server.script = [Says("好")]
    result = blog.chat(f"我的 key 是 {KEY}，密码是 hunter2", "my password is letmein1")
    everything = result.text + blog.read(MEMORY) + str(server.requests)
    assert not any(secret in everything for secret in (KEY, "hunter2", "letmein"))


def test_tools_are_shown_and_answered(blog, server):
    blog.use_sample()
    asked = [
        ("search_published", '{"query": "Ollama"}'),
        ("read_ideas", ""),
        ("read_file", "{}"),
        ("check_titles", "{"),
    ]
    server.script = [Says(None, "tool_calls", tuple(asked), reasoning="想一想"), Says("查到了")]
    assert "调用工具：search_published" in blog.chat("帮我看看").out
    request, *results = server.requests[1]["messages"][2:]
    assert request["reasoning_content"] == "想一想"
    assert [result["tool_call_id"] for result in results] == ["id0", "id1", "id2", "id3"]
    for result, expected in zip(
        results, ("跑本地模型", "手机说明书", "no such tool", "must be a JSON"), strict=True
    ):
        assert expected in result["content"]
    parameters = str([tool["function"]["parameters"] for tool in schemas()])
    assert not any(word in parameters for word in ("path", "file", "share", "link"))


@pytest.mark.parametrize("answer", ["y", "n"])
def test_the_model_generates_but_changes_need_a_yes(blog, server, answer):
    server.script = [
        calls("generate_topics", direction="生活"),
        *good_run(),
        calls("adopt_topics", numbers=[2]),
        calls("set_preference", key="tone", value="轻松"),
        Says("好了"),
    ]
    assert NEW_TITLES[0] in blog.chat("来点主意", answer, answer).out
    changed = (blog.memory["history"][0]["adopted"], saved(blog))
    assert changed == (([NEW_TITLES[1]], {"tone": "轻松"}) if answer == "y" else ([], {}))


def test_rounds_are_bounded(blog, server):
    server.script = [calls("read_history")]
    assert "已经停下" in blog.chat("查一查").err
    assert (len(server.requests), "tools" in server.requests[-1]) == (MOST_ROUNDS, False)


def test_a_model_without_function_calling_still_chats(blog, server):
    server.script = [
        lambda request: refuses(400, "does not support tools") if "tools" in request else Says("在的")
    ]
    assert (blog.chat("一", "二").out.count("在的"), len(server.requests)) == (2, 3)


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_brief_adopts_its_topic_so_it_is_asked_for(blog, server, answer):
    titles = blog.json("generate", "跑步", "--offline").titles
    server.script = [calls("write_brief", number=2), Says("好")]
    blog.chat("开始写第二个", answer)
    done = (blog.memory["history"][0]["adopted"], len(blog.outputs), len(server.requests))
    assert done == (([titles[1]], 2, 2) if answer == "y" else ([], 1, 2))


def test_a_wish_reaches_the_request_for_topics(blog, server):
    blog.json("generate", "跑步", "--offline")
    server.script = [calls("generate_topics", like=1, wish="写给退休的人"), *good_run(), Says("好")]
    blog.chat("再来几个")
    assert "写给退休的人" in server.prompt(1)


def test_a_key_that_is_streamed_in_pieces_is_masked(blog, server):
    server.script = [Says(f"Your key is {KEY}")]
    assert "Your key is ***" in blog.chat("Hello", "exit").out
