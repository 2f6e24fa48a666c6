"""Each seller's price for a part, search after search, with the market's moves told apart from our verdicts'."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise
from math import inf
from typing import Any

from django.db import connection
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from avito_parser.articles.models import MEASURED_STATES, Batch
from avito_parser.common.markets import Market
from avito_parser.common.part_numbers import normalize_number
from avito_parser.parsing.models import Seller, Sighting
from avito_parser.validation.models import Answer, ListingDecision, SellerDecision
from avito_parser.validation.rules.rulebook import seller_key

# The dealer among the sellers, whose keys are never negative.
DEALER = -1
_BLOCK = SellerDecision.Standing.BLOCK
_MINE = SellerDecision.Standing.MINE
_KOPECK = 0.01
# Takes sightings and searches side by side. Gives what each search asked for the same offer, as a share of its price.
# An offer under another id is the same if its seller, title and price are.
_SHOWN_IN = """
    SELECT asked.sighting, asked.search, coalesce(
        (
            SELECT coalesce(other.price::float / nullif(offer.price, 0), 0) FROM parsing_sighting other
            WHERE other.search_id = asked.search AND other.listing_id = offer.listing_id AND NOT other.is_reserved
        ), (
            SELECT 1 FROM parsing_sighting other
            WHERE other.search_id = asked.search AND other.price = offer.price AND NOT other.is_reserved
                AND (SELECT (seller, seller_id, title) FROM parsing_searchtext WHERE id = other.text_id)
                    = (SELECT (seller, seller_id, title) FROM parsing_searchtext WHERE id = offer.text_id)
            LIMIT 1
        )
    )
    FROM unnest(%s::bigint[], %s::bigint[]) asked(sighting, search)
    LEFT JOIN parsing_sighting offer ON offer.id = asked.sighting
"""


@dataclass(slots=True)
class Searched:
    """One whole search of a part."""

    id: int
    at: datetime
    # Its Monday.
    week: date
    asked: set[str]
    # By seller: the price of its cheapest offer, and that offer's sighting.
    prices: dict[int, float] = field(default_factory=dict)
    sightings: dict[int, int] = field(default_factory=dict)
    # The sellers whose price differs from that in the search before for a reason that may be ours, such as a verdict.
    unsure: set[int] = field(default_factory=set)


def searches_of(parts: Sequence[int], search_path: str, since: datetime) -> dict[int, list[Searched]]:
    """By part, oldest first. The dealer's decisions of today hold for all of them."""
    records = _records(parts, search_path, since)
    standings = _standings({seller for record in records for seller in record.offer_sellers})
    rejected = _rejected_sightings(parts)
    zone = timezone.get_current_timezone()
    found = defaultdict(list)
    for record in records:
        day = record.measured_at.astimezone(zone).date()
        asked = set(map(normalize_number, {record.search__query, *record.search__queries}))
        search = Searched(record.search_id, record.measured_at, day - timedelta(days=day.weekday()), asked)
        for sighting, seller, price in _offers(record, standings):
            if price < search.prices.get(seller, inf) and sighting not in rejected[record.part_id]:
                search.prices[seller] = price
                search.sightings[seller] = sighting
        found[record.part_id].append(search)
    _mark_unsure([pair for searches in found.values() for pair in pairwise(searches)])
    return found


def _records(parts: Sequence[int], search_path: str, since: datetime) -> list[Any]:
    """One for each whole search that still has its listings, from the batch that made the search."""
    records = Answer.objects.filter(
        # Earlier releases asked for no evidence, or priced every part as a new one.
        Q(new_sellers__isnull=False) | Q(part__market=Market.NEW),
        confirmed__isnull=False,
        article__part__in=parts,
        article__state__in=MEASURED_STATES,
        article__batch__kind__in=Batch.SEARCHING,
        article__batch__is_for_demand=False,
        search_path=search_path,
        measured_at__gte=since,
        search__is_whole=True,
        search__is_pruned=False,
        verdicts__isnull=False,
    )
    own = Sighting.objects.filter(search=OuterRef("search"), listing=OuterRef("own_listing"))
    rows = records.annotate(own_sighting=Subquery(own.values("id"))).values_list(
        *("part_id", "search_id", "measured_at", "search__query", "search__queries"),
        *("offer_ids", "offer_sellers", "seller_prices", "own_sighting", "own_listed"),
        named=True,
    )
    by_search = {(row.part_id, row.search_id): row for row in rows.order_by("measured_at", "article")}
    return list(by_search.values())


