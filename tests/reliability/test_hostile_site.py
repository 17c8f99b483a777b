"""One crawl of a site that is all bombs, under a cap on memory. Each costs only its own page."""

import gzip
import itertools
import json
import resource
import time
import zlib

import brotli
import pytest

import crawlproject
from tests.support.product import Crawled, Product, read_rows
from tests.support.sites import Answer, Site, page, redirect, sitemap, text

MIB = 2**20
# For each process. The bombs unpack to more.
MEMORY_CAP = 1024 * MIB


def gzipped_repeats(start, block, times):
    """A block that is flushed in full packs to the same bytes each time, so only one has to be packed."""
    packer = zlib.compressobj(wbits=31)
    first, later = (packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, block))
    return first + later * times


def encoded(body, encodings):
    return Answer(body, headers={"Content-Encoding": encodings})


def drops():
    while True:
        yield b"<p>drop</p>"
        time.sleep(0.1)


def bombs():
    """For each path, its answer and the reason for which it fails."""
    spaces = gzipped_repeats(b"<p>", b" " * MIB, 2048)
    padding = gzipped_repeats(gzip.compress(b"")[:10], b"\0\0\0\xff\xff" * 2**18, 2048)
    long_base = f'<base href="/{"a" * 2000}/">'
    return {
        "/gzip": (encoded(spaces, "gzip"), "too_large"),
        "/gzip-twice": (encoded(gzip.compress(spaces), "gzip, gzip"), "too_large"),
        "/brotli": (encoded(brotli.compress(b" " * 60 * MIB, quality=1), "br"), "too_large"),
        "/padding": (encoded(brotli.compress(padding, quality=1), "gzip, gzip, br"), "bad_response"),
        "/endless": (Answer(itertools.repeat(b"<p>more</p>" * 9000)), "too_large"),
        "/headers": (Answer("Text", headers={f"X-{number}": "a" * 1000 for number in range(400)}), "too_large"),
        "/loop": (redirect("/loop"), "redirect_loop"),
        "/elements": ("<br>" * 2_000_000, "too_large"),
        "/tags": ("<p>" * 5_000_000, "too_large"),
        "/links": ("".join(f"<a href={number}>a</a>" for number in range(500_000)), "too_large"),
        "/long-links": (page("Links", *["a"] * 40_000, head=long_base), "too_large"),
        "/cloned-link": (f'<p><a href="/{"a" * MIB}">Link</p>' + "<p>More</p>" * 5000, "too_large"),
        "/reference.md": (text(f"[a]: /{'a' * 100_000}\n\n" + "[a] " * 2000), "too_large"),
    }


AWKWARD_PAGES = {
    "/deep": "<div>" * 20_000 + "Deep down",
    "/spans": "<table><tr><th>Name<th>Price" + "<tr><td colspan=1000 rowspan=65534>Wide<td>Cell" * 2000,
    "/long-heading": f'<h1 id="{"a" * 50_000}">{"Word " * 10_000}</h1>' + "<h2>Part</h2><p>Text" * 500,
    "/long-column": f"<table><tr><th>{'Word ' * 10_000}<th>Price" + "<tr><td>Hat<td>3" * 500,
    "/" + "a" * 3000: page("Long address"),
    "/gzip-twice-small": encoded(gzip.compress(gzip.compress(page("Twice").encode())), "gzip, gzip"),
}


def hostile_sitemaps(site):
    entities = "".join(f'<!ENTITY e{number + 1} "{f"&e{number};" * 10}">' for number in range(12))
    files = {
        "/bomb.xml.gz": gzipped_repeats(b"<urlset>", b" " * MIB, 2048),
        "/entities.xml": f'<!DOCTYPE a [<!ENTITY e0 "a">{entities}]><urlset><a>&e12;</a><loc>/listed</loc></urlset>',
        "/long-base.xml": f'<feed xml:base="/{"a" * 8000}/">' + '<entry><link href="a"/></entry>' * 9000,
    }
    index = sitemap(*map(site.url, ["/sitemap.xml", "/cycle.xml", *files]), index=True)
    routes = {path: Answer(body, content_type="application/xml") for path, body in files.items()}
    return routes | {"/sitemap.xml": index, "/cycle.xml": index, "/listed": page("Listed")}


