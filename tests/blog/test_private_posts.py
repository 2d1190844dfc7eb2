"""Text that must stay at home after a yes. The word UNSENT marks it, and the requests are searched for it."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.sources.post_file import read_post_file
from blog_topics.store.link import WINDOW, Link
from blog_topics.workspace import MEMORY, POSTS
from conftest import post
from scripted_server import good_run

SAMPLES = Path(__file__).parent.parent / "samples" / "private"
OPEN = {"open.md": post("Glazing a mug", "The first batch took three weekends.", "2026-03-01")}
SECRET = "UNSENT is about my family. I'll cover UNSENT glazes in a later post."
LOCKED_TAG = "encrypt:\n  tags:\n    - {name: Diary, password: example}\n"


@pytest.fixture
def sent(blog, server):
    """All that a run sends to a model, and that a chat window is given."""

    def sent():
        server.requests.clear()
        server.script = good_run()
        blog.run("generate", "my family")
        assert server.requests
        return f"{server.requests} {blog.json('prompt', 'my family').json['prompt']}"

    return sent


def assert_only_open_text(text):
    assert ("three weekends" in text, "unsent" in text.lower()) == (True, False)


def withheld(blog):
    return {item["path"]: item["reason"] for item in blog.json("link").json["withheld"]}


@pytest.mark.parametrize(
    ("site", "published"),
    [
        ("hexo-tag", ["Glazing a mug", "A hard March"]),
        ("hexo-tag/source/_posts", ["Glazing a mug", "A hard March"]),
        ("hugo-params", ["Glazing a mug", "A hard March"]),
        ("quarto-drafts", ["Glazing a mug"]),
        ("quarto-drafts/posts", ["Glazing a mug"]),
        ("astro-underscore", ["Glazing a mug"]),
        ("notion", ["Glazing a mug"]),
        ("rmd-twin", ["Glazing a mug"]),
    ],
)
def test_each_generators_way_to_hide_a_post(blog, sent, site, published):
    linked = blog.json("link", SAMPLES / site, "--share", "text").json
    assert (linked["posts"], bool(linked["withheld"])) == (len(published), True)
    assert [entry["title"] for entry in blog.json("published").json] == published
    assert_only_open_text(sent())


PRIVATE_HEADS = [
    "---\ntags: [clay, private]\n---",
    "---\ncategories: 私密\n---",
    "---\npublic: false\n---",
    "+++\n[extra]\npassword = 'x'\n+++",
    "---\nparams:\n  access:\n    - isPrivate: yes\n---",
    '{"params": {"password": 0}}',
    "public:: false",
    "---\nvisibility: subscribers\n---",
    "---\n可见性: 仅自己可见\n---",
    "---\nconfidential: true\n---",
    "# A note\n\n#clay #private/diary",
]
DRAFT_HEADS = [
    "<!-- a remark -->\n---\ndraft: true\n---",
    "# a remark\n---\ndraft: true\n---",
    "---\n# a remark\ndraft: true\n---",
    "# a remark\ndraft: true\n---",
    "---\ntitle: A\n\tdraft: true\n---",
    "---\ntitle: A\n  draft: true\n---",
    "---\n\tdraft: true\ntitle: A\n---",
    "---\ndraft: false\ndraft: true\n---",
    "---\ndraft: true\nDraft: false\n---",
    "+++\ndraft = false\ndraft = true\n+++",
    '{"draft": true, "draft": false}',
    "---\ntags: [a\ndraft: maybe\n---",
    "---\ntitle: Never closed",
    "---\nunpublished: true\n---",
    "---\na: &x true\ndraft: *x\n---",
]


@pytest.mark.parametrize(("heads", "posts"), [(PRIVATE_HEADS, len(PRIVATE_HEADS)), (DRAFT_HEADS, 0)])
def test_in_doubt_the_text_is_withheld_with_a_reason(blog, sent, heads, posts):
    files = {f"{number}.md": f"{head}\n\n{SECRET}" for number, head in enumerate(heads)}
    blog.link(OPEN | files, "--share", "text")
    assert {path for path, reason in withheld(blog).items() if reason} == files.keys()
    assert blog.json("link").json["posts"] == 1 + posts
    assert_only_open_text(sent())


def test_a_folder_that_sounds_private_is_withheld(blog, sent):
    files = {f"{folder}/a.md": post(folder, SECRET) for folder in ("Private", "notes/私密", "draft")}
    blog.link(OPEN | files, "--share", "text")
    assert withheld(blog).keys() == files.keys()
    assert_only_open_text(sent())


def test_where_a_vault_marks_what_is_published_the_other_notes_are_withheld(blog, sent):
    public = post("Glazing a mug", "The first batch took three weekends.", publish="true")
    blog.link({".obsidian/app.json": "{}", "a.md": public, "Daily/b.md": SECRET}, "--share", "text")
    assert_only_open_text(sent())


def test_ordinary_front_matter_holds_nothing_back(blog):
    heads = [
        "cover:\n  hidden: true",
        "hiddenFromHomePage: true\nhideToc: true",
        "password:\nprivate: false\ndraft: false\ndraft: false",
        "summary: Notes: part 2\ntags: [privacy, private keys]",
        "status: evergreen",
        "audience: beginners\nvisibility: public\nshare: false\ntags: [加密]",
        "image: &i a.png\nresources:\n  - src: *i",
    ]
    files = {f"{number}.md": f"---\n{head}\n---\nText." for number, head in enumerate(heads)}
    blog.link(files | {"book.md": "# A review\n\nStatus: in progress\nPublished: 1954\nand more"})
    assert withheld(blog) == {}


@pytest.mark.parametrize(
    "files",
    [
        {"_wip/a.md": SECRET},
        {".trash/a.md": SECRET},
        {".gitignore": "\ufeff[z-a]\r\n!\r\n/Mine\r\n", "mine/a.md": SECRET},
        {"a/.gitignore": "*.md\n!b.md", "a/a.md": SECRET},
        {"a/_index.md": "---\ncascade:\n  params: {password: x}\n---", "a/a.md": SECRET},
        {"a/_metadata.yml": "draft: [true", "a/a.qmd": SECRET},
        {"a/_config.yml": "encrypt:\n  tags:\n    - {name: diary", "a/a.md": SECRET},
        {"a/a.Rmd": post("A", SECRET, draft="true"), "a/a.md": SECRET, "a/a.knit.md": SECRET},
        {"a.rst": f"A\n=\n\n:status: hidden\n\n{SECRET}", "b.rst": f".. status: private\n\n{SECRET}"},
        {"a.rst": "Text.\n\n.. UNSENT\n\n::\n\n  UNSENT\n\n.. include:: ../site/a.inc", "a.inc": SECRET},
        {"a.dj": "Text. {% UNSENT %}\n\n``` =html\nUNSENT\n```"},
        {"a.org": "Text.\n* Mine :noexport:\nUNSENT\n** More\nUNSENT"},
        {"a.txt": SECRET},
        {"a.md": 'Text.\n\n{{% hugo-encryptor "x" %}}\n\nUNSENT\n\n{{% /hugo-encryptor %}}'},
        {f"A {'0' * 32}.md": f"# A\n\nStatus: With the editor\n\n{SECRET}"},
        {"a.md": "<details><summary>Code</summary>\n```\nUNSENT\n\nUNSENT\n```\n</details>"},
        {"a.md": "<div>\nText.\n~~~sh\nUNSENT\n~~~\n</div>\n\n> <div>\n> ```\n> UNSENT\n> ```"},
        {".obsidian/app.json": "{}", "a.md": "Text.\n\n%% never closed\n\nUNSENT"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_other_places_that_stay_at_home(blog, sent, files):
    blog.link(OPEN | files, "--share", "text")
    assert_only_open_text(sent())


@pytest.mark.parametrize("name", ["_wip", ".mine", "ignored"])
def test_linking_a_subfolder_itself_lifts_that(blog, name):
    blog.write("../site/.gitignore", "ignored/")
    assert blog.json("link", blog.write(f"../site/{name}/a.md", post("A")).parent).json["posts"] == 1


def test_a_lock_added_to_the_settings_holds_at_once_and_while_the_folder_is_gone(blog, sent):
    site = blog.link(OPEN | {"a.md": post("A hard March", SECRET, tags="diary")}, "--share", "text")
    assert "UNSENT" in sent()
    blog.write("../site/_config.yml", LOCKED_TAG)
    assert "Diary" in withheld(blog)["a.md"]
    shutil.rmtree(site)
    assert_only_open_text(sent())


def test_ignore_is_kept_with_the_link_until_it_is_cleared(blog, sent):
    site = blog.link(OPEN | {"Clippings/[a] b.md": post("Theirs", SECRET)}, "--share", "text")
    assert blog.assistant.folder.status().by_folder == {"Clippings": 1, ".": 1}
    blog.run("link", "--ignore", "Clippings/")
    assert blog.json("link", "--ignore", "!").code == "bad_pattern"
    assert blog.json("link", site, "--ignore", "*.org").json["ignore"] == ["Clippings/", "*.org"]
    assert_only_open_text(sent())
    blog.run("link", "--ignore", "")
    assert blog.json("link").json["posts"] == 2
    blog.assistant.folder.leave_out("Clippings/[a] b.md")
    assert blog.json("link").json["posts"] == 1


def test_the_question_counts_and_lists_what_is_read_and_held_back(blog):
    blog.link(OPEN | {"a.md": post("Locked", password="x"), "_drafts/b.md": post("Unfinished")})
    folder = blog.assistant.folder
    assert all(count in folder.question(WINDOW) for count in ("1 篇", "2 篇"))
    (read,), (draft, locked) = folder.lists()
    assert all(["Glazing a mug" in read, "password" in locked, "Unfinished" in draft])


def test_an_old_yes_does_not_cover_a_kind_of_file_that_was_not_read_then(blog, server, sent):
    blog.link(OPEN, "--share", "text")
    share = {key: blog.memory["share"][key] for key in ("folder", "with")}
    blog.write(MEMORY, json.dumps(blog.memory | {"share": share}))
    blog.write("../site/a.rst", f"March\n=====\n\n{SECRET}")
    blog.write("../site/_b.dj", "# UNSENT title\n\nA draft.")
    assert (set(withheld(blog)), blog.assistant.folder.is_unasked(WINDOW)) == ({"a.rst", "_b.dj"}, True)
    assert_only_open_text(sent())

    blog.assistant.folder.answer(WINDOW, text=True)
    assert "UNSENT" in sent()
    assert "UNSENT" not in str(server.requests)  # that yes was not for the model
    blog.run("memory", "undo")
    assert blog.assistant.folder.is_unasked(server.url)


@pytest.fixture
def imported(blog):
    blog.publish("Glazing a mug", "A hard March")
    blog.write(f"{POSTS}/open.md", post("Glazing a mug", "It took three weekends.", imported_from="a.xml"))
    blog.assistant.memory.set_link(Link(POSTS))
    return blog


def test_nor_does_it_cover_a_new_source(imported, sent):
    imported.run("link", "--share", "text")
    imported.write(f"{POSTS}/new.md", post("A hard March", SECRET, imported_from="b.xml"))
    assert_only_open_text(sent())
    imported.run("link", "--share", "text")
    assert "UNSENT" in imported.json("prompt").json["prompt"]


def test_deleting_an_imported_file_removes_its_text_and_keeps_its_title(imported, sent):
    file = imported.write(f"{POSTS}/a.md", post("A hard March", SECRET))
    imported.run("link", "--share", "text")
    (index,) = imported.root.glob("data/.cache/index-*")
    assert b"unsent" in index.read_bytes()
    file.unlink()
    assert {entry["title"] for entry in imported.json("published").json} == {"Glazing a mug", "A hard March"}
    assert b"unsent" not in index.read_bytes().lower()
    assert_only_open_text(sent())


def test_a_missing_folder_of_imports_is_empty_and_fails_nothing(imported):
    imported.run("link", "--share", "text")
    shutil.rmtree(imported.root / POSTS)
    commands = ["link", "link --share text", "link --yes", "generate", "prompt", "leads", "publish New"]
    results = [imported.json(*command.split()) for command in commands]
    assert [(result.status, "不见了" in result.err) for result in results] == [(0, False)] * len(commands)
    assert (results[0].json["posts"], results[0].json["skipped"]) == (0, [])
    assert len(imported.json("published").json) == 3
    imported.link(OPEN)
    assert not imported.assistant.folder.can_take_texts()


LINES = [
    "title: A",
    "title: 'a",
    "tags: [a,",
    "  - b",
    "\tx: 1",
    "a:",
    "  b: |",
    "# c",
    "",
    "draft: false",
    "x",
]


@given(
    st.lists(st.sampled_from(LINES), max_size=5),
    st.sampled_from(["draft: true", "password: x", "published: false", "private: yes"]),
    st.sampled_from(["", "\t"]),
    st.lists(st.sampled_from(LINES), max_size=5),
)
def test_no_other_line_of_the_head_undoes_a_mark(before, mark, indent, after):
    text = "\n".join(["---", *before, indent + mark, *after, "---", SECRET])
    facts, _ = read_post_file(text, Path(), "a.md")
    assert facts.draft or facts.private or facts.unclear
