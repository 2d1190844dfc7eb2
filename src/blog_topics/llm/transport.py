"""Requests through the `openai` SDK, under a deadline. Whatever goes wrong becomes a Failure.

The SDK's timeout is per read, so keep-alive lines defeat it, and its blocking client cannot hang up early.
Its asyncio client can: a deadline, Cancel or Ctrl+C closes the connection, and the server stops working.
"""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import openai

from blog_topics.llm.failures import Failure, refusal
from blog_topics.llm.replies import Reply
from blog_topics.llm.settings import Connection, is_loopback
from blog_topics.models import Json, Usage
from blog_topics.reporter import Cancelled, Reporter

Result = TypeVar("Result")


class Transport:
    def __init__(self, connection: Connection, reporter: Reporter, usage: Usage) -> None:
        self._connection, self._reporter, self._usage = connection, reporter, usage

    def complete(self, body: Json, deadline: float, retries: int, on_text: Callable[[str], None]) -> Reply:
        """`on_text` gets the text so far, each time that more has come."""

        async def exchange(client: openai.AsyncOpenAI) -> Reply:
            create = client.with_options(max_retries=retries).chat.completions.with_streaming_response.create
            async with create(model=self._connection.model, messages=[], extra_body=body) as raw:
                # Go by what came: the SDK would take a whole completion or a web page for an empty stream.
                if "event-stream" in raw.headers.get("content-type", ""):
                    chunks = openai.AsyncStream(cast_to=object, response=raw.http_response, client=client)
                    return await _read_stream(chunks, on_text)
                completion: Any = await raw.json()
            if not completion.get("choices"):
                raise refusal(200, completion, self._connection.base_url)
            reply = Reply()
            reply.add(completion)
            on_text(reply.text)
            return reply

        return self._run(exchange, deadline)

    def model_names(self, deadline: float) -> list[str]:
        async def exchange(client: openai.AsyncOpenAI) -> list[str]:
            return [model.id for model in (await client.models.list()).data or []]

        return self._run(exchange, deadline)

    def _run(self, exchange: Callable[[openai.AsyncOpenAI], Awaitable[Result]], deadline: float) -> Result:
        async def watched() -> Result:
            async with self._client() as client, asyncio.timeout(deadline - time.monotonic()):
                task = asyncio.ensure_future(exchange(client))
                try:
                    while not task.done():
                        self._reporter.checkpoint()
                        await asyncio.wait([task], timeout=0.1)
                    return task.result()
                finally:
                    task.cancel()
                    await asyncio.gather(task, return_exceptions=True)

        url = self._connection.base_url
        try:
            return asyncio.run(watched())
        except (Failure, Cancelled):
            raise
        except TimeoutError:
            raise Failure("timeout") from None
        except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            raise Failure("unreachable", str(error.__cause__ or error)) from None
        except openai.APIStatusError as error:
            raise refusal(error.status_code, error.body, url) from None
        except openai.APIError as error:  # an error event in a stream
            raise refusal(200, error.body, url) from None
        except Exception:  # the SDK does not check a reply's shape, so a web page can raise anything
            raise Failure("not_chat_api", "HTTP 200") from None

    def _client(self) -> openai.AsyncOpenAI:
        url = self._connection.base_url
        # Proxy software sets `socks://`, which the HTTP library knows only as `socks5://`.
        for name, value in os.environ.items():
            if name.lower().endswith("_proxy") and value.startswith("socks://"):
                os.environ[name] = value.replace("socks://", "socks5://", 1)
        try:
            http_client = openai.DefaultAsyncHttpxClient(
                trust_env=not is_loopback(url),
                event_hooks={"request": [self._count], "response": [self._stop_at_a_limit]},
            )
        except OSError:
            raise Failure("bad_certificates") from None
        except (ValueError, httpx2.InvalidURL):
            raise Failure("bad_proxy") from None
        client = openai.AsyncOpenAI(
            base_url=url,
            api_key=self._connection.key or "none",  # the SDK insists on one, even for a local server
            http_client=http_client,
            timeout=openai.Timeout(None, connect=10),
        )
        if urlsplit(url).hostname != "api.openai.com":
            client.organization = client.project = None  # the SDK reads these from the shell
        return client

    async def _count(self, _: httpx2.Request) -> None:
        self._usage.requests += 1

    async def _stop_at_a_limit(self, response: httpx2.Response) -> None:
        """The SDK would retry a 429 for two seconds: too short for a rate limit, and vain with no balance."""
        if response.status_code == 429:
            await response.aread()
            raise refusal(429, response.text, self._connection.base_url, response.headers.get("retry-after"))


async def _read_stream(chunks: openai.AsyncStream[Any], on_text: Callable[[str], None]) -> Reply:
    reply = Reply()
    with suppress(openai.APIConnectionError):  # a broken stream is a reply that was cut off
        async for chunk in chunks:
            reply.add(chunk)
            on_text(reply.text)
    if reply == Reply():
        raise Failure("server_error", "HTTP 200", 200)  # keep-alive lines, and then it hung up
    reply.finish_reason = reply.finish_reason or "length"
    return reply
