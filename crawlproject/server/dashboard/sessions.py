"""Sign in with the printed link or the API key, and keep other sites from acting in that session."""

from __future__ import annotations

import asyncio
import hashlib
import hmac
import secrets
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request, Response
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from crawlproject.server.dashboard.views import cookie_name, go_back, go_to, page_router, view
from crawlproject.server.http.access import LINK_SECONDS, READING_METHODS, AccessControl
from crawlproject.server.http.requests import TheAccess, TheService
from crawlproject.store.ended_sessions import end_session, has_ended

router = page_router()

_SESSION_SECONDS = 14 * 86_400
_LINK_PURPOSE = "sign in"


async def _posted(request: Request) -> QueryParams:
    """Our forms have no files, so they are encoded as a query is."""
    return QueryParams(await request.body())


Form = Annotated[QueryParams, Depends(_posted)]


def sign_in_path(access: AccessControl) -> str:
    return f"/sign-in?token={access.token(_LINK_PURPOSE, LINK_SECONDS)}"


def _session(request: Request, access: TheAccess, service: TheService) -> str | None:
    """The cookie's value, if we signed it and it has not been signed out."""
    session = request.cookies.get(cookie_name(request, "session"), "")
    name, _, token = session.partition(".")
    return session if access.is_token(token, f"session {name}") and not has_ended(service.database, name) else None


_Session = Annotated[str | None, Depends(_session)]


async def require_session(request: Request, session: _Session) -> None:
    if session is None:
        raise HTTPException(401, "You are signed out. Reload the page to sign in again.")
    # Only who can read the cookie, or one of our pages, knows this.
    request.state.csrf_token = expected = hashlib.sha256(f"csrf {session}".encode()).hexdigest()
    if request.method not in READING_METHODS:
        offered = (await _posted(request)).get("csrf_token", "")
        is_ours = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
        if not (is_ours and hmac.compare_digest(offered.encode(), expected.encode())):
            raise HTTPException(403, "That form came from another site or an earlier session. Reload the page.")


@router.get("/sign-in")
def sign_in_page(
    request: Request, access: TheAccess, session: _Session, token: str | None = None, expired: bool = False
) -> Response:
    """A link is always answered with a redirect, which takes its token out of the address bar."""
    if session:
        return _go_to_wanted_page(request)
    if token is not None:
        return _signed_in(request, access) if access.is_token(token, _LINK_PURPOSE) else go_to("/sign-in?expired=1")
    return view(request, "sign_in", problem="That link has expired. Use the API key instead." if expired else None)


@router.post("/sign-in")
def sign_in(request: Request, access: TheAccess, form: Form) -> Response:
    if access.is_key(form.get("key", "")):
        return _signed_in(request, access)
    return view(request, "sign_in", 403, problem="That is not this server’s API key. Check it and try again.")


@router.post("/sign-out")
async def sign_out(request: Request, service: TheService, session: _Session) -> Response:
    """The store remembers it, so that a copy of the cookie ends too, on every server."""
    reply = go_to("/sign-in")
    if session:
        await require_session(request, session)
        name, expires, _ = session.split(".")
        await asyncio.to_thread(lambda: end_session(service.database, name, int(expires)))
        reply.delete_cookie(cookie_name(request, "session"))
    return reply


def _signed_in(request: Request, access: AccessControl) -> Response:
    name = secrets.token_hex(16)
    session = f"{name}.{access.token(f'session {name}', _SESSION_SECONDS)}"
    reply = _go_to_wanted_page(request)
    is_secure = request.url.scheme == "https"
    reply.set_cookie(
        cookie_name(request, "session"), session, _SESSION_SECONDS, secure=is_secure, httponly=True, samesite="lax"
    )
    return reply


def _go_to_wanted_page(request: Request) -> Response:
    wanted = request.cookies.get(cookie_name(request, "wanted"), "")
    reply = go_back(unquote(wanted), "/")
    if wanted:
        reply.delete_cookie(cookie_name(request, "wanted"))
    return reply
