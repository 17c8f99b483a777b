"""The work on a page's tree that learning needs. In a job, these run in reader processes."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from crawlproject.content.parsing import ParsedPage
from crawlproject.extraction.elements import place_of
from crawlproject.extraction.learning.evidence import NUMBER, Evidence
from crawlproject.extraction.learning.induction import checked_hint, gives, rules_for
from crawlproject.extraction.learning.leaves import Leaf
from crawlproject.extraction.learning.outline import page_text
from crawlproject.extraction.learning.rules import Rule, apply_rule, describe, folded, is_same
from crawlproject.extraction.learning.templates import Finding, Lesson, Shape, Template, likeness, shape_of
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.selectors import select
from crawlproject.model.extraction import TEXT_STEPS

_MOST_WITNESSES = 3
_SHORTEST_QUOTE = 8
_WORD = re.compile(r"\w{4,}")


class Survey(NamedTuple):
    shape: Shape
    # The index of the page's template, what its rules gave and from where, and the fields whose rules disagree.
    template: int | None
    values: dict[str, tuple[Any, str]]
    disputed: list[str]


class Proposal(NamedTuple):
    """What a model says of one field in one piece of a page. Neither part is trusted."""

    value: Any
    # A selector, or for a written answer a quotation.
    support: Any


def survey(page: ParsedPage, folder: str, fields: list[Leaf], templates: list[Template]) -> Survey:
    shape = shape_of(page.document)
    scores = [likeness(shape, template.shape, template.folder == folder) for template in templates]
    if not any(scores):
        return Survey(shape, None, {}, [])
    found = Survey(shape, index := scores.index(max(scores)), {}, [])
    locale = Locale.of(page)
    for field in fields:
        for rules in templates[index].lesson(field.name).layouts:
            if (value := apply_rule(page.document, rules[0], field.schema, locale)) is not None:
                found.values[field.name] = (value, describe(rules[0]))
                others = (apply_rule(page.document, rule, field.schema, locale) for rule in rules[1:])
                if any(other is not None and not is_same(other, value) for other in others):
                    found.disputed.append(field.name)
                break
    return found


def examine(
    page: ParsedPage, fields: list[Leaf], proposals: dict[str, list[Proposal]], lessons: dict[str, Lesson]
) -> dict[str, Finding]:
    """Check values that a model says it copied from the page, and find the rules that give them."""
    evidence = Evidence(page.document, Locale.of(page))
    return {field.name: _finding(evidence, field, proposals[field.name], lessons[field.name]) for field in fields}


def check_written(
    page: ParsedPage, fields: list[Leaf], proposals: dict[str, list[Proposal]]
) -> dict[str, tuple[Any, str]]:
    """The first answer for each field that is valid and rests on the page, with its grounds."""
    text, locale = page_text(page), Locale.of(page).for_programs
    checked = {}
    for field in fields:
        quotes = [quote for _, quote in proposals[field.name] if isinstance(quote, str) and _is_quoted(quote, text)]
        for proposal in proposals[field.name]:
            value = locale.typed(proposal.value, field.schema)
            prose = " ".join(_strings(value))
            if value is not None and _has_figures_of(prose, text) and (quotes or _has_words_of(prose, text)):
                checked[field.name] = (value, f'from "{quotes[0][:120]}"' if quotes else "from the page's words")
                break
    return checked


def _finding(evidence: Evidence, field: Leaf, proposals: list[Proposal], lesson: Lesson) -> Finding:
    if field.is_list and proposals:
        items = [item for value, _ in proposals for item in (value if isinstance(value, list) else [value])]
        proposals = [Proposal(items, proposals[0].support)]
    for proposal in proposals:
        hint = checked_hint(proposal.support)
        if (value := evidence.verified(field.name, proposal.value, field.schema, hint)) is not None:
            break
    else:
        return Finding(None, "", lesson.layouts, [], [], was_invented=bool(proposals))
    fresh = rules_for(evidence, field.name, value, field.schema, hint)

    def holding(rules: list[Rule]) -> list[Rule]:
        widened = (_with_meanings(rule, fresh) for rule in rules)
        return [rule for rule in widened if gives(evidence, rule, value, field.schema)]

    # A layout that gives nothing here may be right for other pages. One that gives something else is wrong.
    layouts = [
        kept
        for rules in lesson.layouts
        if (kept := holding(rules) or (rules if _result(evidence, rules[0], field) is None else []))
    ]
    is_covered = any(gives(evidence, rules[0], value, field.schema) for rules in layouts)
    confirmed = [] if is_covered else _witnesses(evidence, holding(lesson.candidates))
    candidates = [] if is_covered or confirmed else [*fresh, *lesson.candidates[: len(fresh) or None]]
    if not fresh:
        spots = [] if isinstance(value, list | dict) else evidence.spots(field.name, value, field.schema, hint)
        return Finding(value, place_of(spots[0].element) if spots else "the page", layouts, confirmed, candidates)
    # The page's own spelling, and the whole of a list.
    return Finding(_result(evidence, fresh[0], field), describe(fresh[0]), layouts, confirmed, candidates)


def _result(evidence: Evidence, rule: Rule, field: Leaf) -> Any:
    return apply_rule(evidence.scope, rule, field.schema, evidence.locale)


def _with_meanings(rule: Rule, fresh: list[Rule]) -> Rule:
    """The rule with what this page adds to its meanings. What it contradicts stays, so that the rule fails."""
    if "meanings" not in rule:
        return rule
    added: Rule = next((new["meanings"] for new in fresh if "meanings" in new and describe(new) == describe(rule)), {})
    return rule | {"meanings": added | rule["meanings"]}


def _witnesses(evidence: Evidence, rules: list[Rule]) -> list[Rule]:
    """The best rule, and a few plain ones that read other elements. When they disagree, one was a coincidence."""
    by_element: dict[Any, Rule] = {}
    for rule in rules:
        is_plain = not any(step in rule for step in (*TEXT_STEPS, "many")) and ":nth-" not in describe(rule)
        matches = select(evidence.scope, rule)
        if not by_element or (is_plain and len(matches) == 1):
            by_element.setdefault(matches[0], rule)
    return list(by_element.values())[:_MOST_WITNESSES]


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _strings(part)]
    return [] if value is None or isinstance(value, bool) else [str(value)]


def _is_quoted(quote: str, text: str) -> bool:
    parts = [folded(part).strip("\"'.") for part in re.split(r"…|\.\.\.", quote)]
    return sum(map(len, parts)) >= _SHORTEST_QUOTE and all(part in folded(text) for part in parts)


def _has_figures_of(prose: str, text: str) -> bool:
    """Small numbers may be counted, or spelled out on the page. Others must stand there."""

    def figures(source: str) -> set[str]:
        return {re.sub(r"\D", "", re.sub(r"[.,]00?$", "", figure)) for figure in NUMBER.findall(source)}

    return {figure for figure in figures(prose) if len(figure) > 2} <= figures(text)


def _has_words_of(prose: str, text: str) -> bool:
    words = set(_WORD.findall(prose.casefold()))
    return bool(words) and len(words & set(_WORD.findall(text.casefold()))) >= len(words) / 2
