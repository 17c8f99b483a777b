"""The calls whose caller waits on the line."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from fastapi import Request
from starlette.exceptions import HTTPException

from crawlproject.model.jobs import Job, Submission
from crawlproject.model.spec import JobSpec
from crawlproject.server.callers import while_connected
from crawlproject.server.dialects.jobs import standing_of
from crawlproject.server.dialects.options import named_as, without_nulls
from crawlproject.service import on_demand
from crawlproject.service.service import Service


async def scrape_page(
    request: Request,
    service: Service,
    parameters: Mapping[str, Any],
    submission: Submission,
    vendor_names: Mapping[str, str],
) -> on_demand.Scraped:
    """Raises CrawlFailedError."""
    with named_as(vendor_names):
        spec = JobSpec.parse(without_nulls(parameters) | {"depth": 0})
        return await while_connected(request, on_demand.scrape(service, spec, submission))


async def map_site(
    request: Request,
    service: Service,
    parameters: Mapping[str, Any],
    search: str | None,
    submission: Submission,
    vendor_names: Mapping[str, str],
) -> on_demand.Mapped:
    with named_as(vendor_names):
        spec = JobSpec.parse(without_nulls(parameters))
        return await while_connected(request, on_demand.map_site(service, spec, search, submission))


async def cancel_job(service: Service, job: Job) -> None:
    """Refused with 409 for a job that has ended in another way."""
    job = await service.stop(job)
    standing = await asyncio.to_thread(lambda: standing_of(service.database, job))
    if standing != "stopped":
        raise HTTPException(409, f"the job has {standing} already")
