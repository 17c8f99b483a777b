import json

import pytest

from tests.extraction.pages import json_ld

JOB = {
    "job_title": "string",
    "company": "string",
    "location": "string",
    "salary": {"min": "number", "max": "number", "currency": "string"},
    "employment_type": ["full-time", "part-time"],
    "remote": "boolean",
    "posted_at": "date",
    "requirements": ["string"],
}
ENGINEER = {
    "job_title": "Engineer",
    "company": "Acme",
    "location": "Leeds, GB",
    "salary": {"min": 50000, "max": 60000, "currency": "GBP"},
    "employment_type": "full-time",
    "remote": True,
    "posted_at": "2024-03-05",
    "requirements": ["Python", "SQL"],
}


DECLARED_JOB = json_ld(
    {
        "@type": "JobPosting",
        "title": "Engineer",
        "hiringOrganization": {"name": "Acme"},
        "jobLocation": {"address": {"addressLocality": "Leeds", "addressCountry": "GB"}},
        "baseSalary": {"currency": "GBP", "value": {"minValue": 50000, "maxValue": 60000, "unitText": "YEAR"}},
        "employmentType": "FULL_TIME",
        "jobLocationType": "TELECOMMUTE",
        "datePosted": "2024-03-05T08:00:00Z",
        "qualifications": "&lt;ul&gt;&lt;li&gt;Python&lt;/li&gt;&lt;li&gt;SQL&lt;/li&gt;&lt;/ul&gt;",
    }
)
SHOWN_JOB = """<h1>Engineer</h1><p class=company-name>Acme</p><span>Full-time</span> <span>Remote</span>
    <p><b>Location:</b> Leeds, GB<br><b>Salary:</b> £50–60k a year<br>Posted 5 March 2024</p>
    <h2>Requirements</h2><ul><li>Python<li>SQL</ul><h2>Benefits</h2><ul><li>Tea</ul>
    <footer>Location: London</footer>"""


@pytest.mark.parametrize("html", [DECLARED_JOB, SHOWN_JOB])
def test_a_job(extract, html):
    assert extract(html, JOB).data == ENGINEER
    assert extract(html).data["type"] == "job"


def test_a_flat_in_german(extract):
    html = """<html lang=de><h1>Altbau am Park</h1><div><div>Kaufpreis</div><div>349.000 €</div></div>
        <ul><li>3,5 Zimmer<li><b>2</b> <span>Schlafzimmer</span><li>Balkon</ul>
        <dl><dt>Wohnfläche<dd>84,5 m²<dt>Baujahr<dd>1908<dt>Hausgeld<dd>310 €<dt>Aufzug<dd>Nein</dl>"""
    expected = {"price": 349000, "rooms": 3.5, "bedrooms": 2, "area_sqm": 84.5, "yearBuilt": 1908, "hausgeld": 310}
    expected |= {"balkon": True, "aufzug": False}
    schema = {name: type(value) for name, value in expected.items()} | {"bathrooms": int, "garage": bool}
    assert extract(html, schema).data == expected | {"bathrooms": None, "garage": None}


def test_an_article(extract):
    text = "The harbour reopened on Monday after a winter of repairs, and the first boats left before dawn. " * 4
    html = f"""<title>Harbour reopens | Post</title><article><h1>Harbour reopens</h1><p class=byline>By Ann Lee</p>
        <time datetime=2024-03-05>Tuesday</time><p>{text}</p><a rel=tag href=/s>Sea</a><a rel=tag href=/t>Town</a>
        </article><div id=comments><p class=author>Bob</p></div>"""
    schema = {"headline": "string", "author": {"name": "string", "url": "string"}, "date": "date", "tags": ["string"]}
    data = extract(html, schema | {"body": "string", "summary": "string"}).data
    assert text.strip() in data.pop("body")
    assert data == {
        "headline": "Harbour reopens",
        "author": {"name": "Ann Lee", "url": None},
        "date": "2024-03-05",
        "tags": ["Sea", "Town"],
        "summary": None,
    }
    assert extract(html).data["type"] == "article"


def test_an_event(extract):
    place = {"name": "The Hall", "address": {"streetAddress": "1 Quay", "addressLocality": "Cork"}}
    html = json_ld(
        {"@type": "MusicEvent", "name": "Gig", "startDate": "2025-05-02T19:30+01:00", "location": place}
        | {"offers": {"price": 0}, "performer": [{"name": "A"}, {"name": "B"}]}
    )
    schema = {"starts_at": "datetime", "venue": {"name": "string", "city": "string"}, "price": "number"}
    assert extract(html, schema | {"performers": ["string"], "end_date": "date"}).data == {
        "starts_at": "2025-05-02T19:30:00+01:00",
        "venue": {"name": "The Hall", "city": "Cork"},
        "price": 0,
        "performers": ["A", "B"],
        "end_date": None,
    }


