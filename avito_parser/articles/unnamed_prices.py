"""Which of several columns of prices may be the cost, told by their arithmetic where no heading tells."""

from collections.abc import Sequence
from math import isclose
from statistics import median

from avito_parser.articles.column_values import Values

_MOST_MARKUP = 3
# Dealers round their prices, so a markup is never quite the same.
_MARKUP_DRIFT = 0.12
_MOST_ROWS = 0.8


def is_line_total(total: Values, prices: Sequence[Values], columns: Sequence[Values]) -> bool:
    """Whether it is one of the prices times another column."""
    factors = ((price, count) for price in prices for count in columns if len({total, price, count}) == 3)
    return any(_is_product(total, price, count) for price, count in factors)


def is_marked_up(dearer: Values, cheaper: Values) -> bool:
    ratios = _ratios(dearer, cheaper)
    return _is_steady(ratios) and 1 < median(ratios) <= _MOST_MARKUP


def are_rivals(one: Values, other: Values) -> bool:
    """Whether both read as prices of the same parts: of a like size, or in step, as two currencies are."""
    ratios = _ratios(one, other)
    return bool(ratios) and (_is_steady(ratios) or 1 / _MOST_MARKUP <= median(ratios) <= _MOST_MARKUP)


def _is_product(total: Values, price: Values, count: Values) -> bool:
    rows = [row for row in zip(total.figures, price.figures, count.figures, strict=True) if all(row)]
    matches = sum(isclose(whole, each * times, rel_tol=0.002) for whole, each, times in rows)
    return any(times > 1 for _whole, _each, times in rows) and matches >= _MOST_ROWS * len(rows)


def _ratios(one: Values, other: Values) -> list[float]:
    return [left / right for left, right in zip(one.figures, other.figures, strict=True) if left and right]


def _is_steady(ratios: Sequence[float]) -> bool:
    if len(ratios) < 2:
        return False
    usual = median(ratios)
    return sum(isclose(ratio, usual, rel_tol=_MARKUP_DRIFT) for ratio in ratios) >= _MOST_ROWS * len(ratios)
