"""Other ways to read a wish: with what the site or a model has shown, or with fewer demands."""

from __future__ import annotations

from dataclasses import replace

from crawlproject.discover.addresses import read_address
from crawlproject.discover.editions import means_language
from crawlproject.discover.facts import LinkFacts
from crawlproject.discover.item_evidence import SAMPLE
from crawlproject.discover.lexicon import ANY_ITEM, ITEMS, LISTINGS, OTHER_ITEM, SECTIONS, WEAK_SECTION_SIGNS, WORDS
from crawlproject.discover.matcher import Matcher
from crawlproject.discover.terms import Term
from crawlproject.discover.wish import Wish, plain_term
from crawlproject.discover.wishes import Wishes
from crawlproject.discover.words import Phrases, words

# A wish, and a sentence that tells the user of it.
Reading = tuple[Wish, str]


def with_languages(wishes: Wishes, start_language: str | None, links: dict[str, LinkFacts]) -> Wishes:
    """Where a site has a German edition, "German articles" are the articles in it."""
    named = [term for wish in wishes.wanted for term in wish.terms if means_language(term, start_language, links)]
    wanted = [replace(wish, terms=[term for term in wish.terms if term not in named]) for wish in wishes.wanted]
    languages = dict.fromkeys([*wishes.languages, *(term.language for term in named)])
    return Wishes(wanted, wishes.unwanted, tuple(languages))


def narrowed(wish: Wish, start_url: str, links: dict[str, LinkFacts]) -> Wish:
    """Where a menu has a Blog, "blog posts" are not just any articles."""
    if wish.offer and any(Phrases([wish.offer]).has(link.text) for link in links.values()):
        return replace(wish, terms=[*wish.terms, plain_term(wish.offer)])
    if not wish.item:
        return wish
    menu = {link.text.lower() for link in links.values() if not link.is_main and WORDS["narrowing"].has(link.text)}
    rivals = [text for text in menu if ITEMS[wish.item].nouns.has(text)]
    start = read_address(start_url)
    for noun in wish.nouns if len(rivals) > (wish.item != "article") else ():
        term = plain_term(noun.split()[0])
        if any(map(term.spellings.has, rivals)) and not any(map(term.spellings.has, (*start.folders, start.name))):
            return replace(wish, terms=[*wish.terms, replace(term, is_place=True)])
    return wish


def widened(wish: Wish, site_name: str, links: dict[str, LinkFacts]) -> Wish:
    """A help site's articles are all help articles. On a site with no part of that name, "the docs" are all of it."""
    if wish.item and SECTIONS["help"].occur_in(site_name):
        return replace(wish, terms=[term for term in wish.terms if not SECTIONS["help"].has(term.text)])
    documentation = SECTIONS["documentation"]
    if wish.item or wish.is_topic or not documentation.has(wish.wording):
        return wish
    names = (name for url, link in links.items() for name in (link.text, *read_address(url).folders))
    return wish if any(map(documentation.has, names)) else Wish()


def itemised(wish: Wish, links: dict[str, LinkFacts], starts_on_cards: bool) -> Wish:
    """Where the start page's entries lie in /course/, "courses" are a kind of item."""
    if wish.item or wish.is_topic or wish.wants_listings or not wish.terms:
        return wish
    spellings = wish.terms[-1].spellings
    entries = [url for url, link in links.items() if link.is_main]
    named = [url for url in entries if any(map(spellings.has, read_address(url).folders[-1:]))]
    if starts_on_cards and len(named) == len(entries) >= SAMPLE and len(wish.terms) == 1:
        return replace(wish, item=ANY_ITEM, terms=[])
    return replace(wish, item=ANY_ITEM) if wish.is_individual and len(named) >= SAMPLE else wish


def may_stand_for(matcher: Matcher, synonym: str) -> bool:
    """However near in meaning, "fiction" is not "non fiction", and "version 2" is not "version 3"."""
    terms, given = matcher.wish.terms, set(words(synonym))
    lost = [index for index, term in enumerate(terms) if not given.issuperset(words(term.text))]
    if any(terms[index].is_number for index in lost):
        return False
    if not given.issubset(words(matcher.wish.wording)):
        return True
    # It is part of the wording, and may only leave out whole terms that the site never uses.
    return all(given.isdisjoint(words(terms[index].text)) and index not in matcher.seen_terms for index in lost)


def with_synonyms(wish: Wish, synonyms: list[str]) -> Wish:
    """Each synonym stands for the whole wording."""
    terms = [
        term if term.is_place else Term(term.text, Phrases([*term.spellings.texts, *synonyms])) for term in wish.terms
    ]
    return replace(wish, terms=terms)


