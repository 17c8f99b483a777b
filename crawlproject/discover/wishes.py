"""Read an instruction as the wishes that it holds."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from crawlproject.discover.lexicon import ANY_ITEM, LANGUAGES, LISTINGS, SECTION_SIGNS, WORDS
from crawlproject.discover.prices import PriceRange, take_price_range
from crawlproject.discover.terms import Term
from crawlproject.discover.tokens import Token, read_tokens
from crawlproject.discover.words import Phrases, spelled_words

_MOST_WISHES = 12
_PLURAL_ENDINGS = ("s", "en")
_SITE_NAME = re.compile(
    r"\b(?:on|from|of|at) (?:(?:https?://|www\.)[\w.:-]*\w|[a-z\d.-]+\.(?:com|org|net))/?(?![\w/-])"
)
_SENTENCE_END = re.compile(r"[.;!?](?:\s|$)|\n|[()]")


@dataclass(slots=True)
class Wish:
    """One sort of page: of a kind, under a name or on a topic. With none of these, any page."""

    item: str | None = None
    nouns: list[str] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    is_topic: bool = False
    is_individual: bool = False
    # As "films" and "film pages" are, and "the film page" is not.
    is_plural: bool = False
    wants_listings: bool = False
    prices: PriceRange | None = None
    declared_type: str = ""

    @property
    def is_everything(self) -> bool:
        return not (self.item or self.terms or self.wants_listings)

    def describe(self) -> str:
        if self.is_everything:
            return "all pages"
        what = "listing pages" if self.wants_listings else f"individual {self.item} pages" if self.item else "pages"
        what += "".join(f' in "{term.text}"' for term in self.terms if term.is_place)
        if self.wording:
            what += f' {"about" if self.is_topic else "named or filed under"} "{self.wording}"'
        return f"{what} {self.prices.describe()}" if self.prices else what

    @property
    def wording(self) -> str:
        return " ".join(term.text for term in self.terms if not term.is_place)


class Wishes(NamedTuple):
    wanted: list[Wish]
    unwanted: list[Wish]
    language: str | None

    @property
    def is_everything(self) -> bool:
        return not self.unwanted and not self.language and any(wish.is_everything for wish in self.wanted)

    def describe(self) -> str:
        text = "; ".join(wish.describe() for wish in self.wanted)
        if self.language:
            text += f", in {LANGUAGES[self.language].texts[0].capitalize()}"
        return f"{text}; except {'; '.join(wish.describe() for wish in self.unwanted)}" if self.unwanted else text


def read_instruction(instruction: str) -> Wishes:
    instruction, prices = take_price_range(instruction)
    wanted: list[Wish] = []
    unwanted: list[Wish] = []
    language = None
    for sentence in _SENTENCE_END.split(_SITE_NAME.sub("", instruction)):
        tokens = read_tokens(sentence)
        language = next((token.name for token in tokens if token.role == "language"), language)
        cut = next((index for index, token in enumerate(tokens) if token.role == "except"), len(tokens))
        wanted += _wishes(_without_asides(tokens[:cut], bool(wanted)))
        unwanted += _wishes(tokens[cut:])
    if not wanted:
        is_understood = unwanted or prices or spelled_words(instruction)
        wanted = [Wish() if is_understood else Wish(terms=[plain_term(instruction)])]
    if prices:
        wanted = [replace(wish, item=wish.item or "product", prices=prices) for wish in wanted]
    if all(wish.item for wish in wanted):
        # Items are no listings anyway, and may well lie in a category's folder.
        unwanted = [wish for wish in unwanted if not wish.wants_listings]
    else:
        # Whoever leaves out the blog means its index pages too.
        kinds = [wish for wish in unwanted if wish.item and not wish.terms]
        unwanted += [Wish(terms=[plain_term(wish.nouns[0])]) for wish in kinds if wish.nouns]
    return Wishes(wanted[:_MOST_WISHES], unwanted[:_MOST_WISHES], language)


def plain_term(text: str) -> Term:
    return Term(text, Phrases([text]))


def _term(token: Token) -> Term:
    return Term(token.text, Phrases(map(str, token.years))) if token.years else plain_term(token.text)


def _without_asides(tokens: list[Token], has_noun: bool) -> list[Token]:
    """Examples, and the fields in "products with their prices", describe the pages without narrowing them."""
    for index, token in enumerate(tokens):
        if token.role == "example" and index > 1:
            return tokens[:index]
        if has_noun and WORDS["taking"].has(token.text):
            taken = [later for later in tokens[index + 1 :] if later.role not in ("filler", "padding", "all")]
            names_pages = any(later.role == "page" for later in taken[1:2])
            if taken and WORDS["field"].has(taken[0].text) and not names_pages:
                return tokens[:index]
        has_noun = has_noun or token.role in ("item", "page")
    return tokens


def _wishes(tokens: list[Token]) -> list[Wish]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.role == "either" and any(earlier.role == "route" for earlier in parts[-1]):
            # "Go to the travel category and get each book" is one wish.
            parts[-1] = [earlier for earlier in parts[-1] if earlier.role in ("term", "section", "item")]
        elif token.role in ("either", "except"):
            parts.append([])
        else:
            parts[-1].append(token)
    wishes: list[Wish] = []
    # "Mystery" in "mystery and poetry books" waits for its noun.
    bare: list[Wish] = []
    for part in parts:
        roles = {token.role for token in part}
        has_noun = bool(roles & {"item", "page", "listing"})
        previous = wishes[-1] if wishes and not has_noun else None
        wish = _wish(part, continues_topic=previous is not None and previous.is_topic)
        if wish.is_everything:
            continue
        if has_noun:
            for earlier in bare if wish.terms and not wish.is_topic else ():
                earlier.item = wish.item
            bare = []
        elif "section" not in roles or wish.is_topic:
            bare.append(wish)
            if previous is not None and previous.terms:
                wish.item = previous.item
        wishes.append(wish)
    return wishes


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
        if token.role == "about_after":
            wish.is_topic = True
        elif token.role == "about" or (token.role == "on" and has_noun):
            if is_followed:
                wish.is_topic = continues_topic = True
            elif token.text == "about":
                wish.terms.append(Term("about", SECTION_SIGNS["about"]))
        elif token.role == "term" or (continues_topic and token.role in ("item", "listing", "individual", "padding")):
            wish.terms.append(_term(token))
        elif token.role == "individual":
            wish.is_individual = True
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
    telling = [term for term in wish.terms if not WORDS["vague"].has(term.text)]
    wish.nouns += [term.text for term in wish.terms if term not in telling]
    if wish.terms and not telling and wish.item in ("article", "product", ANY_ITEM):
        wish.item = None
    wish.terms = telling or ([] if wish.item else wish.terms[:1])
