"""Platforms' exports: single files, folders and zips."""

import gzip
import json
import re
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.errors import Problem
from blog_topics.models import Post
from blog_topics.reporter import Reporter
from blog_topics.sources import export as exports
from blog_topics.sources.entries import Entry, File, FoundPosts, UnclearColumns
from blog_topics.sources.html_text import to_markdown
from blog_topics.text import limits
from imports import look
from packing import workbook, zipped

CASES = Path(__file__).parent.parent / "samples"
DAY = "2024-03-01"
NOON = int(datetime(2024, 3, 1, 12).timestamp())
ID = "0123456789abcdef" * 2
LEEKS = Post("Leeks", DAY)


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode("utf-8")


def medium_page(title, *blocks, footer=f'<time class="dt-published" datetime="{DAY}T09:00:00.000Z">x</time>'):
    body = "".join(f'<p class="graf graf--p">{block}</p>' for block in blocks)
    return (
        f'<!DOCTYPE html><article class="h-entry"><h1 class="p-name">{title}</h1>'
        '<section data-field="subtitle" class="p-summary">\nIn clay\n</section>'
        f'<section data-field="body">{body}</section><footer>{footer}</footer></article>'
    )


def posts_in(path, **options):
    found = FoundPosts(exports.Export(Reporter(), **options).at(path))
    return [entry.as_post() for entry in found.posts]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(as_bytes(content))
        return posts_in(tmp_path / name, **options)

    return read


