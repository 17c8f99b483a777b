"""Find controls as a person does: by their words."""

from playwright.sync_api import expect

from tests.support.product import path_of


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name)


def tab_to(tab, target):
    target.wait_for()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def fill(tab, **texts):
    """By label. A label's spaces are written as underscores."""
    for label, text in texts.items():
        tab.get_by_label(label.replace("_", " "), exact=True).fill(text)


def open_form(tab, url, **options):
    tab.goto("/")
    tab.get_by_text("Options", exact=True).click()
    fill(tab, Website=url, **options)


def finished_job(tab, server):
    expect(tab.locator("#status")).to_have_text("Completed")
    return server.wait(path_of(tab.url).split("/")[2])


def paths_of(server, job):
    return sorted(path_of(page["url"]) for page in server.pages(job["id"]))
