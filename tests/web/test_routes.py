"""The page's routes and their guards, with no browser."""

import io
import re
import socket
import threading
import webbrowser

import pytest
from werkzeug.serving import BaseWSGIServer

from blog_topics import resources
from blog_topics.reporter import Reporter
from blog_topics.text import limits
from blog_topics.web.app import create_app, serve
from blog_topics.workspace import IDEAS, PUBLISHED
from conftest import KEY, ROOT, Recorder, link, post
from scripted_server import Says, ScriptedServer, good_run, refuses

WEB = ROOT / "src" / "blog_topics" / "web"
OFFLINE = {"way": "offline"}


@pytest.fixture
def app(blog):
    return create_app(blog.root, "zh", Reporter())


@pytest.fixture
def client(app):
    client = app.test_client()
    client.environ_base["HTTP_X_TOKEN"] = app.config["TOKEN"]
    return client


def finished(client, response):
    job = response.json
    while "result" not in job and "error" not in job:
        job = client.get(f"/api/jobs/{job['id']}").json
    return job.get("result") or job


def call(client, route, **body):
    return finished(client, client.post(f"/api/{route}", json=body))


def upload(client, files, **fields):
    parts = [(io.BytesIO(text.encode("utf-8")), name) for name, text in files.items()]
    return finished(client, client.post("/api/upload", data={"files": parts, **fields}))


def routes(app):
    return [rule for rule in app.url_map.iter_rules() if rule.endpoint not in ("page", "static")]


def test_every_route_needs_the_token(blog, app):
    blog.use_sample()
    assert len(routes(app)) > 30
    for rule in routes(app):
        path, method = re.sub("<.*>", "save", rule.rule), "POST" if "POST" in rule.methods else "GET"
        for headers in ({}, {"X-Token": "0" * 32}, {"X-Token": "é"}):
            response = app.test_client().open(path, method=method, headers=headers, json=OFFLINE)
            assert (response.status_code, response.json["error"]["code"]) == (403, "no_token"), path
    assert blog.outputs == []


def test_the_page_uses_every_route(app):
    script = "".join(path.read_text(encoding="utf-8") for path in WEB.glob("static/*.js"))
    names = {rule.rule.split("/")[2] for rule in routes(app)}
    assert [
        name
        for name in names
        if not re.search(rf'(get|post|perform|send|change|jot)\(["`]{name}["/]', script)
    ] == []


def test_the_page_does_not_give_its_token_away(app):
    page, token = app.test_client().get("/?token=wrong"), app.config["TOKEN"]
    assert token not in page.text and "<script" not in page.text and "?token=" in page.text
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "<script" in app.test_client().get(f"/?token={token}").text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_is_refused_even_with_the_token(blog, client, headers):
    assert client.post("/api/run", json=OFFLINE, headers=headers).status_code == 403
    assert client.get("/api/state", headers=headers).status_code == 403
    assert blog.outputs == []


@pytest.mark.parametrize("name", [".env", "../.env", "..\\notes\\ideas.md", "notes/ideas.md", "outputs/a.md"])
def test_only_outputs_can_be_downloaded(blog, client, name):
    blog.use_sample()
    blog.write(".env", KEY)
    link(blog.root / "outputs" / "a.md", blog.root / IDEAS)
    assert client.get("/api/download", query_string={"output": name}).json["error"]["code"] == "output_gone"


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("run", []),
        ("run", {"way": "offline", "direction": 5}),
        ("mark", {"run": 1, "title": "x", "mark": "liked"}),
        ("way", {"way": "model"}),
        ("source", {"where": " "}),
        ("upload", {}),
    ],
)
def test_a_wrong_request_gets_a_message(client, route, body):
    response = client.post(f"/api/{route}", json=body)
    assert (response.status_code, bool(response.json["error"]["message"])) == (400, True)


def test_requests_and_uploads_have_their_limits(client, monkeypatch):
    long = "长" * 2 * limits.MEGABYTE
    assert call(client, "answer", reply=long)["error"]["code"] == "request_too_large"
    monkeypatch.setattr(limits, "EXPORT_BYTES", limits.MEGABYTE)
    assert upload(client, {"a.txt": long[: limits.MEGABYTE]})["error"]["code"] == "request_too_large"


def test_a_second_click_during_a_run_starts_nothing(blog, server, client):
    draft, review = good_run()
    release = threading.Event()
    server.script = [lambda _: release.wait(60) and draft, review]
    first = client.post("/api/run", json={"way": "model"})
    assert server.was_asked.wait(60)
    assert client.post("/api/run", json={"way": "model"}).status_code == 409
    assert "正在构思" in client.get("/api/state").json["job"]["step"]
    release.set()
    assert (len(finished(client, first)["cards"]), len(blog.outputs)) == (5, 1)


def test_consent_cannot_land_on_a_model_that_was_set_since_the_question(blog, server, client):
    blog.link({"a.md": post("阳台", "SECRET 正文。", "2026-01-02")})
    question = client.post("/api/consent-question", json={"way": "model"}).json
    with ScriptedServer() as other:
        other.script = good_run()
        blog.write(".env", f"OPENAI_BASE_URL={other.url}\nOPENAI_MODEL=other\n")
        answer = {"recipient": question["recipient"], "answer": "all", "approve": [], "decline": []}
        assert call(client, "consent", **answer)["error"]["code"] == "consent_changed"
        assert call(client, "run", way="model")["read"] == []
        assert "SECRET" not in other.prompt(0)


