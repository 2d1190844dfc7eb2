"""Word files, text files and pastes: an article, or a list of titles."""

import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.posts import importing
from blog_topics.sources import document
from blog_topics.sources.entries import Entry, File
from blog_topics.text import limits
from imports import DAY, bring, listed, paste, posts

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def docx(*paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
        )
    return data.getvalue()


def read(name, content):
    file = File(name, content if isinstance(content, bytes) else content.encode("utf-8"))
    return [item for item in document.read(file) if isinstance(item, Entry)]


def test_a_folder_of_word_files(blog):
    blog.write("../word/新建文档.docx", docx("玩具减半 (上)", "2024年3月1日", "箱子全倒在客厅，a&lt;b。"))
    blog.write("../word/睡前故事.docx", docx("同一本书讲到第三遍。", "他抢着说下一句。"))
    blog.write("../word/草稿-搬家.docx", docx("UNSENT。"))
    bring(blog, blog.root.parent / "word")
    assert [(post.title, post.date, post.text) for post in posts(blog)] == [
        ("玩具减半 (上)", DAY, "2024年3月1日\n箱子全倒在客厅，a<b。"),
        ("睡前故事", None, "同一本书讲到第三遍。\n他抢着说下一句。"),
    ]
    assert len(listed(blog)) == 2


def test_a_word_file_that_is_damaged_or_too_large(monkeypatch):
    with zipfile.ZipFile(empty := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "")
    monkeypatch.setattr(limits, "EXPORT_BYTES", 10_000)
    for data, code in (
        (b"text", "unknown_format"),
        (empty.getvalue(), "unknown_format"),
        (docx("a" * 20_000), "unpacks_too_large"),
    ):
        with pytest.raises(Problem) as raised:
            read("a.docx", data)
        assert raised.value.code == code


@pytest.mark.parametrize(
    ("name", "text", "title", "date"),
    [
        ("a.txt", "韭菜\r\n\r\n种了三年。\r\n\r\n2024.3.1".encode("gbk"), "韭菜", DAY),
        ("a.txt", "Leeks\nBy Ann, March 1, 2024\n\nThey like deep holes.", "Leeks", DAY),
        ("韭菜.txt", "2019年5月1日，我第一次下地。\n后来就没停过。", "韭菜", ""),
        ("韭菜.txt", "2024年3月1日 晴\n今天下地。", "韭菜", DAY),
        ("2024-03-01-韭菜.md", "# 前言\n\n开头。\n\n# 结尾\n\n完。", "韭菜", DAY),
        ("a.md", "# 韭菜\n\n开头。\n\n## 结尾\n\n完。", "韭菜", ""),
        ("a.md", f"---\ntitle: 韭菜\ndate: {DAY}\n---\n没有句号", "韭菜", DAY),
    ],
    ids=range(7),
)
def test_an_article_has_the_title_and_date_that_it_shows(name, text, title, date):
    assert [(entry.title, entry.date) for entry in read(name, text)] == [(title, date)]


@pytest.mark.parametrize(
    "text",
    [
        "韭菜\n今天下地了。\n明天还去",
        "今天下地了\n\n土很硬\n\n手起了泡",
        "雪  \n为何选择  \n在夜里降临",
        "买了这些东西回来，一共花了三百块：\n- 锄头\n- 水壶",
        "I planted leeks in the spring and\nthey did well. Next year\nI will plant more",
        "Setup\n```\nmake\n```",
        "- [A](a) is good, and I read it twice.\n- [B](b) is not.\n- [C](c)\n- [D](d)",
    ],
)
def test_prose_is_one_article(text):
    assert [bool(entry.text) for entry in read("a.txt", text)] == [True]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("韭菜怎么种？\n大蒜，一年两季\n\n", 2),
        ("1、韭菜\r\n2、大蒜", 2),
        ("Vim vs. Emacs\nWhat I use in the U.S.", 2),
        (f"# 文章\n\n- 就这样吧。 | {DAY}\n\n- 大蒜", 2),
        ("\n".join([*(f"第 {n} 期" for n in range(20)), "就这样吧。"]), 21),
        ("# 目录\n欢迎来我的博客。\n" + "".join(f"- [第 {n} 期](a)\n" for n in range(6)), 6),
    ],
    ids=range(6),
)
def test_a_plain_list_gives_titles(text, count):
    assert [entry.text for entry in read("a.txt", text)] == [""] * count


@pytest.mark.parametrize(
    ("text", "title", "date", "kept"),
    [
        ("正文在最前面。\n第二段。", "未命名文章", None, "正文在最前面。\n第二段。"),
        ("韭菜\r\n\r\n    第一段。\r\n\r\n\t第二段。", "韭菜", None, "第一段。\n第二段。"),
        (f"---\ntitle: 韭菜\ndate: {DAY}\n---\n第一段。", "韭菜", DAY, "第一段。"),
        ("韭菜\n当 a<b 而 c>d 时，或 a<b and c>d。", "韭菜", None, "当 a<b 而 c>d 时，或 a<b and c>d。"),
        (
            "韭菜\n原创 小号 2024年03月01日 12:00 浙江\n正文。",
            "韭菜",
            DAY,
            "原创 小号 2024年03月01日 12:00 浙江\n正文。",
        ),
        ("韭菜\n正文。\n```\nUNSENT\n```\n<!-- UNSENT -->\n完。", "韭菜", None, "正文。\n完。"),
    ],
    ids=range(6),
)
def test_all_of_a_pasted_article_is_kept(blog, text, title, date, kept):
    preview = paste(blog, text)
    assert preview.posts[0].needs_title == (title == "未命名文章")
    importing.save(blog.workspace, preview)
    assert [(post.title, post.date, post.text) for post in posts(blog)] == [(title, date, kept)]


@given(
    st.lists(st.sampled_from([*"\n\n\t #|<>`[]()-。", "韭菜", "https://a.example/", DAY, "```"]), max_size=20)
)
def test_a_text_with_a_paragraph_of_prose_keeps_it_out_of_the_titles(parts):
    paragraph = "种了三年，今年才摸到门道。" * 6
    entries = read("a.txt", f"{paragraph}\n\n{''.join(parts)}")
    assert not any(paragraph in entry.title for entry in entries)


def test_a_folder_of_drafts_or_paid_posts_marks_the_documents_in_it(blog):
    for name in ("公开", "草稿/秘密", "付费/收费"):
        path = blog.root.parent / "文章" / f"{name}.docx"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(docx(f"{path.stem}的一篇", f"这是{path.stem}的正文。"))
    bring(blog, blog.root.parent / "文章")
    assert sorted(title for title, _ in listed(blog)) == ["公开的一篇", "收费的一篇"]
    assert [post.text for post in posts(blog)] == ["这是公开的正文。"]


def test_a_greeting_above_the_title_is_not_the_title():
    file = File("过年回谁家.docx", docx("点击上方蓝字关注我们", "过年回谁家", "今年我们决定各回各家。"))
    assert [entry.title for entry in document.read(file)] == ["过年回谁家"]
