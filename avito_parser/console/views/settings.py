"""The settings of a list, and the few of a batch that can change after it is queued."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from avito_parser.articles.models import OPTION_FIELDS, Batch, PartList
from avito_parser.articles.parts import PARTS_LOCK
from avito_parser.batches.controls import set_ai_plan, set_priority
from avito_parser.batches.remeasuring import Subject
from avito_parser.console.forms import ListForm, PlanForm
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.fleet import database
from avito_parser.reports.filters import ReportFilter
from avito_parser.validation.current import mark_unanswered


@allowed_to("articles.change_batch")
@with_subject
def settings(request: HttpRequest, subject: Subject) -> HttpResponse:
    if isinstance(subject, PartList):
        return _list_settings(request, subject)
    form = PlanForm(initial=PlanForm.values_of(subject) | {"name": subject.name})
    if subject.part_list:
        del form.fields["repeat_days"]
    return tab_page(request, subject, "settings", "batch_settings", form=form)


def _list_settings(request: HttpRequest, part_list: PartList) -> HttpResponse:
    filters = ReportFilter(request.GET)
    form = ListForm(request.POST or None, part_list)
    if form.is_bound and _save_list(form, part_list):
        messages.success(request, _("Saved."))
        return redirect(subject_url(part_list, query=filters.query))
    return tab_page(request, part_list, "settings", "list_settings", form=form)


@transaction.atomic
def _save_list(form: ListForm, part_list: PartList) -> bool:
    # Whoever names a list holds it.
    database.lock(PARTS_LOCK)
    if not form.is_valid():
        return False
    market_before = (part_list.search_path, part_list.least_price)
    part_list.name = form.cleaned_data["name"]
    form.set_options(part_list)
    part_list.save(update_fields=["name", *OPTION_FIELDS])
    if (part_list.search_path, part_list.least_price) != market_before:
        mark_unanswered(part_list)
    return True


@allowed_to("articles.change_batch")
@with_subject
def save_batch(request: HttpRequest, batch: Batch) -> HttpResponse:
    form = PlanForm(request.POST)
    filters = ReportFilter(request.GET)
    back = redirect(subject_url(batch, query=filters.query))
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
        return back
    if "repeat_days" in request.POST:
        form.set_repeat(batch)
    Batch.objects.filter(pk=batch.pk).update(name=form.cleaned_data["name"])
    if form.cleaned_data["priority"] != batch.priority:
        set_priority(batch, form.cleaned_data["priority"])
    if "ai_budget" in request.POST:
        set_ai_plan(batch, **form.ai_plan(batch.photo_limit))
    messages.success(request, _("Saved."))
    return back
