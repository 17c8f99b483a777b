"""Learn a field's rule from the right values on a record or two, with the other records as evidence."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from crawlproject.extraction.learning.assignment import assign, compare, distinct
from crawlproject.extraction.learning.locating import gives, locate, nearest_text, runs_with
from crawlproject.extraction.learning.trials import Merit, Trial, format_similarity, without_chance_matches
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.ranking.ranker import rank
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule, fact_by, has_place, label_by, rules_to, typed_by, value_by
from crawlproject.extraction.values import listed
from crawlproject.extraction.visible.lists import cards_by, rules_around
from crawlproject.page.text_runs import Box
from crawlproject.site.slots import Slot

_MOST_RULES = 400
_MOST_CARDS = 12
_MOST_OTHER_RULES = 2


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
    trials = without_chance_matches(records, field, trials)
    right_values = {records.index(each.record): each.value for each in known}
    ranked = sorted(trials, key=Merit(records, field, right_values, trials), reverse=True)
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


def _trials(records: Sequence[Record], field: Field, given: list[Known]) -> list[Trial]:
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
            Trial(
                rule,
                [str(listed(fact.raw)[-1]) if fact and fact.raw else "" for fact in facts],
                values,
                labels,
                _are_uncut(records, rule, field),
                score,
            )
        )
    return trials


def _are_uncut(records: Sequence[Record], rule: Rule, field: Field) -> list[bool]:
    uncut = {step: part for step, part in rule.items() if step != "before"}
    facts = (fact_by(record, uncut, field) if "before" in rule else None for record in records)
    return [fact is not None and rule["before"] not in str(fact.raw) for fact in facts]


def _with_others(records: Sequence[Record], field: Field, given: list[Known], ranked: list[Trial]) -> Rule:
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
        is_likely &= all(
            max(format_similarity(trial.texts[index], text) for text in examples) > 0.85 for index in gained
        )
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
