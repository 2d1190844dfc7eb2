"""The editor asks what is new, helps a topic get started, and leaves the last word to the blogger."""

import json
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.lists.notes import format_note, parse_notes
from blog_topics.llm.budget import estimate_tokens
from blog_topics.models import Note
from blog_topics.text.plain import own_words
from blog_topics.workspace import IDEAS, LATELY, PUBLISHED
from conftest import post
from scripted_server import NEW_TITLES, Says, good_run, refuses, repeats

TODAY = date.today()
QUESTIONS = ["How did the leeks do?", "What took your time this month?"]
PLAN = {
    "titles": ["Slugs, again", "No more copper", "Beer"],
    "claim": "Traps beat tape. <b>",
    "outline": ["Skip the tape, which [[Leeks [1] in March]] covers", "See [[No such post]] [x](http://y)"],
    "to_find_out": ["Count a week's catch"],
}


def reply(*titles, questions=(), **card):
    return json.dumps({"topics": [{"title": title} | card for title in titles], "questions": list(questions)})


def titles(outcome):
    return [topic.title for topic in outcome.topics]


@pytest.fixture
def garden(blog):
    promise = "Copper tape stops no slugs. I'll cover PROMISEWORD traps in a later post."
    files = {
        "a b.md": post('"Leeks [1] in March"', promise, "2020-03-01", url="https://blog.example/a(1)"),
        "_drafts/d.md": post("Cold frames", "## DRAFTPROSE\n\nA frame needs DRAFTPROSE to work.\n\n## Two"),
    }
    return blog.link(files, "--share", "text")


# Questions, and what the blogger has done lately


def test_an_answer_reaches_the_next_request_and_a_topic_quotes_it(blog, garden):
    assistant, note = blog.assistant, "I built a cold frame out of old windows"
    assert assistant.answer(reply(*NEW_TITLES, questions=QUESTIONS)).questions == QUESTIONS
    assert assistant.add_lately(f"{note}, password: hunter22", QUESTIONS[1])
    assert assistant.questions() == QUESTIONS[:1]
    request = assistant.prompt("")
    assert f"{TODAY} {note}" in request
    assert "hunter22" not in request + blog.read(LATELY)
    assert QUESTIONS[1] not in blog.read(LATELY)
    assert note not in assistant.prompt("", share_notes=False)
    (topic,) = assistant.answer(reply("Glazing with scrap", quote="cold frame out of old windows")).topics
    assert (topic.quote, topic.path) == (f"{note}, password: ***", None)


def test_a_note_is_listed_for_good_and_sent_for_ninety_days(blog):
    days = {age: TODAY - timedelta(age) for age in (90, 91)}
    blog.write(LATELY, f"- {days[91]} STALE\n\n## {days[90]}\n\nFRESH\n  and MORE\n")
    assert blog.json("lately").json[0] == {"date": str(days[91]), "text": "STALE"}
    request = blog.assistant.prompt("")
    assert ("STALE" in request, "FRESH" in request, "MORE" in request) == (False, True, True)
    assert [blog.json("lately", "add", "Dug").json["added"] for _ in range(2)] == [True, False]


@given(st.lists(st.sampled_from([*"ab 叶1-:|*_`[]()<>&#%!~\\", "<!--", "2020-01-02", "&amp;"])).map("".join))
def test_any_note_reads_back(typed):
    note = Note("2026-03-01", own_words(typed))
    assert not note.text or parse_notes(f"{format_note(note)}\n" * 2, print) == [note, note]


def test_a_reply_that_asks_rather_than_pads_gets_no_refill(blog, server):
    blog.publish("Leeks")
    server.script = [Says(reply(questions=QUESTIONS))]
    result = blog.json("generate")
    assert (result.status, result.json["questions"], len(server.requests)) == (3, QUESTIONS, 1)
    assert blog.assistant.questions() == QUESTIONS


def test_someone_with_no_posts_is_asked_first_and_gets_first_posts(blog):
    assistant = blog.assistant
    assert len(assistant.opening_questions()) == 3
    assistant.add_lately("我在家烤了半年面包", assistant.questions()[1])
    assert assistant.opening_questions() == []
    assert "their first posts" in assistant.prompt("")
    assert "their first posts" not in assistant.prompt("", share_notes=False)


