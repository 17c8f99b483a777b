"""Steer a crawl by an instruction. Every choice follows from the pages in the order they settle, and from answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from crawlproject.discover.addresses import is_source_view
from crawlproject.discover.clues import Promise, Source
from crawlproject.discover.editions import is_other_edition, language_code
from crawlproject.discover.exploration import Exploration
from crawlproject.discover.facts import LinkFacts, PageFacts
from crawlproject.discover.focus import Focus
from crawlproject.discover.interpreter import Interpreter
from crawlproject.discover.item_evidence import SAMPLE
from crawlproject.discover.judge import Judge
from crawlproject.discover.leads import Lead
from crawlproject.discover.questions import Consultation
from crawlproject.discover.survey import Standing, Survey
from crawlproject.discover.wishes import Wishes

# Pages opened in vain before the instruction is read another way.
_DOUBT = 10
_DOUBT_ON_A_CATALOGUE = 3


class Guide:
    """Methods that return leads want them opened, or read again if they have been."""

    def __init__(
        self,
        instruction: str,
        wishes: Wishes,
        locate: Callable[[str], Standing],
        has_language_model: bool,
        may_focus: bool,
    ) -> None:
        self.survey = Survey(locate)
        self._focus = Focus(may_focus)
        self.interpreter = Interpreter(instruction, wishes, self.survey, self._focus, has_language_model)
        self._exploration = Exploration()
        # In the order found.
        self._loose: dict[Lead, None] = {}
        # Pages that did not show themselves to be items, and whether they may still get a second look.
        self._doubtful: dict[Lead, bool] = {}
        self._sampled: Counter[str] = Counter()
        self._to_reread: list[Lead] = []
        self._start: Lead | None = None
        self._languages: tuple[str, ...] = ()
        self._reading: tuple[Lead, list[Source]] | None = None

    @property
    def judge(self) -> Judge:
        return self.interpreter.judge

    def read(
        self, key: str, url: str, page: PageFacts, links: dict[str, LinkFacts], language: str | None, is_start: bool
    ) -> tuple[bool, dict[str, LinkFacts]]:
        """Whether the page is wanted, and its links as `sight` is to take them."""
        lead = self.survey.leads.get(key) or self.survey.add(key, url, LinkFacts(), self.judge.no_clues(), None)
        lead.url, lead.is_opened, lead.is_read = url, True, True
        language = language_code(language)
        page, links = self.survey.in_context(lead, page, links)
        if is_start and self._start is None:
            self._start, lead.is_in_focus = lead, True
            self.interpreter.fit_to_start(url, page, links, language)
            self._languages = self.judge.wishes.languages or ((language,) if language else ())
        is_wanted, sources = self.judge.read(lead, page, links, is_start)
        asked_for = self.judge.wishes.languages
        is_wanted = is_wanted and (language is None or not asked_for or language in asked_for)
        self._reading = lead, sources
        if is_start:
            self._focus.set_by_start(url, self.judge.wanted, sources)
        if self.judge.seeks_items and not (page.is_listing or any(source.is_item for source in sources)):
            self._doubtful.setdefault(lead, True)
        if is_wanted:
            self._doubtful.pop(lead, None)
            lead.is_returned = True
            lead.kind.returned += 1
            # One item on the topic says nothing about the rest of its kind.
            is_typical = not any(wish.wording for wish in self.judge.wishes.wanted)
            self._exploration.reward(lead, self.judge.seeks_kinds and is_typical and lead.is_gamble)
        return is_wanted, links

    def sight(self, links: Iterable[tuple[str, str, LinkFacts]], is_sitemap: bool = False) -> list[Lead]:
        """Takes each link's key, URL and facts. Returns the leads that are new or better known."""
        source, sources = (None, None) if is_sitemap or self._reading is None else self._reading
        changed = [lead for link in links if (lead := self._sight(*link, source, sources))]
        unopened = [lead for lead in changed if not lead.is_opened]
        if self.judge.seeks_items and any(lead.found_on is source and self.judge.is_item(lead) for lead in unopened):
            self._exploration.reward(source, True)
        return changed

    def take_sure(self, leads: Iterable[Lead]) -> list[Lead]:
        """Those to open at once. The others are kept for later."""
        sure = []
        for lead in leads:
            if lead.is_returned or (lead.is_opened and not lead.is_read) or not self._is_reachable(lead):
                continue
            promise = self.judge.promise(lead)
            if promise is Promise.SURE and not self._awaits_verdict(lead) and not self._awaits_sample(lead):
                sure.append(lead)
            elif lead.is_opened:
                continue
            elif promise is not Promise.NONE:
                self._loose[lead] = None
            elif self._is_worth_a_look(lead):
                lead.kind.offer(lead, self.judge.interest(lead))
                if lead.link.place == "paging" and lead.found_on:
                    lead.found_on.sequels.append(lead)
        return _opened(sure)

    def next_promising(self) -> list[Lead] | Consultation:
        if leads := self._read_rest_again():
            return leads
        unjudged = filter(self._awaits_verdict, self.survey.unopened) if self.interpreter.model_questions_left else ()
        if kinds := {lead.kind for lead in unjudged}:
            return self.interpreter.ask_about(kinds)
        loose = [lead for lead in self._loose if not lead.is_opened and self.judge.promise(lead)]
        self._loose.clear()
        if leads := _opened(loose or self._vouched_for()):
            return leads
        return self._exploration.proven(self.survey.kinds.values()) if self.judge.seeks_kinds else []

    def next_gambles(self) -> list[Lead] | Consultation:
        judge = self.judge
        gambles = partial(self._exploration.gambles, self.survey.kinds.values(), least_interest=judge.least_interest)
        doubt = _DOUBT_ON_A_CATALOGUE if any(matcher.may_mean_catalogue for matcher in judge.wanted) else _DOUBT
        if leads := gambles(min(judge.patience, doubt)):
            return leads
        if isinstance(outcome := self.interpreter.doubt(), Consultation):
            return outcome
        return (self._reread() if outcome else []) or gambles(judge.patience)

    def hear(self, question: Consultation, answer: dict[str, Any]) -> list[Lead]:
        if self.interpreter.hear(question, answer):
            return self._reread()
        return self.take_sure(self.survey.unopened) if question.subject == "kinds" else []

    def _vouched_for(self) -> list[Lead]:
        """Pages that were passed over before the others in their list proved to be items."""
        vouched = [lead for lead, is_open in self._doubtful.items() if is_open and self.judge.is_vouched_for(lead)]
        self._doubtful |= dict.fromkeys(vouched, False)
        return vouched

    def _sight(
        self, key: str, url: str, link: LinkFacts, source: Lead | None, sources: list[Source] | None
    ) -> Lead | None:
        lead = self.survey.leads.get(key)
        is_changed = lead is None
        if lead is None:
            if self.survey.locate(url) == "barred":
                return None
            lead = self.survey.add(key, url, link, self.judge.no_clues(), source)
        elif lead.is_returned or (link.place == "menu" and link == lead.link and not lead.is_stale):
            return None
        else:
            is_changed = self.survey.promote(lead, link)
        clues = [old.plus(new) for old, new in zip(lead.clues, self.judge.clues(url, link, sources), strict=True)]
        is_changed |= clues != lead.clues
        lead.clues, lead.is_stale = clues, False
        if source and sources:
            is_changed |= self._widen_reach(lead, link, source, sources)
        return lead if is_changed else None

    def _widen_reach(self, lead: Lead, link: LinkFacts, source: Lead, sources: list[Source]) -> bool:
        """A link may bring its page into the scope or the focus. Returns whether this one does."""
        before = lead.may_be_invited, lead.is_in_focus, lead.is_adopted
        page = sources[0].page
        # An item on a page's menu is no part of what the page lists.
        is_offered = link.place != "prose" and (link.place != "menu" or not self.judge.seeks_items)
        lead.may_be_invited |= is_offered and self._may_invite(source, page)
        lead.is_in_focus |= self._focus.extends_to(link, source, page)
        may_adopt = link.place in ("card", "paging") and (source is self._start or source.is_adopted)
        if may_adopt and self._focus.adopts_from(sources):
            lead.is_adopted = lead.is_inside = True
        return before != (lead.may_be_invited, lead.is_in_focus, lead.is_adopted)

    def _may_invite(self, source: Lead, page: PageFacts) -> bool:
        # A card that was adopted as a subcategory may turn out to be an item, with related items of its own.
        if source.is_adopted:
            return page.is_listing
        return source.is_inside or source is self._start or source.link.place == "paging"

    def _is_reachable(self, lead: Lead) -> bool:
        if not self._focus.holds(lead):
            return False
        if self._start is not None and is_other_edition(lead.url, self._start.url, self._languages, self.survey.leads):
            return False
        wanted = self.judge.wishes.wanted
        is_reading = self._start is not None and not is_source_view(self._start.url)
        if is_reading and is_source_view(lead.url) and all(wish.is_topic for wish in wanted):
            return False
        is_particular = not any(wish.is_everything for wish in wanted)
        return lead.is_inside or (lead.may_be_invited and is_particular)

    def _is_worth_a_look(self, lead: Lead) -> bool:
        is_unwanted = lead.kind.verdict == "skip" or self.judge.is_ruled_out(lead)
        return lead.is_inside and not is_unwanted

    def _awaits_sample(self, lead: Lead) -> bool:
        shelves = frozenset[str]() if lead.is_opened else self.judge.untried_shelves(lead)
        self._sampled.update(shelves)
        return any(self._sampled[shelf] > SAMPLE for shelf in shelves)

    def _awaits_verdict(self, lead: Lead) -> bool:
        is_worth_asking = lead.link.place not in ("paging", "prose") and not (
            lead.found_on and lead.found_on.is_returned
        )
        is_open = bool(self.interpreter.model_questions_left) and lead.kind.verdict is None and self._start is not None
        return is_open and is_worth_asking and self._is_reachable(lead)

    def _reread(self) -> list[Lead]:
        """The pages that were passed over are stored, so reading them again costs no request."""
        self._exploration.fruitless = 0
        self._sampled.clear()
        for lead in self.survey.leads.values():
            # What a link is listed as comes back when its listing is read again.
            lead.clues, lead.is_stale = self.judge.clues(lead.url, lead.link._replace(is_main=False)), True
        # The start page goes first, as it says which others are in focus.
        self._to_reread = [lead for lead in self.survey.leads.values() if lead is not self._start]
        return _opened([self._start]) if self._start and not self._start.is_returned else self._read_rest_again()

    def _read_rest_again(self) -> list[Lead]:
        leads, self._to_reread = self._to_reread, []
        passed_over = [lead for lead in leads if lead.is_read and not lead.is_returned and self._focus.holds(lead)]
        return _opened(passed_over) + self.take_sure(lead for lead in leads if not lead.is_opened)


def _opened(leads: list[Lead]) -> list[Lead]:
    for lead in leads:
        lead.is_opened, lead.is_read = True, False
    return leads
