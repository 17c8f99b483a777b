"""The claims that running jobs have on the sites which they fetch from. Times are the wall clock's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields

from crawlproject.store.database import Database
from crawlproject.store.sql import upsert

# The claims of a process that died hold up the others this long.
CLAIM_SECONDS = 3.0
_FORGOTTEN_SECONDS = 3600


@dataclass(slots=True)
class Claim:
    concurrency: int
    wanted: int = 0
    held: int = 0
    since: float = 0
    paused_until: float = 0
    next_turn: float = 0


_COLUMNS = [field.name for field in fields(Claim)]
_OF_OTHERS = f"SELECT {', '.join(_COLUMNS)} FROM host_shares WHERE site = ? AND runner != ? AND expires_at > ?"
_SAVE = upsert("host_shares", ("site", "runner"), (*_COLUMNS, "expires_at"))


class HostShares:
    """One runner's view. A job's process uses the job's id, and so takes over from an earlier one at once."""

    def __init__(self, database: Database, runner: str) -> None:
        self._database = database
        self._runner = runner

    @contextmanager
    def changing(self, site: str, claim: Claim, now: float) -> Iterator[list[Claim]]:
        """Gives the other runners' claims, which stay as they are until this one is saved."""
        with self._database.exclusive(f"site {site}"):
            rows = self._database.query(_OF_OTHERS, (site, self._runner, now))
            yield [Claim(*row) for row in rows]
            self._database.query(_SAVE, (site, self._runner, *astuple(claim), now + CLAIM_SECONDS))

    def sites_of_others(self, now: float) -> set[str]:
        rows = self._database.query(
            "SELECT DISTINCT site FROM host_shares WHERE runner != ? AND expires_at > ?", (self._runner, now)
        )
        return {site for (site,) in rows}

    def renew(self, now: float) -> None:
        self._database.query(
            "UPDATE host_shares SET expires_at = ? WHERE runner = ?", (now + CLAIM_SECONDS, self._runner)
        )

    def give_up(self, sites: list[str]) -> None:
        with self._database.transaction():
            self._database.execute_many(
                "DELETE FROM host_shares WHERE site = ? AND runner = ?", [(site, self._runner) for site in sites]
            )

    def give_up_all(self, now: float) -> None:
        """And clear away what dead runners left long ago."""
        self._database.query(
            "DELETE FROM host_shares WHERE runner = ? OR expires_at < ?", (self._runner, now - _FORGOTTEN_SECONDS)
        )
