"""The list, the imported posts and the linked folder are one blog."""

import pytest

from blog_topics.workspace import MEMORY
from conftest import post


def listed(blog, *keys):
    return [tuple(entry[key] for key in keys) for entry in blog.json("published").json]


def test_posts_with_one_title_are_each_a_post(blog):
    blog.link({f"{day}.md": post("Weekly notes", f"Day {day}.", f"2026-03-0{day}") for day in (1, 2, 3)})
    for day in ("2026-04-01", "2026-04-08"):
        blog.assistant.publish("周记", text=f"这是{day}的周记。", date=day)
    assert listed(blog, "title", "text") == [("Weekly notes", "unasked")] * 3 + [("周记", "unasked")] * 2


def test_a_line_and_a_file_are_one_post_where_title_and_date_agree(blog):
    blog.publish("leeks | 2026-03-01 | veg | reads 12", "Sheds", "Figs | 2025-01-01")
    blog.link({f"{title}.md": post(title, day="2026-03-01") for title in ("Leeks", "Sheds", "Figs")})
    assert sorted(listed(blog, "title", "date", "tags", "reads")) == [
        ("Figs", "2025-01-01", [], None),
        ("Figs", "2026-03-01", [], None),
        ("Leeks", "2026-03-01", ["veg"], 12),
        ("Sheds", "2026-03-01", [], None),
    ]


def test_linking_and_unlinking_cut_off_no_pasted_text(blog):
    blog.assistant.publish("Before", text="BEFOREWORD grows.")
    blog.run("link", "--share", "text")
    blog.link({"a.md": post("Leeks")})
    assert "BEFOREWORD" in blog.assistant.prompt("")
    blog.assistant.publish("During", text="DURINGWORD grows.")
    blog.run("link", "--share", "text")
    assert blog.json("unlink").json == {"unlinked": True}
    assert sorted(blog.json("prompt").json["read"]) == ["Before", "During"]


def test_what_was_left_out_is_still_out_after_linking_again(blog):
    site = blog.link(
        {"a.md": post("Leeks"), "b.md": post("Sheds", "Mine."), "diary/c.md": post("Diary")},
        "--ignore",
        "diary/",
    )
    blog.assistant.set_approval(blog.assistant.published("Sheds")[0].id, False)
    blog.run("unlink")
    assert "link" not in blog.memory
    blog.run("link", site, "--share", "text")
    assert listed(blog, "title", "text") == [("Leeks", "approved"), ("Sheds", "withheld")]


def test_a_post_that_is_both_imported_and_linked_is_one_and_a_mark_on_either_holds(blog):
    blog.assistant.publish("Leeks", text="LEEKWORD grows.", date="2026-03-01")
    blog.run("link", "--share", "text")
    blog.link({"a.md": post("Leeks", "LEEKWORD grows well.", "2026-03-01")})
    assert listed(blog, "title", "text") == [("Leeks", "approved")]
    blog.assistant.prompt("")
    blog.assistant.answer('{"topics": [{"title": "More on LEEKWORD"}]}')
    blog.write("../site/a.md", post("Leeks", "LEEKWORD grows well.", "2026-03-01", private="true"))
    assert listed(blog, "title", "text") == [("Leeks", "withheld")]
    assert "LEEKWORD" not in blog.assistant.prompt("")


def test_ignoring_an_imported_post_keeps_its_title_out_too(blog):
    for title in ("Leeks", "My landlord"):
        blog.assistant.publish(title, text=f"{title} is a long story.")
    assert blog.json("link", "--ignore", "*landlord*", "--share", "text").json["posts"] == 1
    blog.link({"a.md": post("Sheds")})
    blog.run("memory", "clear", "--yes")
    assert "landlord" not in blog.assistant.prompt("")


def test_publishing_again_in_a_day_replaces_the_text(blog):
    for text in ("OLDWORD grows.", "NEWWORD grows."):
        blog.run("publish", "Leeks", "--text", blog.write("../a.txt", text))
        blog.run("link", "--share", "text")
    request = blog.assistant.prompt("")
    assert (listed(blog, "title"), "OLDWORD" in request, "NEWWORD" in request) == ([("Leeks",)], False, True)


def test_an_article_with_no_date_counts_as_recent(blog):
    blog.link({"a.md": post("Leeks", day="2020-03-01")})
    blog.assistant.import_posts(blog.assistant.preview_paste("雨天\n\n今天下了一整天的雨，我哪儿也没去。"))
    assert [post.title for post in blog.assistant.consent_question("window").posts] == ["雨天", "Leeks"]


@pytest.mark.parametrize(
    ("name", "code"), [("nowhere", "not_found"), ("a.txt", "link_needs_folder"), ("empty", "nothing_to_link")]
)
def test_a_wrong_path_leaves_the_link_as_it_was(blog, name, code):
    blog.link({"a.md": post("Leeks")})
    blog.write("../a.txt", "x")
    blog.write("../empty/a.png", "x")
    before = blog.read(MEMORY)
    assert (blog.json("link", blog.root.parent / name).code, blog.read(MEMORY)) == (code, before)


def test_a_folder_that_has_gone_is_reported_and_its_last_index_serves(blog):
    site = blog.link({"a.md": post("Leeks")})
    site.rename(site.with_name("away"))
    result = blog.json("published")
    assert ([entry["title"] for entry in result.json], "site" in result.err) == (["Leeks"], True)
    assert (blog.json("unlink").json, listed(blog, "title")) == ({"unlinked": True}, [])


def test_leaving_a_linked_post_out_keeps_its_line_in_the_list_out_too(blog):
    blog.publish("Diary | 2026-03-01", "Diary | 2025-01-01", "Sheds", "Leeks | 2026-03-01 | reads 12")
    files = {"a.md": "Leeks", "own/b.md": "Diary", "own/c.md": "Sheds", "own/d.md": "Leeks"}
    blog.link({name: post(title, day="2026-03-01") for name, title in files.items()}, "--ignore", "own/")
    request = blog.assistant.prompt("")
    assert "Sheds" not in request and "2026-03-01 Diary" not in request
    assert "2025-01-01 Diary" in request
    assert ("Leeks", 12) in listed(blog, "title", "reads")

    blog.write("../site/own/c.md", post("Barns and more", day="2026-03-01"))
    assert "Sheds" in blog.assistant.prompt("")
