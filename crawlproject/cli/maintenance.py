"""The commands that look after the store."""

from __future__ import annotations

import time
from collections import Counter

from crawlproject.cli.outputs import print_json
from crawlproject.cli.parser import Parser
from crawlproject.cli.serving import add_retention_option, retention_seconds
from crawlproject.service.retention import apply_retention
from crawlproject.store.database import Database
from crawlproject.store.settings import stored_setting
from crawlproject.text.formatting import counted, iso_time
from crawlproject.text.terminal import printable

_KEPT_FOR = {
    "schedule": "needed by a schedule",
    "baseline": "the baseline of a recrawl",
    "undelivered_events": "with undelivered webhook events",
    "running": "in use",
}


def prune_command(parser: Parser, arguments: list[str]) -> int:
    add_retention_option(parser, "that of the last server on this store")
    parser.add_argument("--dry-run", action="store_true", help="say what would be deleted, and change nothing")
    parser.add_json_switch()
    options = parser.read(arguments)
    seconds = retention_seconds(parser, options)
    deleted, kept = [], {}
    with Database() as database:
        seconds = seconds or float(stored_setting(database, "retention_seconds") or 0)
        for job, kept_for in apply_retention(database, time.time() - seconds, options.dry_run) if seconds else ():
            if kept_for:
                kept[job.id] = kept_for
                continue
            deleted.append(job.id)
            if not options.json:
                print(printable(f"{job.id}  {iso_time(job.finished_at or 0)}  {job.url}"))
        archived = 0
    if options.json:
        print_json({"dry_run": options.dry_run, "deleted": deleted, "kept": kept, "archived": archived})
        return 0
    if seconds:
        print(f"{'Would delete' if options.dry_run else 'Deleted'} {counted(len(deleted), 'job')}.")
    else:
        print("No job was deleted, as no retention time is set; give --retention-days.")
    for reason, count in Counter(kept.values()).items():
        print(f"Kept {counted(count, 'job')}: {_KEPT_FOR[reason]}.")
    return 0
