"""How an instruction is understood."""

import pytest

from crawlproject.focus.instructions.parser import read_instruction
from crawlproject.focus.instructions.price_limits import split_at_limits
from crawlproject.focus.instructions.queries import describe


@pytest.mark.parametrize(
    ("instruction", "understood_as"),
    [
        ("Every page, including subpages", "all pages"),
        ("Find all pages on the website", "all pages"),
        ("Discover every URL on example.com", "all pages"),
        ("Trouver toutes les pages du site", "all pages"),
        ("Crawl all pages and extract the title and text", "all pages"),
        ("Every item except tents", 'individual pages; except "tents"'),
        ("Pages that mention saffron", 'about "saffron"; anywhere in the text'),
        ("API reference", '"api reference"'),
        ("user docs", '"user docs"'),
        ("docs for version 2.x", '"docs 2.x"'),
        ("latest version only", "all pages; in the current version"),
        ("Release notes (all versions)", '"release notes"; in all versions'),
        ("The title and price of every book in this category", '"book"'),
        ("Product pages. Extract the name and price.", '"product"'),
        ("I would like the products with their prices", '"products"'),
        ("I'm looking for the 10 latest articles, don't include tag pages", '"articles"; except listings'),
        ("Go to the travel category and get every book", '"travel book"'),
        ("Books in the travel category", '"books travel"'),
        ("Everything on deploying to production", 'about "deploying production"'),
        ("Pages about full text search", 'about "full text search"'),
        ("关于复制的页面", 'about "复制"'),
        ("個別の商品ページ", '"商品"'),
        ("Posts about books", '"posts" about "books"'),
        ("Books that cost less than 1.299,50 €", '"books"; priced below 1299.5'),
        ("Books for no more than $20", '"books"; priced at most 20'),
        ("Products, but not those under $5", '"products"; priced at least 5'),
        ("Products except those that cost over 1 500 €", '"products"; priced at most 1500'),
        ("Books from 10 to 20 euros", '"books"; priced at least 10 and at most 20'),
        ("Products over $500k and up to $1.25 million", '"products"; priced above 500000 and at most 1250000'),
        ("Products $50 or less", '"products"; priced at most 50'),
        ("Products (priced $10-$20)", '"products"; priced at least 10 and at most 20'),
        ("Productos que cuesten más de 20 euros", '"productos"; priced above 20'),
        ("Products cheaper than 50", '"products"; priced below 50'),
        ("Jobs paying more than $100k a year", '"jobs"; priced above 100000'),
        ("Products between 200 and 300k €", '"products"; priced at least 200000 and at most 300000'),
        ("Products from $500 to $2k", '"products"; priced at least 500 and at most 2000'),
        ("everything except products over $20", "all pages; except priced above 20"),
        ("Products under $20 and all blog posts", '"products"; priced below 20. And "blog posts"'),
        ("Books under £20 and toys over £50", '"books"; priced below 20. And "toys"; priced above 50'),
        ("The FAQ in German", '"faq"; in German'),
        ("Pages about French cooking", 'about "french cooking"'),
        ("Everything except the German pages", 'all pages; except "german"'),
        ("Italian recipes", '"italian recipes"'),
        ("French and German pages", "all pages; in French or German"),
        ("Only the English version of the docs", '"docs"; in English'),
        ("Skip the blog and get the product pages", '"product"; except "blog"'),
        ("pls get every product, i dont need the blog", '"product"; except "blog"'),
        ("Everything but the changelog", 'all pages; except "changelog"'),
        ("The FAQ is not needed, get everything else", 'all pages; except "faq"'),
        ("Curry recipes, not curry pastes", '"curry recipes"; except "pastes"'),
        ("All non-fishing products", '"products"; except "fishing"'),
        ("Could you get me the products so I can compare prices? Thanks!", '"products"'),
        ("My site is finished. Find the hosting guides.", '"hosting guides"'),
        ("1. Find the product pages\n2. Extract name and price", '"product"'),
        ("Don't miss any blog posts", '"blog posts"'),
        ("Products such as boots", '"products"; such as "boots"'),
        ("Product pages (tents only)", '"product tents"'),
        ("Posts about python, but only from 2020", '"posts" about "python"; from 2020'),
        ("Everything on https://example.com/docs/", '"/docs/"'),
        ("Pages like pricing and about", '"pricing", "about"'),
        ("IT jobs", '"it jobs"'),
        ("No-bake desserts", '"no-bake desserts"'),
        ("Docs for the os module", '"docs os module"'),
        ("Chapters 1 and 2", '"chapters 1", "chapters 2"'),
        ("C++ and C# examples", '"cpp", "csharp examples"'),
        ("Guides for kit-plus", '"guides kit plus"'),
        ("All products, follow the pagination", '"products"'),
        ("All product detials pages", '"product"'),
        ("I use Windows. Get the posts about it.", '"windows", "posts"'),
        ("Alle Artikel. Impressum, Kontakt und AGB weglassen.", '"artikel"; except "impressum", "kontakt", "agb"'),
        ("How to avoid deadlocks", '"how to avoid deadlocks"'),
    ],
)
def test_an_instruction_is_understood_as(instruction, understood_as):
    assert describe(read_instruction(instruction)) == understood_as


