import threading

import pytest
from playwright.sync_api import expect

from tests.dashboard.controls import button, fill, finished_job, link, open_form, paths_of, tab_to
from tests.dashboard.shop import product
from tests.support.sites import Site, page

POSTS = sorted(f"/posts/{number}" for number in range(40))
PRODUCTS = sorted(f"/products/{number}" for number in range(90))


@pytest.fixture(scope="module")
def blog():
    """Most posts are behind a pager, and each category leads to three products."""
    routes = {path: page(f"Post {path}") for path in POSTS} | {path: product(f"Pot {path}", 5) for path in PRODUCTS}
    categories = [f"/shop/categories/{number}" for number in range(30)]
    for number, path in enumerate(categories):
        routes[path] = page(f"Category {number}", *PRODUCTS[3 * number : 3 * number + 3])
    for number in range(2, 9):
        routes[f"/page/{number}/"] = page(
            f"Page {number}", *POSTS[5 * number - 5 : 5 * number], f"/page/{min(number + 1, 8)}/"
        )
    routes["/shop/"] = page("Shop", *categories)
    routes["/"] = page("Home", *POSTS[:5], "/page/2/", "/shop/")
    site = Site(routes)
    yield site
    site.close()


def box(tab, name):
    return tab.get_by_role("checkbox", name=name)


def see_pages(tab):
    with tab.expect_response("**/previews"):
        button(tab, "See its pages first").click()
    expect(tab.locator("#preview h2").first).to_be_focused()


def test_a_tick_gets_all_of_a_folder_whatever_leads_there_by_keyboard(tab, server, blog):
    tab.goto("/")
    tab.keyboard.insert_text(blog.url())
    tab_to(tab, button(tab, "See its pages first"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", name="169 pages")).to_be_focused()
    expect(tab.locator("#preview li li", has=box(tab, "products/ 90"))).to_contain_text("Product pages · Such as Pot")
    for name in ("products/ 90 pages", "posts/ 40 pages"):
        tab_to(tab, box(tab, name))
        tab.keyboard.press("Space")
    tab_to(tab, button(tab, "Start crawl"))
    tab.keyboard.press("Enter")
    assert paths_of(server, finished_job(tab, server)) == POSTS + PRODUCTS

    link(tab, "Edit as new").click()
    expect(tab.locator("#patterns")).to_contain_text("/products/*, /posts/*")
    see_pages(tab)
    expect(tab.locator("#preview label:has(:checked) .name")).to_have_text(["products/", "posts/"])
    button(tab, "Clear the patterns").click()
    expect(tab.locator("#preview :checked")).to_have_count(0)


def test_unticking_a_listing_loses_nothing_behind_it_and_typed_patterns_stay(tab, server, blog):
    open_form(tab, blog.url(), Keep="/unseen/*")
    see_pages(tab)
    box(tab, "169 pages").check()
    box(tab, "page/ 7 pages").uncheck()
    fill(tab, Include="/posts/*\n/page/*")
    expect(tab.get_by_text("The form has changed")).to_be_visible()

    see_pages(tab)
    expect(tab.get_by_role("heading", name="48 pages")).to_be_visible()
    expect(tab.get_by_text("The form has changed")).to_be_hidden()
    expect(box(tab, "posts/ 40 pages")).to_be_checked()
    expect(box(tab, "page/ 7 pages")).not_to_be_checked()
    button(tab, "Start crawl").click()
    job = finished_job(tab, server)
    assert paths_of(server, job) == POSTS
    assert job["parameters"]["keep"] == ["/unseen/*", "/*", "not:/page/*"]


def test_a_tick_brings_in_no_version_that_was_not_counted(tab, server, serve):
    names = ["pots", "seeds", "soil", "tools"]
    text = "<p>What a gardener should know about {0}, how to keep {0} in winter, and where to buy {0}.</p>"
    routes = {
        f"{folder}/{name}": page(name, body=f"{text.format(name)}<p>In {folder}.</p>")
        for folder in ("/docs", "/docs/v2")
        for name in names
    }
    open_form(tab, serve({"/": page("Home", *routes), **routes}).url())
    see_pages(tab)
    box(tab, "docs/ 4 pages").check()
    expect(tab.locator("#patterns")).to_contain_text("/docs/*, not:/docs/v2/*")
    button(tab, "Start crawl").click()
    assert paths_of(server, finished_job(tab, server)) == [f"/docs/{name}" for name in names]


def test_the_preview_shows_what_an_instruction_would_choose(tab, blog):
    open_form(tab, blog.url())
    tab.get_by_label("What pages do you want?").fill("Everything under /posts/")
    see_pages(tab)
    chosen = tab.get_by_role("region", name="Your words choose 40 pages")
    expect(chosen).to_contain_text("/posts/0")
    box(tab, "posts/ 40 of 40 pages").check()

    fill(tab, Website=blog.url("/shop/"))
    expect(tab.locator("#preview")).to_be_empty()
    expect(tab.get_by_label("Keep", exact=True)).to_have_value("")


def test_a_preview_that_is_cut_short_does_not_blame_the_words(tab, blog):
    open_form(tab, blog.url(), Most_pages_fetched="1")
    tab.get_by_label("What pages do you want?").fill("Everything under /products/")
    see_pages(tab)
    chosen = tab.get_by_role("region", name="Your words choose no page so far")
    expect(chosen.locator(".hint")).to_have_text("The preview stopped at its limit, so the crawl may find some.")


def test_a_site_that_cannot_be_mapped_says_so(tab, shop):
    open_form(tab, shop.url("/gone"))
    button(tab, "See its pages first").click()
    expect(tab.locator("#preview")).to_contain_text("Check the address and try again")


def test_a_site_that_never_answers_has_no_pages(tab, serve):
    gate = threading.Event()
    open_form(tab, serve(fallback=lambda hit: gate.wait() and None).url(), Most_seconds="1")
    button(tab, "See its pages first").click()
    try:
        expect(tab.locator("#preview")).to_contain_text("The site did not answer within 1 second.")
    finally:
        gate.set()
