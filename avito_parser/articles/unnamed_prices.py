"""Which of several columns of prices may be the cost, told by their arithmetic where no heading tells."""

from collections.abc import Sequence
from math import isclose
from statistics import median

from avito_parser.articles.column_values import Values

_MOST_MARKUP = 3
# Dealers round their prices, so a markup is never quite the same.
_MARKUP_DRIFT = 0.12
_ROUNDING = 0.002
# The share of the rows on which a rule must hold.
_MOST_ROWS = 0.8


def is_line_total(total: Values, prices: Sequence[Values], columns: Sequence[Values]) -> bool:
    """Whether it is one of the prices times another column."""
    for price in prices:
        for count in columns:
            are_three_columns = len({total, price, count}) == 3
            if are_three_columns and _is_product(total, price, count):
                return True
    return False


def is_marked_up(dearer: Values, cheaper: Values) -> bool:
    """Whether the one column is the other with a steady markup."""
    ratios = _ratios(dearer, cheaper)
    return _is_steady(ratios) and 1 < median(ratios) <= _MOST_MARKUP


def are_rivals(one: Values, other: Values) -> bool:
    """Whether both read as prices of the same parts: of a like size, or in step, as two currencies are."""
    ratios = _ratios(one, other)
    if not ratios:
        return False
    are_of_a_size = 1 / _MOST_MARKUP <= median(ratios) <= _MOST_MARKUP
    return are_of_a_size or _is_steady(ratios)


def _is_product(total: Values, price: Values, count: Values) -> bool:
    all_rows = zip(total.figures, price.figures, count.figures, strict=True)
    rows = [figures for figures in all_rows if all(figures)]
    matches = 0
    has_multiples = False
    for amount, unit_price, pieces in rows:
        if isclose(amount, unit_price * pieces, rel_tol=_ROUNDING):
            matches += 1
        if pieces > 1:
            has_multiples = True
    return has_multiples and matches >= _MOST_ROWS * len(rows)


def _ratios(one: Values, other: Values) -> list[float]:
    pairs = zip(one.figures, other.figures, strict=True)
    return [left / right for left, right in pairs if left and right]


def _is_steady(ratios: Sequence[float]) -> bool:
    if len(ratios) < 2:
        return False
    usual = median(ratios)
    near_usual = [ratio for ratio in ratios if isclose(ratio, usual, rel_tol=_MARKUP_DRIFT)]
    return len(near_usual) >= _MOST_ROWS * len(ratios)
