import signal
from contextlib import suppress

import psutil
import pytest

from tests.support.apps import built, script, shell
from tests.support.product import has_ended, path_of, read_rows, wait_until
from tests.support.shapes import Gate
from tests.support.sites import page

PATHS = [f"/page-{number}" for number in range(16)]


@pytest.fixture
def rendering(serve, product):
    """A crawl that is in the middle of its renders, and every process that it has started."""
    pages = {path: built(f"<h1>Built {path}</h1>", after_ms=400) for path in PATHS}
    site = serve({"/": built(page("Home", *PATHS)), **pages})
    process = product.start("crawl", site.url(), "-o", "pages.jsonl", start_new_session=True)
    wait_until(lambda: len(site.page_paths) > 10, 60)
    return process, psutil.Process(process.pid).children(recursive=True)


def command_of(process):
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""


@pytest.mark.parametrize("victim", ["chrom", "node"])
def test_a_browser_or_its_driver_killed_mid_crawl_loses_no_page(product, rendering, victim):
    process, helpers = rendering
    next(helper for helper in helpers if victim in helper.exe()).kill()
    assert process.wait() == 0, process.stderr.read()
    rows = read_rows(product.folder / "pages.jsonl")
    assert [path_of(row["url"]) for row in rows] == ["/", *PATHS]
    assert [row["markdown"] for row in rows[1:]] == [f"# Built {path}" for path in PATHS]
    wait_until(lambda: all(map(has_ended, helpers)))


def test_a_browser_whose_network_process_has_died_is_replaced(serve, product):
    gate = Gate()
    app = shell("", '<div id="app"></div><script src="/app.js"></script>')
    routes = {"/app": gate.before(app), "/app.js": script("app.innerHTML = '<h1>Still online</h1>'")}
    process = product.start("crawl", serve({"/": built(page("Home", "/app")), **routes}).url())
    wait_until(lambda: gate.held, 60)

    def network_processes():
        helpers = psutil.Process(process.pid).children(recursive=True)
        return {helper for helper in helpers if "NetworkService" in command_of(helper)}

    [first] = network_processes()
    first.kill()
    wait_until(lambda: network_processes() - {first})
    gate.open()
    assert "Still online" in process.communicate()[0]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_no_process_outlives_its_job(product, rendering, number, status):
    process, helpers = rendering
    assert any("chrom" in helper.name() for helper in helpers)
    process.send_signal(number)
    assert process.wait() == status
    wait_until(lambda: all(map(has_ended, helpers)))
    assert product.report()["counts"]["failed"] == 0
