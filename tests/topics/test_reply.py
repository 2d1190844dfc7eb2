"""Topics and plans out of a model's reply, and out of what people copy from a chat window."""

import json
from collections import defaultdict
from string import Template

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.models import Draft, Plan
from blog_topics.text.messages import speaking
from blog_topics.topics.reply import read_draft, read_pasted, read_pasted_plan
from conftest import KEY, ROOT

TITLES = ["Why leeks bolt", "阳台的“假”春天", "3.5 倍速看课"]
TOPICS = [{"source": None, "title": title, "why": "Now.", "outline": ["a", "b"]} for title in TITLES]
QUESTIONS = ["What did you plant this spring?", "最近在忙什么？"]
PLAN = {"titles": TITLES, "claim": "Cold does it.", "outline": ["a", "b"], "to_find_out": ["How cold?"]}


def dumped(value, indent=2):
    return json.dumps(value, ensure_ascii=False, indent=indent)


JSON = dumped({"topics": TOPICS})
FIRST_TRY = dumped({"topics": [{"title": "A first try"}], "questions": ["Too vague?"]}, None)


def titles_in(reply):
    return [topic.title for topic in read_pasted(reply).topics]


def code_of(read, reply):
    with pytest.raises(Problem) as raised:
        read(reply)
    return raised.value.code


COPIED = {
    "chatter": f"好的 [见下]：\n```json\n{JSON}\n```\n希望有帮助 {{笑}}",
    "buttons": f"json\n复制\n下载\n{JSON}".replace("\n", "\r\n"),
    "hard spaces": f"JSONCopy code{JSON}".replace("  ", "\xa0\xa0"),
    "curly quotes": JSON.replace(' "', " “").replace('"', "”"),
    "wide": JSON.replace(' "', " “").replace('"', "”").replace(",", "，").replace(":", "："),
    "single quotes": JSON.replace('"', "'"),
    "bare keys": JSON.replace('"why"', "why").replace('"topics"', "topics"),
    "Chinese keys": JSON.replace("title", "标题").replace("topics", "选题").replace("why", "理由"),
    "bare list": dumped(TOPICS),
    "wrapped": dumped({"result": {"topics": TOPICS}}),
    "threads as objects": dumped({"threads": [{"title": "An aside"}], "topics": TOPICS}),
    "unclosed": f"See [1](https://a.example) (note: #1) {JSON[:-1]}",
    "trailing comma": JSON.replace('"b"', '"b",') + "\n\nMore [1] on {request}.",
    "inner quotes": JSON.replace("Now.", 'He said "now".'),
    "cut": JSON[:-6] + ', {"source": null, "title": "Cut of',
    "cut in a block": "```json\n" + JSON[:-6] + ', {"source": null, "title": "Cut of\n```\n继续生成',
    "think tags": f"<think>{FIRST_TRY}</think>{JSON}",
    "closing tag": f"Let me think.\n1. One\n2. Two\n</think>\n\n{JSON}",
    "a whole draft": f"Thought for 9s\nPerhaps {FIRST_TRY}. No.\n\n{JSON}",
    "a broken draft": f'思考：{{"topics": [{{"title": "先试一个", ... 不好。\n{JSON}',
    "a draft, then a cut": f"Perhaps {FIRST_TRY}.\n{JSON[:-3]}",
    "a form after": f'{JSON}\nI can give more as {{"topics": [...]}}.',
    "numbered": dumped({"topics": [each | {"title": f"1. 《{each['title']}》"} for each in TOPICS]}),
}


@pytest.mark.parametrize("reply", COPIED.values(), ids=COPIED)
def test_replies_as_people_copy_them(reply):
    draft = read_pasted(reply)
    assert ([topic.title for topic in draft.topics], draft.questions) == (TITLES, [])
    assert ("now" in draft.topics[0].why.lower(), draft.topics[0].outline) == (True, ["a", "b"])


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("cite-breaks-json", "你提过却没展开。"),
        ("cite-marks-kept", "入秋后问的人多了，你还没写过。"),
        ("thinking-draft", "你提过却没展开。"),
    ],
)
def test_whole_replies(name, why):
    draft = read_pasted((ROOT / "tests/samples/replies" / f"{name}.txt").read_text(encoding="utf-8"))
    assert [(topic.why, topic.source) for topic in draft.topics] == [(why, "旧车翻新")] * 5
    assert (draft.topics[0].title, draft.questions) == ("雨天通勤的挡泥板怎么挑", ["最近骑去了哪里？"])


@pytest.mark.parametrize(
    "mark",
    [
        " [cite: 3, 14]",
        "[cite_start]",
        "[citation:2][citation:5]",
        "[reference:0]",
        "[^1^]",
        "[2,3](@ref)",
        " :contentReference[oaicite:0]{index=0}",
        "【4:0†source】",
        " \ue200filecite\ue202turn0file0\ue201",
        " citeturn0search1turn0news2",
    ],
)
def test_citation_marks_go_from_inside_and_outside_the_strings(mark):
    assert read_pasted(JSON.replace('Now.",', f'Now{mark}.",{mark}')) == read_pasted(JSON)
    assert read_pasted_plan(dumped(PLAN).replace('it.",', f'it{mark}.",{mark}')) == Plan(**PLAN)


