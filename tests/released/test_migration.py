"""Version 1's memory becomes version 2's once, whole, whatever interrupts it."""

import json

import pytest
from test_released import RELEASES, restore  # noqa: F401

from blog_topics.workspace import MEMORY, STATE, Workspace

# ruff: noqa: F811  (the fixture is imported)


def stored(blog):
    files = (
        path for path in (blog.root / "data").rglob("*") if path.is_file() and ".cache" not in path.parts
    )
    return {path.name: path.read_bytes() for path in files if path.suffix != ".bak"}


@pytest.mark.parametrize("commit", RELEASES)
def test_the_old_file_is_backed_up_and_the_bookkeeping_moves_out(blog, restore, commit):
    restore(commit)
    original = blog.read(MEMORY)
    blog.run("history")
    blog.run("history")
    assert [path.read_bytes().decode("utf-8") for path in blog.root.glob(f"{MEMORY}.*.bak")] == [original]
    assert blog.memory["version"] == 2
    assert set(blog.memory) <= {
        "version",
        "preferences",
        "history",
        "conversation",
        "link",
        "dismissed",
        "way",
        "short",
    }
    assert not any(key in blog.read(MEMORY) for key in ("from_text", "angles", "sources", "leads", "briefs"))


@pytest.mark.parametrize("commit", RELEASES)
def test_a_migration_that_is_killed_at_any_write_ends_the_same(blog, restore, monkeypatch, commit):
    restore(commit)
    blog.assistant.memory.history()
    expected, write = stored(blog), Workspace._replace

    for writes in range(30):
        for path in [*blog.root.glob("data/cards/*"), *blog.root.glob("data/*.bak"), blog.root / STATE]:
            path.unlink(missing_ok=True)
        restore(commit)
        left = iter(range(writes))

        def dying(workspace, name, *rest, left=left):
            if ".cache" not in name and next(left, None) is None:
                raise SystemExit
            write(workspace, name, *rest)

        with monkeypatch.context() as patch:
            patch.setattr(Workspace, "_replace", dying)
            try:
                blog.assistant.memory.history()
                break
            except SystemExit:
                pass
        blog.assistant.memory.history()
        assert stored(blog) == expected
    assert 2 < writes < 29


@pytest.mark.slow
def test_two_starts_at_once_migrate_once(blog, restore):
    restore("e6f88c8")
    answers = [process.communicate()[0] for process in [blog.spawn("history", "--json") for _ in range(4)]]
    assert all(json.loads(answer) == blog.json("history").json for answer in answers)
    assert len(list(blog.root.glob(f"{MEMORY}.*.bak"))) == 1
    assert "一共收了四十三颗" in blog.assistant.prompt("")


def test_an_old_consent_covers_its_runs_but_no_new_post(blog, restore):
    restore("1e5be75")
    blog.run("history")
    blog.write("../site/new.md", "---\ntitle: 新文章\ndate: 2026-12-28\n---\n\nNEWWORD 还没人看过。")
    request = blog.assistant.prompt("")
    assert ("出差一周没人喂酸种怎么办" in request, "NEWWORD" in request) == (True, False)
    blog.run("link", "--share", "titles")
    assert "出差一周没人喂酸种怎么办" not in blog.assistant.prompt("")


def test_runs_that_drew_on_a_post_made_private_before_the_upgrade_stay_at_home(blog, restore):
    restore("1e5be75")
    blog.write(
        "../site/sourdough.md", blog.read("../site/sourdough.md").replace("title:", "private: true\ntitle:")
    )
    assert "给孩子做的低糖早餐卷" not in blog.assistant.prompt("")


def test_an_old_refusal_means_titles_only(blog, restore):
    restore("1e5be75")
    blog.write(MEMORY, blog.read(MEMORY).replace('"chat window": "text"', '"chat window": "titles"'))
    assert (blog.assistant.consent_question("window"), blog.json("prompt").json["read"]) == (None, [])


@pytest.mark.parametrize("state_is_lost", [False, True])
def test_restoring_the_backup_restores_no_consent(blog, restore, state_is_lost):
    restore("1e5be75")
    original = blog.read(MEMORY)
    blog.run("memory", "clear", "--yes")
    blog.write(MEMORY, original)
    if state_is_lost:
        (blog.root / STATE).unlink()
    assert (blog.json("prompt").json["read"], len(blog.json("history").json)) == ([], 2)
