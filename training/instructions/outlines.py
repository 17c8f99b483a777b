"""Build a site's outline from its files, as far as a survey would or whole."""

from __future__ import annotations

from benchmarks.instructions.simulation import ORIGIN, Simulation
from crawlproject.crawling.frontier.focused_admission import scope_position
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.models.nearness import find_nearness
from crawlproject.focus.policy.survey import MOST_SURVEYED, Survey
from crawlproject.records import visits
from crawlproject.scope.rules import LinkRules
from crawlproject.site.outline.facts import unpack_facts
from crawlproject.site.outline.nodes import Node
from crawlproject.site.outline.outline import SiteOutline
from crawlproject.spec.job_spec import JobSpec

_MOST_PAGES = 2000


class OutlineReader:
    """Starts with the start page and the sitemaps."""

    def __init__(self, simulation: Simulation, start: str) -> None:
        self._simulation = simulation
        url = ORIGIN + simulation.site.base + start
        url = visits.Outline.unpack(simulation.visit(url).outline).forwards_to or url
        url, body = self._fetch(url)
        rules = LinkRules(JobSpec.parse({"url": url}))
        rules.move_to(url, body.links if body else (), body.language if body else None)
        self.outline = SiteOutline(rules.key, lambda url: scope_position(rules, url))
        self._take(rules.key(url), url, is_start=True)
        sitemaps = [*dict.fromkeys(f"{ORIGIN}{folder}sitemap.xml" for folder in ("/", rules.area.folder))]
        for sitemap in sitemaps:
            listing = visits.Outline.unpack(simulation.visit(sitemap, is_page=False).outline)
            sitemaps += [each for each in listing.listings or () if each not in sitemaps]
            self.outline.add_sitemap(listing.links)

    def _fetch(self, url: str) -> tuple[str, visits.Outline | None]:
        visit = self._simulation.visit(url)
        if visit.outcome == "redirect" and visit.detail:
            return self._fetch(visit.detail)
        return url, visits.Outline.unpack(visit.outline) if visit.outcome == "page" else None

    def _take(self, key: str, url: str, is_start: bool = False) -> None:
        url, body = self._fetch(url)
        if body and (node := self.outline.arrive(key, url, is_start)).page is None:
            page, links = unpack_facts(body.features, body.links)
            self.outline.add_page(node, page.with_telling_words(), links, body.language)

    def read(self, nodes: list[Node]) -> None:
        for node in nodes:
            node.is_opened = True
            self._take(node.key, node.url)

    def survey(self, matcher: Matcher) -> None:
        survey = Survey(matcher, MOST_SURVEYED)
        while True:
            measure(matcher, survey.labels())
            if not (nodes := survey.next_pages()):
                return
            self.read(nodes)

    def read_all(self) -> None:
        """Those that only a sitemap names come last, as in a crawl."""
        room, known = _MOST_PAGES, self.outline.site.members
        while room > 0 and (
            unread := [each for each in known if not each.is_opened and (each.is_inside or each.is_invited)]
        ):
            linked = [node for node in unread if node.link.place != "sitemap"] or unread
            # A static site answers any query with the same file.
            for node in linked:
                node.is_opened = "?" in node.url and "?" not in (self._simulation.file_at(node.url) or "")
            linked = [node for node in linked if not node.is_opened]
            self.read(linked[:room])
            room -= len(linked)


def measure(matcher: Matcher, labels: list[str]) -> None:
    if question := matcher.meanings.question(labels):
        matcher.meanings.take(question, find_nearness(**question.material))
