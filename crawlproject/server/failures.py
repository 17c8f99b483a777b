"""What an error means in HTTP. Each door words it in its own way."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from crawlproject.model import errors
from crawlproject.model.extraction import ERROR_KEY
from crawlproject.model.pages import Row
from crawlproject.service.running.watchers import ShuttingDownError

# The first that fits.
_MEANINGS: tuple[tuple[type[Exception], int, str], ...] = (
    (errors.IdempotencyError, 422, "idempotency_key_reused"),
    (errors.PrivateAddressError, 422, "private_address"),
    (errors.InvalidParameterError, 422, "invalid_parameter"),
    (errors.JobNotFoundError, 404, "not_found"),
    (errors.PageNotFoundError, 404, "page_not_found"),
    (errors.JobRunningError, 409, "job_running"),
    (errors.QueueFullError, 429, "queue_full"),
    (errors.StorageError, 503, "storage_error"),
    (ShuttingDownError, 503, "shutting_down"),
)
FAILURES = (errors.CrawlProjectError, HTTPException, RequestValidationError)


@dataclass(frozen=True, slots=True)
class Failure:
    status: int
    code: str
    detail: str
    headers: dict[str, str] = field(default_factory=dict)


def failure_of(error: Exception) -> Failure:
    """For any of `FAILURES`."""
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "_")
        return Failure(error.status_code, code, error.detail, dict(error.headers or {}))
    if isinstance(error, RequestValidationError):
        return _invalid_request(error.errors()[0])
    detail = _encodable(error.detail if isinstance(error, errors.CodedError) else str(error))
    if isinstance(error, errors.CodedError):
        # The request was fine and so is the server, but the page could not be had.
        return Failure(424, error.code, detail)
    status, code = next(meaning[1:] for meaning in _MEANINGS if isinstance(error, meaning[0]))
    headers = {"Retry-After": str(error.retry_after_seconds)} if isinstance(error, errors.QueueFullError) else {}
    return Failure(status, code, detail, headers)


def check_extracted(row: Row) -> None:
    """For a call about one page's data, a failed extraction is the call's failure."""
    if error := row.get(ERROR_KEY):
        raise errors.PageError(error["code"], error["detail"])


def routes_that_answer(answer: Callable[[Failure, Request], Response]) -> type[APIRoute]:
    """A `route_class` for a router whose failures have a shape of their own."""

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                try:
                    return await handle(request)
                except FAILURES as error:
                    return answer(failure_of(error), request)

            return guarded

    return Route


def _invalid_request(problem: dict[str, Any]) -> Failure:
    name = ".".join(map(str, problem["loc"][1:])) or problem["loc"][0]
    return Failure(422, "invalid_parameter", _encodable(f"{name[:80]}: {problem['msg'].removeprefix('Input ')}"))


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
