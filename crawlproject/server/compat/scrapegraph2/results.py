"""Jobs and pages as ScrapeGraphAI's version 2 shows them."""

from __future__ import annotations

import base64
import struct
from typing import Any

from crawlproject.page.media_types import media_type, page_kind
from crawlproject.records.content import ContentOptions
from crawlproject.records.extraction import ERROR_KEY, Extraction
from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.records.language_models import ModelUsage
from crawlproject.records.pages import Row, StoredPage
from crawlproject.records.profiles import JobProfile
from crawlproject.server.compat.jobs import (
    expected_pages,
    images_in,
    missed_records,
    seconds_taken,
    shown_status,
    uuid_of,
    warnings_of,
    why_it_ended,
)
from crawlproject.server.compat.options import without_nulls
from crawlproject.server.compat.routing import Linker
from crawlproject.service.pages.reading import page_at, page_count, pages_after
from crawlproject.service.pages.sources import converted_again, source_of, source_text
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import precise_iso_time

Reply = dict[str, Any]

# The Python SDK fails on `stopped`, which the vendor's reference has.
_STATUSES = {"queued": "running", "stopped": "paused"}
_MEDIA_TYPES = {"html": "text/html", "markdown": "text/markdown", "text": "text/plain", "pdf": "application/pdf"}
_WHOLE_PAGE = "The screenshot is the whole page, in PNG."


def content_type_of(page: StoredPage) -> str:
    """What the page was read as, whatever its server called it."""
    source = source_of(page)
    return _MEDIA_TYPES.get(page_kind(source) or "") or media_type(source.content_type)


def crawl_reply(database: Database, job: Job) -> Reply:
    status = shown_status(database, job)
    pages = [_crawl_page(job, position, page) for position, page in pages_after(database, job)]
    pages += _missed_pages(database, job)
    warnings = warnings_of(database, job)
    return {
        "id": uuid_of(job),
        "status": _STATUSES.get(status, status),
        **without_nulls({"reason": why_it_ended(job) if status == "failed" else " ".join(warnings) or None}),
        "total": expected_pages(job, len(pages)),
        "finished": len(pages),
        "pages": pages,
    }


def pages_reply(database: Database, link: Linker, job: Job, cursor: int, limit: int) -> Reply:
    count, missed = page_count(database, job), _missed_pages(database, job)
    pages = [
        _crawl_page(job, position, page) | {"scrape": scrape_reply(database, link, job, position, page)}
        for position, page in pages_after(database, job, cursor, max(0, min(limit, count - cursor)))
    ]
    pages += missed[max(0, cursor - count) :][: limit - len(pages)]
    for page in pages:
        if screenshot := page.get("scrape", {}).get("results", {}).get("screenshot"):
            page["screenshotUrl"] = screenshot["data"]["url"]
    end = cursor + len(pages)
    return {
        "data": pages,
        "pagination": {"limit": limit, "nextCursor": str(end) if end < count + len(missed) else None},
    }


def scrape_reply(database: Database, link: Linker, job: Job, position: int, page: StoredPage) -> Reply:
    """A format whose extraction failed is under `errors`, and not among the results."""
    asked, row = job.submission.annotations["formats"], page.row
    found: Reply = {}
    if "markdown" in asked:
        found["markdown"] = {"data": [row["markdown"]]}
    if "html" in asked:
        is_main = asked["html"]["mode"] != "normal"
        found["html"] = {"data": [(not is_main and source_text(page)) or _html(database, job, page, is_main)]}
    if "links" in asked:
        found["links"] = _counted(row["links"])
    if "images" in asked:
        found["images"] = _counted(images_in(_html(database, job, page, is_main=False)))
    if picture := row.get("screenshot"):
        # From the PNG's header.
        width, height = struct.unpack(">II", base64.b64decode(picture[:32])[16:])
        found["screenshot"] = {
            "data": {"url": link(job, position, "screenshot"), "width": width, "height": height},
            "metadata": {"contentType": "image/png"},
        }
    errors = {}
    for name in asked.keys() & {"json", "summary"}:
        if error := _extraction_error(job, row):
            errors[name] = {"code": error["code"], "error": error["detail"]}
        else:
            found[name] = {"data": row["data"] if name == "json" else row["data"]["summary"]}
    is_cropped = "screenshot" in found and not asked["screenshot"]["fullPage"]
    warnings = (job.progress.notes if job.submission.kind == "scrape" else []) + [_WHOLE_PAGE] * is_cropped
    return {
        "id": _page_id(job, position),
        "results": found,
        "metadata": {"contentType": content_type_of(page)},
        **without_nulls({"errors": errors or None, "warnings": warnings or None}),
    }


