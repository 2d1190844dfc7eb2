"""One request through the `openai` SDK, under a real deadline. Whatever goes wrong becomes a Failure.

The SDK's timeout is per read, so keep-alive lines defeat it, and its blocking client cannot hang up early.
Its asyncio client can: a deadline, Cancel or Ctrl+C closes the connection, and the server stops working.
"""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import openai

from blog_topics.llm.providers import Failure, refusal
from blog_topics.llm.settings import Connection, is_loopback
from blog_topics.models import Json
from blog_topics.reporter import Cancelled
from blog_topics.text import limits

_CHECKPOINT_SECONDS = 0.2  # how long a Cancel button may go unheard
_CONNECT_SECONDS = 10
_REPLY_BYTES = 32 * limits.MEGABYTE
# The status of a refusal says most of it, so its body gets little room and time.
_REFUSAL_BYTES = 64 * 1024
_REFUSAL_SECONDS = 5

Result = TypeVar("Result")


def send(
    connection: Connection,
    request: Json,
    deadline: float,
    receive: Callable[[Json], None],
    checkpoint: Callable[[], None],
) -> None:
    """Pass the completion to `receive`, or each chunk of it where the server streams."""

    async def exchange(client: openai.AsyncOpenAI) -> None:
        known = {name: request[name] for name in ("messages", "stream") if name in request}
        extra = {name: value for name, value in request.items() if name not in known}
        create = client.chat.completions.with_streaming_response.create
        async with create(model=connection.model, extra_body=extra, **known) as response:
            async for payload in _payloads(client, response.http_response):
                if payload.get("error") or not {"choices", "usage"} & payload.keys():
                    raise refusal(200, payload, connection.base_url)
                receive(payload)

    _before(deadline, connection, exchange, checkpoint)


def model_names(connection: Connection, deadline: float, checkpoint: Callable[[], None]) -> list[str]:
    async def exchange(client: openai.AsyncOpenAI) -> list[str]:
        return [str(model.id) for model in (await client.models.list()).data]

    return _before(deadline, connection, exchange, checkpoint)


async def _payloads(client: openai.AsyncOpenAI, response: httpx2.Response) -> AsyncIterator[Any]:
    """Goes by what came, as the SDK takes a web page or a plain completion for an empty stream."""
    if "event-stream" in response.headers.get("content-type", ""):
        async for chunk in openai.AsyncStream(cast_to=object, response=response, client=client):
            yield chunk
    elif (await response.aread()).strip():
        yield json.loads(response.text.removeprefix("\ufeff"))
    else:
        raise Failure("server_error", "HTTP 200")  # keep-alive lines, and then it hung up


def _before(
    deadline: float,
    connection: Connection,
    exchange: Callable[[openai.AsyncOpenAI], Coroutine[None, None, Result]],
    checkpoint: Callable[[], None],
) -> Result:
    async def watched() -> Result:
        async with _client(connection) as client, asyncio.timeout(deadline - time.monotonic()):
            task = asyncio.create_task(exchange(client))
            try:
                while not task.done():
                    checkpoint()
                    await asyncio.wait([task], timeout=_CHECKPOINT_SECONDS)
                return task.result()
            finally:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)

    try:
        return asyncio.run(watched())
    except Cancelled:
        raise
    except Exception as error:
        raise _failure(error, connection.base_url) from None


def _failure(error: Exception, base_url: str) -> Failure:
    cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
    if isinstance(cause, Failure):
        return cause
    if isinstance(error, openai.APIStatusError):
        return refusal(error.status_code, error.body, base_url, error.response.headers.get("retry-after"))
    if type(error) is openai.APIError:  # an error event in a stream
        return refusal(200, error.body, base_url)
    if isinstance(cause, TimeoutError | httpx2.ReadTimeout):
        return Failure("timeout")
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError | OSError):
        return Failure("unreachable", str(cause or error))
    return Failure("not_chat_api", "HTTP 200")


def _client(connection: Connection) -> openai.AsyncOpenAI:
    # Proxy software sets `socks://`, which the HTTP library knows only as `socks5://`.
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)
    try:
        http_client = openai.DefaultAsyncHttpxClient(trust_env=not is_loopback(connection.base_url))
    except OSError:
        raise Failure("bad_certificates") from None
    except Exception:  # the HTTP library has several kinds for a bad proxy
        raise Failure("bad_proxy") from None
    http_client.event_hooks["response"].append(_limit_body)
    client = openai.AsyncOpenAI(
        base_url=connection.base_url,
        api_key=connection.key or "none",  # the SDK insists on one, even for a local server
        http_client=http_client,
        max_retries=0,
        timeout=openai.Timeout(connection.timeout, connect=min(_CONNECT_SECONDS, connection.timeout)),
    )
    if urlsplit(connection.base_url).hostname != "api.openai.com":
        client.organization = client.project = None  # the SDK reads these from the shell
    return client


async def _limit_body(response: httpx2.Response) -> None:
    """The SDK would read an endless body to its end."""
    pieces, end = response.aiter_bytes(), time.monotonic() + _REFUSAL_SECONDS

    async def limited() -> AsyncIterator[bytes]:
        size = 0
        async for piece in pieces:
            yield piece
            size += len(piece)
            if not response.is_success and (size > _REFUSAL_BYTES or time.monotonic() > end):
                return
            if size > _REPLY_BYTES:
                raise Failure("reply_too_large")

    response.aiter_bytes = limited  # type: ignore[assignment, method-assign]
