import asyncio
import errno
import select
import signal
import socket

import uvloop

from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.records.errors import PageError


def run_with_pool(steps):
    async def run():
        pool = ParserPool(is_for_one_page=True)
        try:
            return await asyncio.wait_for(steps(pool), 60)
        finally:
            pool.close()

    return uvloop.run(run())


def test_a_reader_that_dies_between_an_answer_and_a_task_is_replaced():
    async def steps(pool):
        answers = asyncio.Queue()
        [worker] = pool._workers
        pool.submit("learn_site", (), answers.put_nowait)
        select.select([worker._socket], [], [])
        worker._process.send_signal(signal.SIGSTOP)
        pool.submit("learn_site", (), answers.put_nowait)
        worker._process.kill()
        worker._process.wait()
        return [await answers.get(), await answers.get()]

    first, second = run_with_pool(steps)
    assert isinstance(first, PageError)
    assert str(second) == str(first)


def test_readers_start_where_the_kernel_refuses_a_large_buffer(monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOBUFS, "No buffer space available")

    async def steps(pool):
        [worker] = pool._workers
        await pool.run("learn_site")
        return pool._workers == [worker]

    monkeypatch.setattr(socket.socket, "setsockopt", refuse)
    assert run_with_pool(steps)


def test_readers_outlast_a_default_timeout_for_sockets():
    async def steps(pool):
        [worker] = pool._workers
        for _ in range(3):
            await pool.run("learn_site")
            await asyncio.sleep(0.05)
        return pool._workers == [worker]

    socket.setdefaulttimeout(60)
    try:
        assert run_with_pool(steps)
    finally:
        socket.setdefaulttimeout(None)
