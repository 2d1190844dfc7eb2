"""The routes behind the token, and what the released ones hold back without it."""

import io
import json
import re
import socket
import threading
import time
import zipfile
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

import pytest
from werkzeug.serving import BaseWSGIServer

from blog_topics.reporter import Reporter
from blog_topics.text import limits
from blog_topics.web import app as serving
from blog_topics.web.app import create_app
from blog_topics.workspace import IDEAS, MEMORY, PUBLISHED
from conftest import Recorder, post
from packing import workbook as make_workbook
from scripted_server import NEW_TITLES, good_run, topics

SECRET = "zucchini"
SITE = {
    "rye.md": post(
        "Feeding a rye starter",
        f"Feeding a rye starter takes {SECRET} water and patience. "
        f"I will write about {SECRET} loaves next time.",
        "2026-03-01",
    ),
    "draft.md": post(f"A {SECRET} draft", f"Half a thought on {SECRET}.", draft="true"),
}
MISTYPED = '{\n  "preferences": {"tone": "dry",}\n}'


@pytest.fixture
def stranger(blog):
    return create_app(blog.root, "en", Reporter()).test_client()


@pytest.fixture
def client(stranger):
    client = stranger.application.test_client()
    client.environ_base["HTTP_X_TOKEN"] = stranger.application.config["TOKEN"]
    return client


def ended(client, kind="run"):
    while (job := client.get("/api/jobs").json[kind])["state"] == "running":
        time.sleep(0.02)
    return job


def run(client, **order):
    assert client.post("/api/run", json=order).status_code == 202
    return ended(client)["result"]


def upload(client, data, name, **query):
    return client.post(
        "/api/import",
        data=data,
        content_type="application/octet-stream",
        query_string={"name": name, **query},
    )


