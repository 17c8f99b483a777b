"""Health, and metrics for Prometheus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, get_args

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from crawlproject.records.jobs import Verdict
from crawlproject.server.http.requests import TheService, require_key
from crawlproject.service.health import status_of
from crawlproject.service.service import Service
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.jobs.totals import PAGE_STATES, totals
from crawlproject.version import __version__

router = APIRouter(tags=["Monitoring"])

# Each with its meaning, and the label that it has besides the schedule's id and name.
_SCHEDULE_METRICS = {
    "paused": ("1 while it is paused.",),
    "next_run_timestamp_seconds": ("When it runs next.",),
    "last_success_timestamp_seconds": ("When its last good run ended, or 0.",),
    "failures_since_success": ("Failed and incomplete runs since then.",),
    "runs": ("Its stored runs that have ended.", "status"),
    "last_status": ("1 for the status of its last run.", "status"),
    "last_run_timestamp_seconds": ("When its last run ended.",),
    "last_run_duration_seconds": ("How long its last run took, from when it was queued.",),
    "last_run_pages": ("The pages of its last run.", "state"),
    "last_run_changes": ("What its last run found.", "change"),
}


@router.get("/health")
def health(service: TheService, response: Response) -> dict[str, Any]:
    """Needs no key. `status` is ok, degraded or down. The answer is 503 if it is down or the store is away."""
    problems = service.problems()
    if (status := status_of(problems)) == "down":
        response.status_code = 503
    details = {"problems": [problem.detail for problem in problems]} if problems else {}
    return {"status": status, "version": __version__, **details}


@router.get("/metrics", response_class=Response, dependencies=[Depends(require_key)])
def metrics(service: TheService) -> Response:
    """They cover the whole store, so they are gauges: deleting a job lowers them."""
    return Response(generate_latest(_Collector(service)), media_type=CONTENT_TYPE_LATEST)


class _Collector:
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        options, found = self._service.options, totals(self._service.database)
        for name, meaning, label, values in (
            ("jobs", "Stored jobs.", "status", found.jobs),
            ("pages", "Pages of the stored jobs.", "state", found.pages),
            (
                "undelivered_events",
                "Webhook events that have not arrived.",
                "state",
                found.undelivered_events._asdict(),
            ),
            (
                "job_limit",
                "Most jobs at once.",
                "status",
                {"running": options.max_active, "queued": options.max_queued},
            ),
        ):
            family = GaugeMetricFamily(f"crawlproject_{name}", meaning, labels=[label])
            for key, value in values.items():
                family.add_metric([key], value)
            yield family
        yield from _schedule_metrics(self._service.database)
        yield from PROCESS_COLLECTOR.collect()


def _schedule_metrics(database: Database) -> Iterable[Metric]:
    families = {
        name: GaugeMetricFamily(f"crawlproject_schedule_{name}", meaning, labels=["schedule", "name", *labels])
        for name, (meaning, *labels) in _SCHEDULE_METRICS.items()
    }
    for schedule in ScheduleStore(database).all():
        runs = ScheduleRuns(database, schedule)
        _, last, success, failures = runs.health()
        values: dict[str, Any] = {
            "paused": schedule.next_at is None,
            "next_run_timestamp_seconds": schedule.next_at,
            # Zero, so that an alert on its age also fires for a schedule that has never worked.
            "last_success_timestamp_seconds": success.finished_at if success else 0,
            "failures_since_success": failures,
            "runs": runs.counts(),
        }
        if last and last.finished_at:
            values |= {
                "last_status": {verdict: verdict == last.verdict for verdict in get_args(Verdict)},
                "last_run_timestamp_seconds": last.finished_at,
                "last_run_duration_seconds": last.finished_at - last.created_at,
                "last_run_pages": {state: getattr(last.progress, state) for state in PAGE_STATES},
                "last_run_changes": last.progress.changes,
            }
        for name, value in values.items():
            samples = [([key], each) for key, each in value.items()] if isinstance(value, dict) else [([], value)]
            for labels, number in samples:
                if number is not None:
                    families[name].add_metric([schedule.id, schedule.name or "", *labels], float(number))
    return families.values()
