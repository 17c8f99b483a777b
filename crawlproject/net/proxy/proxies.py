"""The user's proxies: what one is, and reading the list."""

from __future__ import annotations

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import quote, unquote

from crawlproject.records.errors import InvalidParameterError

SETTING = "CRAWLPROJECT_PROXIES"
SESSION_PLACEHOLDER = "{session}"
_ENTRY = re.compile(
    r"(?:(?P<before>[a-z]{2})=)?(?:(?P<scheme>\w+)://)?(?:(?![\w.-]+:\d+:)(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?(?::(?P<user2>[^:]+):(?P<password2>[^#]+))?/?"
    r"(?:(?:#|\?|\||#?country=|\?country=)(?P<after>[a-z]{2}))?",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"(?:^|\s)#(?![a-zA-Z]{2}\s*$).*|^\s*#.*")
_HEADING = re.compile(
    r"(?:proxy[ _]?)?(?:(?P<address>proxy|proxies|url|host|server|(?:ip[ _]?)?address|ip)|(?P<port>port)"
    r"|(?P<scheme>scheme|protocol)|(?P<user>user(?:[ _]?name)?|login)|(?P<password>pass(?:word)?)"
    r"|(?P<country>country(?:[ _]?code)?))",
    re.IGNORECASE,
)
# How far down the headings are looked for, under a title or Excel's "sep=;".
_TOP_LINES = 20
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080}


@dataclass(frozen=True, slots=True)
class Proxy:
    scheme: str
    host: str
    port: int
    user: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    country: str | None = None
    # The environment variable that names it, if it is this network's way out and not one of the user's list.
    variable: str | None = None
    # Stands for one exit of a gateway that has many. 0 in the user's list.
    session: int = 0

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def listed(self) -> Proxy:
        return replace(self, session=0) if self.session else self

    @property
    def has_placeholder(self) -> bool:
        return SESSION_PLACEHOLDER in self.user + self.password

    @property
    def needs_new_connections(self) -> bool:
        """Whether only the connection decides the exit, so that one that is kept may keep a blocked exit."""
        return self.session > 0 and not self.has_placeholder

    @property
    def login(self) -> tuple[str, str]:
        session = str(self.session)
        return self.user.replace(SESSION_PLACEHOLDER, session), self.password.replace(SESSION_PLACEHOLDER, session)

    @property
    def curl_url(self) -> str:
        login = ":".join(quote(part, safe="") for part in self.login) + "@" if self.user else ""
        return f"{'socks5h' if self.scheme == 'socks5' else self.scheme}://{login}{self}"


def read_proxies(setting: str | list[str] | None) -> list[Proxy]:
    """Entries apart by commas, spaces or lines, or the path of a file of them. A country follows its entry."""
    text = "\n".join(setting) if isinstance(setting, list) else (setting or "").strip()
    path, is_file = Path(text), False
    with suppress(RuntimeError, OSError):  # No such user, or too long for a name.
        path = path.expanduser()
        is_file = path.exists()
    # What may hold a password is never taken for a missing file, whose name the error would show.
    if not text or (re.search("[:@]", text) and not is_file):
        return _from_list(text)
    from crawlproject.spec.user_files import read_text

    saved = read_text(SETTING, path)
    try:
        proxies = _from_table(saved.splitlines()) or _from_list(saved)
    except csv.Error as error:
        raise InvalidParameterError(f"{SETTING}: cannot read {text}: {error}") from None
    if not proxies:
        raise InvalidParameterError(f"{SETTING}: {text} is empty; put one proxy on each line")
    return proxies


def _from_table(lines: list[str]) -> list[Proxy]:
    """The rows of a spreadsheet, if the lines have its headings."""
    for index, line in enumerate(lines[:_TOP_LINES]):
        delimiter = max(",;\t", key=line.count)
        headings = [_HEADING.fullmatch(cell.strip().strip('"')) for cell in line.split(delimiter)]
        names = [heading and heading.lastgroup for heading in headings]
        if len(names) > 1 and "address" in names and not line.lstrip().startswith("#"):
            filled = (row for row in lines[index + 1 :] if re.search(r"\w", row) and not row.lstrip().startswith("#"))
            rows = csv.reader(filled, delimiter=delimiter, skipinitialspace=True)
            records = ({name: cell.strip() for name, cell in zip(names, row, strict=False) if name} for row in rows)
            return list(dict.fromkeys(_from_record(record, number) for number, record in enumerate(records, 1)))
    return []


def _from_record(record: dict[str, str], number: int) -> Proxy:
    forms = {"scheme": "{}://", "address": "{}", "port": ":{}", "country": "#{}"}
    entry = "".join(form.format(record[name]) for name, form in forms.items() if record.get(name))
    proxy = _proxy(_COMMENT.sub("", entry).strip(), number)
    return replace(proxy, user=record["user"], password=record.get("password", "")) if record.get("user") else proxy


def _from_list(text: str) -> list[Proxy]:
    proxies: list[Proxy] = []
    lines = [_COMMENT.sub("", line) for line in text.splitlines()]
    words = [word for line in lines for word in re.findall(r"""[^\s,;"]+""", line) if word not in ("[", "]")]
    while words and words[0].lower() in ("proxy", "proxies", "url", "country"):
        del words[0]
    for word in words:
        if proxies and re.fullmatch(r"(?:#|country=)?[a-zA-Z]{2}", word):
            proxies[-1] = replace(proxies[-1], country=word[-2:].lower())
        else:
            proxies.append(_proxy(word, len(proxies) + 1))
    return list(dict.fromkeys(proxies))


def _proxy(entry: str, number: int) -> Proxy:
    if (proxy := parse_proxy(entry)) is None:
        # The entry may hold a password, so it is not shown.
        raise InvalidParameterError(
            f"{SETTING}: entry {number} is not a proxy; write it like http://user:password@host:8080#us "
            "(http, https or socks5, and a country of two letters)"
        )
    return proxy


def parse_proxy(entry: str) -> Proxy | None:
    match = _ENTRY.fullmatch(entry)
    scheme = (match["scheme"] or "http").lower().replace("socks5h", "socks5") if match else None
    if (
        match is None
        or scheme not in _DEFAULT_PORTS
        or not (match["scheme"] or match["port"])
        or not 0 < int(match["port"] or 1) <= 65535
    ):
        return None
    user = match["user2"] or unquote(match["user"] or "")
    password = match["password2"] or unquote(match["password"] or "")
    country = (match["before"] or match["after"] or "").lower() or None
    return Proxy(scheme, match["host"], int(match["port"] or _DEFAULT_PORTS[scheme]), user, password, country)


def proxies_for(proxies: list[Proxy], mode: str, country: str | None) -> list[Proxy]:
    """Those that a job may use. Raises InvalidParameterError if it needs some and there are none."""
    usable = [] if mode == "never" else [proxy for proxy in proxies if country in (None, proxy.country)]
    if country and not usable:
        known = ", ".join(sorted({proxy.country for proxy in proxies if proxy.country})) or "none"
        raise InvalidParameterError(
            f"proxy_country: no proxy in {SETTING} is tagged {country} (tags: {known}); "
            f"tag one like host:8080#{country}"
        )
    if mode == "always" and not usable:
        raise InvalidParameterError(f"proxy: 'always' needs proxies; list them in {SETTING}")
    return usable
