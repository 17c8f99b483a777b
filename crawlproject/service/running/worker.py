"""A warm process that runs one queued job at a time.

It writes a byte to its channel whenever it is ready, and reads a job's id as a line. When the service is gone, it
finishes its job and ends.
"""

from __future__ import annotations

import asyncio
import gc
import json
import logging
import os
import resource
import socket
import sys
from contextlib import suppress

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from crawlproject.crawling.claiming import claim_job
from crawlproject.crawling.job_run import JobRun
from crawlproject.crawling.parsers.memory import tune_memory
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.recrawl.archiving import archive_earlier_runs
from crawlproject.project import project_settings, users_module
from crawlproject.records.errors import CodedError, InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.records.jobs import Job
from crawlproject.service.outputs import write_served_output
from crawlproject.service.preparing import preparing
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spiders.components import install_components
from crawlproject.spiders.launch import settings_of, spider_class, start_crawl
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue

logger = logging.getLogger(__name__)

_MOST_PEAK_BYTES = 300 * 2**20
_COMPONENT_SETTINGS = ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")


class Worker:
    """Runs the jobs whose ids it is sent, and exits after one that broke or took much memory."""

    def __init__(self, process: AsyncCrawlerProcess, pool: ParserPool, networks: list[str] | None) -> None:
        self._process = process
        self._pool = pool
        self._networks = networks
        self._must_exit = False
        # While one connection stays open, closing a job's does not make SQLite tidy its log.
        self._database = Database()

    async def serve(self, channel: socket.socket) -> None:
        orders, answers = await asyncio.open_connection(sock=channel)
        with suppress(ConnectionError):
            while not self._must_exit:
                answers.write(b".")
                gc.collect()
                if not (job_id := (await orders.readline()).strip().decode()):
                    break
                with suppress(JobNotFoundError, JobRunningError):  # It was deleted, stopped or taken meanwhile.
                    await self._take(JobStore(self._database).find(job_id))

    async def _take(self, job: Job) -> None:
        if job.submission.kind != "prepare":
            await self._run(job)
            return
        # A failure is written to the site's file.
        with suppress(CodedError), preparing(self._database.home, job.submission.annotations["site"]) as learn_from:
            await self._run(job)
            learn_from(job)

    async def _run(self, job: Job) -> None:
        if (claimed := self._claim(job)) is None:
            return
        spider, run = claimed
        run.archives_on_close = False
        try:
            with suppress(Exception):  # It has failed the job.
                await start_crawl(self._process, self._process.create_crawler(spider), run)
        finally:
            run.close()
        write_served_output(self._database, job, ran_here=True)
        archive_earlier_runs(self._database, job)
        self._must_exit = job.error_code == "internal_error" or self._pool.backlog > 0 or _is_heavy()

    def _claim(self, job: Job) -> tuple[type[Spider], JobRun] | None:
        if self._networks is not None:
            # The claim stores them, for the job's extra workers and webhooks.
            job.allowed_networks = job.networks_under(self._networks)
        database = self._database.reopened()
        try:
            spider, spec = spider_class(self._process.settings, job.submission.spider), JobSpec.stored(job.parameters)
            settings = settings_of(job.submission.spider) if users_module() else os.environ
            return spider, claim_job(database, job, spec, self._pool, settings, only_if_queued=True)
        except InvalidParameterError as error:
            JobQueue(database, job.submission.queue or "").refuse(job, str(error))
            database.close()
            return None
        except BaseException:
            database.close()
            raise


def _is_heavy() -> bool:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return peak > _MOST_PEAK_BYTES or "playwright" in sys.modules


def _load_components(settings: Settings) -> None:
    """So that the first job does not wait for their imports."""
    install_components(settings := settings.copy())
    for name in _COMPONENT_SETTINGS:
        for path in build_component_list(settings.getwithbase(name)):
            load_object(path)
    for path in (
        settings["DOWNLOADER"],
        settings["ITEM_PROCESSOR"],
        settings.getwithbase("DOWNLOAD_HANDLERS")["https"],
    ):
        load_object(path)


def _exit(serving: asyncio.Task[None]) -> None:
    if error := serving.exception():
        logger.error("The worker broke", exc_info=error)
    os._exit(1 if error else 0)


def main(descriptor: int, networks: list[str] | None, is_for_one_page: bool) -> None:
    pool = ParserPool(is_for_one_page, is_kept=True)
    settings = project_settings(CRAWLPROJECT_QUIET=True)
    process = AsyncCrawlerProcess(settings)
    _load_components(settings)
    worker = Worker(process, pool, networks)
    tune_memory()
    serving = asyncio.get_event_loop().create_task(worker.serve(socket.socket(fileno=descriptor)))
    serving.add_done_callback(_exit)
    process.start(stop_after_crawl=False, install_signal_handlers=False)


if __name__ == "__main__":
    main(int(sys.argv[1]), **json.loads(sys.argv[2]))
