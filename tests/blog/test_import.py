import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.sources import front_matter
from blog_topics.text.plain import one_line
from blog_topics.workspace import IDEAS, PUBLISHED

DAY = "2026-08-20"
RSS = '<?xml version="1.0" encoding="{}"?><rss version="2.0"><channel>{}</channel></rss>'


@pytest.fixture
def bring(blog, tmp_path):
    """Write these files, import them, and return the posts and the reasons for skipping."""

    def bring(files, *options):
        for name, content in files.items():
            path = blog.write(f"../source/{name}", content)
        source = tmp_path / "source" if len(files) > 1 or "/" in name else path
        before = path.read_bytes()
        result = blog.json("import", source, "--yes", *options)
        assert path.read_bytes() == before
        if result.status:
            return result.code
        posts = [(post["title"], post["date"], post["tags"]) for post in blog.json("published").json]
        assert result.json["added"] == len(posts)
        return posts, {item["source"]: item["reason"] for item in result.json["skipped"]}

    return bring


@pytest.mark.parametrize(
    ("text", "post"),
    [
        ("\ufeff---\r\ntitle: 第一篇\r\ndate: 2026-08-20 23:00:00\r\n---\r\n", ("第一篇", DAY, [])),
        ("title: 没有开头\ntags: 甲\ncategories:\t乙\n---\n# 小节", ("没有开头", None, ["甲", "乙"])),
        ("---\ntitle: 'It''s'\ntags:\n\t- 甲\n\t- 乙\n---", ("It's", None, ["甲", "乙"])),
        ("---\ntitle: 0032\ndate: 2018-02-31\n---", ("0032", None, [])),
        ("---\ntitle: [译] Issue #12: yes\n---", ("[译] Issue #12: yes", None, [])),
        ('---\ntitle: "引号"开头\n---', ('"引号"开头', None, [])),
        ("---\ntitle: >-\n  Two\n  lines\npubDate: 'Aug 20 2026'\n---", ("Two lines", DAY, [])),
        ("---\ntitle:\n  Next\n  line\ndays:\n  - title: inner\n---", ("Next line", None, [])),
        ('+++\ntitle = "Zola"\npath = "2026/08/20/x"\n[taxonomies]\ntags = ["a"]\n+++', ("Zola", DAY, ["a"])),
        ('+++\ntitle = "Broken"\ndate = 2018-02-31\n+++', ("Broken", None, [])),
        ('{"title": "JSON", "date": "2026-08-20"}\nbody', ("JSON", DAY, [])),
        ("```\n# comment\n```\n\n# C# *and* more #\n", ("C# *and* more", None, [])),
        ("只有正文", ("文件名", None, [])),
        ("---\ntitle: 简体编码\n---".encode("gbk"), ("简体编码", None, [])),
    ],
)
def test_a_post(bring, text, post):
    assert bring({"posts/文件名.md": text}) == ([post], {})


def test_a_site(bring):
    def post(title, more=""):
        return f"---\ntitle: {title}\n{more}---\n"

    posts, skipped = bring(
        {
            "hugo.toml": "",
            "README.md": "# 仓库说明",
            "node_modules/x/README.md": "# 依赖",
            "content/_index.md": post("首页"),
            "content/about/index.md": post("关于"),
            "content/posts/2026-08-20-a.md": post("甲"),
            "content/posts/2026-08-20-a.en.md": post("A"),
            "content/en/posts/b/index.md": post("B"),
            "content/posts/b/index.md": post("乙"),
            "content/posts/only-en.md": post("Only in English"),
            "content/posts/draft.md": post("草稿", "draft: true\n"),
            "content/posts/hidden.md": post("隐藏", "published: false\n"),
            "content/posts/odd.md": bytes(range(256)),
        }
    )
    assert posts == [("甲", DAY, []), ("乙", None, []), ("Only in English", None, [])]
    assert len(skipped) == 8
    assert "译文" in skipped["content/posts/2026-08-20-a.en.md"]
    assert "草稿" in skipped["content/posts/draft.md"]
    assert "编码" in skipped["content/posts/odd.md"]


@pytest.mark.parametrize(
    ("declared", "saved"), [("gb2312", "gbk"), ("Big5", "big5"), ("gb2312", "utf-8"), ("utf-16", "utf-16")]
)
def test_rss(bring, declared, saved):
    items = (
        "<item><title>中斷 &amp; &lt;video&gt;</title><pubDate>Thu, 20 Aug 2026 01:00:00 +0800</pubDate>"
        "<category>手札</category></item><item><description>x</description></item>"
    )
    feed = RSS.format(declared, items).encode(saved)
    assert bring({"feed": feed}) == ([("中斷 & <video>", DAY, ["手札"])], {"feed #2": "没有标题"})


