"""Read each response of the crawl, once every other downloader middleware has had its say."""

from __future__ import annotations

from functools import cached_property

from scrapy import Request
from scrapy.http import Response

from crawlproject.crawling.fetch.attachments import AttachmentLoader, SharedFiles
from crawlproject.crawling.fetch.attempt import Attempt
from crawlproject.crawling.fetch.outcomes import has_body_to_read, visit_for_status
from crawlproject.handlers.responses import reply_of
from crawlproject.middlewares.base import JobMiddleware
from crawlproject.records.visits import Reading, Reply, Visit
from crawlproject.request_meta import PARSED, Parsed, again, attempt_of
from crawlproject.scope.keys import url_key
from crawlproject.urls import routed_url

# The flag of a response that an earlier job stored. It has been rendered already, if it needs that.
STORED = "stored"


class ParseMiddleware(JobMiddleware):
    """A page is parsed in a parser worker, once, for its links, its content and its data."""

    @cached_property
    def _attachments(self) -> SharedFiles:
        return {}

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        if attempt is None or PARSED in request.meta:
            return response
        # If a cache has answered, the host's next request need not wait for the parser.
        self.scheduler.release(request)
        reply, fetch = reply_of(response, request), attempt.fetch
        if response.url != fetch.url and reply.final_url is None:
            reply = self._moved(attempt, request, reply._replace(final_url=routed_url(fetch.url, response.url)))
        if not has_body_to_read(reply):
            reading = Reading(visit_for_status(attempt, reply, self.run.spec.is_signed_in_at(fetch.url)))
        elif fetch.purpose in ("robots", "canary", "attachment"):
            reading = Reading(Visit(fetch.url, "listing", http_status=reply.status), body=reply.body)
        else:
            may_render = STORED not in response.flags and request.method == "GET"
            reading = await self.run.parts.reader.read(fetch, reply, may_render)
            loader = None
            while reading.wanted:
                loader = loader or AttachmentLoader(self.scheduler, self.run.rules.may_attach, self._attachments)
                if (whole := await loader.add(reply, reading.wanted)) is None:
                    # The scheduler has halted, and will give this fetch up for `resume` to make.
                    return again(request, attempt.starting_over())
                reply, reading = whole, await self.run.parts.reader.read(fetch, whole, may_render)
        request.meta[PARSED] = Parsed(reply, reading)
        return response

    def _moved(self, attempt: Attempt, request: Request, reply: Reply) -> Reply:
        """A handler that follows redirects by itself must not lead the crawl out of its scope."""
        asked_for = (url_key(url, False) for url in (attempt.fetch.url, request.url))
        if reply.final_url is None or url_key(reply.final_url, False) in asked_for:
            return reply
        return Reply(302, [("location", reply.final_url)], b"")
