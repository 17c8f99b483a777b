"""The detached process that delivers what jobs left behind when theirs ended. A machine has one for each store."""

from __future__ import annotations

import fcntl
import os
import subprocess
import sys
import time
import zlib

from crawlproject.model.children import child_environment
from crawlproject.store.database import Database, data_folder
from crawlproject.store.outbox import NO_QUEUE, Outbox, Share
from crawlproject.webhooks.deliverer import Deliverer
from crawlproject.webhooks.failure_log import log_to_file

_UNSERVED = Share(queues=(NO_QUEUE,))
_CHECK_SECONDS = 0.5


def launch(database: Database) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        # Whoever reads our output must not have to wait for this process too.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=child_environment(CRAWLPROJECT_HOME=database.home, CRAWLPROJECT_DATABASE_URL=database.url),
        start_new_session=True,
    )


def deliver_leftovers(database: Database) -> None:
    outbox = Outbox(database, _UNSERVED)
    lock_path = database.home / f"webhooks-{zlib.crc32(os.fsencode(database.name)):08x}.lock"

    def has_work() -> bool:
        return database.home.exists() and outbox.next_due() is not None

    # It looks again after giving up the lock, because a process that found it taken has left its work to this one.
    while has_work():
        with lock_path.open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            deliverer = Deliverer(database, share=_UNSERVED)
            deliverer.start()
            while has_work():
                time.sleep(_CHECK_SECONDS)
            deliverer.close()


if __name__ == "__main__":
    log_to_file(data_folder())
    deliver_leftovers(Database())
