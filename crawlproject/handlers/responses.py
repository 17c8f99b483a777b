"""Between our replies and Scrapy's responses."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.http import Headers, Response

from crawlproject.frontier.visit_book import Fetch
from crawlproject.model.visits import Reply
from crawlproject.net.body import BodyRule

_BODY_RULES: dict[str, BodyRule] = {"page": "pages_only", "check": "pages_only", "robots": "start_only"}


class ReplyResponse(Response):
    """Builds Scrapy's Headers only if a middleware asks for them, because few do and it is slow."""

    __slots__ = ("reply", "shown_headers")

    def __init__(self, *args: Any, reply: Reply | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.reply = reply
        self.shown_headers: Headers | None = None

    @property
    def headers(self) -> Headers:
        if self.shown_headers is None:
            self.shown_headers = Headers(self.reply.headers, encoding="latin-1") if self.reply else super().headers
        return self.shown_headers

    @headers.setter
    def headers(self, value: Any) -> None:
        self.shown_headers = Headers(value)


def response_for(request: Request, reply: Reply) -> Response:
    return ReplyResponse(request.url, reply.status, body=reply.body, reply=reply)


def reply_of(response: Response) -> Reply:
    reply = response.reply if isinstance(response, ReplyResponse) else None
    if isinstance(response, ReplyResponse) and reply is not None and response.shown_headers is None:
        return reply
    headers = [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
    ]
    return (reply or Reply(0, [], b""))._replace(status=response.status, headers=headers, body=response.body)


def body_rule(fetch: Fetch | None) -> BodyRule:
    return _BODY_RULES.get(fetch.purpose, "whole") if fetch else "whole"
