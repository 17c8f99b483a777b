import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from crawlproject.crawling.recrawl.config_fingerprint import save_fingerprint
from crawlproject.records.errors import InvalidParameterError, JobRunningError
from crawlproject.records.jobs import Progress
from crawlproject.records.schedules import Timetable
from crawlproject.service import schedules
from crawlproject.service.schedules.firing import log_ended_runs
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.webhooks.log import deliveries
from tests.support.product import read_rows, wait_until
from tests.support.shapes import star
from tests.support.sites import Answer, page
from tests.webhooks.receivers import Receiver

DAY = 86_400


def add(database, **parameters):
    spec = schedules.scheduled_spec({"url": "https://example.com/", **parameters})
    return schedules.add_schedule(database, spec, Timetable.parse("@daily"), "nightly")


def runs_from(cron, start):
    timetable, zone = Timetable.parse(cron, "europe/berlin"), ZoneInfo("Europe/Berlin")
    moment, runs = datetime.fromisoformat(start).replace(tzinfo=zone).timestamp(), []
    for _ in range(3):
        moment = timetable.next_after(moment)
        runs.append(f"{datetime.fromtimestamp(moment, zone):%d %H:%M}")
    return runs


def test_a_time_that_the_clock_skips_or_repeats_comes_once():
    assert runs_from("30 2 * * *", "2027-03-27") == ["27 02:30", "28 03:00", "29 02:30"]
    assert runs_from("30 2 * * *", "2027-10-30") == ["30 02:30", "31 02:30", "01 02:30"]


@pytest.mark.parametrize(
    ("cron", "zone", "words"),
    [
        ("every night", "UTC", "cron: 'every night' is not valid"),
        ("0 25 * * *", "UTC", "bad hour"),
        ("0 0 31 2 *", "UTC", "cron:"),
        ("0 3 * * *", "../../etc/passwd", "time_zone:"),
    ],
)
def test_a_bad_timetable_names_its_fault(cron, zone, words):
    with pytest.raises(InvalidParameterError, match=words):
        Timetable.parse(cron, zone)


def test_after_downtime_many_servers_fire_one_run(database):
    add(database)
    later = time.time() + 10 * DAY

    def fire(_):
        with database.reopened() as own:
            schedules.fire_due(own, later)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(fire, range(8)))
    assert JobStore(database).count() == 1
    assert later < ScheduleStore(database).find("nightly").next_at <= later + DAY


def test_runs_do_not_overlap_and_a_paused_schedule_rests(database):
    add(database, cookies="session=hush")
    with pytest.raises(InvalidParameterError, match="'nightly' already"):
        add(database)
    first = schedules.run_now(database, "nightly")
    assert first.secrets
    assert "hush" not in repr(database.query("SELECT * FROM schedules"))
    schedules.fire_due(database, time.time() + DAY)
    with pytest.raises(JobRunningError):
        schedules.run_now(database, "nightly")
    JobQueue(database, "server").withdraw(first)
    schedules.set_paused(database, "nightly", True)
    schedules.fire_due(database, time.time() + 2 * DAY)
    assert JobStore(database).count() == 1
    schedules.set_paused(database, "nightly", False)
    schedules.fire_due(database, time.time() + 3 * DAY)
    assert JobStore(database).count() == 2


def test_a_run_that_died_with_its_server_can_be_stopped(product):
    with Database(product.home) as database:
        add(database)
        jobs = JobStore(database)
        jobs.claim(schedules.run_now(database, "nightly")).release()
        assert jobs.find("last").status == "interrupted"
        product.run("stop", "last")
        assert jobs.find("last").status == "stopped"


def described(database):
    return schedules.schedule_data(database, ScheduleStore(database).find("nightly"))


def end_run(database, status="completed", **progress):
    jobs, job = JobStore(database), schedules.run_now(database, "nightly")
    save_fingerprint(database, job, JobSpec.parse(job.parameters))
    job.status, job.progress = status, Progress(**progress)
    jobs.save_progress(job)
    jobs.finish(job)
    return job


