"""What one libcurl handle sends and receives. pycurl and curl_cffi treat both in the same way."""

from __future__ import annotations

import re
import time
from typing import NamedTuple
from urllib.parse import quote_from_bytes

from crawlproject.net.body import Body, BodyLimits, BodyRule
from crawlproject.net.proxy.proxies import Proxy
from crawlproject.net.retries import DrippingError
from crawlproject.net.tls.authorities import damaged_authorities
from crawlproject.net.tls.failures import tls_error
from crawlproject.records.errors import PageError
from crawlproject.records.visits import Reply

_VISIBLE_ASCII = bytes(range(0x20, 0x7F))
# By libcurl's error number.
_ERROR_CODES = {
    1: "bad_response",
    3: "bad_url",
    6: "dns",
    7: "connection_failed",
    28: "timeout",
    35: "connection_failed",
    60: "tls",
    61: "bad_response",
    100: "too_large",
}
# A handshake that failed, a certificate that did, and an alert that TLS 1.3 sends after the handshake.
_TLS_FAILURES = (35, 60, 56)
_BAD_BUNDLE = 77
_LONG_HEADERS = "Too large response headers"
# libcurl unpacks each block of a body in one go. Packed more tightly than by gzip twice, a block can unpack to
# terabytes of padding that yield no byte to count.
_STACKABLE_ENCODINGS = frozenset({"gzip", "x-gzip", "deflate"})


class UnknownIssuerError(PageError):
    """The site's certificates lead to no trusted authority, perhaps only because it leaves one out."""


class Outgoing(NamedTuple):
    """A request, as a client takes it."""

    url: str
    headers: list[bytes]
    rule: BodyRule = "whole"
    proxy: Proxy | None = None
    method: str = "GET"
    body: bytes = b""

    @property
    def method_options(self) -> dict[str, object]:
        """The libcurl options, by name, that make it other than a GET."""
        if self.method == "HEAD":
            return {"NOBODY": 1}
        if self.method == "GET" and not self.body:
            return {}
        return {"POSTFIELDS": self.body, "POSTFIELDSIZE": len(self.body), "CUSTOMREQUEST": self.method}


class Transfer:
    def __init__(self, limits: BodyLimits, rule: BodyRule) -> None:
        self.head = Reply(0, [], b"")
        self._body = Body(limits, rule)
        self._started_at = self._last_chunk_at = time.monotonic()

    def take_header(self, line: bytes) -> int:
        """Less than the line's length ends the transfer."""
        if line.startswith(b"HTTP/"):
            # Replaces the headers of any 1xx response.
            self.head = Reply(int(line.split()[1][:3]), [], b"")
            return len(line)
        name, colon, value = line.partition(b":")
        if colon and name.isascii():
            if not value.isascii() and name.lower() == b"location":
                value = quote_from_bytes(value.strip(), _VISIBLE_ASCII).encode()
            self.head.headers.append((name.decode(), value.strip().decode("latin-1")))
            if name.lower() == b"content-encoding" and _is_packed_too_often(self.head):
                self._body.refusal = PageError("bad_response", "the response is compressed several times over")
                return 0
        return len(line)

    def take_body(self, chunk: bytes) -> int:
        """Less than the chunk's length ends the transfer."""
        self._last_chunk_at = time.monotonic()
        return len(chunk) if self._body.add(self.head, chunk) else 0

    def result(self, failure: tuple[int, str] | None) -> Reply:
        body = self._body.take()
        if self._body.refusal:
            raise self._body.refusal
        if failure is None or self._body.is_enough:
            return Reply(self.head.status, self.head.headers, body)
        number, cause = failure
        if number == _BAD_BUNDLE:
            raise damaged_authorities()
        if number in _TLS_FAILURES and (known := tls_error(cause)):
            raise UnknownIssuerError(known.code, known.detail) if "issuer certificate" in cause else known
        if _ERROR_CODES.get(number) == "connection_failed" and re.search(r"(port |:)443\b", cause):
            cause += "; if the site has no https, try http://"
        code = "too_large" if _LONG_HEADERS in cause else _ERROR_CODES.get(number, "connection_lost")
        was_coming = self._last_chunk_at > (self._started_at + time.monotonic()) / 2
        raise (DrippingError if code == "timeout" and was_coming else PageError)(code, cause)


def _is_packed_too_often(head: Reply) -> bool:
    named = " ".join(value for name, value in head.headers if name.lower() == "content-encoding")
    encodings = [name for name in named.lower().replace(",", " ").split() if name not in ("identity", "none")]
    return len(encodings) > (2 if _STACKABLE_ENCODINGS.issuperset(encodings) else 1)
