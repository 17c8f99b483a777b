import asyncio
import os
import socket
import time

import pytest

from crawlproject.net.addresses import AddressPolicy
from crawlproject.net.proxy.environment import EnvironmentProxies
from crawlproject.net.targets import Targets
from crawlproject.records.errors import PageError
from crawlproject.urls import split
from tests.net.stand_ins import use_variables
from tests.support.environment import clean_environment


def proxy_for(url):
    proxy = EnvironmentProxies().proxy_for(split(url))
    return proxy and proxy.curl_url


@pytest.mark.parametrize(
    ("variables", "for_http", "for_https"),
    [
        ({"HTTPS_PROXY": "a:1"}, None, "http://a:1"),
        ({"HTTP_PROXY": "http://me:p%40ss@a:1/"}, "http://me:p%40ss@a:1", None),
        ({"HTTP_PROXY": "a:1", "REQUEST_METHOD": "GET"}, None, None),
        ({"https_proxy": "a:1", "HTTPS_PROXY": "b:2", "ALL_PROXY": "socks5://c"}, "socks5h://c:1080", "http://a:1"),
        ({"https_proxy": "", "HTTPS_PROXY": " https://b:2\r"}, None, "https://b:2"),
        ({"all_proxy": "a:1", "NO_PROXY": "*"}, None, None),
    ],
)
def test_each_scheme_has_its_variable(monkeypatch, variables, for_http, for_https):
    use_variables(monkeypatch, **variables)
    assert (proxy_for("http://site.test/"), proxy_for("https://site.test/")) == (for_http, for_https)


def test_no_proxy_and_this_machine_are_exempt(monkeypatch):
    use_variables(
        monkeypatch, ALL_PROXY="a:1", no_proxy="One.test, .two.test *.three.test,,four.test:81,10.0.0.0/8,[fd00::1]"
    )
    exempt = "one.test www.one.test two.test a.three.test four.test:81 10.2.3.4 [fd00::1]:81 one.test."
    for host in [*exempt.split(), "localhost:11434", "a.localhost", "127.0.0.2", "[::1]", "0.0.0.0"]:
        assert proxy_for(f"http://{host}/") is None, host
    for host in ("none.test", "one.test.other.test", "four.test", "11.0.0.1", "[fd00::2]", "notlocalhost"):
        assert proxy_for(f"http://{host}/") == "http://a:1", host


def test_a_variable_that_is_no_proxy_is_named_and_not_shown(monkeypatch):
    use_variables(monkeypatch, HTTPS_PROXY="socks4://me:hush@a:1")
    with pytest.raises(PageError, match="HTTPS_PROXY is not a proxy") as raised:
        proxy_for("https://site.test/")
    assert "hush" not in str(raised.value)
    assert proxy_for("https://localhost/") is None


def test_a_name_server_that_never_answers_is_not_waited_for_by_every_request(monkeypatch):
    clock, asked = [0], []

    def time_out(host, *arguments, **options):
        asked.append(host)
        clock[0] += 10
        raise socket.gaierror

    async def crawl():
        targets = Targets(AddressPolicy([]))
        for _ in range(10):
            await asyncio.gather(*(targets.check_for_proxy("site.test", 443) for _ in range(8)))
            clock[0] += 5

    monkeypatch.setattr(socket, "getaddrinfo", time_out)
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    asyncio.run(crawl())
    assert asked == ["site.test"]


def test_the_tests_do_not_inherit_this_machines_settings(monkeypatch):
    names = ["https_proxy", "ALL_PROXY", "NO_PROXY", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "CRAWLPROJECT_DATABASE_URL"]
    assert not os.environ.keys() & names
    use_variables(monkeypatch, **dict.fromkeys([*names, "CRAWLPROJECT_TEST_DATA"], "x"))
    assert clean_environment().keys() & {*names, "CRAWLPROJECT_TEST_DATA"} == {"CRAWLPROJECT_TEST_DATA"}
