"""Build a job's outline for a server.

The outline of a large job takes seconds and hundreds of megabytes, which a server must not spend itself.
"""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.service.child_process import call_in_process
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore

_PROCESS_SLOTS = asyncio.Semaphore(2)


async def outline_in_process(home: Path, job: Job) -> dict[str, Any]:
    """Cancelling this ends the process."""
    async with _PROCESS_SLOTS:
        return await call_in_process(home, "building the outline", _outline, job.id)


def _outline(job_id: str) -> dict[str, Any]:
    from crawlproject.service.pages.stored_outline import stored_outline

    with Database() as database:
        return stored_outline(database, JobStore(database).find(job_id))
