"""The routes that bring posts in, connect a model, ask questions, and give the blogger the last word."""

import json
import re
import threading
from datetime import date, timedelta

import pytest

from blog_topics import resources
from blog_topics.posts.linking import FolderLink
from blog_topics.reporter import Reporter
from blog_topics.web.app import create_app
from blog_topics.workspace import IDEAS, LATELY, MEMORY, POSTS, PUBLISHED
from conftest import KEY, post
from scripted_server import NEW_TITLES, Raw, Says, ScriptedServer, refuses, topics

SENTENCE = "My rye starter sulks every winter, and nobody has told me why."
FEED = f"""<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Bread</title>
<item><title>Feeding a rye starter</title><pubDate>Sun, 01 Mar 2026 08:00:00 GMT</pubDate>
<content:encoded><![CDATA[<p>{SENTENCE * 8}</p>]]></content:encoded></item></channel></rss>"""
PLAN = {
    "titles": ["A warm shelf"],
    "claim": "Warmth matters",
    "outline": ["Measure"],
    "to_find_out": ["How cold?"],
}


class Page:
    """The routes, called with the token as the page calls them."""

    def __init__(self, blog):
        self.app = create_app(blog.root, "en", Reporter())
        self.client = self.app.test_client()
        self.client.environ_base["HTTP_X_TOKEN"] = self.app.config["TOKEN"]

    def get(self, route):
        return self.client.get(f"/api/{route}").json

    def post(self, route, **body):
        """A job is waited for. Gives its result, or its `error`."""
        answer = self.client.post(f"/api/{route}", json={"asks": True} | body)
        if answer.status_code != 202:
            return answer.json
        for job in self.app.extensions["jobs"].running():
            job.join()
        job = self.get("jobs")[answer.json["kind"]]
        return job.get("result", job)

    def upload(self, data, **query):
        sent = {"data": data.encode(), "content_type": "application/octet-stream"}
        return self.client.post("/api/import", query_string={"name": "feed.xml", **query}, **sent).json

    def paste(self, *titles, **more):
        self.post("prompt")
        return self.post(
            "answer", reply=json.dumps({"topics": [{"title": title} for title in titles], **more})
        )


@pytest.fixture
def page(blog):
    return Page(blog)


def titles_of(run):
    return [card["title"] for card in run["cards"]]


def saved_texts(blog):
    return [path.read_text(encoding="utf-8") for path in blog.root.glob(f"{POSTS}/*.md")]


# Bringing posts in


def test_an_upload_saves_text_only_when_it_says_so(blog, page):
    assert page.upload(FEED, text="true")["texts"] == 1
    assert (page.upload(FEED, add="true")["added"], saved_texts(blog), page.get("link")["path"]) == (
        1,
        [],
        None,
    )
    assert page.upload(FEED, add="true", text="true")["texts"] == 1
    assert [SENTENCE in text for text in saved_texts(blog)] == [True]
    assert page.post("prompt")["error"]["code"] == "consent_needed"
    assert SENTENCE not in page.post("prompt", asks=False)["prompt"]  # as a script that knows of no question


def test_an_address_is_fetched_once_and_only_with_the_token(blog, page, monkeypatch):
    fetched = []

    def serve_the_feed(handler):
        fetched.append(handler.path)
        handler._send(Raw(FEED, headers={"Content-Type": "application/rss+xml"}))

    monkeypatch.setattr("scripted_server._Handler.do_GET", serve_the_feed)
    with ScriptedServer() as site:
        address, stranger = f"{site.origin}/feed.xml", page.app.test_client()
        body = dict.fromkeys(("where", "path", "direction", "title"), address)
        for rule in page.app.url_map.iter_rules():
            stranger.post(re.sub("<.*>", "adopt", rule.rule), json=body)
        page.upload(address, name=address, add="true", text="true")
        assert fetched == []
        assert page.post("source", where=address, titles_only=True)["texts"] == 0
        assert (page.post("source", where=address)["texts"], saved_texts(blog)) == (1, [])
        fetched.clear()
        assert (page.post("add")["added"], fetched) == (1, [])
    assert [SENTENCE in text for text in saved_texts(blog)] == [True]
    assert page.post("add")["error"]["code"] == "bad_page_request"


def test_a_typed_folder_is_linked_and_a_typed_file_is_previewed(blog, page):
    assert page.post("source", where=str(blog.write("../feed.xml", FEED)))["awaits_add"]
    assert page.post("source", where=str(blog.root / "missing"))["error"]["code"] == "not_found"
    site = blog.write("../site/rye.md", post("Rye")).parent
    assert page.post("source", where=f'"{site}"')["posts"] == 1


