from contextlib import closing

import httpx

import crawlproject
from tests.health.shop import FEE, SELECTORS, items, stock
from tests.health.test_stale_sites import SCHEMA, file  # noqa: F401
from tests.mcp_server.agent import Agent, by_http
from tests.support.product import wait_until
from tests.support.server import Server
from tests.webhooks.receivers import Receiver


def test_the_server_tells_of_a_broken_field_in_every_interface(product, site, file):  # noqa: F811
    with closing(Server(product)) as server, closing(Receiver()) as receiver:
        asked = {"url": site.url(), "schema": SCHEMA, "since": "last"}
        assert server.crawl(**asked)["fields"]["cost_code"]["sources"] == {"prepared": 6}
        stock(site, items(range(6), lambda n: FEE))
        job = server.crawl(**asked, webhook=receiver.url)
        broken = job["broken_fields"]
        assert (job["complete"], job["fields"]["cost_code"]["distinct"], list(broken)) == (False, 1, ["cost_code"])
        assert server.api.get(f"/jobs/{job['id']}/report").json()["broken_fields"] == broken
        assert [row["url"] for row in server.pages(job["id"])] == [site.url()]

        wait_until(lambda: "completed" in receiver.types)
        assert receiver.types == ["started", "page", "completed"]
        final = receiver.posts[-1].event["data"]
        assert (final["fields"], final["broken_fields"]) == (job["fields"], broken)

        with Agent(by_http(f"{server.url}/mcp", server.key)) as agent:
            reply = agent.call("crawl_get", crawl_id=job["id"])
            assert (reply["broken_fields"], "cost_code is broken" in reply["warning"]) == (broken, True)
            assert agent.call("crawl_report", crawl_id=job["id"])["fields"] == job["fields"]
            assert agent.call("prepared_domain_status", domain=f"127.0.0.1:{site.port}")["status"] == "stale"

        with httpx.Client(trust_env=False, follow_redirects=True) as browser:
            browser.get(server.sign_in_url)
            shown = browser.get(f"{server.url}/jobs/{job['id']}").text
        assert ">Broken<" in shown
        assert "86% (6 of 7)" in shown
        assert (
            "cost_code: 86% filled (6 of 7); 1 distinct; from prepared 6; BROKEN" in product.run("show", "last").stdout
        )


def test_python_gives_the_health_and_warns(product, site, monkeypatch, caplog):
    monkeypatch.setenv("CRAWLPROJECT_HOME", str(product.home))
    stock(site, items(range(4), layout="amount"))
    crawl = crawlproject.crawl(site.url(), selectors=SELECTORS)
    assert len(list(crawl)) == 5
    assert (crawl.complete, crawl.fields["title"]["distinct"], list(crawl.broken_fields)) == (False, 5, ["price"])
    assert "the field price is broken" in caplog.text
