"""What was stored by the release 1e5be75 still opens, and what was written against it still works.

`1e5be75.json` holds a workspace that this commit wrote, and what it answered there. Never edit it.
A step's `keys` are the outline of its answer, and `values` is the part that must not change.
"""

import asyncio
import inspect
import json
import time
from importlib import import_module
from pathlib import Path

import pytest

from blog_topics.assistant import Assistant
from blog_topics.reporter import Reporter
from blog_topics.web.app import create_app

RELEASE = json.loads(Path(__file__).with_name("1e5be75.json").read_text(encoding="utf-8"))


@pytest.fixture
def release(blog, monkeypatch):
    """The record, with its files written out and `<site>` turned into the linked folder's path."""
    site = json.dumps(str((blog.root.parent / "site").resolve()), ensure_ascii=False)[1:-1]

    def placed(text):
        return text.replace("<site>", site)

    for name, text in RELEASE["files"].items():
        blog.write(name, placed(text))
    monkeypatch.chdir(blog.root)
    return json.loads(placed(json.dumps(RELEASE)))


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
        assert known_part(answer, step["values"]) == step["values"], step["ask"]


def run_commands(blog, steps):
    for step in steps:
        finished = blog.json(*step["ask"])
        assert_as_released(step, finished.status, finished.json)


@pytest.mark.parametrize("session", RELEASE["commands"])
def test_commands(blog, release, session):
    run_commands(blog, release["commands"][session])


def test_the_stored_yes_counts_and_no_draft_goes_with_it(blog, release):
    request = blog.json("prompt").json["prompt"]
    assert "酸种养到第七天" in request
    assert "烤糊的三盘" not in request


def test_marked_leads_stay_closed(blog, release):
    leads = blog.json("leads").json
    assert not {"draft", "sequel"} & {lead["kind"] for lead in leads}
    ideas = {lead["text"] for lead in leads if lead["kind"] == "idea"}
    # The last was rejected, which closes that wording but not the idea.
    assert ideas == {"家用烤箱怎么制造蒸汽", "全麦比例加到多少还好吃", "贝果煮多久表皮才有嚼劲"}


def test_a_save_keeps_all_that_was_stored(blog, release):
    stored = blog.memory
    assert blog.json("prefs", "set", "name", "小王").status == 0
    assert known_part(blog.memory, stored) == stored


@pytest.mark.parametrize("session", RELEASE["menu"])
def test_piped_menu_input(blog, release, session):
    then = release["menu"][session]
    finished = blog.menu(*then["typed"])
    assert finished.status == 0
    assert [text for text in then["shows"] if text not in finished.text] == []
    run_commands(blog, then["afterwards"])


@pytest.mark.parametrize("session", RELEASE["routes"])
def test_routes(blog, release, session):
    app = create_app(blog.root, "zh", Reporter())
    client, token = app.test_client(), {"X-Token": app.config["TOKEN"]}
    for step in release["routes"][session]:
        method, path, body = step["ask"]
        sent = {"json": body}
        if isinstance(body, str):
            sent = {"data": body.encode(), "content_type": "application/octet-stream"}
        response = client.open(path, method=method, headers={} if session == "no token" else token, **sent)
        answer = response.get_json(silent=True)
        while any(job["state"] == "running" for job in client.get("/api/jobs", headers=token).json.values()):
            time.sleep(0.01)
        assert_as_released(step, response.status_code, answer)


@pytest.mark.slow
def test_mcp_tools(blog, release, capsys):
    with capsys.disabled():  # the client keeps the stderr that it sees on import, and needs a real one
        mcp = pytest.importorskip("mcp", reason="the MCP tests need the `mcp` extra")
    program, *arguments = blog.command("mcp")

    async def converse():
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments)) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(*step["ask"]) for step in release["mcp_calls"]]

    tools, results = asyncio.run(converse())
    for name, then in release["mcp_tools"].items():
        (tool,) = (tool for tool in tools if tool.name == name)
        assert known_part(tool.input_schema["properties"], then["properties"]) == then["properties"], name
        assert set(tool.input_schema.get("required", [])) <= set(then["required"]), name
        assert tool.annotations.read_only_hint == then["read_only"], name
    for step, result in zip(release["mcp_calls"], results, strict=True):
        assert_as_released(step, int(result.is_error), result.structured_content)


def test_python_signatures(blog):
    """Each parameter is `[name, by position too?, optional?]`. A later release may add optional ones."""
    for call, then in RELEASE["python"].items():
        module, _, path = call.partition(":")
        function = import_module(module) if module else Assistant(blog.workspace)
        for name in path.split("."):
            function = getattr(function, name)
        now = {p.name: p for p in inspect.signature(function).parameters.values() if p.name != "self"}
        in_order = [name for name, p in now.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
        were_in_order = [name for name, by_position, _ in then if by_position]
        required = {name for name, p in now.items() if p.default is p.empty}
        assert in_order[: len(were_in_order)] == were_in_order, call
        assert {name for name, _, _ in then} <= now.keys(), call
        assert required <= {name for name, _, is_optional in then if not is_optional}, call
