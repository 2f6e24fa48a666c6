from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from avito_parser.articles.brands import load_brands
from avito_parser.articles.importing import PriceList
from avito_parser.batches.controls import open_batches
from avito_parser.batches.remeasuring import retry_lookups
from avito_parser.common import schedules
from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.report import ImportReport
from avito_parser.console.forms import SourceForm, repeat_field
from avito_parser.console.once import once
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search import jobs


class ShopSearchForm(SourceForm):
    include_analogs = forms.BooleanField(label=gettext_lazy("Include analogs"), required=False)
    repeat_days = repeat_field()


@allowed_to("shops.view_shopjob")
@once
def shop_searches(request: HttpRequest) -> HttpResponse:
    form, report = ShopSearchForm(request.POST or None, request.FILES or None), ImportReport()
    if form.is_valid() and (job := _submit(request, form, report)):
        request.session[f"shop notes {job.pk}"] = [str(note) for note in report.notes[:500]]
        return redirect("shop_search", job.pk)
    return page(
        request,
        "shop_searches",
        _("Shop prices"),
        form=form,
        report=report,
        shown=Paginator(ShopJob.objects.order_by("-id"), 30).get_page(request.GET.get("page")),
    )


@allowed_to("shops.view_shopjob")
def shop_search(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(ShopJob, pk=job_id)
    return page(
        request,
        "shop_search",
        job.name,
        job=job,
        progress=jobs.progress(job),
        failures=jobs.failures(job),
        repeats=schedules.repeat_days(jobs.repeat, job.first_id or job.pk),
        report={"notes": request.session.get(f"shop notes {job.pk}")},
    )


@allowed_to("shops.change_shopjob")
@require_POST
def stop_shop_search(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(ShopJob, pk=job_id)
    jobs.stop(job)
    return redirect("shop_search", job.pk)


@allowed_to("shops.add_shopjob")
@require_POST
def retry_shop_search(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(ShopJob, pk=job_id)
    if not job.batch or open_batches().filter(pk=job.batch.pk).exists():
        jobs.ask_again(job)
    elif not request.user.has_perm("articles.add_batch"):
        raise PermissionDenied
    elif retry := retry_lookups(job.batch):
        return redirect("shop_search", retry.shop_job.pk)
    else:
        messages.warning(request, _("A later batch has already asked about the rest."))
    return redirect("shop_search", job_id)


def _submit(request: HttpRequest, form: ShopSearchForm, report: ImportReport) -> ShopJob | None:
    if not request.user.has_perm("shops.add_shopjob"):
        raise PermissionDenied
    try:
        parts = list(PriceList(report, load_brands()).entries(form.read()))
        if not parts:
            raise OperatorError(report.summary)
    except OperatorError as error:
        form.add_error(None, str(error))
        return None
    job = jobs.submit(ShopJob(name=form.name(), include_analogs=form.cleaned_data["include_analogs"]), parts)
    schedules.set_repeat(jobs.repeat, job.pk, form.cleaned_data["repeat_days"])
    return job
