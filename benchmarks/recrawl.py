"""Recrawl copies of three Debian manuals: untouched, and then with 50 seeded edits, additions and deletions.

nginx serves each copy in a network namespace that has only loopback, so the bytes are all that crossed that interface,
requests and TCP headers included. Each run has a new data folder: a first crawl, then a recrawl that writes every row.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil  # type: ignore[import-untyped]

from benchmarks.conditions import clean_environment, compile_bytecode, require_isolation
from benchmarks.manuals import CONCURRENCY, PORT, SITES, check_installed, nginx_serving

ORIGIN = f"http://127.0.0.1:{PORT}/"
EDITS, ADDITIONS, DELETIONS = 30, 10, 10


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    moved_bytes: float
    stored_bytes: float


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recrawl", description=__doc__)
    parser.add_argument("--sites", nargs="+", choices=SITES, default=["postgresql", "python", "django"])
    parser.add_argument("--runs", type=int, default=3, help="timed pairs of crawls on each site (default: 3)")
    parser.add_argument("--seed", type=int, default=1, help="chooses the pages that are changed (default: 1)")
    parser.add_argument("--megabits", type=int, help="limit the link to this many a second, with iproute2's tc")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    check_installed(options.sites)
    require_isolation()
    if options.megabits:
        shaping = f"tc qdisc add dev lo root tbf rate {options.megabits}mbit burst 256kb latency 1s"
        subprocess.run(shaping.split(), check=True)
    compile_bytecode()
    print("| Manual | Pages | Time | CPU time | Bytes moved | Store grows by | Seeded changes found | False ones |")
    print("|---|---|---|---|---|---|---|---|")
    results = [measure(site, options.runs, random.Random(options.seed)) for site in options.sites]
    return 0 if all(results) else 1


def measure(site: str, runs: int, chance: random.Random) -> bool:
    """Prints the site's line, and returns whether exactly the seeded changes were reported."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(SITES[site][1], Path(folder, "site"), ignore_dangling_symlinks=True))
        homes = [Path(folder, f"home-{run}") for run in range(runs)]
        with nginx_serving(root):
            pairs = [(crawl(home), crawl(home, "--since", "last")) for home in homes]
            untouched = read_changes(homes[-1])
            seeded = seed_changes(root, sorted(page for page in untouched if page.endswith(".html")), chance)
            crawl(homes[-1], "--since", "last", "--changes-only")
        reported = read_changes(homes[-1]).items()
    false = (reported - seeded.items()) | {row for row in untouched.items() if row[1] != "unchanged"}
    missed = seeded.items() - reported
    first, again = (Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True))
    cells = [
        f"{after / scale:.2f} of {before / scale:.2f} {unit} ({after / before:.1%})"
        for before, after, scale, unit in zip(first, again, (1, 1, 1e6, 1e6), ("s", "s", "MB", "MB"), strict=True)
    ]
    found = f"{len(seeded) - len(missed)} of {len(seeded)}"
    print(f"| {site} | {len(untouched):,} | {' | '.join(cells)} | {found} | {len(false)} |", flush=True)
    for verdict, rows in (("missed", missed), ("false", false)):
        for page, change in sorted(rows):
            print(f"{site}: {verdict}: {page} {change}", file=sys.stderr)
    return not missed and not false


def crawl(home: Path, *flags: str) -> Cost:
    command = [sys.executable, "-m", "crawlproject", "crawl", f"{ORIGIN}index.html", "-q", *flags]
    command += ["--concurrency", str(CONCURRENCY), "-o", str(home.with_suffix(".jsonl"))]
    before = meters(home)
    subprocess.run(command, env=clean_environment(str(home)), check=True)
    return Cost(*(now - then for now, then in zip(meters(home), before, strict=True)))


def meters(home: Path) -> Cost:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    moved = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    stored = sum(file.stat().st_size for file in home.glob("crawlproject.db*"))
    return Cost(time.perf_counter(), usage.ru_utime + usage.ru_stime, moved, stored)


def read_changes(home: Path) -> dict[str, str]:
    with home.with_suffix(".jsonl").open("rb") as lines:
        return {row["url"].removeprefix(ORIGIN): row["change"] for row in map(json.loads, lines)}


def seed_changes(root: Path, pages: list[str], chance: random.Random) -> dict[str, str]:
    """Returns each page's change. Those that get a link to a new page are among the edited ones."""
    texts = {page: (root / page).read_text(encoding="utf-8") for page in pages}
    # Only an index leads to pages that nothing else links to, and deleting it would remove those too.
    articles = [page for page, text in texts.items() if "index" not in page and first_paragraph(text)]
    chosen = chance.sample(articles, EDITS + DELETIONS)
    changes = dict.fromkeys(chosen[:EDITS], "changed") | dict.fromkeys(chosen[EDITS:], "removed")
    for number, page in enumerate(chosen[:EDITS]):
        insertion = f"{chance.randrange(1000)} "
        if number < ADDITIONS:
            added = f"added-{number}.html"
            text = f"<title>Addition {number}</title><h1>Addition {number}</h1><p>It is about {chance.random()}.</p>"
            (root / added).write_text(text, encoding="utf-8")
            changes[added], insertion = "new", f'<a href="/{added}">An addition.</a> '
        place = first_paragraph(texts[page])
        (root / page).write_text(texts[page][:place] + insertion + texts[page][place:], encoding="utf-8")
    for page in chosen[EDITS:]:
        (root / page).unlink()
    return changes


def first_paragraph(html: str) -> int | None:
    """Where the text of the first paragraph after a heading starts."""
    match = re.search(r"</h[12]>(?:(?!<h[34]).)*?<p>(?=\s*\w)", html, re.DOTALL)
    return match and match.end()


if __name__ == "__main__":
    sys.exit(main())
