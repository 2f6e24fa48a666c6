"""All that runs by itself: the watches of lists, and the repeats of listing ids and of shop searches."""

from operator import itemgetter
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Batch, PartList, Watch
from avito_parser.batches.repeats import repeat_batch, set_repeat
from avito_parser.batches.watches import end_watch
from avito_parser.common import schedules
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.console.watch_facts import state_of
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search import jobs

# The job, its rows, their page, and the permission to stop it.
_KINDS: dict[str, tuple[Any, Any, str, str]] = {
    "batch": (repeat_batch, Batch, "report", "articles.change_batch"),
    "shops": (jobs.repeat, ShopJob, "shop_search", "shops.change_shopjob"),
}


@allowed_to("articles.view_batch")
def repeats(request: HttpRequest) -> HttpResponse:
    rows = []
    for kind, (job, model, route, permission) in _KINDS.items():
        planned = schedules.schedules_of(job)
        rows += [
            {
                "kind": kind,
                "source": source,
                "link": reverse(route, args=[id]),
                "days": schedules.days_of(planned[id]),
                "next_run": planned[id].next_run,
                "may_stop": request.user.has_perm(permission),
            }
            for id, source in model.objects.in_bulk(planned).items()
        ]
    by_name = Watch.objects.select_related("part_list").defer("parts").order_by("part_list__name")
    watches = [(watch, state_of(watch)) for watch in by_name]
    return page(request, "repeats", _("Repeats"), watches=watches, rows=sorted(rows, key=itemgetter("next_run")))


@allowed_to("articles.view_batch")
@require_POST
def stop_repeat(request: HttpRequest, kind: str, row_id: int) -> HttpResponse:
    if kind == "list":
        return _end_watch(request, row_id)
    if kind not in _KINDS:
        raise Http404
    _job, model, _route, permission = _KINDS[kind]
    if not request.user.has_perm(permission):
        raise PermissionDenied
    source = get_object_or_404(model, pk=row_id)
    if kind == "shops":
        jobs.stop(source)
    else:
        set_repeat(source, None)
    messages.success(request, _("“%s” will not be repeated.") % source.name)
    return redirect("repeats")


@allowed_to("articles.change_batch")
def _end_watch(request: HttpRequest, list_id: int) -> HttpResponse:
    end_watch(get_object_or_404(PartList, pk=list_id))
    messages.success(request, _("The watch has ended. The answers stay."))
    return redirect("repeats")
