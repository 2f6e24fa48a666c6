import tempfile
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, Q, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import MEASURED_STATES, Article, Batch
from avito_parser.batches import remeasuring, repeats
from avito_parser.batches.controls import batches_with_openness, cancel, open_batches, set_ai_plan, set_priority
from avito_parser.batches.deleting import delete_batch
from avito_parser.batches.pruning import pruning_notice
from avito_parser.common.errors import OperatorError
from avito_parser.common.text import one_line
from avito_parser.console.forms import PlanForm
from avito_parser.console.models import SavedView
from avito_parser.console.once import once
from avito_parser.console.overview import is_judged_without_ai
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models.listings import photos_of
from avito_parser.reports.columns import EARLIER_RULES, page_columns
from avito_parser.reports.exports import FILE_ENDINGS, STREAMS, WRITERS
from avito_parser.reports.exports.records import shown_items
from avito_parser.reports.filters import ReportFilter, chosen_ids, measure_chosen
from avito_parser.reports.listings import items_of
from avito_parser.reports.rows import report_rows

_ROWS_ON_A_PAGE = 100


@allowed_to("articles.view_batch")
def batch_list(request: HttpRequest) -> HttpResponse:
    shown = Paginator(batches_with_openness().order_by("-id"), 25).get_page(request.GET.get("page"))
    articles = Article.objects.filter(batch__in=[batch.pk for batch in shown]).values("batch")
    counts = {
        row["batch"]: row for row in articles.annotate(total=Count("*"), done=Count("id", Q(state__in=MEASURED_STATES)))
    }
    return page(request, "batches", _("Batches"), shown=shown, rows=[(batch, counts.get(batch.pk)) for batch in shown])