def test_a_run_that_cannot_start_is_a_failed_run_that_is_logged_and_sent(database, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setenv("CRAWLPROJECT_PROXIES", "http://127.0.0.1:9")
        add(database, proxy="always", webhook="https://example.org/hook")
        good = end_run(database)
    for _ in range(2):
        schedules.fire_due(database, time.time() + DAY)
        log_ended_runs(database)
    shown, failed = described(database), JobStore(database).find("last")
    assert "CRAWLPROJECT_PROXIES" in shown["error"]
    assert (shown["last_status"], shown["last_success_job"], shown["failures_since_success"]) == ("failed", good.id, 1)
    assert caplog.messages == [f"Schedule nightly: run {failed.id} ended as failed: {shown['last_run']['problem']}"]
    assert [delivery.type for delivery in deliveries(database, failed)] == ["crawl.failed"]
    assert ScheduleStore(database).find("nightly").baseline_job == good.id


def test_a_run_whose_process_keeps_dying_fails(database):
    add(database, webhook="https://example.org/hook")
    job = schedules.run_now(database, "nightly")
    assert described(database)["current_run"]["status"] == "queued"
    for _ in range(3):
        JobQueue(database, "server").recover(job.id, "Killed")
    assert described(database)["last_run"]["problem"].startswith("worker_crashed")
    assert [delivery.type for delivery in deliveries(database, job)] == ["crawl.failed"]


def test_an_edit_keeps_the_runs_and_the_baseline_while_the_settings_are_alike(database):
    added = add(database, max_items=5, delay=2)
    first = end_run(database)
    edited = schedules.edit_schedule(database, "nightly", {"cron": "@yearly", "max_items": 9, "delay": None})
    assert (edited.id, edited.next_at) == (added.id, Timetable.parse("@yearly").next_after(time.time()))
    assert end_run(database).parameters == {"url": "https://example.com/", "max_items": 9, "since": first.id}
    schedules.edit_schedule(database, "nightly", {"urls": ["https://example.com/a"]})
    assert end_run(database).parameters == {"urls": ["https://example.com/a"], "max_items": 9, "since": "last"}
    assert len(ScheduleRuns(database, edited).newest(10)) == 3


def test_an_edit_that_is_refused_changes_nothing(database):
    add(database, cookies="session=hush")
    before = described(database)
    for changes, words in [
        ({"name": "other", "url": "https://example.org/"}, "cookies: given for another site"),
        ({"cron": None}, "cron:"),
        ({"name": 5}, "name: should be text"),
        ({"max_itms": None}, "max_items?"),
        ({"url": None}, "url"),
    ]:
        with pytest.raises(InvalidParameterError, match=words):
            schedules.edit_schedule(database, "nightly", changes)
    assert described(database) == before
    assert schedules.edit_schedule(database, "nightly", {"url": "https://example.com/docs/"}).secrets


def test_a_remote_edit_gains_no_private_address_from_a_local_schedule(server):
    server.product.run("schedule", "add", "http://127.0.0.1:9/", "--cron", "@yearly", "--name", "local")
    assert server.api.patch("/schedules/local", json={"url": "http://10.0.0.1/"}).status_code == 422
    assert server.api.patch("/schedules/local", json={"depth": 1}).json()["parameters"]["depth"] == 1
    edited = server.product.run("schedule", "edit", "local", "--unset", "depth", "--name", "renamed", "--json")
    assert json.loads(edited.stdout)["parameters"] == {"url": "http://127.0.0.1:9/", "since": "last"}
    assert server.api.delete("/schedules/renamed").status_code == 204


def test_a_scheduled_run_that_lacks_pages_spares_the_file_and_its_changes_come_again(server, serve, request):
    site, output, receiver = serve(star(5)), server.product.folder / "spared.jsonl", Receiver()
    request.addfinalizer(receiver.close)
    options = ("--cron", "@yearly", "--name", "spared", "-o", output, "--webhook", receiver.url)
    server.product.run("schedule", "add", site.url(), *options)

    def run():
        is_complete = server.wait(server.api.post("/schedules/spared/run").json()["id"])["complete"]
        return is_complete, [row["change"] for row in read_rows(output)]

    assert run() == (True, ["new"] * 6)
    healthy = site.routes | {"/ba": page("Page /ba", body="<p>It costs 12 euros now.</p>")}
    site.routes = healthy | {"/ce": Answer(status=403)}
    assert run() == (False, ["new"] * 6)
    assert len(read_rows(f"{output}.partial")) == 5
    problem = "1 page failed"
    wait_until(lambda: f"ended as incomplete: {problem}" in server.log and receiver.types.count("completed") == 2)
    # Only one job's events keep their order: the first run's may still be on their way.
    last_job = server.api.get("/schedules/spared/runs").json()["runs"][0]["id"]
    events = [post.event for post in receiver.posts if post.event["job_id"] == last_job]
    assert [event["type"] for event in events[-2:]] == ["crawl.incomplete", "crawl.completed"]
    alarm = events[-2]["data"]
    assert (alarm["schedule"]["name"], alarm["problem"]) == ("spared", problem)
    assert f"incomplete  {problem}\n  Last success: 20" in server.product.run("schedule", "list").stdout
    site.routes = healthy
    assert run() == (True, ["unchanged", "changed", *["unchanged"] * 4])
    runs = server.api.get("/schedules/spared/runs").json()["runs"]
    assert [run["status"] for run in runs] == ["completed", "incomplete", "completed"]
    metrics = server.api.get(f"{server.url}/metrics").text
    found = dict(
        re.findall(r"^crawlproject_schedule_(\w+\{.*)} (.*)", re.sub(r',?(name|schedule)="\w+"', "", metrics), re.M)
    )
    assert (found['runs{,status="incomplete"'], found['last_status{,status="completed"']) == ("1.0", "1.0")
    assert (found['last_run_changes{change="changed"'], found["failures_since_success{"]) == ("1.0", "0.0")
    server.api.delete("/schedules/spared")


def test_a_server_fires_a_schedule_and_compares_each_run_with_its_last(server, serve):
    site, product = serve(star(2)), server.product
    added = product.run("schedule", "add", site.url(), "--cron", "@yearly", "--name", "docs", "-o", "docs.jsonl")
    assert "At 00:00 on January 1, UTC" in added.stdout, added.stderr

    def run():
        assert server.wait(server.api.post("/schedules/docs/run").json()["id"])["complete"]
        return [row["change"] for row in read_rows(product.folder / "docs.jsonl")]

    assert run() == ["new"] * 3
    site.routes["/ba"] = page("Page /ba", body="<p>It costs 12 euros now.</p>")
    product.crawl(site.url())
    assert run() == ["unchanged", "changed", "unchanged"]

    ticking = server.api.post("/schedules", json={"url": site.url(), "cron": "* * * * * *"}).json()
    wait_until(lambda: server.api.get(f"/schedules/{ticking['id']}").json()["last_job"])
    assert server.api.post(f"/schedules/{ticking['id']}/pause").json()["paused"]
    server.wait("last")
    assert (
        json.loads(product.run("schedule", "list", "--json").stdout) == server.api.get("/schedules").json()["schedules"]
    )
    assert server.api.delete(f"/schedules/{ticking['id']}").status_code == 204
    assert product.run("schedule", "remove", "docs").returncode == 0
    assert server.api.get("/schedules").json() == {"schedules": []}


def test_any_name_finds_its_schedule_and_a_misspelt_property_is_named(server):
    body = {"url": "http://127.0.0.1:9/", "cron": "@yearly"}
    assert "time_zone?" in server.api.post("/schedules", json=body | {"timezone": "UTC"}).json()["error"]["detail"]
    server.api.post("/schedules", json=body | {"name": "docs/nightly"})
    assert server.api.post("/schedules/docs%2Fnightly/pause").json()["paused"]
    assert "docs/nightly" in server.api.get("/schedules/", follow_redirects=True).text
    assert server.api.delete("/schedules/docs/nightly").status_code == 204
