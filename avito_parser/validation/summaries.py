"""Working out an article's figures."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce

from avito_parser.articles.models import Article
from avito_parser.parsing.cards import LEAST_GAP_FOR_DEMAND
from avito_parser.validation.changes import COMPARED, compare
from avito_parser.validation.models import Confidence, Summary
from avito_parser.validation.photo_check import lacks_photo_check
from avito_parser.validation.rules.prices import ENOUGH_SELLERS, NAMELESS, seller_of
from avito_parser.validation.rules.values import Offer
from avito_parser.validation.verdicts import OLD_PRICE

_PRICE_ALONE = ("low_price", "least_price")
_FIGURES = [field.name for field in Summary._meta.fields if not field.primary_key]
SELLER_COLUMNS = ("seller", "seller_id", "card__seller", "card__seller_id")
_COLUMNS = (
    *(*COMPARED, "id", "details", "price_is_old", "title", "shows_number", "card__seen_at", "card__views_total"),
    *(*SELLER_COLUMNS, "card_id", "card_failed", "card__views_per_day"),
)


def summarize(article: Article) -> None:
    """Call with the article's row locked, so that the last of two callers sees both their changes."""
    rows = list(article.findings.order_by("piece_price", "id").values_list(*_COLUMNS, named=True))
    standing = [row for row in rows if row.passed and not (row.removed or row.is_own)]
    # The earlier rules did not tell the confirmed from the unconfirmed.
    confirmed = [row for row in standing if row.confirmed is not False]
    # With those that would be confirmed if their prices had been read again.
    market = [row for row in standing if row.confirmed is not False or row.details.get("doubt") == OLD_PRICE]
    priced = [row for row in confirmed if row.piece_price]
    # The median of the cheapest few would look like a fall of the market.
    prices = [row.piece_price for row in priced] if len(market) == len(confirmed) else []
    demand = [row.card__views_per_day for row in confirmed if row.card__views_per_day is not None]
    first_readings = [row.card__seen_at for row in confirmed if row.card__views_total is not None]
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
        demand_from=min(first_readings) + LEAST_GAP_FOR_DEMAND if first_readings and not demand else None,
        views_per_day=sum(demand) if demand else None,
        listings_with_views=len(demand),
        rejections=Counter(row.details.get("rule", "") for row in rejected),
    )
    _name_offers(summary, priced, standing, rejected)
    _note_rivals(summary, priced)
    _note_changes(summary, rows, _note_own_price(summary, rows, prices))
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
    if is_checked and lacks_photo_check(article, priced[0].id):
        return Confidence.LOW
    return Confidence.HIGH if is_checked and _count_sellers(market) >= ENOUGH_SELLERS else Confidence.LOW


def _count_sellers(rows: Sequence[Any]) -> int:
    return len(set(map(_seller, rows)))


def name_and_profile(row: Any) -> tuple[str, str]:
    """As the search, or else the card, showed them."""
    return row.seller or row.card__seller or "", row.seller_id or row.card__seller_id or ""


def _note_rivals(summary: Summary, priced: Sequence[Any]) -> None:
    met = set()
    for row in priced:
        name, profile = name_and_profile(row)
        if profile or name.lower() not in NAMELESS:
            key = int(hashlib.sha256((profile or name.lower()).encode()).hexdigest()[:15], 16)
            summary.offer_ids.append(row.id)
            summary.offer_sellers.append(key)
            summary.seller_prices.append(None if key in met else row.piece_price)
            met.add(key)


def _seller(row: Any) -> Any:
    name, profile = name_and_profile(row)
    return seller_of(Offer(row.id, row.title, seller=name, price=row.piece_price, seller_id=profile))


def _note_own_price(summary: Summary, rows: Sequence[Any], prices: Sequence[float]) -> float | None:
    """The price of the dealer's listing, which is what buyers see, or else that of the upload."""
    listed = (row for row in rows if row.is_own and row.passed and row.piece_price and not row.removed)
    if row := next((row for row in listed if (row.confirmed or row.shows_number) and not row.price_is_old), None):
        summary.own_listed, summary.own_listing = row.piece_price, row.listing_id
    own = summary.own_listed or float(summary.article.own_price or 0)
    summary.rank = 1 + sum(price < own for price in prices) if own and prices else None
    return own or None


def _note_changes(summary: Summary, rows: Sequence[Any], own_price: float | None) -> None:
    if not (since := compare(summary.article, rows)):
        return
    summary.compared_with, summary.changes, summary.moves = since.at, since.changes, len(since.changes)
    summary.previous_median = since.median
    if since.lowest and summary.lowest:
        summary.lowest_change = summary.lowest / since.lowest - 1
        summary.undercut = bool(own_price and summary.lowest < own_price <= since.lowest)
