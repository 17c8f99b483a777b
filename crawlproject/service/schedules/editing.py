"""Add, edit and pause schedules."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from crawlproject.crawling.preparation import check_settings
from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Outputs
from crawlproject.records.schedules import Schedule, Timetable
from crawlproject.service.launch import allowed_networks
from crawlproject.spec.credentials import trusted_origins
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.parameter_errors import unknown_parameter
from crawlproject.spec.parameter_groups import SECRET_PARAMETERS
from crawlproject.store.database import Database
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.secrets import seal, unseal

# Each run is a new job, compared with the one before.
SCHEDULE_PARAMETERS = tuple(name for name in JobSpec.model_fields if name not in ("since", "idempotency_key"))
_OWN_PROPERTIES = ("cron", "time_zone", "name")
_LONGEST_NAME = 200


def scheduled_spec(parameters: dict[str, Any]) -> JobSpec:
    if unknown := next((name for name in parameters if name not in JobSpec.model_fields), None):
        raise unknown_parameter(unknown, [*_OWN_PROPERTIES, *SCHEDULE_PARAMETERS])
    if parameters.get("idempotency_key") is not None:
        raise InvalidParameterError("idempotency_key: each run of a schedule is a new job; leave it out")
    if parameters.get("since") not in (None, "last"):
        raise InvalidParameterError("since: each run of a schedule is compared with the one before; leave it out")
    return JobSpec.parse(parameters | {"since": "last"})


def add_schedule(
    database: Database,
    spec: JobSpec,
    timetable: Timetable,
    name: str | None = None,
    allow_net: Iterable[str] = (),
    outputs: Outputs | None = None,
    is_remote: bool = True,
) -> Schedule:
    """`spec` comes from `scheduled_spec`. A remote caller's goes through `Service.add_schedule`."""
    check_settings(spec)
    now = time.time()
    schedule = Schedule(
        os.urandom(6).hex(),
        name,
        timetable,
        spec.given(),
        _sealed(database, spec),
        allowed_networks(allow_net),
        is_remote,
        outputs or Outputs(),
        now,
        timetable.next_after(now),
    )
    with database.exclusive("schedules"):
        _check_name(database, schedule)
        ScheduleStore(database).save(schedule)
    return schedule


def edit_schedule(
    database: Database,
    name: str,
    changes: Mapping[str, Any],
    outputs: Outputs | None = None,
    allow_net: Iterable[str] | None = None,
    check_remote: Callable[[JobSpec], None] | None = None,
) -> Schedule:
    """Change `cron`, `time_zone`, `name` or any job parameter. None restores a default, and the rest stays as it is.

    The schedule keeps its id and its runs. A remote caller's changes go through `Service.edit_schedule`.
    """
    for key in _OWN_PROPERTIES:
        if not isinstance(changes.get(key), str | None):
            raise InvalidParameterError(f"{key}: should be text")
    with ScheduleStore(database).changing(name) as schedule:
        old = schedule.timetable
        new = Timetable.parse(changes.get("cron", old.cron) or "", changes.get("time_zone", old.time_zone) or "UTC")
        if new != old:
            schedule.timetable, schedule.next_at = new, schedule.next_at and new.next_after(time.time())
        if changes.get("name", schedule.name) != schedule.name:
            schedule.name = changes["name"]
            _check_name(database, schedule)
        schedule.outputs = outputs or schedule.outputs
        if allow_net is not None:
            schedule.allowed_networks = allowed_networks(allow_net)
        if parameters := {key: value for key, value in changes.items() if key not in _OWN_PROPERTIES}:
            _change_parameters(database, schedule, parameters, check_remote)
    return schedule


def set_paused(database: Database, name: str, is_paused: bool) -> Schedule:
    """The times that it misses while paused are not caught up."""
    with ScheduleStore(database).changing(name) as schedule:
        schedule.next_at = None if is_paused else schedule.next_at or schedule.timetable.next_after(time.time())
    return schedule


def secrets_of(database: Database, schedule: Schedule) -> dict[str, Any]:
    """Its cookies, headers, login and webhook, as job parameters."""
    return unseal(database.home, schedule.secrets) if schedule.secrets else {}


def _change_parameters(
    database: Database, schedule: Schedule, changes: dict[str, Any], check_remote: Callable[[JobSpec], None] | None
) -> None:
    try:
        before = schedule.parameters | secrets_of(database, schedule)
    except InvalidParameterError:
        # Their key is lost, and this edit gives them again.
        if not changes.keys() & {*SECRET_PARAMETERS, "webhook"}:
            raise
        before = schedule.parameters
    replaced = {*changes, *(("url", "urls") if changes.get("url") or changes.get("urls") else ())}
    kept = {key: value for key, value in before.items() if key not in replaced}
    # An unknown name is passed on, to be refused.
    given = {key: value for key, value in changes.items() if value is not None or key not in JobSpec.model_fields}
    spec = scheduled_spec(kept | given)
    check_settings(spec)
    kept_secrets = [key for key in SECRET_PARAMETERS if key in kept]
    if kept_secrets and not trusted_origins(spec.start_urls[0]) <= trusted_origins(schedule.url):
        raise InvalidParameterError(f"{kept_secrets[0]}: given for another site; give it again, or remove it")
    urls_before = [before["url"]] if before.get("url") else before["urls"]
    if check_remote and (spec.start_urls != urls_before or given.keys() & {"login", "webhook"}):
        # A schedule from the command line may reach the hosts that it names, and a remote caller must not gain that.
        check_remote(spec)
        schedule.is_remote = True
    schedule.parameters, schedule.secrets, schedule.error = spec.given(), _sealed(database, spec), None


def _sealed(database: Database, spec: JobSpec) -> bytes | None:
    secrets = spec.secrets() | spec.model_dump(mode="json", include={"webhook"}, exclude_none=True, exclude_unset=True)
    return seal(database.home, secrets) if secrets else None


def _check_name(database: Database, schedule: Schedule) -> None:
    if (name := schedule.name) is None:
        return
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise InvalidParameterError(f"name: give one line of 1 to {_LONGEST_NAME} characters")
    if any(other.name == name for other in ScheduleStore(database).all()):
        raise InvalidParameterError(f"name: there is a schedule {name!r} already; remove it, or give another name")
