"""The frontier on random sites, with answers in random order, against a crawl that takes one URL at a time."""

import random
from collections import Counter, deque
from dataclasses import astuple

import pytest

from crawlproject.crawling.frontier.budget import PageBudget
from crawlproject.crawling.frontier.frontier import Frontier
from crawlproject.records.jobs import Progress
from crawlproject.records.visits import Outline, Visit
from crawlproject.scope.rules import LinkRules
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store import spilling
from tests.support.shapes import word

START = "https://site.test/"
SEEDS = range(300)


def random_site(chance):
    """Each URL's visit. Pages with one fingerprint have the same links, as copies do."""
    urls = [f"{START}{chance.choice('kn')}-{word(number)}" for number in range(chance.randrange(3, 40))]
    site, pages = {}, []
    for url in [START, *urls]:
        kind = "page" if url == START else chance.choices(["page", "copy", "redirect", "failed"], [12, 2, 4, 2])[0]
        if kind == "page":
            links = chance.sample(urls, chance.randint(url == START, 3))
            pages.append(Visit(url, "page", True, 200, fingerprint=url.encode(), outline=Outline(links).pack()))
            site[url] = pages[-1]
        elif kind == "copy":
            site[url] = chance.choice(pages)._replace(url=url)
        elif kind == "redirect":
            site[url] = Visit(url, "redirect", False, 302, detail=chance.choice([START, *urls]))
        else:
            site[url] = Visit(url, "failed", True, 404, "not_found")
    return site


def random_spec(chance, limit):
    parameters = {"url": START, "sitemap": "skip", "concurrency": chance.choice([1, 4, 64])}
    parameters |= chance.choice([{}, {"depth": chance.randrange(5)}]) | chance.choice([{}, {}, {"keep": "/k-"}])
    return JobSpec.parse(parameters | ({limit: chance.randint(1, 15)} if limit else {}))


def reference_crawl(site, spec):
    """The returned URLs with their depths, and the URLs that count as fetched."""
    queue, seen, read, prints = deque([(START, 0)]), {START}, set(), set()
    rows, fetched = [], set()
    while queue and len(rows) != spec.max_items:
        url, depth = queue.popleft()
        for _ in site:
            url = site[url].detail or url
        visit = site[url]
        if visit.outcome == "redirect" or url in read or (url not in fetched and len(fetched) == spec.max_pages):
            continue
        fetched.add(url)
        if visit.outcome == "page":
            read.add(url)
            if (not spec.keep or "/k-" in url) and visit.fingerprint not in prints:
                prints.add(visit.fingerprint)
                rows.append((url, depth))
            links = [link for link in Outline.unpack(visit.outline).links if link not in seen and depth != spec.depth]
            seen.update(links)
            queue.extend((link, depth + 1) for link in links)
    return rows, fetched


class Run:
    """`stored` holds the visits of earlier runs, and gains this one's."""

    def __init__(self, site, spec, chance, stored, answers=None):
        self.progress, self.requests, in_flight = Progress(), [], []
        counted = {key: visit.counted for key, visit in stored.items()}
        budget = PageBudget(spec.max_pages, self.progress, counted, stored.__getitem__)
        frontier = Frontier(spec, LinkRules(spec), self.progress, budget, in_flight.append, lambda *_: None)
        frontier.advance()
        while in_flight and len(self.requests) != answers:
            fetch = in_flight.pop(chance.randrange(len(in_flight)))
            self.requests.append(fetch.key)
            stored[fetch.key] = site[fetch.url]
            frontier.arrived(fetch, site[fetch.url])
        frontier.drain()
        self.records = list(frontier.url_states.take_changes())
        returned = sorted((record for record in self.records if record.item), key=lambda record: record.item)
        self.rows = [(record.url, record.depth) for record in returned]

    def assert_counts_add_up(self):
        states = Counter(record.state for record in self.records if record.state != "redirected")
        assert states == {state: getattr(self.progress, state) for state in states}
        assert (states.total(), states["returned"]) == (self.progress.seen, len(self.rows))


@pytest.mark.parametrize("limit", [None, "max_items", "max_pages"])
def test_any_order_of_answers_gives_the_reference_crawl(limit):
    for seed in SEEDS:
        chance = random.Random(seed)
        site, spec = random_site(chance), random_spec(chance, limit)
        run = Run(site, spec, chance, {})
        rows, fetched = reference_crawl(site, spec)
        assert run.rows == rows, seed
        assert len(set(run.requests)) == len(run.requests), seed
        # With keep, pages that may be navigation are fetched without waiting for the last item.
        if limit != "max_items" or not spec.keep:
            assert run.progress.fetched == len(fetched), seed
        assert limit or not run.progress.waiting, seed
        run.assert_counts_add_up()


@pytest.mark.parametrize("limit", [None, "max_items", "max_pages", "breadth"])
def test_a_run_that_is_cut_and_replayed_ends_like_an_unbroken_one(limit):
    for seed in SEEDS:
        chance = random.Random(seed)
        site, spec, stored = random_site(chance), random_spec(chance, limit), {}
        runs = [Run(site, spec, chance, stored, answers) for answers in (chance.randrange(9), 5, None)]
        assert runs[-1].rows == Run(site, spec, chance, {}).rows, seed
        assert sum(len(run.requests) for run in runs) == len(stored), seed
        assert runs[-1].progress.fetched <= spec.max_pages, seed
        for run in runs:
            run.assert_counts_add_up()


@pytest.mark.parametrize("limit", [None, "max_items", "max_pages", "breadth"])
def test_a_crawl_whose_state_moves_to_disk_gives_the_same_records(limit, monkeypatch):
    def records(seed):
        chance = random.Random(seed)
        run = Run(random_site(chance), random_spec(chance, limit), chance, {})
        return [astuple(record) for record in run.records], run.requests

    in_memory = [records(seed) for seed in SEEDS[:100]]
    monkeypatch.setattr(spilling, "MEMORY_ENTRIES", 2)
    assert [records(seed) for seed in SEEDS[:100]] == in_memory
