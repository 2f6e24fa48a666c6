from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Batch
from avito_parser.batches.controls import open_batches
from avito_parser.batches.failures import describe_failures, failed_tasks
from avito_parser.batches.outcomes import batch_progress
from avito_parser.batches.probes import conclude, describe_visits, request_probe
from avito_parser.batches.progress import (
    awaits_a_good_page,
    budget_notice,
    current_holdup,
    disk_warning,
    has_open_work,
    resume_and_wake,
    why_no_browser_is_free,
)
from avito_parser.common.errors import OperatorError
from avito_parser.console import overview, remedies
from avito_parser.console.once import once
from avito_parser.console.views.pages import allowed_to, fragment, page
from avito_parser.fleet import ai, pauses
from avito_parser.parsing.kept_pages import kept_path
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import has_succeeded
from avito_parser.validation.models import AIFault


@allowed_to("articles.view_batch")
def dashboard(request: HttpRequest) -> HttpResponse:
    return page(request, "dashboard", _("Dashboard"), **_figures(request))


@allowed_to("articles.view_batch")
def live(request: HttpRequest) -> HttpResponse:
    return fragment(request, "live", **_figures(request))


@allowed_to("fleet.add_pause")
@require_POST
def pause_or_resume(request: HttpRequest) -> HttpResponse:
    (resume_and_wake if "resume" in request.POST else pauses.pause_by_operator)()
    return redirect("dashboard")


@allowed_to("articles.view_batch")
def kept_page(request: HttpRequest, label: str, kind: str) -> FileResponse:
    """The site's HTML is only ever a download: shown here, its scripts would run with the operator's login."""
    try:
        file = kept_path(label, kind).open("rb")
    except FileNotFoundError:
        raise Http404 from None
    if kind == "png":
        return FileResponse(file, content_type="image/png")
    return FileResponse(file, as_attachment=True, content_type="application/octet-stream")


@allowed_to("articles.view_batch")
def failures(request: HttpRequest) -> HttpResponse:
    batch = _asked_batch(request)
    shown = Paginator(failed_tasks(batch), 50).get_page(request.GET.get("page"))
    return page(request, "failures", _("Failures"), batch=batch, shown=shown, failures=describe_failures(list(shown)))


def _asked_batch(request: HttpRequest) -> Batch | None:
    asked = request.GET.get("batch", "")
    return Batch.objects.filter(pk=asked).first() if asked.isdecimal() and len(asked) < 10 else None


def _figures(request: HttpRequest) -> dict[str, Any]:
    own = list(open_batches().own().order_by("-priority", "id")[:20])
    # A watch may have many turns open, and each list's first stands for them.
    turns = open_batches().filter(kind=Batch.Kind.WATCH).order_by("part_list", "id").distinct("part_list")
    running = [*own, *turns[:5]]
    batch = _asked_batch(request) or next(iter(running), None) or Batch.objects.own().last() or Batch.objects.last()
    holdup = current_holdup()
    buttons = remedies.for_holdup(holdup, request.user)
    progress = None
    if batch:
        progress = batch_progress(batch, is_held_up=bool(holdup))
        buttons |= remedies.for_losses(batch, progress)
    return {
        "batch": batch,
        "running": running,
        "progress": progress,
        "verdicts": batch and overview.verdict_counts(batch),
        "awaits_ai": batch
        and batch in running
        and not batch.skips_ai
        and (AIFault.objects.exists() or budget_notice()),
        "holdup": holdup and holdup.text,
        "remedies": buttons,
        "awaits_a_page": awaits_a_good_page(),
        "is_working": has_open_work(),
        "disk_warning": disk_warning(),
        "pause": pauses.current_pause(),
        "first_steps": overview.first_steps(request.user),
        "ai_off": bool(ai.terms().provider.key) and overview.is_judged_without_ai(batch),
        "pool": overview.pool(),
        "workers": overview.workers_at_work(),
        "failures": overview.recent_failures(),
        "demo": settings.DEMO,
    }


class ProbeForm(forms.Form):
    number = forms.CharField(label=gettext_lazy("A part number that is surely on sale"), max_length=100)


@allowed_to("articles.view_batch")
@once
def probe(request: HttpRequest, probe_id: int | None = None) -> HttpResponse:
    form = ProbeForm(request.POST or None)
    if form.is_valid():
        if not request.user.has_perm("articles.add_batch"):
            raise PermissionDenied
        try:
            return redirect("probe", request_probe(form.cleaned_data["number"]).pk)
        except OperatorError as error:
            form.add_error(None, str(error))
    shown = get_object_or_404(Probe, pk=probe_id) if probe_id else Probe.objects.last()
    told = shown and {
        "visits": describe_visits(shown),
        "succeeded": has_succeeded(shown),
        "conclusion": conclude(shown) if shown.finished_at else why_no_browser_is_free(),
    }
    return page(request, "probe", _("Probe the site"), form=form, probe=shown, **(told or {}))
