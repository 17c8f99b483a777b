"""Compare the rules that give an example's value, by what each gives on the other records."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import mean
from typing import Any, NamedTuple

from crawlproject.extraction.learning.locating import gives
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.ranking.ranker import rank, value_key
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule
from crawlproject.extraction.values import listed

_SURE_SCORE = 3.5


class Trial(NamedTuple):
    """A rule with the text and the value that it gives on each record."""

    rule: Rule
    texts: list[str]
    values: list[Any]
    labels: list[str]
    # Whether the words at which it cuts the text off are missing.
    are_uncut: list[bool]
    # The ranker's score of the place in the example.
    score: float

    @property
    def varies(self) -> bool:
        return len({value_key(value) for value in self.values if value is not None}) > 1

    @property
    def is_labelled(self) -> bool:
        slot = self.rule.get("slot", {})
        return ("is_named" in self.rule or "containing" in slot) and "only" in slot


def without_chance_matches(records: Sequence[Record], field: Field, trials: list[Trial]) -> list[Trial]:
    """Drop a constant if a likely place varies, and a slot that slips if a labelled one fits."""
    if any(trial.varies and trial.score > 0 for trial in trials):
        trials = [trial for trial in trials if trial.varies or None in trial.values]
    rankings = [record.once(rank, field) for record in records]

    def slips(trial: Trial) -> bool:
        """Whether the ranker is sure of another value, on several records."""
        found = ((each, value) for each, value in zip(rankings, trial.values, strict=True) if value is not None)
        return (
            sum(bool(each.best and each.best.score > _SURE_SCORE and not each.chance(value)) for each, value in found)
            > 1
        )

    has_label = any(trial.is_labelled and trial.score > _SURE_SCORE and not slips(trial) for trial in trials)
    return [trial for trial in trials if not has_label or trial.is_labelled or not slips(trial)]


class Merit:
    """Orders rules by the examples that they give, and then by how much their other values are like those."""

    def __init__(self, records: Sequence[Record], field: Field, known: dict[int, Any], trials: list[Trial]) -> None:
        """`known` has the right value by the index of its record."""
        self._records = records
        self._known = known
        self._rankings = [record.once(rank, field) for record in records]
        # The ranker's choice on the other records counts as far as it made the right one on these.
        self._trust = mean(self._rankings[index].chance(value) > 0.2 for index, value in self._known.items())
        self._others = [index for index in range(len(records)) if index not in self._known]
        # Places that agree on one record by chance seldom do on another.
        outcomes = {tuple(map(value_key, trial.values)) for trial in trials}
        self._votes = [Counter(outcome[index] for outcome in outcomes) for index in range(len(records))]
        self._outcomes = len(outcomes)

    def __call__(self, trial: Trial) -> tuple[int, float]:
        right = sum(
            trial.values[index] is None if value is None else gives(trial.values[index], value)
            for index, value in self._known.items()
        )
        examples = [trial.texts[index] for index in self._known if trial.values[index] is not None]
        merits = [self._of_value(trial, index, examples) for index in self._others if trial.values[index] is not None]
        # A slot that slips fills more records than the right one. Where a label is missing, so is likely the value.
        share = len(merits) / len(self._others) if self._others else 1.0
        merit = mean(merits or [0]) * (sqrt(share) if trial.is_labelled else share) + 0.4 * trial.is_labelled * share
        merit += 0.15 * trial.varies
        return right, round(merit + 0.03 * max(-12, min(trial.score, 6)) + self._of_rule(trial), 2)

    def _of_rule(self, trial: Trial) -> float:
        """A cut, or the page's title, gives the example by chance more often than a whole text does."""
        rule, slot = trial.rule, trial.rule.get("slot", {})
        weaknesses = sum(step in rule for step in ("after", "before", "skip", "reader", "attribute")) + (
            rule.get("before") == " "
        )
        weaknesses += any(
            trial.values[index] != value for index, value in self._known.items() if isinstance(value, str)
        )
        is_counted: bool = not trial.is_labelled and (slot.get("offset", 1) != 1 or "nth" in slot)
        # A text that happens to be on all of the sample's pages may be missing on the next.
        is_anchored = "label" in slot and not trial.is_labelled
        is_far: bool = is_anchored and slot.get("reach", 0) > 3
        is_each: bool = slot.get("unit") == "each"
        return 0.05 * is_each - 0.2 * weaknesses - 0.1 * (is_counted + is_anchored + is_far)

    def _of_value(self, trial: Trial, index: int, examples: list[str]) -> float:
        value = trial.values[index]
        if trial.labels[index] not in (trial.labels[known] for known in self._known):
            return -1.0 if "label" not in trial.rule.get("slot", ()) else 0.3
        similarity = max((format_similarity(trial.texts[index], example) for example in examples), default=0)
        agreement = self._votes[index][value_key(value)] / self._outcomes
        is_boilerplate = self._records[index].is_constant(trial.texts[index]) and trial.texts[index] not in examples
        merit: float = (
            2.5 * similarity - 1.5 + 0.7 * self._trust * self._rankings[index].chance(value) + 0.3 * agreement
        )
        # A list of one says nothing of where longer ones end, so the rule that takes in more is likelier right.
        merit += 0.3 * (len(listed(value)) > 1) - is_boilerplate - 0.2 * trial.are_uncut[index]
        return merit


def format_similarity(text: str, example: str) -> float:
    """From 0 to 1: whether the two have the same kinds of character, and about as many."""
    kinds, others = (set(re.sub(r"[^\W\d]", "a", re.sub(r"\d", "9", each[:200]))) for each in (text, example))
    # Words come with any punctuation, but that of a number or a code is its format.
    is_words = len(re.findall(r"[^\W\d]", example)) > len(example) / 2
    weights, other = ({"a": 1.0, "9": 0.3, ":": 0.3}, 0.03) if is_words else ({"a": 1.0, "9": 1.0}, 0.3)
    shared, total = (
        sum(weights.get(kind, other) for kind in sorted(each)) for each in (kinds & others, kinds | others)
    )
    shorter, longer = sorted((len(text) + 20, len(example) + 20))
    return 0.8 * shared / (total or 1) + 0.2 * sqrt(shorter / longer)
