"""What reaches the model in a chat, and an MCP client. Each word in capitals stands for text."""

import asyncio
import json

import pytest

from blog_topics.errors import Problem
from blog_topics.privacy import WINDOW
from conftest import post
from scripted_server import NEW_TITLES, Says, calls, repeats

BODY = "吐司塌腰多半是没有烤透，我把吐司多烤了五分钟 BODYWORD。下一篇我会写 PROMISEWORD 酸种的养法。"
SITE = {
    "toast.md": post("吐司总是塌腰", BODY, "2026-08-01"),
    "bagel.md": post("贝果 DRAFTTITLE", "贝果要先煮再烤，这一段还没有写完 DRAFTBODY。", draft="true"),
}
PRIVATE = post("吐司总是塌腰", BODY, "2026-08-01", private="true")
TEXT = ("BODYWORD", "PROMISEWORD", "DRAFTTITLE", "DRAFTBODY", "MADEWORD")
MADE = Says(
    json.dumps(
        {"topics": [{"title": f"{title} MADEWORD"} for title in NEW_TITLES], "questions": ["MADEWORD?"]}
    )
)
CHECK = ("check_titles", {"titles": ["吐司多烤五分钟会塌腰吗"], "offline": True})
READS = [
    (name, {}) for name in ("read_leads", "read_history", "read_queue", "read_lately", "search_published")
]
CHANGES = [
    ("reject_topics", {"numbers": [2]}),
    ("unmark_topics", {"numbers": [2]}),
    ("adopt_topics", {"numbers": [2]}),
    ("write_brief", {"number": 3}),
]


def text_in(sent):
    return {word for word in TEXT if word.lower() in str(sent).lower()}


def agree(blog, recipient):
    blog.assistant.give_consent(recipient, [draft.id for draft in blog.assistant.drafts()], everything=True)


@pytest.fixture
def site(blog, server):
    blog.write(".env", blog.read(".env") + "BLOG_TOPICS_PROMPT_TOKENS=20000\n")
    return blog.link(SITE)


@pytest.fixture
def run_from_text(blog, server, site):
    agree(blog, server.url)
    server.script = [MADE, repeats()]
    assert blog.json("generate", "MADEWORD 吐司").status == 0
    blog.assistant.mark("adopted", [1])
    server.requests.clear()


@pytest.fixture
def client(blog, capsys):
    with capsys.disabled():  # the client keeps the stderr that it sees on import, and needs a real one
        mcp = pytest.importorskip("mcp", reason="the MCP tests need the `mcp` extra")
    program, *arguments = blog.command("mcp")

    async def converse(steps):
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments)) as connected:
            return [await connected.call_tool(*step) for step in steps]

    return lambda *steps: asyncio.run(converse(steps))


def through_chat(blog, server, name, arguments):
    """The tool's result, as the model gets it."""
    server.script = [calls(name, **arguments), Says("好")]
    blog.chat("看看", *["y"] * ((name, arguments) in CHANGES))
    return server.requests[-1]["messages"][-1]["content"]


def test_passages_drafts_and_promises_need_consent(blog, server, site):
    agree(blog, WINDOW)  # which is another recipient
    assert "吐司总是塌腰" in through_chat(blog, server, "search_published", {})
    for step in (CHECK, *READS):
        through_chat(blog, server, *step)
    assert text_in(server.requests) == set()

    agree(blog, server.url)
    assert "BODYWORD" in through_chat(blog, server, *CHECK)
    assert text_in(through_chat(blog, server, "read_leads", {})) == {"PROMISEWORD", "DRAFTTITLE"}


def test_consent_is_asked_once_before_a_chat(blog, server, site):
    server.script = [calls(CHECK[0], **CHECK[1]), Says("好")]
    shown = blog.at_a_terminal("chat", typed=["y", "看看", "再看看", "exit"]).out
    assert ("吐司总是塌腰" in shown, "BODYWORD" in text_in(server.requests)) == (True, True)
    blog.at_a_terminal("chat", typed=["exit"])


@pytest.mark.parametrize("in_one_chat", [True, False])
def test_messages_stay_at_home_once_their_post_is_private(blog, server, site, in_one_chat):
    agree(blog, server.url)
    server.script = [Says("早"), calls(CHECK[0], **CHECK[1]), Says("你写过 MADEWORD"), Says("好")]

    def make_it_private():
        (site / "toast.md").write_text(PRIVATE, encoding="utf-8")
        return "换个话题"

    opening = ["早饭吃什么", "查一查", "真的吗 MADEWORD"]
    if in_one_chat:
        blog.at_a_terminal("chat", typed=[*opening, make_it_private, "exit"])
    else:
        blog.chat(*opening)
        blog.chat(make_it_private())
    assert ("你写过 MADEWORD" in server.prompt(-2), text_in(server.requests[-1])) == (True, set())
    assert "早饭吃什么" in server.prompt(-1)


