"""Serve templates and static files, under a strict content security policy."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.staticfiles import StaticFiles

from crawlproject.records.jobs import UrlState
from crawlproject.server.http.failures import Failure, routes_that_answer

if TYPE_CHECKING:
    from jinja2 import Environment

# The rows of any list that are shown at once.
PAGE_SIZE = 50
# What can become of a URL, in the order of every legend and bar.
STATES: tuple[UrlState, ...] = ("returned", "navigation", "skipped", "failed", "waiting")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)
# Nothing in it runs or loads but our style sheet. It keeps its origin so that the page around it can hear its clicks.
_FRAME_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self'; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'self'"
)
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer", "Cache-Control": "no-store"}
_WANTED_SECONDS = 3600

static_router = APIRouter()

_FILES = StaticFiles(directory=Path(__file__).with_name("static"))


def view(
    request: Request,
    template: str,
    status: int = 200,
    loads_images: bool = False,
    has_frame: bool = False,
    **context: Any,
) -> Response:
    csrf_token = getattr(request.state, "csrf_token", None)
    html = (
        _templates()
        .get_template(f"{template}.html")
        .render(path=request.url.path, query=request.query_params, csrf_token=csrf_token, **context)
    )
    policy = f"{_POLICY} http: https:" if loads_images else _POLICY
    policy += "; frame-src 'self'" * has_frame
    return HTMLResponse(html.encode(errors="replace"), status, {**_HEADERS, "Content-Security-Policy": policy})


def framed_view(template: str, **context: Any) -> Response:
    """For crawled text in a frame of one of our pages."""
    html = _templates().get_template(f"{template}.html").render(**context)
    return HTMLResponse(html.encode(errors="replace"), 200, {**_HEADERS, "Content-Security-Policy": _FRAME_POLICY})


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303, _HEADERS)


def go_back(path: str, otherwise: str) -> Response:
    """To a path that the browser sent, if it is one of ours."""
    return go_to(path if path.startswith("/") and not path.startswith("//") else otherwise)


def page_router() -> APIRouter:
    """A router whose failures are shown as pages."""
    return APIRouter(route_class=routes_that_answer(_failure_page))


def _failure_page(failure: Failure, request: Request) -> Response:
    # A script gets the message instead, so that what was typed into a form stays there.
    if failure.status == 401 and "x-requested-with" not in request.headers:
        return _go_to_sign_in(request)
    return view(request, "failure", failure.status, failure=failure)


def _go_to_sign_in(request: Request) -> Response:
    """The wanted page is kept in a cookie, as the user may come back by the printed link."""
    reply = go_to("/sign-in")
    if request.method == "GET":
        wanted = quote(f"{request.url.path}?{request.url.query}".removesuffix("?"), safe="")
        reply.set_cookie(cookie_name(request, "wanted"), wanted, _WANTED_SECONDS, httponly=True)
    return reply


def cookie_name(request: Request, purpose: str) -> str:
    # Browsers share a host's cookies among its ports, so two servers on one machine would sign each other out.
    return f"crawlproject_{purpose}_{request.url.port or 0}"


@cache
def _templates() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    from crawlproject.server.dashboard.filters import FILTERS

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= FILTERS
    templates.globals.update(page_size=PAGE_SIZE, states=STATES)
    return templates


@static_router.get("/static/{name}")
async def static_file(request: Request, name: str) -> Response:
    """The style sheets, the scripts and the icon. They need no session."""
    reply = await _FILES.get_response(name, request.scope)
    # The names stay the same from one version to the next.
    reply.headers.update({"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"})
    return reply
