"""Decide which pages of the baseline a run reports as removed, and which removals it holds back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from crawlproject.crawling.recrawl.findings import Findings, linked_keys
from crawlproject.records.visits import subject_of
from crawlproject.scope.rules import LinkRules
from crawlproject.store.recrawls.baselines import Baseline, Version

# A page that hides so many others when it fails is a listing, and may have taken over what another listing dropped.
_HIDDEN_BY_A_LISTING = 2


class RemovalProof:
    """Compares all that a run has seen with its baseline. All of the run's visits must be committed.

    `missing` has the baseline's pages that the run did not return, and `returned` the keys of those that it did.
    """

    def __init__(
        self,
        baseline: Baseline,
        versions: Sequence[Version],
        missing: Mapping[str, Version],
        returned: Collection[str],
        rules: LinkRules,
    ) -> None:
        self._baseline = baseline
        self._missing = missing
        self._returned = returned
        self._rules = rules
        self._findings = Findings(baseline.findings())
        self._earlier: defaultdict[str, list[Version]] = defaultdict(list)
        for version in versions:
            self._earlier[subject_of(version.key)].append(version)
        self._duplicates = baseline.duplicates() if missing else set()
        self._known_pages = {subject_of(version.key) for version in versions if version.is_returned}

    def gone(self) -> dict[str, int | None]:
        """The pages that the site says are no more, each with the HTTP status that says so."""
        findings = ((key, self._findings.get(key)) for key in self._missing)
        return {
            key: finding.http_status
            for key, finding in findings
            if finding and (finding.is_gone or (finding.has_moved and self._is_move_final(key)) or self._is_merged(key))
        }

    def in_doubt(self, has_seen_all_links: bool, has_failures: bool) -> set[str]:
        """The earlier keys that the run could say nothing about. A page that was not read may link to any other."""
        if has_seen_all_links:
            doubtful = self._findings.in_doubt(self._earlier, self._links_of, self._known_pages)
            hidden = [key for key in doubtful if key in self._missing and self._findings.get(key) is None]
            if not has_failures or len(hidden) < _HIDDEN_BY_A_LISTING:
                return doubtful
        return self._earlier.keys() - self._returned - self.gone().keys()

    def unlinked(self, in_doubt: Collection[str]) -> list[str]:
        return [key for key in self._missing if key not in in_doubt and self._findings.get(key) is None]

    def versions_of(self, keys: Collection[str]) -> list[Version]:
        return [version for key in keys for version in self._earlier[key]]

    def _is_move_final(self, key: str) -> bool:
        """It leads to a page that is new, as after a rename, or it redirected in the last run too."""
        destination = self._findings.destination(key, self._rules)
        if destination in self._returned and destination not in self._known_pages:
            return True
        if (end := self._findings.get(destination)) and end.outcome == "failed" and not end.is_gone:
            return False
        return any(self._baseline.visit(version).outcome == "redirect" for version in self._earlier[key])

    def _is_merged(self, key: str) -> bool:
        """It has had another page's content instead of its own for two runs in a row."""
        if key not in self._duplicates:
            return False
        return len({self._baseline.visit(version).fingerprint for version in self._earlier[key]} - {None}) > 1

    def _links_of(self, key: str) -> list[str]:
        visits = map(self._baseline.visit, self._earlier[key])
        return [linked for visit in visits for linked in linked_keys(key, visit, self._rules)]
