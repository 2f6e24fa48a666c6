"""An offer through time: the ids under which a seller has posted it, and so its decision, its age and its prices."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone

from avito_parser.articles.models import ListRow
from avito_parser.validation.models import ListingDecision
from avito_parser.validation.reposts import Posting, linked_postings
from avito_parser.validation.traces import PastSearch, read_traces
from avito_parser.validation.verdicts import Age, PricePoint

# Two searches that are further apart do not tell when an offer came or went.
LONGEST_GAP = timedelta(days=35)


class HeldDecision(NamedTuple):
    """The dealer's decision that holds for a listing."""

    decision: ListingDecision
    # It is a rejection of a listing that this one may or may not be a repost of.
    is_guess: bool = False


@dataclass(frozen=True)
class History:
    """A part's past: its searches, oldest first, and by listing id what they showed and what the dealer decided."""

    searches: Sequence[PastSearch]
    postings: Mapping[int, Posting]
    decisions: Mapping[int, ListingDecision]

    def ids_of(self, listing_id: int) -> list[int]:
        """All the ids of its offer, oldest first."""
        if listing_id not in self.postings:
            return [listing_id]
        return [posting.id for posting in self.postings[listing_id].offer]

    def earlier_ids(self, listing_id: int) -> list[int]:
        ids = self.ids_of(listing_id)
        return ids[: ids.index(listing_id)]

    def own_among(self, listing_ids: Iterable[int]) -> set[int]:
        """Those of the listings that a list gives as the dealer's, by any id of their offers."""
        offer_ids = {listing_id: self.ids_of(listing_id) for listing_id in listing_ids}
        all_ids = []
        for ids in offer_ids.values():
            all_ids += ids
        given_ids = set()
        for ad_ids in ListRow.objects.filter(ad_ids__overlap=all_ids).values_list("ad_ids", flat=True):
            given_ids.update(ad_ids)
        return {listing_id for listing_id, ids in offer_ids.items() if given_ids.intersection(ids)}

    def decision_on(self, listing_id: int) -> HeldDecision | None:
        """The latest decision on any id of its offer. Where a repost is in doubt, only a rejection follows it."""
        if held := self._made_on(listing_id):
            return held
        first_id = self.ids_of(listing_id)[0]
        return self._guesses.get(first_id)

    def _made_on(self, listing_id: int) -> HeldDecision | None:
        made = [self.decisions[offer_id] for offer_id in self.ids_of(listing_id) if offer_id in self.decisions]
        if not made:
            return None
        latest = max(made, key=lambda decision: (decision.created_at, decision.pk))
        return HeldDecision(latest)

    @cached_property
    def _guesses(self) -> dict[int, HeldDecision]:
        """By an offer's first id, the rejection that it takes over from one that it may follow."""
        guesses: dict[int, HeldDecision] = {}
        oldest_first = sorted(self.postings.values(), key=lambda posting: posting.first_seen)
        for posting in oldest_first:
            for old in _likeliest_forerunners(posting):
                held = self._made_on(old.id) or guesses.get(old.offer[0].id)
                if held and not held.decision.passed:
                    guesses[posting.id] = HeldDecision(held.decision, is_guess=True)
        return guesses

    def age_of(self, listing_id: int, search_id: int) -> Age:
        """The past of the listing's offer, as of this search."""
        search = self._searches_by_id.get(search_id)
        if not search or listing_id not in self.postings:
            return Age()
        offer = self.postings[listing_id].offer
        first_posting = offer[0]
        return Age(
            days=round((search.at - first_posting.first_seen) / timedelta(days=1)),
            is_known=self._was_absent_before(first_posting) and not first_posting.may_follow,
            earlier_ids=tuple(self.earlier_ids(listing_id)),
            prices=_price_history(offer, search.at),
        )

    @cached_property
    def _searches_by_id(self) -> dict[int, PastSearch]:
        return {search.id: search for search in self.searches}

    def _was_absent_before(self, posting: Posting) -> bool:
        """Whether a search not long before its first would have shown it, had it been there."""
        first = posting.showings[0].search
        since = first.at - LONGEST_GAP
        return any(since <= search.at < first.at and search.covers(first) for search in self.searches)


def read_history(part_id: int, search_id: int | None = None, also: Iterable[int] = ()) -> History:
    """The part's history around this search, or else around the latest.

    It reaches back to every listing that the dealer has decided on, and to those in `also`.
    """
    decisions = {decision.listing_id: decision for decision in ListingDecision.objects.filter(part=part_id)}
    traces = read_traces(part_id, search_id, {*decisions, *also})
    return History(traces.searches, linked_postings(traces), decisions)


def _likeliest_forerunners(posting: Posting) -> list[Posting]:
    """Of the postings that it may follow, the ones that had its price, or else all."""
    price = posting.showings[0].price
    at_that_price = [old for old in posting.may_follow if old.showings[-1].price == price]
    return at_that_price or posting.may_follow


def _price_history(offer: Sequence[Posting], until: datetime) -> tuple[PricePoint, ...]:
    """A point for each new price or id. An offer that has had only one of each has none."""
    points: list[PricePoint] = []
    for posting in offer:
        for showing in posting.showings:
            if showing.search.at > until:
                continue
            if points and points[-1].id == posting.id and points[-1].price == showing.price:
                continue
            local_time = showing.search.at.astimezone(timezone.get_default_timezone())
            points.append(PricePoint(local_time.date(), posting.id, showing.price))
    if len(points) == 1:
        return ()
    return tuple(points)
