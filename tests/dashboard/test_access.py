import re
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from crawlproject.server import dashboard
from crawlproject.server.dashboard.sessions import sign_in_path
from crawlproject.server.http.access import AccessControl
from tests.dashboard.controls import button, fill, finished_job, open_form
from tests.support.server import Server


def csrf_token(client):
    return re.search(r'name="csrf_token" value="(\w+)"', client.get("/").text)[1]


def guarded_routes():
    parts = (
        dashboard.new_crawl,
        dashboard.previews,
        dashboard.history,
        dashboard.jobs,
        dashboard.results,
        dashboard.explanation,
    )
    routes = [route for part in (*parts, dashboard.schedules) for route in part.router.routes]
    return [(*route.methods, re.sub(r"{\w+}", "1", route.path)) for route in routes]


def test_the_key_signs_in_by_keyboard_and_leads_to_the_wanted_page(browser, server):
    page = browser.new_page()
    page.goto(f"{server.url}/jobs?q=a%26b")
    key = page.get_by_label("API key")
    expect(key).to_have_attribute("type", "password")
    for typed, sign in (
        ("wrong", page.get_by_text("not this server’s API key")),
        (server.key, page.get_by_role("heading", name="Jobs")),
    ):
        expect(key).to_be_focused()
        page.keyboard.insert_text(typed)
        page.keyboard.press("Enter")
        expect(sign).to_be_visible()
    expect(page.get_by_label("Search")).to_have_value("a&b")
    assert page.evaluate("document.cookie") == ""

    page.get_by_role("button", name="Sign out").click()
    expect(key).to_be_visible()
    assert page.context.cookies() == []
    page.close()


def test_the_printed_link_signs_in_and_leaves_the_address_bar(client, server):
    reply = client.get(server.sign_in_url)
    assert (reply.status_code, reply.headers["location"]) == (303, "/")
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert server.key not in server.sign_in_url + reply.headers["set-cookie"]
    assert client.get("/").status_code == client.head("/").status_code == 200


def test_the_printed_link_leads_to_the_wanted_page_if_that_is_ours(client, server):
    client.get("/schedules")
    assert client.get(server.sign_in_url).headers["location"] == "/schedules"
    client.cookies.clear()
    elsewhere = {"Cookie": f"crawlproject_wanted_{server.port}=%2F%2Fsite.test"}
    assert client.get(server.sign_in_url, headers=elsewhere).headers["location"] == "/"


def test_signing_out_ends_a_copy_of_the_session_on_every_server_of_the_store(browser, server, client):
    page = browser.new_page()
    page.goto(server.sign_in_url)
    [cookie] = page.context.cookies()
    client.get(server.sign_in_url)

    def opens(at, session):
        headers = {"Cookie": f"crawlproject_session_{at.port}={session}"}
        return httpx.get(f"{at.url}/jobs", headers=headers, trust_env=False).status_code == 200

    with closing(Server(server.product)) as other:
        assert opens(server, cookie["value"])
        assert opens(other, cookie["value"])
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("API key")).to_be_visible()
        assert not opens(server, cookie["value"])
        assert not opens(other, cookie["value"])
        other.stop()
        other.start()
        assert not opens(other, cookie["value"])
        assert opens(other, client.cookies[cookie["name"]])
    page.close()


def test_a_form_outlives_its_session(browser, server, shop):
    page = browser.new_page(base_url=server.url)
    page.goto(server.sign_in_url)
    open_form(page, shop.url("/shop/can"), What_to_extract="title, price")
    page.context.clear_cookies()
    page.reload()
    page.get_by_label("API key").fill(server.key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("What to extract")).to_have_value("title, price")

    page.get_by_text("Options", exact=True).click()
    fill(page, Headers="X-Pass: word", Depth="0")
    page.context.clear_cookies()
    button(page, "Start crawl").click()
    dialog = page.get_by_role("dialog", name="Sign in")
    for key, words in (("wrong", "You were signed out"), (server.key, "not this server’s API key")):
        expect(dialog).to_contain_text(words)
        dialog.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
    job = finished_job(page, server)
    assert (job["url"], job["has_credentials"]) == (shop.url("/shop/can"), True)
    page.close()


def test_the_link_ends_after_an_hour(monkeypatch):
    access = AccessControl("digest", "signing key")
    monkeypatch.setattr("time.time", lambda: 1000)
    token = sign_in_path(access).partition("=")[2]
    for now, is_valid in ((4599, True), (4600, False)):
        monkeypatch.setattr("time.time", lambda now=now: now)
        assert access.is_token(token, "sign in") == is_valid


def test_a_changed_link_says_what_to_do(client, server):
    reply = client.get(server.sign_in_url + "0", follow_redirects=True)
    assert "That link has expired. Use the API key instead." in reply.text
    assert "token" not in str(reply.url)
    assert not client.cookies


def test_every_route_needs_a_session(client, server):
    link_as_session = {"Cookie": f"crawlproject_session_{server.port}=x.{server.sign_in_url.partition('=')[2]}"}
    for method, path in guarded_routes():
        assert client.request(method, path, headers=link_as_session).headers.get("location") == "/sign-in", path


def test_every_action_needs_the_sessions_own_token(client, server):
    client.get(server.sign_in_url)
    of_earlier_session = csrf_token(client)
    client.cookies.clear()
    client.get(server.sign_in_url)
    own = {"csrf_token": csrf_token(client)}
    for path in [path for method, path in guarded_routes() if method == "POST"] + ["/sign-out"]:
        assert client.post(path).status_code == 403, path
        assert client.post(path, data={"csrf_token": of_earlier_session}).status_code == 403, path
        assert client.post(path, data=own, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403, path
    assert client.post("/snippets", data=own).status_code == 200


def test_the_session_opens_no_api(client, server):
    client.get(server.sign_in_url)
    assert client.get("/api/v1/jobs").status_code == 401


def test_a_form_names_no_file(client, server, shop, tmp_path):
    client.get(server.sign_in_url)
    (file := tmp_path / "fields.json").write_text('{"title": "string"}')
    for name in ("extract", "selectors", "cookies"):
        reply = client.post("/jobs", data={"csrf_token": csrf_token(client), "url": shop.url(), name: str(file)})
        assert reply.status_code == 422, name


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/jobs/nosuchjob", 404),
        ("JOB/pages/0", 404),
        (f"JOB/pages/{10**30}", 404),
        ("JOB?after=-1", 422),
        ("JOB?after=9999", 200),
        ("JOB/how?url=%00%ff", 200),
        ("JOB/folder?prefix=%00&skip=7", 200),
        ("JOB/left-out?state=skipped&reason=%27", 200),
        ("JOB/download?format=exe", 422),
    ],
)
def test_any_address_gives_a_page_under_the_policy(client, server, crawled, path, status):
    client.get(server.sign_in_url)
    reply = client.get(path.replace("JOB", crawled))
    assert (reply.status_code, reply.headers["content-type"]) == (status, "text/html; charset=utf-8")
    policy = reply.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert policy.endswith("frame-ancestors 'none'; img-src 'self'")
