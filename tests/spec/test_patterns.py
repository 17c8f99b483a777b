import pytest

from crawlproject.spec.patterns import KeepPatterns, Pattern, PatternSet


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("/docs/", "/docs/ /v1/docs/a /a?from=/docs/", "/docs /Docs/"),
        ("site", "/site /a?site=1", "/"),
        ("?page=", "/a?page=2", "/apage="),
        ("/docs/*", "/docs /docs/ /docs/a/b?x=1", "/docs2 /v1/docs/a /a?to=/docs/b"),
        ("/docs/**", "/docs /docs/ /docs/a/b", "/docs2"),
        ("/*/intro", "/en/intro /en/intro/", "/intro /a/b/intro /en/intro2"),
        ("/docs/*.html", "/docs/a.html /docs/a.html?x=1", "/docs/a/b.html /docs/axhtml"),
        ("/docs/**/*.html", "/docs/a.html /docs/a/b/c.html", "/docs.html"),
        ("**/drafts/*", "/drafts/a /x/y/drafts/a/b", "/redrafts/a"),
        ("*.pdf", "/a.pdf /x/y/a.pdf?download=1", "/a.pdf/notes /a?file=a.pdf"),
        ("/list?page=*", "/list?page=2", "/list /list?sort=up"),
        ("*?*", "/a?x=1 /a/b/?to=/c/d", "/a"),
        ("/c++/(old)/*", "/c++/(old)/a", "/cc/old/a"),
        ("/café/*", "/caf%C3%A9/a /caf%c3%a9/a", "/cafe/a"),
        ("/caf%C3%A9/", "/caf%C3%A9/a /caf%c3%a9/a", "/cafe/a"),
        ("/a/*/c", "/a/x%2Fy/c /a/x%2fy/c", "/a%2Fb/c /a%2fb/c"),
        (r"re:^https://site\.test/\d+$", "/12", "/12/a"),
        ("re:(?i)DOCS", "/docs", "/doc"),
        ("https://site.test/docs/", "/docs/a", "/a?to=https://site.test/docs/"),
        ("HTTPS://Site.Test:443/Docs/", "/Docs/a", "/docs/a"),
        ("https://*.test/docs/*", "/docs /docs/a/b?x=1", "/blog/docs/a"),
        ("https://site.test/*.pdf", "/a.pdf /a.pdf?x=1", "/view?file=a.pdf"),
        ("https://site.test", "/ /a", ""),
    ],
)
def test_a_pattern_matches_as_the_contract_says(pattern, matched, unmatched):
    paths = [*matched.split(), *unmatched.split()]
    assert [path for path in paths if Pattern(pattern).matches("https://site.test" + path)] == matched.split()


@pytest.mark.parametrize("pattern", ["re:(a+)+$", "/" + "*a" * 30 + "c", "**a" * 30 + "c"])
def test_a_pattern_that_would_backtrack_for_ever_ends(pattern):
    assert not Pattern(pattern).matches("https://site.test/" + "a" * 5000 + "b")


def test_a_pattern_that_another_shadows_still_counts_as_used():
    patterns = PatternSet(["/a", "/a/b", "/z"])
    assert (patterns.first_match("https://site.test/a/b"), patterns.unused()) == ("/a", ["/z"])


@pytest.mark.parametrize(
    ("patterns", "admitted", "asked_for"),
    [(["not:/a/old/*", "/a/*"], "/a/1", "/a/1"), (["not:/a/old/*"], "/a/1 /b", ""), ([], "/a/1 /a/old/1 /b", "")],
)
def test_an_exception_of_keep_wins_and_asks_for_nothing(patterns, admitted, asked_for):
    keep, paths = KeepPatterns(patterns), ["/a/1", "/a/old/1", "/b"]
    assert [path for path in paths if keep.admits("https://site.test" + path)] == admitted.split()
    assert [path for path in paths if keep.asks_for("https://site.test" + path)] == asked_for.split()
