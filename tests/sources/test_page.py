"""A saved or fetched web page, as one article."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.sources import page
from blog_topics.sources.entries import Entry, File, Skipped
from blog_topics.sources.html_text import to_markdown
from blog_topics.text.dates import parse_date

SAMPLES = Path(__file__).parent.parent / "samples" / "pages"
PROSE = (
    "<p>面团在冰箱里放了一夜，第二天烤出来的皮更脆，里面的气孔也更大，这是我试了七次才弄明白的事。</p>" * 6
)
HIGHLIGHTED = (
    '<figure class="highlight sh"><table><tr><td class="gutter"><pre>1<br>2</pre></td>'
    '<td class="code"><pre><span>bake --hot</span><br><span>cool &lt;rack&gt;</span></pre></td>'
    "</tr></table></figure>"
)


def html(body=PROSE, head="<title>冷藏发酵 | 面包房</title>", outside=""):
    return (
        f'<html><head>{head}<meta property="article:published_time" content="2026-03-04T08:00"></head>'
        f'<body><nav><a href="/tags/">全部标签</a></nav>'
        f"<article><h1>冷藏发酵</h1>{body}</article>{outside}</body></html>"
    )


def read(markup, encoding="utf-8"):
    [item] = page.read(File("page.html", markup.encode(encoding)))
    return item


def sample(name):
    return read((SAMPLES / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_title_date_and_text(encoding):
    post = read(html(outside='<div id="comments"><p>路过的读者说，写得真好。</p></div>'), encoding)
    assert (post.title, post.date) == ("冷藏发酵", "2026-03-04")
    assert to_markdown(post).startswith("面团在冰箱里")
    assert "全部标签" not in post.text and "路过" not in post.text


@pytest.mark.parametrize("title", ["冷藏发酵 - 一个很长很长的博客名字", "一个很长很长的博客名字 | 冷藏发酵"])
def test_the_title_is_without_the_name_of_the_blog(title):
    name = '<h1><a href="/">一个很长很长的博客名字</a></h1>'
    assert read(html(head=f"<title>{title}</title>", outside=name)).title == "冷藏发酵"


def test_a_short_title_is_not_taken_over_by_the_name_above_it():
    markup = html(head="<title>冷藏发酵 | 一个很长很长的博客名字</title>")
    assert read(markup.replace("<nav>", "<h1>一个很长很长的博客名字</h1><nav>")).title == "冷藏发酵"


def test_a_page_that_is_named_only_for_its_blog_takes_its_first_heading():
    head = '<title>面包房</title><meta property="og:site_name" content="面包房">'
    markup = html(head=head).replace("<h1>冷藏发酵", '<h1></h1><h1>冷藏发酵<a hidden href="#a">#</a>')
    assert read(markup).title == "冷藏发酵"


@pytest.mark.parametrize("prose", [PROSE, "<p>短。</p>"])
def test_code_stays_code_and_a_word_of_it_stays_in_its_sentence(prose):
    text = to_markdown(read(html(f"{prose}<p>先用 <code>knead</code> 揉面。</p>{HIGHLIGHTED}")))
    assert "先用 knead 揉面。" in text
    assert "```\nbake --hot\ncool <rack>\n```" in text and text.count("```") == 2


def test_code_does_not_come_as_prose_from_the_copy_for_search_engines():
    code = "bake --hot --steam " * 40
    about = f'{{"@type": "BlogPosting", "articleBody": "先揉面。 {code}"}}'
    head = f'<title>冷藏发酵</title><script type="application/ld+json">{about}</script>'
    prose, _ = to_markdown(read(html(f"<p>先揉面。</p><pre>{code}</pre>", head))).split("```\n", 1)
    assert "先揉面。" in prose and "bake" not in prose


def test_code_in_a_feed_stays_code_beside_a_table():
    post = Entry("feed", "A", text=f"<table><tr><th>温度</th></tr></table>{HIGHLIGHTED}", is_html=True)
    assert "```\nbake --hot\ncool <rack>\n```" in to_markdown(page.tidy(post))


@pytest.mark.parametrize(
    "markup",
    [
        html(f'{PROSE}<div id="hexo-blog-encrypt">请输入密码</div>'),
        html(f'{PROSE}<form><input type="password"></form>'),
        html(f'{PROSE}<div class="paywall">订阅后继续</div>'),
        html(head='<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'),
        html("<p>这篇文章受密码保护。</p>", outside='<input type="password">'),
    ],
    ids=range(5),
)
def test_a_locked_or_paid_page_gives_only_its_title(markup):
    post = read(markup)
    assert (post.title, post.text, post.is_public) == ("冷藏发酵", "", False)


def test_a_post_that_only_tells_of_locks_keeps_its_text():
    body = f'{PROSE}<h2 id="paywall">Paywall</h2><pre>&lt;div class="paywall"&gt;</pre>'
    body += "<p>完成验证后即可继续访问</p>"
    assert "面团" in read(html(body, outside='<form id="login"><input type="password"></form>')).text


@pytest.mark.parametrize(
    ("name", "title", "date"),
    [
        ("wechat-page-source/pages/1.html", "搬家后的第一顿饭", "2026-03-04"),
        ("wechat-page-source/pages/2.html", "新厨房的九张照片", "2026-03-11"),
        ("wechat-untitled-note/export/a/index.html", "开店第一年", "2026-01-10"),
        ("wechat-untitled-note/export/n/index.html", "今天把小店的账算完了。", "2026-02-03"),
    ],
)
def test_wechat_pages(name, title, date):
    post = sample(name)
    assert (post.title, parse_date(post.date)) == (title, date)
    assert "这段是正文" in post.text


def test_a_wechat_time_is_in_china_and_its_scripts_are_unescaped():
    script = r"""var ct = "1772559000"; x = {content_noencode: JsDecode('\x3cp\x3e汤\x3c/p\x3e')}"""
    post = read(f'<title>夜宵</title><div id="js_article"></div><script>{script}</script>')
    assert (post.date, to_markdown(post)) == ("2026-03-04", "汤")


def test_a_paid_wechat_article_gives_only_its_title():
    post = sample("wechat-paid-post/export/a/index.html")
    assert (post.title, post.text, post.is_public) == ("我的记账模板详解", "", False)


@pytest.mark.parametrize(
    "markup",
    [
        "",
        '<title>微信</title><div class="weui-msg">该内容已被发布者删除</div>',
        '<h2>环境异常</h2><a id="js_verify">去验证</a>',
    ],
)
def test_a_page_with_no_article_is_skipped(markup):
    assert isinstance(read(markup), Skipped)


PIECES = [
    "<pre>",
    "</pre>",
    "<h1>题</h1>",
    "<table class=highlight>",
    "<td>",
    "<!--",
    "<br>",
    "字",
    "<div id=js_article>",
    "<title>",
    "<code>",
    "&#0;",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_markup_gives_one_item_with_no_mark_left(pieces):
    assert "CODEBLOCK" not in getattr(read("".join(pieces)), "text", "")


def test_a_wrapped_line_puts_no_space_inside_a_chinese_word():
    assert "一台新的主机 and two words" in read(html(f"<p>一台新的主\n机 and two\nwords。</p>{PROSE}")).text


@pytest.mark.parametrize("stray", ["\x08", "&#8;"])
def test_a_control_character_from_an_input_method_is_left_out(stray):
    body = f"{PROSE}<p>先揉{stray}面。</p><pre>bake<br>{stray}cool</pre>"
    for post in (read(html(body)), page.tidy(Entry("feed", "A", text=body, is_html=True))):
        assert "先揉面。\n\n```\nbake\ncool\n```" in to_markdown(post)
