"""Prefer the sections whose headings mean what a question means, if the embedding model is installed."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING

from crawlproject.focus.models.files import model_folder
from crawlproject.focus.models.nearness import load_encoder
from crawlproject.records.errors import CrawlProjectError
from crawlproject.records.search import IndexEntry
from crawlproject.retrieval.queries import SearchQuery
from crawlproject.retrieval.scoring import Reranker

if TYPE_CHECKING:
    from crawlproject.focus.models.encoder import Encoder

logger = logging.getLogger(__name__)

# Keywords and identifiers are ranked as well by their words alone, in a fraction of the time.
_FEWEST_WORDS = 4


def reranker_for(words: str, query: SearchQuery, language: str) -> Reranker | None:
    """None unless the words are a question in English and the model is on this machine. It is never fetched here."""
    is_question = len(words.split()) >= _FEWEST_WORDS and not (query.phrases or query.identifiers)
    if language != "en" or not is_question or not words.replace("’", "").isascii():
        return None
    try:
        return partial(_nearness, load_encoder(model_folder(may_fetch=False)), words)
    except CrawlProjectError:
        return None
    except Exception as error:  # The loaders raise plain exceptions for a damaged or unsuitable file.
        logger.warning("Searching without the embedding model, which could not be loaded: %.200r", error)
        return None


def _nearness(encoder: Encoder, words: str, entries: list[IndexEntry]) -> list[float]:
    labels = [" ".join([entry.hit["title"] or "", *entry.hit["headings"][-1:]]) for entry in entries]
    distinct = list(dict.fromkeys(labels))
    vectors = encoder.embed([words, *distinct])
    cosines = dict(zip(distinct, (vectors[1:] @ vectors[0]).tolist(), strict=True))
    return [max(0.0, cosines[label]) for label in labels]
