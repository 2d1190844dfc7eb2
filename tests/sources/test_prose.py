"""A post's head and prose, and the promises in it."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.sources import front_matter
from blog_topics.sources.marks import UNREADABLE
from blog_topics.sources.post_file import read_post_file
from blog_topics.sources.promises import promises_in
from blog_topics.sources.prose import read_body
from blog_topics.text.plain import one_line
from blog_topics.text.sentences import spans
from conftest import KEY


def lines(text, name="a.md"):
    return read_post_file(text, Path(), name)[1].splitlines()


@given(st.text(max_size=40).map(one_line).filter(bool), st.sampled_from(["yaml", "toml", "json"]))
def test_any_title_survives_front_matter(title, form):
    heads = {
        "yaml": f"---\n{yaml.safe_dump({'title': title}, allow_unicode=True, width=20)}---\n",
        "toml": f"+++\ntitle = {json.dumps(title, ensure_ascii=False)}\n+++\n",
        "json": json.dumps({"title": title}, indent=2),
    }
    assert one_line(front_matter.split(heads[form])[0]["title"]) == title


HEAD_PIECES = ["---\n", "+++\n", "title:", "tags: ", " = ", *"\n\t [{'\"&*!#>a"]


@given(st.lists(st.sampled_from(HEAD_PIECES), max_size=20).map("".join))
def test_any_head_leaves_the_body_as_it_was(text):
    assert text.endswith(front_matter.split(text)[1])


def test_values_stay_as_typed_and_tabs_indent():
    fields, _ = front_matter.split("---\ntitle: 1.10\ndate: 2018-02-31\ntags:\n\t- a\nx: !r now()\n---\n")
    assert fields == {"title": "1.10", "date": "2018-02-31", "tags": ["a"], "x": "now()"}


BILLION = "\n".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]" for n in range(20))


@pytest.mark.parametrize(
    "head", ["a: " + "[" * 100_000, "a:\n" + "- " * 100_000, f"a0: &a0 x\n{BILLION}"], ids=range(3)
)
def test_a_head_too_deep_to_load_is_unreadable(head):
    assert list(front_matter.split(f"---\n{head}\n---\n")[0]) == [UNREADABLE]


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
    head = "\n".join([*before, indent + mark, *after])
    facts, _ = read_post_file(f"---\n{head}\n---\nText.", Path(), "a.md")
    assert facts.mark or mark in str(front_matter.load_yaml(head))  # it is then inside another value


def test_prose_has_no_code_markup_comments_or_keys():
    source = (
        f"# 标题\n\n**粗**的[链接](http://a.b)和`x_y`，\n换行。<!-- 备注\n\n```\n还是备注 -->"
        "\n```\n\n%% 批注 %%"
        f"<b>尾</b> {KEY}\n\n```\ncode\n```\n\n"
        "{% highlight c %}\nmore code\n{% endhighlight %}\n\n<!-- 没关\n\n藏着"
    )
    assert [paragraph.text for paragraph in read_body(source).paragraphs] == [
        "# 标题",
        "粗的链接和x_y，换行。",
        "尾 ***",
    ]


PIECES = [
    "<!--",
    "-->",
    "%%",
    "```",
    "\n",
    "\n\n",
    "    ",
    "# ",
    "> ",
    "- ",
    "`",
    "[",
    "](",
    ")",
    "句子。",
    "Word. ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_body_gives_passages_that_lose_no_word(source):
    text = "\n".join(paragraph.text for paragraph in read_body(source).paragraphs)
    assert "".join("".join(text[start:end] for start, end in spans(text, 3)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "hidden",
    [
        '{{% fixit-encryptor "pw" %}}\nUNSENT\n\nUNSENT\n{{% /fixit-encryptor %}}',
        '{{< encrypt "pw" >}}UNSENT{{< /encrypt >}}',
        "{% hide %}\nUNSENT\n{% endhide %}",
        "[hide]UNSENT[/hide]",
        "{% code lang:c %}\nUNSENT\n{% endcode %}",
        "> [!private] UNSENT\n>\n> > UNSENT\n>\n> UNSENT",
        "::: {.content-hidden}\n\n::: tip\nUNSENT\n:::\n\nUNSENT\n\n:::",
        '<div class="a members-only"><div>UNSENT</div>\n\nUNSENT\n\n</div>',
        '<p style="display: none">UNSENT</p>',
        "{/* UNSENT */}",
        "    UNSENT",
        "![UNSENT](a.png) ![[UNSENT.png]]",
    ],
)
def test_a_hidden_block_is_left_out(hidden):
    assert lines(f"Before.\n\n{hidden}\n\nAfter.") == ["Before.", "After."]


def test_what_only_resembles_a_hidden_block_stays():
    source = 'A [draft] and `<!--`.\n\n<!--more-->\n\n<div class="overflow-hidden">Seen.</div>'
    assert lines(f"{source}\n\n<!--paywall-->\n\nPaid.") == ["A [draft] and <!--.", "Seen."]


LATER = "I will write about blight in a later post."


@pytest.mark.parametrize(
    ("name", "quotation"),
    [
        ("a.md", f"> One.\n>\n> > - {LATER}"),
        ("a.md", f"> # One.\n> {LATER}"),
        ("a.md", f'<blockquote class="a"><p>One.</p>\n<p>{LATER}</p></blockquote>'),
        ("a.md", f"{{% blockquote Ann %}}\nOne.\n\n{LATER}\n{{% endblockquote %}}"),
        ("a.md", f"{{{{< quote >}}}}\nOne.\n\n{LATER}\n{{{{< /quote >}}}}"),
        ("a.org", f"#+begin_quote\nOne.\n\n{LATER}\n#+end_quote"),
        ("a.rst", f"   One.\n\n   {LATER}"),
    ],
)
def test_each_paragraph_of_a_quotation_is_marked_and_promises_nothing(name, quotation):
    facts, prose = read_post_file(f"Mine.\n\n{quotation}\n\nMine again.", Path(), name)
    assert (prose.splitlines(), facts.promises) == (["Mine.", "> One.", f"> {LATER}", "Mine again."], ())


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("下一篇讲堆肥箱怎么搭。", "堆肥箱怎么搭"),
        ("下一篇文章我们会聊聊冬季修剪，敬请期待。", "冬季修剪"),
        ("嫁接的部分将在后续文章中介绍。", "嫁接"),
        ("关于种子的保存，以后再细说。", "种子的保存"),
        ("以后有机会再单独写一篇讲滴灌。", "滴灌"),
        ("下一篇會介紹堆肥的溫度。", "堆肥的溫度"),
        ("I'll cover winter pruning in a later post.", "winter pruning"),
        ("In the next post, we will look at drip\nirrigation.", "drip irrigation"),
        ("Someday I’ll write about **grafting pears**.", "grafting pears"),
        ("Stay tuned for a write-up on cold frames.", "cold frames"),
        ("Coming up next: early potatoes", "early potatoes"),
        ("I owe you a post about hedge laying.", "hedge laying"),
        ("More on slug traps in a future post.", "slug traps"),
        ("The soil here is heavy clay. I'll save that for another post.", ""),
    ],
)
def test_promises(text, subject):
    (promise,) = promises_in(read_body(text).paragraphs)
    assert promise.subject == subject
    assert subject or promise.quote == text


@pytest.mark.parametrize(
    "text",
    [
        "下一节会介绍安装方法。",
        "后面会详细介绍，这里先略过。",
        "他说下一篇会讲堆肥。",
        "> 下一篇讲堆肥箱怎么搭。",
        "找到如下一篇介绍堆肥的文章。",
        "我本来打算写一篇堆肥的文章。",
        "我打算以后写个脚本来浇水。",
        "今天先写到这儿，下次再聊。",
        "I'll explain the reasons later.",
        "I won't be covering pesticides in a future post.",
        "I'll cover the beds with fleece next week.",
        "I will dig the next post hole tomorrow.",
        "Bob wrote:\n\n> I'll cover hydroponics in a later post.",
        "In her next post she will cover grafting.",
        "I promised that I'd write a follow-up post.",
        "Next time you prune, try a sharper saw.",
        "```\n# I'll cover pruning in a later post.\n```",
        "<!-- I'll cover pruning in a later post. -->",
    ],
)
def test_look_alikes_are_no_promises(text):
    assert promises_in(read_body(text).paragraphs) == []


def test_a_promise_keeps_its_links():
    source = 'I will cover [pruning]({{< ref "prune.md" >}}) in a later post.'
    (promise,) = promises_in(read_body(source).paragraphs)
    assert "prune.md" in promise.links[0]
