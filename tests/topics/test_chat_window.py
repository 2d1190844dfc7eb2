"""`prompt` and `answer`: a run through any chat window."""

import json

import pytest

from conftest import post
from scripted_server import NEW_TITLES, topics

REPLY = json.dumps({"topics": [{"title": title} for title in NEW_TITLES]}, ensure_ascii=False)


def test_an_answer_goes_on_as_any_run_with_the_prompts_direction_and_count(blog, server):
    blog.publish(NEW_TITLES[0])
    blog.run("prompt", "生活", "--count", 3)
    result = blog.run("answer", "--json", typed=REPLY.encode("gbk"))
    assert (result.status, result.titles, server.requests) == (0, NEW_TITLES[1:4], [])
    assert (result.json["engine"], result.json["reviewed"]) == ("pasted", False)
    assert (blog.memory["history"][0]["direction"], len(blog.outputs)) == ("生活", 1)


def test_the_request_pasted_back_is_named_but_may_come_with_its_reply(blog):
    request = blog.run("prompt").out
    assert request.startswith("You are")
    assert blog.run("answer", "--json", typed=request).code == "answer_is_the_prompt"
    assert blog.run("answer", "--json", typed="Sorry, I can't.").code == "answer_unreadable"
    assert (
        blog.json("answer", "--file", blog.write("page.txt", f"{request}\n{REPLY}")).titles == NEW_TITLES[:5]
    )


def test_runs_leave_one_request_file_and_names_that_say_what_they_hold(blog):
    assistant = blog.assistant
    for title in NEW_TITLES[:2]:
        assistant.save_prompt(assistant.prompt(""))
        assistant.answer(json.dumps({"topics": [{"title": title}]}))
    names = {path.name.split("-")[-1] for path in (blog.root / "outputs").iterdir()}
    assert names == {"request.txt", f"{NEW_TITLES[0]}.md", f"{NEW_TITLES[1]}.md"}


def test_runs_on_the_sample_do_not_count_for_the_bloggers_own_blog(blog):
    blog.use_sample()
    assistant = blog.assistant
    assistant.answer(json.dumps(json.loads(REPLY) | {"questions": ["How is the agent?"]}))
    assert "used up" in assistant.prompt("")
    blog.publish("Leeks")
    request = assistant.prompt("")
    assert ("used up" in request, NEW_TITLES[0] in request, assistant.questions()) == (False, False, [])


def test_a_run_without_notes_does_not_list_them_as_its_inputs(blog, server):
    blog.run("ideas", "add", "Rye bread")
    blog.run("prompt", "baking", "--no-notes")
    pasted = blog.run("answer", "--json", typed=REPLY).json["output"]
    server.script = [topics(*NEW_TITLES[5:10])]
    drafted = blog.json("generate", "baking", "--no-notes", "--count", 1).json["output"]
    assert "Rye bread" not in blog.read(pasted) + blog.read(drafted)


def test_an_example_after_the_answer_does_not_replace_it(blog):
    reply = f'{REPLY}\n要再加，可以按这个格式：{{"topics": [{{"title": "你的标题"}}]}}'
    assert blog.run("answer", "--json", typed=reply).titles == NEW_TITLES[:5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('She said, "I grew leeks. I lost my whole crop to rust. It was awful."', "I lost my whole crop"),
        ("老师说：“别打孩子。我自己的孩子也从来不打。”", "我自己的孩子也从来不打"),
        ("妈妈说：「下次我会写写怎么腌咸菜。」", "下次我会写写怎么腌咸菜"),
    ],
)
def test_reported_speech_is_neither_quoted_nor_a_promise(blog, text, words):
    blog.link({"a.md": post("March", text)}, "--share", "text")
    reply = json.dumps({"topics": [{"title": NEW_TITLES[0], "source": "March", "quote": words}]})
    [topic] = blog.assistant.answer(reply).topics
    assert (topic.source, topic.quote, blog.assistant.leads()) == ("March", None, [])


@pytest.mark.parametrize(
    ("old", "new"),
    [("为什么我开始用 Notion", "为什么我不再用 Notion"), ("宝宝一岁辅食怎么做", "宝宝两岁辅食怎么做")],
)
def test_the_next_step_from_a_named_post_is_kept(blog, old, new):
    blog.publish(old)
    [topic] = blog.assistant.answer(json.dumps({"topics": [{"title": new, "source": old}]})).topics
    assert (topic.title, topic.nearest) == (new, old)


def test_a_plain_brief_does_not_displace_one_that_was_worked_up(blog):
    assistant = blog.assistant
    assistant.answer(REPLY)
    developed = assistant.answer_brief(json.dumps({"titles": ["A", "B", "C"], "outline": ["One"]}), 2)
    assert assistant.brief(2) == assistant.queue()[0].brief == developed
