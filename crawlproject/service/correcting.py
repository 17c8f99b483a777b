"""Correct a cell of a job's data, and keep what was learned from that for the site's later jobs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from crawlproject.records.corrections import (
    CORRECTIONS,
    CellPath,
    Correction,
    column_name,
    corrections_of,
    split_path,
    value_at,
)
from crawlproject.records.errors import InvalidParameterError, PageError
from crawlproject.records.extraction import Extraction
from crawlproject.records.jobs import Job, Submission
from crawlproject.service.preparing import edited_roles
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.extractors import ExtractorFile
from crawlproject.store.jobs.extractions import Extractions
from crawlproject.store.pages.results import Results
from crawlproject.store.sql import LAST_POSITION
from crawlproject.urls import split

if TYPE_CHECKING:
    from crawlproject.page.parsing import ParsedPage
    from crawlproject.service.service import Service
    from crawlproject.site.templates import PageStructure

_T = TypeVar("_T")

MOST_CORRECTIONS = 100
_SAMPLE_SIZE = 12
_MOST_OTHER_TEMPLATES = 8
# How many of the job's pages are looked at for a sample, and how many of those may be parsed to tell their template.
_MOST_SEEN = 20_000
_MOST_PARSED = 60


def correct_cell(service: Service, job: Job, url: str, path: CellPath, text: str | None, box: int | None = None) -> Job:
    """Queue a job with this one's pages and data, in which the cell's column follows the right value.

    `text` is None if the page has no such value, and `box` is where it was clicked. Raises InvalidParameterError.
    """
    if not job.has_ended:
        raise InvalidParameterError(f"job {job.id} is {job.status}; correct its data when it has ended")
    earlier = corrections_of(job)
    if len(earlier) >= MOST_CORRECTIONS:
        raise InvalidParameterError(f"job {job.id} has {MOST_CORRECTIONS} corrections; keep them, and extract anew")
    try:
        correction = _learned(_StoredPages(service.database, job), earlier, url, path, text, box)
    except PageError as error:
        raise InvalidParameterError(f"value: {error.detail}") from None
    annotations = {CORRECTIONS: [each._asdict() for each in (*earlier, correction)]}
    return service.extract_again(job, {}, Submission(annotations=annotations))


def keep_corrections(database: Database, job: Job) -> None:
    """Add the rules of the job's corrections to the prepared sites, whose other rules stay."""
    from crawlproject.extraction.learning.plain import role_of
    from crawlproject.spec.extractors_file import checked_preparation

    if not (corrections := corrections_of(job)):
        raise InvalidParameterError(f"job {job.id} has no corrections to keep")
    pages = _StoredPages(database, job)
    for site in dict.fromkeys(split(each.url).site for each in corrections):
        with edited_roles(database.home, site) as roles:
            for each in (each for each in corrections if split(each.url).site == site):
                checked = checked_preparation({"status": "preparing", "roles": roles})["roles"]
                name = role_of(pages.parsed(each.url), checked)
                # A role without landmarks may take other kinds of page too, so this kind gets a copy of it.
                if name is None or (each.recognised_by and not checked[name]["recognised_by"]):
                    base = roles[name] if name else {}
                    name = next(free for number in count(1) if (free := f"corrected_{number}") not in roles)
                    roles[name] = base | {"examples": [each.url], "recognised_by": each.recognised_by}
                roles[name]["fields"] = (roles[name].get("fields") or {}) | {each.field: each.rule}


def are_corrections_kept(database: Database, job: Job) -> bool:
    from crawlproject.extraction.learning.corrected_data import checked_role

    latest = {(split(each.url).site, each.field): each for each in corrections_of(job)}
    return all(
        any(
            role["fields"].get(name) == checked_role(each)["fields"][name]
            for role in (ExtractorFile(database.home, site).roles() or {}).values()
        )
        for (site, name), each in latest.items()
    )


def stored_cell(database: Database, job: Job, url: str, path: CellPath) -> tuple[Any, dict[str, Any]]:
    """The page's data, and the cell's schema. Raises InvalidParameterError if there is no such cell to correct."""
    pages = _StoredPages(database, job)
    data = pages.extraction(url)["data"]
    schema, (_, index, inner) = _field_schema(pages.spec, data, path), split_path(path)
    return data, schema if index is None else value_at(schema, ("items", *_in_schema(inner)))


def stored_page(database: Database, job: Job, url: str) -> ParsedPage:
    """Its boxes have the numbers that `correct_cell` takes."""
    return _StoredPages(database, job).parsed(url)


