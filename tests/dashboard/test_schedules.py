from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from crawlproject.service.schedules import fire_due
from crawlproject.store.database import Database
from tests.dashboard.controls import button, fill, finished_job, link, tab_to
from tests.dashboard.shop import product
from tests.support.sites import Answer

LEAP_DAY = "0 3 29 2 *"


@pytest.fixture(autouse=True)
def _no_schedules_left(server):
    yield
    for schedule in schedules(server):
        server.api.delete(f"/schedules/{schedule['id']}")


def schedules(server):
    return server.api.get("/schedules").json()["schedules"]


def press(tab, control, key="Enter"):
    tab_to(tab, control)
    tab.keyboard.press(key)


def retype(tab, label, text):
    press(tab, tab.get_by_label(label, exact=True), "ControlOrMeta+a")
    tab.keyboard.insert_text(text)


def test_a_schedule_is_saved_paused_edited_and_deleted_by_keyboard_alone(tab, server, shop):
    newest_job = server.api.get("/jobs?limit=1").json()["jobs"]
    tab.goto("/schedules")
    press(tab, link(tab, "New schedule"))
    for label, text in {"Website": shop.url("/shop/can"), "When": "often", "Name": "Cans"}.items():
        retype(tab, label, text)
    press(tab, button(tab, "Save schedule"))
    expect(tab.locator(".problem")).to_contain_text("give minute, hour, day")
    retype(tab, "When", LEAP_DAY)
    tab.get_by_label("Website").press("Enter")
    expect(tab.get_by_role("heading", name="Cans")).to_be_visible()
    assert [job["id"] for job in server.api.get("/jobs?limit=1").json()["jobs"]] == [job["id"] for job in newest_job]

    press(tab, button(tab, "Pause"))
    expect(tab.get_by_text("None until it is resumed")).to_be_visible()
    press(tab, link(tab, "Edit"))
    retype(tab, "Name", "Tins")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", name="Tins")).to_be_visible()
    assert [(each["name"], each["cron"], each["paused"]) for each in schedules(server)] == [("Tins", LEAP_DAY, True)]

    press(tab, button(tab, "Delete"))
    press(tab, button(tab, "Delete for good"))
    expect(tab.get_by_text("No schedules yet")).to_be_visible()
    tab.go_back()
    expect(tab.get_by_text("There is no such schedule. It may have been deleted.")).to_be_visible()


def test_a_schedule_shows_its_settings_and_how_each_run_went(tab, server, serve):
    site = serve({"/": product("Pot", 12)})
    tab.goto("/")
    fill(tab, Website=site.url(), What_to_extract="title, price")
    tab.get_by_label("Repeat on a schedule").check()
    fill(tab, When=LEAP_DAY, Name="Pots")
    button(tab, "Save schedule").click()
    expect(tab.get_by_role("region", name="Settings").locator("dd")).to_have_text([site.url(), "title, price"])
    button(tab, "Run now").click()
    finished_job(tab, server)

    link(tab, "Schedules").click()
    site.routes["/"] = product("Pot", 14)
    server.api.post("/schedules/Pots/run")
    expect(tab.locator(".schedules")).to_contain_text("Completed 1 changed")
    link(tab, "Pots").click()
    site.routes["/"] = Answer(status=410)
    server.api.post("/schedules/Pots/run")
    runs = tab.get_by_role("region", name="Runs", exact=True)
    expect(runs.locator(".badge")).to_have_text(["Failed", "Completed", "Completed"])
    expect(runs.locator(".problem")).to_have_text(f"{site.url()}: HTTP 410")
    expect(tab.get_by_text("1 run failed or came out incomplete since the last success")).to_be_visible()

    link(tab, "Jobs").click()
    tab.get_by_label("Schedule", exact=True).select_option(label="Pots")
    expect(tab.locator(".jobs .changed")).to_have_text(["", "1 changed", ""])


def test_an_edit_changes_only_what_was_edited(tab, server, shop):
    parameters = {"urls": [shop.url("/shop/pot")], "rows": "records", "formats": ["markdown"], "cache": "1h"}
    parameters |= {"schema": [{"name": "string"}], "max_items": 5, "changes_only": True, "robots": False}
    secrets = {"headers": {"X-Pass": "sesame"}, "cookies": "a=sesame"}
    before = server.api.post("/schedules", json={"cron": LEAP_DAY, "time_zone": "Asia/Tokyo", **parameters, **secrets})
    path = f"/schedules/{before.json()['id']}"
    tab.goto(f"{path}/edit")
    assert "sesame" not in tab.content()
    tab.locator("summary", has_text="Options").click()
    fill(tab, Most_pages_returned="", Delay="0.5")
    tab.get_by_label("Remove the cookies").check()
    button(tab, "Save schedule").click()
    expect(tab.get_by_role("region", name="Settings").locator("dd").last).to_have_text("Headers")

    after, expected = server.api.get(path).json(), before.json()
    del expected["parameters"]["max_items"]
    expected["parameters"]["delay"] = 0.5
    assert after == expected


@pytest.mark.parametrize(
    ("evening", "runs", "next_run"),
    [
        # In Berlin, 02:30 never comes on the first of these nights, and comes twice on the second.
        ("2090-03-25T20:00", ["03-26 01:00", "03-27 00:30"], "Tue 28 Mar 2090, 02:30 CEST"),
        ("2090-10-28T20:00", ["10-29 00:30", "10-30 01:30"], "Tue 31 Oct 2090, 02:30 CET"),
    ],
)
def test_a_nightly_schedule_runs_once_a_night_across_a_clock_change(tab, server, shop, evening, runs, next_run):
    """The test stands in for the server's clock. The server's store and workers do the rest."""
    start = datetime.fromisoformat(evening).replace(tzinfo=UTC)
    tab.goto("/?scheduled=1")
    fill(tab, Website=shop.url("/shop/can"), When="30 2 * * *", Time_zone="Europe/Berlin")
    button(tab, "Save schedule").click()
    expect(tab.get_by_text("At 02:30 every day, Europe/Berlin")).to_be_visible()

    fired = []
    with Database(server.product.home) as database:
        for moment in (start + timedelta(minutes=minutes) for minutes in range(0, 36 * 60, 5)):
            if fire_due(database, moment.timestamp()):
                assert server.wait(schedules(server)[0]["last_job"])["status"] == "completed"
                fired.append(f"{moment:%m-%d %H:%M}")
    # The first makes up for the years that the clock jumped.
    assert fired[1:] == runs
    expect(tab.get_by_role("region", name="Runs", exact=True).locator(".badge")).to_have_text(["Completed"] * 3)
    expect(tab.get_by_role("region", name="Next runs").locator("li").first).to_have_text(next_run)
