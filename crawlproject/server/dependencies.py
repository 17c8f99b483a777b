"""What routes are given. Some are coroutines only so that FastAPI does not send them to a thread."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Path
from starlette.requests import HTTPConnection

from crawlproject.model.jobs import Job
from crawlproject.server.access import Access
from crawlproject.service.service import Service


async def _service(request: HTTPConnection) -> Service:
    service: Service = request.state.service
    return service


async def _access(request: HTTPConnection) -> Access:
    access: Access = request.state.access
    return access


TheService = Annotated[Service, Depends(_service)]
TheAccess = Annotated[Access, Depends(_access)]


def _job(service: TheService, job: Annotated[str, Path(description="An id, a unique prefix of one, or last.")]) -> Job:
    return service.jobs.find(job)


TheJob = Annotated[Job, Depends(_job)]
