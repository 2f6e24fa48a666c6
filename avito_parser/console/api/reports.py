"""The results and sellers of a list or a batch, a page at a time."""

from typing import Any, Literal
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest

from avito_parser.batches.remeasuring import Subject
from avito_parser.console.api.schemas import Paging
from avito_parser.reports.exports.document import article_json
from avito_parser.reports.exports.records import shown_items
from avito_parser.reports.filters import ReportFilter, chosen_ids
from avito_parser.reports.listings import Listed, items_of, with_listings
from avito_parser.reports.rivals import ranking, rival_json, with_names
from avito_parser.reports.rows import report_rows

ExportKind = Literal["json", "csv", "xlsx", "pricelist", "numbers"]


def filters_of(request: HttpRequest) -> ReportFilter:
    given = {name: value for name, value in request.GET.items() if name not in Paging.model_fields}
    return ReportFilter.of_query(urlencode(given))


def sellers_page(subject: Subject, paging: Paging, filters: ReportFilter) -> dict[str, Any]:
    """Without their histories, which would take a pass over the stored searches for every page."""
    sellers = with_names(ranking(subject, chosen_ids(subject, filters)))
    return {**paging.about(len(sellers)), "sellers": [rival_json(each) for each in sellers[paging.rows]]}


def results_page(subject: Subject, paging: Paging, filters: ReportFilter) -> dict[str, Any]:
    rows = filters.apply(report_rows(subject))
    items = shown_items(subject)
    # The ids are found first, so that nothing is worked out for the rows that are skipped.
    shown = rows.filter(pk__in=list(rows.values_list("pk", flat=True)[paging.rows]))
    return {
        **paging.about(rows.count() or items.count()),
        "made_up": settings.DEMO,
        "pruned_at": getattr(subject, "pruned_at", None),
        "articles": [_article(row, listings) for row, listings in with_listings(shown)],
        "items": [item.record for item in items_of(list(items[paging.rows]))],
    }


def _article(row: Any, listings: list[Listed]) -> dict[str, Any]:
    article = article_json(row, listings)
    article["figures"] |= {
        name: getattr(row, name) for name in ("cheapest_listing", "unconfirmed_listing", "too_cheap_listing")
    }
    return article
