"""Decide on a tab's requests, hop by hop, through Chromium's Fetch domain.

Playwright's routes would not do: they miss redirects, carry added headers across them, and turn the cache off.
"""

from __future__ import annotations

import asyncio
import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from playwright.async_api import CDPSession, Error

from crawlproject.handlers.browser.course import NOT_LOADED, Course
from crawlproject.handlers.browser.session import Session
from crawlproject.net.body import BodyLimits, BodyRule
from crawlproject.page.media_types import media_type
from crawlproject.records.errors import PageError
from crawlproject.records.jobs import GONE_STATUSES
from crawlproject.records.visits import Reply
from crawlproject.scope.file_types import DOCUMENT_ENDINGS, has_ending
from crawlproject.urls import WEB_SCHEMES, page_url, split

_HTML_TYPES = ("text/html", "application/xhtml+xml", "")
# The body is decoded already, and cookies come from the jar.
_NOT_REPLAYED = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "content-disposition")
# Chromium fails a request that is given one of these.
_UNSENDABLE = re.compile(r"proxy-.*|te|trailer|upgrade|keep-alive|cookie2|set-cookie", re.IGNORECASE)
_MAX_LOADS = 8
_CHECK_STATUSES = (202, 403, 429, 503)


@dataclass(slots=True)
class Navigation:
    """One page's way into the tab."""

    url: str
    # A reply that stands in for the first request, so that the site is not asked twice.
    document: Reply | None
    # A bot check may load frames, and pass through other URLs of the site, before it lets us in.
    is_checked: bool
    loads: int = 0
    loaded_url: str | None = None
    head: Reply | None = None
    # While steps operate the page.
    course: Course | None = None
    # What ends it with nothing to render: a redirect, a file, or an error.
    outcome: asyncio.Future[Reply | PageError] = field(default_factory=asyncio.Future)

    @property
    def moved_to(self) -> str | None:
        """Another address, at which a bot check has left the tab."""
        return self.loaded_url if self.loads > 1 and self.loaded_url != self.url.partition("#")[0] else None

    def end(self, outcome: Reply | PageError) -> None:
        if not self.outcome.done():
            self.outcome.set_result(outcome)


