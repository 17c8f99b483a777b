"""Describe each block by its place in the markup, and by how that differs from the place of the body text.

The body text is the place with the most likely content, such as an article's paragraphs. A teaser or a comment amid
them stands in a box of its own, whose name gives it away.
"""

from __future__ import annotations

from collections import Counter
from math import sqrt

from crawlproject.markdown.main_content import roles
from crawlproject.markdown.main_content.model.features.scales import TOP, FeatureColumns, Sums, levels, magnitudes
from crawlproject.markdown.main_content.model.linear import Guesses
from crawlproject.markdown.main_content.places import MarkupPath
from crawlproject.markdown.main_content.segments import Segments

# From the least like content to the most, so that a threshold can part them. The first that a place has decides.
_RANKED_ROLES = (
    (roles.OVERLAY, 0),
    (roles.NAVIGATION, 1),
    (roles.EXTRA, 2),
    (roles.SIDEBAR, 3),
    (roles.MANUAL, 7),
    (roles.PROTECTED, 6),
    (roles.MAIN, 5),
)
_RANKS = bytes(next((rank for bit, rank in _RANKED_ROLES if role & bit), 4) for role in range(2 * roles.OVERLAY))


def place_columns(segments: Segments, guesses: Guesses, place_roles: list[int], sums: Sums) -> FeatureColumns:
    places, paths = segments.places, guesses.place_path
    homes = [block.place for block in segments.blocks]
    counts = Counter(homes)
    sizes = dict.fromkeys(counts, 0)
    goods = dict.fromkeys(counts, 0.0)
    for home, size, good in zip(homes, sums.sizes, sums.goods, strict=True):
        sizes[home] += size
        goods[home] += good
    page_good = sums.good[-1]
    body = max(goods, key=goods.__getitem__)
    ways = _ways_from(body, places, guesses.place_own)
    ups, downs, worst_names = zip(*[ways[home] for home in counts], strict=True)
    per_place = {
        "path": levels([paths[home] for home in counts]),
        "own": levels([guesses.place_own[home] for home in counts]),
        "role": bytes([_RANKS[place_roles[home]] for home in counts]),
        "kin_count": magnitudes(counts.values()),
        "kin_good": bytes([int(TOP * good / sizes[home]) for home, good in goods.items()]),
        "kin_share": bytes([int(TOP * sqrt(good / page_good)) for good in goods.values()]),
        "body_up": bytes(ups),
        "body_down": bytes(downs),
        "worst_name": levels(worst_names),
        "path_gap": levels([paths[home] - paths[body] for home in counts]),
    }
    by_feature = b"".join(per_place.values())
    rows = {home: by_feature[index :: len(counts)] for index, home in enumerate(counts)}
    table = b"".join([rows[home] for home in homes])
    columns = {name: table[offset :: len(per_place)] for offset, name in enumerate(per_place)}
    columns["page_body_share"] = bytes([int(TOP * goods[body] / page_good)]) * len(homes)
    columns["page_body_count"] = magnitudes([counts[body]]) * len(homes)
    return columns


def _ways_from(body: int, places: list[MarkupPath], weights: list[float]) -> list[tuple[int, int, float]]:
    """For each place, the steps up and then down from the body text, and the lowest weight on the way down."""
    steps_up = {body: 0}
    while body:
        body = places[body].parent
        steps_up[body] = len(steps_up)
    ways: list[tuple[int, int, float]] = []
    for place, weight in zip(places, weights, strict=True):
        if place.index in steps_up:
            ways.append((steps_up[place.index], 0, 0.0))
        else:
            up, down, worst = ways[place.parent]
            ways.append((up, down + 1, weight if weight < worst else worst))
    return ways
