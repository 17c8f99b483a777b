"""Values as people type them, through the parser that command lines use."""

import pytest

from crawlproject.records.errors import InvalidParameterError
from crawlproject.spec.arguments import spec_from_arguments
from crawlproject.spec.job_spec import JobSpec
from crawlproject.spec.schemas import as_field_list


def spec_with(**arguments):
    return spec_from_arguments({"url": "site.test", **arguments})


@pytest.mark.parametrize(
    "url",
    [
        *("http//site.test", "HTTPS//site.test/a", "htps//site.test", "http/site.test", "https;//site.test"),
        *("https://https://site.test", "https://http//site.test", "https://site.testhttps://site.test"),
        *("site,test", "site..test", "https://.site.test", "site.test,", "*.site.test", f"{'a' * 64}.test"),
    ],
)
def test_a_mistyped_address_is_refused(url):
    for parameters in ({"url": url}, {"urls": ["site.test", url]}):
        with pytest.raises(InvalidParameterError, match="is not a web address"):
            JobSpec.parse(parameters)


@pytest.mark.parametrize(
    "url",
    [
        *("site.test.", "my_shop.site.test", "-a.site.test", "bücher.test", "localhost:8000//a", "http://intranet//a"),
        *("http://[::1]:80/", "https.site.test", "https://site.test/web/https://other.test/", "site.test?to=http://a"),
        *("HTTP://SITE.TEST", "//site.test/a", "site.test//a"),
    ],
)
def test_an_unusual_address_is_taken(url):
    assert JobSpec.parse({"url": url}).url


def test_a_stored_job_with_a_mistyped_address_still_opens():
    urls = ["https://site.test/", "https://site,test/", "https://http//site.test"]
    assert JobSpec.stored({"urls": urls}).urls == urls


@pytest.mark.parametrize("text", ["1,000", "1 000", "1\u202f000", "1'000", " 1000 "])
def test_thousands_may_be_separated(text):
    assert spec_with(max_pages=text).max_pages == 1000


@pytest.mark.parametrize(("name", "text"), [("max_pages", "1.000"), ("max_pages", "1,00"), ("delay", "1,500")])
def test_a_number_that_is_in_doubt_is_refused(name, text):
    with pytest.raises(InvalidParameterError, match=f"^{name}: "):
        spec_with(**{name: text})


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("title, price (incl. tax)", {"title": {}, "price (incl. tax)": {}}),
        ("title, no. of reviews", {"title": {}, "no. of reviews": {}}),
        ("size (w, h and d); % off", {"size (w, h and d)": {}, "% off": {}}),
        ("terms and conditions, name and SKU.", {"terms and conditions": {}, "name": {}, "SKU": {}}),
        ("title: string, price:number", {"title": {"type": "string"}, "price": {"type": "number"}}),
        ("1. type\r\n2. price (number)", {"type": {}, "price": {"type": "number"}}),
        ("tags: string[]", {"tags": {"type": "array", "items": {"type": "string"}}}),
        ("seller: who sells it", {"seller": {"description": "who sells it"}}),
        ("名称，价格", {"名称": {}, "价格": {}}),
    ],
)
def test_a_list_of_fields_is_a_schema_and_can_be_written_again(text, fields):
    schema = spec_with(schema=text).schema
    assert schema == {"type": "object", "properties": fields}
    assert spec_with(schema=as_field_list(schema)).schema == schema


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("price: numbr", "did you mean 'number'"),
        *((text, "neither a file nor JSON") for text in ("fields", "a, b.json", "https://site.test/s", r"C:\fields")),
        ("Get the title, and the price of each", "neither a file nor JSON"),
    ],
)
def test_other_text_is_no_schema(text, message):
    with pytest.raises(InvalidParameterError, match=message):
        spec_with(schema=text)


@pytest.mark.parametrize("field", [{"type": "number", "minimum": 0}, {"description": "net, in euros"}, {"a": "string"}])
def test_a_schema_that_says_more_is_no_list_of_fields(field):
    assert as_field_list(JobSpec.parse({"url": "site.test", "schema": {"price": field}}).schema) is None


def test_only_keep_takes_exceptions():
    with pytest.raises(InvalidParameterError, match="exclude: only keep"):
        spec_with(exclude="not:/a/*")
