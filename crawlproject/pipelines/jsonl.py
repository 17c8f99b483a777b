"""Write rows to the job's own output: the `-o` file of the command line, or standard output."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Self

import orjson
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawlproject.items import PageItem
from crawlproject.model.jobs import LINE_FORMATS
from crawlproject.model.pages import is_removed
from crawlproject.runner.job_run import JobRun
from crawlproject.spiders.site import site_spider
from crawlproject.store.files import is_stream, write_failure
from crawlproject.store.outputs import Output


class JsonlPipeline:
    def __init__(self, run: JobRun, path: Path) -> None:
        self._run = run
        self._path = path
        self._is_stream = is_stream(path)
        self._output: Output | None = None
        self._has_reader = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = site_spider(crawler).run
        outputs = run.job.outputs
        if outputs.target is None or outputs.format not in LINE_FORMATS:
            raise NotConfigured
        return cls(run, Path(outputs.target))

    async def process_item(self, item: PageItem) -> PageItem:
        is_map = self._run.job.outputs.format == "urls"
        if is_map and is_removed(item):
            return item  # A bare URL would say that the page is there.
        line = f"{item['url']}\n".encode() if is_map else orjson.dumps(item, option=orjson.OPT_APPEND_NEWLINE)
        try:
            if not self._is_stream:
                self._write(line)
            elif self._has_reader:
                # A slow reader must not hold up the requests in flight.
                await asyncio.to_thread(self._write, line)
        except BrokenPipeError:
            self._has_reader = False
            self._run.outputs.discard(self._opened())
            self._run.abort("user")
        except OSError as error:
            raise write_failure(self._path, error) from error
        return item

    def close_spider(self) -> None:
        if not self._run.job.error_code:
            self._opened()  # A job without rows still replaces an earlier file.

    def _opened(self) -> Output:
        if self._output is None:
            self._output = self._run.outputs.open(self._path)
        return self._output

    def _write(self, line: bytes) -> None:
        file = self._opened().file
        file.write(line)
        file.flush()
