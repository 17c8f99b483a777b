"""Create, find, update and delete schedules."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Outputs
from crawlproject.records.schedules import Schedule, Timetable
from crawlproject.store.database import Database
from crawlproject.store.sql import json_text

_STATE = ("secrets", "is_remote", "created_at", "next_at", "last_job", "baseline_job", "error")
_FIELDS = ("name", "cron", "time_zone", "parameters", "allowed_networks", "outputs", *_STATE)
_COLUMNS = ", ".join(("id", *_FIELDS))


class ScheduleStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, schedule: Schedule) -> None:
        names = (schedule.id, schedule.name, schedule.timetable.cron, schedule.timetable.time_zone)
        documents = map(json_text, (schedule.parameters, schedule.allowed_networks, schedule.outputs))
        state = (getattr(schedule, name) for name in _STATE)
        self._database.query(self._database.dialect.upsert("schedules", ["id"], _FIELDS), (*names, *documents, *state))

    def all(self) -> list[Schedule]:
        return self._select("ORDER BY created_at, id")

    def due_ids(self, now: float) -> list[str]:
        rows = self._database.query("SELECT id FROM schedules WHERE next_at <= ? ORDER BY next_at", (now,))
        return [schedule_id for (schedule_id,) in rows]

    def find(self, name: str) -> Schedule:
        """By id, by a unique prefix of one, or by name."""
        found = []
        if name and name.isprintable():
            found = self._select("WHERE name = ?", name) or self._select("WHERE substr(id, 1, ?) = ?", len(name), name)
        if len(found) > 1:
            raise JobNotFoundError(f"several schedules answer to {name!r}; give the whole id")
        if not found:
            raise JobNotFoundError(f"there is no schedule {name[:80]!r}; `crawlproject schedule list` lists them")
        return found[0]

    @contextmanager
    def changing(self, name: str) -> Iterator[Schedule]:
        """Edit a schedule under a lock, so that a run and its record commit together, and on one server only."""
        with self._database.exclusive("schedules"):
            schedule = self.find(name)
            yield schedule
            self.save(schedule)

    def delete(self, schedule: Schedule) -> None:
        """Its jobs stay."""
        with self._database.exclusive("schedules"):
            self._database.query("DELETE FROM schedules WHERE id = ?", (schedule.id,))

    def _select(self, condition: str, *values: object) -> list[Schedule]:
        return list(map(_schedule, self._database.query(f"SELECT {_COLUMNS} FROM schedules {condition}", values)))


def _schedule(row: tuple[Any, ...]) -> Schedule:
    schedule_id, name, cron, time_zone = row[:4]
    parameters, networks, outputs = map(orjson.loads, row[4:7])
    secrets, is_remote, *state = row[7:]
    timetable = Timetable(cron, time_zone)
    return Schedule(
        schedule_id, name, timetable, parameters, secrets, networks, bool(is_remote), Outputs(**outputs), *state
    )
