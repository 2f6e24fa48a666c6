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
    """Of one of the report's rows. None if no listing has a price."""
    points = defaultdict(list)
    priced = [each for each in listings if each.verdict.piece_price and not each.verdict.is_own]
    for record, verdict in sorted(priced, key=lambda each: each.verdict.piece_price or 0):
        title = Truncator(record["title"] or "").chars(_LONGEST_TEXT)
        why = Truncator(explain(verdict.reason, verdict.details)).chars(_LONGEST_TEXT)
        point = {"id": verdict.id, "price": verdict.piece_price, "title": title, "why": why}
        points[_row_name(verdict, row.market)].append(point | {"isToOrder": verdict.is_to_order})
    labels = VERDICTS | MARKETS
    rows = [{"name": name, "label": label, "points": points[name]} for name, label in labels.items() if name in points]
    marks = [
        ("reference", _("Reference"), row.reference_price),
        ("floor", _("Floor"), row.floor_price),
        ("cost", _("Your cost"), row.cost),
    ]
    lines = [{"name": name, "label": label, "price": float(price)} for name, label, price in marks if price]
    has_to_order = any(each.verdict.is_to_order for each in priced)
    return {"rows": rows, "lines": lines, "has_to_order": has_to_order} if rows else None


def _row_name(verdict: Verdict, own_market: str) -> str:
    """An offer of another market stands in that market's row, and any other listing in its verdict's."""
    if verdict.market and is_of_another_market(verdict, own_market):
        return verdict.market
    return verdict_of(verdict)
