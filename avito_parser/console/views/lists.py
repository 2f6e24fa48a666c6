"""The dealer's lists."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Max, Min
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from avito_parser.articles.models import PartList
from avito_parser.batches.controls import open_batches
from avito_parser.batches.watches import watch_of
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.validation.current import answers_for

_ON_A_PAGE = 25


@allowed_to("articles.view_batch")
def lists(request: HttpRequest) -> HttpResponse:
    latest_first = PartList.objects.select_related("upload").order_by("-upload", "-id")
    shown = Paginator(latest_first, _ON_A_PAGE).get_page(request.GET.get("page"))
    measuring = set(open_batches().values_list("part_list", flat=True))
    rows = [_summary(part_list) | {"is_open": part_list.pk in measuring} for part_list in shown]
    return page(request, "lists", _("Lists"), shown=shown, rows=rows)


def _summary(part_list: PartList) -> dict[str, Any]:
    answers = answers_for(part_list).filter(part__in=part_list.rows.values("part"))
    return {
        "part_list": part_list,
        "size": part_list.rows.count(),
        "watch": watch_of(part_list),
        **answers.aggregate(priced=Count("lowest"), newest=Max("measured_at"), oldest=Min("measured_at")),
    }
