"""Turn the tokens of a clause into wishes."""

from __future__ import annotations

from itertools import takewhile

from crawlproject.discover.lexicon import ANY_ITEM, LANGUAGES, LISTINGS, SECTION_SIGNS, SHORT_FORMS, WORDS
from crawlproject.discover.prices import PriceRange
from crawlproject.discover.terms import Term
from crawlproject.discover.tokens import Token
from crawlproject.discover.wish import Wish
from crawlproject.discover.words import Phrases

_PLURAL_ENDINGS = ("s", "en")


def _term(token: Token) -> Term:
    if token.years:
        return Term(token.text, Phrases(map(str, token.years)))
    if token.role == "chapter":
        return Term(f"chapter {token.text}", Phrases([]), numbering=token.text.upper())
    if token.text.startswith("/"):
        return Term(token.text, Phrases([]))
    # A site may join what the instruction writes apart, as in "nonfiction".
    forms = next((forms.texts for forms in SHORT_FORMS if forms.has(token.text)), [token.text.replace(" ", "")])
    spellings = Phrases(dict.fromkeys([token.text, *forms]))
    return Term(token.text, spellings, language=token.name if token.name in LANGUAGES else "")


def wishes_in(tokens: list[Token], stated: list[Wish]) -> list[Wish]:
    """A price limit with no noun of its own is set on the wishes `stated` before."""
    wishes: list[Wish] = []
    # "Mystery" in "mystery and poetry books" waits for its noun.
    bare: list[Wish] = []
    shared: list[Term] = []
    for part in _parts(tokens):
        roles = {token.role for token in part}
        has_noun = bool(roles & {"item", "page", "listing"})
        previous = wishes[-1] if wishes and not has_noun else None
        wish = _wish(part, continues_topic=previous is not None and previous.is_topic)
        if wish.is_everything and wish.prices and (earlier_wishes := wishes or stated):
            _limit(earlier_wishes, wish.prices, is_restated=True)
            continue
        if wish.prices:
            wish.item = wish.item or (previous.item if previous and previous.terms else None) or "product"
            _limit([earlier for earlier in wishes if earlier.item in (None, wish.item)], wish.prices)
        if wish.is_everything:
            continue
        if has_noun:
            for earlier in bare if wish.terms and not wish.is_topic else ():
                earlier.item = wish.item
            bare = []
        elif "section" not in roles or wish.is_topic:
            bare.append(wish)
            if previous is not None and previous.terms:
                wish.item = previous.item or wish.item
                wish.terms = [*shared, *wish.terms]
        shared = _shared_terms(part, wish) if has_noun else shared
        wishes.append(wish)
    return wishes


def _parts(tokens: list[Token]) -> list[list[Token]]:
    """One for each wish."""
    parts: list[list[Token]] = [[]]
    for index, token in enumerate(tokens):
        if token.role == "either" and any(earlier.role == "route" for earlier in parts[-1]):
            # "Go to the travel category and get each book" is one wish.
            parts[-1] = [earlier for earlier in parts[-1] if earlier.role in ("term", "section", "item")]
        elif token.role == "either":
            parts.append([])
        elif not _names_shelves(tokens[: index + 1]):
            parts[-1].append(token)
    return parts


def _names_shelves(tokens: list[Token]) -> bool:
    """Whether the last token is as in "books in the travel and poetry categories", which asks for no listings."""
    roles = [token.role for token in tokens]
    is_joined = roles[-4:] == ["term", "either", "term", "listing"] and tokens[-1].name == "category"
    return is_joined and "item" in roles


def _limit(wishes: list[Wish], prices: PriceRange, is_restated: bool = False) -> None:
    """The limit in "boots and tents under $100" holds for both, but not for a blog, nor for what has its own."""
    for wish in wishes:
        is_page = wish.item == "article" or (
            not wish.item and any(signs.has(wish.wording) for signs in SECTION_SIGNS.values())
        )
        if not is_page and (is_restated or not wish.prices):
            wish.item, wish.prices = wish.item or "product", prices.within(wish.prices)


def _shared_terms(part: list[Token], wish: Wish) -> list[Term]:
    """In "remote jobs in Berlin or Munich", those in Munich are remote too."""
    before_noun = {token.text for token in takewhile(lambda token: token.role not in ("item", "page"), part)}
    shared = [term for term in wish.terms if term.text in before_noun]
    return shared if len(shared) < len(wish.terms) else []


def _wish(tokens: list[Token], continues_topic: bool) -> Wish:
    wish = Wish(is_topic=continues_topic)
    listings: list[Token] = []
    has_noun = False
    if {"individual", "item"} <= (roles := {token.role for token in tokens}) and "term" not in roles:
        # "Pages that describe a single book" name a kind.
        tokens = [token for token in tokens if token.role != "about"]
    for index, token in enumerate(tokens):
        is_followed = any(
            later.role in ("term", "item", "section", "listing", "padding") for later in tokens[index + 1 :]
        )
        if token.prices:
            wish.prices = token.prices.within(wish.prices)
        elif token.role == "about_after":
            wish.is_topic = True
        elif token.role == "about" or (token.role == "on" and has_noun):
            if any(later.text.startswith("/") for later in tokens[index + 1 : index + 2]):
                continue
            if is_followed:
                wish.is_topic = continues_topic = True
            elif token.text == "about":
                wish.terms.append(Term("about", SECTION_SIGNS["about"]))
        elif token.role in ("term", "chapter") or (
            continues_topic and token.role in ("item", "listing", "individual", "padding")
        ):
            wish.terms.append(_term(token))
        elif token.role == "individual":
            wish.is_individual = True
            wish.offer = token.text if WORDS["offer"].has(token.text) else wish.offer
        elif token.role == "section":
            wish.terms.append(Term(token.text, SECTION_SIGNS[token.name]))
        elif token.role == "listing" and not (
            wish.item and tokens[index - 1].role in ("filler", "on", "all", "individual")
        ):
            listings.append(token)
        elif token.role == "item":
            # A "recipe post" is a recipe.
            wish.item = token.name if wish.item in (None, "article", ANY_ITEM) else wish.item
            wish.nouns.append(token.text)
        has_noun = has_noun or token.role in ("item", "page", "section", "all")
    _drop_vague_terms(wish)
    # "Books in the travel category" and "car listings" are not listings.
    if [token.text for token in listings] == ["listings"] and not wish.is_topic:
        wish.is_individual = True
    elif listings and not (wish.terms and (wish.item or wish.is_individual)):
        wish.item, wish.wants_listings = None, True
        wish.terms += [Term(token.text, LISTINGS[token.name]) for token in listings if token.name != "listing"]
    wish.is_plural = wish.is_individual or any(
        token.role == "all" or (token.role in ("term", "page") and token.text.endswith(_PLURAL_ENDINGS))
        for token in tokens
    )
    if wish.is_individual and wish.is_everything:
        wish.item = ANY_ITEM
    return wish


def _drop_vague_terms(wish: Wish) -> None:
    """The "docs" in "deployment docs" says no more than "pages" does."""
    if len(wish.terms) < 2 and not wish.item:
        return
    telling = [term for term in wish.terms if term.is_path or not WORDS["vague"].has(term.text)]
    wish.nouns += [term.text for term in wish.terms if term not in telling]
    if wish.terms and not telling and wish.item in ("article", "product", ANY_ITEM):
        wish.item = None
    wish.terms = telling or ([] if wish.item else wish.terms[:1])
