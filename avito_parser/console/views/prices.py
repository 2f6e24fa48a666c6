"""A list's Prices tab, and the dealer's decisions on it."""

import re
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import MOST_PRICE, PartList
from avito_parser.common.figures import money
from avito_parser.console.once import once
from avito_parser.console.price_table import (
    GROUPS,
    Proposal,
    Totals,
    approvals_by_part,
    chosen_rows,
    priced_rows,
    proposals,
)
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.console.views.report import page_of
from avito_parser.pricing import approvals
from avito_parser.pricing.baseline import BASELINE
from avito_parser.pricing.floors import floor_of
from avito_parser.pricing.rules import Rules
from avito_parser.reports.filters import ReportFilter

_REPRICINGS_SHOWN = 20
# A typed price this many times the dealer's own, or as many times less, may be a slip of the finger.
_SUSPECT_RATIO = 2


@allowed_to("articles.view_batch")
@with_subject
def prices_tab(request: HttpRequest, part_list: PartList) -> HttpResponse:
    group = request.GET.get("show", "")
    rows = chosen_rows(part_list, ReportFilter(request.GET), group)
    shown = page_of(rows, request.GET.get("page"))
    approved = approvals_by_part(approvals.valid_approvals(part_list))
    repricings = part_list.repricings.annotate(written=Count("prices")).order_by("-id")
    return tab_page(
        request,
        part_list,
        "prices",
        "prices",
        shown=shown,
        proposals=proposals(part_list, list(shown), approved),
        totals=Totals(part_list, rows, approved),
        groups=GROUPS,
        group=group,
        approved=len(approved),
        repricings=repricings.select_related("undoes")[:_REPRICINGS_SHOWN],
    )


@allowed_to("pricing.add_approval")
@require_POST
@once
@with_subject
def decide_on_rows(request: HttpRequest, part_list: PartList) -> HttpResponse:
    """Approves or withdraws the prices of all the rows that the page's filter and group leave."""
    rows = chosen_rows(part_list, ReportFilter(request.GET), request.GET.get("show", ""))
    action = request.POST.get("action")
    if action == "withdraw":
        approvals.withdraw(part_list, list(rows.values_list("part", flat=True)))
        messages.success(request, _("The approvals are withdrawn."))
    elif action == "approve":
        _approve_all(request, part_list, rows)
    else:
        raise Http404
    return _back(request, part_list)


def _approve_all(request: HttpRequest, part_list: PartList, rows: QuerySet[Any]) -> None:
    """Approves the rows' suggestions, if they are still those that the page showed."""
    approved = approvals_by_part(approvals.valid_approvals(part_list))
    totals = Totals(part_list, rows, approved, approvals.APPROVED_FROM)
    if request.POST.get("seen") != totals.fingerprint:
        messages.warning(request, _("Nothing was approved: the prices have changed since you saw them. Look again."))
        return
    count = approvals.approve_rows(part_list, totals.waiting, request.user.get_username())
    messages.success(request, _("Prices approved: %d.") % count)


@allowed_to("pricing.add_approval")
@require_POST
@once
@with_subject
def decide_on_row(request: HttpRequest, part_list: PartList, part_id: int) -> HttpResponse:
    """Approves, withdraws, pins or unpins one row. It is named by its part, since an upload gives rows new ids."""
    proposal = _proposal_for(part_list, part_id)
    if not proposal:
        messages.warning(request, _("That part is no longer on the list."))
        return _back(request, part_list)
    action = request.POST.get("action")
    if action == "approve":
        warning_page = _approve(request, part_list, proposal)
        if warning_page:
            return warning_page
    elif action == "withdraw":
        approvals.withdraw(part_list, [part_id])
    elif action == "pin":
        approvals.pin(part_list, part_id)
    elif action == "unpin":
        approvals.unpin(part_list, part_id)
    else:
        raise Http404
    # A message stands at the top of the page, which must then not scroll to the row.
    if len(messages.get_messages(request)) > 0:
        return _back(request, part_list)
    return _back(request, part_list, f"#part-{proposal.row.pk}")


def _proposal_for(part_list: PartList, part_id: int) -> Proposal | None:
    row = priced_rows(part_list).annotate(baseline=BASELINE).filter(part=part_id).order_by("id").first()
    if not row:
        return None
    approved = approvals_by_part(approvals.valid_approvals(part_list).filter(part=part_id))
    return proposals(part_list, [row], approved)[0]


def _approve(request: HttpRequest, part_list: PartList, proposal: Proposal) -> HttpResponse | None:
    """Approves the price in the row's form. Returns a page if the dealer must first be warned."""
    price = _typed_price(request.POST.get("price", ""))
    if price is None:
        messages.error(request, _("A price is a whole number of roubles, from 1 to %d.") % MOST_PRICE)
        return None
    if _has_moved(request, proposal, price):
        messages.warning(request, _("Nothing was approved: the prices have changed since you saw them. Look again."))
        return None
    warning = _warning(proposal, price)
    if warning and "is_warned" not in request.POST:
        context = {"subject": part_list, "proposal": proposal, "price": price, "warning": warning}
        return page(request, "price_warning", proposal.row.number, **context)
    is_approved = approvals.approve_price(part_list, proposal.row, price, request.user.get_username())
    if not is_approved:
        messages.warning(request, _("Nothing was approved: the part is pinned, or has this price already."))
    return None


def _typed_price(text: str) -> int | None:
    digits = "".join(text.split())
    if re.fullmatch(r"[0-9]{1,10}", digits) and 0 < int(digits) <= MOST_PRICE:
        return int(digits)
    return None


def _has_moved(request: HttpRequest, proposal: Proposal, price: int) -> bool:
    """Whether the page showed another own price, or offered this price as a suggestion that no longer stands."""
    if request.POST.get("own_price") != proposal.own_price_seen:
        return True
    suggestion_shown = request.POST.get("suggestion")
    return str(price) == suggestion_shown and suggestion_shown != proposal.suggestion_seen


def _warning(proposal: Proposal, price: int) -> str:
    """Why a typed price may be a mistake. Empty if nothing suggests it."""
    row = proposal.row
    if price in (row.suggested_price, proposal.own_price):
        return ""
    if row.cost is not None and price < row.cost:
        return _("This is below your cost, %s ₽. You would lose money on every sale.") % money(row.cost)
    floor = floor_of(row, Rules(row.part_list_id))
    if floor is not None and price < floor:
        return _("This is below the floor that your pricing rule sets, %s ₽.") % money(floor)
    own_price = proposal.own_price
    if own_price and not own_price / _SUSPECT_RATIO < price < own_price * _SUSPECT_RATIO:
        return _("This is far from your price, %s ₽. Check the digits.") % money(float(own_price))
    return ""


def _back(request: HttpRequest, part_list: PartList, anchor: str = "") -> HttpResponse:
    return redirect(subject_url(part_list, "prices", query=request.GET.urlencode()) + anchor)
