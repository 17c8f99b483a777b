"""Check that the cost of reading a repetitive input grows no faster than its size.

Each case runs at one size and at eight times that. The ratio of the CPU times is 8 if the cost is linear, and 64 if
it is quadratic.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterator

import turbohtml

from crawlproject import convert
from crawlproject.extraction.page import extract_page
from crawlproject.markdown.main_content import select_content
from crawlproject.net.robots import RobotsRules
from crawlproject.page.listings import read_listing
from crawlproject.page.parsing import parse_as
from crawlproject.records.content import Source
from crawlproject.spec.schemas import checked_schema
from tests.support.repetitive_inputs import pages, robots_files

SMALL, FACTOR = 1000, 8
LARGEST_RATIO = 24
# Below this the ratio is mostly noise.
SHORTEST_SECONDS = 0.05
SITE = "https://site.test/"

LISTING_UNITS = ("[", "](", "![", "](\\", "](\\(", "<", "<!--", "<a>", "<a b='", "&", " ", "\n", "```\n")
SELECTION_UNITS = ("<div><h2>Related posts</h2><p>a</p></div>", "<p><a href=a><img src=a></a></p>b")
EXTRACTION_UNITS = (
    "<div class=price>$5",
    "<p>Price: <b>$5</b></p>",
    "<div itemscope itemprop=a><b itemprop=name>x</b></div>",
    "<li class=item><a href=/a><img src=a>A</a><b>$5</b>",
    '<script>a = {"a": [</script>',
    "<tr><th>Brand<td>",
)
SCHEMA = checked_schema({"price": float, "brand": str, "items": [{"name": str}]})


def to_markdown(html: str) -> object:
    return convert(html, SITE, main_content=False, formats=["markdown", "text", "chunks"])


def select(html: str) -> object:
    return select_content(turbohtml.parse(html), None)


def extract(html: str) -> object:
    return extract_page(parse_as("html", Source(SITE, html.encode(), "text/html")), SCHEMA, None)


def list_pages(text: str) -> object:
    return read_listing(Source(f"{SITE}llms.txt", text.encode(), ""))


def match_robots(text: str) -> object:
    return RobotsRules(text.encode(), "crawlproject").allows(SITE + "a" * 100_000)


def cases(count: int) -> Iterator[tuple[str, Callable[[str], object], str]]:
    for name, html in pages(count).items():
        yield f"Markdown: {name}", to_markdown, html
    for unit in SELECTION_UNITS:
        yield f"main content: {unit}", select, unit * count
    for unit in EXTRACTION_UNITS:
        yield f"extraction: {unit}", extract, "<h1>x</h1><table>" + unit * count
    for start in ("", "<urlset>"):
        for unit in LISTING_UNITS:
            yield f"sitemap: {start}{unit!r}", list_pages, start + unit * 20 * count
    for name, text in robots_files(2 * count).items():
        yield f"robots.txt: {name}", match_robots, text


def seconds(read: Callable[[str], object], text: str) -> float:
    """The better of two runs, as the first may load code."""
    times = []
    for _ in range(2):
        started = time.process_time()
        read(text)
        times.append(time.process_time() - started)
    return min(times)


def main() -> int:
    argparse.ArgumentParser(prog="python -m benchmarks.linear_cost", description=__doc__).parse_args()
    failures = 0
    for (name, read, small), (_, _, large) in zip(cases(SMALL), cases(FACTOR * SMALL), strict=True):
        cost = seconds(read, large)
        ratio = cost / max(seconds(read, small), 1e-6)
        is_too_steep = cost > SHORTEST_SECONDS and ratio > LARGEST_RATIO
        failures += is_too_steep
        print(f"{cost:6.3f} s {ratio:5.1f}x  {name}{'  GROWS TOO FAST' * is_too_steep}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
