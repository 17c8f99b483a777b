import base64
import time

from tests.support.apps import FURNITURE, built, data, docsify_routes, item_story, script, shell, vue_app
from tests.support.sites import Answer, page, redirect


def test_a_docsify_site_is_crawled_whole_with_default_settings(serve, product):
    documents = {
        "README": "# Home\n\nWelcome to the handbook.",
        "install": "# Install\n\n## From source\n\n```sh\nmake install\n```",
        "usage": "# Usage\n\n| flag | meaning |\n| --- | --- |\n| -v | talk more |\n\nSee [the FAQ](/faq.md).",
        "faq": "# FAQ\n\nAsk us anything.",
    }
    crawled = product.crawl(serve(docsify_routes(documents)).url())
    assert crawled.paths == ["/", "/#/install", "/#/usage", "/#/faq"]
    assert {row["fetched_with"] for row in crawled.rows} == {"browser"}
    assert "make install" in crawled.by_path["/#/install"]["markdown"]
    assert "| -v | talk more |" in crawled.by_path["/#/usage"]["markdown"]
    assert "Welcome" not in crawled.by_path["/#/faq"]["markdown"]
    assert crawled.report["counts"]["seen"] - len(crawled.report["skipped"]) == 4


def test_a_vue_app_is_crawled_whole_and_each_document_is_requested_once(serve, product):
    site = serve(*vue_app(12))
    crawled = product.crawl(site.url())
    assert crawled.paths == ["/", *(f"/items/{number}" for number in range(12))]
    for number in range(12):
        row = crawled.by_path[f"/items/{number}"]
        assert (row["title"], row["depth"]) == (f"Item {number}", 1)
        assert item_story(number) in row["markdown"]
        assert site.paths.count(f"/items/{number}") == 1
    assert site.paths.count("/vue.js") == 1
    assert crawled.report["fetched_with"] == {"http": 0, "impersonate": 0, "browser": 13, "proxied": 0}
    assert crawled.report["complete"]


def test_hash_routes_are_pages_and_one_can_be_the_start(serve, product):
    site = serve(*vue_app(3, "createWebHashHistory"))
    crawled = product.crawl(site.url("/#/items/1"))
    assert crawled.paths == ["/#/items/1", "/", "/#/items/0", "/#/items/2"]
    assert item_story(1) in crawled.rows[0]["markdown"]


def test_only_the_pages_that_scripts_build_go_to_the_browser(serve, product):
    fill = "fetch('/api').then(r => r.json()).then(d => document.getElementById('details').innerHTML = d)"
    shadow = (
        "document.querySelector('x-card').attachShadow({mode: 'open'}).innerHTML ="
        "'<h1>Inside the ' + 'shadow</h1><slot></slot>'"
    )
    pages = {
        "/short": shell("window.dataLayer = []", "<h1>Contact</h1><p>Write to us.</p>"),
        "/picture": shell("window.dataLayer = []", '<img src="/a.png" alt="A poster">'),
        "/at-once": built("<h1>Built at once</h1>"),
        "/late": built("<h1>Built after a wait</h1>", after_ms=1500),
        "/spinner": built("<h1>Done spinning</h1>", after_ms=4000, body='<div id="app">Loading...</div>'),
        "/partial": shell(fill, FURNITURE.format('<main><h1>Kettle</h1><div id="details"></div></main>')),
        "/shadow": shell(shadow, "<x-card><p>Slotted words</p></x-card>"),
        "/written": shell("document.write('<p>Written ' + 'in place</p>')", "<h1>Old style</h1>"),
        "/clock": shell(
            "app.innerHTML = '<h1>Has a ' + 'clock</h1><b id=c></b>'; setInterval(() => c.textContent = Date.now(), 20)"
        ),
        "/moves": shell("location.replace('/short')", ""),
    }
    site = serve({"/": page("Home", *pages), **pages, "/api": data("<p>Boils in ninety seconds.</p>", delay=0.8)})
    crawled = product.crawl(site.url())
    rows = crawled.by_path
    assert [path for path, row in rows.items() if row["fetched_with"] == "http"] == ["/", "/short", "/picture"]
    expected = {
        "/at-once": "Built at once",
        "/late": "Built after a wait",
        "/spinner": "Done spinning",
        "/partial": "Boils in ninety seconds.",
        "/shadow": "# Inside the shadow\n\nSlotted words",
        "/written": "Written in place",
        "/clock": "Has a clock",
    }
    assert {path: words for path, words in expected.items() if words not in rows[path]["markdown"]} == {}
    assert crawled.skipped == {"/moves": "duplicate_page"}


def test_scrolling_and_load_more_draw_out_content_within_bounds(serve, product):
    add = "const add = () => list.insertAdjacentHTML('beforeend', `<li style='height:600px'>Entry ${n++}.</li>`);"
    body = '<main><h1>{}</h1><ul id="list"></ul>{}</main>'
    pages = {
        "/button": shell(
            f"let n = 0; {add} add();more.onclick = () => setTimeout(() => {{ add(); if (n == 5) more.remove() }}, 50)",
            body.format("Button", '<button id="more">Load more</button>'),
        ),
        "/scroll": shell(
            f"let n = 0; {add} add(); add(); addEventListener('scroll', () => n < 6 && add())",
            body.format("Scroll", ""),
        ),
        "/endless": shell(
            f"let n = 0; {add} add();"
            "new IntersectionObserver(([e]) => e.isIntersecting && (add(), add())).observe(end)",
            body.format("Endless", '<div id="end" style="height:1px"></div>'),
        ),
    }
    rows = product.crawl(serve({"/": page("Home", *pages), **pages}).url()).by_path
    assert rows["/button"]["markdown"].count("Entry") == 5
    assert rows["/scroll"]["markdown"].count("Entry") == 6
    assert 6 < rows["/endless"]["markdown"].count("Entry") < 100


