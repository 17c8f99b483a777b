"""Read what a user typed: words, identifiers and quoted phrases."""

from __future__ import annotations

import re
from typing import NamedTuple

from crawlproject.records.errors import InvalidParameterError
from crawlproject.retrieval.terms import Analyzer

LONGEST_QUERY = 1000

_QUOTED = re.compile(r"""(?<!\S)["“„«「]([^"“”«»「」]+)["”“»」](?![^\s?.,!])""")
# What makes a token more than a word: a sign inside it, dashes before it, or a hump.
_IDENTIFIER = re.compile(r"\w[^\w\s'’]+\w|^--?\w|\w[_(\[]|_\w|[a-z][A-Z]")
_TRIMMED = "`\"'“”‘’,;?!."
_FUNCTION_WORDS = """
    a about am an and any are as at be been but by can could did do does doing for from get had has have how i if in
    into is it its me my of on or our s should so some t than that the their them then there these they this to us want
    was way we were what when where which who why will with would you your
"""
_IS_FUNCTION_WORD = frozenset(_FUNCTION_WORDS.split())
FUNCTION_WORD_WEIGHT = 0.1
_PART_WEIGHT = 0.35
_MOST_TERMS = 40


class SearchQuery(NamedTuple):
    # In order, as typed.
    words: list[str]
    # How much each word and each part of an identifier counts, up to 1.
    weights: dict[str, float]
    # A hit has all of these.
    phrases: list[list[str]]
    # In lower case, with their signs.
    identifiers: list[str]

    def with_term_replaced(self, old: str, new: str) -> SearchQuery:
        return self._replace(
            words=[new if word == old else word for word in self.words],
            weights={new if term == old else term: weight for term, weight in self.weights.items()},
        )


def check_query(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidParameterError("words: give some words to search for")
    if len(text) > LONGEST_QUERY:
        raise InvalidParameterError(f"words: give at most {LONGEST_QUERY:,} characters")
    # A command line that is not UTF-8 leaves lone surrogates.
    return text.encode(errors="replace").decode()


def parse_query(text: str, analyzer: Analyzer) -> SearchQuery:
    """A word such as "the" or "how" counts little, unless it is quoted, in capitals or all that was typed."""
    phrases = [terms for phrase in _QUOTED.findall(text) if (terms := analyzer.words(phrase).split())]
    weights: dict[str, float] = {}
    identifiers = []
    for token in (token.strip(_TRIMMED) for token in text.split()):
        is_identifier = _IDENTIFIER.search(token) is not None
        identifiers += [token.casefold().removesuffix("()")] * is_identifier
        is_slight = not is_identifier and not (len(token) > 1 and token.isupper())
        for piece in re.split("['’]", token) if is_slight else [token]:
            weight = FUNCTION_WORD_WEIGHT if is_slight and piece.lower() in _IS_FUNCTION_WORD else 1.0
            for term in analyzer.words(piece).split():
                weights[term] = max(weight, weights.get(term, 0))
    if all(weight < 1 for weight in weights.values()):
        weights = dict.fromkeys(weights, 1.0)
    for phrase in phrases:
        if all(weights.get(term, 0) < 1 for term in phrase):
            weights |= dict.fromkeys(phrase, 1.0)
    for term in analyzer.parts(text).split():
        # A single character of an unspaced script is in far too many words.
        if len(term) > 1:
            weights.setdefault(term, _PART_WEIGHT)
    kept = dict(sorted(weights.items(), key=lambda item: -item[1])[:_MOST_TERMS])
    return SearchQuery(
        [word for word in analyzer.words(text).split() if word in kept][: 2 * _MOST_TERMS],
        kept,
        phrases,
        identifiers[:_MOST_TERMS],
    )
