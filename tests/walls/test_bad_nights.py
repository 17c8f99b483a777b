"""A mirror, and a night on which the site answers with something else than its pages."""

import pytest

from tests.recrawl.tagging import real_changes
from tests.support.product import Product, read_rows
from tests.support.shapes import assert_counts_add_up, word
from tests.support.sites import Answer, page, redirect
from tests.walls.shop import SECTIONS, WALLS, Shop, bare, files_in, path_of_product, product_page, sent_to, themed

NEED_AN_EARLIER_JOB = ("number in the heading", "302 to an error", "reference in words", "JSON")
NO_CHANGES = {"new": 0, "changed": 0, "removed": 0}


def changes_of(crawled):
    return {name: crawled.report["changes"][name] for name in NO_CHANGES}


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    """Every bad night leaves the mirror as it was, so one serves all tests."""
    shop, product = Shop(), Product(tmp_path_factory.mktemp("mirror"))

    def night():
        return product.crawl(shop.url(), "-o", "mirror", since="last")

    assert night().status == 0
    files = files_in(product.folder / "mirror")

    def bad_night(wall, is_walled):
        shop.wall, shop.is_walled = wall, is_walled
        crawled = night()
        assert not crawled.report["complete"]
        assert changes_of(crawled) == NO_CHANGES
        assert files_in(product.folder / "mirror") == files
        shop.heal()
        healthy = night()
        assert (healthy.status, changes_of(healthy)) == (0, NO_CHANGES)
        return crawled

    yield bad_night
    shop.close()


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_before_the_whole_site_fails_the_run(mirror, wall):
    crawled = mirror(WALLS[wall], lambda hit: True)
    is_unreachable = wall in ("302 to another site", "302 to an error", "JSON")
    assert (crawled.status, crawled.report["counts"]["returned"]) == (1, 0)
    assert crawled.report["error"]["code"] in (("wall", "seed_unreachable") if is_unreachable else ("wall",))


@pytest.mark.parametrize("wall", WALLS)
def test_a_wall_before_the_products_fails_each_of_them(mirror, wall):
    crawled = mirror(WALLS[wall], lambda hit: not hit.path.endswith("/"))
    assert (crawled.status, crawled.failed) == (3, dict.fromkeys(map(path_of_product, range(18)), "wall"))
    assert "18 pages are behind a wall" in crawled.stderr


@pytest.mark.parametrize("paths", [["/"], ["/garden/"], [path_of_product(0), path_of_product(17)]], ids=str)
def test_a_wall_before_few_pages_is_seen_too(mirror, paths):
    crawled = mirror(WALLS["reference number"], lambda hit: hit.path in paths)
    assert (crawled.status, crawled.failed) == (1 if paths == ["/"] else 3, dict.fromkeys(paths, "wall"))


def test_a_wall_that_keeps_each_page_s_heading_is_a_wall(mirror):
    def wall(hit):
        return themed(f"The {word(int(hit.path.rpartition('-')[2]) + 500)}", "<p>For members only.</p>")

    assert len(mirror(wall, lambda hit: "/item-" in hit.path).failed) == 18


def test_a_page_that_only_a_wall_links_to_is_not_new(mirror):
    def wall(hit):
        return bare("Status", "<p>Green.</p>") if hit.path == "/status" else bare("Down", '<a href="/status">See</a>')

    assert len(mirror(wall, lambda hit: not hit.path.endswith("/")).failed) == 18


