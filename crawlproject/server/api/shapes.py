"""The shapes of requests and replies, for the OpenAPI document."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from crawlproject.records.jobs import JobKind, JobStatus, StopReason, Verdict
from crawlproject.spec.json_schema import parameters_schema


def body_of(names: Iterable[str], required: Iterable[str] = (), **others: dict[str, Any]) -> dict[str, Any]:
    """The `openapi_extra` of a route whose body has these job parameters, and other properties besides."""
    schema = parameters_schema(names)
    schema["properties"] |= others
    schema["required"] = list(required)
    return {"requestBody": {"required": bool(schema["required"]), "content": {"application/json": {"schema": schema}}}}


class Cause(BaseModel):
    code: str
    detail: str


class Problem(BaseModel):
    error: Cause


PROBLEM_REPLIES: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "It was refused."}}


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class UndeliveredShape(BaseModel):
    pending: int = Field(description="Not sent yet, or waiting for a retry.")
    failed: int = Field(description="Given up. They are sent again only on request.")


class FieldShape(BaseModel):
    fill_rate: float
    filled: int
    total: int = Field(description="Pages, or the items of a list of objects.")
    distinct: int
    distinct_is_estimate: bool
    sources: dict[str, int] = Field(description="How many values each kind of source gave.")
    labels: list[str] = Field(description="For a field that is mostly null, those that the pages without it have.")


class BrokenFieldShape(BaseModel):
    kind: Literal["lost", "constant", "required", "selector", "prepared"]
    pages: int
    of_pages: int
    section: str | None = Field(description="Null for the whole job.")
    examples: list[dict[str, str]]


class JobShape(_Open):
    id: str
    kind: JobKind
    url: str
    status: JobStatus
    stop_reason: StopReason | None
    error: Cause | None
    complete: bool = Field(description="False if pages may be missing, removals were held back, or a field is broken.")
    coverage: dict[str, int]
    counts: dict[str, int]
    fields: dict[str, FieldShape] = Field({}, description="Only once a job with data has ended, as are the next two.")
    broken_fields: dict[str, BrokenFieldShape] = {}
    stale_sites: dict[str, list[str]] = Field({}, description="Each with the fields whose rules no longer work.")
    undelivered_events: UndeliveredShape | None = Field(description="Null for a job without a webhook.")
    understood_as: str | None
    parameters: dict[str, Any]
    created_at: str
    finished_at: str | None


class JobList(BaseModel):
    jobs: list[JobShape]
    next_cursor: int | None


class RowShape(_Open):
    """It also has a key for each format that was asked for, and `data` or `change` where they apply.

    An item pipeline of the operator's may change any key.
    """

    url: str
    http_status: int | None
    title: str | None
    depth: int | None
    parent_url: str | None
    metadata: dict[str, Any] | None


class PageShape(RowShape):
    position: int = Field(description="Counts from 1, and never changes.")
    content_url: str = Field(description="A signed path that needs no key for an hour.")


class PageList(BaseModel):
    status: JobStatus
    pages: list[PageShape]
    next_cursor: int | None = Field(description="Null once the job has ended and its last page was given.")


class UrlShape(BaseModel):
    url: str
    reason: str | None
    found_on: str | None
    pattern: str | None
    detail: str | None
    target: str | None
    http_status: int | None
    depth: int | None


class UrlList(BaseModel):
    urls: list[UrlShape]
    next_cursor: int | None


class MapShape(BaseModel):
    job: JobShape
    links: list[dict[str, Any]]


class HitShape(BaseModel):
    url: str = Field(description="With the section's anchor.")
    title: str | None
    headings: list[str]
    text: str = Field(description="The section's Markdown.")
    score: float
    chunk_id: str | None = Field(description="The chunk that holds the section's start. Null for extracted data.")
    page: int | None = Field(None, description="Only in a PDF.")


class HitList(BaseModel):
    job_id: str
    complete: bool = Field(description="Whether the job has all the pages that it was after.")
    hits: list[HitShape]


class SectionShape(BaseModel):
    name: str
    other_names: list[str]
    source: str = Field(description="What groups its pages: folder, prefix, menu, listing, heading or template.")
    url: str | None = Field(description="Its own page, if it has one.")
    pages: int = Field(description="Those that are known so far.")
    kind: str | None = Field(description="Such as listing, product, article or page. Null if none was read.")
    samples: list[str]
    keep: list[str] | None = Field(description="Null if no pattern chooses its pages.")


class OutlineShape(BaseModel):
    job_id: str
    url: str
    pages_known: int
    pages_read: int
    sections: list[SectionShape]
    templates: list[SectionShape]
    other_editions: list[SectionShape] = Field(description="Other versions and languages, each as one folder.")
    notes: list[str]


class PreparationShape(_Open):
    domain: str
    status: str = Field(description="preparing, ready, stale or failed.")
    roles: dict[str, list[str]]
    error: Cause | None


class RunShape(BaseModel):
    id: str = Field(description="That of its job.")
    status: JobStatus | Verdict
    problem: str | None = Field(description="Why it failed or is incomplete.")
    coverage: dict[str, int]
    changes: dict[str, int]
    created_at: str
    finished_at: str | None


class RunList(BaseModel):
    runs: list[RunShape]
    next_cursor: int | None


class ScheduleShape(_Open):
    id: str
    name: str | None
    url: str
    cron: str
    time_zone: str
    paused: bool
    next_run_at: str | None
    last_job: str | None
    current_run: RunShape | None
    last_status: Verdict | None = Field(description="That of last_run, the latest run that has ended.")
    last_run: RunShape | None
    last_success_at: str | None
    last_success_job: str | None
    failures_since_success: int = Field(description="Failed and incomplete runs.")
    error: str | None = Field(description="Why the latest run could not be queued.")
