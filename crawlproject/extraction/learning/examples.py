"""Learn a field's rule from the right values on a record or two, with the other records as evidence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from math import sqrt
from statistics import mean
from typing import Any, NamedTuple

from crawlproject.extraction.learning.assignment import assign, compare, distinct
from crawlproject.extraction.learning.locating import gives, locate, nearest_text, runs_with
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.ranking.ranker import rank, value_key
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule, fact_by, has_place, label_by, rules_to, typed_by, value_by
from crawlproject.extraction.values import listed
from crawlproject.extraction.visible.lists import cards_by, rules_around
from crawlproject.page.text_runs import Box
from crawlproject.site.slots import Slot

_MOST_RULES = 400
_MOST_CARDS = 12
_MOST_OTHER_RULES = 2
_SURE_SCORE = 3.5


class Known(NamedTuple):
    """A record with the right value of a field.

    `hints` are elements that are said to hold it. Where several places give it, the one that was `clicked` is meant.
    """

    record: Record
    value: Any
    hints: list[Box] | None = None
    clicked: Box | None = None


class NotOnPageError(ValueError):
    """An example's value is not on its page. `path` names the field, and `nearest` is the text most like it."""

    def __init__(self, known: Known, path: str = "") -> None:
        super().__init__(path)
        self.known, self.path = known, path
        self.nearest = nearest_text(known.record, known.value)


class _Trial(NamedTuple):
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


def learn(records: Sequence[Record], field: Field, known: list[Known]) -> Rule:
    """The records must include the known ones, and have been compared. Raises NotOnPageError."""
    if field.children:
        return {
            "fields": {
                child.name: rule_of_child(child, known, partial(learn, records, child.outside or child))
                for child in field.children
            }
        }
    known = [each._replace(value=without_blanks(each.value)) for each in known]
    given = [each for each in known if each.value is not None]
    if not given:
        rule = assign(records, field)
        is_denied = not has_place(rule) or any(value_by(each.record, rule, field)[0] is not None for each in known)
        return {"is_taught": True} if known and is_denied and field.item is None else rule
    are_objects = all(isinstance(each.value, list) and {*map(type, each.value)} == {dict} for each in given)
    if field.item is not None and field.item.children and are_objects:
        return _of_list(records, field.item, given)
    trials = _trials(records, field, given)
    trials = _without_chance_matches(records, field, trials)
    ranked = sorted(trials, key=_Merit(records, field, known, trials), reverse=True)
    return _with_others(records, field, given, ranked)


def rules_giving(known: Known, field: Field) -> Iterator[tuple[Rule, float]]:
    """Each rule that gives the value on its record, with the ranker's score of the place."""
    record, clicked = known.record, known.clicked
    found = locate(record, field, known.value, [clicked] if clicked else known.hints)
    meant = [each for each in found if clicked and each.span and _are_nested(each.span.box, clicked)]
    for candidate in meant or found:
        for rule in rules_to(record, candidate, field):
            if gives(value_by(record, rule := rule | {"is_taught": True}, field)[0], known.value):
                yield rule, candidate.score


def _are_nested(one: Box, other: Box) -> bool:
    return one.number <= other.number < one.after or other.number <= one.number < other.after


def without_blanks(value: Any) -> Any:
    """None for an empty value, and a list without its empty items. No place on a page gives those."""
    if isinstance(value, list):
        value = [item for item in map(without_blanks, value) if item is not None]
    is_empty_object = isinstance(value, dict) and all(without_blanks(part) is None for part in value.values())
    return None if is_empty_object or value in ("", []) else value


def rule_of_child(child: Field, known: list[Known], learn_from: Callable[[list[Known]], Rule]) -> Rule:
    """Learn one field of the known objects from their values for it. A NotOnPageError gets the field's name."""
    objects = (each for each in known if isinstance(each.value, dict) and child.name in each.value)
    try:
        return learn_from([each._replace(value=each.value[child.name]) for each in objects])
    except NotOnPageError as error:
        error.path = f"{child.name}.{error.path}".rstrip(".")
        raise


def _trials(records: Sequence[Record], field: Field, given: list[Known]) -> list[_Trial]:
    scores: dict[str, tuple[Rule, float]] = {}
    for known in given:
        if not (found := list(rules_giving(known, field))):
            raise NotOnPageError(known)
        for rule, score in found[:_MOST_RULES]:
            scores.setdefault(repr(rule), (rule, score))
    trials = []
    meanings: dict[str, Any] = {}
    for rule, _ in scores.values():
        meanings |= rule.get("meanings", {})
    for rule, score in scores.values():
        rule = rule | {"meanings": meanings} if "meanings" in rule else rule
        facts = [fact_by(record, rule, field) for record in records]
        values = [fact and typed_by(record, fact, rule, field) for record, fact in zip(records, facts, strict=True)]
        labels = [label_by(record, rule) for record in records]
        trials.append(
            _Trial(
                rule,
                [str(listed(fact.raw)[-1]) if fact and fact.raw else "" for fact in facts],
                values,
                labels,
                _are_uncut(records, rule, field),
                score,
            )
        )
    return trials


