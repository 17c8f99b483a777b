"""A cell of a job's data that the user has corrected."""

from __future__ import annotations

from typing import Any, NamedTuple

from crawlproject.records.jobs import Job

# The key among the annotations of a job that has corrections.
CORRECTIONS = "corrections"

# The keys, and at most one list index, that lead from a page's `data` to a cell.
CellPath = tuple[str | int, ...]


class Correction(NamedTuple):
    """The right value of one cell, and the rule that was learned from it and from the column's earlier corrections."""

    url: str
    path: CellPath
    # None if the page has no such value.
    value: Any
    # The number of the box that the user clicked.
    box: int | None
    # Of the field that holds the cell, which for a cell of a record is the whole list.
    schema: dict[str, Any]
    # Both as the file of a prepared site has them.
    recognised_by: list[str]
    rule: Any
    # The page's records were those of another list, so the rule gives whole records and not just one column.
    replaces_list: bool = False

    @property
    def column(self) -> str:
        return column_name(self.path)

    @property
    def field(self) -> str:
        """The name of the rule in a prepared site."""
        return column_name(split_path(self.path)[0])


def corrections_of(job: Job) -> list[Correction]:
    """The oldest first."""
    stored = job.submission.annotations.get(CORRECTIONS, ())
    return [Correction(**each | {"path": tuple(each["path"])}) for each in stored]


def split_path(path: CellPath) -> tuple[tuple[str, ...], int | None, tuple[str, ...]]:
    """The keys up to the list, the record's index, and the keys inside the record. Outside a list, only the first."""
    for place, step in enumerate(path):
        if isinstance(step, int):
            return tuple(map(str, path[:place])), step, tuple(map(str, path[place + 1 :]))
    return tuple(map(str, path)), None, ()


def column_name(path: CellPath) -> str:
    """As field health names it, such as `offer.price` or `reviews[].author`."""
    outer, index, inner = split_path(path)
    name = ".".join(outer) or "items"
    return name if index is None else f"{name}[].{'.'.join(inner)}"


def value_at(data: Any, path: CellPath) -> Any:
    for step in path:
        if isinstance(step, int):
            data = data[step] if isinstance(data, list) and 0 <= step < len(data) else None
        else:
            data = data.get(step) if isinstance(data, dict) else None
    return data
