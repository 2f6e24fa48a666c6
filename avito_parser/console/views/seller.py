"""One seller's page. A batch's has no history, since that would change with every later search."""

from datetime import date
from typing import Any

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from avito_parser.batches.remeasuring import Subject
from avito_parser.console.subjects import with_subject
from avito_parser.console.tabs import tab_page
from avito_parser.console.views.pages import allowed_to
from avito_parser.console.views.report import pruned_notice
from avito_parser.console.views.rivals import ON_A_PAGE, chosen_by, with_decisions
from avito_parser.parsing.models import Sighting
from avito_parser.reports import following, seller_history
from avito_parser.reports.rivals import described, offers_of, one_rival, seller_with_key

_METHOD = {
    "weeks": seller_history.WEEKS,
    "near": following.NEAR,
    "days_to_answer": following.DAYS_TO_ANSWER,
    "least_cuts": following.LEAST_CUTS,
}


@allowed_to("articles.view_batch")
@with_subject
def rival(request: HttpRequest, subject: Subject) -> HttpResponse:
    seller = seller_with_key(request.GET.get("seller", ""))
    pruned = pruned_notice(subject)
    if not seller:
        return tab_page(request, subject, "rivals", "rival", pruned=pruned)
    chosen = chosen_by(request, subject)
    [row] = with_decisions([one_rival(seller, subject, chosen)])
    offers = offers_of(seller, subject, chosen)
    shown = Paginator(offers, ON_A_PAGE).get_page(request.GET.get("page"))
    return tab_page(
        request,
        subject,
        "rivals",
        "rival",
        row=row,
        profile_url=seller.profile and f"{settings.AVITO_BASE_URL}/brands/{seller.profile}",
        rated=_last_rated(offers),
        points=[_point(week) for week in row["price_history"] or []],
        method=_METHOD,
        shown=shown,
        rows=described(list(shown), subject),
        pruned=pruned,
    )


def _last_rated(offers: list[dict[str, int]]) -> Sighting | None:
    """The latest sighting that shows the seller's rating."""
    latest = sorted(offer["sighting"] for offer in offers)[-ON_A_PAGE:]
    return Sighting.objects.filter(pk__in=latest, seller_rating__isnull=False).order_by("id").last()


def _point(week: dict[str, Any]) -> dict[str, Any]:
    """As seller_chart.js draws it."""
    monday = date.fromisoformat(week["week"])
    return week | {"at": f"{monday:%d.%m.%y}"}
