"""Score the candidate sections: BM25F, with more for words that stand together and for a page that has them all.

A section that has every term many times scores about 1, before the bonuses. The weights were chosen on the tuning half
of `benchmarks/search`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from crawlproject.records.search import IndexEntry
from crawlproject.retrieval.candidates import Candidates

# BM25's k1 and b, and the characters of terms in a usual section.
_SATURATION, _LENGTH_EFFECT, _USUAL_LENGTH = 1.2, 0.6, 900
# How many times in the text a term counts as, if it stands in one of these. Parents and the address count once.
_IN_HEADING, _IN_TITLE, _IN_DEFINITION = 3, 2, 2
_PAIR_IN_TEXT, _PAIR_IN_NAME = 0.25, 0.15
_SAME_HEADING, _SAME_TITLE, _SAME_DEFINITION = 1.0, 0.8, 0.5
_ALL_TERMS, _AS_TYPED = 0.3, 0.3
_TERMS_ON_PAGE, _OTHER_SECTIONS = 0.4, 0.05
_LIST_OF_LINKS, _LINK_LENGTH, _USUAL_LINKS = 0.3, 80, 2
_SAME_PAGE_AGAIN = 0.6
_RERANKED = 20

# Gives a bonus for each of some entries.
Reranker = Callable[[list[IndexEntry]], list[float]]


def best_entries(
    candidates: Candidates, entries: list[IndexEntry], limit: int, reranker: Reranker | None
) -> list[IndexEntry]:
    """The best first, each with its hit's score set."""
    scorer = _Scorer(candidates)
    scored = [(*scorer.score(entry), entry) for entry in entries]
    pages: defaultdict[str, list[tuple[float, list[float]]]] = defaultdict(list)
    for score, matches, entry in scored:
        pages[entry.page_url].append((score, matches))
    bonuses = {url: _page_bonus(sections) for url, sections in pages.items()}
    ranking = _varied([(score + bonuses[entry.page_url], entry) for score, _, entry in scored])
    if reranker and len(ranking) > 1:
        bonus = reranker([entry for _, entry in ranking[:_RERANKED]])
        bonus += [min(bonus)] * (len(ranking) - len(bonus))
        ranking = sorted(
            ((score + more, entry) for (score, entry), more in zip(ranking, bonus, strict=True)), key=_rank
        )
    return [entry._replace(hit=entry.hit | {"score": round(score, 4)}) for score, entry in ranking[:limit]]


def _rank(scored: tuple[float, IndexEntry]) -> tuple[float, str, int]:
    score, entry = scored
    return -score, entry.page_url, entry.order


def _varied(scored: list[tuple[float, IndexEntry]]) -> list[tuple[float, IndexEntry]]:
    """A page's further sections count less, so that the first hits differ. A repeated section is given once."""
    earlier: Counter[str] = Counter()
    distinct: dict[tuple[str, str | None], tuple[float, IndexEntry]] = {}
    for score, entry in sorted(scored, key=_rank):
        if (key := (entry.hit["text"], entry.hit["title"] if entry.order == 0 else None)) not in distinct:
            distinct[key] = score * _SAME_PAGE_AGAIN ** min(3, earlier[entry.page_url]), entry
            earlier[entry.page_url] += 1
    return sorted(distinct.values(), key=_rank)


def _page_bonus(sections: list[tuple[float, list[float]]]) -> float:
    best_matches = map(max, zip(*[matches for _, matches in sections], strict=True))
    others = sorted((score for score, _ in sections), reverse=True)[1:4]
    return _TERMS_ON_PAGE * sum(best_matches) + _OTHER_SECTIONS * sum(others)


class _Scorer:
    def __init__(self, candidates: Candidates) -> None:
        query, importance, _ = candidates
        total = sum(importance.values()) or 1
        self._shares = shares = {term: value / total for term, value in importance.items()}
        self._terms = [(f" {term} ", share) for term, share in shares.items()]
        self._pairs = [
            (f" {one} {other} ", (shares[one] + shares[other]) / 2)
            for one, other in dict.fromkeys(pairwise(query.words))
            if one in shares and other in shares
        ]
        self._identifiers = query.identifiers
        self._words = set(query.weights)
        # Without the parts of identifiers.
        self._share_of_words = sum([shares.get(word, 0) for word in dict.fromkeys(query.words)]) or 1

    def score(self, entry: IndexEntry) -> tuple[float, list[float]]:
        """The section's score, and how well it matches each term."""
        hit, _, order, text, heading, title, parents, address, definitions = entry
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(text) / _USUAL_LENGTH
        matches, covered = [], 0.0
        for term, share in self._terms:
            count = text.count(term) / length + _IN_HEADING * (term in heading) + _IN_TITLE * (term in title)
            count += _IN_DEFINITION * (term in definitions) + (term in parents) + (term in address)
            matches.append(share * count / (count + _SATURATION))
            covered += share * (count > 0)
        score = sum(matches) + _ALL_TERMS * covered**2
        for pair, share in self._pairs:
            score += share * (_PAIR_IN_TEXT * (pair in text) + _PAIR_IN_NAME * (pair in heading or pair in title))
        score += max(
            _SAME_HEADING * self._similarity(heading),
            _SAME_TITLE * self._similarity(title) if order == 0 else 0,
            _SAME_DEFINITION * max(map(self._similarity, definitions.splitlines()), default=0),
        )
        if self._identifiers:
            shown = hit["text"].replace("\\", "").casefold()
            score += _AS_TYPED * sum(name in shown for name in self._identifiers) / len(self._identifiers)
        # A table of contents names a subject without explaining it.
        link_share = min(1, _LINK_LENGTH * max(0, hit["text"].count("](http") - _USUAL_LINKS) / (len(hit["text"]) + 1))
        return score * (1 - _LIST_OF_LINKS * link_share), matches

    def _similarity(self, name: str) -> float:
        """1 if a heading has just the query's terms, its number aside."""
        terms = name.split()
        if not (shared := self._words.intersection(terms)):
            return 0
        others = {term for term in terms if not term.isdigit()} - shared
        covered = min(1, sum([self._shares.get(term, 0) for term in sorted(shared)]) / self._share_of_words)
        return covered**2 * len(shared) / (len(shared) + len(others))
