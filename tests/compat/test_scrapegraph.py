import json

import pytest
import scrapegraph_py.client
from scrapegraph_py.exceptions import APIError

from tests.compat.sites import HERB_SCHEMA, HERBS, paths, until
from tests.support.sites import page

pytestmark = pytest.mark.filterwarnings("ignore:scrapegraph-py v1")


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setattr(scrapegraph_py.client, "API_BASE_URL", f"{server.url}/v1")
    with scrapegraph_py.Client(server.key, max_retries=0) as client:
        yield client


def ended(client, started):
    assert started["crawl_id"] == started["task_id"]
    return until(lambda: client.get_crawl(started["crawl_id"]), lambda reply: reply["status"] != "processing")


def crawl(client, url, **options):
    return ended(client, client.crawl(url, **{"extraction_mode": False, "cache_website": False, **options}))


def test_markdown_mode_with_the_sdks_defaults(client, site):
    done = crawl(client, site.url("/herbs/"))
    assert (done["status"], paths(done["result"]["crawled_urls"])) == ("completed", ["/herbs/", HERBS[0]])
    basil = done["result"]["pages"][1]
    assert basil["markdown"].startswith("# Basil\n")
    assert (basil["metadata"]["title"], basil["metadata"]["description"]) == ("Basil", "Fresh Basil")
    assert done["result"]["credits_used"] == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"include_paths": ["/herbs/**", "/about"], "exclude_paths": ["/herbs/m*"]},
            ["/herbs/", "/about", *HERBS[::2]],
        ),
        ({"depth": 1, "breadth": 1, "batch_size": 3}, ["/", "/herbs/"]),
        ({"depth": 1, "breadth": 1, "sitemap": True}, ["/", "/herbs/", "/blog/", "/about", "/unlinked"]),
    ],
)
def test_which_pages(client, site, options, expected):
    assert paths(crawl(client, site.url(), max_pages=20, **options)["result"]["crawled_urls"]) == expected


def test_the_reference_pages_body_gives_one_object(client, http, site):
    rules = {"exclude": [r"/herbs/(basil|thyme)$"], "include_paths": ["/herbs/mint"], "same_domain": True}
    body = {"url": site.url("/herbs/"), "prompt": "The herb", "schema": HERB_SCHEMA, "rules": rules, "breadth": None}
    done = ended(client, http.post("/v1/crawl", json=body).json())
    assert done["result"]["llm_result"] == {"name": "Mint", "price": 2.5}


def test_a_start_page_that_the_rules_reject_is_not_one_of_max_pages(client, http, site):
    body = {"url": site.url(), "extraction_mode": False, "depth": 2, "max_pages": 2, "stealth": True}
    body["rules"] = {"include_paths": ["/gone", "/blog", "/about"], "exclude_paths": ["/admin/*"]}
    assert paths(ended(client, http.post("/v1/crawl", json=body).json())["result"]["crawled_urls"]) == [
        "/blog/",
        "/about",
    ]
    body |= {"url": site.url("/herbs/"), "rules": {"include_paths": HERBS}, "extraction_mode": True}
    done = ended(client, http.post("/v1/crawl", json=body | {"prompt": "The herb", "schema": HERB_SCHEMA}).json())
    assert paths(done["result"]["crawled_urls"]) == HERBS[:2]


def test_extraction_through_the_sdk_and_its_webhook(client, site, receiver, secrets):
    options = {"prompt": "The herb", "data_schema": HERB_SCHEMA, "max_pages": 1, "webhook_url": receiver.url}
    done = ended(client, client.crawl(site.url("/herbs/basil"), **options))
    assert done["result"]["llm_result"] == {"name": "Basil", "price": 3.5}
    receiver.wait_for(1)
    [post] = receiver.posts
    assert post.headers["x-webhook-signature"] == f"sha256={secrets['scrapegraph']}"
    assert secrets["scrapegraph"] not in str({name: secrets[name] for name in secrets if name != "scrapegraph"})
    expected = {"event": "crawler_completed", "request_id": done["task_id"], "status": "success", "errors": []}
    assert post.event.items() >= expected.items()
    assert json.loads(post.event["result"]) == done["result"]


def test_a_failed_crawl_says_why(client, site, receiver):
    done = crawl(client, site.url("/secret"), webhook_url=receiver.url)
    assert (done["status"], done["result"]) == ("failed", None)
    assert "robots.txt" in done["error"]
    receiver.wait_for(1)
    assert receiver.posts[0].event.items() >= {"status": "failed", "errors": [done["error"]], "result": None}.items()


def test_cache_website_reuses_pages(client, serve):
    site = serve({"/": page("Kept")})
    for cache_website, fetches in ((True, 1), (True, 1), (False, 2)):
        assert crawl(client, site.url(), cache_website=cache_website)["result"]["pages_processed"] == 1
        assert len(site.page_paths) == fetches


def test_sitemap_markdownify_and_scrape(client, site):
    assert set(paths(client.sitemap(site.url()).urls)) - {"/"} == {"/unlinked", "/about"}
    converted = client.markdownify(site.url("/herbs/mint"), headers={"Cookie": "a=b"})
    assert (converted["status"], converted["result"][:7]) == ("completed", "# Mint\n")
    assert site.hits[-1].headers["cookie"] == "a=b"
    assert client.get_markdownify(converted["request_id"]) == converted
    scraped = client.scrape(site.url("/herbs/mint"))
    assert scraped["html"] == site.routes["/herbs/mint"]
    assert client.get_scrape(scraped["scrape_request_id"]) == scraped


def test_refusals(client, site, http):
    stranger = scrapegraph_py.Client("sgai-00000000-0000-4000-8000-000000000000")
    for call, status, cause in (
        (lambda: client.scrape(site.url(), branding=True), 422, "branding"),
        (lambda: client.markdownify(site.url("/gone")), 424, "HTTP 404"),
        (lambda: client.get_crawl("00000000-0000-4000-8000-000000000000"), 404, "no crawl"),
        (lambda: stranger.sitemap(site.url()), 401, "API key"),
    ):
        with pytest.raises(APIError, match=cause) as refusal:
            call()
        assert refusal.value.status_code == status
    assert http.post("/v1/crawl", json={"url": site.url()}).json()["error"].startswith("prompt: missing")
