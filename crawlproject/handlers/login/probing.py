"""Ask the site, over plain HTTP, whether it knows us."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable

from crawlproject.net.curl.chains import send_completing_chain
from crawlproject.net.curl.client import Client
from crawlproject.net.curl.transfer import Outgoing
from crawlproject.net.network import Network
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.retries import status_error
from crawlproject.net.site_session import Look
from crawlproject.records.errors import PageError
from crawlproject.scope.actions import sign_out_word
from crawlproject.urls import page_url, split, without_query

_MAX_REDIRECTS = 5
_PASSWORD_FIELD = re.compile(rb"""type=["']?password""", re.IGNORECASE)
_SIGN_OUT = re.compile(rb"(?:log|sign)[-_ ]?(?:out|off)\b|abmelden|uitloggen|d(?:e|\xc3\xa9)connexion", re.IGNORECASE)


def offers_sign_out(body: bytes) -> bool:
    return _SIGN_OUT.search(body) is not None


class Prober:
    """Looks at pages as the network's identity. `delay_at` gives the seconds to keep between a host's requests."""

    def __init__(self, network: Network, proxy: Proxy | None, delay_at: Callable[[str], float]) -> None:
        self._network = network
        self._proxy = proxy
        self._delay_at = delay_at

    async def look(self, url: str, user_agent: str) -> Look | None:
        """None if the site gives no telling answer just now."""
        try:
            async with Client(self._network) as client:
                return await self._look(client, page_url(url, url) or url, user_agent)
        except PageError:
            return None

    async def _look(self, client: Client, url: str, user_agent: str) -> Look | None:
        origins = self._network.identities.at(url).origins
        for hop in range(_MAX_REDIRECTS + 1):
            await asyncio.sleep(self._delay_at(url))
            own = {name.lower(): value for name, value in self._network.identities.at(url).headers.items()}
            headers = {"user-agent": user_agent, "accept": "text/html,*/*;q=0.8"} | own
            lines = [f"{name}: {value}".encode() for name, value in headers.items() if name != "proxy-authorization"]
            reply = await send_completing_chain(
                self._network, client.send, Outgoing(url, lines, "start_only", self._proxy)
            )
            if status_error(reply.status) in ("rate_limited", "server_error"):
                return None
            location = reply.header("location") if 300 <= reply.status < 400 else ""
            if not location or (target := page_url(url, location)) is None:
                break
            if split(target).origin not in origins or sign_out_word(target) or hop == _MAX_REDIRECTS:
                return Look(reply.status, without_query(target))
            url = target
        has_password_field = _PASSWORD_FIELD.search(reply.body) is not None
        return Look(reply.status, without_query(url), has_password_field, offers_sign_out(reply.body))