def test_a_key_never_comes_back_and_never_follows_a_changed_address(blog, server, client):
    server.script = [refuses(401, f"Incorrect API key: {KEY}")]
    assert KEY not in str(call(client, "connect", url=server.url, model="m", key=KEY))
    assert KEY not in client.get("/api/state").text
    with ScriptedServer() as other:
        other.script = [Says("你好")]
        assert call(client, "connect", url=other.url)["name"] == "first-model"
        assert KEY not in str(other.headers[0]) + blog.read(".env")


def test_disconnecting_keeps_the_other_settings_and_tells_of_the_shell(blog, server, client, monkeypatch):
    blog.write(".env", blog.read(".env") + "# mine\nBLOG_TOPICS_TIMEOUT=9\n")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_MODEL", "from-the-shell")
    assert call(client, "disconnect")["error"]["code"] == "set_in_shell"
    assert blog.read(".env") == "# mine\nBLOG_TOPICS_TIMEOUT=9\n"


def test_a_dropped_folder_of_articles_is_read_and_a_site_is_to_be_linked(client):
    articles = {f"文章/{name}.md": f"# {name}\n\n这是{name}的正文，写得很认真。" for name in ("春", "夏")}
    assert upload(client, articles)["preview"]["texts"] == 2
    site = {f"site/posts/{name}.md": post(name) for name in "ab"} | {"site/_config.yml": "title: x"}
    assert upload(client, site)["error"]["code"] == "site_dropped"


def test_a_file_that_cannot_be_read_costs_only_itself(client):
    found = upload(client, {"a.pdf": "%PDF", "春.txt": "春天到了，该翻地了。"})
    assert (found["preview"]["texts"], "a.pdf" in found["warnings"][0]) == (1, True)
    assert upload(client, {"a.pdf": "%PDF", "b.pdf": "%PDF"})["error"]["code"] == "kind_not_read"


def test_a_tables_title_column_can_be_chosen(client):
    table = {"a.csv": "甲,乙\n春天的菜园,x\n夏天的菜园,y\n"}
    assert upload(client, table)["columns"] == ["甲", "乙"]
    assert upload(client, table, title_column="甲")["preview"]["new"] == 2


def test_only_the_preview_that_was_shown_is_saved(blog, client):
    first, second = (call(client, "paste", text=f"{name}一\n{name}二")["preview"] for name in "甲乙")
    assert call(client, "preview/save", id=first["id"])["error"]["code"] == "preview_gone"
    assert call(client, "preview/save", id=second["id"])["added"] == 2
    assert "甲" not in blog.read(PUBLISHED)


def test_the_samples_topics_leave_with_the_sample(blog, client):
    blog.use_sample()
    call(client, "run", **OFFLINE)
    assert len(client.get("/api/state").json["run"]["cards"]) == 5
    call(client, "preview/save", id=call(client, "paste", text="春天的菜园\n夏天的菜园")["preview"]["id"])
    assert client.get("/api/state").json["run"] is None


def test_a_long_list_comes_a_page_at_a_time(blog, client):
    blog.publish(*(f"第 {number} 篇" for number in range(1474)))
    found = client.get("/api/posts").json
    assert (len(found["posts"]), found["more"], found["posts"][0]["title"]) == (50, 1424, "第 1473 篇")


@pytest.mark.parametrize(("accepted", "language"), [("en-GB,zh;q=0.5", "en"), ("zh-TW", "zh"), ("fr", "zh")])
def test_the_browsers_language_and_then_the_chosen_one(client, accepted, language):
    assert f'<html lang="{language}"' in client.get("/", headers={"Accept-Language": accepted}).text
    client.get("/?lang=en")
    assert '<html lang="en"' in client.get("/", headers={"Accept-Language": accepted}).text


@pytest.mark.parametrize("language", ["zh", "en"])
def test_the_page_has_every_message_that_it_uses_in_a_beginners_words(language):
    texts = resources.read_table(f"messages/{language}/page")["page"]
    code = "".join(path.read_text(encoding="utf-8") for path in [WEB / "page.html", *WEB.glob("static/*.js")])
    assert set(re.findall(r'(?:(?<![\w.-])text\.|\bsay\(")(\w+)', code)) <= set(texts)
    assert [key for key, text in texts.items() if re.search(r"`|--\w|\.env|tokens|exporter", text)] == []


def test_a_taken_port(blog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = blog.run("web", "--port", taken.getsockname()[1])
    assert (result.status, "已被占用" in result.err) == (1, True)


@pytest.mark.parametrize("at_a_terminal", [True, False])
def test_the_browser_opens_only_at_a_terminal(blog, monkeypatch, at_a_terminal):
    opened, reporter, before = [], Recorder(), set(threading.enumerate())
    reporter.can_ask = at_a_terminal
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(webbrowser, "open", opened.append)
    servers = []
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", lambda server: servers.append(server))
    serve(blog.root, 0, reporter)
    servers[0].server_close()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    app = servers[0].app
    reached = [app.test_client().get(url).location for url in opened]
    assert reached == re.findall(r"http://\S+", reporter.said[0]) * at_a_terminal
    for url in opened:  # which another account can read in the list of processes
        again = app.test_client().get(url)
        assert app.config["TOKEN"] not in url + again.text and again.location is None
