"""The report: a row per part number."""

from typing import Any

from django import forms
from django.db.models import Case, F, FloatField, IntegerField, Q, QuerySet, When
from django.db.models.functions import Cast, NullIf
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Article, Batch, State
from avito_parser.common.part_numbers import normalize_number
from avito_parser.console.shop_prices import with_shop_prices

SORTABLE = (
    "number",
    "state",
    "found",
    "passed",
    "sellers",
    "lowest",
    "median",
    "highest",
    "too_cheap_price",
    "shop_price",
    "shop_difference",
    "margin",
    "change",
    "views_per_day",
)


def report_rows(batch: Batch) -> QuerySet[Any]:
    """Articles with their figures. An empty search has 0 listings; a failed or unfinished one has unknown figures."""
    counts = {
        name: Case(When(state=State.NO_RESULTS, then=0), default=F(f"summary__{name}"), output_field=IntegerField())
        for name in ("found", "passed", "sellers")
    }
    copied = ("undecided", "lowest", "median", "highest", "views_per_day", "listings_with_views")
    rows = Article.objects.filter(batch=batch).annotate(
        **counts,
        **{name: F(f"summary__{name}") for name in copied},
        margin=F("summary__lowest") - Cast("cost", FloatField()),
        change=F("summary__median") / NullIf("summary__previous_median", 0.0) - 1,
        cheapest_listing=F("summary__cheapest__listing_id"),
        cheapest_shows_number=F("summary__cheapest__shows_number"),
        too_cheap_listing=F("summary__too_cheap__listing_id"),
        too_cheap_price=F("summary__too_cheap__piece_price"),
    )
    return with_shop_prices(rows, batch)


def matching_number(term: str) -> Q:
    """However the number is spaced; or the brand or name."""
    number = normalize_number(term)
    return Q(brand__icontains=term) | Q(name__icontains=term) | (Q(normalized__contains=number) if number else Q())


class ReportFilter(forms.Form):
    q = forms.CharField(label=_("Number, brand or name"), required=False, max_length=100)
    state = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("any")), *State.choices])
    price_from = forms.FloatField(label=_("Lowest price from"), required=False, min_value=0)
    sellers_to = forms.IntegerField(label=_("Sellers at most"), required=False, min_value=0)
    margin_from = forms.FloatField(label=_("Margin from"), required=False)
    views_from = forms.FloatField(label=_("Views a day from"), required=False, min_value=0)
    sort = forms.ChoiceField(
        required=False,
        widget=forms.HiddenInput,
        choices=[(sign + name,) * 2 for name in SORTABLE for sign in ("", "-")],
    )

    _LOOKUPS = {
        "state": "state",
        "price_from": "lowest__gte",
        "sellers_to": "sellers__lte",
        "margin_from": "margin__gte",
        "views_from": "views_per_day__gte",
    }

    def apply(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A filter that cannot be read gives no rows, so that nothing is done to more than was meant."""
        if not self.is_valid():
            return rows.none()
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        rows = rows.filter(**{lookup: given[name] for name, lookup in self._LOOKUPS.items() if name in given})
        rows = rows.filter(matching_number(given["q"])) if "q" in given else rows
        sort = given.get("sort", "id")
        column = F(sort.lstrip("-"))
        return rows.order_by(
            column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True), "id"
        )
