"""For each wording of each task: the candidates that a survey finds, and how good each would turn out to be."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks.instructions.simulation import Simulation
from benchmarks.instructions.sites import Task
from crawlproject.focus.instructions.parser import read_instruction
from crawlproject.focus.matching.candidates import SectionCandidate, candidates_for
from crawlproject.focus.matching.conditions import meets_conditions
from crawlproject.focus.matching.eligibility import is_eligible
from crawlproject.focus.matching.evidence import Evidence
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.meanings import label_of, labels_of
from crawlproject.focus.matching.page_features import Contrast
from crawlproject.focus.matching.scorer import Features
from crawlproject.site.outline.nodes import Node
from crawlproject.site.outline.outline import SiteOutline
from training.instructions.outlines import OutlineReader, measure

# A section with a smaller share of the right pages is too poor a choice to need its pages described.
_LEAST_RECALL = 0.4


class Table(NamedTuple):
    """Rows of features."""

    names: list[str]
    values: np.ndarray

    @classmethod
    def of(cls, rows: list[Features]) -> Table:
        names = {name: None for row in rows for name in row}
        columns = {name: index for index, name in enumerate(names)}
        values = np.zeros((len(rows), len(names)), np.float32)
        for index, row in enumerate(rows):
            values[index, [columns[name] for name in row]] = list(row.values())
        return cls(list(names), values)


class Pages(NamedTuple):
    """A candidate's pages, grouped by their evidence, with how many of each group are right and wrong."""

    table: Table
    right: np.ndarray
    wrong: np.ndarray


class Outcome(NamedTuple):
    name: str
    is_filtered: bool
    # Of the section's pages that meet the conditions.
    precision: float
    recall: float
    read: Pages | None = None
    unread: Pages | None = None


class Case(NamedTuple):
    """`candidates` has a row for each outcome."""

    site: str
    instruction: str
    sort: str
    weight: float
    right_count: int
    candidates: Table
    outcomes: list[Outcome]


def cases_of(simulation: Simulation, tasks: list[Task], uses_model: bool = True) -> Iterator[Case]:
    """A task with no right pages teaches when nothing matches."""

    @cache
    def whole(start: str) -> tuple[SiteOutline, dict[Node, str | None]]:
        reader = OutlineReader(simulation, start)
        reader.read_all()
        read = {id(node.page): node for node in reader.outline.site.members if node.page}
        return reader.outline, {node: simulation.file_at(node.url) for node in read.values()}

    for task in tasks:
        for instruction in task.instructions:
            query, *others = read_instruction(instruction)
            if others or query.is_everything:
                continue
            reader = OutlineReader(simulation, task.start)
            surveyed = Matcher(query, reader.outline)
            surveyed.meanings.is_available &= uses_model
            reader.survey(surveyed)
            if not (candidates := candidates_for(surveyed)) or (
                surveyed.required and all(each.is_filtered for each in candidates)
            ):
                continue
            outcomes = [Outcome("", False, 0, 0) for _ in candidates]
            if task.right:
                outcomes = list(map(_Judge(surveyed, task, *whole(task.start)).outcome, candidates))
            table = Table.of([candidate.features for candidate in candidates])
            weight = len(task.instructions) ** -0.5 * (0.5 if task.sort == "made" else 1) * (1 if uses_model else 0.5)
            yield Case(simulation.site.name, instruction, task.sort, weight, len(task.right), table, outcomes)


class _Judge:
    """Looks a candidate up in the whole site's outline."""

    def __init__(self, surveyed: Matcher, task: Task, outline: SiteOutline, files: dict[Node, str | None]) -> None:
        self._matcher = matcher = Matcher(surveyed.query, outline)
        matcher.refresh()
        matcher.overreaching = surveyed.overreaching
        self._task = task
        self._files = {node: file for node, file in files.items() if matcher.may_open(node)}
        if surveyed.meanings.is_used:
            matcher.meanings = copy(surveyed.meanings)
            sections = (
                each for each in outline.sections.values() if len(each.members) > 1 and each.source != "heading"
            )
            measure(matcher, [*map(label_of, self._files), *(label for each in sections for label in labels_of(each))])
        self._before_reading = cache(lambda node: matcher.evidence(node, is_read=False))
        self._meets_conditions = cache(lambda node: meets_conditions(matcher.query, node))
        self._known: dict[object, Outcome] = {}

    def outcome(self, candidate: SectionCandidate) -> Outcome:
        own = candidate.section
        section = self._matcher.outline.sections.get((own.source, own.path))
        nodes = [node for node in section.extent() if node in self._files] if section else []
        nodes = [
            node for node in nodes if is_eligible(self._matcher, section, node, self._matcher.known_evidence(node))
        ]
        key = frozenset(nodes), candidate.is_filtered, candidate.is_filtered and candidate.accounted
        if key not in self._known:
            self._known[key] = self._outcome(candidate, nodes)
        return self._known[key]._replace(name=f"{own.source} {own.names[:2]} {own.path[-2:]} {len(own.members)}")

    def _outcome(self, candidate: SectionCandidate, nodes: list[Node]) -> Outcome:
        task, files = self._task, self._files
        judged = {
            files[node]: node for node in nodes if files[node] not in task.either and self._meets_conditions(node)
        }
        right = len(judged.keys() & task.right)
        outcome = Outcome("", candidate.is_filtered, right / max(1, len(judged)), right / len(task.right))
        if outcome.recall < _LEAST_RECALL or not candidate.is_filtered:
            return outcome
        evidence = Counter(map(self._before_reading, nodes))
        contrast = Contrast(self._matcher, evidence, candidate.accounted)
        pages = []
        for evidence_of in (self._matcher.known_evidence, self._before_reading):
            groups: dict[Evidence, list[int]] = defaultdict(lambda: [0, 0])
            for file, node in judged.items():
                groups[contrast.relevant(evidence_of(node))][file not in task.right] += 1
            counts = np.array(list(groups.values()), np.float32)
            pages.append(Pages(Table.of(list(map(contrast.features, groups))), counts[:, 0], counts[:, 1]))
        return outcome._replace(read=pages[0], unread=pages[1])
