"""What an earlier release stored opens whole, and a program that follows its manual still works.

Each JSON file is named after a released commit. Its `files` are a workspace as that commit wrote it, with
`<workspace>` and `<site>` in place of absolute paths: never edit them. The rest is what it answered there.
A step's `keys` are the outline of its answer, and `values` is the part that must not change.
"""

import asyncio
import inspect
import json
from functools import reduce
from importlib import import_module
from operator import itemgetter
from pathlib import Path

import pytest

from blog_topics import tools
from blog_topics.assistant import Assistant
from blog_topics.memory import Memory
from blog_topics.reporter import Reporter
from blog_topics.workspace import Workspace

RELEASES = {
    commit: json.loads(Path(__file__).with_name(f"{commit}.json").read_text(encoding="utf-8"))
    for commit in ("b59c32c", "1e5be75", "e6f88c8")
}
SESSIONS = [(commit, session) for commit, release in RELEASES.items() for session in release["commands"]]
SIGNATURES = RELEASES["1e5be75"]["python"] | RELEASES["e6f88c8"]["python"]


@pytest.fixture
def restore(blog, monkeypatch):
    """Writes out a release's workspace, and returns its record with this test's paths in it."""
    monkeypatch.chdir(blog.root)
    places = {"<workspace>": blog.root, "<site>": blog.root.parent / "site"}

    def with_paths(text):
        for placeholder, path in places.items():
            text = text.replace(placeholder, json.dumps(str(path.resolve()), ensure_ascii=False)[1:-1])
        return text

    def restore(commit):
        for name, text in RELEASES[commit]["files"].items():
            blog.write(name, with_paths(text))
        return json.loads(with_paths(json.dumps(RELEASES[commit])))

    return restore


def lost_keys(now, then, where=""):
    """`then` is an outline: each text in it names a type, and each list has the outline of its items."""
    if now is None or then is None:
        return []
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{where}.{key}" for key in then if key not in now]
        return gone + [lost for key in then for lost in lost_keys(now.get(key), then[key], f"{where}.{key}")]
    if isinstance(then, list) and isinstance(now, list):
        return [lost for item in now for outline in then for lost in lost_keys(item, outline, f"{where}[]")]
    kind = "number" if type(now) in (int, float) else type(now).__name__
    return [] if kind == then else [f"{where} is now {kind}"]


