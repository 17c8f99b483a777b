"""The commands that act on a stored job: stop, export and delete."""

from __future__ import annotations

import sys
from pathlib import Path

from crawlproject.cli.outputs import STDOUT, beside_if_filled, chosen_outputs
from crawlproject.cli.parser import Parser
from crawlproject.model.wording import counted
from crawlproject.report.advice import shortfall_of
from crawlproject.report.summary import summary
from crawlproject.service.jobs import export_job, stop_job
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.results import Results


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
