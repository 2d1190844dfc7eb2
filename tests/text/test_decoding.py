import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.text.decoding import decode
from blog_topics.workspace import PUBLISHED

SAVED = [
    ("gbk", "旧文"),
    ("gbk", "别丢掉"),
    ("gbk", "从 R 连接 MySQL"),
    ("gbk", "用Python写的薄荷扦插笔记"),
    ("gbk", "繁體字也可以用這個編碼來寫"),
    ("big5", "會議紀要"),
    ("big5", "CTF 2023 筆記"),
    ("big5", "第一次露營要帶什麼？"),
    ("big5hkscs", "我哋第一次去露營"),
    ("shift_jis", "はじめての家庭菜園"),
    ("shift_jis", "東京散歩"),
    ("euc_jp", "週末の京都旅行"),
    ("cp1252", "Größe"),
    ("cp1252", "it’s here"),
    ("cp1252", "“I’m Über-tired” – £5 crème brûlée at 200°C"),
    ("cp1252", "¿Qué es la educação?"),
    ("cp1251", "Как испечь хлеб"),
    ("cp1250", "Podróż do Łodzi"),
]


@pytest.mark.parametrize(("encoding", "title"), SAVED, ids=range(len(SAVED)))
def test_an_old_encoding_is_read_and_survives_publishing(blog, encoding, title):
    original = f"- {title}\r\n".encode(encoding)
    blog.write(PUBLISHED, original)
    assert blog.run("publish", "新文").text.count("UTF-8 编码，已按") == 1
    assert blog.read(PUBLISHED).startswith(f"- {title}\r\n- 新文")
    assert [path.read_bytes() for path in blog.root.glob("data/*.bak")] == [original]


@pytest.mark.parametrize(
    "data",
    [
        "- 第一次露营\n- 帐篷怎么选".encode()[:-1],
        "- 第一次露营\n- 帐篷怎么选".encode()[:-1] + b"\n",
        bytes(range(1, 256)),
    ],
    ids=range(3),
)
def test_what_would_be_garbage_is_refused(data):
    with pytest.raises(Problem, match="UTF-8"):
        decode(data, "list.md")


@pytest.mark.parametrize(
    ("first", "added", "encoding"),
    [
        ("Café", "Größe", "cp1252"),
        ("露營", "會議紀要", "big5"),
        ("第一篇", "第二篇" * 50, "gbk"),
        ("第一篇", "第二篇", "utf-16-le"),
        ("Leeks", "Onions and garlic", "utf-16-le"),
    ],
    ids=range(5),
)
def test_a_file_in_two_encodings_is_named_with_its_line(first, added, encoding):
    with pytest.raises(Problem, match=r"list\.md.*第 2 行"):
        decode(f"- {first}\n".encode() + f"- {added}\r\n".encode(encoding), "list.md")


def test_a_little_chinese_at_the_end_of_much_english_decides():
    text = "- An English title\n" * 12_000 + "- 第一次露营要带什么\n- 帐篷怎么选\n"
    assert decode(text.encode("gbk"), "f") == text


def test_utf8_does_not_load_the_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert decode("- 旧文\n".encode(), "f") == "- 旧文\n"


@settings(deadline=None)
@given(st.binary(max_size=40))
def test_any_bytes_give_text_or_a_message(data):
    try:
        assert "\x00" not in decode(data, "f")
    except Problem as problem:
        assert problem.code in ("undecodable", "two_encodings")