def known_part(now, then):
    """`now` without the keys that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_as_released(step, status, answer):
    assert status == step["status"], (step["ask"], answer)
    assert lost_keys(answer, step["keys"]) == [], step["ask"]
    if "values" in step:
        values = step["values"]
        if step["ask"][0] == "published":  # no manual promises their order
            answer, values = (sorted(posts, key=itemgetter("title")) for posts in (answer, values))
        assert known_part(answer, values) == values, step["ask"]


@pytest.mark.parametrize(("commit", "session"), SESSIONS)
def test_commands_answer_as_released(blog, restore, commit, session):
    for step in restore(commit)["commands"][session]:
        finished = blog.json(*step["ask"])
        assert_as_released(step, finished.status, finished.json)


@pytest.mark.parametrize("commit", RELEASES)
def test_a_save_loses_nothing(blog, restore, commit):
    restore(commit)
    stored = json.loads(blog.read("data/memory.json"))
    assert blog.json("prefs", "set", "city", "杭州").status == 0

    preferences = blog.json("prefs").json
    assert known_part(preferences, stored["preferences"]) == stored["preferences"]
    keys = ("id", "date", "direction", "topics", "adopted", "rejected", "output", "reasons", "published")
    runs = [{key: run[key] for key in keys if key in run} for run in stored["history"]]
    assert known_part(blog.json("history").json, runs) == runs
    # No command lists the conversation.
    assert all(message["content"] in blog.read("data/memory.json") for message in stored["conversation"])


def test_consent_for_a_linked_folder_holds_and_sends_no_draft(blog, restore):
    restore("1e5be75")
    request = blog.json("prompt").json["prompt"]
    assert "酸种养到第七天" in request
    assert "烤糊的三盘" not in request


def test_consent_for_imported_and_pasted_posts_holds(blog, restore):
    restore("e6f88c8")
    request = blog.json("prompt").json["prompt"]
    assert "一共收了四十三颗" in request
    assert "一只旧水桶和六米软管" in request


def test_an_ignored_post_stays_ignored(blog, restore):
    restore("e6f88c8")
    assert "王阿姨" not in blog.json("prompt", "漏水").json["prompt"]
    assert blog.json("link", "--share", "text").status == 0
    assert "王阿姨" not in blog.json("prompt", "漏水").json["prompt"]


def test_notes_and_reasons_reach_the_next_request(blog, restore):
    restore("e6f88c8")
    request = blog.json("prompt").json["prompt"]
    assert "上周去郊区的农场学了嫁接" in request
    assert "不想写带货的" in request


@pytest.mark.parametrize(
    ("commit", "open_ideas"),
    [
        # The last was rejected, which closes that wording but not the idea.
        ("1e5be75", {"家用烤箱怎么制造蒸汽", "全麦比例加到多少还好吃", "贝果煮多久表皮才有嚼劲"}),
        ("e6f88c8", {"蚯蚓塔值不值得做", "花盆的土第二年怎么处理"}),
    ],
)
def test_adopted_and_dismissed_leads_stay_closed(blog, restore, commit, open_ideas):
    restore(commit)
    leads = blog.json("leads").json
    assert {lead["text"] for lead in leads if lead["kind"] in ("idea", "draft")} == open_ideas


@pytest.mark.parametrize("commit", RELEASES)
def test_the_menu_takes_a_piped_direction_and_numbers(blog, restore, commit):
    restore(commit)
    assert blog.menu("1", "面包", "1 3", "0").status == 0
    run = blog.json("history").json[-1]
    assert (run["direction"], run["adopted"]) == ("面包", [run["topics"][0], run["topics"][2]])


@pytest.mark.slow
@pytest.mark.parametrize("commit", ["1e5be75", "e6f88c8"])
def test_mcp_tools(blog, restore, capsys, commit):
    release = restore(commit)
    with capsys.disabled():  # the client keeps the stderr that it sees on import, and needs a real one
        mcp = pytest.importorskip("mcp", reason="the MCP tests need the `mcp` extra")
    program, *arguments = blog.command("mcp")

    async def converse():
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments)) as client:
            offered = {tool.name: tool for tool in (await client.list_tools()).tools}
            return offered, [await client.call_tool(*step["ask"]) for step in release["mcp_calls"]]

    offered, results = asyncio.run(converse())
    for name, then in release["mcp_tools"].items():
        schema = offered[name].input_schema
        assert known_part(schema["properties"], then["properties"]) == then["properties"], name
        assert set(schema.get("required", [])) <= set(then["required"]), name
        assert offered[name].annotations.read_only_hint == then["read_only"], name
    for step, result in zip(release["mcp_calls"], results, strict=True):
        assert_as_released(step, int(result.is_error), result.structured_content)


def test_a_python_program(blog, restore):
    restore("e6f88c8")
    workspace = Workspace(blog.root, Reporter())
    assistant, memory = Assistant(workspace), Memory(workspace)

    titles = [topic.title for topic in assistant.generate("baking", offline=True).topics]
    assert (len(titles), memory.history()[-1].topics) == (5, titles)
    assert [post.title for post in assistant.published("滴灌")] == ["自动滴灌装好了"]
    assert len(assistant.check(["自动滴灌装好了", "南极旅行"], offline=True)) == 2
    memory.update_preferences({"tone": "严肃"})
    assert (memory.preferences()["tone"], memory.preferences()["name"]) == ("严肃", "小禾")
    assert tools.read_ideas(workspace)[0].text == "蚯蚓塔值不值得做"
    assert tools.read_published_topics(workspace)[0].title == "阳台番茄第一年"


@pytest.mark.parametrize("call", SIGNATURES)
def test_python_calls_keep_their_parameters(call):
    """Each parameter is `[name, by position too?, optional?]`. A later release may add optional ones."""
    then = SIGNATURES[call]
    module, _, path = call.partition(":")
    function = reduce(getattr, path.split("."), import_module(module))
    now = {p.name: p for p in inspect.signature(function).parameters.values() if p.name != "self"}
    in_order = [name for name, p in now.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    were_in_order = [name for name, by_position, _ in then if by_position]
    required = {name for name, p in now.items() if p.default is p.empty}
    assert in_order[: len(were_in_order)] == were_in_order
    assert {name for name, _, _ in then} <= now.keys()
    assert required <= {name for name, _, is_optional in then if not is_optional}
