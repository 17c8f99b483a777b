"""Assign a field to one slot of a template: the one that holds the ranker's likeliest values on the most records."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any

import orjson

from crawlproject.extraction.candidates.candidate import Candidate
from crawlproject.extraction.cuts import Cut, cut_text, shared_ends, shared_frame
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.ranking.ranker import LEAST_CHANCE, Ranking, rank, rank_shown, value_key
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule, has_place, rules_to, value_by
from crawlproject.site.templates import Constants

# No slot holds the field, so a record's own candidates are not believed either unless they are this likely.
NO_SLOT: Rule = {"least_chance": 0.9}

_PROPOSING_RECORDS = 6
_PROPOSALS_OF_A_RECORD = 4
# A value that is less likely than this counts against its slot.
_NEUTRAL_CHANCE = 0.2
# How much better a new rule must be to replace that of an earlier crawl.
_EARLIER_RULE_FACTOR = 1.5
# What is left of a rule's support for each way in which it may fit the sample by chance.
_CHANCE_DISCOUNT = 0.88


def compare(records: Sequence[Record]) -> None:
    """Tell each record what it has in common with the others."""
    constants = Constants.of([record.texts for record in records])
    for record in records:
        record.constants = constants


def assign(records: Sequence[Record], field: Field, previous: Rule | None = None) -> Rule:
    """For a value, a list of values, or an object of such. The records must have been compared.

    The rule of an earlier crawl stays unless another is clearly better, so that unchanged pages keep their data.
    """
    if field.children:
        return {"fields": {child.name: assign(records, child.outside or child) for child in field.children}}
    if field.kind == "object" or (field.item is not None and field.item.children):
        return {}
    rankings = [record.once(rank, field) for record in records]
    bests = [ranking.best for ranking in rankings]
    # Markup that says the same on every page may have been pasted into the template, while the text has the truth.
    if (
        len(bests) > 3
        and all(best and best.reader == "declared" for best in bests)
        and len({value_key(best and best.value) for best in bests}) == 1
    ):
        shown = _best_rule(records, field, [rank_shown(record, field) for record in records], previous)
        if "slot" in shown and len({value_key(value_by(record, shown, field)[0]) for record in records} - {None}) > 1:
            return shown
    if field.role == "contact" and (of_site := _of_site(records, list(filter(None, bests)))):
        own = [Ranking([each for each in ranking.candidates if each.value not in of_site]) for ranking in rankings]
        return _best_rule(records, field, own, previous) | {"least_chance": 1}
    rule = _best_rule(records, field, rankings, previous)
    return rule | _where_shown(records, field, rule) if rule.get("reader") == "declared" else rule


def _of_site(records: Sequence[Record], bests: list[Candidate]) -> list[Any]:
    """The values that are the site's or on every record, as in a footer, if several records have one of their own."""
    values, owners = [best.value for best in bests], [best.value for best in bests if best.reader == "owner"]
    shown = [value for value in values if all(str(value).lower() in record.shown_text for record in records)]
    shared = shown + [value for value in owners if owners.count(value) > 1]
    return shared if len({value_key(value) for value in values if value not in shared}) > 2 else []


def _where_shown(records: Sequence[Record], field: Field, rule: Rule) -> Rule:
    """For the records without markup: the slot in which all the others show what their markup says."""
    declared = {record: value for record in records if (value := value_by(record, rule, field)[0]) is not None}
    if len(declared) == len(records) or len(set(map(value_key, declared.values()))) < 3:
        return {}
    record, value = next(iter(declared.items()))
    shown = [each for each in rank_shown(record, field).candidates if each.value == value][:_PROPOSALS_OF_A_RECORD]
    rules = (other for each in shown for other in rules_to(record, each, field) if "only" in other["slot"])
    agreeing = (other for other in rules if all(value_by(each, other, field)[0] == declared[each] for each in declared))
    return next(({"else": [other]} for other in agreeing), {})