def extract_reply(name: str, extraction: Extraction, usage: ModelUsage, warnings: list[str]) -> Reply:
    """The SDK takes only an object, so a list is put into one."""
    data = extraction["data"]
    return {
        "id": name,
        "raw": None,
        "json": {"items": data} if isinstance(data, list) else data,
        "usage": {"promptTokens": usage.prompt_tokens, "completionTokens": usage.completion_tokens},
        "metadata": {"chunker": {"chunks": []}, "fetch": {}},
        **without_nulls({"warnings": warnings or None}),
    }


def history_entry(database: Database, link: Linker, job: Job, position: int) -> Reply:
    """For one page of a scrape or a crawl."""
    page = page_at(database, job, position, with_response=True)
    result = scrape_reply(database, link, job, position, page)
    formats = [{"type": name, **options} for name, options in job.submission.annotations["formats"].items()]
    return {
        "id": result["id"],
        "service": "scrape",
        "status": "failed" if "errors" in result else "completed",
        "error": result.get("errors"),
        "elapsedMs": round(1000 * seconds_taken(job)),
        "createdAt": precise_iso_time(job.created_at),
        "requestParentId": uuid_of(job) if job.submission.kind == "crawl" else None,
        "params": {"url": page.row["url"], "formats": formats},
        "result": result,
    }


def _page_id(job: Job, position: int) -> str:
    return uuid_of(job, position if job.submission.kind == "crawl" else 0)


def _counted(urls: list[str]) -> Reply:
    return {"data": urls, "metadata": {"count": len(urls)}}


def _html(database: Database, job: Job, page: StoredPage, is_main: bool) -> str:
    profile = (Results(database, job).profile() or JobProfile()).for_url(page.row["url"])
    return str(converted_again(page, ContentOptions(("html",), is_main), profile)["html"])


def _extraction_error(job: Job, row: Row) -> dict[str, str] | None:
    if ERROR_KEY not in row and "summary" in job.submission.annotations["formats"] and not row["data"]["summary"]:
        return {"code": "no_summary", "detail": "the model gave no summary that rests on the page"}
    return row.get(ERROR_KEY)


def _crawl_page(job: Job, position: int, page: StoredPage) -> Reply:
    row, error = page.row, _extraction_error(job, page.row)
    return {
        "url": row["url"],
        "status": "failed" if error else "completed",
        "depth": row["depth"],
        "parentUrl": row["parent_url"],
        "links": row["links"],
        "scrapeRefId": _page_id(job, position),
        "title": row["title"] or "",
        "contentType": content_type_of(page),
        **({"reason": error["code"], "error": error["detail"]} if error else {}),
    }


def _missed_pages(database: Database, job: Job) -> list[Reply]:
    """They follow the others once the job has ended, so that a cursor keeps its place while it runs."""
    return list(map(_missed_page, missed_records(Results(database, job)))) if job.has_ended else []


def _missed_page(record: UrlRecord) -> Reply:
    return {
        "url": record.url,
        "status": record.state,
        "depth": record.depth or 0,
        "parentUrl": record.parent_url,
        "links": [],
        **dict.fromkeys(("scrapeRefId", "title", "contentType"), ""),
        **without_nulls({"reason": record.reason, "error": record.detail}),
    }
