"""Typing and pasting at a real terminal, and the clipboard."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pyperclip
import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output.plain_text import PlainTextOutput

from blog_topics.terminal import keyboard
from conftest import KEY
from scripted_server import NEW_TITLES


@pytest.fixture(autouse=True)
def plain_screen(monkeypatch):
    """Windows' own output needs a console, which a test may not have."""
    monkeypatch.setattr("prompt_toolkit.output.create_output", lambda **_: PlainTextOutput(sys.stdout))


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


def answers_to(keys, count=1, *, hidden=False):
    with create_pipe_input() as pipe, create_app_session(input=pipe):
        pipe.send_text(keys)
        return [keyboard.read_answer("? ", hidden=hidden, expects_paste=False) for _ in range(count)]


def test_a_paste_of_many_lines_is_one_answer():
    assert answers_to(pasted("甲\r\n乙\r") + "\r") == ["甲\n乙\n"]


@pytest.mark.parametrize("expects_paste", [False, True])
def test_tabs_and_crlf_arrive_as_pasted_where_a_paste_is_not_marked(expects_paste):
    with create_pipe_input() as pipe, create_app_session(input=pipe):
        pipe.send_text("标题\t日期\r\n\r\n甲\t2024\r\n")
        threading.Timer(0.6, pipe.send_text, ["\r"]).start()
        answer = keyboard.read_answer("? ", hidden=False, expects_paste=expects_paste)
    assert answer == "标题\t日期\n\n甲\t2024\n"


def test_answers_typed_before_their_questions_stay_apart():
    assert answers_to("1\n园艺\n\n", 3) == ["1", "园艺", ""]


def test_backspace_removes_a_whole_character():
    assert answers_to("选题\x7f材\r") == ["选材"]


def test_ctrl_v_pastes_a_key_without_showing_it(monkeypatch, capfd):
    monkeypatch.setattr(pyperclip, "paste", lambda: KEY)
    monkeypatch.setenv("TERM", "dumb")
    assert answers_to("\x16\r", hidden=True) == [KEY]
    shown = "".join(capfd.readouterr())
    assert "***" in shown and KEY[-4:] not in shown


def test_any_failure_means_that_there_is_no_clipboard(monkeypatch):
    def fail(*_):
        raise Exception("Error getting clipboard")  # as under WSL

    monkeypatch.setattr(pyperclip, "copy", lambda text: None)
    monkeypatch.setattr(pyperclip, "paste", fail)
    assert (keyboard.copy("request"), keyboard.paste()) == (False, "")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="uses a pseudo-terminal")
@pytest.mark.parametrize("mark", [pasted, str])
def test_a_long_paste_arrives_whole_and_waits_for_enter(blog, mark):
    import pty

    ours, theirs = pty.openpty()
    process = subprocess.Popen(blog.command("answer"), stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    deadline = time.monotonic() + 60

    def send_until(keys, expected):
        shown = b""
        while expected.encode() not in shown and time.monotonic() < deadline:
            readable, writable, _ = select.select([ours], [ours] if keys else [], [], 1)
            with suppress(BlockingIOError):
                keys = keys[os.write(ours, keys) :] if writable else keys
            shown += os.read(ours, 65536) if readable else b""

    reply = json.dumps({"topics": [{"title": title} for title in NEW_TITLES]}, indent=1).replace("\n", "\r")
    try:
        os.set_blocking(ours, False)
        send_until(b"", "粘贴")
        send_until(mark(f"好的：\r\r{' ' * 6000}{reply}\r再见\r").encode(), "再见")
        time.sleep(0.5)
        assert not blog.outputs
        send_until(b"\r", "已保存")
    finally:
        process.kill()
        process.wait()
        os.close(ours)
    assert blog.memory["history"][0]["topics"] == NEW_TITLES[:5]