def _best_rule(records: Sequence[Record], field: Field, rankings: list[Ranking], previous: Rule | None) -> Rule:
    best, best_support, best_values = NO_SLOT, 0.0, []
    earlier = [previous] if previous and has_place(previous) and "is_taught" not in previous else []
    for rule in distinct([*earlier, *_proposals(records, field, rankings)]):
        values = [value_by(record, rule, field)[0] for record in records]
        found = [(ranking, value) for ranking, value in zip(rankings, values, strict=True) if value is not None]
        support = sum(
            (3 * each.chance(value) + each.chance_of_place(value)) / 4 - _NEUTRAL_CHANCE for each, value in found
        )
        support *= _EARLIER_RULE_FACTOR if rule in earlier else 1
        least = LEAST_CHANCE / (_EARLIER_RULE_FACTOR if rule in earlier else 1)
        # A text that only happens to stand before the place would pick out the records that suit the ranker.
        is_anchored = "label" in rule.get("slot", ()) and "is_named" not in rule
        may_end_early = field.role == "terms" and rule.get("slot", {}).get("unit") in ("box", "line", "text")
        support *= _CHANCE_DISCOUNT ** (is_anchored + may_end_early + ("before" in rule))
        chances = sum(each.chance_of_place(value) for each, value in found)
        if support > best_support + 0.01 and chances >= least * len(records if is_anchored else found):
            is_constant = len(found) > 1 and len({value_key(value) for _, value in found}) == 1
            if not (is_constant and _must_vary(records, field)):
                best, best_support, best_values = rule, support, values
    if best is NO_SLOT or best in earlier or best.keys() & {"after", "before"}:
        return best
    texts = {record: value for record, value in zip(records, best_values, strict=True) if isinstance(value, str)}
    if field.role == "name" or field.may_be_title:
        names = list(texts.values())
        return best | _shared_notes(names) | (shared_frame(names) or _shared_words(texts))
    return best | shared_frame(list(texts.values())) if field.role in ("other", "people", "brand", "place") else best


def _shared_notes(names: list[str]) -> Cut:
    """The cut that takes off a number before every name, or brackets after it, if the rest tells them apart."""
    cut: Cut = {"after": ". "} if all(re.match(r"\d+\. ", name) for name in names) else {}
    cut |= {"before": " ("} if all(re.search(r" \([^()]+\)$", name) for name in names) else {}
    return cut if len({cut_text(name, cut) for name in names}) == len(set(names)) > 4 else {}


def _shared_words(names: dict[Record, str]) -> Cut:
    """The cut that takes off words which every name has, such as "Review", if most records show the rest alone."""
    head, tail = shared_ends([name.split() for name in names.values()])
    cuts = (
        {"after": f"{' '.join(head)} "} if len(head) > 1 else {},
        {"before": f" {' '.join(tail)}"} if 0 < len(tail) < 3 else {},
    )
    for cut in (cuts[0] | cuts[1], *cuts) if len(set(names.values())) > 3 else ():
        alone = [any(run.text == cut_text(name, cut) for run in record.runs) for record, name in names.items()]
        if cut and mean(alone) > 0.6:
            return cut
    return {}


def distinct(rules: Iterable[Rule]) -> list[Rule]:
    return list({orjson.dumps(rule): rule for rule in rules}.values())


def _must_vary(records: Sequence[Record], field: Field) -> bool:
    """Records that differ cannot all have one name."""
    return field.role == "name" and records[0].constants is not None and not records[0].asks_for_owners_name(field)


def _proposals(records: Sequence[Record], field: Field, rankings: list[Ranking]) -> Iterable[Rule]:
    """From the records with the surest values, so that a field which few records have is proposed too."""
    pairs = sorted(
        zip(records, rankings, strict=True), key=lambda pair: -max((c.score for c in pair[1].candidates), default=0)
    )
    proposing = [*pairs[: _PROPOSING_RECORDS // 2], *pairs[_PROPOSING_RECORDS // 2 :: 3]][:_PROPOSING_RECORDS]
    # A list may be one element on most records, and have subheadings on a few.
    by_unit = {best.span.unit: pair for pair in pairs[::-1] if (best := pair[1].best) and best.span and field.item}
    for record, ranking in dict([*proposing, *by_unit.values()]).items():
        likely = [candidate for candidate in ranking.candidates if ranking.chance(candidate.value) > 0.08]
        for candidate in likely[:_PROPOSALS_OF_A_RECORD]:
            yield from rules_to(record, candidate, field)
