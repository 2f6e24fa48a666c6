"""A batch's rivals and changes."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.db.models.functions import Abs
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Batch
from avito_parser.batches.pruning import pruning_notice
from avito_parser.common.text import storable
from avito_parser.console.views.batches import page_of, question_context
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.rivals import offers_of, ranking, with_names
from avito_parser.reports.rows import report_rows
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.stored_rules import load_rulebook

_ON_A_PAGE = 100
_ORDERS = ("parts", "cheapest_in", "to_median", "listings")
_STANDINGS = {"block": {"trusted": False, "own": False}, "trust": {"trusted": True, "own": False}, "own": {"own": True}}


@allowed_to("articles.view_batch")
def rival_list(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, filters = get_object_or_404(Batch, pk=batch_id), ReportFilter(request.GET)
    found = ranking(batch, chosen_ids(batch, filters))
    if (order := request.GET.get("by")) in _ORDERS:
        sign = 1 if order == "to_median" else -1
        found.sort(key=lambda each: (each[order] is None, sign * (each[order] or 0)))
    shown = Paginator(found, _ON_A_PAGE).get_page(request.GET.get("page"))
    return page(
        request,
        "rivals",
        batch.name,
        **question_context(batch, filters),
        shown=shown,
        rows=_with_standings(with_names(list(shown))),
        pruned=pruning_notice(batch),
    )


def _with_standings(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    book = load_rulebook()
    lists = {"own": book.own_sellers, "block": book.blocked_sellers, "trust": book.trusted_sellers}
    for row in rows:
        keys = {seller_key(name) for name in (row["id"], row["name"]) if name}
        row["standing"] = next((name for name, listed in lists.items() if keys & listed), "")
    return rows


@allowed_to("articles.view_batch")
def rival(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, filters = get_object_or_404(Batch, pk=batch_id), ReportFilter(request.GET)
    ids = offers_of(storable(request.GET.get("seller", "")), batch, chosen_ids(batch, filters))
    shown = Paginator(ids, _ON_A_PAGE).get_page(request.GET.get("page"))
    figures = {
        "lowest": F("article__answer__lowest"),
        "to_median": F("piece_price") / F("article__answer__median") - 1,
    }
    findings = Finding.objects.select_related("article").annotate(**figures).in_bulk(list(shown))
    rows = [findings[id] for id in shown if id in findings]
    return page(request, "rival", batch.name, **question_context(batch, filters), shown=shown, rows=rows)


@allowed_to("validation.add_seller")
@require_POST
def rate_rival(request: HttpRequest, batch_id: int) -> HttpResponse:
    standing, name = request.POST.get("standing", ""), storable(request.POST.get("seller", ""))
    if standing not in (*_STANDINGS, "undo"):
        raise Http404
    try:
        if standing == "undo":
            Seller.entries_for(name).delete()
            Seller.entries_for(storable(request.POST.get("name", ""))).delete()
        elif not Seller.entries_for(name).update(**_STANDINGS[standing]):
            Seller(name=name).full_clean(validate_unique=False)
            Seller.objects.update_or_create(name=name, defaults=_STANDINGS[standing])
        messages.success(request, _("Saved. It holds for new measurements, and for this one once it is judged again."))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(reverse("rivals", args=[batch_id], query=request.GET))


@allowed_to("articles.view_batch")
def changes(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, filters = get_object_or_404(Batch, pk=batch_id), ReportFilter(request.GET)
    rows = filters.apply(report_rows(batch))
    counts = rows.aggregate(
        total=Count("*"), compared=Count("answer__moves"), hit=Count("id", Q(answer__undercut=True))
    )
    moved = rows.filter(moves__gt=0)
    if "sort" not in filters.given:
        moved = moved.order_by("-undercut", Abs("lowest_change").desc(nulls_last=True), "id")
    shown = page_of(moved, request.GET.get("page"))
    return page(request, "changes", batch.name, **question_context(batch, filters), shown=shown, counts=counts)
