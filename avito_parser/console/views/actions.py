"""The buttons of a list's or a batch's page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Batch, PartList
from avito_parser.batches import remeasuring
from avito_parser.batches.controls import cancel, set_ai_plan
from avito_parser.batches.deleting import delete_batch, delete_list
from avito_parser.batches.remeasuring import Subject
from avito_parser.common.text import one_line
from avito_parser.console.models import SavedView
from avito_parser.console.once import once
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import TABS, Tab
from avito_parser.console.views.pages import View, allowed_to, page
from avito_parser.console.views.settings import save_batch
from avito_parser.reports.filters import ReportFilter, measure_chosen
from avito_parser.reports.watching import refresh

_LONGEST_VIEW_NAME = 60


@allowed_to("articles.view_batch")
@require_POST
def act(request: HttpRequest, model: type[Subject], pk: int) -> HttpResponse:
    """Hands the request to the view of the button that was pressed."""
    actions = _OF_A_LIST if model is PartList else _OF_A_BATCH
    view = actions.get(request.POST.get("action", ""))
    if not view:
        raise Http404
    return view(request, model, pk)


def _tab_of(request: HttpRequest) -> Tab:
    """The tab on which the button was pressed."""
    return TABS.get(request.POST.get("tab", ""), TABS["report"])


def _back(request: HttpRequest, subject: Subject) -> HttpResponse:
    tab = _tab_of(request)
    route = tab.route if tab.is_for(subject) else "report"
    return redirect(subject_url(subject, route, query=request.GET.urlencode()))


@allowed_to("articles.change_batch")
@with_subject
def _keep_view(request: HttpRequest, subject: Subject) -> HttpResponse:
    """Saves the page's filter and sort under a name. It asks before it replaces another view."""
    name = one_line(request.POST.get("name", ""))[:_LONGEST_VIEW_NAME]
    filters = ReportFilter(request.GET)
    if not (name and filters.given):
        messages.error(request, _("A view needs a name, and a filter or a sort."))
        return _back(request, subject)
    is_taken = SavedView.objects.filter(name=name).exclude(query=filters.query).exists()
    if is_taken and "replace" not in request.POST:
        back = _back(request, subject)["Location"]
        return page(request, "report/replace_view", subject.name, name=name, tab=_tab_of(request), back=back)
    SavedView.objects.update_or_create(name=name, defaults={"query": filters.query})
    messages.success(request, _("Saved."))
    return _back(request, subject)


@allowed_to("articles.change_batch")
@with_subject
def _drop_view(request: HttpRequest, subject: Subject) -> HttpResponse:
    SavedView.objects.filter(query=ReportFilter(request.GET).query).delete()
    messages.success(request, _("The view is forgotten."))
    return _back(request, subject)


@allowed_to("articles.delete_batch")
def _delete_batch(request: HttpRequest, _model: type[Subject], pk: int) -> HttpResponse:
    # One that is gone already, as from a second browser tab, is no error.
    batch = Batch.objects.filter(pk=pk).first()
    if batch:
        delete_batch(batch)
    messages.success(request, _("The batch is deleted."))
    return redirect("batches")


@allowed_to("articles.delete_batch")
def _delete_list(request: HttpRequest, _model: type[Subject], pk: int) -> HttpResponse:
    part_list = PartList.objects.filter(pk=pk).first()
    if part_list:
        delete_list(part_list)
    messages.success(request, _("The list is deleted."))
    return redirect("lists")


@allowed_to("articles.change_batch")
@with_subject
def _cancel(request: HttpRequest, batch: Batch) -> HttpResponse:
    is_cancelled = cancel(Batch.objects.filter(pk=batch.pk))
    if is_cancelled and batch.kind == Batch.Kind.IDS:
        messages.success(request, _("The batch is cancelled, and will not be repeated."))
    elif is_cancelled:
        messages.success(request, _("The batch is cancelled."))
    if batch.part_list and "on_list" in request.POST:
        return redirect(subject_url(batch.part_list))
    return _back(request, batch)


@allowed_to("articles.change_batch")
@with_subject
def _skip_ai(request: HttpRequest, batch: Batch) -> HttpResponse:
    set_ai_plan(batch, skips_ai=True)
    messages.success(request, _("The rest of this batch is judged by the rules alone."))
    return redirect(reverse("dashboard", query={"batch": batch.pk}))


@allowed_to("articles.add_batch")
@once
@with_subject
def _measure(request: HttpRequest, subject: Subject) -> HttpResponse:
    """Queues a new batch of the rows that the button and the page's filter choose."""
    action = request.POST["action"]
    filters = _tab_of(request).filter_of(request)
    if isinstance(subject, Batch) and action == "failed":
        batch = remeasuring.retry_failed(subject)
    elif isinstance(subject, PartList) and action == "refresh":
        batch = refresh(subject, filters)
    else:
        batch = measure_chosen(subject, action, filters)
    if not batch:
        messages.warning(request, _("There is nothing of that kind to measure again."))
        return _back(request, subject)
    if isinstance(subject, PartList):
        return _back(request, subject)
    return redirect(where_to_watch(batch))


def where_to_watch(batch: Batch) -> str:
    """The page to which a new batch leads."""
    if batch.part_list:
        return subject_url(batch.part_list)
    return reverse("dashboard", query={"batch": batch.pk})


# The buttons' views, by the value of `action`.
_OF_BOTH: dict[str, View] = {"again": _measure, "cards": _measure, "keep_view": _keep_view, "drop_view": _drop_view}
_OF_A_LIST = {**_OF_BOTH, "refresh": _measure, "delete": _delete_list}
_OF_A_BATCH = {
    **_OF_BOTH,
    "failed": _measure,
    "rest": _measure,
    "judge": _measure,
    "delete": _delete_batch,
    "cancel": _cancel,
    "save": save_batch,
    "skip_ai": _skip_ai,
}
