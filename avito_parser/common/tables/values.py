"""Cell values that several imports share."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue

# A number that Excel rounded: "1,23E+11".
# The sign or the decimal mark tells Excel's work from part numbers such as 7E0145980.
_EXPONENT = re.compile(r"\d+(?:[.,]\d+)?[EeЕе]\+\d{1,3}|\d[.,]\d+[Ee]-?\d{2}|\d[Ee]-\d{2}")
# A date that Excel made of a number: "2024-01-02 00:00:00", "12.янв", "янв.12".
_DATE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\d\d?[.-][а-я]{3}|[а-я]{3}[.-]\d\d")
# What an amount is read without: spaces, apostrophes and the names of the rouble.
_CURRENCY = re.compile(r"[\s'’]|₽|руб(?:лей|ля|ль)?\.?|р\.?|rub|rur", re.IGNORECASE)
# The roubles, perhaps in thousands, and then the fraction: "1500", "1,500.50", "1.500,50".
_AMOUNT = re.compile(r"(\d{1,10}|\d{1,3}(?:,\d{3}){1,2}|\d{1,3}(?:\.\d{3}){1,2})(?:[.,](\d+))?")
# A mark that cannot stand between thousands: "12,5", "0.1234", "1234,567".
_DECIMALS = re.compile(r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,])|\d{4}([.,])\d")
# An amount whose mark may be either: "1,500".
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def refuse_if_ruined(value: str) -> None:
    """Raise BadValue if Excel has turned a code into a rounded number or a date."""
    if _EXPONENT.fullmatch(value):
        raise BadValue(_("ruined by Excel, which rounded it: format the column as text and type it again"))
    if _DATE.fullmatch(value):
        raise BadValue(_("ruined by Excel, which made it a date: format the column as text and type it again"))


def refuse_if_ambiguous(value: str, decimal_mark: str) -> None:
    """Raise BadValue for a figure such as "1,500", unless its mark is known to be the decimal one."""
    is_decimal = bool(decimal_mark) and decimal_mark in value
    if _AMBIGUOUS.fullmatch(value) and not is_decimal:
        raise BadValue(_("the mark may stand for thousands or for decimals: write it as 1500 or 1,50"))


def parse_money(value: str, decimal_mark: str = "") -> Decimal:
    """An amount in roubles, or BadValue. `decimal_mark` is the column's, where its other cells show it."""
    bare = _CURRENCY.sub("", unicodedata.normalize("NFKC", value))
    if _AMBIGUOUS.fullmatch(bare):
        refuse_if_ambiguous(bare, decimal_mark)
        return kopecks(bare.replace(",", "."))
    amount = _AMOUNT.fullmatch(bare)
    if not amount:
        raise BadValue(_("it is not an amount in roubles"))
    roubles = re.sub("[.,]", "", amount[1])
    fraction = amount[2] or "0"
    return kopecks(f"{roubles}.{fraction}")


def kopecks(amount: str | float) -> Decimal:
    """The amount in roubles, rounded to the kopeck."""
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def decimal_mark_of(values: Iterable[str]) -> str:
    """The decimal mark that a column's values show, or nothing if they show none or both."""
    marks = set()
    for value in values:
        if found := _DECIMALS.search(value):
            marks.add(found[1] or found[2])
    return marks.pop() if len(marks) == 1 else ""
