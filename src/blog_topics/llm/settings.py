"""Settings from the workspace's `.env` and from the shell."""

import codecs
import ipaddress
import locale
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from io import StringIO
from urllib.parse import urlsplit

from dotenv.parser import parse_stream

from blog_topics.errors import Problem, UsageProblem
from blog_topics.text import secrets
from blog_topics.text.decoding import decode
from blog_topics.text.limits import MEGABYTE
from blog_topics.text.messages import LANGUAGES, say
from blog_topics.text.plain import plain_width
from blog_topics.workspace import ENV, Workspace, read_file

KEY, BASE_URL, MODEL = MODEL_SETTINGS = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL")

TIMEOUT_SECONDS = 180
PROMPT_TOKENS = 24_000
LOOPBACK_PROMPT_TOKENS = 2_500  # Ollama's default context is 4,096 tokens, the reply included

# Also the ways of cmd.exe, PowerShell, YAML and a Chinese keyboard: `set K=v`, `$env:K=v`, `K: v`, `K＝v`.
_ASSIGNMENT = re.compile(r"""(?i)[\s\ufeff]*(?:(?:export|set) +"?|\$env:)?(\w+)\s*[=＝:：]\s*(.*)""")
_OUR_PREFIXES = ("OPENAI_", "BLOG_TOPICS_", "HF_")
_WRAPPING = " \t\r\n\xa0\u3000\u200b\u200c\u200d\u2060\ufeff\"'“”‘’「」"


@dataclass(frozen=True)
class Connection:
    """How to reach a model."""

    base_url: str
    model: str
    key: str = field(repr=False)
    source: str  # ENV or "shell"
    timeout: float
    prompt_tokens: int


class Settings:
    def __init__(self, workspace: Workspace, *, tolerant: bool = False) -> None:
        """`tolerant` passes over lines that cannot be read, for `setup`, which is there to mend them."""
        self.workspace = workspace
        self._file = _parse(_env_lines(workspace), tolerant)
        for values in (self._file, os.environ):
            secrets.protect(trim(values.get(KEY, "")))

    def get(self, name: str) -> str:
        return self._file.get(name) or trim(os.environ.get(name, ""))

    def look_alikes(self) -> list[str]:
        """Names in `.env` that other tools use for the model, and that this one does not read."""
        names = (name for name in self._file if re.search(r"API_KEY$|API_BASE$|BASE_URL$", name))
        return [name for name in names if name not in MODEL_SETTINGS]

    def connection(self) -> Connection | None:
        """None means offline. The three values share one source, so that no key reaches another vendor."""
        in_file = any(self._file.get(name) for name in MODEL_SETTINGS)
        values = self._file if in_file else os.environ
        key, url, model = (trim(values.get(name, "")) for name in MODEL_SETTINGS)
        if in_file and trim(os.environ.get(KEY, "")) not in ("", key):
            self.workspace.reporter.notice(say("notice.env_wins"))
        if not key and not is_loopback(url):
            return None
        return self.connection_to(url, model, key, ENV if in_file else "shell")

    def as_typed(self, url: str, model: str, key: str) -> Connection:
        """What a form or `setup` was given, to be tried and saved.

        An empty key keeps the saved one, but only for the very address that it was saved with.
        """
        url, model, key = trim(url), trim(model), trim(key)
        if secrets.holds_secret(url) or secrets.holds_secret(model):
            raise UsageProblem("key_misplaced")
        url = tidy_url(url)
        with suppress(Problem):  # the saved address may be what is being mended
            if not key and url == tidy_url(self._file.get(BASE_URL, "")):
                key = self._file.get(KEY, "")
        if not key and not is_loopback(url):
            raise UsageProblem("key_needed")
        return self.connection_to(url, model, key)

    def connection_to(self, url: str, model: str, key: str, source: str = ENV) -> Connection:
        secrets.protect(key)
        for name, value in ((BASE_URL, url), (MODEL, model)):
            if not value:
                raise Problem("missing_setting", name=name)
        if not re.fullmatch(r"[!-~]*", key):
            raise Problem("bad_key", source=describe_source(source))
        budget = LOOPBACK_PROMPT_TOKENS if is_loopback(url) else PROMPT_TOKENS
        return Connection(
            base_url=tidy_url(url),
            model=model,
            key=key,
            source=source,
            timeout=self._number("BLOG_TOPICS_TIMEOUT", TIMEOUT_SECONDS),
            prompt_tokens=int(self._number("BLOG_TOPICS_PROMPT_TOKENS", budget)),
        )

    def prompt_budget(self) -> int:
        """The connected model's, so that `prompt` shows what it would be sent. Else a hosted model's."""
        connection = self.connection()
        if connection:
            return connection.prompt_tokens
        return int(self._number("BLOG_TOPICS_PROMPT_TOKENS", PROMPT_TOKENS))

    def save(self, connection: Connection) -> None:
        """Write the three model settings to `.env`, keeping its other lines."""
        values = (connection.key, connection.base_url, connection.model)
        lines = [f"{name}={_quote(value)}" for name, value in zip(MODEL_SETTINGS, values, strict=True)]
        self.workspace.write_text(ENV, "\n".join([*self._other_lines(), *lines, ""]))

    def disconnect(self) -> None:
        """Take the three model settings out of `.env`."""
        if (kept := self._other_lines()) != _env_lines(self.workspace):
            self.workspace.write_text(ENV, "\n".join([*kept, ""]))

    def _other_lines(self) -> list[str]:
        return [line for line in _env_lines(self.workspace) if _assignment(line)[0] not in MODEL_SETTINGS]

    def _number(self, name: str, default: float) -> float:
        text = self.get(name)
        with suppress(ValueError):
            if 0 < (number := float(re.sub(r",(?=\d{3})", "", plain_width(text)) or default)) < 1e9:
                return number
        raise Problem("bad_number", name=name, value=text)


