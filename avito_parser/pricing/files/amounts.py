"""A new amount, spelled as the old one was."""

import re
from decimal import Decimal

# What may stand between digits: a space, an apostrophe, a point or a comma. A feed may write the space as "&#160;".
_MARK = r"[^\S\r\n]|['’.,]|&#(?:32|160|8239|[xX]0*(?:20|[aA]0|202[fF]));"
# Digits with such marks between them, such as "1 500,00".
AMOUNT = rf"\d+(?:(?:{_MARK})\d+)*"
_POINT_OR_COMMA = (".", ",")
_KOPECK_PLACES = 2


def respell(text: str, old: Decimal, new: Decimal) -> str:
    """`text`, which reads as `old`, with its amount replaced. Its currency, spaces and decimal places stay."""
    return re.sub(AMOUNT, lambda found: _spelled_like(found[0], old, new), text, count=1)


def _spelled_like(amount: str, old: Decimal, new: Decimal) -> str:
    """`new` with the marks and decimal places of `amount`, which reads as `old`."""
    marks = re.findall(_MARK, amount)
    groups = re.split(_MARK, amount)
    # The comma of "1,500" is a decimal one only if the amount was not read as 1500.
    has_decimals = bool(marks) and marks[-1] in _POINT_OR_COMMA and int("".join(groups)) != old

    decimal_mark = "."
    places = 0
    if has_decimals:
        decimal_mark = marks.pop()
        places = len(groups[-1])
    if new % 1:
        places = _KOPECK_PLACES

    thousands_mark = marks[0] if marks else ""
    # With no decimals after it, "1,500" could be read as one and a half.
    if thousands_mark in _POINT_OR_COMMA and not has_decimals:
        thousands_mark = ""

    in_english = f"{new:,.{places}f}"
    return in_english.translate({ord(","): thousands_mark, ord("."): decimal_mark})
