"""HTML and XHTML."""

from __future__ import annotations

import re

import turbohtml

from crawlproject.page.media_types import media_type
from crawlproject.page.parsers.text import known_charset
from crawlproject.records.content import Source

_XML_DECLARATION = re.compile(rb"""(?:\xef\xbb\xbf)?\s*<\?xml(?:[^>]{0,100}?encoding=["']([\w-]+))?""")
_EMPTY_TAG_END = re.compile(rb"/>")
_EMPTY_TAG = re.compile(
    rb"<(?!(?:area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr)[\s/])"
    rb"""([A-Za-z][\w:.-]*+)(?>(?:\s++[^\s=/>]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*)\s*+/>""",
    re.IGNORECASE,
)
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<(script|style)[\s>].*?(?:</\2|\Z)", re.DOTALL)


def parse_as_sent(source: Source) -> turbohtml.Document:
    body = source.body
    charset = known_charset(source.content_type)
    declaration = _XML_DECLARATION.match(body)
    if declaration and declaration[1] and not charset and b"charset" not in body[:1024]:
        label = declaration[1].decode()
        # A declaration that could be read as ASCII is wrong about UTF-16.
        charset = None if "16" in label else known_charset(f";charset={label}")
    if declaration or media_type(source.content_type) == "application/xhtml+xml" or source.url.endswith(".xhtml"):
        body = _xhtml_as_html(body)
    return turbohtml.parse(
        body, encoding=charset, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
    )


def _xhtml_as_html(body: bytes) -> bytes:
    """Respell what an HTML parser misreads: `<script/>` would swallow the page. An XML parser is too strict."""
    pieces = []
    copied = searched = 0
    for tag_end in _EMPTY_TAG_END.finditer(body):
        end = tag_end.end()
        start = body.rfind(b"<", searched, end)
        searched = end
        if start >= 0 and (tag := _EMPTY_TAG.fullmatch(body, start, end)):
            pieces += [body[copied : end - 2], b"></", tag[1], b">"]
            copied = end
    body = b"".join([*pieces, body[copied:]]) if pieces else body
    return _CDATA.sub(_escape_cdata, body) if b"<![CDATA[" in body else body


def _escape_cdata(match: re.Match[bytes]) -> bytes:
    return match[0] if match[1] is None else match[1].replace(b"&", b"&amp;").replace(b"<", b"&lt;")
