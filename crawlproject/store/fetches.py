"""The table through which a crawl's workers share its fetches, and the list of those that assist its own process."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from crawlproject.model.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.locks import Lock

# Before that the leader is learning the site's profile, which the others need.
Sharing = Literal["open", "halted"]
# The worker number of the job's own process.
LEADER = 0


class Request(NamedTuple):
    number: int
    host: int
    fetch: bytes


class Assistant(NamedTuple):
    number: int
    lock_name: str
    # Rises while it works, so the rows of a frozen one compare equal from check to check.
    beats: int


class Crew:
    """An assistant's rows are leased for as long as it is listed here."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job

    def assistants(self) -> list[Assistant]:
        rows = self._database.query(
            "SELECT number, lock_name, beats FROM assistants WHERE job = ? ORDER BY number", (self._job.number,)
        )
        return list(map(Assistant._make, rows))

    def is_alive(self, assistant: Assistant) -> bool:
        return self._database.is_locked(assistant.lock_name)

    def state(self) -> tuple[Sharing | None, list[int]]:
        """How far the leader is, and the numbers of all workers."""
        rows = self._database.query(
            """SELECT sharing, assistants.number FROM jobs LEFT JOIN assistants ON job = jobs.number
               WHERE jobs.number = ? ORDER BY 2""",
            (self._job.number,),
        )
        return rows[0][0] if rows else None, [LEADER, *(number for _, number in rows if number is not None)]

    def announce(self, sharing: Sharing | None) -> None:
        self._database.query("UPDATE jobs SET sharing = ? WHERE number = ?", (sharing, self._job.number))

    def join(self) -> tuple[int, Lock]:
        """This process's worker number, and the lock that shows it to be alive."""
        name = f"{self._job.id}-{os.urandom(4).hex()}"
        lock = self._database.lock(name)
        [(number,)] = self._database.query(
            "INSERT INTO assistants (job, lock_name) VALUES (?, ?) RETURNING number", (self._job.number, name)
        )
        return number, lock

    def beat(self, number: int) -> None:
        self._database.query("UPDATE assistants SET beats = beats + 1 WHERE number = ?", (number,))

    def dismiss(self, number: int) -> None:
        self._database.query("DELETE FROM assistants WHERE number = ?", (number,))

    def disband(self) -> None:
        with self._database.transaction():
            self.announce(None)
            self._database.query("DELETE FROM assistants WHERE job = ?", (self._job.number,))
            self._database.query("DELETE FROM fetches WHERE job = ?", (self._job.number,))


class FetchTable:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number

    def exchange(self, new: Iterable[Request], finished: Iterable[int]) -> None:
        with self._database.transaction():
            self._database.execute_many(
                "DELETE FROM fetches WHERE job = ? AND number = ?", [(self._job, number) for number in finished]
            )
            self._database.execute_many(
                "INSERT INTO fetches (job, number, host, request) VALUES (?, ?, ?, ?)",
                [(self._job, *request) for request in new],
            )

    def hosts_with_waiting(self) -> set[int]:
        """It steps from host to host, because every worker asks often, and a host may have thousands of rows."""
        first_after = """SELECT host FROM fetches INDEXED BY fetches_waiting
                         WHERE job = ? AND worker IS NULL AND host > previous ORDER BY host LIMIT 1"""
        rows = self._database.query(
            f"""SELECT previous FROM (
                    WITH RECURSIVE hosts (previous) AS (
                        SELECT CAST(-1 AS BIGINT) UNION ALL SELECT ({first_after}) FROM hosts WHERE previous IS NOT NULL
                    ) SELECT previous FROM hosts
                ) AS found WHERE previous >= 0""",
            (self._job,),
        )
        return {host for (host,) in rows}

    def lease(self, worker: int, counts_by_host: Mapping[int, int]) -> list[Request]:
        oldest = f"""SELECT number, host, request FROM fetches INDEXED BY fetches_waiting
                     WHERE job = ? AND host = ? AND worker IS NULL
                     ORDER BY number LIMIT ? {self._database.skip_locked}"""
        requests: list[Request] = []
        with self._database.transaction():
            for host, count in counts_by_host.items():
                requests += map(Request._make, self._database.query(oldest, (self._job, host, count)))
            self._assign(worker, [request.number for request in requests])
        return sorted(requests)

    def answer(self, worker: int, answers: Mapping[int, bytes | None]) -> None:
        """None gives the row back. An answer to a row that is no longer the worker's is ignored."""
        with self._database.transaction():
            self._database.execute_many(
                "UPDATE fetches SET answer = ?, worker = ? WHERE job = ? AND number = ? AND worker = ?",
                [
                    (answer, None if answer is None else worker, self._job, number, worker)
                    for number, answer in answers.items()
                ],
            )

    def answers(self) -> dict[int, bytes]:
        return dict(
            self._database.query(
                "SELECT number, answer FROM fetches INDEXED BY fetches_answered WHERE job = ? AND answer IS NOT NULL",
                (self._job,),
            )
        )

    def free_abandoned(self) -> None:
        """Let others take the rows of assistants that have left or were dismissed."""
        with self._database.transaction():
            rows = self._database.query(
                f"""SELECT number FROM fetches WHERE job = ? AND answer IS NULL AND worker != {LEADER}
                    AND worker NOT IN (SELECT number FROM assistants WHERE job = ?) {self._database.skip_locked}""",
                (self._job, self._job),
            )
            self._assign(None, [number for (number,) in rows])

    def withdraw_waiting(self) -> list[int]:
        rows = self._database.query(
            "DELETE FROM fetches WHERE job = ? AND worker IS NULL RETURNING number", (self._job,)
        )
        return [number for (number,) in rows]

    def _assign(self, worker: int | None, numbers: list[int]) -> None:
        self._database.execute_many(
            "UPDATE fetches SET worker = ? WHERE job = ? AND number = ?",
            [(worker, self._job, number) for number in numbers],
        )
