"""The job service of a long-lived process. REST, the compatible APIs, MCP and the dashboard all go through it."""

from __future__ import annotations

import asyncio
import math
import shutil
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from crawlproject.crawling.preparation import restore_secrets, sealed_secrets
from crawlproject.net.addresses import check_literal_addresses
from crawlproject.records.errors import InvalidParameterError, QueueFullError
from crawlproject.records.jobs import Job, Outputs, Submission
from crawlproject.records.schedules import Schedule, Timetable
from crawlproject.service.extracting import create_extraction_job
from crawlproject.service.health import Problem
from crawlproject.service.jobs import spec_for_resume
from crawlproject.service.launch import allowed_networks, create_job
from crawlproject.service.options import SERVER_QUEUE, ServiceOptions
from crawlproject.service.running.pool import WorkerPool
from crawlproject.service.running.supervisor import Runners, Supervisor
from crawlproject.service.running.watchers import Watchers
from crawlproject.service.schedules import add_schedule, edit_schedule, scheduled_spec
from crawlproject.service.schedules.cron import CronScheduler
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database, data_folder
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.pages.events import Event, Events
from crawlproject.store.webhooks.outbox import NO_QUEUE, OutboxFilter
from crawlproject.store.webhooks.subscriptions import subscription_of
from crawlproject.webhooks.formats import WebhookFormat
from crawlproject.webhooks.sender import WebhookSender

_EVENT_BATCH = 200
_STOP_WAIT_SECONDS = 2
_LEAST_FREE_BYTES = 2**20
# The key would lead back to the same job, the cache would hide the changes, and other removals were accepted.
_NOT_FOR_RERUN = ("idempotency_key", "cache", "accept_removals")


