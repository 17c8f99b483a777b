import json
import subprocess

import pytest

from tests.support.documents import api_spec
from tests.support.product import wait_until
from tests.support.provision import npm_script
from tests.support.shapes import Gate
from tests.support.sites import Answer, page, redirect, text

HEADING = "### `PUT /lamps/{lampId}` Switch a lamp"
SWAGGER_UI = (
    '<!doctype html><title>Swagger UI</title><div id="swagger-ui"></div><script src="/swagger-ui-bundle.js"></script>'
)


def data(value, **headers):
    return Answer(json.dumps(value), content_type="application/json", headers=headers)


def script(code):
    return Answer(code, content_type="text/javascript; charset=utf-8")


def redoc(spec_url):
    return f'<!doctype html><title>Docs</title><redoc spec-url="{spec_url}"></redoc><script src="/redoc.js"></script>'


@pytest.fixture
def no_browser(product):
    product.environment["CRAWLPROJECT_BROWSER"] = str(product.folder / "no-such-browser")


@pytest.fixture
def site(serve):
    """With the real viewers."""
    routes = {
        "/redoc.js": script(npm_script("redoc").read_bytes()),
        "/swagger-ui-bundle.js": script(npm_script("swagger-ui-dist").read_bytes()),
    }
    return serve(routes | {"/spec.json": data(api_spec()), "/docs/api": redoc("/spec.json")})


def test_a_viewer_gives_its_spec_without_a_browser(site, product, no_browser):
    site.routes |= {"/docs/": page("Docs", "api", "api.json", "other.json"), "/docs/other.json": data({"a": 1})}
    site.routes["/docs/api.json"] = data(api_spec())
    crawled = product.crawl(site.url("/docs/"), formats="markdown,chunks", chunk_size=200, max_pages=4)
    row = crawled.by_path["/docs/api"]
    assert (crawled.status, crawled.paths, row["title"]) == (0, ["/docs/", "/docs/api"], "Lamp API")
    assert crawled.skipped == {"/docs/api.json": "duplicate_page", "/docs/other.json": "file_type"}
    assert HEADING in row["markdown"]
    assert row["chunks"][-1]["url"] == site.url("/docs/api#operation/switchLamp")
    assert product.run("scrape", site.url("/docs/api")).stdout == row["markdown"] + "\n"


def test_swagger_uis_initializer_and_its_configuration_are_followed(site, product, no_browser):
    site.routes |= {
        "/ui/": SWAGGER_UI + '<script src="./swagger-initializer.js"></script>',
        "/ui/swagger-initializer.js": script('SwaggerUIBundle({url: "/sample.json", "configUrl" : "/config"})'),
        "/config": data({"configUrl": "/config", "urls": [{"url": "/moved"}, {"url": "/b.json"}]}),
        "/moved": redirect("/spec.json"),
        "/b.json": data(api_spec("Second API")),
    }
    markdown = product.run("scrape", site.url("/ui/")).stdout
    assert (markdown.count(HEADING), "# Second API" in markdown, "/sample.json" in site.paths) == (2, True, False)


@pytest.mark.parametrize("start", ["/docs/api", "/spec.json"])
def test_a_spec_in_several_files_is_read_whole(serve, site, product, no_browser, start):
    other = serve({})
    references = {"/a": {"$ref": "paths/a.yaml"}, "/b": {"$ref": other.url("/b.yaml")}, "/c": {"$ref": "/logout"}}
    site.routes |= {
        "/spec.json": data(api_spec(paths=references)),
        "/paths/a.yaml": text(
            "get:\n  responses:\n    200:\n      content:\n        a/b: {schema: {$ref: ../s.yaml#/Lamp}}"
        ),
        "/s.yaml": text(
            "Lamp: {properties: {bulb: {$ref: '#/Bulb'}}}\nBulb: {description: Made of glass, type: object}"
        ),
    }
    markdown = product.run("scrape", site.url(start), "--allow-net", "127.0.0.1/32").stdout
    assert all(part in markdown for part in ("`GET /a`", "| `bulb` | `Bulb` |", "Made of glass", "which was not read"))
    assert (other.hits, "/logout" in site.paths, site.paths.count("/s.yaml")) == ([], False, 1)


