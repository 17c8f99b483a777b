"""How often a real wall or soft 404 on a real site is caught, and how often a real page is taken for one.

python -m benchmarks.walls CLONES

CLONES has a git clone of each repository in walls.toml, named as in r-lib+withr.
"""

from __future__ import annotations

import argparse
import io
import random
import re
import subprocess
import tarfile
import tempfile
import tomllib
import uuid
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from benchmarks.conditions import require_isolation
from tests.support.product import Crawled, Product, path_of
from tests.support.sites import Answer, Hit, Site

SOURCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ALARMS = ("wall", "soft_404", "sign_in_required")
DELETED_PAGES = 3
BODY_END = re.compile(rb"</body>|\Z", re.IGNORECASE)


class Source(NamedTuple):
    name: str
    repository: str
    commit: str
    folder: str
    base: str
    origin: str
    not_found: str


class RealSite(Site):
    """Serves as GitHub Pages does. `instead` may give another answer for a path."""

    def __init__(self, source: Source, clones: Path) -> None:
        super().__init__(fallback=self._answer)
        self.source = source
        self.files = _pages_of(source, clones)
        self.has_soft_404s = False
        self.instead: Callable[[str], Answer | None] = lambda path: None

    def missing(self) -> Answer:
        return Answer(self.files[self.source.not_found], 200 if self.has_soft_404s else 404, "text/html")

    def _answer(self, hit: Hit) -> Answer:
        if answer := self.instead(hit.path):
            return answer
        name = unquote(hit.path.partition("?")[0]).removeprefix(self.source.base)
        for file in (name, f"{name}.html", f"{name}index.html"):
            if file in self.files:
                return Answer(self.files[file], content_type="text/html")
        if f"{name}/index.html" in self.files:
            return Answer(status=301, headers={"Location": hit.path.partition("?")[0] + "/"})
        return self.missing()


def _git(clones: Path, repository: str, *arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", clones / repository.replace("/", "+"), *arguments])


def _pages_of(source: Source, clones: Path) -> dict[str, bytes]:
    tree = f"{source.commit}:{source.folder.removeprefix('.')}"
    with tarfile.open(fileobj=io.BytesIO(_git(clones, source.repository, "archive", tree, "*.html"))) as archive:
        pages = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    own = source.origin.encode()
    return {name: body.replace(own + b"/", b"/") if own else body for name, body in pages.items()}


class Trials:
    def __init__(self, site: RealSite, tally: Counter[str]) -> None:
        self._site = site
        self._tally = tally
        self._chance = random.Random(site.source.name)
        self._mirror = self._product()
        self._healthy = self._crawl(self._mirror)
        self._inner = self._healthy.paths[1:]

    def false_alarms(self) -> None:
        """On a first crawl and on a recrawl, and again where the site answers 200 for what is missing."""
        site = self._site
        site.instead, site.has_soft_404s = lambda path: None, True
        soft = self._crawl(self._product())
        site.has_soft_404s = False
        missing = {path for path, reason in self._healthy.failed.items() if reason == "not_found"}
        for crawled in (self._healthy, self._crawl(self._mirror), soft):
            reasons = crawled.failed | crawled.skipped
            alarms = {path: why for path, why in reasons.items() if why in ALARMS and path not in missing}
            wrong = {path: why for path, why in alarms.items() if not path.removesuffix(".html").endswith("/404")}
            self._count("real pages that were let through", len(crawled.rows), len(crawled.rows) + len(wrong), wrong)

    def soft_404s(self) -> None:
        site, product = self._site, self._product()
        site.instead, site.has_soft_404s = lambda path: None, True
        self._crawl(product)
        deleted = set(self._chance.sample(self._inner, DELETED_PAGES))
        site.instead = lambda path: site.missing() if path in deleted else None
        for label, crawled in (("first crawl", self._crawl(self._product())), ("recrawl", self._crawl(product))):
            failed = {path_of(each["target"] or each["url"]): each["reason"] for each in crawled.report["failed"]}
            asked = deleted & (failed | crawled.skipped | crawled.by_path).keys()
            caught = {path for path in asked if failed.get(path) == "soft_404"}
            caught |= {path for path in asked if crawled.by_path.get(path, {}).get("removal") == "unlinked"}
            self._count(f"soft 404s that were caught, {label}", len(caught), len(asked), asked - caught)
        site.has_soft_404s = False

    def wall(self, name: str, body: bytes) -> None:
        """It is caught if the exit status is not 0, and no page behind it is a row or is removed."""
        some = set(self._chance.sample(self._inner, len(self._inner) // 3))
        for extent, is_walled in (("the whole site", lambda path: True), ("a third of the pages", some.__contains__)):
            self._site.instead = lambda path, is_walled=is_walled: _with_reference(body) if is_walled(path) else None
            for label, product in (("first crawl", self._product()), ("recrawl", self._mirror)):
                crawled = self._crawl(product)
                leaks = [path for path, row in crawled.by_path.items() if is_walled(path) or row["removal"]]
                is_caught = crawled.status != 0 and not leaks
                self._count(f"walls before {extent} that were caught, {label}", int(is_caught), 1, (name, leaks[:3]))
            self._site.instead = lambda path: None
            self._crawl(self._mirror)

    def _count(self, figure: str, right: int, total: int, misses: object) -> None:
        self._tally[figure] += right
        self._tally[f"{figure} of"] += total
        if right < total:
            print(f"{self._site.source.name}: {right} of {total} {figure}: {misses}", flush=True)

    def _crawl(self, product: Product) -> Crawled:
        crawled = product.crawl(self._site.url(self._site.source.base), since="last", render="never")
        assert crawled.report  # Now, while it is the last job.
        return crawled

    def _product(self) -> Product:
        return Product(Path(tempfile.mkdtemp()))


def _with_reference(body: bytes) -> Answer:
    reference = f"<p>ID {uuid.uuid4()}</p>".encode()
    return Answer(BODY_END.sub(lambda end: reference + end[0], body, count=1), content_type="text/html")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only every second site, and its walls")
    options = parser.parse_args()
    require_isolation()
    tally: Counter[str] = Counter()
    sources = [Source(*fields) for fields in SOURCES["sites"]]
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        for number, source in enumerate(sources):
            if options.half in (None, number % 2):
                site = RealSite(source, options.clones)
                trials = Trials(site, tally)
                trials.false_alarms()
                trials.soft_404s()
                for kind, repository, commit, path in SOURCES["walls"][number :: len(sources)]:
                    trials.wall(f"{kind} {repository}", _git(options.clones, repository, "show", f"{commit}:{path}"))
                site.close()
    for figure in sorted(name for name in tally if not name.endswith(" of")):
        print(f"{tally[figure]:,} of {tally[f'{figure} of']:,} {figure}")


if __name__ == "__main__":
    main()
