"""Documents that only copy the site's pages, such as a tutorial's notebook or the EPUB of a manual."""

from __future__ import annotations

from collections.abc import Sequence

from crawlproject.crawling.frontier.page_text import MAX_REMEMBERED_PAGES, SHORT_LINES_ALLOWANCE, PageText
from crawlproject.records.jobs import Skip
from crawlproject.records.passages import length_of
from crawlproject.scope.file_types import NOTEBOOK_ENDING, has_ending
from crawlproject.text.formatting import counted

# How much of its text a copy may have to itself. A notebook or a book that is built from the pages' source differs from
# them in cross-references, formulas and set-up code. Any other document that differs may be a revision.
_OWN_SHARE_OF_NOTEBOOK, _OWN_SHARE_OF_BOOK, _OWN_SHARE = 0.25, 0.15, 0.03
# In bytes: the line that a generator adds to each notebook, which is much of a short one.
_NOTEBOOK_PREAMBLE = 160


class Downloads:
    """Keeps the passages of the returned web pages. A page never gives way to a document."""

    def __init__(self) -> None:
        self._pages: dict[str, PageText] = {}

    def add_page(self, url: str, text: PageText) -> None:
        if len(self._pages) < MAX_REMEMBERED_PAGES:
            self._pages[url] = text

    def verdict_by_parent(self, url: str, text: PageText, parent_url: str | None) -> Skip | None:
        """Most copies are offered on the page that they copy, and so can be judged at once."""
        parent = self._pages.get(parent_url or "")
        return _verdict(url, text, [(parent_url, parent)]) if parent_url and parent else None

    def verdicts(self, documents: Sequence[tuple[str, PageText]]) -> list[Skip | None]:
        wanted = {number for _, text in documents for number in text.passages.numbers}
        pages = [page for page in self._pages.items() if wanted and not wanted.isdisjoint(page[1].passages.numbers)]
        return [_verdict(url, text, pages) for url, text in documents]


def may_copy_later_pages(url: str) -> bool:
    return _is_book(url) or has_ending(url, (NOTEBOOK_ENDING,))


def _is_book(url: str) -> bool:
    """Some hosts serve it as `/downloads/latest/epub/`."""
    return has_ending(url, (".epub", "/epub", "/epub/"))


def _verdict(url: str, text: PageText, pages: list[tuple[str, PageText]]) -> Skip | None:
    own = set(text.passages.numbers)
    length = length_of(own)
    copied, room = [], SHORT_LINES_ALLOWANCE
    for page_url, page in pages:
        if shared := own.intersection(page.passages.numbers):
            own -= shared
            copied.append((length_of(shared), page_url))
            room += page.passages.short_length
    if has_ending(url, (NOTEBOOK_ENDING,)):
        allowed = max(_OWN_SHARE_OF_NOTEBOOK * length, min(_NOTEBOOK_PREAMBLE, length / 2))
    else:
        allowed = (_OWN_SHARE_OF_BOOK if _is_book(url) else _OWN_SHARE) * length
    # Short lines, such as the rows of a table of figures, are not compared. There must be room for them.
    if not copied or length_of(own) + max(0, text.passages.short_length - room) > allowed:
        return None
    others = f" and {counted(len(copied) - 1, 'other page')}" if len(copied) > 1 else ""
    return Skip("duplicate_page", detail=f"it is a download of {max(copied)[1]}{others}")
