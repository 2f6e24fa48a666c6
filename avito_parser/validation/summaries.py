"""Working out an article's figures."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce

from avito_parser.articles.models import Article
from avito_parser.validation.models import Confidence, Summary
from avito_parser.validation.rules.prices import ENOUGH_SELLERS, seller_of
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.verdicts import OLD_PRICE

_PRICE_ALONE = ("low_price", "least_price")
_FIGURES = [field.name for field in Summary._meta.fields if not field.primary_key]
_COLUMNS = (
    *("id", "passed", "confirmed", "removed", "details", "piece_price", "price_is_old", "title"),
    *("listing_id", "shows_number"),
    *("seller", "seller_id", "card_id", "card_failed", "card__seller", "card__seller_id", "card__views_per_day"),
)


def summarize(article: Article) -> None:
    """Call with the article's row locked, so that the last of two callers sees both their changes."""
    rows = list(article.findings.order_by("piece_price", "id").values_list(*_COLUMNS, named=True))
    standing = [row for row in rows if row.passed and not row.removed]
    # The earlier rules did not tell the confirmed from the unconfirmed.
    confirmed = [row for row in standing if row.confirmed is not False]
    # With those that would be confirmed if their prices had been read again.
    market = [row for row in standing if row.confirmed is not False or row.details.get("doubt") == OLD_PRICE]
    priced = [row for row in confirmed if row.piece_price]
    # The median of the cheapest few would look like a fall of the market.
    prices = [row.piece_price for row in priced] if len(market) == len(confirmed) else []
    demand = [row.card__views_per_day for row in confirmed if row.card__views_per_day is not None]
    rejected = [row for row in rows if row.passed is False]
    summary = Summary(
        article=article,
        found=len(rows),
        passed=len(standing),
        confirmed=len(confirmed) if article.sought else None,
        undecided=sum(row.passed is None for row in rows),
        failed_cards=sum(row.card_failed for row in standing),
        old_prices=sum(row.price_is_old for row in standing),
        sellers=_count_sellers(market),
        confidence=_confidence(article, priced, market) if article.sought else "",
        lowest=priced[0].piece_price if priced else None,
        median=median(prices) if prices else None,
        highest=max(prices, default=None),
        previous_median=_previous_median(article),
        views_per_day=sum(demand) if demand else None,
        listings_with_views=len(demand),
        rejections=Counter(row.details.get("rule", "") for row in rejected),
    )
    _name_offers(summary, priced, standing, rejected)
    Summary.objects.bulk_create([summary], update_conflicts=True, unique_fields=["article"], update_fields=_FIGURES)


def measurements(normalized: str, brand: str | None = None) -> QuerySet[Any]:
    """A part's summaries, newest first, each with its time `at`. One judged again stands in for the original."""
    at = Coalesce(F("article__batch__measured_at"), F("article__batch__created_at"))
    parts = (
        Article.objects.filter(normalized=normalized) if brand is None else Article.objects.of_part(normalized, brand)
    )
    return Summary.objects.filter(article__in=parts).annotate(at=at).order_by("-at", "-article_id")


def _name_offers(summary: Summary, priced: Sequence[Any], standing: Sequence[Any], rejected: Sequence[Any]) -> None:
    if row := next(iter(priced), None):
        summary.cheapest_id, summary.cheapest_listing = row.id, row.listing_id
        summary.cheapest_shows_number = row.shows_number
    if row := next(filter(_is_unconfirmed_offer, standing), None):
        summary.cheapest_unconfirmed_id, summary.unconfirmed_listing = row.id, row.listing_id
        summary.lowest_unconfirmed = row.piece_price
    if row := next(filter(_is_too_cheap_offer, rejected), None):
        summary.too_cheap_id, summary.too_cheap_listing = row.id, row.listing_id
        summary.too_cheap_price = row.piece_price


def _is_unconfirmed_offer(row: Any) -> bool:
    return row.confirmed is False and not row.price_is_old


def _is_too_cheap_offer(row: Any) -> bool:
    return row.details.get("rule") in _PRICE_ALONE and not row.price_is_old


def _confidence(article: Article, priced: Sequence[Any], market: Sequence[Any]) -> Confidence:
    if not priced:
        return Confidence.NONE
    is_checked = priced[0] is market[0] and priced[0].card_id and not article.search_problem
    return Confidence.HIGH if is_checked and _count_sellers(market) >= ENOUGH_SELLERS else Confidence.LOW


def _count_sellers(rows: Sequence[Any]) -> int:
    return len(set(map(_seller, rows)))


def _seller(row: Any) -> Any:
    name, profile = row.seller or row.card__seller or "", row.seller_id or row.card__seller_id or ""
    return seller_of(Offer(row.id, row.title, seller=name, price=row.piece_price, seller_id=profile))


def _previous_median(article: Article) -> float | None:
    """Of a measurement by the same rules, so that a change of rules never looks like a move of the market."""
    batch = article.batch
    earlier = measurements(article.normalized, article.brand).filter(
        at__lt=batch.measured_at or batch.created_at, median__isnull=False, confirmed__isnull=not article.sought
    )
    return earlier.values_list("median", flat=True).first()
