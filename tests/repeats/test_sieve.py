import pytest

from blog_topics.models import Blog, Outcome, Post, Run, Selection, Topic
from blog_topics.repeats.archive import Archive, Match
from blog_topics.repeats.sieve import Sieve


def sift(topic, *titles, make_archive=Archive, **known):
    blog = Blog(posts=list(map(Post, titles)), **known)
    return Sieve(blog, make_archive).sift([topic], Selection(), 5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Hard Mode Rust", "Zig's std.Io in Hard Mode"),
        ("Hi，Follow", "有了 Follow，Miniflux 还留着吗？"),
        ("婆婆来带娃的第三年，我们终于不吵了", "婆婆带娃三年，这笔账该怎么算"),
    ],
)
def test_a_title_that_says_something_else_is_kept_and_shows_the_near_post(old, new):
    assert [topic.nearest for topic in sift(Topic(new), old).kept] == [old]


def test_a_title_need_only_add_a_little_to_the_post_that_it_names():
    old, new = "Pruning apple trees", "Pruning apple trees, the aftercare"
    assert [item.match for item in sift(Topic(new), old).dropped] == [old]
    assert [topic.nearest for topic in sift(Topic(new, source=old), old).kept] == [old]


@pytest.mark.parametrize("new", ["【乾貨】會議紀要怎麼寫！", "手把手教你写会议纪要"])
def test_naming_a_post_does_not_excuse_saying_it_again(new):
    old = "会议纪要怎么写"
    assert [item.match for item in sift(Topic(new, source=old), old).dropped] == [old]


def test_a_step_beyond_one_post_may_still_repeat_another():
    first, second = "Pruning old apple trees", "Aftercare when pruning old apple trees in winter"
    selection = sift(Topic("Pruning old apple trees, the aftercare", source=first), first, second)
    assert [item.match for item in selection.dropped] == [second]


def test_a_note_and_an_earlier_suggestion_get_the_whole_check():
    old, new = "Hi，Follow", "有了 Follow，Miniflux 还留着吗？"
    run = Run(1, None, "", [old], [], [], None, {}, {}, None, Outcome())
    assert [item.reason for item in sift(Topic(new), history=[run]).dropped] == ["suggested"]
    assert [item.reason for item in sift(Topic(new, kind="idea"), old).dropped] == ["published"]


def test_a_translation_that_the_embedding_found_is_still_dropped():
    class Translating(Archive):
        def _matches(self, title, ignoring):
            return [Match(old, 0.9) for old in self.titles]

    assert sift(Topic("Writing meeting minutes"), "会议纪要怎么写", make_archive=Translating).dropped


def test_a_topic_from_a_post_whose_title_is_avoided_is_dropped():
    topic = Topic("给阅读器换电池", source="Kindle 传书")
    assert sift(topic, "Kindle 传书", preferences={"avoid": ["kindle"]}).dropped[0].reason == "avoid"
