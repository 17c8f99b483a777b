"""Selection on a single page, with nothing known about its site."""

import pytest
import turbohtml

from crawlproject.markdown.main_content import select_content

PROSE = (
    "The harbour was rebuilt after the storm of that winter, and the new wall has held ever since. "
    "Fishermen say that the water inside is calmer than it was, though the entrance is harder to find at night."
)
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Products", "Pricing", "Careers", "Contact"))
LINKS = "".join(f'<li><a href="part-{number}.html">Chapter {number} of the guide</a></li>' for number in range(12))


def paragraphs(count, topic="harbour"):
    return "".join(f"<p>{PROSE} That was {topic} note {number}.</p>" for number in range(count))


def plain_page(content):
    return f"<nav><ul>{MENU}</ul></nav><main>{content}</main><footer>© Example Ltd. All rights reserved.</footer>"


def busy_page(content):
    """Enough markup that the classifier decides, and not the rules for plain pages."""
    widgets = "".join(
        f'<div class="widget-{a}{b}"><a href="/{a}{b}">Widget {a}{b}</a></div>' for a in "abcdefgh" for b in "abcdefgh"
    )
    return f"""
        <div class="cookie-banner">We use cookies to improve your experience. <button>Accept all</button></div>
        <div class="top"><a href="/"><img src="brand.png"></a><ul class="menu">{MENU}</ul></div>
        <ul class="breadcrumb"><li><a href="/">Home</a></li><li><a href="/news">Newsroom</a></li></ul>
        <div class="wrap has-sidebar"><div class="entry-content">{content}</div><div class="rail">{widgets}</div></div>
        <div class="site-footer">© Example Ltd. All rights reserved.</div>
    """


def select(html):
    return select_content(turbohtml.parse(html), None)


def test_boilerplate_goes_and_the_article_stays():
    content = select(busy_page(f"<h1>The new wall</h1>{paragraphs(5)}"))
    assert content.to_text().split() == turbohtml.parse(f"<h1>The new wall</h1>{paragraphs(5)}").to_text().split()
    assert content.select("img") == []


@pytest.mark.parametrize("page", [plain_page, busy_page])
@pytest.mark.parametrize(
    "part",
    [
        "<h2>Marker</h2>",
        "<pre>Marker</pre>",
        '<div class="code-toolbar"><pre>Marker</pre></div>',
        "<table><tr><th>1</th></tr><tr><td>Marker</td></tr></table>",
        '<div class="table-filter"><table><tr><td>1</td><td>Marker</td></tr></table></div>',
        '<div role="tabpanel" hidden><p>Marker</p></div>',
        "<details><summary>Marker</summary><p>Inside</p></details>",
        '<details class="sd-dropdown"><summary>Label</summary><p>Marker</p></details>',
        '<div><button aria-expanded="false">Marker</button></div>',
        '<div class="math">Marker</div>',
        '<aside class="footnote"><p>Marker</p></aside>',
        '<footer class="footnotes"><ol><li>Marker</li></ol></footer>',
        '<div class="admonition warning"><p>Marker</p></div>',
        f"<blockquote><p>{PROSE}</p><footer>Marker</footer></blockquote>",
        '<figure><img src="Marker.png"><figcaption>Credit</figcaption></figure>',
        '<div><a href="large.jpg"><img data-src="Marker.png"></a></div>',
        '<div><noscript><img src="Marker.png"></noscript></div>',
        '<section id="related-objects"><h2>Objects<a href="#related-objects">¶</a></h2><p>Marker</p></section>',
    ],
)
def test_slight_parts_of_the_content_stay(page, part):
    assert "Marker" in select(page(f"<h1>The new wall</h1>{paragraphs(3)}{part}{paragraphs(3, 'tide')}")).html


@pytest.mark.parametrize("page", [plain_page, busy_page])
def test_teasers_for_other_pages_go(page):
    teasers = '<div><h2>Related posts</h2><h3><a href="/other">Another harbour</a></h3><p>3 min read</p></div>'
    text = select(page(f"<h1>The new wall</h1>{paragraphs(5)}{teasers}")).text
    assert "harbour note 4" in text
    assert "Related posts" not in text
    assert "Another harbour" not in text


