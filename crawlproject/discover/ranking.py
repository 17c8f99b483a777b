"""Order the pages that a search found."""

from __future__ import annotations

from crawlproject.discover.addresses import read_address
from crawlproject.discover.matcher import Matcher
from crawlproject.discover.wishes import read_instruction
from crawlproject.discover.words import own_part
from crawlproject.model.pages import Row


def search_instruction(search: str) -> str:
    """Bare words are a topic."""
    wishes = read_instruction(search).wanted
    names_pages = any(wish.item or wish.wants_listings or wish.is_topic for wish in wishes)
    return search if names_pages else f"pages about {search}"


def ranked(instruction: str, rows: list[Row]) -> list[Row]:
    """A title that says just the words comes first, then titles and addresses that hold them, then the rest."""
    finders = [Matcher(wish).finder for wish in read_instruction(instruction).wanted]

    def standing(row: Row) -> tuple[int, int]:
        address, title = read_address(row["url"]), row.get("title") or ""
        findings = [
            (weight, finder.in_any(*texts))
            for finder in finders
            for weight, texts in ((3, [own_part(title)]), (2, [address.name]), (1, address.folders))
        ]
        score = sum(weight * (2 * len(finding.terms) + len(finding.exact)) for weight, finding in findings)
        return -score, len(title.split()) if score else 0

    return sorted(rows, key=standing)
