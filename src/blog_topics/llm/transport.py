"""One request through the `openai` SDK, under a real deadline. Whatever goes wrong becomes a Failure."""

import json
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from blog_topics import limits
from blog_topics.llm.failures import Failure, refusal
from blog_topics.settings import Connection, is_loopback

_CONNECT_SECONDS = 10
_WAKE_SECONDS = 0.1  # Windows delivers Ctrl+C only between waits
_REPLY_CHARS = 8 * limits.MEGABYTE

Payload = dict[str, Any]


def send(connection: Connection, request: Payload, deadline: float) -> Iterator[Payload]:
    """The completion, or each chunk of it where the server streams."""

    def exchange(client: openai.OpenAI) -> Iterator[Payload]:
        known = {name: request[name] for name in ("messages", "stream") if name in request}
        extra = {name: value for name, value in request.items() if name not in known}
        # The raw lines, as the SDK takes a web page or a plain completion for an empty stream.
        create = client.chat.completions.with_streaming_response.create
        with create(model=connection.model, extra_body=extra, **known) as response:
            for payload in _payloads(response.iter_lines()):
                if payload.get("error") or not ({"choices", "usage"} & payload.keys()):
                    raise refusal(200, payload, connection.base_url)
                yield payload

    return _before(deadline, connection, exchange)


def model_names(connection: Connection, deadline: float) -> list[str]:
    listed = _before(
        deadline, connection, lambda client: ({"id": model.id} for model in client.models.list().data)
    )
    return [str(model["id"]) for model in listed]


def _payloads(lines: Iterator[str]) -> Iterator[Payload]:
    """The JSON objects of a body that is either server-sent events or one document."""
    document: list[str] = []
    size, streaming = 0, False
    for line in lines:
        size += len(line)
        if size > _REPLY_CHARS:
            raise Failure("not_chat_api")
        if line.startswith("data:"):
            streaming = True
            if (data := line[5:].strip()) == "[DONE]":
                yield {"choices": [], "done": True}
            elif data:
                yield _json_object(data)
        elif not line.startswith(":"):  # a keep-alive comment
            document.append(line)
    if not streaming:
        if not "".join(document).strip():
            raise Failure("server_error", "HTTP 200")
        yield _json_object("".join(document))


def _json_object(text: str) -> Payload:
    try:
        payload = json.loads(text)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise Failure("not_chat_api", "HTTP 200")
    return payload


def _before(
    deadline: float, connection: Connection, exchange: Callable[[openai.OpenAI], Iterator[Payload]]
) -> Iterator[Payload]:
    """Run the exchange in a thread: the SDK's timeout is per read, and keep-alive lines defeat it."""
    client = _client(connection)
    results: queue.SimpleQueue[Payload | Exception | None] = queue.SimpleQueue()

    def work() -> None:
        try:
            for payload in exchange(client):
                results.put(payload)
            results.put(None)
        except Exception as error:
            results.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        while time.monotonic() < deadline:
            try:
                result = results.get(timeout=_WAKE_SECONDS)
            except queue.Empty:
                continue
            if result is None:
                return
            if isinstance(result, Exception):
                raise _failure(result, connection) from None
            yield result
        raise Failure("timeout")
    finally:
        client.close()


def _failure(error: Exception, connection: Connection) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, openai.APIStatusError):
        return refusal(
            error.status_code, error.body, connection.base_url, error.response.headers.get("retry-after")
        )
    cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
    if isinstance(cause, httpx2.ReadTimeout):
        return Failure("timeout")
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError | OSError):
        return Failure("unreachable", str(cause or error))
    return Failure("not_chat_api", type(error).__name__)


def _client(connection: Connection) -> openai.OpenAI:
    try:
        if is_loopback(connection.base_url):
            http_client = openai.DefaultHttpxClient(trust_env=False)
        else:
            _respell_socks_proxies()
            http_client = openai.DefaultHttpxClient()
    except OSError:
        raise Failure("bad_certificates") from None
    except Exception as error:  # the HTTP library has several kinds for a bad proxy
        raise Failure("bad_proxy", type(error).__name__) from None
    client = openai.OpenAI(
        base_url=connection.base_url,
        api_key=connection.key or "none",  # the SDK insists on one, even for a local server
        http_client=http_client,
        max_retries=0,
        timeout=openai.Timeout(connection.timeout, connect=min(_CONNECT_SECONDS, connection.timeout)),
    )
    if urlsplit(connection.base_url).hostname != "api.openai.com":
        client.organization = client.project = None  # the SDK reads these from the shell
    return client


def _respell_socks_proxies() -> None:
    """Proxy software sets `socks://`, which the HTTP library knows only as `socks5://`."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)