def _without_chance_matches(records: Sequence[Record], field: Field, trials: list[_Trial]) -> list[_Trial]:
    """Beside a likely place that varies, a constant is one. So is a slot that slips, beside a label that fits."""
    if any(trial.varies and trial.score > 0 for trial in trials):
        trials = [trial for trial in trials if trial.varies or None in trial.values]
    rankings = [record.once(rank, field) for record in records]

    def slips(trial: _Trial) -> bool:
        """Whether the ranker is sure of another value, on several records."""
        found = ((each, value) for each, value in zip(rankings, trial.values, strict=True) if value is not None)
        return (
            sum(bool(each.best and each.best.score > _SURE_SCORE and not each.chance(value)) for each, value in found)
            > 1
        )

    has_label = any(trial.is_labelled and trial.score > _SURE_SCORE and not slips(trial) for trial in trials)
    return [trial for trial in trials if not has_label or trial.is_labelled or not slips(trial)]


def _are_uncut(records: Sequence[Record], rule: Rule, field: Field) -> list[bool]:
    uncut = {step: part for step, part in rule.items() if step != "before"}
    facts = (fact_by(record, uncut, field) if "before" in rule else None for record in records)
    return [fact is not None and rule["before"] not in str(fact.raw) for fact in facts]


class _Merit:
    """Orders rules by the examples that they give, and then by how much their other values are like those."""

    def __init__(self, records: Sequence[Record], field: Field, known: list[Known], trials: list[_Trial]) -> None:
        self._records = records
        self._known = {records.index(each.record): each.value for each in known}
        self._rankings = [record.once(rank, field) for record in records]
        # The ranker's choice on the other records counts as far as it made the right one on these.
        self._trust = mean(self._rankings[index].chance(value) > 0.2 for index, value in self._known.items())
        self._others = [index for index in range(len(records)) if index not in self._known]
        # Places that agree on one record by chance seldom do on another.
        outcomes = {tuple(map(value_key, trial.values)) for trial in trials}
        self._votes = [Counter(outcome[index] for outcome in outcomes) for index in range(len(records))]
        self._outcomes = len(outcomes)

    def __call__(self, trial: _Trial) -> tuple[int, float]:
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

    def _of_rule(self, trial: _Trial) -> float:
        """A cut, or the page's title, gives the example by chance more often than a whole text does."""
        rule, slot = trial.rule, trial.rule.get("slot", {})
        doubts = sum(step in rule for step in ("after", "before", "skip", "reader", "attribute")) + (
            rule.get("before") == " "
        )
        doubts += any(trial.values[index] != value for index, value in self._known.items() if isinstance(value, str))
        is_counted: bool = not trial.is_labelled and (slot.get("offset", 1) != 1 or "nth" in slot)
        # A text that happens to be on all of the sample's pages may be missing on the next.
        is_anchored = "label" in slot and not trial.is_labelled
        is_far: bool = is_anchored and slot.get("reach", 0) > 3
        is_each: bool = slot.get("unit") == "each"
        return 0.05 * is_each - 0.2 * doubts - 0.1 * (is_counted + is_anchored + is_far)

    def _of_value(self, trial: _Trial, index: int, examples: list[str]) -> float:
        value = trial.values[index]
        if trial.labels[index] not in (trial.labels[known] for known in self._known):
            return -1.0 if "label" not in trial.rule.get("slot", ()) else 0.3
        likeness = max((_likeness(trial.texts[index], example) for example in examples), default=0)
        agreement = self._votes[index][value_key(value)] / self._outcomes
        is_boilerplate = self._records[index].is_constant(trial.texts[index]) and trial.texts[index] not in examples
        merit: float = 2.5 * likeness - 1.5 + 0.7 * self._trust * self._rankings[index].chance(value) + 0.3 * agreement
        # A list of one says nothing of where longer ones end, so the rule that takes in more is likelier right.
        merit += 0.3 * (len(listed(value)) > 1) - is_boilerplate - 0.2 * trial.are_uncut[index]
        return merit


def _likeness(text: str, example: str) -> float:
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


