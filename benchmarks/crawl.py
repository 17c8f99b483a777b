"""Crawl five Debian manuals with us and our peers, and compare time, memory and the pages found.

nginx serves the manuals, and everything runs in a network namespace that has only loopback. Each crawler first runs
once untimed, which fills the caches and measures memory, because sampling memory would slow a timed run.
"""

from __future__ import annotations

import argparse
import filecmp
import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median
from urllib.parse import unquote, urlsplit

import crawlproject
from benchmarks.conditions import ROOT, clean_environment, compile_bytecode, require_isolation
from benchmarks.manuals import CONCURRENCY, SITES, check_installed, nginx_serving
from benchmarks.memory import Memory, peak_memory

TIMEOUT_SECONDS = 900

# Arguments to `python -m`. The JDK's manual has more pages than our default limit.
CRAWLERS = {
    "ours": "scrapy crawl site -a url={url} -a concurrency={concurrency} -a max_pages=20000 -O {output}",
    "ours-cli": "crawlproject crawl {url} --concurrency {concurrency} --max-pages 20000 -o {output}",
    "crawlberg": "benchmarks.peers.crawlberg_crawl {url} {concurrency} {output}",
    "crawlberg-lean": "benchmarks.peers.crawlberg_crawl {url} {concurrency} {output} --lean",
    "stock": "benchmarks.peers.stock_scrapy {url} {concurrency} {output}",
    "crawlee": "benchmarks.peers.crawlee_crawl {url} {concurrency} {output}",
    "crawl4ai": "benchmarks.peers.crawl4ai_http {url} {concurrency} {output}",
}
# Its pins clash with ours, so each needs a virtual environment of its own.
OUTSIDERS = {"crawlee": "crawlee[parsel]==1.11.0 html-to-markdown", "crawl4ai": "crawl4ai==0.9.6"}


@dataclass
class Measurement:
    """One crawler on one site."""

    seconds: list[float] = field(default_factory=list)
    peak: Memory = field(default_factory=Memory)
    page_sets: set[frozenset[str]] = field(default_factory=set)

    @property
    def pages(self) -> frozenset[str]:
        """Those found in every run."""
        return frozenset.intersection(*self.page_sets)


def main() -> int:
    options = parse_options()
    check_installed(options.sites)
    require_isolation()
    compile_bytecode()
    results = {site: measure_site(site, options) for site in options.sites}
    print_table(results, options.crawlers)
    agreements = [page_sets_agree(site, measurements) for site, measurements in results.items()]
    return 0 if all(agreements) else 1


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl", description=__doc__)
    parser.add_argument(
        "--crawlers",
        nargs="+",
        choices=CRAWLERS,
        default=["ours", "crawlberg", "crawlberg-lean", "stock"],
        help="times are given as multiples of the first one's (default: %(default)s)",
    )
    for name, packages in OUTSIDERS.items():
        parser.add_argument(f"--{name}-python", default=sys.executable, help=f"a Python that has {packages}")
    parser.add_argument("--tls", action="store_true", help="serve the manuals over HTTPS with gzip")
    parser.add_argument("--sites", nargs="+", choices=SITES, default=list(SITES))
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each crawler on each site (default: 3)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def measure_site(site: str, options: argparse.Namespace) -> dict[str, Measurement]:
    measurements = {crawler: Measurement() for crawler in options.crawlers}
    with nginx_serving(SITES[site][1], options.tls) as origin:
        # Interleaved, so that a slow spell on the machine falls on every crawler.
        for run in range(options.runs + 1):
            for crawler, measurement in measurements.items():
                print(f"{site}: {crawler}, {f'run {run} of {options.runs}' if run else 'memory'}", file=sys.stderr)
                python = getattr(options, f"{crawler}_python", sys.executable)
                run_crawler(python, CRAWLERS[crawler], f"{origin}/index.html", measurement, is_timed=run > 0)
    return measurements