def test_the_spec_is_fetched_under_the_jobs_rules(serve, site, product, no_browser):
    other = serve({"/spec.json": data(api_spec())})
    site.routes |= {"/far": redoc(other.url("/spec.json")), "/robots.txt": text("User-agent: *\nDisallow: /spec")}
    secret = ("--headers", '{"X-Key": "secret"}')
    assert product.run("scrape", site.url("/far"), *secret).returncode == 1
    assert product.crawl(site.url("/docs/api")).rows == []
    assert (other.hits, "/spec.json" in site.paths) == ([], False)
    assert HEADING in product.run("scrape", site.url("/far"), "--allow-net", "127.0.0.1/32", *secret).stdout
    assert HEADING in product.crawl(site.url("/docs/api"), *secret, robots=False).rows[0]["markdown"]
    assert [hit.headers.get("x-key") for hit in other.hits + site.hits if hit.path == "/spec.json"] == [None, "secret"]


def test_a_recrawl_and_the_cache_follow_the_spec_and_not_its_viewer(site, product, no_browser):
    unchanged = Answer(redoc("/spec.json"), headers={"ETag": '"1"'})
    site.routes["/docs/api"] = lambda hit: Answer(status=304) if "if-none-match" in hit.headers else unchanged
    product.crawl(site.url("/docs/api"), since="last")
    site.routes["/spec.json"] = data(api_spec(info={"title": "Lamp API", "version": "2"}))
    [row] = product.crawl(site.url("/docs/api"), since="last").rows
    assert "+**Version:** 2" in row["diff"]["text"]
    site.hits.clear()
    assert product.crawl(site.url("/docs/api"), cache=600).rows[0]["markdown"] == row["markdown"]
    assert site.page_paths == []
    product.run("export", "last", "-o", "out.warc")
    assert b"switchLamp" not in (product.folder / "out.warc").read_bytes()


def test_a_job_that_is_stopped_on_the_way_to_the_spec_is_resumed(site, product, no_browser):
    gate = Gate()
    site.routes |= {"/docs/api": redoc("/moved"), "/moved": gate.before(redirect("/spec.json"))}
    process = product.start("crawl", site.url("/docs/api"))
    wait_until(lambda: gate.held)
    process.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(1)
    gate.open()
    assert (process.communicate()[0], product.report()["status"]) == ("", "stopped")
    assert HEADING in product.run("resume", "last").stdout


@pytest.mark.parametrize(
    "html",
    [
        SWAGGER_UI + "<script>SwaggerUIBundle({url: '/spec' + '.json', dom_id: '#swagger-ui'})</script>",
        '<!doctype html><div id=a></div><script src="/redoc.js"></script>'
        "<script>Redoc.init('/spec' + '.json', {}, document.getElementById('a'))</script>",
    ],
    ids=["swagger-ui", "redoc"],
)
def test_a_browser_finds_a_spec_whose_url_is_computed(site, product, html):
    site.routes["/docs/api"] = html
    [row] = product.crawl(site.url("/docs/api")).rows
    assert row["fetched_with"] == "browser"
    assert row["markdown"] == product.run("scrape", site.url("/spec.json")).stdout.rstrip()


def test_a_screenshot_shows_the_viewer_and_the_markdown_its_spec(site, product):
    row = json.loads(product.run("scrape", site.url("/docs/api"), "--formats", "markdown,screenshot").stdout)
    assert row["screenshot"]
    assert HEADING in row["markdown"]


def test_a_viewer_whose_spec_fails_is_not_taken_for_whole(site, product):
    site.routes["/spec.json"] = Answer("No", 400)
    done = product.run("scrape", site.url("/docs/api"))
    assert (done.returncode, "which it is read with, could not be loaded: HTTP 400" in done.stderr) == (3, True)


def test_a_viewer_that_answers_every_path_is_returned(site, product, no_browser):
    site.fallback = lambda hit: None if hit.path.endswith((".txt", ".xml")) else redoc("/spec.json")
    crawled = product.crawl(site.url("/"))
    assert (crawled.status, crawled.paths) == (0, ["/"])
