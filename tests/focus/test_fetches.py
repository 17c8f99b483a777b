"""What an instruction costs, in fetches and in work."""

from crawlproject.focus.instructions.parser import read_instruction
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.site.outline.outline import SiteOutline
from tests.focus.sites import PROSE, html, shop
from tests.focus.steered_run import ORIGIN, SteeredRun
from tests.support.shapes import word


def test_pages_that_lead_only_to_exceptions_are_not_all_read():
    menu = [("/about", "About"), ("/javadoc/", "Javadoc")]
    site = {"/": html("Acme", PROSE, menu), "/about": html("About", PROSE, menu)}
    for number in range(400):
        children = (f"/javadoc/{word(each)}" for each in range(3 * number + 1, min(3 * number + 4, 400)))
        entries = "".join(f'<li><a href="{path}">{path[9:]}</a></li>' for path in children)
        site[f"/javadoc/{word(number) * bool(number)}"] = html(word(number), f"<ul>{entries}</ul>", menu)
    run = SteeredRun(site, "Everything except the javadoc")
    assert set(run.paths) == {"/", "/about"}
    assert run.progress.fetched < 60


def test_a_named_category_is_not_looked_for_in_the_others():
    run = SteeredRun(shop(), "Hoses products")
    assert len(run.paths) == 10
    assert not [key for key in run.requests if "?page" in key and "hoses" not in key]


def test_a_sample_stands_for_the_unnamed_pages_of_a_large_sitemap():
    outline = SiteOutline(str, lambda url: "inside")
    outline.add_sitemap(f"{ORIGIN}/p/{'copper-' * (number % 1000 == 999)}{number}" for number in range(10_000))
    matcher = Matcher(read_instruction("Pages about copper")[0], outline)
    matcher.refresh()
    assert len(matcher.pages) == 2000 + 10
    assert sum("copper" in node.url for node in matcher.pages) == 10
