"""Real processes, killed, crowded and starved of disk."""

import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import tomllib
from functools import partial
from pathlib import Path

import pytest

from blog_topics import workspace
from blog_topics.workspace import MEMORY
from conftest import ROOT
from scripted_server import good_run

# Dies, with no clean-up, at the Nth line that runs in workspace.py once the write is announced.
DIE_DURING_SAVE = """
import os, sys
from pathlib import Path
from blog_topics.memory import Memory
from blog_topics.reporter import Reporter
from blog_topics.workspace import Workspace

left = None
def trace(frame, event, _):
    global left
    if frame.f_code.co_name in ("_replace", "_staged", "_replace_patiently") and left is not None:
        left -= 1
        if left < 0:
            os._exit(9)
    return trace if frame.f_code.co_filename.endswith("workspace.py") else None
class Armed(Reporter):
    def notice(self, text):
        global left
        left = int(sys.argv[2])
        sys.settrace(trace)
Memory(Workspace(Path(sys.argv[1]), Armed())).update_preferences({"tone": "new"})
"""
# Stops for good at the named call of `os`, in the middle of writing a run's file.
STOP_DURING_CREATE = """
import os, sys
from pathlib import Path
from blog_topics.reporter import Reporter
from blog_topics.workspace import Workspace

setattr(os, sys.argv[2], lambda *_: (print("stopped", flush=True), input(), os._exit(9)))
Workspace(Path(sys.argv[1]), Reporter()).create("outputs/run", ".md", b"whole")
"""
# Presses Ctrl+C as the named module is being imported, then starts as the given code says.
INTERRUPT_AN_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.modules.pop(sys.argv[1], None)
sys.addaudithook(lambda event, of: event == "import" and of[0] == sys.argv[1] and signal.raise_signal(2))
exec(sys.argv[2], {"__name__": "__main__", "__file__": sys.argv[3]})
"""
WITH_SOURCE = os.environ | {"PYTHONPATH": str(ROOT / "src")}


@pytest.mark.slow
def test_eight_runs_at_once(blog):
    processes = [blog.spawn("generate", "跑步", "--count", "2", "--json") for _ in range(8)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert sorted(result["run"] for result in results) == [run["id"] for run in blog.memory["history"]]
    assert len({run["output"] for run in blog.memory["history"]}) == len(blog.outputs) == 8
    assert len({title for run in blog.memory["history"] for title in run["topics"]}) == 16


@pytest.mark.slow
def test_eight_publishes_at_once(blog):
    for process in [blog.spawn("publish", f"文章 {number}") for number in range(8)]:
        process.communicate()
    assert len(blog.json("published").json) == 8


@pytest.mark.slow
def test_a_kill_at_any_line_of_a_save_leaves_the_old_or_the_new(blog):
    seen = []
    for line in range(200):
        blog.write(MEMORY, '{"preferences": {"tone": "old"}}')
        command = [sys.executable, "-c", DIE_DURING_SAVE, str(blog.root), str(line)]
        assert subprocess.call(command, env=WITH_SOURCE) == 9
        seen.append(blog.memory["preferences"]["tone"])
        if seen[-3:] == ["new"] * 3:
            break
    assert seen.count("old") > 10
    assert set(seen) == {"old", "new"}
    assert blog.run("prefs", "set", "tone", "no lock was left behind").status == 0


@pytest.mark.parametrize(("call", "left"), [("fsync", []), ("link", []), ("unlink", [b"whole"])])
def test_the_next_run_clears_up_after_a_kill_but_not_after_the_living(blog, call, left):
    blog.run("prefs", "set", "tone", "the first write adds a .gitignore")
    command = [sys.executable, "-c", STOP_DURING_CREATE, str(blog.root), call]
    with subprocess.Popen(command, env=WITH_SOURCE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline().strip() == b"stopped"
        blog.run("history")
        assert len(list(blog.root.rglob("*.tmp"))) == 1
        writer.communicate(b"\n")
    os.utime(next(blog.root.rglob("*.tmp")), (1e9, 1e9))
    blog.run("history")
    assert [path.read_bytes() for path in (blog.root / "outputs").iterdir()] == left


def test_only_our_own_old_temporary_files_are_cleared(blog):
    ours, theirs = blog.root / ".blog-topics-4242-0a1b2c3d4e5f.tmp", blog.root / ".notes.tmp"
    for path in (ours, theirs):
        path.touch()
        os.utime(path, (1e9, 1e9))
    blog.run("history")
    assert (ours.exists(), theirs.exists()) == (False, True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "words", [["history", "--json"], ["history"], ["adopt", "1", "--json"], ["--help"], []]
)
@pytest.mark.slow
def test_output_to_a_full_disk_is_one_line(blog, words):
    start = partial(
        subprocess.run, blog.command(*words), input=b"0\n", env=os.environ | {"PYTHONUNBUFFERED": ""}
    )
    with Path("/dev/full").open("wb") as full:
        done = start(stdout=full, stderr=subprocess.PIPE)
        assert (done.returncode > 0, done.stderr.count(b"\n")) == (True, 1)
        assert start(stdout=full, stderr=full).returncode in (1, 2)


@pytest.mark.parametrize(
    ("script", "module"),
    [
        ("run.py", "subprocess"),
        ("src/main.py", "blog_topics.__main__"),
        ("src/main.py", "blog_topics.workspace"),
        ("blog-topics", "json"),
        ("blog-topics", "blog_topics.workspace"),
    ],
)
@pytest.mark.slow
def test_ctrl_c_while_the_program_loads_is_silent(blog, script, module):
    if script == "blog-topics":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        code = "from {} import {} as main; exit(main())".format(*project["scripts"][script].split(":"))
    else:
        code = (ROOT / script).read_text(encoding="utf-8")
    command = [sys.executable, "-c", INTERRUPT_AN_IMPORT, module, code, str(blog.root / script)]
    done = subprocess.run(command, env=WITH_SOURCE, cwd=blog.root, input=b"", capture_output=True)
    assert (done.returncode != 0, done.stdout, done.stderr) == (True, b"", b"")


def test_an_edit_while_the_menu_is_open_survives(blog):
    menu = blog.spawn()
    while "0. 退出" not in (line := menu.stdout.readline()):
        assert line
    blog.write(MEMORY, '{"preferences": {"name": "手改"}}')
    menu.communicate("1\n跑步\n1\n0\n")
    assert (blog.json("prefs").json, len(blog.memory["history"])) == ({"name": "手改"}, 1)


def test_no_lock_is_held_during_a_model_call(blog, server):
    draft, review = good_run()

    def edit_meanwhile(_):
        blog.spawn("prefs", "set", "name", "同时").communicate()
        return draft

    server.script = [edit_meanwhile, review]
    blog.run("generate", "生活")
    assert (blog.json("prefs").json, len(blog.memory["history"])) == ({"name": "同时"}, 1)


@pytest.mark.skipif(os.name == "nt", reason="uses a POSIX limit on file size")
def test_a_full_disk_still_shows_the_topics(blog):
    import resource

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    blog.run("prefs", "set", "tone", "轻松")
    before = blog.read(MEMORY)
    process = blog.spawn(
        "generate", "跑步", preexec_fn=no_room, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    )
    shown, errors = process.communicate()
    assert ("\n5. " in shown, "磁盘空间" in errors, process.returncode) == (True, True, 1)
    assert (blog.read(MEMORY), blog.outputs, list(blog.root.rglob("*.tmp"))) == (before, [], [])


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX permissions")
@pytest.mark.slow
def test_a_read_only_folder_still_shows_the_topics():
    # Root may write anywhere, so it loads the program first and then becomes nobody.
    program = (
        "import os, sys, tempfile; from blog_topics.cli import main; import encodings.gb18030\n"
        "with tempfile.TemporaryDirectory() as warm_up: main(['generate', '跑步', '--workspace', warm_up])\n"
        "os.getuid() or os.setuid(65534); print('=====', flush=True)\n"
        "sys.exit(main(['generate', '跑步', '--workspace', sys.argv[1]]))"
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
        done = subprocess.run([sys.executable, "-c", program, folder], env=environment, capture_output=True)
    assert "\n5. " in done.stdout.decode("utf-8").partition("=====")[2]
    assert ("写入权限" in done.stderr.decode("utf-8"), done.returncode) == (True, 1)


@pytest.mark.parametrize(("refusals", "status", "tone"), [(2, 0, "new"), (99, 1, "old")])
def test_a_file_that_windows_holds_open(blog, monkeypatch, refusals, status, tone):
    blog.run("prefs", "set", "tone", "old")
    real_replace, left = Path.replace, iter(range(refusals))

    def held(source, target):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real_replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(workspace, "REPLACE_PAUSES", (0, 0, 0))
    assert blog.run("prefs", "set", "tone", "new").status == status
    assert (blog.memory["preferences"]["tone"], list(blog.root.rglob("*.tmp"))) == (tone, [])
