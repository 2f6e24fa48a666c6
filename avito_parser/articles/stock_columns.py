"""Which column of a price list holds the stock, or which ones add up to it."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from avito_parser.articles.column_scores import CLOSE_SCORE, PLAIN_WEIGHT, Column, Scores, best_first
from avito_parser.articles.stock import is_total, may_count_something_else, qualifiers


class StockColumn(NamedTuple):
    """The column that is read as the stock, if any, and what the dealer should check about it."""

    column: Column | None
    # "summed_stock" where the other warehouses' columns are added to it.
    role: str = "stock"
    doubt: str = ""


def find_stock(scores: Scores, warehouses: Sequence[Column], may_sum: bool) -> StockColumn:
    """A column of totals if there is one, or else the sum of the warehouses, or else the best column."""
    unclear = [column for column in scores if may_count_something_else(column.heading)]
    ranked = [column for column in best_first(scores) if column not in unclear]
    if not ranked:
        if not unclear:
            return StockColumn(None)
        doubt = _("%s is not read as the stock: it may count something else") % unclear[0].label
        return StockColumn(None, doubt=doubt)

    counted = [column for column in ranked if column.values.amounts]
    for column in counted:
        if is_total(column.heading):
            return StockColumn(column)

    # Beside the warehouses' own columns, a plain "Остаток" is their total.
    plain = [column for column in counted if column not in warehouses and column.meaning.weight >= PLAIN_WEIGHT]
    best = (plain or ranked)[0]
    if len(warehouses) > 1:
        if may_sum and not plain:
            return StockColumn(warehouses[0], role="summed_stock")
        return StockColumn(best)

    for column in counted:
        if column is not best and scores[column] >= CLOSE_SCORE * scores[best]:
            labels = {"one": best.label, "other": column.label}
            return StockColumn(best, doubt=_("the stock is read from %(one)s, but may be in %(other)s") % labels)
    return StockColumn(best)


def warehouses_among(columns: Sequence[Column], headings: Sequence[str]) -> list[Column]:
    """The columns that each hold one warehouse's stock. `headings` are those of the whole sheet."""
    warehouses = []
    for column in columns:
        if column.meaning.role != "stock":
            continue
        if is_total(column.heading) or may_count_something_else(column.heading):
            continue
        if qualifiers(column.heading) or headings.count(column.heading) > 1:
            warehouses.append(column)
    return warehouses
