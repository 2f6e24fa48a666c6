"""A part's listings along the price, as spread.js draws them."""

from collections import defaultdict
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from avito_parser.articles.models import Article
from avito_parser.reports.reasons import VERDICTS, explain, verdict_of

_LONGEST_TEXT = 70


def price_spread(article: Article) -> dict[str, Any] | None:
    """None if no listing has a price."""
    points = defaultdict(list)
    for finding in article.findings.filter(piece_price__gt=0, is_own=False).order_by("piece_price", "id"):
        title, why = (
            Truncator(text).chars(_LONGEST_TEXT) for text in (finding.title, explain(finding.reason, finding.details))
        )
        points[verdict_of(finding)].append(
            {"id": finding.listing_id, "price": finding.piece_price, "title": title, "why": why}
        )
    rows = [
        {"name": name, "label": label, "points": points[name]} for name, label in VERDICTS.items() if name in points
    ]
    marks = [
        ("reference", _("Reference"), article.reference_price),
        ("floor", _("Floor"), article.floor_price),
        ("cost", _("Your cost"), article.cost),
    ]
    lines = [{"name": name, "label": label, "price": float(price)} for name, label, price in marks if price]
    return {"rows": rows, "lines": lines} if rows else None
