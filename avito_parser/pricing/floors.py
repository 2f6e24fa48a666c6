"""The floor of one row, for a typed price. `pricing.suggestions` holds a suggestion to the same one."""

from decimal import Decimal
from math import ceil
from typing import Any

from avito_parser.pricing.rules import Rules


def floor_of(row: Any, rules: Rules) -> int | None:
    """The least price that the row's rule allows. The row is a report's, with `baseline` added."""
    rule = rules.by_brand.get(row.part.brand_key, rules.general)
    if row.cost:
        margin_percent = Decimal(str(rule.margin_percent))
        with_percent = row.cost * (100 + margin_percent) / 100
        with_roubles = row.cost + rule.margin_roubles
        return ceil(max(with_percent, with_roubles))
    if not row.baseline or rule.drop_percent is None:
        return None
    drop_percent = Decimal(str(rule.drop_percent))
    return ceil(row.baseline * (100 - drop_percent) / 100)
