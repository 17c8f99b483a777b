import pytest

from crawlproject.markdown.convert import convert

ROW = "<div role=row><span role={0}>{1}</span><span role={0}>{2}</span></div>"
GRID = ROW.format("columnheader", "a", "b") + ROW.format("cell", "c", "d")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<div role=table>{GRID}</div>", "| a | b |\n| --- | --- |\n| c | d |"),
        (f"<div role=table>Note{GRID}</div>", "Note\n\na b\n\nc d"),
        ("<div role=heading aria-level=3>A</div>", "### A"),
        ("<p><span style='display:none'>7001</span>10", "10"),
        (f"<p>a <span hidden>{'more ' * 9}text</span>", f"a {'more ' * 9}text"),
        ("<div><h2>A</h2><span class=mw-editsection>[edit]</span></div>", "## A"),
        ("<p><i class=material-icons>check_circle</i>Free", "Free"),
        (
            "<table><tr><th>a<th>b<tr><td>c<td><i class=material-icons>check</i>",
            "| a | b |\n| --- | --- |\n| c | ✓ |",
        ),
        ("<span class=visually-hidden>Was</span><s>€30</s><span class=sr-only>now</span>20", "Was ~~€30~~ now 20"),
        ("<span style='text-decoration: line-through'>30</span> 20", "~~30~~ 20"),
        ("<time>Jan 1</time><span>5 min</span> <time>2024</time>.", "Jan 1 5 min 2024."),
        ("<span class=structfield><code>a</code></span><span class=structfield><code>b</code></span>", "`a`\n\n`b`"),
        ("<ul><li>a</ul><ul><li>b</ul><ul><li>c</ul>", "- a\n- b\n- c"),
        ("<ol><li>a</ol><ol start=2><li>b</ol><ol start=3><li>c</ol><ol><li>d</ol>", "1. a\n2. b\n3. c\n1) d"),
        ("<ol start=0><li>a</ol> <ol start=1><li>b</ol>", "0. a\n1. b"),
        ("<ul><li>a</ul><ul>b <b>c</b> d</ul>", "- a\n\nb **c** d"),
        ("<ol reversed><li>a<li>b<li>c</ol>", "3. a\n\n2) b\n1. c"),
        ("<ol reversed start=10><li>a<li>b</ol>", "10. a\n\n9) b"),
        ("<span>(</span><time>May 1</time><span>, 2024)</span>", "(May 1, 2024)"),
        ("<p>the <time>1990</time>s", "the 1990s"),
        ("<p>于<time>2024年</time>发布", "于2024年发布"),
        ("<p>More<span class=sr-only>: Title</span> 4<span class=sr-only>.</span>99", "More: Title 4.99"),
        ("<p>a <span hidden=until-found>b</span>", "a b"),
        ("<p><span class=material-icons-label>Home</span> page", "Home page"),
        (
            "<div role=grid><div role=row><img src=/a></div><div role=row><img src=/b></div></div>",
            "![](https://site.test/a)\n\n![](https://site.test/b)",
        ),
        (
            f"<div role=table>{ROW.format('cell', 'a', 'b')}<a role=row href=/c><b role=cell></b><span role=cell>c",
            "a b\n\n[c](https://site.test/c)",
        ),
        ("<hr><hr><p>a<hr><p>b<hr>", "a\n\n---\n\nb"),
        ("<iframe src=https://www.youtube.com/embed/a></iframe>", "[video](https://www.youtube.com/embed/a)"),
        ("<img data-src=/a_{width}x.jpg data-widths=[90,360]>", "![](https://site.test/a_360x.jpg)"),
        ("<div class=confluence-information-macro><p class=title>A<p>b</div>", "> **A**\n>\n> b"),
        ("<pre class=EnlighterJSRAW data-enlighter-language=python>a</pre>", "```python\na\n```"),
        ("<pre class=syntaxhighlighter-pre data-syntaxhighlighter-params='brush: java;'>a</pre>", "```java\na\n```"),
        ("<pre class='rust rust-example-rendered'>a</pre>", "```rust\na\n```"),
    ],
)
def test_roles_styles_and_classes_are_read_as_shown(markdown, html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":::tip\na\n:::\nb", "> **Tip**\n>\n> a\n\nb"),
        (":::note[Mind <b>]\na\n:::", "> **Mind \\<b>**\n>\n> a"),
        ('!!! note "Mind"\n    a', "> **Mind**\n>\n> a"),
        ("::: package.Class\n\n# A", "::: package.Class\n\n# A"),
        (":::tip a :::\n\n# A", ":::tip a :::\n\n# A"),
        ("!!! DO NOT EDIT !!!", "!!! DO NOT EDIT !!!"),
        ("a\n??? note\n    b", "a\n\n> **Note**\n>\n> b"),
        ("# A {#first}", "# A"),
    ],
)
def test_the_markdown_of_documentation_tools(markdown, text, expected):
    assert markdown(text, content_type="text/markdown") == expected


def test_a_doxygen_page_keeps_its_title_members_and_code():
    page = convert(
        "<meta name=generator content='Doxygen 1.9.1'><div id=top>Menu</div>"
        "<div class=headertitle><div class=title>Reader</div></div><div class=contents>"
        "<table class=memberdecls><tr class=heading><td colspan=2><h2>Members</h2><tr><td>bool<td>parse</table>"
        "<table class=memname><tr><td>bool parse<td>(<td>int<td>a,<tr><td><td><td>int<td>b<td>)</table>"
        "<div class=fragment><div class=line><span class=lineno> 1</span>&#160;if (a)</div>"
        "<div class=line><span class=lineno> 2</span>&#160;  b();</div><div class=ttc>Tooltip</div></div></div>"
    )
    assert page.markdown == (
        "# Reader\n\n## Members\n\n|  |  |\n| --- | --- |\n| bool | parse |\n\n"
        "```\nbool parse(int a, int b)\n```\n\n```\nif (a)\n  b();\n```"
    )


def test_a_javadoc_page_keeps_its_summaries_and_signatures():
    page = convert(
        "<meta name=generator content=javadoc/ClassWriterImpl><nav>Menu</nav><main><ul><li><section><h2>Methods</h2>"
        "<div class=summary-table><div class=table-header>Type</div><div class=table-header>Method</div>"
        "<div>int</div><div>size()</div></div><div class=member-signature>public\n int&nbsp;size()</div></section></ul>"
    )
    assert (
        page.markdown
        == "## Methods\n\n| Type | Method |\n| --- | --- |\n| int | size() |\n\n```\npublic int size()\n```"
    )


def test_a_texinfo_page_loses_only_its_navigation():
    html = (
        "<meta name=Generator content=texi2any><div class=section id=Why-does-search-fail>"
        "<div class=header><p>Next: <a href=#n accesskey=n>More</a></div><h3>Search</h3><p>for<pre>a</pre></div>"
    )
    assert convert(html).markdown == "### Search\n\nfor\n\n```\na\n```"
    assert convert(html, main_content=False).markdown.startswith("Next: ")
