"""The `schema`, `selectors` and `examples` parameters: checked, and brought into the form that extraction reads."""

from crawlproject.spec.schemas.examples import check_examples_fit, checked_examples, schema_of_examples
from crawlproject.spec.schemas.field_lists import as_field_list, is_field_list, listed_fields, schema_of_fields
from crawlproject.spec.schemas.inference import schema_like
from crawlproject.spec.schemas.json_schema import checked_schema, validator_for
from crawlproject.spec.schemas.record_lists import record_list
from crawlproject.spec.schemas.selectors import checked_selectors
from crawlproject.spec.schemas.shorthand import short_type

__all__ = [
    "as_field_list",
    "check_examples_fit",
    "checked_examples",
    "checked_schema",
    "checked_selectors",
    "is_field_list",
    "listed_fields",
    "record_list",
    "schema_like",
    "schema_of_examples",
    "schema_of_fields",
    "short_type",
    "validator_for",
]
