"""Match one query against the pages and sections of an outline."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from itertools import filterfalse
from operator import or_

from crawlproject.focus.instructions.queries import Concept, Query
from crawlproject.focus.matching.evidence import Evidence, traits_of
from crawlproject.focus.matching.labels import NO_HIT, Hit, LabelMatcher
from crawlproject.focus.matching.meanings import FAR, Meanings, Nearness, label_of
from crawlproject.site.outline.nodes import Node, Section
from crawlproject.site.outline.outline import SiteOutline
from crawlproject.text.lexicon import WORDS
from crawlproject.urls import split

# A label with at least this share of its words explained says little else.
EXACT = 0.66

_WEIGHTS = {"wanted": 1.0, "example": 0.4, "context": 0.3, "unwanted": 1.0}
_COMMONEST_WORDS = 12
# Similarities are rounded to this many hundredths, so that more pages have the same evidence.
_STEP = 4
_YEARS = range(1970, 2050)
_MOST_UNNAMED = 2000
_FAMILY = 3
_UNFILED = (0, 0, FAR)


class Matcher:
    """Sets of concepts are integers with a bit for each.

    `refresh` forgets what the growing outline may have outdated.
    """

    def __init__(self, query: Query, outline: SiteOutline) -> None:
        self.query = query
        self.outline = outline
        years = tuple(str(year) for year in _YEARS if any(span.admits((year,)) for span in query.spans_of("date")))
        self.concepts = [*query.concepts, *([Concept(years[0], "wanted", -1, years, "year")] if years else [])]
        self.mask = cache(self._mask)
        self.labels = LabelMatcher(self.concepts)
        self.meanings = Meanings(query)
        self.wanted, self.unwanted = self.mask(intent="wanted") & ~self.mask(kind="year"), self.mask(intent="unwanted")
        self.positive = (1 << len(query.concepts)) - 1 & ~self.unwanted
        self.item_kinds = {each.kind for each in query.concepts if each.intent == "wanted"} - {"", "version"}
        self.weights = [
            _WEIGHTS[each.intent] * (0.3 if each.is_vague else 0.6 if each.kind or each.text >= "\u3040" else 1)
            for each in self.concepts
        ]
        self.weight = cache(self._weight)
        self.may_open = cache(self._may_open)
        self._filing = cache(self._filing_of)
        self.interest = cache(self._interest)
        self.alternatives = self._alternatives("wanted")
        self.all_alternatives = self._alternatives("wanted", "example", "context")
        self.exceptions = self._alternatives("unwanted")
        self.wants_listings = query.wants_listings
        self.wants_items = bool(self.item_kinds - {"listing", "documentation"} or query.cues & {"each", "no listings"})
        # The kinds that a page can show itself to be, if each alternative asks for one.
        kinds = self.item_kinds - {"listing", "documentation"}
        of_a_kind = sum(self.mask(kind=kind) for kind in kinds)
        self.marked_kinds = kinds if all(each & of_a_kind for each in self.alternatives) else set()
        # The words that say what pages are about, and not what kind they are.
        self.subject = self.positive & self.mask(kind="", is_vague=False)
        # A few words are taken at their word. Among many, some are beside the point.
        counts = [(each & self.subject).bit_count() for each in self.alternatives]
        self.is_plain = max(counts, default=0) <= 2 and sum(counts) <= 4
        # The words that are enough wherever a page has them, as in "pages that mention saffron".
        self.in_any_text = self.wanted & self.mask(is_topic=True) if self.is_plain and "mention" in query.cues else 0
        self._narrow_kinds = sum(
            1 << number for number, each in enumerate(self.concepts) if each.kind and WORDS["narrowing"].has(each.text)
        )
        self._paths = self.mask(is_path=True)
        self._sections: dict[Section, tuple[Hit, int, Nearness]] = {}
        self._evidence: dict[Node, Evidence] = {}
        self._is_named = cache(lambda node: bool(self.labels.hit(node.address.name).concepts))
        # The pages that were set aside at the last `refresh`, and the pages and sections that were not.
        self.aside: set[Node] = set()
        self._in_play: list[Node] = []
        self.sections: list[Section] = []
        # Whether a family of pages shows itself to be of a wanted kind, so that a page which does not is none.
        self.has_marked_items = False
        self.languages: list[str] = query.languages
        # The concepts that chose a language or a version, or that name the site. They are no words to look for.
        self.spent = 0
        # The exceptions' concepts that the site has a name for.
        self.unwanted_seen = 0
        # The exceptions that would leave none of the wanted pages, unless they are read strictly.
        self.overreaching = 0
        # Those that the site's name or its front page has, which can rule nothing out.
        self.on_every_page = 0
        # Words that no name on the site has. Only a page that shows them or means them can be wanted.
        self.required = 0

    @property
    def wants_any_page(self) -> bool:
        """Whether the query has only exceptions, a language or a version."""
        is_narrowed = self.wants_items or self.wants_listings or self.query.spans_of("date") or self.query.prices
        return not (self.wanted & ~self.spent or is_narrowed)

    def _mask(self, **properties: object) -> int:
        """The concepts that have these properties."""
        has = (all(getattr(each, name) == value for name, value in properties.items()) for each in self.concepts)
        return sum(1 << number for number, holds in enumerate(has) if holds)

    def _alternatives(self, *intents: str) -> list[int]:
        own = (each for each in self.query.concepts if each.intent in intents)
        return list(dict.fromkeys(self.mask(alternative=each.alternative) for each in own))

    def _weight(self, concepts: int) -> float:
        return sum(weight for number, weight in enumerate(self.weights) if concepts >> number & 1)

    def refresh(self) -> None:
        self._sections.clear()
        self._evidence.clear()
        self.may_open.cache_clear()
        self._set_aside_the_unnamed()
        self.interest.cache_clear()
        self._filing.cache_clear()
        if self._narrow_kinds & ~self.labels.literal_only:
            self._take_kinds_literally()
        names = {name for each in self.sections for name in each.names}
        hits = set(map(self.labels.hit, names))
        seen = reduce(or_, (hit.concepts for hit in hits), 0)
        self.unwanted_seen = self.unwanted & (seen | self._paths | ~self.mask(kind=""))
        self.labels.trust_spelling(reduce(or_, (hit.literal for hit in hits), 0))
        self._find_spent()
        families = (each for each in self.sections if each.source == "template" and len(each.members) >= _FAMILY)
        self.has_marked_items = any(each.kind in self.marked_kinds for each in families)

    def _set_aside_the_unnamed(self) -> None:
        """Most of a large sitemap has none of the query's words. A sample stands for it while sections are compared."""
        known = self.outline.site.members
        listed = [node for node in known if node.link.place == "sitemap" and not node.is_opened]
        self.aside = aside = set(list(filterfalse(self._is_named, listed))[_MOST_UNNAMED:])
        self._in_play = [node for node in known if node not in aside]
        sections = self.outline.sections.values()
        self.sections = [
            each for each in sections if each.source not in ("page", "prefix") or not aside.issuperset(each.members)
        ]

    @property
    def pages(self) -> list[Node]:
        """Those that may be opened and were not set aside."""
        return list(filter(self.may_open, self._in_play))

    def _take_kinds_literally(self) -> None:
        """Where a site has a Blog, its News is something else."""
        in_menu = (node for node in self._in_play if node.link.place == "menu")
        hits = (self.labels.hit(label) for node in in_menu for label in node.labels)
        exact = reduce(or_, (hit.literal for hit in hits if hit.explained > 0.99), 0)
        self.labels.take_literally(exact & self._narrow_kinds)

    def _find_spent(self) -> None:
        spoken = [each.language for each in self.concepts if each.intent == "wanted" and each.language]
        editions = [language for language in spoken if language in self.outline.editions.languages]
        self.languages = [*self.query.languages, *editions]
        self.spent = sum(self.mask(language=language, intent="wanted") for language in set(editions))
        versions = filter(self.outline.editions.has_version, set(self.query.versions or ()))
        self.spent |= sum(self.mask(kind="version", text=version) for version in versions)
        if (start := self.outline.start) and start.page and start.is_front:
            # "PostgreSQL" adds nothing to "release notes" on PostgreSQL's site.
            names = (start.address.origin, *start.address.segments, start.page.name)
            own = reduce(or_, (self.labels.hit(name).literal for name in names))
            self.spent |= own & self.positive if self.wanted & ~own else 0
            self.on_every_page = own | self.evidence(start).filed

    def _may_open(self, node: Node) -> bool:
        """Whether the job's scope and the query's language and version allow the page."""
        is_offered = (
            node.is_invited
            and not self.wants_any_page
            and (node.link.place != "menu" or not self.item_kinds - {"documentation"})
        )
        return bool(node.is_inside or is_offered) and self.outline.editions.admits(
            node, self.languages, self.query.versions
        )

    def of_section(self, section: Section) -> tuple[Hit, int, Nearness]:
        """The hit in its best name, the concepts in any, and their nearness."""
        if (known := self._sections.get(section)) is None:
            names = section.names + ["home page"] * bool(
                section.source == "page" and section.head and section.head.is_front
            )
            hits = list(map(self.labels.hit, names))
            best = max(
                hits, key=lambda hit: self.weight(hit.concepts & ~self.spent) * (1 + hit.explained), default=NO_HIT
            )
            known = self._sections[section] = best, self.labels.in_any(names), self.meanings.of_section(section)
        return known

    def _interest(self, section: Section) -> float:
        """A quick measure of how well its names fit, which picks the sections that are worth a closer look."""
        hit, concepts, nearness = self.of_section(section)
        sought = self.positive & ~self.spent
        words = self.weight(hit.concepts & sought) * (0.4 + 0.6 * hit.explained)
        words = (words + 0.2 * self.weight(concepts & sought)) / max(1, self.weight(self.wanted & sought)) ** 0.6
        interest: float = words + max(0, nearness.whole - 20, nearness.subject - 25) / 60
        return interest

    def known_evidence(self, node: Node) -> Evidence:
        """As it was when it was first needed since the last `refresh`."""
        if (evidence := self._evidence.get(node)) is None:
            evidence = self._evidence[node] = self.evidence(node)
        return evidence

    def evidence(self, node: Node, is_read: bool = True) -> Evidence:
        page, labels = node.page if is_read else None, self.labels
        named = literal = exactly_named = 0
        for hit in map(labels.hit, node.names):
            named, literal = named | hit.concepts, literal | hit.literal
            exactly_named |= hit.concepts * (hit.explained >= EXACT)
        filed = exactly_filed = labels.in_path(split(node.url).path) if self._paths else 0
        filed_nearness = FAR
        for section in node.sections:
            if section.head is not node and (filing := self._filing(section)) is not _UNFILED:
                filed, exactly_filed = filed | filing[0], exactly_filed | filing[1]
                filed_nearness = Nearness(*map(max, filed_nearness, filing[2]))
        for hit in map(labels.hit, page.trail if page else node.first_page.names if node.first_page else ()):
            filed, exactly_filed = filed | hit.concepts, exactly_filed | hit.concepts * (hit.explained >= EXACT)
        kind = node.kind if page else node.template.kind if node.template and len(node.template.kinds) == 1 else ""
        words = page.frequent_words.split() if page and not page.is_listing else []
        return Evidence(
            named,
            literal,
            exactly_named,
            filed | self._of_kind(kind, page.types if page else ()),
            exactly_filed,
            labels.in_any((node.link.surroundings, *node.mentions)),
            labels.in_words(words[:_COMMONEST_WORDS]),
            labels.in_words(words),
            _rounded(self.meanings.of(label_of(node))) if self.meanings.is_used else FAR,
            _rounded(filed_nearness),
            traits_of(node, self.item_kinds, page is not None),
        )

    def _filing_of(self, section: Section) -> tuple[int, int, Nearness]:
        """What it and the sections around it say of its pages: concepts, exact concepts and nearness."""
        outer = (each for each in section.head.enclosing() if each.nests) if section.is_nested and section.head else ()
        filed, exactly_filed, nearest = _UNFILED
        for each in (section, *outer) if section.source not in ("site", "page", "template", "cards") else ():
            hit, concepts, nearness = self.of_section(each)
            filed, exactly_filed = filed | concepts, exactly_filed | hit.concepts * (hit.explained >= EXACT)
            nearest = Nearness(*map(max, nearest, nearness))
        return _UNFILED if (filed, exactly_filed, nearest) == _UNFILED else (filed, exactly_filed, nearest)

    def _of_kind(self, kind: str, types: Sequence[str]) -> int:
        named = self.mask(kind=kind) if kind not in ("", "listing") else 0
        declared = (name for name in types if name[0].isupper() and "Web" not in name)
        return (named | self.labels.in_any(declared)) & ~self.labels.literal_only


def _rounded(nearness: Nearness) -> Nearness:
    return FAR if nearness is FAR else Nearness(*(value - value % _STEP for value in nearness))
