"""Turn spider arguments and Scrapy's settings into a job that is ready to run."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from crawlproject.model.arguments import spec_from_arguments
from crawlproject.model.errors import InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.model.jobs import Outputs
from crawlproject.model.spec import JobSpec
from crawlproject.net.addresses import checked_networks
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.claiming import claim_job
from crawlproject.runner.job_run import JobRun
from crawlproject.runner.preparation import check_settings, proxies_of, restore_secrets, store_job
from crawlproject.store.database import Database, data_folder
from crawlproject.store.jobs import JobStore
from crawlproject.store.outputs import check_writable, redirected

_SCRAPYD_ARGUMENTS = ("_job", "_version")
_PLAIN_VALUES = (str, int, float, bool, list, dict, type(None))


class NothingToDoError(JobRunningError):
    """The job that this process was started for needs it no longer, which is no failure."""


def run_from_arguments(settings: BaseSettings, arguments: Mapping[str, Any], pool: ReaderPool) -> JobRun:
    """Raises InvalidParameterError before any job is stored. Adapts the settings to a job that is stored already."""
    given = {name: value for name, value in arguments.items() if name not in _SCRAPYD_ARGUMENTS}
    start = _assist if "assist" in given else _resume if "resume" in given else _create
    try:
        return start(settings, given, pool)
    except BaseException:
        pool.close()
        raise


def _create(settings: BaseSettings, arguments: dict[str, Any], pool: ReaderPool) -> JobRun:
    spec = spec_from_arguments(arguments)
    networks = checked_networks(settings.getlist("CRAWLPROJECT_ALLOW_NET"))
    outputs = Outputs(feeds=_local_feeds(settings))
    check_settings(spec, settings)
    database = _database(settings)
    return claim_job(database, store_job(database, spec, networks, outputs), spec, pool, settings)


def _resume(settings: BaseSettings, arguments: dict[str, Any], pool: ReaderPool) -> JobRun:
    _refuse_others(arguments, "resume", "only_if_queued")
    only_if_queued = _flag(arguments, "only_if_queued")
    feeds = _local_feeds(settings)
    database = _database(settings)
    try:
        job = JobStore(database).find(str(arguments["resume"]))
        if only_if_queued:
            # The job's file, if it has one, is on the server's machine.
            settings["ITEM_PIPELINES"]["crawlproject.pipelines.jsonl.JsonlPipeline"] = None
        elif feeds:
            job.outputs = redirected(job.outputs, Outputs(feeds=feeds, appended=job.outputs.appended))
        elif not settings.getdict("FEEDS"):
            settings.set("FEEDS", job.outputs.feeds, "cmdline")
        return claim_job(database, job, JobSpec.parse(job.parameters), pool, settings, only_if_queued)
    except (JobNotFoundError, JobRunningError) as error:
        if only_if_queued:
            raise NothingToDoError(str(error)) from None
        raise
    except InvalidParameterError as error:
        if only_if_queued:
            from crawlproject.store.queue import JobQueue

            # Nobody reads this process's output, and the job would be placed again and again.
            JobQueue(database, job.submission.queue or "").refuse(job, str(error))
        raise


def _assist(settings: BaseSettings, arguments: dict[str, Any], pool: ReaderPool) -> JobRun:
    from crawlproject.runner.sharing.assistant import AssistantRun
    from crawlproject.spiders.assistants import inherit_settings

    _refuse_others(arguments, "assist")
    inherit_settings(settings)
    database = _database(settings)
    job = JobStore(database).find(str(arguments["assist"]))
    spec = restore_secrets(database.home, job, JobSpec.parse(job.parameters))
    if spec.workers == 1:
        raise InvalidParameterError(f"assist: job {job.id} has one worker; start a job with workers=2 or more")
    if job.status != "running":
        raise NothingToDoError(f"job {job.id} is {job.status}")
    # Rows leave through the leader alone.
    for name in ("FEEDS", "ITEM_PIPELINES"):
        settings.set(name, {}, "cmdline")
        settings[name].clear()
    settings.set("CRAWLPROJECT_QUIET", True, "cmdline")
    return AssistantRun(database, job, spec, pool, proxies_of(spec, settings), None)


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
