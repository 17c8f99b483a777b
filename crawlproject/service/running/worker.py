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

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import load_object

from crawlproject.model.errors import CodedError, InvalidParameterError, JobNotFoundError, JobRunningError
from crawlproject.model.jobs import Job
from crawlproject.model.spec import JobSpec
from crawlproject.readers.memory import tune_memory
from crawlproject.readers.pool import ReaderPool
from crawlproject.runner.claiming import claim_job
from crawlproject.runner.job_run import JobRun
from crawlproject.service.launch import project_settings
from crawlproject.service.outputs import write_served_output
from crawlproject.service.preparing import preparing
from crawlproject.spiders.site import SiteSpider
from crawlproject.store.database import Database
from crawlproject.store.jobs import JobStore
from crawlproject.store.queue import JobQueue

logger = logging.getLogger(__name__)

_MOST_PEAK_BYTES = 300 * 2**20
_COMPONENT_SETTINGS = ("EXTENSIONS", "DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES")


class Worker:
    def __init__(self, process: AsyncCrawlerProcess, pool: ReaderPool, networks: list[str] | None) -> None:
        self._process = process
        self._pool = pool
        self._networks = networks
        self._is_worn = False
        # While one connection stays open, closing a job's does not make SQLite tidy its log.
        self._database = Database()

    async def serve(self, channel: socket.socket) -> None:
        orders, answers = await asyncio.open_connection(sock=channel)
        with suppress(ConnectionError):
            while not self._is_worn:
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
        if (run := self._claim(job)) is None:
            return
        try:
            await self._process.crawl(SiteSpider, run=run)
        finally:
            run.close()
        write_served_output(self._database, job, ran_here=True)
        self._is_worn = job.error_code == "internal_error" or self._pool.backlog > 0 or _is_heavy()

    def _claim(self, job: Job) -> JobRun | None:
        if self._networks is not None:
            # The claim stores them, for the job's assistants and webhooks.
            job.allowed_networks = job.networks_under(self._networks)
        database = self._database.reopened()
        try:
            return claim_job(database, job, JobSpec.parse(job.parameters), self._pool, os.environ, only_if_queued=True)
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
    for name in _COMPONENT_SETTINGS:
        for path in build_component_list(settings.getwithbase(name)):
            load_object(path)
    load_object(settings.getwithbase("DOWNLOAD_HANDLERS")["https"])


def _exit(serving: asyncio.Task[None]) -> None:
    if error := serving.exception():
        logger.error("The worker broke", exc_info=error)
    os._exit(1 if error else 0)


def main(descriptor: int, networks: list[str] | None, is_for_one_page: bool) -> None:
    pool = ReaderPool(is_for_one_page, is_kept=True)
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
