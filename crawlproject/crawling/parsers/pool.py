"""Run the functions of `reading` and `template_tasks` in worker processes."""

from __future__ import annotations

import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from crawlproject.project import parser_worker_limit
from crawlproject.records.errors import PageError
from crawlproject.subprocesses import child_environment

if TYPE_CHECKING:
    import asyncio

FRAME_HEADER = struct.Struct("<Q")
TASK_SECONDS = 60
_FIRST_WORKERS = 2
_MAX_WORKERS = 4
_TASKS_FOR_A_WORKER = 40
LARGE_BYTES = 2**19
_BUSY_BYTES = 2**20
_BUSY_TASKS = 48

TaskName = Literal[
    "read_page",
    "read_start",
    "read_sitemap",
    "convert_capture",
    "learn_site",
    "study_capture",
    "read_labels",
    "read_capture_data",
    "extract_capture",
    "check_examples",
    "learn_from_sample",
]


@dataclass(slots=True)
class _Task:
    frame: bytes
    # Called with the result, or with a PageError.
    done: Callable[[Any], None]
    crashes: int = 0


class Repeated:
    """Stands for a large argument that many tasks have. It is pickled once, and unpickled once in each worker."""

    def __init__(self, value: object) -> None:
        self.value = value
        self._pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)

    def __reduce__(self) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
        return _unpickled, (self._pickled,)


@lru_cache(maxsize=8)
def _unpickled(pickled: bytes) -> Any:
    return pickle.loads(pickled)


class ParserPool:
    """The parser worker processes. One that dies is replaced, and costs at most the task that it was on.

    The first workers start at once, so that they load while the crawl does. More start when they fall behind.
    """

    def __init__(self, is_for_one_page: bool = False, is_kept: bool = False) -> None:
        self._is_kept = is_kept
        self._max_workers = 1 if is_for_one_page else parser_worker_limit() or min(_MAX_WORKERS, _usable_cores())
        self._workers = [_Worker(self._replace) for _ in range(min(_FIRST_WORKERS, self._max_workers))]

    @property
    def is_busy(self) -> bool:
        return all(worker.is_busy for worker in self._workers) or self._workers[0].backlog_bytes > 8 * _BUSY_BYTES

    @property
    def backlog(self) -> int:
        return sum(len(worker.tasks) for worker in self._workers)

    def submit(self, name: TaskName, arguments: tuple[Any, ...], done: Callable[[Any], None]) -> None:
        if len(self._workers) < self._max_workers and self.backlog > _TASKS_FOR_A_WORKER * len(self._workers):
            self._workers.append(_Worker(self._replace))
        payload = pickle.dumps((name, arguments), pickle.HIGHEST_PROTOCOL)
        # Parsing takes ten times a page's size, so only one worker ever grows that much.
        candidates = self._workers[:1] if len(payload) > LARGE_BYTES else self._workers
        worker = min(candidates, key=lambda worker: worker.backlog_bytes)
        worker.send(_Task(FRAME_HEADER.pack(len(payload)) + payload, done))

    async def run(self, name: TaskName, *arguments: Any) -> Any:
        """The result, or a PageError."""
        import asyncio

        future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self.submit(name, arguments, lambda result: None if future.done() else future.set_result(result))
        return await future

    def release(self) -> None:
        """Its job is over. A kept pool serves the next one."""
        if not self._is_kept:
            self.close()

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _replace(self, dead: _Worker) -> None:
        status = dead.close()
        worker = self._workers[self._workers.index(dead)] = _Worker(self._replace)
        if not dead.tasks:
            return
        # A worker takes its tasks in order. The first gets a second try, in case something else killed the worker.
        suspect = dead.tasks[0]
        suspect.crashes += 1
        is_timeout = status == -signal.SIGALRM
        is_guilty = is_timeout or suspect.crashes > 1
        for task in list(dead.tasks)[is_guilty:]:
            worker.send(task)
        if is_guilty:
            cause = f"took over {TASK_SECONDS} s" if is_timeout else f"crashed the parser (status {status})"
            suspect.done(PageError("unreadable", f"reading the page {cause}"))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _widen_buffer(end: socket.socket) -> None:
    """Linux cuts a size down to its limit, but BSD kernels refuse it. A small buffer only costs more writes."""
    for size in (4 * 2**20, 2**20, 2**18):
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, size)
            return


class _Worker:
    def __init__(self, on_exit: Callable[[_Worker], None]) -> None:
        self._on_exit = on_exit
        self.tasks: deque[_Task] = deque()
        self.backlog_bytes = 0
        self._unsent: deque[memoryview] = deque()
        self._received = bytearray()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._socket, theirs = socket.socketpair()
        for end in (self._socket, theirs):
            _widen_buffer(end)
        self._socket.setblocking(False)
        # A default timeout for sockets, such as Zyte's entry point sets, would make it otherwise.
        theirs.setblocking(True)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawlproject.crawling.parsers.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=child_environment(),
                # Ctrl-C must not reach it: pages in flight are still to be read. In a session of its own it would
                # not be scheduled by its nice value.
                process_group=0,
            )

    @property
    def is_busy(self) -> bool:
        return self.backlog_bytes > _BUSY_BYTES or len(self.tasks) > _BUSY_TASKS

    def send(self, task: _Task) -> None:
        if self._loop is None:
            import asyncio

            self._loop = asyncio.get_running_loop()
            self._loop.add_reader(self._socket.fileno(), self._read)
        self.tasks.append(task)
        self.backlog_bytes += len(task.frame)
        self._unsent.append(memoryview(task.frame))
        if len(self._unsent) == 1 and not self._write():
            self._loop.add_writer(self._socket.fileno(), self._write_more)

    def close(self) -> int:
        if self._loop is not None and not self._loop.is_closed() and self._socket.fileno() >= 0:
            self._loop.remove_reader(self._socket.fileno())
            self._loop.remove_writer(self._socket.fileno())
        self._socket.close()
        self._process.kill()
        return self._process.wait()

    def _write(self) -> bool:
        """Whether nothing is left to send."""
        try:
            while self._unsent:
                sent = self._socket.send(self._unsent[0])
                if sent < len(self._unsent[0]):
                    self._unsent[0] = self._unsent[0][sent:]
                    return False
                self._unsent.popleft()
        except BlockingIOError:
            return False
        except OSError:
            self._unsent.clear()  # The worker is dead, as the next read shows.
        return True

    def _write_more(self) -> None:
        if self._write() and self._loop is not None:
            self._loop.remove_writer(self._socket.fileno())

    def _read(self) -> None:
        """To the end of what has come: uvloop calls only once more after a socket has an error."""
        while self._socket.fileno() >= 0:
            try:
                data = self._socket.recv(2**18)
            except BlockingIOError:
                return
            except OSError:
                data = b""
            if not data:
                self._on_exit(self)
                return
            self._hand_on(data)

    def _hand_on(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= FRAME_HEADER.size:
            end = FRAME_HEADER.size + FRAME_HEADER.unpack_from(self._received)[0]
            if len(self._received) < end:
                break
            result = pickle.loads(self._received[FRAME_HEADER.size : end])
            del self._received[:end]
            task = self.tasks.popleft()
            self.backlog_bytes -= len(task.frame)
            task.done(result)
