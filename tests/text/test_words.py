import subprocess
import sys

import opencc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics import resources
from blog_topics.text.numbering import series_of
from blog_topics.text.words import fold, identity, split_words
from conftest import ROOT


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("ＣＡＦÉ Straße İstanbul", "cafe strasse istanbul"),
        ("Phở ở Đà Nẵng", "pho o da nang"),
        ("瞭解回覆與覆蓋率", "了解回复与覆盖率"),
        ("がっこう 한국 мой", "がっこう 한국 мой"),
    ],
)
def test_folding(text, folded):
    assert fold(text) == folded


@given(st.lists(st.sampled_from(["軟體", "頭髮", "憑藉", "反覆", "一目瞭然", "乾淨", "覆蓋", "麵", "的"])))
def test_script_is_folded_as_opencc_converts_it(words):
    text = ",".join(words)
    assert fold(text) == opencc.OpenCC("t2s").convert(text)


def test_titles_that_differ_only_in_a_vowel_sign_are_not_the_same():
    assert identity("दिल") != identity("दाल")
    assert identity("ข้าว") != identity("ขาว")


def test_words_are_cut_and_stemmed():
    assert split_words(fold("Running C++ 3.11 的測試")) == ["run", "c++", "3.11", "的", "测试"]


def test_every_listed_word_can_match_and_is_listed_once():
    listed = [word for words in resources.read_table("words/common").values() for word in words.split()]
    cut = [tuple(split_words(word)) for word in listed]
    assert [
        word for word, pieces in zip(listed, cut, strict=True) if len(pieces) != 1 or fold(word) != word
    ] == []
    assert [pieces for pieces in cut if cut.count(pieces) > 1] == []


def test_folding_loads_neither_the_segmenter_nor_the_stemmer():
    program = (
        "import sys; from blog_topics.text.words import identity; identity('\\\u5b78 tests');"
        "print([name for name in ('rjieba', 'snowballstemmer', 'opencc') if name in sys.modules])"
    )
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT / "src", capture_output=True, encoding="utf-8"
    )
    assert result.stdout == "[]\n"


@pytest.mark.parametrize(
    ("title", "series"),
    [
        ("川西路书（十二）住宿", ("川西路书", 12)),
        ("Sourdough School, Part Two", ("sourdoughschoolpart", 2)),
        ("（七）PPT 配色", ("", None)),
        ("2025 年终总结", ("", None)),
        ("Gardening, Part XII", ("gardeningpart", 12)),
    ],
)
def test_a_title_gives_its_series_and_part(title, series):
    assert series_of(title) == series


def test_both_spellings_of_zhe_are_one_title():
    assert identity("讀書 | 活著") == identity("读书｜活着")
