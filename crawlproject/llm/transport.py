"""One chat completion, through OpenAI's client, which also backs off and obeys `Retry-After`.

That client's own HTTP layer would read a reply of any size, log the URL with its secrets, and send any server the
headers that `OPENAI_*` variables name. So its requests go out through `PostClient`.
"""

from __future__ import annotations

import asyncio
import logging
import re
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from crawlproject.llm.completions import Completion, completion_of
from crawlproject.llm.failures import RequestFailure, failure_in
from crawlproject.net.pacing.pace import retry_after
from crawlproject.net.post_client import NoAnswerError, PostClient
from crawlproject.records.errors import PageError
from crawlproject.records.language_models import ModelEndpoint, ModelError
from crawlproject.records.visits import Reply
from crawlproject.urls import resolve

logger = logging.getLogger(__name__)

# For how many seconds a failure is tried again, by its class.
RETRY_SECONDS = {"final": 0.0, "doubtful": 2.0, "faulty": 60.0, "busy": 300.0}
# The client does not try again where it is asked to wait for longer.
_LONGEST_WAIT = 120
_MAX_REPLY_BYTES = 2**24
_SHORTEST_REAL_KEY = 12
_STOP_CHECK_SECONDS = 0.1
_QUIET_SECONDS = 5


@dataclass(slots=True)
class _Outage:
    start: float
    last_failure: float
    is_logged: bool = False


class ModelTransport:
    """Sends chat completions to one endpoint. Its calls block, and may come from several threads at once.

    `halted` ends the waits between tries, and `closed` the requests under way too.
    """

    def __init__(self, endpoint: ModelEndpoint, halted: threading.Event, closed: threading.Event) -> None:
        parts = urlsplit(endpoint.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = resolve("about:blank", parts._replace(path=f"{path}/chat/completions").geturl()) or endpoint.url
        self._public_url = f"{parts.scheme}://{urlsplit(self._url).netloc.rpartition('@')[2]}"
        self._endpoint = endpoint
        self._halted = halted
        self._closed = closed
        self._secrets = [secret for secret in (endpoint.key, parts.password, parts.query) if secret]
        self._has_answered = False
        self._outage: _Outage | None = None

    def complete(self, messages: list[dict[str, str]], options: dict[str, Any]) -> Completion:
        """Raises ModelError."""
        return asyncio.run(self._complete({"model": self._endpoint.model, "messages": messages, **options}))

    async def _complete(self, request: dict[str, Any]) -> Completion:
        exchange = _Exchange(self)
        async with openai.AsyncOpenAI(
            api_key="unused",
            base_url=self._public_url,
            # The exchange says when to give up.
            max_retries=sys.maxsize,
            http_client=httpx2.AsyncClient(transport=exchange, trust_env=False),
        ) as client:
            asking = asyncio.create_task(client.chat.completions.create(**request))
            try:
                while not (await asyncio.wait([asking], timeout=_STOP_CHECK_SECONDS))[0]:
                    if self._closed.is_set() or (self._halted.is_set() and exchange.is_waiting):
                        raise ModelError("model_stopped", "the job was stopped")
                return completion_of(asking.result())
            except (openai.APIError, ValueError, TypeError, AttributeError):
                raise exchange.failure or RequestFailure("model_unreachable", "the reply cannot be read") from None
            finally:
                asking.cancel()

    async def post(self, request: bytes) -> tuple[Reply, RequestFailure | None]:
        headers = {"Authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}
        client, seconds = PostClient("server"), self._endpoint.timeout
        try:
            reply = await client.post(self._url, request, headers, seconds=seconds, max_bytes=_MAX_REPLY_BYTES)
        except PageError as error:
            return Reply(0, [], b""), self._failure_to_post(error)
        finally:
            await client.close()
        self._has_answered = True
        body = self._without_secrets(reply.body.decode(errors="replace"))
        failure = failure_in(reply.status, body, bool(reply.header("retry-after")))
        if failure is None or failure.retry_class == "final":
            self._outage = None
        return reply._replace(body=body.encode()), failure

    def is_worth_waiting(self, failure: RequestFailure, since: float, asked_wait: float) -> bool:
        """`since` is when this request first failed. Requests share an outage, so that it is waited out only once."""
        if not (patience := RETRY_SECONDS[failure.retry_class]):
            return False
        now, outage = time.monotonic(), self._outage
        if outage is None or now - outage.last_failure > _LONGEST_WAIT:
            outage = self._outage = _Outage(now, now)
        outage.last_failure = now
        if (seconds := now + asked_wait - min(since, outage.start)) >= patience:
            return False
        if seconds > _QUIET_SECONDS and not outage.is_logged:
            outage.is_logged = True
            logger.warning("Waiting up to %d s for the language model: %s", patience, failure.detail)
        return True

    def _failure_to_post(self, error: PageError) -> RequestFailure:
        if isinstance(error, NoAnswerError):
            # Not sent again: the model may be at work on it still, and charge for it.
            detail = f"no reply within {self._endpoint.timeout} s; raise CRAWLPROJECT_LLM_TIMEOUT"
            return RequestFailure("model_timeout", detail)
        if error.code == "too_large":
            return RequestFailure("model_unreachable", error.detail)
        # A server that has answered is restarting. One that never has is more likely at another address.
        if self._has_answered:
            return RequestFailure("model_unreachable", error.detail, "busy")
        return RequestFailure("model_unreachable", f"{error.detail}; check CRAWLPROJECT_LLM_URL", "doubtful")

    def _without_secrets(self, text: str) -> str:
        """Servers echo keys in their errors. A placeholder such as 'x' may be in an answer, or within any word."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, "[key]")
            elif '"choices"' not in text:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
        return text


class _Exchange(httpx2.AsyncBaseTransport):
    """The tries of one request. It tells the client which failures to try again, whatever status they came with."""

    def __init__(self, transport: ModelTransport) -> None:
        self.failure: RequestFailure | None = None
        self.is_waiting = False
        self._transport = transport
        self._first_failure: float | None = None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self.is_waiting = False
        reply, self.failure = await self._transport.post(await request.aread())
        if self.failure is None:
            return httpx2.Response(200, headers={"content-type": "application/json"}, content=reply.body)
        self._first_failure = self._first_failure or time.monotonic()
        asked_wait = retry_after(reply.header("retry-after")) or 0
        self.is_waiting = self._transport.is_worth_waiting(self.failure, self._first_failure, asked_wait)
        headers = {"x-should-retry": str(self.is_waiting).lower(), "retry-after": str(min(asked_wait, _LONGEST_WAIT))}
        return httpx2.Response(503, headers=headers)
