"""A list's watch: its tab, its panel and its buttons."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import PartList, Watch
from avito_parser.batches.watches import end_watch, pause_watch, set_watch, watch_of
from avito_parser.console.subjects import subject_url, with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to, fragment
from avito_parser.console.watch_facts import cost_of, count_watched, watch_panel
from avito_parser.console.watch_forms import ListWatchForm
from avito_parser.reports.filters import ReportFilter


@allowed_to("articles.change_batch")
@with_subject
def watch_tab(request: HttpRequest, part_list: PartList) -> HttpResponse:
    filters = ReportFilter(request.GET)
    watch = watch_of(part_list)
    page_query = filters.query if filters.is_narrowing and filters.is_valid() else ""
    form = ListWatchForm(request.POST or None, watch, page_query)
    if "look_again" in request.POST:
        return fragment(request, "watch_estimate", **_cost_as_filled(form, watch or Watch(part_list=part_list)))
    if form.is_bound and (terms := form.terms()):
        set_watch(part_list, *terms, form.query())
        messages.success(request, _("The list is being watched."))
        return redirect(subject_url(part_list, query=filters.query))
    cost = _cost_as_filled(form, watch or Watch(part_list=part_list))
    return tab_page(request, part_list, "watch", "watch", form=form, **cost)


def _cost_as_filled(form: ListWatchForm, watch: Watch) -> dict[str, Any]:
    terms = form.terms()
    if not terms:
        return {}
    tried = copy(watch)
    tried.every_days, tried.pages_a_day = terms
    if form.query() != watch.query:
        tried.query = form.query()
        tried.parts = None
    parts = count_watched(tried)
    return {"cost": cost_of(tried, parts), "parts": parts}


@allowed_to("articles.view_batch")
@with_subject
def panel(request: HttpRequest, part_list: PartList) -> HttpResponse:
    query = ReportFilter(request.GET).query
    return fragment(
        request, "report/watch_panel", subject=part_list, query=query and f"?{query}", watching=watch_panel(part_list)
    )


@allowed_to("articles.change_batch")
@require_POST
@with_subject
def control(request: HttpRequest, part_list: PartList) -> HttpResponse:
    """Each button names the state that it leads to, so a second click changes nothing."""
    action = request.POST.get("action")
    if action == "end":
        end_watch(part_list)
        messages.success(request, _("The watch has ended. The answers stay."))
    elif action not in ("pause", "resume"):
        raise Http404
    elif not pause_watch(part_list, paused=action == "pause"):
        messages.warning(request, _("This list is not watched."))
    return redirect(subject_url(part_list, query=ReportFilter(request.GET).query))
