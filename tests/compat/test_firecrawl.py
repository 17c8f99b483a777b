import hmac
import json

import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import PaginationConfig, ScrapeOptions, WebhookConfig
from firecrawl.v2.utils import error_handler as errors
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.compat.sites import HERB_SCHEMA, HERBS, LINKED, NOT_ALLOWED, herb, paths, until
from tests.support.product import wait_until
from tests.support.sites import page


@pytest.fixture
def client(server):
    return Firecrawl(server.key, api_url=server.url)


def ended(ask, job_id):
    return until(lambda: ask(job_id), lambda job: job.status not in ("scraping", "processing"))


def crawl(client, url, **options):
    return ended(client.get_crawl_status, client.start_crawl(url, **options).id)


def paths_in(documents):
    return paths(document.metadata.source_url for document in documents)


def watched(client, job_id, **options):
    """The watcher's events, as a list that fills. It never polls, so all of them come through the socket."""
    events, watcher = [], client.watcher(job_id, poll_interval=600, timeout=600, **options)
    for name in ("document", "done", "error"):
        watcher.add_event_listener(name, lambda detail, name=name: events.append((name, detail)))
    watcher.add_listener(lambda job: events.append((job.status, job)))
    watcher.start()
    return events


def test_a_crawl_its_pages_and_its_errors(client, site, http):
    job = client.crawl(site.url(), poll_interval=1, scrape_options=ScrapeOptions(formats=["markdown", "links"]))
    assert (job.status, job.completed, job.total, job.credits_used) == ("completed", 9, 9, 9)
    assert paths_in(job.data) == [*LINKED, "/unlinked"]
    basil = job.data[4]
    assert (basil.markdown[:8], basil.links, basil.html) == ("# Basil\n", [site.url()], None)
    about = basil.metadata
    assert (about.title, about.description, about.language, about.status_code) == ("Basil", "Fresh Basil", "en", 200)
    missed = client.get_crawl_errors(job.id)
    assert [(error.url, error.code) for error in missed.errors] == [(site.url("/gone"), "not_found")]
    assert missed.robots_blocked == [site.url("/secret")]
    assert client.cancel_crawl(job.id) is False

    following = http.get(f"/v2/crawl/{job.id}", params={"skip": 2, "limit": 4}).json()["next"]
    last = client.get_crawl_status_page(following)
    assert (last.data, last.next) == (job.data[6:], None)
    assert client.get_crawl_status(job.id, PaginationConfig(auto_paginate=False)).next is None


@pytest.mark.parametrize(
    ("start", "options", "expected"),
    [
        ("/herbs/", {"limit": 3}, ["/herbs/", *HERBS[:2]]),
        ("/blog/", {"limit": 10**9}, ["/blog/", "/blog/spring"]),
        ("/herbs/", {"crawl_entire_domain": True, "max_discovery_depth": 1}, ["/herbs/", *HERBS, "/about"]),
        ("/", {"include_paths": ["^/herbs"], "exclude_paths": ["m(int|e)$"]}, ["/herbs/", HERBS[0]]),
        ("/", {"include_paths": [r":\d+/secret"], "regex_on_full_url": True, "ignore_robots_txt": True}, ["/secret"]),
    ],
)
def test_which_pages(client, site, start, options, expected):
    assert paths_in(crawl(client, site.url(start), **options).data) == expected


def test_active_cancel_and_watching_a_running_crawl(client, stalled):
    job_id = client.start_crawl(stalled.url, limit=7).id
    events = watched(client, job_id)
    stalled.wait_for_crawl()
    [active] = [crawl for crawl in client.get_active_crawls().crawls if crawl.id == job_id]
    assert (active.url, active.options["limit"]) == (stalled.url, 7)
    assert client.get_crawl_status(job_id).status == "scraping"
    assert client.cancel_crawl(job_id) is True
    assert client.get_crawl_status(job_id).status == "cancelled"
    stalled.release()
    wait_until(lambda: events and events[-1][0] == "cancelled")
    assert next(detail["data"]["metadata"]["url"] for name, detail in events if name == "document") == stalled.url
    assert job_id not in [crawl.id for crawl in client.get_active_crawls().crawls]


