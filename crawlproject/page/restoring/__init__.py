"""Put into a parsed page what a visitor sees and its HTML only hints at. No script is run."""

from __future__ import annotations

from turbohtml import Document

from crawlproject.page.restoring.marks import write_marks
from crawlproject.page.restoring.masked_emails import unmask_emails
from crawlproject.page.restoring.streaming import place_streamed_content
from crawlproject.records.content import Source


def restore_page(document: Document, source: Source) -> tuple[str, ...]:
    """Returns the addresses of the files with which more could be restored."""
    # First, as the others must see the streamed rows in their tables.
    place_streamed_content(document)
    unmask_emails(document)
    return write_marks(document, source)
