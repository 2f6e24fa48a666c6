"""A listing's price, and what it comes to for one piece."""

import re
from typing import TypedDict

from avito_parser.parsing.pages.markup import first_integer

# What follows the rouble sign, up to the end or to a second price: "за 2 шт." in "2 150 ₽ за 2 шт.".
_UNIT = re.compile(r"₽\s*((?:за|в) [^₽]{1,30}?)(?=\s*(?:[\d ]+₽|$))")
# "за 4 шт.", "за 2 штуки".
_PIECES = re.compile(r"за ([1-9]\d{0,3}) ?шт\w*\.?")


class PriceFields(TypedDict):
    price: int | None
    price_unit: str
    price_is_from: bool


def read_price(stated: str, shown: str) -> PriceFields:
    """The price, its unit, and whether it is only a "from" price.

    `stated` is the number in the markup, where 0 means no price, and `shown` the text, as "2 150 ₽ за 2 шт.".
    """
    price = first_integer(stated)
    if price is None:
        price = first_integer(shown)
    unit = _UNIT.search(shown)
    return {
        "price": price or None,
        "price_unit": unit[1] if unit else "",
        "price_is_from": shown.lower().startswith("от "),
    }


def price_of_one(price: int | None, unit: str) -> float | None:
    if not price:
        return price
    return price / pieces_in(unit)


def pieces_in(unit: str) -> int:
    """How many pieces a price is for. How many a "комплект" holds is not said, so it counts as one."""
    if count := _PIECES.fullmatch(unit):
        return int(count[1])
    if unit == "за пару":
        return 2
    return 1
