import base64
import re
from urllib.parse import quote

import pytest

from crawlproject import extract
from crawlproject.markdown.convert import convert
from crawlproject.page.parsing import parse_as
from crawlproject.records.content import Source

TICK, CROSS = '<i class="fa fa-check"></i>', '<i class="fa fa-times"></i>'
TICK_PATH, CROSS_PATH = '<path d="M4 13l5 5L20 6"/>', '<path d="M5 5l14 14M19 5L5 19"/>'
RING = '<circle cx="12" cy="12" r="16"/>'
DOT = '<svg><circle cx="4" cy="4" r="4" fill="{}"/></svg>'


def svg(content="", attributes=""):
    return f"<svg {attributes}>{content}</svg>"


def table(*cells):
    rows = "".join(f"<tr><td>Row{cell if cell.startswith('<td') else f'<td>{cell}'}</td>" for cell in cells)
    return f"<table><tr><th>Feature<th>Plan{rows}</table>"


def column(*cells, beside=""):
    lines = convert(beside + table(*cells), "https://site.test/", main_content=False).markdown.split("\n")[2:]
    return [re.fullmatch(r"\| Row \| ?(.*?) ?\|", line)[1] for line in lines]


@pytest.mark.parametrize(
    ("tick", "cross"),
    [
        (TICK, CROSS),
        ('<i class="fa-solid fa-circle-check text-success"></i>', '<i class="fa-solid fa-circle-xmark"></i>'),
        ('<i class="bi bi-check2"></i>', '<i class="bi bi-x-lg"></i>'),
        ('<span class="glyphicon glyphicon-ok"></span>', '<span class="glyphicon glyphicon-remove"></span>'),
        ('<span class="dashicons dashicons-yes"></span>', '<span class="dashicons dashicons-no-alt"></span>'),
        ('<div class="Plans_tickIcon__3xk9a"> </div>', '<div class="Plans_crossIcon__a_b-1"></div>'),
        ('<span class="matrix__icon--yes"></span>', '<span class="matrix__icon--no"></span>'),
        ('<td class="yes">', '<td class="no">'),
        ('<td class="is-included"><span></span>', '<td class="not-included"><span></span>'),
        ('<td title="Yes">', '<td aria-label="No">'),
        ('<span role="img" aria-label="Included"></span>', '<span role="img" aria-label="Not included"></span>'),
        (svg("", 'class="lucide lucide-check"'), svg("", 'class="lucide lucide-x"')),
        (svg("<title>Yes</title>"), svg("<title>No</title>")),
        (svg("", 'aria-label="Check icon"'), svg("", 'aria-label="Close"')),
        (svg(TICK_PATH, 'aria-label="Included in Pro"'), svg(TICK_PATH, 'aria-label="Not included in Free"')),
        (svg("", 'data-icon="check"'), svg("", 'data-icon="xmark"')),
        (svg("", 'data-testid="CheckCircleIcon"'), svg("", 'data-testid="CloseIcon"')),
        (svg('<use href="/sprite.svg#icon-tick"/>'), svg('<use xlink:href="#cross"/>')),
        (svg(TICK_PATH), svg(CROSS_PATH)),
        (svg(RING + TICK_PATH), svg(RING + CROSS_PATH)),
        (
            svg('<polyline points="20 6 9 17 4 12"/>'),
            svg('<line x1="18" y1="6" x2="6" y2="18"/><line x1="6" y1="6" x2="18" y2="18"/>'),
        ),
        (
            svg('<path d="M0 0h24v24H0z" fill="none"/><path d="M9 16l-4-4-1.5 1.5L9 19 21 7l-1.5-1.5z"/>'),
            svg('<g transform="rotate(45 12 12)"><path d="M11 4h2v7h7v2h-7v7h-2v-7H4v-2h7z"/></g>'),
        ),
        (
            svg('<path d="M12 2a10 10 0 100 20 10 10 0 000-20zM7 12l3.500 3.500L17 8"/>'),
            svg('<path d="M12 2C6 2 2 6 2 12s4 10 10 10 10-4 10-10S18 2 12 2zm-4 6 8 8m0-8-8 8"/>'),
        ),
        (DOT.format("#22c55e"), DOT.format("rgb(239, 68, 68)")),
        (svg('<use href="/s.svg#a1"/>', 'class="text-green-500"'), svg('<use href="/s.svg#a2"/>', 'fill="red"')),
        ('<img src="/a/green-tick@2x.png" alt="">', '<img src="/a/64f1c2ab9d_cross-24x24.svg?v=2">'),
        ('<img src="/a/1.png" alt="Available">', '<img src="/a/2.png" alt="Unavailable">'),
        ('<img src="/blank.gif" data-src="/yes.gif">', '<img src="/blank.gif" data-src="/no.gif">'),
        ('<img class="emoji" alt="✔️" src="/e/a.svg">', '<img class="emoji" alt="❌" src="/e/b.svg">'),
        ('<img alt=":white_check_mark:" src="/e/a.png">', '<img src="/emoji/274c.png">'),
        (
            f'<img src="data:image/svg+xml;base64,{base64.b64encode(svg(TICK_PATH).encode()).decode()}">',
            "<img src=\"data:image/svg+xml,%3Csvg%3E%3Cpath d='M5 5l14 14M19 5L5 19'/%3E%3C/svg%3E\">",
        ),
        ('<i class="material-icons">done</i>', '<span class="material-symbols-outlined">close</span>'),
        ("<mat-icon>check_circle</mat-icon>", '<i class="material-icons">&#xE5CD;</i>'),
        ('<span style="font-family:Wingdings">ü</span>', '<font face="Wingdings">û</font>'),
        ('<i data-feather="check"></i>', '<iconify-icon icon="mdi:close"></iconify-icon>'),
        ('<ion-icon name="checkmark-outline"></ion-icon>', '<ion-icon name="close-outline"></ion-icon>'),
        ('<input type="checkbox" checked disabled>', '<input type="checkbox" disabled>'),
        (f'{TICK}<i class="fa fa-times w-condition-invisible"></i>', f"<span hidden>{TICK}</span>{CROSS}"),
        (f'<td class="check">{TICK}', f'<td class="check">{CROSS}'),
        (f'<div class="flex gap-x-2">{TICK}</div><button>{svg(RING)}</button>', f"<div aria-hidden=true>{CROSS}</div>"),
    ],
)
def test_ticks_and_crosses_however_they_are_drawn(tick, cross):
    assert column(tick, cross) == ["✓", "✗"]


