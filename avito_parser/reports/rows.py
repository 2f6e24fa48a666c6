"""The report: a row per part number."""

from decimal import Decimal
from typing import Any

from django.db.models import Case, CharField, DecimalField, F, FloatField, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast, Ceil, Floor, Greatest, Least

from avito_parser.articles.models import MEASURED_STATES, Article, Batch
from avito_parser.batches.outcomes import with_outcomes
from avito_parser.reports.columns import COLUMNS, EARLIER_RULES
from avito_parser.shops.models import ShopOffer, ShopProduct
from avito_parser.validation.models import Confidence, PricingRule


def by_earlier_rules(batch: Batch) -> QuerySet[Article]:
    return batch.articles.filter(EARLIER_RULES)


def report_rows(batch: Batch) -> QuerySet[Any]:
    """Articles with their figures."""
    values = {column.name: column.value for column in COLUMNS if column.value is not None}
    rows = with_outcomes(Article.objects.filter(batch=batch))
    rows = rows.annotate(**values, listings_pruned=Value(batch.pruned_at is not None))
    return with_shop_prices(_with_suggestions(rows), batch)


def _pricing_rule() -> PricingRule:
    return PricingRule.objects.first() or PricingRule()


def _with_suggestions(rows: QuerySet[Any]) -> QuerySet[Any]:
    """In whole roubles, and in exact arithmetic, so that 1,000 with a margin of 10% is not 1,101."""
    rule = _pricing_rule()
    under, margin = (Decimal(str(percent)) / 100 for percent in (rule.under_percent, rule.margin_percent))
    wanted = Floor(
        Cast(f"summary__{rule.base}", DecimalField(max_digits=20, decimal_places=4)) * (1 - under) - rule.under_roubles
    )
    # With no cost there is no floor, since PostgreSQL's GREATEST passes over null.
    floor = Ceil(Greatest(F("cost") * (1 + margin), F("cost") + rule.margin_roubles))
    is_sure = Q(summary__confidence=Confidence.HIGH, wanted__gt=0, state__in=MEASURED_STATES)
    return rows.alias(wanted=wanted).annotate(
        suggested_price=Cast(Case(When(is_sure, Greatest("wanted", floor))), FloatField()),
        is_at_floor=Q(wanted__lt=floor),
    )


def with_shop_prices(rows: QuerySet[Any], batch: Batch) -> QuerySet[Any]:
    if batch.shop_days is None:
        nothing = Cast(Value(None), FloatField())
        return rows.annotate(shop_price=nothing, shop_difference=nothing, shop_name=Value(None, CharField()))
    job = getattr(batch.judges or batch, "shop_job", None)
    offers = (
        ShopOffer.objects.filter(
            query__job=job,
            query__normalized=OuterRef("normalized"),
            is_analog=False,
            deadline_days__lte=batch.shop_days,
        )
        .filter(query__brand=OuterRef("brand"))
        .order_by("price")[:1]
    )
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
