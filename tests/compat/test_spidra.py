import io
import json
from zipfile import ZipFile

import httpx
import pytest
import spidra

from tests.compat.sites import HERB_SCHEMA, HERBS, LINKED, paths, until
from tests.data_jobs.scripted import shop, ware
from tests.support.sites import page

QUICKLY = {"poll_interval": 0.05, "timeout": 90}


@pytest.fixture
def client(server):
    return spidra.Spidra(server.key, api_url=f"{server.url}/api", max_retries=0)


def ended(client, job_id):
    return until(lambda: client.get_crawl(job_id), lambda job: job.status in ("completed", "failed", "cancelled"))


def test_the_default_crawl_asks_no_model_and_links_to_its_content(client, site, model):
    model.requests.clear()
    job = client.crawl(site.url(), **QUICKLY)
    assert (paths(row.url for row in job.result), job.total_pages) == (LINKED[:5], 5)
    basil = job.result[4]
    assert (basil.status, basil.title, basil.depth, basil.parent_url) == ("success", "Basil", 2, site.url("/herbs/"))
    assert basil.data.startswith("# Basil\n")
    assert httpx.get(basil.markdown).text == basil.data
    assert httpx.get(basil.html).text == site.routes["/herbs/basil"]
    assert httpx.get(basil.html.replace("/5/", "/4/")).status_code == 403
    assert not model.requests


@pytest.mark.parametrize(
    ("start", "options", "expected"),
    [
        ("/herbs/", {}, ["/herbs/", *HERBS]),
        ("/", {"max_depth": 0}, ["/"]),
        ("/blog/", {"crawl_entire_domain": True}, ["/blog/", "/blog/spring", "/unlinked", "/about"]),
        ("/", {"include_paths": ["/herbs/*"], "exclude_paths": ["^/herbs/(mint|thyme)$"]}, ["/herbs/", HERBS[0]]),
        ("/", {"include_paths": ["/secret"], "respect_robots": False, "use_sitemap": False}, ["/secret"]),
    ],
)
def test_which_pages(client, site, start, options, expected):
    job = client.crawl(site.url(start), max_pages=20, **options, **QUICKLY)
    assert paths(row.url for row in job.result) == expected


def test_instruction_schema_pages_report_download_and_history(client, site):
    options = {"crawl_instruction": "Individual product pages", "schema": HERB_SCHEMA, "exclude_paths": [r"\/blog"]}
    job_id = client.start_crawl(site.url(), max_pages=10, **options).job_id
    herbs = [{"name": "Basil", "price": 3.5}, {"name": "Mint", "price": 2.5}, {"name": "Thyme", "price": 4.5}]
    assert [row.data for row in ended(client, job_id).result] == herbs
    second = client.crawl_pages(job_id, offset=1, limit=1)
    assert (json.loads(second.pages[0].data), second.total, second.has_more) == (herbs[1], 3, True)

    report = client.crawl_report(job_id).report
    assert "product" in report.understood_as
    assert report.navigation_pages >= 2
    assert report.skipped_total == sum(reason.count for reason in report.skipped) == len(report.skipped_urls)
    assert client.crawl_report(job_id, offset=1, limit=2).report.skipped_urls == report.skipped_urls[1:3]
    excluded = client.crawl_report(job_id, reason="exclude_pattern").report
    assert [(url.url, url.found_on) for url in excluded.skipped_urls] == [(site.url("/blog/"), site.url())]
    assert excluded.skipped_urls_total == 1

    assert len(ZipFile(io.BytesIO(client.download_crawl_results(job_id))).namelist()) == 9
    archive = ZipFile(io.BytesIO(client.download_crawl_results(job_id, include=["data"])))
    assert [json.loads(archive.read(name))["data"] for name in archive.namelist()] == herbs

    details, history = client.get_crawl_job_details(job_id), client.crawl_history(limit=1)
    assert (details.status, details.max_pages, details.exclude_paths) == ("completed", 10, [r"\/blog"])
    assert (details.pages_crawled, details.credits_used, details.output_schema) == (3, "3.00", HERB_SCHEMA)
    assert [job.id for job in history.jobs] == [job_id]
    assert history.total == history.total_pages == client.crawl_stats().total


