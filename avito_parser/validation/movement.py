"""How a part moves: how long its offers stay, and how many go in a month. docs/history.md has the method."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import timedelta
from itertools import pairwise
from math import expm1
from typing import NamedTuple

from avito_parser.parsing.models import Sighting
from avito_parser.validation.cases import Seen
from avito_parser.validation.history import LONGEST_GAP, Posting
from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer, SellerDecision
from avito_parser.validation.stored_rules import seller_mark
from avito_parser.validation.traces import PastSearch, Showing, asked_in
from avito_parser.validation.verdicts import OLD_PRICE, Verdict

# Three weekly searches after the first, though the last may come a little early.
LEAST_HISTORY = timedelta(days=20)
LEAST_GONE = 3
_DAY = timedelta(days=1)
_DAYS_IN_A_MONTH = 30


class Stay(NamedTuple):
    """An offer's time on the market, by the places of the first and the last search during it."""

    first: int
    last: int
    # These two are false where it may be the repost of another, or another may be its repost.
    has_come: bool = True
    has_gone: bool = True


class Flow(NamedTuple):
    """What happened over the days that the searches cover."""

    days: float
    offer_days: float
    seen_to_go: int
    # With those that came and went between two searches.
    gone: float


def fill_movement(answer: Answer, trial: Trial) -> None:
    answer.offer_listings = [each.seen.id for each in trial.listings if _counts(each.verdict)]
    search = trial.case.search
    assert search.ended_at
    asked = asked_in(search.query, search.queries)
    alike = [
        each
        for each in trial.case.history.searches
        if each.is_whole and each.at <= search.ended_at and (each.path, each.asked) == (search.path, asked)
    ]
    recorded = _recorded_offers(trial, alike) if len(alike) > 1 else {}
    searches = [each for each in alike if each.id in recorded or each.id == search.pk]
    gaps = [later.at - earlier.at for earlier, later in pairwise(searches)]
    lacking = LEAST_HISTORY - sum((gap for gap in gaps if gap <= LONGEST_GAP), timedelta())
    if lacking > timedelta():
        answer.movement_from = search.ended_at + lacking
        return
    flow = flow_of(gaps, _stays(_own_market_offers(trial, searches, recorded), searches))
    if flow.offer_days:
        answer.gone_per_month = round(flow.gone / flow.days * _DAYS_IN_A_MONTH, 2)
    if flow.seen_to_go >= LEAST_GONE:
        answer.days_on_market = round(flow.offer_days / flow.gone, 1)


def flow_of(gaps: Sequence[timedelta], stays: Sequence[Stay]) -> Flow:
    """Only the days between searches count, so no offer's age is needed, and one that is still there has not ended."""
    days = {place: gap / _DAY for place, gap in enumerate(gaps) if gap <= LONGEST_GAP}
    # An offer that only one end of a gap shows was there for half of it.
    offer_days = sum(
        (days.get(place - 1, 0) + days.get(place, 0)) / 2
        for stay in stays
        for place in range(stay.first, stay.last + 1)
    )
    seen_to_go = sum(stay.has_gone and stay.last in days for stay in stays)
    newcomers = [stay for stay in stays if stay.has_come and stay.first - 1 in days]
    rate = _early_rate(newcomers, days)
    unseen = sum(_unseen_for_each_seen(rate * days[stay.first - 1]) for stay in newcomers)
    return Flow(sum(days.values()), offer_days, seen_to_go, seen_to_go + unseen)


def _early_rate(newcomers: Sequence[Stay], days: Mapping[int, float]) -> float:
    """The share of fresh offers that go in a day, by how many of them the very next search lacked."""
    followed = [stay for stay in newcomers if stay.first in days]
    gone = [stay for stay in followed if stay.has_gone and stay.last == stay.first]
    offer_days = sum(days[stay.first] for stay in followed) - sum(days[stay.first] for stay in gone) / 2
    # As if one more had stayed for a usual gap, so that one or two quick ones do not double the figure.
    return len(gone) / (offer_days + sum(days.values()) / len(days))


def _unseen_for_each_seen(rate_in_gap: float) -> float:
    """Of the offers that come evenly during a gap and go at this rate: those gone by its end, to those still there."""
    return rate_in_gap / -expm1(-rate_in_gap) - 1 if rate_in_gap else 0


