"""A schema's fields, each with what its name and description mean."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import orjson

from crawlproject.extraction.meaning.concepts import BY_KEY, CONCEPTS, SHAPES, SYNONYMS, UNKNOWN, FieldConcept
from crawlproject.extraction.values import URL_FORMATS, Schema, alternatives, item_schema
from crawlproject.extraction.wording import key_of
from crawlproject.text.phrases import phrase, word_set
from crawlproject.text.words import singular
from crawlproject.values.currencies import CURRENCY_CODES
from crawlproject.values.units import UNITS

# What a page is about. "Product price" is the price, but "shipping price" is not.
SUBJECT_WORDS = word_set(
    "product item article job posting post book recipe event page listing property course movie film entry blog news "
    "story vacancy car vehicle house home apartment hotel restaurant plan produkt artikel produit producto"
)
_LEADING_FILLER = SUBJECT_WORDS | word_set(
    "the a an this its is has main primary current all list number num of whether"
)
_TRAILING_FILLER = word_set("name value amount text string url link src list count at on iso raw in")
_GROUP_WORDS = SUBJECT_WORDS | word_set(
    "data detail info information meta metadata result pricing spec specification attribute basic general contact "
    "inventory time timing date identifier nutrition feature fact stat overview summary"
)
_LIST_WORDS = SUBJECT_WORDS | word_set("result row record data list card opening position link")
_OWN_VALUE = word_set("name value amount text url src average current status full formatted")
_PARTS_OF = {
    "currency": ("price", "salary", "variants"),
    "old_price": ("price",),
    "price": ("price", "variants"),
    "availability": ("availability", "variants", "price"),
    "stock_count": ("availability",),
    "review_count": ("rating", "reviews"),
    "rating": ("rating", "reviews"),
    **dict.fromkeys(
        ("street", "city", "region", "postal_code", "country", "address"), ("address", "location", "venue")
    ),
    **dict.fromkeys(("phone", "email", "website", "logo"), ("company",)),
}
# By concept, or else by its form. Only a page's own date may stand without a label.
_ROLES = {name: name for name in word_set("price sku brand year people place prose lines terms number url")}
_ROLES |= {"title": "name", "old_price": "old price", "minutes": "number", "phone": "contact", "email": "contact"}
_ROLES |= {"date": "other date"}
_OWN_DATES = ("published", "date", "start")
_LENGTHS = ("width", "height", "depth", "length", "size", "diameter", "thickness")
_LINK = FieldConcept(form="url")
_BEFORE_DISCOUNT = re.compile(r"\b(?:before (?:any )?(?:discount|sale)|(?:struck|crossed) (?:out|through))")
_NEGATED = re.compile(r"\b(?:not|never|ignore|rather than|instead of)\b.*")
_NAME_OF = re.compile(r"(?:the )?(?:full )?name of (?:the |this |a |its )?(\w+)")
_AFTER_HEAD = re.compile(r"(?<!number)(?<!list) (?:of (?:the|this|a)|in(?! stock)|as|for|with|without|if|that|e g)\b.*")


@dataclass(frozen=True, eq=False)
class Field:
    """One field of a schema, with the concept that it asks for and the names to look for on a page."""

    name: str
    schema: Schema
    kind: str
    """The JSON type, or "" if any will do."""
    concept: FieldConcept = UNKNOWN
    own_keys: tuple[str, ...] = ()
    """What the schema itself calls the field."""
    keys: tuple[str, ...] = ()
    """Those, and then their synonyms."""
    unit: str = ""
    children: tuple[Field, ...] = ()
    item: Field | None = None
    outside: Field | None = None
    """What a field of a nested object is called without it: `author.name` is the author."""
    may_be_title: bool = False
    """Such as `player_name` or `model`, in an object that has no other field for the record's name."""

    @cached_property
    def role(self) -> str:
        """Which of the ranker's sets of weights applies."""
        concept = self.concept
        if self.item is not None and concept.form not in ("prose", "url"):
            return "lines" if concept.form == "lines" else "terms"
        if concept.name in _OWN_DATES:
            return "date"
        if role := _ROLES.get(concept.name) or _ROLES.get(concept.form):
            return role
        if self.schema.get("format") in ("date", "date-time"):
            return "other date"
        return {"number": "number", "integer": "number", "boolean": "flag"}.get(self.kind, "other")

    @property
    def is_counted(self) -> bool:
        """Whether its value may stand before its name, as in "3 bedrooms"."""
        is_number = self.role == "number" or self.concept.name in ("area", "servings", "calories", "fuel_economy")
        return is_number and self.concept.name != "rating"

    @cached_property
    def as_written(self) -> Field:
        """The field with its type alone, so that a text is taken as the page has it."""
        return replace(self, concept=UNKNOWN, unit="", item=self.item and self.item.as_written)

    @property
    def is_named_a_day(self) -> bool:
        return phrase(self.name).endswith(("date", "datum", "day"))

    @property
    def is_any_list(self) -> bool:
        """Whether its name, such as "results", fits whatever the page lists."""
        words = phrase(self.name).split()
        return not words or singular(words[-1]) in _LIST_WORDS


