"""A job's pages say what is so: its changes, the reader, the buttons, the answers and the downloads."""

import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from crawlproject.server.dashboard.markdown import render_markdown
from crawlproject.store.archives.archive import Archive
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from tests.dashboard.controls import button, link
from tests.dashboard.test_accessibility import assert_usable
from tests.support.product import read_rows, wait_until
from tests.support.sites import Answer, Site, page, sitemap, text
from tests.webhooks.receivers import Receiver

_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
_PAGE = "/functions-string.html"


def finished(tab):
    expect(tab.locator("#status")).to_have_text("Completed")


def downloaded(tab, group, name):
    with tab.expect_download() as download:
        tab.get_by_role("navigation", name=group, exact=True).get_by_role("link", name=name, exact=True).click()
    return read_rows(download.value.path())


def ask(tab, url):
    tab.get_by_label("URL of the missing page").fill(url)
    button(tab, "Explain").click()
    return tab.locator("#answer")


def test_the_changes_say_what_was_not_checked_and_mark_the_changed_words(tab, server, serve):
    words = " ".join(f"word{number}" for number in range(600))

    def essay(verb):
        return page("Essay", body=f'<p class="long">{words} it {verb} here {words}</p>')

    paths = ["/essay", "/busy", "/a", "/b", "/c", "/d"]
    site = serve(
        {"/": page("Home", *paths), **{path: page(f"Part {path}") for path in paths}, "/essay": essay("rains")}
    )
    parameters = {"url": site.url(), "selectors": {"body": "p.long"}, "since": "last", "changes_only": True}
    first = server.crawl(**parameters, max_pages=5)["id"]

    site.routes |= {"/essay": essay("snows"), "/busy": Answer(status=403)}
    second = server.crawl(**parameters)["id"]
    tab.goto(f"/jobs/{second}/changes")
    expect(tab.locator(".changes .badge")).to_have_text(["Changed", "First checked", "First checked"])
    expect(tab.locator(".legend")).to_contain_text("0 new")
    for part in (".diff", ".changes dd"):
        expect(tab.locator(f"{part} :is(del, ins)")).to_have_text(["rains", "snows"])
        assert len(tab.locator(part).inner_text()) < 1000
    unchecked = tab.get_by_role("region", name="1 earlier page could not be checked")
    expect(unchecked.get_by_role("link")).to_contain_text("/busyFailed: HTTP 403")
    assert_usable(tab)
    tab.goto(f"/jobs?q={second}")
    link(tab, "Up to 2 new, 1 changed").click()
    tab.wait_for_url("**/changes")

    server.api.delete(f"/jobs/{first}").raise_for_status()
    tab.reload()
    expect(tab.get_by_role("heading", name=f"Since job {first} (deleted)").get_by_role("link")).to_have_count(0)
    tab.goto(f"/jobs/{first}")
    expect(tab.locator("#failure")).to_have_text("There is no such job. It may have been deleted.")

    few = server.crawl(**parameters, max_pages=2)["id"]
    tab.goto(f"/jobs/{few}/changes")
    expect(tab.get_by_text("No change among the 2 pages checked")).to_be_visible()
    expect(tab.get_by_text("Not reached, as the job reached its page limit")).to_have_count(5)
    assert len(server.api.get(f"/jobs/{few}/report").json()["unchecked"]) == 5
    link(tab, "Pages").click()
    expect(tab.locator(".stats div").first).to_have_text("Checked2")
    expect(tab.get_by_text("No page is new or changed")).to_be_visible()
    link(tab, "Data").click()
    button(tab, "Re-extract").click()
    expect(tab.get_by_role("row", name="/essay")).to_contain_text("word1 word2")

    site.routes["/"] = Answer(status=403)
    tab.goto(f"/jobs/{server.crawl(**parameters)['id']}/changes")
    expect(tab.get_by_text("Nothing could be checked")).to_be_visible()
    expect(tab.get_by_role("region", name="7 earlier pages could not be checked")).to_be_visible()

    site.routes |= {"/": page("Home", *paths), "/busy": page("Part /busy")}
    latest = server.crawl(**parameters)["id"]
    tab.goto(f"/jobs/{latest}/changes")
    expect(tab.get_by_text("Nothing has changed")).to_be_visible()

    # An archived run shows the same, and can be corrected.
    with Database(server.product.home) as database:
        wait_until(Archive(database, JobStore(database).find(second)).exists)
    tab.goto(f"/jobs/{second}/changes")
    expect(unchecked.get_by_role("link")).to_contain_text("/busyFailed: HTTP 403")
    link(tab, "Data").click()
    tab.get_by_role("row", name="/essay").get_by_title("Correct body").click()
    tab.get_by_label("The right value").fill("Essay")
    button(tab, "Correct the column").click()
    expect(tab.get_by_role("row", name="/essay").get_by_role("cell")).to_have_text(["Essay"])
    expect(tab.get_by_text("own selectors or examples give body")).to_be_visible()