SINGLE_FILES = {
    "beehiiv.csv": [Post("Sharpening a plane iron", "2024-02-01")],
    "buttondown.csv": [Post("A week of dovetails", "2024-02-01")],
    "notion.csv": [Post("Oiling a bench", "2024-03-03")],
    "entities.csv": [Post("Salt & vinegar’s long history", "2022-02-02")],
    "ghost.json": [Post("Pruning an old pear", "2023-02-01")],
    "feed.json": [Post("Walking the canal", "2024-05-01")],
    "blogger.xml": [Post("Leeks in clay soil", "2021-03-01")],
    "issue-index.md": [Post("雨天跑步的装备", "2024-03-02"), Post("半马之后", "2024-01-15")],
    "draft-rows.md": [Post("第一次露营", "2024-05-01")],
}
WAYS_OF_SAVING = {
    "as it is": lambda name, text: (name, text),
    "on Windows": lambda name, text: (name.upper(), text.replace("\n", "\r\n").encode("utf-16")),
    "zipped": lambda name, text: ("a.zip", zipped({f"out/{name}": text, f"__MACOSX/._{name}": "x"})),
    "gzipped": lambda name, text: (f"{name}.gz", gzip.compress(text.encode())),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
@pytest.mark.parametrize("name", SINGLE_FILES)
def test_a_single_file(read, name, way):
    text = (CASES / name).read_text(encoding="utf-8")
    assert read(*WAYS_OF_SAVING[way](name, text)) == SINGLE_FILES[name]


def test_wechat_in_each_of_its_forms(read):
    post = {
        "title": "带娃坐高铁",
        "digest": "两岁",
        "create_time": NOON,
        "appmsg_album_infos": [{"title": "出行"}],
    }
    post |= {"aid": "1_1"}
    records = [
        post | {"is_deleted": False, "create_time": NOON - 900_000, "update_time": NOON},
        post | {"title": "删了", "is_deleted": True},
    ]
    rows = [["公众号", "标题", "摘要", "发布时间", "文章类型", "所属合集"]]
    rows += [["小号", "带娃坐高铁", "两岁", f"{DAY} 12:00:00", "普通图文", "#出行"]]
    expected = [Post("带娃坐高铁", DAY, ("出行",), summary="两岁")]
    assert (
        read("a.json", json.dumps(records))
        == read("a.jsonl", "\n".join(map(json.dumps, records)))
        == expected
    )
    assert read("a.json", json.dumps([post])) == expected
    assert read("a.csv", "\r\n".join(map(",".join, rows)).encode("gbk")) == expected
    assert read("a.xlsx", workbook(A=rows)) == read("a.zip", zipped({"a.xlsx": workbook(A=rows)})) == expected


def test_wechat_pages_of_which_the_first_was_deleted(read):
    page = '<div id="js_article"><title>Leeks</title><em id="publish_time">2024年3月1日</em></div>'
    assert read("a.zip", zipped({"a/index.html": "该内容已被发布者删除", "b/index.html": page})) == [LEEKS]


def test_a_new_format_is_one_function_and_one_line(read, monkeypatch):
    def read_diary(file):
        title, date = file.text.split("@")
        yield Entry(file.name, title, date)

    monkeypatch.setitem(exports.READERS, ".diary", read_diary)
    diary = f"Leeks@{DAY}"
    assert read("a.diary", diary) == read("a.zip", zipped({"a.diary": diary})) == [LEEKS]


def test_bear_has_its_tags_as_json(read):
    table = f'title,published date,all tags\nLeeks,{DAY},"[""\\u83dc"", ""clay soil""]"\n'
    assert read("a.csv", table) == [Post("Leeks", DAY, ("菜", "clay soil"))]


def test_a_workbook_kept_by_hand(read):
    book = workbook(
        People=[["Name"], ["Sam"]],
        Drafts=[["Title", "Date"], ["Slugs"]],
        Old=[["My posts"], [], ["Title", "Date"], [1984.0, datetime(2024, 3, 1, 9)], ["Total"]],
        New=[["Title", "Date"], ["Leeks", 45352, "a remark beside the table"]],
    )
    assert read("posts.xlsx", book) == [Post("1984", DAY), LEEKS]


def test_ghost_tags_and_plain_text_titles(read):
    data = {
        "posts": [
            {"id": "p", "title": "On &nbsp;", "status": "published", "excerpt": "Why", "published_at": DAY},
            {"id": "q", "title": "Soon", "status": "scheduled"},
            {"id": "r", "title": "About", "status": "published", "page": True},
        ],
        "tags": [{"id": 1, "name": "HTML"}, {"id": 2, "name": "#internal"}],
        "posts_tags": [{"post_id": "p", "tag_id": 1}, {"post_id": "p", "tag_id": 2}],
    }
    export = {"meta": {}, "data": data}
    expected = [Post("On &nbsp;", DAY, ("HTML",), summary="Why")]
    assert read("a.json", json.dumps(export)) == read("b.json", json.dumps({"db": [export]})) == expected


TAKEOUT = "".join(
    f"<entry><b:type>{kind}</b:type><b:status>{status}</b:status><author><b:type>BLOGGER</b:type></author>"
    f"<title>{title}</title><published>{DAY}T10:00:00Z</published><category term='veg'/></entry>"
    for title, kind, status in [("Leeks", "POST", "LIVE"), ("A", "POST", "DRAFT"), ("B", "COMMENT", "LIVE")]
)
PLATFORMS = {
    "substack": {
        "posts.csv": "post_id,post_date,is_published,type,title,subtitle\n"
        f"1.a,{DAY}T10:00:00.000Z,true,newsletter,Leeks,In clay\n"
        "2.b,,false,newsletter,Slugs,\n3.c,,true,page,About,\n",
        "posts/1.a.html": "<p>Text</p>",
        "email_list.mine.csv": "email,name\nreader@example.com,Sam\n",
    },
    "medium": {
        f"posts/{DAY}_Leeks-1a.html": medium_page("Leeks", "Dig."),
        "posts/draft_Slugs-2b.html": medium_page("Slugs", "One.", "Two.", footer=""),
        f"posts/{DAY}_Thanks-3c.html": medium_page("Thanks!", "Thanks! I will."),
        "profile/profile.html": medium_page("Me", "One.", "Two."),
    },
    "notion": {
        f"Blog {ID}.csv": "Name,Date\nOnly in this view,\n",
        f"Blog {ID}_all.csv": "\ufeffName,Published,Date,Summary\n"
        'Leeks,Yes,"March 1, 2024",In clay\nSlugs,No,,\n',
        f"Blog/Slugs {ID}.md": "# Slugs\n",
    },
    "buttondown": {
        "emails.csv": f"id,subject,publish_date,description\n1,Leeks,{DAY} 16:55:00+00:00,In clay\n",
        "emails/leeks.md": "Text",
        "emails/other.md": "Text",
    },
    "blogger": {
        "Takeout/Blogger/Blogs/Mine/feed.atom": "<feed xmlns='http://www.w3.org/2005/Atom' "
        f"xmlns:b='http://schemas.google.com/blogger/2018'>{TAKEOUT}</feed>",
        "Takeout/Blogger/Blogs/Mine/settings.csv": "blog_name,blog_description\nMine,Veg\n",
    },
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_an_export_as_a_folder_and_as_a_zip(read, tmp_path, platform):
    members = PLATFORMS[platform]
    expected = [
        Post("Leeks", DAY, ("veg",)) if platform == "blogger" else Post("Leeks", DAY, summary="In clay")
    ]
    assert read("a.zip", zipped(members)) == expected
    assert read("a.zip", zipped({f"export\\{name}": text for name, text in members.items()})) == expected
    assert read("a.zip", zipped({"Part-1.zip": zipped(members)})) == expected
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]
    for name, text in members.items():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_bytes(as_bytes(text))
    assert posts_in(tmp_path / "export") == expected


def test_a_table_in_a_folder_of_posts_does_not_make_it_an_export(tmp_path):
    for name, text in {
        "posts.csv": "title\nA\n",
        f"Tasks {ID}.csv": "Name\nB\n",
        "a.md": "# a\n\nText.",
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert exports.Export(Reporter()).at(tmp_path) is None


def test_a_zip_of_several_files_gives_the_posts_and_no_readers(read):
    members = {"1.csv": f"title,date\nLeeks,{DAY}\n", "people.csv": "name,email\nSam,s@example.com\n"}
    assert read("a.zip", zipped(members | {"broken.json": "{", "README.md": "# About"})) == [LEEKS]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"Nr;Überschrift;Date\n1;Leeks;{DAY}\n"),
        ("a.json", json.dumps([{"Nr": 1, "Überschrift": "Leeks", "Date": DAY}])),
        ("a.xlsx", workbook(A=[["Report"], ["Nr", "Überschrift", "Date"], [1, "Leeks", DAY]])),
        ("a.zip", zipped({"a.tsv": f"Nr\tÜberschrift\tDate\n1\tLeeks\t{DAY}\n"})),
    ],
    ids=range(4),
)
def test_an_unclear_title_column_is_asked_for(read, name, content):
    for wrong in (None, "No such column"):
        with pytest.raises(UnclearColumns, match="Überschrift") as raised:
            read(name, content, title_column=wrong)
        assert (raised.value.code, raised.value.columns) == ("no_title_column", ["Nr", "Überschrift", "Date"])
    assert read(name, content, title_column="Überschrift") == [LEEKS]


