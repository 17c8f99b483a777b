import re
import threading
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.dashboard.controls import button, link
from tests.dashboard.shop import HOSTILE, HOSTILE_PATH, product
from tests.support.product import read_rows, wait_until
from tests.support.sites import Answer, page


def open_page(tab, crawled, url):
    tab.goto(f"{crawled}/find?{urlencode({'url': url})}")


def test_a_job_is_watched_stopped_and_resumed(tab, server, serve):
    gates = {number: threading.Event() for number in (14, 16)}

    def chapter(hit):
        if hit.path.removeprefix("/").isdigit():
            number = int(hit.path[1:])
            if number in gates:
                gates[number].wait()
            return page(f"Chapter {number}", f"/{min(number + 1, 60)}")
        return None

    tab.goto(f"/jobs/{server.create(url=serve(fallback=chapter).url('/1'), max_pages=55)}")
    status, titles = tab.locator("#status"), tab.locator("#results .title")
    expect(titles.first).to_have_text("Chapter 13")
    expect(tab.locator(".rate rect.is-returned").first).to_be_visible()
    link(tab, "Chapter 12").focus()
    gates[14].set()
    expect(titles.first).to_have_text("Chapter 15")
    expect(link(tab, "Chapter 12")).to_be_focused()

    button(tab, "Stop").click()
    expect(status).not_to_have_text("Running")
    gates[16].set()
    expect(status).to_have_text("Stopped")
    button(tab, "Resume").click()
    expect(tab.get_by_text("The limit of 55 pages was reached")).to_be_visible()
    button(tab, "Resume").click()
    expect(tab.get_by_text("1–50 of 60")).to_be_visible()
    link(tab, "Next").click()
    expect(titles).to_have_text([f"Chapter {number}" for number in range(51, 61)])

    tab.get_by_role("searchbox").fill("chapter")
    expect(titles).to_have_count(30)
    link(tab, "How this crawl worked").click()
    link(tab, "Show more (10 left)").click()
    expect(tab.locator(".tree .dot.is-returned")).to_have_count(60)


def test_search_finds_words_in_titles_urls_text_and_data(tab, crawled):
    tab.goto(crawled)
    for words, title in {
        "ROSEMARY drink": "Watering › How often",
        "clay": "Clay pot",
        "/guides/old/two": "Old two",
    }.items():
        tab.get_by_role("searchbox").fill(words)
        expect(tab.locator("#results .title").first).to_have_text(title)
    tab.get_by_role("searchbox").fill('"price 12.5"')
    expect(tab.locator("#results .excerpt")).to_have_text([re.compile("price: 12.5")])
    tab.locator("#results .title").click()
    expect(tab.get_by_role("region", name="Data")).to_contain_text("Clay pot")
    tab.goto(crawled)
    tab.get_by_role("searchbox").fill("<zz>%")
    expect(tab.get_by_text("No page has “<zz>%”")).to_be_visible()


def test_a_page_shows_its_data_with_sources_and_how_it_was_reached(tab, crawled, shop):
    tab.goto(crawled)
    link(tab, "Data").click()
    expect(tab.get_by_role("row", name="/shop/pot").get_by_role("cell")).to_have_text(["Clay pot", "12.5"])
    link(tab, "/shop/pot").click()
    expect(tab.get_by_role("region", name="Data")).to_contain_text("from json-ld: Product.offers.price")
    expect(tab.locator(".trail li")).to_have_text([f"127.0.0.1:{shop.port}/", "/hub", "/shop/pot"])
    button(tab, "Retry extraction").click()
    expect(tab.get_by_text("Extracted again just now")).to_be_visible()


def test_re_extracting_fetches_nothing(tab, crawled, shop):
    tab.goto(f"{crawled}/data")
    shop.hits.clear()
    tab.get_by_label("What to extract").fill("currency")
    button(tab, "Re-extract").click()
    expect(tab.get_by_role("row", name="/shop/can").get_by_role("cell")).to_have_text(["EUR"])
    assert shop.hits == []


def test_each_download_is_one_click(tab, crawled):
    tab.goto(crawled)
    files = {}
    for choice in tab.get_by_role("navigation", name="Downloads").get_by_role("link").all():
        with tab.expect_download() as download:
            choice.click()
        files[download.value.suggested_filename.partition(".")[2]] = Path(download.value.path())
    assert list(files) == ["markdown.zip", "jsonl", "json", "csv", "zip", "llms.zip", "warc.gz"]
    assert len(read_rows(files["jsonl"])) == 11


def test_how_the_crawl_worked(tab, crawled, shop):
    tab.goto(f"{crawled}/how")
    site = tab.get_by_role("region", name="The site")
    expect(site.get_by_role("img").first).to_have_accessible_name("11 returned, 2 skipped, 1 failed")
    expect(site.locator(".name.is-failed")).to_have_text("gone")
    site.get_by_text("private/").click()
    expect(site.locator(".name.is-skipped")).to_have_text(["plans", "manual.zip"])
    tab.get_by_text("Robots.txt forbids it").click()
    expect(tab.get_by_role("region", name="Skipped, by reason").get_by_role("link")).to_have_text(
        shop.url("/private/plans")
    )
    for url, answer in {
        shop.url("/private/plans"): "robots.txt forbids it",
        "/nowhere": "was never seen",
        "ftp://x": "is not a web address",
        "/hub": "was returned",
    }.items():
        tab.get_by_label("URL of the missing page").fill(url)
        button(tab, "Explain").click()
        expect(tab.locator("#why")).to_contain_text(answer)
    link(tab, "Read the page").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("Hub")


