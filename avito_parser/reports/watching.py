"""The watch's turns and refreshes, on the rows that a report's filter leaves."""

import logging
from datetime import datetime
from functools import partial
from time import sleep
from typing import Any

from django.db.models import QuerySet

from avito_parser.articles.models import Batch, PartList, Watch
from avito_parser.batches.watch_turns import end_spent_refreshes, refresh_rows, take_turn
from avito_parser.common.errors import OperatorError
from avito_parser.fleet import database
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows

logger = logging.getLogger(__name__)

_PLANNER_LOCK = "planner"
_WAIT_SECONDS = 0.2


def plan_all(as_of: datetime | None = None) -> list[Batch]:
    """One turn for every watch, on one machine at a time. Returns the batches that it queued.

    With `as_of`, it queues only what was due by then, so that the work comes to an end.
    """
    while True:
        with database.alone(_PLANNER_LOCK) as is_ours:
            if is_ours:
                return _take_turns(as_of)
        sleep(_WAIT_SECONDS)


def _take_turns(as_of: datetime | None) -> list[Batch]:
    end_spent_refreshes()
    watches = Watch.objects.filter(is_paused=False).select_related("part_list").order_by("id")
    queued = []
    for watch in watches:
        batch = take_turn(watch, partial(_rows_or_none, watch), as_of)
        if batch:
            queued.append(batch)
    return queued


def watched_rows(watch: Watch) -> QuerySet[Any]:
    """The rows that the watch measures, as of now."""
    if watch.parts is not None:
        return watch.part_list.rows.filter(part__in=watch.parts)
    return _rows_left_by(ReportFilter.of_query(watch.query), watch.part_list)


def _rows_or_none(watch: Watch) -> QuerySet[Any]:
    try:
        return watched_rows(watch)
    except OperatorError as error:
        logger.error("The watch of “%s” measures nothing. %s", watch, error)
        return watch.part_list.rows.none()


def refresh(part_list: PartList, filters: ReportFilter, pages: int | None = None) -> Batch | None:
    """Queue a refresh of the rows that the filter leaves, due or not. None if there are none."""
    return refresh_rows(part_list, _rows_left_by(filters, part_list), pages)


def _rows_left_by(filters: ReportFilter, part_list: PartList) -> QuerySet[Any]:
    if not filters.is_narrowing:
        return part_list.rows.all()
    return filters.apply(report_rows(part_list))
