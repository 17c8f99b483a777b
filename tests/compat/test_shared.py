import base64
import re

import httpx
import pytest

from crawlproject.server.compat.options import path_regex
from crawlproject.server.compat.signatures import webhook_secrets
from crawlproject.server.compat.vendors import ROUTERS
from crawlproject.spec.patterns import Pattern
from crawlproject.store.database import Database
from tests.compat.sites import until

UNANCHORED = ["-old", ":80", "blog", "blog/.*", ".*blog.*", "example", "a.*b", r"/docs/v\d+$", r"\.pdf$", r"[^/]+/a\$"]
ANCHORED = ["^/blog", "^/blog/.*$", "^blog", "^/$", "^/(blog|docs)/", "blog|^/docs", "(^|/)v2", "(?i)^/BLOG"]
PATHS = ["/", "/blog", "/blog/a", "/my-blog/a$", "/docs/v2", "/docs/v2/a.pdf", "/a"]


@pytest.mark.parametrize("expression", UNANCHORED + ANCHORED)
def test_a_path_regex_sees_neither_host_nor_query(expression):
    pattern = Pattern(path_regex(expression))
    for origin in ("https://my-old-blog.example.com", "http://www.blog.example:8080", "http://[2001:db8::1]"):
        for path in PATHS:
            for query in ("", "?next=/blog/b.pdf"):
                assert pattern.matches(origin + path + query) == bool(re.search(expression, path)), (
                    origin + path + query
                )


def test_a_chosen_secret_is_kept_wherever_the_vendors_verifier_can_take_it(tmp_path, monkeypatch):
    with Database(tmp_path) as database:
        monkeypatch.setenv("CRAWLPROJECT_WEBHOOK_SECRET", "our old secret")
        secrets = webhook_secrets(database)
        assert secrets["spidra"] == secrets["firecrawl"] == "our old secret"
        assert len(base64.b64decode(secrets["zenrows"]["crawlproject"])) == 32
        assert "old" not in secrets["scrapegraph"]
        monkeypatch.setenv("CRAWLPROJECT_WEBHOOK_SECRET", key := base64.b64encode(bytes(range(32))).decode())
        assert webhook_secrets(database)["zenrows"] == {"crawlproject": key}


def routes():
    return [
        (method, re.sub(r"{\w+}", "x", route.path))
        for router in ROUTERS
        for route in router.routes
        for method in getattr(route, "methods", ())
    ]


@pytest.mark.parametrize("headers", [{}, {"SGAI-APIKEY": "wrong"}])
def test_every_route_needs_the_key(server, headers):
    with httpx.Client(base_url=server.url, headers=headers) as stranger:
        statuses = {
            route: stranger.request(*route).status_code for route in [*routes(), ("GET", "/api/v1/webhook-secrets")]
        }
    assert len(statuses) > 40
    assert {route: status for route, status in statuses.items() if status != 401} == {}


@pytest.mark.parametrize("body", [b"", b"[1]", b"{", b'{"url": 5, "urls": 5, "baseUrl": [], "formats": 5}'])
def test_a_bad_request_is_the_callers_error_on_every_route(http, body):
    statuses = {route: http.request(*route, content=body).status_code for route in routes() if route[0] != "GET"}
    assert {route: status for route, status in statuses.items() if not 400 <= status < 500} == {}


@pytest.mark.parametrize(
    ("path", "start", "options"),
    [
        ("/v1/crawls", "url", {"output_format": "", "webhook": {}, "max_pages": 1}),
        ("/v1/crawl", "url", {"prompt": "", "webhook_url": "", "schema": {}, "extraction_mode": False, "max_pages": 1}),
        ("/api/crawl", "baseUrl", {"crawlInstruction": "", "proxyCountry": "", "includePaths": [""], "maxPages": 1}),
        ("/v2/crawl", "url", {"prompt": "", "scrapeOptions": {"location": {"country": ""}}, "limit": 1}),
    ],
)
def test_what_is_empty_counts_as_left_out(http, site, path, start, options):
    reply = http.post(path, json={start: site.url("/blog/spring"), **options})
    assert reply.is_success, reply.text


def test_a_job_is_found_only_in_its_own_compatible_api_and_in_our_api(http, server, site):
    uuid = http.post("/v2/crawl", json={"url": site.url(), "limit": 1}).json()["id"]
    assert [http.get(f"{path}/{uuid}").status_code for path in ("/v1/crawls", "/v1/crawl", "/api/crawl")] == [404] * 3
    assert server.wait(uuid.replace("-", "")[:12])["status"] == "completed"


def test_an_idempotency_key_covers_the_options_that_are_no_parameters_of_ours(http, site):
    def start(**options):
        body = {"urls": [site.url("/about")], "includeTags": ["h1"], **options}
        return http.post("/v2/batch/scrape", json=body, headers={"x-idempotency-key": "tags"})

    assert start().json()["id"] == start(fieldOfANewerSdk=1).json()["id"]
    assert start(includeTags=["p"]).status_code == start(formats=["markdown", "rawHtml"]).status_code == 409


@pytest.mark.parametrize(
    ("call", "key_header", "status", "fields"),
    [
        ("POST /v2/search", "Authorization", 404, {"success", "code", "error"}),
        ("POST /v2/crawl/params-preview", "Authorization", 405, {"success", "code", "error"}),
        ("POST /v1/map", "Authorization", 404, {"success", "code", "error"}),
        ("POST /v1/smartscraper", "SGAI-APIKEY", 404, {"code", "error"}),
        ("POST /api/search", "SGAI-APIKEY", 404, {"error", "detail"}),
        ("POST /v1/jobs", "X-API-Key", 404, {"type", "title", "status", "code", "detail", "instance"}),
        ("POST /api/batch/scrape", "Authorization", 404, {"status", "code", "message", "error", "errors"}),
        ("GET /api/v1/nothing", "Authorization", 404, {"error"}),
    ],
)
def test_a_call_that_is_not_served_is_refused_in_its_vendors_shape(server, call, key_header, status, fields):
    method, path = call.split()
    reply = httpx.request(method, server.url + path, headers={key_header: "any"}, trust_env=False)
    assert (reply.status_code, set(reply.json())) == (status, fields)
    assert (call in reply.text) == (fields != {"error"})


@pytest.mark.parametrize(
    ("path", "start", "options", "id_name"),
    [
        ("/v1/crawl", "url", {"extraction_mode": False, "include_paths": ["/blog/spring"]}, "task_id"),
        ("/api/crawl", "baseUrl", {"includePaths": ["/blog/spring"]}, "jobId"),
        ("/v2/crawl", "url", {"includePaths": ["/blog/spring"]}, "id"),
    ],
)
def test_a_crawl_that_finds_nothing_says_why(http, site, path, start, options, id_name):
    job_id = http.post(path, json={start: site.url(), **options}).json()[id_name]
    reply = until(lambda: http.get(f"{path}/{job_id}"), lambda reply: reply.json()["status"] == "completed")
    assert "include is a fence" in reply.text
