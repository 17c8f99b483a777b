"""The product as its users run it: in real processes, with a data folder of the test's own."""

import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import orjson
import psutil

from crawlproject.report.listing import report_data
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.results import Results
from tests.support.environment import clean_environment
from tests.support.fork_server import ForkServers

ROOT = Path(__file__).parents[2]
# These run many small crawls, in which a second parser worker's start takes a fifth of the CPU. The suites about
# order, crashes and several workers keep the default.
_WITH_ONE_PARSER = re.compile(
    "tests/(actions|cli|compat|dashboard|extending|fetching|focus"
    "|health|mcp_server|outline|recrawl|rows|walls|webhooks)/"
)


def read_rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def path_of(url):
    return "/" + url.split("/", 3)[3]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class Crawled:
    product: "Product"
    status: int
    rows: list
    stderr: str

    @property
    def paths(self):
        return [path_of(row["url"]) for row in self.rows]

    @property
    def by_path(self):
        return dict(zip(self.paths, self.rows, strict=True))

    @cached_property
    def report(self):
        return self.product.report()

    @property
    def skipped(self):
        """The reason for each skipped URL; by path where it is on the start site."""
        return self._reasons("skipped")

    @property
    def failed(self):
        return self._reasons("failed")

    def _reasons(self, state):
        origin = "/".join(self.report["url"].split("/")[:3])
        return {record["url"].removeprefix(origin): record["reason"] for record in self.report[state]}


def _inherited_environment():
    return {name: value for name, value in clean_environment().items() if name != "PYTHONDONTWRITEBYTECODE"}


_FORK_SERVERS = ForkServers(_inherited_environment())


class Product:
    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.environment = {**_inherited_environment(), "CRAWLPROJECT_HOME": str(self.home)}
        if _WITH_ONE_PARSER.match(os.environ.get("PYTEST_CURRENT_TEST", "")):
            self.environment["CRAWLPROJECT_PARSER_WORKERS"] = "1"
        self._processes = []

    def start(self, *arguments, module="crawlproject", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder, **options}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        self._processes.append(subprocess.Popen(command, env=self.environment, encoding="utf-8", **options))
        return self._processes[-1]

    def run(self, *arguments, module="crawlproject", cwd=None, **options):
        arguments, cwd = list(map(str, arguments)), cwd or self.folder
        # A benchmark must pay for starting a process, as users do.
        may_fork = module in ("crawlproject", "scrapy") and "PYTEST_CURRENT_TEST" in os.environ
        if may_fork and not options and _FORK_SERVERS.can_run(arguments, self.environment):
            return _FORK_SERVERS.run(module, arguments, self.environment, cwd)
        process = self.start(*arguments, module=module, cwd=cwd, **options)
        stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def scrapy(self, *arguments):
        return self.run("crawl", "site", *arguments, module="scrapy", cwd=ROOT)

    def crawl(self, url, *arguments, **parameters):
        for name, value in parameters.items():
            arguments += (f"--{name.replace('_', '-')}={value if isinstance(value, str) else json.dumps(value)}",)
        done = self.run("crawl", *([url] if url else []), *arguments)
        assert "Traceback" not in done.stderr, done.stderr
        rows = [json.loads(line) for line in done.stdout.split("\n") if line]
        return Crawled(self, done.returncode, rows, done.stderr)

    def report(self, job="last"):
        """What `report --json` prints. It is read in this process, as nearly every test asks for it."""
        home, url = Path(self.environment["CRAWLPROJECT_HOME"]), self.environment.get("CRAWLPROJECT_DATABASE_URL")
        with Database(home, url) as database:
            found = JobStore(database).find(job)
            with database.transaction(writes=False):
                found.progress = JobStore(database).find(found.id).progress
                return orjson.loads(orjson.dumps(report_data(found, Results(database, found))))

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                process.kill()
            process.wait()
