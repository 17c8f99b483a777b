"""Convert stored responses in reader processes, for code that blocks."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

from crawlproject.model.content import ContentOptions, SiteProfile
from crawlproject.model.errors import PageError
from crawlproject.model.visits import Capture
from crawlproject.readers.pool import ReaderPool


class ReaderProcesses:
    """The pool's loop has a thread of its own, as the caller's may run one."""

    def __init__(self) -> None:
        self._pool = ReaderPool()
        self._loop = asyncio.new_event_loop()
        self._breakdown: Future[bytes] = Future()
        self._loop.set_exception_handler(self._break_down)
        self._thread = threading.Thread(target=self._loop.run_forever, name="readers", daemon=True)
        self._thread.start()

    def convert(
        self, url: str, capture: Capture, options: ContentOptions, profile: SiteProfile | None
    ) -> Callable[[], bytes]:
        """Gives a function that waits for the packed content, or raises PageError."""
        future: Future[bytes] = Future()

        def done(content: bytes | PageError) -> None:
            if isinstance(content, PageError):
                future.set_exception(content)
            else:
                future.set_result(content)

        self._loop.call_soon_threadsafe(self._pool.submit, "convert_capture", (url, capture, options, profile), done)
        return partial(self._result_of, future)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._pool.close()
        self._loop.close()

    def _result_of(self, future: Future[bytes]) -> bytes:
        wait((future, self._breakdown), return_when=FIRST_COMPLETED)
        return (future if future.done() else self._breakdown).result()

    def _break_down(self, loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        """As when a reader dies and no other can start. Its pages would be waited for without end."""
        if not self._breakdown.done():
            self._breakdown.set_exception(context.get("exception") or RuntimeError(context["message"]))
