"""Turn spider arguments and Scrapy's settings into a job that is ready to run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from crawlproject.crawling.claiming import claim_job
from crawlproject.crawling.job_run import JobRun
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.preparation import check_settings, proxies_of, restore_secrets, store_job
from crawlproject.net.addresses import checked_networks
from crawlproject.project import check_project
from crawlproject.records.errors import InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.records.jobs import Outputs, Submission
from crawlproject.spec.arguments import parameters_from_arguments
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spiders.subclasses import own_arguments, own_classes, start_parameters, with_defaults
from crawlproject.store.database import Database, data_folder
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.output.job_outputs import check_writable, redirected

_SCRAPYD_ARGUMENTS = ("_job", "_version")
_PLAIN_VALUES = (str, int, float, bool, list, dict, type(None))


class NothingToDoError(JobRunningError):
    """The job that this process was started for needs it no longer, which is no failure."""


def run_from_arguments(
    spider_class: type[Spider], settings: BaseSettings, arguments: Mapping[str, Any], pool: ParserPool
) -> JobRun:
    """Raises InvalidParameterError before any job is stored. Adapts the settings to a job that is stored already."""
    given = {name: value for name, value in arguments.items() if name not in _SCRAPYD_ARGUMENTS}
    try:
        check_project(settings)
        if "assist" in given:
            return _assist(settings, given, pool)
        run = (_resume if "resume" in given else _create)(spider_class, settings, given, pool)
    except BaseException:
        pool.close()
        raise
    if "_job" in arguments:
        JobStore(run.database).set_scheduler_id(run.job, str(arguments["_job"]))
    return run


def _create(spider_class: type[Spider], settings: BaseSettings, arguments: dict[str, Any], pool: ParserPool) -> JobRun:
    own = own_arguments(spider_class, arguments)
    parameters = parameters_from_arguments({name: value for name, value in arguments.items() if name not in own})
    spider = spider_class(**own) if own_classes(spider_class) else None
    if spider is not None and "url" not in parameters and "urls" not in parameters:
        parameters = start_parameters(spider) | parameters
    spec = with_defaults(JobSpec.parse(parameters), settings, spider)
    networks = checked_networks(settings.getlist("CRAWLPROJECT_ALLOW_NET"))
    outputs = Outputs(feeds=_local_feeds(settings))
    check_settings(spec, settings)
    database = _database(settings)
    submission = Submission(spec.kind, spider=spider_class.name if spider else None)
    if own:
        from crawlproject.store.secrets import seal_object

        submission = replace(submission, spider_arguments=seal_object(database.home, own).encode())
    return claim_job(database, store_job(database, spec, networks, outputs, submission), spec, pool, settings)


def _resume(spider_class: type[Spider], settings: BaseSettings, arguments: dict[str, Any], pool: ParserPool) -> JobRun:
    _refuse_others(arguments, "resume", "only_if_queued")
    only_if_queued = _flag(arguments, "only_if_queued")
    feeds = _local_feeds(settings)
    database = _database(settings)
    try:
        job = JobStore(database).find(str(arguments["resume"]))
        if (name := job.submission.spider or "site") != spider_class.name:
            raise InvalidParameterError(f"resume: job {job.id} belongs to another spider; run: scrapy crawl {name}")
        if only_if_queued:
            # The job's file, if it has one, is on the server's machine.
            del settings["ITEM_PIPELINES_BASE"]["crawlproject.pipelines.jsonl.JsonlPipeline"]
        elif feeds:
            job.outputs = redirected(job.outputs, Outputs(feeds=feeds, appended=job.outputs.appended))
        elif not settings.getdict("FEEDS"):
            settings.set("FEEDS", job.outputs.feeds, "cmdline")
        return claim_job(database, job, JobSpec.stored(job.parameters), pool, settings, only_if_queued)
    except (JobNotFoundError, JobRunningError) as error:
        if only_if_queued:
            raise NothingToDoError(str(error)) from None
        raise
    except InvalidParameterError as error:
        if only_if_queued:
            from crawlproject.store.jobs.queue import JobQueue

            # Nobody reads this process's output, and the job would be placed again and again.
            JobQueue(database, job.submission.queue or "").refuse(job, str(error))
        raise


def _assist(settings: BaseSettings, arguments: dict[str, Any], pool: ParserPool) -> JobRun:
    from crawlproject.crawling.workers.worker_run import WorkerRun
    from crawlproject.spiders.local_workers import inherit_settings

    _refuse_others(arguments, "assist")
    inherit_settings(settings)
    database = _database(settings)
    job = JobStore(database).find(str(arguments["assist"]))
    spec = restore_secrets(database.home, job, JobSpec.stored(job.parameters))
    if spec.workers == 1:
        raise InvalidParameterError(f"assist: job {job.id} has one worker; start a job with workers=2 or more")
    if job.status != "running":
        raise NothingToDoError(f"job {job.id} is {job.status}")
    # Rows leave through the leader alone.
    for name in ("FEEDS", "ITEM_PIPELINES", "ITEM_PIPELINES_BASE"):
        settings.set(name, {}, "cmdline")
        settings[name].clear()
    settings.set("CRAWLPROJECT_QUIET", True, "cmdline")
    return WorkerRun(database, job, spec, pool, proxies_of(spec, settings), None)


def _database(settings: BaseSettings) -> Database:
    return Database(data_folder(settings.get("CRAWLPROJECT_HOME")), settings.get("CRAWLPROJECT_DATABASE_URL"))


def _refuse_others(arguments: dict[str, Any], *allowed: str) -> None:
    if other := next((name for name in arguments if name not in allowed), None):
        raise InvalidParameterError(
            f"{other}: cannot be given with {allowed[0]}, which uses the job's stored parameters"
        )


def _flag(arguments: dict[str, Any], name: str) -> bool:
    try:
        return BaseSettings(arguments).getbool(name)
    except ValueError:
        raise InvalidParameterError(f"{name}: must be true or false") from None


def feed_path(uri: str) -> Path:
    return Path(file_uri_to_path(uri) if uri.startswith("file:") else uri).absolute()


def _local_feeds(settings: BaseSettings) -> dict[str, dict[str, Any]]:
    """The feeds that `resume` writes again. Remote ones may hold passwords, so they are not stored."""
    feeds = {}
    for key, options in settings.getdict("FEEDS").items():
        uri = str(key)
        if uri.startswith("file:") or ("://" not in uri and not uri.startswith("stdout:")):
            path = feed_path(uri)
            check_writable(path)
            if options.get("mode") == "create" and path.exists():
                raise InvalidParameterError(f"output: {path} exists, and the feed's mode is 'create'; remove it")
            feeds[str(path)] = {
                name: value for name, value in dict(options).items() if isinstance(value, _PLAIN_VALUES)
            }
    return feeds