def test_held_back_removals_are_named_and_accepted(tab, server, serve):
    paths = [f"/{name}" for name in ("oak", "elm", "ash", "fir", "yew")]
    site = serve({"/": page("Trees", *paths), **{path: page(path[1:]) for path in paths}})
    server.crawl(url=site.url(), since="last")
    site.routes["/"] = page("Trees", "/oak")
    tab.goto(f"/jobs/{server.crawl(url=site.url(), since='last')['id']}")
    expect(button(tab, "Retry failed pages")).to_have_count(0)
    expect(tab.locator("#notes")).not_to_contain_text("crawlproject")
    link(tab, "See which").click()
    expect(tab.get_by_role("region", name="4 removals held back").get_by_role("link")).to_have_count(4)
    button(tab, "Accept 4 removals").click()
    button(tab, "Accept").click()
    expect(button(tab, "Accept 4 removals")).to_have_count(0)
    finished(tab)
    link(tab, "Changes").click()
    expect(tab.locator(".changes .badge.is-removed")).to_have_count(4)


def test_retry_is_offered_just_where_it_can_help(tab, server, serve):
    site = serve({"/": page("Home", "/gone", "/members"), "/members": Answer(status=401), "/far": page("Far")})
    job = server.crawl(url=site.url(), headers={"Authorization": "Bearer old"})
    assert job["counts"]["failed"] == 2
    tab.goto(f"/jobs/{job['id']}")
    expect(button(tab, "Retry failed pages")).to_have_count(0)

    site.routes |= {
        "/": page("Home"),
        "/robots.txt": text(""),
        "/sitemap.xml": Answer(status=503, headers={"Retry-After": "0"}),
    }
    # It answers every unknown address with a page, as an app does.
    site.fallback = lambda hit: page("Home")
    tab.goto(f"/jobs/{server.crawl(url=site.url())['id']}")
    site.routes["/sitemap.xml"] = sitemap(site.url("/far"))
    button(tab, "Retry failed pages").click()
    expect(link(tab, "Far")).to_be_visible()
    finished(tab)
    expect(button(tab, "Retry failed pages")).to_have_count(0)


def test_a_running_merge_downloads_its_pages_and_why_follows_the_job(tab, server, serve):
    gate = threading.Event()
    # The first rows wait until the site's profile is known.
    parts = {f"/{letter}": page(f"Part {letter}") for letter in "abcdefghijklmnop"}
    site = serve({"/": page("Home", *parts, "/secret.html", "/slow"), **parts})
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /secret")
    site.routes["/slow"] = lambda hit: gate.wait() and page("Slow")
    job = server.create(url=site.url(), selectors={"name": "h1"}, merge=True, formats="none")
    try:
        tab.goto(f"/jobs/{job}/how")
        expect(tab.get_by_text("Download by page so far")).to_be_visible()
        assert downloaded(tab, "Downloads", "JSONL")[0]["data"] == {"name": "Home"}
        expect(ask(tab, "slow")).to_contain_text("is waiting")
    finally:
        gate.set()
    expect(tab.locator("#answer")).to_contain_text("was returned")
    assert len(downloaded(tab, "Downloads", "JSONL")) == 18
    assert [row["pages"] for row in downloaded(tab, "Downloads of the merged data", "JSONL")] == [18]

    again = server.wait(server.api.post(f"/jobs/{job}/extract", json={}).json()["id"])["id"]
    tab.goto(f"/jobs/{again}/how")
    expect(ask(tab, "secret.html")).to_contain_text(f"{site.url('/secret.html')} was skipped (robots_txt)")
    expect(ask(tab, "other.php")).to_contain_text(f"{site.url('/other.php')} was never seen")
    expect(ask(tab, "example.com")).to_contain_text("https://example.com/ was never seen")
    server.api.delete(f"/jobs/{job}").raise_for_status()
    expect(ask(tab, "secret.html")).to_contain_text("which has been deleted")
    expect(link(tab, job)).to_have_count(0)


