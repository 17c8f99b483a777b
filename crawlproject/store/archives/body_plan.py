"""Decide which bodies an archive shares, and which it holds as deltas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

from crawlproject.records.jobs import Job
from crawlproject.store.archives.archive import body_of
from crawlproject.store.archives.codec import delta_of
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import Bodies

# A delta up to this size is taken for a time or a token, which would differ from any other body just as much.
_NOISE_BYTES = 150
_REFERRED_TO = """SELECT body_from, key FROM visits WHERE job = ? AND body_from IS NOT NULL
                  UNION SELECT body_from, key FROM baselines WHERE job = ? AND body_from IS NOT NULL"""


@dataclass(slots=True)
class _Use:
    """The changing columns of a row of `archived_bodies`."""

    used_from: int
    used_until: int
    spent: int = 0


class BodyPlan:
    """A body is shared if the series or its latest job has it anyway. Any other is a delta against the series' last
    shared body of that page, until such deltas have cost more than sharing a newer one would."""

    def __init__(self, database: Database, job: Job, latest: Job, series: int) -> None:
        self._database = database
        self._job = job
        self._series = series
        self._own = sorted(database.query(_REFERRED_TO, (job.number,) * 2), key=lambda body: body[::-1])
        self._of_latest = set(database.query(_REFERRED_TO, (latest.number,) * 2))
        sql = "SELECT first_job, key, used_from, used_until, spent FROM archived_bodies WHERE series = ? ORDER BY 1"
        self._shared = {(first_job, key): _Use(*use) for first_job, key, *use in database.query(sql, (series,))}
        self._references = {key: first_job for first_job, key in self._shared}
        self._used: dict[tuple[int, str], _Use] = {}

    def deltas(self) -> Iterator[tuple[Any, ...]]:
        """As `DELTA_COLUMNS`. Read them all before `apply`."""
        for body in self._own:
            first_job, key = body
            reference = self._references.get(key)
            if reference is None or body in self._shared or body in self._of_latest:
                self._use(body)
                continue
            whole = body_of(self._database, first_job, key)
            deltas = list(map(delta_of, whole, body_of(self._database, reference, key)))
            excess = max(0, _size(deltas) - _NOISE_BYTES)
            # Half, so that a page which is rewritten each time is not kept as deltas that save nothing.
            if self._shared[reference, key].spent + excess > _size(whole) / 2:
                self._use(body)
            else:
                self._use((reference, key)).spent += excess
                yield first_job, key, reference, *deltas

    def apply(self) -> None:
        """Belongs in the transaction that deletes the job's rows, after that."""
        columns = [field.name for field in fields(_Use)]
        self._database.execute_many(
            self._database.dialect.upsert("archived_bodies", ("first_job", "key", "series"), columns),
            [(*body, self._series, use.used_from, use.used_until, use.spent) for body, use in self._used.items()],
        )
        Bodies(self._database, self._job).release(body for body in self._own if body not in self._used)

    def _use(self, body: tuple[int, str]) -> _Use:
        number = self._job.number
        use = self._used[body] = self._shared.get(body) or _Use(number, number)
        use.used_from, use.used_until = min(use.used_from, number), max(use.used_until, number)
        return use


def _size(parts: Any) -> int:
    return sum(len(part or b"") for part in parts)
