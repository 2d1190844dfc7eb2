"""Bringing a blog in through the menu's one question, and changing what may be sent of it."""

import json

import pytest

from blog_topics.sources import site
from blog_topics.terminal.importing import split_dragged
from conftest import post
from loopback import serving
from packing import workbook, zipped
from scripted_server import NEW_TITLES

pytestmark = pytest.mark.usefixtures("clipboard")

REPLY = json.dumps({"topics": [{"title": title} for title in NEW_TITLES]})
ARTICLE = "第一次烤戚风\n\n蛋白打到干性发泡，蛋糕还是塌了腰。\n后来发现是没有倒扣。"
TEXT = "蛋白打到干性发泡，蛋糕还是塌了腰，后来发现是没有倒扣。"
TITLES = ["第一次烤戚风", "隔夜发酵的面团"]


def posts(blog, *keys):
    listed = blog.json("published").json
    return sorted(tuple(post[key] for key in keys) if keys else post["title"] for post in listed)


def docx(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped(
        {"word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'}
    )


@pytest.fixture
def host(monkeypatch):
    """A site with two posts, and a feed that has only their titles."""
    monkeypatch.setattr(site, "PAUSE_SECONDS", 0)
    with serving() as server:
        items = ""
        for n, title in enumerate(TITLES, 1):
            head = f'<title>{title}</title><meta property="article:published_time" content="2024-05-0{n}">'
            text = "".join(f"<p>{title}的第{k}步：{TEXT}</p>" for k in range(12))
            server.pages[f"/posts/{n}/"] = (
                f"<html><head>{head}</head><body><article><h1>{title}</h1>{text}</article></body></html>"
            )
            items += f"<item><title>{title}</title><link>{server.url}/posts/{n}/</link></item>"
        server.pages["/"] = (
            '<html><head><link rel="alternate" type="application/rss+xml" href="/index.xml"></head></html>'
        )
        server.pages["/index.xml"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
        yield server


@pytest.fixture
def table(blog, host):
    rows = [[title, f"2024-05-0{n}", 100 * n, f"{host.url}/posts/{n}/"] for n, title in enumerate(TITLES, 1)]
    return blog.write(
        "../数据明细.xlsx", workbook(明细=[["内容标题", "发表日期", "阅读人数", "内容url"], *rows])
    )


@pytest.mark.parametrize("kind", ["table", "word", "address"])
def test_a_blog_reaches_five_topics_in_ten_actions(blog, clipboard, host, table, kind):
    blog.use_sample()
    for title in TITLES:
        folder = blog.write(f"../稿件/{title}.docx", docx(title, f"{title}：{TEXT}", "下次再试。")).parent
    source = {"table": table, "word": folder, "address": host.url}[kind]
    answers = [1, source, "", "烘焙", "", "", "y", clipboard.replies(REPLY)]
    blog.use(*answers, "")
    assert len(answers) + 2 <= 10  # in the chat window, the request is pasted and the reply copied
    assert (posts(blog), blog.json("ideas").json) == (TITLES, [])
    assert (TEXT in clipboard.requests[0], blog.memory["history"][0]["topics"]) == (True, NEW_TITLES[:5])


def test_the_offer_to_fetch_names_the_host_and_can_be_declined(blog, host, table):
    shown = blog.use(6, table, "t")
    assert all(words in shown for words in ("下载数据明细", "要从 127.0.0.1"))
    assert (host.asked, posts(blog, "text", "reads")) == ([], [("none", 100), ("none", 200)])
    blog.use(6, "i", "", "")
    assert posts(blog, "text") == [("unasked",)] * 2


def test_a_script_fetches_only_with_the_flag(blog, host, table):
    assert (blog.json("import", table).status, posts(blog)) == (2, [])
    assert ("--fetch" in blog.json("import", table, "--yes").err, host.asked) == (True, [])
    assert blog.json("import", table, "--yes", "--fetch").json["texts"] == 2


@pytest.mark.parametrize("between", ["\n", " "])
def test_pasted_links_are_fetched_after_the_offer(blog, host, between):
    links = f"{host.url}/posts/1/{between}{host.url}/posts/2/"
    blog.use(6, links, "n", "")
    assert host.asked == []
    blog.use(6, links, "", "", "")
    assert posts(blog) == TITLES


def test_the_preview_corrects_and_unticks(blog):
    files = [blog.write(f"../我的 稿件/{name}.txt", f"{name}：{TEXT}\n\n下次再试。") for name in "甲乙"]
    dragged = " ".join(f'"{file}"' for file in files)
    blog.use(6, dragged, "0", dragged, "x 9", "what", "x 2", "e 1", "戚风", "2024年5月1日", "")
    assert posts(blog, "title", "date") == [("戚风", "2024-05-01")]


@pytest.mark.parametrize(
    "names",
    [
        [r"/My\ Blog/a\ \(old\).docx", "/b.docx"],
        [r"'/Ann'\''s blog/a.docx'", "'/b c.docx'"],
        [r'"C:\My Blog\a.docx"', r"C:\b.docx", r"D:\稿件\c.docx", r'"C:\d e.docx"', r'"C:\f g.docx"'],
    ],
)
def test_dragged_files_are_told_apart(names):
    assert split_dragged(" ".join(names) + " ") == split_dragged("& " + " & ".join(names)) == names
    if ":" in names[0]:
        assert split_dragged("".join(names)) == names


def test_a_paste_can_be_switched_between_titles_and_an_article(blog):
    blog.use(6, "甲的故事\n乙的做法", "s", "s", "")
    assert posts(blog, "title", "text") == [("乙的做法", "none"), ("甲的故事", "none")]
    blog.use(6, "丙的来历\n丁的去向", "s", "", "")
    assert [text for (text,) in posts(blog, "text")] == ["none", "none", "unasked"]


def test_the_next_article_may_be_untitled_or_a_dragged_file(blog):
    file = blog.write("../雨中跑.txt", "鞋里全是水，只好走回家。\n\n袜子也是。")
    blog.use(6, ARTICLE, "", "面团放了一夜。\n早上已经满出来了。", "隔夜发酵", "", f"'{file}'", "", "")
    assert posts(blog) == ["第一次烤戚风", "隔夜发酵", "雨中跑"]


def test_one_typed_title_is_no_dead_end(blog):
    folder = blog.write("../site/a.md", post("韭葱")).parent
    assert "复制全文" in blog.use(6, "一个标题", folder)
    assert blog.json("link").json["posts"] == 1


def test_a_pasted_file_that_is_marked_private_keeps_its_text_at_home(blog):
    blog.use(6, post("日记", "UNSENT 的心事。", private="true"), "")
    assert (posts(blog), list(blog.root.glob("data/posts/*.md"))) == (["日记"], [])


def test_any_answer_can_be_changed(blog):
    files = {f"{n}.md": post(f"第{n}篇", f"第{n}天的记录。", f"2024-01-{n:02}") for n in range(1, 21)}
    blog.link(files | {"d.md": post("日记", private="true")})

    def approved():
        return {title for title, text in posts(blog, "title", "text") if text == "approved"}

    assert "private" in blog.use(6, "w", "y 1", "", "l", "n", "y 20", "第7篇", "y 1", "", "a", "", "")
    assert approved() == {"第1篇", "第7篇"}
    blog.use(6, "l", "x 1", "", "a", "y", "")
    assert (len(approved()), "第20篇" in approved()) == (19, False)
    blog.use(6, "t", "")
    assert approved() == set()


def test_a_folder_is_left_out_read_again_and_unlinked(blog):
    folder = blog.link({"mine/a.md": post("甲"), "mine/b.md": post("乙"), "clips/old/c.md": post("丙")})
    assert "没有排除任何内容" in blog.use(6, "f", "我的", "f", f'"{folder / "clips" / "old"}"', "")
    assert blog.json("link").json["posts"] == 2
    blog.use(6, "r", "f", 1, "")
    assert blog.json("link").json["posts"] == 1
    blog.use(6, "u", "")
    assert blog.json("link").json["path"] is None


def test_a_pasted_post_is_corrected_and_removed(blog):
    blog.use(6, ARTICLE, "", "")
    blog.use(6, "l", "e 1", "戚风记", "2024-05-01", "这次倒扣了。\n没有塌。", "", "")
    (found,) = blog.json("published", "没有塌", "--text").json
    assert (found["title"], found["date"]) == ("戚风记", "2024-05-01")
    blog.use(6, "l", "d 1", "", "d 1", "y", "", "")
    assert posts(blog) == []


def test_a_folder_that_has_moved_is_said_once_and_linked_again(blog):
    folder = blog.link({"a.md": post("甲")})
    moved = folder.rename(folder.with_name("moved"))
    assert blog.use(6, moved, "").count("不见了") == 1
    assert blog.json("link").json["path"] == str(moved.resolve())