def test_an_error_that_one_request_meets_is_no_change(mirror):
    faults = [path_of_product(4)]
    crawled = mirror(WALLS["themed error"], lambda hit: hit.path in faults and faults.pop())
    assert crawled.failed == {path_of_product(4): "wall"}


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_a_redirect_to_maintenance_is_a_wall_though_the_sitemap_is_whole(open_shop, product, store, request):
    if store == "postgres":
        product.environment["CRAWLPROJECT_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    shop = open_shop(has_sitemap=True)
    whole = product.crawl(shop.url(), since="last")
    shop.wall = WALLS["302 to maintenance"]
    walled = product.crawl(shop.url(), since="last")
    assert (walled.status, walled.rows, walled.report["error"]["code"]) == (1, [], "wall")
    assert shop.url("/maintenance") in walled.stderr
    shop.wall_inner_pages(WALLS["302 to maintenance"])
    assert product.crawl(shop.url(), "-o", "out.jsonl", since="last").status == 3
    shop.heal()
    assert product.run("resume", "last").returncode == 0
    assert read_rows(product.folder / "out.jsonl") == [row | {"change": "unchanged"} for row in whole.rows]


@pytest.mark.parametrize("way", ["email form", "302 to account", "home"])
def test_a_session_that_expires_midway_is_resumed_with_new_cookies(shop, product, way):
    whole = product.crawl(shop.url(), since="last", cookies="session=monday")
    start = len(shop.hits)
    shop.wall = WALLS.get(way, lambda hit: shop.pages["/"] if hit.path == "/" else redirect("/"))
    shop.is_walled = lambda hit: len(shop.hits) > start + 10 and "tuesday" in hit.headers["cookie"]
    expired = product.crawl(shop.url(), "-o", "out.jsonl", since="last", cookies="session=tuesday", concurrency=1)
    assert (expired.status, changes_of(expired)) == (3, NO_CHANGES)
    assert set(expired.failed.values()) <= {"wall", "credentials_expired"}
    assert len(expired.failed) + expired.report["counts"]["returned"] == len(whole.rows)
    assert "cookies" in expired.stderr
    assert product.run("resume", "last", "--cookies", "session=fresh").returncode == 0
    rows = read_rows(product.folder / "out.jsonl")
    assert ([row["url"] for row in rows], real_changes(rows)) == ([row["url"] for row in whole.rows], {})


@pytest.mark.parametrize("wall", [name for name in WALLS if name not in NEED_AN_EARLIER_JOB])
def test_on_a_first_crawl_a_wall_is_no_row(shop, product, wall):
    shop.wall, shop.is_walled = WALLS[wall], lambda hit: not hit.path.endswith("/")
    inner = product.crawl(shop.url())
    assert (inner.status, inner.paths) == (3, ["/", "/kitchen/", "/garden/", "/attic/"])
    assert set(inner.failed.values()) == {"wall"}
    assert_counts_add_up(inner.report, inner.rows)
    shop.is_walled = lambda hit: True
    whole = product.crawl(shop.url(), formats="text")
    assert (whole.status, whole.rows) == (1, [])


def test_without_since_the_last_crawl_is_evidence_too(shop, product):
    product.crawl(shop.url(), "-o", "out.jsonl")
    rows = read_rows(product.folder / "out.jsonl")
    shop.wall, shop.is_walled = WALLS["maintenance"], lambda hit: hit.path in shop.pages
    assert product.crawl(shop.url(), "-o", "out.jsonl").status == 1
    assert read_rows(product.folder / "out.jsonl") == rows


@pytest.mark.parametrize("wall", ["maintenance", "302 to maintenance"])
def test_a_start_page_that_works_does_not_turn_a_wall_into_missing_pages(shop, product, wall):
    # This job asks for no impossible address beside the listings, so the usual answer is not known.
    shop.routes = {f"/{name}/": shop.pages[f"/{name}/"].replace("Things for the ", "") for name in SECTIONS}
    product.crawl(shop.url())
    shop.routes = {}
    shop.wall_inner_pages(WALLS[wall])
    assert product.crawl(shop.url(), since="last").failed == {f"/{name}/": "wall" for name in SECTIONS}


def test_the_cache_serves_no_wall(shop, product):
    shop.wall_inner_pages(WALLS["maintenance"])
    product.crawl(shop.url())
    shop.heal()
    assert len(product.crawl(shop.url(), cache="1h").rows) == 22


def test_a_few_pages_for_members_are_skipped_and_leave_the_crawl_complete(shop, product):
    shop.products["/kitchen/item-0"] = themed("Members", '<a href="/account">Mine</a> <a href="/anmelden">Enter</a>')
    shop.routes |= {"/account": redirect("/entrar?next=/account"), "/anmelden": WALLS["password form"]}
    shop.routes["/entrar?next=/account"] = WALLS["password form"]
    for _ in range(2):
        crawled = product.crawl(shop.url(), since="last")
        assert (crawled.status, len(crawled.rows), crawled.report["complete"]) == (0, 22, True)
        assert crawled.skipped == dict.fromkeys(["/account", "/anmelden"], "sign_in_required")


def test_links_that_sign_in_or_act_on_each_page_are_no_wall(serve, product):
    names = [word(number) for number in range(10, 18)]
    site = serve({"/": page("Home", *(f"/goods/{name}" for name in names)), "/basket": page("Your basket")})
    for name in names:
        links = (f"/login?next=/goods/{name}", f"/edit/{name}", f"/take/{name}")
        answers = (WALLS["password form"], redirect(links[0]), redirect("/basket"))
        site.routes |= {f"/goods/{name}": page(name, *links), **dict(zip(links, answers, strict=True))}
    crawled = product.crawl(site.url())
    assert (crawled.status, crawled.failed, len(crawled.rows)) == (0, {}, 10)


def test_a_first_crawl_that_is_sent_to_a_page_with_the_menu_fails_and_resumes(shop, product):
    shop.wall = sent_to("/pause", themed("Gleich wieder da", "<p>Wir bauen um.</p>"))
    assert product.crawl(shop.url(), "-o", "out.jsonl").status == 1
    shop.heal()
    assert (product.run("resume", "last").returncode, len(read_rows(product.folder / "out.jsonl"))) == (0, 22)


def test_a_sign_in_box_on_every_page_costs_none(serve, product):
    box = '<div><input name="user"><input type="password"></div>'
    paths = [f"/topic?t={number}" for number in range(8)]
    routes = {path: page(word(number), body=f"{box}<p>{word(number + 50)}</p>") for number, path in enumerate(paths)}
    assert product.crawl(serve({"/": page("Forum", *paths, body=box), **routes}).url()).paths == ["/", *paths]


def test_a_redesign_and_a_rewrite_of_every_page_are_changes(shop, product):
    product.crawl(shop.url(), since="last")
    for number, path in enumerate(shop.products):
        shop.products[path] = product_page(number, version=1).replace("The ", "A new ")
    crawled = product.crawl(shop.url(), since="last")
    assert (crawled.status, real_changes(crawled.rows)) == (0, dict.fromkeys(shop.products, "changed"))


def test_pages_that_differ_only_in_their_numbers_stay_pages_when_all_are_reworded(serve, product):
    def gauges(wording):
        routes = {f"/{word(n)}": bare("Water level", f"<p>{wording} {n + 3} cm.</p>") for n in range(8)}
        return routes | {"/": page("Home", *routes)}

    site = serve(gauges("It stands at"))
    assert len(product.crawl(site.url(), since="last").rows) == 9
    site.routes = gauges("The river is at")
    crawled = product.crawl(site.url(), since="last")
    assert (crawled.status, crawled.report["changes"]["changed"]) == (0, 8)


def test_a_listing_that_fails_hides_its_pages_and_the_exit_status_says_so(open_shop, product):
    shop = open_shop(90)
    shop.routes["/garden/"] = Answer(status=400)
    crawled = product.crawl(shop.url())
    assert (crawled.status, len(crawled.rows)) == (3, 63)
