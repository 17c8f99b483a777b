import json

from tests.support.product import read_rows
from tests.support.shapes import star


def test_export_writes_the_rows_again_without_the_site(finished, tmp_path):
    site, product = finished
    request_count = len(site.hits)
    assert product.run("export", "last", "-o", tmp_path / "out.jsonl").returncode == 0
    rows = read_rows(tmp_path / "out.jsonl")
    assert [row["url"] for row in rows] == [site.url(path) for path in ("/blog/a", "/blog/moved", "/blog/new/")]
    printed = product.run("export", "last", "-o", "-")
    assert list(map(json.loads, printed.stdout.splitlines())) == rows
    assert printed.stderr == "Wrote 3 pages to standard output.\n"
    assert product.run("export", "last", "-o", f"{tmp_path}/pages/").returncode == 0
    assert (len(list((tmp_path / "pages").rglob("*.md"))), len(site.hits)) == (3, request_count)


def test_stop_leaves_a_finished_job_as_it_is(finished):
    _, product = finished
    assert product.run("stop", "last").returncode == 0
    assert product.report()["status"] == "completed"


def test_resume_refuses_a_limit_below_what_the_job_has(finished):
    _, product = finished
    done = product.run("resume", "last", "--max-pages", 2)
    assert (done.returncode, done.stderr) == (2, "error: max_pages: the job has 6 already; give at least that\n")


def test_delete_removes_one_job_and_keeps_the_others_and_the_output(serve, product):
    site = serve(star(2))
    kept = product.crawl(site.url())
    product.crawl(site.url("/ba"), "-o", "out.jsonl")
    assert product.run("delete", "last").returncode == 0
    assert list(map(json.loads, product.run("export", "last").stdout.splitlines())) == kept.rows
    assert len(read_rows(product.folder / "out.jsonl")) == 1
