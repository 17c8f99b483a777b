"""Parse an instruction into queries."""

from __future__ import annotations

from collections.abc import Iterator

from crawlproject.focus.instructions.clauses import CONTENT, with_intents
from crawlproject.focus.instructions.queries import Concept, Intent, Query
from crawlproject.focus.instructions.roles import in_context
from crawlproject.focus.instructions.tokens import Token, split_into_tokens
from crawlproject.text.lexicon import BROADER, GRAMMAR, ITEMS, LANGUAGES, LISTINGS, SYNONYMS, WORDS
from crawlproject.text.stems import Phrases, is_typo, spelled_words, words
from crawlproject.text.words import singular

Marked = list[tuple[Token, Intent]]

_MOST_QUERIES = 12
_MOST_CONCEPTS = 60
_SHORTEST_CORRECTED = 8
_VAGUE = frozenset(WORDS["vague"].texts)
_NOUNS = ("item", "page", "pages", "all")


def read_instruction(instruction: str) -> list[Query]:
    """A page is wanted if it matches one of them. Words that the lexicon lacks are looked for as they are."""
    if not spelled_words(instruction):
        return [Query([Concept(instruction, "wanted", 0)] if instruction.strip() else [])]
    marked = with_intents(in_context(split_into_tokens(instruction)))
    unwanted = [(token, intent) for token, intent in marked if intent == "unwanted"]
    parts = list(_parts(marked))[:_MOST_QUERIES]
    return [_query(part if part is parts[-1] else part + unwanted) for part in parts]


def asks_for_everything(queries: list[Query]) -> bool:
    return any(query.is_everything for query in queries)


def _parts(marked: Marked) -> Iterator[Marked]:
    """In "boots under $100 and tents over $200", each has its own condition."""
    start = 0
    for index, (token, intent) in enumerate(marked[:-2]):
        if token.role in ("price", "span") and intent == "wanted" and marked[index + 1][0].role == "either":
            rest = [each for each, own in marked[index + 2 :] if own == "wanted"]
            has_noun = any(each.role in ("word", "item") for each, _ in marked[start:index])
            if (
                has_noun
                and marked[index + 1][0].text != ","
                and any(each.role in ("word", "item") for each in rest[:3])
            ):
                yield marked[start : index + 1]
                start = index + 2
    yield marked[start:]


def _query(marked: Marked) -> Query:
    query, tokens = Query(), [token for token, _ in marked]
    alternative, is_topic = 0, False
    for index, (token, intent) in enumerate(marked):
        before, after = tokens[index - 1] if index else Token("end"), tokens[index + 1 : index + 4]
        if token.role in ("either", "end", "open", "close") or (index and intent != marked[index - 1][1]):
            alternative += 1
            is_topic &= token.role == "either" and intent == marked[index - 1][1]
        if token.role in ("about", "mention") or (token.text == "on" and before.role in _NOUNS):
            if any(later.role in CONTENT for later in after) and after[0].role not in (
                "either",
                "page",
                "pages",
                "path",
            ):
                is_topic = True
                query.cues |= {"mention"} if token.role == "mention" and intent == "wanted" else set()
            elif token.text == "about" and after[0].role != "pronoun":
                query.concepts.append(Concept("about", intent, alternative, tuple(SYNONYMS["about"].texts)))
        elif not _take_condition(query, token, intent, before, after):
            if concept := _concept(tokens, index, Concept(token.text, intent, alternative, is_topic=is_topic)):
                query.concepts.append(concept)
            elif intent == "wanted" or (intent == "example" and token.role == "pagination"):
                query.cues.add(token.role)
    _settle_exceptions(query)
    _settle_listings(query)
    names_no_part = "chapter" not in query.cues and all(each.kind == "documentation" for each in query.concepts)
    if query.spans_of("version") and names_no_part:
        query.versions = None
    del query.concepts[_MOST_CONCEPTS:]
    _mark_vague(query)
    return query


def _take_condition(query: Query, token: Token, intent: Intent, before: Token, after: list[Token]) -> bool:
    """Whether the token is a condition, and so no word to look for."""
    is_unwanted = intent == "unwanted"
    if token.prices:
        query.unwanted_prices = token.prices if is_unwanted else query.unwanted_prices
        query.prices = query.prices if is_unwanted else token.prices.within(query.prices)
    elif token.span and (is_unwanted or intent == "wanted"):
        (query.unwanted_spans if is_unwanted else query.spans).append(token.span)
    elif token.role == "edition":
        is_every = before.role in ("all", "each") and not is_unwanted
        query.versions = None if is_every else query.versions
    elif token.role == "language" and intent == "wanted" and before.role != "about":
        following = next((each.role for each in after if each.role not in ("either", "language")), "")
        if before.text not in ("in", "en", "auf") and following not in ("edition", "pages"):
            return False
        query.languages.append(token.name)
    else:
        return bool(token.span)
    return True


