"""One page of a batch's results."""

from collections import defaultdict
from typing import Any

from django.conf import settings

from avito_parser.articles.models import Batch
from avito_parser.console.api.schemas import Paging
from avito_parser.reports.exports.document import article_json
from avito_parser.reports.exports.records import listing_record, shown_findings
from avito_parser.reports.rows import report_rows


def results_page(batch: Batch, paging: Paging) -> dict[str, Any]:
    findings = shown_findings(batch).select_related("card").order_by("id")
    articles, items = list(report_rows(batch).order_by("id")[paging.rows]), findings.filter(article=None)
    listings = defaultdict(list)
    for finding in findings.filter(article__in=articles):
        listings[finding.article_id].append(listing_record(finding))
    article_count = batch.articles.count()
    return {
        **paging.about(article_count or items.count()),
        "made_up": settings.DEMO,
        "pruned_at": batch.pruned_at,
        "articles": [_article(row, listings[row.pk]) for row in articles],
        "items": [] if article_count else [listing_record(finding) for finding in items[paging.rows]],
    }


def _article(row: Any, listings: list[dict[str, Any]]) -> dict[str, Any]:
    article = article_json(row, listings)
    article["figures"] |= {
        name: getattr(row, name) for name in ("cheapest_listing", "unconfirmed_listing", "too_cheap_listing")
    }
    return article