class Service:
    """Queues jobs, has them run, and sends their webhook events.

    It is safe to call from any thread. The plain methods may wait for the store, so keep them off an event loop.
    """

    def __init__(self, options: ServiceOptions) -> None:
        self.options = options
        self.home = data_folder()
        self.allowed_networks = allowed_networks(options.allow_net)
        self._local = threading.local()
        self._watchers = Watchers()
        self._supervisors: dict[str, Supervisor] = {}
        self._cron: CronScheduler | None = None
        # A scrape's caller is waiting, and `prepare` writes to this machine's data folder. So these run
        # here, and do not queue behind crawls.
        self._scrape_queue = f"{options.queue}-scrapes"

    @property
    def database(self) -> Database:
        """The calling thread's connection."""
        if not hasattr(self._local, "database"):
            self._local.database = Database(self.home)
        database: Database = self._local.database
        return database

    @property
    def jobs(self) -> JobStore:
        return JobStore(self.database)

    def start(self, webhook_formats: Mapping[str, WebhookFormat] | None = None) -> None:
        # Another service on this store may sign with another secret.
        share = OutboxFilter(queues=(self.options.queue, self._scrape_queue, NO_QUEUE))
        self._sender = WebhookSender(Database(self.home), webhook_formats, share, self._webhook_networks)
        self._sender.start()
        size = self.options.max_active
        # The MCP clients of one store share a queue, and each has networks of its own.
        networks = self.allowed_networks if self.options.queue == SERVER_QUEUE else None
        self._supervise(self._scrape_queue, WorkerPool(self.home, 2 * size, networks, is_for_one_page=True), 2 * size)
        runners: Runners
        if self.options.nodes:
            from crawlproject.service.running.nodes import Nodes

            runners = Nodes(Database(self.home), self.options.queue, self.options.nodes, self.allowed_networks)
        else:
            runners = WorkerPool(self.home, size, networks)
        self._supervise(self.options.queue, runners, size)

    def start_schedules(self) -> None:
        """Start firing schedules and applying retention. Only a server does this."""
        self._cron = CronScheduler(Database(self.home), self.options.retention_seconds)
        self._cron.start()

    def problems(self) -> list[Problem]:
        """What keeps it from its work. Raises StorageError if the store cannot be read."""
        self.jobs.newest(1)
        parts: list[Supervisor | CronScheduler] = [*self._supervisors.values(), *filter(None, [self._cron])]
        found = [problem for part in parts for problem in part.problems()]
        if not self.database.url and shutil.disk_usage(self.home).free < _LEAST_FREE_BYTES:
            found.append(Problem("down", "the disk is full"))
        return list(dict.fromkeys(found))

    def end_waits(self) -> None:
        """Whoever waits for a job, now or later, gets ShuttingDownError."""
        self._watchers.shut_down()

    def close(self, lets_jobs_finish: bool = False) -> None:
        """Running jobs go back in the queue, unless they may finish by themselves."""
        if self._cron:
            self._cron.close()
        for supervisor in self._supervisors.values():
            supervisor.close(lets_jobs_finish)
        self._sender.close()

    def create(self, spec: JobSpec, submission: Submission | None = None) -> Job:
        """Queue a job. The submission may give a kind, a compatible API and annotations."""
        self._check_addresses(spec)
        submission = self._served(submission or Submission(spec.kind))
        with self._admitting(submission.queue) as admit:
            return admit(create_job(self.database, spec, Outputs(), self.allowed_networks, submission))

    def extract_again(self, source: Job, changes: dict[str, Any], submission: Submission | None = None) -> Job:
        """Queue a job that extracts from the stored pages of another."""
        submission = self._served(replace(submission or Submission(), kind="extract"))
        with self._admitting(submission.queue) as admit:
            job, spec = create_extraction_job(
                self.database, source, changes, Outputs(), self.allowed_networks, submission
            )
            self._check_webhook(spec)
            return admit(job)

    def run_again(self, job: Job) -> Job:
        """Queue a job with the same parameters, credentials and webhook, which is compared with this one."""
        if job.source:
            raise InvalidParameterError(f"job {job.id} fetched nothing; run job {job.source} again instead")
        parameters = {name: value for name, value in job.parameters.items() if name not in _NOT_FOR_RERUN}
        spec = restore_secrets(self.home, job, JobSpec.stored(parameters | {"since": job.id}))
        # A hosted API's receiver expects that API's events, which the new job would not send.
        if not job.submission.dialect and (subscription := subscription_of(self.database, job)):
            spec = spec.model_copy(update={"webhook": subscription.webhook})
        return self.create(spec)

    def add_schedule(self, parameters: dict[str, Any], timetable: Timetable, name: str | None) -> Schedule:
        self._check_addresses(spec := scheduled_spec(parameters))
        return add_schedule(self.database, spec, timetable, name, self.allowed_networks)

    def edit_schedule(self, name: str, changes: Mapping[str, Any]) -> Schedule:
        return edit_schedule(self.database, name, changes, check_remote=self._check_addresses)

    def resume(self, job: Job, changes: dict[str, Any]) -> Job:
        spec = restore_secrets(self.home, job, spec_for_resume(job, changes))
        if job.submission.is_remote and not job.source:
            self._check_addresses(spec)
        job.parameters, job.secrets = spec.given(), sealed_secrets(self.home, spec)
        with self._admitting(self.options.queue) as admit:
            JobQueue(self.database, self.options.queue).add_again(job)
            return admit(self.jobs.find(job.id))

    def _check_addresses(self, spec: JobSpec) -> None:
        """Refuse at once what would be refused at connect time, where the address shows in the URL."""
        check_literal_addresses("url" if spec.url else "urls", spec.start_urls, self.allowed_networks)
        check_literal_addresses("login", spec.login_urls, self.allowed_networks)
        self._check_webhook(spec)

    def ask_to_stop(self, job: Job) -> None:
        if not job.has_ended:
            self.jobs.request_stop(job)
            JobQueue(self.database, self.options.queue).withdraw(job)

    async def stop(self, job: Job) -> Job:
        """Waits briefly for the fetches in flight. If they take longer, the job is still running when this returns."""
        await asyncio.to_thread(self.ask_to_stop, job)
        return await self.wait(job, _STOP_WAIT_SECONDS)

    async def wait(self, job: Job, seconds: float = math.inf) -> Job:
        """The job once it is no longer under way, or as it is after that long."""
        deadline = time.monotonic() + seconds
        with self._watchers.watch(job.id) as pause:
            while (job := await self.find(job.id)).is_under_way and time.monotonic() < deadline:
                await pause()
        return job

    async def events(self, job: Job, after: int = 0) -> AsyncIterator[tuple[Job, list[Event]]]:
        """Batches of events after that number, until the job is over. While there is no news, they are empty."""
        with self._watchers.watch(job.id) as pause:
            while True:
                job, batch = await asyncio.to_thread(self._events_after, job.id, after)
                yield job, batch
                after = batch[-1].number if batch else after
                if len(batch) < _EVENT_BATCH:
                    if not job.is_under_way:
                        return
                    await pause()

    async def find(self, name: str) -> Job:
        return await asyncio.to_thread(lambda: self.jobs.find(name))

    def _events_after(self, job_id: str, after: int) -> tuple[Job, list[Event]]:
        # In this order, a job that has ended has all its events.
        job = self.jobs.find(job_id)
        return job, Events(self.database, job).after(after, _EVENT_BATCH)

    def _check_webhook(self, spec: JobSpec) -> None:
        if spec.webhook:
            check_literal_addresses("webhook", [spec.webhook.address], self.allowed_networks)

    def _webhook_networks(self, job: Job) -> list[str]:
        """The networks that a job's events may reach now, which may be long after the job ran."""
        is_served = self.options.queue == SERVER_QUEUE and job.submission.queue is not None
        return job.networks_under(self.allowed_networks) if is_served else job.allowed_networks

    def _supervise(self, queue: str, runners: Runners, max_active: int) -> None:
        self._supervisors[queue] = Supervisor(Database(self.home), queue, runners, max_active, self._watchers.notify)
        self._supervisors[queue].start()

    def _served(self, submission: Submission) -> Submission:
        queue = self._scrape_queue if submission.kind in ("scrape", "prepare") else self.options.queue
        return replace(submission, queue=queue, is_remote=True)

    @contextmanager
    def _admitting(self, queue: str | None) -> Iterator[Callable[[Job], Job]]:
        """A transaction for queueing one job. The limit is checked last, as a repeated request is never refused."""
        assert queue is not None

        def admit(job: Job) -> Job:
            if not job.is_repeat and JobQueue(self.database, queue).waiting_count() > self.options.max_queued:
                raise QueueFullError(f"{self.options.max_queued:,} jobs are waiting already; try again shortly")
            return job

        with self.database.exclusive("queue"):
            yield admit
        if supervisor := self._supervisors.get(queue):
            supervisor.wake()
