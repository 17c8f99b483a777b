"""Counts over all stored jobs."""

from __future__ import annotations

from typing import NamedTuple

import orjson

from crawlproject.records.jobs import FINAL_STATUSES
from crawlproject.store.database import Database
from crawlproject.store.undelivered import Undelivered, undelivered_in_store

PAGE_STATES = ("fetched", "returned", "failed", "skipped")
_BATCH = 2000


class Totals(NamedTuple):
    # By status; an interrupted job counts as running.
    jobs: dict[str, int]
    pages: dict[str, int]
    undelivered_events: Undelivered


def totals(database: Database) -> Totals:
    jobs = dict.fromkeys(("queued", "running", *FINAL_STATUSES), 0)
    pages = dict.fromkeys(PAGE_STATES, 0)
    last = 0
    while rows := database.query(
        "SELECT number, status, progress FROM jobs WHERE number > ? ORDER BY number LIMIT ?", (last, _BATCH)
    ):
        last = rows[-1][0]
        for _, status, document in rows:
            jobs[status] += 1
            progress = orjson.loads(document)
            for name in pages:
                pages[name] += progress[name]
    return Totals(jobs, pages, undelivered_in_store(database))
