"""`prompt` and `answer`: a run through any chat window."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.models import Draft, Plan
from blog_topics.topics.reply import read_draft, read_pasted, read_pasted_plan
from scripted_server import NEW_TITLES

TITLES = ["Why leeks bolt", "阳台的“假”春天", "3.5 倍速看课"]
JSON = json.dumps(
    {"topics": [{"source": None, "title": t, "why": "Now.", "outline": ["a", "b"]} for t in TITLES]},
    ensure_ascii=False,
    indent=2,
)
REPLY = json.dumps({"topics": [{"title": title} for title in NEW_TITLES]}, ensure_ascii=False)


def listed(form):
    return (
        "Sure! Here you go:\n\n"
        + "\n".join(form.format(n=n, t=t) for n, t in enumerate(TITLES, 1))
        + "\n\nEnjoy!"
    )


@pytest.mark.parametrize(
    "reply",
    [
        f"好的 [见下]：\n```json\n{JSON}\n```\n希望有帮助",
        f"json\n复制\n下载\n{JSON}".replace("\n", "\r\n"),
        f"JSONCopy code{JSON}".replace("  ", "\xa0\xa0"),
        JSON.replace(' "', " “").replace('"', "”"),
        JSON.replace(' "', " “").replace('"', "”").replace(",", "，").replace(":", "："),
        JSON.replace('"', "'"),
        JSON.replace('"title"', '"标题"').replace('"why"', "why"),
        "\n".join(json.dumps(topic) for topic in json.loads(JSON)["topics"]),
        f"See [1](https://a.example) (note: #1) {JSON[:-1]}",
        f"Let me think.\n1. One\n2. Two\n</think>\n\n{JSON}",
        JSON.replace('"b"', '"b",'),
        JSON.replace("Now.", 'He said "now".'),
        JSON[:-6] + ', {"source": null, "title": "Cut of',
        listed("{n}. **{t}**\n   - Why: Now.\n   - a\n   - b"),
        listed("### {n}. {t}\n**理由：** Now.\n提纲：\n1. a\n2. b"),
        listed("**{n}. {t}**\nWhy: Now.\nOutline: a; b"),
        listed("选题{n}：《{t}》——Now.\n* a\n* b"),
        "Threads:\n1. One\n2. Two\n" + listed("## {n}. {t}\nWhy: Now.\n- a\n- b"),
        listed("**{n}. {t}**\nWhy: Now.\n1. a\n2. b"),
        listed("Title: {t}\nWhy: Now.\n- a\n- b"),
    ],
    ids=range(20),
)
def test_replies_as_people_copy_them(reply):
    topics = read_pasted(reply).topics
    assert [topic.title for topic in topics] == TITLES
    assert ("now" in topics[0].why.lower(), topics[0].outline) == (True, ["a", "b"])


@pytest.mark.parametrize(
    "form", ["{n}. {t}", "{n}、{t}", "({n}) {t}", "- {t}", "  {n}. {t}", "{n}. {t} — you never said why."]
)
def test_a_bare_list(form):
    assert [topic.title for topic in read_pasted(listed(form)).topics] == TITLES


@pytest.mark.parametrize("bar", [" | ", "\t"])
def test_a_table(bar):
    rows = [("#", "Title", "Why"), ("--", "--", "--"), *(("1", f"**{title}**", "Now.") for title in TITLES)]
    topics = read_pasted("Here:\n" + "\n".join(bar.join(row) for row in rows)).topics
    assert [(topic.title, topic.why) for topic in topics] == [(title, "Now.") for title in TITLES]


@pytest.mark.parametrize(
    "title",
    ["Why you can't rush sourdough", "抱歉，我来晚了", "Stripping </think> from a reply", "Unknown", "1984"],
)
def test_an_ordinary_title_is_not_misread(title):
    assert [topic.title for topic in read_pasted(f"1. {title}").topics] == [title]
    titles = [*TITLES, title, "The last one"]
    as_a_list = "\n".join(f"{number}. {each}" for number, each in enumerate(titles, 1))
    for reply in (as_a_list, json.dumps({"topics": [{"title": each} for each in titles]}, indent=1)):
        assert [topic.title for topic in read_pasted(reply).topics] == titles


@pytest.mark.parametrize("indent", [None, 2])
def test_a_reply_cut_anywhere_gives_only_whole_titles(indent):
    whole = json.dumps(json.loads(JSON), ensure_ascii=False, indent=indent)
    for end in range(whole.index("}") + 1, len(whole)):
        titles = [topic.title for topic in read_pasted(whole[:end]).topics]
        assert titles == TITLES[: len(titles)]
        assert len(titles) >= min(whole[:end].count("}"), 3)


@pytest.mark.parametrize("junk", ["{", "[", '{"a":', '{"a": "x" '])
def test_a_great_deal_of_junk_is_refused(junk):
    with pytest.raises(Problem):
        read_pasted('{"a": ' + junk * 50_000)


@given(
    st.lists(
        st.sampled_from([*'{}[]",:“”\n *#', "title", "outline", "1. ", "2. ", "标题：", "x"]), max_size=30
    )
)
def test_any_text_gives_titles_or_a_message(pieces):
    try:
        assert all(topic.title.strip() for topic in read_pasted("".join(pieces)).topics)
    except Problem as problem:
        assert problem.code in ("empty", "answer_unreadable")


QUESTIONS = ["What did you plant this spring?", "最近在忙什么？"]
PLAN = {"titles": TITLES, "claim": "Cold does it.", "outline": ["a", "b"], "to_find_out": ["How cold?"]}


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps(json.loads(JSON) | {"questions": [*QUESTIONS, QUESTIONS[0], None]}),
        listed("{n}. {t}") + "\n\n**A few questions for you:**\n1. {}\n2. {}".format(*QUESTIONS),
        listed("### {n}. {t}\n- a") + "\n\n### 想问你的问题\n- {}\n- {}".format(*QUESTIONS),
    ],
)
def test_questions_are_kept_apart_from_the_topics(reply):
    draft = read_pasted(reply)
    assert ([topic.title for topic in draft.topics], draft.questions) == (TITLES, QUESTIONS)


def test_titles_may_be_questions():
    draft = read_pasted("Here are two questions to write on:\n1. {}\n2. {}".format(*QUESTIONS))
    assert ([topic.title for topic in draft.topics], draft.questions) == (QUESTIONS, [])


def test_a_reply_may_only_ask_and_three_questions_are_the_most():
    reply = json.dumps({"topics": [], "questions": ["a?", "b?", "c?", "d?"]})
    assert read_pasted(reply) == read_draft(reply) == Draft([], ["a?", "b?", "c?"])
    assert (read_draft('{"topics": []}'), read_draft("Sorry.")) == (Draft([]), None)


def test_a_plan_is_read_amid_chatter_and_after_its_request():
    request = 'Reply so: {"titles": ["x"], "outline": ["y"]}\nPlan this post as JSON. Write in English.'
    reply = f"Here:\n```json\n{json.dumps(PLAN)}\n```"
    assert read_pasted_plan(reply) == read_pasted_plan(f"{request}\n{reply}") == Plan(**PLAN)
    for wrong, code in ((request, "answer_is_the_prompt"), (JSON, "plan_unreadable")):
        with pytest.raises(Problem) as caught:
            read_pasted_plan(wrong)
        assert caught.value.code == code


def test_a_plan_is_not_taken_for_topics():
    with pytest.raises(Problem):
        read_pasted(json.dumps(PLAN, indent=1))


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
