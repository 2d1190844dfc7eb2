"""Names and paths, as people and file systems spell them."""

import errno
import os
import shlex
from contextvars import Context
from threading import Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics import workspace
from blog_topics.errors import Problem
from blog_topics.text.messages import with_commas
from blog_topics.workspace import (
    CACHE,
    MEMORY,
    POSTS,
    free_name,
    read_file,
    typed_path,
)

NAME = "Ann's 博客 (old) & [new]"


def as_macos_drags(path):
    return "".join(c if c.isalnum() or c == "/" else f"\\{c}" for c in path) + " "


def as_powershell_drags(path):
    return "& '" + path.replace("'", "''") + "'"


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda path: f' "{path}" ',
        lambda path: f"\u202a{path}",
        lambda path: as_macos_drags(str(path)),
        lambda path: shlex.quote(str(path)) + " ",
        lambda path: as_powershell_drags(str(path)),
        lambda path: str(path).replace(" ", "` "),
        lambda path: path.as_uri(),
    ],
)
def test_a_dragged_folder_is_found(tmp_path, spell):
    (tmp_path / NAME).mkdir()
    assert typed_path(spell(tmp_path / NAME)) == tmp_path / NAME


@given(st.text("a '\"\\()&$`博", max_size=8).map("/{}z".format))
def test_any_name_survives_being_dragged(path):
    for drag in (as_macos_drags, shlex.quote, as_powershell_drags):
        assert path in workspace._spellings(drag(path))


def test_a_missing_path_is_named_without_its_quotes(tmp_path):
    assert typed_path(f'"{tmp_path / "none"}"') == tmp_path / "none"


@pytest.mark.parametrize("name", ["长" * 200 + ".md", "a/" * 5000 + "b"], ids=["name", "path"])
def test_a_name_too_long_is_no_file(blog, name):
    blog.write("outputs/other.md", "")
    assert blog.workspace.read(f"outputs/{name}") is None
    assert read_file(typed_path(str(blog.root / name)), name) is None


@pytest.mark.parametrize("stem", ["长" * 300, "a\0"], ids=["long", "NUL"])
def test_a_name_that_cannot_be_written_is_a_message(blog, stem):
    if len(stem) > 255 and os.name == "nt":
        pytest.skip("Wine cuts such a name short, and reports no error")
    with pytest.raises(Problem):
        blog.workspace.create(f"outputs/{stem}", ".md", b"text")
    assert list(blog.root.glob("outputs/*")) == []


def test_windows_spellings_of_a_file_being_replaced_are_inside(blog, monkeypatch):
    blog.write(MEMORY, "{}")
    realpath = os.path.realpath

    def on_windows(path, **_):
        return "\\\\?\\" + ("C:\\$Extend\\$Deleted\\01" if str(path).endswith(".json") else realpath(path))

    monkeypatch.setattr(os.path, "realpath", on_windows)
    assert (blog.workspace.read(MEMORY), blog.workspace.read("data/new.md")) == (b"{}", None)
    with pytest.raises(Problem):
        blog.workspace.path("../outside.md")


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_create_passes_over_names_in_use(blog, monkeypatch, has_hard_links):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    def take_it_meanwhile(text):
        if "a-3.md" in text:
            blog.write("outputs/a-3.md", "theirs")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    blog.write("outputs/a.md", "old")
    monkeypatch.setattr(blog.workspace.reporter, "notice", take_it_meanwhile)
    assert blog.workspace.create("outputs/a", ".md", b"new", taken={"outputs/a-2.md"}) == "outputs/a-4.md"
    saved = {path.name: path.read_bytes() for path in (blog.root / "outputs").iterdir()}
    assert saved == {"a.md": b"old", "a-3.md": b"theirs", "a-4.md": b"new"}


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX permissions")
def test_new_files_are_ordinary_old_ones_keep_their_mode_and_a_key_is_private(blog):
    ordinary = blog.write("by hand.md", "").stat().st_mode & 0o777
    for name in ("notes/old.md", ".env"):
        blog.write(name, "").chmod(0o664)
    modes = {"notes/new.md": ordinary, "notes/old.md": 0o664, ".env": 0o600, MEMORY: 0o600}
    for name in modes:
        blog.workspace.write_text(name, "text")
    modes[blog.workspace.create("outputs/run", ".md", b"")] = ordinary
    modes[blog.workspace.back_up(".env", b"", "original")] = 0o600
    assert {name: (blog.root / name).stat().st_mode & 0o777 for name in modes} == modes


def test_a_step_announces_its_files_once(blog):
    write, run = blog.workspace.write_text, free_name(blog.workspace, "outputs/run", ".md")
    with blog.workspace.announced(run, f"{POSTS}/"), blog.workspace.announced(run):
        assert blog.workspace.create("outputs/run", ".md", b"") == run
        write(f"{POSTS}/a.md", "text", durable=False)
        write(f"{POSTS}-other.md", "")
    write(run, "")
    files = [line.partition("：")[2] for line in blog.workspace.reporter.said]
    assert files == [with_commas([run, f"{POSTS}/", ".gitignore"]), f"{POSTS}-other.md", run]
    assert blog.read(f"{POSTS}/a.md") == "text"


def test_one_request_does_not_silence_another(blog):
    other = Thread(target=Context().run, args=(blog.workspace.write_text, MEMORY, "{}"))
    with blog.workspace.announced(MEMORY):
        other.start()
        other.join()
    assert len(blog.workspace.reporter.said) == 2


def test_a_cache_that_cannot_be_written_is_named(blog):
    blog.write(CACHE, "a file in the folder's place stops even the administrator")
    error = blog.json("ideas", "add", "堆肥").json["error"]
    assert (error["code"], CACHE in error["message"]) == ("cannot_write", True)
