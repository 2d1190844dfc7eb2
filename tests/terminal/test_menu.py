import os
import re
import signal
import subprocess
import sys
from datetime import date

import pytest

from blog_topics import cli, main, resources
from blog_topics.workspace import IDEAS, PUBLISHED
from conftest import ROOT
from scripted_server import Raw, good_run


def test_the_six_steps_of_the_readme(blog):
    written = ["Excel下拉菜单怎么做", "数据透视表入门", "用Excel画甘特图"]
    blog.publish(*written)
    blog.write(IDEAS, "- excel 下拉菜单咋做\n- Excel 切片器做看板\n")

    shown, _ = blog.spawn().communicate("1\nExcel\n\n0\n")
    (first,) = blog.memory["history"]
    assert len(first["topics"]) == 5
    assert all(title in shown for title in first["topics"])
    assert first["topics"][0] == "Excel 切片器做看板"
    assert not any(word in title for title in first["topics"] for word in ("下拉", "透视表", "甘特图"))
    assert not any(verdict["repeat"] for verdict in blog.json("check", *first["topics"]).json)
    assert "已经写过「Excel下拉菜单怎么做」" in shown
    assert blog.outputs == [blog.root / first["output"]]
    assert first["date"] == date.today().isoformat()

    shown, _ = blog.spawn().communicate("1\nExcel\n\n0\n")
    assert "1 次历史" in shown
    assert len(set(blog.memory["history"][1]["topics"]) - set(first["topics"])) == 5


def test_fixed_numbers_and_first_start(blog):
    result = blog.menu("99", "０")
    assert (
        "博客选题助手\n\n1. 生成新选题\n2. 查看历史记录\n3. 修改我的偏好\n4. 查看已写过的选题\n" in result.out
    )
    assert result.out.count("\n9. 更多") == result.out.count("0. 退出\n") == 2
    assert (result.status, blog.memory["version"]) == (0, 2)


@pytest.mark.parametrize("choice", [*range(1, 10), *(f"9\n{number}" for number in range(2, 7))])
@pytest.mark.parametrize("language", ["zh", "en"])
def test_input_may_end_anywhere(blog, choice, language):
    blog.use_sample()
    result = blog.run("--lang", language, "--debug", typed=f"{choice}\n")
    assert result.status == 0
    assert result.out.rstrip().endswith(("再见！", "Goodbye!"))


def test_adopt_now_and_reject_later_then_publish(blog):
    blog.menu(1, "跑步", "9", "1，3", "", 1, "做饭", "", 2, 1, "x 3 4", "", 7, "p 1", 0)
    run = blog.memory["history"][0]
    assert (run["adopted"], run["rejected"]) == (run["topics"][:1], run["topics"][2:4])
    assert [post["title"] for post in blog.json("published").json] == run["adopted"]


def test_preferences_clear_and_undo(blog):
    blog.menu(3, 3, "轻松", 7, "标题党，鸡汤", "", 0)
    saved = {"tone": "轻松", "avoid": ["标题党", "鸡汤"]}
    assert blog.json("prefs").json == saved
    blog.menu(9, 5, "", 0)
    assert blog.json("prefs").json == saved
    blog.menu(9, 5, "y", 0)
    assert blog.json("prefs").json == {}
    blog.menu(9, 6, 0)
    assert blog.json("prefs").json == saved


def test_a_long_published_list_is_paged_and_searchable(blog):
    blog.publish(*(f"文章{number}号" for number in range(1500)), "會議紀要")
    assert blog.menu(4, "", 0).out.count("号\n") == 19
    assert blog.menu(4, "n", "", 0).out.count("号\n") == 39
    assert "含“会议”的有 1 篇" in blog.menu(4, "会议", "", 0).out


def test_the_sample_is_named_until_it_is_replaced(blog):
    blog.use_sample()
    assert "正在使用示例博客" in blog.run("generate").out
    blog.publish("我自己的文章")
    blog.write(IDEAS, "")
    assert "示例" not in blog.run("generate").out


@pytest.mark.parametrize(("answer", "created"), [("n", False), ("y", True)])
def test_an_installed_menu_asks_before_creating_anything(blog, monkeypatch, answer, created):
    monkeypatch.chdir(blog.root)
    real_main = cli.main
    monkeypatch.setattr(cli, "main", lambda words: real_main([]))
    blog.menu(answer, 0)
    assert bool(list(blog.root.iterdir())) == (blog.root / PUBLISHED).exists() == created


@pytest.mark.parametrize(
    "line", ["选材".encode("gbk"), b"\xe9\x80\x89\xe9\xa2\xe6\x9d\x90", "\ufeff选材\r".encode()]
)
def test_piped_bytes_are_mended(blog, line):
    blog.run(typed=b"1\n" + line + b"\n\n0\n")
    assert blog.memory["history"][0]["direction"] == "选材"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_cancels_only_the_step(blog, server):
    server.script = [Raw("", drip_seconds=30), *good_run()]
    menu = blog.spawn(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    menu.stdin.write("1\n生活\n")
    menu.stdin.flush()
    assert server.was_asked.wait(60)
    menu.send_signal(signal.SIGINT)
    shown, errors = menu.communicate("1\n园艺\n\n0\n")
    assert ("已取消" in shown, errors, menu.returncode) == (True, "", 0)
    assert [run["direction"] for run in blog.memory["history"]] == ["园艺"]


def loaded_by(blog, typed):
    program = (
        f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); from blog_topics.cli import main;"
        f"main(['--workspace', {str(blog.root)!r}]); print(*sys.modules, file=sys.stderr)"
    )
    finished = subprocess.run([sys.executable, "-c", program], input=typed, capture_output=True)
    return finished.stderr.decode("utf-8").split()


def test_the_menu_loads_nothing_heavy(blog):
    loaded = loaded_by(blog, b"0\n")
    assert "rich" in loaded
    assert not {"openai", "flask", "rjieba", "mcp", "numpy", "yaml", "feedparser", "pydantic"} & set(loaded)


def test_an_offline_run_on_the_two_lists_loads_no_source_chat_or_page(blog):
    blog.publish("会议纪要怎么写")
    blog.write(IDEAS, "- 雨天的鞋\n")
    loaded = loaded_by(blog, b"1\nrunning\n1\n0\n")
    assert len(blog.json("queue").json) == 1
    assert [name for name in loaded if re.match(r"blog_topics\.(sources|chat|web)", name)] == []


@pytest.mark.parametrize("language", ["zh", "en"])
def test_no_message_names_an_entry_that_the_menu_lacks(language):
    said = " ".join(text for texts in resources.read_messages(language).values() for text in texts.values())
    assert {"6", "9"} <= set(re.findall(r"(?i)(?:menu|菜单) ?(\d+)", said)) <= main.menu().keys()