def test_a_recipe_with_no_markup(extract):
    html = """<html lang=fr><h1>Crêpes</h1><p>Temps total : 1 h 15 min</p><p>4 personnes</p>
        <h2>Ingrédients</h2><ul><li>250 g de farine<li>4 œufs</ul>
        <h2>Préparation</h2><ol><li>Mélanger.<li>Cuire.</ol>"""
    data = extract(html).data
    assert (data["type"], data["total_time_minutes"], data["servings"]) == ("recipe", 75, "4 personnes")
    assert (data["ingredients"], data["instructions"]) == (["250 g de farine", "4 œufs"], ["Mélanger.", "Cuire."])


def test_the_owner_of_a_site_is_not_the_employer_in_its_jobs(extract):
    html = json_ld({"@type": "Organization", "name": "Board Ltd", "telephone": "+44 113 496 0000"})
    html += "<h1>Welcome</h1><footer><a href='mailto:hi@board.example?subject=x'>Write</a></footer>"
    assert extract(html, {"company_name": "string", "phone": "string", "email": "string"}).data == {
        "company_name": "Board Ltd",
        "phone": "+44 113 496 0000",
        "email": "hi@board.example",
    }
    assert extract(html, {"title": "string", "company": "string"}).missing == ["company"]


def test_table_rows_keep_their_columns(extract):
    html = """<h1>Towns</h1><table><tr><th>County<th>Town<th>Population (2021)<th>Area km²
        <tr><td rowspan=2>Kent<td><a href=/d>Deal</a><td>30,917<td>n/a<tr><td>Hythe<td>14,516<td>8.5</table>"""
    result = extract(html, [{"county": "string", "town": "string", "population": "integer", "area": "number"}])
    assert result.data == [
        {"county": "Kent", "town": "Deal", "population": 30917, "area": None},
        {"county": "Kent", "town": "Hythe", "population": 14516, "area": 8.5},
    ]
    assert (result.missing, result.sources["[1].town"]) == (["[0].area"], "table: Town")
    assert extract(html, {"population": "integer"}).empty


def test_cards_of_any_kind_are_read_by_their_class_names(extract):
    quote = """<div class=quote><span class=text>{}</span><span>by <small class=author>{}</small></span>
        <div class=tags>Tags: {}</div></div>"""
    tag = "<a class=tag href=/t>{}</a>".format
    html = "<h1>Quotes</h1>" + quote.format("Be.", "Ann", tag("a") + tag("b")) + quote.format("Do.", "Bob", tag("c"))
    assert extract(html, {"quotes": [{"text": "string", "author": "string", "tags": ["string"]}]}).data["quotes"] == [
        {"text": "Be.", "author": "Ann", "tags": ["a", "b"]},
        {"text": "Do.", "author": "Bob", "tags": ["c"]},
    ]


def test_people_have_a_name_and_a_title(extract):
    person = "<div class=member><h3>{}</h3><p class=role>{}</p></div>".format
    html = f"<h1>About</h1><h2>Our team</h2><div>{person('Ann', 'CEO')}{person('Bob', 'Cook')}</div>"
    for second in ("role", "title"):
        assert extract(html, {"team": [{"name": "string", second: "string"}]}).data["team"] == [
            {"name": "Ann", second: "CEO"},
            {"name": "Bob", second: "Cook"},
        ]


def test_questions_and_answers(extract):
    html = (
        "<h1>Help</h1><details><summary>Why?</summary>Because.</details><details><summary>When?</summary>Now</details>"
    )
    assert extract(html, {"faqs": [{"question": "string", "answer": "string"}]}).data["faqs"] == [
        {"question": "Why?", "answer": "Because."},
        {"question": "When?", "answer": "Now"},
    ]


@pytest.mark.parametrize(
    "html",
    [
        "",
        "<frameset></frameset>",
        json_ld({"@type": "Product", "@id": "a", "name": {"@id": "a"}, "offers": [None, 3, {"price": [{}]}]}),
        json_ld({"@type": [7], "mainEntity": {"name": "x", "offers": "free"}, "@graph": 3}),
        json_ld({"@type": "Text", "@value": "x"}),
        json_ld({"@type": "WebPage", "mainEntity": {"@value": {"name": "x"}}}),
        f'<h1>x</h1><script>s = {{"name": "x", "id": 1, "duration": {10**400}}}</script>',
        '<h1>x</h1><script>s = {"name": "x", "sku": "\\ud800", "price": 1e999, "brand": NaN}</script>',
    ],
)
def test_broken_pages_give_plain_json(extract, html):
    for schema in (
        None,
        {"name": "string", "price": "number", "sku": "string", "brand": {}, "items": [{"a": "string"}]},
        {"duration_hours": "number"},
    ):
        data = extract(html, schema).data
        assert json.loads(json.dumps(data, allow_nan=False, ensure_ascii=False).encode()) == data


def test_a_company_page_with_no_markup(extract):
    html = """<h1>Welcome</h1><h2>Our services</h2><div><h3>Design</h3><p>Plans.<h3>Build</h3><p>Walls.</div>
        <footer>Call +1 202 555 0100 or write to hi@acme.example.<br>© 2024 Acme Ltd. All rights reserved.</footer>"""
    assert extract(html, {"company": str, "services": [str], "phone": str, "email": str}).data == {
        "company": "Acme Ltd",
        "services": ["Design", "Build"],
        "phone": "+1 202 555 0100",
        "email": "hi@acme.example",
    }