def test_cells_are_read_beside_the_rest_of_their_column(read):
    table = "Title,Date,Status\nQ&notes <em>now</em>,01/03/2024,✅ Published\nB,21/10/2025,With Sam\n"
    assert read("a.csv", table) == [Post("Q&notes now", DAY)]
    assert read("a.csv", "Title,Date,Status\nLeeks,45352,Evergreen\n") == [LEEKS]


def test_one_title_with_a_comma_and_a_date_makes_no_second_column(read):
    lines = ["Leeks", "Salt, vinegar", "Diary, 2024-03-01"]
    assert read("a.csv", "\n".join(lines)) == list(map(Post, lines))


def test_the_root_element_decides_what_a_feed_is(read):
    about = 'Mine had xmlns:wp="http://wordpress.org/export/1.2/" &lt;b>in&lt;/b> it'
    feed = f"<rss version='2.0'><channel><item><title>Moving</title><description>{about}</description></item>"
    [post] = read("a.xml", feed + "</channel></rss>")
    assert (post.title, post.summary[-7:]) == ("Moving", '" in it')


REFUSED = [
    ("a.xml", '<rss xmlns:wp="http://wordpress.org/export/1.2/"><channel><item>', "bad_xml"),
    ("a.jsonl", '{"title": "A"}\n{', "bad_json"),
    ("a.json", "[" * 200_000, "too_deep"),
    ("a.json", '[{"title": "A"},\n', "bad_json"),
    ("a.json", '{"theme": "dark"}', "unknown_format"),
    ("a.csv", "{\\rtf1 Leeks}", "not_plain_text"),
    ("a.csv", "x,y\n1,2\n", "no_title_column"),
    ("a.csv", 'title,date\n"open,\nnext,\n', "bad_quotes"),
    ("a.xml", '<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "xml_entities"),
    ("a.xml", '<!DOCTYPE r [<!ENTITY a SYSTEM "a.xml">]><rss>&a;</rss>'.encode("utf-16"), "xml_entities"),
    ("a.xml", "<urlset/>", "unknown_format"),
    ("a.xls", "<html><table></table></html>", "bad_workbook"),
    ("a.zip", zipped({"a.md": "# A", "b.md": "# B", "package.json": "{}"}), "zipped_posts"),
    ("a.zip", zipped({"a.csv": "title\nA\n"})[:-30], "unknown_format"),
    (
        "a.zip",
        zipped({"a.csv": "title\nA\n"}, zipfile.ZIP_STORED).replace(b"title", b"tutle"),
        "unknown_format",
    ),
    ("a.zip", zipped({"a.csv": "title\nA\n"}, zipfile.ZIP_BZIP2), "locked_zip"),
    ("a.xlsx", zipped({"xl/workbook.xml": "<workbook"}), "bad_workbook"),
    ("a.xlsx", zipped({"xl/workbook.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "xml_entities"),
]


@pytest.mark.parametrize(("name", "content", "code"), REFUSED, ids=range(len(REFUSED)))
def test_refusals(read, name, content, code):
    with pytest.raises(Problem) as raised:
        read(name, content)
    assert raised.value.code == code


HALF = "title\n" + "A\n" * 3000
PAST_A_LIMIT = [
    ("EXPORT_BYTES", 10_000, "a.zip", zipped({"a.csv": HALF, "b.csv": HALF}), "unpacks_too_large"),
    ("EXPORT_BYTES", 10_000, "a.zip", zipped({"a.zip": zipped({"a.csv": HALF * 2})}), "unpacks_too_large"),
    ("EXPORT_BYTES", 10_000, "a.xlsx", zipped({"xl/workbook.xml": HALF * 2}), "unpacks_too_large"),
    ("EXPORT_BYTES", 10_000, "a.csv.gz", gzip.compress(HALF.encode() * 2), "unpacks_too_large"),
    ("ZIP_BYTES", 10, "a.zip", zipped({"a.csv": HALF}), "too_large"),
    ("FOLDER_FILES", 1, "a.zip", zipped({"a.csv": HALF, "b.png": ""}), "too_many_files"),
    ("TABLE_ROWS", 2, "a.csv", HALF, "too_many_rows"),
    ("TABLE_ROWS", 2, "a.json", '["A", "B", "C"]', "too_many_rows"),
    ("TABLE_ROWS", 2, "a.xlsx", workbook(A=[["title"], ["A"], ["B"], ["C"]]), "too_many_rows"),
]


@pytest.mark.parametrize(
    ("limit", "value", "name", "content", "code"), PAST_A_LIMIT, ids=range(len(PAST_A_LIMIT))
)
def test_limits(read, monkeypatch, limit, value, name, content, code):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Problem) as raised:
        read(name, content)
    assert raised.value.code == code


def found_in(path):
    return FoundPosts(exports.Export(Reporter()).at(path))


def found_of(name, content):
    return FoundPosts(exports.Export(Reporter()).of(as_bytes(content), name))


def unpacked(folder, members):
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("wordpress.xml", "three weekends"),
        ("ghost.json", "three weekends"),
        ("substack", "celadon"),
        ("substack/posts.csv", "celadon"),
        ("wechat.csv", "青瓷釉"),
        ("bear.csv", "three weekends"),
        ("notion", "The first batch"),
        ("halo.json", "BODYWORD"),
        ("wordpress-private.xml", "PUBLICOK"),
    ],
)
def test_an_export_gives_its_public_text_and_no_other(name, words):
    found = found_in(CASES / "exports" / name)
    [text] = [to_markdown(post) for post in found.posts if post.text]
    assert words in text
    assert not re.search("UNSENT|SECRET", repr(found.posts + found.drafts))


def test_halos_tags_and_dates():
    [post] = found_in(CASES / "exports" / "halo.json").posts
    assert (post.title, post.date[:7], post.tags) == ("第一次雪地露营", "2026-01", ("露营",))


def test_wechats_own_table():
    posts = found_in(CASES / "exports" / "wechat.xls").posts
    assert [post.reads for post in posts] == [412, 3860, 377, 298]
    first = ("幼儿园第一周，我比孩子还紧张", "2026-09-07", "http://127.0.0.1:8000/s/1")
    rows = [
        ["内容标题", "发表日期", "阅读次数", "阅读人数", "内容url"],
        [first[0], 20260907, 452, 412, first[2]],
    ]
    for post in (posts[0], *found_of("total.xlsx", workbook(A=rows)).posts):
        assert (post.title, post.date, post.url, post.reads, post.is_public) == (*first, 412, None)


def test_wechats_report_of_three_tables_side_by_side(blog):
    rows = [
        ["", "数据趋势概况"],
        ["", "日期", "渠道", "阅读人数", "", "传播渠道", "发表日期", "内容标题", "阅读人数"],
        ["", "2024-04-01", "全部", 9000, "", "全部", "20240301", "韭菜", 120],
        ["", "2024-04-01", "推荐", 5000, "", "推荐", "20240301", "韭菜", 30],
        ["", "2024-04-02", "全部", 8000],
    ]
    [found] = look(blog, blog.write("../tendency.xlsx", workbook(A=rows))).posts
    assert (found.title, found.date, found.entry.reads) == ("韭菜", DAY, 120)


@pytest.mark.parametrize(
    ("cell", "reads"),
    {
        "0": 0,
        "1,234": 1234,
        "1 234": 1234,
        "412.0": 412,
        "1.2k": 1200,
        "10万+": 100_000,
        "-": None,
        "41%": None,
    }.items(),
)
def test_reads(cell, reads):
    assert [post.reads for post in found_of("a.tsv", f"Title\tViews\nLeeks\t{cell}\n").posts] == [reads]


@pytest.mark.parametrize(
    ("column", "public", "other", "is_listed"),
    [
        ("Live", "Yes", "No", False),
        ("Status", "Published", "With Sam", False),
        ("Status", "Published", "2", False),
        ("写作状态", "已发布", "草稿", False),
        ("Draft", "", "✅", False),
        ("Tags", "veg", "草稿", False),
        ("Tags", "veg", "private", True),
        ("Members only", "No", "Yes", True),
        ("密码", "", "no", True),
        ("Visibility", "public", "tiers", True),
        ("Audience", "everyone", "founding", True),
    ],
)
def test_a_mark_in_any_column_withholds_the_text(column, public, other, is_listed):
    found = found_of("a.csv", f"Title,Content,{column}\nA,Open.,{public}\nB,UNSENT,{other}\n")
    assert [(post.title, post.text) for post in found.posts] == [("A", "Open."), ("B", "")][: 1 + is_listed]
    assert "UNSENT" not in repr(found.drafts)


@pytest.mark.parametrize("status", ["Simmering", "1"])
def test_an_unknown_status_with_no_other_keeps_only_the_title(status):
    assert [post.text for post in found_of("a.csv", f"Title,Content,Status\nA,UNSENT,{status}\n").posts] == [
        ""
    ]


def test_the_status_of_something_else_withholds_nothing():
    record = {"aid": "1_1", "title": "A", "content": "Open.", "mediaapi_publish_status": 0}
    assert [post.text for post in found_of("a.json", json.dumps([record])).posts] == ["Open."]


def test_an_undated_title_in_a_plain_table_is_not_called_private(blog):
    assert look(blog, blog.write("../a.csv", f"Title,Date\nA,{DAY}\nB,\n")).notes == []


def test_an_undated_text_is_withheld_for_the_reason_given(blog):
    found = look(blog, blog.write("../a.csv", f"Title,Date,Content\nA,{DAY},Open.\nB,,UNSENT\n"))
    assert (found.texts, "没写日期" in found.notes[0]) == (1, True)


@pytest.mark.parametrize("day", ["2999-01-01", "2999/1/1", "9999-12-31 00:00:00", "3000年1月1日"])
def test_a_post_that_is_dated_far_ahead_keeps_its_text_back(blog, day):
    found = look(blog, blog.write("../a.csv", f"Title,Date,Content,Status\nA,{day},UNSENT,published\n"))
    assert (found.texts, found.posts[0].date[:4]) == (0, day[:4])


def ghost(title, status):
    return json.dumps({"db": [{"data": {"posts": [{"id": "1", "title": title, "status": status}]}}]})


def notion(title, live):
    return {
        f"Blog {ID}.csv": f"Name,Live\n{title},{live}\n",
        f"Blog/{title} {ID[::-1]}.md": f"# {title}\n\nA",
    }


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"a.json": ghost("A", "published")}, {"b.json": ghost("B", "draft")}),
        (
            {"a.csv": "post_id,title,is_published\n7.a,A,true"},
            {"a.csv": "post_id,title,is_published\n7.b,B,false"},
        ),
        (notion("A", "Yes"), notion("B", "No")),
        ({"a.csv": "uid,title,publish\nx,A,True"}, {"b.csv": "uid,title,publish\nx,B,False"}),
        (
            {f"posts/{DAY}_A-1a.html": medium_page("A", "One.", "Two.")},
            {"posts/draft_B-1a.html": medium_page("B", "One.", "Two.", footer="")},
        ),
    ],
)
def test_a_post_that_is_renamed_and_withdrawn_keeps_its_id(before, after):
    [post], [draft] = found_of("a.zip", zipped(before)).posts, found_of("a.zip", zipped(after)).drafts
    assert post.id == draft.id != ""


