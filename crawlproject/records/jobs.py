"""A job and the URLs that it saw."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, cast

JobStatus = Literal["queued", "running", "completed", "stopped", "failed", "interrupted"]
JobKind = Literal["crawl", "batch", "map", "outline", "scrape", "extract", "prepare"]
EventType = Literal["started", "page", "incomplete", "completed", "stopped", "failed"]
Verdict = Literal["completed", "incomplete", "stopped", "failed"]
Change = Literal["new", "changed", "unchanged", "removed"]
StopReason = Literal["max_pages", "max_items", "max_seconds", "user"]
# `redirected` is another address of a page that has a record of its own, so it is not counted as seen.
UrlState = Literal["waiting", "returned", "navigation", "failed", "skipped", "redirected"]
FINAL_STATUSES = ("completed", "stopped", "failed")
GONE_STATUSES = (404, 410)
# The error codes of a job that could not read its start page.
START_ERRORS = ("seed_unreachable", "wall", "credentials_expired", "access_denied", "action_failed", "browser_missing")
# Outputs that are written as the job runs. The others are exported when it ends.
LINE_FORMATS = ("jsonl", "urls")
# A job in which more has failed is taken as cut short.
_MOST_FAILED_SHARE = 0.05


def is_gone(http_status: int | None, reason: str | None) -> bool:
    return http_status in GONE_STATUSES or reason == "soft_404"


class Skip(NamedTuple):
    reason: str
    pattern: str | None = None
    detail: str | None = None


@dataclass(slots=True)
class UrlRecord:
    number: int
    key: str
    url: str
    depth: int | None
    parent_url: str | None
    state: UrlState = "waiting"
    reason: str | None = None
    pattern: str | None = None
    detail: str | None = None
    # Where it redirects, or the page that it duplicates.
    target: str | None = None
    http_status: int | None = None
    visit_key: str | None = None
    # Its place in the output.
    item: int | None = None

    @property
    def is_gone(self) -> bool:
        return is_gone(self.http_status, self.reason)


@dataclass(slots=True)
class Progress:
    """The counts and findings of a job's latest run, stored as JSON."""

    fetched: int = 0
    returned: int = 0
    # Rows beyond the one of each returned page, which a spider's callbacks yielded.
    extra_rows: int = 0
    # Items that a pipeline dropped, though it kept others of their page.
    dropped_items: int = 0
    navigation: int = 0
    failed: int = 0
    # Failed with 404 or 410, or with a page that says as much.
    gone: int = 0
    # Failed because a wall answered in their place.
    walled: int = 0
    skipped: int = 0
    waiting: int = 0
    # Returned as they came, because a browser that might have added to them could not run.
    unrendered: int = 0
    # Returned, though part of the content could not be loaded.
    partial: int = 0
    # It extracts from the pages of a job that lacked some.
    has_partial_source: bool = False
    # Rows with no value in their data; with an extraction error; and with one that the user did not bring about.
    empty: int = 0
    unfinished: int = 0
    extraction_failures: int = 0
    # Those of them that a resumed run asks the model about again.
    awaiting_model: int = 0
    # Once a run has ended: the health of each leaf field, and what is wrong with those that are broken.
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    broken_fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The user has said that these are as they should be.
    accepted_fields: list[str] = field(default_factory=list)
    # The prepared sites that are stale, each with the fields whose rules this job found not to work.
    stale_sites: dict[str, list[str]] = field(default_factory=dict)
    # With `since`: how many pages are new, changed, unchanged and removed.
    changes: dict[str, int] = field(default_factory=dict)
    # The id of the job that they are compared with, and how many earlier pages were neither returned nor proven gone.
    compared_with: str | None = None
    unconfirmed: int = 0
    # Earlier pages that would go, but are so many that the next run has to confirm it.
    held_removals: int = 0
    # Every item up to this one has its content.
    published: int = 0
    # The start page after redirects, and the scope that it gave.
    start_url: str | None = None
    scope: str | None = None
    # What the instruction was taken to mean, and the kinds of page that were seen.
    understood_as: str | None = None
    kinds: list[dict[str, Any]] = field(default_factory=list)
    # The sections that it chose, and the nearest that it passed over.
    sections: list[dict[str, Any]] = field(default_factory=list)
    # The user's pipelines and middlewares, which a resumed run needs too.
    components: list[str] = field(default_factory=list)
    # Sentences for the closing summary.
    notes: list[str] = field(default_factory=list)
    sitemaps: list[dict[str, Any]] = field(default_factory=list)
    unmatched_patterns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        """What `max_items` limits."""
        return self.returned + self.extra_rows

    @property
    def seen(self) -> int:
        return self.returned + self.navigation + self.failed + self.skipped + self.waiting


@dataclass(slots=True)
class Outputs:
    """Where a job's rows go besides the store. Paths are absolute, so that `resume` finds them from anywhere."""

    # The `-o` of the command line, and the name of its export format.
    target: str | None = None
    format: str | None = None
    # Scrapy's FEEDS setting, for local files.
    feeds: dict[str, dict[str, Any]] = field(default_factory=dict)
    # What the job added to files that it appends to: offset, length and digest.
    appended: dict[str, tuple[int, int, str]] = field(default_factory=dict)
    # The files that were there before the job, and that it has not replaced. Format 1 did not record them.
    kept: list[str] | None = None

    def keeps(self, path: object) -> bool:
        return str(path) in (self.kept or ())

    @property
    def files(self) -> list[str]:
        """Those that a run replaces as a whole."""
        replaced = [path for path, feed in self.feeds.items() if feed.get("mode") != "append" or feed.get("overwrite")]
        return [self.target, *replaced] if self.target and self.format != "markdown" else replaced


