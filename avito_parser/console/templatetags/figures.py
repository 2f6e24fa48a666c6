"""How figures are shown. An unknown is blank, never 0."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from avito_parser.common.figures import dollars, money, percent, tenths, whole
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
register.filter("whole", whole)
register.filter("money", money)
register.filter("dollars", dollars)
register.filter("tenths", tenths)
register.filter("percent", percent)
register.filter("card_url", card_url)
register.filter("explain", explain)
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
