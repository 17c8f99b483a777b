"""The query that lists jobs, which REST and the dashboard share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

from crawlproject.records.jobs import Job, JobKind, JobStatus
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_filter import JobFilter
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedules import ScheduleStore


@dataclass
class JobQuery:
    status: JobStatus | None = None
    kind: JobKind | None = None
    site: str = ""
    schedule: str = ""
    q: str = ""

    def jobs(self, database: Database, limit: int, before: int) -> list[Job]:
        matching = JobFilter(
            kinds=(self.kind,) if self.kind else (),
            schedules=(ScheduleStore(database).find(self.schedule).id,) if self.schedule else (),
            site=self.site,
            words=self.q,
        )
        return JobStore(database).newest_with_status(self.status, limit, matching, before)


async def _job_query(
    status: JobStatus | None = None,
    kind: JobKind | None = None,
    site: Annotated[str, Query(description="The start page's host, with or without www.")] = "",
    schedule: Annotated[str, Query(description="A schedule's id or name.")] = "",
    q: Annotated[str, Query(description="Words that are each in the job's address, id or instruction.")] = "",
) -> JobQuery:
    return JobQuery(status, kind, site, schedule, q)


TheJobQuery = Annotated[JobQuery, Depends(_job_query)]
