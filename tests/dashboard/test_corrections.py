"""The Data tab, and correcting a cell of it."""

import json

import pytest
import yaml
from playwright.sync_api import expect

from tests.dashboard.controls import button, link, tab_to
from tests.dashboard.test_accessibility import assert_usable
from tests.support.sites import Site, page

_LAMPS = range(1, 7)
_SCHEMA = {"title": "string", "price": "number", "batch": "string", "rooms": ["string"]}
_ROOMS = ["hall", "study", "porch", "attic", "den", "loft", "cellar", "shed", "barn"]
_MAKERS = ["Grove", "Alder & Sons", "Birchwood", "Holm", "Yew Works", "Larch"]


def lamp(number, hostile=""):
    """The first lamp's two prices are the same, so only a click tells which is meant."""
    rooms = "".join(f"<li>{room}</li>" for room in _ROOMS[number : number + 3])
    body = f"""<div class="lamp"><p class="price">€{20 + number}.50</p><p class="mark">Ref. LX-70{number} (boxed)</p>
        <table><tr><th>For members</th><td>€{19 + 2 * number}.50</td></tr></table>
        <ul class="where">{rooms}</ul></div>"""
    return page(f"Lamp {_ROOMS[number].title()}", body=body + hostile)


def listing(numbers, *links):
    cards = "".join(
        f"""<li class="card"><h3><a href="/lamp/{number}">Lamp {_ROOMS[number].title()}</a></h3>
            <p class="price">€{20 + number}.50</p><p class="x">{_MAKERS[number - 1]}</p></li>"""
        for number in numbers
    )
    return page(f"Lamps from {numbers[0]}", *links, body=f'<ul class="cards">{cards}</ul>')


@pytest.fixture(scope="module")
def lamps():
    site = Site({"/": listing([1, 2, 3], "/more"), "/more": listing([4, 5, 6]), "/about": page("About")})
    away = site.url("/asked")
    hostile = f"""<script>top.hacked = 1; fetch("{away}")</script><script src="{away}"></script>
        <link rel="stylesheet" href="{away}"><style>p {{ background: url({away}) }}</style>
        <img src="{away}" onerror="top.hacked = 1" alt='"><img src={away}>'><iframe src="{away}"></iframe>
        <video poster="{away}"></video><object data="{away}"></object><svg><image href="{away}"/></svg>
        <form action="{away}"><button>Order</button></form><a href="{away}" ping="{away}" target="_top">Elsewhere</a>
        <b onclick="top.hacked = 1" style="background: url({away})">&lt;script&gt;top.hacked = 1&lt;/script&gt;</b>"""
    site.routes |= {f"/lamp/{number}": lamp(number, hostile * (number == 6)) for number in _LAMPS}
    yield site
    site.close()


@pytest.fixture(scope="module")
def parameters(lamps):
    return {"url": lamps.url(), "schema": _SCHEMA, "render": "never"}


@pytest.fixture(scope="module")
def extracted(server, parameters):
    return server.crawl(**parameters)["id"]


def open_cell(tab, row, column):
    tab.get_by_role("row", name=row).first.get_by_title(f"Correct {column}").click()
    tab.locator("#stored[data-ready]").wait_for()
    return tab.frame_locator("#stored")


def submit(tab, name="Correct the column"):
    """Returns the id of the job that has the correction."""
    button(tab, name).click()
    tab.wait_for_url("**/data?*")
    expect(tab.locator("#status")).to_have_text("Completed")
    return tab.url.split("/")[4]


def data_of(server, job_id):
    return {"/" + row["url"].split("/", 3)[3]: row["data"] for row in server.pages(job_id)}


