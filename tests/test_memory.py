import json
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blog_topics.memory import Memory
from blog_topics.reporter import Reporter
from blog_topics.store import memory_file as memory_format
from blog_topics.text.secrets import holds_secret
from blog_topics.workspace import MEMORY, Workspace
from conftest import KEY, ROOT, post

RUN = {"date": "2026-08-20", "direction": "AI", "topics": ["甲", "乙"]}
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


def test_version_1_as_released_opens_whole(blog):
    """Users have files like this one. Never edit it: add another for a new version."""
    released = (ROOT / "tests" / "released" / "memory-v1.json").read_bytes()
    blog.write(MEMORY, released)
    (run,), stored = blog.json("history").json, json.loads(released)
    assert run.items() >= stored["history"][0].items()
    assert (blog.json("prefs").json, blog.memory["conversation"]) == (
        stored["preferences"],
        stored["conversation"],
    )
    assert blog.assistant.last_import() == [stored["last_import"]["path"]]


@pytest.mark.parametrize(
    ("document", "adopted"),
    [
        ({"history": [RUN | {"adopted": None}]}, []),
        ({"history": [RUN | {"adopted": "乙"}]}, ["乙"]),
        ({"history": [RUN | {"adopted": [2]}], "preferences": None}, ["乙"]),
        ({"history": {"generated": [RUN]}}, []),
        ({"generated": [RUN], "history": [{"role": "user", "content": "你好"}]}, []),
    ],
)
def test_hand_written_shapes(blog, document, adopted):
    blog.write(MEMORY, json.dumps(document))
    (run,) = blog.json("history").json
    assert run.items() >= (RUN | {"id": 1, "adopted": adopted, "rejected": [], "output": None}).items()
    assert blog.json("generate", "跑步").json["run"] == 2
    assert len(blog.memory["conversation"]) == str(document).count("role")


def test_unknown_keys_are_kept_everywhere(blog):
    document = {
        "mine": 1,
        "preferences": {"城市": "杭州"},
        "history": {"generated": [RUN | {"note": "好"}], "x": 2},
    }
    blog.write(MEMORY, json.dumps(document))
    blog.run("adopt", 1)
    assert (blog.memory["mine"], blog.memory["x"], blog.memory["history"][0]["note"]) == (1, 2, "好")
    assert '\n    "城市": "杭州"' in blog.read(MEMORY)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_encodings(blog, encoding):
    blog.write(MEMORY, '{\r\n"preferences": {"name": "小林"}}'.encode(encoding))
    blog.run("prefs", "set", "tone", "轻松")
    assert blog.json("prefs").json == {"name": "小林", "tone": "轻松"}


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ('{\n"name": "小林",}', "多了一个逗号"),
        ('{\n"avoid": ["标题党"，"鸡汤"]}', "第 2 行第 16 列，这里是全角逗号"),
        ('{\n“name”: "小林"}', "第 2 行第 1 列，这里用了弯引号"),
        ('{\n"a": 1\n"b": 2}', "少了逗号"),
        ('{\n"history": "昨天"}', "第 2 行第 1 列，history 应该是"),
        ('{"a": 1,\n"a": 2}', "出现了两次"),
        ("[]", "花括号"),
        ("", "空的"),
    ],
)
def test_damage_is_explained_copied_once_and_left_in_place(blog, text, hint):
    blog.run("prefs", "set", "tone", "轻松")
    blog.write(MEMORY, text)
    for _ in range(2):
        result = blog.json("prefs")
        assert (result.json, hint in result.err, blog.read(MEMORY)) == ({"tone": "轻松"}, True, text)
    blog.run("prefs", "set", "name", "小王")
    assert blog.json("prefs").json == {"tone": "轻松", "name": "小王"}
    assert [path.read_bytes() for path in blog.root.glob(f"{MEMORY}.corrupt-*.bak")] == [text.encode()]


def test_the_last_good_copy_includes_hand_edits_but_not_a_deleted_file(blog):
    path = blog.write(MEMORY, '{"preferences": {"name": "手改"}}')
    blog.run("history")
    blog.write(MEMORY, "{")
    assert blog.json("prefs").json == {"name": "手改"}
    path.unlink()
    blog.run("history")
    blog.write(MEMORY, "{")
    assert blog.json("prefs").json == {}


