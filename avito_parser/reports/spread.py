"""A part's listings along the price, as spread.js draws them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from avito_parser.reports.listings import Listed
from avito_parser.reports.reasons import VERDICTS, explain, verdict_of

_LONGEST_TEXT = 70


def price_spread(row: Any, listings: Sequence[Listed]) -> dict[str, Any] | None:
    """Of one of the report's rows. None if no listing has a price."""
    points = defaultdict(list)
    priced = [each for each in listings if each.verdict.piece_price and not each.verdict.is_own]
    for record, verdict in sorted(priced, key=lambda each: each.verdict.piece_price or 0):
        title = Truncator(record["title"] or "").chars(_LONGEST_TEXT)
        why = Truncator(explain(verdict.reason, verdict.details)).chars(_LONGEST_TEXT)
        points[verdict_of(verdict)].append({"id": verdict.id, "price": verdict.piece_price, "title": title, "why": why})
    rows = [
        {"name": name, "label": label, "points": points[name]} for name, label in VERDICTS.items() if name in points
    ]
    marks = [
        ("reference", _("Reference"), row.reference_price),
        ("floor", _("Floor"), row.floor_price),
        ("cost", _("Your cost"), row.cost),
    ]
    lines = [{"name": name, "label": label, "price": float(price)} for name, label, price in marks if price]
    return {"rows": rows, "lines": lines} if rows else None
