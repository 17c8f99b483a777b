import threading
from itertools import pairwise

import pytest

from tests.support.shapes import linked, star
from tests.support.sites import Answer, page, redirect, text

FORBIDS_A = "User-agent: *\nDisallow: /a"


@pytest.mark.parametrize(
    ("robots", "parameters", "expected"),
    [
        (text(FORBIDS_A), {"robots": False}, ["/", "/a", "/b"]),
        (text(FORBIDS_A + "\n\nUser-agent: crawlproject\nDisallow: /b"), {}, ["/", "/a"]),
        (redirect("/rules.txt", 301), {}, ["/", "/b"]),
        (redirect("/robots.txt"), {}, ["/", "/a", "/b"]),
        (Answer(FORBIDS_A, 403), {}, ["/", "/a", "/b"]),
    ],
    ids=["switched off", "own group", "redirected", "redirect loop", "client error"],
)
def test_robots_txt_is_read_by_rfc_9309(serve, product, robots, parameters, expected):
    site = serve({**linked({"/": ["/a", "/b"], "/a": [], "/b": []}), "/robots.txt": robots})
    site.routes["/rules.txt"] = text(FORBIDS_A)
    assert product.crawl(site.url(), **parameters).paths == expected
    assert sorted(set(site.page_paths) - {"/rules.txt"}) == expected


def test_a_server_error_on_robots_txt_forbids_everything_until_it_is_back(serve, product):
    site = serve({**star(2), "/robots.txt": Answer(status=503)})
    crawled = product.crawl(site.url())
    assert (crawled.status, site.page_paths) == (1, [])
    assert "robots.txt answered 503" in crawled.stderr
    del site.routes["/robots.txt"]
    assert product.run("resume", "last").stdout.count("\n") == 3


@pytest.mark.parametrize(("robots", "delay"), [("User-agent: *\nCrawl-delay: 0.3", 0), ("", 0.3)])
def test_a_delay_spaces_out_the_requests(serve, product, robots, delay):
    site = serve({**star(3), "/robots.txt": text(robots)})
    assert len(product.crawl(site.url(), delay=delay, sitemap="skip").rows) == 4
    # A request starts after the answer that revealed it, so a busy machine can only lengthen this.
    assert site.hits[-1].time - site.hits[1].time >= 0.6


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_holds_back_the_whole_host(serve, product, status):
    site = serve(star(3))
    answers = iter([Answer(status=status, headers={"Retry-After": "1"})])
    site.routes["/ba"] = lambda hit: next(answers, page("Now"))
    assert product.crawl(site.url(), concurrency=1, sitemap="skip").paths == ["/", "/ba", "/ce", "/di"]
    assert next(after.time - hit.time for hit, after in pairwise(site.hits) if hit.path == "/ba") >= 0.99


def test_a_retry_after_of_a_day_fails_the_page_instead_of_hanging(serve, product):
    site = serve({**star(1), "/ba": Answer(status=429, headers={"Retry-After": "86400"})})
    crawled = product.crawl(site.url(), sitemap="skip")
    assert (crawled.status, crawled.failed, site.paths.count("/ba")) == (3, {"/ba": "rate_limited"}, 1)


@pytest.mark.parametrize("concurrency", [1, 12])
def test_concurrency_is_reached_and_never_passed(serve, product, concurrency):
    site = serve(star(24))
    were_together = threading.Event()

    def when_all_are_here(hit):
        # Only once: a site that goes on holding requests back looks overloaded.
        if site.most_at_once >= concurrency:
            were_together.set()
        were_together.wait(30)
        return Answer(page(hit.path), delay=0.01)

    site.routes |= dict.fromkeys(list(site.routes)[1:], when_all_are_here)
    assert len(product.crawl(site.url(), concurrency=concurrency).rows) == 25
    assert site.most_at_once == concurrency


def test_every_request_names_the_crawler(serve, product):
    site = serve(star(1))
    product.crawl(site.url())
    assert {hit.headers["user-agent"].partition("/")[0] for hit in site.hits} == {"crawlproject"}
