"""A parsed page as the formats that a job asks for."""

from __future__ import annotations

from collections.abc import Sequence

from turbohtml import Element, Node

from crawlproject.content.cleaning import PageFacts, clean
from crawlproject.content.cleaning.formulas import prepare_formulas
from crawlproject.content.cleaning.headings import heading_anchor
from crawlproject.content.cleaning.panels import label_tab_panels
from crawlproject.content.kinds.text import decode_text
from crawlproject.content.metadata import read_metadata, read_title
from crawlproject.content.parsing import ParsedPage
from crawlproject.content.references import respell_reference
from crawlproject.content.rendering.markdown import write_markdown
from crawlproject.content.selection import select_content
from crawlproject.content.tags import HEADINGS
from crawlproject.content.words import count_words
from crawlproject.model.content import Content, ContentOptions, MarkdownEngine, SiteProfile

# These mean nothing outside the table or list that selection took them from.
_DEPENDENT_TAGS = frozenset({"html", "body", "td", "th", "tr", "tbody", "thead", "tfoot", "caption", "li", "dd", "dt"})


def convert_page(
    page: ParsedPage, options: ContentOptions, links: Sequence[str], profile: SiteProfile | None = None
) -> Content:
    """Consumes the page: its tree is changed in place."""
    metadata = read_metadata(page.document, page.base_url)
    content: Content = {"title": read_title(page.document, metadata), "metadata": metadata}
    written: Content = {"links": list(links)} if "links" in options.formats else {}
    if len(written) < len(options.formats):
        written |= _write_formats(page, options, profile)
        metadata["word_count"] = count_words(written["text"])
    return content | {name: written[name] for name in options.formats if name in written}


def _write_formats(page: ParsedPage, options: ContentOptions, profile: SiteProfile | None) -> Content:
    formats = options.formats
    facts = PageFacts(page.base_url, prepare_formulas(page.document))
    label_tab_panels(page.document)
    has_furniture = options.main_content and page.kind == "html"
    reference = respell_reference(page.document)
    root = _stand_alone((reference or select_content(page.document, profile)) if has_furniture else page.document)
    written: Content = {}
    if "html" in formats:
        from crawlproject.content.rendering.html import write_html

        written["html"] = write_html(root, page.base_url)
    anchors = (
        {heading: heading_anchor(heading) for heading in root.iter_elements(HEADINGS)} if "chunks" in formats else {}
    )
    text = clean(root, facts)
    written["text"] = decode_text(page.source).strip("\n") if page.kind == "text" else text
    if "markdown" in formats or "chunks" in formats:
        written["markdown"] = _write_markdown(root, text, options.markdown_engine)
    if "chunks" in formats:
        from crawlproject.content.chunks import list_headings, make_chunks

        headings = list_headings(root, anchors)
        written["chunks"] = make_chunks(written["markdown"], headings, page.source.url, options.chunk_size)
    return written


def _stand_alone(content: Node) -> Element:
    """The content in a plain box with no ancestors, so that nothing around it bears on how it is written."""
    if not isinstance(content, Element) or content.tag == "html":
        content = content.select_one("body") or Element("div")
    if content.tag in _DEPENDENT_TAGS:
        if content.tag in ("tr", "tbody", "thead", "tfoot"):
            for part in content.select(":scope>tr,:scope>tr>td,:scope>tr>th,:scope>td,:scope>th"):
                part.tag = "div"
        content.tag = "div"
        content.attrs.clear()
        return content.extract()
    return content.wrap(Element("div")).extract()


def _write_markdown(root: Element, text: str, engine: MarkdownEngine) -> str:
    if engine == "markdownify":
        from crawlproject.content.rendering.markdownify_engine import write_with_markdownify

        return write_with_markdownify(root)
    return write_markdown(root, text)
