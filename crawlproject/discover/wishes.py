"""Read an instruction as the wishes that it holds."""

from __future__ import annotations

from typing import NamedTuple

from crawlproject.discover.clauses import read_clauses
from crawlproject.discover.lexicon import LANGUAGES, WORDS
from crawlproject.discover.phrasing import wishes_in
from crawlproject.discover.wish import Wish, plain_term
from crawlproject.discover.words import spelled_words

_MOST_WISHES = 12


class Wishes(NamedTuple):
    wanted: list[Wish]
    unwanted: list[Wish]
    languages: tuple[str, ...]

    @property
    def is_everything(self) -> bool:
        return not self.unwanted and not self.languages and any(wish.is_everything for wish in self.wanted)

    def describe(self) -> str:
        text = "; ".join(wish.describe() for wish in self.wanted)
        if self.languages:
            text += f", in {' or '.join(LANGUAGES[code].texts[0].capitalize() for code in self.languages)}"
        return f"{text}; except {'; '.join(wish.describe() for wish in self.unwanted)}" if self.unwanted else text


def read_instruction(instruction: str) -> Wishes:
    wanted: list[Wish] = []
    unwanted: list[Wish] = []
    languages: dict[str, None] = {}
    for stance, tokens in read_clauses(instruction):
        if stance in ("wanted", "narrowing"):
            languages |= dict.fromkeys(token.name for token in tokens if token.role == "language")
        if stance == "wanted":
            wanted += wishes_in(tokens, wanted)
        elif stance == "narrowing" and (narrower := wishes_in(tokens, wanted)):
            wanted = _narrowed(wanted or [Wish()], narrower)[:_MOST_WISHES]
        elif stance == "unwanted":
            unwanted += wishes_in(tokens, [])
    if not wanted:
        wanted = [Wish() if unwanted or spelled_words(instruction) else Wish(terms=[plain_term(instruction)])]
    if all(wish.item for wish in wanted):
        # Items are no listings anyway, and may well lie in a category's folder.
        unwanted = [wish for wish in unwanted if not wish.wants_listings]
    else:
        # Whoever leaves out the blog means its index pages too.
        kinds = [wish for wish in unwanted if wish.item and not (wish.terms or wish.prices)]
        unwanted += [Wish(terms=[plain_term(wish.nouns[0])]) for wish in kinds if wish.nouns]
    return Wishes(wanted[:_MOST_WISHES], unwanted[:_MOST_WISHES], tuple(languages))


def _narrowed(wishes: list[Wish], narrower: list[Wish]) -> list[Wish]:
    """In "blog posts and products (boots, tents)", the brackets go with the last wish and any others of its kind."""
    last = wishes[-1]
    # "Release notes (all versions)" are all of them.
    telling = [other for other in narrower if other.prices or not WORDS["vague"].has(other.wording)]
    narrowed = []
    for wish in wishes:
        is_meant = telling and (wish is last or (wish.item and wish.item == last.item))
        narrowed += [wish.narrowed_by(other) for other in telling] if is_meant else [wish]
    return narrowed
