import math
import random

import pytest

from crawlproject.health.evidence import ComparedPage, FieldEvidence
from crawlproject.health.labels import labels_to_offer
from crawlproject.health.sections import Sections
from crawlproject.health.statistics import DistinctCount, FieldStatistics
from crawlproject.health.values import Declared, columns_of, declared_fields, present, source_kinds, values_in


def values(data):
    return values_in(columns_of(data))


def judged(pages, declared=None, unseen=()):
    """`pages` has each path's data then and now. Gives the collapses, and the paths whose rows went out early."""
    known = [path for path, before, _ in pages if before is not None]
    evidence = FieldEvidence(Sections(f"https://shop.test{path}" for path in [*known, *unseen]), declared or {}, ())
    cleared = 0
    for number, (path, before, after) in enumerate(pages, 1):
        evidence.add(ComparedPage(number, f"https://shop.test{path}", before and values(before), values(after), {}))
        if len(pages) < 2000 or number % 32 == 0:
            cleared = max(cleared, min(number, evidence.first_undecided - 1))
    return evidence.collapses(True), [path for path, *_ in pages[:cleared]]


def priced(count, price, folder="p"):
    return [(f"/{folder}/{n}", {"price": 10 + n}, {"price": price(n)}) for n in range(count)]


@pytest.mark.parametrize("count", [3, 4, 20, 500])
@pytest.mark.parametrize(("price", "kind"), [(4.95, "constant"), (None, "lost")])
def test_a_collapse_is_found_before_any_of_its_rows_goes_out(count, price, kind):
    found, early = judged(priced(count, lambda n: price))
    assert (found["price"].kind, found["price"].pages, early) == (kind, count, [])


def test_a_small_section_that_is_scattered_over_100000_pages():
    pages = priced(100_000, lambda n: 10 + n)
    for index, page in enumerate(priced(40, lambda n: 4.95, "gifts")):
        pages.insert(50_000 + 1000 * index, page)
    found, early = judged(pages)
    assert (found["price"].section, found["price"].pages) == ("shop.test/gifts/", 40)
    assert len(early) == 50_000


def test_a_redesign_that_starts_late_in_a_section():
    found, early = judged(priced(1000, lambda n: 10 + n if n < 400 else 4.95))
    assert (found["price"].pages, len(early)) == (600, 400)


@pytest.mark.parametrize("count", [5, 20, 1000])
def test_real_changes_are_no_collapse(count):
    chance = random.Random(count)
    sold_out = set(chance.sample(range(count), max(2, count // 50)))
    assert judged(priced(count, lambda n: (10 + n) * 0.8))[0] == {}
    assert judged(priced(count, lambda n: None if n in sold_out else 10 + n))[0] == {}
    states = [{"ready": n % 2 == 0, "availability": f"{n} left", "grade": "abc"[n % 3]} for n in range(count)]
    now = {"ready": True, "availability": "In stock", "grade": "a"}
    assert judged([(f"/p/{n}", states[n], now) for n in range(count)], {"grade": Declared(is_choice=True)})[0] == {}


def test_rows_stream_through_a_sale_and_past_a_sold_out_item():
    for price in (lambda n: (10 + n) * 0.8, lambda n: None if n == 7 else 10 + n):
        assert len(judged(priced(300, price), unseen=["/p/300"])[1]) >= 280


def test_a_growing_site_with_several_templates_is_healthy():
    posts = [(f"/post-{n}", None, {"price": None}) for n in range(200)]
    assert judged([*posts, *priced(5, lambda n: 10 + n)])[0] == {}


def test_a_required_field_is_lost_sooner():
    pages = priced(20, lambda n: None if n == 7 else 10 + n)
    found, early = judged(pages, {"price": Declared(is_required=True)})
    assert (found["price"].kind, len(early)) == ("lost", 7)


def test_one_listing_is_judged_by_its_items():
    def listing(price):
        return {"offers": [{"name": f"Item {n}", "price": price(n)} for n in range(12)]}

    before = listing(lambda n: 10 + n)
    for price, kind in ((4.95, "constant"), (None, "lost")):
        found, early = judged([("/", before, listing(lambda n, price=price: price))])
        assert ({name: each.kind for name, each in found.items()}, early) == ({"offers[].price": kind}, [])
    assert judged([("/", before, listing(lambda n: 9 + n))])[0] == {}


def test_nested_fields_and_lists_are_counted_by_leaf():
    review = {"type": "object", "properties": {"by": {}, "stars": {}}, "required": ["by"]}
    schema = {
        "properties": {"offer": {"properties": {"price": {}}}, "reviews": {"type": "array", "items": review}},
        "required": ["offer"],
    }
    declared = declared_fields(schema, {"tags": {"css": "a", "many": True}})
    assert [name for name, field in declared.items() if field.is_required] == ["offer"]
    statistics = FieldStatistics(declared)
    full = {"offer": {"price": 3}, "reviews": [{"by": "A", "stars": 5}, {"by": "B", "stars": None}], "tags": ["x", "y"]}
    sources = {"offer.price": "app state: x", "reviews": "json-ld: y", "tags[0]": "prepared item: a"}
    for data in (full, {"offer": None, "reviews": None, "tags": []}):
        found = values(data)
        statistics.add("u", "k", found, source_kinds(sources, [name for name in found if present(found, name)]))
    assert {name: (each["filled"], each["total"], each["sources"]) for name, each in statistics.summary().items()} == {
        "offer.price": (1, 2, {"app state": 1}),
        "reviews[].by": (2, 2, {"json-ld": 2}),
        "reviews[].stars": (1, 2, {"json-ld": 1}),
        "tags": (1, 2, {"prepared": 1}),
    }


def test_many_distinct_values_are_estimated():
    distinct = DistinctCount()
    for number in range(200_000):
        distinct.add(number // 2)
    assert distinct.is_estimate
    assert math.isclose(distinct.count, 100_000, rel_tol=0.05)


def test_shared_labels_are_offered_the_closest_first():
    pages = [["Maker", "Net weight", "Colour"], ["Maker", "Net weight"], ["Net weight", "Maker", "Size"], []]
    assert labels_to_offer("specs.weight_kg", pages) == ["Net weight", "Maker"]
