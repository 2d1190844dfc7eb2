"""What a provider's refusal means, and what to tell the blogger."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from blog_topics.errors import Problem
from blog_topics.llm.providers import provider_for
from blog_topics.llm.settings import Connection
from blog_topics.models import Json
from blog_topics.text.messages import say
from blog_topics.text.plain import one_line, shorten
from blog_topics.text.secrets import MASK, mask_keys

# Searched for in "status=… message code=… type", and the first that fits counts.
# Behind a gateway may stand any provider, so the signs of all of them count at every address.
_MEANINGS = (
    ("wrong_key", r"^status=401"),
    ("prompt_too_long", r"^status=413|request too large"),  # over a whole minute's tokens, so no wait helps
    ("rate_limited", r"^status=429.*(token-limit|allocated quota|per minute|throttling|rate_limit_exceeded)"),
    ("no_balance", r"^status=402|arrearage|freetieronly|code=(1113|1304|1308|1310)\b"),
    ("no_balance", r"^status=4(03|29).*(balance\b|余额|(insufficient|current)_quota|(spend|usage)_limit)"),
    ("rate_limited", r"^status=429"),
    ("content_filter", r"content exists risk|inspection_?failed|content_(filter|policy)|moderation"),
    ("content_filter", r"code=1301\b"),
    ("prompt_too_long", r"context[ _](length|size|window)|(prompt|input) (is )?too long|code=1261\b"),
    ("bad_request", r"^status=404.*no endpoints? (found|available)(?! for)"),  # OpenRouter, of a parameter
    ("unknown_model", r"^status=404.*(resource_not_found|no endpoints found|(?<!/)\bmodel\b|模型)"),
    ("unknown_model", r"code=(1211|20012)\b|model_not_found|模型不存在|supported (api )?model"),
    ("unknown_model", r"(unknown|invalid|no such|not a valid) model"),
    ("unknown_model", r"model\b.{0,80}(not found|not exist|retired|deprecated|no longer)"),
    ("bad_request", r"^status=(400|422)"),
    ("forbidden", r"^status=403"),
    ("server_error", r"^status=(5|408|409)"),
)


class Failure(Exception):
    """One request that went wrong. `code` is also the key of its message."""

    def __init__(self, code: str, detail: str = "", status: int = 0, retry_after: float = 0) -> None:
        self.code, self.detail, self.status, self.retry_after = code, detail, status, retry_after

    @property
    def is_worth_a_wait(self) -> bool:
        """Other server errors the SDK has retried already. It does not see one inside a success."""
        return self.code == "rate_limited" or (self.code, self.status) == ("server_error", 200)

    def explain(self, connection: Connection) -> Problem:
        # Some providers quote the key back, whole or in part.
        detail = re.sub(r"[\w-]*\*{3,}[\w-]*", MASK, mask_keys(one_line(self.detail))[:2000])
        return Problem(
            self.code,
            detail=shorten(detail, 300) or "-",
            host=urlsplit(connection.base_url).netloc.rpartition("@")[2],
            model=connection.model,
            source=say("label.key_from_shell") if connection.source == "shell" else "",
            seconds=f"{connection.timeout:g}",
        )


def refusal(status: int, body: Any, base_url: str, retry_after: str | None = None) -> Failure:
    """An error reply as a Failure. `body` is the decoded JSON, or text."""
    error = _error_in(body)
    # OpenRouter reports a failure during generation inside a success.
    stated = error["code"] if status == 200 and re.fullmatch(r"[45]\d\d", str(error.get("code"))) else status
    if isinstance(metadata := error.get("metadata"), dict) and metadata.get("raw"):
        error = _error_in(metadata["raw"])  # OpenRouter's own words are only "Provider returned error"
    message, code = one_line(str(error.get("message") or error.get("detail") or "")), error.get("code") or ""
    message = "" if "<html" in message.lower() else message
    text = f"status={stated} {message[:2000]} code={code} {error.get('type')}".lower()
    meaning = next((name for name, sign in _MEANINGS if re.search(sign, text)), "not_chat_api")
    if status == 429 and meaning == "no_balance" and provider_for(base_url).name == "Qwen":
        meaning = "rate_limited"  # it speaks of a quota, but is a per-minute throttle
    seconds = int(retry_after) if retry_after and retry_after.isdecimal() else 0
    return Failure(meaning, f"HTTP {stated} {message or code}".strip(), status, seconds)


def _error_in(body: Any) -> Json:
    with suppress(ValueError, TypeError):
        body = json.loads(body)
    if isinstance(body, list) and body:  # Gemini's
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}
