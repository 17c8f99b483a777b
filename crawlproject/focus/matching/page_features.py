"""Describe a page, against the other pages of its section, for the model that says whether it is wanted."""

from __future__ import annotations

from collections import Counter
from functools import cache
from math import log, log1p, sqrt

from crawlproject.focus.matching.evidence import Evidence
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.meanings import Nearness
from crawlproject.focus.matching.scorer import Features, page_chance

# The chance at which a page is returned.
WANTED = 0.36
_UNLIKELY, _LIKELY, _SURE = 0.1, 0.5, 0.9
_ROUNDING = 2
# The similarity at which a name is taken to be on the subject.
_SAME_SUBJECT = 42
# And that at which it may stand for a word that the site never uses. "Dentists" and "docs" have 47.
SURELY_THE_SUBJECT = 52

_TRAITS = ("unread", "an entry", "in a menu", "short")
_CUES = ("each", "page", "pages", "all", "no listings")


def query_features(matcher: Matcher) -> Features:
    query = matcher.query
    wanted = [each for each in query.concepts if each.intent == "wanted"]
    return {
        **{f"says {cue}": cue in query.cues for cue in _CUES},
        "names items": bool(matcher.item_kinds - {"listing", "documentation"}),
        "names listings": matcher.wants_listings,
        "names the docs": "documentation" in matcher.item_kinds,
        "names a topic": any(each.is_topic for each in wanted),
        "names a plural": any(each.text.endswith(("s", "en")) for each in wanted),
        "names only a kind": all(each.kind or each.language for each in wanted),
        "words": log1p(sum(not each.kind for each in wanted)),
        "alternatives": log(max(1, len(matcher.alternatives))),
        "has conditions": query.has_conditions,
        "has exceptions": bool(matcher.unwanted),
        "has meanings": matcher.meanings.is_used,
    }


