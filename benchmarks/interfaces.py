"""Time each feature through each interface, on a small and a large site whose speed nothing was tuned to.

The sites are Debian's guide for new maintainers and SQLite's documentation. REST and MCP talk to a warm server; the
other times include starting a process. Each figure is the best of the runs, from the request to the last row.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import httpx

import crawlproject
from benchmarks.conditions import compile_bytecode, require_isolation
from benchmarks.manuals import nginx_serving
from crawlproject.exports import EXPORT_NAMES
from tests.support.product import Product
from tests.support.server import Server

SITES = {
    "maint-guide": (Path("/usr/share/doc/maint-guide/html"), "index.en.html", "pages about building the package"),
    "sqlite3-doc": (Path("/usr/share/doc/sqlite3"), "index.html", "pages about the C interface"),
}
QUESTION = "how do I update an existing one"
Parameters = dict[str, Any]


def features(instruction: str) -> dict[str, Parameters]:
    return {
        "scrape": {"depth": 0},
        "crawl": {},
        "map": {"formats": "none"},
        "chunks": {"formats": "chunks"},
        "extraction": {"formats": "none", "schema": '{"title": "string", "description": "string"}'},
        "chunk rows": {"rows": "chunks", "formats": "none"},
        "elements": {"remove_elements": "table"},
        "instruction": {"instruction": instruction},
        "recrawl": {"since": "last"},
    }


class Interfaces:
    def __init__(self, server: Server) -> None:
        self._server, self._product = server, server.product
        headers = {"Authorization": f"Bearer {server.key}", "Accept": "application/json, text/event-stream"}
        self._mcp = httpx.Client(base_url=server.url, headers=headers, timeout=600, trust_env=False)

    def scrapy(self, parameters: Parameters) -> None:
        arguments = [word for name, value in parameters.items() for word in ("-a", f"{name}={value}")]
        assert self._product.scrapy(*arguments, "-O", self._product.folder / "rows.jsonl").returncode in (0, 3)

    def cli(self, parameters: Parameters) -> None:
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items() if name != "url"]
        assert self._product.run("crawl", parameters["url"], *flags, "-o", "rows.jsonl").returncode in (0, 3)

    def python(self, parameters: Parameters) -> None:
        assert list(crawlproject.crawl(**parameters))

    def rest(self, parameters: Parameters) -> None:
        self._server.api.get(f"/jobs/{self._server.crawl(**parameters)['id']}/download").raise_for_status()

    def mcp(self, parameters: Parameters) -> None:
        # Without these, ZenRows' defaults would make it another job.
        ours = {"formats": "markdown", "max_pages": 10_000, "max_items": 10_000, "scope": "path"}
        job = {"crawl_id": self._call("crawl_create", ours | parameters)["crawl_id"]}
        self._call("crawl_wait", job | {"timeout": 600})
        self._mcp.get(self._call("crawl_download", job)["download_url"]).raise_for_status()

    def search(self, job: str) -> dict[str, Callable[[], object]]:
        return {
            "cli": lambda: self._product.run("search", job, QUESTION).check_returncode(),
            "python": lambda: crawlproject.search(job, QUESTION),
            "rest": lambda: self._server.api.get(f"/jobs/{job}/search", params={"q": QUESTION}).raise_for_status(),
            "mcp": lambda: self._call("crawl_search", {"crawl_id": job, "query": QUESTION}),
        }

    def outline(self, url: str) -> dict[str, Callable[[], object]]:
        return {
            "cli": lambda: self._product.run("outline", url).check_returncode(),
            "python": lambda: crawlproject.outline(url),
            "rest": lambda: self._server.api.post("/outline", json={"url": url}).raise_for_status(),
            "mcp": lambda: self._call("outline", {"url": url}),
        }

    def _call(self, tool: str, arguments: Parameters) -> Any:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        reply = self._mcp.post("/mcp", json=request).raise_for_status().text
        return json.loads(json.loads(reply.rpartition("\ndata: ")[2])["result"]["content"][0]["text"])


def best_of(runs: int, action: Callable[[], object]) -> str:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return f"{min(times):.2f}"


def measure(server: Server, url: str, instruction: str, runs: int) -> None:
    interfaces, product = Interfaces(server), server.product
    job = server.crawl(url=url)
    print(f"\n| {job['counts']['returned']:,} pages | `scrapy crawl` | CLI | Python | REST | MCP |\n{'|---' * 6}|")
    for name, parameters in features(instruction).items():
        ways = (interfaces.scrapy, interfaces.cli, interfaces.python, interfaces.rest, interfaces.mcp)
        print(f"| {name} | {' | '.join(best_of(runs, partial(way, {'url': url, **parameters})) for way in ways)} |")
    # Each of the first searches is of a new job, and so builds an index.
    first = [best_of(1, interfaces.search(server.crawl(url=url)["id"])[way]) for way in interfaces.search("")]
    print(f"| first search | | {' | '.join(first)} |")
    crawlproject.search(job["id"], QUESTION)
    for name, calls in {"search": interfaces.search(job["id"]), "outline": interfaces.outline(url)}.items():
        print(f"| {name} | | {' | '.join(best_of(runs, call) for call in calls.values())} |")
    readings = {"report": (("report", job["id"], "--json"), "report")}
    for name in EXPORT_NAMES:
        target = f"{name}-{job['id']}"
        readings[f"export {name}"] = (("export", job["id"], "--format", name, "-o", target), f"download?format={name}")
    for name, (command, path) in readings.items():
        typed = best_of(runs, lambda command=command: product.run(*command).check_returncode())
        served = best_of(runs, lambda path=path: server.api.get(f"/jobs/{job['id']}/{path}").raise_for_status())
        print(f"| {name} | | {typed} | | {served} | |")


def measure_upkeep(product: Product) -> None:
    """Of the store that the measurements have filled."""
    archive, elsewhere = product.folder / "store.backup", product.folder / "restored"
    elsewhere.mkdir()
    megabytes = sum(file.stat().st_size for file in product.home.glob("*.db*")) / 1e6
    backup = best_of(1, lambda: product.run("backup", archive).check_returncode())
    restore = best_of(1, lambda: Product(elsewhere).run("restore", archive).check_returncode())
    prune = best_of(1, lambda: product.run("prune").check_returncode())
    print(f"\nA store of {megabytes:,.0f} MB: backup {backup} s, restore {restore} s, prune {prune} s")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("--runs", type=int, default=2)
    runs = parser.parse_args().runs
    if missing := [package for package, (root, start, _) in SITES.items() if not (root / start).exists()]:
        sys.exit(f"The benchmark needs these Debian 12 packages: apt-get install {' '.join(missing)}")
    require_isolation()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as folder, closing(Server(Product(Path(folder)))) as server:
        os.environ["CRAWLPROJECT_HOME"] = str(server.product.home)
        for root, start, instruction in SITES.values():
            with nginx_serving(root) as origin:
                measure(server, f"{origin}/{start}", instruction, runs)
        measure_upkeep(server.product)


if __name__ == "__main__":
    main()