def test_corrections_add_up_fetch_nothing_and_are_kept(tab, server, lamps, parameters, extracted):
    wanted = data_of(server, extracted)
    assert wanted["/lamp/2"] == {"title": "Lamp Porch", "price": 22.5, "batch": None, "rooms": None}
    tab.goto(f"/jobs/{extracted}/data")
    expect(tab.get_by_role("columnheader", name="batch")).to_contain_text("Mostly null · 0% filled")
    lamps.hits.clear()

    open_cell(tab, "/lamp/1", "price").get_by_role("cell", name="€21.50").click()
    expect(tab.get_by_label("The right value")).to_have_value("€21.50")
    assert_usable(tab)
    for number in _LAMPS:
        wanted[f"/lamp/{number}"]["price"] = 19.5 + 2 * number
    assert data_of(server, submit(tab)) == wanted
    expect(tab.get_by_text("The correction changed price on 5 pages")).to_be_visible()

    open_cell(tab, "/lamp/3", "batch")
    expect(tab.get_by_label("The right value")).to_be_focused()
    tab.keyboard.type("LX-7O3")
    tab.keyboard.press("Enter")
    expect(tab.locator(".problem")).to_contain_text("is not on this page; the nearest text is “Ref. LX-703 (boxed)”")
    tab.get_by_label("The right value").fill("LX-703")
    tab_to(tab, button(tab, "Correct the column"))
    submit(tab)
    stored = open_cell(tab, "/lamp/2", "rooms")
    for room in _ROOMS[2:5]:
        stored.get_by_text(room, exact=True).click()
    for number in _LAMPS:
        wanted[f"/lamp/{number}"] |= {"batch": f"LX-70{number}", "rooms": _ROOMS[number : number + 3]}
    assert data_of(server, submit(tab)) == wanted
    expect(tab.get_by_role("columnheader", name="batch")).to_contain_text("Good · 75% filled")
    expect(tab.get_by_role("region", name="3 corrections")).to_contain_text("batch is LX-703")
    assert_usable(tab)

    # A rule that the user wrote stays beside the kept ones.
    file = server.product.home / "extractors" / f"127.0.0.1_{lamps.port}.yaml"
    file.parent.mkdir(exist_ok=True)
    file.write_text("status: ready\nroles:\n  any:\n    fields: {title: h1}\n")
    button(tab, "Keep for this site’s next runs").click()
    expect(tab.get_by_text("Kept for this site’s next runs")).to_be_visible()
    assert lamps.hits == []
    roles = yaml.safe_load(file.read_text())["roles"]
    assert [list(role["fields"]) for role in roles.values()] == [["title"], ["title", "price", "batch", "rooms"]]
    next_run = server.crawl(**parameters, since=extracted)
    file.unlink()
    assert (data_of(server, next_run["id"]), next_run["complete"], next_run["stale_sites"]) == (wanted, True, {})

    link(tab, "Undo the last").click()
    expect(tab.get_by_role("heading", name="2 corrections")).to_be_visible()


def test_a_list_has_a_row_for_each_record_and_one_of_its_columns_is_corrected(tab, server, lamps):
    schema = {"heading": "string", "lamps": [{"name": "string", "price": "number", "zed": "string"}]}
    job = server.crawl(urls=[lamps.url(path) for path in ("/", "/about", "/more")], schema=schema)["id"]
    wanted = data_of(server, job)
    tab.goto(f"/jobs/{job}/data")
    expect(tab.locator(".data tbody th")).to_have_text(["/"] * 3 + ["/more"] * 3)
    expect(link(tab, "/about")).to_be_hidden()
    tab.get_by_text("1 page without these records").click()
    expect(link(tab, "/about")).to_be_visible()

    open_cell(tab, "Lamp Porch", "zed").get_by_text("Alder & Sons").click()
    for record, maker in zip(wanted["/"]["lamps"] + wanted["/more"]["lamps"], _MAKERS, strict=True):
        record["zed"] = maker
    corrected = submit(tab)
    assert data_of(server, corrected) == wanted

    # The correction outlasts a change of the rows' unit, and a record's row can be corrected too.
    job = server.wait(server.api.post(f"/jobs/{corrected}/extract", json={"rows": "records"}).json()["id"])["id"]
    tab.goto(f"/jobs/{job}/data")
    row = tab.get_by_role("row", name="Lamp Loft")
    expect(row.get_by_role("cell")).to_have_text(["Lamp Loft", "25.5", "Yew Works", "Lamps from 4"])
    open_cell(tab, "Lamp Loft", "name")
    tab.get_by_label("The right value").fill("Loft")
    submit(tab)
    expect(tab.locator(".data tbody td:nth-child(2)")).to_have_text([room.title() for room in _ROOMS[1:7]])
    expect(tab.locator(".data tbody td:nth-child(4)")).to_have_text(_MAKERS)


def test_a_value_that_a_page_lacks_becomes_null_on_pages_like_it(tab, server, extracted):
    wanted = data_of(server, extracted)
    tab.goto(f"/jobs/{extracted}/data")
    open_cell(tab, "/more", "title")
    wanted["/"]["title"] = wanted["/more"]["title"] = None
    assert data_of(server, submit(tab, "This page has no title")) == wanted