class _StoredPages:
    """A job's pages with their data. Each is parsed once."""

    def __init__(self, database: Database, job: Job) -> None:
        self.spec = JobSpec.stored(job.parameters)
        self._job = job
        self._database = database
        self._results = Results(database, job)
        self._parsed: dict[str, ParsedPage] = {}

    def parsed(self, url: str) -> ParsedPage:
        from crawlproject.crawling.parsers.reading import parse_capture

        if url not in self._parsed:
            self._parsed[url] = parse_capture(url, self._results.capture(self._visit_key(url)))
        return self._parsed[url]

    def extraction(self, url: str) -> Extraction:
        if (extraction := Extractions(self._database, self._job).of(self._visit_key(url))) is None:
            raise InvalidParameterError(f"job {self._job.id} has no data of {url}; extract some first")
        return extraction

    def structure(self, url: str) -> PageStructure:
        from crawlproject.site.templates import PageStructure

        return PageStructure.of(self.parsed(url))

    def structures(self, site: str) -> Iterator[tuple[str, PageStructure]]:
        """Of the site's returned pages. Where the job stored none, of a few from all through it."""
        from crawlproject.crawling.templates.packing import unpack_structure

        through = LAST_POSITION if self._job.source else self._job.progress.published
        stored = Extractions(self._database, self._job).structures(through, _MOST_SEEN)
        own = {url: packed for url, packed in stored if split(url).site == site}
        yield from ((url, unpack_structure(packed)) for url, packed in own.items() if packed)
        unread = [url for url, packed in own.items() if packed is None]
        yield from ((url, self.structure(url)) for url in _spread(unread, _MOST_PARSED))

    def _visit_key(self, url: str) -> str:
        if (key := Extractions(self._database, self._job).visit_key_of(url)) is None:
            raise InvalidParameterError(f"url: job {self._job.id} has no page {url[:200]}")
        return key


def _spread(members: list[_T], most: int) -> list[_T]:
    return members if len(members) <= most else [members[n * len(members) // most] for n in range(most)]


def _learned(
    pages: _StoredPages, earlier: list[Correction], url: str, path: CellPath, text: str | None, box: int | None
) -> Correction:
    from crawlproject.extraction.learning.corrections import CorrectedCell, SamplePage, learn_correction, typed_cell

    page, extraction = pages.parsed(url), pages.extraction(url)
    schema = _field_schema(pages.spec, extraction["data"], path)
    value = typed_cell(page, schema, path, text.strip(), box) if text and text.strip() else None
    site, own = split(url).site, pages.structure(url)
    cells = {
        (each.url, each.path): CorrectedCell(each.url, each.path, each.value, each.box)
        for each in earlier
        if each.column == column_name(path) and split(each.url).site == site and own.is_near(pages.structure(each.url))
    }
    cells.pop((url, path), None)
    cells[url, path] = CorrectedCell(url, path, value, box)
    siblings: list[str] = []
    others: dict[str, PageStructure] = {}
    for other, structure in pages.structures(site):
        if own.is_near(structure):
            siblings.append(other)
        elif len(others) < _MOST_OTHER_TEMPLATES and structure.find_template(others.values()) is None:
            others[other] = structure
    urls = dict.fromkeys([url, *(each for each, _ in cells), *_spread(siblings, _SAMPLE_SIZE)])
    sample = {each: SamplePage(pages.parsed(each), pages.extraction(each)) for each in urls}
    return learn_correction(list(cells.values()), sample, [*map(pages.parsed, others)], schema, pages.spec.json_schema)


def _in_schema(keys: tuple[str, ...]) -> CellPath:
    return tuple(step for key in keys for step in ("properties", key))


def _field_schema(spec: JobSpec, data: Any, path: CellPath) -> dict[str, Any]:
    """Of the field that holds the cell. Where a model, selectors or the kind of page named it, the data shows it."""
    from crawlproject.extraction.page_types import schema_of_kind
    from crawlproject.spec.schemas import schema_like

    outer, index, inner = split_path(path)
    kind = data.get("type") if isinstance(data, dict) and spec.schema == "auto" else None
    declared = spec.json_schema or schema_of_kind(kind) or {}
    for schema in (declared, schema_like([data], with_formats=False)):
        field = value_at(schema, _in_schema(outer))
        cell = field if index is None else value_at(field, ("items", *_in_schema(inner))) if inner else None
        is_whole = isinstance(cell, dict) and (cell.get("properties") or value_at(cell, ("items", "properties")))
        is_untyped_list = cell == {} and isinstance(value_at(data, path), list)
        if isinstance(cell, dict) and not is_whole and not is_untyped_list and not (kind and path == ("type",)):
            return dict(field)
    raise InvalidParameterError(f"path: the page's data has no cell {'.'.join(map(str, path))[:200]} to correct")
