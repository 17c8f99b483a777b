"""The examples of the first version's manual, word for word but for their hosts. Programs were written from them.

Do not edit an example to make it pass: mend the product, or give the upgrade step in CHANGELOG.md.
"""

import csv
import json
import re
import shlex
import subprocess
import sys
from contextlib import closing

import pytest
from standardwebhooks import Webhook

import crawlproject
from tests.support.product import ROOT, path_of, read_rows
from tests.support.server import Server
from tests.support.sites import page
from tests.webhooks.receivers import Receiver

DOCS = ["/docs/", "/docs/install", "/docs/archive/old"]
PRICES = {"Kettle": 35.5, "Teapot": 18.0, "Toaster": 42.25}
PREPARED = """
status: ready
roles:
  product:
    recognised_by: [div.product, "#basket"]
    fields:
      title: div.product > h1
      price: {xpath: "//th[.='Price']/following-sibling::td", type: number}
      maker: {css: p.byline, after: "Made by", before: ","}
      in_stock: {css: p.state, meanings: {"Ships today": true, "Ask us": false}}
      currency: {css: p.price, currency: true}
"""
SELECTORS = """
title: h1
image: img.main::attr(src)
upc: //th[.='UPC']/following-sibling::td
tags: [a.tag]
price: {css: "#price", type: number}
reviews: {css: div.review, fields: {author: .name, text: p}}
"""


def product_page(name, price):
    return f"""<html><head><title>{name}</title></head><body><main><div class="product"><h1>{name}</h1>
        <img class="main" src="/{name}.jpg"><p class="price" id="price">${price:.2f}</p>
        <button id="basket">Add to cart</button><p class="byline">Made by Grove, Bath</p>
        <p class="state">Ships today</p><a class="tag">steel</a><a class="tag">kitchen</a>
        <table><tr><th>Price</th><td>${price:.2f}</td></tr><tr><th>UPC</th><td>U{len(name)}{name[1]}</td></tr></table>
        <div class="review"><b class="name">Ada</b><p>A good {name.lower()}.</p></div></div></main></body></html>"""


@pytest.fixture
def site(serve):
    products = {f"/p/{number}": item for number, item in enumerate(PRICES.items(), 1)}
    cards = "".join(f'<li><a href="{path}">{name}</a> ${price}</li>' for path, (name, price) in products.items())
    routes = {
        "/": page("Acme", "/c/shoes", "/privacy"),
        "/privacy": page("Privacy policy", body="<p>We keep nothing about you.</p>"),
        "/pricing": page("Pricing"),
        "/docs/": page("Docs", "/docs/install", "/docs/archive/old", "/shop/"),
        "/docs/install": page("Install"),
        "/docs/archive/old": page("Old"),
        "/shop/": page("Shop", body=f"<ul>{cards}</ul>"),
        "/c/shoes": page("Shoes", body=f"<ul>{cards}</ul>"),
    }
    return serve(routes | {path: product_page(*item) for path, item in products.items()})


@pytest.fixture
def on_site(site):
    def replace_hosts(example):
        example = re.sub(r"https://(example\.com|\w+\.example)", site.origin, example)
        return example.replace("shop.example", f"127.0.0.1:{site.port}")

    return replace_hosts


@pytest.fixture
def run(product, on_site):
    (product.folder / "scrapy.cfg").write_text((ROOT / "scrapy.cfg").read_text())
    product.environment["CRAWLPROJECT_PARSER_WORKERS"] = "1"

    def run(command):
        program, *arguments = shlex.split(on_site(command))
        done = product.run(*arguments, module=program)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def paths_in(file):
    return [path_of(row["url"]) for row in read_rows(file)]


def prices_in(file):
    return {row["data.title"]: float(row["data.price"]) for row in csv.DictReader(file.read_text().splitlines())}


def test_the_readme(product, run):
    run("crawlproject crawl https://example.com/docs/ --formats chunks -o chunks.jsonl")
    assert read_rows(product.folder / "chunks.jsonl")[0]["chunks"][0].keys() >= {"id", "text", "headings", "url"}
    assert "outside_start_path" in run("crawlproject why last https://example.com/shop/")
    run("""crawlproject crawl https://example.com/shop/ --instruction "product pages" \
        --schema '{"title": "string", "price": "number"}' --formats none -o prices.csv""")
    assert prices_in(product.folder / "prices.csv") == PRICES


def test_crawling_resuming_and_recrawling(product, site, run):
    pages, changes = product.folder / "pages.jsonl", product.folder / "changes.jsonl"
    run("crawlproject crawl https://example.com/docs/ --max-items 50 --exclude '/docs/archive/*' -o pages.jsonl")
    assert paths_in(pages) == DOCS[:2]
    keys = "url status http_status title depth parent_url metadata fetched_with proxied markdown"
    assert read_rows(pages)[0].keys() >= set(keys.split())
    pages.unlink()
    run("crawlproject resume last --max-pages 50000")
    assert paths_in(pages) == DOCS[:2]

    recrawl = "crawlproject crawl https://example.com/docs/ --since last --changes-only -o changes.jsonl"
    run(recrawl)
    assert [row["change"] for row in read_rows(changes)] == ["new"] * 3
    site.routes["/docs/install"] = page("Install", body="<p>All about Install, in 2 steps.</p>")
    run(recrawl)
    [row] = read_rows(changes)
    assert row["diff"].keys() == {"text", "fields", "chunks"}
    assert "+All about Install, in 2 steps." in row["diff"]["text"]


