"""Choosing among a shop's brands and offers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from avito_parser.common.part_numbers import normalize_number
from avito_parser.shops.pages.values import TO_ORDER, BrandLink, Offer
from avito_parser.shops.search.shop import SearchFailed

if TYPE_CHECKING:
    from avito_parser.shops.models import ShopOffer

KEPT_OFFERS = 10
Branded = TypeVar("Branded", Offer, BrandLink)
# Shops file these under one name.
_GROUPS = [
    set(group.split())
    for group in (
        "VAG VW VOLKSWAGEN AUDI SKODA SEAT",
        "HYUNDAI KIA MOBIS",
        "TOYOTA LEXUS",
        "NISSAN INFINITI",
        "GM OPEL CHEVROLET",
        "MERCEDES MB",
        "PSA PEUGEOT CITROEN",
        "BMW MINI",
    )
]
_COMMON_WORDS = {"PARTS", "AUTO", "FILTER", "MOTORS", "GROUP"}


def of_brand(brand: str, choices: Sequence[Branded]) -> Sequence[Branded]:
    """Those of the upload's brand, or all if it named none. Other brands' prices are no answer, so that fails."""
    if not (brand and choices):
        return choices
    exact = [each for each in choices if normalize_number(each.brand) == normalize_number(brand)]
    if chosen := exact or [each for each in choices if _names(each.brand) & _names(brand)]:
        return chosen
    raise SearchFailed(
        f"the shop has this number only under {', '.join(dict.fromkeys(each.brand for each in choices))}"
    )


def _names(brand: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", brand.upper())) - _COMMON_WORDS
    return words.union(*(group for group in _GROUPS if group & words))


def group_of(offer: "Offer | ShopOffer") -> tuple[bool, str, str]:
    return offer.is_analog, offer.brand.upper(), normalize_number(offer.article)


def cheapest(offers: Iterable[Offer], include_analogs: bool) -> list[Offer]:
    """The best ten of each brand and number, the searched part's before its analogs."""
    groups: dict[tuple[bool, str, str], list[Offer]] = defaultdict(list)
    for offer in offers:
        if offer.price and (include_analogs or not offer.is_analog):
            groups[group_of(offer)].append(offer)
    # Two brands' pages may list the same analog.
    return [offer for key in sorted(groups) for offer in sorted(dict.fromkeys(groups[key]), key=_merit)[:KEPT_OFFERS]]


def _merit(offer: Offer) -> tuple[Decimal, float, float]:
    """By price, then the larger quantity, then the sooner delivery. "Some" is more than none and less than one."""
    quantity = offer.quantity or 0
    stock = 0 if quantity == TO_ORDER else 0.5 if quantity < 0 else quantity
    return offer.price or Decimal(0), -stock, float("inf") if offer.deadline_days is None else offer.deadline_days
