"""What the review page shows next: a listing, or why there is none."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest

from avito_parser.articles.models import PartList
from avito_parser.common.markets import Market
from avito_parser.console.review_sitting import Pair, Sitting
from avito_parser.console.subjects import subject_url
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.reasons import PHOTO_NOTES
from avito_parser.reports.review import review_queue
from avito_parser.reports.review_case import ReviewCase, first_case
from avito_parser.validation.current import count_stale, rows_with_answers

Values = dict[str, Any]

_CANDIDATES = 200
_MARKET_KEYS = {Market.NEW: "N", Market.ANALOG: "A", Market.USED: "U"}


def next_screen(request: HttpRequest, part_list: PartList, sitting: Sitting, wanted: Pair | None = None) -> Values:
    """The template's values. The `wanted` listing comes first, and the parts on colleagues' screens come last."""
    filters = ReportFilter(request.GET)
    chosen = chosen_ids(part_list, filters) if filters.is_narrowing else None
    queue = review_queue(part_list, chosen)
    items = queue.items(limit=_CANDIDATES, without=sitting.skipped)
    taken = sitting.parts_of_colleagues()
    items.sort(key=lambda item: ((item.part_id, item.listing_id) != wanted, item.part_id in taken))
    case = first_case(part_list, items)
    left = queue.count()
    values = {
        "step_url": subject_url(part_list, "review_step", query=filters.query),
        "sitting": sitting,
        "left": left,
    }
    if not case:
        is_filtered_out = chosen is not None and not left and review_queue(part_list).count() > 0
        return values | _gaps(part_list, is_behind=bool(items)) | {"is_filtered_out": is_filtered_out}
    if request.user.has_perm("validation.add_overruling"):
        sitting.stay_at(case.item.part_id)
    return values | _of_case(case) | {"total_at_stake": queue.total_at_stake()}


def _of_case(case: ReviewCase) -> Values:
    return {
        "case": case,
        "photo_note": PHOTO_NOTES.get(case.listing.verdict.photo),
        "moves": [(market.value, key) for market, key in _MARKET_KEYS.items() if market != case.row.part.market],
    }


def _gaps(part_list: PartList, is_behind: bool) -> Values:
    """What keeps an empty queue from meaning that all is settled. If it `is_behind`, its first items are stale."""
    counts = rows_with_answers(part_list).aggregate(
        total=Count("*"),
        unmeasured=Count("id", Q(answer__id=None)),
        pruned=Count("id", Q(answer__id__isnull=False, answer__verdicts__isnull=True)),
    )
    stale = count_stale(part_list)
    return {"parts": counts, "stale": stale, "is_behind": is_behind, "is_judging": is_behind or stale > 0}
