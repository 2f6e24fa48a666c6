from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from avito_parser.articles.models import OPEN_STATES, Article, State
from avito_parser.batches.pruning import pruning_notice
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models import Listing
from avito_parser.parsing.models.listings import photos_of
from avito_parser.parsing.photos import fetch_photo
from avito_parser.reports.reasons import PHOTO_NOTES
from avito_parser.reports.rows import report_rows
from avito_parser.reports.shop_offers import lookup_in_words, offers_with_history
from avito_parser.reports.spread import price_spread

_MEASUREMENTS_CHARTED = 200


@allowed_to("articles.view_article")
def part(request: HttpRequest, article_id: int) -> HttpResponse:
    batch = get_object_or_404(Article, pk=article_id).batch
    article = report_rows(batch).get(pk=article_id)
    findings = (
        shown_findings(batch)
        .filter(article=article)
        .select_related("card")
        .order_by(F("passed").desc(nulls_last=True), "removed", F("confirmed").desc(), "piece_price", "id")
    )
    shown = Paginator(findings, 200).get_page(request.GET.get("page"))
    looks = ValidationResult.objects.filter(finding__article=article, stage=Stage.PHOTO)
    notes = {each.finding_id: PHOTO_NOTES.get(each.details.get("seen")) for each in looks}
    listings = [(each, listing_record(each) | {"photo_note": notes.get(each.pk)}) for each in shown]
    return page(
        request,
        "part",
        article.number,
        part=article,
        batch=batch,
        shown=shown,
        listings=listings,
        cheapest_photos=photos_of(filter(None, [article.cheapest_listing])).get(article.cheapest_listing),
        spread=None if batch.pruned_at else price_spread(article),
        pruned=pruning_notice(batch),
        history=_history(article),
        shop_offers=offers_with_history(article),
        shop_lookup=lookup_in_words(article),
        back=_way_back(request, article),
        now=timezone.now(),
    )


@allowed_to("articles.view_batch", cacheable=True)
def photo(request: HttpRequest, listing_id: int, place: int) -> HttpResponse:
    """Through us, so that the dealer's own address never reaches the site."""
    addresses = get_object_or_404(Listing, pk=listing_id).photos[place : place + 1]
    if not (found := next(map(fetch_photo, addresses), None)):
        return HttpResponse(status=404)
    return HttpResponse(found.data, found.content_type, headers={"Cache-Control": "private, max-age=3600"})


@allowed_to("validation.add_overruling")
@require_POST
def overrule_listing(request: HttpRequest, finding_id: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=finding_id, article__isnull=False)
    overrule(finding, {"pass": True, "reject": False}.get(request.POST.get("verdict", "")), request.user.get_username())
    return redirect(
        reverse("part", args=[finding.article_id], query=request.GET, fragment=f"listing-{finding.listing_id}")
    )


def _way_back(request: HttpRequest, article: Article) -> str:
    """To the report as it was left: its filter, sort and page come in `back`."""
    query = QueryDict(request.GET.get("back", ""))
    return reverse("report", args=[article.batch_id], query=query, fragment=f"part-{article.pk}")


def _history(article: Article) -> list[dict[str, Any]]:
    # Until its cards are read, it has measured only some of the prices.
    unfinished_copy = Q(article__batch__cards_only=True, article__state__in=[*OPEN_STATES, State.CANCELLED])
    measured = measurements(article.normalized, article.brand).exclude(unfinished_copy).distinct("at")
    measured = measured.filter(article__batch__search_path=article.batch.search_path)
    points = measured.values("at", "lowest", "median", "highest", "views_per_day", "confirmed")
    return [{**point, "at": _label(point)} for point in reversed(points[:_MEASUREMENTS_CHARTED])]


def _label(point: dict[str, Any]) -> list[str]:
    """Its lines."""
    at = f"{timezone.localtime(point['at']):%d.%m.%y %H:%M}"
    return [at, _("earlier rules")] if point["confirmed"] is None else [at]