def _env_lines(workspace: Workspace) -> list[str]:
    # Not through the sandbox: `.env` may be a link to a file of secrets kept elsewhere.
    data = read_file(workspace.root / ENV, ENV, MEGABYTE) or b""
    # PowerShell's `>>` adds its lines in UTF-16, whatever the rest of the file is in.
    has_utf16_lines = b"\0" in data and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    end = max(data.index(b"\0") - 1, 0) if has_utf16_lines else len(data)
    return decode(data[:end], ENV).splitlines() + decode(data[end:], ENV, "utf-16-le").splitlines()


def _assignment(line: str) -> tuple[str, str]:
    """The name and the value as written. Both are empty where the line sets nothing."""
    found = _ASSIGNMENT.match(line)
    return (found[1].upper(), found[2]) if found else ("", "")


def _parse(lines: list[str], tolerant: bool) -> dict[str, str]:
    """A line at a time, so that one unpaired quotation mark cannot swallow the lines after it."""
    values = {}
    for number, (name, value) in enumerate(map(_assignment, lines), 1):
        if value.startswith('"'):  # in double quotes, the \n of a Windows path would be a line break
            value = value.replace('"', "'")
        parsed = next(parse_stream(StringIO(f"{name}={value}")))
        if parsed.error and not tolerant and name.startswith(_OUR_PREFIXES):
            raise Problem("bad_env_line", line=number, name=name)
        values[name] = trim(parsed.value or "")
    return {name: value for name, value in values.items() if value}


def _quote(value: str) -> str:
    if re.fullmatch(r"[\w.:/@+=-]*", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def trim(value: str) -> str:
    """A value without the spaces, quotes and invisible characters that come along when it is pasted."""
    return value.strip(_WRAPPING)


def describe_source(source: str) -> str:
    return ENV if source == ENV else say("label.shell")


def tidy_url(url: str, setting: str = BASE_URL) -> str:
    url = plain_width(url).strip().rstrip("/").removesuffix("/chat/completions")
    if "://" not in url:
        url = f"http://{url}" if is_loopback(url) else f"https://{url}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s{}<>]", url):
        raise Problem("bad_url", name=setting)
    return url


def is_loopback(url: str) -> bool:
    url = plain_width(url)
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname or ""
        return host in ("localhost", "0.0.0.0") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def interface_language(configured: str) -> str:
    """BLOG_TOPICS_LANG, else the locale's language, and Chinese where the locale names none."""
    if configured[:2].lower() in LANGUAGES:
        return configured[:2].lower()
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not name and os.name == "nt":
        name = locale.setlocale(locale.LC_CTYPE)
    name = re.split(r"[._@-]", name.lower())[0]
    return "zh" if name in ("", "c", "posix", "utf", "zh") or name.startswith("chinese") else "en"
