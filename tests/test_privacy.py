"""What reaches a request, seen from outside. Each post has a word of its own, which is then looked for."""

import json
import random
import re
import shutil
import subprocess

import pytest

from blog_topics.assistant import Assistant
from blog_topics.errors import Problem
from blog_topics.privacy import WINDOW
from blog_topics.reporter import Reporter
from blog_topics.workspace import MEMORY, STATE, Workspace
from conftest import KEY, post
from imports import item, wordpress
from scripted_server import NEW_TITLES, Says, good_run, repeats, topics

LEEKS = post("Leeks", "LEEKWORD likes grit. I'll cover PROMISEWORD traps in a later post.", "2026-03-01")
SHEDS = post("Sheds", "SHEDWORD needs a roof.", "2026-04-01")
DRAFT = post("DRAFTTITLE", "DRAFTWORD is not ready.", draft="true")


@pytest.fixture
def site(blog):
    return blog.link({"leeks.md": LEEKS, "sheds.md": SHEDS, "draft.md": DRAFT})


@pytest.fixture
def shared(blog, site):
    """Everything is approved, and a run with questions was made from it."""
    blog.run("link", "--share", "text")
    blog.assistant.prompt("")
    blog.assistant.answer(json.dumps({"topics": [{"title": "MADEWORD"}], "questions": ["ASKEDWORD?"]}))
    blog.run("adopt", 1)
    return site


def words(text):
    return set(re.findall(r"[A-Z]+(?:WORD|TITLE)", text))


def sent(blog):
    return words(blog.json("prompt").json["prompt"])


def statuses(blog):
    return {entry["title"]: entry["text"] for entry in blog.json("published").json}


def ids(question, *titles):
    return [post.id for post in question.posts if not titles or post.title in titles]


ALL = {"LEEKWORD", "PROMISEWORD", "SHEDWORD", "DRAFTTITLE"}


def test_a_request_for_a_brief_does_not_unflag_the_reply_that_is_awaited(blog, site):
    blog.run("ideas", "add", "Rye bread")
    run = blog.assistant.generate("rye", offline=True)
    blog.run("link", "--share", "text")
    blog.assistant.prompt("leeks")
    blog.run("link", "--share", "titles")
    blog.assistant.brief_prompt("Rye bread", run.run)
    outcome = blog.assistant.answer(json.dumps({"topics": [{"title": "MADEWORD"}]}))
    assert (outcome.direction, outcome.topics[0].title, sent(blog)) == ("leeks", "MADEWORD", set())


def test_what_was_left_out_stays_out_after_clearing_the_memory(blog):
    folder = blog.link({"a.md": post("Leeks"), "b.md": post("DIARYTITLE")}, "--ignore", "b.md")
    blog.run("memory", "clear", "--yes")
    assert blog.json("link", folder).json["ignore"] == ["b.md"]
    assert sent(blog) == set()


def test_a_file_that_is_used_again_for_another_post_is_asked_about(blog):
    blog.link({"next.md": post("Old", "OLDWORD")}, "--share", "text")
    blog.write("../site/next.md", post("Old, retitled", "OLDWORD"))
    assert sent(blog) == {"OLDWORD"}
    blog.assistant.answer(json.dumps({"topics": [{"title": "MADEWORD"}]}))
    blog.write("../site/next.md", post("New", "NEWWORD"))
    assert (statuses(blog), sent(blog)) == ({"New": "unasked"}, {"MADEWORD"})
    blog.write("../site/next.md", post("New", "NEWWORD", private="true"))
    assert sent(blog) == set()


