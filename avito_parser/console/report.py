"""The report: a row per part number."""

from typing import Any, Self

from django import forms
from django.db.models import BooleanField, Case, F, FloatField, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, NullIf
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import OPEN_STATES, Article, Batch, State
from avito_parser.common.errors import OperatorError
from avito_parser.common.part_numbers import normalize_number
from avito_parser.console.problems import in_words
from avito_parser.console.shop_prices import with_shop_prices
from avito_parser.validation.models import Confidence

SORTABLE = (
    "number",
    "state",
    "outcome",
    "found",
    "passed",
    "confirmed",
    "sellers",
    "lowest",
    "confidence",
    "median",
    "highest",
    "lowest_unconfirmed",
    "too_cheap_price",
    "shop_price",
    "shop_difference",
    "margin",
    "change",
    "views_per_day",
)

# A state tells how far the work got. What is said of a judged part comes from its figures, which can change later.
_NO_ORIGINAL, _UNDECIDED = "NO_ORIGINAL", "UNDECIDED"
OUTCOMES = {
    **{state.value: state.label for state in [*OPEN_STATES, State.COMPLETED]},
    _NO_ORIGINAL: _("No original found"),
    _UNDECIDED: _("Not fully checked"),
    **{state.value: state.label for state in (State.REJECTED, State.NO_RESULTS, State.FAILED, State.CANCELLED)},
}
FLAWED = Q(summary__failed_cards__gt=0) | ~Q(search_problem="")
_EARLIER_RULES = Q(summary__found__isnull=False, summary__confirmed=None)
_OUTCOME = Case(
    When(~Q(search_problem=""), state=State.NO_RESULTS, then=Value(_UNDECIDED)),
    When(~Q(state__in=[State.COMPLETED, State.REJECTED]), F("state")),
    When(summary__lowest__isnull=False, then=Value(State.COMPLETED.value)),
    When(summary__confirmed=None, then=F("state")),
    When(
        Q(summary__undecided=0, summary__failed_cards=0, summary__old_prices=0, search_problem=""), Value(_NO_ORIGINAL)
    ),
    default=Value(_UNDECIDED),
)
_CONFIDENCE = Case(
    When(state=State.NO_RESULTS, then=Value(Confidence.NONE.value)),
    # An offer may yet be confirmed.
    When(state__in=OPEN_STATES, summary__lowest=None, then=None),
    default=NullIf("summary__confidence", Value("")),
)


def with_outcomes(articles: QuerySet[Article]) -> QuerySet[Any]:
    """Each has `outcome`, one of OUTCOMES."""
    return articles.annotate(outcome=_OUTCOME)


def by_earlier_rules(batch: Batch) -> QuerySet[Article]:
    return batch.articles.filter(_EARLIER_RULES)


def report_rows(batch: Batch) -> QuerySet[Any]:
    """Articles with their figures. An empty search has 0 listings; a failed or unfinished one has unknown figures."""
    counts = {
        name: Case(When(state=State.NO_RESULTS, then=0), default=F(f"summary__{name}"), output_field=IntegerField())
        for name in ("found", "passed", "confirmed", "sellers")
    }
    copied = (
        *("undecided", "failed_cards", "old_prices", "lowest", "median", "highest"),
        *("views_per_day", "listings_with_views", "cheapest_listing", "cheapest_shows_number"),
        *("unconfirmed_listing", "lowest_unconfirmed", "too_cheap_listing", "too_cheap_price"),
    )
    rows = with_outcomes(Article.objects.filter(batch=batch)).annotate(
        **counts,
        **{name: F(f"summary__{name}") for name in copied},
        confidence=_CONFIDENCE,
        listings_pruned=Value(batch.pruned_at is not None),
        earlier_rules=Case(When(_EARLIER_RULES, True), default=False, output_field=BooleanField()),
        margin=F("summary__lowest") - Cast("cost", FloatField()),
        change=F("summary__median") / NullIf("summary__previous_median", 0.0) - 1,
    )
    return with_shop_prices(rows, batch)


def confidence_of(row: Any) -> str:
    if row.earlier_rules:
        return gettext("earlier rules")
    return str(Confidence(row.confidence).label) if row.confidence else ""


def problem_of(row: Any) -> str:
    """All that a row's figures suffer from."""
    problems: list[Any] = [
        in_words(row.problem),
        in_words(row.search_problem),
        row.failed_cards and gettext("cards that could not be read: %d") % row.failed_cards,
        row.old_prices and row.state not in OPEN_STATES and gettext("prices not read again: %d") % row.old_prices,
    ]
    return "; ".join(filter(None, problems))


def matching_number(term: str) -> Q:
    """However the number is spaced; or the brand or name."""
    number = normalize_number(term)
    return Q(brand__icontains=term) | Q(name__icontains=term) | (Q(normalized__contains=number) if number else Q())


class ReportFilter(forms.Form):
    q = forms.CharField(label=_("Number, brand or name"), required=False, max_length=100)
    outcome = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("any")), *OUTCOMES.items()])
    state = forms.ChoiceField(required=False, widget=forms.HiddenInput, choices=State.choices)
    confidence = forms.ChoiceField(label=_("Confidence"), required=False, choices=[("", _("any")), *Confidence.choices])
    price_from = forms.FloatField(label=_("Lowest price from"), required=False, min_value=0)
    sellers_from = forms.IntegerField(label=_("Sellers at least"), required=False, min_value=0)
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
        "outcome": "outcome",
        "confidence": "confidence",
        "price_from": "lowest__gte",
        "sellers_from": "sellers__gte",
        "sellers_to": "sellers__lte",
        "margin_from": "margin__gte",
        "views_from": "views_per_day__gte",
    }

    @classmethod
    def of_query(cls, query: str) -> Self:
        """A mistyped name is refused: passed over, it would choose every row."""
        form = cls(QueryDict(query.rpartition("?")[2] if "?" in query.partition("=")[0] else query))
        if unknown := [name for name in form.data if name not in (*form.fields, "page")]:
            raise OperatorError(f"The filter has no “{unknown[0]}”. It has: {', '.join(form.fields)}.")
        for name, errors in form.errors.items():
            raise OperatorError(f"The filter's “{name}” cannot be read. {errors[0]}")
        return form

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