def field_of(name: str, schema: Schema, parent: str = "") -> Field:
    options = alternatives(schema)
    shape = next((option for option in options if option.get("type") in ("object", "array")), options[0])
    kind = shape.get("type", "")
    words, unit = _without_unit(phrase(name))
    phrases = [*_shortenings(words), *_described(schema)]
    concept = _concept(phrases, schema, kind)
    own_keys = tuple(dict.fromkeys(filter(None, map(key_of, [phrase(name), *phrases]))))
    head, _, last = words.rpartition(" ")
    if concept is UNKNOWN and last in ("fee", "size", "cost") and head and key_of(head) not in BY_KEY:
        own_keys += (key_of(head),)  # A table calls the screen size "Screen".
    if concept is UNKNOWN and kind != "boolean" and (last in ("url", "link") or shape.get("format") in URL_FORMATS):
        concept = _LINK
    if concept is UNKNOWN and kind in ("string", ""):
        concept = next((shaped for pattern, shaped in SHAPES.items() if re.fullmatch(pattern, words)), UNKNOWN)
    if concept.name == "old_price":
        own_keys = tuple(key for key in own_keys if BY_KEY.get(key, concept) is concept)
    shared_keys = CONCEPTS["salary"].keys if concept.form in ("low end", "high end") else ()
    shared_keys += next(filter(None, map(SYNONYMS.get, own_keys)), ()) if concept.name in ("", "role") else ()
    keys = tuple(dict.fromkeys((*own_keys, *concept.keys, *shared_keys)))
    field = Field(name, schema, kind, concept, own_keys, keys, unit)
    if kind == "array":
        field = replace(field, item=field_of(name, item_schema(shape)))
    elif kind == "object":
        children = [field_of(child, part, name) for child, part in shape.get("properties", {}).items()]
        if any(key_of(phrase(child.name)) in ("name", "fullname") for child in children):
            children = [_as_role(child) for child in children]
        if not any(child.concept.name == "title" for child in children):
            children[:1] = [_as_title(child) for child in children[:1]]
        field = replace(field, children=tuple(children))
    return replace(field, outside=_outside(field, parent)) if parent else field


def root_field(schema: Schema | None) -> Field:
    return _root_field(orjson.dumps(schema or {}))


@lru_cache(maxsize=256)
def _root_field(schema_json: bytes) -> Field:
    schema = orjson.loads(schema_json)
    # A list has no name but what its items are called.
    title = isinstance(schema.get("items"), dict) and schema["items"].get("title")
    return field_of(f"{title} items" if title else "", schema)


def _as_role(field: Field) -> Field:
    """Beside a name, a title is what someone does."""
    role = CONCEPTS["role"]
    if key_of(phrase(field.name)) not in role.keys or field.kind not in ("string", ""):
        return field
    return replace(field, concept=role, keys=(*field.own_keys, *role.keys), outside=None)


def _as_title(field: Field) -> Field:
    *_, last = "", *phrase(field.name).split()
    is_name = field.concept.name == "model" or (
        field.concept is UNKNOWN and (last in ("name", "title") or last in SUBJECT_WORDS)
    )
    if not is_name or field.kind not in ("string", ""):
        return field
    return replace(field, may_be_title=True, outside=field.outside and replace(field.outside, may_be_title=True))