def test_a_sprite_on_the_page_is_read_by_its_shape():
    sprite = svg(f'<symbol id="i1">{TICK_PATH}</symbol><defs><g id="i2">{CROSS_PATH}</g></defs>')
    assert column(svg('<use href="#i1"/>'), svg('<use href="#i2"/>'), beside=sprite) == ["✓", "✗"]


@pytest.mark.parametrize(
    "cell",
    [
        *(f'<i class="fa fa-{name}"></i>' for name in ("calendar-check", "spell-check", "user-times", "info-circle")),
        *(f'<div class="{name}"></div>' for name in ("gap-x-2", "no-border", "overflow-x", "form-check", "col-no")),
        *(f'<div class="{name}"></div>' for name in ("clear", "h-4 w-4 false", "wp-image-2714")),
        '<td class="checkcol">',
        '<span class="check disabled"></span>',
        '<span class="check no"></span>',
        TICK + CROSS,
        f'<td class="no">{TICK}',
        '<input type="checkbox" checked>',
        f"<button>{CROSS}</button>",
        f'<span role="button">{TICK}</span>',
        # A chevron, a plus, a dash, a percent sign and an arrow.
        svg('<path d="m6 9 6 6 6-6"/>'),
        svg('<path d="M5 12h14M12 5v14"/>'),
        svg('<path d="M5 12h14"/>'),
        svg('<path d="M19 5L5 19"/><circle cx="6.5" cy="6.5" r="2.5"/><circle cx="17.5" cy="17.5" r="2.5"/>'),
        svg('<path d="M7 7h10v10M7 17 17 7"/>'),
        svg(CROSS_PATH, 'class="rotate-45"'),
        svg('<path d="M1e999 0L0 1e999 3 3"/>'),
        svg('<path d="M1 1A1e300 1e300 0 1 1 2 2z" transform="matrix(1)"/>'),
        svg('<path d="zzM"/><path d="L1"/>'),
    ],
)
def test_what_is_not_surely_a_mark_gets_none(cell):
    assert column(TICK, cell) == ["✓", ""]


@pytest.mark.parametrize(
    "name", ["red-check-shirt.jpg", "cross-trainer.png", "x.svg", "no-image.png", "clear.gif", "2714.jpg"]
)
def test_a_picture_of_something_stays(name):
    assert column(TICK, f'<img src="/{name}">') == ["✓", f"![](https://site.test/{name})"]


