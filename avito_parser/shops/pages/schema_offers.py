"""The offers of a schema.org product: each price, with its currency, stock and condition."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from avito_parser.shops.pages.fields import whole
from avito_parser.shops.pages.microdata import SHOWN_CURRENCY, SHOWN_STOCK
from avito_parser.shops.pages.prices import currency_of, exact_price, in_roubles_if_both, merit, written_price
from avito_parser.shops.pages.schema_graph import Graph, first_code, first_text, shown
from avito_parser.shops.pages.structured import Item, text
from avito_parser.shops.pages.wording import condition_of, stated_stock

_PRICE_KEYS = ("price", "lowprice", "minprice")
# A number with one point, such as "1 299.50" or "$299.000".
_WITH_DECIMAL_POINT = re.compile(r"[$£]? ?(\d[\d ]*\.\d+) ?[$£]?")


@dataclass(frozen=True)
class SchemaOffer:
    """One way to buy a product, in one currency."""

    price: Decimal | None = None
    currency: str | None = None
    url: str | None = None
    sku: str | None = None
    available: bool | None = None
    mpn: str | None = None
    brand: str | None = None
    condition: str | None = None


def offers_of(graph: Graph, product: Item) -> list[SchemaOffer]:
    """The product's own offers, and then those of its variants."""
    offers: list[SchemaOffer] = []
    for holder in [product, *graph.children(product, "hasvariant")]:
        variant = {} if holder is product else holder
        # With no offer, the price may stand on the product itself.
        for outer in graph.children(holder, "offers") or [holder]:
            offers += _unpacked(graph, outer, variant)
    return offers


def best_offer(offers: list[SchemaOffer]) -> SchemaOffer:
    """The offer to go by: of those with the most merit, new before used, and then the cheapest."""
    return min(offers, key=_rank, default=SchemaOffer())


def _rank(offer: SchemaOffer) -> tuple[Any, ...]:
    offer_merit = merit(offer.price, offer.currency, offer.available)
    return offer_merit, offer.condition == "used", offer.price or 0


def _unpacked(graph: Graph, outer: Item, variant: Item) -> list[SchemaOffer]:
    """What an offer comes to. An aggregate offer has others inside it."""
    inner: list[SchemaOffer] = []
    for offer in graph.children(outer, "offers"):
        inner += _in_each_currency(graph, offer, outer, variant)
    if any(offer.price for offer in inner):
        # The aggregate's own lowest price may be that of an offer that is sold out.
        return inner
    own = list(_in_each_currency(graph, outer, outer, variant))
    return own + inner


def _in_each_currency(graph: Graph, offer: Item, outer: Item, variant: Item) -> Iterator[SchemaOffer]:
    """An offer, once for each of its currencies. `outer` is the aggregate around it, or the offer itself."""
    described = [offer, *graph.children(offer, "itemoffered"), variant]
    condition = first_text([*described, outer], "itemcondition")
    name = first_text(described, "name")
    for currency, price in _prices_by_currency(graph, offer, outer).items():
        yield SchemaOffer(
            price=price,
            currency=currency,
            url=graph.url(offer),
            sku=first_code(described, "sku"),
            mpn=first_code(described, "mpn"),
            brand=graph.brand(variant),
            condition=condition_of(condition, name),
            available=_is_in_stock(graph, offer, outer),
        )


def _prices_by_currency(graph: Graph, offer: Item, outer: Item) -> dict[str | None, Decimal | None]:
    """The first price in each currency. The offer's own comes before those of its price specifications."""
    priced = [offer, *_price_specifications(graph, offer)]
    usual_currency = _declared_currency([*priced, outer])
    prices: dict[str | None, Decimal | None] = {}
    for item in priced:
        declared = _declared_currency([item]) or usual_currency
        currency = _currency_of_price(item, declared)
        if not prices.get(currency):
            prices[currency] = _first_price(item, currency)
    return prices


def _price_specifications(graph: Graph, offer: Item) -> list[Item]:
    """An offer's price specifications that are not struck out, with the list prices last."""
    specifications = graph.children(offer, "pricespecification")
    standing = [item for item in specifications if "strikethrough" not in _price_type(item)]
    return sorted(standing, key=_is_list_price)


def _is_list_price(specification: Item) -> bool:
    """Whether it has a type other than the sale price. All such types are list prices of some kind."""
    price_type = _price_type(specification)
    return bool(price_type) and "saleprice" not in price_type


def _price_type(specification: Item) -> str:
    return text(specification.get("pricetype")).lower()


def _declared_currency(items: list[Item]) -> str | None:
    """The first currency that any of the items declares."""
    for item in items:
        declared = text(item.get("pricecurrency"))
        if currency := currency_of(declared):
            return currency
    return None


def _currency_of_price(item: Item, declared: str | None) -> str | None:
    """The currency that a price is really in.

    A sign in the price itself outweighs declared roubles, since templates declare them for every price.
    """
    written = text([item.get(key) for key in _PRICE_KEYS])
    written = in_roubles_if_both(written)
    # With the 0, three letters in place of a price are not taken for a currency's code.
    signed = currency_of(f"{written} 0")
    if declared not in ("RUB", None) and signed != "RUB":
        return declared
    return signed or declared or currency_of(shown(item, SHOWN_CURRENCY))


def _first_price(item: Item, currency: str | None) -> Decimal | None:
    for key in _PRICE_KEYS:
        if price := _price(item.get(key), currency):
            return price
    return None


def _price(value: Any, currency: str | None) -> Decimal | None:
    """The price in a JSON number or a text.

    In schema.org a lone point is decimal, so 299.000 is 299. But "7.300 руб." was written for people.
    """
    if isinstance(value, Decimal):
        return exact_price(str(value))
    written = in_roubles_if_both(text(value))
    if decimal := _WITH_DECIMAL_POINT.fullmatch(written):
        return exact_price(decimal[1].replace(" ", ""))
    return written_price(written, currency)


def _is_in_stock(graph: Graph, offer: Item, outer: Item) -> bool | None:
    levels = [level.get("value") for level in graph.children(offer, "inventorylevel")]
    count = text(levels or offer.get("inventorylevel"))
    if whole(count) == 0:
        return False
    statements = [offer.get("availability"), outer.get("availability"), shown(offer, SHOWN_STOCK)]
    return stated_stock(text(statements))
