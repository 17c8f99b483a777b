import pytest
import yaml

from crawlproject.service.exports import folder_exporter
from crawlproject.service.exports.census import Census
from crawlproject.service.exports.manifest import MANIFEST, checksum_of
from crawlproject.service.exports.markdown_file import markdown_file, url_in
from crawlproject.service.jobs import export_job
from crawlproject.store.database import Database
from crawlproject.store.likenesses import Likeness, Likenesses
from tests.dashboard.stored_jobs import stored_job
from tests.support.sites import Answer
from tests.support.sites import page as html_page

SITEMAP = {"url": "https://site.test/sitemap.xml", "pages": 1}


@pytest.fixture
def mirror(tmp_path, page):
    """Exports those paths, and gives the names that the site's folder then holds."""

    def write(paths, **census):
        folder_exporter(Census(**census)).write(map(page, paths), tmp_path / "site")
        return sorted(str(path.relative_to(tmp_path / "site/example.com")) for path in tmp_path.glob("site/*/**/*"))

    return write


def test_the_folder_mirrors_the_site(export, page, files_in):
    files = files_in(export([page("/"), page("/docs/a.html")], "site"))
    assert set(files) == {MANIFEST, "example.com/index.md", "example.com/docs/a.md"}
    assert files["example.com/index.md"].decode() == (
        '---\nurl: "https://example.com/"\ntitle: "Café"\ndescription: "About it"\n---\n\nText of /\n'
    )


@pytest.mark.parametrize("title", ["a\n---\nlayout: b", "!!binary a", "null", '"\\: #', "a\u2028\x85\x00", "a " * 200])
def test_a_title_stays_one_string_in_the_front_matter(export, page, title):
    lines = (export([page(title=title, metadata={})], "site") / "example.com/index.md").read_text().splitlines()
    assert lines[3] == "---"
    assert yaml.safe_load("\n".join(lines[1:3])) == {"url": "https://example.com/", "title": title}


def test_a_later_export_replaces_earlier_pages(export, page, files_in):
    export([page("/a"), page("/b")], "site")
    export([page("/a", markdown="Second")], "site")
    files = files_in(export([page("/b", markdown="Third")], "site") / "example.com")
    assert {name: text.split()[-1] for name, text in files.items()} == {"a.md": b"Second", "b.md": b"Third"}


def test_the_users_own_and_edited_files_are_kept(export, page, files_in):
    folder = export([page("/edited")], "site") / "example.com"
    for name in ("edited.md", "own.md", "docs"):
        (folder / name).write_text("mine")
    (folder / "folder.md").mkdir()
    for _ in range(2):
        export([page("/edited"), page("/own"), page("/docs/a"), page("/folder")], "site")
        files = files_in(folder)
        assert [files[name] for name in ("edited.md", "own.md", "docs")] == [b"mine"] * 3
        assert len(files) == 7


def test_symlinks_inside_the_folder_are_not_followed(tmp_path, export, page, files_in):
    outside = tmp_path / "outside"
    outside.mkdir()
    folder = export([page()], "site") / "example.com"
    (folder / "docs").symlink_to(outside)
    (folder / "b.md").symlink_to(outside / "b.md")
    export([page("/docs/a"), page("/b")], "site")
    assert files_in(outside) == {}
    assert len(files_in(folder)) == 3


def test_a_file_tells_its_url(page):
    row = page('/a?b=\\"c\\n' + " d" * 100).row
    assert url_in(markdown_file(row)) == row["url"]


