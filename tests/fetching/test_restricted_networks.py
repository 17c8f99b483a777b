"""Machines with a proxy for their only way out, authorities of their own, or few open files."""

import resource
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.net.certificates import Certificate
from tests.net.stand_ins import ForwardProxy
from tests.support.apps import script, shell
from tests.support.shapes import word
from tests.support.sites import Answer, page, sitemap, text


@pytest.mark.parametrize("browser", ["chromium-headless-shell", "chromium"])
def test_a_whole_crawl_goes_through_https_proxy_under_a_private_authority(serve, product, browser):
    """No name resolves here. Both hosts leave out their intermediate, and only the browser asks the second."""
    root = Certificate("Root")
    middles = {name: Certificate(f"For {name}", root) for name in ("site", "cdn")}
    hosts = {
        f"{name}.test": serve(tls=Certificate(f"{name}.test", middle, f"http://ca.test/{name}").server_context())
        for name, middle in middles.items()
    }
    hosts["ca.test"] = serve({f"/{name}": Answer(middle.der) for name, middle in middles.items()})
    hosts["stranger.test"] = serve(tls=Certificate("stranger.test").server_context(root))
    hosts["cdn.test"].routes["/app.js"] = script("app.innerHTML = '<h1>Rendered</h1>'")
    private = ["https://10.0.0.1/", "https://wiki.corp/"]
    scripts = "".join(f'<script src="{url}app.js"></script>' for url in ["https://cdn.test/", *private])
    hosts["site.test"].routes |= {
        "/robots.txt": text("User-agent: *\nDisallow: /closed\nSitemap: https://site.test/map.xml"),
        "/map.xml": sitemap("https://site.test/listed"),
        "/": page("Home", "/app", "/closed", *private),
        "/app": shell("", f'<div id="app"></div>{scripts}<script src="https://stranger.test/app.js"></script>'),
        "/listed": page("Listed"),
    }
    (product.folder / "root.pem").write_bytes(root.pem)
    with ForwardProxy(hosts, "hush") as proxy, TemporaryDirectory() as temporary:
        product.environment |= {
            "HTTPS_PROXY": f"http://me:hush@{proxy.address}",
            "REQUESTS_CA_BUNDLE": str(product.folder / "root.pem"),
            "CRAWLPROJECT_BROWSER": shutil.which(browser) or "",
            "TMPDIR": temporary,
        }
        crawled = product.crawl("https://site.test/", "--verbose", scope="any")
        assert not list(Path(temporary).glob("crawlproject-*"))
    assert crawled.paths == ["/", "/app", "/listed"]
    assert crawled.by_path["/app"]["markdown"] == "# Rendered"
    assert crawled.skipped == {"/closed": "robots_txt", **dict.fromkeys(private, "private_address")}
    assert (set(proxy.hosts), hosts["stranger.test"].hits) == (set(hosts), [])
    assert "hush" not in crawled.stderr + str(crawled.report)


def test_a_crawl_of_many_hosts_stays_within_the_limit_on_open_files(serve, product):
    site = serve({"/": lambda hit: Answer(page(hit.headers["host"].partition(".")[0]), delay=0.05)})
    urls = [f"http://{word(number)}.localhost:{site.port}/" for number in range(150)]
    (product.folder / "urls.txt").write_text("\n".join(urls))
    limit = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 80))  # noqa: E731
    done = product.run("crawl", "--urls", "urls.txt", "--depth=0", "--verbose", preexec_fn=limit)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 150), done.stderr
    assert "too_many_open_files" not in done.stderr