def test_every_new_route_needs_the_token_and_its_own_site(stranger, client):
    released = {"/", "/static/<path:filename>", "/outputs/<name>", "/api/<any(adopt, reject):action>"}
    released |= {f"/api/{name}" for name in ("blog", "progress", "generate", "check")}
    rules = [rule for rule in client.application.url_map.iter_rules() if rule.rule not in released]
    assert len(rules) > 20
    for rule in rules:
        asked = {"path": re.sub("<.*>", "1", rule.rule), "method": max(rule.methods - {"OPTIONS", "HEAD"})}
        for query in ({}, {"token": ""}, {"token": "0" * 32}, {"token": "令牌"}):
            assert stranger.open(**asked, json={}, query_string=query).json["error"]["code"] == "no_token"
        for header in ({"Host": "other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
            assert client.open(**asked, json={}, headers=header).status_code == 403, rule


def test_the_token_comes_from_the_address_and_is_not_given_away(stranger):
    token = stranger.application.config["TOKEN"]
    assert stranger.get(f"/api/state?token={token}").status_code == 200
    page = stranger.get("/").text
    assert ("http://localhost/?token=" in page, token in page) == (True, False)


def test_a_form_cannot_upload(client):
    assert client.post("/api/import?add=true", data="- A title", content_type="text/plain").status_code == 403


@pytest.mark.parametrize("is_unlinked", [False, True])
def test_released_routes_hold_back_the_folders_text(blog, stranger, client, is_unlinked):
    blog.link(SITE, "--share", "text")
    blog.write(IDEAS, "- Feeding a rye starter with patience and cold water\n")
    result = run(client)
    brief = client.post("/api/brief", json={"run": 1, "title": f"A {SECRET} draft"}).json["output"]
    assert SECRET in client.get(f"/{result['output']}").text
    assert SECRET in client.post("/api/check", json={"title": "rye starter water"}).text
    if is_unlinked:
        client.post("/api/unlink", json={})

    generated = stranger.post("/api/generate", json={"direction": "rye starter"})
    answers = [
        generated,
        stranger.get(f"/{generated.json['output']}"),
        stranger.get(f"/{result['output']}"),
        stranger.post("/api/check", json={"title": "rye starter water"}),
        stranger.post("/api/adopt", json={"run": 1, "number": 1}),
        stranger.get("/api/blog"),
    ]
    assert [(answer.status_code, SECRET in answer.text) for answer in answers] == [(200, False)] * 6
    assert (stranger.get(f"/{brief}").status_code, client.get(f"/{brief}").status_code) == (403, 200)


def test_files_with_quotations_stay_private_after_memory_is_cleared(blog, stranger, client):
    plain = [blog.json(*step).json["output"] for step in (["generate", "Node.js"], ["brief", 1])]
    assert [stranger.get(f"/{name}").text for name in plain] == [blog.read(name) for name in plain]
    blog.assistant.memory.clear()
    assert [stranger.get(f"/{name}").status_code for name in plain] == [200, 200]
    blog.link(SITE)
    quoting = [blog.json(*step).json["output"] for step in (["generate"], ["brief", 1])]
    blog.assistant.memory.clear()
    assert [SECRET in client.get(f"/{name}").text for name in quoting] == [True, True]
    assert [stranger.get(f"/{name}").status_code for name in quoting] == [403, 403]


def test_without_the_token_a_model_gets_no_text_to_repeat(blog, server, stranger):
    blog.link(SITE, "--share", "text")
    server.script = good_run()
    assert len(stranger.post("/api/generate", json={"direction": "rye"}).json["topics"]) == 5
    assert SECRET not in json.dumps(server.requests)


def test_the_sample_is_whole_without_the_token(blog, stranger):
    blog.use_sample()
    result = stranger.post("/api/generate", json={"direction": ""}).json
    assert any(topic["quote"] and topic["path"] for topic in result["topics"])
    assert stranger.get(f"/{result['output']}").data == blog.outputs[0].read_bytes()


def test_each_recipient_is_asked_about_once(blog, server, client):
    blog.link(SITE)
    server.script = good_run()
    assert run(client, offline=True)["is_offline"]
    for route in ("run", "verdict"):
        asked = client.post(f"/api/{route}", json={"title": "x"} if route == "verdict" else {})
        assert (asked.status_code, asked.json["error"]["code"], server.requests) == (
            409,
            "consent_needed",
            [],
        )
    assert client.post("/api/share", json={"whom": "another.example", "text": True}).status_code == 400
    client.post("/api/share", json={"whom": asked.json["error"]["whom"], "text": True})
    run(client)
    assert SECRET in server.prompt(0)

    window = client.post("/api/prompt", json={}).json["error"]["whom"]
    client.post("/api/share", json={"whom": window, "text": False})
    assert SECRET not in client.post("/api/prompt", json={}).json["prompt"]
    assert [entry["text"] for entry in client.get("/api/settings").json["sharing"]] == [True, False]


def test_a_mistyped_memory_is_replaced_only_by_choice(blog, server, stranger, client):
    title = run(client, offline=True, direction="tea")["cards"][0]["title"]
    blog.write(MEMORY, MISTYPED)
    refused = [
        stranger.post("/api/adopt", json={"run": 1, "number": 1}),
        stranger.post("/api/generate", json={"direction": "x"}),
        client.post("/api/preferences", json={"changes": {"tone": "warm"}}),
        client.post("/api/answer", json={"reply": "1. a\n2. b"}),
        *(
            client.post(f"/api/{route}", json={"run": 1, "title": title, "mark": "adopted"})
            for route in ("mark", "brief", "publish", "run", "prompt")
        ),
    ]
    assert {(r.status_code, "line 2, column" in r.json["error"]["message"]) for r in refused} == {(409, True)}
    assert (blog.read(MEMORY), server.requests, len(blog.outputs)) == (MISTYPED, [], 1)
    assert all("line 2, column" in stranger.get("/api/blog").json["warnings"][0] for _ in range(2))

    assert ".bak" in client.post("/api/recover", json={}).json["text"]
    assert stranger.post("/api/adopt", json={"run": 1, "number": 1}).json["adopted"] == [title]


def test_a_topic_that_was_edited_away_is_not_marked(blog, client):
    run(client, direction="tea")
    answer = client.post("/api/mark", json={"run": 1, "title": "Something else", "mark": "adopted"})
    assert (answer.status_code, blog.memory["history"][0]["adopted"]) == (409, [])


def test_notices_stay_with_their_own_request(blog, server, client):
    draft, review = good_run()
    release = threading.Event()
    server.script = [lambda _: release.wait(60) and draft, review]
    client.post("/api/run?lang=zh", json={})
    assert server.was_asked.wait(60)
    assert client.post("/api/ideas", json={"text": "Cold brew"}).json["text"] == "Noted: Cold brew"
    release.set()
    notices = "\n".join(ended(client)["result"]["notices"])
    assert ("准备写入：outputs/" in notices, IDEAS in notices) == (True, False)


def test_a_run_with_no_notes_lists_none(blog, server, client):
    blog.write(IDEAS, f"- A private {SECRET} idea\n")
    server.script = [topics(*NEW_TITLES)]
    assert SECRET not in blog.read(run(client, direction="tea", no_notes=True)["output"])


def test_malformed_lines_are_reported(blog, client):
    blog.write(MEMORY, '{\n"preferences": {\n"avoid": {"a": 1}}}')
    blog.write(PUBLISHED, "- Tea | 2026-01-01\n- Coffee | 2026-13-45\n<<<<<<< HEAD\n")
    warnings = "\n".join(client.get("/api/state").json["warnings"])
    assert all(f"{name}, line {n}" in warnings for name, n in [(MEMORY, 3), (PUBLISHED, 2), (PUBLISHED, 3)])


def test_a_folder_that_has_gone_can_still_be_unlinked(blog, client):
    site = blog.link(SITE)
    site.rename(site.with_name("moved"))
    for index in blog.root.glob("data/.cache/index-*"):
        index.unlink()
    assert "has gone" in client.get("/api/state").json["warnings"][0]
    assert client.post("/api/unlink", json={}).json["unlinked"]


@pytest.mark.parametrize(
    ("name", "code"), [("rye.md", "link_is_a_file"), ("missing", "not_found"), ("empty", "nothing_to_link")]
)
def test_only_a_folder_of_posts_is_linked(blog, client, name, code):
    blog.write("../rye.md", SITE["rye.md"])
    blog.write("../empty/passwords.json", "{}")
    answer = client.post("/api/link", json={"path": str(blog.root.parent / name)})
    assert (answer.status_code, answer.json["error"]["code"]) == (422, code)


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("export/posts.csv", "title,date\n泡茶,2026-01-02\n")
    return data.getvalue()


def workbook():
    return make_workbook(A=[["title", "date"], ["泡茶", "2026-01-02"]])


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("../../posts.csv", lambda: "标题,日期\r\n泡茶,2026-01-02\r\n".encode("gb18030")),
        ("export.zip", zipped),
        ("posts.xlsx", workbook),
    ],
)
def test_an_upload_is_added_and_neither_kept_nor_remembered(blog, client, name, make):
    assert upload(client, make(), name).json["new"] == 1
    assert not (blog.root / PUBLISHED).exists()
    assert upload(client, make(), name, add="true").json["added"] == 1
    assert "- 泡茶 | 2026-01-02" in blog.read(PUBLISHED)
    kept = [path.name for path in blog.root.parent.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert kept == ["published-topics.md"]


def test_an_upload_has_a_limit_of_its_own(client, monkeypatch):
    data = b"Tea\n" + b"\n" * limits.MEGABYTE
    assert upload(client, data, "a.txt").json["new"] == 1
    monkeypatch.setattr(limits, "EXPORT_BYTES", limits.MEGABYTE)
    answer = upload(client, data, "a.txt")
    assert (answer.status_code, "1 MB" in answer.json["error"]["message"]) == (413, True)


def test_a_post_that_looks_like_a_queued_topic_is_asked_about_once(blog, client):
    blog.write(IDEAS, "- Brewing oolong tea at home\n")
    run(client)
    client.post("/api/mark", json={"run": 1, "title": "Brewing oolong tea at home", "mark": "adopted"})
    blog.publish("How I brew oolong tea at home")
    (alike,) = client.get("/api/queue").json["look_alikes"]
    client.post("/api/settle", json=alike | {"same": True})
    assert [client.get("/api/queue").json[key] for key in ("queue", "look_alikes")] == [[], []]


def test_tags_are_counted_as_they_are_written(blog, client):
    blog.publish("a | 2020-01-01 | trains, Trains", "b | 2021-01-01 | training", "c | 2022-01-01 | TRAINS")
    found = client.get("/api/subjects?name=trains").json
    assert [(s["name"], s["posts"]) for s in found["subjects"]] == [("trains", 2), ("training", 1)]
    assert ([post["title"] for post in found["posts"]], found["basis"]) == (["c", "a"], "Counted by tag.")
    blog.publish("Cats at night", "My cat")
    assert "words of the titles" in client.get("/api/subjects").json["basis"]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("generate", "[" * 200_000),
        ("generate", '{"direction":' * 50_000),
        ("adopt", '{"run": true, "number": 1}'),
        ("verdict", "{}"),
        ("run", '{"count": "5"}'),
        ("mark", '{"run": 1, "title": "x", "mark": []}'),
        ("preferences", '{"changes": {"tone": 5}}'),
        ("link", '{"path": " "}'),
        ("ideas", '{"text": ""}'),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_request_is_refused(client, route, body):
    assert client.post(f"/api/{route}", data=body, content_type="application/json").status_code == 400


@pytest.mark.parametrize("name", ["a" * 5000, "长" * 200, "a\0b"], ids=["long", "wide", "nul"])
def test_a_name_that_no_file_has_is_not_found(blog, stranger, name):
    blog.write("outputs/a.md", "")
    assert stranger.get(f"/outputs/{quote(name)}.md").status_code == 404


@pytest.mark.slow
def test_a_stalled_request_holds_up_no_run(blog):
    process = blog.spawn("web", "--port", "0")
    try:
        url = urlsplit(re.search(r"http://127\.0\.0\.1:\d+/(?=\?token=\w{32})", process.stdout.readline())[0])
        with socket.create_connection((url.hostname, url.port)) as stalled:
            head = f"Host: {url.netloc}\r\nContent-Type: application/json\r\nContent-Length: 99"
            stalled.sendall(f"POST /api/generate HTTP/1.1\r\n{head}\r\n\r\n{{".encode("ascii"))
            urlopen(f"{url.geturl()}api/blog").close()  # by now the first request is being read
            asked = Request(
                f"{url.geturl()}api/generate", b'{"direction": "tea"}', {"Content-Type": "application/json"}
            )
            with urlopen(asked) as answer:
                assert json.load(answer)["run"] == 1
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("at_a_terminal", [True, False])
def test_the_browser_opens_only_at_a_terminal(blog, monkeypatch, at_a_terminal):
    opened, reporter, before = [], Recorder(), set(threading.enumerate())
    reporter.can_ask = at_a_terminal
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(serving.webbrowser, "open", opened.append)
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    serving.serve(blog.root, 0, reporter)
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert opened == re.findall(r"http://\S+", reporter.said[0]) * at_a_terminal