def test_the_welcome_has_what_was_published_since(blog, garden):
    blog.assistant.answer(reply(*NEW_TITLES))
    blog.run("adopt", 1)
    blog.write("../site/b.md", post("Dusk", day=TODAY))
    waiting, new_posts = blog.assistant.queue(), blog.assistant.posts_since_last_run()
    assert [item.title for item in (*waiting, *new_posts)] == [NEW_TITLES[0], "Dusk"]


def test_a_run_opens_with_one_question_after_two_quiet_weeks_and_once_a_day(blog):
    blog.publish("Leeks")
    assistant = blog.assistant
    assert assistant.opening_questions() == ["最近试了什么、遇到了什么，或者读到了什么？"]
    assistant.answer(reply("Rye", questions=QUESTIONS))
    blog.write(LATELY, f"- {TODAY - timedelta(13)}: Dug\n")
    assert assistant.opening_questions() == []
    blog.write(LATELY, f"- {TODAY - timedelta(14)}: Dug\n")
    assert assistant.opening_questions() == QUESTIONS[:1]
    assistant.skip_opening_today()
    assert (assistant.opening_questions(), assistant.questions()) == ([], QUESTIONS)
    assistant._today = lambda: TODAY + timedelta(1)
    assistant.add_lately("They bolted", *assistant.opening_questions())
    assert ("They bolted" in assistant.prompt(""), assistant.questions()) == (True, QUESTIONS[1:])


# The chat window's round trip


def test_another_five_come_from_the_same_reply_and_are_checked(blog):
    assistant = blog.assistant
    assistant.answer(reply(*NEW_TITLES, why="Because"))
    blog.publish(NEW_TITLES[5])
    second = assistant.more()
    assert (titles(second), second.dropped[0].match) == (NEW_TITLES[6:], NEW_TITLES[5])
    assert (second.run, second.topics[0].why) == (2, "Because")
    assert (assistant.more(), assistant.more(1)) == (None, None)


def test_the_short_request_is_short_in_each_call(blog, server, monkeypatch):
    monkeypatch.setenv("BLOG_TOPICS_PROMPT_TOKENS", "24000")
    blog.publish(*(f"第{number}号花盆里的第{number * 7}棵菜" for number in range(900)))
    server.script = good_run()
    assert blog.json("generate", "--short").status == 0
    assert [round(estimate_tokens(server.prompt(number)), -3) for number in (0, 1)] == [6000, 6000]


def test_an_offline_run_uses_up_no_note(blog):
    blog.write(IDEAS, "- Slug traps\n")
    assert "Slug traps" in blog.json("generate").titles
    assert "Slug traps" not in blog.assistant.prompt("").partition("## Adopted")[2]
    assert titles(blog.assistant.answer(reply("Slug traps"))) == ["Slug traps"]


# Briefs


def test_a_developed_brief_links_to_earlier_posts_and_keeps_text_as_text(blog, garden, server):
    blog.assistant.answer(reply("Stopping slugs without copper tape"))
    assert blog.json("brief", 1).status == 0
    assert server.requests == []
    blog.run("link", "--share", "text")
    server.script = [Says(json.dumps(PLAN))]
    text = blog.read(blog.json("brief", 1, "--develop").json["output"])
    assert "Copper tape stops no slugs." in server.prompt(0)
    assert "which [Leeks \\[1\\] in March](https://blog.example/a%281%29) covers" in text
    shown = blog.assistant.read_brief(1)
    assert ("Count a week's catch" in shown, "draft: true" in shown, "site" in text) == (True, False, False)
    assert all(
        words in text for words in (*PLAN["titles"], "Count a week's catch", "\\<b\\>", "\\[x\\](http")
    )


def test_a_failed_call_still_gives_the_plain_brief(blog, server):
    blog.assistant.answer(reply("Slugs", outline=["Beer"]))
    server.script = [refuses(401)]
    result = blog.json("brief", 1, "--develop")
    assert (result.status, "- Beer" in blog.read(result.json["output"])) == (0, True)
    assert "没能展开" in result.err


