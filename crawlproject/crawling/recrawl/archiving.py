"""Once a recrawl has ended, archive the runs before it."""

from __future__ import annotations

import logging

from crawlproject.records.errors import StorageError
from crawlproject.records.jobs import Job
from crawlproject.store.database import Database

logger = logging.getLogger(__name__)

# One is usual. A few more work off the runs that an earlier release left, without holding up this job for long.
_MOST_AT_ONCE = 3


def archive_earlier_runs(database: Database, job: Job) -> None:
    """A failure loses nothing, and the next run tries again. Whoever has stopped a job is not kept waiting."""
    is_through = job.status in ("completed", "failed") and job.error_code != "storage_error"
    if not (is_through and job.parameters.get("since")):
        return
    from crawlproject.store.archives.writing import archive_before

    try:
        archive_before(database, job, _MOST_AT_ONCE)
    except Exception as error:
        is_unforeseen = not isinstance(error, StorageError)
        logger.warning("The runs before job %s could not be archived: %s", job.id, error, exc_info=is_unforeseen)
