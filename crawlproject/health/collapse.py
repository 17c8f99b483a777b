"""What became of one field on the pages of one section that had it in the baseline, and whether that is a collapse."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import xxhash

from crawlproject.health.values import shortened, text_of

_MOST_EXAMPLES = 3
# The commonest values are kept, and the others dropped once there are twice as many.
_KEPT_VALUES = 8
_NEARLY_ALL = 0.8
# On this many pages or more, it takes less than nearly all of a whole job.
MANY_PAGES = 10
FEWEST_PAGES = 3
_MOST_LOST = 1 / 2
_MOST_MADE_SAME = 1 / 3
_MOST_REQUIRED_LOST = 0.05
# A value that more of the pages had already is the usual one, such as "In stock".
_USUAL_SHARE = 0.2


class ValueChange(NamedTuple):
    """A field's values on one page, then and now. `digest` is 0 if it has none now."""

    url: str
    before: list[Any]
    after: list[Any]
    digest: int

    @classmethod
    def of(cls, url: str, before: list[Any], after: list[Any]) -> ValueChange:
        # Of a list of objects, a stray value or two may outlive a redesign.
        is_lost = len(after) <= len(before) // MANY_PAGES
        return cls(url, before, after, 0 if is_lost else xxhash.xxh3_64_intdigest(text_of(after)))

    @property
    def example(self) -> dict[str, str]:
        return {"url": self.url, "before": shortened(text_of(self.before)), "after": shortened(text_of(self.after))}


@dataclass(slots=True)
class _Pages:
    """The pages that now have one value, or none."""

    unchanged: int = 0
    changed: int = 0
    # Of the changed ones: how many values they had, the digests of a few different ones, and examples.
    earlier_count: int = 0
    earlier: set[int] = field(default_factory=set)
    examples: list[dict[str, str]] = field(default_factory=list)
    is_single_value: bool = False

    def add(self, change: ValueChange) -> None:
        if change.before == change.after:
            self.unchanged += 1
            return
        self.changed += 1
        self.earlier_count += len(change.before)
        if len(self.earlier) < FEWEST_PAGES:
            self.earlier.update(xxhash.xxh3_64_intdigest(text_of([each])) for each in change.before[:MANY_PAGES])
        if len(self.examples) < _MOST_EXAMPLES:
            self.examples.append(change.example)
            self.is_single_value = len(change.after) > 1 and len({text_of([each]) for each in change.after}) == 1


class Collapse(NamedTuple):
    kind: Literal["lost", "constant"]
    section: str
    pages: int
    of_pages: int
    # Of the one value that the pages have come to, if they have.
    digest: int | None
    examples: list[dict[str, str]]


class Tally:
    """Counts the pages on which a field was lost or became a constant."""

    def __init__(self, may_be_constant: bool) -> None:
        self.had = 0
        self._may_be_constant = may_be_constant
        self._lost = _Pages()
        self._by_value: dict[int, _Pages] = {}

    @property
    def lost(self) -> int:
        return self._lost.changed

    @property
    def is_doubtful(self) -> bool:
        """Whether a few more such pages could make it a collapse."""
        changed = max((pages.changed for pages in self._by_value.values()), default=0)
        return self.had > 0 and self.lost + changed >= _MOST_MADE_SAME * self.had

    def add(self, change: ValueChange) -> None:
        self.had += 1
        if not change.digest:
            self._lost.add(change)
        elif not (self._may_be_constant or type(change.after[0]) is bool):
            if (pages := self._by_value.get(change.digest)) is None:
                if len(self._by_value) >= 2 * _KEPT_VALUES:
                    ranked = sorted(self._by_value.items(), key=lambda entry: -entry[1].changed - entry[1].unchanged)
                    self._by_value = dict(ranked[:_KEPT_VALUES])
                pages = self._by_value[change.digest] = _Pages()
            pages.add(change)

    def collapse(self, section: str, fewest_pages: int, is_required: bool) -> Collapse | None:
        """`section` is empty for the whole job."""
        digest, same = self._new_constant()
        affected = self.lost + same.changed + same.unchanged
        if self.had < FEWEST_PAGES and not section:
            # Too few pages to go by, unless they are lists.
            is_constant = same.is_single_value and len(same.earlier) >= FEWEST_PAGES
            values = self._lost.earlier_count + (same.earlier_count if is_constant else 0)
            has_collapsed = affected == self.had and values >= FEWEST_PAGES
        else:
            has_collapsed = affected >= max(fewest_pages, _NEARLY_ALL * self.had)
        if not section:
            made_same = same.changed if len(same.earlier) >= FEWEST_PAGES else 0
            has_collapsed |= self.lost >= max(MANY_PAGES, _MOST_LOST * self.had)
            has_collapsed |= made_same >= max(MANY_PAGES, _MOST_MADE_SAME * self.had)
        if has_collapsed and same.changed > self.lost:
            return Collapse("constant", section, same.changed + same.unchanged, self.had, digest, same.examples)
        is_required_lost = is_required and not section and self.lost >= max(1, _MOST_REQUIRED_LOST * self.had)
        if has_collapsed or is_required_lost:
            return Collapse(
                "lost", section, self.lost, self.had, digest if has_collapsed else None, self._lost.examples
            )
        return None

    def _new_constant(self) -> tuple[int | None, _Pages]:
        """The value that the most pages with different values have changed to, unless it was the usual one."""
        digest, pages = max(self._by_value.items(), key=lambda entry: entry[1].changed, default=(None, _Pages()))
        is_usual = pages.unchanged > max(1, _USUAL_SHARE * self.had)
        return (None, _Pages()) if is_usual or len(pages.earlier) < 2 else (digest, pages)
