"""The stored jobs that are runs of a schedule."""

from __future__ import annotations

from typing import get_args

from crawlproject.records.jobs import Job, Verdict
from crawlproject.records.schedules import Schedule, ScheduleHealth
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.sql import LAST_POSITION


class ScheduleRuns:
    def __init__(self, database: Database, schedule: Schedule) -> None:
        self._database = database
        self._jobs = JobStore(database)
        self._id = schedule.id

    def newest(self, limit: int, before: int = LAST_POSITION) -> list[Job]:
        """`before` is the number of the last run that was read."""
        return self._newest("number < ?", before, limit)

    def completed(self, limit: int) -> list[Job]:
        """The newest first, with the incomplete ones."""
        return self._newest("status = ?", "completed", limit)

    def last_success(self) -> Job | None:
        return next(iter(self._newest("verdict = ?", "completed", 1)), None)

    def health(self) -> ScheduleHealth:
        with self._database.transaction(writes=False):
            under_way = next((job for job in self.newest(1) if not job.has_ended), None)
            last = next(iter(self._newest("verdict <> ?", "", 1)), None)
            success = self.last_success()
            failures = self._database.value(
                "SELECT count(*) FROM jobs WHERE schedule = ? AND verdict IN ('failed', 'incomplete') AND number > ?",
                (self._id, success.number if success else 0),
            )
        return ScheduleHealth(under_way, last, success, failures)

    def counts(self) -> dict[Verdict, int]:
        sql = "SELECT verdict, count(*) FROM jobs WHERE schedule = ? AND verdict IS NOT NULL GROUP BY verdict"
        return dict.fromkeys(get_args(Verdict), 0) | dict(self._database.query(sql, (self._id,)))

    def _newest(self, condition: str, value: object, limit: int) -> list[Job]:
        return self._jobs.select(
            f"WHERE schedule = ? AND {condition} ORDER BY number DESC LIMIT ?", self._id, value, limit
        )


def take_unlogged_runs(database: Database) -> list[Job]:
    """The runs of any schedule that have ended since the last call. Of several servers, one gets each."""
    is_unlogged = "schedule IS NOT NULL AND NOT is_logged AND verdict IS NOT NULL"
    take = f"UPDATE jobs SET is_logged = TRUE WHERE number = ? AND {is_unlogged} RETURNING 1"
    ended = JobStore(database).select(f"WHERE {is_unlogged} ORDER BY number")
    return [job for job in ended if database.query(take, (job.number,))]