class Contrast:
    """What tells the pages of a section apart. A concept that all of them have, or that names the section, does not."""

    def __init__(self, matcher: Matcher, evidence: Counter[Evidence], accounted: int) -> None:
        self._matcher = matcher
        self._common = query_features(matcher)
        total = max(1, evidence.total())
        counts = [0] * len(matcher.concepts)
        seen = 0
        found_sets: Counter[int] = Counter()
        for each, count in evidence.items():
            found_sets[each.named | each.filed] += count
            seen |= each.named | each.filed | each.mentioned
        for found, count in found_sets.items():
            for number in range(found.bit_length()):
                counts[number] += count * (found >> number & 1)
        self._rest = matcher.positive & ~accounted & ~matcher.spent
        self._seen, asked = seen, matcher.wanted & ~matcher.spent
        self._weights = [
            weight * (1 - count / total) ** 2 * sqrt(log((total + 1) / (count + 0.5)) / log(2 * total + 2))
            for weight, count in zip(matcher.weights, counts, strict=True)
        ]
        self._weight = cache(self._weight_of)
        self.cover = cache(self._cover_of)
        self._shares = cache(self._shares_of)
        self._evidence = evidence
        self._chances: dict[Evidence, float] = {}
        self._best = max((self._weight(found) for found in found_sets), default=0)
        subjects = sorted(each.nearness.subject for each in evidence.elements()) or [0]
        self._median, self._nearest = subjects[len(subjects) // 2], subjects[-1]
        self._nearest_filed = max((each.filed_nearness.subject for each in evidence), default=0)
        covered = sum(count for found, count in found_sets.items() if self.cover(found, seen) > 0.7)
        self.summary = {
            "pages": log(total) / 3,
            "share with all words": covered / total,
            "pages with all words": log1p(covered) / 2,
            "best cover": max((self.cover(found, -1) for found in found_sets), default=0),
            "words seen": self._weight(seen) / (self._weight(-1) or 1),
            "words left": log1p(self._weight(-1)),
            "subject words left": self._weight(matcher.subject & matcher.wanted),
            "subject words that tell apart": self._weight(seen & matcher.subject & matcher.wanted),
            "words in the section's name": matcher.weight(accounted & asked) / (matcher.weight(asked) or 1),
            "subject words in the section's name": matcher.weight(accounted & asked & matcher.subject),
            "first subject word in the section's name": bool(accounted & (first := asked & matcher.subject) & -first),
            "share with a word": sum(count for found, count in found_sets.items() if self._weight(found) > 0.2) / total,
            "share with the best words": sum(
                count for found, count in found_sets.items() if self._weight(found) > 0.8 * self._best > 0
            )
            / total,
            "nearest page, above the median": (self._nearest - self._median) / 50,
            "nearest page": self._nearest / 50,
        }

    def _weight_of(self, concepts: int) -> float:
        own = concepts & self._rest
        return sum(weight for number, weight in enumerate(self._weights) if own >> number & 1)

    def _cover_of(self, concepts: int, among: int) -> float:
        """The largest share of one alternative. A word or two that only illustrate make no whole one."""
        alternatives = (each & among & self._rest for each in self._matcher.all_alternatives)
        shares = (
            self._weight(concepts & each) / max(self._weight(each), 0.02) * min(1, self._matcher.weight(each) / 0.6)
            for each in alternatives
        )
        return max(shares, default=0)

    def _shares_of(self, concepts: int) -> tuple[float, float, float]:
        relative = min(1.5, self._weight(concepts) / max(self._best, 0.1))
        return self.cover(concepts, -1), self.cover(concepts, self._seen), relative

    def relevant(self, evidence: Evidence) -> Evidence:
        """Without what the features ignore, so that more pages have the same."""
        nearness = (Nearness(subject=each.subject) for each in (evidence.nearness, evidence.filed_nearness))
        found = (concepts & self._rest for concepts in evidence[:8])
        return Evidence._make((*found, *nearness, evidence.traits.intersection(_TRAITS)))

    def chance(self, evidence: Evidence) -> float:
        """That the query wants a page with this evidence."""
        if (relevant := self.relevant(evidence)) not in self._chances:
            least, most = self._bounds(relevant)
            self._chances[relevant] = (
                least if least == most else min(max(page_chance(self.features(relevant)), least), most)
            )
        return self._chances[relevant]

    def _bounds(self, evidence: Evidence) -> tuple[float, float]:
        """A query of a few words is taken at its word: a page with all of them is wanted, and one with fewer is not."""
        matcher = self._matcher
        found = evidence.named | evidence.filed | evidence.mentioned | evidence.in_text
        nearest = max(evidence.nearness.subject, evidence.filed_nearness.subject)
        is_near = nearest >= max(_SAME_SUBJECT - _ROUNDING, 0.85 * max(self._nearest, self._nearest_filed))
        if required := matcher.required:
            is_near &= nearest >= SURELY_THE_SUBJECT and not matcher.in_any_text
            has_words = any(each & required and not each & required & ~found for each in matcher.alternatives)
            return (_SURE, _SURE) if has_words or is_near else (0.01, 0.01)
        if not matcher.is_plain or self.summary["best cover"] < 0.9 or self.summary["share with all words"] > 0.8:
            return 0, 1
        if self.cover(evidence.named | evidence.exactly_filed, -1) > 0.95:
            return _LIKELY, 1
        return (0, 1) if is_near or self.cover(found, -1) > 0.6 else (0, _UNLIKELY)

    def forecast(self) -> Features:
        """What choosing among the section's pages would give."""
        chances = [(self.chance(each), count) for each, count in self._evidence.items()]
        likely = [(chance, count) for chance, count in chances if chance >= WANTED]
        count = sum(count for _, count in likely)
        return {
            "forecast: best chance": max((chance for chance, _ in chances), default=0),
            "forecast: pages": log1p(count),
            "forecast: share": count / max(1, self._evidence.total()),
            "forecast: F1": 2
            * sum(chance * count for chance, count in likely)
            / (count + sum(chance * count for chance, count in chances) or 1),
        }

    def features(self, evidence: Evidence) -> Features:
        features = self._common | self.summary | {trait: trait in evidence.traits for trait in _TRAITS}
        own = evidence.named | evidence.filed
        places = {
            "named": evidence.named,
            "named literally": evidence.literal,
            "named exactly": evidence.exactly_named,
            "filed exactly": evidence.exactly_filed,
            "named or filed": own,
            "mentioned": evidence.mentioned,
            "frequent": evidence.frequent,
            "named or frequent": own | evidence.frequent,
            "anywhere": own | evidence.mentioned | evidence.in_text,
        }
        for place, concepts in places.items():
            if concepts & self._rest:
                features[place], features[f"{place}, of those seen"], features[f"{place}, to the best"] = self._shares(
                    concepts
                )
        if self._nearest:
            subject, filed = evidence.nearness.subject, evidence.filed_nearness.subject
            features |= {
                "near": subject / 50,
                "near, above the median": max(0, subject - self._median) / 25,
                "near, to the best": subject / max(self._nearest, 30),
                "filed near": filed / 50,
                "filed near, to the best": filed / max(self._nearest_filed, self._nearest, 30),
            }
        return features
