"""How soon a seller follows a cut.

A cut: between two searches of a part, somebody else goes under the seller's price. The seller follows it if a later
search shows their price lowered to it or near it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from math import ceil, inf
from statistics import median_high
from typing import NamedTuple

from avito_parser.reports.part_searches import Searched

NEAR = 0.02
# A cut counts as not followed once it has been seen to stand this long. Until then it is only unanswered.
DAYS_TO_ANSWER = 14
LEAST_CUTS = 3
# One before a cut, one that shows it, and one that shows the answer.
LEAST_SEARCHES = 3


class Following(NamedTuple):
    """What a seller did about cuts. With too little history, `unknown` says why the next two are None."""

    # Those that were followed, or stood long enough to tell that they were not.
    cuts: int
    followed: int | None
    # At least half of the followed ones were answered within this, counted from the last search before the cut.
    within_days: int | None
    # Unanswered, but too recent to tell, or the cut or the seller's offer did not stay long enough.
    unsettled: int
    # The seller lowered their price between the same two searches, so nobody can say who was first.
    unordered: int
    unknown: str | None


@dataclass(slots=True)
class _Cut:
    by: int
    price: float
    last_without: datetime
    first_seen: datetime
    last_seen: datetime

    @property
    def has_stood(self) -> bool:
        return round(_days(self.first_seen, self.last_seen)) >= DAYS_TO_ANSWER

    def is_followed(self, old_price: float, price: float) -> bool:
        """After a cut of a few roubles any price is near it, so the seller must also come at least half of the way."""
        return price < old_price and price <= min(self.price * (1 + NEAR), (self.price + old_price) / 2)


class Fall(NamedTuple):
    """A seller's price going down. A newcomer's falls from infinity."""

    seller: int
    old_price: float
    price: float


def falls_in(searches: Sequence[Searched]) -> list[list[Fall]]:
    """For each search after the first. A seller who is back after a gap, as in reposting, is no newcomer."""
    falls = []
    last_known: dict[int, float] = {}
    for before, after in pairwise(searches):
        last_known |= before.prices
        lower = [seller for seller, price in after.prices.items() if price < last_known.get(seller, inf)]
        sure = [seller for seller in lower if seller not in after.unsure]
        falls.append([Fall(seller, last_known.get(seller, inf), after.prices[seller]) for seller in sure])
    return falls


@dataclass(slots=True)
class CutCount:
    """The cuts that one seller has met, gathered part by part."""

    seller: int
    days_to_follow: list[int] = field(default_factory=list)
    not_followed: int = 0
    unsettled: int = 0
    unordered: int = 0
    has_enough_searches: bool = False

    def add_part(self, searches: Sequence[Searched], falls: Sequence[Sequence[Fall]]) -> None:
        """A part has one cut at a time, so that one new price never counts as several answers."""
        if not self.has_enough_searches:
            self.has_enough_searches = sum(self.seller in each.prices for each in searches) >= LEAST_SEARCHES
        if not any(falls):
            return
        cut = None
        for (before, after), fallen in zip(pairwise(searches), falls, strict=True):
            if cut:
                cut = self._still_standing(cut, before, after)
            if fallen and (not cut or cut.has_stood) and (new_cut := self._cut_among(fallen, before, after)):
                self._end_unanswered(cut)
                cut = new_cut
        self._end_unanswered(cut)

    def _is_known(self, before: Searched, after: Searched) -> bool:
        return self.seller in before.prices and self.seller in after.prices and self.seller not in after.unsure

    def _cut_among(self, falls: Sequence[Fall], before: Searched, after: Searched) -> _Cut | None:
        if not self._is_known(before, after):
            return None
        old_price = before.prices[self.seller]
        under = [fall for fall in falls if fall.seller != self.seller and fall.price < old_price <= fall.old_price]
        if not under:
            return None
        if after.prices[self.seller] < old_price:
            self.unordered += 1
            return None
        nearest = max(under, key=lambda fall: fall.price)
        return _Cut(nearest.seller, nearest.price, before.at, after.at, after.at)

    def _still_standing(self, cut: _Cut, before: Searched, after: Searched) -> _Cut | None:
        """The cut, unless this search ends it. Then it is counted."""
        if self._is_known(before, after):
            price = after.prices[self.seller]
            if cut.is_followed(before.prices[self.seller], price):
                self.days_to_follow.append(max(1, ceil(_days(cut.last_without, after.at))))
                return None
            if after.prices.get(cut.by, inf) < price:
                cut.last_seen = after.at
                return cut
        self._end_unanswered(cut)
        return None

    def _end_unanswered(self, cut: _Cut | None) -> None:
        if cut and cut.has_stood:
            self.not_followed += 1
        elif cut:
            self.unsettled += 1

    def following(self) -> Following:
        followed = len(self.days_to_follow)
        cuts = followed + self.not_followed
        if cuts < LEAST_CUTS:
            reason = "few_cuts" if self.has_enough_searches else "few_searches"
            return Following(cuts, None, None, self.unsettled, self.unordered, reason)
        within_days = median_high(self.days_to_follow) if followed else None
        return Following(cuts, followed, within_days, self.unsettled, self.unordered, None)


def _days(start: datetime, end: datetime) -> float:
    """To a tenth, since a week's search never ends at the minute of the last."""
    return round((end - start).total_seconds() / 86400, 1)
