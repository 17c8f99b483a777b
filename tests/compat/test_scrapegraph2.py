import importlib
import sys

import httpx
import pytest

from tests.compat.sites import HERB_SCHEMA, HERBS, NOT_ALLOWED, herb, paths, until
from tests.data_jobs.scripted import SCHEMA, Raw, read_ware, ware, ware_page
from tests.support.provision import SCRAPEGRAPH_2
from tests.support.sites import page

sys.path.append(str(SCRAPEGRAPH_2.parent))
sgai = importlib.import_module(SCRAPEGRAPH_2.name)


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("SGAI_API_URL", f"{server.url}/api")
    with sgai.ScrapeGraphAI(api_key=server.key) as client:
        yield client


def data_of(result):
    assert (result.status, result.error) == ("success", None)
    return result.data


def ended(client, job_id):
    return until(lambda: data_of(client.crawl.get(job_id)), lambda crawl: crawl.status != "running")


def crawl(client, url, **options):
    return ended(client, data_of(client.crawl.start(url, **options)).id)


def test_scrape_with_the_sdks_defaults_and_its_history(client, site):
    config = sgai.FetchConfig(cookies={"a": "b"}, headers={"X-Team": "green"}, timeout=29_000)
    scraped = data_of(client.scrape(site.url("/herbs/mint"), fetch_config=config, content_type="text/html"))
    [markdown] = scraped.results["markdown"]["data"]
    assert ("# Mint" in markdown, "Back home" in markdown, scraped.metadata.content_type) == (True, True, "text/html")
    assert (site.hits[-1].headers["cookie"], site.hits[-1].headers["x-team"]) == ("a=b", "green")
    assert data_of(client.history.get(scraped.id)).result["results"] == scraped.results


def test_scrape_in_several_formats(client, site):
    formats = [
        sgai.MarkdownFormatConfig(mode="reader"),
        sgai.HtmlFormatConfig(),
        sgai.LinksFormatConfig(),
        sgai.ImagesFormatConfig(),
        sgai.JsonFormatConfig(schema=HERB_SCHEMA),
        sgai.ScreenshotFormatConfig(),
    ]
    scraped = data_of(client.scrape(site.url("/herbs/mint"), formats=formats))
    found = {name: result["data"] for name, result in scraped.results.items()}
    assert found["markdown"][0].startswith("# Mint\n")
    assert '<nav><a href="/">Back home</a></nav>' in found["html"][0]
    assert (found["links"], found["images"]) == ([site.url()], [site.url("/Mint.png")])
    assert found["json"] == {"name": "Mint", "price": 2.5}
    assert httpx.get(found["screenshot"]["url"]).content.startswith(b"\x89PNG")
    assert 320 <= found["screenshot"]["width"] <= 3840
    assert scraped.warnings == ["The screenshot is the whole page, in PNG."]


def test_a_summary_and_the_main_contents_html(client, site, model, monkeypatch):
    def summarize(request):
        return {"reading": ["summary"]} if request.is_plan else {"data": {"summary": "Mint likes a sunny window."}}

    monkeypatch.setattr(model, "script", summarize)
    formats = [sgai.SummaryFormatConfig(), sgai.HtmlFormatConfig(mode="prune")]
    found = data_of(client.scrape(site.url("/herbs/mint"), formats=formats)).results
    assert found["summary"]["data"] == "Mint likes a sunny window."
    assert ("<h1>Mint</h1>" in found["html"]["data"][0], "Back home" in found["html"]["data"][0]) == (True, False)


def test_extract_from_a_url_or_a_given_page(client, serve, model):
    url = serve({"/": ware_page(3).replace("<main", "<nav><a href='/a'>Boilerplate</a></nav><main")}).url()
    for source, sees_boilerplate in (
        ({"url": url}, True),
        ({"url": url, "mode": "reader"}, False),
        ({"html": ware_page(3)}, False),
        ({"markdown": "# Basket\n\nWeaver D3\n\nweighs 103.5 g"}, False),
    ):
        extracted = data_of(client.extract("The weaver and the weight", **source))
        assert (extracted.json_data, extracted.usage.prompt_tokens) == (ware(3), 200)
        assert ("Boilerplate" in model.requests[-1].material) == sees_boilerplate


def test_a_model_that_fails_is_no_success(client, serve, model, monkeypatch):
    def refuse(request):
        return read_ware(request) if request.is_plan else Raw({"error": {"message": "No credit"}}, 402)

    monkeypatch.setattr(model, "script", refuse)
    url, formats = serve({"/": ware_page(3)}).url(), [sgai.JsonFormatConfig(prompt="All", schema=SCHEMA)]
    assert client.extract("All", html=ware_page(3)).error == "HTTP 424: model_rejected: HTTP 402: No credit"
    assert client.scrape(url, formats=formats).error == "HTTP 424: model_rejected: HTTP 402: No credit"
    done = crawl(client, url, formats=[*formats, sgai.MarkdownFormatConfig()])
    [failed] = data_of(client.crawl.pages(done.id)).data
    assert (failed.status, list(failed.scrape.results), list(failed.scrape.errors)) == (
        "failed",
        ["markdown"],
        ["json"],
    )
    assert "No credit" in done.reason


