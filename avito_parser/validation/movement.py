"""How a part moves: how long its offers stay, and how many go in a month. docs/history.md has the method."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import timedelta
from itertools import pairwise
from math import expm1
from typing import NamedTuple

from avito_parser.parsing.models import Sighting
from avito_parser.validation.cases import Seen
from avito_parser.validation.history import LONGEST_GAP
from avito_parser.validation.judging import Trial
from avito_parser.validation.models import Answer, SellerDecision
from avito_parser.validation.reposts import Posting
from avito_parser.validation.stored_rules import seller_mark
from avito_parser.validation.traces import PastSearch, Showing, asked_in
from avito_parser.validation.verdicts import Verdict

# Three weekly searches after the first, though the last may come a little early.
LEAST_HISTORY = timedelta(days=20)
# Fewer offers seen to go say nothing of how long one stays.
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
    # The days that each offer was on the market, added up.
    offer_days: float
    seen_to_go: int
    # With those that came and went between two searches.
    gone: float


def fill_movement(answer: Answer, trial: Trial) -> None:
    """Write into the answer how the part moves, or else from when its history will be long enough to tell."""
    answer.offer_listings = [listing.seen.id for listing in trial.listings if _counts(listing.verdict)]
    search = trial.case.search
    assert search.ended_at
    alike = _searches_alike(trial)
    recorded = _recorded_offers(trial, alike)
    searches = [past for past in alike if past.id in recorded or past.id == search.pk]

    gaps = [later.at - earlier.at for earlier, later in pairwise(searches)]
    short_gaps = [gap for gap in gaps if gap <= LONGEST_GAP]
    covered = sum(short_gaps, timedelta())
    if covered < LEAST_HISTORY:
        answer.movement_from = search.ended_at + (LEAST_HISTORY - covered)
        return

    offers = _own_market_offers(trial, searches, recorded)
    flow = flow_of(gaps, _stays(offers, searches))
    if flow.offer_days:
        answer.gone_per_month = round(flow.gone / flow.days * _DAYS_IN_A_MONTH, 2)
    if flow.seen_to_go >= LEAST_GONE:
        answer.days_on_market = round(flow.offer_days / flow.gone, 1)


def _searches_alike(trial: Trial) -> list[PastSearch]:
    """The whole searches, up to the trial's own, that asked the same at the same address."""
    search = trial.case.search
    assert search.ended_at
    asked = asked_in(search.query, search.queries)
    alike = []
    for past in trial.case.history.searches:
        asks_the_same = past.path == search.path and past.asked == asked
        if asks_the_same and past.is_whole and past.at <= search.ended_at:
            alike.append(past)
    return alike


def flow_of(gaps: Sequence[timedelta], stays: Sequence[Stay]) -> Flow:
    """The flow that these stays show. The gap at a search's place is the time from it to the next search.

    Only the days between searches count, so no offer's age is needed, and one that is still there has not ended.
    """
    gap_days = {place: gap / _DAY for place, gap in enumerate(gaps) if gap <= LONGEST_GAP}
    # Each search during a stay stands for half of the gap on either side of it.
    shares = []
    for stay in stays:
        for place in range(stay.first, stay.last + 1):
            before = gap_days.get(place - 1, 0)
            after = gap_days.get(place, 0)
            shares.append((before + after) / 2)
    seen_to_go = sum(stay.has_gone and stay.last in gap_days for stay in stays)
    newcomers = [stay for stay in stays if stay.has_come and stay.first - 1 in gap_days]
    rate = _early_rate(newcomers, gap_days)
    unseen = sum(_unseen_for_each_seen(rate * gap_days[stay.first - 1]) for stay in newcomers)
    return Flow(days=sum(gap_days.values()), offer_days=sum(shares), seen_to_go=seen_to_go, gone=seen_to_go + unseen)


def _early_rate(newcomers: Sequence[Stay], gap_days: Mapping[int, float]) -> float:
    """The share of fresh offers that go in a day, by how many of them the very next search lacked."""
    followed = [stay for stay in newcomers if stay.first in gap_days]
    gone = [stay for stay in followed if stay.has_gone and stay.last == stay.first]
    followed_days = sum(gap_days[stay.first] for stay in followed)
    # One that went is taken to have gone in the middle of its gap.
    days_after_going = sum(gap_days[stay.first] for stay in gone) / 2
    # As if one more had stayed for a usual gap, so that one or two quick ones do not double the figure.
    usual_gap = sum(gap_days.values()) / len(gap_days)
    return len(gone) / (followed_days - days_after_going + usual_gap)


def _unseen_for_each_seen(rate_in_gap: float) -> float:
    """Of the offers that come evenly during a gap and go at this rate: those gone by its end, to those still there."""
    if not rate_in_gap:
        return 0
    return rate_in_gap / -expm1(-rate_in_gap) - 1


