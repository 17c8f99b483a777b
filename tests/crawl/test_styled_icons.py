"""Ticks and crosses that only a linked style sheet, or one that a script builds, draws."""

import json

import pytest

from tests.page.test_marks import STYLED_CELLS, STYLES, divs, table
from tests.support.sites import Answer, page

MARKS = "| Row | ✓ |\n| Row | ✗ |"


def test_a_sites_sheet_is_fetched_once_and_without_a_browser(serve, product):
    product.environment["CRAWLPROJECT_BROWSER"] = str(product.folder / "no-such-browser")
    head = '<link rel="stylesheet" href="/gone.css"><link rel="stylesheet" href="/site.css">'
    routes = {
        f"/{path}": f'{head}<h1>Plans {path}</h1>{table(*STYLED_CELLS)}<p><a href="/more">More plans</a>'
        for path in ("", "more")
    }
    site = serve(routes | {"/site.css": Answer(STYLES[0], content_type="text/css")})
    crawled = product.crawl(site.url("/"))
    assert (crawled.status, crawled.paths) == (0, ["/", "/more"])
    assert all(MARKS in row["markdown"] for row in crawled.by_path.values())
    assert site.paths.count("/site.css") == 1


@pytest.mark.parametrize(("status", "exit_status"), [(200, 0), (403, 3)])
def test_pages_that_are_read_together_share_a_sheet_or_its_refusal(serve, product, status, exit_status):
    paths = [f"/{number}" for number in range(12)]
    head = '<link rel="stylesheet" href="/site.css">'
    routes = {path: f"{head}<h1>Plans {path}</h1><p>{f'word{path[1:]} ' * 9}{table(*STYLED_CELLS)}" for path in paths}
    routes["/"] = page("Plans", *paths)
    site = serve(routes | {"/site.css": Answer(STYLES[0], status=status, content_type="text/css", delay=0.3)})
    crawled = product.crawl(site.url("/"), "--render", "never")
    assert (crawled.status, site.paths.count("/site.css")) == (exit_status, 1)
    assert {MARKS in crawled.by_path[path]["markdown"] for path in paths} == {status == 200}


def test_a_browser_reads_every_sheet(serve, product):
    """Each style is adopted by a shadow tree of its own, and so is in no HTML."""
    grid = divs(divs(*(divs(f"Item {number}", *STYLED_CELLS) for number in range(2))))
    boxes = [*((css, table(*STYLED_CELLS)) for css in STYLES), (STYLES[0], grid)]
    script = f"""
        for (const [css, html] of {json.dumps(boxes)}) {{
          const root = document.body.appendChild(document.createElement("section")).attachShadow({{mode: "open"}});
          root.adoptedStyleSheets = [new CSSStyleSheet()];
          root.adoptedStyleSheets[0].replaceSync(css);
          root.innerHTML = html;
        }}
    """
    site = serve({"/": f"<h1>Plans</h1><script>{script}</script>"})
    markdown = product.run("scrape", site.url("/"), "--render", "always", "--no-main-content").stdout
    assert markdown.count(MARKS) == len(STYLES)
    assert "| Item 1 | ✓ | ✗ |" in markdown
