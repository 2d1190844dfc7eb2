"""Every test gets its own workspace and a clean environment, so none can see a real key or real notes."""

import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyperclip
import pytest

from blog_topics import cli
from blog_topics.assistant import Assistant
from blog_topics.llm import model
from blog_topics.posts import sample
from blog_topics.reporter import Reporter
from blog_topics.terminal.console import Terminal
from blog_topics.text import messages, secrets
from blog_topics.workspace import IDEAS, MEMORY, PUBLISHED, Workspace
from property_tests import set_up_hypothesis
from scripted_server import ScriptedServer

ROOT = Path(__file__).resolve().parent.parent
KEY = "sk-test0123456789abcdef"


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked slow")


def pytest_configure(config):
    """Slow tests run when they are asked for: with --all, with -m, or by naming their file."""
    if not (config.option.all or config.option.markexpr or config.option.file_or_dir):
        config.option.markexpr = "not slow"
    set_up_hypothesis(examples=150 if config.option.all else 50)


def pytest_report_header(config):
    return "Slow tests are left out. Add --all to run them." if config.option.markexpr == "not slow" else []


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        ours = name.startswith(("OPENAI_", "BLOG_TOPICS_", "LC_"))
        if (
            ours
            or name.lower().endswith("_proxy")
            or name in ("FORCE_COLOR", "TTY_COMPATIBLE", "PYTHONIOENCODING")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each process would compile the program
    monkeypatch.setattr(os, "fsync", lambda _: None)  # no test cuts the power, so none waits for the disk
    monkeypatch.setattr(model, "RETRY_PAUSES", (0.01, 0.01, 0.01))
    monkeypatch.setattr(secrets, "_keys_in_use", set())
    with messages.speaking("zh"):
        yield


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err

    @property
    def titles(self):
        return [topic["title"] for topic in self.json["topics"]]

    @property
    def code(self):
        return self.json["error"]["code"]


class Recorder(Reporter):
    def __init__(self):
        self.said = []

    def notice(self, text):
        self.said.append(text)


class Blog:
    """A workspace, and the program as a user runs it there."""

    def __init__(self, root, capsys, monkeypatch):
        self.root, self._capsys, self._monkeypatch = root, capsys, monkeypatch
        self.workspace = Workspace(root, Recorder())

    def run(self, *words, typed=""):
        data = typed if isinstance(typed, bytes) else typed.encode("utf-8")
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        status = cli.main(["--workspace", str(self.root), *map(str, words)])
        return Finished(status, *self._capsys.readouterr())

    def json(self, *words):
        return self.run(*words, "--json")

    def at_a_terminal(self, *words, typed):
        """As if a person were there. An answer may be a function, which runs when its turn comes."""
        answers, start = iter(typed), Terminal.__init__

        def attended(terminal, **options):
            start(terminal, **options)
            terminal.can_ask = not options.get("for_program")

        def ask(terminal, question, **_):
            terminal.print(question)
            answer = next(answers, None)
            if answer is None:
                pytest.fail(f"an unexpected question: {question}")
            return str(answer() if callable(answer) else answer)

        with self._monkeypatch.context() as patch:
            for name, method in {"__init__": attended, "ask": ask}.items():
                patch.setattr(Terminal, name, method)
            finished = self.run(*words)
        assert list(answers) == [], finished.text
        return finished

    @property
    def assistant(self):
        return Assistant(self.workspace)

    def menu(self, *answers):
        return self.run(typed="".join(f"{answer}\n" for answer in answers))

    def use(self, *answers):
        """The menu at a terminal, which is left after these answers. Returns what it showed."""
        return self.at_a_terminal("--debug", typed=[*answers, "0"]).out

    def chat(self, *lines):
        return self.run("chat", typed="".join(f"{line}\n" for line in lines))

    def command(self, *words):
        return [sys.executable, str(ROOT / "src" / "main.py"), "--workspace", str(self.root), *words]

    def spawn(self, *words, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(self.command(*words), encoding="utf-8", **pipes, **options)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode("utf-8")

    def publish(self, *titles):
        self.write(PUBLISHED, "".join(f"- {title}\n" for title in titles))

    def link(self, files, *options):
        """Write a folder of posts beside the workspace, and link it."""
        for name, content in files.items():
            self.write(f"../site/{name}", content)
        assert self.json("link", self.root.parent / "site", *options).status == 0
        return self.root.parent / "site"

    def use_sample(self):
        for name in (PUBLISHED, IDEAS):
            self.write(name, sample.text_of(name))

    @property
    def memory(self):
        return json.loads(self.read(MEMORY))

    @property
    def outputs(self):
        return sorted(self.root.glob("outputs/*.md"))


@pytest.fixture
def blog(tmp_path, capsys, monkeypatch):
    root = tmp_path / "我的 blog"
    root.mkdir()
    return Blog(root, capsys, monkeypatch)


@pytest.fixture
def server(blog, monkeypatch):
    """A scripted model, which the blog's .env points to."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)  # each client would read it, and plain HTTP needs none
    with ScriptedServer() as scripted:
        blog.write(".env", f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={scripted.url}\nOPENAI_MODEL=scripted\n")
        yield scripted


class Clipboard:
    """Also the person at the chat window, who notes the request and copies a reply."""

    def __init__(self):
        self.text, self.requests = "", []

    def copy(self, text):
        self.text = text

    def replies(self, reply):
        def press_enter():
            self.requests.append(self.text)
            self.text = reply
            return ""

        return press_enter


@pytest.fixture
def clipboard(monkeypatch):
    board = Clipboard()
    monkeypatch.setattr(pyperclip, "copy", board.copy)
    monkeypatch.setattr(pyperclip, "paste", lambda: board.text)
    return board


def post(title, body="A whole post, though a short one.", day=None, **fields):
    lines = [f"{name}: {value}" for name, value in ({"title": title, "date": day} | fields).items() if value]
    return "\n".join(["---", *lines, "---", "", body, ""])


def needs(variable):
    """The value of an environment variable that switches on a slow test."""
    return os.environ.get(variable) or pytest.skip(f"set {variable} to run this; see docs/architecture.md")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        path.symlink_to(target, target_is_directory=target.is_dir())
    if not path.is_symlink():  # Windows allows links to few accounts, and Wine reports success but makes none
        pytest.skip("symbolic links cannot be made here")