@pytest.mark.parametrize(
    "export",
    [
        "title,status,content\nLeeks,published,Fine.\nShed,private,SHEDWORD",
        "标题\t状态\t正文\nLeeks\t已发布\t不错。\nShed\t私密\tSHEDWORD",
        "内容分析\n标题;状态;正文\nLeeks;已发布;不错。\nShed;私密;SHEDWORD",
        '[{"title": "Leeks"},\n{"title": "Shed", "visibility": "private", "content": "SHEDWORD"}]',
        wordpress("\n", item("Leeks"), "\n", item("Shed", "SHEDWORD", status="private"), "\n"),
    ],
)
def test_a_piped_export_is_read_as_its_file_would_be(blog, export):
    blog.run("import", "-", "--yes", typed=export)
    blog.run("link", "--share", "text")
    assert ("Leeks" in statuses(blog), set(statuses(blog)) <= {"Leeks", "Shed"}, sent(blog)) == (
        True,
        True,
        set(),
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", post("DRAFT - Moving house", "SHEDWORD")),
        ("a.md", post("Moving house - DRAFT", "SHEDWORD")),
        ("a.md", post("密码保护：我的日记", "SHEDWORD")),
        ("a.md", post("【会员专享】模板", "SHEDWORD")),
        ("a.md", post("A", "SHEDWORD", tier="paid")),
        ("a.md", post("A", "SHEDWORD", subscriber_only="true")),
        ("a.md", post("A", "Fine. {# SHEDWORD #}")),
        ("Work in progress/a.md", post("A", "SHEDWORD")),
        ("待发表/a.md", post("A", "SHEDWORD")),
    ],
)
def test_more_ways_to_hide_a_post(blog, name, text):
    blog.link({name: text, "b.md": post("Weekly #12", "LEEKWORD")}, "--share", "text")
    assert (sent(blog), "Weekly #12" in statuses(blog)) == ({"LEEKWORD"}, True)


def test_with_nobody_to_ask_only_titles_go_and_a_notice_says_so(blog, site):
    result = blog.json("prompt")
    assert (words(result.json["prompt"]), result.json["read"], "Leeks" in result.out) == (set(), [], True)
    assert "有 2 篇" in result.err
    assert statuses(blog) == {"Leeks": "unasked", "Sheds": "unasked"}


def test_sharing_approves_and_lists_the_posts_that_are_there_now(blog, site):
    assert all(
        title in blog.run("link", "--share", "text").text for title in ("Leeks", "Sheds", "DRAFTTITLE")
    )
    blog.write("../site/new.md", post("Figs", "FIGWORD", "2026-05-01"))
    assert sent(blog) == ALL
    assert statuses(blog) == {"Leeks": "approved", "Sheds": "approved", "Figs": "unasked"}


def test_the_question_is_asked_once_and_then_only_about_the_new_post(blog, site):
    assistant = blog.assistant
    question = assistant.consent_question("window")
    assert [post.title for post in question.posts] == ["Sheds", "Leeks", "DRAFTTITLE"]
    assistant.give_consent(question.recipient, ids(question), ids(question, "Leeks"))
    assert (sent(blog), assistant.consent_question("window")) == ({"SHEDWORD", "DRAFTTITLE"}, None)
    blog.write("../site/new.md", post("Figs", "FIGWORD", "2026-05-01"))
    assert [post.title for post in assistant.consent_question("window").posts] == ["Figs"]
    blog.run("link", "--share", "text")
    assert sent(blog) == {"SHEDWORD", "DRAFTTITLE", "FIGWORD"}


def test_a_gap_is_not_filled_by_asking_again(blog):
    blog.link({f"{n}.md": post(f"Day {n}", f"Text {n}.", f"2026-01-{n:02}") for n in range(1, 29)})
    assistant = blog.assistant
    question = assistant.consent_question("window")
    assistant.give_consent(WINDOW, ids(question), ids(question)[:3])
    assistant.prompt("")
    assistant.answer(json.dumps({"topics": [{"title": "Rye", "source": question.posts[4].title}]}))
    assert (len(question.posts), len(assistant.posts_in_prompt())) == (10, 7)
    assert assistant.consent_question("window") is None


def test_titles_only_is_remembered_until_a_post_is_switched_on(blog, site):
    assistant = blog.assistant
    assistant.refuse_consent(WINDOW)
    assert (assistant.consent_question("window"), sent(blog)) == (None, set())
    assistant.set_approval(assistant.published("Sheds")[0].id, True)
    assert (sent(blog), bool(assistant.consent_question("window"))) == (set(), True)


def test_each_recipient_is_agreed_to(blog, shared, request):
    server = request.getfixturevalue("server")
    server.script = good_run()
    blog.run("generate")
    blog.run("check", "Grit for leeks")
    blog.run("brief", 1, "--run", 1, "--develop")
    assert (len(server.requests), words(json.dumps(server.requests))) == (3, set())
    assert len(blog.assistant.consent_question("model").posts) == 3


def test_the_review_and_a_brief_quote_only_approved_posts(blog, site, server):
    assistant = blog.assistant
    assistant.give_consent(server.url, [assistant.published("Sheds")[0].id])
    server.script = [topics("Grit for leeks", "A roof for sheds", *NEW_TITLES), repeats()]
    assert "LEEKWORD" in str(assistant.generate("").topics[0].passages)  # on this machine
    assistant.brief(1, develop=True)
    assistant.brief(2, develop=True)
    assert words(server.prompt(1)) == words(json.dumps(server.requests[2:])) == {"SHEDWORD"}


