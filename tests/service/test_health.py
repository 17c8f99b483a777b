from contextlib import closing

from fastapi import Response

from crawlproject.server.api.monitoring import health
from crawlproject.service.options import ServiceOptions
from crawlproject.service.running import pool, scrapyd
from crawlproject.service.service import Service
from tests.support.product import wait_until
from tests.support.sites import Answer


def answer_of(service):
    answer = health(service, response := Response())
    return response.status_code, answer["status"], answer.get("problems")


def test_health_tells_of_nodes_that_are_down_and_of_workers_that_cannot_start(product, serve, monkeypatch):
    monkeypatch.setenv("CRAWLPROJECT_HOME", str(product.home))
    monkeypatch.setattr(scrapyd, "_REST_SECONDS", 0)
    nodes = [serve({"/daemonstatus.json": '{"status": "ok"}'}) for _ in range(2)]
    service = Service(ServiceOptions(nodes=tuple(node.url() for node in nodes)))
    with monkeypatch.context() as patch:
        patch.setattr(pool.WorkerPool, "place", lambda *_: None)
        service.start()
        assert answer_of(service) == (200, "ok", None)
        nodes[0].routes["/daemonstatus.json"] = Answer(status=502)
        assert answer_of(service) == (200, "degraded", ["1 of 2 nodes cannot be used"])
        nodes[1].routes["/daemonstatus.json"] = Answer(status=502)
        assert answer_of(service) == (503, "down", ["2 of 2 nodes cannot be used"])
        monkeypatch.setattr(pool.sys, "executable", "false")
    with closing(service):
        wait_until(lambda: "worker processes cannot start" in answer_of(service)[2])
