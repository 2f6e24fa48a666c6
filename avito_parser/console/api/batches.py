"""/api/batches"""

from typing import Any, Literal
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Query, Router, Status

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.controls import batches_with_openness, cancel
from avito_parser.batches.outcomes import batch_progress
from avito_parser.batches.progress import why_nothing_moves
from avito_parser.batches.remeasuring import Subject
from avito_parser.batches.submitting import submit_list
from avito_parser.common.text import one_line
from avito_parser.console.api.schemas import (
    Batches,
    BatchIn,
    Created,
    Paging,
    Progress,
    Refusal,
    Results,
    Sellers,
    as_table,
    notes_json,
    table_reader,
)
from avito_parser.console.api.tokens import TokenAuth
from avito_parser.console.views.batches import download
from avito_parser.parsing.addresses import search_path_of
from avito_parser.reports.exports import at_one_moment
from avito_parser.reports.exports.document import article_json, sellers_json
from avito_parser.reports.exports.records import shown_items
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.listings import Listed, items_of, with_listings
from avito_parser.reports.rows import report_rows

router = Router(auth=TokenAuth("articles.view_batch"), tags=["batches"])

_MOST_REFUSAL_NOTES = 100


@router.post("", response={201: Created, 400: Refusal}, auth=TokenAuth("articles.add_batch"))
def create_batch(request: HttpRequest, given: BatchIn) -> Any:
    name = one_line(given.name) or f"API {timezone.localtime():%d.%m.%Y %H:%M}"
    part_list = PartList(
        name=name,
        priority=given.priority,
        card_limit=given.card_limit,
        cards_until_sure=given.cards_until_sure,
        least_price=given.least_price,
        shop_days=given.shop_days,
        photo_limit=given.photo_limit,
        ai_budget=given.ai_budget,
        search_path=search_path_of(given.search_url),
    )
    prices = table_reader()
    batch = submit_list(prices, as_table(given.numbers), part_list, name)
    report = prices.report
    if not batch:
        notes = notes_json(report)[:_MOST_REFUSAL_NOTES]
        return Status(400, {"detail": _("None of the numbers can be used."), "notes": notes})
    described = _describe(batches_with_openness().get(pk=batch.pk))
    return Status(201, described | {"added": report.added, "notes": notes_json(report)})


@router.get("", response=Batches)
def list_batches(request: HttpRequest, paging: Query[Paging]) -> dict[str, Any]:
    """Newest first."""
    batches = [_describe(batch) for batch in batches_with_openness().order_by("-id")[paging.rows]]
    return {**paging.about(Batch.objects.count()), "batches": batches}


@router.get("/{int:batch_id}", response=Progress)
def get_progress(request: HttpRequest, batch_id: int) -> dict[str, Any]:
    batch = get_object_or_404(batches_with_openness(), pk=batch_id)
    holdup = why_nothing_moves() if batch.is_open else None
    progress = batch_progress(batch, is_held_up=bool(holdup))
    return _describe(batch) | {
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
        return results_page(batch, paging, _filters(request))


@router.get("/{int:batch_id}/sellers", response=Sellers)
def get_sellers(request: HttpRequest, batch_id: int, paging: Query[Paging]) -> dict[str, Any]:
    batch = get_object_or_404(Batch, pk=batch_id)
    sellers = sellers_json(batch, chosen_ids(batch, _filters(request)))
    return {**paging.about(len(sellers)), "sellers": sellers[paging.rows]}


@router.get("/{int:batch_id}/export/{kind}")
def get_export(
    request: HttpRequest, batch_id: int, kind: Literal["json", "csv", "xlsx", "pricelist", "numbers"]
) -> Any:
    return download(get_object_or_404(Batch, pk=batch_id), kind, _filters(request))


def _filters(request: HttpRequest) -> ReportFilter:
    given = {name: value for name, value in request.GET.items() if name not in Paging.model_fields}
    return ReportFilter.of_query(urlencode(given))


@router.post("/{int:batch_id}/cancel", response=Progress, auth=TokenAuth("articles.change_batch"))
def cancel_batch(request: HttpRequest, batch_id: int) -> dict[str, Any]:
    """Results stay. A batch that has ended is left as it is."""
    cancel(Batch.objects.filter(pk=batch_id))
    return get_progress(request, batch_id)


def _describe(batch: Any) -> dict[str, Any]:
    status = "open" if batch.is_open else "cancelled" if batch.cancelled_at else "finished"
    names = (
        "id",
        "name",
        "priority",
        "card_limit",
        "cards_until_sure",
        "least_price",
        "shop_days",
        "created_at",
        "search_path",
        "photo_limit",
        "ai_budget",
    )
    return {name: getattr(batch, name) for name in names} | {"status": status}


def results_page(subject: Subject, paging: Paging, filters: ReportFilter) -> dict[str, Any]:
    rows = filters.apply(report_rows(subject))
    items = shown_items(subject)
    return {
        **paging.about(rows.count() or items.count()),
        "made_up": settings.DEMO,
        "pruned_at": getattr(subject, "pruned_at", None),
        "articles": [_article(row, listings) for row, listings in with_listings(rows[paging.rows])],
        "items": [item.record for item in items_of(list(items[paging.rows]))],
    }


def _article(row: Any, listings: list[Listed]) -> dict[str, Any]:
    article = article_json(row, listings)
    article["figures"] |= {
        name: getattr(row, name) for name in ("cheapest_listing", "unconfirmed_listing", "too_cheap_listing")
    }
    return article
