"""A shop with a theme, listings and products, and the ways in which it can have a bad night."""

import uuid
from urllib.parse import quote

from tests.support.shapes import word
from tests.support.sites import Answer, Site, redirect, sitemap

SECTIONS = ("kitchen", "garden", "attic")
MENU = "".join(f'<div><a href="/{name}/">All we have for the {name} and its corners</a></div>' for name in SECTIONS)
PASSWORD_FORM = '<form method="post"><input name="u"><input type="password" name="p"><button>Weiter</button></form>'
EMAIL_FORM = '<form method="post"><input type="email" name="id"><button>Continuar</button></form>'


def bare(title, body=""):
    return f"<!doctype html><html><head><title>{title}</title></head><body><h1>{title}</h1>{body}</body></html>"


def themed(title, body, menu=MENU):
    small_print = "<div>Prices include tax. Delivery takes three days, and returns are free for a month.</div>"
    return bare(title, f"<div>{body}</div>{small_print}").replace("<body>", f"<body><div>{menu}</div>")


def product_page(number, version=0):
    story = " ".join(word(number * 7 + step + 1000 * version) for step in range(30))
    return themed(f"The {word(number + 500)}", f"<p>{story}.</p><p>It costs {number + 9} euros.</p>")


def path_of_product(number):
    return f"/{SECTIONS[number % len(SECTIONS)]}/item-{number}"


def reference():
    return uuid.uuid4().hex[:12]


def random_words(count):
    return " ".join(word(uuid.uuid4().int % 10**6) for _ in range(count))


def sent_to(path, target):
    """Every URL but the target's own is redirected there."""
    return lambda hit: target if hit.path.startswith(path.partition("?")[0]) else redirect(path.format(quote(hit.path)))


WALLS = {
    "maintenance": lambda hit: bare("We'll be back soon"),
    "reference number": lambda hit: bare("Wartung", f"<p>Vorgang {reference()} für {hit.path}.</p>"),
    "number in the heading": lambda hit: bare(f"Fehler {reference()}", "<p>Datenbank nicht erreichbar.</p>"),
    "reference in words": lambda hit: themed("Pause", f"<p>Your ticket is {random_words(3)} for today.</p>"),
    "JSON": lambda hit: Answer('{"error": "upstream"}', content_type="application/json"),
    "themed error": lambda hit: themed("データベース接続エラー", f"<p>参照番号{reference()}です。</p>"),
    "plain text": lambda hit: Answer("Error establishing a database connection", content_type="text/plain"),
    "consent": lambda hit: bare("Vos choix", f"<p>{'Nous et nos amis. ' * 150}</p><form><button>Oui</button></form>"),
    "302 to maintenance": sent_to("/maintenance", bare("Maintenance", "<p>Back in an hour.</p>")),
    "302 to another site": lambda hit: redirect(f"http://status.invalid/?from={quote(hit.path)}"),
    "302 to an error": sent_to("/sorry", Answer(status=400)),
    "password form": lambda hit: bare("Anmelden", PASSWORD_FORM),
    "email form": sent_to("/auth?next={}", bare("Bienvenido", EMAIL_FORM)),
    "302 to account": sent_to("/account", themed("Account", EMAIL_FORM)),
}


class Shop(Site):
    """`pages` is the healthy site. While `wall` is set, it answers for each request that `is_walled` picks."""

    def __init__(self, count=18, missing=None, has_sitemap=False):
        super().__init__(fallback=self._answer)
        self.products = {path_of_product(number): product_page(number) for number in range(count)}
        self.listed = list(self.products)
        self.missing, self.has_sitemap = missing, has_sitemap
        self.heal()

    @property
    def pages(self):
        pages = {"/": themed("Corner Shop", "<p>We sell things for every corner of the house.</p>")}
        for name in SECTIONS:
            links = [f'<li><a href="{path}">See {path[1:]}</a></li>' for path in self.listed if f"/{name}/" in path]
            pages[f"/{name}/"] = themed(f"Things for the {name}", f"<ul>{''.join(links)}</ul>")
        return pages | self.products

    def heal(self):
        self.wall, self.is_walled = None, lambda hit: True

    def wall_inner_pages(self, wall):
        self.wall, self.is_walled = wall, lambda hit: hit.path != "/"

    def _answer(self, hit):
        if hit.path == "/robots.txt":
            return None
        if hit.path == "/sitemap.xml" and self.has_sitemap:
            return sitemap(*map(self.url, self.listed))
        if self.wall and self.is_walled(hit):
            return self.wall(hit)
        return self.pages.get(hit.path) or (self.missing and self.missing(hit))


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
