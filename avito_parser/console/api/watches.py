"""/api/lists/ID/refresh and /api/lists/ID/watch"""

from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Router, Status

from avito_parser.articles.models import PartList
from avito_parser.batches.controls import batches_with_openness
from avito_parser.batches.watches import end_watch, set_watch, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import number_key
from avito_parser.console.api.batches import batch_json
from avito_parser.console.api.schemas import RefreshIn, Refreshing, WatchIn, WatchOut
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.console.list_facts import watch_json
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows
from avito_parser.reports.watching import refresh_rows

router = Router(auth=TokenAuth("articles.view_batch"), tags=["lists"])


@router.post("/{int:list_id}/refresh", response={201: Refreshing}, auth=TokenAuth("articles.add_batch"))
def refresh_list(request: HttpRequest, list_id: int, given: RefreshIn) -> Any:
    """Queues a refresh now, due or not: of the list, of the rows that `filter` leaves, or of one `number`."""
    part_list = get_object_or_404(PartList, pk=list_id)
    rows = ReportFilter.of_query(given.filter).apply(report_rows(part_list))
    if given.number is not None:
        rows = rows.filter(part__number_key=number_key(given.number))
    batch = refresh_rows(part_list, rows, given.pages)
    if not batch:
        raise OperatorError(_("The list has no such part to refresh."))
    described = batch_json(batches_with_openness().get(pk=batch.pk))
    return Status(201, described | {"parts": batch.articles.count()})


@router.get("/{int:list_id}/watch", response=WatchOut)
def get_watch(request: HttpRequest, list_id: int) -> dict[str, Any]:
    watch = watch_of(get_object_or_404(PartList, pk=list_id))
    if not watch:
        raise Http404
    return watch_json(watch)


@router.put("/{int:list_id}/watch", response=WatchOut, auth=TokenAuth("articles.change_batch"))
def put_watch(request: HttpRequest, list_id: int, given: WatchIn) -> dict[str, Any]:
    """Starts the watch or replaces its terms, and ends its pause."""
    part_list = get_object_or_404(PartList, pk=list_id)
    query = ReportFilter.of_query(given.filter).query
    return watch_json(set_watch(part_list, given.every_days, given.pages_a_day, query))


@router.delete("/{int:list_id}/watch", response={204: None}, auth=TokenAuth("articles.change_batch"))
def delete_watch(request: HttpRequest, list_id: int) -> Any:
    """Its open work is cancelled, and the answers stay. A list with no watch is left as it is."""
    end_watch(get_object_or_404(PartList, pk=list_id))
    return Status(204, None)
