"""Figures as text, for pages and notices alike. An unknown is blank, never 0."""

from decimal import ROUND_HALF_UP, Decimal

from django.utils.formats import number_format

_CENT = Decimal("0.01")
_TENTH = Decimal("0.1")


def whole(value: float | None) -> str:
    """A whole number with its thousands set apart. Halves round up, as in the charts and in Excel."""
    if value is None or value == "":
        return ""
    rounded = Decimal(value).to_integral_value(ROUND_HALF_UP)
    grouped = f"{rounded:z,f}"
    return grouped.replace(",", "\u00a0").replace("-", "−")


def money(value: float | None) -> str:
    """An amount with kopecks where there are any, as in the workbook."""
    if value is None or value == "":
        return ""
    exact = _rounded(value, _CENT)
    roubles, kopecks = divmod(abs(exact), 1)
    if not kopecks:
        return whole(value)
    sign = "−" if exact < 0 else ""
    fraction = number_format(kopecks, 2).removeprefix("0")
    return sign + whole(int(roubles)) + fraction


def dollars(value: float) -> str:
    """An amount in dollars and cents. One that would round to nothing is "<$0.01"."""
    if 0 < value < 0.005:
        return f"<${number_format(_CENT)}"
    return f"${number_format(_rounded(value, _CENT))}"


def _rounded(value: float, step: Decimal) -> Decimal:
    # Fifteen digits leave out a float's error, so that 2.675 rounds up.
    return Decimal(f"{value:.15g}").quantize(step, ROUND_HALF_UP)


def tenths(value: float | None) -> str:
    if value is None:
        return ""
    return number_format(_rounded(value, _TENTH), 1)


def percent(share: float | None, sign: str = "") -> str:
    """A share as a percentage, with `sign` before a positive one. Under 1% it has decimals, so as not to show as 0."""
    if share is None:
        return ""
    places = 0
    if 0.00005 <= abs(share) < 0.0005:
        places = 2
    elif 0.0005 <= abs(share) < 0.0095:
        places = 1
    step = Decimal(10) ** -places
    rounded = _rounded(share * 100, step)
    figure = number_format(abs(rounded), places)
    if rounded < 0:
        return f"−{figure}%"
    if rounded > 0:
        return f"{sign}{figure}%"
    return f"{figure}%"
