"""Create jobs, and run one in this process. Scrapy can do that only once in a process's life."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from crawlproject.crawling.parsers.memory import pause_collection
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.preparation import check_settings, store_job
from crawlproject.net.addresses import checked_networks
from crawlproject.project import project_settings, users_module
from crawlproject.records.errors import CrawlFailedError
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Results

if TYPE_CHECKING:
    from crawlproject.crawling.job_run import JobRun
    from crawlproject.spec.job_spec import JobSpec


def allowed_networks(allow_net: Iterable[str]) -> list[str]:
    return checked_networks([*allow_net, *os.environ.get("CRAWLPROJECT_ALLOW_NET", "").split(",")])


def create_job(
    database: Database,
    spec: JobSpec,
    outputs: Outputs,
    allow_net: Iterable[str] = (),
    submission: Submission | None = None,
) -> Job:
    networks = allowed_networks(allow_net)
    return store_job(database, with_settings_applied(spec), networks, outputs, submission)


def with_settings_applied(spec: JobSpec) -> JobSpec:
    """With the project's defaults. Raises InvalidParameterError if it needs a setting that is missing."""
    check_settings(spec := with_project_defaults(spec))
    return spec


def with_project_defaults(spec: JobSpec) -> JobSpec:
    if not users_module():
        return spec
    from crawlproject.spiders import launch

    return launch.with_project_defaults(spec)


def nothing_to_scrape(database: Database, job: Job) -> CrawlFailedError:
    """Why a job for one page has ended well and has no row."""
    for record in Results(database, job).records("skipped", "pipeline_dropped", limit=1):
        return CrawlFailedError("pipeline_dropped", f"{job.url} was dropped by {record.detail}")
    return CrawlFailedError("empty_page", f"{job.url} has no content of its own; crawl it to follow its links")


def run_job(
    database: Database,
    job: Job,
    spec: JobSpec,
    log_level: str | None = None,
    is_quiet: bool = False,
) -> JobRun:
    """Blocks until the job ends, and closes the database."""
    pause_collection()
    # Before the imports, so that the parser workers load meanwhile.
    pool = ParserPool(is_for_one_page=spec.kind == "scrape")
    from crawlproject.crawling.claiming import claim_job

    # The project's settings may have given the job more parameters than its caller did.
    spec = spec.model_copy(
        update={name: job.parameters[name] for name in job.parameters.keys() - spec.model_fields_set}
    )
    job_settings: Mapping[str, Any] = os.environ
    if users_module() or job.submission.spider:
        from crawlproject.spiders.launch import settings_of

        job_settings = settings_of(job.submission.spider)
    run = claim_job(database, job, spec, pool, job_settings)

    from scrapy.crawler import AsyncCrawlerProcess

    from crawlproject.spiders.launch import run_spider, spider_class

    # The progress line is about fetching.
    settings = project_settings(CRAWLPROJECT_QUIET=is_quiet or job.source is not None)
    settings.setdict({"FEEDS": job.outputs.feeds} if job.outputs.feeds else {}, "cmdline")
    settings.setdict({"LOG_LEVEL": log_level} if log_level else {}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    run_spider(process, process.create_crawler(spider_class(settings, job.submission.spider)), run)
    return run
