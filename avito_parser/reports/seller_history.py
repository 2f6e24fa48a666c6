"""What the stored searches tell of sellers: one pass over their parts, for one seller or for all."""

from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from avito_parser.common.chunks import chunked
from avito_parser.fleet import database
from avito_parser.reports.following import CutCount, falls_in
from avito_parser.reports.part_searches import DEALER, searches_of
from avito_parser.reports.price_trend import trend, weekly_ratios

WEEKS = 26
# A seller's history rests on at most this many parts, their dearest.
MOST_PARTS = 200
# Where there is no history, as in a batch, which is a record of one time.
NO_HISTORY = dict.fromkeys(("history_parts", "price_history", "following", "following_you"))


@dataclass(slots=True)
class _Gathered:
    """What has been gathered of one seller, part by part."""

    all_cuts: CutCount
    dealers_cuts: CutCount
    # For each part, its weeks as ordinals and its ratios. As dictionaries, all sellers' would take hundreds of MB.
    ratios: list[tuple[Sequence[int], Sequence[float]]] = field(default_factory=list)

    def add_ratios(self, ratios: Mapping[date, float]) -> None:
        weeks = array("i", map(date.toordinal, ratios))
        self.ratios.append((weeks, array("d", ratios.values())))

    def summary(self) -> dict[str, Any]:
        parts = []
        for ordinals, ratios in self.ratios:
            weeks = map(date.fromordinal, ordinals)
            parts.append(dict(zip(weeks, ratios, strict=True)))
        price_history = []
        for point in trend(parts):
            price_history.append(point._asdict() | {"week": point.week.isoformat()})
        return {
            "history_parts": len(self.ratios),
            "price_history": price_history,
            "following": self.all_cuts.following()._asdict(),
            "following_you": self.dealers_cuts.following()._asdict(),
        }


@transaction.atomic
def histories(sold: Mapping[int, Sequence[int]], search_path: str) -> dict[int, dict[str, Any]]:
    """By seller, the fields of `NO_HISTORY`. Takes each seller with the parts to look at."""
    database.tune_for_large_reads()
    gathered = {}
    sellers_of = defaultdict(list)
    for seller, parts in sold.items():
        gathered[seller] = _Gathered(CutCount(seller), CutCount(seller))
        for part in parts:
            sellers_of[part].append(seller)

    since = timezone.now() - timedelta(weeks=WEEKS)
    for part_ids in chunked(sorted(sellers_of), MOST_PARTS):
        by_part = searches_of(part_ids, search_path, since)
        for part in part_ids:
            searches = by_part.get(part, [])
            falls = falls_in(searches)
            dealers_falls = []
            for fallen in falls:
                dealers_falls.append([fall for fall in fallen if fall.seller == DEALER])
            for seller in sellers_of[part]:
                gathered[seller].add_ratios(weekly_ratios(seller, searches))
                gathered[seller].all_cuts.add_part(searches, falls)
                gathered[seller].dealers_cuts.add_part(searches, dealers_falls)
    return {seller: of_seller.summary() for seller, of_seller in gathered.items()}
