"""A job as the crawl tools show it: ZenRows' shapes, with what only our jobs have added to them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from crawlproject.model.extraction import ERROR_KEY
from crawlproject.model.jobs import Job
from crawlproject.model.pages import is_removed
from crawlproject.model.wording import counted
from crawlproject.report.advice import notes_on, shortfall_of
from crawlproject.report.summary import job_data
from crawlproject.server.cursors import cursor_number
from crawlproject.server.dialects.options import without_nulls
from crawlproject.server.dialects.zenrows.results import Crawl
from crawlproject.server.mcp.bounds import leading, shrunk
from crawlproject.server.mcp.documents import document, usual_format
from crawlproject.service.jobs import stored_pages
from crawlproject.service.pages import rows_after
from crawlproject.service.service import Service
from crawlproject.store.database import Database
from crawlproject.store.results import Results

_ROW_FACTS = ("title", "change", "data", ERROR_KEY)
_MOST_ERROR_BYTES = 2000


class CrawlView:
    """For one thread and one reply."""

    def __init__(self, database: Database, job: Job) -> None:
        self.job = job
        self._database = database
        self._crawl = Crawl(database, job)
        self._results = Results(database, job)

    @classmethod
    def find(cls, service: Service, name: str) -> CrawlView:
        return cls(service.database, service.jobs.find(name))

    @property
    def status(self) -> str:
        """An agent must not be left to wait for a job that nothing will take up again."""
        return self._crawl.status if self.job.has_ended or self.job.is_under_way else "interrupted"

    def heading(self) -> dict[str, Any]:
        """What every reply about a crawl starts with."""
        heading = {"ok": True, "crawl_id": self.job.id, "status": self.status}
        if error := self._crawl.standing().get("error"):
            cause = {"message": "The crawl failed.", "server_code": error["code"], "detail": error["detail"]}
            heading |= {"ok": False, "error": shrunk({"code": "CRAWL_FAILED", **cause}, _MOST_ERROR_BYTES)}
        if shortfall := shortfall_of(self.job):
            heading["warning"] = shortfall
        return heading

    def summary(self) -> dict[str, Any]:
        return self.heading() | {"crawl": self.described()}

    def described(self) -> dict[str, Any]:
        crawl = self._crawl.described() | {"status": self.status}
        if not self._crawl.is_zenrows:
            facts = job_data(self.job)
            crawl |= without_nulls({name: facts[name] for name in ("complete", "understood_as", "parameters")})
            crawl["output_format"] = usual_format(self.job).replace("source", "html")
        if (undelivered := self._results.undelivered_events()) is not None:
            crawl["undelivered_events"] = undelivered._asdict()
        return shrunk(crawl)

    def merged(self) -> dict[str, Any]:
        merged = self._results.merged()
        return {"merged": shrunk({"data": merged["data"], "content_id": "merged"})} if merged else {}

    def results(self, cursor: str | None, limit: int) -> tuple[list[dict[str, Any]], str | None]:
        """The rows that fit in a reply, and the next cursor."""
        page, after = self._crawl.results(cursor, limit), cursor_number(cursor, 0)
        rows = leading(page.results if self._crawl.is_zenrows else self._with_facts(page.results, after))
        return rows, page.next_cursor if len(rows) == len(page.results) else str(after + len(rows))

    def download_lines(self) -> Iterator[dict[str, Any]]:
        if self._crawl.is_zenrows:
            yield from self._crawl.download_lines()
            return
        name = usual_format(self.job)
        for page in stored_pages(self._database, self.job, with_response=name == "source"):
            content = document(page, name)
            line = {key: value for key, value in page.row.items() if key != name or name == "data"}
            yield line if content is None else line | {"content_status": "fetched", "content": content}

    def advice(self) -> list[str]:
        is_empty = self._crawl.is_zenrows and self.job.status == "completed" and not self._crawl.count
        notes = ["There are no results: the start page itself is never one."] if is_empty else []
        return notes + advice_to_agent(self.job, self._results)

    def _with_facts(self, results: list[dict[str, Any]], after: int) -> Iterator[dict[str, Any]]:
        for result, (_, row) in zip(results, rows_after(self._database, self.job, after, len(results)), strict=False):
            facts = {name: row[name] for name in _ROW_FACTS if name in row}
            yield ({"url": row["url"]} if is_removed(row) else result) | facts


def advice_to_agent(job: Job, results: Results) -> list[str]:
    """An agent has tools, and may have no command line to resume a job with."""
    notes = notes_on(job, results)
    if job.progress.failed and job.error_code is None:
        notes.append(f"{counted(job.progress.failed, 'page')} failed; crawl_report says why.")
    if job.status == "completed" and job.stop_reason:
        notes.append(f"It reached {job.stop_reason}; for more, start again with a higher one.")
    return notes
