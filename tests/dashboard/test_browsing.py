"""The dashboard's queries, on both databases."""

import pytest

from crawlproject.report import site_tree
from crawlproject.report.rate import rate_of
from crawlproject.report.site_tree import Folder, folder_at, root_folder, trail_to
from crawlproject.spec.patterns import Pattern
from crawlproject.store.pages.browsing import Browsing
from tests.dashboard.stored_jobs import stored_job
from tests.store.conftest import database, postgres, server_database, shared_url  # noqa: F401

SITE = "https://site.test/docs/"
PAGES = {
    SITE: "See [the_guide](https://site.test/docs/hidden) on snake\\_case.",
    f"{SITE}a/one": "İİ **Straße** one",
    f"{SITE}a/two?next=/x/y": "Two",
    f"{SITE}post/": "A post",
}


@pytest.fixture
def job(database):  # noqa: F811
    return stored_job(database, PAGES.items())


def test_the_tree_starts_at_the_deepest_common_folder(database, job, monkeypatch):  # noqa: F811
    browsing = Browsing(database, job)
    root = root_folder(browsing, ("returned",))
    assert (root.prefix, root.counts, root.is_cut_short) == (SITE, {"returned": 4}, False)
    assert [folder.prefix for folder in root.folders] == [f"{SITE}a/"]
    assert [page.url for page in root.pages] == [SITE, f"{SITE}post/"]
    assert [page.url for page in folder_at(browsing, f"{SITE}a/", ("returned",)).pages] == list(PAGES)[1:3]
    assert trail_to(browsing, f"{SITE}a/one", 8) == [SITE, f"{SITE}a/one"]
    assert browsing.position_of(f"{SITE}post/") == 4

    monkeypatch.setattr(site_tree, "MOST_URLS", 3)
    root = root_folder(browsing, ("returned",))
    assert (len(root.urls), root.is_cut_short) == (3, True)


def test_the_rate_counts_every_page_in_its_step(database, job):  # noqa: F811
    database.query("UPDATE events SET created_at = 1000 + coalesce(position * position - 1, 0) * 0.9")
    job.finished_at = 1040
    rate = rate_of(job, Browsing(database, job))
    assert {second: pages for second, pages in enumerate(rate.steps) if pages} == {0: 1, 2: 1, 7: 1, 13: 1}
    assert rate.mean == 0.1


@pytest.mark.parametrize("root", ["https://site.test/", ""])
@pytest.mark.parametrize("prefix", ["https://site.test/a/", "https://site.test/*/", "https://site.test/caf%C3%A9/"])
def test_a_folders_pattern_matches_it_alone(prefix, root):
    pattern = Pattern(Folder(prefix, []).pattern(Folder(root, [])))
    assert pattern.matches(prefix) and pattern.matches(f"{prefix}x/y?z")
    assert not any(map(pattern.matches, [f"{prefix[:-1]}b/", "https://site.test/b/a/"]))
