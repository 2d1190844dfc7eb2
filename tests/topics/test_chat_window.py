"""`prompt` and `answer`: a run through any chat window."""

import json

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