@pytest.mark.parametrize(
    ("instruction", "kinds"),
    [
        ("Product designer jobs", ["job"]),
        ("Booking information", []),
        ("Posts about books", ["article"]),
        ("Category pages", ["listing"]),
        ("Job lists, not the job ads", ["listing"]),
        ("Pages that list products by brand", ["listing"]),
        ("Recipes with leeks in the ingredient list", ["recipe"]),
        ("Books in the travel and poetry categories", ["product"]),
    ],
)
def test_the_kind_of_page_is_that_of_the_head_noun(instruction, kinds):
    [query] = read_instruction(instruction)
    assert [concept.kind for concept in query.concepts if concept.kind] == kinds


@pytest.mark.parametrize(
    ("span", "understood_as"),
    [
        ("from 2020 to 2021", "from 2020 up to 2021"),
        ("between 2019 and 2021", "from 2019 up to 2021"),
        ("from 2021-2022", "from 2021 up to 2022"),
        ("from 2019 and 2021", "from 2019 or from 2021"),
        ("since 2021", "since 2021"),
        ("after 2021", "after 2021"),
        ("older than 2020", "before 2020"),
        ("from 2021 or later", "since 2021"),
        ("until 2020", "up to 2020"),
        ("after 2019 and before 2022", "after 2019 before 2022"),
        ("from July 2015", "from 2015-07"),
        ("from 2015-07", "from 2015-07"),
        ("seit März 2021", "since 2021-03"),
        ("from November to February 2021", "from 2020-11 up to 2021-02"),
        ("from March and May 2021", "from 2021-03 or from 2021-05"),
        ("between 3 May 2020 and June 5, 2021", "from 2020-05-03 up to 2021-06-05"),
        ("except those from May 2020", "except from 2020-05"),
        ("for versions 2.0 to 2.3", "from 2.0 up to 2.3"),
        ("for 1.80+", "since 1.80"),
        ("before v3", "before 3"),
        ("for 2.x and later", "since 2"),
    ],
)
def test_a_span_of_dates_or_versions_is_a_condition(span, understood_as):
    assert describe(read_instruction(f"Posts {span}")) == f'"posts"; {understood_as}'


@pytest.mark.parametrize("verb", ["upgrade", "move", "switch"])
def test_the_way_from_one_version_to_another_is_no_range(verb):
    [query] = read_instruction(f"How do I {verb} from version 1 to version 2?")
    assert not query.spans


def test_a_model_s_number_before_a_price_starts_no_range():
    assert list(split_at_limits("iPhone 15 - $500")) == ["iPhone 15 - $500"]