def test_extracting_again_and_retrying_fetch_nothing(client, serve):
    site = serve(shop(2))
    source = client.start_crawl(site.url(), include_paths=["/wares/"]).job_id
    ended(client, source)
    fetches = len(site.hits)
    again = client.crawl_extract(source, "The weaver and the weight").job_id
    assert [row.data for row in ended(client, again).result] == [ware(0), ware(1)]
    assert client.crawl_history(limit=1).jobs[0].source_job_id == source
    retried = client.retry_crawl_page(again, client.crawl_pages(again).pages[1].id)
    assert (retried.success, retried.data) == (True, ware(1))
    assert retried.tokens_used > 0
    assert len(site.hits) == fetches
    with pytest.raises(spidra.SpidraNotFoundError):
        client.retry_crawl_page(again, client.crawl_pages(source).pages[1].id)


def test_a_crawl_of_over_a_hundred_pages_is_read_whole(client, serve):
    site = serve({"/": page("Start", *(f"/n/{n}" for n in range(105)))}, lambda hit: page(hit.path))
    job = client.crawl(site.url(), max_pages=103, use_sitemap=False, **QUICKLY)
    assert len({row.url for row in job.result}) == job.total_pages == 103


def test_cancelling(client, stalled, receiver):
    job_id = client.start_crawl(stalled.url, webhook_url=receiver.url).job_id
    stalled.wait_for_crawl()
    assert (client.get_crawl(job_id).status, client.crawl_report(job_id).report) == ("active", None)
    assert client.cancel_crawl(job_id).status == client.get_crawl(job_id).status == "cancelled"
    stalled.release()
    until(lambda: receiver.posts, lambda posts: posts and posts[-1].event["event"] == "crawl.failed")
    assert client.crawl_pages(job_id).pages[0].url == stalled.url


def test_watching_and_its_verifier(client, site, receiver, secrets):
    job_id = client.start_crawl(site.url("/blog/"), webhook_url=receiver.url).job_id
    assert paths(row.url for row in client.watch_crawl(job_id, **QUICKLY)) == ["/blog/", "/blog/spring"]
    receiver.wait_for(3)
    assert [post.event["event"] for post in receiver.posts] == ["crawl.page", "crawl.page", "crawl.completed"]
    assert (receiver.posts[1].event["page"]["url"], receiver.posts[1].event["jobId"]) == (
        site.url("/blog/spring"),
        job_id,
    )
    for post in receiver.posts:
        assert spidra.verify_webhook(post.body, post.headers["x-spidra-signature"], secrets["spidra"])
    with pytest.raises(spidra.SpidraError, match="completed already"):
        client.cancel_crawl(job_id)


def test_map(client, site):
    found = client.map(site.url())
    assert paths(link.url for link in found.links) == [*LINKED, "/unlinked"]
    assert (found.total, found.sources, found.links[0].title) == (9, {"sitemap": 1, "pages": 8}, "Garden")
    assert paths(link.url for link in client.map(site.url(), search="mint", limit=1).links) == ["/herbs/mint"]


def test_scrape(client, site):
    basil, mint = site.url("/herbs/basil"), site.url("/herbs/mint")
    assert "Back home" in client.scrape(basil, **QUICKLY).content
    both = client.scrape([basil, mint], extract_content_only=True, **QUICKLY).content
    assert ("# Basil" in both, "# Mint" in both, "Back home" in both) == (True, True, False)
    assert client.scrape(mint, schema=HERB_SCHEMA, output="json", **QUICKLY).content == {"name": "Mint", "price": 2.5}
    with pytest.raises(spidra.SpidraJobFailedError, match="HTTP 404"):
        client.scrape(site.url("/gone"), **QUICKLY)


def test_a_proxys_country_asks_for_nothing_while_proxies_are_off(client, site):
    assert "# Mint" in client.scrape(site.url("/herbs/mint"), use_proxy=False, proxy_country="de", **QUICKLY).content


def test_refusals(client, site, server):
    clicking = spidra.ScrapeUrl(site.url(), actions=[{"type": "forEach", "observe": "the cards"}])
    for call, name in (
        (lambda: client.start_crawl(site.url(), use_proxy=True), "useProxy"),
        (lambda: client.start_crawl(site.url(), include_paths=["(?=a)"]), "includePaths"),
        (lambda: client.start_crawl("ftp://a.example/"), "baseUrl"),
        (lambda: client.start_scrape(clicking), "actions: step 1: forEach is not supported"),
    ):
        with pytest.raises(spidra.SpidraValidationError, match=name):
            call()
    with pytest.raises(spidra.SpidraAuthenticationError):
        spidra.Spidra("wrong", api_url=f"{server.url}/api").crawl_stats()
