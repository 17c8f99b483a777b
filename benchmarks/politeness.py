"""Crawl small sites that have few workers while a visitor browses them, and count who is refused."""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from benchmarks.conditions import clean_environment, compile_bytecode, require_isolation
from tests.support.shapes import star
from tests.support.sites import Answer, Hit, Site

PAGES = 120
BUSY = Answer("Busy", 503)


class Shape(NamedTuple):
    """`busy` is the answer when no worker is free; with None the request waits for one."""

    workers: int
    seconds: float
    busy: Answer | None = BUSY
    stray_share: float = 0
    outage_seconds: float = 0


SHAPES = {
    "two-workers": Shape(2, 0.5),
    "one-worker": Shape(1, 0.5),
    "four-workers": Shape(4, 0.5),
    "six-workers": Shape(6, 1),
    "retry-after": Shape(3, 0.3, Answer("Busy", 503, headers={"Retry-After": "1"})),
    "429": Shape(3, 0.3, Answer("Busy", 429)),
    "resets": Shape(3, 0.3, Answer(resets=True)),
    "queue": Shape(2, 0.5, None),
    "strays": Shape(100, 0.5, stray_share=0.1),
    "outage": Shape(100, 0.5, outage_seconds=10),
}


class SmallSite:
    """Only pages take a worker: robots.txt and other missing files get a 404 at once."""

    def __init__(self, shape: Shape) -> None:
        self.refusals = 0
        self._shape = shape
        self._workers = threading.Semaphore(shape.workers)
        self._chance = random.Random(0)
        self._served = 0
        self._down_until = 0.0
        self.site = Site({path: self._route(html) for path, html in star(PAGES - 1).items()})

    def _route(self, html: str) -> Callable[[Hit], Answer]:
        def route(hit: Hit) -> Answer:
            answer = self._answer(html, hit.time)
            self.refusals += answer.body != html and hit.headers["user-agent"].startswith("crawlproject")
            return answer

        return route

    def _answer(self, html: str, now: float) -> Answer:
        shape = self._shape
        if now < self._down_until or self._chance.random() < shape.stray_share:
            return BUSY
        if not self._workers.acquire(blocking=shape.busy is None):
            return shape.busy or BUSY
        self._served += 1
        if self._served == PAGES // 2:
            self._down_until = now + shape.outage_seconds
        time.sleep(shape.seconds)
        self._workers.release()
        return Answer(html)


def browse(url: str, crawl: subprocess.Popen[bytes]) -> list[float | None]:
    """Ask again about a second after each answer. Gives how long each page took, or None if it was refused."""
    opener, chance = build_opener(ProxyHandler({})), random.Random(0)
    visits: list[float | None] = []
    while True:
        time.sleep(chance.uniform(0.5, 1.5))
        if crawl.poll() is not None:
            return visits
        started = time.perf_counter()
        try:
            opener.open(url).close()
            visits.append(time.perf_counter() - started)
        except OSError:
            visits.append(None)


def measure(name: str) -> str:
    small = SmallSite(SHAPES[name])
    with closing(small.site) as site, tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "pages.jsonl")
        command = [sys.executable, "-m", "crawlproject", "crawl", site.url(), "-q", "-o", str(output)]
        started = time.perf_counter()
        with subprocess.Popen(command, env=clean_environment(folder)) as crawl:
            visits = browse(site.url(), crawl)
        seconds = time.perf_counter() - started
        pages = len(output.read_bytes().splitlines()) if output.exists() else 0
    waits = [wait for wait in visits if wait is not None]
    refused = len(visits) - len(waits)
    return (
        f"{name}: {pages} of {PAGES} pages in {seconds:.0f} s, {small.refusals} refusals drawn; "
        f"the visitor was refused {refused} times in {len(visits)} ({refused / max(1, len(visits)):.0%}) "
        f"and waited {sum(waits) / max(1, len(waits)):.2f} s for a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.politeness", description=__doc__)
    parser.add_argument("--sites", nargs="+", choices=SHAPES, default=list(SHAPES))
    options = parser.parse_args()
    require_isolation()
    compile_bytecode()
    for name in options.sites:
        print(measure(name), flush=True)


if __name__ == "__main__":
    main()
