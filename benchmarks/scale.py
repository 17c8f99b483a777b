"""Crawl a wide generated site: with latency, to see how full the connections are kept, and at growing sizes."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from benchmarks.conditions import clean_environment, compile_bytecode, require_isolation
from benchmarks.fleet_site import GeneratedSite
from benchmarks.memory import peak_memory

LATENCY = 0.05
WORDS = 300


class Run(NamedTuple):
    seconds: float
    peak_rss: int
    store_bytes: int


def crawl(pages: int, latency: float, concurrency: int) -> Run:
    site = GeneratedSite(pages, 1, latency, WORDS)
    with site.serving(), tempfile.TemporaryDirectory() as folder:
        # The site answers once it has named all its pages.
        with suppress(HTTPError):
            build_opener(ProxyHandler({})).open(f"{site.url()}robots.txt")
        output = Path(folder, "pages.jsonl")
        options = f"--concurrency {concurrency} --max-pages {pages} -q -o {output}"
        command = [sys.executable, "-m", "crawlproject", "crawl", site.url(), *options.split()]
        started = time.perf_counter()
        with subprocess.Popen(command, env=clean_environment(folder)) as process:
            peak = peak_memory(process, pause=0.1, with_pss=False)
        seconds = time.perf_counter() - started
        with output.open("rb") as rows:
            if process.returncode or sum(1 for _ in rows) != pages or set(site.hits) != {1}:
                sys.exit("The crawl did not fetch and return each page once.")
        return Run(seconds, peak.rss, sum(path.stat().st_size for path in Path(folder).glob("*.db*")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--concurrencies", nargs="*", type=int, default=[8, 32], metavar="N")
    parser.add_argument("--sizes", nargs="*", type=int, default=[10_000, 100_000], metavar="PAGES")
    options = parser.parse_args()
    require_isolation()
    compile_bytecode()
    for concurrency in options.concurrencies:
        limit = concurrency / LATENCY
        pages = int(30 * limit)
        rate = pages / crawl(pages, LATENCY, concurrency).seconds
        print(f"Concurrency {concurrency}, {pages:,} pages: {rate:.0f} a second, {rate / limit:.1%} of the limit")
    for pages in options.sizes:
        run = crawl(pages, 0, 16)
        sizes = f"{run.peak_rss / 1e6:.0f} MB of memory, {run.store_bytes / 1e6:,.0f} MB stored"
        print(f"{pages:,} pages: {run.seconds:.1f} s, {pages / run.seconds:,.0f} a second, {sizes}")


if __name__ == "__main__":
    main()
