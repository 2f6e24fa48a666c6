"""The report's table and its downloads, of a list as of now or of a batch as it was."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.pruning import pruning_notice
from avito_parser.batches.remeasuring import Subject, is_of_ids
from avito_parser.common.errors import OperatorError
from avito_parser.console import panels
from avito_parser.console.downloads import download
from avito_parser.console.report_columns import added_columns, remember_columns, shown_columns
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import TABS, tab_page
from avito_parser.console.views.pages import allowed_to, fragment
from avito_parser.console.watch_facts import watch_panel
from avito_parser.fleet import ai
from avito_parser.parsing.models.listings import photos_of
from avito_parser.reports.columns import COLUMNS, EARLIER_RULES, page_columns
from avito_parser.reports.exports.records import shown_items
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.listings import items_of
from avito_parser.reports.rows import report_rows

_ROWS_ON_A_PAGE = 100


@allowed_to("articles.view_batch")
@with_subject
def table(request: HttpRequest, subject: Subject, route: str) -> HttpResponse:
    """A tab that shows the report's rows as a table. `route` says which tab."""
    if isinstance(subject, Batch) and is_of_ids(subject):
        return _listings(request, subject)
    # A part's page leads back here, and names the tab that it was opened from.
    came_from = TABS.get(request.GET.get("tab", ""))
    if came_from and came_from.is_for(subject):
        query = request.GET.copy()
        del query["tab"]
        return redirect(subject_url(subject, came_from.route, query=query.urlencode()))
    tab = TABS[route]
    rows = report_rows(subject)
    shown = page_of(tab.filter_of(request).apply(rows), request.GET.get("page"))
    available = page_columns(rows, has_shops=subject.shop_days is not None)
    columns = shown_columns(request, tab, available)
    watching = None
    if isinstance(subject, PartList) and route == "report":
        watching = watch_panel(subject)
    return tab_page(
        request,
        subject,
        route,
        "table",
        shown=shown,
        columns=columns,
        column_names=[column.name for column in columns],
        other_columns=[column for column in available if column.name not in tab.columns],
        added_columns=added_columns(request, tab),
        now=timezone.now(),
        photos=photos_of(row.cheapest_listing for row in shown if row.cheapest_listing),
        ai_off=not ai.is_on() or rows.filter(ai_checked=False).exists(),
        earlier_rules=rows.filter(EARLIER_RULES).exists(),
        pruned=pruned_notice(subject),
        watching=watching,
    )


def _listings(request: HttpRequest, batch: Batch) -> HttpResponse:
    """The report of a batch of listing ids."""
    shown = page_of(shown_items(batch), request.GET.get("page"))
    items = [item.record for item in items_of(list(shown))]
    return tab_page(request, batch, "report", "items", shown=shown, items=items, pruned=pruning_notice(batch))


def pruned_notice(subject: Subject) -> str:
    """What to say of a batch whose listings were pruned. Empty for a list."""
    if isinstance(subject, Batch):
        return pruning_notice(subject)
    return ""


def page_of(rows: QuerySet[Any], number: str | None) -> Page:
    """One page of the rows. The ids are found first, so that nothing is worked out for the rows that are skipped."""
    ids = Paginator(rows.values_list("pk", flat=True), _ROWS_ON_A_PAGE).get_page(number)
    shown = rows.filter(pk__in=list(ids))
    return Page(list(shown), ids.number, ids.paginator)


@allowed_to("articles.view_batch")
@with_subject
def choose_columns(request: HttpRequest, subject: Subject) -> HttpResponse:
    """Remembers the columns that the dealer has added to a tab."""
    tab = TABS.get(request.GET.get("tab", ""))
    if not tab or not tab.columns:
        raise Http404
    response = redirect(subject_url(subject, tab.route, query=ReportFilter(request.GET).query))
    chosen = request.GET.getlist("column")
    remember_columns(response, tab, [column.name for column in COLUMNS if column.name in chosen])
    return response


@allowed_to("articles.view_batch")
@with_subject
def status(request: HttpRequest, subject: Subject) -> HttpResponse:
    """The panels, for a page that is open. When the work ends, the page is told to fetch its figures again."""
    values = panels.status(subject)
    response = fragment(request, "report/status", **panels.facts(subject), **values)
    if not values["is_busy"]:
        response["HX-Trigger"] = "settled"
    return response


@allowed_to("articles.view_batch")
@with_subject
def downloads(request: HttpRequest, subject: Subject) -> HttpResponse:
    return tab_page(request, subject, "downloads", "downloads")


@allowed_to("articles.view_batch")
@with_subject
def export(request: HttpRequest, subject: Subject, kind: str) -> HttpResponseBase:
    try:
        return download(subject, kind, ReportFilter.of_query(request.GET.urlencode()))
    except OperatorError as error:
        messages.error(request, str(error))
        return redirect(subject_url(subject, query=request.GET.urlencode()))
