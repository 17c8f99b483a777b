import pytest

from crawlproject.server.dashboard.word_diff import diff_lines, marked


def changed(pieces):
    return [text.strip() for text, is_changed in pieces if is_changed]


@pytest.mark.parametrize("filler", ["word ", "字", "\t"])
def test_an_added_word_shows_with_its_neighbours_in_both_versions(filler):
    old, new = marked(f"{filler * 3000} left right {filler * 3000}", f"{filler * 3000} left new right {filler * 3000}")
    assert (changed(old), changed(new)) == ([], ["new"])
    assert "left right" in "".join(text for text, _ in old)
    assert sum(len(text) for text, _ in new) < 400


def test_no_word_is_cut_in_two():
    old, _ = marked("unbroken " * 100 + "old", "unbroken " * 100 + "new")
    assert set(old[0].text.split()) == {"unbroken", "…"}


def test_a_large_replacement_shows_some_of_both_versions():
    unified = "\n".join(["---", "+++", "@@", *(f"-old {n}" for n in range(500)), *(f"+new {n}" for n in range(500))])
    lines, more = diff_lines(unified, 300)
    assert ([line.sign for line in lines], more) == (["-"] * 150 + ["+"] * 150, 700)
