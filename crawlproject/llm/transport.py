"""One chat completion over HTTP: waiting out rate limits, and finding which options the server accepts."""

from __future__ import annotations

import asyncio
import re
import threading
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson

from crawlproject.net.pacing.pace import retry_after
from crawlproject.net.post_client import NoAnswerError, PostClient
from crawlproject.records.errors import PageError
from crawlproject.records.language_models import ModelEndpoint, ModelError
from crawlproject.records.visits import Reply
from crawlproject.urls import resolve

_TRIES = {"model_rate_limited": 8, "model_unreachable": 4}
_LONGEST_WAIT = 120.0
_MAX_REPLY_BYTES = 2**24
_SHORTEST_REAL_KEY = 12
_CLOSE_CHECK_SECONDS = 0.1
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)|too many tokens|maximum context", re.I)
_ABOUT_FORMAT = re.compile(r"format|schema|json|grammar", re.IGNORECASE)
_FORMATS = ("json_schema", "json_object", None)


class Completion(NamedTuple):
    text: str
    is_cut_off: bool
    is_refusal: bool
    prompt_tokens: int
    completion_tokens: int


class _Capabilities(NamedTuple):
    """The request options that a server takes. An option that it complains of is given up."""

    format_rank: int = 0
    token_option: str = "max_tokens"
    takes_temperature: bool = True

    def without_cause_of(self, complaint: str) -> _Capabilities | None:
        if "max_completion_tokens" in complaint and self.token_option == "max_tokens":
            return self._replace(token_option="max_completion_tokens")
        if "temperature" in complaint and self.takes_temperature:
            return self._replace(takes_temperature=False)
        if _ABOUT_FORMAT.search(complaint) and _FORMATS[self.format_rank]:
            return self._replace(format_rank=self.format_rank + 1)
        return None

    def options(self, schema: dict[str, Any] | None, max_tokens: int) -> dict[str, Any]:
        options: dict[str, Any] = {self.token_option: max_tokens}
        if self.takes_temperature:
            options["temperature"] = 0
        if _FORMATS[self.format_rank] == "json_schema" and schema is not None:
            options["response_format"] = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        elif _FORMATS[self.format_rank]:
            options["response_format"] = {"type": "json_object"}
        return options


class ModelTransport:
    """Sends chat completions to one endpoint. Its calls block, and may come from several threads at once."""

    def __init__(self, endpoint: ModelEndpoint) -> None:
        parts = urlsplit(endpoint.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = resolve("about:blank", parts._replace(path=f"{path}/chat/completions").geturl()) or endpoint.url
        self._model = endpoint.model
        self._headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._timeout = endpoint.timeout
        self._secrets = [secret for secret in (endpoint.key, parts.password, parts.query) if secret]
        self._capabilities = _Capabilities()
        self._halted = threading.Event()
        self._is_closed = False

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any] | None, max_tokens: int) -> Completion:
        """Raises ModelError."""
        capabilities, tries = self._capabilities, 0
        while True:
            request = {"model": self._model, "messages": messages, **capabilities.options(schema, max_tokens)}
            reply = asyncio.run(self._post(orjson.dumps(request)))
            status, body = reply.status, self._without_secrets(reply.body.decode(errors="replace"))
            if status == 200 and (completion := _completion_in(body)):
                self._capabilities = capabilities
                return completion
            error = _error_for(status, body)
            if (
                error.code == "model_rejected"
                and status in (400, 422)
                and (plainer := capabilities.without_cause_of(body))
            ):
                capabilities = plainer
                continue
            tries += 1
            asked_wait = retry_after(reply.header("retry-after"))
            wait = 0.25 * 2**tries if asked_wait is None else asked_wait
            if tries >= _TRIES.get(error.code, 1) or wait > _LONGEST_WAIT or self._halted.wait(wait):
                raise error

    def halt(self) -> None:
        self._halted.set()

    def close(self) -> None:
        self._is_closed = True

    def _without_secrets(self, text: str) -> str:
        """Servers echo keys in their errors. A placeholder such as 'x' may be in an answer, or within any word."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                text = text.replace(secret, "[key]")
            elif '"choices"' not in text:
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[key]", text)
        return text

    async def _post(self, request: bytes) -> Reply:
        """Status 0 means no response, and the body is then the cause."""
        client = PostClient("server")
        posting = asyncio.create_task(
            client.post(self._url, request, self._headers, seconds=self._timeout, max_bytes=_MAX_REPLY_BYTES)
        )
        try:
            while not posting.done():
                if self._is_closed:
                    raise ModelError("model_stopped", "the job was stopped")
                await asyncio.wait([posting], timeout=_CLOSE_CHECK_SECONDS)
            return posting.result()
        except NoAnswerError:
            # Not sent again: the model may be at work on it still, and charge for it.
            detail = f"no reply within {self._timeout} s; raise CRAWLPROJECT_LLM_TIMEOUT"
            raise ModelError("model_timeout", detail) from None
        except PageError as error:
            return Reply(0, [], error.detail.encode())
        finally:
            posting.cancel()
            await client.close()


def _completion_in(body: str) -> Completion | None:
    try:
        reply = orjson.loads(body)
        choice = reply["choices"][0]
        message, usage = choice["message"], reply.get("usage") or {}
        text = message.get("content") or ""
        return Completion(
            text if isinstance(text, str) else "".join(part.get("text", "") for part in text),
            choice.get("finish_reason") == "length",
            bool(message.get("refusal")) or choice.get("finish_reason") == "content_filter",
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _error_for(status: int, body: str) -> ModelError:
    if status == 0:
        return ModelError("model_unreachable", f"{body}; check CRAWLPROJECT_LLM_URL")
    detail = f"HTTP {status}: {_complaint_in(body)}"
    if status == 429 and "insufficient_quota" not in body:
        return ModelError("model_rate_limited", detail)
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(body)):
        return ModelError("model_input_too_long", detail)
    if status == 408 or status >= 500:
        return ModelError("model_unreachable", detail)
    if status == 200:
        return ModelError("model_unreachable", "the reply is not a chat completion; check CRAWLPROJECT_LLM_URL")
    if status == 400 and "content_filter" in body:
        return ModelError("model_refused", detail)
    setting = "KEY" if status in (401, 402, 403, 429) else "URL and CRAWLPROJECT_LLM_MODEL"
    return ModelError("model_rejected", f"{detail}; check CRAWLPROJECT_LLM_{setting}")


def _complaint_in(body: str) -> str:
    try:
        reply = orjson.loads(body)
        error = reply.get("error") or reply.get("detail") or reply
        body = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, AttributeError):
        pass
    return " ".join(body.split())[:200].rstrip(".")
