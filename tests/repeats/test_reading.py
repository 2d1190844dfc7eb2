"""Which posts a request reads, and where the blog touches a subject."""

import json
from pathlib import Path

import pytest

from blog_topics.topics.cards import describe_verdict
from conftest import post

FILLER = "The weather was fine and nothing else happened. " * 200


def linked(blog, posts, *options):
    """From the oldest to the newest, a day apart. Each is a title, or a title and its text."""
    pairs = [(entry, FILLER) if isinstance(entry, str) else entry for entry in posts]
    files = {
        f"{place}.md": post(json.dumps(title), text, f"2024-{place // 28 + 1:02}-{place % 28 + 1:02}")
        for place, (title, text) in enumerate(pairs)
    }
    blog.link(files, *(options or ("--share", "text")))
    return blog.assistant


def read(assistant, direction="", **wanted):
    assistant.prompt(direction, **wanted)
    return assistant.posts_in_prompt()


OTHERS = [
    f"On {word}"
    for word in ["leeks", "bees", "boats", "maps", "clocks", "kites", "ferns", "owls", "socks", "jam"]
]


@pytest.mark.parametrize("name", ["The shed, part {}", "Diary 2024-03-1{}", "Weekly notes"])
def test_no_series_crowds_out_the_rest(blog, name):
    series = [name.format(number) for number in range(1, 9)]
    assistant = linked(blog, [*OTHERS, *series])
    titles = read(assistant)
    assert titles[0] == series[-1]
    assert 3 * sum(title in series for title in titles) <= len(titles)
    assert read(assistant, short=True) == [series[-1], "On jam", "On socks"]


def test_a_blog_that_is_one_series_is_read_from_its_newest(blog):
    issues = [f"Weekly #{number}" for number in range(1, 46)]
    assert read(linked(blog, [*OTHERS, *issues]))[:6] == issues[:-7:-1]


def test_the_newest_and_the_nearest_stay_on_a_second_run(blog):
    assistant = linked(blog, OTHERS)
    before = read(assistant, "bees")
    sources = ["On jam", "On socks", "On bees", "On ferns"]
    topics = [{"title": title, "source": source} for title, source in zip("甲乙丙丁", sources, strict=True)]
    assert len(assistant.answer(json.dumps({"topics": topics})).topics) == 4
    after = read(assistant, "bees")
    assert before[:5] == ["On jam", "On bees", "On socks", "On owls", "On ferns"]
    assert after[:5] == ["On jam", "On bees", "On socks", "On owls", "On kites"]


def test_a_short_request_reads_the_newest_the_best_liked_and_the_nearest(blog):
    files = {
        f"{place}.md": post(title, FILLER, f"2024-01-1{place}", reads=9000 if title == "On maps" else 100)
        for place, title in enumerate(OTHERS)
    }
    blog.link(files, "--share", "text")
    assert read(blog.assistant, "bees", short=True) == ["On jam", "On maps", "On bees"]


def test_each_part_of_a_direction_is_read(blog):
    docker = [(f"Docker {word}", "Docker has a network. " + FILLER) for word in ("logs", "images", "costs")]
    network = [("Network bridges", "Docker makes one. " + FILLER)]
    titles = read(linked(blog, [*network, *docker, *OTHERS]), "Docker network", short=True)
    assert sorted(titles) == ["Docker costs", "Network bridges", "On jam"]


def test_a_post_about_the_direction_is_nearer_than_one_that_mentions_it(blog):
    posts = [("Spring", "The compost is warm. " * 400), ("Autumn", "I have compost. " + FILLER), *OTHERS]
    assert read(linked(blog, posts), "compost", short=True) == ["On jam", "Spring", "On socks"]


def test_a_post_that_avoid_names_by_its_title_is_not_read(blog):
    assistant = linked(blog, OTHERS)
    assistant.memory.update_preferences({"avoid": ["jam"]})
    assert read(assistant, short=True) == ["On socks", "On owls", "On ferns"]


def test_passages_are_found_in_the_few_approved_posts(blog):
    loud = [(f"Compost {word}", "Compost heaps need turning. " * 4000) for word in ("bins", "worms")]
    assistant = linked(blog, [("A quiet day", "Compost heaps. " + FILLER), *loud], "--share", "titles")
    assistant.give_consent("chat window", [assistant.published("quiet")[0].id])
    found = assistant.gate("chat window").blog.passages("compost heaps")
    assert [passage.title for passage in found] == ["A quiet day"]


def passages(assistant, title):
    return [found.title for found in assistant.check([title], offline=True)[0].passages]


def test_a_post_titled_for_the_subject_comes_first(blog):
    aside = ("A year in review", "I scale nodes and clusters with Zephyr.")
    titled = ("Zephyr", "It can scale nodes, and it does so well enough for most of my work at home.")
    assistant = linked(blog, [titled, aside, *OTHERS])
    assert passages(assistant, "Scale nodes and clusters with Zephyr") == ["Zephyr", "A year in review"]


def test_minor_words_and_a_word_in_passing_show_no_passage(blog):
    learner = ("上架记", "新手要多学一点。\n\n" * 120)
    assistant = linked(blog, [learner, ("周末", "我擦了书桌。"), *OTHERS])
    assert (passages(assistant, "新手怎么学做红烧肉"), passages(assistant, "我的书桌")) == ([], [])


UNTAGGED = Path(__file__).parent.parent / "samples" / "untagged.txt"


def test_a_subject_is_answered_with_its_posts(blog):
    titles = UNTAGGED.read_text(encoding="utf-8").splitlines()
    blog.publish(*titles)
    subject, title = blog.assistant.check(["理财", "用基金定投给孩子攒学费"], offline=True)
    assert (sorted(subject.related), title.related) == (sorted(titles[:8]), [])
    assert all(title in describe_verdict(subject) for title in titles[:8])


def test_subjects_may_be_verbs_or_one_letter(blog):
    blog.publish(*UNTAGGED.read_text(encoding="utf-8").splitlines(), "R 画图", "用R算账", "我喜欢 R")
    found = [(subject.name, len(subject.posts)) for subject in blog.assistant.subjects(5)]
    assert found == [("理财", 8), ("减肥", 6), ("装修", 5), ("旅游", 4), ("R", 3)]