def test_a_turn_stops_when_a_post_that_it_holds_is_made_private(blog, server, site):
    agree(blog, server.url)

    def make_it_private(request):
        (site / "toast.md").write_text(PRIVATE, encoding="utf-8")
        return calls("read_ideas")

    server.script = [calls(CHECK[0], **CHECK[1]), make_it_private, Says("好")]
    assert "刚刚有变" in blog.chat("查一查").err
    assert (len(server.requests), blog.memory["conversation"]) == (2, [])


def test_a_message_that_is_recalled_with_no_model_stays_at_home_too(blog, server, site, run_from_text):
    server.script = [Says("好")]
    blog.chat("就写 MADEWORD")
    settings = blog.read(".env")
    blog.write(".env", "")
    assert "MADEWORD" in blog.chat("我刚才说了什么").out
    blog.write(".env", settings)
    (site / "toast.md").write_text(PRIVATE, encoding="utf-8")
    blog.chat("在吗")
    assert text_in(server.requests[-1]) == set()


def test_a_run_that_may_not_be_sent_is_marked_but_never_named(blog, server, site, run_from_text):
    assert all("MADEWORD" in through_chat(blog, server, *step) for step in READS[1:4])
    (site / "toast.md").write_text(PRIVATE, encoding="utf-8")
    blog.assistant.set_approval(blog.assistant.drafts()[0].id, False)
    server.requests.clear()
    for step in (*READS, *CHANGES, ("generate_topics", {"like": 1})):
        through_chat(blog, server, *step)
    assert (text_in(server.requests), len(blog.memory["history"][0]["adopted"])) == (set(), 3)


def test_more_like_a_draft_is_sent_only_while_the_draft_is_approved(blog, server, site):
    agree(blog, server.url)
    number = blog.json("generate", "--offline").titles.index("贝果 DRAFTTITLE") + 1
    assert "DRAFTTITLE" in through_chat(blog, server, "generate_topics", {"like": number, "offline": True})
    blog.assistant.set_approval(blog.assistant.drafts()[0].id, False)
    through_chat(blog, server, "read_history", {})
    assert text_in(server.requests[-1]) == set()


def test_a_failure_to_save_its_brief_names_no_file(blog, server, site, run_from_text, monkeypatch):
    def refuse(workspace, day, name, *_):
        raise Problem("cannot_write", file=f"outputs/{name}.md", detail="read-only")

    monkeypatch.setattr("blog_topics.tools.write_output", refuse)
    blog.assistant.refuse_consent(server.url)
    assert "没能保存" in through_chat(blog, server, *CHANGES[-1])
    assert text_in(server.requests) == set()


@pytest.mark.slow
def test_a_client_without_consent_gets_no_text_from_a_provider_with_it(blog, server, run_from_text, client):
    server.script = [repeats(), Says(json.dumps({"topics": [{"title": "南极旅行要带什么"}]})), repeats()]
    asking = [("check_titles", CHECK[1] | {"offline": False}), ("generate_topics", {"count": 1})]
    results = client(*READS, *CHANGES, CHECK, *asking, ("generate_topics", {"offline": True}), *READS)
    assert ([result.is_error for result in results].count(True), len(server.requests)) == (0, 3)
    assert (text_in(results), text_in(server.requests)) == (set(), set())
    assert len(blog.memory["history"][0]["adopted"]) == 3


@pytest.mark.slow
def test_a_client_with_consent_passes_no_text_to_a_provider_without_it(blog, server, site, client):
    agree(blog, WINDOW)
    server.script = [repeats(), Says(json.dumps({"topics": [{"title": "吐司多烤五分钟"}]})), repeats()]
    asking = [("check_titles", CHECK[1] | {"offline": False}), ("generate_topics", {"count": 1})]
    leads, checked, generated = client(READS[0], *asking)
    assert (text_in(leads), "BODYWORD" in text_in(checked)) == ({"PROMISEWORD", "DRAFTTITLE"}, True)
    assert (generated.is_error, len(server.requests), text_in(server.requests)) == (False, 3, set())
