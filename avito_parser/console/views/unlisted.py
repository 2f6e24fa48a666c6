"""The tab of the numbers that a list lacks, and its buttons."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import PartList
from avito_parser.batches.other_numbers import add_other_number
from avito_parser.batches.unlisted import add_to_list, part_of_list
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import number_key
from avito_parser.common.text import one_line
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.reports import unlisted
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.rivals import answers_of
from avito_parser.validation.current import count_stale

_ON_A_PAGE = 50
_PARTS_LINKED = 3
_PARTS_OFFERED = 20


@allowed_to("articles.view_batch")
@with_subject
def numbers(request: HttpRequest, part_list: PartList) -> HttpResponse:
    filters = ReportFilter(request.GET)
    chosen = chosen_ids(part_list, filters) if filters.is_narrowing else None
    shown = Paginator(unlisted.unlisted_numbers(part_list, chosen), _ON_A_PAGE).get_page(request.GET.get("page"))
    rows = _described(list(shown), part_list, chosen)
    why_none = "" if rows else _why_none(part_list, chosen)
    return tab_page(request, part_list, "unlisted", "unlisted", shown=shown, rows=rows, why_none=why_none)


def _described(
    shown: Sequence[unlisted.Unlisted], part_list: PartList, chosen: list[int] | None
) -> list[dict[str, Any]]:
    mentions = unlisted.mentions_of([each.key for each in shown], part_list, chosen)
    samples = unlisted.samples_of({key: of_one[0] for key, of_one in mentions.items()})
    beside = {each.key: unlisted.parts_beside(mentions[each.key]) for each in shown}
    rows = unlisted.rows_by_part(part_list, {id for ids in beside.values() for id in ids[:_PARTS_OFFERED]})
    described = []
    for each in shown:
        part_ids = beside[each.key]
        offered = [rows[id] for id in part_ids[:_PARTS_OFFERED] if id in rows]
        linked = offered[:_PARTS_LINKED]
        parts = {"linked": linked, "more": len(part_ids) - len(linked), "offered": offered}
        described.append({**each._asdict(), **parts, "sample": samples.get(each.key)})
    return described


def _why_none(part_list: PartList, chosen: list[int] | None) -> str:
    if chosen == []:
        return _("The filter leaves no part.")
    if count_stale(part_list):
        return _("None so far. Parts are still being judged again, so some may yet appear.")
    measured = answers_of(part_list, chosen).filter(verdicts__isnull=False).count()
    if not measured:
        return _("Not known yet: none of these parts has a stored search. Measure them first.")
    rows = part_list.rows.all() if chosen is None else part_list.rows.filter(pk__in=chosen)
    if measured < rows.values("part").distinct().count():
        return _("None so far. Some of these parts have no stored search.")
    return _("The listings name no number that the list lacks.")


@allowed_to("articles.add_batch")
@require_POST
@with_subject
def add(request: HttpRequest, part_list: PartList) -> HttpResponse:
    number = one_line(request.POST.get("number", ""))
    try:
        add_to_list(part_list, number, unlisted.named_beside(part_list, number_key(number)))
        messages.success(request, _("%s is in the list now. A refresh or the watch will measure it.") % number)
    except OperatorError as error:
        messages.error(request, str(error))
    return _back(request, part_list)


@allowed_to("articles.change_batch")
@require_POST
@with_subject
def add_to_part(request: HttpRequest, part_list: PartList) -> HttpResponse:
    try:
        part = part_of_list(part_list, request.POST.get("part", ""))
        other = add_other_number(part, request.POST.get("number", ""), request.POST.get("kind", ""))
        names = {"number": other.number, "part": part.number}
        messages.success(request, _("%(number)s is now among the other numbers of %(part)s.") % names)
    except OperatorError as error:
        messages.error(request, str(error))
    return _back(request, part_list)


def _back(request: HttpRequest, part_list: PartList) -> HttpResponse:
    return redirect(subject_url(part_list, "unlisted", query=request.GET.urlencode()))


ROUTES = [
    path("", numbers, name="list_unlisted"),
    path("add/", add, name="list_add_unlisted"),
    path("add-to-part/", add_to_part, name="list_add_to_part"),
]
