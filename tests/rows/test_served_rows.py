"""Records and chunks through the server: REST, streams, webhooks, MCP and the dashboard."""

import json
from contextlib import closing

import httpx
import pytest
from starlette.datastructures import QueryParams

from crawlproject.server.dashboard.forms import parameters_of
from crawlproject.spec.job_spec import JobSpec
from tests.mcp_server.agent import Agent, by_http
from tests.rows.quotes import RECORDS, data_of
from tests.support.server import shared_server
from tests.webhooks.receivers import Receiver


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with shared_server(tmp_path_factory.mktemp("rows")) as server:
        yield server


@pytest.fixture
def dashboard(server):
    with httpx.Client(base_url=server.url, trust_env=False, timeout=60, follow_redirects=True) as client:
        client.get(server.sign_in_url)
        yield client


def test_cursors_streams_and_webhooks(server, site):
    with closing(Receiver()) as receiver:
        job = server.crawl(url=site.url(), webhook=receiver.url, **RECORDS)["id"]
        receiver.wait_for(22)
    assert [post.event["data"]["data"] for post in receiver.posts[1:-1]] == site.quotes
    assert data_of(server.pages(job)) == site.quotes
    middle = server.api.get(f"/jobs/{job}/pages", params={"cursor": 3, "limit": 4}).json()
    assert data_of(middle["pages"]) == site.quotes[3:7]
    lines = server.api.get(f"/jobs/{job}/events").text.splitlines()
    events = [json.loads(line[6:]) for line in lines if line.startswith('data: {"position"')]
    assert data_of(events) == site.quotes
    assert server.api.get(f"/jobs/{job}/pages/7/content").text.count("Saying 2.") == 5
    assert server.api.post("/map", json={"url": site.url(), "rows": "chunks"}).status_code == 422


def test_mcp(server, site):
    with Agent(by_http(f"{server.url}/mcp", server.key)) as agent:
        crawl = agent.crawl(url=site.url(), rows="records", schema=[{"text": "string", "author": "string"}])
        assert data_of(agent.results(crawl)) == site.quotes
        [text] = agent.texts("crawl_content", crawl_id=crawl["crawl_id"], content_id="2")
        assert json.loads(text) == site.quotes[1]
        assert "markdown" not in server.pages(crawl["crawl_id"])[0]

        crawl = agent.crawl(url=site.url(), rows="chunks", chunk_size=100)
        rows = server.pages(crawl["crawl_id"])
        assert [result["id"] for result in agent.results(crawl)] == [row["id"] for row in rows]
        assert agent.texts("crawl_content", crawl_id=crawl["crawl_id"], content_id="3") == [rows[2]["text"]]


def test_the_dashboard_shows_records_and_their_changes(server, dashboard, site):
    form = QueryParams({"url": site.url(), "rows": "records", "extract": "text, author", "formats": "markdown"})
    parameters = JobSpec.parse(parameters_of(form)).given()
    job = server.crawl(**parameters)["id"]
    table = dashboard.get(f"/jobs/{job}/data").text
    assert '<th scope="col">author<' in table
    assert table.count("is worth a thought") == 20
    assert dashboard.get(f"/jobs/{job}").text.count("is worth a thought") == 20
    assert "Author 1" in dashboard.get(f"/jobs/{job}/pages/2").text
    assert "<option selected>records</option>" in dashboard.get("/", params={"like": job}).text

    site.quotes[0]["author"] = "Somebody Else"
    site.lists["/list/1"].pop()
    job = server.crawl(**parameters, since="last")["id"]
    changes = dashboard.get(f"/jobs/{job}/changes").text
    assert changes.count("<summary>") == changes.count("Somebody Else</ins>") == 1
    assert "Saying 1.4" in changes
    assert "Saying 1.3" not in changes


def test_examples_in_the_server(server, dashboard, site):
    examples = [{"url": site.url("/list/1"), "data": {"title": "Quotes of list/1"}}]
    job = server.crawl(url=site.url("/list/2"), depth=0, examples=examples)
    assert (job["parameters"]["examples"], job["extraction"]["empty"]) == (examples, 0)
    assert "Quotes of list/1" in dashboard.get("/", params={"like": job["id"]}).text
    request = {"url": site.url("/list/2"), "examples": examples}
    assert server.api.post("/extract", json=request).json()["data"] == {"title": "Quotes of list/2"}
    with Agent(by_http(f"{server.url}/mcp", server.key)) as agent:
        assert agent.call("extract", **request)["data"] == {"title": "Quotes of list/2"}
