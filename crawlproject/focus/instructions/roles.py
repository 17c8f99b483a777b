"""Correct each token's role by its neighbours: "category" asks for listings in one phrase, and not in another."""

from __future__ import annotations

from itertools import dropwhile, takewhile

from crawlproject.focus.instructions.tokens import Token
from crawlproject.text.lexicon import ENGLISH, FALSE_FRIENDS
from crawlproject.text.stems import is_typo

_LINKING = ("filler", "pronoun", "field", "either")
_WITH = ("with", "using", "mit", "avec", "con", "com", "met")
_ONE_LIST, _ONE_ITEM = ("list", "listing"), ("item", "entry")


def in_context(tokens: list[Token]) -> list[Token]:
    is_english = any(token.text in ENGLISH for token in tokens)
    return [
        Token("word", token.text) if is_english and token.text in FALSE_FRIENDS else _corrected(tokens, index)
        for index, token in enumerate(tokens)
    ]


def _corrected(tokens: list[Token], index: int) -> Token:
    token, before, after = tokens[index], tokens[max(0, index - 12) : index][::-1], tokens[index + 1 : index + 12]
    role, previous = token.role, before[0].role if before else "end"
    if token.text in _WITH and before and before[0].name == "recipe" and after and after[0].role == "word":
        return token._replace(role="mention")
    if role == "field":
        return token._replace(
            role="filler" if _asks_for_data(before, after) else "word", name="pricing" * token.text.startswith("price")
        )
    if role == "item" and _qualifies_another_kind(token, after):
        return Token("word", token.text)
    if role == "listing" and token.text in _ONE_LIST and not _lists_something(before, tokens):
        return Token("word", token.text)
    if role == "listing" and token.name == "category" and _says_where_items_are(tokens, previous, after):
        return token._replace(role="filler")
    if role == "word" and any(is_typo(token.text, text) for text in ("details", "individual")):
        return token._replace(role="each")
    if role == "pagination" and not any(each.role == "listing" for each in tokens):
        return _pagination_alone(token, previous, after)
    if (
        token.text == "archive"
        and previous == "end"
        and any(each.role in ("all", "each", "filler") for each in after[:1])
    ):
        return Token("asking", token.text)
    if token.text in ("release", "released") and previous == "latest":
        return Token("edition", token.text)
    if role == "all" and previous == "about":
        return token._replace(role="word")
    if token.text == "every" and after and after[0].role in ("page", "pages") and after[0].text not in _ONE_ITEM:
        return token._replace(role="all")
    if role in ("either", "open") and (_ends_route(before, after) or _narrows(token, after)):
        return token._replace(role="filler")
    return token


def _asks_for_data(before: list[Token], after: list[Token]) -> bool:
    """As in "with their prices" and "the title of each book". That is for `schema` to say."""
    rest = [*dropwhile(lambda each: each.role in _LINKING, after)]
    opening = [*dropwhile(lambda each: each.role in _LINKING and each.text != "with", before)]
    is_taken = len(opening) > 1 and (opening[0].role == "asking" or opening[0].text == "with")
    is_whole = not rest or rest[0].role in ("end", "reason")
    return (is_taken and is_whole) or (bool(rest) and rest[0].role in ("each", "all"))


def _qualifies_another_kind(token: Token, after: list[Token]) -> bool:
    """As in "product designer jobs" and "recipe books", but not "recipe posts"."""
    head = next(dropwhile(lambda each: each.role == "word", after), None)
    return (
        head is not None
        and head.role == "item"
        and head.name not in (token.name, "article")
        and token.name != "article"
    )


def _says_where_items_are(tokens: list[Token], previous: str, after: list[Token]) -> bool:
    """As in "books in the travel category", but not "book categories" or "category pages"."""
    request = list(takewhile(lambda each: each.role != "except", tokens))
    names_listings = any(each.name == "listing" and each.text not in _ONE_LIST for each in request)
    names_items = not names_listings and any(each.role in ("item", "each") for each in request)
    return names_items and previous != "item" and not any(each.role in ("pages", "listing") for each in after[:3])


def _lists_something(before: list[Token], tokens: list[Token]) -> bool:
    """As in "pages that list jobs" and "each brand's list". "The list of guests" is one page, known by its name."""
    is_verb = any(each.role == "pages" for each in before[:2])
    is_ruled_out = any(each.role == "except" for each in before)
    return is_verb or is_ruled_out or any(each.role == "pagination" for each in tokens)


def _pagination_alone(token: Token, previous: str, after: list[Token]) -> Token:
    """With no word for listings, it mostly tells the way to the pages, as in "products, following pagination"."""
    if [each.role for each in after[:1]] == ["pages"]:
        return Token("listing", token.text, "listing")
    return Token("word" if previous in ("end", "about") else "filler", token.text)


def _ends_route(before: list[Token], after: list[Token]) -> bool:
    """ "Go to the travel category and get each book" is one request."""
    return any(each.role == "route" for each in before) and any(each.role == "asking" for each in after[:1])


def _narrows(token: Token, after: list[Token]) -> bool:
    """As in "products (tents only)" and "design jobs, senior only"."""
    rest = [each.role for each in takewhile(lambda each: each.role not in ("end", "close"), after)]
    return token.text in (",", "(") and rest[-1:] == ["only"] and set(rest[:-1]) == {"word"}
