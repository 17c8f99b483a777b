"""Fetch a list of large pages from many hosts, over HTTPS and with latency, beside crawlberg.

The pages are those of five Debian manuals that have 200 to 420 KB. Each copy gets a paragraph of its own, so that none
is a duplicate. Every answer is gzipped and takes 100 ms; the handshakes are not delayed.
"""

from __future__ import annotations

import argparse
import asyncio
import gzip
import multiprocessing
import os
import re
import socket
import ssl
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median

import trustme
import uvloop

from benchmarks.conditions import compile_bytecode, require_isolation
from benchmarks.crawl import Measurement, run_crawler
from benchmarks.manuals import SITES, check_installed
from tests.support.manuals import prose

HOSTS, PORT, LATENCY = 200, 8443, 0.1
PAGE_BYTES = range(200_000, 420_000)
# The peer's limit on all requests at once. Ours follows from the number of hosts.
PEER_CONCURRENCY = 64
CRAWLERS = {
    "ours": "crawlproject crawl --urls {url} -o {output}",
    "crawlberg": f"benchmarks.peers.crawlberg_crawl {{url}} {PEER_CONCURRENCY} {{output}}",
}
_HEADING_END = re.compile(rb"</h[12]>")
_REQUEST = re.compile(rb"GET (\S+)")


def make_pages(count: int) -> dict[str, bytes]:
    """The gzipped pages by their paths."""
    files = sorted(file for _, root in SITES.values() for file in root.rglob("*.html"))
    originals = cycle([file.read_bytes() for file in files if file.stat().st_size in PAGE_BYTES])
    return {
        f"/{number}.html": gzip.compress(_HEADING_END.sub(b"\\g<0>" + prose(number, 1).encode(), page, count=1), 1)
        for number, page in zip(range(count), originals, strict=False)
    }


@contextmanager
def serving(hosts: list[str], pages: dict[str, bytes], folder: Path) -> Iterator[None]:
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert(*hosts).configure_cert(context)
    os.environ["SSL_CERT_FILE"] = str(folder / "authority.pem")
    listeners = [socket.create_server((host, PORT)) for host in hosts]

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := _REQUEST.match(await reader.readuntil(b"\r\n\r\n")):
                await asyncio.sleep(LATENCY)
                body = pages.get(request[1].decode(), b"")
                status = "200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip" if body else "404 Not Found"
                writer.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, OSError):
            writer.close()

    async def serve() -> None:
        servers = [await asyncio.start_server(converse, sock=listener, ssl=context) for listener in listeners]
        await asyncio.gather(*(server.serve_forever() for server in servers))

    process = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(serve()))
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.many_hosts", description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each crawler (default: 3)")
    options = parser.parse_args()
    check_installed(list(SITES))
    require_isolation()
    compile_bytecode()
    hosts, pages = [f"127.0.1.{number + 1}" for number in range(HOSTS)], make_pages(options.pages)
    measurements = {crawler: Measurement() for crawler in CRAWLERS}
    with tempfile.TemporaryDirectory() as folder, serving(hosts, pages, Path(folder)):
        urls = Path(folder, "urls.txt")
        urls.write_text("".join(f"https://{host}:{PORT}{path}\n" for path, host in zip(pages, cycle(hosts))))
        for run in range(options.runs + 1):
            for crawler, measurement in measurements.items():
                run_crawler(sys.executable, CRAWLERS[crawler], str(urls), measurement, is_timed=run > 0)
    for crawler, measurement in measurements.items():
        seconds = median(measurement.seconds)
        ratio = seconds / median(measurements["ours"].seconds)
        memory = f"{measurement.peak.rss / 1e6:,.0f} MB"
        print(f"{crawler}: {seconds:.1f} s ({ratio:.2f}x), {memory}, {len(measurement.pages):,} pages")
    return 0 if all(len(measurement.pages) == len(pages) for measurement in measurements.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
