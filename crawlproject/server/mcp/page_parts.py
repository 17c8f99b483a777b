"""A stored page's outline, and the part of it that a fragment names."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from mcp.types import ContentBlock, TextContent

from crawlproject.crawling.parsers.reading import convert_capture
from crawlproject.markdown.chunks import Heading, OutlineEntry, make_outline
from crawlproject.records.compression import unpack
from crawlproject.records.content import NO_SUCH_PART, Content, ContentFormat
from crawlproject.records.jobs import Job
from crawlproject.records.pages import StoredPage, is_removed
from crawlproject.records.profiles import JobProfile
from crawlproject.server.mcp.documents import DocumentFormat, blocks
from crawlproject.spec.job_spec import JobSpec
from crawlproject.store.database import Database
from crawlproject.store.pages.results import Item, Results
from crawlproject.urls import fragment_of, route_of


def wanted_fragment(address: str) -> str:
    """Without its "#", and without the text that a browser is to highlight."""
    return fragment_of(address.strip())[1:].partition(":~:")[0]


class PartReader(NamedTuple):
    database: Database
    job: Job
    item: Item
    page: StoredPage

    def read(
        self, name: DocumentFormat, fragment: str, content_id: str, max_chars: int, offset: int = 0
    ) -> list[ContentBlock]:
        """`content_id` names the whole page. Only its Markdown, text and cleaned HTML have parts."""
        row, notes = self.page.row, []
        content: str | list[OutlineEntry] | None = None
        is_part = fragment and f"#{fragment}" != fragment_of(row["url"]) and not is_removed(row)
        if name == "outline" and not is_removed(row):
            content = self._outline()
        elif is_part and name in ("markdown", "text", "html"):
            content = self._part(name, fragment)
            if content is not None:
                content_id = f"{content_id.partition('#')[0]}#{fragment}"
            elif fragment.strip("!/").lower() not in ("", "top") and not route_of(f"#{fragment}"):
                notes.append(
                    f"[No section was found at #{fragment[:200]}, so this is the whole page. For its anchors, call "
                    f"crawl_content with crawl_id {self.job.id}, content_id {content_id} and format outline.]"
                )
        page = self.page if content is None else self.page._replace(row=row | {name: content})
        address = {"crawl_id": self.job.id, "content_id": content_id}
        return [*blocks(page, name, address, max_chars, offset), *(TextContent(text=note) for note in notes)]

    def _outline(self) -> list[OutlineEntry]:
        headings = [Heading(*heading) for heading in self._converted("headings")["headings"]]
        return make_outline(self.page.row["markdown"] or "", headings)

    def _part(self, name: ContentFormat, fragment: str) -> str | None:
        if self._is_edited(name):
            # The response still has what a pipeline took out, so the row's own text is cut.
            entries = self._outline() if name == "markdown" else []
            entry = next((each for each in entries if each["anchor"] in (fragment, unquote(fragment))), None)
            return entry and self.page.row[name][entry["offset"] : entry["offset"] + entry["chars"]]
        content = self._converted(name, fragment=fragment)
        if NO_SUCH_PART in content:
            content = self._converted(name, fragment=fragment, main_content=False)
        return None if NO_SUCH_PART in content else content[name] or None

    def _is_edited(self, name: str) -> bool:
        standard = self.item.standard_row()
        return name in standard and standard[name] != self.page.row[name]

    def _converted(self, name: ContentFormat, **changes: Any) -> Content:
        results, url = Results(self.database, self.job), self.item.url
        options = replace(JobSpec.stored(self.job.parameters).content_options, formats=(name,), **changes)
        profile = (results.profile() or JobProfile()).for_url(url)
        content: Content = unpack(convert_capture(url, results.capture(self.item.visit_key), options, profile))
        return content
