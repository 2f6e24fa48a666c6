"""A new amount, spelled as the old one was."""

import re
from decimal import Decimal

# A feed may write the space between thousands as a character reference.
_BETWEEN_DIGITS = r"[^\S\r\n]|['’.,]|&#(?:32|160|8239|[xX]0*(?:20|[aA]0|202[fF]));"
AMOUNT = rf"\d+(?:(?:{_BETWEEN_DIGITS})\d+)*"


def respell(text: str, old: Decimal, new: Decimal) -> str:
    """`text`, which reads as `old`, with its amount replaced. Its currency, spaces and decimal places stay."""
    return re.sub(AMOUNT, lambda found: _spelled_like(found[0], old, new), text, count=1)


def _spelled_like(amount: str, old: Decimal, new: Decimal) -> str:
    pieces = re.split(f"({_BETWEEN_DIGITS})", amount)
    groups, marks = pieces[::2], pieces[1::2]
    has_decimals = bool(marks) and marks[-1] in (".", ",") and int("".join(groups)) != old
    decimal_mark = marks.pop() if has_decimals else "."
    places = len(groups[-1]) if has_decimals else 0
    if new % 1:
        places = 2
    thousands_mark = marks[0] if marks else ""
    # With no decimals after it, "1,500" could be read as one and a half.
    if thousands_mark in (".", ",") and not has_decimals:
        thousands_mark = ""
    return f"{new:,.{places}f}".translate({ord(","): thousands_mark, ord("."): decimal_mark})