def test_a_pasted_article_is_listed_and_saved(blog, page):
    assert "error" in page.post("article", title=" ", text=SENTENCE)
    assert not (blog.root / PUBLISHED).exists()
    page.post("article", title="../Rye", text=SENTENCE)
    assert ([SENTENCE in text for text in saved_texts(blog)], "Rye" in blog.read(PUBLISHED)) == ([True], True)


def test_the_question_counts_and_lists_posts_and_a_folder_can_be_left_out(blog, page):
    blog.link(
        {"mine/a.md": post("Mine"), "mine/b.md": post("Locked", password="x1"), "clips/c.md": post("Theirs")}
    )
    assert re.search(r"\b2\b.*\b1\b", page.post("prompt")["error"]["message"].replace("\n", " "))
    lists = page.get("reading")
    assert (len(lists["read"]), ["Locked" in line for line in lists["withheld"]]) == (2, [True])
    (pattern,) = page.post("leave-out", path="clips")["ignore"]
    assert "Theirs" not in str(page.get("reading"))
    assert page.post("put-back", pattern=pattern)["posts"] == 3


def test_a_run_waits_for_a_link_that_is_being_read(blog, page, monkeypatch):
    blog.write(IDEAS, "- Feeding a rye starter\n")
    site = blog.write("../site/rye.md", post("Feeding a rye starter")).parent
    release, link = threading.Event(), FolderLink.link
    monkeypatch.setattr(FolderLink, "link", lambda *given: release.wait(60) and link(*given))
    assert page.client.post("/api/source", json={"where": str(site)}).status_code == 202
    threading.Timer(0.3, release.set).start()
    run = page.post("run", direction="rye", offline=True)
    assert "Feeding a rye starter" not in titles_of(run)


# The model


def test_a_model_is_tried_and_saved_and_its_key_never_comes_back(blog, page):
    with ScriptedServer() as server:
        server.script = [refuses(401, f"Incorrect API key provided: {KEY}")]
        failed = page.post("model", url=server.url, key=KEY)
        assert (failed["error"]["code"], (blog.root / ".env").exists()) == ("wrong_key", False)
        server.script = [Says("Hello")]
        saved = page.post("model", url=server.url, key=f" {KEY}\n")
    assert (f"={KEY}\n" in blog.read(".env"), page.get("state")["model"]) == (True, "first-model")
    seen = [failed, saved, page.get("state"), page.get("settings"), page.client.get("/").text]
    assert KEY[3:] not in str(seen)


def test_a_changed_address_never_keeps_the_old_key(blog, server, page):
    with ScriptedServer() as other:
        other.script = [Says("Hello")]
        assert "error" not in page.post("model", url=other.url, model="m")
        assert (len(other.headers), KEY in str([dict(sent) for sent in other.headers])) == (1, False)
    assert KEY not in blog.read(".env")


@pytest.mark.parametrize(
    ("body", "code"),
    [({"url": "https://api.example.invalid/v1"}, "key_needed"), ({"url": KEY}, "key_misplaced")],
)
def test_a_connection_that_cannot_work_changes_nothing(blog, server, page, body, code):
    before = blog.read(".env")
    assert (page.post("model", **body, model="m", untried=True)["error"]["code"], blog.read(".env")) == (
        code,
        before,
    )


# The window, the questions, and the last word


def test_the_way_and_the_short_request_are_remembered(blog, page):
    assert page.post("way", way="elsewhere")["error"]["code"] == "bad_page_request"
    page.post("way", way="offline", short=True)
    assert [Page(blog).get("state")[key] for key in ("way", "short")] == ["offline", True]
    blog.publish(*(f"A long title about the {number}th loaf that I baked" for number in range(3000)))
    assert len(page.post("prompt", short=True)["prompt"]) * 2 < len(page.post("prompt")["prompt"])


def test_unused_candidates_come_before_a_new_request(page):
    first = page.paste(*NEW_TITLES)
    assert (titles_of(first), page.get("state")["run"]["unused"]) == (NEW_TITLES[:5], 3)
    second = page.post("more", run=first["run"])
    assert titles_of(second) == NEW_TITLES[5:]
    assert page.post("more", run=second["run"])["error"]["code"] == "none_left"