def _with_others(records: Sequence[Record], field: Field, given: list[Known], ranked: list[_Trial]) -> Rule:
    """The best rule, and those that agree with it and give an example or a likely value where it has none."""
    best, others = ranked[0], list[Rule]()
    values = list(best.values)
    examples = [text for text, value in zip(best.texts, values, strict=True) if value is not None]
    wanted = {records.index(each.record): each.value for each in given}
    for trial in ranked[1:]:
        pairs = list(enumerate(zip(values, trial.values, strict=True)))
        gained = [index for index, (own, other) in pairs if own is None and other is not None]
        agrees = all(own is None or other is None or gives(other, own) for _, (own, other) in pairs)
        is_needed = any(gives(trial.values[index], wanted[index]) for index in gained if index in wanted)
        is_likely = all(trial.labels[index] in {best.labels[known] for known in wanted} for index in gained)
        # Where the label is missing, a place that is found by counting has some other value.
        is_counted = not trial.is_labelled and not trial.rule.get("slot", {}).keys().isdisjoint(("nth", "offset"))
        is_likely &= not (best.is_labelled and is_counted) or all(trial.labels[index] for index in gained)
        is_likely &= all(max(_likeness(trial.texts[index], text) for text in examples) > 0.85 for index in gained)
        if gained and (is_needed or (agrees and is_likely)) and len(others) < _MOST_OTHER_RULES + len(given):
            others.append(trial.rule)
            values = [other if own is None else own for _, (own, other) in pairs]
    # For pages unlike any of the sample's: a slot that has never differed, and that cannot slip as it has one match.
    spare = (each.rule for each in ranked[1:] if each.values == best.values and "only" in each.rule.get("slot", ()))
    is_by_label = "label" in best.rule.get("slot", ())
    others += islice((rule for rule in spare if _is_spare(rule["slot"], is_by_label)), 1)
    # Where the ranker would have found the examples by itself, it may be asked about a record that no rule fits.
    bests = [(each.record.once(rank, field).best, each.value) for each in given]
    is_understood = all(candidate and gives(candidate.value, value) for candidate, value in bests)
    return best.rule | ({"else": others} if others else {}) | ({"least_chance": 0.97} if is_understood else {})


def _is_spare(slot: Slot, is_by_label: bool) -> bool:
    """Whether the slot finds its span in another way than the best does, so that one change will not break both."""
    is_named_element = "label" not in slot and re.search(r"^h1$|[.\[][^>]*$", slot.get("path", "")) is not None
    return is_named_element if is_by_label else "label" in slot or (is_named_element and " > " not in slot["path"])


def _of_list(records: Sequence[Record], item: Field, given: list[Known]) -> Rule:
    """Try each kind of box around the first object's longest text as the card of an object."""
    record, objects, _, clicked = given[0]
    texts = sorted((value for value in objects[0].values() if isinstance(value, str)), key=len, reverse=True)
    starts = [first for text in texts for first, _ in runs_with(record, text)][:4]
    for child in item.children if not starts else ():
        spans = (each.span for each in locate(record, child, objects[0].get(child.name)))
        starts += [span.start for span in spans if span and span.start < record.scope.end][:2]
    starts[:0] = [clicked.start] if clicked and clicked.start < record.scope.end else []
    for rule in distinct(rule for start in starts for rule in rules_around(record, start)):
        cards = {each: cards_by(each, rule) for each in records}
        known = [pair for each in given for pair in _paired_with_cards(cards[each.record], item, each)]
        if len(known) == sum(len(each.value) for each in given):
            others = [card for own in cards.values() for card in own[:_MOST_CARDS]][: 2 * _MOST_CARDS]
            sample = list(dict.fromkeys([*(each.record for each in known), *others]))
            compare(sample)
            return rule | {
                "is_taught": True,
                "fields": {
                    child.name: rule_of_child(child, known, partial(learn, sample, child)) for child in item.children
                },
            }
    for each in (value for one in objects for value in one.values() if not isinstance(value, dict | list | None)):
        if isinstance(each, str) and not any(runs_with(record, each)):
            raise NotOnPageError(Known(record, each))
    raise NotOnPageError(Known(record, without_blanks([*texts, *objects[0].values()])[0]))


def _paired_with_cards(cards: list[Record], item: Field, given: Known) -> Iterator[Known]:
    """Pair each object with the first unused card that has all its plain values. Stops at one that has no card."""
    clicked = given.clicked
    left = [card for card in cards if not clicked or card.scope.first.number <= clicked.number < card.scope.last.after]
    for values in given.value:
        plain = [
            (child, values[child.name])
            for child in item.children
            if isinstance(values.get(child.name), str | int | float)
        ]
        plain.sort(key=lambda pair: -len(str(pair[1])))
        card = next((card for card in left if all(locate(card, child, value) for child, value in plain)), None)
        if card is None:
            return
        left.remove(card)
        yield Known(card, values, clicked=clicked)
