"""The first release stored no shop price for a part. Each gets the cheapest offer that counted when it was asked."""

from collections import defaultdict
from typing import Any

from django.conf import settings
from django.db import migrations

from avito_parser.articles.migrations._brands import built_in_group
from avito_parser.common.brands import BrandList
from avito_parser.shops.search.sites import SHOPS


def searched_offers(apps: Any, job: Any, days: int) -> dict[tuple[str, str], list[dict[str, Any]]]:
    found = defaultdict(list)
    offers = apps.get_model("shops", "ShopOffer").objects.filter(query__job=job).select_related("query")
    for offer in offers.order_by("id").iterator():
        query, shop = offer.query, SHOPS[offer.query.shop]
        is_in_time = offer.deadline_days is not None and offer.deadline_days <= days
        found[query.normalized, query.brand].append(
            {
                "shop": query.shop,
                "brand": offer.brand,
                "price": offer.price,
                "url": shop.base_url().rstrip("/") + shop.offer_path(offer.brand, offer.article),
                "seen_at": query.finished_at or job.created_at,
                "days": offer.deadline_days,
                "counts": is_in_time and not offer.is_analog and offer.quantity != 0,
            }
        )
    return found


def listed_products(apps: Any, job: Any) -> dict[str, list[dict[str, Any]]]:
    found = defaultdict(list)
    products = apps.get_model("shops", "ShopProduct").objects.filter(
        normalized__in=job.queries.values("normalized"), source__active=True, currency="RUB", price__gt=0
    )
    for product in products.select_related("source").order_by("price", "id").iterator():
        found[product.normalized].append(
            {
                "shop": product.source.name,
                "brand": product.brand,
                "article": product.normalized,
                "name": product.title,
                "price": product.price,
                "url": product.url,
                "seen_at": product.seen_at,
                "quantity": 0 if product.available is False else None,
                "days": None,
                "product_id": product.pk,
            }
        )
    return found


def choose_prices(apps: Any, schema_editor: Any) -> None:
    shop_price = apps.get_model("shops", "ShopPrice")
    names = apps.get_model("validation", "Brand").objects.filter(active=True).order_by("id")
    brands = BrandList((each, built_in_group(each)) for each in names.values_list("names", flat=True))
    for job in apps.get_model("shops", "ShopJob").objects.filter(has_prices=False, batch__shop_days__isnull=False):
        offered, listed = searched_offers(apps, job, job.batch.shop_days), listed_products(apps, job)
        fresh_since = job.created_at - settings.SHOP_PRICE_MAX_AGE
        rows = []
        for number, brand in job.queries.values_list("normalized", "brand").distinct():
            offers, products = offered[number, brand], listed[number]
            row = shop_price(job=job, normalized=number, brand=brand, chosen_at=job.created_at, listed=products)
            counting = [each for each in offers if each["counts"]]
            counting += [each for each in products if each["quantity"] != 0 and each["seen_at"] >= fresh_since]
            fitting = [each for each in counting if brands.same(brand, each["brand"]) is not False]
            if best := min(fitting, key=lambda each: each["price"], default=None):
                for name in ("price", "shop", "url", "seen_at", "days"):
                    setattr(row, name, best[name])
                row.offered_brand = best["brand"]
                row.brand_unknown = brands.same(brand, best["brand"]) is None
            if offers or products:
                rows.append(row)
        job.prices.all().delete()
        shop_price.objects.bulk_create(rows, batch_size=2000)
    # The table cannot be altered while checks of the new rows are pending.
    schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("shops", "0003_trusted_prices"),
        ("articles", "0010_photos_and_bounds"),
        ("validation", "0014_rivals"),
    ]

    operations = [migrations.RunPython(choose_prices), migrations.RemoveField("shopjob", "has_prices")]
