"""Cell values that several imports share."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

from avito_parser.common.tables.report import BadValue

# The sign or the decimal mark tells Excel's work from part numbers such as 7E0145980.
_EXPONENT = re.compile(r"\d+(?:[.,]\d+)?[EeЕе]\+\d{1,3}|\d[.,]\d+[Ee]-?\d{2}|\d[Ee]-\d{2}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\d\d?[.-][а-я]{3}|[а-я]{3}[.-]\d\d")
_CURRENCY = re.compile(r"[\s'’]|₽|руб(?:лей|ля|ль)?\.?|р\.?|rub|rur", re.IGNORECASE)
_AMOUNT = re.compile(r"(\d{1,10}|\d{1,3}(?:,\d{3}){1,2}|\d{1,3}(?:\.\d{3}){1,2})(?:[.,](\d+))?")
_DECIMALS = re.compile(r"\d([.,])(?:\d\d?|\d{4,})(?![\d.,])|\d{4}([.,])\d")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def refuse_if_ruined(value: str) -> None:
    if _EXPONENT.fullmatch(value):
        raise BadValue(_("ruined by Excel, which rounded it: format the column as text and type it again"))
    if _DATE.fullmatch(value):
        raise BadValue(_("ruined by Excel, which made it a date: format the column as text and type it again"))


def parse_money(value: str, decimal_mark: str = "") -> Decimal:
    """`decimal_mark` is the column's, where its other cells show it."""
    bare = _CURRENCY.sub("", unicodedata.normalize("NFKC", value))
    if _AMBIGUOUS.fullmatch(bare):
        if decimal_mark and decimal_mark in bare:
            return kopecks(bare.replace(",", "."))
        raise BadValue(_("the mark may stand for thousands or for decimals: write it as 1500 or 1,50"))
    amount = _AMOUNT.fullmatch(bare)
    if not amount:
        raise BadValue(_("it is not an amount in roubles"))
    return kopecks(f"{re.sub('[.,]', '', amount[1])}.{amount[2] or 0}")


def kopecks(amount: str | float) -> Decimal:
    return Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP)


def decimal_mark_of(values: Iterable[str]) -> str:
    marks = {found[1] or found[2] for value in values if (found := _DECIMALS.search(value))}
    return marks.pop() if len(marks) == 1 else ""
