import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.dashboard.controls import button, fill, finished_job, link, open_form, tab_to
from tests.support.product import ROOT, read_rows, wait_until
from tests.support.sites import page, redirect


def test_a_crawl_is_started_and_read_by_keyboard_alone(tab, server, shop):
    tab.goto("/")
    expect(tab.get_by_label("Website")).to_be_focused()
    for text in (shop.url("/shop/pot"), "", "title, price and in stock"):
        tab.keyboard.insert_text(text)
        tab.keyboard.press("Tab")
    tab_to(tab, button(tab, "Start crawl"))
    tab.keyboard.press("Enter")
    job = finished_job(tab, server)
    assert list(job["parameters"]) == ["url", "schema"]

    tab_to(tab, tab.get_by_role("link", name="Clay pot"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("region", name="Data").locator("dd")).to_contain_text(["Clay pot", "12.5", "Yes"])
    tab_to(tab, tab.get_by_role("radio", name="Rendered"))
    tab.keyboard.press("ArrowRight")
    expect(tab.get_by_text("# Clay pot")).to_be_visible()


def test_a_refusal_shows_beside_its_field_and_nothing_typed_is_lost(tab, shop):
    tab.goto("/")
    tab.get_by_label("Website").fill(shop.url())
    tab.get_by_label("What to extract").fill("Tell me what each page is about")
    button(tab, "Start crawl").click()
    expect(tab.locator(".problem")).to_contain_text("List the fields instead")
    expect(tab.get_by_label("What to extract")).to_be_focused()

    tab.get_by_label("What to extract").fill("")
    tab.get_by_text("Options").click()
    tab.get_by_label("Most pages fetched").fill("0")
    tab.get_by_text("Options").click()
    button(tab, "Start crawl").click()
    expect(tab.locator(".problem")).to_contain_text("greater than or equal to 1")
    expect(tab.get_by_label("Most pages fetched")).to_be_focused()
    expect(tab.get_by_label("Website")).to_have_value(shop.url())

    fill(tab, Most_pages_fetched="", Compare_with="yesterday")
    button(tab, "Start crawl").click()
    expect(tab.locator(".problem")).to_contain_text("no job 'yesterday'; type last, or an id from the list of jobs")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_refusal_of_a_box_is_in_view_and_goes_with_its_remedy(tab, shop, width):
    tab.set_viewport_size({"width": width, "height": 720})
    open_form(tab, shop.url())
    box, label, problem = tab.get_by_label("Merge the data"), tab.get_by_text("Merge the data"), tab.locator(".problem")
    box.check()
    tab.get_by_label("Website").press("Enter")
    expect(problem).to_have_text("There is no data to merge; fill in “What to extract”.")
    expect(box).to_be_focused()
    place, bar = problem.bounding_box(), tab.locator(".start").bounding_box()
    assert 0 < box.bounding_box()["y"] < place["y"] < place["y"] + place["height"] < bar["y"]
    assert label.first.bounding_box()["height"] < 30
    fill(tab, What_to_extract="price")
    expect(tab.locator(".problem, [aria-invalid]")).to_have_count(0)


def test_a_mistyped_address_is_refused_here_and_by_the_api(tab, server):
    tab.goto("/")
    for url in ("http//site.test", "https://https://site.test", "site,test", "site..test"):
        fill(tab, Website=url)
        tab.keyboard.press("Enter")
        expect(tab.locator(".problem")).to_contain_text(f"'{url}' is not a web address")
        assert server.api.post("/jobs", json={"url": url}).status_code == 422


def test_back_after_a_failure_has_the_form_but_not_its_secrets(tab, shop):
    open_form(tab, shop.url("/gone"), What_to_extract="title", Cookies="pass=sesame")
    tab.get_by_label("Obey robots.txt").uncheck()
    button(tab, "Start crawl").click()
    expect(tab.locator("#status")).to_have_text("Failed")
    assert "sesame" not in tab.evaluate("JSON.stringify(sessionStorage)")
    tab.go_back()
    expect(tab.get_by_label("Website")).to_have_value(shop.url("/gone"))
    expect(tab.get_by_label("What to extract")).to_have_value("title")
    expect(tab.get_by_label("Obey robots.txt")).not_to_be_checked()
    expect(tab.get_by_text("Enter them anew")).to_be_visible()
    link(tab, "New crawl").click()
    expect(tab.get_by_label("Website")).to_have_value("")


def test_values_are_taken_and_shown_again_as_people_type_them(tab, server, serve):
    facts = {"Price (excl. tax)": "£10.00", "Price (incl. tax)": "£12.00", "Number of reviews": "7"}
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    site = serve({"/": page("Book", body=f"<table>{rows}</table>")})
    typed = {"What_to_extract": "title: string, price (incl. tax): number, no. of reviews", "Reuse_stored_pages": "12h"}
    headers = '{\n  "Accept-Language": "de",\n  "X-Note": "a"\n}'
    open_form(tab, site.url(), Most_pages_fetched="1,000", Most_seconds="90", Headers=headers, **typed)
    button(tab, "Start crawl").click()
    job = finished_job(tab, server)
    assert server.pages(job["id"])[0]["data"] == {"title": "Book", "price (incl. tax)": 12, "no. of reviews": 7}
    assert [hit.headers.get("x-note") for hit in site.hits if hit.path == "/"] == ["a"]
    link(tab, "How this crawl worked").click()
    for text in typed.values():
        expect(tab.get_by_role("region", name="What was understood").get_by_text(text, exact=True)).to_be_visible()
    link(tab, "Edit as new").click()
    for label, text in (typed | {"Most_pages_fetched": "1000", "Most_seconds": "90"}).items():
        expect(tab.get_by_label(label.replace("_", " "), exact=True)).to_have_value(text)


def test_a_login_is_given_in_the_form(tab, server, serve):
    def sign_in(hit):
        if hit.body == b"user=ann&pass=open+sesame":
            return redirect("/", 303, **{"Set-Cookie": "member=ann"})
        fields = '<input name="user"><input name="pass" type="password"><button>Sign in</button>'
        return page("Sign in", body=f'<form method="post">{fields}</form>')

    def home(hit):
        return page("For members") if "member=ann" in hit.headers.get("cookie", "") else redirect("/login")

    site = serve({"/": home, "/login": sign_in})
    open_form(tab, site.url(), Username="ann", **{"Sign-in page": site.url("/login")})
    button(tab, "Start crawl").click()
    expect(tab.get_by_label("Password")).to_be_focused()
    tab.keyboard.insert_text("open sesame")
    expect(tab.locator("#snippets")).to_contain_text('"password": "PASSWORD"')
    tab.keyboard.press("Enter")
    assert [row["title"] for row in server.pages(finished_job(tab, server)["id"])] == ["For members"]


def test_the_three_snippets_run_the_forms_job(tab, server, shop, tmp_path):
    awkward = """it's "$(touch ran)" `touch ran` \\ é!"""
    tab.goto("/")
    tab.get_by_text("Options").click()
    for label, text in {
        "Website": shop.url("/shop/pot"),
        "What to extract": "price: number",
        "Exclude": f"{awkward}\n[x]",
        "Headers": "X-Note: it's $HOME",
        "Most pages returned": "7",
    }.items():
        tab.get_by_label(label, exact=True).fill(text)
    tab.get_by_label("Main content only").uncheck()
    expect(tab.locator("#snippets")).to_contain_text("main_content=false")
    code = {}
    for language in ("Scrapy", "curl", "Python"):
        tab.get_by_role("radio", name=language).check()
        code[language] = tab.locator("#snippets pre:visible").text_content()
        # The second press comes while the button still says "Copied".
        for _ in range(2):
            tab.evaluate("navigator.clipboard.writeText('')")
            tab.locator("[data-copy]").click()
            wait_until(lambda: tab.evaluate("navigator.clipboard.readText()"))
            assert tab.evaluate("navigator.clipboard.readText()") == code[language]

    (tmp_path / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text())
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = server.product.environment | {"PATH": path, "no_proxy": "*"}
    shop.hits.clear()
    jobs = []
    for language, program in (("Scrapy", "sh"), ("curl", "sh"), ("Python", sys.executable)):
        done = subprocess.run([program, "-c", code[language]], cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        jobs.append(server.api.get("/jobs/last").json())
        if language != "Python":
            assert [row["data"] for row in read_rows(tmp_path / "pages.jsonl")] == [{"price": 12.5}]
            (tmp_path / "pages.jsonl").unlink()
        assert (b'"status":"completed"' in done.stdout) == (language == "curl")
    button(tab, "Start crawl").click()
    from_form = finished_job(tab, server)

    assert len({job["id"] for job in jobs}) == 3
    assert [job["parameters"] for job in jobs] == [from_form["parameters"]] * 3
    assert from_form["parameters"]["exclude"] == [awkward, "[x]"]
    assert [hit.headers["x-note"] for hit in shop.hits if hit.path == "/shop/pot"] == ["it's $HOME"] * 4
    assert done.stdout.decode() == f"{shop.url('/shop/pot')} {{'price': 12.5}}\n"
    assert not (tmp_path / "ran").exists()