def test_an_answer_closes_its_question_and_reaches_the_next_request(blog, page):
    blog.publish("Feeding a rye starter")
    asked = ["What did you bake this month?", "What went wrong?"]
    run = page.paste(questions=asked)
    assert (run["cards"], page.get("state")["questions"]) == ([], asked)
    assert page.post("lately", question=asked[0], text="Bagels, twice")["added"]
    assert (page.get("state")["questions"], asked[0] in blog.read(LATELY)) == (asked[1:], False)
    assert "Bagels, twice" in page.post("prompt")["prompt"]


def test_a_brief_is_developed_only_when_that_is_asked_for(blog, server, page):
    topic = {"run": page.paste(*NEW_TITLES)["run"], "title": NEW_TITLES[1]}
    server.requests.clear()
    server.script = [Says(json.dumps(PLAN))]
    assert (PLAN["claim"] in blog.read(page.post("brief", **topic)["output"]), server.requests) == (False, [])
    assert PLAN["claim"] in blog.read(page.post("brief", **topic, develop=True)["output"])
    assert NEW_TITLES[1] in page.post("prompt", **topic, brief=True)["prompt"]
    reply = json.dumps(PLAN | {"claim": "From the window"})
    assert "From the window" in blog.read(page.post("answer", reply=reply, brief=True)["output"])


def test_a_dropped_candidate_is_taken_back_and_published_is_undone(blog, page):
    blog.publish("Feeding a rye starter | 2020-01-01")
    run = page.paste("Feeding a rye starter!", *NEW_TITLES)
    kept = page.post("take-back", run=run["run"], title=run["dropped"][0]["title"])
    assert (titles_of(kept)[-1], kept["dropped"]) == ("Feeding a rye starter!", [])

    topic = {"run": run["run"], "title": NEW_TITLES[0]}
    page.post("mark", **topic, mark="adopted")
    page.post("publish", **topic, published_as="Tomatoes in pots")
    assert page.get("runs/1")["cards"][0]["published"]["as"] == "Tomatoes in pots"
    assert [queued["title"] for queued in page.post("unpublish", **topic)["queue"]] == [NEW_TITLES[0]]
    blog.publish(f"A later post | {date.today() + timedelta(days=1)}")
    assert page.get("queue")["published_since"] == ["A later post"]


def test_a_dismissed_idea_is_not_listed_and_stays_in_its_file(blog, page):
    blog.write(IDEAS, "- Buy milk\n")
    assert page.post("dismiss", id=page.get("leads")["leads"][0]["id"])["dismissed"] == ["Buy milk"]
    assert (page.get("leads")["leads"], blog.read(IDEAS)) == ([], "- Buy milk\n")


# What the page says


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("en-GB,zh;q=0.5", "en"), ("zh-TW,en;q=0.5", "zh"), ("fr,zh;q=0.5", "zh"), ("fr", "en")],
)
def test_the_browsers_language_and_then_the_chosen_one(blog, page, accepted, language):
    def shown(query=""):
        text = page.client.get(f"/{query}", headers={"Accept-Language": accepted}).text
        return re.search(r'<html lang="(\w+)"', text)[1]

    other = "zh" if language == "en" else "en"
    assert [shown(), shown(f"?lang={other}"), shown()] == [language, other, other]


def test_a_run_with_no_topics_gives_its_own_cause(blog, server, page):
    blog.publish(*NEW_TITLES)
    server.script = [topics(*NEW_TITLES)]
    run = page.post("run")
    assert (run["cards"], {item["title"] for item in run["dropped"]}, bool(run["notes"])) == (
        [],
        set(NEW_TITLES),
        True,
    )


def test_a_damaged_memory_is_described_in_plain_words(blog, page):
    blog.write(MEMORY, "{,}")
    state = page.get("state")
    assert (state["has_last_good"], "line 1" in state["damage"], "JSONDecode" in state["damage"]) == (
        False,
        True,
        False,
    )


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("area", ["page", "core", "folder", "archives", "leads", "models", "plumbing"])
def test_no_message_that_the_page_can_show_names_a_menu_number_or_a_flag(language, area):
    only_at_a_terminal = {"port_taken", "usage", "unexpected", "missing_library", "no_answer", "not_a_folder"}
    wrong = [
        key
        for texts in resources.read_table(f"messages/{language}/{area}").values()
        for key, text in texts.items()
        if re.search(r"`|--\w|(menu|菜单) ?\d", text) and key not in only_at_a_terminal
    ]
    assert wrong == []
