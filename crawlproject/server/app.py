"""The application that serves every interface on one port, and the server that runs it."""

from __future__ import annotations

import asyncio
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from types import FrameType
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from crawlproject.server import api, dashboard
from crawlproject.server.compat import vendors
from crawlproject.server.http.access import AccessControl
from crawlproject.server.http.failures import FAILURES, answer_failure
from crawlproject.server.http.requests import SizeLimit
from crawlproject.server.mcp.http import serving_mcp
from crawlproject.service.service import Service
from crawlproject.version import __version__

# How long a download or a slow client may hold up a shutdown.
_GRACE_SECONDS = 2


def create_app(service: Service, access: AccessControl) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        service.start(vendors.WEBHOOK_FORMATS)
        service.start_schedules()
        try:
            async with serving_mcp(app, service, access):
                yield {"service": service, "access": access}
        finally:
            await asyncio.to_thread(service.close)

    app: FastAPI = FastAPIOffline(
        title="crawlproject",
        version=__version__,
        description="Crawl a site into clean Markdown or JSON, with a reason for every page left out.",
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(SizeLimit)
    for kind in FAILURES:
        app.add_exception_handler(kind, answer_failure)
    for status in (404, 405):
        app.add_exception_handler(status, vendors.answer_unserved)
    app.include_router(api.router)
    for router in (*vendors.ROUTERS, dashboard.router):
        app.include_router(router, include_in_schema=False)
    return app


def serve(service: Service, access: AccessControl, listener: socket.socket) -> None:
    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            # A second one ends the process at once, where uvicorn would print a traceback.
            signal.signal(sig, signal.SIG_DFL)
            super().handle_exit(sig, frame)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            # Or they would be cancelled after the grace, each with a traceback and status 500.
            service.end_waits()
            await super().shutdown(sockets)

    # No access log: ZenRows' client puts the key in the query.
    config = uvicorn.Config(
        create_app(service, access),
        lifespan="on",
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    Server(config).run([listener])
