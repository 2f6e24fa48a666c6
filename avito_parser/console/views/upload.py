from copy import copy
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
from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.importing import PriceList
from avito_parser.articles.models import Batch, PartList, Watch
from avito_parser.articles.resemblance import Difference, FileRow, differences
from avito_parser.batches.estimates import Estimate, estimate
from avito_parser.batches.queries import count_other_queries
from avito_parser.batches.saving import save_list
from avito_parser.batches.submitting import import_items, submit_list
from avito_parser.batches.watches import set_watch, watch_of
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.column_picker import ColumnPicker
from avito_parser.console.drafts import keep_draft, read_draft
from avito_parser.console.forms import BatchSourceForm, NewBatchForm, SourceForm
from avito_parser.console.once import once
from avito_parser.console.subjects import subject_url
from avito_parser.console.views.actions import where_to_watch
from avito_parser.console.views.pages import allowed_to, fragment, page
from avito_parser.console.watch_facts import cost_of
from avito_parser.console.watch_forms import WatchForm
from avito_parser.parsing.importing import read_listing_ids
from avito_parser.proxies.importing import import_proxies

_SAMPLE_ROWS = 8
# A file that shares less with a list, such as a shortlist, is offered as its update but not taken for one.
_LIKE_ENOUGH = 0.5


@allowed_to("articles.add_batch")
def upload_batch(request: HttpRequest) -> HttpResponse:
    form = BatchSourceForm(request.POST or None, request.FILES or None, initial={"into": request.GET.get("list")})
    if form.is_valid():
        try:
            data = form.read()
            source = {
                "name": form.name(),
                "ids": form.cleaned_data["ids"],
                "draft": keep_draft(data),
                "read_as": form.read_as,
            }
            return _first_preview(request, data, source, form.cleaned_data["into"])
        except OperatorError as error:
            form.add_error(None, str(error))
    return page(request, "upload", _("Upload a list"), form=form)


@allowed_to("articles.add_batch")
@require_POST
@once
def queue_batch(request: HttpRequest) -> HttpResponse:
    form = NewBatchForm(request.POST)
    wants_watch = "watch" in request.POST
    terms = WatchForm(request.POST, None).terms() if wants_watch else None
    try:
        is_final = form.is_valid() and "look_again" not in request.POST and bool(terms) == wants_watch
        data = read_draft(request.POST.get("draft", ""), last_time=is_final)
        if not is_final:
            return _next_preview(request, data, form)
        if terms and not form.cleaned_data["ids"]:
            return redirect(subject_url(_watch_parts(request, data, form, *terms)))
        batch = _import_ids(data, form) if form.cleaned_data["ids"] else _import_parts(request, data, form)
    except OperatorError as error:
        messages.error(request, str(error))
        return redirect("upload")
    form.set_repeat(batch)
    return redirect(where_to_watch(batch))


def _import_ids(data: bytes, form: NewBatchForm) -> Batch:
    batch = form.batch()
    report = import_items(data, batch)
    if not batch.pk:
        raise OperatorError(report.summary)
    return batch


def _import_parts(request: HttpRequest, data: bytes, form: NewBatchForm) -> Batch:
    picker = ColumnPicker(request.POST)
    prices = PriceList(ImportReport(), load_brands(), choose=picker)
    batch = submit_list(prices, data, form.part_list(), form.cleaned_data["name"])
    if not batch:
        raise OperatorError(prices.report.summary)
    remember(filter(picker.was_changed, prices.tables))
    return batch


def _watch_parts(request: HttpRequest, data: bytes, form: NewBatchForm, days: int, most_pages: int | None) -> PartList:
    """No batch is queued: the watch measures the new parts first, and keeps to its daily most."""
    picker = ColumnPicker(request.POST)
    prices = PriceList(ImportReport(), load_brands(), choose=picker)
    part_list = form.part_list()
    if not save_list(prices, data, part_list):
        raise OperatorError(prices.report.summary)
    remember(filter(picker.was_changed, prices.tables))
    earlier = watch_of(part_list)
    # It takes the fleet's lock, which must not be waited for while the file's parts are locked.
    transaction.on_commit(partial(set_watch, part_list, days, most_pages, earlier.query if earlier else ""))
    return part_list


@allowed_to("articles.add_batch")
@require_POST
def estimate_again(request: HttpRequest, count: int) -> HttpResponse:
    return fragment(request, "estimate", estimate=_estimate(count, _others_in(request), NewBatchForm(request.POST)))


@allowed_to("articles.add_batch")
@require_POST
def estimate_watch_again(request: HttpRequest, count: int) -> HttpResponse:
    form = NewBatchForm(request.POST)
    into = form.cleaned_data.get("into") if form.is_valid() else None
    watch = watch_of(into) if into else None
    cost = _watch_cost(count, _others_in(request), form, WatchForm(request.POST, watch), watch)
    return fragment(request, "watch_estimate", **cost)


