import gzip
import itertools
import json
import ssl
from pathlib import Path

import pytest
import trustme

from tests.support.product import ROOT, read_rows, wait_until
from tests.support.shapes import Gate, star
from tests.support.sites import Answer, page, redirect


@pytest.mark.parametrize(
    ("name", "is_trusted", "status"), [("127.0.0.1", True, 0), ("127.0.0.1", False, 1), ("other.test", True, 1)]
)
def test_tls_needs_a_trusted_certificate_for_the_right_host(serve, product, tmp_path, name, is_trusted, status):
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    product.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    site = serve(star(1), tls=context)
    crawled = product.crawl(site.url())
    assert (crawled.status, len(crawled.rows), bool(site.hits)) == ((1, 0, False) if status else (0, 2, True))
    assert ("certificate" in crawled.stderr) == bool(status)


def test_oversized_and_broken_bodies_fail_only_their_own_page(serve, product, tmp_path):
    zipped = {"Content-Encoding": "gzip"}
    routes = {
        "/big": Answer(b"a " * 2**20),
        "/endless": Answer(itertools.repeat(b"<p>more</p>" * 1000)),
        "/bomb": Answer(gzip.compress(b" " * 2**25), headers=zipped),
        "/not-gzip": Answer(page("Plain"), headers=zipped),
        "/empty": Answer(),
        "/video": Answer(itertools.repeat(bytes(10_000)), content_type="video/mp4"),
        "/zipped": Answer(gzip.compress(page("Zipped").encode()), headers=zipped),
        "/long-header": Answer(page("Long header"), headers={"X-Policy": "a" * 20_000}),
    }
    site = serve({"/": page("Home", *routes), **routes})
    done = product.scrapy("-a", f"url={site.url()}", "-s", "DOWNLOAD_MAXSIZE=1000000", "-O", tmp_path / "out.jsonl")
    assert done.returncode == 3
    assert [row["title"] for row in read_rows(tmp_path / "out.jsonl")] == ["Home", "Zipped", "Long header"]
    report = product.report()
    assert report["failed_by_reason"] == {"too_large": 3, "bad_response": 1, "empty_page": 1}
    assert report["skipped_by_reason"] == {"file_type": 1}


def test_a_private_port_that_was_not_named_is_reached_only_with_allow_net(serve, product):
    other = serve({"/linked": page("Linked"), "/target": page("Target")})
    site = serve({"/": page("Home", other.url("/linked"), "/away"), "/away": redirect(other.url("/target"))})
    crawled = product.crawl(site.url(), scope="any")
    assert crawled.skipped == {other.url("/linked"): "private_address", "/away": "private_address"}
    assert other.paths == []
    assert product.crawl(site.url(), scope="any", allow_net="127.0.0.1/32").paths == ["/", "/linked", "/target"]


def test_resume_with_allow_net_fetches_what_was_refused(serve, product):
    other = serve({"/": page("Other")})
    site = serve({"/": page("Home", other.url())})
    product.crawl(site.url(), scope="any")
    done = product.run("resume", "last", "--allow-net", "127.0.0.1/32")
    assert [json.loads(line)["title"] for line in done.stdout.splitlines()] == ["Home", "Other"]


def test_redirects_of_the_start_page_and_of_robots_txt_reach_no_other_private_port(serve, product):
    other = serve(star(1))
    site = serve({"/": redirect(other.url()), "/robots.txt": redirect(other.url("/robots.txt"))})
    crawled = product.crawl(site.url())
    assert (crawled.status, other.paths) == (1, [])
    assert "private address" in crawled.stderr


def test_a_proxy_in_the_environment_is_not_used_for_this_machine(serve, product):
    proxy, site = serve(), serve(star(1))
    product.environment |= {"http_proxy": proxy.origin, "all_proxy": proxy.origin, "no_proxy": "", "NO_PROXY": ""}
    assert (len(product.crawl(site.url()).rows), proxy.paths) == (2, [])


def test_a_crawl_listens_on_nothing_and_connects_only_to_the_site(serve, product):
    gate = Gate()
    site = serve({"/": Answer(page("Home", "/a"), headers={"Set-Cookie": "a=1"}), "/a": gate.before(page("A"))})
    process = product.start("crawl", "site", "-a", f"url={site.url()}", module="scrapy", cwd=ROOT)
    wait_until(lambda: gate.held)
    folder = Path("/proc", str(process.pid))
    ours = {str(link.readlink()) for link in (folder / "fd").iterdir() if link.is_symlink()}
    tables = [folder / "net" / name for name in ("tcp", "tcp6", "udp", "udp6")]
    sockets = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
    gate.open()
    assert {fields[2] for fields in sockets if f"socket:[{fields[9]}]" in ours} == {f"0100007F:{site.port:04X}"}
    assert process.wait() == 0
