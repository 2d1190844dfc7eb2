"""The contract that scripts rely on: commands, exit statuses and JSON keys."""

import json
import os
from datetime import date

import pytest
from markdown_it import MarkdownIt

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.workspace import IDEAS, MEMORY, PUBLISHED
from conftest import KEY, link, post
from scripted_server import NEW_TITLES, Says, repeats, topics

QUESTION = "你最近修过什么？"
REPLY = json.dumps({"topics": [{"title": title} for title in NEW_TITLES], "questions": [QUESTION]})
PLAN = json.dumps(
    {"titles": ["盆要够深"], "claim": "根比叶要紧", "outline": ["量根"], "to_find_out": ["多深"]}
)
ARTICLE = "第一次烤戚风\n\n蛋白打到干性发泡，蛋糕还是塌了腰。\n后来发现是没有倒扣。"


def test_generate(blog):
    result = blog.json("generate", "AI", "tools")
    today = date.today().isoformat()
    assert result.status == 0
    expected = {"run": 1, "engine": "offline", "reviewed": False, "output": f"outputs/{today}-ai-tools.md"}
    assert result.json.items() >= expected.items()
    assert result.json["topics"][0].keys() >= {
        "title",
        "angle",
        "audience",
        "why",
        "outline",
        "source",
        "nearest",
    }
    assert f"准备写入：outputs/{today}-ai-tools.md" in result.err
    assert "还没有已发布记录" in result.err
    assert blog.json("generate", "AI tools").json["output"] == f"outputs/{today}-ai-tools-2.md"


def test_history_adopt_and_reject(blog):
    first, second = (blog.json("generate", direction).titles for direction in ("跑步", "做饭"))
    blog.run("adopt", 2, 1, "--run", 1)
    blog.run("reject", 5)
    blog.run("reject", 1, "--run", 1)
    runs = blog.json("history").json
    assert runs[0].keys() >= {"id", "date", "direction", "topics", "adopted", "rejected", "output"}
    assert [(run["adopted"], run["rejected"]) for run in runs] == [
        ([first[1]], [first[0]]),
        ([], [second[4]]),
    ]


def test_lists(blog):
    blog.write(IDEAS, "- 一个想法\n- [x] 写完了\n")
    assert [blog.json("publish", "读书 | 活着").json["added"] for _ in range(2)] == [1, 0]
    listed = {"title": "读书 | 活着", "date": date.today().isoformat(), "tags": [], "path": None}
    assert blog.json("published", "讀書").json == [listed | {"text": "none", "reads": None}]
    assert blog.json("published", "别的").json == []
    assert [idea["text"] for idea in blog.json("ideas").json] == ["一个想法"]


def test_check_keeps_order_names_the_match_and_writes_nothing(blog, tmp_path):
    blog.publish("会议纪要怎么写")
    (tmp_path / "titles.txt").write_bytes("请假条模板\r\n\r\n會議紀要怎麼寫？\r\n".encode("utf-16"))
    result = blog.json("check", "--file", tmp_path / "titles.txt")
    assert [(v["title"], v["repeat"], v["match"], v["score"]) for v in result.json] == [
        ("请假条模板", False, None, 0),
        ("會議紀要怎麼寫？", True, "会议纪要怎么写", 1),
    ]
    assert result.status == 0
    assert [path.name for path in blog.root.rglob("*.*")] == ["published-topics.md"]


def test_prefs(blog):
    blog.run("prefs", "set", "avoid", "标题党", "鸡汤, 玄学")
    blog.run("prefs", "set", "tone", "warm", "and", "plain")
    blog.run("prefs", "set", "city", "杭州")
    assert blog.json("prefs", "unset", "city").json == {
        "avoid": ["标题党", "鸡汤, 玄学"],
        "tone": "warm and plain",
    }


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        (["nonsense"], 2, "usage"),
        (["check"], 2, "usage"),
        (["chat"], 2, "usage"),
        (["--lang", "fr", "ideas"], 2, "usage"),
        (["adopt", "x"], 2, "usage"),
        (["adopt", "0"], 2, "no_such_topic"),
        (["adopt", "1", "6"], 2, "no_such_topic"),
        (["adopt", "1", "--run", "9"], 2, "no_such_run"),
        (["publish", " "], 2, "empty"),
        (["generate", "长" * 501], 2, "too_long"),
        (["memory", "clear"], 2, "no_answer"),
        (["check", "--file", "no such file"], 1, "not_found"),
        (["prefs", "set", "tone", KEY], 1, "secret_refused"),
    ],
)
def test_failures_are_json_and_change_nothing(blog, words, status, code):
    blog.run("generate", "跑步")
    before = blog.memory
    result = blog.json(*words)
    assert (result.status, result.code, blog.memory) == (status, code, before)
    assert KEY not in result.text