def test_crawl_its_pages_and_delete(client, site, http):
    done = crawl(client, site.url())
    listed = ["/", "/herbs/", "/blog/", "/about", *HERBS, "/blog/spring", "/gone"]
    assert (done.status, done.total, done.finished) == ("completed", 9, 9)
    assert paths(each.url for each in done.pages) == listed
    basil, gone = done.pages[4], done.pages[-1]
    assert (basil.title, basil.depth, basil.parent_url, basil.links) == ("Basil", 2, site.url("/herbs/"), [site.url()])
    assert (gone.status, gone.error) == ("failed", "HTTP 404")
    pages, cursor = [], 0
    while cursor is not None:
        part = data_of(client.crawl.pages(done.id, cursor=int(cursor), limit=4))
        pages, cursor = pages + part.data, part.pagination.next_cursor
    assert paths(each.url for each in pages) == listed
    assert "# Basil" in pages[4].scrape.results["markdown"]["data"][0]
    entry = data_of(client.history.get(basil.scrape_ref_id))
    assert (entry.request_parent_id, entry.result["results"]) == (done.id, pages[4].scrape.results)
    # The same path without that vendor's header is Spidra's.
    assert http.get(f"/api/crawl/{done.id}").json()["code"] == "NOT_FOUND"
    assert data_of(client.crawl.delete(done.id)) == {"ok": True}
    assert client.crawl.get(done.id).error.startswith("HTTP 404: there is no crawl")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"include_patterns": ["/her*"], "exclude_patterns": ["**/basil/**"], "max_pages": 2}, ["/herbs/", HERBS[1]]),
        ({"exclude_patterns": ["*/blog"], "max_links_per_page": 2}, ["/", "/herbs/", "/about", *HERBS[:2]]),
    ],
)
def test_which_pages(client, site, options, expected):
    assert paths(each.url for each in crawl(client, site.url(), **options).pages) == expected


def test_stop_and_resume(client, stalled):
    job_id = data_of(client.crawl.start(stalled.url)).id
    stalled.wait_for_crawl()
    assert data_of(client.crawl.stop(job_id)) == {"ok": True}
    assert data_of(client.crawl.get(job_id)).status == "paused"
    stalled.release()
    assert data_of(client.crawl.resume(job_id)) == {"ok": True}
    done = ended(client, job_id)
    assert (done.status, paths(each.url for each in done.pages)) == ("completed", ["/", "/slow", "/last"])


def test_what_cannot_be_honoured_is_refused_by_name(client, serve):
    url = serve({"/": page("Start"), "/mint": herb("Mint", 1)}).url()
    fetching, both = sgai.FetchConfig, [sgai.SummaryFormatConfig(), sgai.JsonFormatConfig(prompt="All")]
    for result, cause in (
        (client.scrape(url, formats=[sgai.BrandingFormatConfig()]), "formats: branding: is not supported"),
        (client.scrape(url, formats=[sgai.ScreenshotFormatConfig(width=800)]), "formats.screenshot.width: is not"),
        (client.scrape(url, formats=[sgai.JsonFormatConfig(mode="reader")]), "formats: json.mode: can only be"),
        (client.scrape(url, formats=both), "formats: summary: cannot be combined"),
        (client.scrape(url, fetch_config=fetching(mock=True)), "fetchConfig: mock: is not supported"),
        (client.scrape(url, fetch_config=fetching(country="de")), "fetchConfig.country: "),
        (client.scrape(url, fetch_config=fetching(mode="fast", scrolls=2)), "fetchConfig: scrolls: needs a browser"),
        (client.scrape(url, processors=[sgai.PdfProcessor()]), "processors.0: maxPages: can only be -1"),
        (client.scrape(url, allowed_types=["application/pdf"]), "allowedTypes: the page is text/html"),
        (client.scrape(NOT_ALLOWED), "url: "),
        (client.extract("All", url=url, html="<p>"), "url: give exactly one of"),
        (client.crawl.start(url, allowed_types=["text/html"]), "allowedTypes: is not supported"),
        (client.crawl.start(url, fetch_config=fetching(timeout=5000)), "fetchConfig.timeout: only a scrape"),
    ):
        assert result.error.startswith(f"HTTP 400: {cause}")
    assert sgai.ScrapeGraphAI(api_key="wrong").scrape(url).error.startswith("Invalid or missing API key")