@pytest.fixture(scope="module")
def site():
    routes = {path: answer for path, (answer, _) in bombs().items()} | AWKWARD_PAGES
    rules = "".join(f"Disallow: /*a*a*a*a*{number}z\n" for number in range(40_000))
    site = Site({"/": page("Home", *routes), "/robots.txt": text(f"User-agent: *\n{rules}"), **routes})
    site.routes |= hostile_sitemaps(site)
    yield site
    site.close()


@pytest.fixture(scope="module")
def crawled(site, tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("hostile"))
    fields = {"title": {"type": "string", "pattern": "^(\\w+ ?)+!$"}, "items": [{"name": "string", "price": "number"}]}
    parameters = {"formats": "chunks", "schema": {"properties": fields}, "exclude": ["re:(a+)+b$", "**a**a**a**a**b"]}
    (product.folder / "job.json").write_text(json.dumps({"url": site.url(), **parameters}))

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    done = product.run("crawl", "--job", "job.json", "-o", "out.jsonl", preexec_fn=cap_memory)
    assert "Traceback" not in done.stderr, done.stderr
    return Crawled(product, done.returncode, read_rows(product.folder / "out.jsonl"), done.stderr)


def test_each_bomb_fails_with_its_reason(crawled):
    assert crawled.failed == {path: reason for path, (_, reason) in bombs().items()}


def test_no_bomb_gets_as_far_as_the_cap(crawled):
    assert not [record for record in crawled.report["failed"] if "memory" in record["detail"]]


def test_no_bomb_is_asked_for_again(crawled, site):
    assert {path for path in site.paths if site.paths.count(path) > 1} == {"/loop"}


def test_the_other_pages_are_returned(crawled):
    assert (crawled.status, crawled.paths) == (3, ["/", *AWKWARD_PAGES, "/listed"])


def test_no_row_is_out_of_all_proportion_to_its_page(crawled):
    assert max(len(json.dumps(row)) for row in crawled.rows) < MIB


def test_sitemaps_past_a_limit_are_named(crawled, site):
    errors = {note["url"]: note["error"] for note in crawled.report["sitemaps"] if "error" in note}
    assert errors == {
        site.url("/bomb.xml.gz"): "the sitemap or feed has more than 52,428,800 bytes",
        site.url("/long-base.xml"): "the sitemap or feed has more than 67,108,864 characters of URLs",
    }


def test_a_dripping_response_times_out_and_is_not_asked_for_again(serve, product):
    site = serve({"/": page("Home", "/dripping", "/last"), "/dripping": Answer(drops()), "/last": page("Last")})
    product.scrapy("-a", f"url={site.url()}", "-s", "DOWNLOAD_TIMEOUT=4")
    report = product.report()
    assert (report["counts"]["returned"], report["failed_by_reason"]) == (2, {"timeout": 1})
    assert site.paths.count("/dripping") == 1


@pytest.mark.parametrize("path", ["/long-links", "/cloned-link"])
def test_convert_refuses_the_same_pages(site, path):
    with pytest.raises(crawlproject.PageError, match="too_large"):
        crawlproject.convert(site.routes[path], site.url(path))


def test_a_crawl_delay_of_a_day_is_refused_and_not_waited_for(serve, product):
    site = serve({"/": page("Home"), "/robots.txt": text("User-agent: *\nCrawl-delay: 86400")})
    crawled = product.crawl(site.url())
    assert (crawled.status, site.page_paths) == (1, [])
    assert "86400 s between requests" in crawled.stderr
