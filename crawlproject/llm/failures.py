"""What a server's reply says went wrong. Each provider has its own statuses and wording for the same few causes."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import orjson

from crawlproject.records.language_models import ModelError

_LONGEST_MESSAGE = 300
_OUTPUT_LIMIT_REACHED = re.compile(r"output limit was reached|completion tokens reached", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|(?:maximum|available) context|too (?:long|large)|too many tokens"
    r"|(?:input|prompt) token count",
    re.IGNORECASE,
)
_BUSY = re.compile(r"overload|capacity|\bbusy\b|loading model", re.IGNORECASE)
_FLAGGED = re.compile(r"content[_ ](?:filter|policy)|moderation|flagged|guardrail|request blocked", re.IGNORECASE)
FORMAT_FAULT = re.compile(r"response_format|json.?schema|grammar", re.IGNORECASE)

# How long a failure is worth waiting out: a busy server recovers, and a faulty one may fail on this question alone.
RetryClass = Literal["final", "doubtful", "faulty", "busy"]


class RequestFailure(ModelError):
    """A request that got no completion. `complaint` is all that the server said, if another request may suit it."""

    def __init__(self, code: str, detail: str, retry_class: RetryClass = "final", complaint: str = "") -> None:
        super().__init__(code, detail)
        self.retry_class = retry_class
        self.complaint = complaint


class _Problem(NamedTuple):
    status: int
    message: str


def failure_in(status: int, body: str, asks_to_wait: bool) -> RequestFailure | None:
    """None for a chat completion."""
    if (problem := _problem_in(status, body)) is None:
        return None
    status, detail = problem.status, f"HTTP {problem.status}: {problem.message}"
    if status == 200:
        return RequestFailure("model_unreachable", f"{problem.message}; check CRAWLPROJECT_LLM_URL", "doubtful")
    if status == 413 or (status == 429 and "request too large" in body.lower()):
        return RequestFailure("model_input_too_long", detail, complaint=body)
    if (status == 429 and "insufficient_quota" not in body) or (status == 402 and asks_to_wait):
        return RequestFailure("model_rate_limited", detail, "busy")
    if (status in (400, 403) and _FLAGGED.search(body)) or (status == 403 and '"refusal"' in body):
        return RequestFailure("model_refused", detail)
    if status == 400 and _OUTPUT_LIMIT_REACHED.search(body):
        return RequestFailure("model_cut_off", detail)
    if status in (400, 422, 500) and _TOO_LONG.search(body):
        return RequestFailure("model_input_too_long", detail, complaint=body)
    if status in (400, 402, 422) or (status in (404, 500, 501) and FORMAT_FAULT.search(body)):
        return RequestFailure("model_rejected", detail, complaint=body)
    if status == 408 or status >= 500:
        return RequestFailure("model_unreachable", detail, "busy" if status != 500 or _BUSY.search(body) else "faulty")
    if status in (403, 429):
        return RequestFailure("model_rejected", detail)
    setting = "KEY" if status == 401 else "URL and CRAWLPROJECT_LLM_MODEL"
    return RequestFailure("model_rejected", f"{detail}; check CRAWLPROJECT_LLM_{setting}")


def _problem_in(status: int, body: str) -> _Problem | None:
    try:
        reply = orjson.loads(body)
    except ValueError:
        reply = None
    # Gemini wraps its errors in a list.
    reply = reply[0] if isinstance(reply, list) and reply else reply
    reply = reply if isinstance(reply, dict) else {}
    choice = _first_choice(reply)
    error = reply.get("error") or choice.get("error")
    if status != 200:
        return _Problem(status, _message_of(error or reply.get("detail") or reply or body))
    # OpenRouter has sent its status by the time that a provider fails, so the real one is in the body.
    if error or choice.get("finish_reason") == "error":
        code = str(error.get("code") if isinstance(error, dict) else "")
        return _Problem(int(code) if re.fullmatch(r"[45]\d\d", code) else 500, _message_of(error or "the reply failed"))
    return None if isinstance(choice.get("message"), dict) else _Problem(200, "the reply is not a chat completion")


def _first_choice(reply: dict[str, Any]) -> dict[str, Any]:
    choices = reply.get("choices")
    return choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}


def _message_of(error: Any) -> str:
    """With what a gateway passes on from its provider, but not the flagged input, which is the page's text."""
    if not isinstance(error, dict) or not error.get("message"):
        return " ".join(str(error).split())[:_LONGEST_MESSAGE].rstrip(".")
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    cause = metadata.get("raw") or metadata.get("reasons")
    with suppress(ValueError, TypeError, LookupError):
        cause = ", ".join(cause) if isinstance(cause, list) else orjson.loads(cause or "")["error"]["message"]
    more = ": ".join(str(part) for part in (metadata.get("provider_name"), cause) if part)
    return _message_of(f"{str(error['message']).rstrip('.')} ({more})" if more else str(error["message"]))
