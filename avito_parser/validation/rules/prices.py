"""The price rule: what is far cheaper than the dearest offers is not the new, original part."""

from collections.abc import Hashable, Sequence
from statistics import fmean, median

from avito_parser.validation.rules.values import PASSED, Judgement, Offer

_OUTLIER_RATIO = 3
_BAIT_RATIO = 20
_WITNESSES = 3
# One seller's prices this close together are copies of one offer.
_COPY_RATIO = 1.02
_NAMELESS = ("", "пользователь", "продавец", "частное лицо", "компания")


def judge_prices(
    offers: Sequence[Offer], floor_ratio: float, least: int = 0
) -> tuple[dict[int, Judgement], float | None]:
    """A judgement for each offer, and the reference."""
    priced = sorted((offer for offer in offers if offer.price), key=_price)
    honest = _without_bait(priced)
    reference = reference_price(_once_per_copy(honest))
    judgements = {offer.id: Judgement(False, "no price", {"rule": "no_price"}) for offer in offers}
    for offer in priced[len(honest) :]:
        reason = f"price {offer.price:.0f} is over {_BAIT_RATIO} times every other seller's"
        judgements[offer.id] = Judgement(False, reason, {"rule": "bait_price"})
    for offer in honest:
        judgements[offer.id] = _against_floor(_price(offer), reference or 0, floor_ratio, least)
    return judgements, reference


def reference_price(prices: Sequence[float]) -> float | None:
    """The mean of the dearest fifth, without those far above its median."""
    dearest = sorted(prices, reverse=True)[: max(1, len(prices) // 5)]
    ceiling = _OUTLIER_RATIO * median(dearest) if dearest else 0
    return fmean(price for price in dearest if price <= ceiling) if dearest else None


def seller_of(offer: Offer) -> Hashable:
    """Listings that name no seller may each be somebody else's."""
    name = offer.seller.casefold()
    return offer.seller_id or (offer.id if name in _NAMELESS else name)


def _without_bait(rising: list[Offer]) -> list[Offer]:
    """The dearest seller's prices go if they are far above all the rest. Then the next seller's get the same look."""
    while rising:
        suspect = seller_of(rising[-1])
        others = [offer for offer in rising if seller_of(offer) != suspect]
        if len(set(map(seller_of, others))) < _WITNESSES or _price(rising[-1]) < _BAIT_RATIO * _price(others[-1]):
            break
        rising = [offer for offer in rising if _price(offer) < _BAIT_RATIO * _price(others[-1])]
    return rising


def _once_per_copy(rising: list[Offer]) -> list[float]:
    last_counted: dict[Hashable, float] = {}
    prices = []
    for offer in rising:
        if _price(offer) > last_counted.get(seller_of(offer), 0) * _COPY_RATIO:
            last_counted[seller_of(offer)] = _price(offer)
            prices.append(_price(offer))
    return prices


def _against_floor(price: float, reference: float, floor_ratio: float, least: int) -> Judgement:
    if price < least:
        return Judgement(
            False, f"price {price:.0f} is below the batch's least, {least}", {"rule": "least_price", "floor": least}
        )
    if price >= reference * floor_ratio:
        return PASSED
    reason = f"price {price:.0f} is below {floor_ratio:.0%} of the reference {reference:.0f}"
    return Judgement(False, reason, {"rule": "low_price", "floor": round(reference * floor_ratio)})


def _price(offer: Offer) -> float:
    return offer.price or 0
