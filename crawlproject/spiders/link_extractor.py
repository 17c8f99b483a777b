"""The link extractor of the site spider's own rule."""

from __future__ import annotations

from collections.abc import Callable

from scrapy.http import Response
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor

from crawlproject.crawling.job_run import JobRun
from crawlproject.records.visits import Outline
from crawlproject.request_meta import OFFERED, parsed_of


class JobLinkExtractor(LinkExtractor):
    """Gives the new links that `include` and `exclude` allow. The parser worker has found them, so it parses nothing.

    The frontier sees the other links too, and records why each is left out.
    """

    def __init__(self, get_run: Callable[[], JobRun]) -> None:
        super().__init__()
        self._get_run = get_run

    def matches(self, url: str) -> bool:
        return self._get_run().rules.pattern_refusal(url) is None

    def extract_links(self, response: Response) -> list[Link]:
        assert response.request is not None
        run = self._get_run()
        links = (
            Outline.unpack(parsed_of(response.request).reading.visit.outline).links if run.spec.follows_links else []
        )
        offered = response.meta[OFFERED] = list(filter(self.matches, run.new_links(links)))
        return list(map(Link, offered))
