"""Measure what each run of a recrawl adds to the store, on 500 pages of the PostgreSQL manual.

The site answers in one of four ways: with ETags; without; and without, with a token or a time in each page that is new
for each request. The first runs are left out, as the store also holds the latest one whole, and PostgreSQL's free
space takes that long to settle. It is vacuumed after each run, as autovacuum would do in an hour. At the end, the rows
of the second run are compared with its output.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import zlib
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import orjson

from benchmarks.conditions import clean_environment, require_isolation
from benchmarks.manuals import CONCURRENCY, SITES, check_installed
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Results
from tests.support.postgres import Cluster

PAGES = 500
FIRST_RUNS = 10
RUNS_A_YEAR = 24 * 365
KINDS = ("etag", "plain", "token", "time")


class Manual(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, kind: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.kind = kind
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Manual

    def do_GET(self) -> None:
        file = SITES["postgresql"][1] / Path(self.path).name
        status, body = (200, file.read_bytes()) if file.is_file() else (404, b"")
        headers = {"Content-Type": "text/html; charset=utf-8"}
        if self.server.kind == "etag":
            headers["ETag"] = f'"{zlib.crc32(body):x}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
        elif self.server.kind == "token":
            body = body.replace(
                b"</head>", f'<meta name="csrf-token" content="{os.urandom(16).hex()}"></head>'.encode()
            )
        elif self.server.kind == "time":
            footer = f"<footer>Page generated on {datetime.now(UTC):%Y-%m-%d %H:%M:%S}</footer></body>"
            body = body.replace(b"</body>", footer.encode())
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *values: object) -> None:
        pass


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.store_growth", description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--stores", nargs="+", choices=("sqlite", "postgres"), default=("sqlite", "postgres"))
    parser.add_argument("--runs", type=int, default=30, help="measured runs (default: 30)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    check_installed(["postgresql"])
    require_isolation()
    print("| Store | Site | Bytes a page and run | MB a year, hourly | Old run is whole |\n|---|---|---|---|---|")
    results = []
    for store in options.stores:
        with ExitStack() as stack:
            cluster = stack.enter_context(closing(Cluster())) if store == "postgres" else None
            for kind in options.kinds:
                growth, is_whole = measure(kind, cluster and cluster.new_database(), options.runs)
                print(f"| {store} | {kind} | {growth / PAGES:,.0f} | {growth * RUNS_A_YEAR / 1e6:,.0f} | {is_whole} |")
                results.append(is_whole)
    return 0 if all(results) else 1


def measure(kind: str, url: str | None, runs: int) -> tuple[float, bool]:
    """The bytes that a run adds, and whether an old run still gives the rows that it wrote."""
    with tempfile.TemporaryDirectory() as folder, closing(Manual(kind)) as site:
        home = Path(folder, "home")
        command = [sys.executable, "-m", "crawlproject", "crawl", f"http://127.0.0.1:{site.server_port}/index.html"]
        command += ["-q", "--since", "last", "--max-pages", str(PAGES), "--concurrency", str(CONCURRENCY)]
        environment = clean_environment(str(home)) | {"CRAWLPROJECT_DATABASE_URL": url or ""}
        sizes, second = [], b""
        for run in range(FIRST_RUNS + runs):
            output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
            second = output if run == 1 else second
            sizes.append(size_of(home, url))
        with Database(home, url) as database:
            *_, job, _ = JobStore(database).newest(len(sizes))
            rows = [item.row() for item in Results(database, job).items()]
    return (sizes[-1] - sizes[FIRST_RUNS - 1]) / runs, rows == list(map(orjson.loads, second.splitlines()))


def size_of(home: Path, url: str | None) -> int:
    if url is None:
        return sum(file.stat().st_size for file in home.glob("crawlproject.db*"))
    with Database(home, url) as database:
        database.vacuum()
        # Without the catalogue, whose statistics grow once, whenever autovacuum first gathers them.
        return int(database.value("SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables"))


if __name__ == "__main__":
    sys.exit(main())