def test_a_complete_crawl_removes_only_its_own_unedited_files(tmp_path, mirror):
    mirror(["/unlabelled"])
    mirror(["/blog"], crawl="blog")
    mirror(["/a", "/old/deep/b", "/edited", "/shared/c"], crawl="docs")
    for name in ("edited.md", "shared/mine.md"):
        (tmp_path / "site/example.com" / name).write_text("mine")
    assert "old/deep/b.md" in mirror(["/a"], crawl="docs")
    assert "unlabelled.md" in mirror(["/a"], is_complete=True)
    kept = ["a.md", "blog.md", "edited.md", "shared", "shared/mine.md", "unlabelled.md"]
    assert mirror(["/a"], crawl="docs", is_complete=True) == kept
    assert "old/" not in (tmp_path / "site" / MANIFEST).read_text()


@pytest.mark.parametrize(("gone", "count"), [((), 2), (("https://example.com/a",), 1)])
def test_a_page_takes_the_name_of_another_only_once_that_is_gone(mirror, gone, count):
    assert len(mirror(["/a", "/a.html"])) == 2
    assert len(mirror(["/a.html"], gone=frozenset(gone))) == count


def test_a_site_that_moves_to_https_keeps_its_names(export, page, mirror):
    export([page(url="http://example.com/a")], "site")
    assert mirror(["/a"]) == ["a.md"]


@pytest.mark.parametrize(
    ("sitemaps", "skipped", "count"),
    [
        ([SITEMAP], [], 1),
        ([SITEMAP], [("/new", "robots_txt"), ("/hub", "depth")], 1),
        ([SITEMAP], [("/hub", "robots_txt")], 3),
        ([SITEMAP], [("/hub", "redirected_off_site")], 3),
        ([], [], 3),
    ],
)
def test_a_complete_crawl_removes_nothing_if_a_way_to_the_pages_was_shut(tmp_path, sitemaps, skipped, count):
    def night(paths, sitemaps, skipped):
        job = stored_job(database, [(f"https://site.test{path}", "Text") for path in paths])
        Likenesses(database).save(job, Likeness("parameters", ""))
        job.progress.sitemaps = sitemaps
        database.execute_many(
            "INSERT INTO urls (job, number, key, url, state, reason) VALUES (?, ?, '', ?, 'skipped', ?)",
            [(job.number, at, f"https://site.test{path}", reason) for at, (path, reason) in enumerate(skipped, 10)],
        )
        export_job(database, job, tmp_path / "site", None)

    with Database(tmp_path / "home") as database:
        night(["/", "/hub", "/leaf"], [SITEMAP | {"pages": 2}], [])
        night(["/"], sitemaps, skipped)
    assert len(list(tmp_path.glob("site/*/*.md"))) == count


def test_nothing_outside_the_folder_is_removed_whatever_the_manifest_says(tmp_path, mirror, page):
    mirror(["/a"])
    (outside := tmp_path / "b.md").write_bytes(markdown_file(page("/b").row))
    (tmp_path / "site/link").symlink_to(tmp_path)
    names = ("../b.md", outside, "link/b.md", "\x00")
    lines = "".join(f"{checksum_of(outside.read_bytes())}  {name}\n" for name in names)
    (tmp_path / "site" / MANIFEST).write_text(lines)
    folder_exporter(Census(gone=frozenset({"https://example.com/b"}))).write([], tmp_path / "site")
    assert outside.exists()


def test_a_nightly_folder_loses_a_page_once_it_is_proven_gone(product, serve):
    paths = ["/down", "/missing", "/unlisted", "/moved"]
    site = serve({"/": html_page("Home", *paths)} | {path: html_page(f"Page {path}") for path in paths})

    def night(**parameters):
        product.crawl(site.url(), "-o", "docs", **parameters)
        return {path.stem for path in (product.folder / "docs").rglob("*.md")} - {"index"}

    assert night() == {"down", "missing", "unlisted", "moved"}
    site.routes |= {
        "/": html_page("Home", "/down", "/missing", "/moved"),
        "/down": Answer(status=400),
        "/missing": None,
        "/moved": Answer(status=301, headers={"Location": "/"}),
    }
    assert night(since="last") == {"down", "moved"}
    site.routes["/down"] = html_page("Up again")
    assert night() == {"down"}
