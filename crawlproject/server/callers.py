"""What a connection tells of its caller: how they reached us, and whether they still wait."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

_Result = TypeVar("_Result")


def origin_of(request: HTTPConnection) -> str:
    """As the caller reached us."""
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
