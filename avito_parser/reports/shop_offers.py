"""A part's shop offers, each with its earlier prices."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from avito_parser.batches.remeasuring import Subject
from avito_parser.shops.models import ProductPrice, QueryStatus, ShopJob, ShopOffer
from avito_parser.shops.quotes import Objection, Quote, quotes_of
from avito_parser.shops.search.workbook import quantity_in_words

# A price, and when it was seen.
Point = tuple[datetime, Decimal]
_JOBS_LOOKED_AT = 300
_CHANGES_SHOWN = 8


def quote_record(quote: Quote) -> dict[str, Any]:
    """A shop's offer, with its objection and its quantity in words."""
    objection = quote.objection
    if objection:
        objection = str(Objection(objection).label)
    return quote._asdict() | {"objection": objection, "quantity": quantity_in_words(quote.quantity)}


def lookup_in_words(row: Any) -> str:
    """Why a report's row may have no offers of the searched shops."""
    if row.shop_lookup == QueryStatus.DONE:
        return _("The shop has no offer in stock.")
    if not row.shop_lookup:
        return _("No shop has been asked about this part yet.")
    words = [_("Shop lookup"), str(QueryStatus(row.shop_lookup).label)]
    if row.shop_problem:
        words.append(str(row.shop_problem))
    return ": ".join(words)


def offers_with_history(subject: Subject, row: Any) -> list[dict[str, Any]]:
    quotes = quotes_of(subject, [row]).get(row.pk)
    if not quotes:
        return []
    points = _offer_prices(row.part_id) | _product_prices(quotes)
    records = []
    for quote in quotes:
        history = points.get(_identity(quote)) or [(quote.seen_at, quote.price)]
        records.append(quote_record(quote) | {"history": _changes(history)})
    return records


def _identity(quote: Quote) -> Any:
    """What tells the offer from others over time: its product, or else all that the shop says of it."""
    return quote.product_id or (quote.shop, quote.brand, quote.article, quote.name, quote.supplier, quote.days)


def _offer_prices(part_id: int) -> dict[Any, list[Point]]:
    """The past prices of the offers that can be told apart.

    The shop gives its offers no ids, so one of the same name, supplier and delivery time is taken for the same.
    Where a lookup found two such at different prices, there is no telling whose the earlier prices were.
    """
    jobs = list(ShopJob.objects.order_by("-id").values_list("id", flat=True)[:_JOBS_LOOKED_AT])
    offers = ShopOffer.objects.filter(query__job__in=jobs, query__part=part_id)
    at = Coalesce("query__finished_at", "query__job__created_at")
    identity = ("query__shop", "brand", "article", "name", "supplier", "deadline_days")
    rows = offers.values_list(at, "price", *identity).distinct()
    found = _by_identity((tuple(key), at, price) for at, price, *key in rows)
    return {key: points for key, points in found.items() if len(dict(points)) == len(points)}


def _product_prices(quotes: list[Quote]) -> dict[Any, list[Point]]:
    ids = [quote.product_id for quote in quotes if quote.product_id]
    prices = ProductPrice.objects.filter(product__in=ids, currency="RUB", price__isnull=False)
    return _by_identity(prices.values_list("product", "seen_at", "price"))


def _by_identity(rows: Iterable[tuple[Any, datetime, Any]]) -> dict[Any, list[Point]]:
    points = defaultdict(list)
    for key, at, price in rows:
        points[key].append((at, price))
    return points


def _changes(points: list[Point]) -> list[Point]:
    """The latest points at which the price changed."""
    changes: list[Point] = []
    last_price = None
    for at, price in sorted(points):
        if price != last_price:
            changes.append((at, price))
        last_price = price
    return changes[-_CHANGES_SHOWN:]