@pytest.mark.parametrize(
    ("environment", "words", "expected"),
    [
        ({}, ["history"], "还没有"),
        ({"LANG": "en_US.UTF-8"}, ["history"], "No runs"),
        ({"LANG": "en_US.UTF-8", "LC_ALL": "zh_TW.UTF-8"}, ["history"], "还没有"),
        ({"BLOG_TOPICS_LANG": "en"}, ["history"], "No runs"),
        ({"BLOG_TOPICS_LANG": "en"}, ["--lang", "zh", "history"], "还没有"),
        ({}, ["prefs", "unset", "x", "--lang=en"], "No preferences"),
    ],
)
def test_language(blog, monkeypatch, environment, words, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert expected in blog.run(*words).out


def test_a_bug_shows_a_traceback_only_when_asked(blog, monkeypatch):
    monkeypatch.setattr(Assistant, "ideas", lambda _: 1 / 0)
    assert blog.json("ideas").code == "unexpected"
    assert "再见" in blog.menu(8, 0).out
    with pytest.raises(ZeroDivisionError):
        blog.run("ideas", "--debug")


def test_output_is_utf8_whatever_the_console(blog):
    process = blog.spawn("generate", "跑步🏃", "--json", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "跑步🏃" in process.communicate()[0]


@pytest.mark.parametrize(
    "direction", ["../../etc/passwd", 'a<b>:c"d|e?*', "CON", "💡", "长" * 500, "x\udce9\x1b[2J"]
)
def test_any_direction_makes_a_plain_file_name(blog, direction):
    result = blog.json("generate", direction)
    assert blog.outputs == [blog.root / result.json["output"]]
    assert all(character.isalnum() or character == "-" for character in blog.outputs[0].stem)


def test_model_text_stays_text(blog, server):
    nasty = "[red]<script>x</script> ![i](http://x/y) *a* \x1b]0;title\x07:smile:\n# 标题"
    server.script = [topics(nasty, *NEW_TITLES), repeats()]
    assert "1. [red]<script>x</script> ![i](http://x/y) *a* :smile: # 标题\n" in blog.run("generate", "x").out
    page = MarkdownIt().render(blog.outputs[0].read_text(encoding="utf-8"))
    assert "<h2>1. [red]&lt;script&gt;x&lt;/script&gt; ![i](http://x/y) *a* :smile: # 标题</h2>" in page


def test_the_markdown_has_the_inputs_and_what_was_dropped(blog):
    blog.use_sample()
    blog.run("prefs", "set", "tone", "轻松")
    blog.run("generate", "AI 工具")
    text = blog.outputs[0].read_text(encoding="utf-8")
    for expected in (
        "方向：AI 工具",
        "语气：轻松",
        "已发布：12 篇",
        "已经写过「用 AI 把会议录音整理成纪要」",
        "没有用 AI",
    ):
        assert expected in text


@pytest.mark.parametrize("name", ["../outside.md", "data/../../outside.md", "data/../.env"])
def test_no_path_leaves_the_workspace(blog, name):
    with pytest.raises(Problem) as raised:
        blog.workspace.read(name)
    assert raised.value.code == "outside_workspace"


@pytest.mark.parametrize("name", [PUBLISHED, IDEAS])
@pytest.mark.parametrize("target", ["../outside.md", ".env"])
def test_no_link_leads_outside_or_to_env(blog, name, target):
    link(blog.root / name, blog.write(target, "PRIVATE=words"))
    result = blog.json("generate")
    assert (result.code, "PRIVATE" in result.text) == ("outside_workspace", False)


def test_outputs_go_only_to_the_real_folder(blog, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    link(blog.root / "outputs", tmp_path / "elsewhere")
    result = blog.json("generate", "跑步")
    assert (result.status, len(result.titles), result.json["output"]) == (1, 5, None)
    assert not list((tmp_path / "elsewhere").iterdir())


def test_reading_writes_nothing(blog):
    assert tools.read_published_topics(blog.workspace) == tools.read_ideas(blog.workspace) == []
    assert not list(blog.root.iterdir())


def test_lately_and_dismissing(blog):
    assert [blog.json("lately", "add", "学", "游泳").json for _ in range(2)] == [
        {"added": True},
        {"added": False},
    ]
    assert blog.json("lately").json == [{"date": date.today().isoformat(), "text": "学 游泳"}]
    blog.write(IDEAS, "- 交电费\n")
    (lead,) = blog.json("leads").json
    assert lead["id"] in blog.run("leads").out
    assert blog.json("leads", "dismiss", "nothing").status == 2
    assert blog.json("leads", "dismiss", lead["id"]).json == {"dismissed": ["交电费"]}


def test_titles_and_an_article_from_standard_input(blog):
    titles = "甲的故事\n乙的做法\n".encode("gbk")
    assert blog.run("import", "-", "--json", typed=titles).status == 2
    assert blog.run("import", "-", "--yes", "--json", typed=titles).json == {
        "added": 2,
        "texts": 0,
        "skipped": [],
    }
    assert blog.run("publish", "戚风", "--text", "-", "--json", typed=ARTICLE).json == {"added": 1}
    assert [post["title"] for post in blog.json("published", "倒扣", "--text").json] == ["戚风"]
    assert blog.json("publish", "别的", "--text", "no such file").code == "not_found"
    assert "别的" not in [post["title"] for post in blog.json("published").json]


def test_texts_are_saved_only_with_a_yes_and_a_repeated_import_asks_a_script_nothing(blog):
    export = blog.write("../a.csv", "标题,发布时间,正文\n雨中跑,2024-05-01,鞋里全是水。\n")
    texts = [
        blog.json("import", export, *flags).json["texts"]
        for flags in (["--yes", "--titles-only"], [], ["--yes"])
    ]
    assert texts == [0, 0, 1]


def test_ignore_is_kept_and_cleared(blog):
    blog.link(
        {"a.md": post("A"), "clips/b.md": post("B"), "c.md": post("C")},
        "--ignore",
        "clips/",
        "--ignore",
        "c.md",
    )
    assert (blog.json("link").json["ignore"], [post["title"] for post in blog.json("published").json]) == (
        ["clips/", "c.md"],
        ["A"],
    )
    assert blog.json("link", "--ignore", "").json["posts"] == 3


def test_a_brief_by_prompt_and_answer(blog):
    blog.run("prompt", "--short")
    assert blog.run("answer", "--json", typed=REPLY).json["questions"] == [QUESTION]
    assert blog.json("prompt", "跑步", "--brief", 1).status == 2
    assert NEW_TITLES[1] in blog.json("prompt", "--brief", 2, "--run", 1).json["prompt"]
    assert "根比叶要紧" in blog.read(blog.run("answer", "--json", typed=PLAN).json["output"])


def test_a_brief_calls_the_model_only_with_the_flag(blog, server):
    blog.write(MEMORY, json.dumps({"history": [{"topics": ["雨中跑"]}]}))
    server.script = [Says(PLAN)]
    briefs = [blog.read(blog.json("brief", 1, *flags).json["output"]) for flags in ([], ["--develop"])]
    assert (["根比叶要紧" in brief for brief in briefs], len(server.requests)) == ([False, True], 1)


def test_a_wish_goes_with_like(blog):
    blog.run("answer", typed=REPLY)
    assert "写给新手" in blog.json("prompt", "--like", 2, "--wish", "写给新手").json["prompt"]
    assert [blog.json(name, "--wish", "写给新手").code for name in ("prompt", "generate")] == ["usage"] * 2


def test_publish_takes_a_date(blog):
    assert blog.json("publish", "雨中跑", "--date", "01/02/2024").code == "unclear_post_date"
    blog.run("publish", "雨中跑", "--date", "2024-05-01")
    assert [post["date"] for post in blog.json("published").json] == ["2024-05-01"]


def test_sharing_lists_what_it_approved_and_a_run_what_it_read(blog):
    blog.link({"a.md": post("韭葱怎么种"), "b.md": post("日记", private="true")})
    approved, _, withheld = blog.run("link", "--share", "text").out.partition("已关联")
    assert ("韭葱怎么种" in approved, "日记" in approved, "日记" in withheld) == (True, False, True)
    assert blog.json("prompt").json["read"] == ["韭葱怎么种"]
    assert "读了 1 篇正文：《韭葱怎么种》" in blog.run("answer", typed=REPLY).out


def test_sharing_says_when_posts_need_approval_by_name(blog):
    blog.link({"posts/a.md": post("韭葱"), "posts/posts.11tydata.js": "export default {draft: true}"})
    assert "逐篇同意" in blog.run("link", "--share", "text").err
    assert blog.json("published").json[0]["text"] == "unasked"


@pytest.mark.parametrize(("status", "typed"), [(401, []), (500, [""])])
def test_setup_says_why_a_server_lists_no_models(blog, server, monkeypatch, status, typed):
    def refuse(*_):
        raise Problem("wrong_key" if status == 401 else "server_error", host="a", source="", detail="REFUSED")

    monkeypatch.setattr(Assistant, "models_on_server", refuse)
    before = blog.read(".env")
    result = blog.at_a_terminal("setup", typed=[len(PROVIDERS) + 1, server.url, "", *typed])
    assert (result.status, "REFUSED" in result.err, blog.read(".env")) == (1, True, before)
