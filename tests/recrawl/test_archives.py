"""Old recrawls are archived, and stay as they were to every reader."""

import os
from contextlib import closing

import pytest

from crawlproject.crawling.recrawl.config_fingerprint import save_fingerprint
from crawlproject.records.attachments import pack_body
from crawlproject.records.compression import compress, pack
from crawlproject.records.jobs import Outputs, UrlRecord
from crawlproject.records.visits import Capture, Reading, Visit
from crawlproject.report.listing import report_data
from crawlproject.report.why import explain
from crawlproject.service.jobs import export_job
from crawlproject.service.pages.reading import stored_pages
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.archives import writing
from crawlproject.store.archives.archive import Archive
from crawlproject.store.archives.codec import delta_of, with_delta
from crawlproject.store.archives.writing import archive_before
from crawlproject.store.backups.backing_up import back_up
from crawlproject.store.backups.restoring import restore
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.queue import JobQueue
from crawlproject.store.journal import Journal
from crawlproject.store.pages.browsing import Browsing
from crawlproject.store.pages.cache import cached_page
from crawlproject.store.pages.events import Events
from crawlproject.store.pages.results import Results
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.webhooks.log import deliveries, redeliver
from tests.recrawl.tagging import real_changes
from tests.support.manuals import prose
from tests.support.sites import page
from tests.webhooks.receivers import Receiver

URLS = [f"https://site.test/{number}" for number in range(30)]


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with Database(tmp_path / "store", url) as database:
        yield database


def everything_of(database, job, folder):
    results = Results(database, job)
    export_job(database, job, folder / "rows.csv", None)
    return [
        report_data(job, results),
        [(row, got and got.body) for row, got, _ in stored_pages(database, job, with_response=True)],
        [item.row() for item in results.changes()],
        (folder / "rows.csv").read_text(),
        explain(job, results, job.url + "teapot").explanation,
        (results.profile(), Events(database, job).after(0, 100), deliveries(database, job)),
        Browsing(database, job).urls_under(job.url, ("returned", "failed"), 100),
    ]


def test_archived_runs_read_as_before_and_can_be_used_in_every_way(product, site, postgres, tmp_path):
    def night(price, **options):
        token = f'<input type="hidden" value="{os.urandom(16).hex()}">'
        table = f"<table><tr><th>Price</th><td>${price}</td></tr></table>"
        site.routes |= {"/": page("Shop", "/kettle", "/teapot", "/gone"), "/kettle": page("Kettle", body=table + token)}
        return product.crawl(site.url(), **{"since": "last", "schema": {"price": "number"}, **options})

    site.routes["/teapot"], seen = page("Teapot"), {}
    with (
        Database(product.home) as database,
        closing(Receiver(lambda post: 410 if post is receiver.posts[0] else 200)) as receiver,
    ):
        for price in (35, 36, 36):
            night(price, webhook=receiver.url)
            job = JobStore(database).find("last")
            seen[job.id] = everything_of(database, job, tmp_path)
            site.routes["/teapot"] = None
        third, second, first = JobStore(database).newest(3)
        assert database.query("SELECT DISTINCT job FROM visits") == [(third.number,)]
        assert {job.id: everything_of(database, job, tmp_path) for job in (first, second, third)} == seen
        back_up(database, tmp_path / "store.zip")
        redeliver(database, first, deliveries(database, first)[1].event_id)
        assert [each.state for each in deliveries(database, first)[:3]] == ["failed", "pending", "delivered"]

    url = product.environment["CRAWLPROJECT_DATABASE_URL"] = postgres.new_database()
    with Database(product.home, url) as database:
        restore(database, tmp_path / "store.zip")
        JobStore(database).delete(third)
        assert {job.id: everything_of(database, job, tmp_path) for job in (first, second)}.items() <= seen.items()
        assert real_changes(night(36, since=first.id).rows) == {"/kettle": "changed", "/teapot": "removed"}
        JobStore(database).delete(first)
        assert everything_of(database, second, tmp_path) == seen[second.id]
        assert '"name":"Kettle"' in product.run("extract", second.id, "--selectors", '{"name": "h1"}').stdout
        assert not Archive(database, second).exists()
        assert everything_of(database, second, tmp_path) == seen[second.id]


