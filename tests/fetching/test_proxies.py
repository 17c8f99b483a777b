import itertools
import re
import resource

import pytest

from crawlproject.net.proxy.proxies import read_proxies
from crawlproject.records.errors import InvalidParameterError
from tests.net.stand_ins import ForwardProxy
from tests.support.apps import built, script, shell
from tests.support.product import path_of
from tests.support.shapes import word
from tests.support.sites import Answer, page, sitemap, text

PATHS = [f"/page-{number}" for number in range(20)]
DIRECT = "127.0.0.1"


def is_chrome(hit):
    return "Chrome" in hit.headers["user-agent"]


def plain_routes():
    return {"/": page("Home", *PATHS), **{path: page(path) for path in PATHS}}


@pytest.mark.parametrize("is_secure", [False, True])
def test_with_proxy_always_nothing_goes_direct(serve, product, tinyproxy, tls, is_secure):
    proxy = tinyproxy(password="proxy-secret")
    product.environment |= {"CRAWLPROJECT_PROXIES": proxy.url, "no_proxy": "*"}
    site = serve(tls=tls if is_secure else None)
    site.routes |= {
        "/": page("Home", "/app"),
        "/app": shell("", '<div id="app"></div><script src="/app.js"></script>'),
        "/app.js": script("app.innerHTML = '<h1>Rendered through a proxy</h1>'"),
        "/robots.txt": text(f"Sitemap: {site.url('/sitemap-1.xml')}"),
        "/sitemap-1.xml": sitemap(site.url("/listed")),
        "/listed": page("Listed"),
    }
    crawled = product.crawl(site.url(), "--verbose", proxy="always")
    assert [(path, row["proxied"]) for path, row in crawled.by_path.items()] == [
        ("/", True),
        ("/app", True),
        ("/listed", True),
    ]
    assert crawled.by_path["/app"]["markdown"] == "# Rendered through a proxy"
    assert {hit.peer for hit in site.hits} == {proxy.address}
    assert not any("proxy-authorization" in hit.headers for hit in site.hits)
    assert "proxy-secret" not in crawled.stderr + str(crawled.report)


def test_proxies_are_used_only_where_the_site_blocks(serve, product, tinyproxy, no_browser):
    product.environment["CRAWLPROJECT_PROXIES"] = tinyproxy().url
    routes = plain_routes() | {"/page-7": lambda hit: Answer("Go away", 403) if hit.peer == DIRECT else page("Seven")}
    site = serve(routes)
    crawled = product.crawl(site.url())
    assert crawled.paths == ["/", *PATHS]
    assert [path for path, row in crawled.by_path.items() if row["proxied"]] == ["/page-7"]
    assert product.crawl(site.url(), proxy="never").failed == {"/page-7": "http_error"}


def test_a_blocked_address_moves_the_site_to_a_proxy_that_gets_in(serve, product, tinyproxy, no_browser):
    banned, good = tinyproxy(), tinyproxy()
    product.environment["CRAWLPROJECT_PROXIES"] = f"{banned.url},{good.url}"
    routes = plain_routes() | {"/robots.txt": text("User-agent: *\nDisallow: /page-3")}
    site = serve(fallback=lambda hit: routes.get(hit.path) if hit.peer == good.address else Answer("Banned", 403))
    crawled = product.crawl(site.url())
    assert crawled.paths == ["/", *(path for path in PATHS if path != "/page-3")]
    assert {(row["fetched_with"], row["proxied"]) for row in crawled.rows} == {("http", True)}
    assert len([hit for hit in site.hits if hit.path in PATHS and hit.peer != good.address]) <= 5


