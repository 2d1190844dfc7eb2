"""Reading `.env` as people type it, and saving a connection to it."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from blog_topics.errors import Problem, UsageProblem
from blog_topics.llm.providers import PROVIDERS
from blog_topics.llm.settings import Settings
from blog_topics.workspace import MEMORY
from conftest import KEY
from scripted_server import Says, refuses

HOSTED, LOCAL = "https://models.example/v1", "http://127.0.0.1:1234/v1"


def save(blog, url, model="m", key=""):
    saved = Settings(blog.workspace)
    saved.save(saved.as_typed(url, model, key))
    return Settings(blog.workspace).connection()


@pytest.mark.parametrize("url", [HOSTED, LOCAL])
def test_the_same_address_keeps_its_key(blog, url):
    save(blog, url, key=f" “{KEY}” ")
    connection = save(blog, f"{url}/", "another")
    assert (connection.key, connection.model) == (KEY, "another")


@pytest.mark.parametrize("old", [HOSTED, "http://127.0.0.1:4321/v1", "http://127.0.0.1:1234/other"])
def test_a_changed_loopback_address_gets_no_key_from_the_file_or_the_shell(blog, monkeypatch, old):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    blog.write(".env", f"OPENAI_API_KEY=older\nexport OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={old}\nOTHER=1\n")
    assert save(blog, LOCAL).key == ""
    assert KEY not in blog.read(".env") and "OTHER=1" in blog.read(".env")


@pytest.mark.parametrize(
    ("url", "model", "code"),
    [
        ("https://other.example/v1", "m", "key_needed"),
        ("http://models.example/v1", "m", "key_needed"),
        (HOSTED, KEY, "key_misplaced"),
    ],
)
def test_a_refused_connection_changes_nothing(blog, url, model, code):
    before = save(blog, HOSTED, key=KEY)
    with pytest.raises(UsageProblem) as caught:
        save(blog, url, model)
    assert (caught.value.code, Settings(blog.workspace).connection()) == (code, before)


def connection(blog, env):
    blog.write(".env", env)
    return Settings(blog.workspace).connection()


ENV = "# 密钥\nOPENAI_API_KEY=sk-a${B}\nOPENAI_BASE_URL=https://a.example/v1\nOPENAI_MODEL=m\n"


@pytest.mark.parametrize(
    "saved",
    [
        *(ENV.replace("\n", "\r\n").encode(encoding) for encoding in ("utf-8-sig", "gbk", "utf-16")),
        b"OPENAI_MODEL=old\n" + ENV.encode("utf-16-le"),
        ENV.replace("\nOPENAI_MODEL=m\n", "").encode() + "OPENAI_MODEL=m\r\n".encode("utf-16-le"),
        ENV.replace("=", "＝"),
        ENV.replace("=", "： "),
        ENV.replace("OPENAI", "set OPENAI"),
        ENV.replace("OPENAI", "$env:OPENAI").replace("=m", ' = "m"  # 模型'),
        ENV.replace("sk-a${B}", "“sk-a${B}”\u200b　"),
        ENV.replace("/v1", "/v1/chat/completions/ "),
        ENV.replace("https://", ""),
        ENV.replace("OPENAI_MODEL=m", 'set "openai_model=m"'),
        'OTHER="unpaired\n' + ENV,
    ],
    ids=range(14),
)
def test_env_as_people_save_it(blog, saved):
    found = connection(blog, saved)
    assert (found.key, found.base_url, found.model) == ("sk-a${B}", "https://a.example/v1", "m")


@pytest.mark.parametrize(
    ("env", "code"),
    [
        ("OPENAI_API_KEY=sk-1", "missing_setting"),
        (ENV.replace("sk-a", "在这里填密钥"), "bad_key"),
        (ENV.replace("a.example", "{WorkspaceId}.example"), "bad_url"),
        (ENV.replace("=sk", '="sk'), "bad_env_line"),
        (ENV + "BLOG_TOPICS_TIMEOUT=soon", "bad_number"),
    ],
)
def test_bad_settings_are_named_before_any_request(blog, env, code):
    with pytest.raises(Problem) as raised:
        connection(blog, env)
    assert (raised.value.code, "在这里" in str(raised.value)) == (code, False)


def test_a_windows_path_and_a_large_number(blog):
    lines = 'BLOG_TOPICS_EMBEDDING_MODEL="C:\\notes\\temp"\nBLOG_TOPICS_PROMPT_TOKENS=12,000\n'
    assert connection(blog, ENV + lines).prompt_tokens == 12_000
    assert Settings(blog.workspace).get("BLOG_TOPICS_EMBEDDING_MODEL") == r"C:\notes\temp"


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), max_size=20))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_saved_key_is_read_back(blog, middle):
    assert save(blog, HOSTED, key=f"a{middle}z").key == f"a{middle}z"


def test_the_three_settings_never_mix_sources(blog, monkeypatch):
    for name, value in {"API_KEY": "sk-shell", "BASE_URL": "https://b.example", "MODEL": "n"}.items():
        monkeypatch.setenv(f"OPENAI_{name}", value)
    assert connection(blog, "OPENAI_API_KEY=\n").key == "sk-shell"
    assert connection(blog, "OPENAI_BASE_URL=https://a.example\nOPENAI_MODEL=m") is None
    assert connection(blog, ENV).key == "sk-a${B}"
    assert "以 .env 的设置为准" in blog.workspace.reporter.said[-1]


def test_setup_tries_the_key_and_keeps_other_lines(blog, server):
    blog.write(".env", '# 我的\nOTHER=1\nOPENAI_MODEL="broken\n'.encode("gbk"))
    server.script = [Says("OK")]
    result = blog.run("setup", typed=f"10\n{server.url}\n{KEY}\n\n")
    expected = (
        f"# 我的\nOTHER=1\nOPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={server.url}\nOPENAI_MODEL=first-model\n"
    )
    assert (result.status, blog.read(".env"), KEY in result.text) == (0, expected, False)
    assert ".env" in blog.read(".gitignore").split()
    assert all(provider.name in result.out for provider in PROVIDERS)
    if os.name != "nt":
        assert {path.stat().st_mode & 0o777 for path in blog.root.glob(".env*")} == {0o600}


def test_setup_saves_nothing_when_the_key_fails(blog, server):
    before = blog.read(".env")
    server.script = [refuses(401)]
    assert blog.run("setup", typed=f"10\n{server.url}\nwrong\nm\n\n").status == 1
    assert blog.read(".env") == before


def test_doctor_spots_another_tools_name_for_the_key(blog):
    blog.write(".env", f"DEEPSEEK_API_KEY={KEY}")
    result = blog.run("doctor")
    assert (result.status, "DEEPSEEK_API_KEY" in result.out, KEY in result.text) == (1, True, False)


def test_doctor_reports_every_fault(blog, server):
    server.script = [Says("OK"), refuses(401)]
    assert blog.run("doctor").status == 0
    blog.write(MEMORY, "{,}")
    blog.write("outputs", "a file in the way")
    result = blog.json("doctor")
    assert [check["name"] for check in result.json["checks"] if not check["ok"]] == [
        "model",
        "memory",
        "folders",
    ]
    assert result.status == 1
