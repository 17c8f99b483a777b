"""Choose the jobs that a job with `since` compares with, once, when it first runs."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from crawlproject.model.errors import InvalidParameterError, JobNotFoundError
from crawlproject.model.jobs import Job
from crawlproject.runner.conversions import Conversions
from crawlproject.runner.likeness import named_baseline
from crawlproject.store.baseline_copy import copy_baseline
from crawlproject.store.baselines import Baseline
from crawlproject.store.database import Database
from crawlproject.store.likenesses import Likenesses
from crawlproject.store.results import Results

if TYPE_CHECKING:
    from crawlproject.model.spec import JobSpec

_MOST_EARLIER_JOBS = 30


def settled_baseline(database: Database, job: Job, spec: JobSpec, conversions: Conversions) -> Baseline:
    likenesses, baseline = Likenesses(database), Baseline(database, job)
    has_baseline, job.progress.compared_with = likenesses.comparison(job)
    while not has_baseline:
        # What was copied before a kill, or before an earlier job was deleted.
        baseline.drop(baseline.versions())
        with suppress(JobNotFoundError):
            if earlier := _earlier_jobs(database, job, spec):
                profile = Results(database, earlier[0]).profile()
                copy_baseline(database, job, earlier)
                if profile:
                    conversions.inherit(profile)
                job.progress.compared_with = earlier[0].id
            has_baseline = True
            likenesses.save_comparison(job, job.progress.compared_with)
    return baseline


def _earlier_jobs(database: Database, job: Job, spec: JobSpec) -> list[Job]:
    """Back to one that misses no page: it is complete, or it had `since` and so kept what it could not check."""
    likenesses = Likenesses(database)
    if spec.since == "last":
        jobs = list(likenesses.completed_before(job, 1))
    else:
        try:
            jobs = [named_baseline(database, spec)]
        except InvalidParameterError as error:  # It was deleted or resumed while this job was queued.
            job.progress.notes.append(f"Nothing could be compared ({error}).")
            return []
    for older in likenesses.completed_before(jobs[0], _MOST_EARLIER_JOBS - 1) if jobs else ():
        if jobs[-1].complete or jobs[-1].parameters.get("since"):
            break
        jobs.append(older)
    return jobs
