from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.product import has_ended, path_of, wait_until
from tests.support.shapes import Gate, star
from tests.support.sites import page
from tests.webhooks.receivers import Receiver


def worker_of(server, job_id):
    def holds_job(process):
        try:
            return any(file.path.endswith(f"locks/{job_id}") for file in process.open_files())
        except psutil.NoSuchProcess:
            return False

    return next(filter(holds_job, psutil.Process(server.process.pid).children()))


def test_the_queue_has_a_bound_and_outlasts_a_restart(start_server, product, serve):
    gate = Gate()
    site = serve({"/": gate.before(page("Home")), "/quick": page("Quick")})
    server = start_server("--max-active", 1, "--max-queued", 3)
    running = server.create(url=site.url())
    wait_until(lambda: gate.held, 60)
    waiting, withdrawn, cancelled = (server.create(url=site.url(), idempotency_key=key) for key in "abc")
    refused = server.api.post("/jobs", json={"url": site.url()})
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
    assert server.create(url=site.url(), idempotency_key="a") == waiting
    assert server.api.post("/scrape", json={"url": site.url("/quick")}).json()["title"] == "Quick"
    assert server.api.post(f"/jobs/{withdrawn}/stop").json()["status"] == "stopped"
    assert "stopped" in product.run("stop", cancelled).stdout
    assert len(gate.held) == 1

    children = psutil.Process(server.process.pid).children(recursive=True)
    with ThreadPoolExecutor(1) as threads, server.api.stream("GET", f"/jobs/{running}/events") as events:
        scraping = threads.submit(server.api.post, "/scrape", json={"url": serve({"/": site.routes["/"]}).url()})
        wait_until(lambda: len(gate.held) == 2, 60)
        server.stop()
        assert b"event: started" in events.read()
    assert (scraping.result().status_code, scraping.result().json()["error"]["code"]) == (503, "shutting_down")
    assert "ERROR" not in server.log
    wait_until(lambda: all(map(has_ended, children)))
    assert product.report(running)["status"] == "queued"
    gate.open()
    server.start()
    statuses = [server.wait(job_id)["status"] for job_id in (running, waiting, withdrawn)]
    assert statuses == ["completed", "completed", "stopped"]


def test_a_job_that_keeps_killing_its_worker_fails_alone(server, serve):
    gate = Gate()
    site = serve({"/fatal": gate.before(page("Fatal")), "/other": gate.before(page("Other"))})
    other = server.create(url=site.url("/other"), depth=1)
    fatal = server.create(url=site.url("/fatal"), depth=1, concurrency=1)
    for attempt in range(1, 4):
        wait_until(lambda attempt=attempt: gate.held.count("/fatal") == attempt, 60)
        worker_of(server, fatal).kill()
    assert server.wait(fatal)["error"]["code"] == "worker_crashed"
    gate.open()
    assert server.wait(other)["complete"]
    assert gate.held.count("/other") == 1


def test_200_jobs_outlast_a_killed_server(start_server, serve):
    routes, receiver = star(4), Receiver()
    sites = [serve(routes) for _ in range(10)]
    server = start_server()

    def create(number):
        return server.create(url=sites[number % 10].url(), webhook=receiver.url)

    with ThreadPoolExecutor(32) as threads:
        ids = list(threads.map(create, range(200)))
    wait_until(lambda: receiver.types.count("completed") >= 30, 90)
    workers = psutil.Process(server.process.pid).children()
    server.process.kill()
    server.process.wait()
    # Half of its workers die with it, and the others finish their jobs alone.
    for worker in workers[::2]:
        worker.kill()
    server.start()

    for job_id in ids:
        assert server.wait(job_id)["complete"]
        assert [path_of(page["url"]) for page in server.pages(job_id)] == list(routes)
    wait_until(lambda: len({post.headers["webhook-id"] for post in list(receiver.posts)}) == 200 * 7, 60)
    assert len({post.headers["webhook-id"] for post in receiver.posts if b"crawl.completed" in post.body}) == 200
    assert all(map(has_ended, workers))
    receiver.close()


def test_jobs_are_deleted_only_with_a_retention_time(start_server, product, serve):
    product.crawl(serve(star(1)).url())
    server = start_server("--retention-days", 0.00001)
    wait_until(lambda: server.api.get("/jobs").json()["jobs"] == [])
    taken = product.run("serve", "--port", server.port)
    assert taken.returncode == 1
    assert "Address already in use; give another" in taken.stderr
