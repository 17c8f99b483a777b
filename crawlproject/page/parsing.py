"""Parse a fetched body, once, into the tree that serves links, Markdown, instructions and extraction."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import turbohtml

from crawlproject.page.json_ld import read_json_ld
from crawlproject.page.links import base_url_of, find_links
from crawlproject.page.media_types import DOCUMENT_KINDS, PageKind, page_kind
from crawlproject.page.meta_tags import MetaTags, read_meta_tags
from crawlproject.page.metadata import read_metadata
from crawlproject.page.parsers.html import parse_as_sent
from crawlproject.page.parsers.text import decode_text, text_to_html
from crawlproject.page.restoring import restore_page
from crawlproject.page.viewer_signs import may_show_spec
from crawlproject.records.content import Source
from crawlproject.records.errors import PageError

if TYPE_CHECKING:
    from crawlproject.page.cards import CardGroup
    from crawlproject.page.regions import Regions
    from crawlproject.page.text_runs import TextRuns

_MIB = 1024 * 1024
MAX_BYTES: dict[PageKind, int] = {
    "html": 32 * _MIB,
    "text": 32 * _MIB,
    "markdown": 8 * _MIB,
    "pdf": 128 * _MIB,
    "document": 128 * _MIB,
    "spreadsheet": 128 * _MIB,
    "csv": 32 * _MIB,
    "notebook": 128 * _MIB,
    "openapi": 32 * _MIB,
}
MAX_ELEMENTS = 2_000_000


@dataclass
class ParsedPage:
    """A page's tree, and what content, instructions and extraction all read from it, each computed on first use.

    Conversion to Markdown changes the tree, so it comes last.
    """

    source: Source
    kind: PageKind
    document: turbohtml.Document
    base_url: str
    # Files that are not among the source's attachments, and with which the page would have more.
    wanted: tuple[str, ...] = ()
    # The page as it came, if it is a viewer whose spec has taken its place.
    viewer: turbohtml.Document | None = None

    @cached_property
    def links(self) -> list[str]:
        links = find_links(self.document, self.base_url or "about:blank")
        if self.viewer is None:
            return links
        return list(dict.fromkeys(find_links(self.viewer, self.base_url or "about:blank") + links))

    @cached_property
    def meta_tags(self) -> MetaTags:
        return read_meta_tags(self.document)

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        return read_json_ld(self.document)

    @cached_property
    def metadata(self) -> dict[str, Any]:
        return read_metadata(self.document, self.base_url, self.meta_tags, self.json_ld)

    @cached_property
    def body(self) -> turbohtml.Element:
        return self.document.select_one("body") or self.document.root or turbohtml.Element("body")

    # A plain crawl needs none of the next three, so it does not import them.

    @cached_property
    def regions(self) -> Regions:
        from crawlproject.page.regions import Regions

        return Regions(self.document, self.meta_tags)

    @cached_property
    def cards(self) -> list[CardGroup]:
        from crawlproject.page.cards import find_cards

        return find_cards(self.body)

    @cached_property
    def text_runs(self) -> TextRuns:
        from crawlproject.page.text_runs import TextRuns

        return TextRuns(self.body)


def parse_page(source: Source) -> ParsedPage | None:
    """The parsed page, or None if the body is not a kind of page. Raises PageError if it is one but is unreadable."""
    kind = page_kind(source)
    return parse_as(kind, source) if kind else None


def parse_as(kind: PageKind, source: Source) -> ParsedPage:
    if len(source.body) > MAX_BYTES[kind]:
        raise PageError("too_large", f"{len(source.body):,} bytes; the limit for {kind} is {MAX_BYTES[kind]:,}")
    # A tree takes 200 bytes a tag, so one that is sure to be refused is not built.
    if kind == "html" and len(source.body) > 2 * MAX_ELEMENTS and source.body.count(b"<") > 2 * MAX_ELEMENTS:
        raise _too_many_elements()
    if kind == "html":
        document = _within_limit(parse_as_sent(source))
        wanted = restore_page(document, source)
        page = ParsedPage(source, kind, document, base_url_of(document, source.url), wanted)
        return _with_its_spec(page) if may_show_spec(document, source) else page
    if kind == "openapi":
        return _parse_spec(source)
    page = ParsedPage(source, kind, _tree_of(_as_html(kind, source)), source.url)
    if kind in DOCUMENT_KINDS:
        if not page.body.text.strip():
            hint = "; a scan needs OCR first" if kind == "document" else ""
            raise PageError("document_no_text", f"the document has no text{hint}")
        _give_title(page)
    return page


def _tree_of(html: str) -> turbohtml.Document:
    # JSON may spell half a surrogate pair, which cannot be stored.
    html = html if html.isascii() else html.encode(errors="replace").decode()
    return _within_limit(turbohtml.parse(html, positions=False))


def _within_limit(document: turbohtml.Document) -> turbohtml.Document:
    if document.xpath(f"count(/descendant::*) > {MAX_ELEMENTS}"):
        raise _too_many_elements()
    return document


def _parse_spec(source: Source) -> ParsedPage:
    from crawlproject.page.parsers.openapi.reference import read_spec, reference_body, reference_head

    spec = read_spec(decode_text(source), source.url, source.attachments)
    document = _tree_of(f"<head>{reference_head(spec)}</head><body>{reference_body(spec)}")
    return ParsedPage(source, "openapi", document, source.url, tuple(spec.wanted))


def _with_its_spec(page: ParsedPage) -> ParsedPage:
    from crawlproject.page.parsers.openapi.viewer_pages import read_viewer

    html, wanted = read_viewer(page.document, page.source, page.base_url)
    if html is None:
        return replace(page, wanted=page.wanted + wanted)
    return ParsedPage(page.source, "openapi", _tree_of(html), page.base_url, wanted, viewer=page.document)


def _give_title(page: ParsedPage) -> None:
    """Few documents have one. A heading that opens the text will do, or else the file's name."""
    head = page.document.select_one("head")
    if head is None or head.text.strip():
        return
    # The headings of a spreadsheet are the names of its sheets.
    heading = None if page.kind == "spreadsheet" else page.document.select_one("h1, body > h2:first-child")
    name = page.source.file_name or unquote(page.source.url.partition("#")[0].partition("?")[0].rpartition("/")[2])
    head.append(title := turbohtml.Element("title"))
    title.text = (heading and heading.text.strip()) or name


def _too_many_elements() -> PageError:
    return PageError("too_large", f"the page has more than {MAX_ELEMENTS:,} elements")


def _as_html(kind: PageKind, source: Source) -> str:
    if kind == "pdf":
        from crawlproject.page.parsers.pdf import pdf_to_html

        return pdf_to_html(source.body)
    if kind in ("document", "spreadsheet", "csv"):
        from crawlproject.page.parsers.office import csv_to_html, office_to_html

        return csv_to_html(decode_text(source)) if kind == "csv" else office_to_html(source.body, kind != "document")
    if kind == "notebook":
        from crawlproject.page.parsers.notebook import notebook_to_html

        return notebook_to_html(source.body)
    if kind == "markdown":
        from crawlproject.page.parsers.markdown import markdown_to_html

        return markdown_to_html(decode_text(source))
    return text_to_html(decode_text(source))
