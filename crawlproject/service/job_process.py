"""The process that runs a job for a Python caller: `python -m crawlproject.service.job_process JOB`."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from contextlib import suppress

from crawlproject.records.errors import CrawlProjectError
from crawlproject.service.launch import run_job
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore

_GRACE_SECONDS = 0.5


def _stop_when_caller_ends(job_id: str) -> None:
    """The caller holds the other end of standard input. It wants no more pages, so a slow one is not waited for."""
    os.read(sys.stdin.fileno(), 1)
    with suppress(CrawlProjectError), Database() as database:
        jobs = JobStore(database)
        jobs.request_stop(jobs.find(job_id))
    # The second signal gives up the fetches in flight.
    for _ in range(2):
        time.sleep(_GRACE_SECONDS)
        os.kill(os.getpid(), signal.SIGTERM)


def main(job_id: str) -> None:
    # Until the crawl takes over the signal, the stop request in the store does its work.
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=_stop_when_caller_ends, args=(job_id,), daemon=True).start()
    database = Database()
    job = JobStore(database).find(job_id)
    run = run_job(database, job, JobSpec.stored(job.parameters), is_quiet=True)
    if run.job.error_code:
        # For the case that the store could not take it.
        print(f"{run.job.error_code}: {run.job.error_detail}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1])
