"""A batch's articles and listings, read a few at a time."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from avito_parser.articles.models import Article, Batch
from avito_parser.parsing.models import Finding

Row = TypeVar("Row", bound=Model)
Record = dict[str, Any]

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


def articles_with_listings(batch: Batch) -> Iterator[tuple[Article, list[Record]]]:
    for articles in in_pages(batch.articles.all(), 50):
        listings = defaultdict(list)
        for finding in Finding.objects.filter(article__in=articles).select_related("card").order_by("id"):
            listings[finding.article_id].append(listing_record(finding))
        yield from ((article, listings[article.pk]) for article in articles)


def item_listings(batch: Batch) -> Iterator[Record]:
    for findings in in_pages(batch.findings.filter(article=None).select_related("card"), 1000):
        yield from map(listing_record, findings)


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