def test_the_stored_page_runs_no_script_and_makes_no_request(tab, server, lamps, extracted):
    tab.goto(f"/jobs/{extracted}/data")
    lamps.hits.clear()
    requested = []
    tab.on("request", listener := lambda request: requested.append(request.url))
    stored = open_cell(tab, "/lamp/6", "title")
    address = tab.url
    for words in ("Order", "Elsewhere", "<script>top.hacked = 1</script>"):
        stored.get_by_text(words).click()
        expect(tab.get_by_label("The right value")).to_have_value(words)
    stored.locator(".was-img").click()
    expect(button(tab, lamps.url("/asked"))).to_be_visible()
    tab.remove_listener("request", listener)
    assert [url for url in requested if not url.startswith(server.url)] == lamps.hits == []
    assert (tab.url, tab.evaluate("window.hacked")) == (address, None)
    names = stored.locator("body *").evaluate_all("all => all.flatMap((each) => each.getAttributeNames())")
    assert set(names) == {"class", "data-box", "data-words", "data-address"}

    # The frame and its policy are a second barrier.
    frame = tab.locator("#stored")
    assert frame.get_attribute("sandbox") == "allow-same-origin"
    policy = tab.request.get(frame.get_attribute("src")).headers["content-security-policy"]
    assert policy.startswith("sandbox allow-same-origin; default-src 'none'; style-src 'self';")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"path": "price"}, "give the keys that lead to a cell"),
        ({"path": '["colour"]'}, "has no cell colour"),
        ({"path": '["title", 0]'}, "has no cell title.0"),
        ({"path": "[]"}, "has no cell"),
        ({"url": "https://elsewhere.test/"}, "has no page"),
        ({"value": "cheap"}, "does not fit this field, which takes: number"),
        ({"value": " "}, "type the right value"),
        ({"value": "99.95", "box": "9" * 30}, "is not on this page"),
    ],
)
def test_a_correction_that_cannot_be_followed_is_refused(tab, lamps, extracted, change, problem):
    if not tab.locator("[name=csrf_token]").count():
        tab.goto("/jobs")
    form = {"url": lamps.url("/lamp/2"), "path": json.dumps(["price"]), "value": "23.5"} | change
    token = tab.locator("[name=csrf_token]").first.get_attribute("value")
    reply = tab.request.post(f"/jobs/{extracted}/correct", form=form | {"csrf_token": token})
    assert (reply.status, problem in reply.text()) == (422, True)


def test_a_field_that_a_redesign_broke_is_mended_for_the_next_run(tab, server, serve):
    site = serve({f"/lamp/{number}": lamp(number) for number in _LAMPS})
    urls = [site.url(path) for path in site.routes]
    parameters = {"urls": urls, "schema": {"title": "string", "sku": "string"}, "since": "last"}
    wanted = data_of(server, server.crawl(**parameters)["id"])
    site.routes |= {path: html.replace("Ref. ", "").replace(" (boxed)", "") for path, html in site.routes.items()}
    tab.goto(f"/jobs/{server.crawl(**parameters)['id']}/data")
    expect(tab.get_by_role("row", name="sku")).to_contain_text("Broken")
    button(tab, "Re-extract").click()
    open_cell(tab, "/lamp/1", "sku").get_by_text("LX-701").click()
    submit(tab)
    button(tab, "Keep for this site’s next runs").click()
    expect(tab.get_by_text("Kept for this site’s next runs")).to_be_visible()
    mended = server.crawl(**parameters)
    assert (data_of(server, mended["id"]), mended["complete"]) == (wanted, True)


def test_a_click_gives_an_address_where_the_cell_has_one(tab, server, serve):
    site = serve({"/": page("Atlas", body='<img src="/ad.png" alt="Ad"><img src="/front.png" alt="Front">')})
    job = server.crawl(urls=[site.url()], selectors={"cover": "img::attr(src)", "caption": "img::attr(alt)"})
    for column, value in {"cover": site.url("/front.png"), "caption": "Front"}.items():
        tab.goto(f"/jobs/{job['id']}/data")
        open_cell(tab, "ad.png", column).locator(".was-img").last.click()
        expect(tab.get_by_label("The right value")).to_have_value(value)


def test_a_long_list_is_paged_by_its_records(tab, server, serve):
    site = serve({"/": page("Stock", body="".join(f"<p><b>Part {number}</b></p>" for number in range(120)))})
    job = server.crawl(urls=[site.url()], selectors={"parts": {"css": "p", "fields": {"name": "b"}}})
    tab.goto(f"/jobs/{job['id']}/data")
    for step, first, end in (("Next", 50, 100), ("Next", 100, 120), ("Previous", 50, 100), ("First", 0, 50)):
        link(tab, step).click()
        expect(tab.locator(".data td")).to_have_text([f"Part {number}" for number in range(first, end)])