def eased(matcher: Matcher, labels: list[str], starts_on_cards: bool) -> Reading | None:
    """A wish that asks for less than one that has found nothing."""
    wish = matcher.wish
    if any(term.is_place for term in wish.terms) and not matcher.has_section:
        terms = [term for term in wish.terms if not term.is_place]
        return replace(wish, terms=terms), "The section of that name had nothing, so the whole site was searched."
    if (declared := matcher.declared_type) and not (wish.item or wish.is_topic or wish.wants_listings):
        terms = [term for term in wish.terms if not term.spellings.has(declared)]
        note = f"The pages that declare the type {declared} were taken."
        return replace(wish, item=ANY_ITEM, terms=terms, declared_type=declared), note
    if wish.wants_listings and wish.terms and LISTINGS["category"].has(wish.wording):
        return replace(wish, terms=[]), f'The site does not use the word "{wish.wording}", so its listings were taken.'
    for name, signs in WEAK_SECTION_SIGNS.items():
        label = next(filter(signs.has, labels), None) if SECTIONS[name].has(wish.wording) else None
        if label and not wish.terms[0].spellings.has(label):
            return with_synonyms(wish, [label]), f'"{wish.wording}" was taken to mean: {label}.'
    return (
        _by_passage(matcher)
        or _as_name(matcher, labels)
        or _with_looser_kind(matcher, starts_on_cards)
        or _with_fewer_terms(matcher)
        or _as_kind(matcher)
    )


def _by_passage(matcher: Matcher) -> Reading | None:
    wish = matcher.wish
    if not matcher.has_seen_passage or wish.takes_passages or wish.item or wish.wants_listings:
        return None
    note = f'No page is named "{wish.wording}", so those with a section on it were taken.'
    return replace(wish, is_topic=True, takes_passages=True), note


def _as_name(matcher: Matcher, labels: list[str]) -> Reading | None:
    """ "The event loop" is no sort of event, and "short stories" may be a shop's category."""
    wish = matcher.wish
    if not (_is_kind_unseen(matcher) and wish.terms and wish.nouns) or wish.is_topic:
        return None
    nouns = list(map(plain_term, wish.nouns))
    for terms in ([*nouns, *wish.terms], [*wish.terms, *nouns]):
        literal = replace(wish, item=None, nouns=[], terms=terms)
        if any(map(Phrases([literal.wording]).occur_in, labels)):
            return literal, f'No {wish.item} pages were seen, so "{literal.wording}" was taken as a name.'
    return None


def _is_kind_unseen(matcher: Matcher) -> bool:
    return matcher.wish.item not in (None, ANY_ITEM, OTHER_ITEM) and not matcher.has_seen_items


def _with_looser_kind(matcher: Matcher, starts_on_cards: bool) -> Reading | None:
    wish = matcher.wish
    is_unseen = _is_kind_unseen(matcher)
    if wish.terms and (wish.item == ANY_ITEM or (wish.item == "article" and is_unseen)):
        note = f'No listed items were seen, so any page on "{wish.wording}" was taken.'
        return replace(wish, item=None, is_individual=True), note
    if wish.item == OTHER_ITEM and wish.is_individual:
        return replace(wish, item=ANY_ITEM), "Dated items were taken too, as the site lists no others."
    if not is_unseen:
        return None
    is_any_text = bool(wish.nouns) and all(map(WORDS["undated"].has, wish.nouns))
    lists_unknown_kind = starts_on_cards and matcher.listed_looks[False] > matcher.listed_looks[True]
    if not wish.prices and (is_any_text or lists_unknown_kind):
        note = f"No page showed that it is of the kind {wish.item}, so the items that the site lists were taken."
        return replace(wish, item=ANY_ITEM), note
    return None


def _with_fewer_terms(matcher: Matcher) -> Reading | None:
    wish = matcher.wish
    firm = {index for index, term in enumerate(wish.terms) if term.is_number or term.text == wish.offer}
    seen = [terms for terms in matcher.coverings if terms and 2 * len(terms) >= len(wish.terms) and firm <= terms]
    best = max(seen, key=lambda terms: (len(terms), -matcher.coverings[terms]), default=None)
    # Part of a topic will do only if the site knows all its words.
    may_drop = not wish.is_topic or matcher.required <= matcher.seen_terms
    if best is not None and not matcher.required <= best and may_drop:
        kept = replace(wish, terms=[wish.terms[index] for index in sorted(best)])
        return kept, f'Nothing matched all of "{wish.wording}", so "{kept.wording}" was looked for.'
    return None


def _as_kind(matcher: Matcher) -> Reading | None:
    wish = matcher.wish
    if wish.item or wish.is_topic:
        return None
    for name, kind in ITEMS.items():
        if kind.signs.has(wish.wording):
            return replace(wish, item=name, terms=[]), f'"{wish.wording}" was taken to mean {name} pages.'
    if wish.is_individual or matcher.may_mean_catalogue:
        note = f'The site does not use the words "{wish.wording}", so the items that it lists were taken.'
        return replace(wish, item=OTHER_ITEM, terms=[]), note
    return None
