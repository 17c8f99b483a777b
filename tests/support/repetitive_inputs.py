"""Inputs that repeat one piece `count` times, on which careless code takes quadratic time or space."""


def pages(count):
    return {
        "spans": "<table><tr><th>a" + "<tr><td colspan=1000 rowspan=65534>x" * count,
        "ragged": "<table><tr>" + "<th>a" * count + "<tr><td>b" * count,
        "long span": f"<table><tr><th>a<th>b<tr><td rowspan={count}>{'x' * count}" + "<tr><td>b" * count,
        "wide cell": f"<table><tr><th>{'x' * count}<th>b" + "<tr><td>a<td>b" * count,
        "open formulas": "<script src=mathjax.js></script>" + "\\( \\[ $ \\begin{align} " * count,
        "open brackets": "<p>" + "[a `b $c " * count,
        "one label": "".join(f"<sup><a href=#n{n}>1</a></sup>" for n in range(count))
        + "".join(f"<p id=n{n}>note" for n in range(count)),
        "tabs": "<div role=tablist>" + "<b role=tab>a</b>" * count + "</div>" + "<div role=tabpanel>b</div>" * count,
        "radio tabs": "<input type=radio><label></label><div>b</div>" * count,
        "emphasis": "<p>" + "<b>a.</b><i></i><code></code>" * count + "x",
        "joined emphasis": "<p>" + "<i>$a</i>" * count,
        "joined code": "<p>" + "<span></span><code>a</code>" * count,
        "picture": "<picture>" + "<source srcset=''><img>" * count,
        "unclosed link": f"<a href={'x' * count}>" + "<p>a" * count,
        "lists in a cell": "<table><td>" + "<ul><li>a</ul>\n" * count,
        "icons in a cell": "<table><td>" + "<i class=material-icons>home</i>some text " * count,
    }


def robots_files(count):
    agents = "".join(f"User-agent: bot{n}\n" for n in range(count // 2))
    return {
        "many stars": "User-agent: *\nDisallow: /" + "*a" * (count // 4) + "b$",
        "many rules": "User-agent: *\n" + "".join(f"Disallow: /*a*aab{n}\n" for n in range(count)),
        "many agents": agents + "User-agent: *\n" + "Disallow: /b\n" * count,
        "many spaces": "User-agent: *\nDisallow" + " " * 20 * count + "/b",
    }