def test_the_watcher_replays_a_job_that_has_ended(client, site, server):
    job = crawl(client, site.url("/blog/"))
    events = watched(client, job.id)
    wait_until(lambda: events and events[-1][0] == "completed")
    assert [name for name, _ in events] == ["scraping", "document", "document", "done", "completed"]
    assert (events[-1][1].data, events[-1][1].completed) == (job.data, 2)

    address = f"{server.url.replace('http', 'ws')}/v2/crawl/{job.id}"
    with connect(address, subprotocols=[server.key]) as socket:
        assert [json.loads(message)["type"] for message in socket] == ["catchup", "document", "document", "done"]
    with pytest.raises(InvalidStatus, match="403"):
        connect(address)


def test_a_failed_crawl(client, site):
    job = crawl(client, site.url("/gone"))
    assert (job.status, job.data) == ("failed", [])
    assert "HTTP 404" in job.warning
    events = watched(client, job.id)
    wait_until(lambda: events and events[-1][0] == "failed")
    assert "HTTP 404" in dict(events)["error"]["error"]


def test_a_batch_and_its_webhook(client, site, receiver, secrets, http):
    urls = [site.url(path) for path in ("/herbs/basil", "/older", "/gone")]
    webhook = WebhookConfig(url=receiver.url, headers={"X-Team": "herbs"}, metadata={"run": "7"})
    started = client.start_batch_scrape(urls, formats=["markdown"], webhook=webhook, idempotency_key="batch")
    assert client.start_batch_scrape(urls, formats=["markdown"], webhook=webhook, idempotency_key="batch") == started
    job = ended(client.get_batch_scrape_status, started.id)
    assert (paths_in(job.data), job.data[1].metadata.url) == (["/herbs/basil", "/older"], site.url("/herbs/mint"))
    assert [error.url for error in client.get_batch_scrape_errors(started.id).errors] == urls[2:]

    receiver.wait_for(4)
    assert receiver.types == [f"batch_scrape.{name}" for name in ("started", "page", "page", "completed")]
    assert [page for post in receiver.posts for page in post.event["data"]] == http.get(started.url).json()["data"]
    assert len({post.event["webhookId"] for post in receiver.posts}) == 4
    for post in receiver.posts:
        digest = hmac.new(secrets["firecrawl"].encode(), post.body, "sha256").hexdigest()
        assert (post.headers["x-firecrawl-signature"], post.headers["x-team"]) == (f"sha256={digest}", "herbs")
        assert (post.event["id"], post.event["metadata"], post.event["success"]) == (started.id, {"run": "7"}, True)


def test_invalid_urls_in_a_batch(http, site):
    urls = [site.url(), "/etc/hostname"]
    assert http.post("/v2/batch/scrape", json={"urls": urls}).json()["invalidURLs"] == urls[1:]
    assert http.post("/v2/batch/scrape", json={"urls": urls, "ignoreInvalidURLs": False}).status_code == 400


def test_scrape_formats(client, site):
    formats = ["markdown", "html", "raw_html", "images", {"type": "json", "schema": HERB_SCHEMA}]
    mint = client.scrape(site.url("/old"), formats=formats, only_main_content=False)
    assert "Back home" in mint.markdown
    assert "<h1>Mint</h1>" in mint.html
    assert (mint.raw_html, mint.images) == (site.routes["/herbs/mint"], [site.url("/Mint.png")])
    assert (mint.json, mint.metadata.source_url) == ({"name": "Mint", "price": 2.5}, site.url("/old"))

    rules = {
        "name": "h1",
        "needs": {"selector": "li", "type": "list"},
        "picture": {"selector": "img", "output": "@alt"},
    }
    parsed = client.scrape(mint.metadata.url, formats=[{"type": "parse", "rules": rules}])
    assert (parsed.parsed, parsed.markdown) == ({"name": "Mint", "needs": ["Water", "Light"], "picture": "Pot"}, None)
    product = client.scrape(mint.metadata.url, formats=["product"]).product
    [variant] = product.variants
    assert (product.title, variant.price.amount, variant.availability.in_stock) == ("Mint", 2.5, True)


