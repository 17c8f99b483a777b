"""What the browser is asked to render."""

from __future__ import annotations

from asyncio import Timeout
from typing import NamedTuple

from crawlproject.crawling.fetch.steps import ListingSteps
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.records.visits import Reply


class Rendering(NamedTuple):
    url: str
    proxy: Proxy | None
    # The page as plain HTTP got it, so that it is not asked for twice.
    document: Reply | None = None
    # The site answered with a bot check, which the browser is to pass.
    awaits_check: bool = False
    tries: int = 1
    # None where a listing is not to be paged through.
    steps: ListingSteps | None = None
    # The link that redirects led here from, unless it is `url` itself.
    came_from: str | None = None
    is_start: bool = False
    may_be_anchor: bool = False
    time_limit: Timeout | None = None
