"""The rivals of a list or of a batch, and decisions on them."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.batches.remeasuring import Subject
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import storable
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.console.views.report import pruned_notice
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.rivals import Rival, ranking, with_names
from avito_parser.validation.decisions import decide_on_seller
from avito_parser.validation.models import SellerDecision
from avito_parser.validation.rules.rulebook import seller_key

ON_A_PAGE = 100
_ORDERS = ("parts", "cheapest_in", "to_median", "listings")


def chosen_by(request: HttpRequest, subject: Subject) -> list[int] | None:
    filters = ReportFilter(request.GET)
    return chosen_ids(subject, filters) if filters.is_narrowing else None


@allowed_to("articles.view_batch")
@with_subject
def rival_list(request: HttpRequest, subject: Subject) -> HttpResponse:
    found = ranking(subject, chosen_by(request, subject))
    if (order := request.GET.get("by")) in _ORDERS:
        sign = 1 if order == "to_median" else -1
        found.sort(key=lambda each: (each[order] is None, sign * (each[order] or 0)))
    shown = Paginator(found, ON_A_PAGE).get_page(request.GET.get("page"))
    rows = with_decisions(with_names(list(shown)))
    return tab_page(request, subject, "rivals", "rivals", shown=shown, rows=rows, pruned=pruned_notice(subject))


def with_decisions(rows: list[Rival]) -> list[Rival]:
    decisions = {seller_key(each.name): each for each in SellerDecision.objects.all()}
    for row in rows:
        keys = [seller_key(name) for name in (row["id"], row["name"]) if name]
        row["decision"] = next((decisions[key] for key in keys if key in decisions), None)
    return rows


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
    came_from = "rival" if "seller" in request.GET else "rivals"
    return redirect(subject_url(subject, came_from, query=request.GET.urlencode()))
