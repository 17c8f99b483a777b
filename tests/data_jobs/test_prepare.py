import json
from pathlib import Path

import pytest
import yaml

import crawlproject
from crawlproject.service.preparing import preparation_status, preparing
from tests.data_jobs.scripted import SCHEMA, read_ware, shop, ware, ware_page
from tests.support.sites import page


def write_extractor(product, text):
    (product.home / "extractors").mkdir(parents=True)
    (product.home / "extractors/shop.test.yaml").write_text(text)


def test_what_a_model_taught_serves_later_jobs_without_one_and_can_be_edited(serve, product, model):
    site, endpoint = serve(shop(6)), model(read_ware)
    examples = [site.url("/wares/0"), site.url("/wares/1")]
    status = json.loads(product.run("prepare", "127.0.0.1", *examples, "--schema", json.dumps(SCHEMA), "--json").stdout)
    assert (status["status"], list(status["roles"].values())) == ("ready", [["alpha", "beta"]])
    for name in endpoint.environment:
        del product.environment[name]
    rows = product.crawl(site.url(), schema="auto").rows
    assert [row["data"] for row in rows[1:]] == [ware(n) for n in range(6)]
    assert "alpha" not in (rows[0]["data"] or {})

    file = Path(status["file"])
    document = yaml.safe_load(file.read_text())
    [role] = document["roles"].values()
    role["fields"]["made_of"] = {"css": "p.rest", "after": "from", "before": ","}
    file.write_text(yaml.safe_dump(document))
    assert "prepared already" in product.run("prepare", "127.0.0.1", *examples).stderr
    assert crawlproject.extract(ware_page(9), url=site.url("/wares/9")).data == ware(9) | {"made_of": "willow"}
    assert [json.loads(line) for line in product.run("resume", "last").stdout.splitlines()] == rows


def test_each_kind_of_page_gets_a_role_without_a_model(serve, product):
    def item(number):
        facts = "<tr><th>Tax</th><td>£0.00</td></tr><tr><th>Number of reviews</th><td>0</td></tr>"
        facts += f"<tr><th>Price (excl. tax)</th><td>£{number}4.50</td></tr>"
        body = f'<p class="price">£{number}4.50</p><p class="stock">In stock</p><table class="facts">{facts}</table>'
        return page(f"Basket {number}", body=f'<div class="ware">{body}</div>')

    cards = "".join(
        f'<li class="card"><h3><a href="/wares/{n}">Basket {n}</a></h3><span class="cost">£{n}4.50</span></li>'
        for n in range(1, 7)
    )
    site = serve({"/wares/1": item(1), "/wares/2": item(2), "/all": page("All", body=f'<ul class="grid">{cards}</ul>')})
    status = json.loads(product.run("prepare", "127.0.0.1", *map(site.url, site.routes), "--json").stdout)
    assert list(status["roles"]) == ["product", "listing"]
    changed = item(3).replace("<td>0<", "<td>7<").replace("<td>£34.50", "<td>£30.00")
    found = crawlproject.extract(changed, url=site.url("/wares/3"))
    assert [found.data[name] for name in ("type", "price", "currency", "review_count")] == ["product", 34.5, "GBP", 7]
    assert found.sources["price"].startswith("prepared product: ")


@pytest.mark.parametrize("schema", [None, {"offer": {"alpha": "number"}, "box": {"beta": "string"}, "gamma": "string"}])
def test_a_field_of_a_role_is_read_as_a_selector_is(product, schema):
    fields = {
        "offer": {"alpha": {"css": "i", "type": "number"}},
        "box": {"css": "div", "many": False, "fields": {"beta": "b"}},
        "gamma": {"css": "i", "currency": True},
    }
    write_extractor(product, json.dumps({"status": "ready", "roles": {"ware": {"fields": fields}}}))
    html = "<meta property=og:locale content=da_DK><div><i>1.250 kr</i><b>Bo</b></div>"
    data = crawlproject.extract(html, schema, url="http://shop.test/").data
    assert {name: data[name] for name in fields} == {"offer": {"alpha": 1250}, "box": {"beta": "Bo"}, "gamma": "DKK"}


def test_the_old_extractor_serves_while_a_site_is_learned_again(product):
    write_extractor(product, "status: ready\nroles: {ware: {fields: {alpha: b}}}")
    with preparing(product.home, "shop.test"):
        assert preparation_status(product.home, "shop.test")["status"] == "preparing"
        assert crawlproject.extract("<b>Bo</b>", url="http://shop.test/").data["alpha"] == "Bo"
    assert preparation_status(product.home, "shop.test")["status"] == "ready"


def test_the_old_extractor_teaches_the_new_one_nothing(serve, product):
    site = serve({"/a": page("Mug", body='<b>$1.00 off</b><p class="price">$9.50</p>')})
    old = "status: ready\nroles: {ware: {fields: {price: b}}}"
    file = product.home / f"extractors/127.0.0.1_{site.port}.yaml"
    file.parent.mkdir(parents=True)
    file.write_text(old)
    product.run("prepare", "127.0.0.1", site.url("/a"), "--replace", "--schema", '{"price": "number"}')
    assert file.with_suffix(".yaml.old").read_text() == old
    assert "p.price" in file.read_text()


def test_a_failure_is_stored_with_its_cause(serve, product):
    site = serve({})
    assert product.run("prepare", "127.0.0.1", site.url("/gone")).returncode == 1
    status = json.loads(product.run("prepare", f"127.0.0.1:{site.port}", "--json").stdout)
    assert status["status"] == "failed"
    assert "404" in status["error"]["detail"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["a.test", "http://b.test/x"], "is not on a.test"), (["a.test"], "a.test is not prepared")],
)
def test_bad_arguments_are_refused(product, arguments, message):
    done = product.run("prepare", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("fields:\n      alpha: #one", "alpha: a value is empty; put a selector that starts with # in quotes"),
        ("fields: {alpha: 'p[['}", "is not valid CSS"),
        ("fields: {alpha: {css: p, meanings: {yes: true}}}", "meanings must pair texts in quotes"),
        ("fields: {}\n    recognized: []", "'recognized' is unknown"),
    ],
)
def test_a_wrong_edit_is_named_with_its_file(product, role, message):
    write_extractor(product, f"status: ready\nroles:\n  ware:\n    {role}\n")
    with pytest.raises(crawlproject.InvalidParameterError, match=r"shop\.test\.yaml: role ware: ") as caught:
        crawlproject.extract(ware_page(1), SCHEMA, url="http://www.shop.test/")
    assert message in str(caught.value)
