"""The schedule command."""

from __future__ import annotations

from argparse import Namespace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from crawlproject.cli.outputs import chosen_outputs, print_json
from crawlproject.cli.parser import Parser
from crawlproject.cli.spec_flags import read_with_spec_flags
from crawlproject.records.jobs import Job, Outputs
from crawlproject.records.schedules import Schedule, Timetable
from crawlproject.records.shortfall import problem_of
from crawlproject.service import schedules
from crawlproject.spec.arguments import parameters_from_arguments
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedule_runs import ScheduleRuns
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.key_check import warn_of_other_key
from crawlproject.store.output.replacing_file import is_stream
from crawlproject.store.sql import LAST_POSITION
from crawlproject.text.formatting import counted
from crawlproject.text.terminal import printable

_ACTIONS = {
    "add": "Add a schedule. It runs while `crawlproject serve` does.",
    "edit": "Change a schedule. It keeps its id and its runs.",
    "list": "List the schedules, each with its last run and its last success.",
    "runs": "List a schedule's runs, the newest first.",
    "pause": "Run a schedule no more until it is resumed.",
    "resume": "Go on with a paused schedule.",
    "run": "Queue a run now, besides the timetable.",
    "remove": "Remove a schedule. Its jobs stay.",
}


def schedule_command(parser: Parser, arguments: list[str]) -> int:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    parsers = {name: actions.add_parser(name, help=text, description=text) for name, text in _ACTIONS.items()}
    action, *rest = ["list", *arguments] if arguments in ([], ["--json"]) else arguments
    if action not in parsers:
        # It prints the help or raises.
        parser.parse_args([action])
    parser = parsers[action]
    parser.add_json_switch()
    if action == "add":
        _add(parser, rest)
    elif action == "list":
        _list(parser.read(rest).json)
    else:
        parser.add_argument("schedule", metavar="SCHEDULE", help="an id, a unique prefix of one, or a name")
        if action == "edit":
            _edit(parser, rest)
        elif action == "runs":
            _runs(parser, rest)
        else:
            options = parser.read(rest)
            _change(action, options.schedule, options.json)
    return 0


def _add(parser: Parser, arguments: list[str]) -> None:
    parser.add_start()
    options, parameters = _read_settings(parser, arguments, is_new=True)
    timetable = Timetable.parse(options.cron, options.time_zone or "UTC")
    spec, outputs = schedules.scheduled_spec(parameters), _outputs(parser, options)
    with Database() as database:
        warn_of_other_key(database)
        schedule = schedules.add_schedule(database, spec, timetable, options.name, options.allow_net, outputs, False)
        _show(database, schedule, options.json, "It runs while `crawlproject serve` does.")


def _edit(parser: Parser, arguments: list[str]) -> None:
    parser.add_argument("--url", metavar="URL", help="the start page")
    parser.add_job_file()
    unset_help = "restore the default of a parameter, or of name, output or allow-net; may be repeated"
    parser.add_argument("--unset", action="append", default=[], metavar="NAME", help=unset_help)
    options, parameters = _read_settings(parser, arguments, is_new=False)
    unset = {name.replace("-", "_") for name in options.unset}
    own = {name: value for name in ("cron", "time_zone", "name") if (value := getattr(options, name)) is not None}
    changes = dict.fromkeys(unset - {"output", "allow_net"}) | parameters | own
    outputs = _outputs(parser, options) or (Outputs() if "output" in unset else None)
    networks = options.allow_net or ([] if "allow_net" in unset else None)
    if not changes and outputs is None and networks is None:
        parser.error("give what is to change")
    with Database() as database:
        _show(database, schedules.edit_schedule(database, options.schedule, changes, outputs, networks), options.json)