def test_a_refill_does_not_name_a_match_that_stays_at_home(blog, shared, request):
    server = request.getfixturevalue("server")
    blog.assistant.answer(topics("Secret garden walls").content)
    server.script = [topics("Secret garden walls!", "Rye"), repeats(), topics(*NEW_TITLES), repeats()]
    assert blog.json("generate").json["dropped"][0]["match"] == "Secret garden walls"
    assert "Secret garden walls)" not in json.dumps(server.requests)


WITHDRAWALS = {
    "private": lambda blog, site: blog.write(
        "../site/leeks.md", LEEKS.replace("date:", "private: true\ndate:")
    ),
    "draft": lambda blog, site: blog.write("../site/leeks.md", LEEKS.replace("date:", "draft: true\ndate:")),
    "deleted": lambda blog, site: (site / "leeks.md").unlink(),
    "moved away": lambda blog, site: (
        blog.write("../site/private/a.md", LEEKS) and (site / "leeks.md").unlink()
    ),
    "ignored": lambda blog, site: blog.run("link", "--ignore", "leeks.md"),
    "left out": lambda blog, site: blog.assistant.set_approval(
        blog.assistant.published("Leeks")[0].id, False
    ),
}


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_what_was_made_from_a_withdrawn_post_stays_at_home(blog, shared, how):
    assistant = blog.assistant
    assert sent(blog) == ALL | {"MADEWORD"}
    assert assistant.questions(assistant.gate(WINDOW)) == ["ASKEDWORD?"]
    message = {
        "role": "assistant",
        "content": "SAIDWORD",
        "consent_id": assistant.memory.run(1).outcome.consent_id,
    }
    assert assistant.gate(WINDOW).messages([message]) == [{"role": "assistant", "content": "SAIDWORD"}]

    WITHDRAWALS[how](blog, shared)
    blog.run("link", "--share", "text")
    assert sent(blog) == {"SHEDWORD", "DRAFTTITLE"}
    assert (assistant.questions(assistant.gate(WINDOW)), assistant.gate(WINDOW).messages([message])) == (
        [],
        [],
    )
    assert blog.json("prompt", "--like", 1).code == blog.json("prompt", "--brief", 1).code == "like_held_back"
    # The repeat check on this machine still knows it.
    assert assistant.answer(topics("MADEWORD").content).dropped[0].reason == "adopted"


def test_a_withdrawal_is_noticed_once_and_lifting_the_mark_does_not_undo_it(blog, shared):
    WITHDRAWALS["private"](blog, shared)
    assert ["不再允许发送" in blog.json("published").err for _ in range(2)] == [True, False]
    blog.write("../site/leeks.md", LEEKS)
    assert (statuses(blog)["Leeks"], sent(blog)) == ("unasked", {"SHEDWORD", "DRAFTTITLE"})


def test_a_reply_to_a_request_from_before_a_withdrawal_stays_at_home(blog, shared):
    blog.assistant.prompt("")
    WITHDRAWALS["deleted"](blog, shared)
    blog.assistant.answer(topics("LATEWORD", *NEW_TITLES).content)
    assert blog.assistant.more()
    request = blog.assistant.prompt("")
    assert ("LATEWORD" in request, NEW_TITLES[-1] in request) == (False, False)


def test_a_withdrawal_during_a_run_stops_its_next_request(blog, site, server):
    blog.run("link", "--share", "text")
    server.script = [lambda _: WITHDRAWALS["left out"](blog, site) or topics("Grit for leeks", *NEW_TITLES)]
    assert len(blog.assistant.generate("").topics) == 5
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "change", ["edit", "move", "move the folder", "publish the draft", "delete an unsent post"]
)
def test_what_keeps_approval(blog, shared, change):
    if change == "edit":
        blog.write("../site/leeks.md", LEEKS + "More.")
    elif change == "move":
        (shared / "leeks.md").rename(shared / "onions.md")
    elif change == "move the folder":
        blog.run("link", shared.rename(shared.with_name("moved")))
    elif change == "publish the draft":
        blog.write("../site/draft.md", DRAFT.replace("draft: true", "date: 2026-05-01"))
    else:
        figs = blog.write("../site/new.md", post("Figs", "FIGWORD"))
        blog.run("link", "--share", "text")
        figs.unlink()
    assert sent(blog) == ALL | {"MADEWORD"}


