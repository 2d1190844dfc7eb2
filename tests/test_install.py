"""What is installed, how `run.py` installs it, and the ways to start it."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import tomllib

import pytest
import run

from conftest import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
MODULE_OF = {
    "beautifulsoup4": "bs4",
    "markdown-it-py": "markdown_it",
    "opencc-python-reimplemented": "opencc",
    "python-dateutil": "dateutil",
    "python-dotenv": "dotenv",
    "PyYAML": "yaml",
}


def modules_from(requirements):
    names = (re.match(r"[\w-]+", requirement)[0] for requirement in requirements)
    return {MODULE_OF.get(name, name.replace("-", "_")) for name in names}


def imported_modules():
    names = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"blog_topics"}


def test_requirements_match_pyproject():
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(lines[1:] + run.FOR_TESTS) == sorted(PROJECT["dependencies"] + EXTRAS["test"])
    assert {"openai", "dotenv", "pytest"} <= modules_from(lines[1:])
    assert "hypothesis" not in modules_from(lines[1:])


def test_what_is_imported_is_declared():
    assert (
        imported_modules() - modules_from(PROJECT["dependencies"] + EXTRAS["semantic"] + EXTRAS["mcp"])
        == set()
    )


class Pretend:
    """Stands in for venv and pip. Each install takes the next of `outcomes`: a result, or a function."""

    def __init__(self):
        self.steps, self.commands, self.outcomes = [], [], []

    def __call__(self, *command, quietly=False):
        self.commands.append(command)
        self.steps.append(command[2] if command[2] == "venv" else command[3])
        if self.steps[-1] == "venv":
            run.PYTHON.touch()
        if self.steps[-1] == "install" and self.outcomes:
            outcome = self.outcomes.pop(0)
            return outcome() if callable(outcome) else outcome
        return True


@pytest.fixture
def pip(tmp_path, monkeypatch):
    for name in ("VENV", "PYTHON", "STAMP", "REQUIREMENTS"):
        monkeypatch.setattr(run, name, tmp_path / name)
    run.REQUIREMENTS.write_text("rich\n", encoding="utf-8")
    monkeypatch.setattr(run, "succeeds", Pretend())
    return run.succeeds


def test_set_up_recovers_from_an_interrupted_install(pip, capsys):
    def interrupt():
        raise KeyboardInterrupt

    pip.outcomes = [interrupt]
    with pytest.raises(KeyboardInterrupt):
        run.set_up()
    assert (run.set_up(), run.set_up()) == (True, True)
    assert pip.steps == ["venv", "install", "venv", "install"]
    assert capsys.readouterr().out == ""


def test_only_the_tests_bring_hypothesis(pip):
    assert all(run.set_up(for_tests) for for_tests in (False, True, False, True))
    assert [run.FOR_TESTS[0] in command for command in pip.commands if "install" in command] == [False, True]


def test_an_upgrade_adds_to_the_old_venv(pip):
    assert run.set_up()
    run.REQUIREMENTS.write_text("rich\nchardet\n", encoding="utf-8")
    assert (run.set_up(), run.set_up()) == (True, True)
    assert pip.steps == ["venv", "install", "--version", "install"]


def test_a_failed_install_suggests_a_mirror_and_keeps_the_venv(pip, capsys):
    pip.outcomes = [False]
    assert not run.set_up()
    assert "pip config set global.index-url" in capsys.readouterr().err
    assert run.set_up()
    assert pip.steps == ["venv", "install", "--version", "install"]


def test_pips_words_are_shown_and_stay_out_of_standard_output(capfd):
    assert run.succeeds(sys.executable, "-c", "print('fine')")
    assert not run.succeeds(sys.executable, "-c", "exit('broken')")
    out, err = capfd.readouterr()
    assert (out, err.split()) == ("", ["fine", "broken"])


def test_the_second_of_two_first_starts_waits(pip, monkeypatch):
    results, is_waiting = [], threading.Event()
    second = threading.Thread(target=lambda: results.append(run.set_up()))
    monkeypatch.setattr(run, "tell", lambda _, english: "Waiting" in english and is_waiting.set())

    def start_another_meanwhile():
        second.start()
        assert is_waiting.wait(30)
        return True

    pip.outcomes = [start_another_meanwhile]
    results.append(run.set_up())
    second.join()
    assert (results, pip.steps) == ([True, True], ["venv", "install"])


@pytest.mark.slow
def test_the_other_tests_run_without_hypothesis():
    program = (
        "import importlib.util, pytest; find = importlib.util.find_spec\n"
        "importlib.util.find_spec = lambda name, *rest: None if name == 'hypothesis' else find(name, *rest)\n"
        "exit(pytest.main(['-p', 'no:hypothesispytest', '-p', 'no:cacheprovider', '-k', 'any_note or 404']))"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True)
    assert (done.returncode, b"needs hypothesis" in done.stdout, b" passed" in done.stdout) == (0, True, True)


def test_the_package_runs_as_a_module_in_the_current_folder(blog):
    blog.publish("Rye")
    command = [sys.executable, "-m", "blog_topics", "published", "--json"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    done = subprocess.run(command, cwd=blog.root, env=environment, capture_output=True, check=True)
    assert [post["title"] for post in json.loads(done.stdout)] == ["Rye"]


def test_the_launchers_have_their_systems_line_ends():
    batch = (ROOT / "start-windows.bat").read_bytes()
    assert batch.count(b"\n") == batch.count(b"\r\n")
    assert batch.partition(b"chcp 65001")[0].isascii()
    assert b"\r" not in (ROOT / "start-mac.command").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="a POSIX shell script")
@pytest.mark.parametrize(
    ("python", "status", "shown"),
    [
        (sys.executable, 0, "['web']"),
        (sys.executable, 3, "Press Enter"),
        (shutil.which("false"), 1, "python.org/downloads"),  # as a Python that is too old
        (None, 1, "python.org/downloads"),
    ],
    ids=["works", "fails", "old Python", "no Python"],
)
def test_the_mac_launcher(blog, tmp_path, python, status, shown):
    launcher = shutil.copy(ROOT / "start-mac.command", blog.root)
    blog.write("run.py", f"import sys; print(sys.argv[1:]); sys.exit({status})")
    if python:
        (tmp_path / "python3").symlink_to(python)
    done = subprocess.run(
        [launcher], env={"PATH": str(tmp_path)}, input="\n", capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, shown in done.stdout) == (status, True)
    assert ("Press Enter" in done.stdout) == (status != 0)
