import json
import shlex
import tarfile

import pytest

from tests.outline.site import DOCS, GOODS, POSTS, by_name, framed, links
from tests.support.product import ROOT, path_of
from tests.support.sites import Answer, page, redirect, sitemap


def outline_of(product, *arguments):
    done = product.run("outline", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def kept(product, site, section):
    done = product.run("map", site.url(), *(f"--keep={pattern}" for pattern in section["keep"]))
    return sorted(map(path_of, done.stdout.split()))


def test_a_few_pages_show_the_site(product, site):
    outline = outline_of(product, site.url(), "--max-pages", 12)
    parts = by_name(outline)
    assert len(site.page_paths) == outline["pages_read"] == 12
    assert (parts["/blog/"]["pages"], parts["/blog/"]["other_names"]) == (len(POSTS) + 1, ["Journal"])
    assert (parts["/item/*"]["pages"], parts["/item/*"]["kind"]) == (18, "product")
    assert parts["Kettles"]["samples"] == ["Kettle 0", "Kettle 3", "Kettle 6"]
    assert [each["name"] for each in outline["other_editions"]] == ["/docs/next/"]
    assert not any("next" in name for name in parts)


def test_keep_returns_just_the_section(product, site):
    parts = by_name(outline_of(product, site.url()))
    assert len(site.page_paths) == 30
    assert kept(product, site, parts["/docs/"]) == sorted(DOCS)
    assert kept(product, site, parts["Kettles"]) == sorted(["/kettles", *GOODS["Kettles"]])
    assert kept(product, site, parts["/item/*"]) == sorted([*GOODS["Kettles"], *GOODS["Teapots"]])


def test_timing_and_resuming_change_nothing(product, site):
    first, fetched = outline_of(product, site.url(), "--max-pages", 14), sorted(site.page_paths)
    site.hits.clear()
    site.routes["/docs/"] = Answer(site.routes["/docs/"], delay=0.3)
    outline_of(product, site.url(), "--max-pages", 5)
    assert product.run("resume", "last", "--max-pages", 14).returncode == 0
    assert outline_of(product, "last") | {"job_id": first["job_id"]} == first
    assert sorted(site.page_paths) == fetched


def test_robots_and_the_scope_hold(product, site):
    site.routes["/docs/"] = framed("Documentation", links(["/docs/guide/", "/docs/secret/"]))
    site.routes["/robots.txt"].body = "User-agent: *\nDisallow: /docs/secret/\n"
    outline = outline_of(product, site.url("/docs/"))
    assert all(path.startswith("/docs/") and "secret" not in path for path in site.page_paths)
    assert outline["pages_known"] == len(DOCS)


@pytest.mark.parametrize("command", [("map",), ("crawl", "--instruction", "the blog")], ids=lambda each: each[0])
def test_a_job_is_outlined_without_a_request(product, site, command):
    site.routes["/blog/"] = framed("Journal", links(["/blog/gone", "/blog/moved"]))
    site.routes["/blog/moved"] = redirect(POSTS[0])
    product.run(*command, site.url())
    site.hits.clear()
    blog = by_name(outline_of(product, "last"))["/blog/"]
    assert (blog["pages"], blog["keep"], site.hits) == (len(POSTS) + 1, ["/blog/*"], [])


def test_a_large_job_is_counted_whole_and_read_in_part(product, serve):
    site = serve(fallback=lambda hit: page(hit.path) if hit.path.endswith(".html") and "no-" not in hit.path else None)
    paths = [f"/{folder}/{folder}{number}.html" for number in range(1000) for folder in ("birds", "fish")]
    site.routes |= {"/": page("Home"), "/sitemap.xml": sitemap(*map(site.url, paths))}
    product.run("map", site.url(), "--max-pages", 250)
    outline = outline_of(product, "last")
    assert (outline["pages_known"], outline["pages_read"]) == (2001, 200)
    assert [each["pages"] for each in outline["sections"]] == [1000, 1000]


def test_the_jobs_of_the_first_release_have_outlines(product):
    with tarfile.open(ROOT / "tests/store/formats/1-sqlite.tar.xz") as archive:
        archive.extractall(product.folder, filter="data")
    jobs = json.loads(product.run("jobs", "--json").stdout)
    assert max(outline_of(product, job["id"])["pages_read"] for job in jobs) > 1


def test_a_list_of_urls_has_only_its_own_pages(product, site):
    product.crawl(None, *(f"--urls={site.url(path)}" for path in POSTS[:4]))
    assert outline_of(product, "last")["pages_known"] == 4


def test_no_recrawl_is_compared_with_an_exploration(product, site):
    outline_of(product, site.url(), "--max-pages", 3)
    product.run("map", site.url(), "--since", "last", "--max-pages", 3)
    assert product.report()["compared_with"] is None


def test_a_sites_text_stays_text(product, serve):
    odd = [f"/c++(it's)*%1B/{name}" for name in ("a", "b", "c")]
    routes = {path: page(f"\x1b]0;{path[-1]}\x07 \x9b2J title") for path in odd}
    plain = {path: page(path) for path in ("/cc(it's)x%1B/a", "/other")}
    site = serve(routes | plain | {"/": page("Home", *odd, *plain)})
    table = product.run("outline", site.url()).stdout
    assert table.replace("\n", "").isprintable()
    flags = shlex.split(next(line for line in table.splitlines() if "--keep" in line))
    assert sorted(map(path_of, product.run("map", site.url(), *flags).stdout.split())) == odd


def test_pages_that_differ_in_their_query_are_a_template(product, serve):
    items, lists = ([f"/{name}.php?id={number}" for number in range(4)] for name in ("item", "list"))
    site = serve({path: page(path) for path in items + lists} | {"/": page("Home", *items, *lists)})
    assert kept(product, site, by_name(outline_of(product, site.url()))["/item?id=*"]) == items


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["abc123"], 2, "there is no job"),
        (["last", "--max-pages", 5], 2, "fetches nothing"),
        (["{url}", "--max-pages", 0], 2, "max_pages"),
        (["{url}missing"], 1, "seed_unreachable"),
    ],
)
def test_what_cannot_be_outlined_says_why(product, site, arguments, status, message):
    done = product.run("outline", *(str(each).format(url=site.url()) for each in arguments))
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_small_folder_after_thousands_of_urls_is_explored_and_all_are_counted(product, serve):
    site = serve(fallback=lambda hit: page(hit.path) if hit.path.endswith(".html") and "no-" not in hit.path else None)
    paths = [
        f"/{name}/{name}{number}.html" for name, count in (("birds", 2100), ("fish", 9)) for number in range(count)
    ]
    site.routes |= {"/": page("Home"), "/sitemap.xml": sitemap(*map(site.url, paths))}
    outline = outline_of(product, site.url(), "--max-pages", 6)
    assert [(each["pages"], each["kind"]) for each in outline["sections"]] == [(2100, "page"), (9, "page")]
