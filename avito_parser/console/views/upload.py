"""Uploading a file: its form, its preview, and queueing it. Proxies are uploaded here too."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.brands import load_brands
from avito_parser.articles.choices import remember
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import PartList
from avito_parser.batches.estimates import estimate
from avito_parser.batches.saving import save_list
from avito_parser.batches.submitting import import_items, submit_list
from avito_parser.batches.watches import set_watch, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.column_picker import ColumnPicker
from avito_parser.console.drafts import drop_draft, keep_draft, read_draft
from avito_parser.console.forms import BatchSourceForm, NewBatchForm, SourceForm
from avito_parser.console.once import once
from avito_parser.console.subjects import subject_url
from avito_parser.console.upload_preview import PreviewedFile, Searches, batch_estimate, watch_estimate
from avito_parser.console.views.actions import where_to_watch
from avito_parser.console.views.pages import allowed_to, fragment, page
from avito_parser.console.watch_forms import Terms, WatchForm
from avito_parser.proxies.importing import import_proxies

_MOST_DIGITS = 9


@allowed_to("articles.add_batch")
def upload_batch(request: HttpRequest) -> HttpResponse:
    """The form for a file. A file that is sent is kept as a draft, and previewed."""
    form = BatchSourceForm(request.POST or None, request.FILES or None, initial={"into": request.GET.get("list")})
    if form.is_valid():
        try:
            return _first_preview(request, form)
        except OperatorError as error:
            form.add_error(None, str(error))
    return page(request, "upload", _("Upload a list"), form=form)


@allowed_to("articles.add_batch")
@require_POST
@once
def queue_batch(request: HttpRequest) -> HttpResponse:
    """Takes the preview's form: measures the draft, watches it, or previews it again."""
    form = NewBatchForm(request.POST)
    draft = request.POST.get("draft", "")
    terms = None
    is_ready = form.is_valid() and "look_again" not in request.POST
    if "watch" in request.POST:
        terms = WatchForm(request.POST, None).terms()
        is_ready = is_ready and terms is not None
    try:
        data = read_draft(draft)
        if not is_ready:
            return _next_preview(request, data, form)
        if form.cleaned_data["ids"]:
            address = _measure_ids(data, form)
        elif terms:
            address = _watch_parts(request, data, form, terms)
        else:
            address = _measure_parts(request, data, form)
    except OperatorError as error:
        messages.error(request, str(error))
        return redirect("upload")
    drop_draft(draft)
    return redirect(address)


def _measure_ids(data: bytes, form: NewBatchForm) -> str:
    """Queues a batch of listing ids, and returns the address of its page."""
    batch = form.batch()
    report = import_items(data, batch)
    if not batch.pk:
        raise OperatorError(report.summary)
    form.set_repeat(batch)
    return where_to_watch(batch)


def _measure_parts(request: HttpRequest, data: bytes, form: NewBatchForm) -> str:
    """Saves the list, queues a batch of its parts, and returns the address of its page."""
    picker = ColumnPicker(request.POST)
    prices = PriceList(ImportReport(), load_brands(), choose=picker)
    batch = submit_list(prices, data, form.part_list(), form.cleaned_data["name"])
    if not batch:
        raise OperatorError(prices.report.summary)
    remember(filter(picker.was_changed, prices.tables))
    return where_to_watch(batch)


def _watch_parts(request: HttpRequest, data: bytes, form: NewBatchForm, terms: Terms) -> str:
    """Saves the list, sets its watch, and returns the address of its page.

    No batch is queued: the watch measures the new parts first, and keeps to its daily most.
    """
    picker = ColumnPicker(request.POST)
    prices = PriceList(ImportReport(), load_brands(), choose=picker)
    part_list = form.part_list()
    if not save_list(prices, data, part_list):
        raise OperatorError(prices.report.summary)
    remember(filter(picker.was_changed, prices.tables))
    earlier = watch_of(part_list)
    query = earlier.query if earlier else ""
    # It takes the fleet's lock, which must not be waited for while the file's parts are locked.
    transaction.on_commit(partial(set_watch, part_list, terms.every_days, terms.pages_a_day, query))
    return subject_url(part_list)


def _first_preview(request: HttpRequest, form: BatchSourceForm) -> HttpResponse:
    data = form.read()
    of_ids = form.cleaned_data["ids"]
    into = form.cleaned_data["into"]
    source = {"name": form.name(), "ids": of_ids, "draft": keep_draft(data), "read_as": form.read_as}
    file = PreviewedFile(request.POST, data, of_ids, into)
    if of_ids:
        into = None
    elif not into:
        into = file.likest_list()
    return _preview(request, file, NewBatchForm.starting(source, into), into)


def _next_preview(request: HttpRequest, data: bytes, form: NewBatchForm) -> HttpResponse:
    """The preview after a change. Choosing another list starts the form again from that list's options."""
    into = form.cleaned_data.get("into")
    file = PreviewedFile(request.POST, data, form.cleaned_data["ids"], into)
    if request.POST.get("look_again") == "list":
        source = {name: form.cleaned_data.get(name, "") for name in ("name", "ids", "draft", "read_as")}
        if into and not source["name"]:
            source["name"] = into.name
        form = NewBatchForm.starting(source, into)
    return _preview(request, file, form, into)


def _preview(request: HttpRequest, file: PreviewedFile, form: NewBatchForm, into: PartList | None) -> HttpResponse:
    watch = watch_of(into) if into else None
    has_sent_terms = form.is_bound and "every_days" in request.POST
    watch_form = WatchForm(request.POST if has_sent_terms else None, watch)
    costs: dict[str, Any]
    if file.of_ids:
        costs = {"estimate": estimate(0, file.report.added)}
    else:
        costs = watch_estimate(file.searches, form, watch_form.terms(), watch)
        costs["estimate"] = batch_estimate(file.searches, form)
    return page(
        request,
        "preview",
        _("Upload a list"),
        form=form,
        report=file.report,
        sample=file.sample_in(into, form["condition"].value() or ""),
        others=file.other_queries,
        grids=file.grids,
        of_ids=file.of_ids,
        offers=file.differences,
        into=into,
        watch=watch,
        watch_form=watch_form,
        **costs,
    )


@allowed_to("articles.add_batch")
@require_POST
def estimate_again(request: HttpRequest, count: int) -> HttpResponse:
    """The preview's estimate of one measurement, after an option has changed."""
    cost = batch_estimate(_searches_in(request, count), NewBatchForm(request.POST))
    return fragment(request, "estimate", estimate=cost)


@allowed_to("articles.add_batch")
@require_POST
def estimate_watch_again(request: HttpRequest, count: int) -> HttpResponse:
    """The preview's estimate of a watch, after an option has changed."""
    form = NewBatchForm(request.POST)
    watch = None
    if form.is_valid() and form.cleaned_data["into"]:
        watch = watch_of(form.cleaned_data["into"])
    terms = WatchForm(request.POST, watch).terms()
    cost = watch_estimate(_searches_in(request, count), form, terms, watch)
    return fragment(request, "watch_estimate", **cost)


def _searches_in(request: HttpRequest, parts: int) -> Searches:
    """The counts that the preview put into the address, so that the file need not be read again."""
    counts = {}
    for kind in ("same", "cross"):
        text = request.GET.get(kind, "")
        if text.isdecimal() and len(text) <= _MOST_DIGITS:
            counts[kind] = int(text)
    return Searches(parts, **counts)


@allowed_to("proxies.add_proxy")
def upload_proxies(request: HttpRequest) -> HttpResponse:
    form = SourceForm(request.POST or None, request.FILES or None)
    report = None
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
