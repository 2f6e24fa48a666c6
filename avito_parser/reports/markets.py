"""The three markets of one of the report's rows, in words and in figures."""

from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy, pgettext_lazy

from avito_parser.common.markets import Market
from avito_parser.parsing.addresses import card_url
from avito_parser.validation.verdicts import Verdict

MARKETS: dict[str, Any] = {
    Market.NEW.value: pgettext_lazy("market", "new"),
    Market.ANALOG.value: pgettext_lazy("market", "analog"),
    Market.USED.value: pgettext_lazy("market", "used"),
}
# What is said of a part that has no offer in its own market.
NONE_FOUND: dict[str, Any] = {
    Market.NEW.value: gettext_lazy("No original found"),
    Market.ANALOG.value: gettext_lazy("No analog found"),
    Market.USED.value: gettext_lazy("No used part found"),
}


class Offers(NamedTuple):
    """One market's figures. None is unknown."""

    lowest: float | None
    median: float | None
    sellers: int | None
    cheapest_url: str | None


def offers_by_market(row: Any) -> dict[str, Offers]:
    return {market: _offers(row, market) for market in MARKETS}


def _offers(row: Any, market: str) -> Offers:
    listing_id = getattr(row, f"{market}_cheapest_listing")
    return Offers(
        lowest=getattr(row, f"{market}_lowest"),
        median=getattr(row, f"{market}_median"),
        sellers=getattr(row, f"{market}_sellers"),
        cheapest_url=card_url(listing_id) if listing_id else None,
    )


def other_markets(row: Any) -> dict[str, Offers]:
    """The markets that have a price, other than the row's own."""
    others = {}
    for market, offers in offers_by_market(row).items():
        if offers.lowest and market != row.market:
            others[market] = offers
    return others


def is_of_another_market(verdict: Verdict, own_market: str) -> bool:
    """Whether the listing counts in the figures of a market that is not the part's."""
    if not verdict.market or verdict.market == own_market:
        return False
    return bool(verdict.is_offer_in(verdict.market))


def is_lowest_to_order(row: Any) -> bool:
    return row.lowest is not None and row.lowest != row.lowest_in_stock
