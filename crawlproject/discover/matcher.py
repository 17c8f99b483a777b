"""Hold one wish against links and pages, and remember the sections that it has found."""

from __future__ import annotations

from collections import Counter

from crawlproject.discover.addresses import folders_above, is_front_page, read_address, without_page_number
from crawlproject.discover.clues import Clue, Promise, Source
from crawlproject.discover.facts import DATE, LinkFacts, PageFacts, year_in
from crawlproject.discover.indexes import heads_index, is_long_index, names_every_page
from crawlproject.discover.item_evidence import ENOUGH, ItemMemory, is_named, link_support
from crawlproject.discover.lexicon import ANY_ITEM, OTHER_ITEM, SECTIONS
from crawlproject.discover.membership import members_of
from crawlproject.discover.prices import prices_in
from crawlproject.discover.terms import NOTHING, Finding, TermFinder
from crawlproject.discover.wish import Wish
from crawlproject.discover.words import Phrases

_SHORT_CARD = 160
_ENTRIES_OF_A_CATALOGUE = 8


class Matcher:
    def __init__(self, wish: Wish, site_name: str = "") -> None:
        self.wish = wish
        self.finder = TermFinder(wish.terms, Phrases([*wish.nouns, *site_name.split()]))
        self.required = frozenset(range(len(wish.terms)))
        # "PostgreSQL" adds nothing to "release notes" on PostgreSQL's site.
        self.required = self.required - self.finder.in_any(site_name).terms or self.required
        self.found = 0
        self.has_section = False
        self.has_exact_page = False
        self.has_seen_items = False
        self.has_seen_passage = False
        # Of the listed pages that were read, how many looked like a known kind (True) and how many like none.
        self.listed_looks: Counter[bool] = Counter()
        self.has_read_index = False
        self.items = ItemMemory()
        # A type of structured data that one of the terms names, such as Course.
        self.declared_type = ""
        # Entries of listings that are of no known kind.
        self._other_entries: set[str] = set()
        # How often each set of terms was seen together.
        self.coverings: Counter[frozenset[int]] = Counter()
        self._of_folder: dict[str, Finding] = {}
        self._of_page: dict[str, Finding] = {}

    @property
    def seen_terms(self) -> frozenset[int]:
        return frozenset[int]().union(*self.coverings)

    @property
    def has_strange_words(self) -> bool:
        """Whether the site may have its own words for terms that are not in the lexicon."""
        is_in_lexicon = all(len(term.spellings.texts) != 1 for term in self.wish.terms)
        return not is_in_lexicon and not any(self.required <= seen for seen in self.coverings)

    @property
    def may_mean_catalogue(self) -> bool:
        """Whether a word that the site never uses may be the name of what it lists, as "movies" is."""
        wish = self.wish
        is_noun = wish.is_plural and len(wish.terms) == 1 and not (wish.is_topic or wish.item or wish.wants_listings)
        return is_noun and self.has_strange_words and len(self._other_entries) >= _ENTRIES_OF_A_CATALOGUE

    def clue(self, url: str, link: LinkFacts, source: Source) -> Clue:
        wish, find = self.wish, self.finder.in_any
        is_list = source.lists_items or (
            (wish.is_topic or bool(source.finding.terms and not wish.wants_listings))
            and not wish.item
            and source.page.is_listing
            and source.page.has_cards
        )
        clue = Clue(continues_list=link.place == "paging" and is_list, is_card=link.is_main and source.page.has_cards)
        if wish.item:
            # What an item's own page lists is only related to it.
            entry = link._replace(is_main=False) if source.is_item else link
            prices = prices_in(link.surroundings) if wish.prices else []
            clue = clue._replace(
                support=link_support(wish.item, url, entry, source.page, source.names_kind)
                + (link.place == "sitemap" and self.items.has_shape(url)),
                is_priced_out=bool(wish.prices and prices and not any(map(wish.prices.admits, prices))),
                is_priced_in=bool(wish.prices and prices and all(map(wish.prices.admits, prices))),
                shelves=frozenset([source.shelf] if source.shelf and (link.is_main or link.place == "paging") else []),
            )
        elif source.shelf and self._is_other_entry(url, link, source.page):
            self._other_entries.add(url)
        if not wish.terms:
            return clue
        if wish.item == ANY_ITEM and not wish.is_topic and self._is_in_named_folder(url):
            clue = clue._replace(support=max(clue.support, ENOUGH))
        clue = clue._replace(
            named=find(read_address(url).name, "" if link.place in ("prose", "paging") else link.text),
            filed=self._filed_under(url, link, source),
            inherited=source.finding if url in source.members else NOTHING,
            hinted=find(link.text, link.surroundings),
        )
        if passage := next((found for found in map(find, link.passages) if self.required <= found.terms), None):
            self.has_seen_passage = True
            clue = clue.plus(Clue(named=Finding(passage.terms))) if wish.takes_passages else clue
        self.coverings[clue.finding.terms] += 1
        return clue

    def promise(self, clue: Clue) -> Promise:
        finding = clue.finding
        if clue.is_priced_out or (clue.support <= ENOUGH and self.items.refutes(clue.shelves)):
            return Promise.NONE
        if self.wish.item:
            is_on_the_way = clue.support >= ENOUGH or clue.continues_list or self.items.vouches_for(clue.shelves)
            if self.required and self.required <= clue.named.exact | clue.filed.exact and clue.named.exact:
                return Promise.SURE
            if self.required <= finding.exact and is_on_the_way:
                return Promise.SURE
            is_on_topic = bool(self.required) and self.required <= finding.terms
            if is_on_topic and self.wish.is_topic and clue.support >= ENOUGH:
                return Promise.SURE
            return Promise.LOOSE if is_on_topic or clue.continues_list else Promise.NONE
        if self.wish.wants_listings and not self.required:
            return Promise.NONE
        if not self.required <= finding.terms:
            return Promise.LOOSE if clue.continues_list else Promise.NONE
        return Promise.SURE if self.wish.is_topic or self.required <= finding.exact else Promise.LOOSE

    def interest(self, url: str, clue: Clue) -> float:
        """How good a place to look a link is that promises nothing."""
        if clue.is_priced_out:
            return -10
        if not self.required:
            return clue.support + self.items.has_shape(url) * (2 if clue.support else -1)
        share = len((clue.finding.terms | clue.hinted.terms) & self.required) / len(self.required)
        return 3 * share * share + 3 * (self.required <= clue.hinted.exact) - 3 * (clue.support >= ENOUGH)

    def read(self, url: str, page: PageFacts, links: dict[str, LinkFacts], clue: Clue, is_start: bool) -> Source:
        wish, address = self.wish, read_address(url)
        clue = clue.plus(self.clue(url, LinkFacts(), Source()))
        named, filed, finding = self._findings_on(url, page, clue, is_start)
        is_item = wish.item is not None and self.items.judge(wish.item, url, page, clue.support, clue.shelves)
        is_wanted = is_item == bool(wish.item) and self._wants(url, page, finding, filed)
        names_kind = wish.item is not None and is_named(wish.item, page.title, address.name, *address.folders[-1:])
        shelf = without_page_number(url) if page.is_listing and not is_front_page(url) else ""
        source = Source(
            page, is_wanted, finding, names_kind=names_kind or clue.continues_list, is_item=is_item, shelf=shelf
        )
        if wish.item and not is_item:
            supports = (link_support(wish.item, *link, page, source.names_kind) for link in links.items())
            source = source._replace(lists_items=any(support >= ENOUGH for support in supports))
        # A book's index lists every page, not the pages about indexes.
        is_site_index = wish.is_topic and not is_start and names_every_page(page, len(links))
        if is_site_index and is_long_index(page, len(links)):
            source = source._replace(is_wanted=False, finding=NOTHING)
        if finding.terms and not is_item and not is_site_index and not (is_wanted and wish.wants_listings):
            is_in_section = self.required <= self.finder.in_any(*read_address(url.partition("?")[0]).folders).exact
            is_head = bool(named.exact) and not is_in_section
            if is_head or not wish.wants_listings:
                source = source._replace(members=members_of(url, page, links, is_head, wish.is_topic))
            self._remember(url, source)
        self._take_stock(source, clue, len(links))
        return source

    def _filed_under(self, url: str, link: LinkFacts, source: Source) -> Finding:
        wish, find = self.wish, self.finder.in_any
        is_headed = link.place == "menu" or (source.page.is_listing and not (wish.wants_listings and source.is_wanted))
        is_headed = is_headed and not heads_index(link.heading, source.page)
        filed = find(*read_address(url).folders, link.heading if is_headed else "").plus(self.finder.in_path(url))
        if wish.wants_listings and link.place != "card":
            filed = filed.plus(Finding.exactly(find(link.markup).terms))
        for folder in folders_above(url) if self._of_folder else ():
            filed = filed.plus(self._of_folder.get(folder, NOTHING))
        if link.is_main and (wish.item or (link.place == "card" and not wish.wants_listings)):
            # A short card states facts, such as a place or an author. A long one mentions things in passing.
            on_card, states_facts = find(link.surroundings), len(link.surroundings) <= _SHORT_CARD and not wish.is_topic
            years = self._years(find(year_in(date[0])) if (date := DATE.search(link.surroundings)) else on_card)
            filed = filed.plus(Finding(on_card.terms | years if states_facts else years))
        return filed

    def _findings_on(self, url: str, page: PageFacts, clue: Clue, is_start: bool) -> tuple[Finding, Finding, Finding]:
        """What the page is named, what it is filed under, and all that it counts for."""
        wish, find = self.wish, self.finder.in_any
        named = clue.named.plus(find(page.title))
        # Where a site says what a page's parent is, that counts, and not who else lists the page.
        inherited = self._of_page.get(_page_key(page.up), NOTHING) if page.up and not wish.item else clue.inherited
        trail = page.trail[:-1] if wish.wants_listings else page.trail
        filed = clue.filed.plus(NOTHING if is_front_page(url) else inherited).plus(find(*trail))
        finding = named.plus(filed)
        if wish.item and not page.is_listing:
            finding = finding.plus(Finding(self._years(find(page.year))))
        if is_start and is_front_page(url) and (wish.is_topic or not self.required <= finding.terms):
            finding = NOTHING
        elif is_start:
            finding = Finding.exactly(finding.terms)
        return named, filed, finding

    def _take_stock(self, source: Source, clue: Clue, link_count: int) -> None:
        """Note what decides how long to search, and how else to read the wish."""
        page = source.page
        self.has_seen_items |= source.is_item or source.lists_items
        self.declared_type = next((name for name in page.types if self.finder.in_any(name).exact), self.declared_type)
        self.listed_looks[bool(page.looks_like)] += clue.support > 0 and not page.is_listing
        self.has_read_index |= is_long_index(page, link_count)
        is_exact = bool(self.required) and self.required <= source.finding.exact
        self.has_exact_page |= source.is_wanted and is_exact and not clue.is_card

    def _is_in_named_folder(self, url: str) -> bool:
        return self.required <= self.finder.in_any(*read_address(url).folders[-1:]).exact

    def _is_other_entry(self, url: str, link: LinkFacts, page: PageFacts) -> bool:
        is_product = not self.wish.is_individual and bool(prices_in(link.surroundings))
        return not is_product and link_support(OTHER_ITEM, url, link, page, False) >= ENOUGH

    def _remember(self, url: str, source: Source) -> None:
        self._of_page[_page_key(url)] = source.finding
        exact = source.finding.exact
        if exact and (folder := read_address(url).own_folder):
            self._of_folder[folder] = Finding.exactly(exact)
        lists_enough = source.lists_items if self.wish.item else len(source.members) >= 2
        self.has_section |= self.required <= exact and lists_enough

    def _wants(self, url: str, page: PageFacts, finding: Finding, filed: Finding) -> bool:
        wish = self.wish
        if not wish.item and SECTIONS["home"].has(wish.wording):
            return is_front_page(url)
        terms = finding.terms
        if wish.is_topic and not page.is_listing and len(self.required) == 1:
            terms |= self.finder.in_any(page.frequent_words).terms
        if wish.item:
            is_affordable = not wish.prices or (page.price is not None and wish.prices.admits(page.price))
            return is_affordable and self.required <= terms and wish.declared_type in ("", *page.types)
        if wish.wants_listings and not self.required:
            return page.is_listing and page.has_cards and not is_front_page(url)
        if wish.wants_listings:
            # Whatever it looks like, /author/ada is an author's page.
            is_plausible = page.is_listing or not page.looks_like or self._is_in_named_folder(url)
            return is_plausible and self.required <= terms and bool(filed.terms)
        if not self.required <= terms or (
            self.has_section and not wish.is_topic and not self.required <= finding.exact
        ):
            return False
        if not page.is_listing or wish.is_everything:
            return True
        # The contents page is part of "the tutorial", but is not one of "the release notes".
        is_one_whole = not wish.wording.endswith("s") or self.required <= filed.terms
        return not (page.has_cards or wish.is_individual) and (wish.is_topic or is_one_whole)

    def _years(self, finding: Finding) -> frozenset[int]:
        return frozenset(index for index in finding.terms if self.wish.terms[index].is_number)


def _page_key(url: str) -> str:
    return read_address(url).own_folder or url
