"""The batches, of all lists or of one."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from avito_parser.articles.models import MEASURED_STATES, Article, Batch, PartList
from avito_parser.articles.models.batches import BatchQuerySet
from avito_parser.batches.controls import batches_with_openness
from avito_parser.console.subjects import with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to, page

_ON_A_PAGE = 25


@allowed_to("articles.view_batch")
def batch_list(request: HttpRequest) -> HttpResponse:
    return page(request, "batches", _("Batches"), **_page_of(request, batches_with_openness()))


@allowed_to("articles.view_batch")
@with_subject
def batches_of_list(request: HttpRequest, part_list: PartList) -> HttpResponse:
    batches = batches_with_openness().filter(part_list=part_list)
    return tab_page(request, part_list, "batches", "batches", **_page_of(request, batches))


def _page_of(request: HttpRequest, batches: BatchQuerySet) -> dict[str, Any]:
    """The user's own, or on request the turns of watches, which would bury them."""
    turns = batches.filter(kind=Batch.Kind.WATCH)
    of_turns = "turns" in request.GET
    batches = turns if of_turns else batches.own()
    newest_first = batches.select_related("part_list").order_by("-id")
    shown = Paginator(newest_first, _ON_A_PAGE).get_page(request.GET.get("page"))
    articles = Article.objects.filter(batch__in=[batch.pk for batch in shown]).values("batch")
    counted = articles.annotate(total=Count("*"), done=Count("id", Q(state__in=MEASURED_STATES)))
    counts = {row["batch"]: row for row in counted}
    rows = [(batch, counts.get(batch.pk)) for batch in shown]
    return {"shown": shown, "rows": rows, "of_turns": of_turns, "has_turns": turns.exists()}