def _without_unit(words: str) -> tuple[str, str]:
    head, _, last = words.rpartition(" ")
    if head.endswith((" sq", " square", " fl", " cu")):
        head, _, first = head.rpartition(" ")
        last = first + last
    unit = "inch" if last == "in" and head.endswith(_LENGTHS) else singular(last)
    # `hours_per_day` is not in days, nor `model_year` in years, nor `sales_12_months` in months.
    is_period = head.rpartition(" ")[2].isdigit() and unit in ("hour", "day", "week", "month", "year")
    is_no_unit = is_period or head.endswith(" per") or last in ("year", "month")
    if head and not is_no_unit and key_of(words) not in BY_KEY and (unit in UNITS or last.upper() in CURRENCY_CODES):
        return head.removesuffix(" in"), unit if unit in UNITS else last.upper()
    return words, key_of(words) if key_of(words) in UNITS and key_of(words) in BY_KEY else ""


def _shortenings(words: str) -> list[str]:
    """The phrase with less and less filler, until it names a concept."""
    parts = words.split()
    forms = [words]
    while len(parts) > 1 and key_of(forms[-1]) not in BY_KEY:
        if singular(parts[0]) in _LEADING_FILLER or parts[0] in _LEADING_FILLER:
            del parts[0]
        elif singular(parts[-1]) in _TRAILING_FILLER:
            del parts[-1]
        else:
            break
        forms.append(" ".join(parts))
    return forms


def _described(schema: Schema) -> list[str]:
    """The heads of the title and description: "The price of the book, in pounds" is about the price."""
    phrases = []
    for text in (schema.get("title"), schema.get("description")):
        if isinstance(text, str):
            head = phrase(re.split(r"[,.;:(]", text[:200])[0].replace("'s ", " "))
            head = re.sub(r"^(?:whether|true if|if) .*?\b(?:is|has) (?:currently )?", "", head)
            if (owner := _NAME_OF.match(head)) and key_of(owner[1]) in BY_KEY:
                head = owner[1]  # "The name of the seller" is not the page's own name.
            phrases += _shortenings(_AFTER_HEAD.sub("", head))
    return phrases


def _concept(phrases: list[str], schema: Schema, kind: str) -> FieldConcept:
    concept = next((BY_KEY[key] for key in map(key_of, phrases) if key in BY_KEY), UNKNOWN)
    if concept.name == "price" and _BEFORE_DISCOUNT.search(_NEGATED.sub("", phrase(str(schema.get("description"))))):
        return CONCEPTS["old_price"]
    if kind in ("number", "integer") and concept.counted:
        return CONCEPTS[concept.counted]
    # `has_image` and `word_count` ask about a thing, not for it.
    if kind == "boolean" and concept.form not in ("stock", "no stock", "remote"):
        return UNKNOWN
    is_words = concept.name == "title" or concept.form in ("url", "prose", "lines", "terms", "people", "place")
    if kind in ("number", "integer") and is_words:
        return UNKNOWN
    return concept


def _outside(field: Field, parent: str) -> Field:
    group = _shortenings(phrase(parent))[-1]
    whole = BY_KEY.get(key_of(group), UNKNOWN)
    if key_of(group) in _GROUP_WORDS or whole.name in _PARTS_OF.get(field.concept.name, ()):
        return field
    if phrase(field.name) in _OWN_VALUE and (whole.form == "url") == (field.concept.form == "url"):
        return field_of(parent, field.schema)
    joined = field_of(f"{parent} {field.name}", {key: rule for key, rule in field.schema.items() if key != "title"})
    if field.name == "count" and whole.name == "rating":
        return field_of("review count", field.schema)
    if field.concept is UNKNOWN and joined.concept is UNKNOWN:  # Such as the width of `dimensions`.
        return replace(joined, own_keys=joined.own_keys + field.own_keys, keys=joined.keys + field.keys)
    return joined if joined.concept is not whole else replace(joined, concept=UNKNOWN, keys=joined.keys[:1])