def test_documents_and_errors_have_the_urls_as_typed(client, serve):
    head = '<meta name=Keywords content="tea, café"><link rel="shortcut icon" href=i.png><meta name=robots content="">'
    head += '<meta property="article:tag" content=Green><meta property="article:tag" content=Black>'
    site = serve({"/": page("Home", head=head), "/caf%C3%A9": page("Café"), "/tea": page("Tea")})
    urls = [site.origin, site.url("/café"), site.url("/tea#green"), site.url("/thé")]
    job_id = client.start_batch_scrape(urls, timeout=30_000, parsers=[]).id
    found = [document.metadata for document in ended(client.get_batch_scrape_status, job_id).data]
    errors = client.get_batch_scrape_errors(job_id).errors
    assert [*(metadata.source_url for metadata in found), *(error.url for error in errors)] == urls
    home = found[0]
    assert (home.url, home.favicon) == (site.url(), site.url("/i.png"))
    assert (home.keywords, home.article_tag, home.robots) == ("tea, café", "Green, Black", None)


def test_include_and_exclude_tags(client, site):
    url = site.url("/herbs/mint")
    chosen = client.scrape(url, include_tags=["nav", "ul", "li"], exclude_tags=["li:last-child"]).markdown
    assert chosen.strip() == f"[Back home]({site.url()})\n\n- Water"
    rest = client.scrape(url, exclude_tags=[".lead"]).markdown
    assert ("# Mint" in rest, "sunny" in rest, "Back home" in rest) == (True, False, False)


def test_only_a_max_age_that_the_user_chose_reuses_a_page(client, serve):
    site = serve({"/": herb("Sage", 1.5)})
    for options, fetches in (({"formats": ["markdown"]}, 1), ({"formats": ["markdown"]}, 2), ({"max_age": 600_000}, 2)):
        assert client.scrape(site.url(), **options).markdown.startswith("# Sage")
        assert len(site.page_paths) == fetches


def test_change_tracking(client, serve):
    site = serve({"/": herb("Sage", 1.5)})
    formats = ["markdown", {"type": "changeTracking", "modes": ["git-diff", "json"], "schema": HERB_SCHEMA}]
    new, same = (client.scrape(site.url(), formats=formats).change_tracking for _ in range(2))
    site.routes["/"] = herb("Sage", 1.75)
    changed = client.scrape(site.url(), formats=formats, max_age=600_000).change_tracking
    assert [change["changeStatus"] for change in (new, same, changed)] == ["new", "same", "changed"]
    assert new["previousScrapeAt"] is None
    assert same["previousScrapeAt"] < changed["previousScrapeAt"]
    assert "+€1.75" in changed["diff"]["text"]
    assert changed["json"] == {"price": {"previous": 1.5, "current": 1.75}}


def test_a_crawl_reports_a_removed_page(client, serve):
    site = serve({"/": herb("Sage", 1.5).replace('href="/"', 'href="/dill"'), "/dill": herb("Dill", 2)})
    crawl(client, site.url(), formats=["markdown", "changeTracking"])
    del site.routes["/dill"]
    job = crawl(client, site.url(), formats=["markdown", "changeTracking"])
    assert [document.change_tracking["changeStatus"] for document in job.data] == ["same", "removed"]


def test_map(client, site):
    links = client.map(site.url("/herbs/"), limit=2).links
    assert [(link.url, link.title) for link in links] == [(site.url("/herbs/"), "Herbs"), (site.url(HERBS[0]), "Basil")]


@pytest.mark.filterwarnings("ignore:The extract endpoint")
def test_extract(client, site):
    started = client.start_extract([site.url("/herbs/mint"), site.url("/gone")], schema=HERB_SCHEMA, show_sources=True)
    done = ended(client.get_extract_status, started.id)
    assert (done.status, done.data) == ("completed", {"name": "Mint", "price": 2.5})
    assert (done.sources["price"], done.warnings) == ([site.url("/herbs/mint")], [f"{site.url('/gone')}: HTTP 404"])
    section = client.start_extract([site.url("/herbs/*")], schema=HERB_SCHEMA)
    assert ended(client.get_extract_status, section.id).credits_used == 4