@pytest.mark.parametrize(
    "title",
    [
        "抱歉，我来晚了",
        "Stripping </think> from a reply",
        "Why argv[1] is not enough",
        "Footnotes with [^1]",
        'Naming a key "topics": [a mistake]',
        "Hot topics: [AI]",
        "【复盘】第一年",
        "1984",
    ],
)
def test_an_ordinary_title_is_not_misread(title):
    titles = [*TITLES, title, "The last one"]
    assert titles_in(dumped({"topics": [{"title": each} for each in titles]})) == titles


@pytest.mark.parametrize(
    "reply",
    [
        "抱歉，你的输入太长了。你可以：\n1. 缩短内容后重新发送\n2. 分几次发送\n3. 上传文件",
        "Here you go:\n" + "\n".join(f"- **{title}**" for title in TITLES),
        "| Title | Why |\n|--|--|\n| Why leeks bolt | Now. |",
        '{"title": "Request too long", "status": 413}',
        '<think>{"topics": [{"title": "Only a thought"}]}',
        '{"topics": []}',
        dumped(PLAN),
    ],
)
def test_what_is_no_answer_gives_no_topics(reply):
    assert code_of(read_pasted, reply) == "answer_unreadable"


@pytest.mark.parametrize(("language", "short"), [("zh", "精简版"), ("en", "short request")])
def test_the_message_ends_in_a_line_to_paste_back(language, short):
    with speaking(language), pytest.raises(Problem) as raised:
        read_pasted("Sorry.")
    advice, line = str(raised.value).split("\n")
    assert (short in advice, "JSON" in line) == (True, True)
    assert titles_in(f"1. A list\n{line}\n{JSON}") == TITLES


@pytest.mark.parametrize("indent", [None, 2])
def test_a_reply_cut_anywhere_keeps_its_whole_topics(indent):
    whole = dumped({"threads": ["x"], "topics": TOPICS, "questions": QUESTIONS}, indent)
    for end in range(whole.index("}") + 1, len(whole)):
        draft = read_pasted(whole[:end])
        assert [topic.title for topic in draft.topics] == TITLES[: len(draft.topics)]
        assert len(draft.topics) >= whole[:end].count("}")
        assert draft.questions == QUESTIONS[: len(draft.questions)]


def test_odd_fields_count_as_missing_and_a_topic_needs_a_title():
    odd = [{"title": f"A {KEY}", "outline": "甲\n乙", "why": 7, "nearest": "编的"}, "Only a title"]
    odd += [{"title": None}, {"title": "..."}, {"title": "长" * 999}, {"title": "the post's title"}, 5]
    first, second = read_draft(dumped({"topics": odd})).topics
    assert (first.title, first.outline, first.why, first.nearest) == ("A ***", ["甲", "乙"], None, None)
    assert second.title == "Only a title"


@pytest.mark.parametrize("junk", ["{", "[", '{"a":', '{"a": "x" ', '{"topics": [', "[{", "【1", "\ue200"])
def test_a_great_deal_of_junk_is_refused(junk):
    assert code_of(read_pasted, '{"topics": [' + junk * 50_000) == "answer_unreadable"


@given(st.lists(st.sampled_from([*'{}[]",:“”\n *#', '"topics": [', '"title"', "outline", "x"]), max_size=30))
def test_any_text_gives_titles_or_a_message(pieces):
    try:
        assert all(topic.title.strip() for topic in read_pasted("".join(pieces)).topics)
    except Problem as problem:
        assert problem.code in ("empty", "answer_unreadable")


def test_questions_may_come_first_or_alone_and_three_are_the_most():
    assert (
        read_draft(dumped({"questions": [*QUESTIONS, QUESTIONS[0], None], "topics": TOPICS})).questions
        == QUESTIONS
    )
    for topics in ({}, {"topics": []}):
        assert read_pasted(dumped(topics | {"questions": ["a?", "b?", "c?", "d?"]})) == Draft(
            [], ["a?", "b?", "c?"]
        )
    assert (read_draft('{"topics": []}'), read_draft("Sorry.")) == (Draft([]), None)


def request(name):
    """The real prompts, so that rewording one cannot break this unseen."""
    folder = ROOT / "src/blog_topics/resources/prompts"
    text = "\n".join(
        (folder / f"{part}.txt").read_text(encoding="utf-8") for part in (f"{name}_system", name)
    )
    return Template(text).substitute(defaultdict(lambda: "5"))


def test_the_request_pasted_back_is_named_but_may_come_with_its_reply():
    assert code_of(read_pasted, request("draft")) == "answer_is_the_prompt"
    assert code_of(read_pasted, request("draft")[:900]) == "answer_is_the_prompt"
    assert code_of(read_pasted, request("draft") + "抱歉，输入太长了。") == "answer_unreadable"
    assert titles_in(f"{request('draft')}\n{FIRST_TRY}\n{request('draft')}\n{JSON}\nSend a message") == TITLES


def test_a_plan_is_read_amid_chatter_and_after_its_request():
    reply = f'Maybe {{"titles": ["x"], "outline": ["y"]}}. Here:\n```json\n{dumped(PLAN)}\n```'
    assert read_pasted_plan(reply) == read_pasted_plan(f"{request('brief')}\n{reply}") == Plan(**PLAN)
    assert code_of(read_pasted_plan, request("brief")) == "answer_is_the_prompt"
    assert code_of(read_pasted_plan, JSON) == "plan_unreadable"