def test_a_new_post_under_a_moved_posts_name_is_not_approved(blog, shared):
    (shared / "leeks.md").rename(shared / "onions.md")
    blog.write("../site/leeks.md", post("Figs", "FIGWORD"))
    assert sent(blog) == ALL | {"MADEWORD"}


@pytest.mark.parametrize("how", ["titles", "clear and undo", "clear and backup", "lose the state", "unlink"])
def test_what_ends_all_consent(blog, shared, how):
    backup = blog.read(MEMORY)
    if how == "titles":
        blog.run("link", "--share", "titles")
    elif how == "lose the state":
        (blog.root / STATE).unlink()
    elif how == "unlink":
        blog.run("unlink")
        blog.run("link", shared)
    else:
        blog.run("memory", "clear", "--yes")
        blog.run("memory", "undo") if how == "clear and undo" else blog.write(MEMORY, backup)
    assert (sent(blog), len(blog.json("history").json)) == (set(), 1)
    blog.run("link", "--share", "text")
    assert sent(blog) == ALL


def test_a_run_whose_cards_are_lost_counts_as_made_from_text(blog, shared):
    shutil.rmtree(blog.root / "data/cards")
    blog.run("brief", 1)
    assert sent(blog) == ALL


def test_an_offline_topic_that_is_a_promise_or_a_draft_needs_its_posts_approval(blog, site):
    assert words(str(blog.json("generate").titles)) == {"PROMISEWORD", "DRAFTTITLE"}
    blog.run("adopt", 1, 2)
    blog.run("generate", "--like", 1)
    blog.run("adopt", 1)
    assert sent(blog) == set()
    assert words(json.dumps([run.to_json() for run in blog.assistant.gate(WINDOW).blog.history])) == set()
    blog.run("link", "--share", "text")
    assert "DRAFTTITLE" in blog.assistant.prompt("").partition("## Adopted")[2]


def test_a_key_in_a_post_is_masked(blog):
    blog.link({"a.md": post("Keys", f"Mine was {KEY} once.")}, "--share", "text")
    assert "Mine was *** once." in blog.assistant.prompt("")


