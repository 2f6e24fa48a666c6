"""The price rules: a listing is rejected if it has no real price, or one far from what other sellers ask."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from statistics import fmean, median

from avito_parser.parsing.pages.sellers import NAMELESS
from avito_parser.validation.rules.values import Judgement, Offer

# So many sellers make a market: fewer give no floor, call no price bait and inspire little confidence.
ENOUGH_SELLERS = 3
# Among the dearest prices, one this many times their median is left out of the reference.
_OUTLIER_RATIO = 3
# A price this many times most other sellers' is bait.
_BAIT_RATIO = 20
# Prices this close agree. So many agreeing sellers hold a price up, as far down as this share of the reference.
_AGREEING_RATIO = 1.2
_AGREEING_SELLERS = 2
_AGREED_FLOOR_RATIO = 0.3
# What sellers type where the form demands a price: 1, 1 111, 999 999, 123 456. 9 999 and 99 999 are ordinary prices.
_PLACEHOLDER = re.compile(r"\d|10|1+|(\d)\1{5,}|12345\d*")
# One seller's prices this close together are copies of one offer.
_COPY_RATIO = 1.02


@dataclass(frozen=True)
class Pricing:
    """What the price rules make of one market's listings."""

    # By the listing's id.
    rejections: dict[int, Judgement]
    # The usual price, and the one below which a listing is too cheap.
    reference: float | None = None
    floor: float | None = None


def judge_by_confirmed(offers: Sequence[Offer], confirmed_ids: Set[int], floor_ratio: float, least: int = 0) -> Pricing:
    """Judge prices against the median of the confirmed offers, taking each seller's cheapest."""
    rejections = {}
    for offer in offers:
        if rejection := without_price(offer) or _under_least(offer, least):
            rejections[offer.id] = rejection
    priced = _remaining(offers, rejections)
    rejections |= _bait(priced, [offer for offer in priced if offer.id in confirmed_ids])

    honest = _remaining(priced, rejections)
    confirmed = [offer for offer in honest if offer.id in confirmed_ids]
    prices = cheapest_by_seller(confirmed).values()
    if not prices:
        return Pricing(rejections)
    reference = median(prices)
    if len(prices) < ENOUGH_SELLERS:
        return Pricing(rejections, reference)

    floor = reference * floor_ratio
    for offer in honest:
        price = _price(offer)
        if price < floor and not _is_agreed(price, confirmed, reference):
            rejections[offer.id] = _too_cheap(offer, reference, floor_ratio)
    return Pricing(rejections, reference, floor)


def judge_by_dearest(offers: Sequence[Offer], floor_ratio: float, least: int = 0) -> Pricing:
    """Judge prices against the mean of the dearest fifth of all these offers, confirmed or not."""
    rejections = {}
    for offer in offers:
        if rejection := without_price(offer):
            rejections[offer.id] = rejection
    priced = _remaining(offers, rejections)
    rejections |= _bait(priced, priced)

    honest = _remaining(priced, rejections)
    reference = reference_price(_once_per_copy(honest))
    if reference is None:
        return Pricing(rejections)

    floor = reference * floor_ratio
    for offer in honest:
        if rejection := _under_least(offer, least):
            rejections[offer.id] = rejection
        elif _price(offer) < floor:
            rejections[offer.id] = _too_cheap(offer, reference, floor_ratio)
    return Pricing(rejections, reference, floor)


