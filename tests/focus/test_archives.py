"""Blogs and shops as their themes build them: tag clouds, calendars, whole posts in archives, and wrappers."""

import pytest

from crawlproject.records.visits import Outline
from crawlproject.site.outline.facts import unpack_facts
from tests.focus.sites import PROSE
from tests.focus.steered_run import ORIGIN, SteeredRun, visit_of
from tests.support.shapes import word

POSTS = [f"/{word(number)}-diary/" for number in range(18)]


def page(title, body, menu=""):
    return f"<html lang=en><title>{title}</title><body><nav><a href='/'>Home</a>{menu}</nav><h1>{title}</h1>{body}"


def cards(paths, text="<p>A few words.</p>"):
    return "".join(f"<article><h2><a href='{path}'>{path.strip('/')}</a></h2>{text}</article>" for path in paths)


def posts():
    return {path: page(path.strip("/"), f"<p>{path}</p>{PROSE}") for path in POSTS}


def test_a_tag_cloud_is_no_part_of_a_tags_listing():
    tags = {"sailing": POSTS[:2]} | {f"{word(number)}ology": [path] for number, path in enumerate(POSTS[2:])}
    cloud = "<ul>" + "".join(f"<li><a href='/tag/{tag}/'>{tag}</a></li>" for tag in tags) + "</ul>"
    site = posts() | {f"/tag/{tag}/": page(tag, f"<div>{cards(own)}</div>{cloud}") for tag, own in tags.items()}
    site["/"] = page("Log", PROSE, "<a href='/tag/sailing/'>Sailing</a>")
    assert set(SteeredRun(site, "Each sailing post").paths) == set(POSTS[:2])


def test_a_months_archive_of_whole_posts_is_a_listing_that_dates_them():
    months = {f"/{2009 + number // 3}/0{1 + number}/": POSTS[3 * number : 3 * number + 3] for number in range(6)}
    menu = "".join(f"<a href='{path}'>May {path[1:5]}</a>" for path in months)
    whole = "".join(f"<div class='text'>{PROSE * 3}</div>" for _ in range(3))
    site = posts() | {path: page(f"May {path[1:5]}", cards(own, "") + whole, menu) for path, own in months.items()}
    site["/"] = page("Log", PROSE, menu)
    assert set(SteeredRun(site, "Posts from 2010").paths) == set(POSTS[9:])


def test_later_pages_that_a_sitemap_names_belong_to_their_listing():
    paths = ["/blog/", *(f"/blog/page{number}/" for number in range(2, 7))]
    site = posts() | {"/": page("Log", PROSE, "<a href='/blog/'>Blog</a>")}
    for number, path in enumerate(paths):
        pager = "".join(f"<a href='{each}'>Next</a>" for each in paths[number + 1 : number + 2])
        site[path] = page("Blog", f"{cards(POSTS[3 * number : 3 * number + 3])}<div class='pager'>{pager}</div>")
    listed = "".join(f"<url><loc>{ORIGIN}{path}</loc></url>" for path in paths)
    site["/sitemap.xml"] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    assert set(SteeredRun(site, "Every blog post").paths) == set(POSTS)


def test_a_wrapper_that_is_named_after_its_sidebar_holds_the_products():
    tile = "<div class='tile'><a href='{0}'><img src='a.png'>{0}</a><span class='price'>$12</span></div>"
    shelves = {"Helmets": POSTS[:9], "Gloves": POSTS[9:]}
    menu = "".join(f"<a href='/{name.lower()}'>{name}</a>" for name in shelves)
    site = posts() | {"/": page("Shop", PROSE, menu)}
    for name, own in shelves.items():
        site[f"/{name.lower()}"] = page(name, f"<div class='sidebar-left'>{''.join(map(tile.format, own))}</div>", menu)
    assert set(SteeredRun(site, "Each helmet").paths) == set(POSTS[:9])


@pytest.mark.parametrize("instruction", ["Pages that mention saffron", "Posts containing saffron"])
def test_a_mention_is_found_in_any_pages_text_although_a_title_has_it_too(instruction):
    common = " ".join(word(number) for number in range(300)) + " "
    site = posts() | {"/saffron/": page("Saffron", PROSE), "/": page("Log", cards([*POSTS, "/saffron/"]))}
    site[POSTS[7]] = page("Rice", f"<p>{common * 2} and saffron</p>")
    assert set(SteeredRun(site, instruction).paths) == {"/saffron/", POSTS[7]}


