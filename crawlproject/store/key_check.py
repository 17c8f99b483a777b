"""Notice that the secret key is not the one that the store was written with."""

from __future__ import annotations

import logging
import os
from typing import NamedTuple

from crawlproject.records.errors import InvalidParameterError, StorageError
from crawlproject.store.database import Database
from crawlproject.store.settings import store_setting, stored_setting

logger = logging.getLogger(__name__)

_JOBS_TRIED = 20


class _Mismatch(NamedTuple):
    message: str
    # Whether something that is stored cannot be read. Otherwise only signatures change.
    locks_secrets: bool


def require_own_key(database: Database) -> None:
    """Raises StorageError if the store has secrets that the key does not open. It creates no key."""
    if mismatch := _mismatch(database):
        if mismatch.locks_secrets:
            raise StorageError(mismatch.message)
        logger.warning("%s", mismatch.message)


def warn_of_other_key(database: Database) -> None:
    """For the commands that can do their work with any key."""
    if (mismatch := _mismatch(database)) and mismatch.locks_secrets:
        logger.warning("warning: %s", mismatch.message)


def adopt_key(database: Database) -> None:
    """Record the present key as the store's own."""
    store_setting(database, "key_digest", _digest(database))


def _mismatch(database: Database) -> _Mismatch | None:
    recorded = stored_setting(database, "key_digest")
    of_schedules = database.query("SELECT secrets FROM schedules WHERE secrets IS NOT NULL")
    of_jobs = [
        *database.query(
            "SELECT secrets FROM job_inputs WHERE secrets IS NOT NULL ORDER BY job DESC LIMIT ?", [_JOBS_TRIED]
        ),
        *database.query("SELECT sealed FROM webhooks ORDER BY job DESC LIMIT ?", [_JOBS_TRIED]),
    ]
    if not (recorded or of_schedules or of_jobs):
        return None
    from crawlproject.store.secrets import KEY_FILE, KEY_VARIABLE

    path, is_chosen = database.home / KEY_FILE, bool(os.environ.get(KEY_VARIABLE))
    has_key = is_chosen or path.exists()
    if has_key and recorded == _digest(database):
        return None
    jobs_open = [has_key and _opens(database, token) for (token,) in of_jobs]
    # Until a server has recorded its key, a few jobs may have come from a machine with another.
    locks_jobs = not all(jobs_open) and (bool(recorded) or not any(jobs_open))
    locks_secrets = locks_jobs or not all(has_key and _opens(database, token) for (token,) in of_schedules)
    if not (locks_secrets or recorded):
        return None
    cause = f"{KEY_VARIABLE if is_chosen else path} is not this store's key" if has_key else f"{path} is missing"
    fix = f"put the store's {KEY_FILE} in {database.home} or its text in {KEY_VARIABLE} (a backup has it)"
    if not locks_secrets:
        return _Mismatch(f"{cause}, so the webhook secret and signed links change; to keep them, {fix}", False)
    return _Mismatch(
        f"{cause}, so the stored cookies, logins and webhooks cannot be read; {fix}, "
        "or if it is lost, run `crawlproject serve --adopt-key` once and give them again",
        True,
    )


def _digest(database: Database) -> str:
    from crawlproject.store.secrets import keyed_digest

    return keyed_digest(database.home, b"key check")


def _opens(database: Database, token: bytes) -> bool:
    from crawlproject.store.secrets import unseal

    try:
        unseal(database.home, token)
    except InvalidParameterError:
        return False
    return True