def run_crawler(python: str, arguments: str, url: str, measurement: Measurement, *, is_timed: bool) -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as log:
        output = Path(folder, "pages.jsonl")
        values = {"url": url, "concurrency": CONCURRENCY, "output": output}
        command = [python, "-m", *(word.format(**values) for word in arguments.split())]
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=ROOT, env=clean_environment(folder), stdout=log, stderr=log) as process:
            # `wait(timeout)` polls, which would add up to 50 ms to the time.
            deadline = threading.Timer(TIMEOUT_SECONDS, process.kill)
            deadline.daemon = True
            deadline.start()
            if is_timed:
                process.wait()
                measurement.seconds.append(time.perf_counter() - started)
            else:
                measurement.peak = peak_memory(process)
            deadline.cancel()
        if process.returncode or not output.exists():
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{' '.join(command)} failed with exit status {process.returncode}.")
        measurement.page_sets.add(read_pages(output))


def read_pages(output: Path) -> frozenset[str]:
    """The files that were returned with Markdown, as paths from the site's root."""
    with output.open("rb") as lines:
        urls = [row["url"] for row in map(json.loads, lines) if row.get("markdown")]
    paths = (unquote(urlsplit(url).path) for url in urls)
    return frozenset((f"{path}index.html" if path.endswith("/") else path).lstrip("/") for path in paths)


def print_table(results: dict[str, dict[str, Measurement]], crawlers: list[str]) -> None:
    baseline = crawlers[0]
    header = ["Crawler", *results, f"Time over {baseline}, geometric mean", "Peak RSS, MB", "Peak PSS, MB"]
    rows = [header, ["---"] * len(header)]
    for crawler in crawlers:
        own = [site[crawler] for site in results.values()]
        ratios = [median(site[crawler].seconds) / median(site[baseline].seconds) for site in results.values()]
        times = [
            f"{median(measurement.seconds):.2f} s ({ratio:.2f}x), {len(measurement.pages):,} pages"
            for measurement, ratio in zip(own, ratios, strict=True)
        ]
        peaks = map(max, zip(*(measurement.peak for measurement in own), strict=True))
        rows.append([crawler, *times, f"{geometric_mean(ratios):.2f}x", *(f"{peak / 1e6:.0f}" for peak in peaks)])
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def page_sets_agree(site: str, measurements: dict[str, Measurement]) -> bool:
    """Prints each difference, and returns whether all are explained."""
    found = frozenset().union(*(pages for measurement in measurements.values() for pages in measurement.page_sets))
    agree = bool(found)
    for crawler, measurement in measurements.items():
        returned = measurement.pages
        explained: Counter[str] = Counter()
        for page in sorted(found - returned):
            if reason := reason_to_leave_out(SITES[site][1], page, returned):
                explained[reason] += 1
            else:
                agree = False
                print(f"{site}: {crawler} has no Markdown for {page}")
        for reason, count in explained.items():
            print(f"{site}: {crawler} leaves out {count} ({reason})")
    print(f"{site}: the page sets {'agree' if agree else 'DO NOT agree'}")
    return agree


def reason_to_leave_out(root: Path, page: str, returned: frozenset[str]) -> str | None:
    file = root / page
    if not file.is_file():
        return None
    if file.suffix != ".html":
        return "not HTML"
    others = (root / other for other in returned)
    if any(other.is_file() and filecmp.cmp(file, other, shallow=False) for other in others):
        return "the same bytes as a page it returned"
    near = [other for other in map(root.joinpath, returned) if file.name == other.name or file.parent == other.parent]
    if main_lines(file) <= set().union(*map(main_lines, filter(Path.is_file, near))):
        return "all its lines are on pages it returned"
    return None


def main_lines(file: Path) -> set[str]:
    return set(crawlproject.convert(file.read_bytes(), formats=["text"]).text.splitlines())


if __name__ == "__main__":
    sys.exit(main())