def test_one_page_does_not_bring_its_folders_front_page():
    site = {
        "/": page("Manual", PROSE, "<a href='/basics/'>Basics</a><a href='/basics/glossary'>Glossary</a>"),
        "/basics/": page("Basics", f"<p>Start here.</p>{PROSE}"),
        "/basics/glossary": page("Glossary", f"<p>Terms.</p>{PROSE}"),
    }
    assert SteeredRun(site, "Glossary").paths == ["/basics/glossary"]


def test_an_empty_link_over_a_long_card_leads_to_its_post():
    card = "<article><h2>{0}</h2>{1}<a aria-label='post link to {0}' href='{0}'></a></article>"
    entries = "".join(card.format(path, PROSE * (1 + number % 2)) for number, path in enumerate(POSTS[:9]))
    site = posts() | {"/": page("Log", PROSE, "<a href='/sailing'>Sailing</a>"), "/sailing": page("Sailing", entries)}
    assert set(SteeredRun(site, "Each sailing post").paths) == set(POSTS[:9])


def test_a_footer_is_no_part_of_the_last_heading_above_it():
    links = "".join(f"<a href='/{name}'>{name}</a>" for name in ("jobs", "press", "returns"))
    body = page("Shop", f"<h2>Telescopes</h2><div>{cards(POSTS[:5])}</div><footer>{links}</footer>")
    outline = Outline.unpack(visit_of(f"{ORIGIN}/", body, True).outline)
    facts, _ = unpack_facts(outline.features, outline.links)
    assert [len(group.links) for group in facts.groups if group.captions == ["Telescopes"]] == [5]


def test_a_schedules_days_group_its_talks():
    days = {"Monday": [f"/talks/{number}" for number in range(12)]}
    days["Tuesday"] = [f"/talks/{number}" for number in range(12, 24)]
    row = "<tr><td><a href='{0}'>On {1}</a></td></tr><tr><td>{2}</td></tr>"
    tables = (
        f"<table><thead><tr><th>{day}</th></tr></thead><tbody>"
        + "".join(row.format(path, word(int(path[7:])), PROSE) for path in own)
        + "</tbody></table>"
        for day, own in days.items()
    )
    site = {path: page(path, f"<p>{path}</p>{PROSE}") for own in days.values() for path in own}
    site |= {"/": page("Meeting", PROSE, "<a href='/plan'>Talks</a>"), "/plan": page("Talks", "".join(tables))}
    assert set(SteeredRun(site, "Each Tuesday talk").paths) == set(days["Tuesday"])


def archives():
    months = {f"/2009/0{1 + number}/": POSTS[3 * number : 3 * number + 3] for number in range(5)}
    tags = {f"/tags/{word(number)}/": POSTS[number::4] for number in range(4)}
    menu = "".join(f"<a href='{path}'>{path.strip('/').rpartition('/')[2]}</a>" for path in (*months, *tags))
    site = posts() | {path: page(path, cards(own), menu) for path, own in (months | tags).items()}
    site["/2009/05/"] += "<div class='pager'><a href='/2009/05/page/2/'>Next</a></div>"
    return site | {
        "/2009/05/page/2/": page("May", cards(POSTS[15:]), menu),
        "/": page("Log", cards(POSTS[:4]), menu + "<a href='/month'>Dish of the month</a>"),
        "/month": page("Dish of the month", PROSE),
    }


@pytest.mark.parametrize(
    ("instruction", "start"),
    [("The archive page for each month, with its next pages", "/2009/"), ("Tag pages by season or region", "/tags/")],
)
def test_a_family_of_listings_is_returned_whole(instruction, start):
    site = archives()
    assert set(SteeredRun(site, instruction).paths) == {path for path in site if path.startswith(start)}


def test_a_heading_names_the_links_after_its_description():
    parts = {"Plotting": POSTS[:9], "Datasets": POSTS[9:]}
    boxes = (
        f"<div><h2>{name}</h2><p>{'These come with the package. ' * 4}</p></div>"
        f"<div><ul>{''.join(f'<li><a href={path}>{path[1:-1]}</a></li>' for path in own)}</ul></div>"
        for name, own in parts.items()
    )
    assert set(SteeredRun(posts() | {"/": page("Index", "".join(boxes))}, "Datasets").paths) == set(POSTS[9:])


def test_words_that_the_site_joins_are_found():
    jobs = {f"/jobs/{('frontend', 'backend')[number % 2]}-{word(number)}": number for number in range(10)}
    site = {path: page(path[6:], f"<p>{path}</p>{PROSE}") for path in jobs} | {"/": page("Jobs", cards(jobs))}
    assert set(SteeredRun(site, "Front-end jobs").paths) == {path for path in jobs if "front" in path}
