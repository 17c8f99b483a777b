"""The stdio server as a process."""

import json
import subprocess
import threading
from contextlib import closing

import psutil
import pytest

from tests.mcp_server.agent import ALLOW_LOOPBACK
from tests.support.product import has_ended, wait_until
from tests.support.sites import page
from tests.webhooks.receivers import Receiver


def start(product, *arguments):
    process = product.start("mcp", *arguments, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    client = {"name": "test", "version": "1"}
    ask(process, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=process.stdin)
    return process


def ask(process, method, **parameters):
    print(
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}), file=process.stdin, flush=True
    )
    return json.loads(process.stdout.readline())["result"]


def create(process, **arguments):
    return json.loads(ask(process, "tools/call", name="crawl_create", arguments=arguments)["content"][0]["text"])


@pytest.mark.parametrize("ending", ["closed while the job waits", "killed while the job runs"])
def test_a_job_and_its_webhooks_outlast_the_server(product, serve, ending):
    gate = threading.Event()
    site = serve({"/": page("Home", "/a"), "/a": lambda hit: gate.wait() and page("A")})
    with closing(Receiver()) as receiver:
        process = start(product, *ALLOW_LOOPBACK)
        assert create(process, url=site.url(), webhook=receiver.url)["status"] == "running"
        children = psutil.Process(process.pid).children()
        if ending.startswith("killed"):
            wait_until(lambda: "/a" in site.paths, 60)
            process.kill()
        assert process.communicate()[0] == ""
        gate.set()
        wait_until(lambda: "completed" in receiver.types and all(map(has_ended, children)), 90)
        events = {post.event["id"]: post.event["type"] for post in receiver.posts}
    assert list(events.values()) == ["crawl.started", "crawl.page", "crawl.page", "crawl.completed"]
    assert site.page_paths == ["/", "/a"]


def test_private_addresses_need_allow_net(product, serve):
    site = serve({"/": page("Home")})
    process = start(product)
    refusal = create(process, url=site.url())
    assert (refusal["server_code"], site.hits) == ("domain_not_allowed", []) and "--allow-net" in refusal["message"]
    assert (process.communicate()[0], process.returncode) == ("", 0)