@pytest.mark.parametrize("text", ['{"version": 3, "preferences": {}}', '{"version": 3, "history": 7}'])
def test_a_newer_version_is_read_only(blog, text):
    blog.write(MEMORY, text)
    assert blog.json("memory", "clear", "--yes").code == "memory_newer"
    assert len(blog.json("generate", "跑步").titles) == 5
    assert blog.read(MEMORY) == text


def test_undo(blog):
    assert blog.json("memory", "undo").code == "nothing_to_undo"
    for tone in ("轻松", "严肃"):
        blog.run("prefs", "set", "tone", tone)
    assert "恢复了：偏好。" in blog.run("memory", "undo").out
    assert blog.json("prefs").json == {"tone": "轻松"}
    blog.run("memory", "clear", "--yes")
    blog.write(MEMORY, '{"mine": 1}')
    assert (blog.json("memory", "undo").code, blog.memory["mine"]) == ("edited_since", 1)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("api_key", "x"),
        ("OPENAI_API_KEY", "x"),
        ("密码", "x"),
        ("tone", KEY),
        ("note", "我的密码是abc123"),
        ("note", "password: hunter22"),
        ("note", "https://me:pw@example.com"),
        ("note", "a" * 32 + ".AbCdEfGh12345678"),
    ],
)
def test_secrets_are_refused(blog, key, value):
    assert blog.json("prefs", "set", key, value).code == "secret_refused"


@pytest.mark.parametrize(
    "text",
    [
        "密码学入门",
        "密码管理器 1Password",
        "the key is patience",
        "token 怎么算",
        "task-management-for-beginners",
    ],
)
def test_talk_about_secrets_is_no_secret(text):
    assert not holds_secret(text)


def test_a_key_typed_into_the_file_goes_no_further(blog):
    blog.write(MEMORY, json.dumps({"preferences": {"password": "hunter2", "tone": f"用 {KEY}"}}))
    result = blog.run("generate", f"跑步 {KEY}")
    shown = result.text + blog.outputs[0].read_text(encoding="utf-8") + blog.outputs[0].name
    assert "hunter2" not in shown
    assert KEY not in shown + blog.read(MEMORY)


@settings(max_examples=40)
@given(st.dictionaries(st.text(max_size=5).map("my ".__add__), json_values, max_size=3))
def test_the_users_own_keys_survive_a_change_and_its_undo(extra):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder), Reporter())
        workspace.write_text(MEMORY, json.dumps(extra | {"preferences": extra}))
        memory = Memory(workspace)
        before = memory.file.read()
        assert (before.items() >= extra.items(), before["preferences"].items() >= extra.items()) == (
            True,
            True,
        )
        memory.update_preferences({"tone": "plain"})
        assert memory.file.read() == before | {"preferences": before["preferences"] | {"tone": "plain"}}
        memory.undo()
        assert memory.file.read() == before


@given(
    st.lists(
        st.dictionaries(st.sampled_from(["id", "date", "topics", "adopted", "angles"]), json_values),
        max_size=4,
    )
)
def test_any_history_gets_distinct_ids_and_is_stable(history):
    document = memory_format.parse(json.dumps({"history": history}))
    assert len({run["id"] for run in document["history"]}) == len(history)
    assert memory_format.parse(memory_format.serialise(document)) == document


# Editing it by hand


def edit(blog, change):
    document = blog.memory
    change(document)
    blog.write(MEMORY, json.dumps(document, ensure_ascii=False, indent=2))


@pytest.fixture
def two_topics(blog):
    cards = [
        {"title": title, "why": f"Why {title}", "angle": "How-to"} for title in ("Rye bread", "Slug traps")
    ]
    blog.assistant.answer(json.dumps({"topics": cards}))
    blog.run("adopt", 2)


def test_it_holds_only_what_the_blogger_said_and_shows_every_preference(blog, two_topics):
    blog.link({"a.md": post("Leeks")}, "--share", "text")
    blog.run("prompt")
    blog.run("brief", 2)
    assert list(blog.memory) == ["version", "preferences", "history", "conversation", "link"]
    assert set(blog.memory["preferences"]) >= {
        "blog_positioning",
        "preferred_length",
        "tone",
        "interests",
        "avoid",
    }
    (run,) = blog.memory["history"]
    assert set(run) == {"id", "date", "direction", "output", "topics", "adopted", "rejected", "cards"}
    assert blog.read(MEMORY).count("Rye bread") == 1