@allowed_to("articles.view_batch")
def report(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, filters = get_object_or_404(Batch, pk=batch_id), ReportFilter(request.GET)
    has_numbers = batch.articles.exists()
    rows: Any = filters.apply(report_rows(batch)) if has_numbers else shown_items(batch)
    shown = page_of(rows, request.GET.get("page"))
    return page(
        request,
        "report",
        batch.name,
        shown=shown,
        items=None if has_numbers else [item.record for item in items_of(list(shown))],
        **question_context(batch, filters),
        is_saved_view=SavedView.objects.filter(query=filters.query).exists(),
        views=SavedView.objects.order_by("name"),
        repeat_days=(days := repeats.repeat_days(batch)),
        repeat_choice=batch.part_list and batch.part_list.repeat_query and {"query": batch.part_list.repeat_query},
        now=timezone.now(),
        photos=photos_of(row.cheapest_listing for row in shown if has_numbers and row.cheapest_listing),
        columns=page_columns(batch.articles.all(), batch.shop_days is not None, own_first="gap_from" in filters.given),
        plan=PlanForm(
            initial={
                "name": batch.name,
                "priority": batch.priority,
                "repeat_days": days,
                "ai_budget": batch.ai_budget,
                "photos": batch.photo_limit > 0,
            }
        ),
        is_open=open_batches().filter(pk=batch.pk).exists(),
        ai_off=has_numbers and is_judged_without_ai(batch),
        earlier_rules=batch.articles.filter(EARLIER_RULES).exists(),
        is_filtered=has_numbers and shown.paginator.count < batch.articles.count(),
        refused=batch.upload.notes.filter(kind="refused").count() if batch.upload else 0,
        pruned=pruning_notice(batch),
        is_fullwidth="1",
    )


def question_context(batch: Batch, filters: ReportFilter) -> dict[str, Any]:
    """For the row of questions above each page of a batch."""
    return {"batch": batch, "filters": filters, "query": f"?{filters.query}".rstrip("?")}


def page_of(rows: QuerySet[Any], number: str | None) -> Page:
    """The ids are found first, so that nothing is joined or worked out for the rows that are skipped."""
    shown = Paginator(rows.values_list("pk", flat=True), _ROWS_ON_A_PAGE).get_page(number)
    return Page(list(rows.filter(pk__in=list(shown))), shown.number, shown.paginator)


def act(request: HttpRequest, batch_id: int) -> HttpResponse:
    """The report's buttons."""
    action = request.POST.get("action", "")
    views = {
        "delete": _delete,
        "cancel": _cancel,
        "save": _save_plan,
        "keep_view": _keep_view,
        "drop_view": _drop_view,
        "skip_ai": _skip_ai,
    }
    return views.get(action, _measure_again)(request, batch_id)


@allowed_to("articles.change_batch")
def _keep_view(request: HttpRequest, batch_id: int) -> HttpResponse:
    name, filters = one_line(request.POST.get("name", ""))[:60], ReportFilter(request.GET)
    if name and filters.given:
        SavedView.objects.update_or_create(name=name, defaults={"query": filters.query})
        messages.success(request, _("Saved."))
    else:
        messages.error(request, _("A view needs a name, and a filter or a sort."))
    return _back(request, batch_id)


@allowed_to("articles.change_batch")
def _drop_view(request: HttpRequest, batch_id: int) -> HttpResponse:
    SavedView.objects.filter(query=ReportFilter(request.GET).query).delete()
    messages.success(request, _("The view is forgotten."))
    return _back(request, batch_id)


@allowed_to("articles.delete_batch")
def _delete(request: HttpRequest, batch_id: int) -> HttpResponse:
    # After a double click the first request has deleted it, and this one's answer is the one that is shown.
    if batch := Batch.objects.filter(pk=batch_id).first():
        delete_batch(batch)
    messages.success(request, _("The batch is deleted."))
    return redirect("batches")


@allowed_to("articles.change_batch")
def _cancel(request: HttpRequest, batch_id: int) -> HttpResponse:
    if cancel(Batch.objects.filter(pk=batch_id)):
        messages.success(request, _("The batch is cancelled, and will not be repeated."))
    return _back(request, batch_id)


@allowed_to("articles.change_batch")
def _save_plan(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, form = get_object_or_404(Batch, pk=batch_id), PlanForm(request.POST)
    filters = ReportFilter(request.GET)
    rows = filters.apply(report_rows(batch))
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
    elif form.cleaned_data["repeat_days"] and filters.query and not rows.exists():
        messages.error(request, _("No part number fits the filter."))
    else:
        days = form.cleaned_data["repeat_days"]
        # A new name alone leaves the rows of a running repeat as they were chosen.
        if days != repeats.repeat_days(batch):
            repeats.set_repeat(batch, days)
            if days and batch.part_list:
                repeats.repeat_only(batch.part_list, filters.query, rows)
        Batch.objects.filter(pk=batch.pk).update(name=form.cleaned_data["name"])
        if form.cleaned_data["priority"] != batch.priority:
            set_priority(batch, form.cleaned_data["priority"])
        if "ai_budget" in request.POST:
            set_ai_plan(batch, **form.ai_plan(batch.photo_limit))
        messages.success(request, _("Saved."))
    return _back(request, batch_id)


@allowed_to("articles.change_batch")
def _skip_ai(request: HttpRequest, batch_id: int) -> HttpResponse:
    set_ai_plan(get_object_or_404(Batch, pk=batch_id), skips_ai=True)
    messages.success(request, _("The rest of this batch is judged by the rules alone."))
    return redirect(f"{reverse('dashboard')}?batch={batch_id}")


@allowed_to("articles.add_batch")
@require_POST
@once
def _measure_again(request: HttpRequest, batch_id: int) -> HttpResponse:
    batch, action = get_object_or_404(Batch, pk=batch_id), request.POST.get("action", "")
    if action not in ("failed", *remeasuring.ACTIONS):
        raise Http404
    new = (
        remeasuring.retry_failed(batch)
        if action == "failed"
        else measure_chosen(batch, action, ReportFilter(request.GET))
    )
    if new:
        return redirect(f"{reverse('dashboard')}?batch={new.pk}")
    messages.warning(request, _("There is nothing of that kind to measure again."))
    return _back(request, batch_id)


def _back(request: HttpRequest, batch_id: int) -> HttpResponse:
    return redirect(reverse("report", args=[batch_id], query=request.GET))


@allowed_to("articles.view_batch")
def export(request: HttpRequest, batch_id: str, kind: str) -> HttpResponseBase:
    batch = get_object_or_404(Batch, pk=batch_id)
    try:
        return download(batch, kind, ReportFilter.of_query(request.GET.urlencode()))
    except OperatorError as error:
        messages.error(request, str(error))
        return _back(request, batch.pk)


def download(batch: Batch, kind: str, filters: ReportFilter) -> StreamingHttpResponse:
    name, chosen = f"batch-{batch.pk}.{FILE_ENDINGS.get(kind, kind)}", chosen_ids(batch, filters)
    if kind in STREAMS:
        pieces, content_type = STREAMS[kind]
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingHttpResponse(pieces(batch, chosen), content_type=content_type, headers=headers)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    WRITERS[kind](file, batch, chosen)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=name)
