"""The providers that `setup` offers, and how their requests differ."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from blog_topics.llm.settings import is_loopback
from blog_topics.models import Json

_NO_EFFORT = {"reasoning_effort": "none"}
_LOW_EFFORT = {"reasoning_effort": "low"}
_NO_REASONING = {"reasoning": {"effort": "none"}}
_NOT_ENABLED = {"enable_thinking": False}
_DISABLED = {"thinking": {"type": "disabled"}}


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    model: str  # what `setup` suggests; empty where only the server knows
    # Thinking is slow and paid for, and can use up the whole reply. This turns it off, or down.
    thinking: Json = field(default_factory=dict)
    other_host: str = ""
    json_mode: str = "json_object"
    requires_reasoning: bool = False  # on every earlier turn of its own, if only an empty string


PROVIDERS = (
    Provider("DeepSeek", "https://api.deepseek.com", "deepseek-flash", _DISABLED, requires_reasoning=True),
    Provider(
        "Qwen",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        "qwen3.8-flash",
        _NOT_ENABLED,
        "aliyuncs.com",
    ),
    Provider(
        "Kimi", "https://api.moonshot.cn/v1", "kimi-k3", _LOW_EFFORT, "moonshot.ai", requires_reasoning=True
    ),
    Provider("GLM", "https://open.bigmodel.cn/api/paas/v4", "glm-5.3-flash", _LOW_EFFORT, "z.ai"),
    Provider("SiliconFlow", "https://api.siliconflow.cn/v1", "deepseek-ai/DeepSeek-V4-Flash", _NOT_ENABLED),
    Provider("OpenAI", "https://api.openai.com/v1", "gpt-6-luna", _NO_EFFORT),
    Provider("OpenRouter", "https://openrouter.ai/api/v1", "deepseek/deepseek-v4.1-flash", _NO_REASONING),
    Provider("Ollama", "http://localhost:11434/v1", "", _NO_EFFORT, json_mode="json_schema"),
    Provider("LM Studio", "http://localhost:1234/v1", "", _NO_EFFORT, json_mode="json_schema"),
)


def provider_for(base_url: str) -> Provider:
    url = urlsplit(base_url)
    if is_loopback(base_url):
        local = (known for known in PROVIDERS if url.port and urlsplit(known.base_url).port == url.port)
        return next(local, Provider("", base_url, "", _NO_EFFORT, json_mode="json_schema"))
    for known in PROVIDERS:
        hosts = (urlsplit(known.base_url).hostname, known.other_host)
        if any(host and f".{url.hostname}".endswith(f".{host}") for host in hosts):
            return known
    return Provider("", base_url, "")
