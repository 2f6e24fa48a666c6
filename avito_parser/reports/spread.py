"""A part's listings along the price, as spread.js draws them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from avito_parser.reports.listings import Listed
from avito_parser.reports.markets import MARKETS, is_of_another_market
from avito_parser.reports.reasons import VERDICTS, explain, verdict_of
from avito_parser.validation.verdicts import Verdict

_LONGEST_TEXT = 70


def price_spread(row: Any, listings: Sequence[Listed]) -> dict[str, Any] | None:
    """The chart of one of the report's rows: rows of points, and lines across them. None if no listing has a price."""
    priced = [listing for listing in listings if _is_drawn(listing.verdict)]
    priced.sort(key=lambda listing: listing.verdict.piece_price or 0)
    points = defaultdict(list)
    for listing in priced:
        name = _row_name(listing.verdict, row.market)
        points[name].append(_point(listing))

    chart_rows = []
    for name, label in (VERDICTS | MARKETS).items():
        if name in points:
            chart_rows.append({"name": name, "label": label, "points": points[name]})
    if not chart_rows:
        return None
    has_to_order = any(listing.verdict.is_to_order for listing in priced)
    return {"rows": chart_rows, "lines": _lines(row), "has_to_order": has_to_order}


def _is_drawn(verdict: Verdict) -> bool:
    return bool(verdict.piece_price) and not verdict.is_own


def _point(listing: Listed) -> dict[str, Any]:
    verdict = listing.verdict
    title = listing.record["title"] or ""
    why = explain(verdict.reason, verdict.details)
    return {
        "id": verdict.id,
        "price": verdict.piece_price,
        "title": Truncator(title).chars(_LONGEST_TEXT),
        "why": Truncator(why).chars(_LONGEST_TEXT),
        "isToOrder": verdict.is_to_order,
    }


def _lines(row: Any) -> list[dict[str, Any]]:
    """The prices that are marked across the chart, where the row has them."""
    marks = [
        ("reference", _("Reference"), row.reference_price),
        ("floor", _("Floor"), row.floor_price),
        ("cost", _("Your cost"), row.cost),
    ]
    lines = []
    for name, label, price in marks:
        if price:
            lines.append({"name": name, "label": label, "price": float(price)})
    return lines


def _row_name(verdict: Verdict, own_market: str) -> str:
    """An offer of another market stands in that market's row, and any other listing in its verdict's."""
    if verdict.market and is_of_another_market(verdict, own_market):
        return verdict.market
    return verdict_of(verdict)
