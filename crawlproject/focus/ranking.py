"""Order the pages that a search found."""

from __future__ import annotations

from crawlproject.focus.instructions.parser import read_instruction
from crawlproject.focus.matching.labels import LabelMatcher
from crawlproject.records.pages import Row
from crawlproject.site.outline.addresses import read_address
from crawlproject.text.stems import own_part


def search_instruction(search: str) -> str:
    """The instruction that finds the pages of a search. Bare words are taken as a topic."""
    concepts = (concept for query in read_instruction(search) for concept in query.concepts)
    return search if any(each.kind or each.is_topic for each in concepts) else f"pages about {search}"


def ranked(instruction: str, rows: list[Row]) -> list[Row]:
    """A title that says just the words comes first, then titles and addresses that hold them, then the rest."""
    concepts = [each for query in read_instruction(instruction) for each in query.concepts if each.intent != "unwanted"]
    labels = LabelMatcher(concepts)

    def sort_key(row: Row) -> float:
        address = read_address(row["url"])
        places = ((3, own_part(row.get("title") or "")), (2, address.name), (1, " ".join(address.segments[:-1])))
        return -sum(
            weight * (hit := labels.hit(text)).concepts.bit_count() * (2 + hit.explained) for weight, text in places
        )

    return sorted(rows, key=sort_key)