def _counts(verdict: Verdict) -> bool:
    """Whether it is an offer of the part's own market, or was until its card said that it had been removed."""
    is_confirmed = verdict.confirmed or verdict.details.get("doubt") == OLD_PRICE
    return bool(is_confirmed and verdict.piece_price) and not verdict.is_own


def _recorded_offers(trial: Trial, searches: Sequence[PastSearch]) -> dict[int, Set[int]]:
    """By search, the offers of its latest record. A search that was never judged has no entry."""
    records = Answer.objects.filter(
        part=trial.case.article.part_id,
        article__part=trial.case.article.part_id,
        search__in=[search.id for search in searches],
        offer_listings__isnull=False,
    )
    return {id: set(offers or ()) for id, offers in records.order_by("article").values_list("search", "offer_listings")}


def _own_market_offers(
    trial: Trial, searches: Sequence[PastSearch], recorded: Mapping[int, Set[int]]
) -> list[Sequence[Posting]]:
    """Each offer is in or out for all its days, so a verdict that changes is never an offer that comes or goes."""
    today = {each.seen.id: each.verdict for each in trial.listings if not each.seen.is_reserved}
    offers = []
    past = {}
    for id, showing in _last_showings(trial.case.history.postings.values(), searches).items():
        held = trial.case.history.decision_on(id)
        if id in today:
            if _counts(today[id]):
                offers.append(id)
        elif held.decision.passed if held else id in recorded.get(showing.search.id, ()):
            past[id] = showing
    offers += past.keys() - _ruled_out_since(trial, past)
    return [trial.case.history.postings[id].offer for id in offers]


def _last_showings(postings: Iterable[Posting], searches: Sequence[PastSearch]) -> dict[int, Showing]:
    """For each offer that these searches showed unreserved: its last id in them, and the last such showing."""
    search_ids = {search.id for search in searches}
    last: dict[int, Showing] = {}
    for offer in (posting.offer for posting in postings if posting is posting.offer[0]):
        shown = [(each.id, showing) for each in offer for showing in each.showings if _is_on_sale(showing, search_ids)]
        last.update(shown[-1:])
    return last


def _is_on_sale(showing: Showing, search_ids: Set[int]) -> bool:
    return showing.search.id in search_ids and not showing.is_reserved


def _ruled_out_since(trial: Trial, past: Mapping[int, Showing]) -> set[int]:
    """Those of the past offers that are now known to be the dealer's, or that today's rules reject."""
    if not past:
        return set()
    standings = {
        seller_mark(name): standing for name, standing in SellerDecision.objects.values_list("name", "standing")
    }
    out = trial.case.history.own_among(past)
    undecided = {}
    for id, showing in past.items():
        of_seller = {standings.get(mark) for mark in (showing.marks.seller, showing.marks.profile) if mark is not None}
        if SellerDecision.Standing.MINE in of_seller:
            out.add(id)
        elif not trial.case.history.decision_on(id):
            undecided[id] = showing
            if SellerDecision.Standing.BLOCK in of_seller or (showing.price or 0) < trial.case.least_price:
                out.add(id)
    return out | _rejected_today(trial, undecided)


def _rejected_today(trial: Trial, past: Mapping[int, Showing]) -> set[int]:
    """By the text of each one's last showing, where that is still stored."""
    sightings = Sighting.objects.filter(listing__in=list(past), search__in={each.search.id for each in past.values()})
    last = sightings.order_by("listing", "is_reserved", "-id").distinct("listing").select_related("text")
    offers = [Seen(sighting).in_search for sighting in last if not sighting.is_reserved]
    return {offer.id for offer in offers if trial.rulebook.assess(offer, trial.target).passed is False}


def _stays(offers: Iterable[Sequence[Posting]], searches: Sequence[PastSearch]) -> list[Stay]:
    """An offer is taken to have been there all the time between its first showing and its last."""
    times = [search.at for search in searches]
    stays = []
    for offer in offers:
        seen = [showing.search.at for posting in offer for showing in posting.showings if not showing.is_reserved]
        first = bisect_left(times, seen[0])
        last = bisect_right(times, seen[-1]) - 1
        stays.append(Stay(first, last, has_come=not offer[0].may_follow, has_gone=not offer[-1].is_replaced))
    return stays