@pytest.mark.parametrize(
    "html",
    [
        plain_page(f"<h1>Guide</h1><ul>{LINKS}</ul>"),
        plain_page(f"<h1>Guide</h1><p>{PROSE}</p><ul>{LINKS}</ul>"),
        plain_page(f"<h1>Guide</h1><nav><ul>{LINKS}</ul></nav>"),
        busy_page(f'<h1>Guide</h1><p>{PROSE}</p><div class="toc"><ul>{LINKS}</ul></div>'),
    ],
)
def test_an_index_page_keeps_its_list(html):
    text = select(html).text
    assert text.count("of the guide") == 12
    assert "Careers" not in text


def test_a_long_text_is_kept_to_its_end():
    assert select(busy_page(f"<h1>The new wall</h1>{paragraphs(400)}")).text.count("That was") == 400


def test_text_without_spaces_is_content():
    sentence = "港はその冬の嵐の後に再建され、新しい防波堤はそれ以来ずっと持ちこたえている。"
    text = select(busy_page(f"<h1>防波堤</h1><p>{sentence * 3}</p><p>{sentence * 4}</p>")).text
    assert text.count(sentence) == 7
    assert "Widget" not in text


@pytest.mark.parametrize(
    "html",
    ["Only", "<nav><a href='/'>Only</a></nav>", "<footer>Only</footer>", "<div class='cookie'>Only</div>"],
)
def test_a_page_with_any_text_gives_some(html):
    assert select(html).text == "Only"


@pytest.mark.parametrize("html", ["", "<script>let a</script>", "<frameset><frame src=a.html></frameset>"])
def test_a_page_without_text_gives_none(html):
    assert select(html).text == ""


@pytest.mark.parametrize("opening", ["<div>", "<span>", "<div class=menu>a", "<section id=a>a", "<table><tr><td>"])
def test_deep_nesting_loses_nothing(opening):
    assert PROSE in select(f"{opening * 5000}<p>{PROSE}</p>").text


SECTION = f"<h2>The crane</h2>{paragraphs(2, 'crane')}"


def select_in_article(part):
    return select(busy_page(f"<h1>The new wall</h1>{paragraphs(5)}{part}")).text


@pytest.mark.parametrize(
    "part",
    [
        f'<div class="wide">{SECTION}</div><div class="narrow">{SECTION}</div>',
        f'<div class="carousel"><div>{SECTION}</div><div>{SECTION}</div></div>',
        f'<h2>The crane</h2><div class="a">{paragraphs(2, "crane")}</div><div class="b">{paragraphs(2, "crane")}</div>',
    ],
)
def test_a_copy_for_another_screen_goes(part):
    text = select_in_article(part)
    assert (text.count("The crane"), text.count("crane note")) == (1, 2)


@pytest.mark.parametrize(
    "part",
    [
        "<h2>Song</h2>{0}<p>A verse.</p>{0}",
        '<div class="a"><h2>Create</h2>{0}</div><div class="b"><h2>Update</h2>{0}</div>',
        "{0}<blockquote>{0}</blockquote>",
        '<div role="tabpanel" id="linux">{0}</div><div role="tabpanel" id="mac">{0}</div>',
        '<div class="a">{0}</div><pre>make</pre><div class="b">{0}</div>',
    ],
)
def test_text_repeated_on_purpose_stays(part):
    assert select_in_article(part.format(paragraphs(1, "crane"))).count("crane note") == 2


@pytest.mark.parametrize("box", ['<div role="dialog">', '<div class="modal fade">'])
def test_a_dialog_does_not_outweigh_the_page(box):
    text = select(busy_page(f"<h1>Lamp</h1>{paragraphs(2)}") + f"{box}<h1>Terms</h1>{paragraphs(60, 'legal')}").text
    assert "harbour note 1" in text
    assert "legal note" not in text


@pytest.mark.parametrize("title", ["<h1>The new wall</h1>", "<h2>The new wall</h2>"])
def test_a_page_shown_in_a_dialog_stays(title):
    assert "note 4" in select(f'<nav><ul>{MENU}</ul></nav><div role="dialog">{title}{paragraphs(5)}</div>').text


@pytest.mark.parametrize(
    "price", ["<div>£49.00</div>", "<div>49,00 zł</div>", '<form class="cart"><b class="price">49.00</b></form>']
)
def test_a_product_keeps_its_name_price_and_stock(price):
    badge = '<div class="badge">Sold out</div>'
    offer = f'<div class="buy-box"><h1>Lamp</h1>{price}{badge}<div>Only 3 left in stock</div></div>'
    text = select(offer + busy_page(paragraphs(6))).text
    assert all(part in text for part in ("Lamp", "49", "3 left in stock"))
    assert "Sold out" not in text
