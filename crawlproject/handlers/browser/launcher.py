"""Start Chromium through scrapy-playwright's browser provider, with no way out but the gateway."""

from __future__ import annotations

import asyncio
import logging
import os
import socket
from dataclasses import replace

from playwright.async_api import Browser, Error
from scrapy.settings import Settings
from scrapy_playwright.handler import Config
from scrapy_playwright.provider import PlaywrightBrowserProvider

from crawlproject.handlers.browser.trust import pin_arguments, trusting_variables
from crawlproject.net.browser_path import browser_missing, browser_path
from crawlproject.net.network import Network
from crawlproject.records.errors import PageError

logger = logging.getLogger(__name__)

# By default Chromium goes to loopback addresses directly.
NO_BYPASS = "<-loopback>"
# A name for 127.0.0.1. A site that clears its data makes Chromium forget the password of a proxy on the same host.
GATEWAY_HOST = "crawlproject-gateway.localhost"
_CLOSE_SECONDS = 10
_ARGUMENTS = (
    f"--host-resolver-rules=MAP {GATEWAY_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-gpu",
    "--js-flags=--max-old-space-size=1024",
    # A tab keeps its frame from page to page, as making a new one for each costs more than a small page does. This
    # switch replaces Playwright's own, so the first two names are theirs.
    "--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,RenderDocument:level/crashed-frame",
    "--autoplay-policy=user-gesture-required",
)


class Launcher:
    def __init__(self, settings: Settings, network: Network, loads_images: bool, is_stealthy: bool) -> None:
        self._settings = settings
        self._network = network
        self._is_stealthy = is_stealthy
        self._arguments = [
            *_ARGUMENTS,
            *([] if loads_images else ["--blink-settings=imagesEnabled=false"]),
            *(["--disable-blink-features=AutomationControlled"] if is_stealthy else []),
        ]
        # The proxy for Chromium's own calls home: a port where nothing listens. Each context has a gateway.
        self._dead_end = socket.socket()
        self._dead_end.bind(("127.0.0.1", 0))
        self._provider: PlaywrightBrowserProvider | None = None
        # Chromium refuses to sandbox itself as root.
        self._has_sandbox = os.geteuid() != 0
        self._has_launched = False
        self._failure: PageError | None = None

    async def launch(self) -> Browser:
        """Raises PageError. A browser that is missing is looked for only once."""
        if self._failure is not None:
            raise PageError(self._failure.code, self._failure.detail)
        path = browser_path(self._settings.get("CRAWLPROJECT_BROWSER"), self._is_stealthy)
        had_driver = self._provider is not None
        try:
            browser = await self._launch(path)
        except Exception as error:
            await self._stop_driver()
            if had_driver:
                return await self.launch()
            cause = str(error).partition("\n")[0].removeprefix("BrowserType.launch: ")
            if self._has_launched:
                raise PageError("browser_crashed", f"the browser did not start again: {cause}") from None
            is_absent = "Executable doesn't exist" in cause
            self._failure = browser_missing(
                "no browser is installed;" if is_absent else f"the browser did not start ({cause[:200]});"
            )
            raise self._failure from None
        self._has_launched = True
        return browser

    async def close(self) -> None:
        self._dead_end.close()
        await self._stop_driver()

    async def _launch(self, path: str | None) -> Browser:
        config = Config.from_settings(self._settings)
        trust = self._network.trust
        variables = await asyncio.to_thread(trusting_variables, trust.folder)
        options = {
            "executable_path": path,
            "chromium_sandbox": self._has_sandbox,
            **config.launch_options,
            "env": {**config.launch_options.get("env", os.environ), **variables},
            "args": [
                *self._arguments,
                *pin_arguments(trust.verified_certificates.values()),
                *config.launch_options.get("args", ()),
            ],
            "proxy": {"server": f"http://127.0.0.1:{self._dead_end.getsockname()[1]}", "bypass": NO_BYPASS},
            # Pages in flight are finished after Ctrl-C and SIGTERM.
            "handle_sigint": False,
        }
        # A remote browser could not be held to the address policy.
        config = replace(config, launch_options=options, cdp_url=None, connect_url=None, browser_type_name="chromium")
        if self._provider is None:
            self._provider = PlaywrightBrowserProvider(config)
            await self._provider.start()
        self._provider.config = config
        try:
            browser: Browser = await self._provider.launch_browser()
        except Error as error:
            if not self._has_sandbox or "sandbox" not in str(error).lower():
                raise
            logger.warning("Chromium's sandbox does not work on this system, so pages are rendered without it")
            self._has_sandbox = False
            return await self._launch(path)
        return browser

    async def _stop_driver(self) -> None:
        """Playwright's driver ends every browser that it started, also when this process is killed."""
        provider, self._provider = self._provider, None
        if provider is not None:
            try:
                await asyncio.wait_for(provider.close(), _CLOSE_SECONDS)
            except Exception:
                logger.debug("Playwright did not close properly", exc_info=True)