def test_a_reworded_title_keeps_its_card_and_its_mark(blog, two_topics):
    edit(blog, lambda document: document["history"][0].update(topics=["Rye bread", "Beer for slugs"]))
    for _ in range(2):  # and still after its cards are saved again
        (run,) = blog.json("history").json
        assert (run["cards"][1]["why"], run["adopted"]) == ("Why Slug traps", ["Beer for slugs"])
        assert run["angles"] == {"Rye bread": "How-to", "Beer for slugs": "How-to"}
        blog.run("brief", 2)


def test_an_adopted_title_that_matches_no_topic_is_the_bloggers_own(blog, two_topics):
    edit(blog, lambda document: document["history"][0].update(adopted=["Slugs"]))
    assistant = blog.assistant
    brief = assistant.brief("Slugs", 1)
    assert [(topic.title, topic.number, topic.brief) for topic in assistant.queue()] == [
        ("Slugs", None, brief)
    ]
    assistant.publish("No more slugs", "Slugs", 1)
    assert assistant.queue() == []


@pytest.mark.parametrize(
    ("document", "meant"),
    [
        ({"prefrences": {"tone": "轻松"}}, "preferences"),
        ({"preferences": {"intrests": ["猫"]}}, "interests"),
        ({"preferences": {"语气": "轻松"}}, "tone"),
        ({"history": [RUN | {"adoptd": ["甲"]}]}, "adopted"),
    ],
)
def test_a_near_miss_of_a_key_is_pointed_out(blog, document, meant):
    blog.write(MEMORY, json.dumps({"version": 2} | document))
    assert f"“{meant}”" in blog.json("prefs").err


def test_a_preference_under_its_label_is_one_preference(blog):
    blog.write(MEMORY, json.dumps({"version": 2, "preferences": {"tone": "", "语气": "轻松"}}))
    assert blog.json("prefs").json == {"tone": "轻松"}
    assert blog.json("prefs", "set", "语气", "严肃").json == {"tone": "严肃"}
    assert blog.memory["preferences"] == {"tone": "严肃"}


@pytest.mark.parametrize("lost", ["data/cards", "data/state.json", "data/.cache"])
def test_losing_the_bookkeeping_loses_no_preference_or_mark(blog, two_topics, lost):
    blog.run("prefs", "set", "tone", "轻松")
    blog.run("prompt")
    shutil.move(blog.root / lost, blog.root.parent / "lost")
    assert (blog.json("prefs").json, blog.json("queue").json[0]["title"]) == ({"tone": "轻松"}, "Slug traps")


def test_a_run_is_added_once_a_file_that_broke_during_it_is_mended(blog):
    assistant = blog.assistant
    assistant.reporter.can_ask = True
    assistant.memory.update_preferences({"tone": "轻松"})
    sound = blog.read(MEMORY)
    blog.write(MEMORY, sound + ",")
    outcome = assistant.generate("跑步", offline=True)
    assert (outcome.run, blog.read(MEMORY)) == (None, sound + ",")
    blog.write(MEMORY, sound)
    assert [run["topics"] for run in blog.json("history").json] == [[topic.title for topic in outcome.topics]]
    assert len(blog.json("history").json) == 1


def test_a_link_or_a_mark_that_is_typed_more_simply_is_understood(blog):
    history = [{"topics": ["Rye", "Spelt"], "adopted": ["2"]}]
    blog.write(MEMORY, json.dumps({"version": 2, "link": "posts", "history": history}))
    memory = blog.assistant.memory
    assert (memory.link().path, memory.run(None).adopted) == ("posts", ["Spelt"])


def test_a_guessed_encoding_of_the_memory_is_named_once(blog):
    text = json.dumps(
        {"version": 2, "preferences": {"tone": "轻松一点，少用术语，多举例子"}}, ensure_ascii=False
    )
    blog.write(MEMORY, text.encode("gbk"))
    result = blog.run("prefs")
    assert (result.text.count("GB18030"), "少用术语" in result.out) == (1, True)
