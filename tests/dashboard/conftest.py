"""One server, one browser and one crawl of the shop serve all the tests."""

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from crawlproject.net.browser_path import browser_path
from tests.dashboard.shop import shop_routes
from tests.support.server import shared_server
from tests.support.sites import Site
from tests.webhooks.receivers import Receiver

_PATIENCE_MS = 60_000


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with shared_server(tmp_path_factory.mktemp("dashboard")) as server:
        yield server


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="package")
def shop():
    site = Site(shop_routes())
    yield site
    site.close()


@pytest.fixture(scope="package")
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.close()


@pytest.fixture(scope="package")
def crawled(server, shop, receiver):
    """The dashboard's path to a job that has a schema and a webhook."""
    job = server.crawl(url=shop.url(), schema=["title", "price"], webhook=receiver.url)
    assert job["status"] == "completed"
    return f"/jobs/{job['id']}"


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: while Playwright runs, no other test could start an event loop."""
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path(None))
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def signed_in(browser, server):
    page = browser.new_page(base_url=server.url, permissions=["clipboard-read", "clipboard-write"])
    page.set_default_timeout(_PATIENCE_MS)
    page.goto(server.sign_in_url)
    return page


@pytest.fixture
def tab(signed_in):
    """A test fails if a script throws, or if the page does anything that its policy forbids."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
    }
    for event, listener in listeners.items():
        signed_in.on(event, listener)
    yield signed_in
    for event, listener in listeners.items():
        signed_in.remove_listener(event, listener)
    assert faults == []
