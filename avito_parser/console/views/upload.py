from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import remember
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import Batch, PartList
from avito_parser.batches.estimates import Estimate, estimate
from avito_parser.batches.repeats import set_repeat
from avito_parser.batches.submitting import import_items, submit_list
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.column_picker import ColumnPicker
from avito_parser.console.drafts import keep_draft, read_draft
from avito_parser.console.forms import BatchSourceForm, NewBatchForm, SourceForm
from avito_parser.console.once import once
from avito_parser.console.views.pages import allowed_to, fragment, page
from avito_parser.parsing.importing import read_listing_ids
from avito_parser.proxies.importing import import_proxies

_SAMPLE_ROWS = 8


@allowed_to("articles.add_batch")
def upload_batch(request: HttpRequest) -> HttpResponse:
    form = BatchSourceForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            data = form.read()
            chosen = {"name": form.name(), "ids": form.cleaned_data["ids"], "draft": keep_draft(data)}
            return _preview(request, data, NewBatchForm(initial={**chosen, "read_as": form.read_as}), chosen["ids"])
        except OperatorError as error:
            form.add_error(None, str(error))
    return page(request, "upload", _("New batch"), form=form)


@allowed_to("articles.add_batch")
@require_POST
@once
def queue_batch(request: HttpRequest) -> HttpResponse:
    form = NewBatchForm(request.POST)
    try:
        is_final = form.is_valid() and "look_again" not in request.POST
        data = read_draft(request.POST.get("draft", ""), last_time=is_final)
        if not is_final:
            return _preview(request, data, form, form.cleaned_data["ids"])
        batch = form.batch()
        report = import_items(data, batch) if form.cleaned_data["ids"] else _import_parts(request, data, batch)
    except OperatorError as error:
        messages.error(request, str(error))
        return redirect("upload")
    if not batch.pk:
        messages.error(request, report.summary)
        return redirect("upload")
    set_repeat(batch, form.cleaned_data["repeat_days"])
    return redirect(f"{reverse('dashboard')}?batch={batch.pk}")


def _import_parts(request: HttpRequest, data: bytes, batch: Batch) -> ImportReport:
    picker = ColumnPicker(request.POST)
    prices = PriceList(ImportReport(), load_brands(), choose=picker)
    if made := submit_list(prices, data, PartList(name=batch.name, **batch.options), batch.name):
        batch.pk, batch.part_list = made.pk, made.part_list
        remember(filter(picker.was_changed, prices.tables))
    return prices.report


@allowed_to("articles.add_batch")
@require_POST
def estimate_again(request: HttpRequest, count: int) -> HttpResponse:
    form = NewBatchForm(request.POST)
    return fragment(request, "estimate", estimate=_estimate(count, form))


def _estimate(count: int, form: NewBatchForm) -> Estimate:
    batch = form.batch() if form.is_valid() else Batch()
    return estimate(count, 0, batch.card_limit, batch.cards_until_sure, batch.photo_limit)


def _preview(request: HttpRequest, data: bytes, form: NewBatchForm, of_ids: bool) -> HttpResponse:
    report, picker = ImportReport(), ColumnPicker(request.POST)
    prices = PriceList(report, load_brands(), choose=picker)
    rows: Iterable[Any] = read_listing_ids(data, report) if of_ids else filter(attrgetter("is_new"), prices.lines(data))
    # Read to the end, for the report.
    sample = [row for place, row in enumerate(rows) if place < _SAMPLE_ROWS]
    cost = estimate(0, report.added) if of_ids else _estimate(report.added, form)
    return page(
        request,
        "preview",
        _("New batch"),
        form=form,
        report=report,
        sample=sample,
        grids=picker.grids(prices.tables),
        of_ids=of_ids,
        estimate=cost,
    )


@allowed_to("proxies.add_proxy")
def upload_proxies(request: HttpRequest) -> HttpResponse:
    form, report = SourceForm(request.POST or None, request.FILES or None), None
    problems = form.errors
    if form.is_valid():
        try:
            report = import_proxies(form.read())
        except OperatorError as error:
            form.add_error(None, str(error))
    # An empty form, since what was pasted holds passwords.
    return page(
        request,
        "upload_proxies",
        _("Add proxies"),
        form=SourceForm(),
        problems=list(problems.values()),
        report=report,
        read_as=form.read_as,
    )