def test_images_fonts_media_and_frames_are_not_loaded(serve, product):
    heavy = (
        "<style>@font-face{font-family:f;src:url(/f.woff2)} body{font-family:f;background:url(/b.png)}</style>"
        '<img src="/a.png"><video autoplay src="/v.mp4"></video><iframe src="/frame"></iframe><div id="app"></div>'
    )
    site = serve({"/": built("<h1>Light on its feet</h1>", body=heavy)})
    assert "Light on its feet" in product.crawl(site.url(), depth=0).rows[0]["markdown"]
    assert site.page_paths == ["/"]


def test_wait_for_and_wait_ms_outlast_the_usual_wait(serve, product):
    late = shell(
        "setTimeout(() => document.body.insertAdjacentHTML('beforeend',"
        "'<p class=la' + 'te>Arrived ' + 'late</p>'), 3600)",
        "<h1>Here already</h1>",
    )
    url = serve({"/": late}).url()
    assert "Arrived late" in product.crawl(url, wait_for="p.late").rows[0]["markdown"]
    assert "Arrived late" in product.crawl(url, wait_ms=3700).rows[0]["markdown"]


def test_screenshot_and_pdf_show_the_page_with_its_images(serve, product):
    site = serve({"/": page("Home", "/notes.txt", body='<img src="/a.png"><p style="height:3000px">Tall</p>')})
    site.routes["/notes.txt"] = Answer("Plain notes.", content_type="text/plain")
    home, notes = product.crawl(site.url(), formats="markdown,screenshot,pdf").rows
    png = base64.b64decode(home["screenshot"])
    assert png.startswith(b"\x89PNG") and int.from_bytes(png[20:24]) > 3000
    assert base64.b64decode(home["pdf"]).startswith(b"%PDF")
    assert "/a.png" in site.paths
    assert (notes["screenshot"], notes["pdf"], notes["fetched_with"]) == (None, None, "http")


def test_render_forces_or_forbids_the_browser(serve, product):
    site = serve({"/old": redirect("/new"), "/new": page("New"), "/app.js": script("app.innerHTML = 'Hi'")})
    app = shell("", '<div id="app"></div><script src="/app.js"></script>')
    site.routes["/app"] = Answer(app, headers={"Clear-Site-Data": '"cookies"'})
    site.routes["/"] = page("Home", "/old", "/app", "/locked")
    site.routes["/locked"] = Answer("Who?", 401, headers={"WWW-Authenticate": 'Basic realm="crawlproject"'})
    always = product.crawl(site.url(), render="always")
    assert always.failed == {"/locked": "http_error"}
    assert not any("authorization" in hit.headers for hit in site.hits)
    assert [(path, row["fetched_with"]) for path, row in always.by_path.items()] == [
        (path, "browser") for path in ("/", "/new", "/app")
    ]
    never = product.crawl(site.url(), render="never")
    assert (never.paths, never.failed) == (["/", "/new"], {"/app": "empty_page", "/locked": "http_error"})


def test_without_a_browser_a_page_that_needs_one_fails_with_the_remedy_and_resume_gets_it(serve, product, no_browser):
    site = serve({"/": page("Home", "/app"), "/app": built("<h1>Needs scripts</h1>")})
    crawled = product.crawl(site.url())
    assert (crawled.paths, crawled.failed) == (["/"], {"/app": "browser_missing"})
    assert "crawlproject setup" in crawled.report["failed"][0]["detail"]
    assert "crawlproject setup" in crawled.stderr
    start = product.crawl(site.url("/app"))
    assert (start.status, start.rows, start.report["error"]["code"]) == (1, [], "browser_missing")
    del product.environment["CRAWLPROJECT_BROWSER"]
    assert "Needs scripts" in product.run("resume", crawled.report["id"]).stdout


def test_a_part_that_fails_once_does_not_cost_the_page(serve, product):
    answers = iter([Answer(status=503), script("app.innerHTML = '<h1>Second time lucky</h1>'")])
    site = serve(
        {"/": shell("", '<div id="app"></div><script src="/app.js"></script>'), "/app.js": lambda _: next(answers)}
    )
    assert "Second time lucky" in product.crawl(site.url()).rows[0]["markdown"]


def test_renders_that_never_end_fail_their_pages_and_the_job_ends(serve, product):
    def never():
        yield b"{"
        time.sleep(60)

    pages = {
        "/spins": shell("while (true);"),
        "/waits": shell("fetch('/slow').then(r => r.json())", '<div id="app">Loading...</div>'),
        "/blank": shell("console.log(1)"),
        "/fine": built("<h1>Fine</h1>"),
    }
    crawled = product.crawl(serve({"/": page("Home", *pages), **pages, "/slow": lambda _: Answer(never())}).url())
    assert crawled.paths == ["/", "/fine"]
    assert crawled.failed == {"/spins": "render_timeout", "/waits": "render_timeout", "/blank": "empty_page"}