def test_atom(bring):
    entry = '<entry><title type="html">A &lt;em>b&lt;/em> &amp;amp; c</title>'
    entry += "<updated>2026-08-20T01:00:00Z</updated></entry>"
    assert bring({"atom.xml": f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'})[0] == [
        ("A b & c", DAY, [])
    ]


def test_wordpress(bring):
    items = "".join(
        f"<item><title>{title}</title><wp:post_type>{kind}</wp:post_type><wp:status>{status}</wp:status>"
        f'<wp:post_date>{DAY} 10:00:00</wp:post_date><category domain="post_tag">t</category></item>'
        for title, kind, status in [
            ("甲\x08", "post", "publish"),
            ("乙", "post", "draft"),
            ("丙", "page", "publish"),
            ("", "post", "publish"),
        ]
    )
    posts, skipped = bring(
        {"wp.xml": f'<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>{items}</channel></rss>'}
    )
    assert (posts, len(skipped)) == ([("甲", DAY, ["t"])], 3)


@pytest.mark.parametrize(
    "table",
    [
        'id,Title,Date,Tags,Status\n1,"A, b",2026-08-20,x|y,publish\n2,c,,,draft\n',
        "导出报表;;\n\n发布时间;文章标题;标签\n2026/8/20 9:30;A, b;x,y\n;;\n".encode("gbk"),
        "sep=\t\ntitle\tdate\ttags\nA, b\t20 Aug 2026\tx;y\n".encode("utf-16"),
    ],
)
def test_csv(bring, table):
    assert bring({"export.csv": table})[0] == [("A, b", DAY, ["x", "y"])]


def test_an_index_of_links(bring):
    text = (
        "# 目录\n欢迎来我的博客\n- [甲](a)\n- 第 2 期：[乙](b)\n## 按分类\n[甲](a)\n## License\n- [CC](c)\n"
    )
    posts, skipped = bring({"index.md": text})
    assert [title for title, *_ in posts] == ["甲", "第 2 期：乙"]
    assert sorted(skipped) == ["index.md:2", "index.md:6", "index.md:8"]


def test_a_named_encoding(bring):
    assert bring({"list.txt": "會議紀要\n".encode("big5")}, "--encoding", "big5")[0] == [
        ("會議紀要", None, [])
    ]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.xml", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "xml_entities"),
        ("a.xml", '<!DOCTYPE r [<!ENTITY a SYSTEM "a.xml">]><rss>&a;</rss>'.encode("utf-16"), "xml_entities"),
        ("a.xml", "<rss>" + "<a>" * 200, "too_deep"),
        ("a.xml", '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel>', "bad_xml"),
        ("a.xml", "<urlset/>", "unknown_format"),
        ("a.xlsx", b"PK\x03\x04", "unknown_format"),
        ("a.csv", "x,y\n1,2\n", "no_title_column"),
        ("a.csv", 'title,date\n"open,\nnext,\n', "bad_quotes"),
        ("a.txt", "", "nothing_to_import"),
    ],
    ids=range(9),
)
def test_refusals(blog, bring, name, content, code):
    assert (bring({name: content}), (blog.root / PUBLISHED).exists()) == (code, False)


def test_preview_ask_keep_own_lines_and_refresh_in_one_step(blog):
    mine = "# 我的\n1、旧文  <!-- 备注 -->\n"
    blog.write(PUBLISHED, mine)
    source = blog.write("../my list.txt", "旧文\n新文\n")
    assert "新文" in blog.run("import", source, typed="n\n").out
    assert blog.json("import", source).code == "no_answer"
    assert blog.read(PUBLISHED) == mine
    blog.menu(10, f'"{source}"', "y", 0)
    assert (blog.read(PUBLISHED), blog.json("import").json["added"]) == (mine + "\n- 新文\n", 0)
    blog.write("../my list.txt", "更新的\n")
    blog.menu(10, "", "y", 0)
    assert blog.read(PUBLISHED) == mine + "\n- 新文\n- 更新的\n"


def test_only_the_sample_is_dropped(blog):
    blog.use_sample()
    blog.write(IDEAS, blog.read(IDEAS) + "- 我自己的想法\n")
    blog.run("import", blog.write("../list.txt", "新文\n"), typed="y\ny\n")
    assert [post["title"] for post in blog.json("published").json] == ["新文"]
    assert [line for line in blog.read(IDEAS).splitlines() if line.startswith("-")] == ["- 我自己的想法"]


@given(st.text(max_size=40).map(one_line).filter(bool), st.sampled_from(["yaml", "toml"]))
def test_any_title_survives_front_matter(title, form):
    if form == "yaml":
        head = f"---\n{yaml.safe_dump({'title': title}, allow_unicode=True, width=20)}---\n"
    else:
        head = f"+++\ntitle = {json.dumps(title, ensure_ascii=False)}\n+++\n"
    assert one_line(front_matter.split(head)[0]["title"]) == title


@given(
    st.lists(
        st.sampled_from(["---\n", "+++\n", "title:", "tags: ", " = ", *"\n\t [{'\"&*!#>a"]), max_size=20
    ).map("".join)
)
def test_any_head_leaves_the_body_as_it_was(text):
    assert text.endswith(front_matter.split(text)[1])