@pytest.mark.filterwarnings("ignore:The extract endpoint")
def test_unknown_fields_are_ignored_with_a_warning(client, http, site, receiver):
    def post(path, **body):
        return http.post(path, json=body | {"novel": "hush", "unset": None, "origin": "python-sdk"}).json()

    url, ignored = site.url("/blog/spring"), "These fields are not known, and were ignored: novel"
    page = post("/v2/scrape", url=url, formats=[{"type": "markdown", "flavour": 1}])["data"]
    assert (page["markdown"][:8], page["warning"]) == ("# Spring", f"{ignored}, formats.markdown.flavour.")
    assert post("/v2/map", url=url, limit=1)["warning"] == f"{ignored}."

    started = post("/v2/crawl", url=url, limit=1, webhook={"url": receiver.url, "secret": "x"}, scrapeOptions={"a": 1})
    job = ended(client.get_crawl_status, started["id"])
    assert started["warning"] == job.data[0].warning == f"{ignored}, webhook.secret, scrapeOptions.a."
    assert job.warning.endswith(started["warning"])
    assert (
        ended(client.get_batch_scrape_status, post("/v2/batch/scrape", urls=[url])["id"]).data[0].warning
        == f"{ignored}."
    )
    assert ended(client.get_extract_status, post("/v2/extract", urls=[url])["id"]).warning.endswith(f"{ignored}.")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"includeFrames": True}, "includeFrames: should be False or 'auto'"),
        ({"useMock": "a"}, "useMock: is not supported"),
        ({"storeInCache": False}, "storeInCache: can only be true"),
        ({"parsers": [{"type": "pdf", "maxPages": 2}]}, "parsers.0: maxPages: is not supported"),
        ({"formats": [{"type": "links", "includeText": True}]}, "formats.links: includeText: is not supported"),
        ({"formats": [{}]}, "formats: each should be a name"),
        ({"formats": ["product", {"type": "json", "schema": HERB_SCHEMA}]}, "formats: product: cannot be combined"),
        ({"waitFor": [1]}, "waitFor: should be a valid integer"),
        ({"waitFor": "99999"}, "waitFor: should be less than or equal to 30000"),
        (
            {"formats": [{"type": "parse", "rules": {"a": {"selector": "p", "output": {"b": {"type": "list"}}}}}]},
            "formats.parse.rules.a.output.b.selector: missing",
        ),
    ],
)
def test_a_known_option_that_cannot_be_honoured_is_refused_by_name(http, site, options, error):
    assert http.post("/v2/scrape", json={"url": site.url(), **options}).json()["error"].startswith(error)


def test_refusals(client, site, server, stalled):
    url = site.url()
    for call, error, cause in (
        (lambda: client.scrape(url, mobile=True), errors.BadRequestError, "mobile"),
        (lambda: client.scrape(url, formats=["summary"]), errors.BadRequestError, "formats.summary"),
        (lambda: client.scrape(url, location={"country": "DE"}), errors.BadRequestError, "location.country"),
        (lambda: client.start_crawl(url, actions=[{"type": "scrape"}]), errors.BadRequestError, "1: scrape is"),
        (lambda: client.start_crawl(url, exclude_paths=["(?!a)"]), errors.BadRequestError, "excludePaths"),
        (lambda: client.start_batch_scrape([url], append_to_id="a"), errors.BadRequestError, "appendToId"),
        (lambda: client.scrape(NOT_ALLOWED), errors.WebsiteNotSupportedError, "private address"),
        (lambda: client.scrape(site.url("/secret")), errors.FirecrawlError, "robots.txt"),
        (lambda: client.scrape(f"{stalled.url}slow", timeout=100), errors.RequestTimeoutError, "100 ms"),
        (lambda: Firecrawl("wrong", api_url=server.url).map(url), errors.UnauthorizedError, "API key"),
    ):
        with pytest.raises(error, match=cause):
            call()
