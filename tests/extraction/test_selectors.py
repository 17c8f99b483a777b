PAGE = """<html lang=de><h1>Lampen</h1><p class=price>9,00 €</p><p id=b2b>1.200,50</p>
<ul><li data-id=1><a href=a>A</a><i>1,5</i><li data-id=2><a href=/b>B</a></ul>"""


def test_selectors_work_without_a_schema(extract):
    selectors = {"title": "//h1", "links": ["li a::attr(href)"], "count": "count(//li)", "gone": ".gone"}
    result = extract(PAGE, None, selectors)
    links = ["https://site.example/shop/a", "https://site.example/b"]
    assert result.data == {"title": "Lampen", "links": links, "count": 2, "gone": None}
    assert (result.missing, result.sources["title"]) == (["gone"], "selector: //h1")


def test_a_selector_wins_even_when_it_finds_nothing(extract):
    schema = {"title": "string", "price": "number"}
    assert extract(PAGE, schema, {"price": "#b2b"}).data == {"title": "Lampen", "price": 1200.5}
    assert extract(PAGE, schema, {"price": ".gone"}).data == {"title": "Lampen", "price": None}


def test_repeated_items_have_fields_of_their_own(extract):
    fields = {"id": "@data-id", "name": "//a", "size": {"css": "i", "type": "number"}}
    result = extract(PAGE, None, {"rows": {"css": "li", "fields": fields}})
    assert result.data["rows"] == [{"id": "1", "name": "A", "size": 1.5}, {"id": "2", "name": "B", "size": None}]
    assert (result.missing, result.sources["rows[1].name"]) == (["rows[1].size"], "selector: //a")


def test_columns_fill_a_list_only_where_they_line_up(extract):
    result = extract(PAGE, [{"name": "string", "size": "number"}], {"name": "li a", "size": "li i"})
    assert result.data == [{"name": "A", "size": None}, {"name": "B", "size": None}]


def test_a_field_of_any_type_takes_the_type_of_its_selector(extract):
    selectors = {"names": ["li a"], "size": {"css": "i", "type": "number"}}
    result = extract(PAGE, {"names": "The names", "size": "The first size"}, selectors)
    assert result.data == {"names": ["A", "B"], "size": 1.5}


def test_quoted_text_in_an_xpath_is_no_regular_expression(extract):
    assert extract("<p>Best matches (2)", None, {"a": "//p[contains(., 'matches (')]"}).missing == []