@pytest.mark.parametrize(
    ("cells", "written"),
    [
        # With no tick in the table, these close or delete their row.
        ((CROSS, CROSS), ["", ""]),
        ((svg(TICK_PATH, 'stroke="#16a34a"'), svg(TICK_PATH, 'stroke="#d1d5db"')), ["✓", ""]),
        ((svg(TICK_PATH, 'stroke="#999"'),) * 2, ["✓", "✓"]),
        (tuple(map(DOT.format, ("green", "orange", "red"))), ["", "", ""]),
        (tuple(svg('<path d="M0 8h8L4 0z"/>', f'fill="{color}"') for color in ("green", "red")), ["", ""]),
        (('<td class="check">', '<td class="check">5 GB'), ["", "5 GB"]),
        ((f"{TICK} Backups", f"{TICK} Exports"), ["Backups", "Exports"]),
        ((f"{TICK} Backups", f"{CROSS}Exports"), ["✓ Backups", "✗ Exports"]),
        ((f"{TICK} Yes", f'{CROSS}<span class="sr-only">No</span>'), ["Yes", "No"]),
        ((svg(f"<title>Annual plans only</title>{TICK_PATH}"),), ["✓ Annual plans only"]),
        ((svg(f"<title>Group 12</title>{TICK_PATH}"),), ["✓"]),
        ((svg("<title>Available on request</title>"),), ["Available on request"]),
    ],
)
def test_the_rest_of_the_table_decides(cells, written):
    assert column(*cells) == written


def test_icons_outside_tables_stay_out():
    html = f"<ul><li>{TICK} Backups<li>{svg(CROSS_PATH)} Exports</ul><p>{TICK} Done"
    assert convert(html, main_content=False).markdown == "- Backups\n- Exports\n\nDone"


def test_a_table_made_of_roles():
    rows = [("columnheader", "Feature", "Plan"), ("cell", "Backups", svg(TICK_PATH))]
    html = "".join(f"<div role=row><div role={role}>{a}</div><div role={role}>{b}</div></div>" for role, a, b in rows)
    assert convert(f"<div role=table>{html}</div>", main_content=False).markdown.endswith("| Backups | ✓ |")


def data_url(content):
    return f'url("data:image/svg+xml,{quote(svg(content))}")'


STYLES = [
    r'.a::before{content:"\2713"} .b:after{content:"✗"}',
    r'i:before{font:900 1em "Font Awesome 6 Free"} .a:before{content:"\f00c"} .b:before{content:"\f00d"}',
    r'i{font-family:FontAwesome} i:before{content:var(--g)} .a{--g:"\f058"} .b{--g:"\f057"}',
    'i::after{font-family:"Material Icons";content:"done"} i.b::after{content:"close"}',
    ".a{background:#fff url(/img/green-tick.png) no-repeat} .b{background-image:url('../icon-cross.svg?v=2')}",
    f".a{{mask:{data_url(TICK_PATH)}}} .b::before{{content:'';-webkit-mask-image:{data_url(CROSS_PATH)}}}",
    '.b::before{content:"✗"!important} table i::before{content:"✓"} @media print{.a::before{content:"✗"}}',
    '@layer x{@media (min-width:40em){.a:before{content:"✓"}} .b:before{content:"✗"}} .a:hover:before{content:"✗"}',
    ".a::after{content:'';display:block;width:5px;height:10px;border:solid green;border-width:0 2px 2px 0;"
    "transform:rotate(45deg)} .b::after{content:'×'}",
]
STYLED_CELLS = ('<i class="a"></i>', '<i class="b"></i>')


@pytest.mark.parametrize(
    "css",
    [
        *STYLES,
        r'.icon-check:before,.a:before{content:"\e901"} .icon-cross:before,.b:before{content:"\e902"}',
        '/* { */ .c{content:"}"} .d:unknown(1),, .a::before{content:"✓"} .b::before{content:"✗"} @media{',
    ],
)
def test_icons_that_only_a_style_sheet_draws(css):
    assert column(*STYLED_CELLS, beside=f"<style>{css}</style>") == ["✓", "✗"]


