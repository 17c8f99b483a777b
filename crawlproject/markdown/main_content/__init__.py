"""Separate a page's main content from its boilerplate, by a site profile's rules or else by the classifier."""

from __future__ import annotations

from collections.abc import Iterable

from turbohtml import Document, Element, Node

from crawlproject.markdown.cleaning import settle_labels
from crawlproject.markdown.cleaning.edits import CAPTION
from crawlproject.markdown.main_content.labels.captions import pair_captions, restore_captions
from crawlproject.markdown.main_content.labels.constants import find_labels, learn_labels
from crawlproject.markdown.main_content.labels.removal import remove_labels
from crawlproject.markdown.main_content.labels.trails import find_trails, learn_trails
from crawlproject.markdown.main_content.model.classifier import shipped_classifier
from crawlproject.markdown.main_content.profile.rules import apply_rules
from crawlproject.markdown.main_content.segments import readable_body
from crawlproject.markdown.main_content.selection import apply_classifier
from crawlproject.records.content import SiteProfile


def learn_profile(sample: Iterable[Document]) -> SiteProfile:
    """What the first pages of a crawl show about their site. Consumes the documents."""
    from crawlproject.markdown.main_content.profile.learning import learn_site

    documents = list(sample)
    for document in documents:
        settle_labels(document)
    bodies = [readable_body(document) for document in documents]
    if profile := learn_site(bodies):
        profile["trails"] = learn_trails(bodies)
        for document in documents:
            _select(document, profile)
        profile["labels"] = learn_labels(bodies)
    return profile


def select_content(document: Document, profile: SiteProfile | None) -> Node:
    """Remove the boilerplate in place and return the node that holds what is left."""
    body, fits_sample = _select(document, profile or {})
    # A profile that an earlier release stored has no labels.
    remove_labels(body, find_labels(body, (profile or {}).get("labels"), fits_sample))
    return body


def _select(document: Document, profile: SiteProfile) -> tuple[Element, bool]:
    """The body, and whether the profile's rules covered the page."""
    # Before the tree changes, after which a search of the document would have to index it anew.
    marked = document.select(f"p[{CAPTION}]")
    body = readable_body(document)
    captions, trails = pair_captions(marked), find_trails(body, profile.get("trails", ()))
    fits_sample = bool(profile) and apply_rules(body, profile["template"], profile["cleared"])
    if not fits_sample:
        apply_classifier(body, shipped_classifier(), profile.get("repeats", ()))
    restore_captions(captions, body)
    remove_labels(body, [trail for trail in trails if body in trail.ancestors])
    return body, fits_sample
