"""A wanted page that has been read is returned, however the crawl came by it."""

import re

import pytest

from crawlproject.focus.instructions.parser import read_instruction
from crawlproject.focus.matching.candidates import SectionCandidate
from crawlproject.focus.matching.matcher import Matcher
from crawlproject.focus.matching.page_features import WANTED
from crawlproject.focus.policy.selection import Choice, Selection
from crawlproject.records import visits
from crawlproject.site.outline.facts import unpack_facts
from crawlproject.site.outline.nodes import Section
from crawlproject.site.outline.outline import SiteOutline
from tests.focus.sites import PROSE, html, job_board, magazine, manual, shop
from tests.focus.steered_run import ORIGIN, Redirect, SteeredRun, visit_of
from tests.support.shapes import word
from tests.support.sites import page


def test_a_copy_of_a_navigation_page_is_returned_without_another_request():
    site = job_board()
    site["/pricing"] = site["/"]
    run = SteeredRun(site, "Pricing")
    assert run.paths == ["/pricing"]
    assert len(set(run.requests)) == len(run.requests)


def test_a_wanted_link_may_redirect_to_a_page_that_was_read_before():
    site = job_board() | {"/pricing": Redirect("/about")}
    assert SteeredRun(site, "Pricing", "/about").paths == ["/about"]


def test_a_redirect_to_the_front_page_is_a_dead_link():
    assert SteeredRun(job_board() | {"/pricing": Redirect("/")}, "Pricing").paths == []


@pytest.mark.parametrize(("site", "topic"), [(magazine(), "composting"), (manual(), "backup")])
def test_pages_are_judged_when_max_pages_ends_the_walk_of_the_listings(site, topic):
    run = SteeredRun(site, f"Pages about {topic}", max_pages=9)
    assert run.progress.fetched == 9
    assert set() < set(run.paths) <= set(SteeredRun(site, f"Pages about {topic}").paths)


def test_pages_are_judged_when_max_pages_cuts_a_list_of_urls_short():
    site = magazine()
    urls = [ORIGIN + path for path in site if path.startswith("/blog/")]
    assert SteeredRun(site, "Pages about composting", urls=urls, max_pages=6).paths == ["/blog/ba", "/blog/fo"]


def test_sections_that_share_the_vote_give_their_pages_within_max_pages():
    site = {"/": html("Welcome", PROSE)}
    for number in range(3000):
        name = "copper-" * (number % 10 == 0) + word(number)
        site[f"/{('products', 'lamps', 'blog')[number % 3]}/{name}"] = html(name, PROSE)
    listed = "".join(f"<url><loc>{ORIGIN}{path}</loc></url>" for path in site)
    site["/sitemap.xml"] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    paths = SteeredRun(site, "Pages about copper", max_pages=60).paths
    assert len(paths) > 30
    assert all("copper" in path for path in paths)


