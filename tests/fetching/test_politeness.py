import random
import threading
import time
from collections import deque

import pytest

from tests.support.sites import Answer, page


def wide_site(count, answer):
    paths = [f"/page-{number}" for number in range(count)]
    return {"/": page("Home", *paths), **dict.fromkeys(paths, answer)}


def rate_limited(per_second, headers, refusals):
    recent, lock = deque(), threading.Lock()

    def answer(hit):
        with lock:
            while recent and recent[0] < hit.time - 1:
                recent.popleft()
            if len(recent) >= per_second:
                refusals.append(hit)
                return Answer("Slow down", 429, headers=headers)
            recent.append(hit.time)
        return page(hit.path)

    return answer


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_a_site_that_allows_20_requests_a_second_is_crawled_whole_with_few_refusals(serve, product, headers):
    refusals = []
    site = serve(wide_site(200, rate_limited(20, headers, refusals)))
    assert len(product.crawl(site.url()).rows) == 201
    assert len(refusals) < 0.05 * len(site.hits)


def test_a_site_with_two_workers_gives_every_page_and_draws_few_503s(serve, product):
    workers, refusals = threading.Semaphore(2), []

    def answer(hit):
        if not workers.acquire(blocking=False):
            refusals.append(hit)
            return Answer("Busy", 503)
        time.sleep(0.1)
        workers.release()
        return page(hit.path)

    assert len(product.crawl(serve(wide_site(40, answer)).url()).rows) == 41
    assert 0 < len(refusals) <= 20


def test_an_outage_that_outlasts_the_tries_of_a_page_loses_none(serve, product):
    paths = ["/a", "/b", "/c", "/d"]

    def answer(hit):
        # The tries of a page are over in 3 s.
        first = next((other.time for other in site.hits if other.path in paths), None)
        if first is not None and hit.time < first + 4:
            return Answer("Down", 503)
        return page(hit.path, *paths)

    site = serve(dict.fromkeys(["/", *paths], answer))
    assert len(product.crawl(site.url(), sitemap="skip").rows) == 5


def test_broken_pages_fail_once_a_page_that_worked_shows_the_site_to_be_up(serve, product):
    site = serve(wide_site(6, Answer("Broken", 503)))
    crawled = product.crawl(site.url(), sitemap="skip")
    assert (crawled.paths, list(crawled.failed.values())) == (["/"], ["server_error"] * 6)
    assert site.paths.count("/") == 2


def test_no_page_is_lost_to_random_resets_time_outs_and_server_errors(serve, product):
    faults = [Answer(resets=True), Answer(delay=1.5), *(Answer("Oops", status) for status in (500, 502, 503, 504))]
    chance = random.Random(4)
    site = serve(wide_site(300, lambda hit: chance.choice(faults) if chance.random() < 0.1 else page(hit.path)))
    output = product.folder / "pages.jsonl"
    done = product.scrapy("-a", f"url={site.url()}", "-s", "DOWNLOAD_TIMEOUT=1", "-O", output)
    assert (done.returncode, len(output.read_bytes().splitlines())) == (0, 301)
    assert len(site.page_paths) > 320
    assert product.report()["coverage"] == {"pages_fetched": 301, "pages_failed": 0, "items_found": 301}


def test_the_crawl_eases_off_while_latency_is_high_and_recovers(serve, product):
    at_once, seen = [], []

    def answer(hit):
        number = int(hit.path.rpartition("-")[2])
        at_once.append(hit)
        seen.append((number, len(at_once)))
        time.sleep(0.8 if 40 <= number < 72 else 0.04)
        at_once.remove(hit)
        return page(hit.path)

    assert len(product.crawl(serve(wide_site(200, answer)).url()).rows) == 201
    assert max(count for number, count in seen if 64 <= number < 72) <= 5
    assert max(count for number, count in seen if number >= 130) >= 6
