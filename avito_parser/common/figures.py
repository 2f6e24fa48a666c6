"""Figures as text, for pages and notices alike. An unknown is blank, never 0."""

from decimal import ROUND_HALF_UP, Decimal

from django.utils.formats import number_format


def whole(value: float | None) -> str:
    """Halves round up, as in the charts and in Excel."""
    if value is None or value == "":
        return ""
    return f"{Decimal(value).to_integral_value(ROUND_HALF_UP):z,f}".replace(",", "\u00a0").replace("-", "−")


def money(value: float | None) -> str:
    """With kopecks where there are any, as in the workbook."""
    if value is None or value == "" or (exact := _rounded(value, "0.01")) == int(exact):
        return whole(value)
    return f"{'−' * (exact < 0)}{whole(int(abs(exact)))}{number_format(abs(exact) % 1, 2)[1:]}"


def dollars(value: float) -> str:
    """A little is not nothing."""
    return f"<${number_format(Decimal('0.01'))}" if 0 < value < 0.005 else f"${number_format(_rounded(value, '0.01'))}"


def _rounded(value: float, step: str) -> Decimal:
    return Decimal(f"{value:.15g}").quantize(Decimal(step), ROUND_HALF_UP)


def tenths(value: float | None) -> str:
    return "" if value is None else number_format(_rounded(value, "0.1"), 1)


def percent(share: float | None, sign: str = "") -> str:
    """Under one percent it has decimals, since a little is not nothing."""
    if share is None:
        return ""
    places = 0
    if 0.00005 <= abs(share) < 0.0095:
        places = 1 if abs(share) >= 0.0005 else 2
    rounded = _rounded(share * 100, str(10**-places))
    mark = "−" if rounded < 0 else sign * (rounded > 0)
    return f"{mark}{number_format(abs(rounded), places)}%"
