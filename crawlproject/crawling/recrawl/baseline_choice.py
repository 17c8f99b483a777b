"""Choose the jobs that a job with `since` compares with, once, when it first runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from crawlproject.crawling.publishing.conversions import Conversions
from crawlproject.crawling.recrawl.config_fingerprint import named_baseline
from crawlproject.records.errors import InvalidParameterError, JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Results
from crawlproject.store.recrawls.baseline_copy import copy_baseline
from crawlproject.store.recrawls.baselines import Baseline
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.store.recrawls.history import StoredHistory

if TYPE_CHECKING:
    from crawlproject.spec.job_spec import JobSpec

_MOST_EARLIER_JOBS = 30


def settled_baseline(database: Database, job: Job, spec: JobSpec, conversions: Conversions) -> Baseline:
    fingerprints, baseline = ConfigFingerprints(database), Baseline(database, job)
    has_baseline, job.progress.compared_with = fingerprints.comparison(job)
    while not has_baseline:
        # What was copied before a kill, or before an earlier job was deleted.
        baseline.drop(baseline.versions())
        with suppress(JobNotFoundError):
            if earlier := _earlier_jobs(database, job, spec):
                # A run without `since` is the way to have the profile learned anew, even if it is passed over.
                latest = next(_baselines_before(database, job), earlier[0]) if spec.since == "last" else earlier[0]
                profile = Results(database, latest).profile()
                if spec.learns_templates:
                    from crawlproject.crawling.templates.inheritance import inherit_templates

                    inherit_templates(database, job, earlier)
                copy_baseline(database, job, earlier, profile)
                if profile:
                    conversions.inherit(profile)
                job.progress.compared_with = earlier[0].id
            has_baseline = True
            fingerprints.save_comparison(job, job.progress.compared_with)
    return baseline


def history_of(database: Database, job: Job) -> StoredHistory | None:
    """What earlier jobs like this one found. It tells a wall from a page, so a job without `since` has it too."""
    earlier = with_predecessors(database, next(_baselines_before(database, job), None))
    if not earlier and not job.progress.compared_with:
        return None
    without_walls = (each for each in _baselines_before(database, job) if not each.progress.walled)
    return StoredHistory(database, job, earlier, next(without_walls, None))


def next_baselines(database: Database, job: Job) -> list[Job]:
    """The jobs that the next one like this, with `since=last`, may compare with, whatever its output is."""
    completed = ConfigFingerprints(database).jobs_like(job, only_completed=True)
    # The last completed one has the removals that are to be confirmed, also if it is no baseline.
    needed = list(islice(completed, 1))
    choices: dict[str | None, Job] = {}
    for each in islice((each for each in chain(needed, completed) if each.is_baseline), _MOST_EARLIER_JOBS):
        choices.setdefault("latest", each)
        if each.parameters.get("since"):
            choices["since"] = each
            break
        if each.outputs.format == "markdown":
            choices.setdefault(each.outputs.target, each)
    return needed + [each for choice in choices.values() for each in with_predecessors(database, choice)]


def _earlier_jobs(database: Database, job: Job, spec: JobSpec) -> list[Job]:
    if spec.since != "last":
        try:
            return with_predecessors(database, named_baseline(database, spec))
        except InvalidParameterError as error:  # It was deleted or resumed while this job was queued.
            job.progress.notes.append(f"Nothing could be compared ({error}).")
            return []
    candidates = list(islice(_baselines_before(database, job), _MOST_EARLIER_JOBS))
    if spec.changes_only or job.outputs.format == "markdown":
        # Only the changes reach this job's user, so a plain crawl in between must not swallow any.
        candidates.sort(key=lambda each: not each.parameters.get("since") and not _shares_folder(each, job))
    return with_predecessors(database, candidates[0] if candidates else None)


def _shares_folder(one: Job, other: Job) -> bool:
    return one.outputs.format == "markdown" and one.outputs.target == other.outputs.target


def with_predecessors(database: Database, latest: Job | None) -> list[Job]:
    """Back to one that misses no page: it is complete, or it had `since` and so kept what it could not check."""
    jobs = [latest] if latest else []
    for older in islice(_baselines_before(database, latest), _MOST_EARLIER_JOBS - 1) if latest else ():
        if jobs[-1].complete or jobs[-1].parameters.get("since"):
            break
        jobs.append(older)
    return jobs


def _baselines_before(database: Database, job: Job) -> Iterator[Job]:
    return (earlier for earlier in ConfigFingerprints(database).completed_before(job) if earlier.is_baseline)