@pytest.fixture(scope="module")
def long_job(server):
    """Only its last pages have data, and the receiver refuses the event of one of those."""
    paths = [f"/{number}" for number in range(58)]
    site = Site(
        {
            path: page(f"Note {path}", body=f"<p>Entry {path}</p>" + "<q>Late</q>" * (path in paths[55:]))
            for path in paths
        }
    )
    receiver = Receiver(lambda post: 410 if b'/56"' in post.body else 200)
    urls = [site.url(path) for path in paths]
    job = server.crawl(urls=urls, selectors={"quote": "q"}, formats="none", webhook=receiver.url)
    yield f"/jobs/{job['id']}", receiver
    receiver.close()
    site.close()


def test_data_that_starts_late_is_shown(tab, long_job):
    tab.goto(f"{long_job[0]}/data")
    expect(tab.locator(".data tbody th")).to_have_text(["/55", "/56", "/57"])
    expect(tab.get_by_text("55 pages with no data")).to_be_visible()


def test_a_late_failed_delivery_is_flagged_and_sent_again_on_a_phone(tab, long_job):
    path, receiver = long_job
    tab.goto(f"{path}/deliveries")
    expect(tab.locator("#results .chips a")).to_have_text(["All 60", "Delivered 59", "Pending 0", "Failed 1"])
    link(tab, "Pages").click()
    link(tab, "See which, and send them again").click()
    [event_id] = [post.headers["webhook-id"] for post in receiver.posts if b'/56"' in post.body]
    expect(tab.locator(".deliveries tbody tr")).to_contain_text([event_id])
    expect(tab.locator(".deliveries time")).to_have_count(2)
    assert_usable(tab)

    link(tab, "All 60").click()
    link(tab, "Next").click()
    receiver.answer = lambda post: 200
    tab.set_viewport_size({"width": 390, "height": 720})
    row = tab.get_by_role("row", name=event_id)
    box = button(row, "Send again").bounding_box()
    assert box["x"] + box["width"] <= 390
    button(row, "Send again").click()
    expect(row.get_by_role("cell").first).to_have_text("Delivered")
    expect(link(tab, "Failed 0")).to_be_visible()
    tab.set_viewport_size({"width": 1280, "height": 720})


def open_reader(tab, server, serve, html):
    site = serve({_PAGE: html})
    tab.goto(f"/jobs/{server.crawl(urls=[site.url(_PAGE)])['id']}/pages/1")
    article = tab.get_by_role("article")
    expect(article.locator(f"a[href^='{site.url(_PAGE)}']")).to_have_count(0)
    return article


def test_the_reader_shows_our_markup_and_keeps_links_in_the_page(tab, server, serve):
    body = """<p>x<sup>2</sup> in H<sub>2</sub>O, with &lt;br&gt;<sup><a href="#fn1" role="doc-noteref">1</a></sup>.
        See <a href="#sizes">Sizes</a> and <a href="#lost">nothing</a>.</p><h2 id="sizes">Sizes</h2>
        <table><tr><th>Name</th><th>Size</th></tr><tr><td>One<br>Two</td><td>3</td></tr></table>
        <section role="doc-endnotes"><ol><li id="fn1">Ibid</li></ol></section>"""
    article = open_reader(tab, server, serve, page("Notes", body=body))
    expect(article.locator("sup, sub")).to_have_text(["2", "2", "[1]"])
    expect(article.locator("p").first).to_have_text("x2 in H2O, with <br>[1]. See Sizes and nothing.")
    expect(article.locator("td br")).to_have_count(1)
    expect(article.get_by_role("link")).to_have_text(["[1]", "Sizes"])
    link(article, "[1]").click()
    expect(tab.locator(":target")).to_contain_text("Ibid")
    link(article, "Sizes").click()
    expect(tab.locator("h3:has(> :target)")).to_have_text("Sizes")


@pytest.mark.skipif(not _MANUAL.is_dir(), reason="it needs Debian's postgresql-doc-15")
def test_the_reader_on_a_real_manual(tab, server, serve):
    article = open_reader(tab, server, serve, Answer((_MANUAL / _PAGE[1:]).read_bytes()))
    assert "<br>" not in article.inner_text()
    assert article.locator("br").count() > 100
    for words, place in {"Table 9.10": "Table 9.10. Other String Functions", "Section 9.4.1": "9.4.1. format"}.items():
        link(article, words).first.click()
        expect(tab.locator(":target").locator("..")).to_contain_text(place)


def test_other_tags_and_unpaired_ones_stay_text_and_an_unused_note_stays():
    html = render_markdown('<sup>a <sub id="b">c</sub> </code> <u>d</u>', "https://site.test/").html
    assert html.count("<") == 2
    assert "<p>Unused</p>" in render_markdown("[^2]: Unused", "https://site.test/").html
