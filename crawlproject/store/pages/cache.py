"""Find a page that any job has stored."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.records.visits import Capture
from crawlproject.store.database import Database
from crawlproject.store.pages.bodies import joined_with_bodies, whole_columns


class CachedPage(NamedTuple):
    http_status: int
    capture: Capture
    body_from: int


def cached_page(database: Database, key: str, url: str, access: str, fetched_after: float) -> CachedPage | None:
    """The newest copy, unless the page has gone or moved since."""
    for http_status, body_from, *capture in database.query(
        f"""SELECT http_status, body_from, {whole_columns("visits", Capture._fields)}
            FROM visits {database.dialect.indexed_by("visits_by_key")}
            {joined_with_bodies(database.dialect, "visits")}
            WHERE fetched_at > ? AND visits.key = ? AND url = ? AND access = ? AND outcome = 'page' AND reason IS NULL
                  AND NOT EXISTS (SELECT 1 FROM visits AS later WHERE later.job > visits.job AND later.key = ?
                                  AND (later.outcome = 'redirect' OR later.reason IN ('not_found', 'soft_404')))
            ORDER BY fetched_at DESC LIMIT 1""",
        (fetched_after, key, url, access, key),
    ):
        return CachedPage(http_status, Capture(*capture), body_from)
    return None
