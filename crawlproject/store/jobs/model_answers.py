"""A language model's answers to a job, and their cost."""

from __future__ import annotations

from dataclasses import astuple
from typing import Any

import orjson

from crawlproject.records.jobs import Job
from crawlproject.records.language_models import ModelError, ModelUsage
from crawlproject.store.database import Database
from crawlproject.store.sql import json_text


class StoredAnswers:
    """Saves a resumed job from asking again, also after a refusal. With `is_fresh` it only records the cost."""

    def __init__(self, database: Database, job: Job, is_fresh: bool = False) -> None:
        self._database = database
        self._job = job.number
        self._is_fresh = is_fresh

    def recall(self, question_hash: str) -> dict[str, Any] | ModelError | None:
        # The first outcome holds: a resumed job must learn the same things in the same order.
        rows = self._database.query(
            """SELECT answer, error_code, error_detail FROM model_answers
               WHERE job = ? AND question_hash = ? AND coalesce(answer, error_code) IS NOT NULL
               ORDER BY number LIMIT 1""",
            (self._job, question_hash),
        )
        if self._is_fresh or not rows:
            return None
        [(answer, code, detail)] = rows
        return ModelError(code, detail) if answer is None else dict(orjson.loads(answer))

    def record(self, question_hash: str, outcome: dict[str, Any] | ModelError, cost: ModelUsage) -> None:
        columns: tuple[str | None, ...] = (None, None, None)
        if not isinstance(outcome, ModelError):
            columns = (json_text(outcome), None, None)
        elif not outcome.is_lasting:
            columns = (None, outcome.code, outcome.detail)
        self._database.query(
            """INSERT INTO model_answers
               (job, question_hash, answer, error_code, error_detail, calls, prompt_tokens, completion_tokens)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            (self._job, question_hash, *columns, *astuple(cost)),
        )

    def findings(self, server: str) -> dict[str, Any] | None:
        """What the job last knew of a server's limits and options. It is kept as an answer that cost nothing."""
        rows = self._database.query(
            "SELECT answer FROM model_answers WHERE job = ? AND question_hash = ? ORDER BY number DESC LIMIT 1",
            (self._job, server),
        )
        return dict(orjson.loads(rows[0][0])) if rows and not self._is_fresh else None

    def save_findings(self, server: str, findings: dict[str, Any]) -> None:
        self.record(server, findings, ModelUsage())
