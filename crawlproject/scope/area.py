"""The hosts and the folder that a start page stands for."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from crawlproject.scope.keys import url_key
from crawlproject.urls import UrlParts, split

if TYPE_CHECKING:
    from tldextract import TLDExtract

_PAGE_FILE = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|md|txt|pdf|xml|gz|rss|atom)$", re.IGNORECASE)


class Area:
    def __init__(self, start: UrlParts, links: Iterable[str], scope: str, subdomains: bool) -> None:
        self._start = start
        self._scope = scope
        self._site = start.site
        self._parent_site: str | None = None
        if scope == "domain":
            self._parent_site = registrable_domain(start.host) + start.authority.removeprefix(start.host)
        elif subdomains:
            self._parent_site = self._site
        self.folder = self._start_folder(links)
        self._folder_key = url_key(self.folder)

    def is_start_site(self, url: UrlParts) -> bool:
        return url.site == self._site

    def has_host(self, url: UrlParts) -> bool:
        if self._scope == "any" or self.is_start_site(url):
            return True
        return self._parent_site is not None and f".{url.authority}".endswith(f".{self._parent_site}")

    def has_path(self, url: UrlParts) -> bool:
        if self._scope != "path" or url.path.startswith(self.folder) or not self.is_start_site(url):
            return True
        # The folder's own address, or another spelling such as /%7Eann/ for /~ann/.
        return f"{url_key(url.path)}/".startswith(self._folder_key)

    def describe(self, with_path: bool) -> str:
        if self._scope == "any":
            return "any site"
        if self._scope == "domain":
            return f"{self._parent_site} and its subdomains"
        place = self._start.origin + (self.folder if with_path and self._scope == "path" else "/")
        return f"{place} and subdomains" if self._parent_site else place

    def _start_folder(self, links: Iterable[str]) -> str:
        path = self._start.path
        if not _PAGE_FILE.search(path):
            beneath = url_key(path) + "/"
            for link in map(split, links):
                link_path = url_key(link.path)
                if link_path.startswith(beneath) and link_path != beneath and self.is_start_site(link):
                    return path + "/"
        return path[: path.rindex("/") + 1]


def is_local_name(host: str) -> bool:
    """Whether the host is an address or a machine's name, as opposed to a site's domain name."""
    return _is_address(host) or "." not in host or host.endswith(".localhost")


def is_host_name(name: str) -> bool:
    """Whether it is an address, or a name under a public or reserved suffix. `secret.html` is neither."""
    is_reserved = name.rpartition(".")[2].lower() in ("example", "test", "invalid", "localhost", "local", "internal")
    return _is_address(name) or ("." in name and (is_reserved or bool(_suffix_list()(name).suffix)))


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return False
    return True


def registrable_domain(host: str) -> str:
    if _is_address(host):
        return host
    return _suffix_list()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


@cache
def _suffix_list() -> TLDExtract:
    from tldextract import TLDExtract

    # The bundled list only: by default tldextract downloads one. Private suffixes keep github.io sites apart.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
