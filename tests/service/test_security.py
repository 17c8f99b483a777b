import re
import signal
import socket

import httpx
import pytest

from crawlproject.net.addresses import check_literal_addresses
from crawlproject.records.errors import PrivateAddressError
from crawlproject.records.jobs import Outputs, Submission
from crawlproject.records.schedules import Timetable
from crawlproject.server.http.access import AccessControl
from crawlproject.server.http.requests import MOST_BODY_BYTES
from crawlproject.service.launch import create_job
from crawlproject.service.schedules import add_schedule, scheduled_spec
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from tests.support.product import wait_until
from tests.support.shapes import star
from tests.support.sites import page
from tests.webhooks.receivers import ended_job


def get(url, **options):
    return httpx.get(url, trust_env=False, **options)


def stopped_job(database, url, networks, is_remote=True):
    job = create_job(database, JobSpec.parse({"url": url}), Outputs(), networks, Submission(is_remote=is_remote))
    JobQueue(database, "server").withdraw(job)
    return job


def test_every_route_but_health_needs_the_key(server):
    paths = get(f"{server.url}/openapi.json").json()["paths"]
    with httpx.Client(base_url=server.url, headers={"Authorization": "Bearer sgai-wrong"}, trust_env=False) as client:
        statuses = {
            path: {client.request(method, re.sub(r"{\w+}", "1", path)).status_code for method in methods}
            for path, methods in paths.items()
        }
    assert statuses.pop("/health") == {200}
    assert len(statuses) > 20
    assert all(found == {401} for found in statuses.values()), statuses


def test_a_signed_link_opens_just_what_it_names(server, serve):
    job_id = server.crawl(url=serve(star(1)).url())["id"]
    link = server.url + server.pages(job_id)[0]["content_url"]
    assert get(link).text.startswith("# Page /")
    assert httpx.head(link, trust_env=False).status_code == 200
    for changed in (link.replace("/pages/1/", "/pages/2/"), f"{link}&format=source", link[:-1]):
        assert get(changed).status_code == 403
    download = server.url + server.api.get(f"/jobs/{job_id}/download-link", params={"format": "csv"}).json()["url"]
    assert get(download).text.startswith("url,")
    assert get(download.replace("format=csv", "format=warc")).status_code == 403


def test_a_token_holds_for_one_purpose_and_for_a_time():
    access = AccessControl("digest", "signing key")
    assert access.is_token(access.token("a", 60), "a")
    assert not access.is_token(access.token("a", 60), "b")
    assert not access.is_token(access.token("a", -1), "a")
    assert not any(access.is_token(text, "a") for text in ("", ".", "x.é", "\ud800"))


def test_no_parameter_reads_a_file_and_no_reply_shows_a_secret(server, serve, tmp_path):
    site = serve(star(1))
    (tmp_path / "cookies.txt").write_text("session=from-the-disk")
    (tmp_path / "schema.json").write_text('{"title": "string"}')
    job_id = server.crawl(url=site.url(), cookies="session=hush", headers={"X-Token": "hush"})["id"]
    assert site.hits[-1].headers["cookie"] == "session=hush"
    for path in ("", "/report", "/pages", "/events", "/download"):
        assert "hush" not in server.api.get(f"/jobs/{job_id}{path}").text
    for path, body in (
        ("/jobs", {"url": site.url(), "cookies": str(tmp_path / "cookies.txt")}),
        ("/jobs", {"url": site.url(), "schema": str(tmp_path / "schema.json")}),
        ("/jobs", {"job": str(tmp_path / "schema.json")}),
        (f"/jobs/{job_id}/resume", {"cookies": str(tmp_path / "cookies.txt")}),
        (f"/jobs/{job_id}/extract", {"schema": str(tmp_path / "schema.json")}),
    ):
        assert server.api.post(path, json=body).status_code == 422


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_body_is_refused(server, is_chunked):
    body = b" " * (MOST_BODY_BYTES + 1)
    assert server.api.post("/jobs", content=iter([body]) if is_chunked else body).status_code == 413


