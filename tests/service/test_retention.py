import json
import time

import pytest

from crawlproject.crawling.preparation import store_job
from crawlproject.crawling.recrawl.config_fingerprint import save_fingerprint
from crawlproject.records.jobs import Outputs, Progress
from crawlproject.records.schedules import Timetable
from crawlproject.service import schedules
from crawlproject.service.retention import apply_retention
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.recrawls.config_fingerprints import ConfigFingerprints
from crawlproject.store.settings import store_setting

URL = "https://example.com/"


def queued(database, outputs=None, **parameters):
    return store_job(database, JobSpec.parse({"url": URL, **parameters}), [], outputs or Outputs())


def ended(database, job=None, status="completed", failed=0, **parameters):
    jobs, job = JobStore(database), job or queued(database, **parameters)
    save_fingerprint(database, job, JobSpec.parse(job.parameters))
    if job.parameters.get("since"):
        ConfigFingerprints(database).save_comparison(job, None)
    job.status, job.progress = status, Progress(failed=failed)
    jobs.save_progress(job)
    jobs.finish(job)
    return job.id


def survivors(database):
    """After two passes, so that what one keeps is enough for the next."""
    for _ in range(2):
        list(apply_retention(database, time.time() + 1))
    return [job.id for job in JobStore(database).ended_before(time.time() + 1)]


def test_the_baseline_that_cron_would_take_next_stays(database):
    ended(database, since="last"), ended(database, depth=1)
    compared = ended(database, since="last")
    ended(database, since="last", status="failed"), ended(database)
    folder = ended(database, outputs=Outputs("/nowhere/docs", "markdown"))
    whole, with_gaps = ended(database), ended(database, failed=1)
    failed = ended(database, since="last", status="failed")
    assert survivors(database) == [compared, folder, whole, with_gaps, failed]


@pytest.mark.parametrize("is_named", [True, False])
def test_the_baseline_of_a_job_that_has_not_ended_stays(database, is_named):
    first, second = ended(database), ended(database)
    waiting = queued(database, since=first if is_named else "last")
    assert survivors(database) == [first if is_named else second]
    JobStore(database).claim(waiting).release()
    assert survivors(database) == [first if is_named else second]
    JobStore(database).delete(waiting)
    assert survivors(database) == []


def test_a_schedule_keeps_its_baseline_its_last_success_and_its_last_run(database):
    def run(**options):
        return ended(database, schedules.run_now(database, "nightly"), **options)

    plain = ended(database)
    schedules.add_schedule(database, schedules.scheduled_spec({"url": URL}), Timetable.parse("@daily"), "nightly")
    assert survivors(database) == [plain]
    _, success, _, baseline, _, last = run(), run(), run(failed=1), run(failed=1), *(run(status="failed") for _ in "ab")
    assert survivors(database) == [success, baseline, last]


def test_prune_needs_a_retention_time_and_a_dry_run_deletes_nothing(product):
    with Database(product.home) as database:
        old, baseline = ended(database, depth=1), ended(database, since="last")
        assert "no retention time is set" in product.run("prune").stdout
        store_setting(database, "retention_seconds", "0.001")
        planned = json.loads(product.run("prune", "--dry-run", "--json").stdout)
        assert (planned["deleted"], planned["kept"], JobStore(database).count()) == ([old], {baseline: "baseline"}, 2)
        assert product.run("prune", "--retention-days", 1).stdout == "Deleted 0 jobs.\n"
        assert product.run("prune").stdout.endswith("Deleted 1 job.\nKept 1 job: the baseline of a recrawl.\n")
        assert JobStore(database).count() == 1
