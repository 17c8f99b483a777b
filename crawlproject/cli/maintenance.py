"""The commands that look after the store."""

from __future__ import annotations

import signal
import sys
import time
from collections import Counter
from pathlib import Path

from crawlproject.cli.outputs import STDOUT, output_path, print_json
from crawlproject.cli.parser import Parser
from crawlproject.cli.retention_option import add_retention_option, retention_seconds
from crawlproject.service.retention import apply_retention, archive_old_runs
from crawlproject.store.backups.backing_up import Contents, back_up
from crawlproject.store.backups.restoring import restore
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


def backup_command(parser: Parser, arguments: list[str]) -> int:
    path = _read_file_name(parser, arguments, "where it goes, or - for standard output")
    if path == Path(STDOUT) and sys.stdout.isatty():
        parser.error("a backup is not for a terminal; name a file")
    with Database() as database:
        contents = back_up(database, path)
    print(f"Wrote {_listed(contents)} to {path}. It has the store's secret key, so keep it private.", file=sys.stderr)
    return 0


def restore_command(parser: Parser, arguments: list[str]) -> int:
    path = _read_file_name(parser, arguments, "a file that `crawlproject backup` wrote")
    with Database() as database:
        contents, earlier_key = restore(database, Path("/dev/stdin") if path == Path(STDOUT) else path)
        print(f"Restored {_listed(contents)} to {database.name}.", file=sys.stderr)
    if earlier_key:
        print(f"The data folder had another key, which is now {earlier_key}. Restart any server.", file=sys.stderr)
    return 0


def _read_file_name(parser: Parser, arguments: list[str], meaning: str) -> Path:
    parser.add_argument("file", metavar="FILE", help=meaning)
    path = output_path(parser.read(arguments).file)
    # So that the temporary copy is deleted.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return path


def _listed(contents: Contents) -> str:
    jobs, schedules, sites = contents
    return f"{counted(jobs, 'job')}, {counted(schedules, 'schedule')} and {counted(sites, 'prepared site')}"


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
        archived = archive_old_runs(database, options.dry_run)
        if not options.dry_run:
            database.vacuum()
    if options.json:
        print_json({"dry_run": options.dry_run, "deleted": deleted, "kept": kept, "archived": archived})
        return 0
    if seconds:
        print(f"{'Would delete' if options.dry_run else 'Deleted'} {counted(len(deleted), 'job')}.")
    else:
        print("No job was deleted, as no retention time is set; give --retention-days.")
    for reason, count in Counter(kept.values()).items():
        print(f"Kept {counted(count, 'job')}: {_KEPT_FOR[reason]}.")
    if archived:
        print(f"{'Would archive' if options.dry_run else 'Archived'} {counted(archived, 'old recrawl')}.")
    return 0
