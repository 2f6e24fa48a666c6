"""The one way in for products, crawled or sent."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from math import inf

from django.db import transaction
from django.db.models.functions import Now

from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.text import one_line
from avito_parser.fleet import database
from avito_parser.shops.models import CategoryMap, ParsingSource, ProductPrice, ShopProduct
from avito_parser.shops.pages.fields import without_label
from avito_parser.shops.pages.prices import merit
from avito_parser.shops.pages.values import Product
from avito_parser.shops.quotes import follow_products

PRICE_LIMIT = Decimal(10**12 - 1)
_CHUNK = 1000
_FIELDS = ["title", "price", "currency", "url", "sku", "mpn", "normalized", "brand", "category_map_id", "available"]


@dataclass
class Ingested:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    duplicates: int = 0


def ingest(source: ParsingSource, products: Iterable[Product]) -> Ingested:
    """Of products with one identity the first counts, unless a later one is in stock or in roubles and it is not.

    Each chunk is a transaction, so `products` may be slow.
    """
    counts, started_at = Ingested(), database.now()
    # The merit of each one that is stored.
    seen: dict[str, int] = {}
    for chunk in chunked(products, _CHUNK):
        fresh = {}
        for product in chunk:
            key, worth = _key(product), _worth(product, source)
            if worth < seen.get(key, inf):
                seen[key], fresh[key] = worth, product
        counts.duplicates += len(chunk) - len(fresh)
        _store(source, fresh, counts)
    ParsingSource.objects.filter(pk=source.pk).update(last_run_at=Now(), last_count=len(seen))
    follow_products(source.products.filter(seen_at__gte=started_at))
    return counts


def _currency(product: Product, source: ParsingSource) -> str:
    return (_text(product.currency, 10) or source.currency).upper().replace("RUR", "RUB")


def _worth(product: Product, source: ParsingSource) -> int:
    """The less the better. A small number, as one is kept for each product of a feed."""
    faults = merit(product.price or None, _currency(product, source), product.available)
    return 4 * faults[0] + 2 * faults[1] + faults[2]


@transaction.atomic
def _store(source: ParsingSource, products: dict[str, Product], counts: Ingested) -> None:
    database.lock("ingest")
    maps = _category_maps({_category(product) for product in products.values()} - {""})
    known = {row.key: row for row in source.products.filter(key__in=products)}
    changed, repriced, unchanged = [], [], []
    for key, product in products.items():
        row, old = _row(source, key, product, maps.get(_category(product))), known.get(key)
        if old and all(getattr(old, name) == getattr(row, name) for name in _FIELDS):
            unchanged.append(old.pk)
            continue
        changed.append(row)
        if not old or (old.price, old.currency) != (row.price, row.currency):
            repriced.append(row)
    ShopProduct.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["source", "key"], update_fields=[*_FIELDS, "seen_at"]
    )
    ShopProduct.objects.filter(pk__in=unchanged).update(seen_at=Now())
    ProductPrice.objects.bulk_create(
        ProductPrice(product=row, price=row.price, currency=row.currency) for row in repriced
    )
    counts.created += len(products) - len(known)
    counts.updated += len(known) - len(unchanged)
    counts.unchanged += len(unchanged)


def _key(product: Product) -> str:
    if product.offer_id:
        parts = ["id", product.offer_id]
    elif product.sku:
        parts = ["sku", product.sku, product.brand or ""]
    else:
        # A list's products may all carry the list's own address.
        parts = ["name", product.url or "", product.title]
    return hashlib.blake2b("\n".join(map(one_line, parts)).encode(), digest_size=16).hexdigest()


def _row(source: ParsingSource, key: str, product: Product, category_map_id: int | None) -> ShopProduct:
    sku, url, price = _text(product.sku, 200), _text(product.url, 2000), product.price
    mpn = _text(product.mpn, 200)
    return ShopProduct(
        source=source,
        key=key,
        title=_text(product.title, 1000),
        price=(round(price, 2) or None) if price and price.is_finite() and 0 < price <= PRICE_LIMIT else None,
        currency=_currency(product, source),
        url=url if url.lower().startswith(("http://", "https://")) else "",
        sku=sku,
        mpn=mpn,
        normalized=normalize_number(without_label(mpn or sku)),
        brand=_text(product.brand, 200),
        category_map_id=category_map_id,
        available=product.available,
    )


def _category_maps(names: set[str]) -> dict[str, int]:
    maps = CategoryMap.objects.filter(external_name__in=names)
    new = names - set(maps.values_list("external_name", flat=True))
    CategoryMap.objects.bulk_create([CategoryMap(external_name=name) for name in sorted(new)], ignore_conflicts=True)
    return dict(maps.values_list("external_name", "pk"))


def _category(product: Product) -> str:
    return _text(product.category, 500)


def _text(text: str | None, longest: int) -> str:
    return one_line(text or "")[:longest]