def test_a_brief_through_a_window_sends_no_draft_and_needs_consent(blog, garden):
    number = [topic["kind"] for topic in blog.json("generate").json["topics"]].index("draft") + 1
    request = blog.json("prompt", "--brief", number).json["prompt"]
    assert ("Cold frames" in request, "DRAFTPROSE" in request) == (True, False)
    output = blog.run("answer", "--json", typed=json.dumps(PLAN)).json["output"]
    assert "No more copper" in blog.read(output)
    blog.run("link", "--share", "titles")
    assert blog.json("prompt", "--brief", number).code == "like_held_back"


def test_a_failed_retry_keeps_the_good_brief(blog, server):
    blog.assistant.answer(reply("Slugs"))
    server.script = [Says(json.dumps(PLAN)), refuses(401)]
    first, second = (blog.json("brief", 1, "--develop").json["output"] for _ in range(2))
    assert (first, "No more copper" in blog.assistant.read_brief(1)) == (second, True)


def test_a_brief_takes_no_other_posts_tags(blog):
    blog.link({"a.md": post("Slugs in March", day="2020-03-01", tags="[spring]")})
    blog.assistant.answer(reply("Slugs in May", source="Slugs in March"))
    assert "tags: []" in blog.read(blog.assistant.brief(1))


def test_starting_a_topic_adopts_it_and_one_of_its_briefs_titles_closes_it(blog):
    assistant = blog.assistant
    assistant.answer(reply("Rye", "Slugs"))
    assistant.answer_brief(json.dumps(PLAN), 2)
    assert queue(blog) == ["Slugs"]
    assistant.publish("No more copper")
    assert (queue(blog), assistant.memory.run(1).published) == ([], {"Slugs": "No more copper"})


def test_a_plain_note_named_as_a_topic_is_asked_about(blog, garden):
    assistant = blog.assistant
    assistant.answer(reply("Repotting figs"))
    assistant.mark("adopted", [1])
    blog.write("../site/Repotting figs.md", "Some first notes on roots and pots.")
    (look_alike,) = assistant.look_alikes()
    assistant.settle(look_alike, is_the_same=False)
    assert (queue(blog), assistant.look_alikes()) == (["Repotting figs"], [])


# The last word


def test_a_dismissed_idea_stays_away_until_it_is_jotted_again(blog):
    blog.write(IDEAS, "- Call the dentist\n- Slug traps\n")
    errand = next(lead for lead in blog.json("leads").json if "dentist" in lead["text"])
    assert blog.json("leads", "dismiss", errand["id"], "nothing").code == "no_such_lead"
    assert blog.json("leads", "dismiss", errand["id"]).json == {"dismissed": ["Call the dentist"]}
    assert not any("dentist" in blog.json(name).out for name in ("leads", "ideas", "prompt", "generate"))
    assert blog.json("ideas", "add", "Call the dentist").json == {"added": True}
    assert (len(blog.json("ideas").json), blog.read(IDEAS).count("dentist")) == (2, 1)


def test_a_dropped_candidate_can_be_taken_back(blog):
    blog.publish("Slug traps that work")
    assistant = blog.assistant
    assert assistant.answer(reply("Rye", "Slug traps that work!", why="Because")).dropped
    run = assistant.take_back("Slug traps that work!").outcome
    assert (titles(run), run.topics[1].why, run.dropped) == (["Rye", "Slug traps that work!"], "Because", [])
    with pytest.raises(Problem):
        assistant.take_back("Rye")


def queue(blog):
    return [topic.title for topic in blog.assistant.queue()]


@pytest.mark.parametrize("after", ["retitle", "unlink"])
def test_a_topic_that_is_done_stays_done(blog, garden, after):
    blog.assistant.answer(reply("Rye"))
    blog.run("adopt", 1)
    blog.write("../site/b.md", post("Rye", day=TODAY))
    if after == "unlink":
        blog.run("unlink")
    else:
        assert queue(blog) == []
        blog.write("../site/b.md", post("Dark loaves"))
    assert queue(blog) == []


