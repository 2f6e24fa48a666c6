"""The cheapest shop offer beside each row of a report."""

from typing import Any

from django.db.models import Case, CharField, F, FloatField, OuterRef, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast, Least

from avito_parser.articles.models import Batch
from avito_parser.shops.models import ShopOffer, ShopProduct


def with_shop_prices(rows: QuerySet[Any], batch: Batch) -> QuerySet[Any]:
    if batch.shop_days is None:
        nothing = Cast(Value(None), FloatField())
        return rows.annotate(shop_price=nothing, shop_difference=nothing, shop_name=Value(None, CharField()))
    job = getattr(batch.judges or batch, "shop_job", None)
    offers = ShopOffer.objects.filter(
        query__job=job, query__normalized=OuterRef("normalized"), is_analog=False, deadline_days__lte=batch.shop_days
    ).order_by("price")[:1]
    # A catalogue names no delivery time, so what it does not call unavailable counts.
    listed = ShopProduct.objects.filter(normalized=OuterRef("normalized"), currency="RUB", price__gt=0)
    products = listed.exclude(available=False).order_by("price")[:1]
    return (
        rows.alias(offered=Subquery(offers.values("price")), listed=Subquery(products.values("price")))
        .annotate(shop_price=Cast(Least("offered", "listed"), FloatField()))
        .annotate(
            shop_difference=F("lowest") - F("shop_price"),
            shop_name=Case(
                When(offered=Least("offered", "listed"), then=Subquery(offers.values("query__shop"))),
                default=Subquery(products.values("source__name")),
                output_field=CharField(),
            ),
        )
    )