class Interceptor:
    """Lets each of a tab's requests go on, answers it or aborts it."""

    def __init__(self, cdp: CDPSession, frame: str, session: Session, limits: BodyLimits, shows_all: bool) -> None:
        self.cdp = cdp
        self._main_frame = frame
        self._session = session
        self._identity = session.identity
        self._limits = limits
        self._shows_all = shows_all
        self._unwanted = ("Media", "Ping") if shows_all else ("Media", "Ping", "Font", "Image")
        self.navigation: Navigation | None = None

    @classmethod
    async def attach(cls, cdp: CDPSession, session: Session, limits: BodyLimits, shows_all: bool) -> Self:
        frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        interceptor = cls(cdp, frame, session, limits, shows_all)
        cdp.on("Fetch.requestPaused", interceptor._on_paused)
        cdp.on("Fetch.authRequired", interceptor._on_challenge)
        # Only a paused request's challenge comes to us. For any other, Chromium waits for a user to type a password.
        kinds = ("Document", "XHR", "Fetch", "Other", *interceptor._unwanted)
        patterns = [{"urlPattern": "*"}] if session.identity.login_origins else [{"resourceType": k} for k in kinds]
        patterns.append({"resourceType": "Document", "requestStage": "Response"})
        if session.identity.headers:
            patterns += [{"urlPattern": f"{origin}/*"} for origin in session.identity.origins]
        await cdp.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})
        return interceptor

    async def sign_in_to_gateway(self) -> None:
        """Once challenged, Chromium sends the password with every request of the context."""
        if not self._session.is_signed_in_to_gateway:
            await self.cdp.send("Page.navigate", {"url": self._session.gateway.url})
            self._session.is_signed_in_to_gateway = True

    async def _on_challenge(self, event: dict[str, Any]) -> None:
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            address = self._session.gateway.address
            answer = {"response": "ProvideCredentials", "username": address.user, "password": address.password}
        with suppress(Error):
            await self.cdp.send(
                "Fetch.continueWithAuth", {"requestId": event["requestId"], "authChallengeResponse": answer}
            )

    async def _on_paused(self, event: dict[str, Any]) -> None:
        with suppress(Error):  # The tab has moved on, or is gone.
            is_document = event["resourceType"] == "Document"
            is_response = "responseStatusCode" in event or "responseErrorReason" in event
            course = self.navigation.course if self.navigation else None
            if event["request"]["url"] == self._session.gateway.url and self.navigation is None:
                await self._proceed(event, is_response)
            elif course and is_document and event["frameId"] == self._main_frame:
                goes_on = self._take_answer(course, event) if is_response else _take_request(course, event["request"])
                await (self._proceed(event, is_response) if goes_on else self._abort(event))
            elif course and not is_response and not course.allows(event["request"]):
                await self._abort(event)
            elif is_document and event["frameId"] == self._main_frame:
                await (self._on_response(event) if is_response else self._on_navigation(event))
            elif (
                event["resourceType"] in self._unwanted
                or _is_for_later(event)
                or (is_document and not self._shows_frames())
            ):
                await self._abort(event)
            else:
                await self._proceed(event, is_response)

    def _shows_frames(self) -> bool:
        """Otherwise a frame is a link like any other."""
        way = self.navigation
        return self._shows_all or bool(way and (way.is_checked or (way.course and way.course.shows_frames)))

    def _take_answer(self, course: Course, event: dict[str, Any]) -> bool:
        """Whether to show a document that a step has led to."""
        assert self.navigation is not None
        if "responseStatusCode" not in event:
            course.end(NOT_LOADED)
            return course.shows_errors
        head = _head_of(event)
        if 300 <= head.status < 400 and head.header("location"):
            if page_url(course.url, head.header("location")) is None:
                course.end("redirects to no web address")
            return course.is_loading
        if head.status in (204, 205):
            course.end()
            return True
        is_file = head.header("content-disposition").lower().startswith("attachment")
        if head.status < 400 and (is_file or media_type(head.header("content-type")) not in _HTML_TYPES):
            course.end(None if course.ignores_files else "is a file, not a web page")
            return False
        if head.status < 400 and self._limits.refusal(head, "pages_only"):
            course.end("is too large")
            return False
        course.end()
        course.status = head.status
        if head.status >= 400 and not course.shows_errors:
            return False
        self.navigation.head = head
        self.navigation.is_checked |= head.status in _CHECK_STATUSES
        return True

    async def _on_navigation(self, event: dict[str, Any]) -> None:
        navigation = self.navigation
        request = event["request"]
        url = page_url(request["url"], request["url"])
        if navigation is None or url is None or navigation.loads >= _MAX_LOADS:
            await self._abort(event)
            return
        is_detour = navigation.is_checked and split(url).origin == split(navigation.url).origin
        if navigation.loads and url != navigation.url.partition("#")[0] and not is_detour:
            if request["method"] == "GET":
                navigation.end(redirect_to(url + request.get("urlFragment", "")))
            await self._abort(event)
            return
        navigation.loads += 1
        navigation.loaded_url = url
        document, navigation.document = navigation.document, None
        if document is None:
            await self._proceed(event, is_response=False)
            return
        navigation.head = document
        headers = [
            {"name": name, "value": value} for name, value in document.headers if name.lower() not in _NOT_REPLAYED
        ]
        reply = {"responseCode": 200, "responseHeaders": headers, "body": base64.b64encode(document.body).decode()}
        await self.cdp.send("Fetch.fulfillRequest", {"requestId": event["requestId"], **reply})

    async def _on_response(self, event: dict[str, Any]) -> None:
        navigation = self.navigation
        if navigation is None or "responseStatusCode" not in event:
            await self._proceed(event, is_response=True)
            return
        head = navigation.head = _head_of(event)
        is_success = 200 <= head.status < 300
        navigation.is_checked |= head.status in _CHECK_STATUSES
        rule: BodyRule = "whole" if has_ending(navigation.url, DOCUMENT_ENDINGS) else "pages_only"
        if 300 <= head.status < 400 and navigation.loads == 1 and head.header("location"):
            navigation.end(head)
        elif is_success and (refusal := self._limits.refusal(head, rule)):
            navigation.end(refusal)
        elif is_success and media_type(head.header("content-type")) not in _HTML_TYPES:
            content = await self.cdp.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
            body = base64.b64decode(content["body"]) if content["base64Encoded"] else content["body"].encode()
            navigation.end(
                self._limits.too_large() if len(body) > self._limits.max_bytes > 0 else head._replace(body=body)
            )
        elif head.status in (204, *GONE_STATUSES):
            navigation.end(head)
        await (self._abort(event) if navigation.outcome.done() else self._proceed(event, is_response=True))

    async def _proceed(self, event: dict[str, Any], is_response: bool) -> None:
        """Headers that are set here hold for this hop alone."""
        options: dict[str, Any] = {"requestId": event["requestId"]}
        url = event["request"]["url"]
        own = {name: value for name, value in self._identity.headers.items() if not _UNSENDABLE.fullmatch(name)}
        if own and not is_response and url.startswith(WEB_SCHEMES) and split(url).origin in self._identity.origins:
            replaced = {name.lower() for name in own}
            kept = {name: value for name, value in event["request"]["headers"].items() if name.lower() not in replaced}
            options["headers"] = [{"name": name, "value": value} for name, value in (kept | own).items()]
        await self.cdp.send("Fetch.continueRequest", options)

    async def _abort(self, event: dict[str, Any]) -> None:
        await self.cdp.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})


def redirect_to(url: str) -> Reply:
    return Reply(302, [("location", url)], b"")


def _head_of(event: dict[str, Any]) -> Reply:
    headers = [(header["name"], header["value"]) for header in event.get("responseHeaders", ())]
    return Reply(event["responseStatusCode"], headers, b"")


def _take_request(course: Course, request: dict[str, Any]) -> bool:
    """Whether to ask for a document that a step has led to."""
    url, method = request["url"], request["method"]
    if course.start(url, method) and not (course.allows(request) and course.opens(method, url)):
        course.end("was not opened")
        course.refused = method, url + request.get("urlFragment", "")
    return course.is_loading


def _is_for_later(event: dict[str, Any]) -> bool:
    """The tab's icon, and prefetches, which would fetch pages that the crawl has not chosen."""
    headers = {name.lower(): value for name, value in event["request"]["headers"].items()}
    is_icon = event["resourceType"] == "Other" and headers.get("accept", "").startswith("image/")
    return is_icon or "prefetch" in headers.get("sec-purpose", headers.get("purpose", ""))
