"""Content that is made again from a stored response."""

from crawlproject.records.content import ContentOptions
from crawlproject.records.pages import StoredPage, StoredResponse
from crawlproject.service.pages.sources import converted_again


def test_a_rendered_page_keeps_the_marks_that_its_style_sheets_drew():
    tick, cross = (
        f"""<i class="i" data-crawlproject-style='self{{}}before{{content:"{sign}"}}'></i>""" for sign in "✓✗"
    )
    snapshot = f"""<table><tr><th>Feature<th>Free<th>Pro
        <tr><td>Export<td>{cross}<td>{tick}<tr><td>Search<td>{tick}<td>{tick}</table>"""
    response = StoredResponse(0, [("Content-Type", "text/html; charset=utf-8")], snapshot.encode())
    page = StoredPage({"url": "https://example.com/plans", "fetched_with": "browser"}, response)

    markdown = converted_again(page, ContentOptions(main_content=False), None)["markdown"]

    assert markdown.splitlines()[2:] == ["| Export | ✗ | ✓ |", "| Search | ✓ | ✓ |"]
