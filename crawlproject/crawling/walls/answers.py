"""What a URL gave, in the form in which it is compared with what other URLs gave."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from crawlproject.records.jobs import is_gone
from crawlproject.records.visits import LONGEST_NOTICE, PERMANENT_REDIRECTS, Outline, Signature, Visit
from crawlproject.scope.keys import url_key
from crawlproject.urls import is_sign_in_url, name_of

# Room for a reference in words, or a few recommendations that change from request to request.
_MOST_DIFFERENT_WORDS = 16


class Answer(NamedTuple):
    """The response to a URL, reduced to what tells a page from a wall."""

    # Where it was sent instead. A redirect that keeps the page's name, as from /a to /a/, does not count.
    place: str | None = None
    is_temporary: bool = False
    # Of the page that it ended on, if that was read.
    fingerprint: bytes | None = None
    signature: Signature | None = None
    links: Sequence[str] = ()
    # The error or skip reason, if it ended in one, or PARTIAL.
    reason: str | None = None
    is_gone: bool = False

    @property
    def is_short(self) -> bool:
        return self.signature is not None and self.signature.length < LONGEST_NOTICE

    @property
    def is_notice(self) -> bool:
        """A request for consent can be long, but has a form with nothing to type in."""
        return self.is_short or (self.signature is not None and self.signature.form == "choice")

    @property
    def is_named(self) -> bool:
        """At the end of a temporary redirect it would be the wall's own name."""
        return self.signature is not None and self.signature.is_named and not self.is_temporary

    @property
    def is_rendered(self) -> bool:
        return self.signature is not None and self.signature.is_rendered

    @property
    def wording(self) -> str | None:
        return self.signature and self.signature.wording

    @property
    def words(self) -> set[str]:
        return set(self.signature.words.split()) if self.signature else set()

    @property
    def headline(self) -> str | None:
        return self.signature and self.signature.headline

    @property
    def asks_to_sign_in(self) -> bool:
        """A lone field for an address is a newsletter's, unless the site sent us there."""
        form = self.signature.form if self.signature and (self.is_short or self.place) else None
        if self.place is not None and is_sign_in_url(self.place) and (form or self.signature is None):
            return True
        return form == "password" or (form == "name" and self.is_temporary) or self.reason == "credentials_expired"

    def is_like(self, other: Answer) -> bool:
        """Whether both lead to the same place, or say the same but for numbers and codes."""
        if self.place is not None and self.place == other.place:
            return True
        return self.wording is not None and self.wording == other.wording

    def is_near(self, other: Answer) -> bool:
        """Whether both are short, and say the same outside their headings but for a few words."""
        ours, theirs = self.words, other.words
        most_different = min(_MOST_DIFFERENT_WORDS, len(ours & theirs))
        return bool(ours and theirs) and max(len(ours - theirs), len(theirs - ours)) <= most_different

    def resembles(self, other: Answer) -> bool:
        return self.is_like(other) or (self.headline == other.headline and self.is_near(other))

    def replaces(self, earlier: Answer) -> bool:
        """Whether more than numbers has changed since the earlier answer for the same URL."""
        if self.place is not None and self.place != earlier.place:
            return True
        if self.fingerprint is None or earlier.fingerprint in (None, self.fingerprint):
            return False
        return (self.wording, self.headline) != (earlier.wording, earlier.headline)


def answer_of(url: str, redirects: Sequence[Visit], last: Visit | None, outline: Outline | None = None) -> Answer:
    """`last` is what the redirects led to, if that was requested."""
    answer = Answer()
    hops = [hop for hop in redirects if leads_away(url, hop.detail or "")]
    # An old address leads to its page for good, and that page may then lead to a wall.
    if away := next((hop for hop in hops if hop.http_status not in PERMANENT_REDIRECTS), hops[0] if hops else None):
        is_temporary = away.http_status not in PERMANENT_REDIRECTS
        # The query of a temporary redirect tends to name the page to come back to.
        answer = Answer(url_key(away.detail or "", ignore_query=is_temporary), is_temporary)
    if last is None:
        return answer
    if last.reason == "file_type" and (kind := (last.detail or "").partition(";")[0]).endswith(("json", "xml")):
        # An error from an API gateway, perhaps. Its body is not read.
        return answer._replace(fingerprint=kind.encode(), signature=Signature(kind, kind, kind, 0), reason=last.reason)
    if last.outcome != "page":
        return answer._replace(reason=last.reason, is_gone=is_gone(last.http_status, last.reason))
    outline = outline or Outline.unpack(last.outline)
    if outline.forwards_to:
        return answer._replace(place=answer.place or url_key(outline.forwards_to))
    signature = Signature(*outline.signature) if outline.signature else None
    return Answer(answer.place, answer.is_temporary, last.fingerprint, signature, outline.links, last.reason)


def leads_away(url: str, target: str) -> bool:
    return any(
        name_of(url_key(url, ignore_query)).lower() != name_of(url_key(target, ignore_query)).lower()
        for ignore_query in (False, True)
    )