PROSE = "韭菜喜欢深一点的坑，也需要等很久才能收。我试了三个周末，每次只改一个地方。\n\n" * 5


def test_a_folder_or_zip_of_articles(tmp_path):
    page = '<div id="js_article"><h1 id="activity-name">{}</h1><div id="js_content">正文。</div></div>'.format
    members = {
        "韭菜.txt": f"韭菜\n\n{PROSE}",
        "大蒜.html": page("大蒜"),
        "大蒜_files/frame.html": page("广告"),
        "洋葱.pdf": b"%PDF",
        "README.txt": PROSE,
    }
    assert exports.is_export(unpacked(tmp_path, members))
    for found in (found_in(tmp_path), found_of("a.zip", zipped(members))):
        assert [(post.title, bool(post.text)) for post in found.posts] == [("大蒜", True), ("韭菜", True)]
        assert [(item.source, "PDF" in item.reason) for item in found.skipped] == [("洋葱.pdf", True)]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_zip_that_does_not_say_how_its_names_are_encoded(encoding):
    name = "韭菜.pdf".encode(encoding)
    with pytest.raises(Problem, match="韭菜"):
        found_of("a.zip", zipped({"x" * len(name): ""}).replace(b"x" * len(name), name))


@pytest.mark.parametrize(
    "members",
    [
        {"content/a.md": "# A", "public/a/index.html": "<p>A</p>", "public/index.html": "", "cv.docx": ""},
        {"_posts/a.html": "---\ntitle: A\n---\n<p>A</p>", "_data/a.csv": "name\nA"},
    ],
)
def test_a_site_is_not_a_folder_of_articles(tmp_path, members):
    assert not exports.is_export(unpacked(tmp_path, members))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.PDF", b"%PDF", "PDF"),
        ("a.doc", b"\xd0\xcf\x11\xe0", ".docx"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "旧版"),
        ("a.png", b"\x89PNG\0", "不支持"),
        ("a.rar", b"Rar!", "解压"),
        ("a.tar.gz", gzip.compress(b""), "解压"),
        ("backup.dat", b"%TYPECHO_BACKUP_0001%\x01\x00", "Typecho"),
    ],
    ids=range(7),
)
def test_a_kind_that_is_not_read_is_called_that(name, content, words):
    with pytest.raises(Problem, match=words) as raised:
        found_of(name, content)
    assert not re.search("损坏|UTF-8", str(raised.value))


