"""The price rule: what is far cheaper than the dearest offers is not the new, original part."""

from collections.abc import Sequence
from statistics import fmean, median

from avito_parser.validation.rules.values import PASSED, Judgement, Offer, rejection

_OUTLIER_RATIO = 3


def reference_price(prices: Sequence[float]) -> float | None:
    """The mean of the dearest fifth, without those far above its median."""
    dearest = sorted(prices, reverse=True)[: max(1, len(prices) // 5)]
    return fmean(price for price in dearest if price <= _OUTLIER_RATIO * median(dearest)) if dearest else None


def judge_prices(offers: Sequence[Offer], floor_ratio: float) -> tuple[dict[int, Judgement], float | None]:
    """A judgement for each offer, and the reference."""
    reference = reference_price([offer.price for offer in offers if offer.price])
    return {offer.id: _judge(offer.price, reference or 0, floor_ratio) for offer in offers}, reference


def _judge(price: int | None, reference: float, floor_ratio: float) -> Judgement:
    if not price:
        return rejection("no_price", "no price")
    if price < reference * floor_ratio:
        reason = f"price {price} is below {floor_ratio:.0%} of the reference {reference:.0f}"
        return rejection("low_price", reason, price=price, reference=reference)
    return PASSED