def _counts(verdict: Verdict) -> bool:
    """Whether it is an offer of the part's own market, or was until its card said that it had been removed."""
    return verdict.is_confirmed_but_for_old_price and bool(verdict.piece_price) and not verdict.is_own


def _recorded_offers(trial: Trial, searches: Sequence[PastSearch]) -> dict[int, Set[int]]:
    """By search id, the ids of the offers in its latest record. A search that was never judged has no entry."""
    if len(searches) <= 1:
        return {}
    records = Answer.objects.filter(
        part=trial.case.article.part_id,
        article__part=trial.case.article.part_id,
        search__in=[search.id for search in searches],
        offer_listings__isnull=False,
    )
    oldest_first = records.order_by("article").values_list("search", "offer_listings")
    return {search_id: set(listing_ids or ()) for search_id, listing_ids in oldest_first}


def _own_market_offers(
    trial: Trial, searches: Sequence[PastSearch], recorded: Mapping[int, Set[int]]
) -> list[Sequence[Posting]]:
    """The offers of the part's own market, today's and past ones, each as its postings.

    Each is in or out for all its days, so a verdict that changes is never an offer that comes or goes.
    """
    history = trial.case.history
    today = {listing.seen.id: listing.verdict for listing in trial.listings if not listing.seen.is_reserved}
    offer_ids = []
    past = {}
    for listing_id, showing in _last_showings(history.postings.values(), searches).items():
        if listing_id in today:
            if _counts(today[listing_id]):
                offer_ids.append(listing_id)
        elif held := history.decision_on(listing_id):
            if held.decision.passed:
                past[listing_id] = showing
        elif listing_id in recorded.get(showing.search.id, ()):
            past[listing_id] = showing
    offer_ids += past.keys() - _ruled_out_since(trial, past)
    return [history.postings[listing_id].offer for listing_id in offer_ids]


def _last_showings(postings: Iterable[Posting], searches: Sequence[PastSearch]) -> dict[int, Showing]:
    """For each offer that these searches showed unreserved: its last id in them, and the last such showing."""
    search_ids = {search.id for search in searches}
    offers = [posting.offer for posting in postings if posting is posting.offer[0]]
    last_showings = {}
    for offer in offers:
        for posting in reversed(offer):
            on_sale = [showing for showing in posting.showings if _is_on_sale(showing, search_ids)]
            if on_sale:
                last_showings[posting.id] = on_sale[-1]
                break
    return last_showings


def _is_on_sale(showing: Showing, search_ids: Set[int]) -> bool:
    return showing.search.id in search_ids and not showing.is_reserved


def _ruled_out_since(trial: Trial, past: Mapping[int, Showing]) -> set[int]:
    """Those of the past offers that are now known to be the dealer's, or that today's rules reject."""
    if not past:
        return set()
    seller_decisions = SellerDecision.objects.values_list("name", "standing")
    standing_by_mark = {seller_mark(name): standing for name, standing in seller_decisions}
    history = trial.case.history
    ruled_out = history.own_among(past)
    undecided = {}
    for listing_id, showing in past.items():
        seller_marks = (showing.marks.seller, showing.marks.profile)
        standings = {standing_by_mark.get(mark) for mark in seller_marks if mark is not None}
        if SellerDecision.Standing.MINE in standings:
            ruled_out.add(listing_id)
        elif not history.decision_on(listing_id):
            undecided[listing_id] = showing
            is_too_cheap = (showing.price or 0) < trial.case.least_price
            if SellerDecision.Standing.BLOCK in standings or is_too_cheap:
                ruled_out.add(listing_id)
    return ruled_out | _rejected_today(trial, undecided)


def _rejected_today(trial: Trial, past: Mapping[int, Showing]) -> set[int]:
    """Those that today's rules reject by the text of their last showing, where that is still stored."""
    search_ids = {showing.search.id for showing in past.values()}
    sightings = Sighting.objects.filter(listing__in=list(past), search__in=search_ids)
    last_sightings = sightings.order_by("listing", "is_reserved", "-id").distinct("listing")
    rejected = set()
    for sighting in last_sightings.select_related("text"):
        if sighting.is_reserved:
            continue
        judgement = trial.rulebook.assess(Seen(sighting).in_search, trial.target)
        if judgement.passed is False:
            rejected.add(sighting.listing_id)
    return rejected


def _stays(offers: Iterable[Sequence[Posting]], searches: Sequence[PastSearch]) -> list[Stay]:
    """Each offer's stay. It is taken to have been there all the time between its first showing and its last."""
    search_times = [search.at for search in searches]
    stays = []
    for offer in offers:
        seen_times = []
        for posting in offer:
            seen_times += [showing.search.at for showing in posting.showings if not showing.is_reserved]
        first = bisect_left(search_times, seen_times[0])
        last = bisect_right(search_times, seen_times[-1]) - 1
        stays.append(Stay(first, last, has_come=not offer[0].may_follow, has_gone=not offer[-1].is_replaced))
    return stays
