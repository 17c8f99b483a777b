"""The long-lived commands: serve and mcp."""

from __future__ import annotations

import argparse
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterable

from crawlproject.cli.parser import Parser
from crawlproject.cli.retention_option import add_retention_option, retention_seconds
from crawlproject.records.errors import CrawlProjectError, InvalidParameterError, exit_status_for
from crawlproject.service.options import ServiceOptions
from crawlproject.store.database import Database
from crawlproject.store.key_check import adopt_key, require_own_key, warn_of_other_key

_DEFAULTS = ServiceOptions()
_QUIET_SECONDS = 60


def serve_command(parser: Parser, arguments: list[str]) -> int:
    options = _read_options(parser, arguments)

    from crawlproject.net import open_files
    from crawlproject.server.app import serve
    from crawlproject.server.dashboard.sessions import sign_in_path
    from crawlproject.server.http.access import AccessControl
    from crawlproject.service.service import Service

    start_log()
    open_files.raise_limit()
    nodes = [*options.node, *os.environ.get("CRAWLPROJECT_NODES", "").split(",")]
    nodes = _checked_nodes(nodes, has_shared_store=bool(os.environ.get("CRAWLPROJECT_DATABASE_URL")))
    service = Service(
        ServiceOptions(
            allow_net=tuple(options.allow_net),
            max_active=options.max_active,
            max_queued=options.max_queued,
            retention_seconds=retention_seconds(parser, options),
            nodes=tuple(nodes),
        )
    )
    if not options.adopt_key:
        require_own_key(service.database)
    adopt_key(service.database)
    # First, or a new key would be made and never shown.
    listener = _listen(options.host, options.port)
    access = AccessControl.open(service.database, options.new_key)
    origin = _origin(listener)
    if access.new_key:
        print(f"API key (shown only now): {access.new_key}", file=sys.stderr)
    print(f"Serving on {origin}, with the API described at {origin}/docs", file=sys.stderr)
    print(f"Dashboard: {origin}{sign_in_path(access)}", file=sys.stderr, flush=True)
    try:
        serve(service, access, listener)
    except KeyboardInterrupt as interrupt:  # The usual way to stop it, and so no error.
        return exit_status_for(interrupt)
    return 0


def _read_options(parser: Parser, arguments: list[str]) -> argparse.Namespace:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8080, metavar="N", help="0 takes a free one (default: %(default)s)")
    parser.add_allow_net("let jobs and webhooks reach this private network")
    for flag, default, meaning in (
        ("--max-active", _DEFAULTS.max_active, "most jobs that run at once"),
        ("--max-queued", _DEFAULTS.max_queued, "most jobs that wait"),
    ):
        parser.add_argument(flag, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})")
    add_retention_option(parser, "keep them")
    parser.add_argument("--node", action="append", default=[], metavar="URL", help="a scrapyd node; may be repeated")
    parser.add_argument("--new-key", action="store_true", help="replace the API key, and show the new one")
    parser.add_argument("--adopt-key", action="store_true", help="start although the store's secret key is lost")
    options = parser.read(arguments)
    for name in ("max_active", "max_queued"):
        if getattr(options, name) <= 0:
            parser.error(f"--{name.replace('_', '-')} must be more than 0")
    if not 0 <= options.port < 2**16:
        parser.error("--port must be from 0 to 65535")
    return options


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
    except TypeError:  # How `bind` refuses a name that IDNA cannot encode.
        cause = "that is no host name"
    raise CrawlProjectError(f"cannot listen on {host} port {port}: {cause}; give another --host or --port")


def _origin(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _checked_nodes(texts: Iterable[str], has_shared_store: bool) -> list[str]:
    nodes = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    if any(not node.startswith(("http://", "https://")) for node in nodes):
        raise InvalidParameterError("node: give the address of a scrapyd, such as http://node1:6800")
    if nodes and not has_shared_store:
        raise InvalidParameterError("node: nodes share their jobs through PostgreSQL; set CRAWLPROJECT_DATABASE_URL")
    return nodes


def mcp_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_allow_net("let jobs and webhooks reach this private network")
    options = parser.read(arguments)
    start_log()
    with Database() as database:
        warn_of_other_key(database)
    # A read of standard input cannot be cancelled, and jobs go on without this process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    from crawlproject.server.mcp.stdio import serve_stdio

    serve_stdio(options.allow_net)
    return 0


class Unrepeated(logging.Filter):
    """Lets a message through once a minute. Whatever fails on a full disk is tried again every second."""

    def __init__(self) -> None:
        super().__init__()
        self._logged_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info:
            return True
        recent = {message: at for message, at in self._logged_at.items() if record.created - at < _QUIET_SECONDS}
        self._logged_at = {record.getMessage(): record.created} | recent
        return record.getMessage() not in recent


def start_log() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(Unrepeated())
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])
