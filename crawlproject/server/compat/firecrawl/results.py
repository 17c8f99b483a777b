"""A job and its pages as Firecrawl shows them, when it is polled and in its webhook."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from typing import Any

from crawlproject.records.content import ContentOptions
from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.extraction import ERROR_KEY, NO_MODEL_NOTE
from crawlproject.records.jobs import Job, UrlRecord
from crawlproject.records.pages import Row, StoredPage
from crawlproject.records.profiles import JobProfile
from crawlproject.server.compat.firecrawl.head import head_metadata
from crawlproject.server.compat.jobs import expected_pages, images_in, shown_status, uuid_of, warnings_of, why_it_ended
from crawlproject.server.compat.options import without_nulls
from crawlproject.server.compat.routing import Linker
from crawlproject.server.compat.signatures import signed_message
from crawlproject.service.pages.reading import page_count, pages_after
from crawlproject.service.pages.sources import converted_again, source_of, source_text
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Results
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.text.formatting import precise_iso_time
from crawlproject.webhooks.formats import Message, OutgoingEvent

_STATUSES = {"queued": "scraping", "running": "scraping", "stopped": "cancelled"}

Document = dict[str, Any]

_OPENGRAPH = {
    "ogTitle": "title",
    "ogDescription": "description",
    "ogUrl": "url",
    "ogImage": "image",
    "ogAudio": "audio",
    "ogVideo": "video",
    "ogLocale": "locale",
    "ogSiteName": "site_name",
}
_METADATA = {
    "description": "description",
    "language": "language",
    "author": "author",
    "publishedTime": "published",
    "modifiedTime": "modified",
}
_DATA_PREFIX = "data."


def state_of(database: Database, job: Job) -> dict[str, Any]:
    """`success` is true for a failed job too, or the SDK would not read on."""
    status, completed = shown_status(database, job), page_count(database, job)
    error = why_it_ended(job) if status == "failed" else None
    return without_nulls(
        {
            "success": True,
            "status": _STATUSES.get(status, status),
            "completed": completed,
            "total": expected_pages(job, completed),
            "creditsUsed": completed,
            "error": error,
            # The SDK shows only the warning.
            **warning_about(job, error or " ".join(warnings_of(database, job))),
        }
    )


def warning_about(job: Job, news: str | None = None) -> dict[str, str]:
    """The `warning` of a reply, if there is one: the news, and the fields of the request that were ignored."""
    warning = " ".join(filter(None, (news, job.submission.annotations.get("warning"))))
    return {"warning": warning} if warning else {}


def url_as_typed(job: Job, url: str) -> str:
    """The URL as the caller wrote it, by which the caller matches results to its own list."""
    return str(job.submission.annotations.get("spellings", {}).get(url, url))


class Documents:
    """Up to `limit` of a job's pages after a position, as Firecrawl's documents.

    It is for one thread. Without `link`, a screenshot is a data URL.
    """

    def __init__(self, database: Database, job: Job, after: int, limit: int, link: Linker | None = None) -> None:
        self._database = database
        self._job = job
        self._after = after
        self._limit = limit
        self._link = link
        self._asked = job.submission.annotations

    def __iter__(self) -> Iterator[Document]:
        return starmap(self._document, pages_after(self._database, self._job, self._after, self._limit))

    def _document(self, position: int, page: StoredPage) -> Document:
        document = {
            "metadata": self._metadata(position, page),
            **warning_about(self._job, self._extraction_warning(page.row)),
        }
        if "change" in page.row:
            document["changeTracking"] = self._changes(page.row)
        # A removed page has no response, and no content.
        return without_nulls(document | (self._content(position, page) if page.response else {}))

    def _content(self, position: int, page: StoredPage) -> Document:
        row, formats = page.row | self._trimmed(page), self._asked["formats"]
        content = {name: row[name] for name in ("markdown", "html", "links") if name in formats}
        content |= {key: row["data"] for name, key in (("json", "json"), ("parse", "parsed")) if name in formats}
        if "rawHtml" in formats:
            content["rawHtml"] = source_text(page)
        if "images" in formats:
            content["images"] = images_in(row["html"])
        if "product" in formats:
            content["product"] = _product(row)
        if picture := row.get("screenshot"):
            link = self._link and self._link(self._job, position, "screenshot")
            content["screenshot"] = link or f"data:image/png;base64,{picture}"
        return content

    def _trimmed(self, page: StoredPage) -> Row:
        """An earlier release stored whole pages, with the tags beside the job's parameters."""
        kept, dropped = self._asked.get("includeTags", ()), self._asked.get("excludeTags", ())
        if not (kept or dropped):
            return {}
        options, profile = self._conversion
        options = replace(options, keep_elements=tuple(kept), remove_elements=tuple(dropped))
        return converted_again(page, options, profile.for_url(page.row["url"]))

    def _metadata(self, position: int, page: StoredPage) -> dict[str, Any]:
        row = page.row
        found, source_url = row["metadata"] or {}, self._requested_url(row)
        return without_nulls(
            {
                "title": row["title"],
                **{name: found.get(ours) for name, ours in _METADATA.items()},
                **{name: found.get("opengraph", {}).get(ours) for name, ours in _OPENGRAPH.items()},
                **(head_metadata(source_of(page)) if page.response else {}),
                "url": row["url"],
                "sourceURL": url_as_typed(self._job, source_url),
                "statusCode": row["http_status"],
                "contentType": page.response and source_of(page).content_type,
                "scrapeId": uuid_of(self._job, position),
                "creditsUsed": 1,
            }
        )

    def _requested_url(self, row: Row) -> str:
        url: str = row["url"]
        if row["depth"] != 0:
            return url
        if "urls" not in self._job.parameters:
            return self._job.url
        if url in self._listed_urls:
            return url
        # The search for one page's records passes over all of the job's, so it pays only for a lone document.
        if self._limit == 1:
            return _by_target(Results(self._database, self._job).records_of("", url)).get(url, url)
        return self._redirects.get(url, url)

    def _extraction_warning(self, row: Row) -> str | None:
        if error := row.get(ERROR_KEY):
            return f"The extraction failed: {error['detail']}"
        return NO_MODEL_NOTE if NO_MODEL_NOTE in self._job.progress.notes else None

    def _changes(self, row: Row) -> dict[str, Any]:
        changes: dict[str, Any] = {
            "previousScrapeAt": None if row["change"] == "new" else self._compared_at,
            "changeStatus": row["change"].replace("unchanged", "same"),
            "visibility": "visible",
        }
        if (diff := row["diff"]) and diff["text"] and "git-diff" in self._asked["modes"]:
            changes["diff"] = {"text": diff["text"]}
        if diff and "json" in self._asked["modes"]:
            changes["json"] = {
                name.removeprefix(_DATA_PREFIX): {"previous": values["before"], "current": values["after"]}
                for name, values in diff["fields"].items()
                if name.startswith(_DATA_PREFIX)
            }
        return changes

    @cached_property
    def _conversion(self) -> tuple[ContentOptions, JobProfile]:
        profile = Results(self._database, self._job).profile() or JobProfile()
        return JobSpec.stored(self._job.parameters).content_options, profile

    @cached_property
    def _listed_urls(self) -> set[str]:
        return set(self._job.parameters["urls"])

    @cached_property
    def _redirects(self) -> dict[str | None, str]:
        return _by_target(Results(self._database, self._job).records("redirected"))

    @cached_property
    def _compared_at(self) -> str | None:
        _, earlier = ConfigFingerprints(self._database).comparison(self._job)
        with suppress(JobNotFoundError):
            return precise_iso_time(JobStore(self._database).find(earlier or "").created_at)
        return None