def test_a_style_sheet_draws_on_the_cell_itself():
    css = '<style>td.a::before{content:"✔"} td.b::before{content:"✘"}</style>'
    assert column('<td class="a">', '<td class="b">', "<td>", beside=css) == ["✓", "✗", ""]


@pytest.mark.parametrize(
    "css",
    [
        r'content:"\f00c";font-family:Other',
        'content:"✓";display:none',
        'content:"✓";color:transparent',
        'content:"✓";color:#ccc',
        'content:"✓";opacity:.3',
        'content:"✗";transform:rotate(45deg)',
        "background:url(tick.png)",
        "content:'';background:url(sprite.png) -20px 0",
        "content:'';width:8px;height:8px;border:solid;border-width:0 2px 2px 0;transform:rotate(45deg)",
        r'content:"\ffffff\d800";transform:rotate(1e999deg);opacity:..',
    ],
)
def test_what_a_style_sheet_does_not_surely_draw_gets_no_mark(css):
    sheet = f'<style>.a::before{{content:"✓";color:green}} .b::before{{{css}}}</style>'
    assert column(*STYLED_CELLS, beside=sheet) == ["✓", ""]


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (STYLED_CELLS, ("https://site.test/a.css", "https://static.site.test/b.css")),
        ((TICK, '<td class="centered">'), ()),
        (('<td class="value">', '<td class="value">', '<td class="value">5 GB'), ()),
        (('<i class="arrow"></i>',) * 3, ()),
    ],
)
def test_only_unexplained_icons_ask_for_the_sites_sheets(cells, wanted):
    sheets = ("/a.css", "//static.site.test/b.css", "//other.test/c.css", "/d.css media=print")
    html = "".join(f"<link rel=stylesheet href={sheet}>" for sheet in sheets) + table(*cells)
    assert parse_as("html", Source("https://site.test/", html.encode(), "text/html")).wanted == wanted


GRID = [("Feature", "Free", "Pro"), ("Backups", CROSS, TICK), ("Seats", "1", "10"), ("Exports", TICK, svg(TICK_PATH))]
GRID_TABLE = (
    "| Feature | Free | Pro |\n| --- | --- | --- |\n| Backups | ✗ | ✓ |\n| Seats | 1 | 10 |\n| Exports | ✓ | ✓ |"
)


def divs(*parts):
    return "".join(f"<div>{part}</div>" for part in parts)


@pytest.mark.parametrize(
    "grid",
    [
        divs(*(divs(*row) for row in GRID)),
        divs(*(divs(divs(*row)) for row in GRID)),
        divs(*(divs(label, divs(*values)) for label, *values in GRID)),
        divs(*(cell for row in GRID for cell in row)),
        divs(*(divs(*cells) for cells in zip(*GRID, strict=True))),
        "<div role=grid>"
        + "".join(f"<div role=row>{''.join(f'<span role=gridcell>{c}</span>' for c in row)}</div>" for row in GRID)
        + "</div>",
    ],
)
def test_a_comparison_built_of_divs_becomes_a_table(grid):
    html = f"<nav><a href='/'>Home</a></nav><main><h1>Plans</h1><div>{grid}</div><p>Prices exclude tax.</p></main>"
    assert convert(html).markdown == f"# Plans\n\n{GRID_TABLE}\n\nPrices exclude tax."


def test_selectors_still_choose_the_rows_of_a_grid():
    html = "<div>" + "".join(f'<div class="row {row[0]}">{divs(*row)}</div>' for row in GRID)
    assert convert(html, remove_elements=".Seats").markdown == GRID_TABLE.replace("| Seats | 1 | 10 |\n", "")


@pytest.mark.parametrize("icons", [(TICK, TICK, TICK), (CROSS, CROSS, CROSS), (TICK, "", "")])
def test_a_list_with_an_icon_after_each_line_is_no_comparison(icons):
    html = divs(divs(*(divs(name, icon) for name, icon in zip(("Red", "Green", "Blue"), icons, strict=True))))
    assert convert(html, main_content=False).markdown == "Red\n\nGreen\n\nBlue"


def test_extraction_reads_the_marks_and_selectors_still_find_the_icons():
    html = f'<h1>Pro</h1><table><tr><th>Backups<td>{TICK}<tr><th>Exports<td><img src="/no.png" alt="No"></table>'
    assert extract(html, {"backups": "boolean", "exports": "boolean"}).data == {"backups": True, "exports": False}
    assert extract(html, selectors={"icon": "td img @alt"}).data == {"icon": "No"}
