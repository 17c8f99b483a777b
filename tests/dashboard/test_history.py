import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

from crawlproject.store.database import Database
from tests.dashboard.controls import button, fill, link, tab_to
from tests.dashboard.stored_jobs import stored_job
from tests.webhooks.receivers import Receiver


@pytest.fixture(scope="module")
def store(server):
    with Database(server.product.home) as database:
        yield database


@pytest.fixture(scope="module")
def oldest(store):
    """A job that lies behind more than a page of another site's."""
    job = stored_job(store, [("https://www.rare.test/caf%C3%A9/", "# Rare")])
    for number in range(55):
        stored_job(store, [(f"https://common.test/{number}", "# Common")])
    return job


def test_jobs_are_searched_and_filtered_beyond_the_first_page(tab, server, oldest):
    titles = tab.locator(".jobs .title")
    tab.goto("/jobs")
    tab_to(tab, tab.get_by_label("Search"))
    tab.keyboard.insert_text("RARE café")
    expect(titles).to_have_text(["www.rare.test/café/"])
    tab.get_by_label("Status").select_option("failed")
    expect(tab.get_by_text("No job matches")).to_be_visible()
    tab.get_by_label("Status").select_option("completed")
    fill(tab, Search="", Site="rare.test")
    expect(titles).to_have_text(["www.rare.test/café/"])
    fill(tab, Site="not a site")
    expect(tab.locator("#jobs")).to_contain_text("is not a web address")

    for query in ({"q": "RARE café"}, {"site": "rare.test", "status": "completed"}, {"q": oldest.id[:10]}):
        assert [job["id"] for job in server.api.get("/jobs", params=query).json()["jobs"]] == [oldest.id]
    assert server.api.get("/jobs", params={"schedule": "unknown"}).status_code == 404


def test_deleting_leads_back_to_the_same_page_of_the_list(tab, oldest):
    titles = tab.locator(".jobs .title")
    tab.goto("/jobs?site=common.test")
    link(tab, "Older jobs").click()
    expect(titles).to_have_count(5)
    address = tab.url
    titles.first.click()
    button(tab, "Delete").click()
    button(tab, "Delete for good").click()
    expect(titles).to_have_text([f"common.test/{number}" for number in (3, 2, 1, 0)])
    assert tab.url == address


def test_an_ended_jobs_page_follows_its_undelivered_events(tab, server, shop):
    gate = threading.Event()
    with closing(Receiver(lambda post: gate.wait() and (410 if b"crawl.completed" in post.body else 200))) as receiver:
        try:
            tab.goto(f"/jobs/{server.crawl(url=shop.url('/shop/can'), depth=0, webhook=receiver.url)['id']}/data")
            button(tab, "Delete").click()
            question = tab.get_by_role("dialog", name="Delete").locator("p")
            expect(question).to_contain_text("Its webhook has yet to get 3 events, which will be lost.")
            button(tab, "Keep it").click()
        finally:
            gate.set()
        expect(tab.get_by_text("1 webhook event could not be delivered")).to_be_visible()
    button(tab, "Delete").click()
    expect(question).to_contain_text("Its webhook has yet to get 1 event,")


def test_an_idle_list_shows_a_job_that_was_started_elsewhere(tab, store):
    tab.goto("/jobs?site=late.test")
    expect(tab.get_by_text("No job matches")).to_be_visible()
    stored_job(store, [("https://late.test/", "# Late")])
    expect(tab.locator(".jobs .title")).to_have_text(["late.test/"])
