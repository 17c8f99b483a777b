"""The rows of one page share the work of reading it."""

from pathlib import Path

import pytest

from crawlproject.crawling.parsers import reading
from crawlproject.service.pages.reading import pages_after
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from tests.support.shapes import word
from tests.support.sites import page


def long_page(title, *links):
    sections = "".join(f"<h2>{title} {word(n)}</h2><p>{f'{title} {word(n)} grows. ' * 60}</p>" for n in range(40))
    return page(title, *links, body=sections)


@pytest.mark.parametrize("after", [0, 35])
def test_a_page_is_converted_once_for_all_its_rows(product, serve, monkeypatch, after):
    site = serve({"/": long_page("Basil", "/mint"), "/mint": long_page("Mint")})
    rows = product.crawl(site.url(), rows="chunks").rows
    assert len(rows) >= 80
    converted, convert = [], reading.convert_capture
    monkeypatch.setattr(reading, "convert_capture", lambda url, *rest: converted.append(url) or convert(url, *rest))
    with Database(Path(product.home), product.environment.get("CRAWLPROJECT_DATABASE_URL")) as database:
        stored = [each for _, each in pages_after(database, JobStore(database).find("last"), after, formats=["html"])]
    assert converted == [site.url(), site.url("/mint")]
    assert [each.exact_row for each in stored] == rows[after:]
    assert all(each.row["title"] in each.row["html"] for each in stored)
    assert all(each.row["title"].encode() in each.response.body for each in stored)