def _concept(tokens: list[Token], index: int, plain: Concept) -> Concept | None:
    token, before = (
        tokens[index],
        [each for each in tokens[:index] if each.role != "either" and not each.text.isdigit()],
    )
    is_numbered = (
        bool(before)
        and before[-1].role == "chapter"
        and (token.text.isdigit() or (token.text.isalpha() and len(token.text) == 1))
    )
    if token.role == "chapter" and token.text == "appendix" and tokens[index + 1].role != "name":
        return plain._replace(synonyms=tuple(SYNONYMS["appendix"].texts))
    if is_numbered or (token.role == "version" and before and before[-1].role == "chapter"):
        return plain._replace(text=f"{before[-1].text} {token.text}", numbering=token.text.upper())
    if token.role == "version" or (token.text.isdigit() and tokens[index - 1].role == "edition"):
        return plain._replace(text=token.text.lower().removeprefix("v"), kind="version")
    if token.role == "item":
        own = next((each.texts for each in SYNONYMS.values() if each.has(token.text)), [])
        if plain.is_topic:
            return plain._replace(synonyms=tuple(own))
        return plain._replace(synonyms=(*own, *ITEMS[token.name].signs.texts), kind=token.name)
    if token.role == "listing":
        return plain._replace(synonyms=tuple(LISTINGS[token.name].texts), kind="listing" * (not plain.is_topic))
    if token.role == "language":
        return plain._replace(synonyms=tuple(LANGUAGES[token.name].texts), language=token.name)
    if token.name and token.role == "word":
        synonyms = BROADER[token.name][1] if token.name in BROADER else SYNONYMS[token.name]
        return plain._replace(
            synonyms=tuple(synonyms.texts), kind="documentation" * (token.name in ("documentation", "user_guide"))
        )
    if token.role == "word" and (meant := _mistyped(token.text)):
        return plain._replace(synonyms=tuple(meant.texts))
    return (
        plain._replace(text=token.text.lower())
        if token.role in ("word", "name")
        else plain
        if token.role == "path"
        else None
    )


def _mistyped(word: str) -> Phrases | None:
    """The synonyms of a long word that this one differs from by a letter."""
    groups = SYNONYMS.values() if len(word) >= _SHORTEST_CORRECTED else ()
    return next(
        (
            each
            for each in groups
            if any(is_typo(word.removesuffix("s"), text.removesuffix("s")) for text in each.texts)
        ),
        None,
    )


def _mark_vague(query: Query) -> None:
    for concepts in (query.alternatives(intent) for intent in ("wanted", "example", "context", "unwanted")):
        own = [concept for alternative in concepts for concept in alternative]
        vague = [concept for concept in own if _is_vague(concept, own)]
        if len(vague) < len(own) or (own and own[0].intent in ("example", "context")):
            query.concepts = [each._replace(is_vague=True) if each in vague else each for each in query.concepts]


def _is_vague(concept: Concept, others: list[Concept]) -> bool:
    """In "installation guides", the last word only says that they are documentation."""
    word, before = singular(concept.text), others[: others.index(concept)]
    is_modified = any(each.alternative == concept.alternative for each in before)
    return not concept.kind and (word in _VAGUE or (word == "guide" and is_modified))


def _settle_listings(query: Query) -> None:
    """In "job lists, not the job ads", the words for items say only what the listings list."""
    if query.wants_listings:
        query.cues = {"pages" if cue == "each" else cue for cue in query.cues} - {"no listings"}
        query.cues |= (
            {"pagination"} if any(each.text in GRAMMAR["pagination"].texts for each in query.concepts) else set()
        )
        query.concepts = [each for each in query.concepts if each.kind not in ITEMS]


def _settle_exceptions(query: Query) -> None:
    """An exception keeps only the words that tell it from what is wanted."""
    wanted = {words(each.text) for each in query.concepts if each.intent in ("wanted", "example")}
    kept: dict[tuple[str, ...] | int, Concept] = {}
    for number, concept in enumerate(query.concepts):
        if concept.intent != "unwanted":
            if concept.kind == "version" and query.versions is not None:
                query.versions.append(concept.text)
            if concept.intent != "context" or words(concept.text) not in wanted:
                kept[number if concept.intent == "wanted" else words(concept.text)] = concept
        elif concept.kind == "listing" or concept.text in ("index", "indexes"):
            query.cues.add("no listings")
        elif words(concept.text) not in wanted and not (query.unwanted_prices or query.unwanted_spans):
            kept[number] = concept
    query.concepts = list(kept.values())
