"""The dashboard of a server as it is deployed: on PostgreSQL, with a language model and an HTTPS webhook receiver."""

import json
from contextlib import closing

import pytest
import trustme
from playwright.sync_api import expect

from tests.dashboard.controls import button, link
from tests.data_jobs.scripted import Endpoint, read_ware, shop, ware
from tests.net.stand_ins import server_context
from tests.support.postgres import postgres  # noqa: F401
from tests.support.product import Product
from tests.support.server import Server
from tests.support.sites import Site


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def model():
    with closing(Endpoint(read_ware)) as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def deployed(tmp_path_factory, postgres, authority, model):  # noqa: F811
    folder = tmp_path_factory.mktemp("deployed")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    with closing(Product(folder)) as product:
        product.environment |= model.environment
        product.environment |= {
            "CRAWLPROJECT_DATABASE_URL": postgres.new_database(),
            "SSL_CERT_FILE": str(folder / "ca.pem"),
        }
        with closing(Server(product)) as server:
            yield server
    assert "Traceback" not in server.log, server.log
    assert not list(product.home.glob("*.sqlite*")) + list(product.home.glob("*.db"))


@pytest.fixture
def tab(tab, deployed):
    tab.goto(deployed.sign_in_url)
    return tab


def test_a_model_extracts_a_cell_is_corrected_and_events_arrive_over_https(tab, deployed, model, authority, serve):
    site = serve(shop(4))
    with closing(Site({"/hook": "taken"}, tls=server_context(authority, "127.0.0.1"))) as receiver:
        tab.get_by_label("Website").fill(site.url())
        tab.get_by_label("What to extract").fill("Tell me who wove each basket and what it weighs.")
        tab.get_by_text("Options", exact=True).click()
        tab.locator("[name=webhook]").fill(receiver.url("/hook"))
        button(tab, "Start crawl").click()
        expect(tab.locator("#status")).to_have_text("Completed")
        link(tab, "Webhook deliveries").click()
        link(tab, "Delivered 7").click()
        expect(tab.locator("#results .badge")).to_have_text(["Delivered"] * 7)
        events = [json.loads(hit.body) for hit in receiver.hits]
        assert [event["type"] for event in events] == ["crawl.started", *["crawl.page"] * 5, "crawl.completed"]

        link(tab, "Data").click()
        data_tab = tab.url
        row = tab.get_by_role("row", name="/wares/2")
        expect(row.get_by_role("cell")).to_have_text([str(value) for value in ware(2).values()])
        calls = len(model.requests)
        assert calls > 0
        row.get_by_title("Correct alpha").click()
        tab.get_by_label("The right value").fill("C2")
        button(tab, "Correct the column").click()
        expect(tab.get_by_role("row", name="/wares/3").get_by_role("cell")).to_have_text(["D3", "103.5"])
        button(tab, "Keep for this site’s next runs").click()
        expect(tab.get_by_text("Kept for this site’s next runs")).to_be_visible()
        assert len(model.requests) == calls

        tab.goto(data_tab)
        site.routes["/wares/0"] = None
        button(tab, "Run again").click()
        expect(tab.locator(".changes .badge")).to_have_text(["Changed"] * 3 + ["Removed"])
        expect(tab.locator(".changes dd").first).to_have_text("Weaver B1 → B1")
        link(tab, "How this crawl worked").click()
        expect(tab.locator(".tree .is-failed").first).to_be_visible()
        link(tab, "Pages").click()
        tab.get_by_role("searchbox").fill("willow")
        expect(tab.locator("#results mark").first).to_have_text("willow")
        link(tab, "Jobs").click()
        expect(tab.locator("main .badge.is-completed")).to_have_count(3)
