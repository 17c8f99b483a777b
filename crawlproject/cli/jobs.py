"""The commands about stored jobs: jobs, show, report, why, stop, export and delete."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crawlproject.cli.outputs import STDOUT, beside_if_filled, chosen_outputs, print_json
from crawlproject.cli.parser import Parser
from crawlproject.records.jobs import Job
from crawlproject.report.advice import shortfall_of
from crawlproject.report.listing import report_data, report_lines
from crawlproject.report.summary import job_details, summary
from crawlproject.service.jobs import export_job, stop_job
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.key_check import warn_of_other_key
from crawlproject.store.pages.results import Results
from crawlproject.text.formatting import counted
from crawlproject.text.terminal import printable

_MOST_JOBS = 1_000_000_000


def jobs_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("--limit", type=int, default=_MOST_JOBS, metavar="N", help="list only the newest N")
    parser.add_json_switch()
    options = parser.read(arguments)
    if not 1 <= options.limit <= _MOST_JOBS:
        parser.error(f"--limit must be from 1 to {_MOST_JOBS:,}")
    with Database() as database:
        warn_of_other_key(database)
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
    with _read_job(parser, arguments) as (options, job, results):
        if options.json:
            print_json(job_details(job, results))
        else:
            print(summary(job, results))
            for name, value in job.parameters.items():
                print(printable(f"  {name}: {counted(len(value), 'URL') if name == 'urls' else value}"))
    return 0


def report_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    with _read_job(parser, arguments) as (options, job, results):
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
    with _read_job(parser, arguments) as (options, job, results):
        answer = explain(job, results, options.url)
    if options.json:
        print_json(answer.data)
    else:
        print(printable(answer.explanation))
    return 0


@contextmanager
def _read_job(parser: Parser, arguments: list[str]) -> Iterator[tuple[argparse.Namespace, Job, Results]]:
    """The options and the job that they name. It is one snapshot, so a running job's counts agree with its lists."""
    parser.add_json_switch()
    options = parser.read(arguments)
    with Database() as database, ExitStack() as snapshot:
        job = JobStore(database).find(options.job)
        snapshot.enter_context(database.transaction(writes=False))
        job.progress = JobStore(database).find(job.id).progress
        try:
            yield options, job, Results(database, job)
        finally:
            # A failure to print must not pass through the transaction, which would blame the data folder.
            snapshot.close()


def stop_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    options = parser.read(arguments)
    with Database() as database:
        job = stop_job(database, JobStore(database).find(options.job))
        print(summary(job, Results(database, job)))
    return 0


def export_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    parser.add_output("a .jsonl, .json, .csv, .zip, .warc or .warc.gz file, llms.txt, or a folder for .md files")
    parser.add_argument("--pages", action="store_true", help="for a job with merge, write each page's row instead")
    options = parser.read(arguments)
    outputs = chosen_outputs(options.output, options.format)
    with Database() as database:
        job = JobStore(database).find(options.job)
        wanted = Path(outputs.target or "")
        target = beside_if_filled(wanted) if job.is_cut_short and outputs.format != "markdown" else wanted
        count = export_job(database, job, target, outputs.format, options.pages)
    place = "standard output" if outputs.target == STDOUT else options.output if target == wanted else target
    note = "" if job.status == "completed" else f"; the job is {job.status}"
    print(f"Wrote {counted(count, 'page')} to {place}{note}.", *filter(None, [shortfall_of(job)]), file=sys.stderr)
    return 0 if target == wanted else 3


def delete_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_job_name()
    options = parser.read(arguments)
    with Database() as database:
        jobs = JobStore(database)
        job = jobs.find(options.job)
        jobs.delete(job)
    print(f"Deleted job {job.id}.")
    return 0
