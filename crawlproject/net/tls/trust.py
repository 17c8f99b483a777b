"""What a job's clients verify certificates with."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from crawlproject.net.tls.authorities import authorities
from crawlproject.records.errors import PageError

# How long a search for an origin's intermediate certificates stands for all its requests.
_SEARCH_SECONDS = 60
FindLinks = Callable[[list[bytes]], Awaitable[list[bytes]]]


class Bundle(NamedTuple):
    """A file for libcurl."""

    path: str
    # Fetched certificates are in it, so a chain must go on to a root and may not end at one of them.
    needs_root: bool


class Trust:
    """The job's CA bundles, and the intermediate certificates that it has fetched."""

    def __init__(self) -> None:
        # By origin, for the clients that can only be told to accept a site's own key.
        self.verified_certificates: dict[str, bytes] = {}
        self._intermediates: dict[bytes, None] = {}
        self._completed_origins: set[str] = set()
        self._searches: dict[str, tuple[float, asyncio.Future[list[bytes] | PageError]]] = {}
        self._folder: TemporaryDirectory[str] | None = None
        # By the number of intermediates. libcurl keeps what it has read by the file's name.
        self._bundles: dict[int, Bundle] = {}

    @property
    def folder(self) -> Path:
        """A private one, which lasts as long as the job."""
        self._folder = self._folder or TemporaryDirectory(prefix="crawlproject-", ignore_cleanup_errors=True)
        return Path(self._folder.name)

    def was_completed(self, origin: str) -> bool:
        return origin in self._completed_origins

    def bundle_for(self, origin: str | None) -> Bundle:
        """With no origin, the authorities alone. Raises PageError."""
        added = self._intermediates if origin in self._completed_origins else {}
        if len(added) not in self._bundles:
            try:
                path = self.folder / f"authorities-{len(added)}.pem"
                path.write_bytes(b"".join([*authorities(), *added]))
            except OSError as error:
                raise PageError("tls", f"cannot write the trusted authorities to a temporary file: {error}") from None
            self._bundles[len(added)] = Bundle(str(path), bool(added))
        return self._bundles[len(added)]

    async def complete_chain(self, origin: str, find_links: FindLinks) -> bool:
        """Whether the origin is worth another try. `find_links` is given the intermediates known so far."""
        if origin not in self._searches or self._searches[origin][0] < time.monotonic():
            self._searches[origin] = (time.monotonic() + _SEARCH_SECONDS, asyncio.create_task(self._search(find_links)))
        found = await asyncio.shield(self._searches[origin][1])
        if isinstance(found, PageError):
            raise PageError(found.code, found.detail)
        if found:
            self._intermediates |= dict.fromkeys(found)
            self._completed_origins.add(origin)
        return bool(found)

    def close(self) -> None:
        for _, search in self._searches.values():
            search.cancel()
        if self._folder is not None:
            self._folder.cleanup()

    async def _search(self, find_links: FindLinks) -> list[bytes] | PageError:
        try:
            return await find_links(list(self._intermediates))
        except PageError as error:
            return error
