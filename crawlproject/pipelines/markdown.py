"""Give each item its Markdown and other formats."""

from __future__ import annotations

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawlproject.items import PageItem
from crawlproject.model.compression import unpack
from crawlproject.model.errors import PageError
from crawlproject.model.pages import is_merged, is_removed
from crawlproject.runner.job_run import JobRun
from crawlproject.spiders.site import site_spider


class MarkdownPipeline:
    """Most items come converted, from the parse that found their links. The first ones had to wait for the profile."""

    def __init__(self, run: JobRun) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(site_spider(crawler).run)

    async def process_item(self, item: PageItem) -> PageItem:
        if not is_merged(item) and not is_removed(item) and item["metadata"] is None:
            try:
                ItemAdapter(item).update(unpack(await self._run.loop.conversions.finish(item["url"])))
            except PageError as error:
                self._run.loop.drop(item["url"], error)
                raise DropItem(str(error)) from None
        return item
