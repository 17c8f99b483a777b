import csv
import gzip
import json
from xml.etree import ElementTree

from tests.support.product import ROOT, read_rows
from tests.support.shapes import star
from tests.support.sites import page

AWKWARD = '=SUM(1) "café" <&> 日本語'


def test_every_feed_format_holds_the_same_rows(serve, product, tmp_path):
    site = serve({**star(2), "/ba": page(AWKWARD, body="<p>a\x01b\u2028c</p><pre>one,\n two</pre>")})
    feeds = [part for kind in ("jsonl", "json", "csv", "xml") for part in ("-O", tmp_path / f"out.{kind}")]
    done = product.scrapy("-a", f"url={site.url()}", "-a", "formats=markdown,links", *feeds)
    assert (done.returncode, done.stdout) == (0, "")
    rows = read_rows(tmp_path / "out.jsonl")
    assert [row["title"] for row in rows] == ["Page /", AWKWARD, "Page /ce"]
    assert json.loads((tmp_path / "out.json").read_bytes()) == rows
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        table = list(csv.DictReader(file))
    assert [line["markdown"] for line in table] == [row["markdown"] for row in rows]
    assert json.loads(table[0]["links"]) == rows[0]["links"]
    assert not table[1]["title"].startswith("=")
    items = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert [item.findtext("title") for item in items] == [row["title"] for row in rows]


def test_a_row_has_the_contract_s_keys_and_one_for_each_format(serve, product):
    site = serve(star(1))
    common = {"url", "status", "http_status", "title", "depth", "parent_url", "metadata", "fetched_with", "proxied"}
    assert set(product.crawl(site.url(), formats="none").rows[0]) == common
    row = product.crawl(site.url(), formats="markdown,html,text,links", markdown_engine="markdownify").rows[0]
    assert set(row) == common | {"markdown", "html", "text", "links"}
    assert (row["http_status"], row["fetched_with"], row["proxied"], row["parent_url"]) == (200, "http", False, None)
    assert (row["markdown"].splitlines()[0], row["links"]) == ("# Page /", [site.url("/ba")])


def test_a_feed_on_standard_output_holds_rows_alone(serve, product):
    done = product.scrapy("-a", f"url={serve(star(2)).url()}", "-o", "-:json")
    assert (done.returncode, len(json.loads(done.stdout))) == (0, 3)


def test_a_feed_whose_reader_has_enough_stops_the_job_quietly(serve, product):
    arguments = ("-a", f"url={serve(star(600)).url()}", "-a", "delay=0.02", "-o", "-:jsonl")
    process = product.start("crawl", "site", *arguments, module="scrapy", cwd=ROOT)
    process.stdout.readline()
    process.stdout.close()
    assert "Error" not in process.stderr.read()
    assert (process.wait(), product.report()["status"]) == (0, "stopped")


def test_appending_keeps_other_jobs_rows_when_one_resumes(serve, product, tmp_path):
    first, second, output = serve(star(3)), serve(star(1)), tmp_path / "out.jsonl"
    product.scrapy("-a", f"url={first.url()}", "-a", "max_pages=2", "-o", output)
    job = product.report()["id"]
    product.scrapy("-a", f"url={second.url()}", "-o", output)
    product.run("resume", job, "--max-pages", 10)
    expected = [*map(second.url, second.routes), *map(first.url, first.routes)]
    assert [row["url"] for row in read_rows(output)] == expected


def test_a_feed_s_fields_batches_and_compression_work(serve, product, tmp_path):
    feeds = {
        str(tmp_path / "part-%(batch_id)d.jsonl"): {"format": "jsonl", "batch_item_count": 2, "fields": ["depth"]},
        str(tmp_path / "all.jsonl.gz"): {
            "format": "jsonl",
            "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"],
        },
    }
    done = product.scrapy("-a", f"url={serve(star(2)).url()}", "-s", f"FEEDS={json.dumps(feeds)}")
    assert done.returncode == 0, done.stderr
    assert [read_rows(path) for path in sorted(tmp_path.glob("part-*"))] == [
        [{"depth": 0}, {"depth": 1}],
        [{"depth": 1}],
    ]
    assert gzip.decompress((tmp_path / "all.jsonl.gz").read_bytes()).count(b"\n") == 3


def test_scrapy_s_shell_works_in_the_project(serve, product):
    site = serve({"/": page("Home")})
    done = product.run("shell", site.url(), "-c", "response.css('title::text').get()", module="scrapy", cwd=ROOT)
    assert (done.stdout, done.stderr) == ("Home\n", "")
