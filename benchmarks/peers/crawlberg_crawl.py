"""crawlberg with its delay off. `--lean` also turns off all output but Markdown, and goes around its Python layer.

The first argument is a start URL, or a file that lists the pages.
"""

from __future__ import annotations

import asyncio
import sys
from pathlib import Path

import crawlberg
import orjson
from crawlberg import BrowserConfig, ContentConfig, CrawlConfig, SsrfPolicy, _crawlberg, create_engine


async def crawl(url: str, concurrency: int, output: Path, is_lean: bool) -> None:
    lean = {
        "download_documents": False,
        "browser": BrowserConfig(mode="never"),
        "content": ContentConfig(include_document_structure=False, extract_metadata=False),
    }
    config = CrawlConfig(
        max_concurrent=concurrency,
        rate_limit_ms=0,
        ssrf=SsrfPolicy(deny_private=False),
        stay_on_domain=True,
        **(lean if is_lean else {}),
    )
    # The public `crawl` calls the private one and then copies every link of every page into Python objects.
    api, engine = _crawlberg if is_lean else crawlberg, create_engine(config)
    if url.startswith("http"):
        pages = [(page.url, page) for page in (await api.crawl(engine=engine, url=url)).pages]
    else:
        batch = await api.batch_scrape(engine=engine, urls=Path(url).read_text().split())
        pages = [(each.url, each.result) for each in batch.results if each.result]
    with output.open("wb") as rows:
        for address, page in pages:
            if page.status_code == 200 and (markdown := page.markdown):
                rows.write(orjson.dumps({"url": address, "markdown": markdown.content}) + b"\n")


if __name__ == "__main__":
    asyncio.run(crawl(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]), "--lean" in sys.argv))
