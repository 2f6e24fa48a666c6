"""The rivals and the changes, of a list or of a batch."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.db.models.functions import Abs
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.batches.remeasuring import Subject, rows_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import storable
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.console.views.report import page_of, pruned_notice
from avito_parser.parsing.models import Sighting
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.rivals import Rival, offers_of, ranking, with_names
from avito_parser.reports.rows import report_rows
from avito_parser.validation.decisions import decide_on_seller
from avito_parser.validation.models import Answer, SellerDecision
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.verdicts import Verdict

_ON_A_PAGE = 100
_ORDERS = ("parts", "cheapest_in", "to_median", "listings")


def _chosen(request: HttpRequest, subject: Subject) -> list[int] | None:
    filters = ReportFilter(request.GET)
    return chosen_ids(subject, filters) if filters.is_narrowing else None


@allowed_to("articles.view_batch")
@with_subject
def rival_list(request: HttpRequest, subject: Subject) -> HttpResponse:
    found = ranking(subject, _chosen(request, subject))
    if (order := request.GET.get("by")) in _ORDERS:
        sign = 1 if order == "to_median" else -1
        found.sort(key=lambda each: (each[order] is None, sign * (each[order] or 0)))
    shown = Paginator(found, _ON_A_PAGE).get_page(request.GET.get("page"))
    rows = _with_decisions(with_names(list(shown)))
    return tab_page(request, subject, "rivals", "rivals", shown=shown, rows=rows, pruned=pruned_notice(subject))


def _with_decisions(rows: list[Rival]) -> list[Rival]:
    decisions = {seller_key(each.name): each for each in SellerDecision.objects.all()}
    for row in rows:
        keys = [seller_key(name) for name in (row["id"], row["name"]) if name]
        row["decision"] = next((decisions[key] for key in keys if key in decisions), None)
    return rows


@allowed_to("articles.view_batch")
@with_subject
def rival(request: HttpRequest, subject: Subject) -> HttpResponse:
    offers = offers_of(storable(request.GET.get("seller", "")), subject, _chosen(request, subject))
    shown = Paginator(offers, _ON_A_PAGE).get_page(request.GET.get("page"))
    return tab_page(request, subject, "rivals", "rival", shown=shown, rows=_described(list(shown), subject))


def _described(offers: Sequence[dict[str, int]], subject: Subject) -> list[dict[str, Any]]:
    """Each offer with its row of the report, its listing and its price. One that was freed meanwhile is left out."""
    answers = Answer.objects.in_bulk({offer["answer"] for offer in offers})
    sightings = Sighting.objects.select_related("text").in_bulk({offer["sighting"] for offer in offers})
    of_parts = rows_of(subject).filter(part__in=[each.part_id for each in answers.values()])
    rows = {row.part_id: row for row in of_parts.select_related("part")}
    described = []
    for offer in offers:
        answer = answers.get(offer["answer"])
        sighting = sightings.get(offer["sighting"])
        if not (answer and sighting and answer.part_id in rows):
            continue
        price = _piece_price(answer, sighting.listing_id)
        to_median = price / answer.median - 1 if price and answer.median else None
        row = rows[answer.part_id]
        described.append(
            {"part": row, "sighting": sighting, "price": price, "lowest": answer.lowest, "to_median": to_median}
        )
    return described


def _piece_price(answer: Answer, listing_id: int) -> float | None:
    verdicts = map(Verdict.of_json, answer.verdicts or [])
    return next((verdict.piece_price for verdict in verdicts if verdict.id == listing_id), None)


@allowed_to("validation.add_seller")
@require_POST
@with_subject
def rate_rival(request: HttpRequest, subject: Subject) -> HttpResponse:
    standing = request.POST.get("standing", "")
    if standing not in (*SellerDecision.Standing.values, "undo"):
        raise Http404
    seller = storable(request.POST.get("seller", ""))
    try:
        decide_on_seller(seller, None if standing == "undo" else standing, request.user.get_username())
        messages.success(request, _("Saved. The lists follow by themselves. It can be undone under Decisions."))
    except OperatorError as error:
        messages.error(request, str(error))
    return redirect(subject_url(subject, "rivals", query=request.GET.urlencode()))


@allowed_to("articles.view_batch")
@with_subject
def changes(request: HttpRequest, subject: Subject) -> HttpResponse:
    filters = ReportFilter(request.GET)
    rows = filters.apply(report_rows(subject))
    counts = rows.aggregate(total=Count("*"), compared=Count("moves"), hit=Count("id", Q(undercut=True)))
    moved = rows.filter(moves__gt=0)
    if "sort" not in filters.given:
        moved = moved.order_by(F("undercut").desc(nulls_last=True), Abs("lowest_change").desc(nulls_last=True), "id")
    shown = page_of(moved, request.GET.get("page"))
    return tab_page(request, subject, "changes", "changes", shown=shown, counts=counts)
