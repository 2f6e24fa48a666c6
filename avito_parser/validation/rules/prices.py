"""The price rule: what is far cheaper than the other originals is not the new, original part."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from statistics import fmean, median

from avito_parser.parsing.pages.sellers import NAMELESS
from avito_parser.validation.rules.values import Judgement, Offer

# So many sellers make a market: fewer give no floor, call no price bait and inspire little confidence.
ENOUGH_SELLERS = 3
_OUTLIER_RATIO = 3
_BAIT_RATIO = 20
# Prices this close agree, and agreement holds a price up as far down as this share of the reference.
_AGREEING_RATIO, _AGREED_FLOOR_RATIO, _AGREEING_SELLERS = 1.2, 0.3, 2
# What sellers type where the form demands a price. 9 999 and 99 999 are ordinary prices.
_PLACEHOLDER = re.compile(r"\d|10|1+|(\d)\1{5,}|12345\d*")
# One seller's prices this close together are copies of one offer.
_COPY_RATIO = 1.02


@dataclass(frozen=True)
class Pricing:
    rejections: dict[int, Judgement]
    reference: float | None = None
    floor: float | None = None


def judge_by_confirmed(offers: Sequence[Offer], confirmed_ids: Set[int], floor_ratio: float, least: int = 0) -> Pricing:
    """The reference is the median of the confirmed offers, taking each seller's cheapest."""
    rejections = {offer.id: found for offer in offers if (found := without_price(offer) or _under_least(offer, least))}
    priced = sorted((offer for offer in offers if offer.id not in rejections), key=_price)
    rejections |= _bait(priced, [offer for offer in priced if offer.id in confirmed_ids])
    honest = [offer for offer in priced if offer.id not in rejections]
    confirmed = [offer for offer in honest if offer.id in confirmed_ids]
    prices = list(_cheapest_by_seller(confirmed).values())
    if len(prices) < ENOUGH_SELLERS:
        return Pricing(rejections, median(prices) if prices else None)
    reference = median(prices)
    for offer in honest:
        if _price(offer) < reference * floor_ratio and not _is_agreed(_price(offer), confirmed, reference):
            rejections[offer.id] = _too_cheap(offer, reference, floor_ratio)
    return Pricing(rejections, reference, reference * floor_ratio)


def judge_by_dearest(offers: Sequence[Offer], floor_ratio: float, least: int = 0) -> Pricing:
    """The reference is the mean of the dearest fifth of all these offers, confirmed or not."""
    rejections = {offer.id: found for offer in offers if (found := without_price(offer))}
    priced = sorted((offer for offer in offers if offer.id not in rejections), key=_price)
    rejections |= _bait(priced, priced)
    honest = [offer for offer in priced if offer.id not in rejections]
    reference = reference_price(_once_per_copy(honest))
    if reference is None:
        return Pricing(rejections)
    for offer in honest:
        if found := _under_least(offer, least):
            rejections[offer.id] = found
        elif _price(offer) < reference * floor_ratio:
            rejections[offer.id] = _too_cheap(offer, reference, floor_ratio)
    return Pricing(rejections, reference, reference * floor_ratio)


def reference_price(prices: Sequence[float]) -> float | None:
    """The mean of the dearest fifth, without those far above its median."""
    dearest = sorted(prices, reverse=True)[: max(1, len(prices) // 5)]
    ceiling = _OUTLIER_RATIO * median(dearest) if dearest else 0
    return fmean(price for price in dearest if price <= ceiling) if dearest else None


def seller_of(offer: Offer) -> Hashable:
    """Listings that name no seller may each be somebody else's, unless they are copies: alike in title and price."""
    name = offer.seller.casefold()
    nameless = (offer.title, offer.price) if offer.title else offer.id
    return offer.seller_id or (nameless if name in NAMELESS else name)


def without_price(offer: Offer) -> Judgement | None:
    if not offer.price:
        return Judgement(False, "no price", {"rule": "no_price"})
    if _PLACEHOLDER.fullmatch(stated := str(round(offer.price * offer.pieces))):
        return Judgement(False, f"no price: {stated} is a placeholder", {"rule": "placeholder"})
    return None


def _under_least(offer: Offer, least: int) -> Judgement | None:
    if _price(offer) >= least:
        return None
    reason = f"price {offer.price:.0f} is below the batch's least, {least}"
    return Judgement(False, reason, {"rule": "least_price", "floor": least})


def _too_cheap(offer: Offer, reference: float, floor_ratio: float) -> Judgement:
    reason = f"price {offer.price:.0f} is below {floor_ratio:.0%} of the reference {reference:.0f}"
    return Judgement(False, reason, {"rule": "low_price", "floor": round(reference * floor_ratio)})


def _bait(rising: list[Offer], confirmed: list[Offer]) -> dict[int, Judgement]:
    """Most other sellers must be that far below, or a few token prices would make bait of all the real ones."""
    witnesses = _cheapest_by_seller(confirmed)
    if len(witnesses) <= ENOUGH_SELLERS:
        witnesses = _cheapest_by_seller(rising)
    prices, bait = list(witnesses.values()), {}
    for offer in rising:
        limit, own = _price(offer) / _BAIT_RATIO, witnesses.get(seller_of(offer))
        far_below = bisect_right(prices, limit) - (own is not None and own <= limit)
        if far_below >= ENOUGH_SELLERS and 2 * far_below > len(prices) - (own is not None):
            reason = f"price {offer.price:.0f} is over {_BAIT_RATIO} times most other sellers'"
            bait[offer.id] = Judgement(False, reason, {"rule": "bait_price"})
    return bait


def _is_agreed(price: float, confirmed: list[Offer], reference: float) -> bool:
    least = reference * _AGREED_FLOOR_RATIO
    start = bisect_left(confirmed, max(price / _AGREEING_RATIO, least), key=_price)
    near = confirmed[start : bisect_right(confirmed, price * _AGREEING_RATIO, key=_price)]
    return price >= least and len(set(map(seller_of, near))) >= _AGREEING_SELLERS


def _cheapest_by_seller(rising: list[Offer]) -> dict[Hashable, float]:
    cheapest: dict[Hashable, float] = {}
    for offer in rising:
        cheapest.setdefault(seller_of(offer), _price(offer))
    return cheapest


def _once_per_copy(rising: list[Offer]) -> list[float]:
    last_counted: dict[Hashable, float] = {}
    prices = []
    for offer in rising:
        if _price(offer) > last_counted.get(seller_of(offer), 0) * _COPY_RATIO:
            last_counted[seller_of(offer)] = _price(offer)
            prices.append(_price(offer))
    return prices


def _price(offer: Offer) -> float:
    return offer.price or 0
