"""The pace against modelled sites, in virtual time. The figures are the same on every run."""

from statistics import mean

import pytest

from crawlproject.net.retries import retry_delay
from tests.net.simulation import Crawl, SiteModel


def crawls(concurrency=8, **site):
    return [Crawl(SiteModel(**site), concurrency, seed) for seed in range(5)]


@pytest.mark.parametrize("seconds", [0.05, 0.5, 2])
@pytest.mark.parametrize("busy", ["503", "retry-after", "429"])
@pytest.mark.parametrize("workers", [2, 3, 4, 6])
def test_a_small_site_gives_every_page_and_still_serves_its_visitor(workers, busy, seconds):
    runs = crawls(workers=workers, busy=busy, seconds=seconds, visitor_gap=1)
    assert not any(run.lost for run in runs)
    assert mean(run.refusals for run in runs) < 20
    assert mean(run.visitor_refused for run in runs) < 0.15


@pytest.mark.parametrize("workers", [1, 2, 4, 6])
def test_a_site_whose_capacity_is_found_is_kept_about_half_busy(workers):
    for run in crawls(workers=workers):
        assert not run.lost
        assert 0.45 < run.mean_load / workers < 0.6


@pytest.mark.parametrize("busy", ["503", "retry-after", "429"])
def test_a_single_worker_is_shared_with_a_visitor_and_gives_every_page(busy):
    runs = crawls(workers=1, busy=busy, visitor_gap=1)
    assert not any(run.lost for run in runs)
    assert mean(run.visitor_refused for run in runs) < 0.55


@pytest.mark.parametrize("seconds", [0.5, 2])
def test_instant_answers_hide_no_limit(seconds):
    runs = crawls(workers=2, seconds=seconds, visitor_gap=1, missing_share=0.2, page_seconds={0: 0.002})
    assert not any(run.lost for run in runs)
    assert mean(run.visitor_refused for run in runs) < 0.15


@pytest.mark.parametrize("workers", [2, 3, 4])
def test_a_site_that_queues_makes_its_visitor_wait_little(workers):
    assert mean(run.visitor_wait for run in crawls(workers=workers, busy="queue", visitor_gap=1)) < 0.7


@pytest.mark.parametrize("pages", [4, 5, 6])
def test_too_few_pages_to_show_a_limit_keep_their_tries(pages):
    assert not any(run.lost for run in crawls(pages=pages, workers=1, seconds=2, page_seconds={0: 0.002}))


@pytest.mark.parametrize(("seconds", "loads"), [(0.5, [1, 1, 2]), (0.05, [1, 1, 2, 3, 4])])
def test_slow_start_begins_with_one_request_and_is_quicker_on_a_quick_site(seconds, loads):
    run = Crawl(SiteModel(seconds=seconds))
    assert [load for at, load in run.starts if at < 1.5 * seconds] == loads


@pytest.mark.parametrize(("concurrency", "pages"), [(8, 200), (32, 1000)])
def test_a_fast_site_reaches_90_percent_of_the_concurrency_and_never_more_than_all(concurrency, pages):
    for run in crawls(concurrency, pages=pages, seconds=0.08):
        assert run.mean_load > 0.9 * concurrency
        assert max(load for _, load in run.starts) == concurrency


@pytest.mark.parametrize("concurrency", [8, 32])
@pytest.mark.parametrize(
    "trouble",
    [
        {"stray_share": 0.1},
        {"broken": range(50, 56)},
        {"page_seconds": {1: 3, 2: 3}},
        {"page_seconds": {page: 0.4 if page % 7 < 1 else 0.027 for page in range(2000)}},
    ],
    ids=["stray 503s", "broken pages", "slow pages", "uneven pages"],
)
def test_trouble_that_is_not_from_load_costs_little_speed(concurrency, trouble):
    runs = crawls(concurrency, pages=2000, seconds=0.08, **trouble)
    assert all(run.lost == set(trouble.get("broken", ())) for run in runs)
    # By the requests in flight, as the time also holds the wait for the last retries.
    assert mean(load for run in runs for _, load in run.starts) > 0.9 * concurrency


def test_pages_that_hang_hold_up_no_others():
    run = Crawl(SiteModel(pages=50, seconds=0.5, page_seconds={1: 60, 2: 60}))
    assert run.starts[-1][0] < 10


def test_a_limit_that_lifts_is_found_out():
    for run in crawls(pages=1000, seconds=0.2, workers=2, lifts_at=20):
        assert max(load for at, load in run.starts if 10 < at < 20) <= 3
        assert next(at for at, load in run.starts if at > 20 and load == 8) < 55


def test_a_limit_that_stays_is_seldom_probed():
    run = Crawl(SiteModel(pages=1000, workers=2))
    assert run.refusals < 30


@pytest.mark.parametrize("workers", [2, 100])
@pytest.mark.parametrize("seconds", [5, 20])
def test_an_outage_is_waited_out_with_few_requests(workers, seconds):
    calm = Crawl(SiteModel(pages=300, seconds=0.2, workers=workers))
    for run in crawls(pages=300, seconds=0.2, workers=workers, outage=(3, 3 + seconds)):
        assert not run.lost
        assert run.refusals < 60
        assert run.seconds < calm.seconds + seconds + 5


def test_an_outage_is_not_waited_for_without_end():
    run = Crawl(SiteModel(seconds=0.2, outage=(1, 1000)))
    assert len(run.lost) > 80
    assert 31 < run.seconds < 45


def test_a_site_that_never_answered_gets_only_the_usual_tries():
    run = Crawl(SiteModel(broken=range(120)))
    assert (run.tries, round(run.seconds)) == ({0: 5}, 3)


def test_broken_pages_at_the_end_are_not_taken_for_an_outage():
    run = Crawl(SiteModel(seconds=0.08, broken=range(114, 120)))
    assert (run.lost, run.seconds < 8) == (set(range(114, 120)), True)


@pytest.mark.parametrize("per_second", [1, 5, 20])
def test_a_rate_limit_is_learned_from_few_refusals(per_second):
    for run in crawls(pages=200, seconds=0.01, per_second=per_second):
        assert (run.lost, run.refusals < 20) == (set(), True)
        assert 200 / run.seconds > 0.6 * per_second


@pytest.mark.parametrize(("excused", "tries"), [(0, 5), (3, 8), (100, 35)])
def test_excused_tries_add_to_the_allowance_up_to_a_limit(excused, tries):
    assert retry_delay(("server_error",) * (tries - 1), excused) is not None
    assert retry_delay(("server_error",) * tries, excused) is None
