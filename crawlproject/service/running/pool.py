"""The warm worker processes on this machine."""

from __future__ import annotations

import json
import selectors
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crawlproject.service.health import Problem
from crawlproject.service.running.supervisor import JobExit
from crawlproject.subprocesses import child_environment

_IDLE_SECONDS = 120
_PAUSE_AFTER_FAILED_START = 2
# Loading takes a core each, which the jobs need.
_MOST_STARTING = 2


class _Worker:
    def __init__(self, home: Path, settings: str) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawlproject.service.running.worker", str(theirs.fileno()), settings],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=child_environment(CRAWLPROJECT_HOME=home),
                start_new_session=True,
            )
        # None while it loads.
        self.ready_since: float | None = None
        self.job_id: str | None = None

    @property
    def is_idle(self) -> bool:
        return self.ready_since is not None and self.job_id is None


class WorkerPool:
    """Keeps a worker ready beside the busy ones, up to `size` in all. With no `networks`, each job keeps its own."""

    def __init__(self, home: Path, size: int, networks: list[str] | None, is_for_one_page: bool = False) -> None:
        self._home = home
        self._size = size
        self._settings = json.dumps({"networks": networks, "is_for_one_page": is_for_one_page})
        self._workers: list[_Worker] = []
        self._may_start_at = 0.0
        self._has_failed_start = False
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._wake_reader, selectors.EVENT_READ)

    @property
    def job_ids(self) -> set[str]:
        return {worker.job_id for worker in self._workers if worker.job_id}

    def place(self, job_ids: list[str]) -> None:
        now = time.monotonic()
        idle = [worker for worker in self._workers if worker.is_idle]
        for worker, job_id in zip(idle, job_ids, strict=False):
            worker.job_id = job_id
            with suppress(OSError):  # It has died, as the next read shows.
                worker.channel.sendall(f"{job_id}\n".encode())
        spares = idle[len(job_ids) :]
        for worker in spares[1:]:
            if now - (worker.ready_since or now) > _IDLE_SECONDS:
                self._end(worker)
        starting = sum(worker.ready_since is None for worker in self._workers)
        wanted = 0 if spares else min(max(1, len(job_ids) - len(idle)), _MOST_STARTING)
        if now >= self._may_start_at:
            for _ in range(min(wanted - starting, self._size - len(self._workers))):
                self._workers.append(worker := _Worker(self._home, self._settings))
                self._selector.register(worker.channel, selectors.EVENT_READ, worker)

    def exits(self, seconds: float) -> Iterator[JobExit]:
        for key, _ in self._selector.select(seconds):
            if key.data is None:
                self._wake_reader.recv(2**16)
            elif job_exit := self._read_from(key.data):
                yield job_exit

    def wake(self) -> None:
        with suppress(OSError):
            self._wake_writer.send(b".")

    def problems(self) -> list[Problem]:
        is_down = self._has_failed_start and all(worker.ready_since is None for worker in list(self._workers))
        return [Problem("down", "worker processes cannot start")] if is_down else []

    def close(self, lets_jobs_finish: bool) -> set[str]:
        cut_short = set() if lets_jobs_finish else self.job_ids
        for worker in list(self._workers):
            if worker.job_id and lets_jobs_finish:
                worker.channel.close()
            else:
                self._end(worker)
        for resource in (self._selector, self._wake_reader, self._wake_writer):
            resource.close()
        return cut_short

    def _read_from(self, worker: _Worker) -> JobExit | None:
        job_id, worker.job_id, crash = worker.job_id, None, None
        try:
            is_alive = bool(worker.channel.recv(16))
        except OSError:
            is_alive = False
        if worker.ready_since is None:
            self._has_failed_start = not is_alive
        if is_alive:
            worker.ready_since = time.monotonic()
        else:
            # Its channel closes just before its locks are freed and its status is known.
            with suppress(subprocess.TimeoutExpired):
                worker.process.wait(5)
            if status := self._end(worker):
                crash = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            if worker.ready_since is None:
                self._may_start_at = time.monotonic() + _PAUSE_AFTER_FAILED_START
        return JobExit(job_id, crash) if job_id else None

    def _end(self, worker: _Worker) -> int:
        self._workers.remove(worker)
        self._selector.unregister(worker.channel)
        worker.channel.close()
        worker.process.kill()
        return worker.process.wait()