@pytest.mark.parametrize(
    "table",
    [
        'id,Title,Date,Tags,Status\n1,"A, b",2024-03-01,x|y,publish\n2,c,,,draft\n',
        "导出报表;;\n\n发布时间;文章标题;标签\n2024/3/1 9:30;A, b;x,y\n;;\n".encode("gbk"),
        '```csv\ntitle,date,tags\n"A, b",2024-03-01,x;y\n```\n',
        "sep=\t\ntitle\tdate\ttags\nA, b\t1 Mar 2024\tx;y\n".encode("utf-16"),
    ],
    ids=range(4),
)
def test_csv(read, table):
    assert read("export.csv", table) == [Post("A, b", DAY, ("x", "y"))]


KEYS = st.sampled_from(
    ["title", "date", "tags", "status", "posts", "db", "data", "posts_tags", "items", "id"]
)
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
).map(json.dumps)
any_csv = st.lists(
    st.sampled_from(["title", "date", "1/2/24", "45352", "&#0;", *',;\t"\n a']), max_size=15
).map("".join)


@given(st.tuples(st.just("a.json"), any_json) | st.tuples(st.just("a.csv"), any_csv))
def test_any_table_gives_clean_posts_or_a_message(file):
    name, text = file
    try:
        found = FoundPosts(exports.read(File(name, text.encode())))
    except Problem as problem:
        assert name in str(problem)
    else:
        assert all(post.title and post.title == " ".join(post.title.split()) for post in found.posts)
