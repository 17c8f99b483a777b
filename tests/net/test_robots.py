import pytest

from crawlproject.net.robots import MAX_ROBOTS_BYTES, RobotsRules
from tests.support.repetitive_inputs import robots_files

SITE = "https://example.com"


def rules(text):
    return RobotsRules(text if isinstance(text, bytes) else text.encode(), "crawlproject")


@pytest.mark.parametrize("body", [b"", b"<html><body>Not found</body></html>", bytes(range(256)), b"Disallow: /"])
def test_a_file_without_groups_allows_everything(body):
    found = rules(body)
    assert (found.allows(f"{SITE}/a"), found.crawl_delay, found.sitemaps) == (True, 0, [])


@pytest.mark.parametrize(
    ("name", "is_us"),
    [
        ("crawlproject", True),
        ("CrawlProject", True),
        ("crawlproject/1.0 (+https://example.com)", True),
        ("*", True),
        ("crawl", False),
        ("project", False),
        ("crawlproject-news", False),
        ("*bot", False),
        ("", False),
    ],
)
def test_a_group_binds_only_the_whole_product_token(name, is_us):
    assert rules(f"User-agent: {name}\nDisallow: /").allows(f"{SITE}/a") is not is_us


def test_our_groups_are_merged_and_replace_the_general_one():
    found = rules(
        "User-agent: crawlproject\nDisallow: /a\nUser-agent: *\nDisallow: /\nCrawl-delay: 9\n"
        "User-agent: other\nUser-agent: CRAWLPROJECT/2\nDisallow: /b"
    )
    assert [found.allows(SITE + path) for path in ("/a", "/b", "/c")] == [False, False, True]
    assert found.crawl_delay == 0


@pytest.mark.parametrize("ours", ["", "Disallow:"])
def test_an_empty_group_of_ours_allows_everything(ours):
    assert rules(f"User-agent: *\nDisallow: /\nUser-agent: crawlproject\n{ours}").allows(f"{SITE}/a")


def test_other_records_do_not_split_a_group():
    found = rules("User-agent: crawlproject\nSitemap: /s.xml\nContent-Signal: search=yes\nUser-agent: b\nDisallow: /")
    assert not found.allows(f"{SITE}/a")


def test_a_group_with_only_a_delay_does_not_take_the_next_groups_rules():
    found = rules("User-agent: *\nCrawl-delay: 2\n\nUser-agent: badbot\nDisallow: /")
    assert (found.allows(f"{SITE}/a"), found.crawl_delay) == (True, 2)


@pytest.mark.parametrize(
    ("path", "allowed"),
    [
        ("/shop/", False),
        ("/shop/open/a", True),
        ("/a.pdf", False),
        ("/a.pdf?page=2", True),
        ("/list?x=1&sort=up", False),
        ("/caf%C3%A9", False),
        ("/tie", True),
    ],
)
def test_the_longest_match_wins(path, allowed):
    found = rules(
        "User-agent: *\nDisallow: /shop/ # closed\nAllow: /shop/open\nDisallow: /*.pdf$\nDisallow: /*?*sort=\n"
        "Disallow: /café\nDisallow: /tie\nAllow: /tie"
    )
    assert found.allows(SITE + path) is allowed


def test_robots_txt_itself_is_always_allowed():
    found = rules("User-agent: *\nDisallow: /")
    assert found.allows(f"{SITE}/robots.txt")
    assert not found.allows(f"{SITE}/a/robots.txt")


@pytest.mark.parametrize("newline", ["\n", "\r", "\r\n"])
def test_a_byte_order_mark_and_any_line_ending_are_read(newline):
    assert not rules(f"\ufeffUser-agent: *{newline}Disallow: /a{newline}").allows(f"{SITE}/a")


def test_bytes_that_are_not_utf8_cost_no_rule():
    assert not rules(b"# caf\xe9 \xc2\x85 Allow: /a\nUser-agent: *\nDisallow: /a").allows(f"{SITE}/a")


@pytest.mark.parametrize(
    ("value", "delay"), [("2", 2), ("0.5", 0.5), ("", 0), ("soon", 0), ("-1", 0), ("nan", 0), ("inf", 0)]
)
def test_crawl_delay(value, delay):
    assert rules(f"User-agent: *\nCrawl-delay: {value}").crawl_delay == delay


def test_sitemaps_come_as_written_from_any_group():
    found = rules("Sitemap: /a.xml\nUser-agent: other\nsitemap:https://example.com/B.xml\nSitemap:")
    assert found.sitemaps == ["/a.xml", "https://example.com/B.xml"]


def test_reading_stops_at_the_last_whole_line_within_the_limit():
    head = b"User-agent: *\nDisallow: /early\n#".ljust(MAX_ROBOTS_BYTES - len(b"\nDisallow: /"), b"x")
    found = rules(head + b"\nDisallow: /cut\nDisallow: /late\n")
    assert [found.allows(SITE + path) for path in ("/early", "/cut", "/late")] == [False, True, True]


REPETITIVE = robots_files(20_000)


@pytest.mark.parametrize("body", REPETITIVE.values(), ids=REPETITIVE)
def test_a_long_path_passes_a_file_of_rules_that_nearly_match(body):
    assert rules(body).allows(f"{SITE}/{'a' * 100_000}")
