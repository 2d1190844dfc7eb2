"""What a beginner on a Chinese Windows has: its folder names, dragged paths, GBK pipes and held files."""

import json
import os
import subprocess
import sys

import pytest

from blog_topics import workspace
from blog_topics.workspace import MEMORY, PUBLISHED
from conftest import post

only_on_windows = pytest.mark.skipif(os.name != "nt", reason="only Windows keeps an open file in its place")


@pytest.mark.parametrize(
    "dragged", ['"{}"', "& '{}'", '"{}" ', "{}"], ids=["cmd", "PowerShell", "Terminal", "address bar"]
)
def test_a_dragged_folder_is_imported_and_linked(blog, dragged):
    notepad = post("从零养一罐酸种", "养到第七天，终于涨到两倍高。").replace("\n", "\r\n")
    folder = blog.write("../My Documents/我的博客/第 1 篇.md", notepad.encode("utf-8-sig")).parent.resolve()
    blog.run("import", dragged.format(folder), "--yes")
    assert "从零养一罐酸种" in blog.read(PUBLISHED)
    assert blog.json("link", dragged.format(folder)).json["path"] == str(folder)
    assert [found["path"] for found in blog.json("published", "两倍高", "--text").json] == ["第 1 篇.md"]


def test_the_menu_reads_a_gbk_pipe_and_answers_in_utf8(blog):
    """PYTHONIOENCODING gives any system the pipes that a Chinese Windows has."""
    typed = "1\r\n家庭烘焙\r\n1\r\n0\r\n".encode("gbk")
    environment = os.environ | {"PYTHONIOENCODING": "gbk"}
    done = subprocess.run(blog.command(), input=typed, env=environment, capture_output=True)
    (run,) = blog.memory["history"]
    assert (done.returncode, run["direction"], run["adopted"]) == (0, "家庭烘焙", run["topics"][:1])
    assert all(title in done.stdout.decode("utf-8") for title in run["topics"])


def test_a_reply_piped_in_gbk(blog):
    titles = ["南方梅雨天的饼干保存办法", "摆一次周末集市要花多少钱"]
    reply = json.dumps({"topics": [{"title": title} for title in titles]}, ensure_ascii=False)
    blog.run("prompt", "--count", 2)
    assert blog.run("answer", "--json", typed=reply.encode("gbk")).titles == titles


@pytest.fixture
def editor(blog):
    """Another program, which holds memory.json open until its input ends."""
    blog.run("prefs", "set", "tone", "轻松")
    program = "import sys; file = open(sys.argv[1], 'rb'); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", program, blog.root / MEMORY]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def test_memory_held_open_for_a_moment_is_saved(blog, editor, monkeypatch):
    monkeypatch.setattr(workspace.time, "sleep", lambda _: editor.returncode is None and editor.communicate())
    assert blog.json("prefs", "set", "tone", "严肃").status == 0
    assert blog.json("prefs").json == {"tone": "严肃"}


@only_on_windows
def test_memory_held_open_for_good_is_named_and_nothing_is_lost(blog, editor):
    before = blog.read(MEMORY)
    finished = blog.json("generate", "家庭烘焙")
    assert (finished.status, finished.code, len(finished.titles)) == (1, "not_saved", 5)
    assert MEMORY in finished.json["error"]["message"]
    assert (blog.read(MEMORY), len(blog.outputs), list(blog.root.rglob("*.tmp"))) == (before, 1, [])

    editor.communicate()
    assert blog.json("generate", "家庭烘焙").status == 0