def test_proxies_rotate_and_those_that_fail_rest(serve, product, tinyproxy, closed_port):
    first, second, locked = tinyproxy(), tinyproxy(), tinyproxy(password="right")
    entries = [f"127.0.0.1:{closed_port}", first.url, locked.url.replace("right", "wrong"), second.url]
    (product.folder / "proxies.txt").write_text("\n".join(entries))
    product.environment["CRAWLPROJECT_PROXIES"] = str(product.folder / "proxies.txt")
    site = serve(plain_routes())
    assert product.crawl(site.url(), proxy="always", concurrency=1).paths == ["/", *PATHS]
    peers = [hit.peer for hit in site.hits if hit.path in PATHS]
    assert (peers.count(first.address), peers.count(second.address)) == (10, 10)
    assert locked.log.read_text().count("GET http") == 1


@pytest.mark.parametrize("user", ["me", "me-session-{session}"])
def test_a_gateways_blocked_exits_lose_no_page(serve, product, tls, no_browser, user):
    """Its first three exits are blocked, and then two in five. An exit lasts as long as its connection or session."""
    sessions = {}

    def exit_for(number, name):
        number = sessions.setdefault(name, len(sessions)) if "session" in name else number
        return "127.0.0.2" if number < 3 or number % 5 < 2 else "127.0.0.3"

    routes = plain_routes() | {"/robots.txt": text("User-agent: *\nDisallow: /page-3"), "/page-7": Answer("No", 403)}
    site = serve(fallback=lambda hit: routes.get(hit.path) if hit.peer == "127.0.0.3" else Answer("No", 403), tls=tls)
    with ForwardProxy({"127.0.0.1": site}, "hush", exit_for) as gateway:
        product.environment["CRAWLPROJECT_PROXIES"] = f"http://{user}:hush@{gateway.address}"
        crawled = product.crawl(site.url(), proxy="always")
    assert crawled.paths == ["/", *(path for path in PATHS if path not in ("/page-3", "/page-7"))]
    assert (crawled.failed, site.paths.count("/page-7")) == ({"/page-7": "http_error"}, 12)
    assert all(re.fullmatch(user.replace("{session}", r"\d{8}"), name) for name in gateway.users)
    if sessions:
        assert {hit.peer for hit in site.hits if hit.path in PATHS and hit.path != "/page-7"} == {"127.0.0.3"}


def test_pages_that_forbid_everyone_soon_cost_a_plain_proxy_only_one_more_try(serve, product, tinyproxy, no_browser):
    product.environment["CRAWLPROJECT_PROXIES"] = tinyproxy().url
    site = serve(plain_routes() | dict.fromkeys(PATHS, Answer("No", 403)))
    product.crawl(site.url(), proxy="always", concurrency=1)
    assert [site.paths.count(path) for path in PATHS[4:]] == [2] * 16


def test_stealth_rotates_through_more_proxies_than_the_process_may_open_files(serve, product):
    pages = {f"/{word(number)}": page(word(number)) for number in range(150)}
    pages["/"] = page("Home", *pages)
    # It stands in for the proxies too, so it is asked for whole URLs.
    site = serve(fallback=lambda hit: pages.get(path_of(hit.path)) if is_chrome(hit) else Answer("No", 403))
    product.environment["CRAWLPROJECT_PROXIES"] = " ".join(f"127.0.0.1:{site.port}:user{n}:pw" for n in range(200))
    arguments = ["crawl", site.url(), "--proxy=always", "--stealth", "--render=never", "--concurrency=4"]
    done = product.run(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 151)


def test_stealth_sends_each_secure_request_through_the_proxy_whose_turn_it_is(serve, product, tinyproxy, tls):
    first, second = tinyproxy(), tinyproxy()
    product.environment["CRAWLPROJECT_PROXIES"] = f"{first.url} {second.url}"
    site = serve(fallback=lambda hit: plain_routes().get(hit.path) if is_chrome(hit) else Answer("No", 403), tls=tls)
    assert len(product.crawl(site.url(), proxy="always", stealth=True, render="never", concurrency=1).rows) == 21
    assert {hit.peer for hit in site.hits if hit.path in PATHS and is_chrome(hit)} == {first.address, second.address}


