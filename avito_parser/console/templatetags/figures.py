"""How figures are shown. An unknown is blank, never 0."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any

from django import template
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.translation import gettext as _

from avito_parser.common.problems import in_words
from avito_parser.parsing.addresses import card_url
from avito_parser.reports.columns import (
    CHANGE,
    MONEY,
    PLAIN,
    ROW_OUTCOMES,
    TENTHS,
    TEXT,
    WHOLE,
    ReportColumn,
    confidence_of,
    outcome_in_market,
    problem_of,
    shop_note,
)
from avito_parser.reports.markets import MARKETS, is_lowest_to_order, is_of_another_market, other_markets
from avito_parser.reports.reasons import CHANGES, VERDICTS, caveats, explain, signal_in_words, verdict_of

register = template.Library()
register.filter("card_url", card_url)
register.filter("explain", explain)
register.filter("in_words", in_words)
register.filter("caveats", caveats)
register.filter("verdict", verdict_of)
register.filter("confidence", confidence_of)
register.filter("problem", problem_of)
register.filter("shop_note", shop_note)
register.filter("signal_in_words", signal_in_words)
register.filter("outcome_in_market", outcome_in_market)
register.filter("is_of_another_market", is_of_another_market)
register.filter("other_markets", other_markets)
register.filter("is_lowest_to_order", is_lowest_to_order)


@register.filter
def market_name(market: str) -> str:
    return str(MARKETS[market])


@register.filter
def market_badge(market: str) -> str:
    return format_html('<span class="badge market {}">{}</span>', market, MARKETS[market])


@register.filter
def outcome_name(outcome: str) -> str:
    return str(ROW_OUTCOMES[outcome])


@register.filter
def change_name(kind: str) -> str:
    return str(CHANGES[kind])


@register.filter
def verdict_name(verdict: str) -> str:
    return str(VERDICTS[verdict])


@register.filter
def whole(value: float | None) -> str:
    """Halves round up, as in the charts and in Excel."""
    if value is None or value == "":
        return ""
    return f"{Decimal(value).to_integral_value(ROUND_HALF_UP):z,f}".replace(",", "\u00a0").replace("-", "−")


@register.filter
def money(value: float | None) -> str:
    """With kopecks where there are any, as in the workbook."""
    if value is None or value == "" or (exact := _rounded(value, "0.01")) == int(exact):
        return whole(value)
    return f"{'−' * (exact < 0)}{whole(int(abs(exact)))}{number_format(abs(exact) % 1, 2)[1:]}"


@register.filter
def dollars(value: float) -> str:
    """A little is not nothing."""
    return f"<${number_format(Decimal('0.01'))}" if 0 < value < 0.005 else f"${number_format(_rounded(value, '0.01'))}"


def _rounded(value: float, step: str) -> Decimal:
    return Decimal(f"{value:.15g}").quantize(Decimal(step), ROUND_HALF_UP)


@register.filter
def tenths(value: float | None) -> str:
    return "" if value is None else number_format(_rounded(value, "0.1"), 1)


@register.filter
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


_SHOWN: dict[str, Callable[[Any], str]] = {
    WHOLE: whole,
    MONEY: money,
    TENTHS: tenths,
    CHANGE: partial(percent, sign="+"),
}


@register.filter
def figure(row: Any, column: ReportColumn) -> str:
    value = column.cell(row)
    return "" if value is None else _SHOWN.get(column.format, str)(value)


@register.filter
def alignment(column: ReportColumn) -> str:
    return "text" if column.format in (TEXT, PLAIN) else "figure"


@register.filter
def roughly(duration: timedelta | None) -> str:
    if duration is None:
        return ""
    minutes = max(1, round(duration / timedelta(minutes=1)))
    if minutes < 100:
        return _("%d min") % minutes
    return _("%d h") % round(minutes / 60) if minutes < 72 * 60 else _("%d days") % round(minutes / 60 / 24)


@register.filter
def age(moment: datetime | None) -> str:
    return _("%s ago") % roughly(timezone.now() - moment) if moment else ""
