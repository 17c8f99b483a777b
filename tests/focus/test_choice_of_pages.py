"""Which pages an instruction returns, with no model of any sort."""

import re

import pytest

from tests.focus.sites import PROSE, html, job_board, magazine, manual, plain_pages, shop
from tests.focus.steered_run import ORIGIN, SteeredRun
from tests.support.generated_sites import generate
from tests.support.sites import sitemap

SHOP, JOBS, GERMAN_JOBS, MAGAZINE, MANUAL = shop(), job_board(), job_board("de"), magazine(), manual()


def having(site, pattern, text=""):
    return {path for path, body in site.items() if re.fullmatch(pattern, path) and re.search(text, body)}


@pytest.mark.parametrize(
    ("site", "start", "instruction", "pattern", "text"),
    [
        (SHOP, "/", "Individual product pages", "/p/.*", ""),
        (SHOP, "/c/kettles", "Product pages", "/p/ke.*", ""),
        (SHOP, "/d/garden", "Product pages", "/p/(ho|sp).*", ""),
        (SHOP, "/", "Garden products", "/p/(ho|sp).*", ""),
        (SHOP, "/", "Kettles and spades", "/p/(ke|sp).*", ""),
        (SHOP, "/c/kettles", "Products under $35", "/p/ke.*", r"</h1><b>\$[123]0\."),
        (SHOP, "/c/kettles", "Individual gadget pages", "/p/ke.*", ""),
        (SHOP, "/", "Category pages", r"/[cd]/\w+", ""),
        (SHOP, "/", "The about and contact pages", "/about|/contact", ""),
        (SHOP, "/", "Все товары", "/p/.*", ""),
        (SHOP, "/", "The home page", "/", ""),
        (SHOP, "/", "Everything except products over $20", ".*", r"^(?!.*</h1><b>\$(?:[3-9]|10)0)"),
        (SHOP, "/", "Kettles and spades under $20", "/p/(ke|sp).*", r"</h1><b>\$10\."),
        (SHOP, "/", "All pages except /p/ and /c/", "(?!/[pc]/).*", ""),
        (MAGAZINE, "/", "English recipes", r"/kitchen/\w+", ""),
        (MAGAZINE, "/", "Italian recipes", "(?!)", ""),
        (JOBS, "/", "Individual job postings", "/view.*", ""),
        (JOBS, "/openings", "jobs", "/view.*", ""),
        (JOBS, "/", "Engineering jobs", "/view.*", "<h1>Data"),
        (JOBS, "/openings", "Company pages", "/company/.*", ""),
        (JOBS, "/", "Pricing and legal pages", "/pricing|/privacy", ""),
        (GERMAN_JOBS, "/", "Einzelne Stellenanzeigen", "/view.*", ""),
        (GERMAN_JOBS, "/", "Job postings", "/view.*", ""),
        (MAGAZINE, "/", "Blog posts", r"/blog/\w+", ""),
        (MAGAZINE, "/", "News articles from 2021", r"/news/\w+", "May 2021"),
        (MAGAZINE, "/", "Recipes", r"/kitchen/\w+", ""),
        (MAGAZINE, "/", "Blog posts about composting", r"/blog/\w+", "composting"),
        (MAGAZINE, "/blog/", "Posts about composting or bicycles", r"/blog/\w+", "composting|bicycles"),
        (MAGAZINE, "/blog/", "Blog posts, but not those about bicycles", r"/blog/\w+", "composting|day out"),
        (MAGAZINE, "/", "Everything except the news and recipes", "/|/about|/blog/.*", ""),
        (MAGAZINE, "/", "News articles from May 2021", r"/news/\w+", "May 2021"),
        (MAGAZINE, "/", "News articles from June 2020 to April 2021", "(?!)", ""),
        (MAGAZINE, "/", "Blog posts before June 2020", r"/blog/\w+", "May 2020"),
        (MAGAZINE, "/", "Recipes and the about page", r"/kitchen/\w+|/about", ""),
        (SHOP, "/", "Category listings, not the products", r"/[cd]/\w+", ""),
        (SHOP, "/", "Category pages, with their next pages", r"/[cd]/.*", ""),
        (SHOP, "/", "All products, follow the pagination", "/p/.*", ""),
        (MANUAL, "/", "Release notes", "/(whatsnew|version).*", ""),
        (MANUAL, "/", "Pages about backups", "/(backup|dumps|snap|recovery).*", ""),
        (MANUAL, "/", "securty", "/(security|passwords|certificates|backupencryption).*", ""),
        (MANUAL, "/", "All pages", ".*", ""),
        (MANUAL, "/", "The documentation", ".*", ""),
        (MAGAZINE, "/blog/", "Everything but not bicycles", "/blog/.*", "<h1>(Blog|Notes|A day)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_instruction_returns_just_its_pages(site, start, instruction, pattern, text):
    assert set(SteeredRun(site, instruction, start).paths) == having(site, pattern, text)


@pytest.mark.parametrize(
    ("name", "start", "instruction", "label"),
    [
        pytest.param("werkzeug", "/index.php?route=category&path=13", "Products", "product Zangen", id="plain menu"),
        pytest.param("diario", "/deportes/", "News articles", "post Deportes", id="unlabelled pager"),
        pytest.param("banen", "/aanbod", "Job postings", "job", id="items that only their own pages give away"),
        pytest.param("board", "/", "Every thread", "thread", id="forum"),
        pytest.param("sayings", "/all/", "Author pages", "person", id="links in sentences"),
        pytest.param("support", "/", "Help articles, except the billing ones", "answer [IY]", id="undated articles"),
        pytest.param(
            "outfitter", "/", "All products except boots", "product (Rain|Tent|Back)", id="featured exceptions"
        ),
        pytest.param("homes", "/", "Homes to rent", "home To", id="a category beside another"),
        pytest.param("plants", "/", "Ferns under 500 pounds", "product Ferns", id="currency sign on its own"),
        pytest.param("stadt", "/", "Nachrichten seit 2020", "post", id="dates in digits"),
        pytest.param("notes", "/", "Individual projects", "project", id="plain footer"),
        pytest.param("stadt", "/", "Nachrichten", "post", id="dated events are no news"),
    ],
)
def test_an_instruction_holds_on_unfamiliar_markup(name, start, instruction, label):
    site = {f"/{path}": body for path, body in generate(name).items()}
    assert set(SteeredRun(site, instruction, start).paths) == having(site, ".*", f"<!--{label}")


@pytest.mark.parametrize(
    ("instruction", "title"),
    [
        ("Event loop pages", "The event loop"),
        ("Environment variables", "Env variables"),
        ("Release notes", "Changes"),
        ("Pages about authentication", "Auth backends"),
        ("Non-fiction", "Nonfiction"),
        ("Chapter 5", "5. Networks"),
        ("Appendix A", "A. Error codes"),
        ("Terms of service", "Terms"),
        ("Seiten zur Partitionierung", "Partitionieren"),
        ("Страницы о сборке", "Сборка"),
    ],
)
def test_a_page_is_found_under_another_form_of_its_name(instruction, title):
    site = {
        "/": html("Acme manual", PROSE, [("/a", title), ("/b", "Sockets")]),
        "/a": html(title, PROSE),
        "/b": html("Sockets", PROSE),
    }
    assert SteeredRun(site, instruction).paths == ["/a"]


@pytest.mark.parametrize(("label", "path"), [("German", "/german/"), ("Deutsch", "/de/")])
def test_a_languages_name_is_a_category_or_an_edition_as_the_site_has_it(label, path):
    site = {"/": html("Acme", PROSE, [("/cars", "Cars"), (path, label)]), "/cars": html("Cars", PROSE)}
    language = "de" if label == "Deutsch" else "en"
    site[path] = html(label, PROSE, [(f"{path}cars", "Cars")], language=language)
    site[f"{path}cars"] = html("Cars", f"<p>From Munich.</p>{PROSE}", language=language)
    assert set(SteeredRun(site, "German cars").paths) - {path} == {f"{path}cars"}


def test_a_topic_that_names_no_page_is_found_among_the_passages_in_the_contents():
    entries = '<li><a href="/a">Networks</a><ul><li><a href="/a#s">SSH</a></ul><li><a href="/b">Disks</a>'
    site = {
        "/": html("Acme", f'<ul class="toc">{entries}</ul>'),
        "/a": html("Networks", PROSE),
        "/b": html("Disks", PROSE),
    }
    assert SteeredRun(site, "Pages about SSH").paths == ["/a"]


def test_a_view_of_the_source_code_is_about_no_topic():
    titles = {"/a": "Partial indexes", "/b": "Sockets", "/_modules/indexes": "Source of indexes"}
    site = {path: html(title, PROSE) for path, title in titles.items()} | {"/": html("Acme", PROSE, titles.items())}
    assert SteeredRun(site, "Pages about indexes").paths == ["/a"]


def test_a_topic_that_no_name_has_is_found_in_the_text():
    site = MAGAZINE | {
        "/kitchen/ce": MAGAZINE["/kitchen/ce"].replace("</article>", "<p>Add the saffron.</p></article>")
    }
    assert SteeredRun(site, "Recipes with saffron").paths == ["/kitchen/ce"]


def test_an_exception_holds_for_a_page_that_turns_up_late():
    site = {f"/{number}": html(f"Step {number}", PROSE, [(f"/{number + 1}", "Onward")]) for number in range(50)}
    site |= {"/": html("Acme", PROSE, [("/0", "Start")]), "/50": html("Changelog", PROSE)}
    assert set(SteeredRun(site, "Everything except the changelog").paths) == set(site) - {"/50"}


def test_the_filters_of_a_listing_are_not_all_tried():
    filters = [f"/c/kettles?colour={number}" for number in range(200)]
    listing = SHOP["/c/kettles"].replace(
        "</nav>", "".join(f'<a href="{path}">Shade</a>' for path in filters) + "</nav>"
    )
    run = SteeredRun(SHOP | dict.fromkeys(["/c/kettles", *filters], listing), "Each item")
    assert set(run.paths) >= having(SHOP, "/p/.*")
    assert sum("colour" in key for key in run.requests) < 20


def test_user_docs_are_all_of_a_manual_that_has_no_such_part():
    assert set(SteeredRun(MANUAL, "user docs").paths) | {"/"} == set(MANUAL)


def test_api_reference_is_the_reference_and_not_a_guide_to_an_api():
    menu = [("/guides/start", "Start"), ("/guides/web-api", "Web API"), ("/reference/", "Reference")]
    classes = {f"/reference/{name}": html(name, PROSE, menu) for name in ("Consumer", "Producer")}
    entries = "".join(f'<li><a href="{path}">{path[11:]}</a></li>' for path in classes)
    site = plain_pages(menu, "/guides/start", "/guides/web-api") | classes
    site |= {"/": html("Intro", PROSE, menu), "/reference/": html("Reference", f"<ul>{entries}</ul>", menu)}
    assert set(SteeredRun(site, "API reference").paths) == {"/reference/", *classes}


@pytest.mark.parametrize(
    ("start", "instruction", "folder"),
    [
        ("/docs/", "latest version only", "/docs/"),
        ("/docs/", "docs for version 2.x", "/docs/2.x/"),
        ("/docs/1.4.0/", "the 2.x manual", "/docs/2.x/"),
        ("/docs/", "docs for version 7", "/docs/"),
    ],
)
def test_an_instruction_chooses_a_version(start, instruction, folder):
    folders = [(f"/docs/{name}", name or "Current") for name in ("", "next/", "2.x/", "1.4.0/")]
    site = {}
    for path, name in folders:
        menu = [*folders, (f"{path}install", "Install")]
        site |= {
            path: html("Intro", f"<p>{name}</p>{PROSE}", menu),
            f"{path}install": html("Install", f"<p>{name}</p>", menu),
        }
    run = SteeredRun(site, instruction, start)
    assert set(run.paths) == {folder, f"{folder}install"}
    assert ("shows no version" in run.notes) == ("7" in instruction)


def test_links_in_the_footers_of_cards_lead_to_items():
    jobs = {f"/jobs/{number}.html": html("Town Board", f"<h2>Welder {number}</h2>{PROSE}") for number in range(6)}
    cards = "".join(
        f'<div class="card"><h2>Welder</h2><footer><a href="{path}">Apply</a></footer></div>' for path in jobs
    )
    assert set(SteeredRun(jobs | {"/": f"<h1>Town Board</h1>{cards}"}, "Individual job postings").paths) == set(jobs)


def test_the_report_has_the_sections_chosen_and_the_nearest_passed_over():
    sections = SteeredRun(MAGAZINE, "Blog posts").progress.sections
    assert {"/blog/", "Blog"} & {each["name"] for each in sections if each["chosen"]}
    assert [each["chosen"] for each in sections] == sorted((each["chosen"] for each in sections), reverse=True)
    assert not sections[-1]["chosen"]


def test_a_price_with_a_space_in_it_is_held_against_a_limit_whole():
    site = {path: re.sub(r"\$(\d+)0\.00", r"\1 000 €", body) for path, body in SHOP.items()}
    run = SteeredRun(site, "Products over 8500 €", "/c/kettles")
    assert set(run.paths) == having(site, "/p/ke.*", "</h1><b>(9|10) 000")
    assert run.progress.fetched <= 7


def test_a_folder_of_the_start_pages_language_is_entered_under_either_of_its_codes():
    site = {"/": html("Acme", PROSE, [("/no/faq", "FAQ")], language="no"), "/no/faq": html("FAQ", PROSE, language="no")}
    assert SteeredRun(site, "The FAQ").paths == ["/no/faq"]


def test_items_of_another_kind_are_not_taken_for_want_of_the_right_ones():
    assert SteeredRun(SHOP, "Job postings", "/c/kettles").paths == []


def test_a_category_costs_only_its_own_pages_and_the_rest_is_accounted_for():
    run = SteeredRun(SHOP, "Product pages", "/c/kettles")
    assert (run.progress.returned, run.progress.navigation, run.progress.fetched) == (10, 2, 12)
    assert run.records["/about"].reason == "outside_start_path"
    assert run.progress.understood_as == '"product"'


def test_links_that_are_left_closed_are_skipped_as_not_relevant():
    run = SteeredRun(MAGAZINE, "Blog posts")
    assert (run.records["/about"].reason, run.records["/about"].parent_url) == ("not_relevant", ORIGIN + "/")


def test_include_and_exclude_stay_hard_fences():
    for fence in ({"exclude": "/p/kn*"}, {"include": ["/d/*", "/c/*", "/p/ke*"]}):
        run = SteeredRun(SHOP, "Kitchen products", **fence)
        assert set(run.paths) == having(SHOP, "/p/ke.*")
        assert not [key for key in run.requests if "/p/kn" in key]


def test_depth_bounds_the_walk():
    run = SteeredRun(SHOP, "Product pages", "/c/kettles", depth=1)
    assert [run.records[path].depth for path in run.paths] == [1] * 6


def test_a_page_first_seen_too_deep_is_fetched_when_a_shorter_way_turns_up():
    def linking(title, path, text):
        return html(title, PROSE, [(path, text)])

    site = {
        "/": html("Welcome", PROSE, [("/a", "Backup"), ("/map", "Site map")]),
        "/a": linking("Backup", "/b", "Backup tools"),
        "/b": linking("Backup tools", "/c", "Backup tapes"),
        "/map": linking("Site map", "/c", "Backup tapes"),
        "/c": html("Backup tapes", PROSE),
    }
    run = SteeredRun(site, "Pages about backup", depth=2)
    assert [(path, run.records[path].depth) for path in run.paths] == [("/a", 1), ("/b", 2), ("/c", 2)]


def test_a_sitemap_adds_items_that_no_page_links_to():
    site = MAGAZINE | {
        "/blog/orphan": html("An orphan", f"<time>3 May 2020</time>{PROSE}"),
        "/sitemap.xml": sitemap(ORIGIN + "/blog/orphan", ORIGIN + "/about").body,
    }
    assert set(SteeredRun(site, "Blog posts").paths) == having(site, r"/blog/\w+")


@pytest.mark.parametrize("label", ["Older posts", "2", "Page 2", "Seite 2"])
def test_a_short_listing_is_followed_to_its_second_page(label):
    site = {f"/blog/{name}": html(name, f"<time>3 May 2020</time>{PROSE}") for name in ("ash", "elm", "oak")}
    ash, elm, oak = (f'<li><a href="{path}">On {path[6:]}</a></li>' for path in site)
    posts = set(site)
    site["/"] = html("Welcome", PROSE, [("/blog/", "Blog")])
    site["/blog/"] = html("Blog", f'<ul>{ash}{elm}</ul><a href="?page=2">{label}</a>')
    site["/blog/?page=2"] = html("Blog", f"<ul>{oak}</ul>")
    assert set(SteeredRun(site, "Only crawl blog posts").paths) == posts


def test_a_fixed_list_is_filtered():
    urls = [ORIGIN + path for path in ("/about", "/c/kettles", min(having(SHOP, "/p/.*")))]
    assert SteeredRun(SHOP, "Product pages", urls=urls).paths == [urls[2].removeprefix(ORIGIN)]


@pytest.mark.parametrize("instruction", ["Job postings", "Pages about zeppelins", "xyzzy plugh", "???"])
def test_what_the_site_lacks_returns_nothing_and_lists_the_kinds_seen(instruction):
    run = SteeredRun(SHOP, instruction)
    assert run.paths == []
    assert "Could not tell which pages" in run.notes
    assert "card links to /p/*" in run.notes
