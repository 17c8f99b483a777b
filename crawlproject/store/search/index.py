"""One job's search index: its sections, which page each came from, and how many sections have each term."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import orjson

from crawlproject.records.search import Indexed, IndexEntry
from crawlproject.store.database import Database
from crawlproject.store.search.full_text import full_text
from crawlproject.store.sql import placeholders

_MOST_NEAR_TERMS = 2000


@dataclass
class SearchIndex:
    """Each index has tables of its own, so no other job bears on its scores or its speed, and it is dropped at once.

    A page is known by its version: a number that changes with anything that is indexed of it. Use it in a transaction.
    """

    database: Database
    number: int
    language: str
    section_count: int
    # Pages up to this item of a running job are in it.
    through: int
    # The state of the job when the index last had all of its pages, or None.
    stamp: str | None

    def __post_init__(self) -> None:
        self._name = f"search_{self.number}"
        self._text = full_text(self.database, self._name)
        self.ranked, self.matching = self._text.ranked, self._text.matching

    def create(self) -> None:
        dialect = self.database.dialect
        columns = "version BIGINT PRIMARY KEY, first BIGINT NOT NULL, last BIGINT NOT NULL"
        self.database.query(f"CREATE TABLE {self._name}_pages ({columns}) {dialect.clustered}")
        columns = f"term TEXT {dialect.bytewise} PRIMARY KEY, sections INTEGER NOT NULL"
        self.database.query(f"CREATE TABLE {self._name}_terms ({columns}) {dialect.clustered}")
        self._text.create()

    def drop(self) -> None:
        self._text.drop()
        for table in ("pages", "terms"):
            self.database.query(f"DROP TABLE {self._name}_{table}")
        self.database.query("DELETE FROM search_indexes WHERE number = ?", (self.number,))

    def versions(self) -> set[int]:
        return {version for (version,) in self.database.query(f"SELECT version FROM {self._name}_pages")}

    def page_count(self) -> int:
        return int(self.database.value(f"SELECT count(*) FROM {self._name}_pages"))

    def add(self, pages: Mapping[int, list[Indexed]]) -> None:
        """`pages` has the sections of each version."""
        first = 1 + (self.database.value(f"SELECT max(id) FROM {self._name}_sections") or 0)
        sections: dict[int, Indexed] = {}
        spans = []
        for version, page in pages.items():
            spans.append((version, first, first + len(page) - 1))
            sections.update(enumerate(page, first))
            first += len(page)
        self.database.execute_many(f"INSERT INTO {self._name}_pages VALUES (?, ?, ?)", spans)
        self._text.add(sections)
        self._count(sections.values(), 1)

    def remove(self, versions: Collection[int], terms_of: Callable[[IndexEntry], str]) -> None:
        sections = {}
        for span in self.database.query(
            f"DELETE FROM {self._name}_pages WHERE version IN ({placeholders(versions)}) RETURNING first, last",
            list(versions),
        ):
            sql = f"SELECT id, packed FROM {self._name}_sections WHERE id BETWEEN ? AND ?"
            for number, packed in self.database.query(sql, span):
                sections[number] = Indexed(packed, terms_of(IndexEntry.unpack(packed)))
        self._text.remove(dict(sorted(sections.items())))
        gone = [(term,) for term in self._count(sections.values(), -1)]
        self.database.execute_many(f"DELETE FROM {self._name}_terms WHERE term = ? AND sections = 0", gone)

    def save_progress(self, through: int, stamp: str | None) -> None:
        self.through, self.stamp = through, stamp
        sql = "UPDATE search_indexes SET through = ?, stamp = ? WHERE number = ?"
        self.database.query(sql, (through, stamp, self.number))
        if stamp is not None:
            self._text.settle()

    def frequencies(self, terms: Collection[str]) -> dict[str, int]:
        """How many sections have each of the terms that any has."""
        sql = f"SELECT term, sections FROM {self._name}_terms WHERE term IN ({placeholders(terms)})"
        return dict(self.database.query(sql, list(terms))) if terms else {}

    def terms_starting(self, prefix: str, lengths: range) -> list[str]:
        """The commonest first."""
        rows = self.database.query(
            f"""SELECT term FROM {self._name}_terms WHERE term >= ? AND term < ? AND length(term) BETWEEN ? AND ?
                ORDER BY sections DESC, term LIMIT {_MOST_NEAR_TERMS}""",
            (prefix, prefix + "\U0010ffff", lengths[0], lengths[-1]),
        )
        return [term for (term,) in rows]

    def entries(self, sections: Collection[int]) -> list[IndexEntry]:
        sql = f"SELECT packed FROM {self._name}_sections WHERE id IN ({', '.join(map(str, sections))})"
        return [IndexEntry.unpack(packed) for (packed,) in self.database.query(sql)] if sections else []

    def _count(self, sections: Collection[Indexed], sign: int) -> Iterable[str]:
        """Returns the terms whose counts changed."""
        counts: Counter[str] = Counter()
        for section in sections:
            counts.update(set(section.terms.split()))
        table = f"{self._name}_terms"
        self.database.query(
            f"""INSERT INTO {table} SELECT key, ? * CAST(value AS INTEGER) FROM {self.database.dialect.json_pairs}
                WHERE TRUE ON CONFLICT (term) DO UPDATE SET sections = {table}.sections + excluded.sections""",
            (sign, orjson.dumps(counts, option=orjson.OPT_SORT_KEYS).decode()),
        )
        self.section_count += sign * len(sections)
        sql = "UPDATE search_indexes SET section_count = ? WHERE number = ?"
        self.database.query(sql, (self.section_count, self.number))
        return counts