def reference_price(prices: Sequence[float]) -> float | None:
    """The mean of the dearest fifth, without those far above its median."""
    if not prices:
        return None
    fifth = max(1, len(prices) // 5)
    dearest = sorted(prices, reverse=True)[:fifth]
    ceiling = _OUTLIER_RATIO * median(dearest)
    return fmean(price for price in dearest if price <= ceiling)


def seller_of(offer: Offer) -> Hashable:
    """What tells this listing's seller from the others.

    Listings that name no seller may each be somebody else's, unless they are copies: alike in title and price.
    """
    if offer.seller_id:
        return offer.seller_id
    name = offer.seller.casefold()
    if name not in NAMELESS:
        return name
    if offer.title:
        return offer.title, offer.price
    return offer.id


def without_price(offer: Offer) -> Judgement | None:
    """The rejection of a listing that has no price, or only a placeholder."""
    if not offer.price:
        return Judgement(False, "no price", {"rule": "no_price"})
    stated = str(round(offer.price * offer.pieces))
    if _PLACEHOLDER.fullmatch(stated):
        return Judgement(False, f"no price: {stated} is a placeholder", {"rule": "placeholder"})
    return None


def _remaining(offers: Sequence[Offer], rejections: dict[int, Judgement]) -> list[Offer]:
    """The offers that are not rejected, cheapest first. The functions below rely on that order."""
    kept = [offer for offer in offers if offer.id not in rejections]
    return sorted(kept, key=_price)


def _under_least(offer: Offer, least: int) -> Judgement | None:
    """The rejection of a price below the least that the dealer set for the batch."""
    if _price(offer) >= least:
        return None
    reason = f"price {offer.price:.0f} is below the batch's least, {least}"
    return Judgement(False, reason, {"rule": "least_price", "floor": least})


def _too_cheap(offer: Offer, reference: float, floor_ratio: float) -> Judgement:
    reason = f"price {offer.price:.0f} is below {floor_ratio:.0%} of the reference {reference:.0f}"
    return Judgement(False, reason, {"rule": "low_price", "floor": round(reference * floor_ratio)})


def _bait(offers: list[Offer], confirmed: list[Offer]) -> dict[int, Judgement]:
    """The rejections of prices that are many times the other sellers'.

    Most other sellers must be that far below, or a few token prices would make bait of all the real ones.
    """
    cheapest = cheapest_by_seller(confirmed)
    if len(cheapest) <= ENOUGH_SELLERS:
        cheapest = cheapest_by_seller(offers)
    prices = list(cheapest.values())

    rejections = {}
    for offer in offers:
        limit = _price(offer) / _BAIT_RATIO
        other_sellers = len(prices)
        far_below = bisect_right(prices, limit)
        own_price = cheapest.get(seller_of(offer))
        if own_price is not None:
            other_sellers -= 1
            if own_price <= limit:
                far_below -= 1
        if far_below >= ENOUGH_SELLERS and 2 * far_below > other_sellers:
            reason = f"price {offer.price:.0f} is over {_BAIT_RATIO} times most other sellers'"
            rejections[offer.id] = Judgement(False, reason, {"rule": "bait_price"})
    return rejections


def _is_agreed(price: float, confirmed: list[Offer], reference: float) -> bool:
    """Whether several sellers of confirmed offers ask about this price, which makes a low one believable."""
    least = reference * _AGREED_FLOOR_RATIO
    if price < least:
        return False
    start = bisect_left(confirmed, max(price / _AGREEING_RATIO, least), key=_price)
    end = bisect_right(confirmed, price * _AGREEING_RATIO, key=_price)
    sellers = {seller_of(offer) for offer in confirmed[start:end]}
    return len(sellers) >= _AGREEING_SELLERS


def cheapest_by_seller(cheapest_first: list[Offer]) -> dict[Hashable, float]:
    """Each seller's lowest price, in rising order."""
    cheapest: dict[Hashable, float] = {}
    for offer in cheapest_first:
        cheapest.setdefault(seller_of(offer), _price(offer))
    return cheapest


def _once_per_copy(cheapest_first: list[Offer]) -> list[float]:
    """The prices, counting one seller's nearly equal ones once."""
    last_counted: dict[Hashable, float] = {}
    prices = []
    for offer in cheapest_first:
        seller = seller_of(offer)
        price = _price(offer)
        if price > last_counted.get(seller, 0) * _COPY_RATIO:
            last_counted[seller] = price
            prices.append(price)
    return prices


def _price(offer: Offer) -> float:
    return offer.price or 0