def test_scrapy_with_a_webhook(product, run):
    with closing(Receiver()) as receiver:
        webhook = json.dumps({"url": receiver.url, "events": ["completed", "failed"]})
        run(f"""scrapy crawl site -a url=https://example.com/docs/ -a max_items=50 -a exclude='/docs/archive/*' \
            -O pages.jsonl -a webhook='{webhook}'""")
        receiver.wait_for(1)
    assert paths_in(product.folder / "pages.jsonl") == DOCS[:2]
    [post] = receiver.posts
    event = Webhook(run("crawlproject webhooks --secret").strip()).verify(post.body, post.headers)
    assert event.keys() >= {"id", "type", "timestamp", "job_id", "metadata", "data"}
    assert event["data"].keys() >= {"url", "kind", "status", "stop_reason", "error", "complete"}
    assert event["data"]["coverage"].items() >= {"pages_fetched": 2, "pages_failed": 0, "items_found": 2}.items()


def test_extraction(product, run):
    run("""crawlproject crawl https://shop.example/ --keep '/p/*' --schema '{"title": "string", "price": "number"}'""")
    assert json.loads(run("crawlproject extract last --retry https://shop.example/p/2"))["data"]["price"] == 18
    (product.folder / "other.json").write_text('{"price": "number", "title": "string"}')
    run("crawlproject extract last --schema other.json -o other.csv")
    assert prices_in(product.folder / "other.csv") == PRICES

    merged = run("""crawlproject crawl https://acme.example/ --merge \
        --schema '{"company": "string", "services": ["string"], "privacy_policy": "string"}'""")
    assert json.loads(merged).keys() >= {"url", "pages", "data", "sources", "missing", "empty"}
    assert "We keep nothing about you." in json.loads(merged)["data"]["privacy_policy"]


def test_selectors(product, run):
    (product.folder / "page.html").write_text(product_page("Kettle", 35.5))
    (product.folder / "selectors.yaml").write_text(SELECTORS)
    printed = run("""crawlproject scrape page.html --selectors '{"title": "h1", "image": "img.main::attr(src)"}'""")
    assert json.loads(printed)["data"] == {"title": "Kettle", "image": "/Kettle.jpg"}
    assert json.loads(run("crawlproject scrape page.html --selectors selectors.yaml"))["data"] == {
        "title": "Kettle",
        "image": "/Kettle.jpg",
        "upc": "U6e",
        "tags": ["steel", "kitchen"],
        "price": 35.5,
        "reviews": [{"author": "Ada", "text": "A good kettle."}],
    }


def test_a_prepared_site(product, run):
    pages = "https://shop.example/p/1 https://shop.example/p/2 https://shop.example/c/shoes"
    run(f"crawlproject prepare shop.example {pages}")
    assert json.loads(run("crawlproject prepare shop.example --json"))["status"] == "ready"
    [file] = (product.home / "extractors").glob("*.yaml")
    file.write_text(PREPARED)
    data = json.loads(run("crawlproject scrape https://shop.example/p/3 --schema auto"))["data"]
    expected = {"title": "Toaster", "price": 42.25, "maker": "Grove", "in_stock": True, "currency": "USD"}
    assert data.items() >= expected.items()


def test_python(product, on_site):
    script = """if True:
        import crawlproject

        for page in crawlproject.crawl("https://example.com/docs/", max_items=50, exclude="/docs/archive/*"):
            print(page.url, page.title, len(page.markdown) == len(page["markdown"]))
        print(crawlproject.scrape("https://example.com/pricing").title)"""
    command = [sys.executable, "-c", on_site(script)]
    printed = subprocess.check_output(command, env=product.environment, cwd=product.folder, text=True)
    lines = [on_site(f"https://example.com/docs/{rest} True") for rest in (" Docs", "install Install")]
    assert printed.splitlines() == [*lines, "Pricing"]

    converted = crawlproject.convert("<h1>Hello</h1><a href='a'>A</a>", url="https://example.com/")
    assert (converted.markdown, converted.title) == ("# Hello\n\n[A](https://example.com/a)", "Hello")
    assert all((converted.metadata, converted.text, converted.html, converted.links, converted.chunks))

    html = """<script type="application/ld+json">{"@type": "Product", "offers": {"price": 35.5}}</script><h1>Mug</h1>"""
    result = crawlproject.extract(
        html, {"title": "string", "price": "number", "sku": "string"}, url="https://a.example/"
    )
    assert result.data == {"title": "Mug", "price": 35.5, "sku": None}
    assert result.sources == {"title": "element: h1", "price": "json-ld: Product.offers.price"}
    assert result.missing == ["sku"]


def test_a_schedule_and_the_api(product, run, on_site):
    run("""crawlproject schedule add https://example.com/docs/ --cron '0 3 * * *' --time-zone Europe/Berlin \
        --name docs --formats chunks --changes-only -o changes.jsonl""")
    script = """
        curl -H "Authorization: Bearer $KEY" $API/jobs -d '{"url": "https://example.com/docs/", "max_items": 50}'
        curl -H "Authorization: Bearer $KEY" $API/jobs/last/wait
        curl -H "Authorization: Bearer $KEY" $API/jobs/last/download -o pages.jsonl"""
    with closing(Server(product)) as server:
        environment = product.environment | {"API": f"{server.url}/api/v1", "KEY": server.key, "no_proxy": "*"}
        subprocess.run(["sh", "-ec", on_site(script)], env=environment, cwd=product.folder, check=True)
        assert paths_in(product.folder / "pages.jsonl") == DOCS
        assert server.api.post("/schedules/docs/run").is_success
        assert server.wait("last")["status"] == "completed"
    assert paths_in(product.folder / "changes.jsonl") == DOCS
