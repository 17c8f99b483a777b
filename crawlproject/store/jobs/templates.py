"""A job's templates, and the data that its pages have by them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from crawlproject.records.jobs import Job
from crawlproject.records.templates import LearnedTemplate, PlainData
from crawlproject.store.archives.reading import JobTables
from crawlproject.store.database import Database

_COLUMNS = ", ".join(LearnedTemplate._fields)


class ReturnedPage(NamedTuple):
    """What it takes to find a page's template, and to tell whether its data was extracted with that."""

    number: int
    visit_key: str
    url: str
    parent_url: str | None
    data: PlainData
    # The data that the baseline gave for the same body.
    earlier_extraction: bytes | None


class TemplateStore:
    def __init__(self, database: Database, job: Job) -> None:
        self._database = database
        self._job = job.number
        self._tables = JobTables(database, job)

    def add(self, templates: Iterable[LearnedTemplate], is_inherited: bool = False) -> None:
        save = self._database.dialect.upsert(
            "templates", ("job", "is_inherited", "key", "sample_size"), ("site", "structure", "packed")
        )
        rows = [(key, size, site, structure, packed) for key, site, structure, size, packed in templates]
        with self._database.transaction():
            self._database.execute_many(save, [(self._job, is_inherited, *row) for row in rows])

    def all(self, is_inherited: bool = False) -> list[LearnedTemplate]:
        """Those of the smallest samples first."""
        sql = f"SELECT {_COLUMNS} FROM templates WHERE job = ? AND is_inherited = ? ORDER BY sample_size, key"
        return [LearnedTemplate(*row) for row in self._tables.query(sql, (self._job, is_inherited))]

    def count(self) -> int:
        sql = "SELECT count(*) FROM templates WHERE job = ? AND NOT is_inherited"
        return int(self._database.value(sql, (self._job,)))

    def pages(self, after: int, through: int, limit: int) -> list[ReturnedPage]:
        join = self._database.dialect.join
        body = "(SELECT body FROM bodies WHERE first_job = {0}.body_from AND bodies.key = {0}.key)".format
        same_body = f"""baselines.job = urls.job AND baselines.key = urls.visit_key AND is_returned AND is_current
                        AND (baselines.body_from = visits.body_from OR {body("baselines")} = {body("visits")})"""
        rows = self._database.query(
            f"""SELECT item, visit_key, urls.url, urls.parent_url,
                       visits.extraction, visits.structure, template, baselines.extraction
                FROM urls {self._database.dialect.indexed_by("urls_by_item")}
                {join("visits", "visits.job = urls.job AND visits.key = urls.visit_key")}
                LEFT {join("baselines", same_body)}
                WHERE urls.job = ? AND item > ? AND item <= ? ORDER BY item LIMIT ?""",
            (self._job, after, through, limit),
        )
        return [ReturnedPage(row[0], row[1], row[2], row[3], PlainData(*row[4:7]), row[7]) for row in rows]

    def save_data(self, by_visit_key: Mapping[str, PlainData]) -> None:
        with self._database.transaction():
            self._database.execute_many(
                "UPDATE visits SET extraction = ?, structure = ?, template = ? WHERE job = ? AND key = ?",
                [(*data, self._job, key) for key, data in by_visit_key.items()],
            )