def test_a_caller_that_leaves_in_the_middle_of_its_body_is_not_logged(server):
    for path in ("/sign-in", "/api/v1/jobs", "/v2/scrape", "/mcp"):
        head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nAuthorization: Bearer {server.key}\r\n"
        with socket.create_connection(("127.0.0.1", int(server.port))) as connection:
            connection.sendall(f"{head}Content-Length: 100\r\nExpect: 100-continue\r\n\r\n".encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 ")
    assert server.api.get("/jobs").is_success
    assert "Traceback" not in server.log


@pytest.mark.parametrize("host", ["10.0.0.1", "169.254.169.254", "[::1]", "[::ffff:7f00:1]", "localhost"])
def test_a_private_address_is_refused_before_a_job_is_made(host):
    with pytest.raises(PrivateAddressError):
        check_literal_addresses("url", [f"http://{host}/"], ["192.168.0.0/16"])
    check_literal_addresses("url", ["http://192.168.1.1/", "https://example.com/"], ["192.168.0.0/16"])


def test_a_job_from_the_command_line_keeps_its_own_networks(server, serve):
    with Database(server.product.home) as database:
        job = stopped_job(database, serve(star(1)).url(), ["10.0.0.0/8"], is_remote=False)
        server.api.post(f"/jobs/{job.id}/resume")
        assert server.wait(job.id)["complete"]
        assert JobStore(database).find(job.id).allowed_networks == ["10.0.0.0/8"]


def test_a_job_can_be_retried_once_the_server_allows_its_network(server, serve):
    with Database(server.product.home) as database:
        job = stopped_job(database, serve(star(1)).url(), [])
    server.api.post(f"/jobs/{job.id}/resume")
    assert server.wait(job.id)["complete"]


def test_by_default_there_is_a_key_and_no_way_to_a_private_address(start_server, product, serve):
    site = serve({"/": page("Home")})
    server = start_server(key=None, allow_net=None)
    assert server.url.startswith("http://127.0.0.1:")
    assert re.fullmatch(r"sgai-[0-9a-f-]{36}", server.key)
    for path, body in (
        ("/jobs", {"url": site.url()}),
        ("/jobs", {"url": "https://example.com/", "webhook": site.url().replace("//", "//user:word@")}),
        ("/schedules", {"url": site.url(), "cron": "@daily"}),
    ):
        assert server.api.post(path, json=body).json()["error"]["code"] == "private_address"
    named = f"http://site.localhost:{site.port}/"
    by_name = server.crawl(url=named)
    assert "private address" in by_name["error"]["detail"]
    assert product.run("resume", by_name["id"]).returncode == 1

    # What an earlier server made, which allowed more.
    with Database(product.home) as database:
        literal, looked_up = (stopped_job(database, url, ["127.0.0.0/8"]) for url in (site.url(), named))
        add_schedule(database, scheduled_spec({"url": site.url()}), Timetable.parse("@yearly"), "old", ["127.0.0.0/8"])
        hooked = ended_job(database, site.url("/hook"), Submission(queue="server", is_remote=True), ["127.0.0.0/8"])
    wait_until(lambda: "private address" in server.api.get(f"/jobs/{hooked.id}/deliveries").text)
    assert server.api.post(f"/jobs/{literal.id}/resume").json()["error"]["code"] == "private_address"
    for path in (f"/jobs/{looked_up.id}/resume", "/schedules/old/run"):
        assert "private address" in server.wait(server.api.post(path).json()["id"])["error"]["detail"]
    assert site.hits == []

    server.process.send_signal(signal.SIGINT)
    server.process.wait()
    assert "error" not in server.log
    assert not any(server.key.encode() in path.read_bytes() for path in product.home.rglob("*") if path.is_file())
    database = Database(product.home)
    assert AccessControl.open(database).is_key(server.key)
    replaced = AccessControl.open(database, replaces_key=True)
    assert replaced.is_key(replaced.new_key)
    assert not AccessControl.open(database).is_key(server.key)
