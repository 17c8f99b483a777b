"""Conditions on jobs, as SQL."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import JobKind
from crawlproject.store.sql import Dialect, placeholders
from crawlproject.urls import normal_url, split

_MOST_WORDS, _LONGEST_TEXT = 20, 500
_LIKE = r"LIKE lower(?) ESCAPE '\'"

_Condition = tuple[str, list[str]]


class JobFilter(NamedTuple):
    """An empty field matches every job."""

    statuses: tuple[str, ...] = ()
    kinds: tuple[JobKind, ...] = ()
    dialects: tuple[str, ...] = ()
    # Schedules' ids.
    schedules: tuple[str, ...] = ()
    # A host, or an address on it. With no port, any will do.
    site: str = ""
    # Each must be in the job's address, its id or its instruction.
    words: str = ""

    def sql(self, dialect: Dialect) -> _Condition:
        """For a row of `jobs`. Raises InvalidParameterError."""
        conditions = list(self._conditions(dialect))
        values = [value for _, own in conditions for value in own]
        return " AND ".join(f"({sql})" for sql, _ in conditions) or "TRUE", values

    def _conditions(self, dialect: Dialect) -> Iterator[_Condition]:
        columns = {"status": self.statuses, "kind": self.kinds, "dialect": self.dialects, "schedule": self.schedules}
        yield from ((f"{name} IN ({placeholders(values)})", list(values)) for name, values in columns.items() if values)
        if self.site.strip():
            yield _on_site(self.site)
        words = self.words.replace("\0", " ").split()
        if len(words) > _MOST_WORDS or len(self.words) > _LONGEST_TEXT:
            raise InvalidParameterError(f"q: give at most {_MOST_WORDS} words and {_LONGEST_TEXT} characters")
        yield from (_with_word(word, dialect) for word in words)


EVERY_JOB = JobFilter()


def _on_site(text: str) -> _Condition:
    try:
        parts = split(normal_url(text[:_LONGEST_TEXT]))
    except ValueError as error:
        raise InvalidParameterError(f"site: {error}") from None
    ends = "/:" if parts.authority == parts.host else "/"
    starts = [
        f"{scheme}://{www}{parts.site}{end}" for scheme in ("http", "https") for www in ("", "www.") for end in ends
    ]
    return " OR ".join([f"url {_LIKE}"] * len(starts)), [f"{_literal(start)}%" for start in starts]


def _with_word(word: str, dialect: Dialect) -> _Condition:
    instruction = dialect.json_value.format(column="inputs.parameters", key="instruction")
    sql = f"""id {_LIKE} OR lower(url) {_LIKE} OR EXISTS (
              SELECT 1 FROM job_inputs AS inputs WHERE inputs.job = jobs.number AND lower({instruction}) {_LIKE})"""
    # A stored address has escapes for all but ASCII.
    in_url = re.sub(r"[^\0-\x7f]+", lambda letters: quote(letters[0]), word)
    return sql, [f"{_literal(word)}%", f"%{_literal(in_url)}%", f"%{_literal(word)}%"]


def _literal(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)
