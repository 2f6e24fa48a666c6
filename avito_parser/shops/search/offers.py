"""Choosing among a shop's brands and offers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from avito_parser.common.part_numbers import normalize_number, number_key
from avito_parser.common.problem_codes import Code
from avito_parser.common.problems import Problem
from avito_parser.shops.brands import loaded_brands
from avito_parser.shops.pages.values import TO_ORDER, BrandLink, Offer
from avito_parser.shops.search.shop import SearchFailed

if TYPE_CHECKING:
    from avito_parser.shops.models import ShopOffer

KEPT_OFFERS = 10
Branded = TypeVar("Branded", Offer, BrandLink)


def of_brand(brand: str, choices: Sequence[Branded]) -> Sequence[Branded]:
    """Those of the upload's brand, or all if it named none. Other brands' prices are no answer, so that fails."""
    chosen = [each for each in choices if loaded_brands().same(brand, each.brand) is not False]
    if chosen or not choices:
        return chosen
    others = ", ".join(dict.fromkeys(each.brand for each in choices))
    raise SearchFailed(Problem(Code.ONLY_OTHER_BRANDS, others))


def with_analogs_marked(number: str, brand: str, offers: Iterable[Offer]) -> list[Offer]:
    """The offers with every other part's marked as an analog, which the shop does not always do.

    A part that is among the searched ones is left out where another brand's page lists it as an analog.
    """
    marked = [replace(each, is_analog=True) if _is_another_part(number, brand, each) else each for each in offers]
    searched = {_part_of(each) for each in marked if not each.is_analog}
    return [each for each in marked if not (each.is_analog and _part_of(each) in searched)]


def _is_another_part(number: str, brand: str, offer: Offer) -> bool:
    if loaded_brands().same(brand, offer.brand) is False:
        return True
    is_number_shown = bool(offer.article) and "*" not in offer.article
    return is_number_shown and number_key(offer.article) != number_key(number)


def _part_of(offer: "Offer | ShopOffer") -> tuple[str, str]:
    return offer.brand.upper(), normalize_number(offer.article)


def arrives_within(deadline_days: int | None, days: int | None) -> bool:
    return days is None or (deadline_days is not None and deadline_days <= days)


def group_of(offer: "Offer | ShopOffer") -> tuple[bool, str, str]:
    return offer.is_analog, *_part_of(offer)


def cheapest(offers: Iterable[Offer], include_analogs: bool, days: int | None = None) -> list[Offer]:
    """The best ten in stock of each brand and number, the searched part's before its analogs.

    With `days`, later ones only fill the places that are left, and all the analogs together get ten.
    """
    groups: dict[tuple[bool, str, str], list[Offer]] = defaultdict(list)
    # Two brands' pages may list the same analog.
    wanted = dict.fromkeys(each for each in offers if each.price and each.quantity != 0)
    for offer in sorted(wanted, key=lambda each: (not arrives_within(each.deadline_days, days), _merit(each))):
        if include_analogs or not offer.is_analog:
            groups[(True, "", "") if offer.is_analog and days is not None else group_of(offer)].append(offer)
    return sorted((offer for group in groups.values() for offer in group[:KEPT_OFFERS]), key=group_of)


def _merit(offer: Offer) -> tuple[Decimal, float, float]:
    """By price, then the larger quantity, then the sooner delivery. "Some" is more than none and less than one."""
    quantity = offer.quantity or 0
    stock = 0 if quantity == TO_ORDER else 0.5 if quantity < 0 else quantity
    return offer.price or Decimal(0), -stock, float("inf") if offer.deadline_days is None else offer.deadline_days
