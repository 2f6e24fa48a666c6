"""A batch's articles and listings, read a few at a time."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from avito_parser.articles.models import Article, Batch
from avito_parser.console.report import report_rows
from avito_parser.parsing.models import Finding

Row = TypeVar("Row", bound=Model)
Record = dict[str, Any]

_ARTICLES_AT_ONCE, _LISTINGS_AT_ONCE = 200, 2000

# What a search result may lack and the card may tell.
_FROM_EITHER = ("title", "seller", "seller_id", "seller_rating", "seller_reviews", "location", "published_at")
_FROM_CARD = (
    "description",
    "location",
    "published_at",
    "views_total",
    "views_per_day",
    "characteristics",
    "price",
    "seen_at",
)


def in_pages(rows: QuerySet[Row], size: int) -> Iterator[list[Row]]:
    """By id and not by cursor, so that no transaction stays open while a slow reader downloads."""
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk")[:size]):
        yield page
        last = page[-1].pk


def articles_with_figures(batch: Batch) -> Iterator[Any]:
    for articles in in_pages(report_rows(batch), 2000):
        yield from articles


def articles_with_listings(batch: Batch) -> Iterator[tuple[Article, list[Record]]]:
    """The articles carry the report's figures."""
    for articles in in_pages(report_rows(batch), _ARTICLES_AT_ONCE):
        ids = _finding_ids(articles, Q())
        findings = _load([pk for pk, _ in ids])
        counts = Counter(article for _, article in ids)
        for article in articles:
            yield article, [listing_record(finding) for finding in islice(findings, counts[article.pk])]


def batch_findings(batch: Batch, which: Q) -> Iterator[tuple[Article | None, Finding]]:
    """In the order of the upload. A batch of listing ids has no articles."""
    for articles in in_pages(batch.articles.all(), _ARTICLES_AT_ONCE):
        by_id: dict[int | None, Article] = {article.pk: article for article in articles}
        for finding in _load([pk for pk, _ in _finding_ids(articles, which)]):
            yield by_id[finding.article_id], finding
    yield from ((None, finding) for finding in _item_findings(batch, which))


def item_listings(batch: Batch) -> Iterator[Record]:
    return map(listing_record, _item_findings(batch, Q()))


def _item_findings(batch: Batch, which: Q) -> Iterator[Finding]:
    for findings in in_pages(batch.findings.filter(which, article=None).select_related("card"), _LISTINGS_AT_ONCE):
        yield from findings


def _finding_ids(articles: list[Article], which: Q) -> list[tuple[int, int]]:
    findings = Finding.objects.filter(which, article__in=articles).order_by("article_id", "id")
    return list(findings.values_list("id", "article_id"))


def _load(ids: list[int]) -> Iterator[Finding]:
    """A few at a time, because one article may have thousands."""
    for start in range(0, len(ids), _LISTINGS_AT_ONCE):
        some = ids[start : start + _LISTINGS_AT_ONCE]
        yield from Finding.objects.filter(pk__in=some).select_related("card").order_by("article_id", "id")


def listing_record(finding: Finding) -> Record:
    card = finding.card
    # The price that was judged, where there was a search.
    priced = finding if finding.article_id or not card else card
    return {
        "id": finding.listing_id,
        "url": finding.url,
        **{name: _first_known(getattr(finding, name), card and getattr(card, name)) for name in _FROM_EITHER},
        "price": priced.price,
        "price_unit": priced.price_unit or None,
        "price_is_from": priced.price_is_from,
        "snippet": finding.snippet or None,
        "piece_price": finding.piece_price,
        "shows_number": finding.shows_number,
        "promoted": finding.promoted,
        "passed": finding.passed,
        "rejected_by": finding.rejected_by or None,
        "reason": finding.reason or None,
        "removed": finding.removed,
        "card": card and {name: getattr(card, name) for name in _FROM_CARD} | {"location": card.location or None},
    }


def _first_known(*values: Any) -> Any:
    return next((value for value in values if value not in (None, "")), None)
