"""Time a warm server on the PostgreSQL manual: a scrape, a small job, and the whole manual beside the command line."""

from __future__ import annotations

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.conditions import compile_bytecode, require_isolation
from benchmarks.manuals import CONCURRENCY, PORT, SITES, check_installed, nginx_serving
from tests.support.product import Product
from tests.support.server import Server

START = f"http://127.0.0.1:{PORT}/index.html"


def seconds_of(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def measure(server: Server, runs: int) -> None:
    whole = server.crawl(url=START, concurrency=CONCURRENCY)
    urls = [page["url"] for page in server.pages(whole["id"])][::10]
    scrapes = [
        seconds_of(lambda url=url: server.api.post("/scrape", json={"url": url}).raise_for_status()) for url in urls
    ]
    print(f"Scrape, median of {len(urls)} pages: {median(scrapes) * 1000:.1f} ms")
    small = [seconds_of(lambda url=url: server.crawl(url=url, max_pages=10)) for url in urls[:40]]
    print(f"10-page job, median of {len(small)}: {median(small) * 1000:.0f} ms")
    served, typed = [], []
    for _ in range(runs):
        served.append(seconds_of(lambda: server.crawl(url=START, concurrency=CONCURRENCY)))
        typed.append(
            seconds_of(lambda: server.product.run("crawl", START, "--concurrency", CONCURRENCY, "-o", "p.jsonl"))
        )
    ratio = median(served) / median(typed)
    print(f"{whole['counts']['returned']:,} pages: {median(served):.2f} s, {ratio:.2f}x the command line's time")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.service", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="timed crawls of the whole manual (default: 5)")
    runs = parser.parse_args().runs
    check_installed(["postgresql"])
    require_isolation()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder, nginx_serving(SITES["postgresql"][1]):
        server = Server(Product(Path(folder)))
        try:
            measure(server, runs)
        finally:
            server.close()


if __name__ == "__main__":
    main()