def _by_target(records: list[UrlRecord]) -> dict[str | None, str]:
    """The first URL that redirects to each page."""
    return {record.target: record.url for record in reversed(records) if record.state == "redirected"}


def _product(row: Row) -> dict[str, Any] | None:
    data = row["data"] or {}
    if not data.get("title") or all(data.get(name) is None for name in ("price", "sku", "gtin", "in_stock")):
        return None
    variant = {
        "sku": data["sku"],
        "gtin": data["gtin"],
        "price": None if data["price"] is None else {"amount": data["price"], "currency": data["currency"]},
        "availability": {"inStock": data["in_stock"]},
        "images": data["image"] and [{"url": data["image"]}],
    }
    about = {name: data[name] for name in ("title", "brand", "category", "description")}
    return without_nulls(about | {"url": row["url"], "variants": [without_nulls(variant)]})


def webhook_message(outgoing: OutgoingEvent) -> Message:
    """Firecrawl has no event for a cancelled job, so that one fails."""
    job, event = outgoing.job, outgoing.event
    subject = "batch_scrape" if job.submission.kind == "batch" else "crawl"
    news = event.type.replace("stopped", "failed")
    body = {
        "success": news != "failed",
        "type": f"{subject}.{news}",
        "id": uuid_of(job),
        "webhookId": uuid_of(job, event.number),
        "data": list(Documents(outgoing.database, job, event.position - 1, 1)) if event.position else [],
        "metadata": outgoing.metadata,
        **({"error": why_it_ended(job)} if news == "failed" else {}),
    }
    return signed_message(outgoing, body, "X-Firecrawl-Signature")
