import socket
import threading

import pytest

from blog_topics.reporter import Reporter
from blog_topics.web.app import create_app
from conftest import KEY, link
from scripted_server import good_run, refuses


@pytest.fixture
def client(blog):
    return create_app(blog.root, "zh", Reporter()).test_client()


@pytest.mark.parametrize(
    "request_",
    [
        {"json": {"direction": "x"}, "headers": {"Host": "other.example"}},
        {"json": {"direction": "x"}, "headers": {"Host": "localhost.other.example"}},
        {"json": {"direction": "x"}, "headers": {"Origin": "http://other.example"}},
        {"json": {"direction": "x"}, "headers": {"Origin": "http://localhost:1"}},
        {"json": {"direction": "x"}, "headers": {"Origin": "null"}},
        {"json": {"direction": "x"}, "headers": {"Sec-Fetch-Site": "cross-site"}},
        {"data": '{"direction": "x"}', "content_type": "text/plain"},
    ],
)
def test_strangers_cannot_start_a_run(blog, client, request_):
    assert (client.post("/api/generate", **request_).status_code, blog.outputs) == (403, [])


def test_another_host_cannot_read(client):
    assert client.get("/api/blog", headers={"Host": "other.example"}).status_code == 403
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path",
    [
        "/.env",
        "/outputs/../.env",
        "/outputs/..%2f.env",
        "/outputs/..%5cnotes%5cideas.md",
        "/static/../app.py",
        "/outputs/a.md",
    ],
)
def test_only_assets_and_outputs_are_served(blog, client, path):
    blog.use_sample()
    blog.write(".env", KEY)
    link(blog.root / "outputs" / "a.md", blog.root / "notes" / "ideas.md")
    assert client.get(path).status_code == 404


@pytest.mark.parametrize("body", [[], {}, {"direction": 5}, {"direction": "长" * 501}])
def test_bad_requests_get_a_message(client, body):
    response = client.post("/api/generate", json=body)
    assert (response.status_code, bool(response.json["error"]["message"])) == (400, True)


def test_errors_read_as_in_the_terminal(blog, server, client):
    server.script = [refuses(402, "Insufficient Balance")]
    assert (
        client.post("/api/generate?lang=en", json={"direction": "x"}).json
        == blog.json("generate", "--lang", "en").json
    )


def test_a_second_click_during_a_run_starts_nothing(blog, server, client):
    draft, review = good_run()
    release = threading.Event()
    server.script = [lambda _: release.wait(60) and draft, review]
    first = threading.Thread(
        target=client.application.test_client().post,
        args=["/api/generate"],
        kwargs={"json": {"direction": "x"}},
    )
    first.start()
    assert server.was_asked.wait(60)
    assert client.post("/api/generate", json={"direction": "x"}).status_code == 409
    assert "正在构思" in client.get("/api/progress").json["step"]
    release.set()
    first.join()
    assert len(blog.outputs) == 1


def test_a_taken_port(blog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = blog.run("web", "--port", taken.getsockname()[1])
    assert (result.status, "已被占用" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("text", "subjects"),
    [
        ("- a | 2020-01-01 | Go\n- b | 2021-01-01 | go, Vim", [("Go", 2, "2021-01-01"), ("Vim", 1, None)]),
        ("## 厨房\n- a\n- b\n## 阳台\n- c", [("厨房", 2, None), ("阳台", 1, None)]),
        ("## 2024\n- Cats at night\n- My cat\n- Bagels", [("Cats", 2, None)]),
    ],
)
def test_subjects_come_from_tags_else_headings_else_words(blog, client, text, subjects):
    blog.write("data/published-topics.md", text)
    found = client.get("/api/blog").json["subjects"]
    assert [(s["name"], s["posts"]) for s in found] == [subject[:2] for subject in subjects]
    assert found[0]["last"] == subjects[0][2]
