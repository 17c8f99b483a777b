"""A job that runs by the clock."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from crawlproject.records.errors import InvalidParameterError
from crawlproject.records.jobs import Job, Outputs

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LONGEST_CRON = 500


@dataclass(frozen=True, slots=True)
class Timetable:
    """As in Debian's cron, a time of day that a clock change skips or repeats comes once."""

    cron: str
    time_zone: str

    @classmethod
    def parse(cls, cron: str, time_zone: str = "UTC") -> Self:
        """Raises InvalidParameterError."""
        cron = " ".join(cron.split())
        if (zone := _zone_names().get(time_zone.strip().lower())) is None:
            raise InvalidParameterError(f"time_zone: {time_zone[:80]!r} is unknown; give a name such as Europe/Berlin")
        timetable = cls(_ALIASES.get(cron.lower(), cron), zone)
        try:
            if len(cron) > _LONGEST_CRON or not cron.isascii():
                raise CronSimError("too long, or not ASCII")
            timetable.next_after(datetime.now().timestamp())
        except (CronSimError, StopIteration) as error:
            cause = str(error).lower() or "it never comes"
            raise InvalidParameterError(
                f"cron: {cron[:80]!r} is not valid ({cause}); give minute, hour, day, month and weekday, as '0 3 * * *'"
            ) from None
        return timetable

    def next_after(self, moment: float) -> float:
        return next(self._times_after(moment)).timestamp()

    @property
    def in_words(self) -> str:
        return f"{self._times_after(0).explain()}, {self.time_zone}"

    def _times_after(self, moment: float) -> CronSim:
        return CronSim(self.cron, datetime.fromtimestamp(moment, ZoneInfo(self.time_zone)))


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


@dataclass(slots=True)
class Schedule:
    id: str
    name: str | None
    timetable: Timetable
    parameters: dict[str, Any]
    # Cookies, headers and the webhook, encrypted.
    secrets: bytes | None = field(repr=False)
    allowed_networks: list[str]
    is_remote: bool
    outputs: Outputs
    created_at: float
    # None while it is paused.
    next_at: float | None
    last_job: str | None = None
    # The latest run that is known to have completed.
    baseline_job: str | None = None
    # Why the latest run could not be queued.
    error: str | None = None

    @property
    def url(self) -> str:
        return str(self.parameters.get("url") or self.parameters["urls"][0])

    @property
    def label(self) -> str:
        return self.name or self.id


class ScheduleHealth(NamedTuple):
    under_way: Job | None
    # The latest run that has ended, and the latest whose verdict is `completed`.
    last: Job | None
    last_success: Job | None
    # The failed and incomplete runs after that one.
    failures: int
