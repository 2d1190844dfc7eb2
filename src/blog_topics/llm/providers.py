"""How providers differ, and what their refusals mean."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from blog_topics.errors import Problem
from blog_topics.llm.settings import Connection, describe_source, is_loopback
from blog_topics.models import Json
from blog_topics.text.plain import one_line, shorten
from blog_topics.text.secrets import MASK, mask_keys

# What becomes of a model's thinking on earlier assistant turns: it goes back as it came, or every turn
# must have some (if only an empty string), or the server takes none.
Thoughts = Literal["echoed", "required", "refused"]

_NO_EFFORT = {"reasoning_effort": "none"}
_LOW_EFFORT = {"reasoning_effort": "low"}
_NOT_ENABLED = {"enable_thinking": False}
_DISABLED = {"thinking": {"type": "disabled"}}


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    model: str  # what `setup` suggests; empty where only the server knows
    # Thinking is slow and paid for, and can use up the whole reply. This turns it off, or down.
    thinking: Json = field(default_factory=dict)
    thoughts: Thoughts = "echoed"
    other_host: str = ""
    json_modes: tuple[str, ...] = ("json_object",)  # tried in this order


_BOTH_MODES = ("json_schema", "json_object")
PROVIDERS = (
    Provider("DeepSeek", "https://api.deepseek.com", "deepseek-flash", _DISABLED, thoughts="required"),
    Provider(
        "Qwen",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen3.8-flash",
        _NOT_ENABLED,
        other_host="aliyuncs.com",
    ),
    Provider(
        "Kimi", "https://api.moonshot.cn/v1", "kimi-k3", _LOW_EFFORT, "required", other_host="moonshot.ai"
    ),
    Provider("GLM", "https://open.bigmodel.cn/api/paas/v4", "glm-5.3-flash", _LOW_EFFORT, other_host="z.ai"),
    Provider("SiliconFlow", "https://api.siliconflow.cn/v1", "deepseek-ai/DeepSeek-V4-Flash", _NOT_ENABLED),
    Provider("OpenAI", "https://api.openai.com/v1", "gpt-6-luna", _NO_EFFORT, thoughts="refused"),
    Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "deepseek/deepseek-v4.1-flash",
        {"reasoning": {"effort": "none"}},
    ),
    Provider("Ollama", "http://localhost:11434/v1", "", _NO_EFFORT, json_modes=_BOTH_MODES),
    Provider("LM Studio", "http://localhost:1234/v1", "", _NO_EFFORT, json_modes=("json_schema",)),
)


def provider_for(base_url: str) -> Provider:
    url = urlsplit(base_url)
    if is_loopback(base_url):
        local = (known for known in PROVIDERS if url.port and urlsplit(known.base_url).port == url.port)
        return next(local, Provider("", base_url, "", _NO_EFFORT, json_modes=_BOTH_MODES))
    for known in PROVIDERS:
        hosts = (urlsplit(known.base_url).hostname, known.other_host)
        if any(host and f".{url.hostname}".endswith(f".{host}") for host in hosts):
            return known
    return Provider("", base_url, "")


# Refusals. Behind a gateway may stand any provider, so the signs of all of them count at every address.

_NO_BALANCE = re.compile(
    r"balance(?!r)|余额|freetieronly|insufficient_quota|exceeded_current_quota|(spend|usage)_limit_exceeded"
    r"|code=(1113|1304|1308|1310)"
)
_THROTTLE = re.compile(r"token-limit|allocated quota|per minute|throttling|rate_limit_exceeded")
_FILTER = re.compile(
    r"content exists risk|data_?inspection_?failed|content_(filter|policy)|moderation|code=1301"
)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|(prompt|input) (is )?too long|code=1261")
_UNKNOWN_MODEL = re.compile(
    r"code=(1211|20012)|model_not_found|(unknown|invalid|no such) model|supported (api )?model|模型不存在"
    r"|model\b.{0,80}(not found|not exist|retired|deprecated|no longer)|not a valid model"
)
# A 404 is about the address, unless it speaks of the model, or of what no host of that model can do.
_NO_SUCH_MODEL = re.compile(r"resource_not_found|no endpoints found for|(?<!/)\bmodel\b|模型")
_UNSUPPORTED = re.compile(r"no endpoints? (found|available)(?! for)|support.{0,20}(tool|function)")


class Failure(Exception):
    """One request that went wrong. `code` is also the key of its message."""

    def __init__(self, code: str, detail: str = "", retry_after: float | None = None) -> None:
        self.code, self.detail, self.retry_after = code, detail, retry_after

    def explain(self, connection: Connection) -> Problem:
        # Some providers quote the key back, whole or in part.
        detail = re.sub(r"[\w-]*\*{3,}[\w-]*", MASK, mask_keys(one_line(self.detail))[:2000])
        return Problem(
            self.code,
            detail=shorten(detail, 300) or "-",
            host=urlsplit(connection.base_url).netloc.rpartition("@")[2],
            model=connection.model,
            source=describe_source(connection.source),
            seconds=f"{connection.timeout:g}",
        )


def refusal(status: int, body: Any, base_url: str, retry_after: str | None = None) -> Failure:
    """An error reply as a Failure. `body` is the decoded JSON, or text."""
    fields = _error_fields(body)
    message, code = _message(fields), str(fields.get("code") or "")
    if status == 200 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)  # OpenRouter reports a failure during generation inside a success
    text = f"{message} code={code} {fields.get('type') or ''} {fields.get('param') or ''}".lower()
    metadata = fields.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):
        # OpenRouter's own words are only "Provider returned error".
        upstream = _error_fields(metadata["raw"])
        message = _message(upstream) or message
        text += f" {message} code={upstream.get('code')} {upstream.get('type') or ''}".lower()
    seconds = float(retry_after) if retry_after and re.fullmatch(r"\d+(\.\d+)?", retry_after) else None
    return Failure(_meaning(status, text, base_url), f"HTTP {status} {message or code}".strip(), seconds)


def _error_fields(body: Any) -> Json:
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error or ""}


def _message(fields: Json) -> str:
    message = str(fields.get("message") or fields.get("detail") or "")
    return "" if "<html" in message.lower() else message


def _meaning(status: int, text: str, base_url: str) -> str:
    if status == 401:
        return "wrong_key"
    # Larger than a plan's tokens for a whole minute, so waiting cannot help.
    if status == 413 or "request too large" in text:
        return "prompt_too_long"
    # Qwen's 429 speaks of a quota, but is only a per-minute throttle.
    if status == 429 and (_THROTTLE.search(text) or provider_for(base_url).name == "Qwen"):
        return "rate_limited"
    if status == 402 or "arrearage" in text or (status in (403, 429) and _NO_BALANCE.search(text)):
        return "no_balance"
    if status == 429:
        return "rate_limited"
    if _FILTER.search(text):
        return "content_filter"
    if _TOO_LONG.search(text):
        return "prompt_too_long"
    if status == 404 and _UNSUPPORTED.search(text):
        return "bad_request"
    if _UNKNOWN_MODEL.search(text) or (status == 404 and _NO_SUCH_MODEL.search(text)):
        return "unknown_model"
    if status in (400, 422):
        return "bad_request"
    if status == 403:
        return "forbidden"
    return "server_error" if status >= 500 or status in (408, 409) else "not_chat_api"
