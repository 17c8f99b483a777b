"""Keep a job signed in: decide when to sign in again, and hold its requests meanwhile."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from crawlproject.crawling.frontier.fetch import Fetch
from crawlproject.handlers.login.sharing import SharedSignIns
from crawlproject.handlers.login.signer import Signer
from crawlproject.net.identities import Identities
from crawlproject.net.site_session import SiteSession
from crawlproject.records.errors import PageError, StorageError

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 30
# In case the pilot's answer never comes our way, as when another middleware drops it.
_PILOT_SECONDS = 90


class SessionKeeper:
    """Signs in, renews a session that has expired, and holds requests meanwhile.

    After a new sign-in, the page that called for it goes alone, as the pilot.

    If that one is still shut out, the session is not to blame. So each sign-in settles a page, and they come to an end.
    """

    def __init__(
        self, signer: Signer, identities: Identities, shared: SharedSignIns | None, fail: Callable[[str, str], None]
    ) -> None:
        self._signer = signer
        self._identities = identities
        self._shared = shared
        self._fail = fail
        self.failure: PageError | None = None
        self.sign_out_urls: set[str] = set()
        # Whether a session has ever been seen to work. Until then another sign-in may be another wrong password.
        self.has_worked = False
        self._renewal: asyncio.Task[None] | None = None
        self._pilot: tuple[str, asyncio.Future[None]] | None = None
        self._downloads = 0
        self._is_drained = asyncio.Event()
        self._is_drained.set()
        self._probing = asyncio.Lock()
        # Of the last probe: when it was sent, with which session, and what it showed.
        self._probed: tuple[float, SiteSession | None, bool | None] = (0, None, None)

    @property
    def session(self) -> SiteSession | None:
        """None before the first sign-in, and during each."""
        return None if self._renewal else self._identities.session

    def count_download(self, change: int) -> None:
        self._downloads += change
        (self._is_drained.clear if self._downloads else self._is_drained.set)()

    def hold_for(self, url: str, fetch: Fetch | None) -> asyncio.Future[None] | None:
        """What a request must wait for, if anything. Raises PageError if signing in has failed."""
        if self.failure is not None:
            raise self.failure
        if self._renewal is None and self._identities.session is None:
            self._renewal = asyncio.create_task(self._renew(url, None))
        if self._renewal is not None:
            return self._renewal
        # The pilot may need its attachments, and an outage is tested with a canary.
        if self._pilot is None or fetch is None or fetch.purpose in ("attachment", "canary") or self.is_pilot(fetch):
            return None
        return self._pilot[1]

    def renew_for(self, fetch: Fetch) -> None:
        logger.info("The session has ended, so the job signs in again")
        self._renewal = asyncio.create_task(self._renew(fetch.url, fetch.key))
        self._release_others()

    def is_pilot(self, fetch: Fetch) -> bool:
        return self._pilot is not None and self._pilot[0] == fetch.key

    def settled(self, fetch: Fetch) -> None:
        if self.is_pilot(fetch):
            self._release_others()

    async def is_signed_in(self, session: SiteSession) -> bool | None:
        """By a probe that is sent from now on, which all who wait share. None if there is no telling."""
        asked_at = time.monotonic()
        async with self._probing:
            sent_at, probed, answer = self._probed
            if session is not self.session:
                return False
            if probed is not session or (sent_at < asked_at and answer is not False):
                self._probed = (time.monotonic(), session, await self._signer.is_signed_in(session))
            return self._probed[2]

    def give_up(self, error: PageError) -> None:
        self.failure = error
        self._release_others()
        self._fail(error.code, error.detail)

    async def close(self) -> None:
        if self._renewal is not None:
            self._renewal.cancel()
            await asyncio.gather(self._renewal, return_exceptions=True)
        if self._shared is not None:
            with suppress(StorageError):  # The job's next run clears it, as does deleting the job.
                self._shared.clear()

    async def _renew(self, url: str, pilot_key: str | None) -> None:
        try:
            # A late answer to the old session may delete the cookie, which would be the new one's by then.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_drained.wait(), _DRAIN_SECONDS)
            async with self._probing:
                session, is_fresh = await self._next_session(url)
            self.has_worked |= session.probe is not None or not is_fresh
            self.sign_out_urls |= session.sign_out_urls
            if pilot_key is not None and is_fresh:
                self._send_pilot(pilot_key)
        except PageError as error:
            self.give_up(error)
        except StorageError as error:
            self.give_up(PageError("storage_error", str(error)))
        except Exception as error:
            # Its message may quote what was typed.
            self.give_up(PageError("login_failed", f"signing in failed: {type(error).__name__}"))
        finally:
            self._renewal = None

    async def _next_session(self, url: str) -> tuple[SiteSession, bool]:
        if self._shared is None:
            return await self._signer.sign_in(url), True
        session, is_fresh = await self._shared.next_session(partial(self._signer.sign_in, url))
        if session is not self._identities.session:
            self._identities.take_session(session)
        return session, is_fresh

    def _send_pilot(self, key: str) -> None:
        loop = asyncio.get_running_loop()
        self._pilot = (key, loop.create_future())
        timer = loop.call_later(_PILOT_SECONDS, self._release_others)
        self._pilot[1].add_done_callback(lambda _: timer.cancel())

    def _release_others(self) -> None:
        if self._pilot is not None:
            self._pilot[1].set_result(None)
            self._pilot = None
