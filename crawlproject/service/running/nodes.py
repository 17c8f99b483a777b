"""Run a queue's jobs, and their extra workers, on scrapyd nodes. The store alone says whether a job's process lives."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.service.health import Problem
from crawlproject.service.outputs import write_served_output
from crawlproject.service.running.scrapyd import ScrapydNode
from crawlproject.service.running.supervisor import JobExit
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.text.formatting import counted

_WORKER_CHECK_SECONDS = 2
# A job whose extra workers keep dying goes on without them.
_STARTS_FOR_A_WORKER = 5


class _Process(NamedTuple):
    node: ScrapydNode
    name: str


class Nodes:
    """Starts each job on the least loaded scrapyd node, and reports when its process has ended."""

    def __init__(self, database: Database, queue: str, urls: Iterable[str], networks: list[str]) -> None:
        self._networks = networks
        self._database = database
        self._jobs = JobStore(database)
        self._queue = JobQueue(database, queue)
        self._nodes = list(map(ScrapydNode, urls))
        self._placed: dict[str, _Process] = {}
        self._workers: dict[str, list[_Process]] = {}
        self._next_worker_check = 0.0
        self._woken = threading.Event()

    @property
    def job_ids(self) -> Collection[str]:
        return self._placed.keys()

    def place(self, job_ids: list[str]) -> None:
        for job_id in job_ids:
            with suppress(JobNotFoundError):
                self._store_networks(self._jobs.find(job_id))
            if process := self._start(job_id, {"resume": job_id, "only_if_queued": "true"}):
                self._placed[job_id] = process
        if time.monotonic() >= self._next_worker_check:
            running = [ticket.job_id for ticket in self._queue.entries() if ticket.status == "running"]
            self._workers = {job_id: self._workers.get(job_id, []) for job_id in running}
            for job_id, workers in self._workers.items():
                with suppress(JobNotFoundError):
                    self._start_workers(self._jobs.find(job_id), workers)
            self._next_worker_check = time.monotonic() + _WORKER_CHECK_SECONDS

    def exits(self, seconds: float) -> Iterator[JobExit]:
        self._woken.wait(seconds)
        self._woken.clear()
        for job_id, process in list(self._placed.items()):
            try:
                job_exit = self._exit_of(self._jobs.find(job_id), process)
            except JobNotFoundError:
                job_exit = JobExit(job_id)
            if job_exit:
                del self._placed[job_id]
                yield job_exit

    def wake(self) -> None:
        self._woken.set()

    def problems(self) -> list[Problem]:
        with ThreadPoolExecutor(len(self._nodes)) as threads:
            usable = sum(threads.map(ScrapydNode.is_usable, self._nodes))
        detail = f"{len(self._nodes) - usable} of {counted(len(self._nodes), 'node')} cannot be used"
        return [] if usable == len(self._nodes) else [Problem("degraded" if usable else "down", detail)]

    def close(self, lets_jobs_finish: bool) -> Collection[str]:
        """Jobs on nodes go on in any case."""
        for node in self._nodes:
            node.close()
        self._database.close()
        return ()

    def _store_networks(self, job: Job) -> None:
        """A node reads a job's networks from the store."""
        if (networks := job.networks_under(self._networks)) != job.allowed_networks:
            job.allowed_networks = networks
            self._jobs.save_networks(job)

    def _exit_of(self, job: Job, process: _Process) -> JobExit | None:
        if job.has_ended:
            write_served_output(self._database, job, ran_here=False)
            return JobExit(job.id)
        if job.status == "running":
            return None
        state = process.node.state_of(process.name)
        if state == "finished":
            return JobExit(job.id, f"see the log {process.name} on {process.node.name}")
        # A node that is away or frozen is not the job's fault.
        return JobExit(job.id) if state == "unknown" or job.status == "interrupted" else None

    def _start_workers(self, job: Job, started: list[_Process]) -> None:
        wanted = job.parameters.get("workers", 1) - 1
        if job.status != "running" or (live := self._jobs.extra_worker_count(job)) >= wanted:
            return
        coming = sum(process.node.state_of(process.name) in ("pending", "running") for process in started)
        for _ in range(min(wanted - max(live, coming), wanted * _STARTS_FOR_A_WORKER - len(started))):
            if process := self._start(job.id, {"assist": job.id}):
                started.append(process)

    def _start(self, job_id: str, arguments: dict[str, str]) -> _Process | None:
        loads = {node: load for node in self._nodes if (load := node.load()) is not None}
        for node in sorted(loads, key=loads.__getitem__):
            if name := node.start(job_id, arguments):
                return _Process(node, name)
        return None
