"""Learn a template from a sample of its pages: its constant texts, and the slot of each field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import orjson

from crawlproject.extraction.filling import best_group, is_column, item_rule
from crawlproject.extraction.learning.assignment import assign, compare
from crawlproject.extraction.learning.examples import Known, NotOnPageError, learn, rule_of_child
from crawlproject.extraction.meaning.fields import Field, root_field
from crawlproject.extraction.page import record_of
from crawlproject.extraction.page_types import fields_of_kind, recognise
from crawlproject.extraction.record import Record
from crawlproject.extraction.rules import Rule
from crawlproject.extraction.subjects import Cards, RecordSubject
from crawlproject.extraction.visible.lists import cards_by
from crawlproject.page.parsing import ParsedPage
from crawlproject.records.errors import PageError
from crawlproject.records.extraction import ExtractionOrder
from crawlproject.site.templates import PageStructure, Template, date_order
from crawlproject.urls import resolve

_CARDS_OF_A_PAGE = 4
_MOST_CARDS = 16
_PAGES_FOR_LISTS = 4
_RUNS_IN_A_CARD = 30


class Sample(NamedTuple):
    """A page, the page that links to it if that is at hand, and its right data if the user gave that."""

    page: ParsedPage
    listing: ParsedPage | None = None
    example: Any = None


def samples_with_examples(samples: list[Sample], examples: list[Sample]) -> list[Sample]:
    """With the examples that are of the samples' template, or nearly: a page that lacks a few parts still follows."""
    structure = PageStructure.of(samples[0].page)
    own = [each for each in examples if structure.is_near(PageStructure.of(each.page))]
    urls = {each.page.source.url for each in own}
    return [*own, *(each for each in samples if each.page.source.url not in urls)]


def learn_template(samples: Sequence[Sample], order: ExtractionOrder, previous: Template | None = None) -> Template:
    """`previous` is the template as an earlier crawl learned it.

    Raises PageError if an example's value is not on its page.
    """
    root = root_field(order.schema)
    template = Template(None, date_order(run.text for each in samples for run in each.page.text_runs.runs), {})
    records = [record_of(sample.page, root, template, order.is_merged) for sample in samples]
    compare(records)
    for record, sample in zip(records, samples, strict=True):
        record.listed_as = card_text(sample.listing, sample.page.source.url) if sample.listing else ""
    known = [
        Known(record, each.example) for record, each in zip(records, samples, strict=True) if each.example is not None
    ]
    earlier = previous.rule if previous else {}
    try:
        if order.schema or order.selectors:
            rule = _rule(records, root, known, order.selectors or {}, earlier)
        else:
            # A tie goes to the kind with more fields, whichever page came first.
            votes = Counter(map(recognise, records))
            kind = max(sorted(votes), key=lambda kind: (votes[kind], len(fields_of_kind(kind).children)))
            rule = _rule(records, fields_of_kind(kind), [], {}, earlier) | {"kind": kind}
    except NotOnPageError as error:
        raise PageError("example_not_found", _not_found(error)) from None
    return template._replace(constants=records[0].constants, rule=rule)


def _rule(records: list[Record], field: Field, known: list[Known], selectors: dict[str, Any], earlier: Rule) -> Rule:
    if field.children:
        rules = {}
        for child in (child for child in field.children if child.name not in selectors):
            own_earlier = earlier.get("fields", {}).get(child.name, {})
            learn_from = partial(_rule, records, child.outside or child, selectors={}, earlier=own_earlier)
            rules[child.name] = rule_of_child(child, known, learn_from)
        return {"fields": rules}
    if known:
        return learn(records, field, known)
    if len(records) < 2 or selectors or (field.item is not None and not field.item.children and is_column(field)):
        return {}
    if field.item and field.item.children:
        return _list_rule(records, field, field.item, earlier)
    return assign(records, field, earlier)


def _list_rule(records: list[Record], field: Field, item: Field, earlier: Rule) -> Rule:
    """The cards that most pages have as their best list. A page with few may be taken for having another."""
    groups = [best_group(RecordSubject(record), field, item, record.locale) for record in records[:_PAGES_FOR_LISTS]]
    votes: Counter[bytes] = Counter()
    for record, group in zip(records, groups, strict=False):
        if group is None:
            continue
        rule = group.members.rule if isinstance(group.members, Cards) else {}
        is_found_again = rule and len(cards_by(record, rule)) >= len(group.members)
        votes[orjson.dumps(rule if is_found_again else {})] += len(group.members)
    rule = orjson.loads(votes.most_common(1)[0][0]) if votes else {}
    cards = [card for record in records for card in cards_by(record, rule)[:_CARDS_OF_A_PAGE]] if rule else []
    compare(cards[:_MOST_CARDS])
    return rule and rule | item_rule(cards[:_MOST_CARDS], item, earlier.get("fields", {}))


def card_text(listing: ParsedPage, url: str) -> str:
    """The text of the card that links to the URL in the listing, or "" if none does."""
    text, name = listing.text_runs, url.rstrip("/").removesuffix("/index.html").rpartition("/")[2]
    for box in text.boxes:
        if (
            box.tag == "a"
            and name in (href := box.element.attr("href") or "")
            and resolve(listing.base_url, href) == url
        ):
            card = box
            for holder in box.lineage(6):
                siblings = text.by_step[holder.step]
                if (
                    holder.end - holder.start <= _RUNS_IN_A_CARD
                    and sum(each.parent is holder.parent for each in siblings) > 2
                ):
                    card = holder
            return f"{text.text(card.start, card.end)} {box.element.attr('title') or ''}"
    return ""


def _not_found(error: NotOnPageError) -> str:
    record, value = error.known.record, error.known.value
    nearest = f"; the nearest text is {error.nearest!r}" if error.nearest else ""
    return (
        f"{error.path or 'the value'}: {orjson.dumps(value).decode()[:200]} is not on {record.page.source.url}{nearest}"
    )
