"""When a crawl stops waiting for evidence on the rows that it holds back."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

# A row that waits for more evidence is let go when no page has come for this long.
_STALL_SECONDS = 5


class StallTimer:
    def __init__(self, on_stall: Callable[[], None]) -> None:
        self._on_stall = on_stall
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._on_stall)

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
