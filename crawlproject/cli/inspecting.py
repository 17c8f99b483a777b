"""The commands that read about jobs: jobs, show, report and why."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from crawlproject.cli.outputs import print_json
from crawlproject.cli.parser import Parser
from crawlproject.model.jobs import Job
from crawlproject.model.terminal import printable
from crawlproject.model.wording import counted
from crawlproject.report.listing import report_data, report_lines
from crawlproject.report.summary import job_details, summary
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.results import Results

_MOST_JOBS = 1_000_000_000


def jobs_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--limit", type=int, default=_MOST_JOBS, metavar="N", help="list only the newest N")
    parser.add_json_switch()
    options = parser.read(arguments)
    if not 1 <= options.limit <= _MOST_JOBS:
        parser.error(f"--limit must be from 1 to {_MOST_JOBS:,}")
    with Database() as database:
        jobs = JobStore(database).newest(options.limit)
        details = [job_details(job, Results(database, job)) for job in jobs] if options.json else []
    if options.json:
        print_json(details)
    elif not jobs:
        print("No jobs yet. Start one with: crawlproject crawl URL")
    else:
        print(f"{'JOB':<14}{'STATUS':<13}{'STARTED':<17}{'PAGES':>8}  URL")
        for job in jobs:
            started = time.strftime("%Y-%m-%d %H:%M", time.localtime(job.created_at))
            print(f"{job.id:<14}{job.status:<13}{started:<17}{job.progress.returned:>8}  {job.url}")
    return 0


def show_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    parser.add_json_switch()
    options = parser.read(arguments)
    with _opened(options.job) as (job, results):
        if options.json:
            print_json(job_details(job, results))
        else:
            print(summary(job, results))
            for name, value in job.parameters.items():
                print(printable(f"  {name}: {counted(len(value), 'URL') if name == 'urls' else value}"))
    return 0


def report_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    parser.add_json_switch()
    options = parser.read(arguments)
    with _opened(options.job) as (job, results):
        if options.json:
            print_json(report_data(job, results))
        else:
            for line in report_lines(job, results):
                print(line)
    return 0


def why_command(parser: Parser, arguments: list[str]) -> int:
    from crawlproject.report.why import explain

    parser.add_job_name()
    parser.add_argument("url", metavar="URL", help="a URL, or a path on the start page's site")
    parser.add_json_switch()
    options = parser.read(arguments)
    with _opened(options.job) as (job, results):
        answer = explain(job, results, options.url)
    if options.json:
        print_json(answer.data)
    else:
        print(printable(answer.explanation))
    return 0


@contextmanager
def _opened(name: str) -> Iterator[tuple[Job, Results]]:
    """One snapshot, so that the counts of a running job agree with its lists."""
    with Database() as database, ExitStack() as snapshot:
        job = JobStore(database).find(name)
        snapshot.enter_context(database.transaction(writes=False))
        job.progress = JobStore(database).find(job.id).progress
        try:
            yield job, Results(database, job)
        finally:
            # A failure to print must not pass through the transaction, which would blame the data folder.
            snapshot.close()
