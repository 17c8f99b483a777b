"""Where to look when no link promises anything, and when to stop looking."""

from __future__ import annotations

from collections.abc import Collection

from crawlproject.discover.addresses import read_address
from crawlproject.discover.item_evidence import is_named
from crawlproject.discover.leads import Kind, Lead
from crawlproject.discover.lexicon import WORDS
from crawlproject.discover.prices import prices_in
from crawlproject.discover.wish import Wish

_PLACE_INTEREST = {"paging": 1.0, "card": 0.7, "list": 0.7, "menu": 0.5, "prose": -0.5}
_PROVEN = 2
_LARGEST_BATCH = 8


def general_interest(lead: Lead, wishes: list[Wish]) -> float:
    address = read_address(lead.url)
    names = (lead.link.text, address.name)
    interest = _PLACE_INTEREST.get(lead.link.place, 0) + 0.3 * (address.own_folder is not None)
    if any(map(WORDS["overview"].has, names)):
        interest += 3 + any(map(WORDS["contents"].has, names))
    elif any(wish.terms for wish in wishes) and len(text := lead.link.text) < 40:
        interest += 2.5 * (WORDS["index"].occur_in(text) or (WORDS["vague"].has(text) and not wishes[0].item))
    if any(wish.item and is_named(wish.item, *(name for name in names if len(name) < 30)) for wish in wishes):
        interest += 3
    # What has a price lists nothing.
    interest -= bool(prices_in(lead.link.surroundings))
    return interest - 3 * any(map(WORDS["housekeeping"].has, names))


class Exploration:
    """Opens a few links of each kind, and all links of a kind that proves to lead to more items."""

    def __init__(self) -> None:
        self.fruitless = 0
        self._sequels: list[Lead] = []

    def reward(self, lead: Lead | None, lists_items: bool) -> None:
        """The page showed something new."""
        self.fruitless = 0
        if lists_items and lead and lead.found_on and lead.link.is_main:
            self._sequels += lead.found_on.sequels
        while lead is not None:
            if lead.is_gamble:
                lead.is_gamble = False
                lead.kind.fruitless = 0
                lead.kind.fruitful += lists_items or lead.kind.place == "menu"
            lead = lead.found_on

    def proven(self, kinds: Collection[Kind]) -> list[Lead]:
        leads = [_gamble_on(lead) for lead in self._sequels if not lead.is_opened]
        self._sequels.clear()
        for kind in kinds:
            while kind.fruitful >= _PROVEN and (best := kind.best()):
                leads.append(_gamble_on(best[1]))
        return leads

    def gambles(self, kinds: Collection[Kind], patience: int, least_interest: float) -> list[Lead]:
        leads = []
        for _ in range(min(patience - self.fruitless, 1 + self.fruitless // 4, _LARGEST_BATCH)):
            choices = [(best[0] + _standing(kind), best[1]) for kind in kinds if (best := kind.best())]
            interest, lead = max(choices, key=lambda choice: choice[0], default=(0, None))
            if lead is None or interest < least_interest:
                break
            lead.kind.fruitless += 1
            self.fruitless += 1
            leads.append(_gamble_on(lead))
        return leads


def _standing(kind: Kind) -> float:
    return 4 * (kind.verdict == "path") + 2 * kind.fruitful - 0.8 * kind.fruitless


def _gamble_on(lead: Lead) -> Lead:
    lead.is_opened = lead.is_gamble = True
    return lead