def _others_in(request: HttpRequest) -> dict[str, int]:
    given = {kind: request.GET.get(kind, "") for kind in ("same", "cross")}
    return {kind: int(text) if text.isdecimal() and len(text) < 10 else 0 for kind, text in given.items()}


def _watch_cost(
    count: int, others: dict[str, int], form: NewBatchForm, watch_form: WatchForm, earlier: Watch | None
) -> dict[str, Any]:
    terms = watch_form.terms()
    if not terms:
        return {}
    options = form.batch() if form.is_valid() else form.starts_from
    other_numbers = others["same"] + others["cross"] * options.searches_cross_numbers
    watch = copy(earlier) or Watch()
    watch.every_days, watch.pages_a_day = terms
    first_pass = estimate(count, until_sure=True, other_numbers=other_numbers)
    return {"parts": count, "cost": cost_of(watch, count, other_numbers), "first_pass": first_pass.pages}


def _estimate(count: int, others: dict[str, int], form: NewBatchForm) -> Estimate:
    options = form.batch() if form.is_valid() else form.starts_from
    other_numbers = others["same"] + others["cross"] * options.searches_cross_numbers
    return estimate(count, 0, options.card_limit, options.cards_until_sure, options.photo_limit, other_numbers)


class _Reading:
    """A file as the preview reads it. Nothing is stored."""

    def __init__(self, request: HttpRequest, data: bytes, of_ids: bool, into: PartList | None) -> None:
        self.of_ids = of_ids
        self.report = ImportReport()
        picker = ColumnPicker(request.POST)
        prices = PriceList(self.report, load_brands(), choose=picker)
        self.offers: list[Difference] = []
        self._brands = prices.brands
        self.others: dict[str, int] = {}
        if of_ids:
            self.sample: list[Any] = list(read_listing_ids(data, self.report))[:_SAMPLE_ROWS]
        else:
            prices.usual_condition = request.POST.get("condition", into.condition if into else "")
            lines = [(line.entry, line.roles) for line in prices.lines(data) if line.entry]
            rows = [FileRow(entry, roles) for entry, roles in lines if not entry.is_repeat]
            self.others = count_other_queries([entry for entry, _roles in lines])
            self.sample = rows[:_SAMPLE_ROWS]
            self.offers = differences(rows, prices.brands, also=into)
        self.grids = picker.grids(prices.tables)

    def sample_in(self, into: PartList | None, condition: str) -> list[Any]:
        """The first rows, each with the condition and market that it would get."""
        if self.of_ids:
            return self.sample
        earlier = EarlierRows(into or PartList(), self._brands, condition)
        return [FileRow(entry, row.roles) for row in self.sample for entry in earlier.in_markets(*row)]

    def likest_list(self) -> PartList | None:
        return next((each.part_list for each in self.offers if each.likeness >= _LIKE_ENOUGH), None)


def _first_preview(request: HttpRequest, data: bytes, source: dict[str, Any], into: PartList | None) -> HttpResponse:
    reading = _Reading(request, data, source["ids"], into)
    into = None if reading.of_ids else into or reading.likest_list()
    return _preview(request, reading, NewBatchForm.starting(source, into), into)


def _next_preview(request: HttpRequest, data: bytes, form: NewBatchForm) -> HttpResponse:
    into = form.cleaned_data.get("into")
    reading = _Reading(request, data, form.cleaned_data["ids"], into)
    if request.POST.get("look_again") == "list":
        source = {name: form.cleaned_data.get(name) for name in ("ids", "draft", "read_as")}
        source["name"] = form.cleaned_data.get("name") or (into.name if into else "")
        form = NewBatchForm.starting(source, into)
    return _preview(request, reading, form, into)


def _preview(request: HttpRequest, reading: _Reading, form: NewBatchForm, into: PartList | None) -> HttpResponse:
    count = reading.report.added
    watch = watch_of(into) if into else None
    watch_form = WatchForm(request.POST if form.is_bound and "every_days" in request.POST else None, watch)
    watch_cost = {} if reading.of_ids else _watch_cost(count, reading.others, form, watch_form, watch)
    return page(
        request,
        "preview",
        _("Upload a list"),
        form=form,
        report=reading.report,
        sample=reading.sample_in(into, form["condition"].value() or ""),
        others=reading.others,
        grids=reading.grids,
        of_ids=reading.of_ids,
        offers=reading.offers,
        into=into,
        estimate=estimate(0, count) if reading.of_ids else _estimate(count, reading.others, form),
        watch=watch,
        watch_form=watch_form,
        **watch_cost,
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
