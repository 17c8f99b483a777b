"""The large parts of visits, kept once however many jobs have the page."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import NamedTuple

from crawlproject.records.jobs import Job
from crawlproject.records.visits import Reading
from crawlproject.store.database import Database
from crawlproject.store.sql import Dialect


class BodyLink(NamedTuple):
    """The columns of a visit that point to its row in `bodies`."""

    body_from: int | None = None
    shares_content: bool = False
    own_content: bytes | None = None


def joined_with_bodies(dialect: Dialect, table: str) -> str:
    return "LEFT " + dialect.join("bodies", f"first_job = {table}.body_from AND bodies.key = {table}.key")


def whole_columns(table: str, names: Iterable[str]) -> str:
    """The SELECT list for these fields of a visit or a capture. The table must be `joined_with_bodies`."""
    elsewhere = {
        "outline": "bodies.outline",
        "content": f"coalesce({table}.own_content, CASE WHEN {table}.shares_content THEN bodies.content END)",
        "body": "bodies.body",
    }
    return ", ".join(elsewhere.get(name, f"{table}.{name}") for name in names)


class Bodies:
    """Stores response bodies, outlines and content. Jobs share equal ones, which go with the last job to use them."""

    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number

    def held(self) -> AbstractContextManager[None]:
        """A transaction during which no one else deletes bodies. Use it to add a reference to another job's body."""
        return self._database.exclusive("bodies")

    def save(self, readings: Mapping[str, Reading]) -> dict[str, BodyLink]:
        """Store the parts that are not there yet. The transaction must be `held` if a reading names a first job."""
        links, rows = {}, []
        for key, reading in readings.items():
            outline, capture = reading.visit.outline, reading.capture
            content = capture and capture.content
            if link := self._link_to_equal(key, reading):
                links[key] = link
            elif outline or capture:
                # A resumed job may fetch a page again, and must not overwrite a body that archives are built on.
                first_job = -1 - int.from_bytes(os.urandom(7)) if key in self._archived_keys else self._job
                links[key] = BodyLink(first_job, content is not None)
                rows.append((first_job, key, outline, content, capture and capture.body))
        save = self._database.dialect.upsert("bodies", ("first_job", "key"), ("outline", "content", "body"))
        self._database.execute_many(save, rows)
        return links

    def save_contents(self, contents: Mapping[str, bytes]) -> None:
        """Store content that was converted after its page was stored. Shared content is never overwritten."""
        self._database.execute_many(
            "UPDATE bodies SET content = ? WHERE first_job = ? AND key = ? AND content IS NULL",
            [(content, self._job, key) for key, content in contents.items()],
        )
        self._database.execute_many(
            """UPDATE visits SET (own_content, shares_content) = (
                   SELECT nullif(?, content), content = ? FROM bodies
                   WHERE first_job = body_from AND bodies.key = visits.key
               ) WHERE job = ? AND key = ? AND body_from IS NOT NULL""",
            [(content, content, self._job, key) for key, content in contents.items()],
        )

    def forget_contents(self) -> None:
        self._database.query("UPDATE visits SET own_content = NULL, shares_content = FALSE WHERE job = ?", (self._job,))

    def release(self, bodies: Iterable[tuple[int, str]]) -> None:
        """Delete those of the bodies, each given by its first job and key, that no job refers to any more."""
        with self.held():
            self._database.execute_many(
                """DELETE FROM bodies WHERE first_job = ? AND key = ?
                   AND NOT EXISTS (SELECT 1 FROM visits WHERE body_from = ? AND key = ?)
                   AND NOT EXISTS (SELECT 1 FROM baselines WHERE body_from = ? AND key = ?)
                   AND NOT EXISTS (SELECT 1 FROM archived_bodies WHERE first_job = ? AND key = ?)""",
                (body * 4 for body in bodies),
            )

    def delete_with_job(self) -> None:
        """Delete the job, and with it the bodies that it was the last to have."""
        with self.held():
            bodies = self._database.query(
                """SELECT first_job, key FROM bodies WHERE first_job = ?
                   UNION SELECT body_from, key FROM visits WHERE job = ? AND body_from <> job
                   UNION SELECT body_from, key FROM baselines WHERE job = ? AND body_from IS NOT NULL""",
                (self._job,) * 3,
            )
            self._database.query("DELETE FROM jobs WHERE number = ?", (self._job,))
            self.release(bodies)

    @cached_property
    def _archived_keys(self) -> set[str]:
        rows = self._database.query("SELECT key FROM archived_bodies WHERE first_job = ?", (self._job,))
        return {key for (key,) in rows}

    def _link_to_equal(self, key: str, reading: Reading) -> BodyLink | None:
        if reading.body_from is None or (capture := reading.capture) is None:
            return None
        for (content,) in self._database.query(
            "SELECT content FROM bodies WHERE first_job = ? AND key = ? AND body = ? AND outline = ?",
            (reading.body_from, key, capture.body, reading.visit.outline),
        ):
            is_same = content is not None and content == capture.content
            return BodyLink(reading.body_from, is_same, None if is_same else capture.content)
        return None
