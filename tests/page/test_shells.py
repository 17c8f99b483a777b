import pytest

from crawlproject.page.inspection.inspector import Inspection
from crawlproject.page.parsing import parse_page
from crawlproject.records.content import Source

BUNDLE = '<script src="/assets/index-4f2a.js"></script>'
ARTICLE = "<p>A sentence that belongs to a real article about something.</p>" * 80
MENU = "<div>" + '<a href="/x">A department of the shop</a>' * 200 + "</div>"


def hint_for(body):
    url = "https://site.test/"
    page = parse_page(Source(url, f"<title>T</title><body>{body}".encode(), "text/html"))
    return Inspection(page, []).render_hint(url, "auto")


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div>{BUNDLE}',
        f'<noscript>You need to enable JavaScript to run this app.</noscript><div id="x"></div>{BUNDLE}',
        f"<app-root>Loading…</app-root>{BUNDLE}",
        f"<nav>Home Shop</nav><h1>Shop</h1><main></main><footer>Imprint</footer>{BUNDLE}",
        '<h1>Prices</h1><ul class="rows"></ul><script>document.querySelector(".rows").innerHTML = rows</script>',
    ],
)
def test_a_shell_certainly_needs_a_browser(body):
    assert hint_for(body).is_certain


@pytest.mark.parametrize(
    "body",
    [
        f"{MENU}<main> </main>{BUNDLE}",
        f"{ARTICLE}<button>Load more</button>{BUNDLE}",
        f'<h1>Hi</h1><a href="#/a">A</a>{BUNDLE}',
    ],
)
def test_a_page_that_may_hold_more_is_rendered_but_not_lost_without_a_browser(body):
    assert not hint_for(body).is_certain


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div>',
        f"<h1>Contact</h1><p>Call us.</p>{BUNDLE}",
        f'<h1>Search</h1><div id="search-results"></div>{BUNDLE}',
        f'<img src="poster.png">{BUNDLE}',
        f'<div id="root">{ARTICLE}</div><div id="comments"></div>{BUNDLE}',
        f"<div></div><noscript>{ARTICLE[:1500]}</noscript>{BUNDLE}",
        '<h1>Hi</h1><div id="app"></div><script async src="https://www.googletagmanager.com/gtag/js"></script>',
        """<p>Short.</p><script>window.jQuery || document.write('<script src="j.js"><\\/script>')</script>""",
        '<p>Short.</p><div id="app"></div><script type="application/ld+json">{}</script>',
    ],
)
def test_a_static_page_is_no_shell_however_short(body):
    assert hint_for(body) is None


def test_an_empty_slot_for_notices_starts_no_browser():
    listing = "<p>A short listing, which has one entry and a few words about that entry.</p>" * 2
    assert hint_for(f'{listing}<div id="results"></div>{BUNDLE}').is_weak
    assert hint_for(f'{listing}<div id="messages"></div><div id="promo_top"></div>{BUNDLE}') is None
