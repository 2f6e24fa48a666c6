from typing import Any

from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from avito_parser.articles.models import Article
from avito_parser.console.exports.records import listing_record
from avito_parser.console.report import report_rows
from avito_parser.console.views.pages import allowed_to, page
from avito_parser.parsing.models import Finding
from avito_parser.validation.models import Summary
from avito_parser.validation.stages import overrule

_MEASUREMENTS_CHARTED = 200


@allowed_to("articles.view_article")
def part(request: HttpRequest, article_id: int) -> HttpResponse:
    batch = get_object_or_404(Article, pk=article_id).batch
    article = report_rows(batch).get(pk=article_id)
    findings = article.findings.select_related("card").order_by(
        F("passed").desc(nulls_last=True), "removed", "piece_price", "id"
    )
    shown = Paginator(findings, 200).get_page(request.GET.get("page"))
    listings = [(finding, listing_record(finding)) for finding in shown]
    return page(
        request,
        "part",
        article.number,
        part=article,
        batch=batch,
        shown=shown,
        listings=listings,
        history=_history(article),
    )


@allowed_to("validation.add_overruling")
@require_POST
def overrule_listing(request: HttpRequest, finding_id: int) -> HttpResponse:
    finding = get_object_or_404(Finding, pk=finding_id, article__isnull=False)
    overrule(finding, {"pass": True, "reject": False}.get(request.POST.get("verdict", "")), request.user.get_username())
    return redirect("part", finding.article_id)


def _history(article: Article) -> list[dict[str, Any]]:
    measured = Summary.objects.filter(article__normalized=article.normalized).order_by("-article_id")
    points = measured.values("lowest", "median", "highest", "views_per_day", at=F("article__batch__created_at"))
    return [
        {**point, "at": f"{timezone.localtime(point['at']):%d.%m.%y %H:%M}"}
        for point in reversed(points[:_MEASUREMENTS_CHARTED])
    ]
