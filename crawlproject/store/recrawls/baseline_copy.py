"""Give a job its own copy of each URL's last good version, so that it does not depend on the earlier jobs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from crawlproject.records.errors import JobNotFoundError
from crawlproject.records.jobs import Job, is_gone
from crawlproject.records.profiles import JobProfile
from crawlproject.records.visits import CHECK_PREFIX, EXAMPLE_PREFIX, GOOD_OUTCOMES, LISTING_PREFIX, PARTIAL, subject_of
from crawlproject.store.archives.archive import Archive
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.pages.bodies import Bodies
from crawlproject.store.pages.results import Results
from crawlproject.store.pages.visit_columns import BASELINE_COLUMNS

# Other jobs write between the batches.
_BATCH = 2000
_OWN_COLUMNS = "job, is_returned, depth, parent_url, is_current"
_COLUMNS = ", ".join(BASELINE_COLUMNS)
_FINAL_COLUMNS = ", ".join(
    "coalesce(extractions.extraction, visits.extraction)" if name == "extraction" else f"visits.{name}"
    for name in BASELINE_COLUMNS
)


class _Version(NamedTuple):
    table: Literal["visits", "baselines"]
    job: int
    key: str
    is_returned: bool
    depth: int | None = None
    parent_url: str | None = None


def copy_baseline(database: Database, job: Job, earlier_jobs: Sequence[Job], profile: JobProfile | None) -> None:
    """`earlier_jobs` come newest first. `profile` is the one that the job is to use.

    Raises JobNotFoundError if one of them was deleted, even in part, resumed or archived before the copy was whole.
    """
    archives = [Archive(database, earlier) for earlier in earlier_jobs]
    for archive in filter(Archive.exists, archives):
        archive.unpack()
    revisions = [archive.revision() for archive in archives]
    tools = (profile, Results(database, job).extractors())
    is_current = {
        earlier.number: (Results(database, earlier).profile(), Results(database, earlier).extractors()) == tools
        for earlier in earlier_jobs
    }
    versions = _last_good_versions(database, earlier_jobs)
    bodies = Bodies(database, job)
    extractions = database.dialect.join("extractions", "extractions.job = visits.job AND extractions.key = visits.key")
    for start in range(0, len(versions), _BATCH):
        batch = versions[start : start + _BATCH]
        visits = [version for version in batch if version.table == "visits"]
        inherited = [version for version in batch if version.table == "baselines"]
        with bodies.held():
            database.execute_many(
                f"""INSERT INTO baselines ({_OWN_COLUMNS}, {_COLUMNS}) SELECT ?, ?, ?, ?, ?, {_FINAL_COLUMNS}
                    FROM visits LEFT {extractions} WHERE visits.job = ? AND visits.key = ?""",
                [(job.number, *facts, is_current[source], source, key) for _, source, key, *facts in visits],
            )
            database.execute_many(
                f"""INSERT INTO baselines ({_OWN_COLUMNS}, {_COLUMNS})
                    SELECT ?, is_returned, depth, parent_url, is_current AND ?, {_COLUMNS} FROM baselines
                    WHERE job = ? AND key = ? AND is_returned = ?""",
                [(job.number, is_current[source], source, key, flag) for _, source, key, flag, *_ in inherited],
            )
    for earlier, archive, revision in zip(earlier_jobs, archives, revisions, strict=True):
        is_moved = archive.exists() or archive.revision() != revision
        if is_moved or JobStore(database).find(earlier.id).status != "completed":
            raise JobNotFoundError(f"job {earlier.id} is no longer as it was")


def _last_good_versions(database: Database, earlier_jobs: Sequence[Job]) -> list[_Version]:
    returned: dict[str, _Version] = {}
    latest: dict[str, _Version] = {}
    gone: set[str] = set()
    has_every_listing = False

    def offer(version: _Version) -> None:
        subject = subject_of(version.key)
        if subject not in gone and not (has_every_listing and subject.startswith(LISTING_PREFIX)):
            latest.setdefault(version.key, version)
            if version.is_returned:
                returned.setdefault(subject, version)

    for job in earlier_jobs:
        number = job.number
        pages = database.query("SELECT visit_key, depth, parent_url FROM urls WHERE job = ? AND item > 0", (number,))
        for key, depth, parent_url in pages:
            offer(_Version("visits", number, key, True, depth, parent_url))
        has_missed_listing = job.stop_reason is not None or job.progress.walled > 0
        for key, outcome, http_status, reason in database.query(
            "SELECT key, outcome, http_status, reason FROM visits WHERE job = ? AND key NOT LIKE ? AND key NOT LIKE ?",
            (number, f"{CHECK_PREFIX}%", f"{EXAMPLE_PREFIX}%"),
        ):
            if reason == PARTIAL and key.startswith(LISTING_PREFIX):
                has_missed_listing = True
            elif outcome in GOOD_OUTCOMES:
                offer(_Version("visits", number, key, False))
            elif is_gone(http_status, reason):
                if not (job.progress.held_removals or job.has_collapsed_fields):
                    gone.add(subject_of(key))
            elif outcome == "failed" and key.startswith(LISTING_PREFIX):
                has_missed_listing = True
        has_every_listing |= not has_missed_listing
        left = database.query("SELECT key, is_returned FROM baselines WHERE job = ? ORDER BY is_returned", (number,))
        for key, is_returned in left:
            offer(_Version("baselines", number, key, bool(is_returned)))
    return [*returned.values(), *(version for version in latest.values() if not version.is_returned)]