def test_a_moved_workspace_works_as_before(blog):
    blog.write("posts/leeks.md", LEEKS)
    blog.assistant.publish("Sheds", text="SHEDWORD needs a roof.")
    blog.run("link", blog.root / "posts", "--share", "text")
    blog.assistant.prompt("")
    blog.assistant.answer(topics("MADEWORD").content)
    stored = "".join(path.read_text(encoding="utf-8") for path in (blog.root / "data").rglob("[!.]*.json"))
    assert blog.root.name not in stored
    moved = Assistant(Workspace(blog.root.rename(blog.root.with_name("elsewhere")), Reporter()))
    assert words(moved.prompt("")) == {"LEEKWORD", "PROMISEWORD", "SHEDWORD", "MADEWORD"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("gitignore", [None, "public/"])
def test_git_takes_nothing_private_from_the_bloggers_own_repository(blog, server, gitignore):
    if gitignore:
        blog.write(".gitignore", gitignore)
    blog.assistant.publish("Sheds", text="SHEDWORD needs a roof.")
    server.script = good_run()
    for command in (["link", "--share", "text"], ["generate"], ["lately", "add", "Dug"], ["brief", 1]):
        assert blog.run(*command).status == 0
    subprocess.run(["git", "init", "-q"], cwd=blog.root, check=True)
    listed = subprocess.run(
        ["git", "status", "-suall"], cwd=blog.root, capture_output=True, check=True
    ).stdout
    assert listed.decode("utf-8").split()[1::2] == [".gitignore", "data/published-topics.md"]
    assert blog.read(".gitignore").startswith(gitignore or "#")


# Any sequence of edits, imports, approvals and withdrawals


class World:
    """What the blogger has done, kept apart from the program. Its model repeats every secret word."""

    def __init__(self, blog, server, chance):
        self.blog, self.server, self.chance = blog, server, chance
        self.files = {}  # the name of each post's file; None for an imported one
        self.marked, self.approved, self.agreed = set(), set(), set()
        self.made = {}  # the posts behind each word that the model has made up
        self.spoiled = set()  # the words that were made from a post which has since lost its approval
        self.seen = self.count = 0
        self.leaks = []
        blog.link({"first.md": post("Post 0", "Garden TEXT0X.", "2026-01-01")})
        self.files[0] = "first.md"
        server.script = [lambda request: Says(self.reply("the API", json.dumps(request)))]

    def reply(self, recipient, request):
        """Checks a request, and answers it."""
        posts, made = set(map(int, re.findall(r"TEXT(\d+)X", request))), set(re.findall(r"MADE\d+X", request))
        allowed = self.approved if recipient in self.agreed else set()
        posts = posts.union(*(self.made[word] for word in made))
        self.leaks += [(recipient, posts - allowed, made & self.spoiled)] * bool(
            posts - allowed or made & self.spoiled
        )
        self.seen += bool(posts)
        self.made[word := f"MADE{len(self.made)}X"] = posts
        title = f"{word} {self.chance.choice(NEW_TITLES)}"
        return json.dumps({"topics": [{"title": title}], "questions": ["And?"], "repeats": []})

    def lose(self, numbers):
        self.approved -= numbers
        self.spoiled.update(word for word, posts in self.made.items() if posts & numbers)

    def save(self, number):
        body = (
            f"Garden TEXT{number}X. I'll cover TEXT{number}X hedges in a later post. {'More. ' * self.count}"
        )
        day, is_marked = f"2026-01-{number + 1:02}", number in self.marked
        if name := self.files[number]:
            mark = {self.chance.choice(["private", "draft"]): "true"} if is_marked else {}
            self.blog.write(f"../site/{name}", post(f"Post {number}", body, day, **mark))
        else:
            row = {"title": f"Post {number}", "date": day, "content": body}
            export = self.blog.write(
                "../export.json", json.dumps([row | {"status": "private" if is_marked else "publish"}])
            )
            self.blog.assistant.import_posts(self.blog.assistant.preview_import([str(export)]))

    def step(self):
        assistant, number = self.blog.assistant, self.chance.choice(list(self.files))
        self.count += 1
        actions = "add edit mark lift move switch switch share ask ask titles clear "
        actions += "window window api api like brief"
        match self.chance.choice(actions.split()):
            case "add":
                new = max(self.files) + 1
                self.files[new] = self.chance.choice([None, f"{new}.md"])
                self.save(new)
            case "edit":
                self.save(number)
            case "mark":
                self.marked.add(number)
                self.lose({number})
                self.save(number)
            case "lift":
                self.marked.discard(number)
                self.save(number)
            case "move" if self.files[number]:
                site = self.blog.root.parent / "site"
                self.files[number] = (site / self.files[number]).rename(site / f"moved-{self.count}.md").name
            case "switch" if number not in self.marked:
                (found,) = [post for post in assistant.published() if post.title == f"Post {number}"]
                assistant.set_approval(found.id, is_on := self.chance.random() < 0.5)
                self.approved.add(number) if is_on else self.lose({number})
            case "share":
                self.approved.update(
                    int(post.title[5:]) for post in assistant.share(text=True) if not post.draft
                )
                self.agreed = {WINDOW, "the API"}
            case "ask" if question := assistant.consent_question("window"):
                chosen = [post for post in question.posts if self.chance.random() < 0.7]
                assistant.give_consent(WINDOW, [post.id for post in chosen])
                self.approved.update(int(post.title[5:]) for post in chosen if not post.draft)
                self.agreed.add(WINDOW)
            case "titles" | "clear" as how if self.chance.random() < 0.4:
                assistant.share(text=False) if how == "titles" else (
                    assistant.memory.clear(),
                    assistant.memory.undo(),
                )
                self.lose(set(self.files))
                self.agreed = set()
            case "window":
                assistant.answer(self.reply(WINDOW, assistant.prompt("garden")))
            case "api":
                assistant.generate("garden", count=1, offline=self.chance.random() < 0.3)
                assistant.mark(self.chance.choice(["adopted", "rejected"]), [1])
            case "like":
                assistant.answer(self.reply(WINDOW, assistant.prompt("", like=1)))
            case "brief":
                self.reply(WINDOW, assistant.brief_prompt(1))
        gate = assistant.gate(WINDOW, with_leads=True)
        self.reply(
            WINDOW,
            str([[run.to_json() for run in gate.blog.history], [lead.to_json() for lead in gate.blog.leads]]),
        )


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(3, 12))]
)
def test_no_request_holds_unapproved_text_or_anything_made_from_it(blog, server, seed):
    world = World(blog, server, random.Random(seed))
    for _ in range(60):
        try:
            world.step()
        except Problem as problem:
            assert problem.code in ("no_runs", "like_held_back")
    assert world.leaks == []
    assert not world.approved & world.marked
    assert world.seen  # or it would prove nothing
