import pytest

from crawlproject.net.proxy.pool import ProxyPool
from crawlproject.net.proxy.proxies import Proxy, read_proxies
from crawlproject.records.errors import InvalidParameterError

FIRST = Proxy("http", "one.example", 8080, "me", "p@ss", "us")
SECOND = Proxy("socks5", "two.example", 1080)


@pytest.mark.parametrize(
    "setting",
    [
        "http://me:p%40ss@one.example:8080#us,socks5://two.example",
        "me:p@ss@one.example:8080 US\nsocks5h://two.example:1080",
        "one.example:8080:me:p@ss#us socks5://two.example:1080/",
        '["us=http://me:p%40ss@one.example:8080", "socks5://two.example"]',
        ["http://me:p%40ss@one.example:8080?country=us", "socks5://two.example"],
    ],
)
def test_proxies_are_read_as_vendors_and_people_write_them(setting):
    assert read_proxies(setting) == [FIRST, SECOND]


def test_a_proxy_file_may_have_comments_a_heading_and_windows_line_ends(tmp_path):
    text = (
        "# Ours\r\nproxy,country\r\n\r\nhttp://me:p%40ss@one.example:8080,us\r\nsocks5://two.example  # the spare\r\n"
    )
    (tmp_path / "proxies.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_proxies(str(tmp_path / "proxies.csv")) == [FIRST, SECOND]


@pytest.mark.parametrize(
    "text",
    [
        "Country,Proxy,Notes\nus,me:p@ss@one.example:8080,no\n,socks5://two.example,it is slow",
        "sep=;\nOur proxies\nIP;Port;Protocol;Username;Password;Country\none.example;8080;HTTP;me;p@ss;US\n"
        ";;;;;\ntwo.example;1080;socks5;;;",
    ],
)
def test_a_spreadsheet_of_proxies_is_read_by_its_headings(tmp_path, text):
    (tmp_path / "proxies.csv").write_text(text)
    assert read_proxies(str(tmp_path / "proxies.csv")) == [FIRST, SECOND]


@pytest.mark.parametrize("text", ["", "# None yet", "proxy,country"])
def test_a_file_without_proxies_is_refused(tmp_path, text):
    (tmp_path / "proxies.csv").write_text(text)
    with pytest.raises(InvalidParameterError, match="is empty"):
        read_proxies(str(tmp_path / "proxies.csv"))


@pytest.mark.parametrize("entry", ["ftp://me:hush@one.example:21", "http://me:hush@one.example:99999", "me:hush@:80"])
def test_a_bad_entry_is_named_by_its_number_alone(entry):
    with pytest.raises(InvalidParameterError, match="entry 2 is not a proxy") as raised:
        read_proxies(f"two.example:1 {entry}")
    assert "hush" not in str(raised.value)


def test_a_session_lasts_until_another_gets_in_where_it_was_blocked():
    pool = ProxyPool(read_proxies("gateway.example:1:me:secret_session-{session}"))
    first = pool.pick("strict.example")
    second = pool.pick("strict.example", avoiding=(first,))
    assert pool.pick("strict.example").login == first.login != second.login
    for proxy in (second, first):
        pool.worked(proxy, "strict.example")
    assert (pool.pick("strict.example"), pool.pick("kind.example")) == (second, first)


def test_a_proxy_that_one_site_blocks_still_serves_others():
    pool = ProxyPool([FIRST, SECOND])
    pool.rest(FIRST, "strict.example")
    assert {pool.pick("strict.example") for _ in range(4)} == {SECOND}
    assert {pool.pick("kind.example") for _ in range(4)} == {FIRST, SECOND}