def _offers(record: Any, standings: dict[int, str]) -> Iterator[tuple[int, int, float]]:
    """Each as its sighting, its seller and its price."""
    for sighting, seller, price in zip(record.offer_ids, record.offer_sellers, record.seller_prices, strict=True):
        standing = standings.get(seller)
        if price and standing != _BLOCK:
            yield sighting, DEALER if standing == _MINE else seller, price
    if record.own_sighting and record.own_listed:
        yield record.own_sighting, DEALER, record.own_listed


def _standings(sellers: set[int]) -> dict[int, str]:
    """Of those on whom the dealer has decided."""
    by_name = {seller_key(each.name): each.standing for each in SellerDecision.objects.all()}
    if not by_name:
        return {}
    standings = {}
    for key, profile, name in Seller.objects.filter(pk__in=sellers).values_list("id", "profile", "name"):
        if standing := by_name.get(seller_key(profile)) or by_name.get(seller_key(name)):
            standings[key] = standing
    return standings


def _rejected_sightings(parts: Sequence[int]) -> defaultdict[int, set[int]]:
    """By part, those of the listings that the dealer has rejected."""
    parts_of = defaultdict(list)
    decisions = ListingDecision.objects.filter(part__in=parts, passed=False)
    for part, listing in decisions.values_list("part", "listing_id"):
        parts_of[listing].append(part)
    rejected = defaultdict(set)
    for sighting, listing in Sighting.objects.filter(listing__in=list(parts_of)).values_list("id", "listing"):
        for part in parts_of[listing]:
            rejected[part].add(sighting)
    return rejected


def _mark_unsure(pairs: Sequence[tuple[Searched, Searched]]) -> None:
    """Each record has the verdicts of its day, so two may differ where the site showed the same.

    That is so if a seller's cheaper offer of the two stood in the other search too, below the price recorded there.
    """
    differences = []
    for before, after in pairs:
        for seller in {seller for seller, _price in before.prices.items() ^ after.prices.items()}:
            has_fallen = after.prices.get(seller, inf) < before.prices.get(seller, inf)
            cheaper, dearer = (after, before) if has_fallen else (before, after)
            differences.append((seller, cheaper, dearer, after))
    shares = _shares_shown([(cheaper.sightings[seller], dearer.id) for seller, cheaper, dearer, _after in differences])
    for seller, cheaper, dearer, after in differences:
        share = shares[cheaper.sightings[seller], dearer.id]
        if share is None:
            # A search by other numbers finds other listings.
            is_unsure = cheaper.asked != dearer.asked
        else:
            is_unsure = cheaper.prices[seller] * share < dearer.prices.get(seller, inf) - _KOPECK
        if is_unsure:
            after.unsure.add(seller)


def _shares_shown(asked: Sequence[tuple[int, int]]) -> dict[tuple[int, int], float | None]:
    """By sighting and search. None where the search did not show that offer."""
    # Each as one value, since preparing thousands one by one takes longer than the query.
    sightings = ",".join(str(sighting) for sighting, _search in asked)
    searches = ",".join(str(search) for _sighting, search in asked)
    with connection.cursor() as cursor:
        cursor.execute(_SHOWN_IN, [f"{{{sightings}}}", f"{{{searches}}}"])
        return {(sighting, search): share for sighting, search, share in cursor.fetchall()}
