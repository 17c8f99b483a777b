"""Fetch the pages of the chosen sections, and those that lead to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from heapq import nlargest
from math import expm1

from crawlproject.focus.matching.conditions import meets_conditions
from crawlproject.focus.matching.eligibility import is_excepted, shows_no_sign
from crawlproject.focus.matching.meanings import label_of, labels_of
from crawlproject.focus.matching.page_features import WANTED
from crawlproject.focus.matching.start_listing import start_listing
from crawlproject.focus.models.questions import ModelQuestion
from crawlproject.focus.policy.probes import Probes
from crawlproject.focus.policy.selection import Selection, rank_sections
from crawlproject.focus.policy.survey import Survey
from crawlproject.site.outline.hubs import hub_score, link_kind
from crawlproject.site.outline.nodes import Node, Section

# The chance at which a page is worth reading to see.
_WORTH_READING = 0.13

_MOST_LEADS = 24
_SAMPLE_SIZE = 3
_MOST_PROBES_TO_COMPARE = 20
_MOST_READ_FOR_TEXT = 100
_GROWTH = 1.3
_MOST_CHOICES = 3
_MOST_IN_DOUBT = 12
_PROVEN_TEMPLATE = 2


class Harvest:
    """Where only some of a section's pages are wanted, or some are excepted, its listings are walked before any is
    chosen, because a page is judged against the others and by the listings that have it."""

    def __init__(self, selection: Selection, is_final: bool = False) -> None:
        self.selection = selection
        self._matcher = matcher = selection.matcher
        self.found = 0
        self._is_comparing = selection.is_filtered or bool(matcher.unwanted or selection.unwanted)
        self._in_scope: dict[Node, None] = {}
        # Pages to judge when the queue is next empty.
        self._waiting: dict[Node, None] = {}
        # Pages that are taken for items only if no others show themselves to be. None once that has been settled.
        self._in_doubt: dict[Node, None] | None = None if is_final else {}
        # Listings whose further pages are wanted.
        self._followed: set[Node | None] = set()
        self._probes = Probes()
        self._sampled: Counter[Section | None] = Counter()
        self._leads = self._probed = self._read_for_text = self._compared = 0
        self._least_chance = WANTED
        # How many pages were known when the sections were chosen.
        self._known = len(matcher.outline.site.members)
        self._choices_left = 0 if is_final else _MOST_CHOICES - 1
        self._keeps_to_start = bool(start_listing(matcher))

    @property
    def has_searched_texts(self) -> bool:
        return self._read_for_text >= _MOST_READ_FOR_TEXT

    def begin(self) -> list[Node]:
        outline = self._matcher.outline
        self._followed |= {section.head for section in self.selection.sections if section.source == "listing"}
        heads = [
            each.head
            for each in (*self.selection.sections, *self.selection.unwanted)
            if each.head and each.source != "page"
        ]
        for node in outline.site.members:
            node.is_lead |= node.kind == "listing" and self._names_a_part(node)
        chosen = self.consider(None, list(outline.site.members))
        # Each talk may lead to only one speaker, so pages of one kind count together.
        parents = [node.found_on for node in self._in_scope if node.found_on and node.found_on not in self._in_scope]
        found = Counter(map(link_kind, parents))
        for parent in dict.fromkeys(parents):
            if found[link_kind(parent)] >= _SAMPLE_SIZE:
                self._probes.reward(parent)
        # Those of their template may stand in other listings too.
        fruitful = dict.fromkeys(
            parent.template
            for parent in parents
            if found[link_kind(parent)] >= _SAMPLE_SIZE and parent.kind != "listing"
        )
        for node in (node for each in fruitful if each for node in each.members if not node.is_opened):
            if self._matcher.may_open(node):
                self._probes.offer(node, self._probe_score(node) + _PROVEN_TEMPLATE)
        return opened([head for head in heads if not head.is_opened and self._matcher.may_open(head)]) + chosen

    def wants(self, node: Node) -> bool:
        """For a page that has just been read."""
        if self._is_comparing:
            self._waiting[node] = None
            return False
        self._matcher.may_open.cache_clear()
        is_allowed = self._matcher.may_open(node) or node is self._matcher.outline.start
        return is_allowed and self.selection.chance(node) >= self._least_chance and not self._doubts(node)

    def consider(self, parent: Node | None, changed: list[Node]) -> list[Node]:
        """Takes the nodes that a page or sitemap has told more of. Returns those to fetch, or to read again."""
        allowed = [node for node in changed if not node.is_returned and self._matcher.may_open(node)]
        inside = [node for node in allowed if self.selection.is_in_scope(node)]
        new = [node for node in inside if node not in self._in_scope and not (node.first_page or node.is_view)]
        self._in_scope |= dict.fromkeys(inside)
        if parent is not None and len(new) >= (2 if self.selection.is_filtered else 1):
            self._followed.add(parent.first_page or parent)
            is_hub = parent.kind == "listing" or not self.selection.is_filtered or len(new) > 5
            if is_hub and not parent.is_returned and any(map(self._may_be_wanted, new)):
                self._probes.reward(parent)
        chosen = opened([node for node in allowed if not node.is_opened and self._leads_on(node, parent, bool(new))])
        for node in allowed:
            if not node.is_opened and (node not in self._matcher.aside or not node.is_leaf):
                self._probes.offer(node, self._probe_score(node))
        if self._is_comparing or self.selection.is_filtered:
            self._waiting |= dict.fromkeys(allowed)
            return chosen
        return chosen + self._likely(allowed)

    def next_pages(self) -> list[Node] | ModelQuestion:
        """What to do when the queue is empty. An empty list ends the harvest."""
        if self._is_comparing and self.selection.is_filtered and (probes := self._next_probes()):
            return probes
        if self._waiting:
            if question := self._matcher.meanings.question(self._labels()):
                return question
            if likely := self._judge_waiting():
                return likely
        return (
            self._next_probes()
            or self._choose_again()
            or self._judge_again()
            or self._next_for_text()
            or self._best_of_the_rest()
        )

    def choose_now(self, is_final: bool) -> list[Node]:
        """Without waiting for the rest of the listings."""
        self._choices_left = 0
        likely = self._judge_waiting() if self._is_comparing or self._waiting else []
        if not is_final:
            return likely
        likely += self._judge_again()
        return likely if any(node.page for node in likely) else likely + self._best_of_the_rest()

    def _choose_again(self) -> list[Node] | ModelQuestion:
        """The harvest may have shown much more of the site than the survey did. Pages that were returned stay so."""
        matcher, known = self._matcher, len(self._matcher.outline.site.members)
        if not self._choices_left or known < _GROWTH * self._known:
            return []
        if question := matcher.meanings.question(Survey(matcher, 0).labels()):
            return question
        self._choices_left, self._known = self._choices_left - 1, known
        choices, passed_over = rank_sections(matcher)
        if not choices:
            return []
        self.selection, self._in_scope = Selection(matcher, choices, passed_over), {}
        self._is_comparing |= self.selection.is_filtered
        return self.begin() or self.next_pages()

    def _judge_again(self) -> list[Node]:
        """A page that was passed over may have joined a chosen section since, through a listing that it is in."""
        self._matcher.refresh()
        self._in_doubt = None
        return self._likely(list(self._matcher.outline.site.members))

    def _doubts(self, node: Node) -> bool:
        """A row cannot be taken back, so the first few pages with no sign of being items wait for the others."""
        if self._in_doubt is None or not shows_no_sign(self._matcher, node):
            return False
        if len(self._in_doubt) < _MOST_IN_DOUBT:
            self._in_doubt[node] = None
        elif node not in self._in_doubt:
            self._matcher.refresh()
            self._waiting |= self._in_doubt
            self._in_doubt = None
            return self.selection.chance(node) < self._least_chance
        return True

    def _judge_waiting(self) -> list[Node]:
        waiting, self._waiting = list(self._waiting), {}
        if self._is_comparing or len(self._in_scope) > _GROWTH * self._compared:
            self.selection.compare_pages()
            self._is_comparing, self._compared = False, len(self._in_scope)
            waiting = [*self._in_scope, *(node for node in waiting if node not in self._in_scope)]
        self._sampled.clear()
        return self._likely(waiting)

    def _may_be_wanted(self, node: Node) -> bool:
        """A page that leads only to exceptions, or to pages that fail a condition, leads to nothing."""
        matcher = self._matcher
        is_excepted_now = bool(matcher.unwanted) and is_excepted(matcher, matcher.evidence(node))
        return not is_excepted_now and meets_conditions(matcher.query, node, is_read=False)

    def _labels(self) -> Iterable[str]:
        matcher = self._matcher
        if matcher.meanings.is_used and (self.selection.is_filtered or matcher.unwanted):
            for node in [node for node in self._waiting if node in self._in_scope][:2000]:
                yield label_of(node)
                yield from (
                    label for each in node.sections if each.source in ("folder", "menu") for label in labels_of(each)
                )

    def _likely(self, nodes: Iterable[Node]) -> list[Node]:
        chosen = []
        for node in nodes:
            if node.is_returned or (node.is_opened and node.page is None) or node.is_queued:
                continue
            if node.is_view and node.page is None and not self._matcher.wants_any_page:
                continue
            least = self._least_chance if node.page else _WORTH_READING if self.selection.is_filtered else WANTED * 0.8
            if self._matcher.may_open(node) and self.selection.chance(node) >= least:
                if node.page is None and self._awaits_sample(node):
                    self._waiting[node] = None
                elif not self._doubts(node):
                    chosen.append(node)
        return opened(chosen)

    def _awaits_sample(self, node: Node) -> bool:
        """A few pages of a template show whether the rest are only listings."""
        if node.template is None or node.template.kinds.total() >= 2 + self._matcher.wants_listings:
            return False
        self._sampled[node.template] += 1
        return self._sampled[node.template] > _SAMPLE_SIZE

    def _leads_on(self, node: Node, parent: Node | None, has_shown_more: bool) -> bool:
        if (first := node.first_page) is not None:
            sections = first.enclosing()
            is_part = any(
                each.nests and each in sections for each in (*self.selection.sections, *self.selection.unwanted)
            )
            is_followed = first in self._followed and (parent is None or has_shown_more or first.is_lead)
            return (is_part and not first.is_view) or is_followed or first.is_lead
        if self._leads >= _MOST_LEADS or not self._names_a_part(node):
            return False
        self._leads += 1
        node.is_lead = True
        return True

    def _names_a_part(self, node: Node) -> bool:
        """Whether it may be the listing of a category, an exception or a year that the query names."""
        matcher = self._matcher
        sought = matcher.unwanted | matcher.mask(kind="year")
        if self.selection.is_filtered:
            accounted = self.selection.choices[0].candidate.accounted
            sought |= matcher.wanted & ~accounted & ~matcher.spent
        if not sought or (node.template and node.template.kinds.total() > 1 and not node.template.kinds["listing"]):
            return False
        return any(hit.concepts & sought and hit.explained >= 0.5 for hit in map(matcher.labels.hit, node.names))

    def _probe_score(self, node: Node) -> float:
        is_among_listings = node.template is not None and node.template.kind == "listing"
        is_inside = node in self._in_scope and (is_among_listings or len(node.headed) > 1)
        is_named = self._matcher.labels.in_any(node.names) & self._matcher.wanted
        is_followed = node.first_page in self._followed
        return hub_score(node) + 1.5 * is_inside + bool(is_named) + 1.5 * is_followed - node.is_view

    def _next_probes(self) -> list[Node]:
        if not self.selection.choices or (self.selection.is_filtered and self._probed >= self._most_probes()):
            return []
        open_ended = ("site", "template", "cards")
        if self._keeps_to_start:
            return []
        share = sum(each.chance for each in self.selection.choices if each.candidate.section.source in open_ended)
        is_closed = all(each.source == "page" for each in self.selection.sections[:1])
        size = len(self._in_scope)
        patience = 0 if is_closed else min(6, round(1 + 3 * share + size / (12 if share > 0.3 else 40)))
        probes = self._probes.next_pages(patience, tries_items=not self.selection.is_filtered)
        self._probed += len(probes)
        return opened(probes)

    def _most_probes(self) -> float:
        """The more pages a topic is known to have, the more it may have elsewhere. Items may be in any listing."""
        best = self.selection.choices[0].candidate
        known = max(self.found, expm1(best.features.get("forecast: pages", 0)))
        return (
            _MOST_PROBES_TO_COMPARE
            if self._matcher.wants_items or not known
            else min(2 * known, _MOST_PROBES_TO_COMPARE)
        )

    def _next_for_text(self) -> list[Node]:
        """Where no name has the words, only the pages' texts can."""
        reads_all = self._matcher.in_any_text
        if not self.selection.is_filtered or (self.found and not self._read_for_text and not reads_all):
            return []
        unread = (
            node for node in self._in_scope if not node.is_opened and meets_conditions(self._matcher.query, node, False)
        )
        room = len(self._in_scope) if reads_all else min(20, _MOST_READ_FOR_TEXT - self._read_for_text)
        chosen = nlargest(room, (node for node in unread if not node.is_view), key=self.selection.chance)
        self._read_for_text += len(chosen)
        return opened(chosen)

    def _best_of_the_rest(self) -> list[Node]:
        """If no page is likely, those that come nearest."""
        if self.found or self._least_chance < WANTED:
            return []
        read = [node for node in self._in_scope if node.page]
        self._least_chance = min(WANTED * 0.99, max(0.12, 0.7 * max(map(self.selection.chance, read), default=0)))
        return self._likely(read)


def opened(nodes: list[Node]) -> list[Node]:
    for node in nodes:
        node.is_opened = node.is_queued = True
    return nodes
