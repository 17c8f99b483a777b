"""Try a failed request again, where that may help."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlproject.crawling.fetch.attempt import Attempt
from crawlproject.crawling.fetch.outcomes import visit_for_status
from crawlproject.handlers.errors import page_error
from crawlproject.handlers.responses import reply_of
from crawlproject.middlewares.base import JobMiddleware
from crawlproject.net.open_files import OUT_OF_FILES
from crawlproject.net.pacing.pace import retry_after
from crawlproject.net.retries import MAX_RETRY_AFTER, DrippingError, retry_delay
from crawlproject.project import chosen
from crawlproject.request_meta import again, attempt_of, sent_of

_MAX_PROXY_TRIES = 20
# After each proxy has had its turn. A gateway's next connection may have an exit that works.
_SPARE_PROXY_TRIES = 6


class RetryMiddleware(JobMiddleware):
    """Each kind of failure has its own allowance. Tries that an overloaded or absent host refused do not count.

    Settings: `RETRY_ENABLED`, and `RETRY_TIMES` as a cap. Meta: `dont_retry` and `max_retry_times`.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._most_retries = chosen(settings, "RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status < 400 or (attempt := attempt_of(request)) is None:
            return response
        reply = reply_of(response, request)
        code = visit_for_status(attempt, reply).reason or ""
        asked = retry_after(reply.header("retry-after")) if code in ("rate_limited", "server_error") else None
        return self._retry(request, attempt, code if asked is None else "rate_limited", asked or 0) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if (attempt := attempt_of(request)) is None or isinstance(exception, DrippingError):
            return None
        code = page_error(exception).code
        if code == "proxy_failed" and attempt.proxy is not None:
            self.run.escalation.proxies.rest(attempt.proxy)
        return self._retry(request, attempt, code)

    def _retry(self, request: Request, attempt: Attempt, code: str, asked_wait: float = 0) -> Request | None:
        most = 0 if request.meta.get("dont_retry") else request.meta.get("max_retry_times", self._most_retries)
        if attempt.fetch.purpose == "canary" or (most is not None and attempt.tries > int(most)):
            return None
        sent, errors = sent_of(request), (*attempt.errors, code)
        excused = self.scheduler.pace_at(request.url).excused_tries(sent)
        if code == "proxy_failed":
            may_go_on = attempt.tries < min(
                len(self.run.escalation.proxies.proxies) + _SPARE_PROXY_TRIES, _MAX_PROXY_TRIES
            )
            delay, errors = 0.05 * attempt.tries if may_go_on else None, attempt.errors
        elif attempt.fetch.is_guess and code not in ("rate_limited", OUT_OF_FILES) and attempt.tries - excused > 1:
            delay = None
        else:
            delay = retry_delay(errors, excused)
        if delay is None or asked_wait > MAX_RETRY_AFTER:
            return None
        self.crawler.stats.inc_value("retry/count")
        self.crawler.stats.inc_value(f"retry/reason_count/{code}")
        hold = max(delay, asked_wait)
        return again(request, attempt._replace(tries=attempt.tries + 1, errors=errors, previous=sent, hold=hold))
