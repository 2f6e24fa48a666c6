"""A seller's prices against the other sellers' median, week by week.

A ratio is the seller's price for a part divided by that median. Both the part's ratios and the weeks' are chained back
from the latest, by changes that compare like with like.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from statistics import median
from typing import NamedTuple

from avito_parser.reports.part_searches import DEALER, Searched


class Week(NamedTuple):
    # Its Monday.
    week: date
    # -0.05 is 5% under the others.
    to_others: float
    # How many parts were searched that week, and had both this seller and another.
    parts: int


def weekly_ratios(seller: int, searches: Sequence[Searched]) -> dict[date, float]:
    """One part's, by each week's last search. They go back as far as our verdicts can be kept from moving them."""
    ratios: dict[date, float] = {}
    correction = 1.0
    for place in reversed(range(len(searches))):
        search = searches[place]
        if search.week not in ratios and (ratio := _ratio(seller, search)):
            ratios[search.week] = ratio * correction
        if search.unsure and (unsure := search.unsure - {DEALER}):
            now = _effect_of(unsure, seller, search)
            before = _effect_of(unsure, seller, searches[place - 1])
            if not (now and before):
                break
            correction *= now / before
    return ratios


def _ratio(seller: int, search: Searched, without: Collection[int] = ()) -> float | None:
    left_out = {seller, DEALER, *without}
    others = [price for other, price in search.prices.items() if other not in left_out]
    if seller in without or seller not in search.prices or not others:
        return None
    return search.prices[seller] / median(others)


def _effect_of(unsure: Collection[int], seller: int, search: Searched) -> float | None:
    """By what factor these sellers change the ratio. None if there is no ratio without them."""
    with_them = _ratio(seller, search)
    without_them = _ratio(seller, search, unsure)
    return with_them / without_them if with_them and without_them else None


def trend(parts: Sequence[Mapping[date, float]]) -> list[Week]:
    """The median of the parts' ratios, oldest first.

    A part keeps its ratio until it is searched again, and a week's step is taken over the parts that were known before
    it. So neither a part that joins nor the choice of parts searched that week moves the line.
    """
    latest: dict[int, float] = {}
    level = 1.0
    levels = []
    for week in sorted({week for ratios in parts for week in ratios}):
        searched = {part: ratios[week] for part, ratios in enumerate(parts) if week in ratios}
        if latest:
            level *= median(searched.get(part, ratio) for part, ratio in latest.items()) / median(latest.values())
        latest |= searched
        levels.append((week, level, len(searched)))
    if not levels:
        return []
    scale = median(latest.values()) / level
    # Adding 0 turns a rounded -0.0 into 0.0.
    return [Week(week, round(each * scale - 1, 4) + 0, count) for week, each, count in levels]