@pytest.mark.parametrize("max_pages", range(3, 7))
@pytest.mark.parametrize(
    ("site", "instruction"),
    [
        (magazine(), "Blog posts"),
        (magazine(), "Blog posts about composting"),
        (magazine(), "Everything except the news"),
        (job_board(), "Engineering jobs"),
        (job_board(), "Pricing"),
        (manual(), "Pages about backups"),
        (shop(), "Product pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_few_pages_are_enough_for_some_results(site, instruction, max_pages):
    run = SteeredRun(site, instruction, max_pages=max_pages)
    assert set() < set(run.paths) <= set(SteeredRun(site, instruction).paths)


def bare_shop(markup):
    """It has no cards and no menu, so only the products themselves can show what they are."""
    herbs = [f"/herbs/{name}" for name in ("basil", "mint", "thyme")]
    site = {"/": page("Garden", "/herbs/", "/story"), "/herbs/": page("Herbs", *herbs), "/story": page("Our story")}
    return site | {path: page(path[7:].title(), head=markup) for path in herbs}, herbs


@pytest.mark.parametrize("max_pages", [*range(2, 11), 100])
def test_a_page_that_only_leads_to_items_is_never_one(max_pages):
    site, herbs = bare_shop('<meta property="og:type" content="product">')
    paths = SteeredRun(site, "Individual product pages", max_pages=max_pages).paths
    assert "/herbs/" not in paths
    assert max_pages < len(site) or paths == herbs


def test_pages_with_no_sign_of_their_kind_are_returned_where_none_has_one():
    site, herbs = bare_shop("")
    assert set(herbs) <= set(SteeredRun(site, "Individual product pages").paths) <= {*herbs, "/story"}


@pytest.mark.parametrize(("ending", "is_listing"), [("docx", False), ("csv", False), ("html", True)])
def test_attachments_do_not_make_a_short_page_a_listing(ending, is_listing):
    card = '<article><h3><a href="/files/{0}.{1}">Handout {0}</a></h3><p>For part {0}</p></article>'
    text = "<p>A day of practical work in the wood, with tools and lunch supplied. Bring boots and a coat.</p>"
    markup = html("Pruning", text + "".join(card.format(word(number), ending) for number in range(3)))
    body = visits.Outline.unpack(visit_of(f"{ORIGIN}/pruning", markup, True).outline)
    assert unpack_facts(body.features, body.links)[0].is_listing == is_listing


@pytest.mark.parametrize(("labels", "is_named"), [(["2. Les bases", "Les bases"], True), (["Installer"], False)])
def test_a_menu_s_caption_has_the_names_of_its_own_page_but_not_of_its_first_entry(labels, is_named):
    outline = SiteOutline(str, lambda url: "inside")
    [head] = outline.add_sitemap([f"{ORIGIN}/basics"])
    head.labels += labels
    assert ("basics" in Section("menu", (), ["2. Les bases"], head).names) == is_named


def docs(folders):
    """Each folder has a contents page, and the menu has those."""
    menu = [(f"/{folder}/", name) for folder, (name, *_) in folders.items()]
    site = {"/": html("Acme", PROSE, menu)}
    for folder, (name, *titles) in folders.items():
        pages = {f"/{folder}/{title.lower().replace(' ', '-')}": title for title in titles}
        entries = "".join(f'<li><a href="{path}">{title}</a></li>' for path, title in pages.items())
        site[f"/{folder}/"] = html(name, f"<ul>{entries}</ul>", menu)
        site |= {path: html(title, PROSE, menu) for path, title in pages.items()}
    return site


DOCS = docs(
    {
        "tutorials": ("Tutorials", "First app", "Forms", "Routing"),
        "faq": ("FAQ", "Licensing", "Speed"),
        "glossary": ("Glossary", "Nouns", "Verbs"),
        "gui": ("GUI", "Nifty basics", "Nifty layout", "Nifty events", "Lemur", "Tonegod"),
        "releases": ("Release notes", "Acme 1.9", "Acme 1.10", "Acme 2.0", "Acme 2.1.3", "Acme 3.0"),
    }
)


@pytest.mark.parametrize(
    ("instruction", "pattern"),
    [
        ("Tutorials and the FAQ", "/(tutorials|faq)/.*"),
        ("The tutorials, the FAQ, the glossary and the release notes", "/(tutorials|faq|glossary|releases)/.*"),
        ("Pages about Nifty, skip other GUI libraries", "/gui/nifty.*"),
        ("Everything except the GUI pages", "(?!/gui).*"),
        ("Release notes from 1.10 to 2.1", r"/releases/acme-(1\.10|2.*)"),
        ("Release notes after version 2", "/releases/acme-3.*"),
    ],
)
def test_no_part_of_an_instruction_cancels_another(instruction, pattern):
    assert set(SteeredRun(DOCS, instruction).paths) == {path for path in DOCS if re.fullmatch(pattern, path)}


def test_a_page_that_was_passed_over_is_returned_once_its_listing_joins_the_section():
    def contents(*paths):
        return '<ul class="toc">' + "".join(f'<li><a href="{path}">{path[1:].title()}</a>' for path in paths) + "</ul>"

    site = {path: html(path[1:].title(), PROSE) for path in ("/ash", "/elm", "/oak", "/fir", "/yew")}
    site["/conifers"] = html("Conifers", contents("/fir", "/yew"), [("/tutorial", "Tutorial")])
    site["/tutorial"] = html("Tutorial", contents("/ash", "/elm", "/trees", "/oak"))
    site["/trees"] = html("Trees", contents("/woods", "/parks"))
    site["/parks"] = html("Parks", PROSE)
    site["/woods"] = html("Woods", contents("/parks", "/conifers"))
    assert set(SteeredRun(site, "The tutorial", "/conifers").paths) == set(site)


def test_sections_with_no_page_in_common_do_not_cancel_out():
    outline = SiteOutline(str, lambda url: "inside")
    pages = outline.add_sitemap(f"{ORIGIN}/{folder}/{name}" for folder in ("ash", "elm", "oak") for name in "ab")
    folders = [each for each in outline.sections.values() if each.source == "folder"]
    choices = [Choice(SectionCandidate(folder, False, 0, {}), 1 / 3) for folder in folders]
    selection = Selection(Matcher(read_instruction("Trees")[0], outline), choices, [])
    assert min(map(selection.chance, pages)) >= WANTED


def test_a_choice_whose_links_are_all_dead_is_made_again():
    dead = "".join(f'<li><a href="/doc/{name}">{name}</a></li>' for name in ("ash", "elm", "oak", "yew", "fir"))
    site = DOCS | {"/": DOCS["/"].replace("</main>", f"<ul>{dead}</ul></main>")}
    assert set(SteeredRun(site, "The docs except the FAQ").paths) >= {path for path in DOCS if "/tutorials/" in path}


@pytest.mark.parametrize(("heading", "text"), [("Next topic", "Forms"), ("Contents", "First app")])
def test_a_sidebar_that_names_this_page_or_the_next_is_no_section(heading, text):
    box = f'<div><h4>{heading}</h4><p><a href="/forms">{text}</a></p></div>'
    links = '<div><h3>This page</h3><ul><li><a href="/bugs">Bugs</a><li><a href="/faq">FAQ</a></ul></div>'
    markup = html("First app", PROSE).replace("</body>", f"<nav>{box}{links}</nav></body>")
    body, outline = (
        visits.Outline.unpack(visit_of(f"{ORIGIN}/app", markup, True).outline),
        SiteOutline(str, lambda _: "inside"),
    )
    outline.arrive(f"{ORIGIN}/", f"{ORIGIN}/", is_start=True)
    node = outline.arrive(f"{ORIGIN}/app", f"{ORIGIN}/app", is_start=False)
    outline.add_page(node, *unpack_facts(body.features, body.links), "en")
    assert not [each for each in outline.nodes[f"{ORIGIN}/bugs"].sections if each.is_nested]
