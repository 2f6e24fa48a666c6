"""The report: a row per part number."""

from decimal import Decimal
from typing import Any

from django.db.models import Case, DecimalField, F, FloatField, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Cast, Ceil, Floor, Greatest

from avito_parser.articles.models import MEASURED_STATES, Article, Batch
from avito_parser.batches.outcomes import with_outcomes
from avito_parser.reports.columns import COLUMNS, EARLIER_RULES
from avito_parser.shops.models import QueryStatus, ShopPrice
from avito_parser.shops.quotes import job_of, lookups
from avito_parser.validation.models import Confidence, PricingRule

_OF_SHOP_PRICE = {
    "shop_price": "price",
    "shop_name": "shop",
    "shop_brand": "offered_brand",
    "shop_brand_unknown": "brand_unknown",
    "shop_url": "url",
    "shop_seen_at": "seen_at",
    "shop_days": "days",
}
_WORST_FIRST = (QueryStatus.FAILED, QueryStatus.CANCELLED, QueryStatus.PENDING)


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
    chosen = ShopPrice.objects.filter(job=job_of(batch), normalized=OuterRef("normalized"), brand=OuterRef("brand"))
    # Of several shops' lookups, the worst.
    worst = lookups(batch).order_by(Case(*(When(status=name, then=at) for at, name in enumerate(_WORST_FIRST))))[:1]
    values = {name: chosen.exclude(price=None).values(field) for name, field in _OF_SHOP_PRICE.items()}
    values |= {"shop_lookup": worst.values("status"), "shop_problem": worst.values("problem")}
    found: dict[str, Any] = {name: Subquery(value) for name, value in values.items()}
    if batch.shop_days is None:
        found = {name: Cast(Value(None), value.output_field) for name, value in found.items()}
    rows = rows.annotate(**found | {"shop_price": Cast(found["shop_price"], FloatField())})
    return rows.annotate(shop_difference=F("lowest") - F("shop_price"))
