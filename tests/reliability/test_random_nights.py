"""Random sites are mirrored night after night. They change by day, and have walls, outages and signals by night.

RANDOM_CRAWLS=200 tries that many seeds.
"""

import random
import signal

import pytest

from tests.reliability.test_random_crawls import SEEDS, Page, random_graph, reference_crawl
from tests.support.product import path_of, wait_until
from tests.support.sites import Answer, page, redirect, sitemap
from tests.walls.shop import WALLS, bare, files_in

MARK = "Every real page says this"
FAULTS = {
    **WALLS,
    "302 to the start": lambda hit: None if hit.path == "/" else redirect("/"),
    "forbidden": lambda hit: Answer(status=403),
    "unauthorized": lambda hit: Answer(status=401),
    "empty": lambda hit: Answer(),
}
OUTAGES = {"unavailable": lambda hit: Answer(status=503), "reset": lambda hit: Answer(resets=True)}
# Where walls redirect to. These pages stay when the wall lifts.
WALL_PATHS = ("/maintenance", "/sorry", "/auth", "/account")
NIGHTS = 5


class Nights:
    def __init__(self, serve, chance):
        self.chance, self.graph = chance, random_graph(chance)
        self.missing = chance.choice([None, bare("Nichts gefunden")])
        self.site = serve(fallback=self._answer)
        self.fault = lambda hit: None

    def _answer(self, hit):
        if hit.path != "/robots.txt" and (answer := self.fault(hit)):
            return answer
        if hit.path == "/sitemap.xml":
            return sitemap(*map(self.site.url, self.graph.listed))
        if hit.path in self.graph.redirects:
            return redirect(self.graph.redirects[hit.path], 301)
        title, links = self.graph.pages.get(hit.path, (None, ()))
        return page(title, *links, body=f"<p>{MARK}: {title}.</p>") if title else self.missing

    def change(self):
        """A page is deleted, and another gets other links."""
        deleted, edited = self.chance.sample(sorted(self.graph.pages.keys() - {"/"}), 2)
        del self.graph.pages[deleted]
        self.graph.pages[edited] = Page(f"Page {edited}", self.chance.sample(sorted(self.graph.pages), 2))

    def break_down(self):
        """From a random request on, for a while or for the night; or in one folder. Returns what was chosen."""
        name = self.chance.choice([*FAULTS, *OUTAGES])
        start = len(self.site.hits) + self.chance.choice([0, self.chance.randint(1, 40)])
        length = self.chance.randint(1, 12) if name in OUTAGES else self.chance.choice([3, 20, 1000, 1000])
        folder = "/" if name in OUTAGES or length < 1000 else self.chance.choice(["/", "/", "/a/"])
        answer = (FAULTS | OUTAGES)[name]

        def fault(hit):
            is_due = start < len(self.site.hits) <= start + length and hit.path.startswith(folder)
            return answer(hit) if is_due or hit.path.startswith(WALL_PATHS) else None

        self.fault = fault
        return name, start, length, folder

    def live_paths(self):
        live, waiting = set(), ["/", *self.graph.listed]
        while waiting:
            if (path := waiting.pop()) not in live:
                live.add(path)
                waiting += self.graph.pages[path].links if path in self.graph.pages else []
                waiting += [self.graph.redirects[path]] if path in self.graph.redirects else []
        return live & self.graph.pages.keys()


def mirrored(product):
    files = [text.decode() for name, text in files_in(product.folder / "mirror").items() if name.endswith(".md")]
    return {path_of(text.split('"')[1]): text for text in files}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_sequence_of_bad_nights_loses_a_file_or_removes_a_live_page(serve, product, seed):
    chance = random.Random(seed)
    nights = Nights(serve, chance)
    site, story = nights.site, []

    def night(number=None):
        before, requests = mirrored(product), len(site.hits) + chance.randint(2, 40)
        process = product.start("crawl", site.url(), "--since=last", "-o", "mirror", f"--cookies=s={len(story)}")
        if number:
            wait_until(lambda: len(site.hits) >= requests or process.poll() is not None, seconds=100)
            process.send_signal(number)
        summary = process.communicate()[1]
        report, after = product.report(), mirrored(product)
        removed = {path_of(url) for url in (report["changed_urls"] or {}).get("removed", ())}
        assert "Traceback" not in summary, summary
        assert not removed & nights.live_paths(), (story, summary)
        assert before.keys() - after.keys() <= removed, (story, summary)
        # A notice that one new URL shows for a moment cannot be told from a page.
        spoiled = [path for path, text in after.items() if MARK not in text and MARK in before.get(path, "")]
        assert spoiled == [], (story, summary)
        if process.returncode == 0:
            assert {path for path, _, _ in reference_crawl(nights.graph, {})} <= after.keys(), (story, summary)
        return report

    night()
    for _ in range(NIGHTS):
        nights.change()
        number = chance.choice([None, None, None, signal.SIGTERM, signal.SIGKILL])
        story.append((nights.break_down(), number))
        night(number)
    nights.fault = lambda hit: None
    night(), night()
    last = night()
    assert [last["changes"][name] for name in ("new", "changed", "removed")] == [0, 0, 0], story
    # A page that has become a duplicate is not proven gone, and keeps its file.
    duplicates = {path_of(record["url"]) for record in last["skipped"] if record["reason"] == "duplicate_page"}
    assert {path for path, text in mirrored(product).items() if MARK not in text} <= duplicates, story
    assert set(last["failed_by_reason"]) <= {"not_found", "soft_404", "redirect_loop"}, story
