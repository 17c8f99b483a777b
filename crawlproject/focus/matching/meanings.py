"""How near in meaning a site's labels are to a query, as far as the embedding model has been asked."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from crawlproject.focus.instructions.queries import Concept, Query, wording
from crawlproject.focus.models.questions import ModelQuestion
from crawlproject.site.outline.nodes import Node, Section

_MOST_ALTERNATIVES = 6
_LONGEST_LABEL = 90
_JOINTS = re.compile(r"[-_.¶#\s]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


class Nearness(NamedTuple):
    """Cosine similarities, in hundredths."""

    whole: int = 0
    # To the nearest of its alternatives, without their words for kinds of page.
    subject: int = 0
    unwanted: int = 0


FAR = Nearness()


def label_of(node: Node) -> str:
    return _plain(node.labels[0] if node.labels else node.address.name)


def labels_of(section: Section) -> list[str]:
    """Its names, and its place in the menu or among the folders."""
    place = section.path[1:][-2:] if section.source == "folder" else section.path if section.source == "menu" else ()
    return list(filter(None, map(_plain, (*section.names[:2], " ".join(place)))))


@lru_cache(maxsize=50_000)
def _plain(text: str) -> str:
    return _JOINTS.sub(" ", _HUMP.sub(" ", text[:_LONGEST_LABEL])).lower().strip(" 0123456789")


class Meanings:
    def __init__(self, query: Query) -> None:
        wanted = [concept for concept in query.concepts if concept.intent == "wanted"]
        context = [concept for concept in query.concepts if concept.intent in ("context", "example")]
        whole = wording(wanted if any(not concept.kind for concept in wanted) else [*wanted, *context])
        self._phrases = [
            [whole] if whole else [],
            _subjects(query.alternatives("wanted", "example")) or _subjects(query.alternatives("context")),
            [wording(concepts) for concepts in query.alternatives("unwanted")[:_MOST_ALTERNATIVES]],
        ]
        self._known: dict[str, Nearness] = {}
        self.is_available = any(self._phrases)

    @property
    def is_used(self) -> bool:
        return bool(self._known)

    def of(self, label: str) -> Nearness:
        return self._known.get(label, FAR)

    def of_section(self, section: Section) -> Nearness:
        return Nearness(*map(max, FAR, FAR, *map(self.of, labels_of(section)))) if self._known else FAR

    def question(self, labels: Iterable[str]) -> ModelQuestion | None:
        new = (
            [label for label in dict.fromkeys(labels) if label and label not in self._known]
            if self.is_available
            else []
        )
        return ModelQuestion("meaning", {"phrases": self._phrases, "labels": new}) if new else None

    def take(self, question: ModelQuestion, answer: dict[str, Any]) -> None:
        self.is_available = "nearness" in answer
        for label, nearness in zip(question.material["labels"], answer.get("nearness", ()), strict=False):
            self._known[label] = Nearness(*nearness)


def _subjects(alternatives: list[list[Concept]]) -> list[str]:
    subjects = (
        wording([concept for concept in concepts if not (concept.kind or concept.is_vague)])
        for concepts in alternatives
    )
    return list(filter(None, subjects))[:_MOST_ALTERNATIVES]
