"""The places where a page says things about itself, each read when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from turbohtml import Element

from crawlproject.content.metadata import read_metadata
from crawlproject.content.parsing import ParsedPage
from crawlproject.extraction.elements import text_of
from crawlproject.extraction.embedded.app_state import AppState, in_whole_units
from crawlproject.extraction.embedded.markup import read_things, source_of
from crawlproject.extraction.embedded.objects import DataObject, Thing
from crawlproject.extraction.embedded.offers import with_plain_offers
from crawlproject.extraction.embedded.topics import kind_of, main_things, with_main_entities
from crawlproject.extraction.facts import Fact
from crawlproject.extraction.locales import Locale
from crawlproject.extraction.meaning.fields import Field
from crawlproject.extraction.visible.cards import Boxes, repeated_boxes
from crawlproject.extraction.visible.layout import Layout
from crawlproject.extraction.visible.region import Region
from crawlproject.extraction.visible.shown import Shown
from crawlproject.extraction.wording import one_line

_MOST_THINGS = 8
_SHORTEST_ARTICLE = 1000


class PageSources:
    def __init__(self, page: ParsedPage) -> None:
        self.page = page
        self.document = page.document
        self.metas = _read_metas(page)
        title = page.document.select_one("head > title")
        titles = [*self.metas.get("og:title", ())[:1], one_line(title.text) if title else ""]
        self.locale = Locale.of(page)
        self.layout = Layout(page.document, page.source.url, page.base_url, [text[:300] for text in titles if text])
        self.body = page.document.select_one("body") or page.document.root or Element("body")
        self.shown = Shown(Region(self.body, self.locale, self.layout))

    @cached_property
    def boxes(self) -> list[Boxes]:
        return repeated_boxes(self.body)

    @cached_property
    def things(self) -> list[Thing]:
        return with_main_entities(read_things(self.document))

    @cached_property
    def main_things(self) -> list[Thing]:
        if not self.things:
            return []
        main = main_things(self.things, self.headings, self.layout.is_here, self.layout.is_own)
        return [with_plain_offers(thing, self.page.source.url) for thing in main[:_MOST_THINGS]]

    @property
    def is_article(self) -> bool:
        return [kind_of(thing) for thing in self.main_things[:1]] == ["article"]

    @property
    def is_job(self) -> bool:
        return any(kind_of(thing) == "job" for thing in self.main_things)

    @property
    def is_for_sale(self) -> bool:
        is_declared = any(kind_of(thing) in ("product", "property", "event") for thing in self.main_things)
        return is_declared or self.metas.get("og:type", [""])[0].lower() in ("product", "og:product", "product.item")

    @cached_property
    def is_reading_matter(self) -> bool:
        """A long text that says it is an article, and sells nothing. Some shops call every page an article."""
        is_declared = self.is_article or self.metas.get("og:type", [""])[0].lower() == "article"
        return is_declared and not self.is_for_sale and self.shown.region.prose_length > _SHORTEST_ARTICLE

    @cached_property
    def subjects(self) -> list[DataObject]:
        return [DataObject(thing, source_of(thing)) for thing in self.main_things]

    @cached_property
    def headings(self) -> list[str]:
        heading = self.layout.heading
        return [name for name in (heading and text_of(heading), self.layout.page_name) if name]

    @cached_property
    def app_state(self) -> AppState:
        return AppState(self.document)

    @cached_property
    def app_objects(self) -> list[DataObject]:
        found = self.app_state.main_objects(self.headings)
        return [DataObject(in_whole_units(thing), f"app state: {key[:60]}") for key, thing in found]

    @cached_property
    def metadata(self) -> dict[str, Any]:
        return read_metadata(self.document, self.page.base_url)

    def of_kind(self, kind: str) -> list[DataObject]:
        things = [thing for thing in self.things if kind_of(thing) == kind and "Person" not in thing["@type"]]
        return [DataObject(thing, source_of(thing)) for thing in things[:_MOST_THINGS]]

    def declared(self, field: Field) -> Iterator[Fact]:
        for subject in self.subjects:
            yield from subject.facts(field)
        for name in (*field.concept.metas, *([field.name.lower()] if not field.concept.name else ())):
            if name in self.metas:
                yield Fact(self.metas[name], f"meta: {name}", is_shown=False)


def _read_metas(page: ParsedPage) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = {}
    for meta in page.document.select("meta[content]"):
        name = meta.attr("property") or meta.attr("name")
        if name and (content := one_line(meta.attr("content") or "")):
            metas.setdefault(name.strip().lower(), []).append(content)
    return metas
