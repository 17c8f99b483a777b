"""All the doors, on one port."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from crawlproject.server import api, dashboard, dialects
from crawlproject.server.access import Access
from crawlproject.server.dialects.unserved import answer_unserved
from crawlproject.server.failures import FAILURES
from crawlproject.server.mcp.http import serving_mcp
from crawlproject.server.size_limit import SizeLimit
from crawlproject.service.service import Service
from crawlproject.service.timekeeper import Timekeeper
from crawlproject.version import __version__


def create_app(service: Service, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        service.start(dialects.WEBHOOK_FORMATS)
        timekeeper = Timekeeper(service)
        timekeeper.start()
        try:
            async with serving_mcp(app, service, access):
                yield {"service": service, "access": access}
        finally:
            await asyncio.to_thread(timekeeper.close)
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
        app.add_exception_handler(kind, api.answer_failure)
    for status in (404, 405):
        app.add_exception_handler(status, answer_unserved)
    app.include_router(api.router)
    app.include_router(dialects.router)
    app.include_router(dashboard.router, include_in_schema=False)
    return app
