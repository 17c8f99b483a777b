"""What is remembered of a page's text, to compare later pages with it."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.records.passages import Passages, length_of
from crawlproject.records.visits import Outline, Signature

MAX_REMEMBERED_PAGES = 100_000
# The bytes of short lines that a copy may have beyond those of the pages that it copies.
SHORT_LINES_ALLOWANCE = 100
# One changed word changes a passage, so a page with no more passages than this is compared by its words too.
_FEW_PASSAGES = 8
_WORDS_LENGTH = 600
_SHARED_PASSAGES = 1 / 3
_SHARED_WORDS = 0.6


class PageText(NamedTuple):
    headline: str
    passages: Passages
    words: str

    @classmethod
    def of(cls, outline: Outline) -> PageText | None:
        if not outline.signature or not outline.passages or outline.is_links_only:
            return None
        signature, passages = Signature(*outline.signature), Passages.unpack(outline.passages)
        words = signature.words[:_WORDS_LENGTH] if len(passages.numbers) <= _FEW_PASSAGES else ""
        return cls(signature.headline, passages, words)

    def is_revision_of(self, other: PageText) -> bool:
        """Whether the two have the same heading and much of the same text."""
        if self.headline != other.headline:
            return False
        ours, theirs = self.passages.numbers, other.passages.numbers
        if length_of(set(ours).intersection(theirs)) > _SHARED_PASSAGES * max(length_of(ours), length_of(theirs)):
            return True
        our_words, their_words = set(self.words.split()), set(other.words.split())
        return len(our_words & their_words) > _SHARED_WORDS * max(len(our_words), len(their_words))
