"""What an instruction asks for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from crawlproject.focus.instructions.price_limits import PriceRange
from crawlproject.focus.instructions.spans import Scale, ValueRange
from crawlproject.text.lexicon import LANGUAGES

# Whether a word asks for pages, illustrates the request, says who asks or why, or rules pages out.
Intent = Literal["wanted", "example", "context", "unwanted"]


class Concept(NamedTuple):
    """A word or a set phrase of an instruction."""

    text: str
    intent: Intent
    # Concepts between two commas, or between "and" and "or", have the same.
    alternative: int
    synonyms: tuple[str, ...] = ()
    # The kind of item that it names, such as "product"; or "listing", or "documentation".
    kind: str = ""
    is_topic: bool = False
    # The language that it may mean, as "Italian" does.
    language: str = ""
    # The number or letter that a chapter's name begins with.
    numbering: str = ""
    # Such as "general" or "tool", beside words that say more.
    is_vague: bool = False

    @property
    def is_path(self) -> bool:
        return self.text.startswith("/")


@dataclass(slots=True)
class Query:
    """The words that choose sections and pages, and the conditions that every page must meet."""

    concepts: list[Concept] = field(default_factory=list)
    # The roles of its words of grammar, such as "each" and "page".
    cues: set[str] = field(default_factory=set)
    # A page's date is in one of those of dates, and its version in one of those of versions.
    spans: list[ValueRange] = field(default_factory=list)
    prices: PriceRange | None = None
    unwanted_spans: list[ValueRange] = field(default_factory=list)
    unwanted_prices: PriceRange | None = None
    languages: list[str] = field(default_factory=list)
    # None stands for all versions, and an empty list for the current one.
    versions: list[str] | None = field(default_factory=list)

    @property
    def has_conditions(self) -> bool:
        return bool(self.spans or self.prices or self.unwanted_spans or self.unwanted_prices)

    @property
    def wants_listings(self) -> bool:
        return any(each.kind == "listing" and each.intent == "wanted" for each in self.concepts)

    @property
    def is_everything(self) -> bool:
        is_narrowed = self.has_conditions or self.languages or self.cues & {"each", "latest", "no listings"}
        return not self.concepts and not is_narrowed

    def spans_of(self, scale: Scale) -> list[ValueRange]:
        return [span for span in self.spans if span.scale == scale]

    def alternatives(self, *intents: Intent) -> list[list[Concept]]:
        found: dict[int, list[Concept]] = {}
        for concept in self.concepts:
            if concept.intent in intents:
                found.setdefault(concept.alternative, []).append(concept)
        return list(found.values())

    def describe(self) -> str:
        wanted, examples, unwanted = (
            ", ".join(map(_quoted, self.alternatives(intent))) for intent in ("wanted", "example", "unwanted")
        )
        languages = " or ".join(LANGUAGES[code].texts[0].capitalize() for code in self.languages)
        exceptions = [
            unwanted,
            "listings" * ("no listings" in self.cues),
            *(span.describe() for span in self.unwanted_spans),
            self.unwanted_prices.describe() if self.unwanted_prices else "",
        ]
        parts = [
            wanted or ("individual pages" if "each" in self.cues else "all pages"),
            "anywhere in the text" * ("mention" in self.cues),
            examples and f"such as {examples}",
            " or ".join(span.describe() for span in self.spans),
            self.prices.describe() if self.prices else "",
            languages and f"in {languages}",
            "in all versions" if self.versions is None else "in the current version" * ("latest" in self.cues),
            f"except {', '.join(filter(None, exceptions))}" * any(exceptions),
        ]
        return "; ".join(filter(None, parts))


def describe(queries: list[Query]) -> str:
    return ". And ".join(query.describe() for query in queries)


def wording(concepts: list[Concept]) -> str:
    text = ""
    for concept in concepts:
        # Pairs of Chinese or Japanese characters overlap.
        is_continued = len(concept.text) == 2 and concept.text >= "\u3040" and text.endswith(concept.text[0])
        text += concept.text[1] if is_continued else f" {concept.text}"
    return text.strip()


def _quoted(concepts: list[Concept]) -> str:
    plain, topic = (wording([each for each in concepts if each.is_topic == is_topic]) for is_topic in (False, True))
    return " ".join(filter(None, (plain and f'"{plain}"', topic and f'about "{topic}"')))