def test_crawled_text_stays_text_and_loads_nothing_unasked(tab, server, crawled, shop):
    requested = []
    tab.on("request", listener := lambda request: requested.append(request.url))
    hostile = urlencode({"url": shop.url(HOSTILE_PATH)})
    for view in ("", "?q=hacked", "/data", f"/how?{hostile}", "/deliveries", f"/find?{hostile}"):
        tab.goto(crawled + view)
        expect(tab.locator("main")).to_contain_text(re.compile("(<|%3C)script(>|%3E)window.hacked"))
        expect(tab.locator("main :is(script, img)")).to_have_count(0)
    expect(tab.get_by_role("heading", level=1)).to_have_text(HOSTILE)

    open_page(tab, crawled, shop.url("/notes.md"))
    article = tab.get_by_role("article")
    expect(article.locator("script, img, [style]")).to_have_count(0)
    expect(article.get_by_role("link")).to_have_text(["fine"])
    assert tab.evaluate("window.hacked") is None
    assert [url for url in requested if not url.startswith(server.url)] == []
    tab.remove_listener("request", listener)

    assert "/pixel.png" not in shop.paths
    link(tab, "Load 1 image").click()
    expect(article.locator("img")).to_have_count(1)
    wait_until(lambda: "/pixel.png" in shop.paths)


def test_retry_run_again_changes_and_delete(tab, server, serve):
    site = serve({"/": page("Home", "/pot", "/old", "/busy"), "/pot": product("Pot", 12), "/old": page("Old")})
    site.routes["/busy"] = Answer(status=500)
    job = server.crawl(url=site.url(), schema={"price": "number"}, headers={"X-Pass": "word"})
    tab.goto("/jobs")
    link(tab, job["id"]).click()
    site.routes["/busy"] = page("Busy")
    button(tab, "Retry failed pages").click()
    expect(link(tab, "Busy")).to_be_visible()
    expect(tab.locator("#status")).to_have_text("Completed")

    site.routes |= {"/pot": product("Pot", 14), "/old": None}
    site.hits.clear()
    button(tab, "Run again").click()
    expect(tab.locator(".changes .badge")).to_have_text(["Changed", "Removed"])
    expect(tab.locator(".diff :is(.is-removed, .is-new)")).to_have_text(["- It costs €12.", "+ It costs €14."])
    expect(tab.locator(".changes dd")).to_have_text("12 → 14")
    assert {hit.headers.get("x-pass") for hit in site.hits if hit.path == "/pot"} == {"word"}
    link(tab, "Removed").click()
    expect(tab.get_by_text("This page is gone from the site")).to_be_visible()

    tab.goto(f"/jobs/{job['id']}")
    button(tab, "Delete").click()
    button(tab, "Delete for good").click()
    expect(tab.get_by_role("heading", name="Jobs")).to_be_visible()
    assert server.api.get(f"/jobs/{job['id']}").status_code == 404


def test_a_delivery_is_sent_again(tab, crawled, receiver):
    tab.goto(crawled)
    link(tab, "Webhook deliveries").click()
    expect(tab.locator("#results .badge")).to_have_text(["Delivered"] * 13)
    row = tab.get_by_role("row", name="crawl.completed")
    button(row, "Send again").click()
    expect(row.get_by_role("cell").nth(1)).to_have_text("2")
    assert receiver.types.count("completed") == 2


def test_edit_as_new_fills_the_form(tab, crawled, shop):
    tab.goto(crawled)
    link(tab, "Edit as new").click()
    expect(tab.get_by_label("Website")).to_have_value(shop.url())
    expect(tab.locator("#snippets")).to_contain_text('["title", "price"]')
    expect(tab.locator("#crawl .notice")).to_contain_text("webhook")


def test_edit_as_new_loses_no_parameter(tab, server, shop):
    parameters = {"url": shop.url("/shop/pot"), "depth": 0, "breadth": 3, "sitemap": "include", "since": "last"}
    parameters |= {"changes_only": True, "schema": "auto", "prompt": "In euros", "max_model_calls": 0, "cache": "90m"}
    parameters |= {"formats": ["chunks"], "chunk_size": 700, "markdown_engine": "markdownify", "delay": 0.25}
    job = server.crawl(**parameters)
    tab.goto(f"/?like={job['id']}")
    button(tab, "Start crawl").click()
    tab.wait_for_url("**/jobs/*")
    assert server.wait(tab.url.rpartition("/")[2])["parameters"] == job["parameters"]


@pytest.mark.parametrize(
    ("parameters", "view", "words"),
    [
        ({"url": "/", "instruction": "the guides"}, "/how", "You asked for"),
        (
            {"url": "/shop/pot", "schema": {"offers": [{"price": "number"}]}, "merge": True},
            "/data",
            "All pages, merged",
        ),
        ({"url": "/guides/", "formats": "none", "since": "last"}, "/changes", "no earlier run"),
        ({"urls": ["/hub", "/gone"]}, "/how", "The listed pages"),
        ({"url": "/gone"}, "", "Retry once that is mended"),
    ],
)
def test_every_view_of_every_kind_of_job_opens(client, server, shop, parameters, view, words):
    start = (
        {"url": shop.url(parameters["url"])} if "url" in parameters else {"urls": [*map(shop.url, parameters["urls"])]}
    )
    job = server.crawl(**parameters | start)
    client.get(server.sign_in_url)
    views = ["", "?q=e", "/data", "/how", "/changes", "/deliveries", *["/pages/1"] * bool(job["counts"]["returned"])]
    replies = {path: client.get(f"/jobs/{job['id']}{path}") for path in views}
    assert {path: reply.status_code for path, reply in replies.items()} == dict.fromkeys(views, 200)
    assert words in replies[view].text
    assert client.get("/", params={"like": job["id"]}).status_code == 200
