"""Crawl the book shop for Markdown, with a schema and with a prompt, and compare times, values and model calls.

The model is a scripted endpoint that knows each book, so the calls count how soon selectors are learned from right
answers. nginx serves the shop, in a network namespace that has only loopback.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.conditions import ROOT, clean_environment, compile_bytecode, require_isolation
from benchmarks.extraction import BOOK_FIELDS, Row, book_values, read_rows
from benchmarks.manuals import PORT, nginx_serving
from tests.data_jobs.scripted import Endpoint

ORIGIN = f"http://127.0.0.1:{PORT}"
CRAWLS = {
    "markdown": [],
    "schema": ["--schema", json.dumps(BOOK_FIELDS), "--formats", "none"],
    "schema and markdown": ["--schema", json.dumps(BOOK_FIELDS)],
    "prompt": ["--prompt", "The title and price of the book, and whether it is in stock", "--formats", "none"],
}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    books: int
    right: int
    model_calls: int


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.extraction_crawl", description=__doc__)
    parser.add_argument("site", type=Path, help="the unpacked shop")
    parser.add_argument("truth", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    os.environ["PATH"] += f"{os.pathsep}/usr/sbin"
    require_isolation()
    compile_bytecode()
    books = {f"{ORIGIN}/{book['path']}": book_values(book) for book in read_rows(options.truth)}
    with nginx_serving(options.site.resolve()):
        # Interleaved, so that a slow spell on the machine falls on every crawl.
        rounds = [{name: crawl(name, books) for name in CRAWLS} for _ in range(options.runs)]
    print_table({name: [runs[name] for runs in rounds] for name in CRAWLS})


def crawl(name: str, books: dict[str, Row]) -> Run:
    def answer(request: Any) -> Row:
        if request.is_plan:
            return {"schema": BOOK_FIELDS, "reading": []}
        return {"data": books[request.material.split()[1]]}

    with tempfile.TemporaryDirectory() as folder, closing(Endpoint(answer)) as endpoint:  # type: ignore[no-untyped-call]
        output = Path(folder, "books.jsonl")
        command = [sys.executable, "-m", "crawlproject", "crawl", f"{ORIGIN}/index.html", "-q", "-o", str(output)]
        command += ["--keep", "/catalogue/*_*/index.html", *CRAWLS[name]]
        environment = clean_environment(folder) | (endpoint.environment if name == "prompt" else {})
        started, cpu_before = time.perf_counter(), children_cpu_seconds()
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
        seconds, cpu_seconds = time.perf_counter() - started, children_cpu_seconds() - cpu_before
        rows = [json.loads(line) for line in output.read_bytes().splitlines()]
    right = sum(row.get("data") == books[row["url"]] for row in rows)
    return Run(seconds, cpu_seconds, len(rows), right, len(endpoint.requests))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_table(results: dict[str, list[Run]]) -> None:
    print("| Crawl | Time (speed) | CPU time (speed) | Books | All right | Model calls |\n|---|---|---|---|---|---|")
    for name, runs in results.items():
        cells = [name]
        for clock in ("seconds", "cpu_seconds"):
            own, baseline = (median(getattr(run, clock) for run in side) for side in (runs, results["markdown"]))
            cells.append(f"{own:.2f} s ({baseline / own:.2f}x)")
        worst = min(runs, key=lambda run: (run.right, -run.model_calls))
        print(f"| {' | '.join([*cells, str(worst.books), str(worst.right), str(worst.model_calls)])} |")


if __name__ == "__main__":
    main()
