"""Add, edit, fire and describe schedules. `ScheduleStore` lists, finds and deletes them."""

from crawlproject.service.schedules.describing import run_data, schedule_data
from crawlproject.service.schedules.editing import (
    SCHEDULE_PARAMETERS,
    add_schedule,
    edit_schedule,
    scheduled_spec,
    secrets_of,
    set_paused,
)
from crawlproject.service.schedules.firing import fire_due, run_now

__all__ = [
    "SCHEDULE_PARAMETERS",
    "add_schedule",
    "edit_schedule",
    "fire_due",
    "run_data",
    "run_now",
    "schedule_data",
    "scheduled_spec",
    "secrets_of",
    "set_paused",
]
