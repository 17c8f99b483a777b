"""Everything that a crawl learns from a body, from one parse. These run in worker processes."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

import orjson
import xxhash
from turbohtml import Document

from crawlproject.markdown.conversion import convert_page
from crawlproject.markdown.main_content import learn_profile
from crawlproject.page.inspection.inspector import Inspection
from crawlproject.page.inspection.vocabulary import vocabulary
from crawlproject.page.links import find_routes
from crawlproject.page.media_types import DOCUMENT_KINDS, TABLE_KINDS, offered_name, page_kind
from crawlproject.page.parsing import ParsedPage, parse_as, parse_page
from crawlproject.records.attachments import pack_body, unpack_body
from crawlproject.records.compression import pack
from crawlproject.records.content import ContentOptions, SiteProfile, Source
from crawlproject.records.data_files import DATA_FILE, MAX_LINKED_CELLS, MAX_LINKED_TABLE_BYTES
from crawlproject.records.errors import PageError
from crawlproject.records.next_steps import next_step_of, with_link
from crawlproject.records.templates import PlainData
from crawlproject.records.visits import NO_CONTENT, Capture, Outline, Reading, ReadOrder, Reply, Visit
from crawlproject.urls import is_sign_in_url, without_anchor

# Cookies are secrets, and the others describe the body before it was decoded.
_UNSTORED_HEADERS = frozenset({"set-cookie", "content-encoding", "transfer-encoding", "content-length"})
# In the place of the content type of a body that was kept for a callback. Its headers have the real one.
_NO_PAGE = "application/octet-stream; page=no"
# The page's own validators say nothing about its attachments.
_UNSTORED_WITH_ATTACHMENTS = _UNSTORED_HEADERS | {"etag", "last-modified"}


class _DataFileError(Exception):
    """The body is a table that is too large to be meant for reading."""


def read_page(url: str, reply: Reply, order: ReadOrder) -> Reading:
    source = _source(reply.final_url or url, reply, reply.header("content-type"))
    visit = Visit(url, "page", counted=True, http_status=reply.status, steps=reply.steps)
    if not reply.body:
        raise PageError("empty_page", "the response has no body")
    try:
        page = _parse_unless_unwanted(source, order)
    except _DataFileError:
        return Reading(visit._replace(outcome="refused", reason="file_type", detail=DATA_FILE))
    if page is None and order.keeps_any_type:
        return _read_file(visit, reply)
    if page is None:
        return Reading(visit._replace(outcome="refused", reason="file_type", detail=source.content_type or None))
    is_rendered = source.is_rendered
    if page.wanted and (is_rendered or order.render != "always" or page_kind(source) != "html"):
        return Reading(visit, wanted=page.wanted)
    links = _links(page, is_rendered)
    inspection = Inspection(page, links)
    inspection.check_is_no_bot_check(reply)
    if order.may_be_anchor and not is_rendered and not inspection.may_be_app(order.render):
        return Reading(Visit(url, "redirect", http_status=reply.status, detail=without_anchor(url)))
    next_step = next_step_of(reply, source.url)
    render_hint = None if is_rendered else inspection.render_hint(url, order.render, has_next_step=bool(next_step))
    if render_hint is not None and render_hint.is_certain:
        return Reading(visit, render_hint=render_hint)
    if order.is_signed_in and inspection.is_sign_in_page():
        if is_sign_in_url(url):
            return Reading(visit._replace(outcome="refused", reason="action_link", detail="a sign-in page"))
        raise PageError("credentials_expired", "the site showed its sign-in form instead")
    outline = inspection.outline(url, is_rendered)
    outline = with_link(outline, next_step)
    if order.follows_forwarding and outline.forwards_to:
        return Reading(Visit(url, "redirect", http_status=reply.status, detail=outline.forwards_to))
    if order.with_words:
        words, figures = vocabulary(page.document)
        # Sorted, or an unchanged page would have another outline in each job, and so share no stored body.
        outline = outline._replace(words=sorted(words), figures=sorted(figures))
    if order.with_passages and (outline.is_html or page.kind in ("document", "notebook")):
        outline = outline._replace(passages=inspection.passages().pack())
    if order.with_features:
        from crawlproject.site.outline.signals.features import describe_page

        outline = outline._replace(features=describe_page(page, links))
    outline = outline._replace(signature=list(inspection.signature(url)._replace(is_rendered=is_rendered)))
    visit = visit._replace(fingerprint=inspection.fingerprint(), outline=outline.pack()).in_part(reply.shortfall)
    content, data = None, PlainData()
    # Before the conversion, which consumes the tree.
    if order.extraction is not None:
        from crawlproject.crawling.parsers.page_data import read_data

        data = read_data(page, order.extraction, order.templates)
    if order.options is not None and not outline.is_links_only:
        content = _packed_content(page, order.options, links, order.profile)
    capture = _capture(reply, content).with_data(data)
    return Reading(visit, capture, render_hint, (inspection.printed_length, len(links)))


def read_start(url: str, reply: Reply, order: ReadOrder) -> Reading:
    """A start URL may name a sitemap or a feed, or a page that only forwards to the real start."""
    content_type = reply.header("content-type")
    if "text/html" not in content_type:
        from crawlproject.page.listings import is_feed_or_sitemap

        if is_feed_or_sitemap(Source(url, reply.body, content_type)):
            return read_sitemap(url, reply)
    return read_page(url, reply, order._replace(follows_forwarding=True))


def read_sitemap(url: str, reply: Reply) -> Reading:
    from crawlproject.page.listings import is_cut_off, read_listing

    source = Source(url, reply.body, reply.header("content-type"))
    listing = read_listing(source)
    if listing is None:
        return Reading(Visit(url, "refused", http_status=reply.status, reason="file_type"))
    outline = Outline(listing.pages, listing.listings)
    # Only its headers are kept, for a later conditional request.
    capture = _capture(reply._replace(body=b""), None)
    visit = Visit(url, "listing", http_status=reply.status, outline=outline.pack())
    return Reading(visit.in_part("the file ends in the middle" if is_cut_off(source) else None), capture)


def convert_capture(url: str, capture: Capture, options: ContentOptions, profile: SiteProfile | None) -> bytes:
    if capture.content_type == _NO_PAGE:
        return NO_CONTENT
    page = parse_capture(url, capture)
    links = _links(page, capture.fetched_with == "browser") if "links" in options.formats else []
    return _packed_content(page, options, links, profile)


def learn_site(sample: list[tuple[str, Capture]], remove_elements: Sequence[str] = ()) -> SiteProfile:
    """From the pages as they will be when the profile is applied to them."""
    return learn_profile(_without(parse_capture(url, capture).document, remove_elements) for url, capture in sample)


def _without(document: Document, selectors: Sequence[str]) -> Document:
    if selectors:
        from crawlproject.markdown.elements import ChosenElements

        ChosenElements(document, (), selectors).cut()
    return document


def study_capture(url: str, capture: Capture, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(parse_capture(url, capture), *arguments)


def read_labels(url: str, capture: Capture) -> list[str]:
    from crawlproject.extraction.page_labels import labels_on

    return labels_on(parse_capture(url, capture))


def _source(url: str, reply: Reply, content_type: str) -> Source:
    file_name = offered_name(reply.header("content-disposition"))
    return Source(url, reply.body, content_type, file_name, reply.attachments, reply.fetched_with == "browser")


def _parse_unless_unwanted(source: Source, order: ReadOrder) -> ParsedPage | None:
    """A callback that asks for a file gets it, whether or not it can be read as a document."""
    if (kind := page_kind(source)) is None:
        return None
    may_be_data = order.skips_data and kind in TABLE_KINDS
    if may_be_data and len(source.body) > MAX_LINKED_TABLE_BYTES:
        raise _DataFileError
    try:
        page = parse_as(kind, source)
    except PageError as error:
        if order.keeps_any_type and kind in DOCUMENT_KINDS:
            return None
        if may_be_data and error.code == "too_large":
            raise _DataFileError from error
        raise
    if may_be_data and page.document.xpath(f"count(//td | //th) > {MAX_LINKED_CELLS}"):
        raise _DataFileError
    return page


def _read_file(visit: Visit, reply: Reply) -> Reading:
    """A body that is no page has no links and no content. Only what the spider makes of it counts."""
    visit = visit._replace(fingerprint=xxhash.xxh3_128_digest(reply.body), outline=Outline([]).pack())
    return Reading(visit, _capture(reply, NO_CONTENT)._replace(content_type=_NO_PAGE))


def _links(page: ParsedPage, is_rendered: bool) -> list[str]:
    links = page.links
    return list(dict.fromkeys(links + find_routes(page.document, page.base_url))) if is_rendered else links


def _capture(reply: Reply, content: bytes | None) -> Capture:
    unstored = _UNSTORED_WITH_ATTACHMENTS if reply.attachments else _UNSTORED_HEADERS
    return Capture(
        time.time(),
        reply.header("content-type"),
        orjson.dumps([header for header in reply.headers if header[0].lower() not in unstored]),
        content,
        pack_body(reply.body, reply.attachments),
        reply.fetched_with,
        reply.proxied,
        reply.final_url,
        pack(reply.pictures) if reply.pictures else None,
        was_rendered=reply.fetched_with == "browser",
    )


def parse_capture(url: str, capture: Capture) -> ParsedPage:
    body, attachments = unpack_body(capture.body)
    reply = Reply(200, orjson.loads(capture.headers), body, capture.fetched_with, attachments=attachments)
    page = parse_page(_source(capture.final_url or url, reply, capture.content_type))
    if page is None:
        raise PageError("unreadable", "the stored response is not a page")
    return page


def _packed_content(page: ParsedPage, options: ContentOptions, links: list[str], profile: SiteProfile | None) -> bytes:
    return pack(convert_page(page, options, links, profile))
