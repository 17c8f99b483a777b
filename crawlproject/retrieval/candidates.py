"""Ask the index for the sections that are worth scoring, at a cost that does not grow with the job."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from math import log
from typing import NamedTuple, Protocol

from crawlproject.retrieval.entries import NAME, whole_name
from crawlproject.retrieval.queries import FUNCTION_WORD_WEIGHT, SearchQuery
from crawlproject.text.stems import is_typo

# The database ranks at most this many occurrences of terms.
_MOST_POSTINGS = 5000
_RANKED = 160
_MATCHED = 100
_MOST_RELAXATIONS = 4
_SHORTEST_PREFIX = 3


class TermIndex(Protocol):
    """`phrases` are lists of terms. A section must have them all."""

    section_count: int

    def frequencies(self, terms: Collection[str]) -> dict[str, int]: ...
    def terms_starting(self, prefix: str, lengths: range) -> list[str]: ...
    def ranked(self, weights: Mapping[str, float], phrases: Sequence[list[str]], limit: int) -> list[int]: ...
    def matching(self, phrases: Sequence[list[str]], limit: int) -> list[int]: ...


class Candidates(NamedTuple):
    # With its typos mended.
    query: SearchQuery
    # Each known term's weight in the query, times its inverse document frequency.
    importance: dict[str, float]
    sections: list[int]


def find_candidates(index: TermIndex, query: SearchQuery) -> Candidates:
    """The database ranks by the rare terms. Of the sections that have common ones, the first few are taken."""
    query = _with_known_words(index, query)
    whole = whole_name(query.words)
    counts = index.frequencies([whole, *query.weights, *(NAME + term for term in query.weights)])
    if not all(counts.get(term) or term not in query.weights for phrase in query.phrases for term in phrase):
        return Candidates(query, {}, [])
    weights = {term: weight for term, weight in query.weights.items() if term in counts}
    importance = {term: weight * _rarity(counts[term], index.section_count) for term, weight in weights.items()}
    telling = sorted(
        (term for term, weight in weights.items() if weight > FUNCTION_WORD_WEIGHT), key=counts.__getitem__
    )
    asked = {term: importance[term] for term in telling}
    asked |= {NAME + term: importance[term] for term in telling if NAME + term in counts}
    rare, room = {}, _MOST_POSTINGS
    for term in sorted(asked, key=counts.__getitem__):
        if (room := room - counts[term]) >= 0:
            rare[term] = asked[term]
    found = index.ranked(rare, query.phrases, _RANKED) if rare else []
    searches = [[whole]] if whole in counts and telling else []
    if len(rare) < len(asked):
        words = [term for term in telling if weights[term] == 1] or telling
        searches += [[NAME + term for term in words]] * all(NAME + term in counts for term in words)
        sizes = [*range(len(words), 1, -1)[:_MOST_RELAXATIONS], 1]
        searches += [words[:size] for size in sizes]
    matched: dict[int, None] = {}
    for terms in searches:
        if len(matched) < _MATCHED:
            matched |= dict.fromkeys(index.matching([*query.phrases, *([term] for term in terms)], _MATCHED))
    return Candidates(query, importance, list(dict.fromkeys([*found, *matched])))


def _rarity(count: int, total: int) -> float:
    return log(1 + (total - count + 0.5) / (count + 0.5))


def _with_known_words(index: TermIndex, query: SearchQuery) -> SearchQuery:
    """A plain word that no page has stands for the commonest one a typo away, or at the end, for one that it begins."""
    if query.phrases or query.identifiers:
        return query
    known = index.frequencies(query.words)
    for word in dict.fromkeys(query.words):
        if word not in known and word.isalpha() and len(word) >= _SHORTEST_PREFIX and query.weights[word] == 1:
            near = [
                term
                for term in index.terms_starting(word[:2], range(len(word) - 1, len(word) + 2))
                if is_typo(word, term)
            ]
            if not near and word == query.words[-1]:
                near = index.terms_starting(word, range(len(word), 3 * len(word) + 20))
            query = query.with_term_replaced(word, near[0]) if near else query
    return query