@dataclass(frozen=True, slots=True)
class Submission:
    """How a job came in."""

    kind: JobKind = "crawl"
    # Whose workers run it. None for a job that runs in the process that made it.
    queue: str | None = None
    # It came through the server or MCP, so naming a private host does not let it reach that host.
    is_remote: bool = False
    # The hosted API whose wire format was used, and what answering in that format needs to remember.
    dialect: str | None = None
    annotations: dict[str, Any] = field(default_factory=dict)
    # The name of the user's spider subclass that runs it, or None for ours, and the arguments that it was given.
    spider: str | None = None
    spider_arguments: bytes | None = field(default=None, repr=False)
    # The id that scrapyd gave it.
    scheduler_id: str | None = None

    @property
    def schedule(self) -> str | None:
        """The id of the schedule that the job is a run of. A hosted API's annotations are its caller's own."""
        return None if self.dialect else self.annotations.get("schedule")


@dataclass(slots=True)
class Job:
    """A stored job: its parameters, its status and its progress."""

    number: int
    id: str
    url: str
    status: JobStatus
    parameters: dict[str, Any]
    allowed_networks: list[str]
    outputs: Outputs
    progress: Progress
    created_at: float
    finished_at: float | None = None
    stop_reason: StopReason | None = None
    error_code: str | None = None
    error_detail: str | None = None
    # Cookies and headers, encrypted.
    secrets: bytes | None = field(default=None, repr=False)
    # The job whose stored pages this one extracts from, instead of fetching.
    source: str | None = None
    submission: Submission = field(default_factory=Submission)
    # An idempotency key led to this job, which was there already.
    is_repeat: bool = False

    def networks_under(self, servers_own: list[str]) -> list[str]:
        """What a server lets it reach. A remote caller's job has no claim to what an earlier server allowed."""
        return servers_own if self.submission.is_remote else self.allowed_networks

    @property
    def explores(self) -> bool:
        """Whether it reads only the pages that show most of the site's outline."""
        return self.submission.kind == "outline"

    @property
    def has_ended(self) -> bool:
        return self.status in FINAL_STATUSES

    @property
    def is_under_way(self) -> bool:
        """Whether its end is worth waiting for. A queue takes up its jobs again, but nothing takes up the others."""
        return self.status == "running" or (not self.has_ended and self.submission.queue is not None)

    @property
    def outcome(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "stop_reason": self.stop_reason,
            "error": {"code": self.error_code, "detail": self.error_detail} if self.error_code else None,
            "complete": self.complete,
            "coverage": self.coverage,
            **({"changes": self.progress.changes} if self.progress.changes else {}),
            **({"held_removals": self.progress.held_removals} if self.progress.held_removals else {}),
            **self.field_health,
        }

    @property
    def field_health(self) -> dict[str, Any]:
        """Empty unless a run has ended with data."""
        progress = self.progress
        names = ("fields", "broken_fields", "stale_sites") if progress.fields else ()
        return {name: getattr(progress, name) for name in names}

    @property
    def has_collapsed_fields(self) -> bool:
        """Whether a field broke against the baseline, so that pages gave no row."""
        return any(problem["kind"] in ("lost", "constant") for problem in self.progress.broken_fields.values())

    @property
    def coverage(self) -> dict[str, int]:
        progress = self.progress
        return {"pages_fetched": progress.fetched, "pages_failed": progress.failed, "items_found": progress.rows}

    @property
    def complete(self) -> bool:
        progress = self.progress
        is_through = self.status == "completed" and self.stop_reason is None
        is_doubtful = progress.unfinished or progress.held_removals or progress.broken_fields
        return is_through and not (self.has_gaps or is_doubtful)

    @property
    def has_failures(self) -> bool:
        """Whether a page or sitemap that exists could not be read. Each of those may lead to others."""
        progress = self.progress
        return progress.failed > progress.gone or any(sitemap.get("error") for sitemap in progress.sitemaps)

    @property
    def has_gaps(self) -> bool:
        return self.has_failures or self.progress.partial > 0 or self.progress.has_partial_source

    @property
    def is_cut_short(self) -> bool:
        """Whether it lacks much of what was asked for. A limit that the user set is part of what was asked for."""
        return self.lacks_many_pages or bool(self.progress.broken_fields)

    @property
    def lacks_many_pages(self) -> bool:
        progress = self.progress
        tried = max(progress.fetched, progress.returned + progress.navigation + progress.failed)
        has_many_failures = (
            progress.failed - progress.gone + progress.partial > _MOST_FAILED_SHARE * tried
            or progress.extraction_failures > _MOST_FAILED_SHARE * progress.returned
        )
        is_unfinished = self.status != "completed" or self.has_hit_default_limit
        return is_unfinished or has_many_failures or progress.held_removals > 0 or self.has_collapsed_fields

    @property
    def has_hit_default_limit(self) -> bool:
        return self.stop_reason == "max_pages" and "max_pages" not in self.parameters

    @property
    def is_baseline(self) -> bool:
        """Whether later jobs compare with it. They must report again the changes that did not reach its files."""
        return self.status == "completed" and not (self.outputs.kept or self.progress.broken_fields)

    @property
    def schedule(self) -> str | None:
        return self.submission.schedule

    @property
    def verdict(self) -> Verdict | None:
        """Its final status, but `incomplete` for a completed job that is not to be trusted."""
        if self.status == "completed" and self.exit_status:
            return "incomplete"
        return cast(Verdict, self.status) if self.has_ended else None

    @property
    def exit_status(self) -> int:
        if self.status in ("failed", "interrupted"):
            return 1
        is_doubtful = self.status == "completed" and self.is_cut_short
        return 3 if is_doubtful or self.has_gaps or self.outputs.kept else 0
