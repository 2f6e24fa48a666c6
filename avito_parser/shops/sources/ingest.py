"""The one way in for products, crawled or sent."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from tempfile import TemporaryFile

from django.db import transaction
from django.db.models.functions import Now

from avito_parser.common.brands import plain_spelling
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
_FIELDS = [
    "title",
    "price",
    "currency",
    "url",
    "sku",
    "mpn",
    "normalized",
    "brand",
    "category_map_id",
    "available",
    "condition",
]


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
    for chunk in chunked(_without_duplicates(products, source, counts), _CHUNK):
        _store(source, dict(chunk), counts)
    stored = counts.created + counts.updated + counts.unchanged
    ParsingSource.objects.filter(pk=source.pk).update(last_run_at=Now(), last_count=stored)
    follow_products(source.products.filter(seen_at__gte=started_at))
    return counts


def _without_duplicates(
    products: Iterable[Product], source: ParsingSource, counts: Ingested
) -> Iterator[tuple[str, Product]]:
    """The best product of each key, once. Any that a later one may beat waits for the end, on disk: feeds are big."""
    best: dict[str, int] = {}
    waiting = 0
    with TemporaryFile() as file:
        for product in products:
            key, worth = _key(product), _worth(product, source)
            counts.duplicates += key in best
            if worth >= best.get(key, inf):
                continue
            best[key] = worth
            if worth == 0:
                yield key, product
            else:
                pickle.dump((key, worth, product), file)
                waiting += 1
        file.seek(0)
        for _each in range(waiting):
            key, worth, product = pickle.load(file)
            if worth == best[key]:
                yield key, product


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
        if old and _is_another_part(old, row):
            _retire(known.pop(key))
            old = None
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


def _is_another_part(old: ShopProduct, new: ShopProduct) -> bool:
    """Whether the source has given a stored product's id to another number or brand."""
    pairs = [(old.normalized, new.normalized), (plain_spelling(old.brand), plain_spelling(new.brand))]
    return any(was and now and was != now for was, now in pairs)


def _retire(product: ShopProduct) -> None:
    """Frees its key. It keeps its own history, and is no longer on offer."""
    ShopProduct.objects.filter(pk=product.pk).update(key=f"retired {product.pk}", available=False)


def _key(product: Product) -> str:
    if product.offer_id:
        parts = ["id", product.offer_id]
    elif product.sku:
        parts = ["sku", product.sku, product.brand or "", product.mpn or ""]
    else:
        # A list's products may all carry the list's own address.
        parts = ["name", product.url or "", product.title, product.brand or "", product.mpn or ""]
    if product.condition == "used" and not product.offer_id:
        parts.append("used")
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
        condition=product.condition or "",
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