@pytest.mark.parametrize("listed_before", [False, True])
def test_undoing_published_removes_only_the_line_that_it_added(blog, listed_before):
    assistant = blog.assistant
    assistant.answer(reply("Rye"))
    blog.run("adopt", 1)
    blog.publish("Leeks", *["Rye"] * listed_before)
    assistant.publish("Rye", 1)
    assistant.unpublish("Rye")
    assert (queue(blog), "Rye" in blog.read(PUBLISHED)) == (["Rye"], listed_before)


def test_undoing_a_publish_keeps_its_text_as_a_draft(blog):
    assistant = blog.assistant
    assistant.answer(reply("Rye"))
    blog.run("adopt", 1)
    assistant.publish("Rye", 1, text="RYEPROSE is sticky.")
    assistant.share(text=True)
    assistant.unpublish("Rye")
    assert (queue(blog), assistant.published(), "RYEPROSE" in assistant.prompt("")) == (["Rye"], [], False)
    assert "RYEPROSE" in blog.read(assistant.drafts()[0].id)
    assistant.publish("Rye", 1, text="It is out now.")
    assert (queue(blog), [post.text for post in assistant.published()]) == ([], ["It is out now."])


def test_another_article_under_the_same_title_and_date_leaves_a_backup(blog):
    for text in ("Rye is sticky, so wet your hands.", "Spelt tears if you knead it for long."):
        blog.assistant.publish("Notes", text=text)
    [backup] = (blog.root / "data" / "posts").glob("*.bak")
    assert ("sticky" in blog.read(backup), "Spelt" in blog.assistant.published()[0].text) == (True, True)


def test_a_run_reads_the_posts_once_and_notes_what_is_done(blog, garden):
    blog.assistant.answer(reply("Rye"))
    blog.run("adopt", 1)
    blog.write(PUBLISHED, "- Rye | 2026-13-45\n")
    assert blog.json("generate").err.count("2026-13-45") == 1
    assert blog.memory["history"][0]["published"] == {"Rye": "Rye"}


def test_a_post_published_under_a_drafts_title_counts(blog, garden):
    assert blog.json("publish", "Cold frames").json == {"added": 1}
    assert blog.json("check", "Cold frames").json[0]["repeat"]


def test_the_sample_stops_counting_and_leaves_the_blogger_s_own_lines(blog):
    blog.use_sample()
    blog.run("ideas", "add", "雨天的鞋")
    blog.run("publish", "我的第一篇")
    request = blog.assistant.prompt("")
    assert ("Ollama" in request, "背单词" in request, "雨天的鞋" in request) == (False, False, True)
    assert "Ollama" in blog.read(PUBLISHED)
    blog.assistant.drop_sample()
    assert [idea["text"] for idea in blog.json("ideas").json] == ["雨天的鞋"]
    assert [entry["title"] for entry in blog.json("published").json] == ["我的第一篇"]
    assert "背单词" in next(blog.root.glob(f"{IDEAS}.*.bak")).read_text(encoding="utf-8")


def test_a_chinese_blog_run_from_an_english_tag_gets_chinese_topics(blog):
    blog.publish("周末的酸面包 | 2026-01-01 | home baking")
    assert blog.assistant.prompt("home baking").endswith("in Chinese.")


def test_a_near_title_is_possibly_written(blog):
    blog.publish("Formatting thousands in Jinja")
    assert (
        "可能写过：「Formatting thousands in Jinja」"
        in blog.run("check", "Thousands separators in Jinja").out
    )
    assert not blog.json("check", "Thousands separators in Jinja").json[0]["repeat"]


def test_a_small_review_uses_its_budget_and_says_what_it_saw(blog, server, monkeypatch):
    monkeypatch.setenv("BLOG_TOPICS_PROMPT_TOKENS", "2000")
    blog.publish(*(f"第{number}号花盆里的菜" for number in range(300)))
    server.script = [repeats()]
    (verdict,) = blog.json("check", "Rye").json
    assert (50 < verdict["seen"] == server.prompt(0).count("花盆") < 300, verdict["total"]) == (True, 300)
    assert f"300 个标题中的 {verdict['seen']} 个" in blog.run("check", "Rye").out