def _read_settings(parser: Parser, arguments: list[str], is_new: bool) -> tuple[Namespace, dict[str, Any]]:
    """The options, and the job parameters among them."""
    parser.add_argument("--cron", required=is_new, metavar="'0 3 * * *'", help="minute, hour, day, month and weekday")
    parser.add_argument("--time-zone", metavar="ZONE", help="such as Europe/Berlin (default: UTC)")
    parser.add_argument("--name", help="to tell it from others")
    parser.add_output("where each run's pages go, in place of those before")
    parser.add_allow_net()
    options, given = read_with_spec_flags(parser, arguments, schedules.SCHEDULE_PARAMETERS, with_defaults=is_new)
    return options, parameters_from_arguments(given)


def _outputs(parser: Parser, options: Namespace) -> Outputs | None:
    outputs = chosen_outputs(options.output, options.format) if options.output or options.format else None
    if outputs and is_stream(Path(outputs.target or "")):
        parser.error("a schedule's output must be a file or a folder")
    return outputs


def _list(as_json: bool) -> None:
    with Database() as database:
        warn_of_other_key(database)
        found = ScheduleStore(database).all()
        if as_json:
            print_json([schedules.schedule_data(database, schedule) for schedule in found])
        else:
            described = "\n".join(_described(database, schedule) for schedule in found)
            print(described or "No schedules yet. Add one with: crawlproject schedule add")


def _runs(parser: Parser, arguments: list[str]) -> None:
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="how many (default: %(default)s)")
    options = parser.read(arguments)
    if not 0 < options.limit <= LAST_POSITION:
        parser.error(f"--limit must be from 1 to {LAST_POSITION:,}")
    with Database() as database:
        schedule = ScheduleStore(database).find(options.schedule)
        runs = ScheduleRuns(database, schedule).newest(options.limit)
    if options.json:
        print_json(list(map(schedules.run_data, runs)))
    else:
        print(printable("\n".join(_run_line(schedule, run) for run in runs)) or "No runs yet.")


def _change(action: str, name: str, as_json: bool) -> None:
    with Database() as database:
        store = ScheduleStore(database)
        if action == "remove":
            store.delete(schedule := store.find(name))
            _show(database, schedule, as_json, "Removed.")
        elif action == "run":
            job = schedules.run_now(database, name)
            _show(database, store.find(name), as_json, f"Queued job {job.id} for `crawlproject serve`.")
        else:
            _show(database, schedules.set_paused(database, name, action == "pause"), as_json)


def _show(database: Database, schedule: Schedule, as_json: bool, *remarks: str) -> None:
    if as_json:
        print_json(schedules.schedule_data(database, schedule))
    else:
        print(_described(database, schedule), *remarks, sep="\n")


def _described(database: Database, schedule: Schedule) -> str:
    under_way, last, success, failures = ScheduleRuns(database, schedule).health()
    coming = f"next on {_local_time(schedule, schedule.next_at)}" if schedule.next_at else "paused"
    succeeded = _local_time(schedule, success.finished_at or 0) if success else "never"
    since = f"; {counted(failures, 'run')} failed or incomplete{' since' if success else ''}" if failures else ""
    facts = [
        f"{schedule.timetable.in_words}; {coming}",
        schedule.outputs.target and f"Output: {schedule.outputs.target}",
        f"Under way: {_run_line(schedule, under_way)}" if under_way else None,
        f"Last run: {_run_line(schedule, last)}" if last else None,
        f"Last success: {succeeded}{since}" if last else None,
    ]
    heading = "  ".join(filter(None, (schedule.id, schedule.name, schedule.url)))
    return printable("\n  ".join([heading, *filter(None, facts)]))


def _run_line(schedule: Schedule, run: Job) -> str:
    changes = ", ".join(f"{count:,} {change}" for change, count in run.progress.changes.items() if count)
    facts = (run.id, _local_time(schedule, run.created_at), run.verdict or run.status, problem_of(run) or changes)
    return "  ".join(filter(None, facts))


def _local_time(schedule: Schedule, moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, ZoneInfo(schedule.timetable.time_zone)):%Y-%m-%d %H:%M}"
