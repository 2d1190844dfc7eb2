"""A folder is read in place, followed, and searched."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from blog_topics.errors import Problem
from blog_topics.models import Link
from blog_topics.posts import folder as reading
from blog_topics.posts.folder import Folder
from blog_topics.posts.index import Index
from blog_topics.workspace import POSTS
from conftest import ROOT, link, post
from folders import open_folder, read_site, titles

CLAY = "Leeks sulk in heavy clay. Dig in sharp grit and leaf mould before planting, and they drain well."
GARDEN = {
    "2024/notes.md": post("Notes from March", f"It rained all month.\n\n{CLAY}", "2024-03-01"),
    "2024/汤.md": post("随笔", "炖排骨要冷水下锅，撇掉浮沫之后再转小火。", "2024-04-01"),
}


def found(index, *words):
    return [hit.id.rpartition("/")[2] for hit in index.search(words, 10)]


def index_file(blog):
    (file,) = blog.root.glob("data/.cache/index-*")
    return file


def test_a_folder_is_followed_and_never_written(blog):
    folder = read_site(blog, GARDEN | {"_drafts/a.md": post("A draft"), "broken.md": bytes(range(256))})
    assert [entry.path for entry in folder.posts] == list(GARDEN)
    assert (titles(folder.drafts), [item.source for item in folder.skipped()]) == (["A draft"], ["broken.md"])

    blog.write("../site/2024/notes.md", post("March, retitled", "Only slugs now.", "2024-03-01"))
    (folder.root / "2024/汤.md").rename(folder.root / "soup.md")
    before = {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}
    later = read_site(blog, {})
    assert (titles(later.posts), found(Index(blog.workspace), "clay")) == (["March, retitled", "随笔"], [])
    assert [a.fingerprint == b.fingerprint for a, b in zip(folder.posts, later.posts, strict=True)] == [
        False,
        True,
    ]
    assert before == {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}


def test_a_file_is_parsed_once_and_again_only_when_it_changes(blog, monkeypatch):
    read, parsed = reading.read_post_file, []
    monkeypatch.setattr(reading, "read_post_file", lambda *given: parsed.append(given[2]) or read(*given))
    files = GARDEN | {"z.md": post("Locked", "I'll cover pruning in a later post.", password="x")}
    assert read_site(blog, files).posts == read_site(blog, {}).posts
    read_site(blog, {"2024/notes.md": post("Edited")})
    assert parsed == [*files, "2024/notes.md"]


@pytest.mark.parametrize("leaves_an_empty_folder", [False, True])
def test_a_folder_that_has_gone_is_no_empty_blog(blog, leaves_an_empty_folder):
    site = read_site(blog, GARDEN).root
    shutil.rmtree(site)
    if leaves_an_empty_folder:
        site.mkdir()
    folder = read_site(blog, {})
    assert (folder.is_gone, CLAY in folder.posts[0].text) == (True, True)


@pytest.mark.parametrize(
    "damage", ["deleted", "garbage", "cut short", "a table dropped", "a folder in its place"]
)
def test_a_damaged_index_is_rebuilt_for_every_folder(blog, damage):
    blog.write(f"{POSTS}/own.md", post("Own", "Clay pots."))
    site = Link(str(read_site(blog, GARDEN).root))
    open_folder(blog, POSTS)
    file = index_file(blog)
    if damage == "a table dropped":
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute("DROP TABLE passages_data")
    else:
        data = file.read_bytes()
        file.unlink()
        if damage == "a folder in its place":
            file.mkdir()
        elif damage != "deleted":
            file.write_bytes(b"x" * 9999 if damage == "garbage" else data[: len(data) // 2])
    index = Index(blog.workspace)
    folders = [Folder(blog.workspace, place, index) for place in (Link(POSTS), site)]
    assert sorted(found(index, "clay")) == ["notes.md", "own.md"]
    assert all(entry.text for folder in folders for entry in folder.posts)


def test_an_index_that_breaks_in_use_is_named_and_the_next_try_works(blog):
    folder = read_site(blog, GARDEN)
    index_file(blog).write_bytes(b"x" * 9999)
    with pytest.raises(Problem) as raised:
        _ = folder.posts[0].text
    assert (raised.value.code, CLAY in read_site(blog, {}).posts[0].text) == ("index_failed", True)


READ = """
import sys
from pathlib import Path
from blog_topics.models import Link
from blog_topics.posts.folder import Folder, Index, Workspace
from blog_topics.reporter import Reporter
workspace = Workspace(Path(sys.argv[1]), Reporter())
index = Index(workspace)
posts = Folder(workspace, Link("../site"), index).posts
print(len(posts), len(index.search(["plot7"], 9)), "markdown_it" in sys.modules or "yaml" in sys.modules)
"""


@pytest.mark.slow
def test_processes_build_one_index_together_and_the_next_loads_no_parser(blog):
    def start():
        command = [sys.executable, "-c", READ, blog.root]
        return subprocess.Popen(command, cwd=ROOT / "src", stdout=subprocess.PIPE, encoding="utf-8")

    for number in range(450):
        blog.write(f"../site/p{number}.md", post(f"Post {number}", f"{CLAY} Plot{number}."))
    processes = [start() for _ in range(3)]
    assert [process.communicate()[0].split()[:2] for process in processes] == [["450", "1"]] * 3
    assert start().communicate()[0].split() == ["450", "1", "False"]


@pytest.mark.parametrize(
    "query", ['"leeks', "leeks AND OR NOT", "clay* NEAR(", "title:leeks", "'; DROP TABLE x", "^-"]
)
def test_a_query_stays_text(blog, query):
    read_site(blog, GARDEN)
    assert found(Index(blog.workspace), query, "grit") == ["notes.md"]


def test_a_search_of_the_text_ignores_case_in_any_alphabet(blog):
    folder = read_site(blog, {"a.md": post("Herbst", "Die Äpfel sind reif."), "b.md": post("Winter")})
    assert Index(blog.workspace).ids_holding("äpfel") == {folder.posts[0].id}


def test_a_link_that_leads_out_is_not_followed(blog):
    site = read_site(blog, GARDEN).root
    outside = blog.write("../elsewhere/secret.md", post("Outside"))
    link(site / "file.md", outside)
    link(site / "folder", outside.parent)
    link(site / "loop", site)
    link(site / "key.md", blog.write("../site/.env", post("Hidden")))
    folder = read_site(blog, {})
    assert titles(folder.posts) == ["Notes from March", "随笔"]
    assert {item.source for item in folder.skipped()} == {"file.md", "folder", "key.md"}


def test_the_workspace_may_be_the_blog(blog):
    for name in ("posts", "notes", "outputs", POSTS):
        blog.write(f"{name}/a.md", post(name))
    assert titles(open_folder(blog, ".").posts) == ["posts"]


def test_imported_files_are_posts_whatever_their_names(blog):
    assert (open_folder(blog, POSTS).is_gone, open_folder(blog, POSTS).skipped()) == (False, [])
    names = ["about", "index", "_a", "a", "a.en", "template", "draft-b", "草稿/c"]
    for name in names:
        blog.write(f"{POSTS}/{name}.md", post('"[Draft] {{ x }}"', day="2099-01-01"))
    blog.write(f"{POSTS}/.gitignore", "*")
    blog.write(f"{POSTS}/z.md", post("Locked", password="x"))
    assert [bool(entry.mark) for entry in open_folder(blog, POSTS).posts].count(False) == len(names)
    assert len(open_folder(blog, POSTS).posts) == len(names) + 1


@pytest.mark.parametrize("how", ["deleted", "unlinked"])
def test_text_that_has_gone_leaves_no_trace(blog, how):
    blog.write(f"{POSTS}/own.md", post("Own", "Kept."))
    (own,) = open_folder(blog, POSTS).posts
    site = read_site(blog, GARDEN | {"zebra.md": post("Zebra", "A zebra.")}).root
    assert b"zebra" in index_file(blog).read_bytes()
    if how == "deleted":
        (site / "zebra.md").unlink()
        read_site(blog, {})
    else:
        blog.write("data/.cache/index-0a1b2c.sqlite", "of an earlier release")
        Index(blog.workspace).keep_only([POSTS])
    assert (b"zebra" in index_file(blog).read_bytes().lower(), own.text) == (False, "Kept.")


def test_a_note_lasts_until_a_file_changes(blog):
    index = Index(blog.workspace)
    read_site(blog, GARDEN)
    index.note("subjects", ["clay"])
    read_site(blog, {})
    assert index.recall("subjects") == ["clay"]
    read_site(blog, {"new.md": post("New")})
    assert index.recall("subjects") is None
