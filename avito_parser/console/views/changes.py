"""What has changed in the market for a list's or a batch's parts."""

from django.db.models import Count, F, Q
from django.db.models.functions import Abs
from django.http import HttpRequest, HttpResponse

from avito_parser.batches.remeasuring import Subject
from avito_parser.console.subjects import with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.console.views.report import page_of
from avito_parser.reports.filters import ReportFilter
from avito_parser.reports.rows import report_rows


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
