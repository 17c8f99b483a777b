"""What is made from a stored response on request: its source text, or its content under other options."""

from __future__ import annotations

from crawlproject.markdown.conversion import convert_page
from crawlproject.page.media_types import BINARY_KINDS, offered_name, page_kind
from crawlproject.page.parsers.html import parse_as_sent
from crawlproject.page.parsers.text import decode_text
from crawlproject.page.parsing import parse_page
from crawlproject.records.content import Content, ContentOptions, SiteProfile, Source
from crawlproject.records.pages import StoredPage
from crawlproject.records.visits import Reply


def source_of(page: StoredPage) -> Source:
    """The page must have been read with its response."""
    assert page.response is not None
    _, headers, body, attachments = page.response
    header = Reply(200, headers, body).header
    file_name, is_rendered = offered_name(header("content-disposition")), page.row.get("fetched_with") == "browser"
    return Source(page.row["url"], body, header("content-type"), file_name, attachments, is_rendered)


def source_text(page: StoredPage) -> str | None:
    """Decoded as it was for the conversion. A PDF or an Office file has none."""
    source = source_of(page)
    if (kind := page_kind(source)) != "html":
        return None if kind in BINARY_KINDS else decode_text(source)
    return source.body.decode(f"whatwg-{parse_as_sent(source).encoding}", "replace").removeprefix("\ufeff")


def converted_again(stored: StoredPage, options: ContentOptions, profile: SiteProfile | None) -> Content:
    """Only the formats in `options`."""
    page = parse_page(source_of(stored))
    assert page is not None
    content = convert_page(page, options, page.links, profile)
    return {name: content[name] for name in options.formats}
