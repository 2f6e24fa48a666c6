"""Working out an article's figures."""

from collections import Counter
from statistics import median
from typing import Any

from avito_parser.articles.models import Article
from avito_parser.validation.models import Summary
from avito_parser.validation.rules.prices import seller_of
from avito_parser.validation.rules.values import Offer

_PRICE_ALONE = ("low_price", "least_price")
_FIGURES = [field.name for field in Summary._meta.fields if not field.primary_key]


def summarize(article: Article) -> None:
    """Call with the article's row locked, so that the last of two callers sees both their changes."""
    columns = (
        "id",
        "passed",
        "removed",
        "piece_price",
        "seller",
        "seller_id",
        "details",
        "card__seller",
        "card__seller_id",
        "card__views_per_day",
    )
    rows = list(article.findings.order_by("piece_price", "id").values_list(*columns, named=True))
    offers = [row for row in rows if row.passed and not row.removed]
    priced = [row for row in offers if row.piece_price]
    prices = [row.piece_price for row in priced]
    demand = [row.card__views_per_day for row in offers if row.card__views_per_day is not None]
    rejected = [row for row in rows if row.passed is False]
    summary = Summary(
        article=article,
        found=len(rows),
        passed=len(offers),
        undecided=sum(row.passed is None for row in rows),
        sellers=len(set(map(_seller, offers))),
        lowest=min(prices, default=None),
        median=median(prices) if prices else None,
        highest=max(prices, default=None),
        previous_median=_previous_median(article),
        views_per_day=sum(demand) if demand else None,
        listings_with_views=len(demand),
        cheapest_id=priced[0].id if priced else None,
        too_cheap_id=next((row.id for row in rejected if row.details.get("rule") in _PRICE_ALONE), None),
        rejections=Counter(row.details.get("rule", "") for row in rejected),
    )
    Summary.objects.bulk_create([summary], update_conflicts=True, unique_fields=["article"], update_fields=_FIGURES)


def _seller(row: Any) -> Any:
    return seller_of(
        Offer(row.id, seller=row.seller or row.card__seller or "", seller_id=row.seller_id or row.card__seller_id or "")
    )


def _previous_median(article: Article) -> float | None:
    earlier = Summary.objects.filter(
        article__normalized=article.normalized, article__lt=article.pk, median__isnull=False
    )
    return earlier.order_by("-article_id").values_list("median", flat=True).first()
