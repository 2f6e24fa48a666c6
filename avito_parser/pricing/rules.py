"""Which pricing rule holds for a row: its brand's, else its list's, else the default."""

from collections.abc import Callable, Iterable
from typing import Any

from django.db.models import Case, Field, Q, QuerySet, Value, When
from django.db.models.functions import Cast

from avito_parser.articles.brands import load_brands
from avito_parser.parsing.models import Seller
from avito_parser.parsing.pages.sellers import profile_in
from avito_parser.validation.models import PricingRule


class Rules:
    """The rules that bear on one list's rows. A `draft` stands in for its stored self."""

    def __init__(self, list_id: int | None, draft: PricingRule | None = None) -> None:
        rules = list(PricingRule.objects.order_by("id"))
        if draft:
            rules = [rule for rule in rules if rule.pk != draft.pk] + [draft]
        # The default rule has no list.
        by_list = {rule.part_list_id: rule for rule in rules if not rule.brand}
        self.general = by_list.get(list_id) or by_list.get(None) or PricingRule()
        self.by_brand: dict[str, PricingRule] = {}
        brand_rules = [rule for rule in rules if rule.brand]
        if brand_rules:
            brands = load_brands()
            self.by_brand = {brands.key(rule.brand): rule for rule in brand_rules}

    def per_row(self, value_of: Callable[[PricingRule], Any], field: "Field[Any, Any]") -> Case:
        """An expression for a value of each row's own rule."""
        usual = value_of(self.general)
        exceptions = []
        for brand_key, rule in self.by_brand.items():
            value = value_of(rule)
            if value != usual:
                exceptions.append(When(part__brand_key=brand_key, then=_constant(value, field)))
        return Case(*exceptions, default=_constant(usual, field), output_field=field)

    def governed(self, rows: QuerySet[Any], rule: PricingRule) -> QuerySet[Any]:
        """Those of the rows for which this rule holds."""
        if rule is self.general:
            return rows.exclude(part__brand_key__in=list(self.by_brand))
        brand_keys = [key for key, brand_rule in self.by_brand.items() if brand_rule is rule]
        return rows.filter(part__brand_key__in=brand_keys)


def _constant(value: Any, field: "Field[Any, Any]") -> Cast:
    return Cast(Value(value, field), field)


def seller_ids(names: Iterable[str]) -> list[int]:
    """The ids of the sellers that have one of these names, profiles or profile addresses."""
    wanted = Q()
    for name in names:
        wanted |= Q(name__iexact=name) | Q(profile=profile_in(name) or name)
    if not wanted:
        return []
    return sorted(Seller.objects.filter(wanted).values_list("id", flat=True))
