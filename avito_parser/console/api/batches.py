"""/api/batches"""

from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Query, Router, Status

from avito_parser.articles.lists import named_or_new
from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.controls import batches_with_openness, cancel
from avito_parser.batches.outcomes import batch_progress
from avito_parser.batches.progress import why_nothing_moves
from avito_parser.common.text import one_line
from avito_parser.console.api.reports import ExportKind, filters_of, results_page, sellers_page
from avito_parser.console.api.schemas import Batches, BatchIn, Created, Paging, Progress, Refusal, Results, Sellers
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.console.api.uploads import outcome_json, refusal, submit
from avito_parser.console.downloads import download
from avito_parser.reports.exports import at_one_moment

router = Router(auth=TokenAuth("articles.view_batch"), tags=["batches"])


@router.post("", response={201: Created, 400: Refusal}, auth=TokenAuth("articles.add_batch"))
def create_batch(request: HttpRequest, given: BatchIn) -> Any:
    """Without `list`, the numbers become a new list."""
    name = one_line(given.name) or f"API {timezone.localtime():%d.%m.%Y %H:%M}"
    with transaction.atomic():
        part_list = PartList(name=name) if given.list is None else named_or_new(given.list)
        batch, report = submit(given, part_list, name)
    if not batch:
        return refusal(report)
    return Status(201, batch_json(batches_with_openness().get(pk=batch.pk)) | outcome_json(report))


@router.get("", response=Batches)
def list_batches(request: HttpRequest, paging: Query[Paging], watch: bool = False) -> dict[str, Any]:
    """Newest first. With `watch`, also the turns of watches."""
    chosen = Batch.objects.all() if watch else Batch.objects.own()
    shown = batches_with_openness().filter(pk__in=chosen.order_by("-id")[paging.rows])
    batches = [batch_json(batch) for batch in shown.order_by("-id")]
    return {**paging.about(chosen.count()), "batches": batches}


@router.get("/{int:batch_id}", response=Progress)
def get_progress(request: HttpRequest, batch_id: int) -> dict[str, Any]:
    batch = get_object_or_404(batches_with_openness(), pk=batch_id)
    holdup = why_nothing_moves() if batch.is_open else None
    progress = batch_progress(batch, is_held_up=bool(holdup))
    return batch_json(batch) | {
        "total": progress["total"],
        "done": progress["done"] - progress["cancelled"],
        "measured": progress["measured"],
        "states": {state.value: count for stage in progress["stages"] for state, count in stage},
        "outcomes": progress["outcomes"],
        "pages_per_minute": progress["pace"],
        "seconds_left": round(progress["left"].total_seconds()) if progress["left"] else None,
        "waiting_because": holdup,
    }


@router.get("/{int:batch_id}/results", response=Results)
def get_results(request: HttpRequest, batch_id: int, paging: Query[Paging]) -> dict[str, Any]:
    """Works on an unfinished batch too. This and the next two take the report's filters and `sort`."""
    with at_one_moment(get_object_or_404(Batch, pk=batch_id)) as batch:
        return results_page(batch, paging, filters_of(request))


@router.get("/{int:batch_id}/sellers", response=Sellers)
def get_sellers(request: HttpRequest, batch_id: int, paging: Query[Paging]) -> dict[str, Any]:
    return sellers_page(get_object_or_404(Batch, pk=batch_id), paging, filters_of(request))


@router.get("/{int:batch_id}/export/{kind}")
def get_export(request: HttpRequest, batch_id: int, kind: ExportKind) -> Any:
    return download(get_object_or_404(Batch, pk=batch_id), kind, filters_of(request))


@router.post("/{int:batch_id}/cancel", response=Progress, auth=TokenAuth("articles.change_batch"))
def cancel_batch(request: HttpRequest, batch_id: int) -> dict[str, Any]:
    """Results stay. A batch that has ended is left as it is."""
    cancel(Batch.objects.filter(pk=batch_id))
    return get_progress(request, batch_id)


def batch_json(batch: Any) -> dict[str, Any]:
    status = "open" if batch.is_open else "cancelled" if batch.cancelled_at else "finished"
    return {
        "id": batch.pk,
        "name": batch.name,
        "status": status,
        "kind": batch.kind,
        "list_id": batch.part_list_id,
        "created_at": batch.created_at,
        **batch.options,
    }
