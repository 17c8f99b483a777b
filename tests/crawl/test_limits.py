import pytest

from tests.support.shapes import Gate, assert_counts_add_up, linked, star, tree, word
from tests.support.sites import Answer, page, redirect


def untidy_site():
    """Each group of links has a redirect, a duplicate, a missing page and a plain page."""
    routes, links = {}, []
    for name in map(word, range(20)):
        routes[f"/old-{name}"] = redirect(f"/new-{name}")
        routes[f"/new-{name}"] = routes[f"/copy-{name}"] = page(f"New {name}")
        routes[f"/plain-{name}"] = page(f"Plain {name}")
        links += [f"/{kind}-{name}" for kind in ("old", "copy", "gone", "plain")]
    return {"/": page("Home", *links), **routes}


@pytest.mark.parametrize(("limit", "concurrency"), [("max_pages", 1), ("max_pages", 64), ("max_items", 16)])
def test_ten_of_two_hundred_links_means_ten_rows_and_ten_requests(serve, product, limit, concurrency):
    site = serve(star(200))
    crawled = product.crawl(site.url(), concurrency=concurrency, **{limit: 10})
    assert crawled.paths == list(site.routes)[:10]
    assert sorted(site.page_paths) == sorted(crawled.paths)
    assert (crawled.status, crawled.report["stop_reason"], crawled.report["complete"]) == (0, limit, False)
    assert crawled.report["counts"]["waiting"] == 191
    assert_counts_add_up(crawled.report, crawled.rows)


@pytest.mark.parametrize("concurrency", [1, 16])
def test_max_pages_counts_duplicates_and_failures_but_no_redirect_hops(serve, product, concurrency):
    site = serve(untidy_site())
    crawled = product.crawl(site.url(), max_pages=13, concurrency=concurrency)
    assert len([path for path in site.page_paths if not path.startswith("/old-")]) == 13
    assert crawled.paths == ["/", *(f"/{kind}-{word(n)}" for n in range(3) for kind in ("new", "plain"))]
    assert crawled.report["coverage"] == {"pages_fetched": 13, "pages_failed": 3, "items_found": 7}
    assert_counts_add_up(crawled.report, crawled.rows)


def test_max_items_counts_after_duplicates_and_failures_and_fetches_no_more(serve, product):
    site = serve(untidy_site())
    crawled = product.crawl(site.url(), max_items=7, concurrency=16)
    assert crawled.paths == ["/", *(f"/{kind}-{word(n)}" for n in range(3) for kind in ("new", "plain"))]
    assert len([path for path in site.page_paths if not path.startswith("/old-")]) == 13
    assert_counts_add_up(crawled.report, crawled.rows)


def test_max_items_counts_only_kept_pages(serve, product):
    site = serve(untidy_site())
    crawled = product.crawl(site.url(), max_items=3, keep="/plain-")
    assert crawled.paths == [f"/plain-{word(n)}" for n in range(3)]
    assert sorted(path for path in site.page_paths if path.startswith("/plain-")) == crawled.paths
    assert_counts_add_up(crawled.report, crawled.rows)


def test_retries_do_not_use_up_max_pages(serve, product):
    site = serve(star(10))
    answers = iter([Answer(status=503), Answer(resets=True)])
    site.routes["/ba"] = lambda hit: next(answers, page("At last"))
    assert product.crawl(site.url(), max_pages=4).paths == ["/", "/ba", "/ce", "/di"]


@pytest.mark.parametrize("limit", ["max_pages", "max_items"])
def test_a_limit_that_the_site_just_fits_leaves_the_job_complete(serve, product, limit):
    crawled = product.crawl(serve(star(4)).url(), **{limit: 5})
    assert (len(crawled.rows), crawled.report["stop_reason"], crawled.report["complete"]) == (5, None, True)


def test_a_limit_takes_shallow_pages_first_even_when_they_are_slow(serve, product):
    site = serve(tree(121))
    site.routes["/ce"] = Answer(site.routes["/ce"], delay=0.3)
    assert product.crawl(site.url(), max_pages=13, concurrency=16).paths == list(site.routes)[:13]


def test_a_raised_limit_goes_on_without_fetching_anything_twice(serve, product):
    site = serve(tree(60))
    product.crawl(site.url(), max_pages=5)
    assert product.run("resume", "last", "--max-pages", 30).stdout.count("\n") == 30
    assert sorted(site.page_paths) == sorted(list(site.routes)[:30])


def test_links_per_page_opens_the_first_new_links_of_each_page(serve, product):
    pages = {"/": page("Start", "/a", "/b", "/c", "/d"), "/a": page("A", "/", "/b", "/c", "/e", "/f")}
    crawled = product.crawl(serve({f"/{name}": page(name) for name in "bcdef"} | pages).url(), links_per_page=2)
    assert crawled.paths == ["/", "/a", "/b", "/c", "/e"]
    assert crawled.report["skipped_by_reason"] == {"links_per_page": 2}


def test_breadth_opens_the_first_links_of_each_level(serve, product):
    site = serve(tree(40))
    crawled = product.crawl(site.url(), breadth=2)
    assert crawled.paths == [list(site.routes)[index] for index in (0, 1, 2, 4, 5, 13, 14)]
    assert sorted(site.page_paths) == sorted(crawled.paths)
    assert crawled.report["skipped_by_reason"] == {"breadth": 9}


def test_max_seconds_ends_a_job_that_a_page_hangs_and_keeps_the_rest(serve, product):
    gate = Gate()
    site = serve({**linked({"/": ["/hangs", "/a"], "/a": []}), "/hangs": gate.before(page("Late"))})
    crawled = product.crawl(site.url(), max_seconds=2.5)
    gate.open()
    assert (crawled.status, crawled.paths) == (0, ["/", "/a"])
    assert (crawled.report["stop_reason"], crawled.report["complete"]) == ("max_seconds", False)
    assert_counts_add_up(crawled.report, crawled.rows)
