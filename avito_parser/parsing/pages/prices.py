import re
from typing import TypedDict

from avito_parser.parsing.pages.markup import first_integer

_UNIT = re.compile(r"₽\s*((?:за|в) [^₽]{1,30}?)(?=\s*(?:[\d ]+₽|$))")


class PriceFields(TypedDict):
    price: int | None
    price_unit: str
    price_is_from: bool


def read_price(stated: str, shown: str) -> PriceFields:
    """`stated` is the number in the markup, where 0 means no price, and `shown` the text, as "2 150 ₽ за 2 шт."."""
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
    return price and price / pieces_in(unit)


def pieces_in(unit: str) -> int:
    """ "за 4 шт." is a price for four. How many a "комплект" holds is not said, so it counts as one."""
    count = re.fullmatch(r"за ([1-9]\d{0,3}) ?шт\w*\.?", unit)
    return int(count[1]) if count else 2 if unit == "за пару" else 1