def run(database, edition="", job=None, gone=()):
    """Each page has a new token."""
    spec = JobSpec.parse({"url": URLS[0], "since": "last"})
    job = job or JobStore(database).create(URLS[0], spec.given(), [], Outputs())
    save_fingerprint(database, job, spec)
    ConfigFingerprints(database).save_comparison(job, None)
    journal = Journal(database, job)
    for url in URLS:
        body = compress((prose(url + edition, 20) + os.urandom(16).hex()).encode())
        capture = Capture(1.5, "text/html", b"[]", pack({"title": url + edition}), body, access="open")
        found = Reading(Visit(url, "page", True, 200, outline=pack([])), capture)
        journal.add_visit(url, Reading(Visit(url, "failed", True, 404, "not_found")) if url in gone else found)
    journal.commit(UrlRecord(n, url, url, 1, None, "returned", visit_key=url, item=n) for n, url in enumerate(URLS, 1))
    job.status = "completed"
    JobStore(database).finish(job)
    return job


def captures(database, job):
    return [Results(database, job).capture(url) for url in URLS]


def test_a_token_costs_few_bytes_and_runs_can_be_deleted_in_any_order(database, monkeypatch):
    monkeypatch.setattr(writing, "_PART_ROWS", 20)
    jobs = [run(database, edition) for edition in ("", "", "", "new", "new", "new")]
    expected = {job.id: captures(database, job) for job in jobs}
    assert archive_before(database, jobs[-1]) == 5
    assert database.value("SELECT sum(length(packed)) FROM archive_parts WHERE job = 3") < 90 * len(URLS)
    assert database.query("SELECT DISTINCT first_job FROM bodies ORDER BY 1") == [(1,), (4,), (6,)]
    for place in (0, 2, 3, 2, 0, 0):
        JobStore(database).delete(jobs.pop(place))
        assert all(captures(database, job) == expected[job.id] for job in jobs)
    for table in ("bodies", "archive_parts", "archive_bases", "archived_bodies"):
        assert database.value(f"SELECT count(*) FROM {table}") == 0


def test_a_reader_goes_on_when_its_job_is_archived(database):
    first, second = run(database), run(database)
    pages = Results(database, first).pages(batch_size=5)
    read = [next(pages)]
    archive_before(database, second)
    assert [item.row()["title"] for item in (*read, *pages)] == URLS


def test_a_resumed_job_is_not_archived_and_spoils_no_later_archive(database, monkeypatch):
    first, second, third = run(database), run(database), run(database)
    expected = captures(database, second)
    archive_before(database, third)
    JobQueue(database, "server").add_again(first)
    assert archive_before(database, third) == 0
    run(database, "fetched again", first)
    assert captures(database, second) == expected

    def resumed_meanwhile(*arguments):
        with database.reopened() as other:
            JobQueue(other, "server").add_again(first)
        return plan(*arguments)

    plan = writing.BodyPlan
    monkeypatch.setattr(writing, "BodyPlan", resumed_meanwhile)
    assert archive_before(database, third) == 0


def test_the_cache_still_knows_that_an_archived_run_found_a_page_gone(database):
    first, _, third = run(database), run(database, gone=URLS[:1]), run(database)
    database.query("DELETE FROM visits WHERE job = ? AND key = ?", (third.number, URLS[0]))
    database.query("UPDATE likenesses SET has_baseline = FALSE WHERE job = ?", (first.number,))
    assert archive_before(database, third) == 1
    assert [bool(cached_page(database, url, url, "open", 0)) for url in URLS[:2]] == [False, True]


def test_a_delta_gives_back_any_body():
    bodies = [None, b"", b"plain", compress(b""), compress(b"one"), pack_body(b"one", {"spec.json": "{}"})]
    assert all(with_delta(other, delta_of(body, other)) == body for body in bodies for other in bodies)
