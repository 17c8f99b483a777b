import pytest
from playwright.sync_api import expect

from tests.dashboard.controls import button
from tests.dashboard.shop import product
from tests.support.provision import npm_script
from tests.support.sites import page as html_page

_FIND_FAULTS = """async (options) => (await axe.run({ ...options, resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""
# The rules whose outcome depends on colours or on width.
_OF_APPEARANCE = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}


def assert_usable(page):
    """On a light desktop, and on a dark phone."""
    page.evaluate(npm_script("axe-core").read_text())
    for width, scheme, options in ((360, "dark", _OF_APPEARANCE), (1280, "light", {})):
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(_FIND_FAULTS, options) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize(
    "path",
    [
        "/jobs",
        "JOB?q=pot",
        "JOB/data",
        "JOB/how?url=/gone",
        "JOB/deliveries",
        "JOB/find?url=SHOP/notes.md",
    ],
)
def test_a_page_is_usable(tab, crawled, shop, path):
    assert tab.goto(path.replace("JOB", crawled).replace("SHOP", shop.origin)).ok
    assert_usable(tab)


def test_the_changes_are_usable(tab, server, serve):
    site = serve({"/": html_page("Home", "/pot", "/old"), "/pot": product("Pot", 12), "/old": html_page("Old")})
    parameters = {"url": site.url(), "schema": {"price": "number"}, "since": "last"}
    server.crawl(**parameters)
    site.routes |= {"/": html_page("Home", "/pot", "/new"), "/pot": product("Pot", 14), "/new": html_page("New")}
    tab.goto(f"/jobs/{server.crawl(**parameters)['id']}/changes")
    assert set(tab.locator(".changes .badge").all_inner_texts()) == {"Changed", "New", "Removed"}
    assert_usable(tab)


def test_the_form_is_usable_with_all_of_it_showing(tab, shop):
    tab.goto("/?scheduled=1")
    tab.get_by_label("Website").fill(shop.url())
    tab.get_by_text("Options").click()
    button(tab, "See its pages first").click()
    tab.get_by_role("checkbox", name="guides/").check()
    tab.get_by_label("What to extract").fill("{")
    button(tab, "Save schedule").click()
    expect(tab.locator(".problem")).to_be_visible()
    assert_usable(tab)


def test_the_pages_of_a_schedule_are_usable(tab, server, shop):
    parameters = {"url": shop.url("/gone"), "cron": "0 3 29 2 *", "name": "Gone", "cookies": "a=b"}
    path = f"/schedules/{server.api.post('/schedules', json=parameters).json()['id']}"
    server.wait(server.api.post(f"{path}/run").json()["id"])
    for view in ("/schedules", path, f"{path}/edit"):
        assert tab.goto(view).ok
        assert_usable(tab)
    server.api.delete(path)


def test_signing_in_is_usable(browser, server):
    page = browser.new_page()
    page.goto(f"{server.url}/sign-in?expired=1")
    assert_usable(page)
    page.close()
