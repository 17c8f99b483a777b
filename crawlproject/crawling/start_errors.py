"""The error of a job that could not read its start page."""

from __future__ import annotations

from crawlproject.records.jobs import START_ERRORS, UrlRecord

# Why the start page could not be read, by its reason.
_EXPLANATIONS = {
    "robots_txt": "robots.txt forbids it; set robots=false if you may ignore that",
    "credentials_expired": "{detail}; the cookies or headers have expired or are wrong",
    "access_denied": "{detail}, although the job had signed in",
    "blocked": "blocked: {detail}",
    "file_type": "it is not a page ({detail})",
}


def start_error(miss: UrlRecord) -> tuple[str, str]:
    """Its code and its detail."""
    cause = _EXPLANATIONS.get(miss.reason or "", "{detail}").format(detail=miss.detail)
    where = f"{miss.url} redirects to {miss.target}" if miss.target else miss.url
    return miss.reason if miss.reason in START_ERRORS else "seed_unreachable", f"{where}: {cause}"