def test_when_every_proxy_is_down_the_job_fails_and_does_not_go_direct(serve, product, closed_port):
    product.environment["CRAWLPROJECT_PROXIES"] = f"http://user:hidden@127.0.0.1:{closed_port}"
    site = serve(plain_routes())
    crawled = product.crawl(site.url(), proxy="always")
    assert (crawled.status, site.hits) == (1, [])
    assert f"proxy 127.0.0.1:{closed_port} failed" in crawled.stderr
    assert "hidden" not in crawled.stderr


@pytest.mark.parametrize("setting", ["me:hush@proxy.example", "proxy.example:0", "~nobody-at-all/proxies", "huge.csv"])
def test_a_setting_that_is_neither_a_list_nor_a_file_of_proxies_is_refused(tmp_path, monkeypatch, setting):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "huge.csv").write_text("host,port\n" + "a" * 200_000)
    with pytest.raises(InvalidParameterError) as raised:
        read_proxies(setting)
    assert "hush" not in str(raised.value)


def test_a_proxy_file_may_have_a_time_in_its_name(tmp_path):
    (tmp_path / "10:30.txt").write_text("proxy.example:80")
    assert list(map(str, read_proxies(str(tmp_path / "10:30.txt")))) == ["proxy.example:80"]


def test_proxy_country_uses_only_that_countrys_proxies(serve, product, tinyproxy):
    american, german = tinyproxy(), tinyproxy()
    product.environment["CRAWLPROJECT_PROXIES"] = f"{american.url}#us {german.url}#DE"
    site = serve(plain_routes())
    assert len(product.crawl(site.url(), proxy_country="de").rows) == 21
    assert {hit.peer for hit in site.hits} == {german.address}
    refused = product.crawl(site.url(), proxy_country="fr")
    assert refused.status == 2 and "tags: de, us" in refused.stderr


def test_a_429_changes_the_pace_and_not_the_proxy(serve, product, tinyproxy):
    product.environment["CRAWLPROJECT_PROXIES"] = f"{tinyproxy().url} {tinyproxy().url}"
    answers = itertools.cycle([Answer("Unusual traffic", 429), Answer("Unusual traffic", 429), page("Home")])
    site = serve({"/": lambda _: next(answers)})
    for mode in ("auto", "always"):
        site.hits.clear()
        assert product.crawl(site.url(), proxy=mode).rows[0]["proxied"] == (mode == "always")
        assert len({hit.peer for hit in site.hits if hit.path == "/"}) == 1


@pytest.mark.parametrize("mode", ["never", "always"])
def test_the_address_policy_holds_in_the_browser_and_before_a_proxy(serve, product, tinyproxy, mode):
    product.environment["CRAWLPROJECT_PROXIES"] = tinyproxy().url
    other = serve(fallback=Answer("private", headers={"Access-Control-Allow-Origin": "*"}))
    reach = (
        f"<script src='{other.url('/script')}'></script><script>fetch('{other.url('/fetch')}'); fetch('/bounce');"
        f"new WebSocket('ws://127.0.0.1:{other.port}/socket');"
        f"new Worker(URL.createObjectURL(new Blob([`fetch('{other.url('/worker')}')`])))</script><div id='app'></div>"
    )
    site = serve(
        {
            "/": built(page("Home", other.url("/link"), "/leaves"), after_ms=300, body=reach),
            "/bounce": Answer(status=302, headers={"Location": other.url("/redirect")}),
            "/leaves": shell(f"location = '{other.url('/navigation')}'"),
        }
    )
    crawled = product.crawl(site.url(), scope="any", proxy=mode)
    assert crawled.paths == ["/"]
    assert crawled.skipped == {other.url("/link"): "private_address", "/leaves": "private_address"}
    assert other.hits == []
    product.crawl(site.url(), "--allow-net", "127.0.0.1/32", depth=0, proxy=mode)
    assert {"/script", "/fetch", "/redirect", "/socket", "/worker"} <= set(other.paths)
