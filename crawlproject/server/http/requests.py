"""Read a request: its key, its job, its JSON body and its connection.

Some dependencies are coroutines only so that FastAPI does not send them to a thread.
"""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import orjson
from fastapi import Depends, Path, Request
from fastapi.security import HTTPBearer
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job
from crawlproject.server.http.access import AccessControl
from crawlproject.service.service import Service

# It only tells the docs page how to send the key.
_BEARER = HTTPBearer(auto_error=False, scheme_name="API key")

_Result = TypeVar("_Result")

MOST_BODY_BYTES = 8 * 2**20


async def _service(request: HTTPConnection) -> Service:
    service: Service = request.state.service
    return service


async def _access(request: HTTPConnection) -> AccessControl:
    access: AccessControl = request.state.access
    return access


TheService = Annotated[Service, Depends(_service)]
TheAccess = Annotated[AccessControl, Depends(_access)]


def _job(service: TheService, job: Annotated[str, Path(description="An id, a unique prefix of one, or last.")]) -> Job:
    return service.jobs.find(job)


TheJob = Annotated[Job, Depends(_job)]


async def require_key(request: Request, access: TheAccess, _: Annotated[object, Depends(_BEARER)]) -> None:
    if access.has_key(request) or access.is_signed_link(request):
        return
    if "signature" in request.query_params:
        raise HTTPException(403, "the link has expired or was changed; ask for a new one")
    raise HTTPException(401, "give the API key, as 'Authorization: Bearer KEY'", {"WWW-Authenticate": "Bearer"})


async def _json_object(request: Request) -> dict[str, Any]:
    """Whatever the content type says: `curl -d` calls it a form."""
    body = (await request.body()).removeprefix(b"\xef\xbb\xbf")
    try:
        document = orjson.loads(body) if body.strip() else {}
    except orjson.JSONDecodeError as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
    if not isinstance(document, dict):
        raise HTTPException(400, "the body must be a JSON object")
    return document


JsonObject = Annotated[dict[str, Any], Depends(_json_object)]


def taken_from(body: dict[str, Any], name: str, kind: type, wanted: str) -> Any:
    """Takes out of the body a property that is not a job parameter."""
    if not isinstance(value := body.pop(name, None), kind | None):
        raise InvalidParameterError(f"{name}: should be {wanted}")
    return value


def origin_of(request: HTTPConnection) -> str:
    """The scheme, host and port by which the caller reached us."""
    return str(request.base_url.replace(scheme="https" if request.url.is_secure else "http")).rstrip("/")


async def while_connected(request: Request, work: Coroutine[Any, Any, _Result]) -> _Result:
    """Cancels the work if the caller hangs up. Read the request's body first."""
    working, watching = asyncio.create_task(work), asyncio.create_task(_disconnection(request))
    try:
        await asyncio.wait((working, watching), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise HTTPException(408, "the caller has gone")
        return working.result()
    finally:
        working.cancel()
        watching.cancel()


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class SizeLimit:
    """Refuses a body that is too large. It raises as the body is read, so that each interface words the refusal."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            if declared <= MOST_BODY_BYTES:
                message = await receive()
                if (received := received + len(message.get("body", b""))) <= MOST_BODY_BYTES:
                    return message
            raise HTTPException(413, f"the body is over the limit of {MOST_BODY_BYTES:,} bytes")

        # A caller that leaves before its body is read needs no answer, and is no fault to log.
        with suppress(ClientDisconnect):
            await self._app(scope, limited, send)
