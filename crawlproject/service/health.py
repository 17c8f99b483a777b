"""Whether a service can do its work."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

# With `degraded` jobs still run, and with `down` some cannot.
Status = Literal["ok", "degraded", "down"]


class Problem(NamedTuple):
    status: Literal["degraded", "down"]
    # Anyone may read it, so it has no address or path. The log has those.
    detail: str


def status_of(problems: Iterable[Problem]) -> Status:
    statuses = {problem.status for problem in problems}
    return "down" if "down" in statuses else "degraded" if statuses else "ok"
