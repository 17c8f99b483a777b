"""One chat completion over HTTP: waiting out rate limits, and finding which options the server accepts."""

from __future__ import annotations

import re
import threading
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson
import pycurl

from crawlproject.model.language_models import ModelEndpoint, ModelError
from crawlproject.net.certificates import trusted_certificates
from crawlproject.net.pacing import retry_after

_TRIES = {"model_rate_limited": 8, "model_unreachable": 4}
_LONGEST_WAIT = 120.0
_MAX_REPLY_BYTES = 2**24
_SHORTEST_REAL_KEY = 12
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)|too many tokens|maximum context", re.I)
_ABOUT_FORMAT = re.compile(r"format|schema|json|grammar", re.IGNORECASE)
_FORMATS = ("json_schema", "json_object", None)


class Completion(NamedTuple):
    text: str
    is_cut_off: bool
    is_refusal: bool
    prompt_tokens: int
    completion_tokens: int


class _Dialect(NamedTuple):
    """Servers differ in the options that they take. Each complaint gives one up."""

    format_rank: int = 0
    token_option: str = "max_tokens"
    takes_temperature: bool = True

    def without_cause_of(self, complaint: str) -> _Dialect | None:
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
    """Safe to use from several threads."""

    def __init__(self, endpoint: ModelEndpoint) -> None:
        parts = urlsplit(endpoint.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")
        self._model = endpoint.model
        self._key = endpoint.key
        self._timeout = endpoint.timeout
        self._secrets = [secret for secret in (endpoint.key, parts.password, parts.query) if secret]
        self._dialect = _Dialect()
        self._impatient = threading.Event()
        self._is_closed = False

    def complete(self, messages: list[dict[str, str]], schema: dict[str, Any] | None, max_tokens: int) -> Completion:
        """Raises ModelError."""
        dialect, tries = self._dialect, 0
        while True:
            request = {"model": self._model, "messages": messages, **dialect.options(schema, max_tokens)}
            status, asked_wait, body = self._post(orjson.dumps(request))
            body = self._without_secrets(body)
            if status == 200 and (completion := _completion_in(body)):
                self._dialect = dialect
                return completion
            error = _error_for(status, body)
            if error.code == "model_rejected" and status in (400, 422) and (plainer := dialect.without_cause_of(body)):
                dialect = plainer
                continue
            tries += 1
            wait = 0.25 * 2**tries if asked_wait is None else asked_wait
            if tries >= _TRIES.get(error.code, 1) or wait > _LONGEST_WAIT or self._impatient.wait(wait):
                raise error

    def stop_waiting(self) -> None:
        self._impatient.set()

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

    def _post(self, request: bytes) -> tuple[int, float | None, str]:
        """Status 0 means no response, and the body is then the cause. Redirects are not followed: they get the key."""
        body, headers = bytearray(), bytearray()
        curl = pycurl.Curl()
        authorization = [f"Authorization: Bearer {self._key}"] if self._key else []
        options: dict[int, Any] = {
            pycurl.URL: self._url.encode(),
            pycurl.POSTFIELDS: request,
            pycurl.HTTPHEADER: ["Content-Type: application/json", "Expect:", *authorization],
            pycurl.WRITEFUNCTION: body.extend,
            pycurl.HEADERFUNCTION: headers.extend,
            pycurl.NOPROGRESS: False,
            pycurl.XFERINFOFUNCTION: lambda *_: int(self._is_closed or len(body) > _MAX_REPLY_BYTES),
            pycurl.NOSIGNAL: True,
            pycurl.CAINFO: trusted_certificates(),
            pycurl.CONNECTTIMEOUT: 15,
            pycurl.TIMEOUT: self._timeout,
            **({pycurl.PROXY: ""} if self._is_local else {}),
        }
        try:
            for option, value in options.items():
                curl.setopt(option, value)
            curl.perform()
            return curl.getinfo(pycurl.RESPONSE_CODE), _asked_wait(headers), body.decode(errors="replace")
        except pycurl.error as error:
            # Not sent again: the model may be at work on it still, and charge for it.
            if error.args[0] == pycurl.E_OPERATION_TIMEDOUT and curl.getinfo(pycurl.CONNECT_TIME):
                detail = f"no reply within {self._timeout} s; raise CRAWLPROJECT_LLM_TIMEOUT"
                raise ModelError("model_timeout", detail) from None
            return 0, None, str(error.args[-1])
        finally:
            curl.close()


def _asked_wait(headers: bytearray) -> float | None:
    header = re.search(rb"(?im)^retry-after:(.*)", headers)
    return retry_after(header[1].decode("latin-1")) if header else None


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
